"""Wall-clock time of each command from a cold start."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
COMMANDS = [
    'python -c "import numpy"',
    "certbound --help",
    'certbound prove "cosh(x) <= exp(x^2/2)"',
    'certbound derive "a/t + b*t" --minimize t --assume "a > 0" --assume "b > 0" --assume "t > 0"',
    "certbound check --no-cache paper.tex",
    "certbound latex",
    "certbound falsify my_bounds.py:plug_in_bernstein",
    "certbound certify grades.csv --label gpa --prediction ridge --range 0 4",
    "certbound demo",
]
RUNS = 3


def seconds(command):
    start = time.perf_counter()
    finished = subprocess.run(f"{Path(sys.executable).parent}/{command}", shell=True, cwd=EXAMPLES, capture_output=True)
    assert finished.returncode in (0, 1), finished.stderr
    return time.perf_counter() - start


def main():
    print(f"## Commands\n\nWall-clock time of a new process, the median of {RUNS} runs, in `docs/examples/`.\n")
    print("| Command | Seconds |\n|---|---|")
    for command in COMMANDS:
        print(f"| `{command}` | {median(seconds(command) for _ in range(RUNS)):.2f} |", flush=True)


if __name__ == "__main__":
    main()
