"""Printing a certificate, and saving it and its report without harm to any input."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from certbound.certificates import Certificate, Gate, Release
from certbound.cli.output import FAILS, HOLDS, INCONCLUSIVE
from certbound.errors import InputError

_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".xls", ".gz")


def _page_name(name: str) -> str:
    if Path(name).suffix.lower() in (".pdf", ".docx", ".md", ".tex", ".txt", ".png"):
        raise ArgumentTypeError("the report is an HTML page, so end its name in .html. A browser can print it as PDF.")
    return name


def add_report_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--report", type=_page_name, metavar="FILE.html", help="write one self-contained page for a reviewer"
    )


def add_output_options(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", help="save the certificate, for certbound verify")
    add_report_option(parser)
    parser.add_argument("--model-name", metavar="NAME", help="record it, with the date and the data's hash")
    parser.add_argument("--model-version", metavar="TEXT", help="record it too")


def check_destinations(inputs: Sequence[str], *destinations: str | None) -> None:
    """Called before the work starts, which may be long."""
    names = [name for name in destinations if name is not None]
    if len(set(map(os.path.realpath, names))) < len(names):
        raise InputError(f"The certificate and the report would both be written to {names[0]}. Give each its own file.")
    for name in names:
        path = Path(name)
        if name == "-" or not os.path.basename(name) or (path.exists() and not path.is_file()):
            raise InputError(f"Cannot write to {name!r}, which is not a file. Name a file, or use --json to print.")
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
        if not path.exists():
            continue
        sources = (0 if source == "-" else source for source in inputs)
        if any(os.path.exists(source) and os.path.samefile(path, source) for source in sources):
            raise InputError(f"{path} is an input, and would be overwritten. Choose another name for the output.")
        if path.suffix.lower() in _TABLE_SUFFIXES:  # as after `-o *.csv`
            raise InputError(f"{path} is a table, and would be overwritten. End the output's name in .json or .html.")


def write_report(args: Namespace, certificate: Certificate) -> None:
    if args.report is not None:
        from certbound.reports import save_report

        save_report(certificate, args.report)


def deliver(args: Namespace, certificate: Certificate) -> None:
    """What is kept, or has a model's name, also gets the date and the hash of each file."""
    if any((args.output, args.report, args.model_name, args.model_version)):
        files = [name for name in args.files if name != "-" and (os.path.isfile(name) or os.path.isdir(name))]
        certificate = certificate.stamped(args.model_name, args.model_version, files)
    hand_over(args, certificate)


def hand_over(args: Namespace, certificate: Certificate) -> None:
    if args.output is not None:
        certificate.save(args.output)
    write_report(args, certificate)
    print(certificate.to_json().rstrip() if args.json else certificate)


def status_of(gate: Gate | Release | None) -> int:
    return HOLDS if gate is None or gate.passed else FAILS if gate.failed else INCONCLUSIVE
