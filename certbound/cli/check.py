"""`certbound check`: the bundled proofs, a user's proof scripts, or the derivations in a paper."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from certbound.cli.output import FAILS, HOLDS, INCONCLUSIVE, emit
from certbound.errors import InputError
from certbound.progress import progress

if TYPE_CHECKING:
    from certbound.papers.results import PaperCheck


@dataclass
class _Report:
    results: list[Any]
    summary: str
    surprises: set[str]  # the statuses that were not the expected ones
    paper: "PaperCheck | None" = None

    def describe(self, verbose: bool) -> str:
        if self.paper is not None:
            return self.paper.describe(verbose)
        return "\n".join([*(result.describe(verbose) for result in self.results), self.summary])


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
    papers = parser.add_argument_group("for a paper")
    papers.add_argument("--all", action="store_true", help="check every display, even if directives mark only some")
    papers.add_argument("--report", metavar="FILE.html", help="write one self-contained page with every display")
    papers.add_argument("--format", choices=("lines", "sarif"), help="print for an editor, or for a pull request")
    papers.add_argument("--flags-only", action="store_true", help="exit 0 unless a step is suspect or refuted")
    papers.add_argument("--no-cache", action="store_true", help="decide every step again, and keep nothing")
    papers.add_argument("--timeout", type=float, default=10, metavar="SECONDS", help="the work for each relation")


def _check_scripts(paths: list[Path], ids: list[str]) -> _Report:
    from certbound.kernel.loading import chosen
    from certbound.prover import one_search_process

    results, entries = [], chosen(paths, ids)
    with (
        progress(entries, unit="result") as bar,
        redirect_stdout(sys.stderr),
        one_search_process(),
    ):
        for entry in bar:
            bar.set_description_str(entry.id, refresh=False)
            results.append(entry.check())
    counts = ", ".join(f"{count} {status}" for status, count in Counter(r.status for r in results).items())
    unexpected = [result.status for result in results if result.status != result.expected]
    verdict = f"{len(unexpected)} not as declared" if unexpected else "All as declared"
    return _Report(results, f"{counts}. {verdict}.", set(unexpected))


def _check_paper(path: Path, args: Namespace) -> _Report:
    from certbound.papers.paper import check_paper

    paper = check_paper(path, timeout=args.timeout, every_display=args.all, cache=not args.no_cache)
    surprises = {"refuted"} if paper.flagged else set() if paper.is_settled or args.flags_only else {"unknown"}
    return _Report(list(paper.results), paper.summary(), surprises, paper)


def _is_under_bundled(path: Path) -> bool:
    """A bundled result's id begins with the folder of its proof."""
    contents = import_module("certbound.proofs.contents")
    folders = {name.partition(".")[0].replace("_", "-") for name in (*contents.FILES, *contents.GENERAL)}
    return path.as_posix().partition("/")[0] in folders


def _check(path: Path, args: Namespace) -> _Report:
    if path.suffix.lower() == ".py":
        return _check_scripts([path], args.only)
    if not path.is_file() and _is_under_bundled(path):
        return _check_scripts([], [path.as_posix()])
    return _check_paper(path, args)


def _check_outputs(args: Namespace) -> None:
    """Before the work starts, which may be long."""
    from certbound.papers.reading.document import SUFFIXES

    if not args.paths or any(path.suffix.lower() not in SUFFIXES for path in args.paths):
        raise InputError("--report and --format are for papers. Name only .tex or .md files, or use --json.")
    if args.format and args.json:
        raise InputError("--format and --json both say what to print. Give one of them.")
    if args.report is not None and Path(args.report).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is an HTML page, so end its name in .html, unlike {args.report!r}.")
    if args.report is not None and not Path(args.report).parent.is_dir():
        raise InputError(f"Cannot write {args.report}: there is no folder {Path(args.report).parent}. Create it first.")


def _print(reports: list[_Report], args: Namespace) -> None:
    papers = [report.paper for report in reports if report.paper is not None]
    if args.report is not None:
        from certbound.papers.page import save_page

        save_page(papers, args.report)
    if args.format:
        from certbound.papers.annotations import FORMATS

        print(FORMATS[args.format](papers, args.verbose), end="")
        return
    results = [result.to_dict() for report in reports for result in report.results]
    data = {"results": results, "unchecked_displays": sum(paper.unchecked for paper in papers)}
    titles = (f"In {report.paper.path}:\n" if report.paper and len(reports) > 1 else "" for report in reports)
    texts = (title + report.describe(args.verbose) for title, report in zip(titles, reports, strict=True))
    emit(args, "\n\n".join(texts), data)


def _wholes(paths: list[Path]) -> list[Path]:
    if sum(path.suffix.lower() != ".py" and path.is_file() for path in paths) < 2:
        return paths
    from certbound.papers.reading.parts import without_parts

    return without_parts(paths)


def run(args: Namespace) -> int:
    if args.format or args.report is not None:
        _check_outputs(args)
    reports = [_check(path, args) for path in _wholes(args.paths)] or [_check_scripts([], args.only)]
    _print(reports, args)
    surprises = set().union(*(report.surprises for report in reports))
    return HOLDS if not surprises else INCONCLUSIVE if surprises <= {"unknown", "unreadable"} else FAILS
