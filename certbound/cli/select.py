"""`certbound select`: choose among candidates, and certify the choice on the same rows."""

from argparse import ArgumentParser, Namespace

from certbound.certificates import select
from certbound.certificates.arguments import task_for
from certbound.cli import data_options, delivery
from certbound.cli.data_files import open_rows
from certbound.cli.output import HOLDS
from certbound.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Example: certbound select test.csv --label y --prediction ridge forest boosting --range 0 4"
    data_options.add_several_models_options(parser, "the column of each candidate's predictions")
    data_options.add_metric_options(parser)
    data_options.add_sampling_options(parser)
    delivery.add_output_options(parser)
    data_options.add_format_options(parser)


@data_options.reads_tables
def run(args: Namespace) -> int:
    delivery.check_destinations(data_options.files_of(args), args.output, args.report)
    if args.label is None or not args.prediction:
        raise InputError("Name the columns: --label COL, and --prediction with the column of each candidate.")
    task = task_for(data_options.options_of(args))
    with open_rows(args, task, {"label": args.label, "prediction": args.prediction}) as (rows, options):
        selection = select(args.label, args.prediction, data=rows.data, **options)
    delivery.deliver(args, selection.annotated(**rows.remarks))
    return HOLDS
