"""Two statistics that are defined by an equation, and so have to be solved for. Each row comes with its count."""

from collections.abc import Sequence
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from certbound.trusted.formulas.balls import Undecided
from certbound.trusted.formulas.functions import Number

_BISECTIONS = 40


def gaffke(rows: Sequence[tuple[int, Number]], top: Number, delta: Number) -> Number:
    """Bisection on the tail of the Dirichlet mean of the rows and `top`, which obeys de Boor's recurrence."""
    knots = sorted([top, *(value for count, value in rows for _ in range(count))])
    if not (all(isinstance(each, fmpq) for each in (*knots, delta)) and 0 < delta < 1):
        raise Undecided
    low, high = knots[0], knots[-1]
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        tails: list[Number] = [fmpq(int(knot > middle)) for knot in knots]
        for span in range(1, len(knots)):
            for start, (first, last) in enumerate(zip(knots, knots[span:], strict=False)):
                if first <= middle < last:
                    tails[start] += (tails[start + 1] - tails[start]) * (last - middle) / (last - first)
        low, high = (middle, high) if tails[0] > delta else (low, middle)
    return low if low == high else arb(low).union(arb(high))


def ridge(rows: Sequence[tuple[int, Sequence[Number], Number]], size: int, penalty: Number) -> list[Number]:
    """The only solution of the normal equations, for rows of features with their labels."""
    axes = range(size)
    gram = [[sum(count * x[a] * x[b] for count, x, _ in rows) + penalty * int(a == b) for b in axes] for a in axes]
    right = [[sum(count * x[a] * y for count, x, y in rows)] for a in axes]
    matrix: Any = arb_mat if any(isinstance(entry, arb) for line in gram + right for entry in line) else fmpq_mat
    try:
        return list(matrix(gram).solve(matrix(right)).entries())
    except ZeroDivisionError:
        raise Undecided from None
