"""`certbound latex`: constants as macros, theorems, proofs and certificates."""

import re
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path

from certbound.cli.output import FAILS, HOLDS, emit, exit_status
from certbound.errors import InputError
from certbound.textfiles import decode, write_atomically

_PARTS = {
    "macros": "a macro for each constant, exact and as a safely rounded decimal (the default)",
    "table": "a table of the printed, derived and sharper constants",
    "theorems": "theorem environments with their hypotheses",
    "proofs": "the theorems with their proofs (the default for results without constants)",
    "row": "each certificate as a table row, not as a paragraph",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="NAME|PATH",
        help="the id or prefix of a bundled result, a proof script (.py, which is run) or a certificate (.json); "
        "with none, the bundled proofs",
    )
    for part, summary in _PARTS.items():
        parser.add_argument(f"--{part}", dest="parts", action="append_const", const=part, default=[], help=summary)
    parser.add_argument("--standalone", action="store_true", help="a whole document, by default with every part")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="write to FILE")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if FILE is not up to date")
    parser.add_argument("--digits", type=int, default=4, metavar="N", help="significant digits of decimals (default 4)")
    parser.add_argument(
        "--width", type=float, metavar="POINTS", help="where to break lines (default 345, as in article)"
    )


def run(args: Namespace) -> int:
    from certbound.latex.writing.document import HEADER
    from certbound.latex.writing.typeset import NotProved, typeset

    if args.check and args.output is None:
        raise InputError("--check needs the file to compare with. Add -o FILE.")
    # Git and editors may change line ends, which changes nothing for TeX.
    old = decode(args.output.read_bytes(), str(args.output)) if args.output and args.output.is_file() else None
    is_source = old is not None and args.output.resolve() in (Path(source).resolve() for source in args.sources)
    if old and not args.check and HEADER not in old and (is_source or re.search(r"\\(begin|section)\b", old)):
        raise InputError(f"{args.output} holds someone's own work. Choose another file, or delete it first.")
    try:
        with redirect_stdout(sys.stderr):
            text = typeset(args.sources, args.parts, standalone=args.standalone, digits=args.digits, width=args.width)
    except NotProved as error:
        print(f"certbound: {error}", file=sys.stderr)
        return exit_status(error.status) or FAILS
    if args.check:
        fresh = old is not None and old.rstrip() == text.rstrip()
        state = "up to date" if fresh else f"{'missing' if old is None else 'stale'}. Run this again without --check"
        emit(args, f"{args.output} is {state}.", {"path": str(args.output), "up_to_date": fresh})
        return HOLDS if fresh else FAILS
    if args.output:
        write_atomically(args.output, text)
    emit(args, f"Wrote {args.output}." if args.output else text.rstrip("\n"), {"latex": text})
    return HOLDS
