"""certbound derive: a sharp constant, an optimum, a closed form, a sample size, or where bounds cross."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from certbound.cli.output import emit, exit_status
from certbound.errors import InputError

# Each option that belongs to some jobs only, and those jobs.
_NEEDS = {
    "for_all": ["solve"],
    "at": ["sufficient", "against"],
    "versus": ["against"],
    "between": ["against"],
    "plot": ["against"],
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("formula", help="an inequality to solve; otherwise a formula, by default put in closed form")
    job = parser.add_mutually_exclusive_group()
    job.add_argument("--solve", metavar="NAME", help="find the edge of the values of NAME for which the claim holds")
    job.add_argument("--sufficient", metavar="NAME", help="find a short formula from which on the claim holds")
    job.add_argument("--minimize", "--minimise", action="append", metavar="NAMES", help="find the minimum over NAMES")
    job.add_argument("--maximize", "--maximise", action="append", metavar="NAMES", help="find the maximum over NAMES")
    job.add_argument("--against", metavar="NAME", help="compare bounds as NAME varies; each may begin with 'label:'")
    parser.add_argument(
        "--for-all", action="append", default=[], metavar="NAMES", help="with --solve: variables the claim must cover"
    )
    parser.add_argument("--assume", action="append", default=[], metavar="A", help='an assumption, such as "0 < p < 1"')
    parser.add_argument("--integers", action="append", default=[], metavar="NAMES", help="variables with whole values")
    parser.add_argument("--at", action="append", default=[], metavar="NAME=VALUE", help="a parameter's value")
    parser.add_argument(
        "--versus", action="append", default=[], metavar="FORMULA", help="with --against: another bound"
    )
    parser.add_argument("--between", nargs=2, metavar=("LOW", "HIGH"), help="with --against: the range")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="with --against: draw them, as .svg, .png or .pdf")
    parser.add_argument("--timeout", type=float, default=10, metavar="SECONDS", help="default: 10")
    parser.add_argument("--explain", action="store_true", help="print the proofs too")


def run(args: Namespace) -> int:
    for option, jobs in _NEEDS.items():
        if getattr(args, option) and not any(getattr(args, job) for job in jobs):
            raise InputError(f"--{option.replace('_', '-')} goes with --{' or --'.join(jobs)}. Add that, or drop it.")
    return _compare(args) if args.against else _derive(args)


def _derive(args: Namespace) -> int:
    from certbound import derive

    options, values = {"assume": args.assume, "integers": args.integers, "timeout": args.timeout}, _values(args.at)
    if args.sufficient:
        result: derive.Result = derive.sufficient(args.formula, args.sufficient, **options)
    elif args.solve:
        result = derive.threshold(args.formula, args.solve, for_all=args.for_all, **options)
    elif "<" in args.formula or ">" in args.formula:
        raise InputError("Name the constant to find with --solve, and the variables it must cover with --for-all.")
    elif args.minimize or args.maximize:
        optimum = derive.minimum if args.minimize else derive.maximum
        result = optimum(args.formula, args.minimize or args.maximize, **options)
    else:
        result = derive.closed_form(args.formula, **options)
    text, data = result.explain() if args.explain or not result else str(result), result.to_dict()
    if values and result and isinstance(result, derive.SampleSize):
        closeness = result.closeness(**values)
        text, data = f"{text}\n{closeness}", {**data, "closeness": closeness.to_dict()}
    emit(args, text, data)
    return exit_status(result.status)


def _compare(args: Namespace) -> int:
    from certbound import derive

    if args.assume or not args.between:
        raise InputError("--against takes its range from --between LOW HIGH, values from --at, and no --assume.")
    parts = [text.rpartition(":") for text in (args.formula, *args.versus)]
    bounds = {(label or formula).strip(): formula for label, _, formula in parts}
    if len(bounds) < len(parts):
        raise InputError("Two bounds have the same label. Rename one.")
    result = derive.crossovers(bounds, args.against, args.between, _values(args.at), args.integers, args.timeout)
    if args.plot:
        result.plot(args.plot)
    proofs = [one.edge for one in result.crossovers] + ([result.smallest[1]] if result.smallest else [])
    emit(args, "\n".join(one.explain() for one in (result, *(proofs if args.explain else []))), result.to_dict())
    return exit_status(result.status)


def _values(settings: list[str]) -> dict[str, str]:
    pairs = [setting.partition("=") for setting in settings]
    values = {name.strip(): value for name, _, value in pairs if name.strip().isidentifier() and value.strip()}
    if len(values) < len(settings):
        raise InputError("Give each --at one parameter, once, as in --at delta=0.05.")
    return values
