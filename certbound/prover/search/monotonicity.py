"""Moves that follow one variable: monotonicity from an anchor, concavity and induction."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations, pairwise, permutations

from certbound.formula import ONE, Expr, NotDifferentiable, add, derivative, mul, num, oo, var
from certbound.prover.search.derived import Product
from certbound.prover.search.goal_features import (
    Move,
    difficulty,
    functions_in,
    interval,
    is_plausible,
    moving_part,
    singular_end,
    terms,
)
from certbound.prover.search.rewriting import settle_sign
from certbound.prover.search.sampling import Numbers, samples, sign_of, signs, value_at
from certbound.prover.search.solving import roots
from certbound.trusted.formulas.domain import is_infinite, is_integer
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.calculus_rules import Concave, End, Induction, Monotone
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Cases
from certbound.trusted.inequalities.sum_rules import Divide

_MOST_FORMS = 5
_MOST_VARIABLES = 5
_PLAIN_ANCHOR = 30
_LARGEST_SLOPE = 300
_LONGEST_STRIDE = 8


@dataclass(frozen=True)
class Form:
    """The goal's formula divided by `divisor`, and its rate of change in `name`."""

    name: str
    divisor: Expr
    expr: Expr
    rate: Expr
    stepwise: bool
    difficulty: int


def divisors(where: Region, expr: Expr, name: str) -> list[Expr]:
    """What to divide by so that differentiating removes a term."""
    parts = terms(where, expr, frozenset([name]))[:_MOST_FORMS]
    if len(parts) == 1 and parts[0].functions is ONE:
        return [ONE]
    found = [ONE, *(moving_part(where, term.coefficient * term.nonvanishing, name) for term in parts)]
    found += [term.nonvanishing for term in parts] if len(parts) <= 3 else []
    return list(dict.fromkeys(found))


def _growing_sums(where: Region, expr: Expr, name: str) -> dict[Expr, int]:
    """The sums that only gain terms as `name` goes up by 1, and how many."""
    found = {}
    for node in expr.outer_subterms():
        if node.op == "Sum" and name not in node.with_args(*node.args[:2], ONE).free and node.args[2] is not oo:
            stride = where.simplify(node.args[2].subs({name: var(name) + 1}) - node.args[2])
            if stride.op == "num" and stride.label in range(1, _LONGEST_STRIDE):
                found[node] = int(stride.label)
    return found


def _successor(where: Region, expr: Expr, name: str) -> Expr:
    """`expr` at name + 1, with each growing sum written as the old sum plus its new terms."""
    step, longer = {name: var(name) + 1}, {}
    for total, stride in _growing_sums(where, expr, name).items():
        body, _, upper = total.args
        longer[total.subs(step)] = add(total, *(body.subs({str(total.binds): upper + i + 1}) for i in range(stride)))
    return expr.subs(step).replace(longer)


def _new_terms_apart(sums: list[Expr], name: str, step: Goal) -> Move | None:
    """The same for the step of an induction, by cutting each sum where it ended before."""
    for place, total in enumerate(sums):
        longer = step.region.simplify(total.subs({name: var(name) + 1}))
        if longer in step.simple.outer_subterms():
            return Move(Divide(longer, "==", total.args[2]), then=(partial(_new_terms_apart, sums[place + 1 :], name),))
    return None


def _rate(where: Region, expr: Expr, name: str) -> tuple[Expr, bool] | None:
    """The derivative, or for an integer in a factorial or a sum the difference; and whether it is that."""
    whole = name in where.integers
    factorials = [node.args[0] for node in expr.outer_subterms() if node.op == "factorial" and name in node.free]
    if not (whole and factorials and all(is_integer(argument, where.integers) for argument in factorials)):
        with suppress(NotDifferentiable):
            return derivative(expr, name), False
    return (_successor(where, expr, name) - expr, True) if whole else None


@lru_cache(maxsize=1024)
def forms(goal: Goal) -> list[Form]:
    where, found = goal.region, []
    points = samples(where, goal.expr)
    names = sorted({name for node in functions_in(goal.simple) for name in node.free}) or sorted(goal.simple.free)
    names += sorted(goal.simple.free - set(names))
    for name in names[:_MOST_VARIABLES]:
        for divisor in divisors(where, goal.simple, name):
            with suppress(Unproved):
                divisor = where.simplify(-divisor) if signs(divisor, points) == {-1} else divisor
                expr = where.simplify(goal.simple / divisor)
                if (found_rate := _rate(where, expr, name)) is None:
                    continue
                rate, stepwise = found_rate
                rate = where.simplify(rate)
                found.append(Form(name, divisor, expr, rate, stepwise, difficulty(where, rate)))
    return sorted(found, key=lambda f: (f.difficulty, len(signs(f.divisor, points)), f.divisor is not ONE, f.rate.size))


