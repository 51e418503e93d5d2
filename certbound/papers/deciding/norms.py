"""Tactics for the norms of sums."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import combinations, permutations, product

from certbound.errors import ProofError
from certbound.formula import Expr, num
from certbound.papers.deciding.search import Local, Search
from certbound.papers.deciding.shapes import factors, number_and_rest, with_factor
from certbound.papers.reading import hypotheses
from certbound.papers.reading.grounds import Known
from certbound.papers.terms import EUCLIDEAN, atoms, keys_in, node, over
from certbound.trusted.formulas.expr import add

_MOST_TERMS, _MOST_RATIOS = 5, 2
_PLAIN = num(1)


class Norms(Search):
    def _by_combination(self, parts: list[Expr]) -> list[Known]:
        """The array on the small side is a sum of those on the large side, with their coefficients and any signs."""
        shared = reduce(Counter.__and__, (Counter(factors(part)) for part in parts)) if parts else Counter()
        terms: dict[Expr, list[Expr]] = {}
        images = []
        for part in parts:
            for factor in (x for x in shared if x.op == "norm"):
                part = with_factor(part, factor, _PLAIN)
            norms = [x for x in factors(part) if hypotheses.is_norm(x)]
            if len(norms) == 2 and norms[0].label == "op" and norms[1].label == "2":  # ‖A‖‖v‖ stands for ‖Av‖
                images.append((norms[0].args[0], norms[1]))
                image = norms[1].with_args(node("matmul", norms[0].args[0], norms[1].args[0]))
                part, norms = with_factor(with_factor(part, norms[0], _PLAIN), norms[1], image), [image]
            if len(norms) == 1:
                terms.setdefault(norms[0], []).append(with_factor(part, norms[0], _PLAIN))
        small = [(-add(*each), norm) for norm, each in terms.items() if number_and_rest(each[0])[0] < 0]
        large = [(add(*each), norm) for norm, each in terms.items() if number_and_rest(each[0])[0] > 0]
        if len(small) != 1 or not 2 <= len(large) <= _MOST_TERMS or len({x.label for _, x in small + large}) > 1:
            return []
        ((scale, norm),) = small
        if not keys_in(norm) <= frozenset[str]().union(*(keys_in(c * x) for c, x in large)):
            return []
        wanted = self._meaning.key(norm.with_args(node("scale", scale, norm.args[0])))
        for signs in product(*([1, -1][: 1 + bool(place)] for place in range(len(large)))):
            scaled = [(c if sign > 0 else -c, x) for sign, (c, x) in zip(signs, large, strict=True)]
            arrays = [node("scale", c, x.args[0]) for c, x in scaled]
            sums = [norm.with_args(reduce(_plus, arrays[: count + 1])) for count in range(len(arrays))]
            if self._meaning.key(sums[-1]) is wanted:
                return [
                    *(self.loans.law(hypotheses.operator_norm, *image) for image in images),
                    *(self.loans.law(hypotheses.homogeneity, x, c) for c, x in (*small, *scaled)),
                    *(self.loans.law(hypotheses.triangle, *pair) for pair in zip(sums, arrays[1:], strict=False)),
                ]
        return []

    def _by_squares(self, goal: Expr) -> list[Known]:
        """The square of a sum expands to inner products, which the norms of its terms bound."""
        squared = {x.args[0] for x in goal.subterms() if x.op == "pow" and x.args[1] is num(2)}
        sums = [x for x in squared if x.op == "norm" and x.label in EUCLIDEAN and x.args[0].op == "plus"]
        if not self._worlds or len(sums) != 1:
            return []
        terms = [sums[0].with_args(term) for term in dict.fromkeys(_terms(sums[0].args[0]))]
        terms = [term for term in terms if term.free <= goal.free]
        found = [self.loans.law(hypotheses.norm_squared, term) for term in terms[:_MOST_TERMS]]
        for first, second in combinations(terms, 2) if len(terms) == 2 and sums[0] in atoms(goal) else ():
            for ratio in [_PLAIN, *(x for x in atoms(goal) if x.op == "var")][
                :_MOST_RATIOS
            ]:  # as in Young's inequality
                for a, b in permutations((first.args[0], second.args[0])):
                    difference = first.with_args(_plus(a, node("scale", -ratio, b)))
                    found += [self.loans.law(hypotheses.norm_squared, difference)]
            found += [self.loans.law(hypotheses.holder, first, second)]
        return found

    def _by_sizes(
        self, goal: Expr, parts: list[Expr], _: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """On the small side, the size of a total gives way to the total of the sizes."""
        sizes = (x for part in parts for x in factors(part) if x.op in ("Abs", "norm") and number_and_rest(part)[0] < 0)
        for size in (size for size in sizes if len(size.args) == 1):
            inside = size.args[0]
            candidates = inside.args[-1:] if inside.op == "scale" else factors(inside)
            for total in [x for x in candidates if x.op in ("total", "totals")][:1]:
                scale = inside.args[0] if inside.op == "scale" else with_factor(inside, total, _PLAIN)
                with suppress(ProofError):
                    law = self.loans.law(hypotheses.triangle_total, over(total, size.with_args(total.args[0])))
                    bound = law.claim.args[1] if inside is total else abs(scale) * law.claim.args[1]
                    if bound.op == "mul" and (positive := self._known(node("<=", num(0), scale), local, 0)):
                        found = self._known(goal.replace({size: scale * law.claim.args[1]}), local, depth)
                        yield found and [*found, law, *positive]
                    else:
                        yield (found := self._known(goal.replace({size: bound}), local, depth)) and [*found, law]


def _plus(first: Expr, second: Expr) -> Expr:
    return node("plus", first, second)


def _terms(array: Expr) -> list[Expr]:
    if array.op == "plus":
        return [term for part in array.args for term in _terms(part)]
    return _terms(array.args[1]) if array.op == "scale" else [array]
