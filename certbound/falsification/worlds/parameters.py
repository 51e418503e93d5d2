"""Choose a value for one parameter of a statement among those that its hypotheses allow in a world."""

from math import floor, log10

import numpy as np

from certbound.falsification.outcomes import Array
from certbound.falsification.worlds.evaluator import Evaluator
from certbound.formula import Relation
from certbound.statements import is_real

_MAGNITUDES = np.array([1e-4, 0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 100, 1e4])
REALS = np.concatenate([-_MAGNITUDES[::-1], [0], _MAGNITUDES])
LEVELS = np.union1d(REALS, [1e-12, 1e-8])
INTEGERS = np.array([-10, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 8, 12, 20.0])


def fit(name: str, relations: list[Relation], grid: Array, evaluator: Evaluator, gene: float) -> float:
    """Assign and return a short decimal. If no value meets the relations, the world's own check will say so."""
    is_integer = grid is INTEGERS
    evaluator.assign(name, grid)
    gaps, strict = _gaps(relations, evaluator, len(grid))
    allowed = np.flatnonzero(np.where(strict, gaps > 0, gaps >= -1e-12).all(axis=1))
    if len(allowed):
        first, last = allowed[[0, -1]]
        low = _edge(grid, gaps, strict, first, first - 1) if first > 0 else None
        high = _edge(grid, gaps, strict, last, last + 1) if last < len(grid) - 1 else None
        options = np.unique([*grid[allowed], *(edge for edge in (low, high) if edge is not None and not is_integer)])
    else:
        options, low = _narrow_window(grid, gaps), None
    # A parameter that the law bounds sits at that bound more often than not.
    if not all(is_real(relation.left) and is_real(relation.right) for relation in relations):
        gene = max(2.5 * gene - 1.5, 0) ** 2
        gene = gene if low is not None else 1 - gene
    else:
        gene = min(max(1.1 * gene - 0.02, 0), 1)
    between = np.interp(gene * (len(options) - 1), np.arange(len(options)), options)
    value = round(between) if is_integer else float(np.clip(float(f"{between:.3g}"), options[0], options[-1]))
    value = float(between) if gene in (0, 1) and not is_integer else value
    evaluator.assign(name, value)
    return value


def _gaps(relations: list[Relation], evaluator: Evaluator, trials: int) -> tuple[Array, Array]:
    """A row for each value tried, and a column for each case of each inequality: not negative where it holds."""
    columns, strict = [np.ones((trials, 1))], [False]
    for relation in relations:
        if relation.op not in ("==", "!="):
            gap = (evaluator(relation.right) - evaluator(relation.left)) * (1 if "<" in relation.op else -1)
            columns.append(gap.reshape(len(gap), -1) * columns[0])
            strict += [relation.strict] * gap[0].size
    return np.hstack(columns), np.array(strict)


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
    best = int(np.nan_to_num(gaps, nan=-np.inf).min(axis=1).argmax())
    return grid[max(best - 1, 0) : best + 2]