def _end(goal: Goal, form: Form, at: Expr) -> End:
    """By substitution where the formula has a value there, else as a limit."""
    if is_infinite(at) or form.stepwise:
        return End(at)
    value = form.expr.subs({form.name: at})
    return End(at, by_limit=any(value_at(value, point) is None for point in samples(goal.region, goal.expr)[:20]))


def _divided(goal: Goal, form: Form, move: Move, cost: int) -> Move | None:
    """`move` after the division, or first the case split that the division needs."""
    where = goal.region
    if form.divisor is ONE:
        return Move(move.rule, cost, move.then)
    if where.sign(form.divisor) == POSITIVE:
        return Move(Product(form.divisor, form.expr), cost, (move,))
    split = settle_sign(where, form.divisor)
    return Move(split, cost) if split else None


def _monotone(goal: Goal, form: Form, lower: Expr, upper: Expr, side: int) -> Move:
    low, high = (_end(goal, form, lower), End(upper)) if side > 0 else (End(lower), _end(goal, form, upper))
    rule = (Induction if form.stepwise else Monotone)(form.name, low, high, side)
    if goal.op == ">":
        with suppress(Unproved):
            start = rule.at_end(rule.frame(goal)[1], form.expr, side, ">")[-1]
            rule = replace(rule, strict_slope=not is_plausible(start))
    sums = list(_growing_sums(goal.region, form.expr, form.name)) if form.stepwise else []
    return Move(rule, then=(partial(_new_terms_apart, sums, form.name),) if sums else ())


def anchors(goal: Goal, form: Form) -> list[Expr]:
    """Values of the variable at which the rate may change sign."""
    where, name = goal.region, form.name
    others = [var(other) for other in sorted(goal.free - {name})]
    usual = [
        *(num(Fraction(halves, 2)) for halves in (0, 2, 1, -2)),
        *others,
        *(-other for other in others),
        *(1 - o for o in others),
    ]
    inner = [
        root
        for node in functions_in(goal.expr)
        if not node.binds
        for root in roots(where, node.args[0] - (node.op == "log") * 1, name)
    ]
    return list(dict.fromkeys([*roots(where, form.rate, name), *usual, *inner]))


def _points(goal: Goal, form: Form) -> list[Numbers]:
    """Samples at which the rate matters."""
    points, upper = samples(goal.region, goal.expr), interval(goal, form.name).upper
    if form.stepwise and not is_infinite(upper):
        return [point for point in points if sign_of(value_at(upper - var(form.name), point)) > 0]
    return points


@lru_cache(maxsize=4096)
def _rate_signs(goal: Goal, form: Form) -> set[int]:
    return signs(form.rate, _points(goal, form))


def _one_way(goal: Goal, form: Form) -> Iterator[Move]:
    if len(observed := _rate_signs(goal, form)) < 2:
        span = interval(goal, form.name)
        if (below := singular_end(goal, form.name)) is not None and (split := settle_sign(goal.region, below)):
            yield Move(split)
            return
        for side in observed or sorted((1, -1), key=lambda side: is_infinite(span.lower if side > 0 else span.upper)):
            yield _monotone(goal, form, span.lower, span.upper, side)


def _across_anchor(goal: Goal, form: Form) -> Iterator[Move]:
    """The rate changes sign once, at a value that has a formula."""
    if len(_rate_signs(goal, form)) == 1:
        return
    name, points, span = form.name, _points(goal, form), interval(goal, form.name)
    for anchor in anchors(goal, form):
        offset = var(name) - anchor
        if len(signs(offset, points)) == 2 and len(pattern := signs(form.rate * offset, points)) < 2:
            if all(map(is_plausible, goal.region.defines(anchor))):
                side = min(pattern, default=1)
                above = _monotone(goal, form, anchor, span.upper, side)
                below = _monotone(goal, form, span.lower, anchor, -side)
                yield Move(Cases(var(name) >= anchor), int(anchor.size > _PLAIN_ANCHOR), (above, below))
            return


def _level_points(goal: Goal, form: Form) -> list[Expr]:
    """Where the rate vanishes whatever the other variables. Higher derivatives and symmetry suggest more of them."""
    where, name, points = goal.region, form.name, samples(goal.region, goal.expr)[:12]
    found, slope = anchors(goal, form), form.rate
    with suppress(Unproved, NotDifferentiable):
        for _ in range(2):
            if slope.size >= _LARGEST_SLOPE:
                break
            slope = where.simplify(derivative(slope, name))
            found = [*found, *roots(where, slope, name)] if slope.size < _LARGEST_SLOPE else found

    def is_flat(at: Expr, point: Numbers) -> bool:
        place = value_at(at, point)
        rate = None if place is None else value_at(form.rate, {**point, name: place})
        return rate is not None and not sign_of(rate)

    def level(candidates: Iterable[Expr]) -> list[Expr]:
        flat = [at for at in dict.fromkeys(candidates) if all(is_flat(at, point) for point in points)]
        return [at for k, at in enumerate(flat) if all(signs(at - other, points) for other in flat[:k])]

    first = level(found)
    return level([*first, *(where.simplify(2 * a - b) for a, b in permutations(first[:3], 2))])


