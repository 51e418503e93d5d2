"""`certbound prove`: one claim."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from certbound.cli.output import emit, exit_status
from certbound.errors import InputError
from certbound.formula import as_names, as_propositions
from certbound.prover import CaseSplit, Lemma, Substitution, prove
from certbound.prover.hints import Hint
from certbound.trusted.formulas.propositions import relations_in

_HINTS = {
    "--lemma": (Lemma, "prove this first, then use it"),
    "--split": (CaseSplit, "treat the points where this holds apart from the rest"),
    "--substitute": (Substitution, 'change variable, as in "x = exp(t)"'),
}


def _tagged(kind: type[Hint], text: str) -> tuple[type[Hint], str]:
    """Left unparsed until `run`, because argparse would replace the parser's message with its own."""
    return kind, text


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("claim", help='such as "log(1 + x) <= x"')
    parser.add_argument("--assume", action="append", default=[], metavar="RELATION", help="repeat for each")
    parser.add_argument("--integers", action="append", default=[], metavar="NAMES", help='such as "n,k"')
    parser.add_argument("--large", action="append", default=[], metavar="NAMES", help="prove it once these are large")
    parser.add_argument(
        "--uniform", action="append", default=[], metavar="NAMES", help="what the constant of an O may not depend on"
    )
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="default: 10, unless --work is given")
    parser.add_argument("--work", type=int, metavar="STEPS", help="a limit that load cannot move; 1000 is about 1 s")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="save the proof, for `certbound verify`")
    hints = parser.add_argument_group("hints, applied in the order given and each checked")
    for option, (kind, summary) in _HINTS.items():
        hints.add_argument(
            option,
            dest="hints",
            action="append",
            type=partial(_tagged, kind),
            metavar="RELATION",
            help=summary,
        )


def run(args: Namespace) -> int:
    hints = [kind(text) for kind, text in args.hints or ()]
    formulas = [relation.gap for relation in relations_in(*as_propositions([args.claim, *args.assume]))]
    names = {node.label for formula in formulas for node in formula.subterms() if node.op == "var"}
    if unused := as_names(args.integers) - names:
        raise InputError(f"--integers names {min(unused)}, which is not in the claim. Check its spelling.")
    options = {"work": args.work, "large": args.large, "uniform": args.uniform}
    verdict = prove(args.claim, args.assume, args.integers, args.timeout, hints, **options)
    if args.output and verdict.proof:
        verdict.save(args.output)
    elif args.output:
        print(f"certbound: there is no proof to save, so {args.output} was not written.", file=sys.stderr)
    emit(args, verdict.explain(), verdict.to_dict())
    return exit_status(verdict.status)
