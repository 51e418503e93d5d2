"""The terminal, the page, the forms for editors and pull requests, and the second run."""

import json
import random
import re
import shlex
from pathlib import Path

import pytest

from certbound import InputError
from certbound.cli.main import main
from certbound.papers import running
from certbound.papers.paper import check_paper
from certbound.papers.reading.claims import read_paper

OPEN, SLIP = r"\[ f(a) \le g(a) \]", r"\[ (a + b)^2 = a^2 + ab + b^2 \]"
PAPER = "\n".join([r"\[ (a + 1)^2 \ge 0 \]", OPEN, SLIP])


def test_the_terminal_leads_with_the_suspect_steps(write, capsys):
    assert main(["check", str(write(PAPER))]) == 1
    out = capsys.readouterr().out
    assert re.match(r".*paper.tex:3: suspect", out) and "1 suspect, 1 proved, 1 open." in out and ":2:" not in out


@pytest.mark.parametrize(("source", "status"), [(r"\[ a^2 \ge 0 \] \[ c := a^2 \]", 0), (OPEN, 3)])
def test_exit_statuses(write, source, status):
    assert main(["check", str(write(source))]) == status


def test_all_checks_the_displays_that_no_directive_marks(write):
    path = str(write("% certbound: check\n" + PAPER))
    assert (main(["check", path]), main(["check", path, "--all"])) == (0, 1)


def test_the_hook_prints_lines_and_fails_only_on_a_flag(write, capsys):
    hook = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    command = shlex.split(re.search(r"entry: certbound (.*)", hook)[1])
    assert (main([*command, str(write(OPEN))]), capsys.readouterr().out) == (0, "")
    assert main([*command, str(write(PAPER))]) == 1
    assert re.fullmatch(r".*paper.tex:3: warning: suspect: .*\n", capsys.readouterr().out)


def test_sarif(write, capsys, monkeypatch):
    monkeypatch.chdir(write(PAPER, "my paper.tex").parent)
    main(["check", "my paper.tex", "--format", "sarif"])
    (run,) = json.loads(capsys.readouterr().out)["runs"]
    (result,) = run["results"]
    assert result["ruleId"] == "suspect" and "suspect" in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    place = {"artifactLocation": {"uri": "my%20paper.tex"}, "region": {"startLine": 3}}
    assert result["locations"] == [{"physicalLocation": place}]


def test_the_page_is_typeset_and_holds_no_markup_from_the_paper(write, tmp_path):
    hostile = r"\[ a \le \text{<script>x</script>} + \style{color:red}{b} + \href {page.html}{c} \]"
    main(["check", str(write(PAPER + hostile)), "--report", str(tmp_path / "report.html")])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<math") == 4 and "3 (1): suspect" in page
    assert not re.search(r'<script|\ssrc=|\sstyle="|href="(?!#)', page)


@pytest.mark.parametrize(
    "options", [["--report", "paper.tex"], ["--report", "no/a.html"], ["--format=lines", "--json"]]
)
def test_bad_output_options_are_refused(write, options):
    assert main(["check", str(write(OPEN)), *options]) == 2


def test_a_second_run_decides_only_what_changed(write, monkeypatch):
    check_paper(write(PAPER))
    decided = []
    monkeypatch.setattr(running.workers, "run", lambda decide, task, **_: decided.append(task) or decide(task))
    results = check_paper(write("A new line.\n" + PAPER.replace("+ ab", "+ 2ab"))).results
    assert len(decided) == 1
    assert [(step.place.line, step.status) for step in results] == [(2, "proved"), (3, "open"), (4, "proved")]


def test_a_damaged_paper_without_directives_is_read_or_refused(write):
    rng, paragraphs = random.Random(0), Path(__file__).with_name("labelled.tex").read_text().split("\n\n")
    commands = r"\\ \sum \sup \EE \nabla \dots \in \int \mid \| \top \text \max \forall"
    scraps = [*"{}()[]|&^_$,;:'!=<\n\\", *commands.split()]
    read = 0
    for _ in range(60):
        text = rng.choice(paragraphs[1:])
        for _ in range(rng.randint(3, 20)):
            at = rng.randrange(len(text))
            text = f"{text[:at]} {rng.choice(scraps)} {text[at + rng.randint(0, 4) :]}"
        try:
            claims, _ = read_paper(write(f"{paragraphs[0]}\n{text}"))
        except InputError as error:
            assert "paper.tex" in str(error)
        else:
            assert all(claim.doubt for claim in claims if claim.relation is None)
            read += 1
    assert read > 30


def test_a_part_that_is_named_beside_its_paper_is_checked_once(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "main.tex").write_text(r"\def\sq#1{#1^2} \input{part}")
    (tmp_path / "part.tex").write_text(r"\[ \sq{x} \ge 0 \]")
    (tmp_path / "other.tex").write_text(r"\[ 1 \ge 0 \]")
    assert main(["check", "part.tex", "main.tex", "other.tex"]) == 0
    titles = [line for line in capsys.readouterr().out.splitlines() if line.startswith("In ")]
    assert titles == ["In main.tex:", "In other.tex:"]
