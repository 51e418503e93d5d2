"""Moves that restate a goal: eliminating variables, removing Abs, factoring, substituting, comparing."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, islice

from certbound.formula import FUNCTIONS, ONE, ZERO, Expr, Relation, add, fresh_name, mul, num, pi, var
from certbound.prover.search.derived import Apply, Assume, Compare, Product
from certbound.prover.search.goal_features import (
    Move,
    difficulty,
    functions_in,
    high_powers_in,
    holds_on_samples,
    interval,
    terms,
)
from certbound.prover.search.sampling import midpoint, samples, signs, value_at
from certbound.prover.search.solving import roots
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.goals import Goal, Region, region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Addition, Cases, Substitute

_MOST_SUBSTITUTIONS = 10
_MOST_TURNS = 12


def settle_sign(where: Region, expr: Expr) -> Cases | None:
    """A case split that brings `expr` nearer to having one strict sign."""
    for factor in where.factors(expr)[1]:
        known = where.sign(factor.base)
        if abs(known) != POSITIVE and factor.base.free:
            return Cases((factor.opposite if known < 0 else factor.base) > 0)
    return None


def contradictions(goal: Goal) -> Iterator[Move]:
    """For a region that seems empty: refute one assumption from the others."""
    assumptions, tried = goal.region.assumptions, 0
    denied = [assumption for assumption in assumptions if goal == goal.region.goal(assumption.negated())]
    for assumption in dict.fromkeys([*denied, *reversed(assumptions)]):
        others = region((other for other in assumptions if other is not assumption), goal.region.integers)
        if samples(others, assumption.gap):
            if assumption in denied:
                yield Move(Assume(others.assumptions))
                return
            yield Move(Assume((*assumptions, assumption.negated())), cost=min(tried, 2))
            tried += 1


def contrapositions(goal: Goal) -> Iterator[Move]:
    """Assume that the goal fails, and refute an assumption that is harder to use than to prove."""
    where = goal.region
    if not goal.expr.free or goal.op == "==" or any(goal == where.goal(one.negated()) for one in where.assumptions):
        return
    linked = [relation for relation in where.assumptions if relation.free & goal.expr.free]
    hard = [relation for relation in linked if functions_in(relation.gap) or high_powers_in(relation.gap)]
    for assumption in sorted(hard, key=lambda relation: -relation.gap.size)[:2]:
        refuting = Move(Assume((*where.assumptions, goal.relation.negated(), assumption.negated())))
        is_easier = difficulty(where, goal.simple) == 0 or not samples(where, goal.expr)
        yield Move(Cases(goal.relation), int(not is_easier), then=(None, refuting))


def additions(goal: Goal) -> Iterator[Move]:
    """Take apart the sine or cosine of a sum or a multiple, if the formula also has another angle or none."""
    where = goal.region
    waves = [node for node in functions_in(goal.simple) if node.op in FUNCTIONS and FUNCTIONS[node.op].addition]
    angles = {node.args[0] for node in waves}
    for term in sorted(waves, key=lambda node: -node.size):
        ring = where.ring(term.args[0])
        top, bottom = ring.quotient(term.args[0])
        parts = [ring.factored(monomial * rest, bottom) for monomial, rest in ring.collected(top, lambda _: True)]
        smaller = [
            angle for angle in angles if (k := where.simplify(term.args[0] / angle)).op == "num" and 1 < k.label < 9
        ]
        if smaller or (len(parts) > 1 and (len(angles) > 1 or not all(part.free for part in parts) or goal.op == "==")):
            yield Move(Addition(term, min(smaller, key=str) if smaller else parts[0]))
            return


def turns(goal: Goal) -> Iterator[Move]:
    """Bring an angle that stays beyond the first turn one turn nearer to it."""
    points = samples(goal.region, goal.expr)
    for term in (node for node in functions_in(goal.simple) if node.op in ("sin", "cos")):
        for turn in (2 * pi, -2 * pi):
            share = term.args[0] / turn
            if signs(share - Fraction(3, 4), points) == {1} and signs(_MOST_TURNS - share, points) == {1}:
                yield Move(Addition(term, turn), cost=int(len(functions_in(goal.simple)) > 1))
                return


def _unsettled_part(where: Region, others: Region, gap: Expr) -> Expr:
    """A formula with the sign of `gap`, without the factors whose sign is strict throughout `others`."""
    coefficient, factors = where.factors(gap)
    parts = [num(1 if coefficient > 0 else -1)]
    for factor in factors:
        known = others.sign(factor.base)
        parts.append((num(known // POSITIVE) if abs(known) == POSITIVE else factor.base) ** num(factor.power))
    return where.simplify(mul(*parts))


def tidy(goal: Goal) -> Move | None:
    """Strip from each assumption the factors whose sign the others fix, and drop it if nothing is left."""
    kept = list(goal.region.assumptions)
    for assumption in goal.region.assumptions:
        place = kept.index(assumption)
        others = region(kept[:place] + kept[place + 1 :], goal.region.integers)
        shorter = _unsettled_part(goal.region, others, assumption.gap)
        if not shorter.free:
            del kept[place]
        elif shorter.free < assumption.free:
            kept[place] = Relation(shorter, assumption.op.replace("<", ">"), ZERO)
    return Move(Assume(tuple(kept))) if tuple(kept) != goal.region.assumptions else None


def eliminations(goal: Goal) -> Iterator[Move]:
    """A variable that the assumptions pin to one value."""
    where = goal.region
    points = samples(where, goal.expr)
    for name in sorted(where.free, key=lambda name: (name in where.integers, name not in goal.expr.free, name)):
        cuts = [
            cut
            for relation in where.assumptions
            if not relation.strict or name in where.integers
            for cut in roots(region(()), relation.gap, name)
        ]
        if name in where.integers:
            cuts += [num(midpoint(points[0][name]))]
        for cut in dict.fromkeys(cuts):
            if value_at(cut, points[0]) is not None and not signs(var(name) - cut, points):
                value = where.simplify(cut)
                is_log = not value.free and any(node.op == "log" for node in value.outer_subterms())
                known = [(where.goal(var(name).eq(value)), Move(Apply("exp", var(name), value)))] if is_log else []
                yield Move(Substitute(name, value), then=(tidy,), known=tuple(known))
                return


def _kink(where: Region, node: Expr) -> Cases | None:
    if node.op == "Abs" and node.free:
        return Cases(node.args[0] >= 0)
    if node.op == "pow" and node.args[1].free:
        return Cases(node.args[1] > 0) if node.args[0] is ZERO else settle_sign(where, node.args[0])
    if node.op in FUNCTIONS:
        bounds = (need for needs, _ in FUNCTIONS[node.op].pieces(*node.args) for need in needs if need.strict)
        if (edge := next((need for need in bounds if not where.shows(need)), None)) is not None:
            return Cases(edge)
    if node.op == "binomial":
        parts = (node.args[1], node.args[0] - node.args[1])
        return next((Cases(part >= 0) for part in parts if where.sign(part + 1) != POSITIVE), None)
    return None


def kinks(goal: Goal) -> Iterator[Move]:
    """Split where a term changes its formula."""
    splits = filter(None, (_kink(goal.region, node) for node in goal.simple.outer_subterms()))
    yield from map(Move, islice(splits, 1))


def products(goal: Goal) -> Iterator[Move]:
    """Take out the factors above the line that keep one sign."""
    where = goal.region
    factors = [factor for factor in where.factors(goal.simple)[1] if factor.base.free]
    above = [factor for factor in factors if factor.power > 0]
    below = [factor for factor in factors if factor.power < 0 and any(n.op == "log" for n in functions_in(factor.base))]
    has_logs_below = above and goal.op != "==" and any(abs(where.sign(factor.base)) == POSITIVE for factor in below)
    if len(above) < 2 and not any(factor.power > 1 for factor in above) and not has_logs_below:
        return
    hardest = max(above, key=lambda factor: (factor.power % 2 == 1, difficulty(where, factor.base), factor.base.size))
    if goal.op == "==":
        for factor in above:
            if holds_on_samples(where, factor.base.eq(0)):
                yield Move(Product(where.simplify(goal.simple / factor.base), factor.base))
        return
    points = samples(where, goal.expr)
    observed = signs(hardest.base, points)
    if len(observed) < 2:
        rest = hardest.opposite if -1 in observed else hardest.base
        yield Move(Product(where.simplify(goal.simple / rest), rest))
        return
    for factor in factors:
        if factor is not hardest and factor.power % 2 == 1 and len(signs(factor.base, points)) == 2:
            yield Move(Cases(factor.base >= 0))
            return


def two_sides(goal: Goal) -> Iterator[Move]:
    """An equation as two inequalities, and "not equal" as one."""
    where, expr = goal.region, goal.simple
    if goal.op == "==":
        yield Move(Assume((*where.assumptions, expr >= 0, expr <= 0)), cost=1)
    elif len(observed := signs(expr, samples(where, expr))) == 1:
        yield Move(Assume((*where.assumptions, expr > 0 if 1 in observed else expr < 0)))
    elif cuts := [relation for relation in where.assumptions if relation.op == "!="]:
        yield from (Move(Cases(cut.gap > 0)) for cut in cuts if not where.sign(cut.gap))


def _essential(where: Region, expr: Expr) -> frozenset[str]:
    return frozenset().union(
        *(f.base.free for f in where.factors(expr)[1] if functions_in(f.base) and f.base.op != "exp")
    )


def substitution(goal: Goal, name: str, new: str, meaning: Expr) -> Substitute | None:
    """The change from `name` to `new` = `meaning`, if it can be undone."""
    where = goal.region
    points = samples(where, add(goal.expr, meaning))
    for value in roots(where.given(var(new).eq(meaning)), meaning - var(new), name):
        unfolded = value.subs({new: meaning})
        if (
            points
            and value_at(unfolded, points[len(points) // 2]) is not None
            and not signs(unfolded - var(name), points)
        ):
            return Substitute(name, value, new, meaning)
    return None


def substitutions(goal: Goal) -> Iterator[Move]:
    """Name a combination of variables, if the sign then depends on fewer of them."""
    where, before = goal.region, _essential(goal.region, goal.simple)
    if len(before) < 2:
        return
    arguments = [node.args[0] for node in functions_in(goal.expr) if len(node.args[0].free) > 1 and not node.binds]
    pairs = [(var(a), var(b)) for a, b in combinations(sorted(before), 2)]
    meanings = [*arguments, *(mix for a, b in pairs for mix in (a / b, a - b, a * b))]
    new = "u" if "u" not in goal.free | where.integers else fresh_name("u", goal.free | where.integers)
    for meaning in list(dict.fromkeys(meanings))[:_MOST_SUBSTITUTIONS]:
        for name in sorted(meaning.free & before, key=lambda name: name in where.integers)[:2]:
            if rule := substitution(goal, name, new, meaning):
                with suppress(Unproved):
                    after = rule.premises(goal)[-1]
                    if len(_essential(after.region, after.simple)) < len(before):
                        yield Move(rule, then=(tidy,))
                        return
                    if meaning in arguments:
                        yield Move(rule, cost=2, then=(tidy,))
                break


def comparisons(goal: Goal) -> Iterator[Move]:
    """Trade a function for a bound on it: one that is assumed, or a tangent line."""
    where = goal.region
    assumed = [relation for relation in where.assumptions if functions_in(relation.gap) and relation.op != "!="]
    tangents = [
        fact
        for node in dict.fromkeys([*functions_in(goal.simple), *functions_in(goal.expr)])
        if node.op in FUNCTIONS and len(node.args) == 1
        for fact in FUNCTIONS[node.op].tangents(node, node.args[0])
        if fact.op != "=="
    ]
    tried: set[Expr] = set()
    for fact in [*reversed(assumed), *tangents]:
        ours = {term.functions: term.coefficient for term in terms(where, goal.simple, goal.free)}
        for term in terms(where, fact.gap, goal.free):
            if term.functions is not ONE and term.functions in ours:
                weight = ours[term.functions] / term.coefficient
                if not (
                    holds_on_samples(where, weight * fact.gap >= 0)
                    and holds_on_samples(where, goal.simple >= weight * fact.gap)
                ):
                    continue
                smaller = where.simplify(goal.simple - weight * fact.gap)
                if smaller.free and smaller not in tried:
                    tried.add(smaller)
                    easier = difficulty(where, smaller) < difficulty(where, goal.simple)
                    strict_first = goal.op == ">" and not holds_on_samples(where, smaller > 0)
                    yield Move(Compare(smaller, strict_first), cost=0 if easier else 2)


def bystanders(goal: Goal) -> Iterator[Move]:
    """Forget a variable that only the assumptions mention, keeping that its ends are in order."""
    for name in sorted(goal.region.free - goal.expr.free)[:1]:
        span = interval(goal, name)
        order = [span.lower < span.upper, span.lower <= span.upper]
        finite = not is_infinite(span.lower) and not is_infinite(span.upper) and order[0].free
        implied = [relation for relation in order if finite and goal.region.goal(relation).is_evident()][:1]
        yield Move(Assume((*goal.region.without(name).assumptions, *implied)))
