"""How close a world comes to violating a statement, in floating point. It steers the search and decides nothing."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from certbound.falsification.outcomes import Array
from certbound.falsification.worlds.evaluator import Evaluator
from certbound.falsification.worlds.truth import failure_probability, for_whole_sample, on_sample
from certbound.formula import Relation
from certbound.statements import Statement

_NOISE, _TINY = 1e-8, 1e-11
OUTSIDE, UNDEFINED, NEVER_FAILS, INSIDE = range(4)


class Tension(NamedTuple):
    """Ordered so that larger is closer. `ratio` is failure probability over the stated one, or left side over right."""

    tier: int
    score: float
    suspect: bool = False
    ratio: float | None = None
    allowed: float | None = None

    @property
    def is_equality(self) -> bool:
        return self.tier == INSIDE and abs(self.score) < 1e-5


def tension(statement: Statement, evaluator: Evaluator) -> Tension:
    admitted = np.array(True)
    for relation in statement.hypotheses:
        excess = _excess(relation, evaluator)
        holds = excess < 0 if _excludes_equality(relation) else excess <= _NOISE / 100
        if on_sample(relation):
            admitted = admitted & for_whole_sample(holds)
        elif not holds.all():
            return Tension(OUTSIDE, -float(np.nan_to_num(excess, nan=2).max()))
    claim, excess = statement.claim, _excess(statement.claim, evaluator)
    if not admitted.any() or np.isnan(excess).any():
        return Tension(UNDEFINED if admitted.any() else OUTSIDE, 0)
    excess = np.where(admitted, excess, -2)
    fails = excess > (-1e-15 if _excludes_equality(claim) else _NOISE)
    if statement.failure is None:
        place = excess.argmax()
        left, right = (np.broadcast_to(evaluator(side), excess.shape).flat[place] for side in (claim.left, claim.right))
        small, large = (left, right) if "<" in claim.op else (right, left)
        ratio = float(small / large) if small >= 0 and large > 1e-9 and claim.op not in ("==", "!=") else None
        return Tension(INSIDE, float(excess.flat[place]), bool(fails.any()), ratio)
    failure, allowed = np.broadcast_arrays(
        failure_probability(statement, evaluator, fails), evaluator(statement.failure)
    )
    # Odds, because a ratio of probabilities nears 1 for any statement as the failure that it allows does.
    log_odds = np.where(
        allowed < 1, logit(np.minimum(failure, 1 - 1e-15)) - logit(np.maximum(allowed, 1e-300)), -np.inf
    )
    place = log_odds.argmax()
    if log_odds.flat[place] == -np.inf:
        return Tension(NEVER_FAILS, float(excess.max()) if allowed.min() < 1 else -2)
    ratio = float(failure.flat[place] / allowed.flat[place])
    return Tension(INSIDE, float(log_odds.flat[place]), ratio > 1 + _NOISE, ratio, float(allowed.flat[place]))


def _excess(relation: Relation, evaluator: Evaluator) -> Array:
    """Between -1 and 1, and positive where the relation fails. Sides that both vanish count as far from failing."""
    left, right = evaluator(relation.left), evaluator(relation.right)
    difference = abs(left - right) if relation.op in ("==", "!=") else left - right
    difference = -difference if relation.op in (">", ">=", "!=") else difference
    return (difference - (0 if _excludes_equality(relation) else _TINY)) / (abs(left) + abs(right) + _TINY)


def _excludes_equality(relation: Relation) -> bool:
    return relation.strict or relation.op == "!="
