"""Reading the columns that a certificate needs from the files on a command line."""

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from certbound.certificates import (
    GroupCertificate,
    RiskCertificate,
    Task,
    certify_losses,
    certify_predictions,
    certify_scores,
)
from certbound.certificates.arguments import asked, request_for, task_for
from certbound.certificates.inputs.rules import KEY_ROLES, is_numeric, requirements
from certbound.cli.data_options import FORMAT_CHOICES, options_of, own_values
from certbound.errors import InputError

# Fewer rows than this are summarised by NumPy in less time than it takes to load Narwhals.
FEW_ROWS = 100_000


@dataclass(frozen=True)
class Rows:
    data: Any
    skipped: Mapping[str, int]


@contextmanager
def open_columns(args: Namespace, files: Sequence[str], task: Task, columns: Mapping[str, Any]) -> Iterator[Rows]:
    """The table with the columns named for each role, read as that role needs. Other roles are predictions."""
    from certbound.tables import read_table

    kinds: dict[str, list[str]] = {"numbers": [], "classes": [], "names": []}
    limits = {rule.role: rule.ends for rule in requirements(task, ["label", "weight", *task.roles]) if rule.ends}
    ranges = {}
    for role, given in columns.items():
        like = role if role in ("label", "weight", "score", *KEY_ROLES) else task.roles[0]
        kind = "names" if like in KEY_ROLES else "numbers" if like == "score" or is_numeric(task, like) else "classes"
        for name in [given] if isinstance(given, str) else given:
            kinds[kind].append(name)
            if like in limits and (name not in ranges or like == "label"):
                ranges[name] = limits[like]
    choices = {choice: getattr(args, choice, None) for choice in FORMAT_CHOICES}
    with read_table(*files, ranges=ranges, **kinds, **choices) as table:  # type: ignore[arg-type]
        # DuckDB would rename one of two columns that differ only in case.
        head = dict(zip(table.rows.columns, table.rows.limit(FEW_ROWS).fetchnumpy().values(), strict=True))
        yield Rows(head if len(head[table.rows.columns[0]]) < FEW_ROWS else table.rows, table.skipped)


def certify_files(args: Namespace) -> RiskCertificate | GroupCertificate:
    """The certificate for the one model, or the one column of losses or scores, in `args.files`."""
    options, values = options_of(args), own_values(args)
    if args.prediction is not None and args.probabilities:
        raise InputError("Give --prediction or --probabilities, not both.")
    columns = (
        {"prediction": values[1]}
        if values
        else {"label": args.label, "prediction": args.probabilities or args.prediction}
    )
    # The options are checked before any file is read.
    task = task_for(options | ({"loss": values[0], "loss_range": values[2]} if values else {}))
    asked(task, options)
    if None in columns.values():
        raise InputError("Name the columns: --label COL and --prediction COL, or --losses COL, or --scores COL.")
    if args.probabilities and task.about.takes not in ("probabilities", "rankings"):
        raise InputError("--probabilities is for --metric brier, log_loss or roc_auc. Give --prediction COL.")
    with open_columns(args, args.files, task, request_for(task, columns, options).columns) as rows:
        if values is None:
            certificate = certify_predictions(*columns.values(), data=rows.data, **options)
        elif task.name == "score":
            certificate = certify_scores(values[1], score_range=values[2], data=rows.data, **options)
        else:
            certificate = certify_losses(values[1], loss_range=values[2], data=rows.data, **options)
    return certificate.annotated(skipped=rows.skipped)
