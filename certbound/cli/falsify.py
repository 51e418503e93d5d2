"""`certbound falsify`: attack one bound."""

import re
import sys
from argparse import ArgumentParser, Namespace
from ast import literal_eval
from contextlib import redirect_stdout
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from certbound import bounds
from certbound.cli.output import FAILS, HOLDS, emit
from certbound.errors import InputError
from certbound.scripts import run_script
from certbound.statements import Statement

_OPTIONS = ("kind", "side", "range", "n", "delta", "atoms", "support", "assume", "q", "mean", "clock")
_KINDS = ("mean", "proportion", "difference", "sequence", "quantile", "prediction", "p-value", "e-value")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "bound",
        nargs="+",
        help="FILE.py:NAME or package.module:NAME for a function or a Statement; an id in the catalogue; "
        "a formula in mean, var, std, n and delta; or two formulas, for the ends of an interval",
    )
    parser.add_argument("--budget", type=float, metavar="SECONDS", help="default: 5")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--plot", metavar="FILE", help="save failure probability against delta as .png, .pdf or .svg")
    parser.add_argument("--clock", choices=("wall", "work"), default="wall", help="work: the same result anywhere")
    parser.add_argument("--reference", metavar="BOUND", help="find the samples on which the two differ most")
    call = parser.add_argument_group("how the function is called")
    call.add_argument("--kind", choices=_KINDS, help="what it promises; default: from its arguments")
    call.add_argument("--set", action="append", metavar="NAME=VALUE", help="a fixed argument; may be repeated")
    call.add_argument(
        "--argument", action="append", metavar="NAME=ROLE", help="the role of an argument, such as level=confidence"
    )
    call.add_argument("--target", help="variance, std, ratio, cdf, or FILE.py:NAME for a function of the law")
    scope = parser.add_argument_group("what the bound claims to cover")
    scope.add_argument(
        "--side", choices=("upper", "lower", "two-sided"), help="default: upper, or two-sided for a pair"
    )
    scope.add_argument("--range", type=float, nargs=2, metavar=("LO", "HI"), help="of the data; default: 0 1")
    scope.add_argument(
        "--n", type=int, nargs="+", help="one sample size, or the least and the greatest; default: 2 5000"
    )
    scope.add_argument(
        "--delta", type=float, nargs="+", help="one level, or the least and the greatest; default: 1e-12 0.5"
    )
    scope.add_argument("--atoms", type=int, help="the most values that a law may have; default: 40")
    scope.add_argument("--support", type=float, nargs="+", metavar="VALUE", help="the only values, such as 0 1")
    scope.add_argument(
        "--assume", action="append", help="about the law, such as 'var <= 1', symmetric or 'subgaussian(1)'"
    )
    scope.add_argument("--q", type=float, nargs="+", help="of a quantile: one, or the least and the greatest")
    scope.add_argument("--mean", type=float, nargs="+", help="that a test is given: one, or the least and the greatest")


def run(args: Namespace) -> int:
    from certbound.falsification.report import plot_format
    from certbound.testing import falsify

    if args.plot:
        plot_format(args.plot)
        if not Path(args.plot).parent.is_dir():
            raise InputError(f"Cannot write {args.plot}: its folder does not exist. Create it first.")
    # What the user's code prints must not mix with the result.
    with redirect_stdout(sys.stderr):
        bound = _bound(args.bound[0]) if len(args.bound) == 1 else args.bound
        options = {name: getattr(args, name) for name in _OPTIONS}
        options |= {name: _bound(text) for name in ("reference", "target") if (text := getattr(args, name))}
        if args.set:
            options["fixed"] = {name: _value(text) for name, text in _pairs("--set", args.set).items()}
        if args.argument:
            options["arguments"] = _pairs("--argument", args.argument)
        report = falsify(bound, args.budget, args.seed, **options)
    emit(args, report.explain(), report.to_dict())
    if args.plot:
        report.plot(args.plot)
    return HOLDS if report.passed else FAILS


def _pairs(option: str, texts: list[str]) -> dict[str, str]:
    pairs = {}
    for text in texts:
        name, sign, value = text.partition("=")
        if not (sign and name.isidentifier()) or name in pairs:
            raise InputError(f"Cannot read {option} {text}. Write NAME=VALUE, once for each name.")
        pairs[name] = value
    return pairs


def _value(text: str) -> Any:
    """A Python literal, or else the text itself."""
    try:
        return literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _bound(text: str) -> Any:
    if script := re.fullmatch(r"(.+\.py)(?::+(.*))?", text, re.IGNORECASE):
        return _from_file(Path(script[1]), script[2])
    if place := re.fullmatch(r"([^\W\d][\w.]*):([\w.]+)", text):
        return _from_module(place[1], place[2])
    ids = [*bounds.CATALOGUE, *bounds.library()]
    is_id = any(text.startswith(id.partition("/")[0] + "/") for id in ids)
    if meant := [id for id in ids if id.partition("/")[2] == text]:
        raise InputError(f"Give the statement's full id: {' or '.join(meant)}.")
    return bounds.get(text) if is_id else text


def _from_module(module: str, name: str) -> Any:
    sys.path.append(str(Path.cwd()))
    try:
        found = attrgetter(name)(import_module(module))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot load {module}:{name}: {type(error).__name__}: {error}. Check the name, and that it is installed."
        ) from error
    found = _stated(found)
    if not (callable(found) or isinstance(found, Statement)):
        raise InputError(f"{module}:{name} is no function or Statement. Name one.")
    return found


def _stated(entry: Any) -> Any:
    statement = getattr(entry, "statement", None)
    return statement if isinstance(statement, Statement) else entry


def _from_file(path: Path, name: str | None) -> Any:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give the bound as FILE.py:FUNCTION.")
    # As when Python runs the file, its functions may import its neighbours when they are called.
    sys.path.append(str(path.resolve().parent))
    try:
        module = run_script(path)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Running {path} raised {type(error).__name__}: {error}. Make the file run by itself."
        ) from error
    # A declared result, such as a function under @theorem, stands for its statement, and so does an id.
    found = {key: _stated(entry) for key, entry in vars(module).items()}
    statements = {entry.id: entry for entry in found.values() if isinstance(entry, Statement)}
    bound = found.get(name or "", statements.get(name or ""))
    if not (callable(bound) or isinstance(bound, Statement)):
        own = [
            key
            for key, entry in found.items()
            if isinstance(entry, Statement) or (callable(entry) and getattr(entry, "__module__", "") == module.__name__)
        ]
        problem = f"{path} has no function or Statement named {name}." if name else f"Name the bound as {path}:NAME."
        raise InputError(f"{problem} The file defines {', '.join(own) or 'none'}.")
    return bound
