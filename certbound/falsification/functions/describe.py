"""Put the outcome of a search on a function into words."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from math import inf, isfinite
from typing import Any

import numpy as np

from certbound.falsification.functions.attempts import NearMiss
from certbound.falsification.functions.probes import Probe
from certbound.falsification.functions.reference import Comparison, Difference
from certbound.falsification.functions.search import Search
from certbound.falsification.functions.subject import Behaviour, Subject
from certbound.falsification.functions.user_bound import TESTS
from certbound.falsification.functions.witness import Witness
from certbound.falsification.report import Point, Report, distinct_from, level_group, listed, number
from certbound.trusted.coverage.judge import FALSE_ALARM
from certbound.trusted.coverage.laws import Law

Row = tuple[str, str]

_BEHAVIOURS = {
    Behaviour.SYMMETRIC: "gave the same value whenever a sample was shuffled",
    Behaviour.ORDERED: "depends on the order of the rows",
    Behaviour.RANDOM: "is random",
}


def refuted(subject: Subject, witness: Witness, snippet: str) -> Report:
    kind, samples = subject.claim.kind, witness.samples
    qualifier = "about " if witness.method == "sampled" else "" if witness.complete else "at least "
    figure = qualifier + distinct_from(witness.failure_probability, witness.delta)
    fault = f"{'rejects' if kind == 'p-value' else 'misses'} {subject.kind.missed} with probability {figure}"
    fault = f"has expectation {figure} under the true mean" if kind == "e-value" else fault
    where = _where(subject, [sample.n for sample in samples], witness.delta, witness.parameter)
    laws = [Law(sample.support, sample.probs) for sample in samples]
    is_about_means = kind not in ("quantile", "prediction") and subject.claim.target != "cdf"
    details = [
        (label, _law(law, 15) + f"; its mean is {law.mean:.10g}" * is_about_means)
        for label, law in zip(("law of x", "law of y") if witness.y else ("law",), laws, strict=True)
    ]
    truths = _truths(subject, laws, witness)
    if callable(subject.claim.target) or kind == "quantile":
        details.append(("quantile" if kind == "quantile" else "target", listed(f"{truth:.10g}" for truth in truths)))
    if witness.interval:
        rows = " and ".join(_sample(sample.support, sample.miss) for sample in samples)
        verb = "can give" if subject.behaviour else "give" if witness.y else "gives"
        text = f"the sample{'s' * bool(witness.y)} {rows} {verb} {_ends(subject, witness.interval, truths[0])}"
        details.append(("a case" if kind in ("prediction", *TESTS) else "a miss", text))
    details += [*_reading(subject), *_evidence(subject, witness)]
    headline, curve = (
        f"Refuted: {subject.bound.name} {fault} at {where}.",
        Point(witness.delta, witness.failure_probability),
    )
    return Report(subject.bound.name, witness, headline, tuple(details), snippet, (curve,), _effort(subject))


def survived(search: Search, widths: list[dict[str, Any]]) -> Report:
    subject, attempts, budget = search.subject, search.attempts, search.subject.budget
    took = f"{budget.elapsed:.1f} s" + " of counted work" * budget.is_counted
    details = [
        ("searched", _searched(subject)),
        *_reading(subject),
        ("effort", f"{subject.calls:,} calls and {attempts.count:,} laws in {took}"),
        ("function", _BEHAVIOURS[subject.behaviour]),
    ]
    cleared = {} if subject.behaviour or not search.exhauster else search.exhauster.cleared
    if cleared:
        lines = [f"δ = {delta:g}, n = {_runs(sizes)}" for delta, sizes in cleared.items()]
        details.append(("exhausted", "\n".join(["unless it is random, no proportion is a counterexample at", *lines])))
    ranked = sorted(attempts.closest.values(), key=NearMiss.merit)
    closest = ranked[-1] if ranked else None
    details.append(("closest", _closest(subject, closest)))
    figures: dict[str, Any] = {"closest": closest and _case(closest.probe, closest.failure, closest.estimated)}
    figures |= {"unconfirmed": None, "widths": widths}
    figures["exhausted"] = [{"delta": delta, "n": sorted(sizes)} for delta, sizes in cleared.items()]
    if (doubt := attempts.confirmer.unconfirmed) and subject.behaviour <= (doubt.table.sequences is not None):
        calls, failure = attempts.confirmer.calls_needed(doubt), distinct_from(doubt.failure, doubt.table.setting.level)
        remedy = f"That refutes it unless it is random, which takes {calls:,} calls to rule out: raise the budget"
        details.append(("beware", f"a sum gave {failure} at {_setting(subject, doubt.probe, 15)}.\n{remedy}"))
        figures["unconfirmed"] = _case(doubt.probe, doubt.failure, False) | {"calls": calls}
    if subject.bound.declined:
        details.append(("no answer", f"{subject.bound.declined:,} calls raised or gave NaN, and count as no failure"))
    if subject.running is not None:
        details.append(("cut short", f"a call with n = {subject.running:,} had not returned when the budget ended"))
    if widths:
        details.append(("width", _width_table(widths)))
    levels = [(1.0 if subject.claim.kind == "e-value" else near.probe.delta, near.failure) for near in ranked]
    curve = tuple(sorted({level_group(level): Point(level, failure) for level, failure in levels}.values()))
    return Report.survived(subject.bound.name, details, curve, _effort(subject) | figures)


def compared(report: Report, comparison: Comparison) -> Report:
    name, largest = comparison.reference.bound.name, comparison.largest
    rows = [(direction, _difference(comparison, found)) for direction, found in largest.items()]
    rows = rows or [("reference", f"agrees with {name}, up to rounding, on {comparison.samples:,} samples")]
    remark = f" It differs from its reference, {name}." if largest else ""
    figures = {"reference": {"name": name, **{direction: found.to_dict() for direction, found in largest.items()}}}
    return replace(
        report,
        sentence=report.sentence + remark,
        details=(*rows, *report.details) if report.witness is None else (*report.details, *rows),
        figures=report.figures | figures,
        differs=bool(largest),
    )


def _truths(subject: Subject, laws: list[Law], witness: Witness) -> list[float]:
    if subject.claim.kind == "quantile":
        return laws[0].quantiles(witness.parameter or 0)
    if callable(subject.claim.target):
        return np.ravel(subject.claim.target(*laws)).astype(float).tolist()
    return [laws[0].mean - sum(law.mean for law in laws[1:])]


def _difference(comparison: Comparison, found: Difference) -> str:
    probe, values = (
        found.probe,
        (distinct_from(found.value, found.reference), distinct_from(found.reference, found.value)),
    )
    rows = " and ".join(_sample(part.support, part.counts) for part in probe.parts)
    where = _where(comparison.subject, probe.sizes, probe.delta, probe.parameter)
    return f"{values[0]} where {comparison.reference.bound.name} gives {values[1]}, on {rows} at {where}"


def _reading(subject: Subject) -> list[Row]:
    """How the function was called and what was assumed, unless that is plain."""
    bound, rows = subject.bound, []
    signature, is_plain = bound.signature, list(bound.signature.roles) == ["x", "delta"]
    if not is_plain or signature.fixed or signature.defaults or bound.is_called_on_prefixes:
        prefixes = ", on each prefix of 2 rows or more" if bound.is_called_on_prefixes else ""
        rows.append(("called", signature.shown(bound.name if bound.name.isidentifier() else "f") + prefixes))
    return rows + ([("given", "; ".join(subject.space.reading))] if subject.space.reading else [])


def _searched(subject: Subject) -> str:
    space, kind = subject.space, subject.claim.kind
    values = f"{{{listed(map(number, space.support))}}}" if space.support else f"[{listed(map(number, space.range))}]"
    atoms = min(space.atoms, len(space.support)) if space.support else space.atoms
    claim = kind if kind in TESTS else f"{subject.bound.side} bound"
    claim += "" if kind in TESTS or subject.kind.missed == "the mean" else f" on {subject.kind.missed}"
    limits = [f"n from {min(subject.sizes):,} to {max(subject.sizes):,}"]
    limits += [f"δ from {space.delta[0]:g} to {space.delta[1]:g}"] * (kind != "e-value")
    limits += [f"{name} from {space.parameter[0]:g} to {space.parameter[1]:g}" for name in _parameter_name(subject)]
    return f"{claim}; laws with up to {atoms} values in {values};\n{', '.join(limits)}"


def _closest(subject: Subject, near: NearMiss | None) -> str:
    if near is None or near.ratio <= 0:
        return "no law came measurably close"
    figure = f"{'about ' * near.estimated}{near.ratio:.3g}"
    figure = f"expectation {figure}" if subject.claim.kind == "e-value" else f"failure probability {figure} × δ"
    return f"{figure} at {_setting(subject, near.probe, 4)}"


def _setting(subject: Subject, probe: Probe, digits: int) -> str:
    laws = " and ".join(_law(Law(part.support, part.probs), digits) for part in probe.parts)
    return f"{_where(subject, probe.sizes, probe.delta, probe.parameter)}, on {laws}"


def _where(subject: Subject, sizes: Sequence[int], delta: float, parameter: float | None) -> str:
    parts = [f"n = {' and '.join(f'{n:,}' for n in sizes)}", *[f"δ = {delta:g}"] * (subject.claim.kind != "e-value")]
    return ", ".join(parts + [f"{name} = {parameter:.10g}" for name in _parameter_name(subject)])


def _parameter_name(subject: Subject) -> list[str]:
    return ["q"] if subject.claim.kind == "quantile" else ["mean"] if subject.claim.kind in TESTS else []


def _case(probe: Probe, failure: float, estimated: bool) -> dict[str, Any]:
    first, *others = ({"support": part.support, "probs": part.probs, "n": part.n} for part in probe.parts)
    figures = {"delta": probe.delta, "parameter": probe.parameter, "failure_probability": failure}
    return {**first, "y": others[0] if others else None, **figures, "estimated": estimated}


def _effort(subject: Subject) -> dict[str, Any]:
    space = subject.space
    searched = {key: getattr(space, key) for key in ("delta", "parameter", "atoms", "support")}
    searched |= {"range": [end if isfinite(end) else None for end in space.range], "assume": space.reading}
    return {
        "kind": subject.claim.kind,
        "side": subject.bound.side,
        "called": subject.bound.signature.shown(subject.bound.name),
        "behaviour": subject.behaviour.name.lower(),
        "searched": {**searched, "n": (min(subject.sizes), max(subject.sizes))},
        "calls": subject.calls,
        "seconds": subject.budget.elapsed,
    }


def _law(law: Law, digits: int) -> str:
    pairs = zip(law.support, law.probs, strict=True)
    text = listed((f"P({number(atom)}) = {prob:.{digits}g}" for atom, prob in pairs), 8 if len(law.support) <= 8 else 4)
    return text if len(law.support) <= 8 else f"{text} ({len(law.support):,} values)"


def _sample(support: Sequence[float], counts: Sequence[int]) -> str:
    return listed(f"{count} × {number(atom)}" for atom, count in zip(support, counts, strict=True) if count)


def _ends(subject: Subject, interval: tuple[float, float], truth: float) -> str:
    limits = [distinct_from(end, truth if subject.claim.kind not in TESTS else inf) for end in interval]
    return f"({', '.join(limits)})" if subject.bound.side == "two-sided" else limits[subject.bound.side == "upper"]


def _runs(sizes: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(sorted(sizes)), lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _evidence(subject: Subject, witness: Witness) -> list[Row]:
    if witness.method == "counts":
        return [
            ("summed", "over the counts of each value, in interval arithmetic"),
            ("assumes", f"row order does not matter; {witness.calls:,} shuffled samples gave the same values"),
        ]
    if witness.method == "sequences":
        return [
            ("summed", "over sequences in interval arithmetic, as the function depends on the order of the rows"),
            ("assumes", f"the function is not random; {witness.calls:,} repeated calls gave the same values"),
        ]
    behaviour = subject.behaviour
    reason = f"the function {_BEHAVIOURS[behaviour]}" if behaviour else "the outcomes are too many to sum"
    alarm = f"the whole search raises a false alarm with probability below {FALSE_ALARM:g}"
    limit = distinct_from(witness.at_least, witness.delta)
    return [("sampled", f"{witness.calls:,} samples, as {reason}"), ("at least", f"{limit}; {alarm}")]


def _width_table(widths: list[dict[str, Any]]) -> str:
    rows = [[f"at δ = {widths[0]['delta']:g}", *widths[0]["widths"]]]
    rows += [[f"{row['law']}, n = {row['n']:,}", *(f"{w:#.3g}" for w in row["widths"].values())] for row in widths]
    sizes = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, sizes)).rstrip() for row in rows)
