"""`certbound gate`: several requirements on one table, with one exit status and one report."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from dataclasses import replace

from certbound.certificates.requirements import read_release_file
from certbound.cli import data_options, delivery

_EXAMPLE = """\
A release file has the options of certify, with underscores. Those at the top hold for every requirement:

  data = "test.csv"
  label = "y"
  prediction = "new"

  [model]
  name = "spam filter"
  version = "2.1"

  [[requirement]]
  metric = "recall"
  positive = "spam"
  min_score = 0.9
  by = "language"

  [[requirement]]
  metric = "accuracy"
  baseline = "old"
  margin = 0.01

Exit status: 0 if all are shown to be met, 1 if one is shown not to be, 3 if neither."""


def configure(parser: ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _EXAMPLE, RawDescriptionHelpFormatter
    parser.add_argument("release", metavar="RELEASE.toml", help="the requirements")
    parser.add_argument("--data", nargs="+", metavar="FILE", help="read this table in place of the one that it names")
    delivery.add_output_options(parser)
    data_options.add_format_options(parser)


@data_options.reads_tables
def run(args: Namespace) -> int:
    given = {name: value for name, value in vars(args).items() if value is not None}
    file = read_release_file(args.release)
    model = {key: given[f"model_{key}"] for key in ("name", "version") if f"model_{key}" in given}
    file = replace(
        file, files=args.data or file.files, model={**file.model, **model}, settings={**file.settings, **given}
    )
    delivery.check_destinations([args.release, *file.files], args.output, args.report)
    release = file.run()
    delivery.hand_over(args, release)
    return delivery.status_of(release)
