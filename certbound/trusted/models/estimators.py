"""Two statistics that are defined by an equation, and so have to be solved for."""

import numpy as np

from certbound.trusted.models.arithmetic import Array, Exact
from certbound.trusted.models.cases import Spread

_BISECTIONS = 40


def gaffke(numbers: Exact, rows: Spread, n: int, top: Array, delta: Array) -> Array:
    """Bisection on the tail of the Dirichlet mean of the rows and `top`, which obeys de Boor's recurrence."""
    if not numbers.are_ordered(rows.values, top, delta) or not ((delta > 0) & (delta < 1)).all():
        return numbers.unknown
    parts = np.broadcast_arrays(rows.values, rows.cases, top, delta)
    values, counts, top, delta = (np.swapaxes(part[..., None], rows.axis - 1, -1) for part in parts)
    owners = (counts.cumsum(axis=-1)[..., None, :] <= np.arange(n)[:, None]).sum(axis=-1)
    knots = np.sort(np.concatenate([np.take_along_axis(values, owners, -1), top[..., :1]], -1))
    low, high = knots[..., :1], knots[..., -1:]
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        tail = np.where(knots > middle, 1, 0)
        for span in range(1, n + 1):
            below, above = np.maximum(middle - knots[..., :-span], 0), np.maximum(knots[..., span:] - middle, 0)
            total = np.where(above + below > 0, above + below, numbers.array(1))
            tail = (above * tail[..., 1:] + below * tail[..., :-1]) / total
        low, high = np.where(tail > delta[..., :1], (middle, high), (low, middle))
    return numbers.either(low, high)[..., 0]


def solve(numbers: Exact, rows: list[list[Array]]) -> list[Array]:
    """Gauss-Jordan elimination. Each row ends with its right side, and a pivot of 0 leaves the solution unknown."""
    for place in range(len(rows)):
        pivot = [numbers.apply("div", entry, rows[place][place]) for entry in rows[place]]
        rows = [[entry - row[place] * unit for entry, unit in zip(row, pivot, strict=True)] for row in rows]
        rows[place] = pivot
    return [row[-1] for row in rows]
