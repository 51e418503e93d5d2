"""`certbound tune`: choose a threshold that is guaranteed to meet a limit."""

from argparse import ArgumentParser, Namespace

from certbound.certificates import tune
from certbound.certificates.inputs.files import open_columns
from certbound.certificates.tuning import tuned_task
from certbound.cli import data_options, delivery
from certbound.cli.output import HOLDS, INCONCLUSIVE
from certbound.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Example: certbound tune test.csv --label y --score p --metric precision --min-score 0.9. "
        "Exit status: 0 if a threshold is shown to be safe, 3 if none is."
    )
    data_options.add_files(parser)
    parser.add_argument("--label", metavar="COL", required=True, help="the column of true values")
    parser.add_argument("--score", "--scores", metavar="COL", help="the column to put the threshold on")
    parser.add_argument("--prediction", metavar="COL", help="the model's answers, if it abstains below the threshold")
    parser.add_argument("--min-score", type=float, metavar="S", help="the least that the metric may be")
    parser.add_argument("--max-risk", type=float, metavar="R", help="the most that the loss may be")
    data_options.add_metric_options(parser)
    delivery.add_output_options(parser)
    data_options.add_format_options(parser)


@data_options.reads_tables
def run(args: Namespace) -> int:
    delivery.check_destinations(data_options.files_of(args), args.output, args.report)
    # On its own, the one column of the model's output is the score.
    score, answers = (args.prediction, None) if args.score is None else (args.score, args.prediction)
    if score is None or not (args.metric or args.loss):
        raise InputError("Give the column of scores as --score COL, and what to guarantee, as in --metric precision.")
    options = data_options.options_of(args)
    columns = {"label": args.label, "score": score} | ({} if answers is None else {"prediction": answers})
    with open_columns(args.files, [(tuned_task(options, answers is not None), columns)], vars(args)) as rows:
        found = tune(args.label, score, predictions=answers, data=rows.data, **options)
    delivery.deliver(args, found.annotated(**rows.remarks))
    return INCONCLUSIVE if found.threshold is None else HOLDS
