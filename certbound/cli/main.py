"""Dispatch to a command, and turn errors into messages and exit statuses."""

import atexit
import gc
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from certbound import __version__
from certbound.cli.arguments import StoreOnce, with_signed_values
from certbound.cli.output import BAD_INPUT, CUT_SHORT, INTERRUPTED
from certbound.errors import CertboundError

COMMANDS = {
    "demo": "run all four jobs on bundled data",
    "prove": "prove or refute one claim",
    "derive": "find a sharp constant, an optimum or a closed form",
    "check": "check proof scripts, or the derivations in a LaTeX or Markdown file",
    "latex": "typeset constants, theorems, proofs and certificates",
    "falsify": "search for a distribution on which a bound fails",
    "certify": "bound a model's risk from a file of labels and predictions",
    "compare": "decide whether one model beats another, or a constant",
    "select": "choose among candidate models and certify the choice",
    "plan": "find how many test rows a target needs",
    "gate": "test several requirements at once, from a release file",
    "tune": "choose a threshold that is guaranteed to meet a limit",
    "verify": "check a saved proof or certificate again",
}


def build_parser(command: str | None) -> ArgumentParser:
    """The parser, with the options of `command` alone: the other commands' libraries stay unloaded."""
    parser = ArgumentParser(
        prog="certbound",
        description="Verify, typeset, property-test and certify statistical risk bounds.",
        epilog="Exit status: 0 holds, 1 refuted or gate failed, 2 bad input, 3 unknown or inconclusive.",
    )
    parser.add_argument("--version", action="version", version=f"certbound {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == command:
            module = import_module(f"certbound.cli.{name}")
            subparser.register("action", None, StoreOnce)
            module.configure(subparser)
            subparser.add_argument("--json", action="store_true", help="print the result as JSON")
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _collect_rarely()
    words = with_signed_values(sys.argv[1:] if argv is None else argv)
    if sys.stdout is None:
        return _refuse("standard output is closed, so the result would be lost. Redirect it to a file instead.")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = build_parser(words[0] if words else None).parse_args(words)
        status = int(args.run(args))
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return CUT_SHORT
    except (CertboundError, OSError) as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("this needs more memory than the machine has. Give a smaller input.")
    except KeyboardInterrupt:
        return _refuse("interrupted", INTERRUPTED)
    finally:
        _drop_unwritable_output()


def _collect_rarely() -> None:
    """Modules and terms live as long as the command does. Looking for garbage among them took a sixth of its time."""
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)


def _refuse(message: str, status: int = BAD_INPUT) -> int:
    print(f"certbound: {message}", file=sys.stderr)
    return status


def _drop_unwritable_output() -> None:
    """Otherwise Python would try again as it exits, and replace the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
