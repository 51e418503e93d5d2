"""Runs the benchmarks, each in a fresh process, and rewrites their sections of docs/benchmarks.md."""

import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

AREAS = (
    "prove",
    "derive",
    "rates",
    "kernel",
    "latex",
    "papers",
    "falsify",
    "certify",
    "metrics",
    "files",
    "estimators",
    "commands",
)
LIBRARIES = (
    "sympy",
    "z3-solver",
    "python-flint",
    "hypothesis",
    "scikit-learn",
    "duckdb",
    "ville",
    "concentration-lib",
    "mapie",
    "lightgbm",
)
PAGE = Path(__file__).parents[2] / "docs" / "benchmarks.md"


def main(chosen):
    sections = dict(re.findall(r"<!-- (\w+) -->\n(.*?)(?=\n<!-- |\Z)", PAGE.read_text(), re.DOTALL))
    for area in chosen or AREAS:
        print(f"Running {area}", file=sys.stderr)
        command = [sys.executable, "-m", f"tests.benchmarks.bench_{area}"]
        sections[area] = subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout.strip() + "\n"
        PAGE.write_text(
            "# Benchmarks\n\n"
            '`pip install -e ".[test,benchmarks]" && python -m tests.benchmarks` measures everything and rewrites this'
            f" page; name areas ({', '.join(AREAS)}) to redo only those.\n\n"
            f"Measured on {os.cpu_count()} {platform.machine()} cores under {platform.system()}, with Python"
            f" {platform.python_version()}, {', '.join(f'{name} {version(name)}' for name in LIBRARIES)}.\n"
            + "".join(f"\n<!-- {name} -->\n{sections[name]}" for name in sections)
        )


main(sys.argv[1:])
