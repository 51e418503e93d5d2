"""Move a model's numbers as little as it takes to meet the premises, and round them so that they still do.

Adaptedness, unbiasedness, normalisation and bounded differences are linear in a table once the laws are fixed, so one
step of Newton's method usually lands on them.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import ceil, floor, log10

import numpy as np

from certbound.falsification.worlds.constraints import EQUAL, STRICT, WEAK, Gaps, gaps
from certbound.falsification.worlds.estimator import Estimator
from certbound.falsification.worlds.floats import Array
from certbound.falsification.worlds.numbering import layout
from certbound.trusted.logic.terms import Term

Step = Callable[[float], Fraction]  # how finely a number is rounded
_DIFFERENCE, _MOST_STEPS, _STRICT_MARGIN = 2.0**-20, 8, 0.01
_SECONDS_A_STEP, _SECONDS_AN_ENTRY = 4e-4, 1e-7
_LARGEST_DENOMINATOR = 10**7


def _digits(count: int) -> Step:
    return lambda value: Fraction(10) ** min(floor(log10(abs(value) + 1e-12)) + 1 - count, -1)


def _parts(count: int) -> Step:
    return lambda _: Fraction(1, count)


STEPS = [*map(_parts, (1, 2, 4, 10)), *map(_digits, (1, 2, 3, 5))]


class Fitting:
    """The entries of some of a model's tables, as one point. Those with one number in `shared` move together."""

    def __init__(
        self,
        evaluator: Estimator,
        shared: Mapping[Term, Array],
        premises: Sequence[Term],
        at_trials: Sequence[Term],
        fixed: Mapping[Term, Array],
    ) -> None:
        self._evaluator, self._premises, self._at_trials = evaluator, premises, at_trials
        self._places: dict[Term, Array] = {}
        values, ease = list[float](), list[float]()
        for variable, numbers in sorted(shared.items(), key=lambda item: -item[1].size):
            distinct, places = np.unique(numbers, return_inverse=True)
            self._places[variable] = len(values) + places.reshape(numbers.shape)
            values += evaluator.table(variable).ravel()[distinct].tolist()
            # A bound gives way sooner than what it bounds.
            ease += (3.0**-numbers.ndim * ~fixed[variable].ravel()[distinct]).tolist()
        self.point, self._ease = np.array(values), np.array(ease)

    def tables(self, points: Array) -> dict[Term, Array]:
        """For each row of `points`."""
        return {variable: points[:, places] for variable, places in self._places.items()}

    def _gaps(self, points: Array) -> Gaps:
        tables = self.tables(points)
        self._evaluator.assign(tables)
        found = [gaps(self._evaluator, self._premises, len(points), at_trials=self._at_trials)]
        for variable, table in tables.items():
            if layout(variable.sort, self._evaluator.model.members)[1].kind == "Law":
                for values, kind in ((table, WEAK), (table.sum(axis=-1) - 1, EQUAL)):
                    rows = values.reshape(len(points), -1).T
                    found.append(Gaps(rows, np.full(len(rows), kind)))
        return Gaps(*map(np.concatenate, zip(*found, strict=True)))

    def move_to(self, point: Array) -> None:
        self.point = point
        self._evaluator.assign(self.tables(point[None]))

    def fit(self, start: Array | None = None, is_free: Array | None = None) -> bool:
        """Whether the premises are met. If they are not, and `start` is given, the model stays as it was."""
        point = self.point if start is None else start
        ease = self._ease if is_free is None else self._ease * is_free
        moves = np.diag(ease)[ease > 0]
        is_met = False
        for _ in range(_MOST_STEPS):
            found = self._gaps(np.vstack([point, point + _DIFFERENCE * moves]))
            self._evaluator.effort.work += _SECONDS_A_STEP + _SECONDS_AN_ENTRY * found.values.size
            is_met = found.shortfall() <= 0
            if is_met or not len(moves) or (step := _least_step(found)) is None:
                break
            point = point + step @ moves
            point = np.where(abs(point) < 1e-11, 0, point)
        self.move_to(point if is_met or start is None else self.point)
        return is_met

    def rounded(self, step: Step) -> Array:
        return np.array([float(_neighbours(value, step)[0]) for value in self.point])

    def round_exactly(self, step: Step) -> dict[Term, Array]:
        """Each entry is rounded if the later ones can make up for it. One that cannot is fixed by an equation."""
        is_free = np.ones(len(self.point), bool)
        if not self.fit(self.rounded(step), ~is_free):
            for place in range(len(self.point)):
                is_free[place] = False
                is_free[place] = not any(self._fix(place, x, is_free) for x in _neighbours(self.point[place], step))
        exact = [
            Fraction(x).limit_denominator(_LARGEST_DENOMINATOR) if abs(x) > 1e-3 else Fraction(f"{x:.6g}")
            for x in self.point
        ]
        return {each: table[0, ...] for each, table in self.tables(np.array([exact], dtype=object)).items()}

    def _fix(self, place: int, value: Fraction, is_free: Array) -> bool:
        point = self.point.copy()
        point[place] = float(value)
        if abs(point[place] - self.point[place]) > 1e-12:
            return self.fit(point, is_free)
        self.point = point
        return True


