"""Statistics that are solved for, or summed in a better way than by definition. Each row comes with its count."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from math import comb, prod
from operator import add
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from certbound.trusted.formulas.balls import Undecided
from certbound.trusted.formulas.functions import FUNCTIONS, Number
from certbound.trusted.models.members import few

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


def rademacher(rows: Iterable[tuple[int, list[Number]]], size: int, spend: Callable[[int], None]) -> Number:
    """The mean over fair signs of the largest of `size` signed sums. Among equal rows, only the number of + matters."""
    distinct: list[list[Number]] = []
    counts = Counter[int]()
    for count, values in rows:
        if not all(value == 0 for value in values):
            distinct += [] if values in distinct else [values]
            counts[distinct.index(values)] += count
            few(2 ** len(distinct))  # refused before the search for equal rows grows long
    spend(few(prod(count + 1 for count in counts.values())))
    patterns: list[tuple[int, list[Number]]] = [(1, [fmpq(0)] * size)]
    for place, count in counts.items():
        steps = [(comb(count, k), [(2 * k - count) * value for value in distinct[place]]) for k in range(count + 1)]
        patterns = [(ways * more, [*map(add, sums, step)]) for ways, sums in patterns for more, step in steps]
    is_rational = all(isinstance(value, fmpq) for values in distinct for value in values)
    largest: Any = max if is_rational else partial(reduce, FUNCTIONS["Max"].ball)
    return sum(ways * largest(sums) for ways, sums in patterns) / fmpq(2) ** counts.total()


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
