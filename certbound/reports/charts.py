"""The report's charts, as SVG images."""

import warnings
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from certbound.certificates import Certificate, Comparison, GroupCertificate, RiskCertificate, Selection, Threshold
from certbound.certificates.digits import show, show_count
from certbound.certificates.methods.forecast import projected_limit
from certbound.certificates.views.held_out import HeldOutCertificate
from certbound.certificates.wording import unit
from certbound.trusted.certificates.findings import OPPOSITE
from certbound.trusted.certificates.metrics import Side

_INK, _BOUND, _BARS, _LIMIT = "#1c2430", "#1d5fa8", "#a9c4e2", "#b3400f"
_STYLE = {
    "svg.fonttype": "none",  # The browser has fonts for every script.
    "svg.hashsalt": "certbound",  # The same certificate gives the same bytes.
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "font.size": 9.5,
}
_ALLOWED = {"upper": "most allowed", "lower": "least allowed"}
_NOUNS = {"upper": ("loss", "losses"), "lower": ("score", "scores")}
_BINS = 40
_MOST_INTERVALS = 30
_LONGEST_NAME = 24


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    address: str


def charts_of(certificate: Certificate) -> list[Chart]:
    """No chart is drawn for a training-set certificate, which holds no summary of its losses."""
    with style.context(["default", _STYLE]):
        if isinstance(certificate, Threshold):
            return [_tests(certificate)] if len(certificate.sequence) > 1 else []
        if isinstance(certificate, RiskCertificate | Comparison) and "" in certificate.summaries:
            return _about_one(certificate, "", certificate.limit)
        if not isinstance(certificate, GroupCertificate | Selection | Comparison):
            return []
        choosing, noun = isinstance(certificate, Selection), getattr(certificate, "noun", "group")
        figures = {name: certificate.findings.part_figures(name) for name in certificate.summaries}
        highest = choosing == (certificate.side == "lower")
        ranked = sorted(figures, key=lambda name: (figures[name]["bound"], figures[name]["estimate"]), reverse=highest)
        about = f": {ranked[0]}, the {noun} with the {'highest' if highest else 'lowest'} bound"
        intervals = _intervals(certificate, {name: figures[name] for name in ranked}, noun)
        return [intervals, *_about_one(certificate.part(ranked[0]), about, certificate.limit)]


def _about_one(certificate: RiskCertificate | Comparison, about: str, limit: float | None) -> list[Chart]:
    if not certificate.summary.units:
        return []
    has_spread = certificate.task.metric.values != "binary" or certificate.task.metric.form == "quantile"
    has_spread = (has_spread or certificate.task.clustered) and not certificate.task.is_apart
    charts = [_histogram(certificate, about)] if has_spread else []
    if isinstance(certificate, RiskCertificate) and len(certificate.history) > 1:
        return [_bound_over_time(certificate), *charts]
    return [*charts, _bound_against_n(certificate, about, limit)]


def _histogram(certificate: RiskCertificate | Comparison, about: str) -> Chart:
    axes, task = _axes(), certificate.task
    values, counts = certificate.summary.distribution()
    values, counts = values[np.isfinite(values)], counts[np.isfinite(values)]
    marks = [values.min(), values.max(), certificate.bound, certificate.estimate]
    low, high = task.value_range
    span = max(max(marks) - min(marks), (high - low) * 1e-6, abs(max(marks)) * 1e-12)
    heights, edges = np.histogram(values, _BINS, (min(marks), max(max(marks), min(marks) + span)), weights=counts)
    axes.stairs(heights, edges, fill=True, color=_BARS)
    # The rare large losses drive the bound, and a linear scale would hide them.
    logarithmic = heights.max() > 100 * heights[heights > 0].min()
    if logarithmic:
        axes.set(yscale="log", ylim=(0.6, None))
    else:
        axes.locator_params("y", integer=True)
    axes.axvline(certificate.estimate, color=_INK, linestyle=":", label="on this sample")
    for side in _sides(certificate):
        label = "certified bound" if side == certificate.side else None
        axes.axvline(certificate.findings.limit("", side), color=_BOUND, label=label)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    is_quantile = task.metric.form == "quantile"
    one, many = ("absolute error", "errors") if is_quantile else _NOUNS[certificate.side]
    what = f"difference in {one}" if task.paired else one
    axes.set_xlabel(f"mean {what} in a cluster" if task.clustered else f"{what} on a row")
    axes.set_ylabel(f"{unit(task)}s" + " (log scale)" * bool(logarithmic))
    caption = f"The {what} on {show_count(certificate.summary.units, unit(task))}"
    caption += ", before weighting." if task.max_weight else "."
    if not is_quantile:
        ends = f"anywhere from {show(low, 'down')} to {show(high, 'up')}"
        caption += f" The bound also allows for values that did not occur here, {ends}."
    return _chart(axes, f"The {many}{about}", caption)


