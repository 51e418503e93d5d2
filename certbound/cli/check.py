"""`certbound check`: the bundled proofs, a user's proof scripts, or the derivations in a paper."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from certbound.cli.output import FAILS, HOLDS, INCONCLUSIVE, emit


@dataclass
class _Report:
    results: list[Any]
    summary: str
    surprises: set[str]  # the statuses that were not the expected ones
    unchecked_displays: int = 0


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        type=Path,
        metavar="PATH",
        help="a proof script (.py, which is run), a paper (.tex or .md, which is only read), or the id or prefix of a "
        "bundled result; with none, the bundled proofs",
    )
    parser.add_argument(
        "--only", action="append", default=[], metavar="ID", help="check only this result, or those under this prefix"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="show each step, and how each formula was read")
    parser.add_argument("--timeout", type=float, default=10, metavar="SECONDS", help="for each relation of a paper")


def _check_scripts(paths: list[Path], ids: list[str]) -> _Report:
    from tqdm import tqdm

    from certbound.kernel.loading import choose, load
    from certbound.prover import one_search_process

    results, entries = [], choose(load(paths), ids)
    with (
        tqdm(entries, unit="result", leave=False, disable=None) as bar,
        redirect_stdout(sys.stderr),
        one_search_process(),
    ):
        for entry in bar:
            bar.set_description_str(entry.id)
            results.append(entry.check())
    counts = ", ".join(f"{count} {status}" for status, count in Counter(r.status for r in results).items())
    unexpected = [result.status for result in results if result.status != result.expected]
    verdict = f"{len(unexpected)} not as declared" if unexpected else "All as declared"
    return _Report(results, f"{counts}. {verdict}.", set(unexpected))


def _check_paper(path: Path, timeout: float) -> _Report:
    from certbound.papers.paper import check_paper

    paper = check_paper(path, timeout=timeout)
    surprises = {result.status for result in paper.results} - {"proved"} if paper.results else {"unknown"}
    return _Report(list(paper.results), paper.summary(), surprises, paper.unchecked)


def _check(path: Path, args: Namespace) -> _Report:
    from certbound.bounds import CATALOGUE

    if path.suffix.lower() == ".py":
        return _check_scripts([path], args.only)
    if not path.is_file() and path.as_posix().partition("/")[0] in {id.partition("/")[0] for id in CATALOGUE}:
        return _check_scripts([], [path.as_posix()])
    return _check_paper(path, args.timeout)


def run(args: Namespace) -> int:
    reports = [_check(path, args) for path in args.paths] or [_check_scripts([], args.only)]
    text = "\n\n".join(
        "\n".join([*(result.describe(args.verbose) for result in report.results), report.summary]) for report in reports
    )
    results = [result.to_dict() for report in reports for result in report.results]
    emit(args, text, {"results": results, "unchecked_displays": sum(report.unchecked_displays for report in reports)})
    surprises = set().union(*(report.surprises for report in reports))
    return HOLDS if not surprises else INCONCLUSIVE if surprises <= {"unknown", "unreadable"} else FAILS