def _arched(name: str, goal: Goal) -> Move | None:
    """For a rate between two of its zeros, which cannot be monotone."""
    with suppress(Unproved, NotDifferentiable):
        rate = goal.region.simplify(derivative(goal.simple, name))
        return next(_concave(goal, Form(name, ONE, goal.simple, rate, False, 0)), None)
    return None


def _across_several(goal: Goal, form: Form) -> Iterator[Move]:
    """The rate changes sign at several values that have formulas, as when a claim is tight along two curves."""
    if form.stepwise or len(goal.simple.free) < 2 or len(_rate_signs(goal, form)) < 2:
        return
    name, points, span = form.name, _points(goal, form), interval(goal, form.name)
    inner = [at for at in _level_points(goal, form) if len(signs(var(name) - at, points)) == 2]
    if len(inner) < 2:
        return
    for a, b in combinations(inner, 2):
        if len(signs(a - b, points)) == 2:
            yield Move(settle_sign(goal.region, a - b) or Cases(a >= b))
            return
    inner = sorted(inner, key=lambda at: sum(1 in signs(at - other, points) for other in inner))
    if len(pattern := signs(mul(form.rate, *(var(name) - at for at in inner)), points)) != 1:
        return
    side = min(pattern)
    move = _monotone(goal, form, inner[-1], span.upper, side)
    for below, at in reversed(list(pairwise([span.lower, *inner]))):
        side = -side
        piece = _monotone(goal, form, below, at, side)
        piece = piece if below is span.lower else replace(piece, then=(partial(_arched, name),))
        move = Move(Cases(var(name) >= at), then=(move, piece))
    yield move


def _concave(goal: Goal, form: Form) -> Iterator[Move]:
    where, name = goal.region, form.name
    points, span = samples(where, goal.expr), interval(goal, name)
    if form.stepwise or len(_rate_signs(goal, form)) < 2:
        return
    for weight in divisors(where, form.rate, name):
        if len(observed := signs(weight, points)) == 1:
            weight = where.simplify(min(observed) * weight)
            if signs(derivative(form.rate / weight, name), points) == {-1}:
                rule = Concave(name, _end(goal, form, span.lower), _end(goal, form, span.upper), weight)
                yield from map(Move, [rule, replace(rule, strict_bend=True)] if goal.op == ">" else [rule])
                return


def _proposed(goal: Goal, *kinds: Callable[[Goal, Form], Iterator[Move]]) -> Iterator[Move]:
    now, tried = difficulty(goal.region, goal.simple), 0
    for propose in kinds:
        for form in forms(goal):
            # Differentiating a polynomial leads nowhere that z3 has not been, unless it removes a variable.
            progress = form.difficulty < now or (not form.difficulty and form.rate.free < goal.simple.free)
            with suppress(Unproved):
                for move in propose(goal, form):
                    if divided := _divided(goal, form, move, move.cost + (not progress) + (tried >= 2) + (tried >= 5)):
                        tried += progress
                        yield divided


def descents(goal: Goal) -> Iterator[Move]:
    return _proposed(goal, _one_way, _across_anchor)


def valleys(goal: Goal) -> Iterator[Move]:
    return _proposed(goal, _across_several)


def concavities(goal: Goal) -> Iterator[Move]:
    return _proposed(goal, _concave)


def chords(goal: Goal) -> Iterator[Move]:
    """A formula that vanishes at both ends of a variable's range cannot be monotone, and may well be concave."""
    points = samples(goal.region, goal.expr)[::9]
    for name in sorted({name for node in functions_in(goal.simple) for name in node.free} - goal.region.integers):
        span = interval(goal, name)
        if any(is_infinite(end) or functions_in(end) for end in (span.lower, span.upper)):
            continue
        values = (value_at(goal.expr.subs({name: at}), point) for at in (span.lower, span.upper) for point in points)
        if all(value is not None and not sign_of(value) for value in values):
            with suppress(NotDifferentiable):
                if signs(derivative(derivative(goal.simple, name), name), samples(goal.region, goal.expr)) == {-1}:
                    plain = Form(name, ONE, goal.simple, ONE, False, 0)
                    lower, upper = (_end(goal, plain, at) for at in (span.lower, span.upper))
                    yield Move(Concave(name, lower, upper, strict_bend=goal.op == ">"))
