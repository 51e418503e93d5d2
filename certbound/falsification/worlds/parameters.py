"""Choose a value for one parameter of a statement among those that its hypotheses allow in a world."""

from math import floor, log10

import numpy as np

from certbound.falsification.worlds import constraints
from certbound.falsification.worlds.floats import Estimator
from certbound.trusted.logic.sorts import Nat, Real
from certbound.trusted.logic.terms import Term
from certbound.trusted.models.arithmetic import Array

MAGNITUDES = np.array([1e-4, 0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 100, 1e4])
REALS = np.concatenate([-MAGNITUDES[::-1], [0], MAGNITUDES])
LEVELS = np.union1d(REALS, [1e-12, 1e-8])
INTEGERS = np.array([-10, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 8, 12, 20.0])


def fit(parameter: Term, premises: list[Term], grid: Array, evaluator: Estimator, gene: float) -> float:
    """Assign and return a short decimal. If no value meets the premises, the world's own check will say so."""
    is_integer = grid is INTEGERS
    evaluator.assign({parameter: grid})
    found = constraints.gaps(evaluator, premises, len(grid))
    is_limit = found.kinds != constraints.EQUAL
    gaps, strict = found.values[is_limit].T, found.kinds[is_limit] == constraints.STRICT
    allowed = np.flatnonzero(np.where(strict, gaps > 0, gaps >= -1e-12).all(axis=1))
    if len(allowed):
        first, last = allowed[[0, -1]]
        low = _edge(grid, gaps, strict, first, first - 1) if first > 0 else None
        high = _edge(grid, gaps, strict, last, last + 1) if last < len(grid) - 1 else None
        options = np.unique([*grid[allowed], *(edge for edge in (low, high) if edge is not None and not is_integer)])
    else:
        options, low = _narrow_window(grid, gaps), None
    # A parameter that the law bounds sits at that bound more often than not.
    if any(variable.sort not in (Real, Nat) for premise in premises for variable in premise.free):
        gene = max(2.5 * gene - 1.5, 0) ** 2
        gene = gene if low is not None else 1 - gene
    else:
        gene = min(max(1.1 * gene - 0.02, 0), 1)
    between = np.interp(gene * (len(options) - 1), np.arange(len(options)), options)
    value = round(between) if is_integer else float(np.clip(float(f"{between:.3g}"), options[0], options[-1]))
    value = float(between) if gene in (0, 1) and not is_integer else value
    evaluator.assign({parameter: np.array([float(value)])})
    return value


def _edge(grid: Array, gaps: Array, strict: Array, inside: int, outside: int) -> float:
    """Where the first gap closes between two neighbours on the grid, taking gaps as linear; rounded inwards."""
    drops = gaps[inside] - gaps[outside]
    shares = np.where((gaps[outside] <= 0) & (drops > 0), gaps[inside] / drops, np.inf)
    closing = shares.argmin()
    edge = grid[inside] + shares[closing] * (grid[outside] - grid[inside])
    if not 0 < shares[closing] <= 1 or abs(edge) < 1e-13:
        return grid[inside]
    digits = 3 - floor(log10(abs(edge)))
    if not strict[closing] and abs(round(edge, digits + 2) - edge) < 1e-12 * abs(edge):
        return round(edge, digits + 2)
    inwards = np.sign(grid[inside] - grid[outside])
    return inwards * (floor(inwards * edge * 10.0**digits + 1e-6) + 1) / 10**digits


def _narrow_window(grid: Array, gaps: Array) -> Array:
    """No point of the grid is allowed, so offer what lies around the one that comes closest."""
    best = int(gaps.min(axis=1).argmax())
    return grid[max(best - 1, 0) : best + 2]
