"""Choose a value for one parameter of a statement among those that its hypotheses allow in a world."""

from math import floor, log10

import numpy as np

from certbound.falsification.worlds import constraints
from certbound.falsification.worlds.estimator import Estimator
from certbound.falsification.worlds.floats import Array
from certbound.trusted.logic.sorts import Nat, Real
from certbound.trusted.logic.terms import Term

MAGNITUDES = np.array([1e-4, 0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 100, 1e4])
REALS = np.concatenate([-MAGNITUDES[::-1], [0], MAGNITUDES])
LEVELS = np.union1d(REALS, [1e-12, 1e-8])
INTEGERS = np.array([-10, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 8, 12, 20.0])


def fit(parameter: Term, premises: tuple[Term, ...], grid: Array, evaluator: Estimator, gene: float) -> float:
    """Assign and return a short decimal. If no value meets the premises, the world's own check will say so."""
    others = [each for premise in premises for each in evaluator.instance(premise).free if each is not parameter]
    key = parameter, premises, evaluator.fingerprint(others)
    options, is_limited_below = evaluator.effort.once(key, lambda: _options(parameter, premises, grid, evaluator))
    # A parameter that the law bounds sits at that bound more often than not.
    if any(variable.sort not in (Real, Nat) for premise in premises for variable in premise.free):
        gene = max(2.5 * gene - 1.5, 0) ** 2
        gene = gene if is_limited_below else 1 - gene
    else:
        gene = min(max(1.1 * gene - 0.02, 0), 1)
    value = float(np.interp(gene * (len(options) - 1), np.arange(len(options)), options))
    if grid is INTEGERS:
        value = round(value)
    elif 0 < gene < 1:
        value = min(max(float(f"{value:.3g}"), options[0]), options[-1])
    evaluator.assign({parameter: np.array([float(value)])})
    return value


def _options(
    parameter: Term, premises: tuple[Term, ...], grid: Array, evaluator: Estimator
) -> tuple[list[float], bool]:
    """The values on the grid that the premises allow, with the edges of those, and whether there is a lower edge."""
    evaluator.assign({parameter: grid})
    found = constraints.gaps(evaluator, premises, len(grid))
    is_limit = found.kinds != constraints.EQUAL
    gaps, strict = found.values[is_limit].T, found.kinds[is_limit] == constraints.STRICT
    allowed = np.flatnonzero(np.where(strict, gaps > 0, gaps >= -1e-12).all(axis=1)).tolist()
    if not allowed:
        return _narrow_window(grid, gaps).tolist(), False
    ends = [] if grid is INTEGERS else [(allowed[0], allowed[0] - 1), (allowed[-1], allowed[-1] + 1)]
    edges = [float(_edge(grid, gaps, strict, inside, outside)) for inside, outside in ends if 0 <= outside < len(grid)]
    return sorted({*grid[allowed].tolist(), *edges}), allowed[0] > 0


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
