"""`certbound compare`: is one model better than another, or than a constant, or at least not much worse?"""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

from certbound.certificates import (
    BadValueError,
    Comparison,
    Task,
    compare,
    compare_losses,
    compare_runs,
    compare_scores,
)
from certbound.certificates.arguments import asked, request_for, task_for
from certbound.certificates.inputs.files import open_runs
from certbound.cli import data_options, delivery
from certbound.cli.data_files import open_rows
from certbound.cli.output import FAILS, HOLDS, INCONCLUSIVE
from certbound.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Examples: certbound compare test.csv --label y --prediction new old --range 0 4; "
        "certbound compare new.jsonl old.jsonl --id doc_id --scores acc --score-range 0 1 --margin 0.02. "
        "Exit status: 0 if the first is shown to be better, 1 if the second is, 3 if neither is. "
        "With --margin: 0 if the first is shown to be worse by at most that, 1 if by more, 3 if neither."
    )
    data_options.add_several_models_options(parser, "two columns of predictions, or one to compare with --constant")
    parser.add_argument("--probabilities", metavar="COL", nargs="+", help="for two runs, a column for each class")
    parser.add_argument("--constant", type=float, metavar="C", help="a prediction fixed before these rows were seen")
    parser.add_argument("--margin", type=float, metavar="M", help="pass if the first is worse by at most M")
    parser.add_argument(
        "--max-gap", type=float, metavar="G", help="how far apart the predictions can ever be; tightens the bounds"
    )
    data_options.add_gate_options(parser)
    data_options.add_metric_options(parser)
    data_options.add_value_options(parser, nargs="+", action="extend")
    data_options.add_sampling_options(parser)
    delivery.add_output_options(parser)
    data_options.add_format_options(parser)


@data_options.reads_tables
def run(args: Namespace) -> int:
    delivery.check_destinations(data_options.files_of(args), args.output, args.report)
    options, values = data_options.options_of(args), data_options.own_values(args)
    task = task_for(options | ({"loss": values[0], "loss_range": values[2]} if values else {}), paired=True)
    asked(task, options)
    named = (values[1] if values else args.prediction) or []
    if values is None and args.label is None:
        raise InputError("Name the columns: --label COL and --prediction A B, or --losses A B, or --scores A B.")
    is_two_runs = args.id is not None and len(args.files) == 2 and args.constant is None
    if args.probabilities:
        if named or not is_two_runs:
            raise InputError("--probabilities takes the place of --prediction for two runs: two files and --id COL.")
        named = [args.probabilities]
    comparison = (_of_two_runs if is_two_runs and named else _in_one_table)(args, task, named)
    delivery.deliver(args, comparison)
    if comparison.gate is not None:
        return delivery.status_of(comparison.gate)
    first_is_better = (comparison.upper_bound < 0) == (comparison.side == "upper")
    is_open = comparison.better is None or comparison.is_flattered
    return INCONCLUSIVE if is_open else HOLDS if first_is_better else FAILS


def _of_two_runs(args: Namespace, task: Task, named: list[Any]) -> Comparison:
    if len(named) > 2:
        raise InputError("Two runs are compared on one column, or on one of each: the new run's, then the old one's.")
    if all(map(os.path.exists, args.files)) and os.path.samefile(*args.files):
        raise InputError(f"Both runs are the file {args.files[0]}. Give the new run, then the old one.")
    options, own = data_options.options_of(args), (named[0], named[-1])
    columns = {"id": args.id, "a": own[0], "b": own[1]} | ({} if args.label is None else {"label": args.label})
    if task.about.takes != "values":
        options |= {"label": args.label, "prediction": own}
    elif task.name == "score":
        options |= {"scores": own, "score_range": task.loss_range}
    else:
        options |= {"losses": own, "loss_range": task.loss_range}
    with open_runs(args.files, task, request_for(task, columns, options).columns, vars(args)) as (new, old):
        comparison = compare_runs(new.data, old.data, id=args.id, names=tuple(args.files), **options)
    ids = () if comparison.task.clustered else new.repeated_ids
    return comparison.annotated(skipped=dict(Counter(new.skipped) + Counter(old.skipped)), repeated_ids=ids)


def _in_one_table(args: Namespace, task: Task, named: list[str]) -> Comparison:
    models = [*named, *([] if args.constant is None else [args.constant])]
    if len(models) != 2:
        raise InputError(
            "Give two things to compare: --prediction A B, or --prediction A --constant C. "
            "For two runs, give two files and --id COL. To choose among more, use certbound select."
        )
    columns = ({} if args.label is None else {"label": args.label}) | dict(zip("ab", named, strict=False))
    with open_rows(args, task, columns) as (rows, options):
        return compared(task, args.label, named[0], models[1], rows.data, options).annotated(**rows.remarks)


def compared(task: Task, label: str | None, a: str, b: str | float, data: Any, options: dict[str, Any]) -> Comparison:
    if task.name == "score":
        return compare_scores(a, b, score_range=task.loss_range, data=data, **options)
    if task.name == "given":
        return compare_losses(a, b, loss_range=task.loss_range, data=data, **options)
    try:
        return compare(label, a, b, data=data, **options)
    except BadValueError as error:
        if error.broken.role != "gap":
            raise
        where = "" if error.position is None else f" in data row {error.position + 1}"
        raise InputError(
            f"The predictions differ by {abs(error.value):.15g}{where}, which is beyond --max-gap. "
            "The gap must hold for all future rows too. Raise it or leave it out."
        ) from None
