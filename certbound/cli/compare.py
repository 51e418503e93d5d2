"""`certbound compare`: is one model better than another, or than a constant, or at least not much worse?"""

from argparse import ArgumentParser, Namespace
from typing import Any

from certbound.certificates import BadValueError, Comparison, Task, compare, compare_losses, compare_scores
from certbound.certificates.arguments import asked, request_for, task_for
from certbound.certificates.inputs.files import open_columns
from certbound.cli import data_options, delivery
from certbound.cli.output import FAILS, HOLDS, INCONCLUSIVE
from certbound.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Example: certbound compare test.csv --label y --prediction new old --range 0 4. "
        "Exit status: 0 if the first is shown to be better, 1 if the second is, 3 if neither is. "
        "With --margin: 0 if the first is shown to be worse by at most that, 1 if by more, 3 if neither."
    )
    data_options.add_several_models_options(parser, "two columns of predictions, or one to compare with --constant")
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


@data_options.with_flags_in_errors
def run(args: Namespace) -> int:
    delivery.check_destinations(data_options.files_of(args), args.output, args.report)
    options, values = data_options.options_of(args), data_options.own_values(args)
    task = task_for(options | ({"loss": values[0], "loss_range": values[2]} if values else {}), paired=True)
    asked(task, options)
    named = (values[1] if values else args.prediction) or []
    if values is None and args.label is None:
        raise InputError("Name the columns: --label COL and --prediction A B, or --losses A B, or --scores A B.")
    comparison = _in_one_table(args, task, named, options)
    delivery.deliver(args, comparison)
    if comparison.gate is not None:
        return delivery.status_of(comparison.gate)
    first_is_better = (comparison.upper_bound < 0) == (comparison.side == "upper")
    return INCONCLUSIVE if comparison.better is None else HOLDS if first_is_better else FAILS


def _in_one_table(args: Namespace, task: Task, named: list[str], options: dict[str, Any]) -> Comparison:
    models = [*named, *([] if args.constant is None else [args.constant])]
    if len(models) != 2:
        raise InputError(
            "Give two things to compare: --prediction A B, or --prediction A --constant C. "
            "To choose among more, use certbound select."
        )
    columns = ({} if args.label is None else {"label": args.label}) | dict(zip("ab", named, strict=False))
    with open_columns(args.files, [(task, request_for(task, columns, options).columns)], vars(args)) as rows:
        return compared(task, args.label, named[0], models[1], rows.data, options).annotated(skipped=rows.skipped)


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
