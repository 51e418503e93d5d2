"""How close a model comes to violating a statement, in floating point. It steers the search and decides nothing."""

from typing import NamedTuple

import numpy as np

from certbound.falsification.worlds.constraints import shortfall
from certbound.falsification.worlds.estimator import Estimator
from certbound.falsification.worlds.floats import NOISE, Array
from certbound.falsification.worlds.problem import Problem
from certbound.falsification.worlds.trace import Trace
from certbound.trusted.models.members import TooLarge

TOO_LARGE, OUTSIDE, UNDEFINED, NEVER_FAILS, INSIDE = range(5)


class Score(NamedTuple):
    """Ordered so that larger is closer. `ratio` is failure probability over the stated one, or left side over right."""

    tier: int
    closeness: float = 0
    suspect: bool = False
    ratio: float | None = None
    allowed: float | None = None

    @property
    def is_equality(self) -> bool:
        return self.tier == INSIDE and abs(self.closeness) < 1e-5


def violation_score(problem: Problem, evaluator: Estimator) -> Score:
    try:
        if (lack := shortfall(evaluator, problem.premises)) > 0:
            return Score(OUTSIDE, -lack)
        trace = Trace(problem.conclusion, evaluator)
    except TooLarge:
        return Score(TOO_LARGE)
    truths, admitted = trace.truths, trace.admitted()
    is_known = admitted & (truths != 0)
    if not is_known.any():
        return Score(UNDEFINED if admitted.any() else NEVER_FAILS, -2)
    excess = np.where(is_known, NOISE - truths, -2)
    score = _of_sides(trace, excess) if trace.chance_level is None else _of_chance(trace, trace.chance_level, excess)
    # Beyond the horizon of a model much is unknown that is not undefined.
    is_undefined = not evaluator.members.horizon and (admitted & ~is_known).any()
    return Score(UNDEFINED) if is_undefined and not score.suspect else score


def _of_sides(trace: Trace, excess: Array) -> Score:
    place, ratio = excess.argmax(), None
    if trace.comparison is not None and trace.comparison.op not in ("eq", "ne"):
        left, right = ((side + np.zeros(excess.shape)).flat[place] for side in trace.sides)
        small, large = (left, right) if trace.comparison.op in ("le", "lt") else (right, left)
        ratio = float(small / large) if small >= 0 and large > 1e-5 else None
        if trace.comparison.args[0].op == "Pr" and 0 < left < right < 1 and trace.comparison.op in ("le", "lt"):
            return Score(INSIDE, float(np.tanh((_log_odds(left) - _log_odds(right)) / 8)), False, ratio)
    return Score(INSIDE, float(excess.flat[place]), bool(excess.flat[place] > NOISE), ratio)


def _log_odds(chance: Array) -> Array:
    """A ratio of probabilities would near 1 for any statement as the failure that it allows does."""
    return np.asarray(np.log(chance) - np.log1p(-chance))


def _of_chance(trace: Trace, level: int, excess: Array) -> Score:
    failure, allowed, admitted = trace.failure, trace.allowed, trace.admitted(level)
    log_odds = _log_odds(np.minimum(failure, 1 - 1e-15)) - _log_odds(np.maximum(allowed, 1e-300))
    log_odds = np.where(admitted & (allowed < 1), log_odds, -np.inf)
    place = log_odds.argmax()
    if (admitted & (allowed < 0)).any():
        return Score(INSIDE, 1, True)
    if log_odds.flat[place] == -np.inf:
        return Score(NEVER_FAILS, float(excess.max()) if allowed.min() < 1 else -2)
    chance, limit = (float((each + np.zeros(log_odds.shape)).flat[place]) for each in (failure, allowed))
    ratio = chance / max(limit, 1e-300)
    return Score(INSIDE, float(log_odds.flat[place]), ratio > 1 + NOISE, ratio, limit)
