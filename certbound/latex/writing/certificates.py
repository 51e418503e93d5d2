"""A certificate as a paragraph, or as rows of a table."""

from certbound.certificates import Certificate
from certbound.certificates.digits import digits_to_tell_apart, show, show_percent
from certbound.certificates.wording import outward
from certbound.latex.writing.prose import escape, tabular

COLUMNS = ("Model", "Rows", "Empirical risk", "Confidence", "Bound")


def paragraph(certificate: Certificate) -> str:
    """The headline, then every detail that the terminal shows, the premises among them."""
    details: dict[str, list[str]] = {}
    for label, text in certificate.details():
        details.setdefault(label, []).append(escape(text).rstrip("."))
    sentences = [rf"\emph{{{escape(label.capitalize())}}}: {'; '.join(texts)}." for label, texts in details.items()]
    lines = [escape(certificate.headline()), *sentences]
    if cells := certificate.table():
        lines.append(tabular([list(map(escape, row)) for row in cells], "l" + "r" * (len(cells[0]) - 1)))
    return "\n".join(lines)


def row(name: str, certificate: Certificate) -> list[str]:
    """The cells under `COLUMNS`."""
    digits = digits_to_tell_apart(certificate.bound, certificate.empirical_risk)
    risk = show(certificate.empirical_risk, digits=digits)
    bound = outward(certificate.side, certificate.bound, digits)
    cells = (name, f"{certificate.n:,}", risk, show_percent(certificate.delta, complement=True), bound)
    return list(map(escape, cells))