def _neighbours(value: float, step: Step) -> list[Fraction]:
    """The nearer first."""
    unit = step(value)
    ends = {floor(value / unit + 1e-7) * unit, ceil(value / unit - 1e-7) * unit}
    return sorted(ends, key=lambda end: (abs(end - value), end))


def _least_step(found: Gaps) -> Array | None:
    """The shortest step that meets the constraints, taken as linear: Lawson and Hanson's least distance problem."""
    from scipy.optimize import nnls

    values = found.values[:, 0]
    slopes = (found.values[:, 1:] - values[:, None]) / _DIFFERENCE
    margins = np.where(
        found.kinds == STRICT, np.where(values > 0, np.minimum(values, _STRICT_MARGIN), _STRICT_MARGIN), 0
    )
    lengths = np.linalg.norm(slopes, axis=1)
    is_movable = np.isfinite(lengths) & (lengths > 1e-7)
    if (found.shortfalls()[~is_movable, 0] > 0).any():
        return None
    rows = np.column_stack([slopes, margins - values])[is_movable] / lengths[is_movable, None]
    equations, limits = (_distinct(rows[(found.kinds[is_movable] == EQUAL) == wanted]) for wanted in (True, False))
    start, free = _solutions(equations[:, :-1], equations[:, -1])
    matrix = np.vstack([(limits[:, :-1] @ free).T, limits[:, -1] - limits[:, :-1] @ start - 1e-13])
    if matrix[-1].max(initial=0) < 1e-12:
        return start
    matrix[abs(matrix) < 1e-9 * (np.arange(len(matrix)) < len(matrix) - 1)[:, None]] = 0
    target = np.eye(len(matrix))[-1]
    try:
        residual = matrix @ nnls(matrix, target)[0] - target
    except (RuntimeError, np.linalg.LinAlgError):  # it did not converge, or the constraints are dependent
        return None
    return start - free @ residual[:-1] / residual[-1] if residual[-1] < -1e-12 else None


def _distinct(rows: Array) -> Array:
    marks = np.round(rows @ np.sqrt(np.arange(2, rows.shape[1] + 2)), 8)
    return np.asarray(rows[np.unique(marks, return_index=True)[1]])


def _solutions(matrix: Array, right: Array) -> tuple[Array, Array]:
    """The shortest solution of linear equations, and the directions that they leave free."""
    if not len(matrix):
        return np.zeros(matrix.shape[1]), np.eye(matrix.shape[1])
    left, sizes, directions = np.linalg.svd(matrix, full_matrices=len(matrix) < matrix.shape[1])
    rank = int((sizes > 1e-6).sum())
    return directions[:rank].T @ (left[:, :rank].T @ right / sizes[:rank]), directions[rank:].T
