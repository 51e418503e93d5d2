"""The page: the certificate's own sentences, its theorem from the catalogue, and the charts."""

import os
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from certbound import bounds
from certbound.certificates import Certificate, Monitor, Release
from certbound.errors import InputError
from certbound.reports.charts import charts_of
from certbound.textfiles import write_atomically


def html_report(certificate: Certificate | Monitor) -> str:
    """A page that needs no network and runs no script. Like the certificate, it holds no labels or predictions."""
    if isinstance(certificate, Monitor):
        certificate = certificate.certificate
    if not isinstance(certificate, Certificate):
        raise InputError(f"A report is made from a certificate, not from a {type(certificate).__name__}.")
    templates = Environment(
        loader=PackageLoader("certbound.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    parts = certificate.certificates if isinstance(certificate, Release) else {}
    sections = {name: _section(part) for name, part in parts.items()}
    return templates.get_template("page.html").render(_section(certificate), parts=sections, level=2, release=False)


def _section(certificate: Certificate) -> dict[str, Any]:
    details = dict.fromkeys([*certificate.details(), *certificate.stamp.details()])
    set_apart = ("assumes", "rests on", *["preprint"] * isinstance(certificate, Release))
    return {
        "certificate": certificate,
        "findings": [(label, text) for label, text in details if label not in set_apart],
        "theorem": None if isinstance(certificate, Release) else bounds.CATALOGUE.get(certificate.statement),
        "premises": [text for label, text in details if label == "assumes"],
        "saved": certificate.to_dict(),
        "charts": charts_of(certificate),
    }


def save_report(certificate: Certificate | Monitor, path: str | os.PathLike[str]) -> None:
    write_atomically(path, html_report(certificate))
