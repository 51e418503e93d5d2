"""Format 1 as format 2. It stored no witnesses, so they are searched for, and then tested like any others."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from certbound.certificates.methods.method import Effort
from certbound.certificates.methods.search import proposed
from certbound.certificates.metrics import Loss
from certbound.trusted.certificates import saved, schema
from certbound.trusted.certificates.findings import Findings, Question
from certbound.trusted.certificates.metrics import Side
from certbound.trusted.certificates.schema import Document, Unconfirmed
from certbound.trusted.certificates.training import Training
from certbound.trusted.formulas.rounding import upper_float

# The first release searched to nine digits, on a grid of 12 bits and with one part in 1,000 of delta spent on that.
# A finer grid, or else a share on one side of that one, leaves a little room.
_EFFORTS = (Effort(), *(Effort(tolerance=1e-11, cell_bits=13, one_in=share) for share in (1100, 900, 1000)))
_FIGURES = ("bound", "empirical_risk", "n", "rmse_bound", "lower_bound", "clusters")
_PARTS = {"groups": "groups", "selection": "candidates"}


def upgraded(old: Document) -> tuple[Findings | Training, Document]:
    """What the file certifies, and its other entries as format 2 has them under "about"."""
    found, about = _training(old) if old["kind"] == "training" else _held_out(old)
    stated = {key: value for key, value in old.items() if key != "inputs"}
    saved.require_same(stated, _figures(found, about, old))
    if old.get("checksum") != saved.checksum(old):
        raise Unconfirmed("it was edited after it was saved, as its checksum shows")
    return found, {"notes": old["inputs"]["notes"], **about}


def task(old: Document) -> Document:
    loss, kept = Loss.parse(old["loss"]), {key: value for key, value in old.items() if key != "loss"}
    return {
        "metric": loss.name,
        "parameter": loss.parameter,
        "max_weight": None,
        "positive": None,
        "classes": [],
        **kept,
    }


def summary(old: Document) -> Document:
    by_size = old["task"]["max_cluster_size"] is not None
    histograms = {
        str(own["weight"]) if by_size else "": {key: own[key] for key in ("cells", "counts", "total")} | {"mass": "0"}
        for own in old["histograms"]
    }
    if len(histograms) < len(old["histograms"]) or not (by_size or old["histograms"][0]["weight"] == 1):
        raise Unconfirmed("the counts in its summary do not add up to its number of rows")
    return {**old, "task": task(old["task"]), "histograms": histograms, "excess": [], "by_row": []}


def _training(old: Document) -> tuple[Training, Document]:
    inputs = old["inputs"]
    values = {name: schema.fraction(value) for name, value in inputs["values"].items()}
    whole = {"n": schema.fraction(f"{inputs['n']}/1"), "delta": Fraction(old["delta"])}
    every = {**whole, **values, "empirical_risk": schema.fraction(inputs["risk_upper"])}
    stated = float(old["delta"]), float(inputs["empirical_risk"]), float(inputs["allowance"])
    found = Training(schema.read_task(task(inputs["task"])), inputs["statement"], every, *stated)
    _require_near("bound", old["bound"], found.overall_figures()["bound"], found.estimate)
    about = {"certifies": inputs["certifies"], "premises": inputs["premises"], "given": sorted(values)}
    return replace(found, stated=float(old["bound"])), about


def _held_out(old: Document) -> tuple[Findings, Document]:
    inputs, kind = old["inputs"], old["kind"]
    if kind not in ("risk", "comparison", *_PARTS):
        raise ValueError(f"its kind {kind!r:.40} is unknown")
    parts = {
        name: summary(own) for name, own in (inputs["summaries"] if kind in _PARTS else {"": inputs["summary"]}).items()
    }
    summaries = {name: schema.read_summary(schema.read_task(own["task"]), own) for name, own in parts.items()}
    if kind == "comparison":
        question = Question(kind, old["delta"], inputs["method"], 1, True, None, True, True, (), tuple(inputs["names"]))
    else:
        limit = None if inputs["max_risk"] is None else float(inputs["max_risk"])
        # Its gates were about the clipped risk, and about clusters that count equally.
        question = Question(
            kind, old["delta"], inputs["method"], int(inputs["shares"]), bool(inputs["lower"]), limit, True, True
        )
    findings = Findings(question, summaries)
    for (side, for_gate), limits in _limits(old, findings):
        _adopt(findings, side, for_gate, limits)
    columns = {"prediction" if role == "loss" else role: name for role, name in inputs["columns"].items()}
    return findings, {"columns": columns, "digits": inputs["digits"], "constant": inputs.get("constant")}


def _limits(old: Document, findings: Findings) -> Iterator[tuple[tuple[Side, bool], dict[str, float]]]:
    figures = old[_PARTS[old["kind"]]] if old["kind"] in _PARTS else {"": old}
    yield ("upper", False), {name: figures[name]["bound"] for name in findings.summaries}
    if findings.question.two_sided:
        yield ("lower", False), {name: figures[name]["lower_bound"] for name in findings.summaries}
    elif findings.question.limit is not None:
        yield ("lower", True), dict(zip(sorted(findings.summaries), old["gate"].get("lower_limits", ()), strict=False))


def _adopt(findings: Findings, side: Side, for_gate: bool, limits: Mapping[str, float]) -> None:
    waiting, sign = dict(limits), 1 if side == "upper" else -1
    for effort in _EFFORTS:
        for ours in proposed(findings, list(waiting), side, for_gate, effort) if waiting else ():
            summary, limit = findings.summaries[ours.part], float(waiting[ours.part])
            if not sign * limit < sign * ours.limit:
                _require_near(f"{side} limit", sign * limit, sign * ours.limit, sign * summary.estimate)
            position = upper_float(summary.facing(side, ours.limit)[1])
            # The witness is tried where it was found, and at the stated limit itself.
            claims = (
                replace(ours, limit=limit, witness=own)
                for own in ({**ours.witness, "position": position}, ours.witness)
            )
            if any(findings.admit(claim) and findings.admit(claim, in_balls=True) for claim in claims):
                del waiting[ours.part]
    if waiting:
        raise Unconfirmed(f"its {side} limit {next(iter(waiting.values()))!r:.40} does not follow from its summary")


def _require_near(place: str, stated: float, found: float, mean: float) -> None:
    """No release has given a limit with a quarter more slack than it needs."""
    if not -1e-15 * abs(found) <= stated - found <= abs(found - mean) / 4 + 1e-9 * (1 + abs(found)):
        raise Unconfirmed(f"its {place} is {abs(stated)!r}, but its summary gives {abs(found)!r}")


def _figures(found: Findings | Training, about: Document, old: Document) -> Document:
    """The figures, as format 1 states them."""
    new = saved.figures(found)
    stated: Document = {key: new[key] for key in ("loss", "delta", "theorem", "best", "better") if key in new}
    stated |= {"format": 1, "kind": old["kind"], "premises": new["premises"]}
    if isinstance(found, Training):
        stated["premises"] |= {"stated": about["premises"]}
        return stated | _brief(new)
    if about["constant"] is not None:
        stated["premises"] |= {"constant_fixed_in_advance": about["constant"]}
    if "gate" in new:
        stated["gate"] = {key: new["gate"][key] for key in ("max_risk", "decision")}
        if found.decision != "below":
            stated["gate"]["lower_limits"] = [found.limit(name, "lower", True) for name in sorted(found.summaries)]
    if key := _PARTS.get(old["kind"]):
        return stated | {key: {name: _brief(own) for name, own in new[key].items()}} | _brief(new, 3)
    return stated | {key: value for key, value in _brief(new).items() if key != "clusters" or old["kind"] == "risk"}


def _brief(figures: Mapping[str, Any], count: int = len(_FIGURES)) -> Document:
    return {key: figures[key] for key in _FIGURES[:count] if key in figures}
