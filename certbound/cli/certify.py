"""`certbound certify`: bound a model's loss or score from a file, and gate on it."""

from argparse import ArgumentParser, Namespace

from certbound.certificates import METHODS
from certbound.cli import data_options, delivery
from certbound.cli.data_files import certify_files


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Examples: certbound certify test.csv --label y --prediction y_hat --range 0 4 --max-risk 0.5; "
        "certbound certify test.csv --label y --prediction y_hat --metric recall --positive spam --min-score 0.9"
    )
    data_options.add_files(parser)
    data_options.add_metric_options(parser)
    data_options.add_one_model_options(parser)
    parser.add_argument(
        "--max-risk",
        type=float,
        metavar="R",
        help="exit with 0 if the loss (MSE, not RMSE) is shown to be at most R, 1 if above, 3 if inconclusive",
    )
    parser.add_argument("--min-score", type=float, metavar="S", help="the same for a score, which must be at least S")
    data_options.add_gate_options(parser)
    parser.add_argument("--lower", action="store_true", help="bound both sides, with half of delta each")
    parser.add_argument("--method", choices=METHODS, help="the theorem to use (default: gaffke)")
    data_options.add_sampling_options(parser)
    delivery.add_output_options(parser)
    data_options.add_format_options(parser)


@data_options.reads_tables
def run(args: Namespace) -> int:
    delivery.check_destinations(data_options.files_of(args), args.output, args.report)
    certificate = certify_files(args)
    delivery.deliver(args, certificate)
    return delivery.status_of(certificate.gate)