def _bound_against_n(certificate: RiskCertificate | Comparison, about: str, limit: float | None) -> Chart:
    axes, summary, noun = _axes(), certificate.summary, unit(certificate.task)
    drawn = summary.units if summary.task.clustered else summary.n
    sizes = sorted({max(1, round(drawn * factor)) for factor in np.geomspace(1 / 4, 16, 13)})
    for side in _sides(certificate):
        delta, first = certificate.delta * float(certificate.findings.share("", side, False)), side == certificate.side
        forecast = [projected_limit(summary, side, n, delta, certificate.method) for n in sizes]
        axes.plot(sizes, forecast, color=_BOUND, label="forecast" if first else None)
        here = certificate.findings.limit("", side)
        axes.plot([drawn], [here], "o", color=_BOUND, label="this certificate" if first else None)
    axes.axhline(certificate.estimate, color=_INK, linestyle=":", label="on this sample")
    if limit is not None:
        axes.axhline(limit, color=_LIMIT, linestyle="--", label=_ALLOWED[certificate.side])
    elif certificate.task.paired:
        axes.axhline(0, color=_LIMIT, linestyle="--", label="no difference")
    axes.set(xscale="log", xlabel=f"test {noun}s (log scale)", ylabel="bound")
    axes.set_xticks(sizes[::4])
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    caption = f"A forecast, not a certificate, of what this method would give for {noun}s spread like these."
    if not certificate.anytime:
        caption += f" Adding {noun}s to these and testing again until the bound suits is not valid."
    return _chart(axes, f"The bound against the number of {noun}s{about}", caption)


def _bound_over_time(certificate: RiskCertificate) -> Chart:
    axes, (rows, estimates, bounds) = _axes(), zip(*certificate.history, strict=True)
    axes.fill_between(rows, estimates, bounds, color=_BARS, alpha=0.4, linewidth=0)
    axes.plot(rows, bounds, color=_BOUND, label="certified bound")
    axes.plot(rows[-1:], bounds[-1:], "o", color=_BOUND, label="this certificate")
    axes.plot(rows, estimates, color=_INK, linestyle=":", label="on the rows so far")
    if certificate.limit is not None:
        axes.axhline(certificate.limit, color=_LIMIT, linestyle="--", label=_ALLOWED[certificate.side])
    if rows[-1] > 100 * rows[0]:
        axes.set_xscale("log")
    axes.set(xlabel="rows so far" + " (log scale)" * (rows[-1] > 100 * rows[0]), ylabel=certificate.task.loss.title)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    caption = "The bounds at all the looks hold at once. The earlier ones are a record: verifying checks only the last."
    return _chart(axes, "The bound over time", caption)


def _tests(certificate: Threshold) -> Chart:
    axes = _axes()
    points = [(float(name), certificate.summaries[name].estimate) for name, _ in certificate.sequence]
    thresholds, estimates = zip(*(point for point in points if point[0] > -1e308), strict=True)
    axes.plot(thresholds, estimates, color=_INK, linestyle=":", label="on the tested rows")
    axes.plot(thresholds[-1:], estimates[-1:], "o", color=_BOUND, label="lowest tested")
    axes.axhline(certificate.limit or 0.0, color=_LIMIT, linestyle="--", label=_ALLOWED[certificate.side])
    axes.set(xlabel="threshold", ylabel=certificate.task.loss.title)
    return _chart(axes, "The thresholds that passed", "They were tested from right to left, until one did not pass.")


def _intervals(certificate: HeldOutCertificate, ranked: Mapping[str, Mapping[str, float]], noun: str) -> Chart:
    names = list(ranked)[:_MOST_INTERVALS]
    parts, places = [ranked[name] for name in names], range(len(names))
    axes = _axes(height=1.2 + 0.24 * len(names))
    other = f"{OPPOSITE[certificate.side]}_bound" if certificate.lower else "estimate"
    axes.hlines(places, [part[other] for part in parts], [part["bound"] for part in parts], color=_BARS, linewidth=4)
    axes.plot([part["estimate"] for part in parts], places, "|", color=_INK, markersize=9, label="on this sample")
    axes.plot([part["bound"] for part in parts], places, "o", color=_BOUND, label="certified bound")
    if certificate.limit is not None:
        axes.axvline(certificate.limit, color=_LIMIT, linestyle="--", label=_ALLOWED[certificate.side])
    axes.set_yticks(places, map(_shortened, names))
    title = "difference in " * certificate.task.paired + certificate.task.loss.title
    axes.set(xlabel=title, ylim=(len(names) - 0.5, -0.5))
    omitted = f" The table has the other {len(ranked) - len(names):,}." if len(ranked) > len(names) else ""
    return _chart(axes, f"The {noun}s", f"In order of their bounds, which all hold at once.{omitted}")


def _sides(certificate: HeldOutCertificate) -> list[Side]:
    return [certificate.side, *[OPPOSITE[certificate.side]] * certificate.lower]


def _shortened(name: str) -> str:
    """Control characters are not allowed in SVG."""
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    return printable if len(name) <= _LONGEST_NAME else printable[: _LONGEST_NAME - 1] + "…"


def _axes(height: float = 2.9) -> Axes:
    return Figure((7, height), layout="constrained").subplots()


def _chart(axes: Axes, title: str, caption: str) -> Chart:
    figure, image = axes.get_figure(root=True), BytesIO()
    assert figure is not None
    figure.legend(loc="outside upper right", ncols=4, frameon=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return Chart(title, caption, f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}")
