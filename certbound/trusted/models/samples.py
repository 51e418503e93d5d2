"""An i.i.d. sample as the counts of its values. That is enough as long as its rows are only summed over."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, product
from math import comb, lgamma, prod
from typing import NoReturn

from flint import arb, fmpq, fmpz

from certbound.trusted.formulas.functions import Number
from certbound.trusted.logic.sorts import Nat
from certbound.trusted.logic.terms import Term, abstract, body_of, fresh, make, rebuild, shift
from certbound.trusted.models.members import Value, few

Counts = tuple[int, ...]
Cells = list[tuple[int, tuple[Value, ...]]]  # how many rows have each combination of draws
MOST_SAMPLES = 200_000


class NeedsOrder(Exception):
    """A row of a sample that is given by its counts was read by its place."""


class Sample:
    """Any sequence with these counts. `cells` has the draws of all the samples in `joint`, of which this is last."""

    def __init__(self, n: int, cells: Cells, outer: tuple[Sample, ...]) -> None:
        self.n, self.cells, self.joint = n, cells, (*outer, self)

    def __call__(self, row: Value) -> NoReturn:
        raise NeedsOrder


def outcomes(atoms: Sequence[tuple[Number, Value]], n: int, beside: Sample | None) -> Iterator[tuple[Number, Sample]]:
    """Each way for n draws to fall, with its chance. They are counted within each cell of the sample `beside`."""
    groups, outer = (beside.cells, beside.joint) if beside else ([(n, ())], ())
    few(prod(comb(count + len(atoms) - 1, count) for count, _ in groups), MOST_SAMPLES)
    masses, points = zip(*atoms, strict=True)

    @cache
    def chance(counts: Counts) -> Number:
        orders = prod(map(fmpz.bin_uiui, accumulate(counts), counts))
        return prod(map(pow, masses, counts), start=fmpq(orders))

    for splits in product(*(_likeliest_first(masses, count) for count, _ in groups)):
        cells = [
            (count, (*draws, point))
            for (_, draws), counts in zip(groups, splits, strict=True)
            for count, point in zip(counts, points, strict=True)
            if count
        ]
        yield prod(map(chance, splits), start=fmpq(1)), Sample(n, cells, outer)


def _likeliest_first(masses: Sequence[Number], n: int) -> list[Counts]:
    """All counts that add up to n. Their order, which floats settle, only lets a sum exceed its limit sooner."""
    logs = [float(arb(mass).log()) for mass in masses]
    starts: list[Counts] = [()]
    for _ in masses[1:]:
        starts = [(*counts, taken) for counts in starts for taken in range(n - sum(counts) + 1)]
    found = [(*counts, n - sum(counts)) for counts in starts]
    return sorted(found, key=lambda counts: sum(lgamma(k + 1) - k * log for k, log in zip(counts, logs, strict=True)))


def joint_cells(sequences: Sequence[Value], n: int) -> Cells | None:
    """The cells of these sequences, if they are samples of size n that were counted together."""
    if not sequences or not all(isinstance(each, Sample) and each.n == n for each in sequences):
        return None
    finest = max(sequences, key=lambda sample: len(sample.joint))
    if not all(each in finest.joint for each in sequences):
        return None
    return [(count, tuple(draws[len(each.joint) - 1] for each in sequences)) for count, draws in finest.cells]


@cache
def by_draws(function: Term) -> tuple[list[Term], Term]:
    """For i -> g(r(i), s(i)), the sequences r and s, and g with its arguments as the innermost bound variables.

    There are no sequences if i is used in any other way.
    """
    row, draws = fresh(Nat), dict[Term, Term]()

    @cache
    def replaced(term: Term, depth: int) -> Term:
        if row not in term.free:
            return term
        if term.op == "apply" and term.args[1] is row and row not in term.args[0].free and not term.loose % 2**depth:
            return draws.setdefault(shift(term.args[0], -depth, 0), fresh(term.sort))
        return rebuild(term, replaced, depth)

    body = replaced(make("apply", function, row), 0)
    for draw in reversed(draws.values()):
        body = body_of(abstract(draw, body))
    return [] if row in body.free else list(draws), body
