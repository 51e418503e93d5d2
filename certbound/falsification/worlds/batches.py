"""A World's exact evaluation on many samples at once, which is how a statement that holds is decided quickly.

A real number may be an array, with an entry for each sample of a batch. A batch is divided where a comparison comes
out differently within it, so every other value, and every branch, is the same throughout. This refutes nothing.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np
from flint import fmpq, fmpz

from certbound.falsification.outcomes import Array, likely_counts
from certbound.statements import in_logic
from certbound.trusted.formulas.balls import Undecided, Undefined
from certbound.trusted.formulas.functions import Number
from certbound.trusted.logic.sorts import Sort
from certbound.trusted.logic.terms import Term
from certbound.trusted.models.evaluator import ZERO, Evaluator, Scope, all_of, expanded
from certbound.trusted.models.members import FALSE, TRUE, Function, TooLarge, Value
from certbound.trusted.models.model import Interpretation
from certbound.trusted.models.samples import MOST_SAMPLES, Sample

_SAMPLE_LAW = expanded(in_logic.sample_law)
_FIRST_BATCH = 32


class _Divided(Exception):
    """The samples with the same `labels` go on together. Without labels, each goes on by itself."""

    def __init__(self, labels: Array | None = None) -> None:
        self.labels = labels


class _Batch(Sample):
    """Its counts are arrays."""

    def __iter__(self) -> Iterator[Sample]:
        columns, draws = zip(*self.cells, strict=True)
        return (Sample(self.n, list(zip(counts, draws, strict=True)), ()) for counts in zip(*columns, strict=True))


class BatchEvaluator(Evaluator):
    def __init__(self, model: Interpretation) -> None:
        super().__init__(model)
        self._masses, self._points = zip(*self(expanded(in_logic.point_law)), strict=True)
        self._n: int = self(in_logic.n)

    def apply(self, op: str, *args: Value) -> Value:
        if op in ("add", "mul") or not _has_array(args):
            return super().apply(op, *args)
        if op == "neg" or (op == "div" and isinstance(args[1], fmpq) and args[1]):
            return -args[0] if op == "neg" else args[0] / args[1]
        try:
            return np.frompyfunc(partial(super().apply, op), len(args), 1)(*args)
        except (Undecided, Undefined):
            raise _Divided from None

    def at_most(self, left: Value, right: Value) -> int:
        if not _has_array((left, right)):
            return super().at_most(left, right)
        truths = TRUE * np.less_equal(left, right) + FALSE * np.greater(left, right)
        if truths.min() < truths.max():
            raise _Divided(truths)
        return int(truths[0])

    def either(self, first: Value, second: Value, sort: Sort) -> Value:
        if _has_array((first, second)):
            raise _Divided
        return super().either(first, second, sort)

    def _lazily(self, term: Term, scope: Scope) -> Value:
        if term.op in ("Rademacher", "gaffke", "Ridge") or _SAMPLE_LAW in term.args:
            for place, batch in enumerate(scope):
                if type(batch) is _Batch and term.loose >> place & 1:
                    return self._one_by_one(term, [(*scope[:place], each, *scope[place + 1 :]) for each in batch])
        return super()._lazily(term, scope)

    def _one_by_one(self, term: Term, scopes: list[Scope]) -> Function:
        """Only Ridge costs less than the rest of a claim. With the others, one failure may save the whole batch."""
        if term.op == "Ridge":
            with suppress(Undecided):
                vectors = [self(term, scope) for scope in scopes]
                return lambda axis: np.array([vector(axis) for vector in vectors], object)
        raise _Divided

    def average(self, atoms: Iterable[tuple[Number, Value]], integrand: Function, enough: Value) -> Value:
        return self.total((mass, integrand(point)) for mass, point in atoms)

    def mean(self, law: Term, scope: Scope, integrand: Function, enough: Value = None) -> Value:
        if law is not _SAMPLE_LAW:
            return super().mean(law, scope, integrand, enough)
        found = ZERO
        for counts, values in self._on_samples(integrand):
            if _has_array([values]) or not values == 0:  # noqa: SIM201 (a ball may be neither equal nor unequal)
                found += (self._chances(counts) * values).sum()
            if enough is not None and found > enough:
                break
        return found

    def every(self, sort: Sort, formula: Function) -> int:
        """Each point has a positive mass, so there is no need to go through the copies that fill a short row."""
        if sort != in_logic.S.sort:
            return super().every(sort, formula)
        (any_sequence,) = self.listed(sort)
        return formula(any_sequence) or all_of(truth for _, truth in self._on_samples(formula))

    def _on_samples(self, function: Function) -> Iterator[tuple[Array, Value]]:
        """Rows of counts, with the value on those samples. The likeliest come first, as they often settle a failure."""
        masses = np.array([float(mass) for mass in self._masses])
        if (counts := likely_counts(masses, self._n, 0, MOST_SAMPLES)) is None:
            raise TooLarge
        for part in np.split(counts, [_FIRST_BATCH]):
            supports = np.unique(part > 0, axis=0, return_inverse=True)[1].reshape(-1)
            for support in dict.fromkeys(supports.tolist()):
                yield from self._on_batch(function, part[supports == support], {})

    def _on_batch(
        self, function: Function, counts: Array, known: dict[tuple[object, ...], tuple[Array, Scope]]
    ) -> Iterator[tuple[Array, Value]]:
        """`known` has what was computed before the batch was divided, with None in its keys for the batch."""
        columns = counts.astype(object).T if len(counts) > 1 else counts[0].tolist()
        cells = [(column, (point,)) for column, point, k in zip(columns, self._points, counts[0], strict=True) if k]
        batch, older = (_Batch if len(counts) > 1 else Sample)(self._n, cells, ()), len(self._known)
        for key, (values, scope) in known.items():
            self._known[_swapped(key, None, id(batch))] = values if len(counts) > 1 else values[0], (batch, *scope)
        try:
            value = function(batch)
        except _Divided as divided:
            labels = np.arange(len(counts)) if divided.labels is None else divided.labels
        else:
            yield counts, value
            return
        newer = islice(reversed(self._known.items()), max(len(self._known) - older, 0))
        known = {_swapped(key, id(batch), None): each for key, each in newer if _has_array(each[:1])}
        order = np.argsort(labels, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
            kept = {key: (values[rows], scope) for key, (values, scope) in known.items() if None in key}
            yield from self._on_batch(function, counts[rows], kept)

    def _chances(self, counts: Array) -> Array:
        orders = np.frompyfunc(fmpz.bin_uiui, 2, 1)(counts.cumsum(axis=1), counts).prod(axis=1)
        return orders * (np.array(self._masses, object) ** counts.astype(object)).prod(axis=1)


def _has_array(values: Iterable[Value]) -> bool:
    return np.ndarray in map(type, values)


def _swapped(key: tuple[object, ...], old: int | None, new: int | None) -> tuple[object, ...]:
    return key[0], *(new if each == old else each for each in key[1:])
