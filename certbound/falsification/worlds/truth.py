"""Decide a statement in one world, rigorously. Every `refuted` for a statement is made here."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from flint import arb, fmpq

from certbound.errors import InputError
from certbound.falsification.outcomes import Array
from certbound.falsification.worlds.arithmetic import Exact
from certbound.falsification.worlds.evaluator import MEMBER, POINT, SAMPLE, VERTEX_1, VERTEX_2, Evaluator
from certbound.falsification.worlds.world import World
from certbound.formula import Expr, Relation, Undecided, Undefined, precision, var
from certbound.statements import Statement, depends
from certbound.trusted.formulas.balls import to_fraction
from certbound.trusted.formulas.expr import COMPARISONS

_BITS = 256


@dataclass(frozen=True)
class Outcome:
    """`violated` is True only if that is certain, and False only if the statement certainly holds in the world.

    If it is violated, `left` and `right` are the claim's sides in a case that fails: for the member of the class
    numbered `member`, on the sample with the `counts` of each point. `failure_probability` is then a lower limit.
    """

    hypotheses_hold: bool
    violated: bool | None = None
    failure_probability: float | None = None
    allowed: float | None = None
    left: float | None = None
    right: float | None = None
    member: int | None = None
    counts: tuple[int, ...] | None = None


def value(term: Expr, world: World) -> Any:
    """The exact value of a term: a Fraction, or an Arb ball if irrational, or nested lists of them if it varies."""
    with precision(_BITS):
        values = _evaluator(world)(term).squeeze()
    return np.vectorize(lambda entry: to_fraction(entry) if isinstance(entry, fmpq) else entry, "O")(values).tolist()


def decide(statement: Statement, world: World) -> Outcome:
    with precision(_BITS):
        evaluator = _evaluator(world)
        try:
            sure = [relation for relation in statement.hypotheses if not on_sample(relation)]
            integers = [
                entry
                for name in statement.integers
                if name in parameters(statement)
                for entry in evaluator(var(name)).flat
            ]
            if not (all(_certain(evaluator, relation).all() for relation in sure) and all(map(_is_whole, integers))):
                return Outcome(False)
        except (Undefined, Undecided):
            return Outcome(False)
        try:
            # In a large world the likeliest samples often settle it, at a small part of the cost.
            if world.n > 30 and "ES" not in operators(statement) and uses_sample(statement):
                for size in (1, 32):
                    if len(evaluator.counts) > (size if "Rad" in operators(statement) else 3000):
                        outcome = _outcome(statement, Evaluator(world, Exact(), evaluator.counts[:size]))
                        if outcome.violated:
                            return outcome
            return _outcome(statement, evaluator)
        except (Undefined, Undecided):
            return Outcome(True)


def terms(statement: Statement) -> list[Expr]:
    sides = [side for relation in (*statement.hypotheses, statement.claim) for side in (relation.left, relation.right)]
    return sides if statement.failure is None else [*sides, statement.failure]


def operators(statement: Statement) -> set[str]:
    return {part.op for term in terms(statement) for part in term.subterms()}


def parameters(statement: Statement) -> set[str]:
    return {name for term in terms(statement) for name in term.free}


def uses_sample(statement: Statement) -> bool:
    return bool(operators(statement) & {"Mean", "Rad", "gaffke", "ridge", "ES"})


def on_sample(relation: Relation) -> bool:
    return "S" in depends(relation.left) | depends(relation.right)


def failure_probability(statement: Statement, evaluator: Evaluator, fails: Array) -> Array:
    """For each member of the class, or for all at once if the statement is uniform."""
    fails = np.asarray(fails.any(axis=(VERTEX_1, VERTEX_2, POINT, *[MEMBER] * statement.uniform), keepdims=True))
    if fails.shape[SAMPLE] == 1 and not uses_sample(statement):
        return evaluator.numbers.array(fails * 1)
    return np.where(fails, evaluator.chances, 0).sum(axis=SAMPLE, keepdims=True)


def for_whole_sample(holds: Array) -> Array:
    return np.asarray(holds.all(axis=(MEMBER, VERTEX_1, VERTEX_2, POINT), keepdims=True))


def _evaluator(world: World) -> Evaluator:
    if not len(world.inputs) == len(world.labels) == len(world.masses) > 0 or min(world.masses) <= 0 or world.n < 1:
        raise InputError("A World needs an input, a label and a positive mass for each point, and n of 1 or more.")
    # A table of the wrong size would be broadcast, and then true statements would fail.
    if "n" in world.values or not isinstance(world.n, Integral):
        raise InputError("Give a World its sample size as a whole number, n=..., and not among its values.")
    if len({len(row) for table in (world.weights, world.features) if table is not None for row in table}) > 1:
        raise InputError("A World's weights and features must all have the same length.")
    return Evaluator(world, Exact())


def _is_whole(number: Any) -> bool:
    return isinstance(number, fmpq) and number.q == 1


def _certain(evaluator: Evaluator, relation: Relation) -> Array:
    return COMPARISONS[relation.op](evaluator(relation.left) - evaluator(relation.right), 0).astype(bool)


def _outcome(statement: Statement, evaluator: Evaluator) -> Outcome:
    claim = statement.claim
    fails, may_fail = _certain(evaluator, claim.negated()), ~_certain(evaluator, claim)
    for relation in filter(on_sample, statement.hypotheses):
        fails = fails & for_whole_sample(_certain(evaluator, relation))
        may_fail = may_fail & for_whole_sample(~_certain(evaluator, relation.negated()))
    figures: dict[str, Any] = {}
    if statement.failure is None:
        violated = True if fails.any() else None if may_fail.any() else False
    else:
        failure, allowed = np.broadcast_arrays(
            failure_probability(statement, evaluator, fails), evaluator(statement.failure)
        )
        exceeds = (failure - allowed > 0).astype(bool)
        within = (failure_probability(statement, evaluator, may_fail) - allowed <= 0).all()
        violated = True if exceeds.any() else False if within else None
        place = exceeds.argmax() if violated else np.vectorize(_to_float)(failure).argmax()
        figures = {"failure_probability": _to_float(failure.flat[place]), "allowed": _to_float(allowed.flat[place])}
        fails = fails & (np.arange(exceeds.size).reshape(exceeds.shape) == place)
    if violated and fails.any():
        case = np.unravel_index(fails.argmax(), fails.shape)
        for name, side in (("left", claim.left), ("right", claim.right)):
            figures[name] = _to_float(np.broadcast_to(evaluator(side), fails.shape)[case])
        figures["member"] = int(case[MEMBER]) if "f" in depends(claim.left) | depends(claim.right) else None
        figures["counts"] = tuple(evaluator.counts[case[SAMPLE]].tolist()) if on_sample(claim) else None
    return Outcome(True, violated, **figures)


def _to_float(number: arb | fmpq | int) -> float:
    return float(arb(number))
