"""Finding claims: a method proposes each, and `Findings.admit` decides."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from certbound.certificates.methods import bentkus, betting, catalogue, drift, gaffke
from certbound.certificates.methods.method import Effort, Method
from certbound.trusted.certificates.findings import OPPOSITE, Claim, Findings, Question
from certbound.trusted.certificates.metrics import Side
from certbound.trusted.certificates.sample import proportion, quantile_values
from certbound.trusted.certificates.summary import Summary
from certbound.trusted.certificates.theorems import Witness
from certbound.trusted.formulas.rounding import lower_float, upper_float

SEARCHES: dict[str, Method] = {
    "gaffke": gaffke.GAFFKE,
    "hoeffding": catalogue.HOEFFDING,
    "kl": catalogue.KL,
    "empirical_bernstein": catalogue.EMPIRICAL_BERNSTEIN,
    "bentkus": bentkus.BENTKUS,
    "betting": betting.BETTING,
    "drift": drift.DRIFT,
}
# Those that a user chooses by name. The others follow from the metric, or from `anytime`.
METHODS = ("gaffke", "hoeffding", "kl", "empirical_bernstein")
Limits = dict[str, tuple[float, Witness]]
EFFORTS = tuple(map(Effort, (0.0, 1e-7, 1e-4, 1e-2, 0.5)))


def find(question: Question, summaries: dict[str, Summary], digits: int = 50) -> Findings:
    """The bounds that the question asks for, and the further claims that its gate needs."""
    findings = Findings(question, summaries)
    efforts = EFFORTS if digits == 50 else [replace(effort, digits=digits) for effort in EFFORTS]
    side, other, limit = findings.side, OPPOSITE[findings.side], question.limit
    for shown in (side, other) if question.two_sided else (side,):
        establish(findings, summaries, shown, False, efforts)
    if limit is None or findings.passed or findings.failed:
        return findings
    if bad := [name for name, summary in summaries.items() if findings.is_worse(summary.estimate, limit)]:
        establish(findings, bad, other, True, efforts)
    elif findings.share("", side, True) > findings.share("", side, False):
        unsettled = [name for name in summaries if findings.is_worse(findings.limit(name, side), limit)]
        establish(findings, unsettled, side, True, efforts)
    return findings


def establish(findings: Findings, parts: Iterable[str], side: Side, for_gate: bool, efforts: Sequence[Effort]) -> None:
    """Add a claim for each part, all of which have the same share of delta. One that fails is tried again."""
    waiting = [name for name in parts if findings.summaries[name].units and findings.share(name, side, for_gate)]
    for effort in efforts:
        claims = proposed(findings, waiting, side, for_gate, effort) if waiting else []
        waiting = [claim.part for claim in claims if not findings.admit(claim)]


def proposed(findings: Findings, parts: Sequence[str], side: Side, for_gate: bool, effort: Effort) -> list[Claim]:
    method = SEARCHES[findings.question.method]
    delta = Fraction(findings.question.delta) * findings.share(parts[0], side, for_gate)
    summaries = {name: findings.summaries[name] for name in parts}
    found = (_differences if findings.task.is_apart else _limits)(summaries, side, method, delta, effort)
    return [Claim(name, side, for_gate, *pair) for name, pair in found.items()]


def _limits(summaries: Mapping[str, Summary], side: Side, method: Method, delta: Fraction, effort: Effort) -> Limits:
    if next(iter(summaries.values())).task.metric.form == "quantile":
        found = {name: _order_statistic(summary, side, method, delta, effort) for name, summary in summaries.items()}
        return {name: pair for name, pair in found.items() if pair}
    samples = {name: part.sample if side == "upper" else part.sample.negated for name, part in summaries.items()}
    samples = {name: sample for name, sample in samples.items() if sample.n}
    limits = {}
    for name, (position, witness) in zip(samples, method.propose(list(samples.values()), delta, effort), strict=True):
        at = summaries[name].at
        limits[name] = upper_float(at(position)) if side == "upper" else lower_float(at(1 - position)), witness
    return limits


def _differences(
    summaries: Mapping[str, Summary], side: Side, method: Method, delta: Fraction, effort: Effort
) -> Limits:
    """The first model's limit on this side, less the second's on the other."""
    ends: dict[str, list[tuple[float, Witness]]] = {name: [] for name in summaries}
    for place, facing in enumerate((side, OPPOSITE[side])):
        models = {name: summary.models[place] for name, summary in summaries.items()}
        found = _limits(models, facing, method, delta / 2, effort)
        for name, model in models.items():
            ends[name].append(found.get(name, (model.task.figure_range[facing == "upper"], {})))
    outward = upper_float if side == "upper" else lower_float
    return {
        name: (
            outward(Fraction(first[0]) - Fraction(second[0])),
            {"models": [{**witness, "limit": limit} for limit, witness in (first, second)]},
        )
        for name, (first, second) in ends.items()
        if math.isfinite(first[0] - second[0])
    }


def _order_statistic(
    summary: Summary, side: Side, method: Method, delta: Fraction, effort: Effort
) -> tuple[float, Witness] | None:
    """The innermost value beyond which so few rows lie that their share is shown to be small enough."""
    part, level = summary.histograms[""], Fraction(summary.task.parameter or 0)
    order = slice(None, None, -1 if side == "upper" else 1)
    values, counts = quantile_values(part, side)[order], part.counts[order]
    beyond, allowed = np.cumsum(counts) - counts, 1 - level if side == "upper" else level

    def limit_on_share(place: int) -> tuple[Fraction, Witness]:
        return method.propose([proportion(int(beyond[place]), part.n)], delta, effort)[0]

    plausible = int(np.searchsorted(beyond, float(allowed) * part.n))
    place = bisect_left(range(plausible), True, key=lambda place: limit_on_share(place)[0] > allowed) - 1
    if place < 0 or not np.isfinite(values[place]):
        return None
    position, witness = limit_on_share(place)
    return float(values[place]), {**witness, "position": upper_float(position)}
