"""The options that say which rows to read and what to measure, shared by the commands that read a table."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import wraps
from typing import Any

from certbound.certificates import LOSS_NAMES, METRIC_NAMES
from certbound.certificates.arguments import with_id_as_cluster
from certbound.certificates.options import OptionError
from certbound.errors import InputError
from certbound.keys import not_missing

FILES_HELP = "CSV, TSV, JSON, Parquet, xlsx, a folder, or - for standard input; several are read as one table"
# The Python arguments whose flags are called otherwise.
_FLAGS = {"y_range": "--range", "labels": "--classes", "predictions": "--prediction"}
# Each is the Python argument of the same name.
_PLAIN = (
    "loss", "metric", "loss_cap", "positive", "delta", "cluster", "max_cluster_size", "weights", "max_weight", "method",
    "max_risk", "min_score", "margin", "max_gap", "lower", "anytime", "clipped", "per_cluster",
)  # fmt: skip


def reads_tables(run: Callable[[Namespace], int]) -> Callable[[Namespace], int]:
    """The command obeys --not-missing throughout, and its errors name flags in place of Python's arguments."""

    @wraps(run)
    def guarded(args: Namespace) -> int:
        try:
            with not_missing(*args.not_missing or ()):
                return run(args)
        except OptionError as error:
            raise InputError(error.spelled(_flag)) from None

    return guarded


def _flag(name: str, is_pair: bool) -> str:
    return _FLAGS.get(name, "--" + name.replace("_", "-")) + " LO HI" * is_pair


def add_files(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help=FILES_HELP)


def add_one_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--label", metavar="COL", help="the column of true values")
    parser.add_argument("--prediction", metavar="COL", help="the column of the model's predictions or probabilities")
    parser.add_argument("--probabilities", metavar="COL", nargs="+", help="in place of that, a column for each class")
    parser.add_argument("--classes", metavar="CLASS", nargs="+", help="those columns' classes (default: sorted labels)")
    add_value_options(parser)


def add_value_options(parser: ArgumentParser, **arity: Any) -> None:
    group = parser.add_argument_group("losses or scores of your own, in place of --label, --prediction and --range")
    for one, many in (("loss", "losses"), ("score", "scores")):
        group.add_argument(f"--{many}", metavar="COL", help=f"the column of {many}", **arity)
        group.add_argument(f"--{one}-range", nargs=2, type=float, metavar=("LO", "HI"), help=f"all possible {many}")


def add_several_models_options(parser: ArgumentParser, meaning: str) -> None:
    add_files(parser)
    parser.add_argument("--label", metavar="COL", help="the column of true values")
    parser.add_argument("--prediction", metavar="COL", nargs="+", action="extend", help=meaning)


def add_metric_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what to measure, and the confidence")
    group.add_argument(
        "--range",
        nargs=2,
        type=float,
        metavar=("LO", "HI"),
        help="the range of all possible labels, known in advance; predictions are clipped to it",
    )
    group.add_argument("--loss", help=f"{', '.join(LOSS_NAMES)}, with any parameter as in huber:1.5 (default: squared)")
    group.add_argument("--metric", help=f"in place of a loss: {', '.join(METRIC_NAMES)}:Q")
    group.add_argument("--positive", metavar="CLASS", help="the positive class (default: 1, of 0 and 1)")
    group.add_argument("--loss-cap", type=float, metavar="CAP", help="for unbounded losses: take min(loss, CAP)")
    group.add_argument("--delta", type=float, default=0.05, help="the chance that the bound fails (default: 0.05)")


def add_sampling_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("rows that are not independent, or do not count equally")
    group.add_argument("--id", metavar="COL", help="each example's name; rows with the same one are a cluster")
    group.add_argument("--cluster", metavar="COL", help="such as patient or school; each cluster then weighs the same")
    group.add_argument(
        "--max-cluster-size",
        type=int,
        metavar="N",
        help="the most rows a cluster can have; each row then weighs the same",
    )
    group.add_argument("--weights", metavar="COL", help="each row's weight, as in a survey or under a known shift")
    group.add_argument("--max-weight", type=float, metavar="W", help="the largest weight that any row can have")


def add_gate_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--by", metavar="COL", nargs="+", action="extend", help="bound each group of these, all at once"
    )
    parser.add_argument("--anytime", action="store_true", help="stay valid however often a growing file is looked at")
    parser.add_argument("--dependent", action="store_true", help="as --anytime, for time series: bound the mean so far")
    parser.add_argument("--clipped", action="store_true", help="let the gate pass even if only thanks to clipping")
    parser.add_argument("--per-cluster", action="store_true", help="let it pass on the mean over clusters alone")


def add_format_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("needed only when a file is ambiguous")
    group.add_argument("--sheet", metavar="NAME", help="the worksheet to read, or the key of the table in a JSON file")
    group.add_argument("--header-row", type=int, metavar="N", help="the header's row; all above it is a title")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' for 1,234.5 or ',' for 1.234,5")
    group.add_argument("--quotes", choices=["enclose", "text"], help="whether quotation marks enclose cells")
    group.add_argument("--summary-rows", choices=["keep", "drop"], help="rows that sum up the others")
    group.add_argument("--hidden-rows", choices=["keep", "drop"], help="the rows that a worksheet hides")
    group.add_argument("--copies", choices=["keep", "drop"], help="files that repeat rows of an earlier one")
    group.add_argument("--not-missing", metavar="TEXT", action="append", help="a real group or class, such as NA")


def files_of(args: Namespace) -> list[str]:
    """A list of columns just before the files, as in `--by site test.csv`, has taken them, and gives them back."""
    for option in () if args.files else ("by", "prediction", "probabilities", "classes", "losses", "scores"):
        words = getattr(args, option, None)
        while isinstance(words, list) and len(words) > 1 and (words[-1] == "-" or os.path.exists(words[-1])):
            args.files.insert(0, words.pop())
    if not args.files:
        raise InputError("Give the file to read, before the options.")
    return args.files


def options_of(args: Namespace) -> dict[str, Any]:
    """The options that were given, as keyword arguments for `certbound.certificates`."""
    given = {name: getattr(args, name, None) for name in _PLAIN}
    given |= {"y_range": args.range, "labels": getattr(args, "classes", None)}
    if by := getattr(args, "by", None):
        given["by"] = by[0] if len(by) == 1 else by
    options = {name: value for name, value in given.items() if value is not None and value is not False}
    if getattr(args, "id", None) is not None:
        options = with_id_as_cluster(options, args.id, False)
    return options | ({"independent": False} if getattr(args, "dependent", False) else {})


def own_values(args: Namespace) -> tuple[str, Any, Any] | None:
    """If losses or scores are given directly: "given" or "score", their column or columns, and their range."""
    kinds = {"given": ("losses", "loss_range"), "score": ("scores", "score_range")}
    found = [(kind, *(getattr(args, name, None) for name in names)) for kind, names in kinds.items()]
    found = [own for own in found if own[1:] != (None, None)]
    others = ("label", "prediction", "probabilities", "classes", "range", "loss", "metric", "positive", "loss_cap")
    if len(found) + any(getattr(args, name, None) is not None for name in others) > 1:
        raise InputError(
            "Give --losses COL and --loss-range LO HI, or --scores COL and --score-range LO HI, "
            "or --label and --prediction with their own options, not a mix."
        )
    return found[0] if found else None  # type: ignore[return-value]
