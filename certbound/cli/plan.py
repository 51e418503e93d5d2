"""`certbound plan`: how many test rows does a target need?"""

from argparse import ArgumentParser, Namespace
from typing import Any

from certbound.certificates import RiskCertificate, Selection, plan, verify
from certbound.cli import data_options
from certbound.cli.data_files import certify_files
from certbound.cli.output import HOLDS, emit
from certbound.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Examples: certbound plan --target 0.3 --risk 0.25 --sd 0.4 --range 0 4; "
        "certbound plan pilot.csv --target 0.3 --label y --prediction y_hat --range 0 4"
    )
    parser.add_argument(
        "files", nargs="*", metavar="PILOT", help="a table as for certbound certify, or a saved certificate"
    )
    parser.add_argument("--target", type=float, required=True, metavar="R", help="the bound that you want to certify")
    parser.add_argument("--power", type=float, default=0.8, help="the chance of reaching it (default: 0.8)")
    group = parser.add_argument_group("a guess, in place of a pilot")
    group.add_argument("--risk", type=float, metavar="R", help="the true risk, or score")
    group.add_argument("--sd", type=float, help="the losses' standard deviation (default: the largest possible)")
    data_options.add_metric_options(parser)
    data_options.add_one_model_options(parser)
    data_options.add_sampling_options(parser)
    data_options.add_format_options(parser)


@data_options.reads_tables
def run(args: Namespace) -> int:
    result = plan(args.target, risk=args.risk, sd=args.sd, power=args.power, delta=args.delta, **_basis(args))
    emit(args, str(result), result.to_dict())
    return HOLDS


def _basis(args: Namespace) -> dict[str, Any]:
    if bool(args.files) == (args.risk is not None):
        raise InputError("Give either a pilot file, or a guess of the risk with --risk (and, if you have one, --sd).")
    options, values = data_options.options_of(args), data_options.own_values(args)
    del options["delta"]
    names_columns = any((args.label, args.prediction, args.probabilities, args.losses, args.scores))
    if not args.files:
        if names_columns or options.keys() - {"loss", "metric", "y_range", "loss_cap"}:
            raise InputError("Columns, classes, clusters and weights need a pilot file. A guess takes --risk and --sd.")
        return {"loss": values[0], "loss_range": values[2]} if values else options
    if names_columns or len(args.files) > 1 or not args.files[0].lower().endswith(".json"):
        return {"pilot": certify_files(args)}
    if options or values:
        raise InputError("A saved certificate fixes its own loss, range and clusters. Leave those options out.")
    certificate = verify(args.files[0])
    if not isinstance(certificate, RiskCertificate | Selection):
        raise InputError(f"{args.files[0]} is not about one model on held-out rows, so it cannot serve as a pilot.")
    return {"pilot": certificate.summary}
