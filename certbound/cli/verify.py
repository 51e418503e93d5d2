"""`certbound verify`: check a saved proof or certificate again, and that a certificate belongs to a file."""

from argparse import ArgumentParser, Namespace
from typing import Any

from certbound.certificates import Certificate, Release, VerificationError
from certbound.certificates.inputs.files import open_columns, open_runs
from certbound.certificates.saved import check_data, opened, read_json, roles_of
from certbound.certificates.views.held_out import HeldOutCertificate
from certbound.cli import data_options, delivery
from certbound.cli.output import FAILS, HOLDS, emit
from certbound.errors import InputError

# The option that names the column of each role, other than predictions.
_COLUMN_OPTIONS = {
    "id": "id",
    "label": "label",
    "by": "by",
    "cluster": "cluster",
    "weight": "weights",
    "score": "scores",
}


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 if all follows, 1 if something does not or the data differs, 2 if unreadable."
    parser.add_argument("certificate", metavar="FILE", help="a saved certificate or proof, or - for standard input")
    parser.add_argument("--data", nargs="+", default=[], metavar="FILE", help="the table that it should belong to")
    parser.add_argument("-o", "--output", metavar="FILE", help="save the certificate again, in the present format")
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="for the check of a proof; default: 60")
    delivery.add_report_option(parser)
    group = parser.add_argument_group("columns of --data, where the certificate records none or others")
    for option in ("prediction", "losses", "scores", "by"):
        group.add_argument(f"--{option}", metavar="COL", nargs="+", action="extend", help="in the certificate's order")
    for option in ("label", "id", "cluster", "weights"):
        group.add_argument(f"--{option}", metavar="COL")
    data_options.add_format_options(parser)


@data_options.reads_tables
def run(args: Namespace) -> int:
    delivery.check_destinations([args.certificate, *args.data], args.output, args.report)
    if not args.data and _named_options(args):
        raise InputError("Columns are named, but no table. Add --data FILE.")
    document = read_json(args.certificate, from_input=args.certificate == "-")
    if isinstance(document["format"], str):
        return _verify_proof(args, document)
    try:
        certificate = opened(document, args.certificate)
        read = _check_data(args, certificate) if args.data else {}
    except VerificationError as error:
        return _report_failure(args, error)
    if args.output is not None:
        certificate.save(args.output)
    delivery.write_report(args, certificate)
    if args.json:
        figures = {key: value for key, value in certificate.to_dict().items() if key not in ("inputs", "versions")}
        emit(args, "", {"verified": True, "data_checked": bool(args.data), "columns_read": read, **figures})
    else:
        scope = "and the summary is that of the data" if args.data else "which was not checked against any data"
        print(f"Verified: every figure follows from the saved summary, {scope}.")
        print(f"Columns read: {_listed(read)}.\n{certificate}" if read else certificate)
    return HOLDS


def _verify_proof(args: Namespace, document: dict[str, Any]) -> int:
    from certbound.prover.loading import checked_proof
    from certbound.trusted.inequalities import saved

    if args.data or args.report or args.output:
        raise InputError(f"{args.certificate} is not a certificate, so it takes no --data, --report or --output.")
    try:
        verdict = checked_proof(document, saved.SECONDS_TO_CHECK if args.timeout is None else args.timeout)
    except saved.WrongProof as error:
        return _report_failure(args, error)
    emit(args, f"Verified. {saved.summary(verdict)}", {"verified": True, **verdict.to_dict()})
    return HOLDS


def _report_failure(args: Namespace, error: Exception) -> int:
    emit(args, str(error), {"verified": False, "reason": str(error)})
    return FAILS


def _named_options(args: Namespace) -> set[str]:
    return {option for option in ("prediction", "losses", *_COLUMN_OPTIONS.values()) if getattr(args, option)}


def _listed(columns: dict[str, Any]) -> str:
    """The file chooses them, so its reader must see them."""
    parts = (f"{key}: {_listed(x)}" if isinstance(x, dict) else f"{key} = {x!r}" for key, x in columns.items())
    return ("; " if any(isinstance(x, dict) for x in columns.values()) else ", ").join(parts)


def _check_data(args: Namespace, certificate: Certificate) -> dict[str, Any]:
    if isinstance(certificate, Release):
        if _named_options(args):
            raise InputError("A release records the names of its columns. Give --data alone.")
        uses = [(own.task, own.columns) for own in certificate.certificates.values()]
        with open_columns(args.data, uses, vars(args)) as rows:
            return check_data(certificate, rows.data)
    if not isinstance(certificate, HeldOutCertificate):
        raise InputError("This certificate holds no summary of held-out rows. Verify it without --data.")
    roles = roles_of(certificate)
    own = {"given": "losses", "score": "scores"}.get(certificate.task.name, "prediction")
    options = {role: _COLUMN_OPTIONS.get(role, own) for role in roles}
    if unused := _named_options(args) - set(options.values()):
        raise InputError(f"This certificate was made without --{min(unused)}. Leave that option out.")
    columns = {role: certificate.columns.get(role) for role in roles}
    for option in _named_options(args):
        names, wanting = getattr(args, option), [role for role in roles if options[role] == option]
        if len(wanting) == 1:
            columns[wanting[0]] = names[0] if isinstance(names, list) and len(names) == 1 else names
        elif len(names) == len(wanting):
            columns |= zip(wanting, names, strict=True)
        else:
            raise InputError(f"This certificate is about {len(wanting)} columns of predictions. Name that many.")
    if missing := [role for role in roles if not columns[role]]:
        needed = " ".join(f"--{options[role]} COL" for role in missing)
        raise InputError(f"The certificate was made from arrays, so it names no columns. Name them: {needed}.")
    if "id" in columns:
        with open_runs(args.data, certificate.task, columns, vars(args)) as runs:
            return check_data(certificate, [run.data for run in runs], columns)
    with open_columns(args.data, [(certificate.task, columns)], vars(args)) as rows:
        return check_data(certificate, rows.data, columns)
