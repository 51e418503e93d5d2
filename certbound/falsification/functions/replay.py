"""Compute a witness's figure again, and write the code that does so."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.budget import Budget
from certbound.falsification.functions.enumerating import likely_outcomes, outcome_count, sequences
from certbound.falsification.functions.introducing import introduce
from certbound.falsification.functions.probes import Part, Probe
from certbound.falsification.functions.reading import Options, read_subject
from certbound.falsification.functions.setting import Setting
from certbound.falsification.functions.signature import SHAPES
from certbound.falsification.functions.subject import Behaviour, Subject
from certbound.falsification.functions.table import Table
from certbound.falsification.functions.witness import Witness
from certbound.falsification.outcomes import Array


def failure_probability(
    bound: Any,
    support: Sequence[float],
    probs: Sequence[float],
    n: int,
    delta: float | None = None,
    *,
    y: tuple[Sequence[float], Sequence[float], int] | None = None,
    near: Sequence[int] | None = None,
    draws: int = 10_000,
    seed: int = 0,
    **options: Any,
) -> float:
    """The probability that `bound` fails on one law, as in a witness; for an e-value, its expectation.

    `y` is the support, the probabilities and the size of a second sample, and `options` are those of `falsify`.
    The figure is summed if the outcomes are few enough, and otherwise estimated from `draws` samples. To estimate a
    tiny one, give in `near` the counts of a sample that misses: it is counted, and half the draws are made near it.
    """
    laws = [(support, probs, n), *([y] if y else [])]
    sizes = [size for _, _, size in laws]
    given = Options(n=(min(sizes), max(sizes)), delta=delta, **options)
    subject = read_subject(bound, given, Budget.unlimited(), seed)
    space = subject.space
    if len(laws) != subject.kind.samples or space.delta[0] < space.delta[1] or space.parameter[0] < space.parameter[1]:
        shape = ", ".join(SHAPES[subject.claim.kind])
        raise InputError(f"One trial of bound({shape}) needs a single value for each of its arguments. Give them.")
    ends = np.cumsum([len(values) for values, _, _ in laws])
    rows = [None] * len(laws) if near is None else np.split(np.array(near), ends[:-1])
    probe = Probe(
        tuple(_part(*law, row) for law, row in zip(laws, rows, strict=True)), space.delta[0], space.parameter[0]
    )
    with np.errstate(all="ignore"):
        introduce(subject, given)
        return _expected_loss(subject, probe, draws, is_near=near is not None)


def _part(support: Sequence[float], probs: Sequence[float], n: int, near: Array | None) -> Part:
    if len(support) != len(probs) or min(probs, default=0) < 0 or not abs(sum(probs) - 1) < 1e-9:
        raise InputError(f"probs={probs!r} is not a law. Give one probability for each value, summing to 1.")
    if near is not None and (len(near), sum(near)) != (len(support), n):
        raise InputError(f"near={near.tolist()!r} is not a sample. Give a count for each value, summing to n.")
    return Part.of(map(float, support), [n, *[0] * (len(support) - 1)] if near is None else near.tolist(), probs)


def _expected_loss(subject: Subject, probe: Probe, draws: int, *, is_near: bool) -> float:
    setting = Setting.of(subject.claim, probe)
    probs = setting.normalised(np.concatenate([part.probs for part in probe.parts]))
    near = np.concatenate([part.counts for part in probe.parts])
    laws = np.array([probs, setting.normalised(near) if is_near else probs])
    for counts in setting.drawn(subject.rng, laws.repeat(30, axis=0)):
        subject.behaviour_at(subject.samples(setting, counts), setting.delta, setting.parameter)
    floor = 0 if outcome_count(setting) <= draws else 1e-14 * setting.level
    outcomes = likely_outcomes(setting, probs, floor, 10 * draws) if subject.behaviour < Behaviour.RANDOM else None
    if outcomes is not None and not subject.behaviour:
        outcomes = np.unique(np.vstack([outcomes, near]), axis=0) if is_near else outcomes
        return float(Table.by_counts(subject, setting, outcomes).shares(probs).sum())
    if outcomes is not None and (ordered := sequences(setting, outcomes, draws)) is not None:
        return float(Table.in_order(subject, setting, ordered).shares(probs).sum())
    estimate = float(Table.by_sampling(subject, setting, laws, draws).shares(probs).sum())
    if not is_near or subject.behaviour:
        return estimate
    return max(estimate, float(Table.by_counts(subject, setting, near[None]).shares(probs).sum()))


def snippet(bound: Any, options: Options, subject: Subject, witness: Witness) -> str:
    kind, imports = subject.claim.kind, ["from certbound.testing import failure_probability"]
    values: dict[str, Any] = {"support": list(witness.support), "probs": list(witness.probs), "n": witness.n}
    if kind != "e-value":
        values["delta"] = witness.delta
    if witness.y:
        values["y"] = list(witness.y.support), list(witness.y.probs), witness.y.n
    values |= {key: value for key, value in options.given().items() if key not in ("n", "delta", "atoms", "support")}
    if witness.parameter is not None:
        values["q" if kind == "quantile" else "mean"] = witness.parameter
    if isinstance(bound, partial) and not bound.args:
        bound, values["fixed"] = bound.func, dict(subject.bound.signature.fixed)
    if not witness.complete and (witness.delta < 0.01 or kind == "e-value"):
        values["near"] = [*witness.miss, *(witness.y.miss if witness.y else ())]
    if not callable(bound):
        bound = [*map(str, bound)] if isinstance(bound, tuple | list) else str(bound)
    call = [_code(bound, "bound", imports), *(f"{key}={_code(value, key, imports)}" for key, value in values.items())]
    return "\n".join([*imports, f"print(failure_probability({', '.join(call)}))"])


def _code(value: Any, stand_in: str, imports: list[str]) -> str:
    """An expression for the value. What it needs is added to `imports`."""
    if isinstance(value, list | tuple | np.ndarray):
        items = ", ".join(_code(item, stand_in, imports) for item in value)
        return f"({items})" if isinstance(value, tuple) and len(value) > 1 else f"[{items}]"
    if isinstance(value, float):
        return repr(float(value)) if np.isfinite(value) else f"float('{value}')"
    if not callable(value):
        return repr(value.item() if isinstance(value, np.generic) else value)
    name, module = getattr(value, "__name__", ""), sys.modules.get(getattr(value, "__module__", ""))
    if module is None or module.__name__ == "__main__" or getattr(module, name, None) is not value:
        return name if name.isidentifier() else stand_in
    if module.__spec__ is None and hasattr(module, "__file__"):
        imports += ["from certbound.scripts import run_script", f"{name} = run_script({module.__file__!r}).{name}"]
    else:
        imports.append(f"from {module.__name__} import {name}")
    return name
