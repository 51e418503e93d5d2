"""What may import what. Imports inside functions, and those for type checking alone, count too."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "certbound").rglob("*.py")
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in names)


@pytest.fixture(scope="module")
def imports():
    return {name: set(imported_by(path)) for name, path in FILES.items()}


def test_no_files_import_each_other_in_a_circle(imports):
    ours = {name: used & FILES.keys() for name, used in imports.items()}
    assert set(TopologicalSorter(ours).static_order()) == FILES.keys()


def test_the_trusted_package_imports_nothing_that_it_does_not_name(imports):
    used = {own for name, owns in imports.items() if name.startswith("certbound.trusted") for own in owns}
    outside = {name for name in used if not name.startswith("certbound.trusted")} - {"certbound.errors"}
    assert {name.partition(".")[0] for name in outside} - sys.stdlib_module_names == {"flint", "numpy", "z3"}


def test_running_the_trusted_package_loads_nothing_else_through_its_parent():
    script = "import sys, flint, numpy, z3; old = {*sys.modules}; import certbound.trusted.__main__; "
    loaded = subprocess.check_output([sys.executable, "-c", script + "print(*{*sys.modules} - old)"], text=True)
    outside = {name.partition(".")[0] for name in loaded.split()} - sys.stdlib_module_names
    assert outside <= {"certbound", "flint", "numpy", "z3", "__mp_main__"}
