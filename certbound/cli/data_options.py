"""The options that say which rows to read and which loss to take, shared by the commands that read a table."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from certbound.certificates import LOSS_NAMES, Task, certify_losses, certify_predictions
from certbound.certificates.rows import KEY_ROLES, is_numeric
from certbound.errors import InputError

FILES_HELP = "CSV, TSV, JSON, Parquet, xlsx, a folder, or - for standard input; several are read as one table"
# Fewer rows than this are summarised by NumPy in less time than it takes to load Narwhals.
_FEW_ROWS = 100_000
_FORMAT_CHOICES = ("sheet", "header_row", "decimal", "quotes", "summary_rows", "hidden_rows", "copies")
_FLAGS = {
    "y_range=(low, high)": "--range LO HI",
    "loss_range=(low, high)": "--loss-range LO HI",
    "y_range=": "--range ",
    "y_range": "--range",
    "needs cluster": "needs --cluster",
    **{name: "--" + name.replace("_", "-") for name in ("loss_range", "loss_cap", "max_gap", "max_cluster_size")},
}


def add_one_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--label", metavar="COL", help="the column of true values")
    parser.add_argument("--prediction", metavar="COL", help="the column of the model's predictions")
    group = parser.add_argument_group("losses of your own, in place of --label, --prediction and --range")
    group.add_argument("--losses", metavar="COL", help="the column of losses")
    group.add_argument("--loss-range", nargs=2, type=float, metavar=("LO", "HI"), help="the range of possible losses")


def add_several_models_options(parser: ArgumentParser, meaning: str) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help=FILES_HELP)
    parser.add_argument("--label", metavar="COL", required=True, help="the column of true values")
    parser.add_argument("--prediction", metavar="COL", required=True, nargs="+", action="extend", help=meaning)


def add_loss_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("loss and confidence")
    group.add_argument(
        "--range",
        nargs=2,
        type=float,
        metavar=("LO", "HI"),
        help="the range of all possible labels, known in advance; predictions are clipped to it",
    )
    group.add_argument("--loss", help=f"{', '.join(LOSS_NAMES)}, with any parameter as in huber:1.5 (default: squared)")
    group.add_argument("--loss-cap", type=float, metavar="CAP", help="for unbounded labels: take min(loss, CAP)")
    group.add_argument("--delta", type=float, default=0.05, help="the chance that the bound fails (default: 0.05)")
    group = parser.add_argument_group("rows that are not independent")
    group.add_argument("--cluster", metavar="COL", help="such as patient or school; each cluster then weighs the same")
    group.add_argument(
        "--max-cluster-size",
        type=int,
        metavar="N",
        help="the most rows a cluster can have; each row then weighs the same",
    )


def add_format_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("needed only when a file is ambiguous")
    group.add_argument("--sheet", metavar="NAME", help="the worksheet to read, or the key of the table in a JSON file")
    group.add_argument("--header-row", type=int, metavar="N", help="the header's row; all above it is a title")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' for 1,234.5 or ',' for 1.234,5")
    group.add_argument("--quotes", choices=["enclose", "text"], help="whether quotation marks enclose cells")
    group.add_argument("--summary-rows", choices=["keep", "drop"], help="first or last rows that sum up the others")
    group.add_argument("--hidden-rows", choices=["keep", "drop"], help="the rows that a worksheet hides")
    group.add_argument("--copies", choices=["keep", "drop"], help="files that hold the same rows as an earlier one")


def loss_options(args: Namespace) -> dict[str, Any]:
    """As keyword arguments for `certbound.certificates`."""
    loss_range = getattr(args, "loss_range", None)
    if loss_range is None and getattr(args, "losses", None) is None:
        return {"loss": args.loss or "squared", "y_range": args.range, "loss_cap": args.loss_cap}
    if any(value is not None for value in (args.label, args.prediction, args.range, args.loss, args.loss_cap)):
        raise InputError(
            "Give either --losses COL and --loss-range LO HI, or --label, --prediction, --range and --loss, not a mix."
        )
    return {"loss": "given", "loss_range": loss_range}


def sampling_options(args: Namespace) -> dict[str, Any]:
    return {"delta": args.delta, "cluster": args.cluster, "max_cluster_size": args.max_cluster_size}


def task_of(args: Namespace, **options: Any) -> Task:
    """The checked options, so that a mistake is reported in the command line's terms and before any file is read."""
    options |= loss_options(args) | {"clustered": args.cluster is not None, "max_cluster_size": args.max_cluster_size}
    try:
        return Task.of(**options)
    except InputError as error:
        raise InputError(re.sub("|".join(map(re.escape, _FLAGS)), lambda name: _FLAGS[name[0]], str(error))) from None


@contextmanager
def open_columns(args: Namespace, files: Sequence[str], task: Task, columns: Mapping[str, str | None]) -> Iterator[Any]:
    """The table with the column named for each role, read as that role needs."""
    from certbound.tables import open_table

    named = {role: name for role, name in columns.items() if name is not None}
    limits = {"label": task.y_range, "loss": task.declared_range}
    values = [name for role, name in named.items() if role not in KEY_ROLES]
    # Classes may be words, unless they are compared with a constant, which is a number.
    numeric = is_numeric(task, "label") or (task.paired and "b" not in named)
    with open_table(
        *files,
        numbers=values if numeric else [],
        classes=[] if numeric else values,
        names=[name for role, name in named.items() if role in KEY_ROLES],
        ranges={name: ends for role, name in named.items() if (ends := limits.get(role))},
        **{choice: getattr(args, choice) for choice in _FORMAT_CHOICES},
    ) as table:
        # DuckDB would rename one of two columns that differ only in case.
        head = dict(zip(table.columns, table.limit(_FEW_ROWS).fetchnumpy().values(), strict=True))
        yield head if len(head[table.columns[0]]) < _FEW_ROWS else table


def certify_files(args: Namespace, by: str | None = None, **options: Any) -> Any:
    """The certificate for the one model, or the one column of losses, in `args.files`."""
    task = task_of(args)
    given = task.loss.name == "given"
    columns = {"loss": args.losses} if given else {"label": args.label, "prediction": args.prediction}
    if None in columns.values():
        raise InputError("Name the columns: --label COL and --prediction COL, or --losses COL with --loss-range.")
    options |= sampling_options(args) | {"by": by}
    with open_columns(args, args.files, task, {**columns, "by": by, "cluster": args.cluster}) as table:
        if given:
            return certify_losses(args.losses, loss_range=args.loss_range, data=table, **options)
        return certify_predictions(args.label, args.prediction, data=table, **loss_options(args), **options)
