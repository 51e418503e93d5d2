"""Every `pycon` and `console` example in the README and the docs is run, and must print what the page shows."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import certbound
from certbound.cli.main import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        printed = subprocess.run(
            command, shell=True, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ).stdout
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    for language, block in re.findall(r"^```(pycon|console)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
        if language == "console":
            run_console(block)
        else:
            example = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False).failed
            names = example.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_trusted_code_has_the_stated_size():
    page, trusted = (ROOT / "docs" / "trust.md").read_text(), ROOT / "certbound" / "trusted"
    stated = dict(re.findall(r"^\| `trusted/(\w+)/` .* ([\d,]+) \|$", page, re.MULTILINE))
    assert stated.keys() == {path.parent.name for path in trusted.glob("*/__init__.py")}
    for folder, size in stated.items():
        lines = sum(len(path.read_text().splitlines()) for path in (trusted / folder).rglob("*.py"))
        assert int(size.replace(",", "")) == pytest.approx(lines, rel=0.1), folder


def test_the_files_that_the_trust_page_names_exist():
    named = re.findall(r"`([\w/]*/)?\{?([\w,*]+)\}?\.py`", (ROOT / "docs" / "trust.md").read_text())
    files = [f"{folder}{name}.py" for folder, names in named for name in names.split(",")]
    assert files and [file for file in files if not any((ROOT / "certbound").glob(file))] == []


def test_the_reference_lists_every_name_and_command():
    reference = (ROOT / "docs" / "reference.md").read_text()
    names = [*certbound.__all__, *COMMANDS]
    assert [name for name in names if not re.search(f"`(certbound )?{name}\\b", reference)] == []
