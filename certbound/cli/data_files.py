"""The certificate that a command line asks for."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from certbound.certificates import (
    GroupCertificate,
    RiskCertificate,
    Task,
    certify_losses,
    certify_predictions,
    certify_scores,
)
from certbound.certificates.arguments import asked, request_for, task_for, with_id_as_cluster
from certbound.certificates.inputs.files import Rows, open_columns
from certbound.certificates.monitor import earlier_looks
from certbound.cli.data_options import options_of, own_values
from certbound.errors import InputError


@contextmanager
def open_rows(args: Namespace, task: Task, columns: Mapping[str, Any]) -> Iterator[tuple[Rows, dict[str, Any]]]:
    """The files as one table, and the options for it, in which an --id that repeats has become the cluster."""
    options = options_of(args)
    if args.id is not None and args.cluster is not None:
        raise InputError("In one table, --id only names the clusters. Give it or --cluster, not both.")
    needed = {**request_for(task, columns, options).columns, **({} if args.id is None else {"id": args.id})}
    with open_columns(args.files, [(task, needed)], vars(args)) as rows:
        if args.id is not None and rows.repeats(args.id):
            rows, options = replace(rows, repeated_ids=()), with_id_as_cluster(options, args.id, True)
        yield rows, options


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
    with open_rows(args, task, columns) as (rows, options):
        if values is None:
            certificate = certify_predictions(*columns.values(), data=rows.data, **options)
        elif task.name == "score":
            certificate = certify_scores(values[1], score_range=values[2], data=rows.data, **options)
        else:
            certificate = certify_losses(values[1], loss_range=values[2], data=rows.data, **options)
        is_kept = getattr(args, "output", None) or getattr(args, "report", None)
        if is_kept and certificate.anytime and isinstance(certificate, RiskCertificate):
            certificate = certificate.annotated(past=earlier_looks(certificate, rows.first))
    return certificate.annotated(**rows.remarks)
