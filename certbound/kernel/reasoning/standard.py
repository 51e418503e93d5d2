"""The standard facts that a step may use without naming them, under averages, sums and suprema too.

The search below this one already has Markov's inequality, the rules for suprema and telescoping sums.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations, product

from certbound.errors import ProofError
from certbound.kernel.lemmas import inequalities, vectors
from certbound.kernel.reasoning.matching import subterms
from certbound.kernel.reasoning.special import Special
from certbound.logic import Term, num
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract, body_of, fresh

_MOST_FACTS = 24
_CAUCHY_SCHWARZ = {"E": inequalities.cauchy_schwarz_of_average, "Sum": inequalities.cauchy_schwarz_of_sum}


class Standard(Special):
    _is_trying = False

    def by_standard_facts(self, goal: Term) -> Theorem | None:
        if self._is_trying or not _may_help([goal, *(each.conclusion for each in self.knowledge.reasons)]):
            return None
        trial = self.branch()
        trial._is_trying = True
        with trial.local(), suppress(ProofError):
            trial.know(
                *trial._bearing_on([goal, *(each.conclusion for each in self.knowledge.reasons)]), as_reasons=True
            )
            return trial.atomic(goal, [], (), quickly=True)
        return None

    def arithmetic(self, goal: Term, quickly: bool) -> Theorem:
        with self.local():
            if self._is_trying and not self._attempts:
                self.know(*self._bearing_on([goal]), as_reasons=True)
            return super().arithmetic(goal, quickly)

    def _bearing_on(self, formulas: list[Term]) -> list[Theorem]:
        parts = [*dict.fromkeys(part for each in formulas for part in subterms(plain(each)) if not part.loose)]
        instances = (*_convexity(parts), *_products(parts), *_norms(parts), *_unions(parts))
        found = []
        for lemma in islice({each.formula: each for each in instances}.values(), _MOST_FACTS):
            with suppress(ProofError):
                found.append(self.meet(lemma, quickly=True))
        return found


def _may_help(formulas: list[Term]) -> bool:
    """Whether there is a curve both inside a binder and outside one, two squares, a vector or a sum of chances."""
    parts = [part for each in formulas for part in subterms(plain(each))]
    bodies = {part: body_of(part.args[1]) for part in parts if part.op in ("E", "Sum")}
    inside = [body.op for body in bodies.values() if _is_curve(body)]
    outside = {part.op for part in parts if _is_curve(part) and part.args[0] in bodies}
    has_chances = any(body.op == "E" and body_of(body.args[1]).op == "If" for body in bodies.values())
    has_squares = inside.count("pow") > 1 or any(_squares_a_factor(*pair) for pair in permutations(bodies, 2))
    return bool(outside & {*inside}) or has_squares or has_chances or any(p.op == "inner" for p in parts)


def _is_curve(term: Term) -> bool:
    return term.op in inequalities.JENSEN and (term.op != "pow" or term.args[1] is num(2))


def _opened(binder: Term) -> tuple[Term, Term]:
    x = fresh(binder.args[1].sort.args[0], binder.args[1].hint or "x")
    return x, binder.args[1](x)


def _convexity(parts: list[Term]) -> Iterator[Theorem]:
    """Jensen's inequality and the triangle inequality, for a curve inside an average or a sum, or outside it."""
    for part in parts:
        if part.op in ("E", "Sum") and _is_curve(body_of(part.args[1])):
            x, body = _opened(part)
            yield from _through(body.op, part, abstract(x, body.args[0]))
        elif _is_curve(part) and part.args[0].op in ("E", "Sum"):
            yield from _through(part.op, part.args[0], part.args[0].args[1])


def _through(curve: str, binder: Term, function: Term) -> Iterator[Theorem]:
    if binder.op == "E":
        yield inequalities.JENSEN[curve](binder.args[0], function)
    elif curve == "Abs":
        yield inequalities.triangle_of_sum(binder.args[0], function)
    elif curve == "pow":
        yield inequalities.cauchy_schwarz_of_sum(binder.args[0], function, lambda i: 1)


def _products(parts: list[Term]) -> Iterator[Theorem]:
    """The Cauchy-Schwarz inequality, for two averages or sums of squares, or for one and a product."""
    squares = []
    for part in (each for each in parts if each.op in ("E", "Sum")):
        x, body = _opened(part)
        if body.op == "pow" and _is_curve(body):
            squares.append((part, abstract(x, body.args[0])))
        elif body.op == "mul" and any(_squares_a_factor(each, part) for each in parts):
            yield _CAUCHY_SCHWARZ[part.op](part.args[0], *(abstract(x, factor) for factor in body.args))
    for (first, f), (second, g) in combinations(squares, 2):
        if first.op == second.op and normal(first.args[0]) is normal(second.args[0]):
            yield _CAUCHY_SCHWARZ[first.op](first.args[0], f, g)


def _squares_a_factor(square: Term, mixed: Term) -> bool:
    """Whether these are like E(f**2) and E(f*g)."""
    if square.op != mixed.op or square.args[0] is not mixed.args[0]:
        return False
    body, other = body_of(square.args[1]), body_of(mixed.args[1])
    return body.op == "pow" and _is_curve(body) and other.op == "mul" and body.args[0] in other.args


def _norms(parts: list[Term]) -> Iterator[Theorem]:
    products = [part.args for part in parts if part.op == "inner"]
    yield from (vectors.cauchy_schwarz(u, v) for u, v in products if u is not v)
    measured = [u for u, v in products if u is v]
    yield from (vectors.norm_scaled(*u.args) for u in measured if u.op == "scaled")
    yield from (vectors.triangle(*u.args) for u in measured if u.op == "add")
    yield from (vectors.triangle(v, u - v) for u, v in permutations(measured[:3], 2) if u.sort == v.sort)


def _event(term: Term) -> Term | None:
    """What `term` is the probability of."""
    if term.op != "E":
        return None
    x, body = _opened(term)
    return abstract(x, body.args[0]) if body.op == "If" and body.args[1:] == (num(1), num(0)) else None


def _unions(parts: list[Term]) -> Iterator[Theorem]:
    for total, chance in product((part for part in parts if part.op == "Sum"), parts):
        i, term = _opened(total)
        each, whole = _event(term), _event(chance)
        if each is not None and whole is not None and normal(term.args[0]) is normal(chance.args[0]):
            yield inequalities.union_of_events(chance.args[0], total.args[0], abstract(i, each), whole)
