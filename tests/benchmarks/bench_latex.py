"""How long `certbound check` takes on a paper, and `certbound latex` on the bundled proofs."""

import json
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

# Assumptions and a chain of two steps. K is a different number in each display, so that no step repeats.
DISPLAYS = [
    (r"n \ge 1; 0 < \delta < 1", r"\log\frac{K n}{\delta} &= \log(K n) + \log\frac1\delta \\ &\ge \log K"),
    (r"a, b > 0", r"\sqrt{K a b} &\le \tfrac12(K a + b) \\ &\le \max\{K a, b\}"),
    (r"x > 0", r"\frac{K x}{1 + K x} &\le \log(1 + K x) \\ &\le K x"),
    (
        r"b > 0; 0 < \epsilon < \frac{1}{3 K b^2}",
        r"\frac{K\epsilon b^2}{1 - \epsilon b^2} &\le 2 K\epsilon b^2 \\ &< 1",
    ),
    (r"n \ge 1; 0 < p < 1", r"n(1 - p)p &\le \frac{n}{4} \\ &\le K n"),
    (r"t \ge 0", r"1 - K t &\le e^{-K t} \\ &\le \frac{1}{1 + K t}"),
    (r"\eta > 0", r"|x + K y|^2 &\le (|x| + K|y|)^2 \\ &\le (1 + \eta)x^2 + (1 + 1/\eta)(K y)^2"),
    (
        r"m \ge 1; 0 < \delta < 1",
        r"\sqrt{\frac{K + \log(1/\delta)}{2m}} &\le \sqrt{\frac{K}{2m}} + \sqrt{\frac{\log(1/\delta)}{2m}} \\"
        r"&= \frac{\sqrt{K} + \sqrt{\log(1/\delta)}}{\sqrt{2m}}",
    ),
    (
        r"\sigma > 0; \lambda > 0; t > 0",
        r"\frac{\lambda\sigma^2}{2} + \frac{K t}{\lambda} &\ge \sigma\sqrt{2 \cdot K t} \\ &> \sigma\sqrt{t}",
    ),
    (r"n \ge 1; 0 < \delta < 1", r"K\exp\left(-2n\frac{\log(K/\delta)}{2n}\right) &= \delta \\ &\le \sqrt{\delta}"),
]


def paper(steps):
    displays = []
    for number in range(steps // 2):
        assumptions, chain = DISPLAYS[number % len(DISPLAYS)]
        display = f"% certbound: assume {assumptions}\n\\begin{{align}}\n{chain}.\n\\end{{align}}\n"
        displays.append(display.replace("2 K", r"2 \cdot K").replace("3 K", r"3 \cdot K").replace("K", str(number + 2)))
    return "It follows that\n".join(displays)


def timed(*arguments):
    start = time.perf_counter()
    run = subprocess.run([sys.executable, "-m", "certbound", *arguments], capture_output=True, text=True, check=False)
    return time.perf_counter() - start, run


def main():
    print("## LaTeX\n")
    print(
        "Wall-clock time of the whole command, start-up included. The papers repeat ten routine chains (algebra, "
        "roots, log and exp) with different constants, and every step is true. We know of no other tool "
        "that checks chains of inequalities in LaTeX.\n"
    )
    print("| Command | Result | Seconds |\n|---|---|---:|")
    with TemporaryDirectory() as folder:
        path = Path(folder, "paper.tex")
        for steps in (10, 100, 500):
            path.write_text(paper(steps))
            seconds, run = timed("check", str(path), "--json", "--no-cache")
            counts = Counter(result["status"] for result in json.loads(run.stdout)["results"])
            found = ", ".join(f"{count} {status}" for status, count in counts.items())
            print(f"| `certbound check`, {steps} steps | {found} | {seconds:.1f} |")
    seconds, run = timed("latex")
    run.check_returncode()
    print(f"| `certbound latex` | {run.stdout.count('newcommand')} macros, derived and checked | {seconds:.1f} |")


if __name__ == "__main__":
    main()
