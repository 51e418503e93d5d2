"""Moves that give a term a name and forget most of what it was: high powers, inverse functions and roundings."""

from collections.abc import Iterable, Iterator
from itertools import permutations

from certbound.formula import FUNCTIONS, ONE, ZERO, Expr, Max, Relation, fresh_name, num
from certbound.prover.search.derived import Apply, Assume, Generalize
from certbound.prover.search.goal_features import Move, high_powers_in, holds_on_samples, written_sides
from certbound.prover.search.sampling import samples, signs
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.goals import Goal, Region, is_algebraic
from certbound.trusted.inequalities.rules import Cases, Powers

_MOST_POWERS = 5
_LARGEST_PLAIN_NUMBER = 10
_NAMED_BY_FACTS = ("asin", "atan", "lambertw", "floor", "ceiling")


def named(goal: Goal, terms: Iterable[Expr], stem: str = "u") -> tuple[tuple[Expr, str], ...]:
    taken, names = set(goal.free | goal.region.integers), []
    for term in terms:
        names.append((term, fresh_name(stem, taken) if stem in taken else stem))
        taken.add(names[-1][1])
    return tuple(names)


def _order(where: Region, low: Expr, p: Expr, high: Expr, q: Expr) -> tuple[Relation, Powers] | None:
    """The comparison of `low**p` with `high**q`, if their bases and exponents seem to settle it."""
    tilt = (high - 1) * (q - p)
    is_whole = p is q and p.op == "num" and p.label % 1 == 0
    lead = high**2 - low**2 if is_whole and p.label % 2 == 0 else high - low
    needs = [lead >= 0, p > 0, *([] if is_whole else [low >= 0, tilt >= 0, q > 0])]
    if not all(holds_on_samples(where, need) for need in needs):
        return None
    by_bases = holds_on_samples(where, lead > 0)
    by_exponents = not by_bases and all(holds_on_samples(where, need) for need in (tilt > 0, high > 0))
    rule = Powers(low, p, high, q, strict_bases=not by_exponents)
    small, large = rule.sides
    return large > small if by_bases or by_exponents else large >= small, rule


def _by_their_order(goal: Goal, powers: list[Expr]) -> Move:
    """Keep of the powers only how they compare with each other, with 0 and with 1."""
    pairs = [(*a.args, *b.args) for a, b in permutations(powers, 2)]
    for base, exponent in (power.args for power in powers):
        pairs += [(ZERO, exponent, base, exponent), (ONE, exponent, base, exponent), (base, exponent, ONE, exponent)]
    orders = dict(filter(None, (_order(goal.region, *pair) for pair in pairs)))
    steps = {goal.region.goal(lemma): Move(rule) for lemma, rule in orders.items()}
    return Move(Generalize(named(goal, powers), tuple(orders)), known=tuple(steps.items()))


def _is_product_of_powers(expr: Expr) -> bool:
    return all(map(_is_product_of_powers, expr.args)) if expr.op in ("mul", "div") else expr.op != "add"


def high_powers(goal: Goal) -> Iterator[Move]:
    """These are proposed before anything is multiplied out."""
    where, powers = goal.region, high_powers_in(goal.expr)
    if not 0 < len(powers) <= _MOST_POWERS or goal.op not in (">=", ">"):
        return
    yield _by_their_order(goal, powers)
    sides = written_sides(goal.expr)
    if sides and all(map(_is_product_of_powers, sides)):
        for base in (power.args[0] for power in powers if where.sign(power.args[0]) != POSITIVE):
            yield Move(Cases(base > 0))
            break
        else:
            yield Move(Apply("log", *sides))
    top = max((power.args[1] for power in powers), key=lambda exponent: exponent.label)
    near = [node for node in goal.expr.outer_subterms() if node.op == "num" and 0 < abs(node.label - top.label) <= 2]
    if {power.args[1] for power in powers} <= {top, *near}:  # then the claim may hold for every exponent
        near = near if top.label > _LARGEST_PLAIN_NUMBER else []
        lemmas = (top > num(2), *(node.eq(top + num(node.label - top.label)) for node in near))
        yield Move(Generalize(named(goal, [top, *near], "k"), lemmas), cost=int(top.label < 40))
    for base in (power.args[0] for power in powers):
        if len(signs(base, samples(where, goal.expr))) == 2:
            yield Move(Cases(base >= 0), cost=1)


def variable_powers(goal: Goal) -> Iterator[Move]:
    powers = [node for node in goal.expr.outer_subterms() if node.op == "pow" and node.args[1].free]
    if 0 < len(powers) <= _MOST_POWERS and goal.op in (">=", ">"):
        move = _by_their_order(goal, powers)
        yield Move(move.rule, 1, known=move.known)


def implicit_functions(goal: Goal) -> Iterator[Move]:
    """Name a value that only an equation determines, away from the edges of the function's domain."""
    formulas = [goal.simple, *(goal.region.simplify(relation.gap) for relation in goal.region.assumptions)]
    for term in (node for formula in formulas for node in formula.outer_subterms() if node.op in FUNCTIONS):
        entry = FUNCTIONS[term.op]
        if term.free and entry.implicit(term, *term.args):
            edges = [need for need in entry.smooth(*term.args) if not goal.region.goal(need).is_evident()]
            written = [n for n in goal.expr.outer_subterms() if n.op == term.op and goal.region.simplify(n) is term]
            yield Move(Cases(edges[0]) if edges else Generalize(named(goal, written[:1] or [term])))
            return


def inverse_functions(goal: Goal) -> Iterator[Move]:
    """Name the value of an inverse function or a rounding, and keep what the table says of it."""
    terms = [node for node in goal.expr.outer_subterms() if node.op in _NAMED_BY_FACTS and node.free]
    for term in terms[:2]:
        entry = FUNCTIONS[term.op]
        facts = [*entry.facts(term, *term.args), *entry.tangents(term, *term.args)[:1]]
        lemmas = tuple(fact for fact in facts if isinstance(fact, Relation))
        yield Move(Generalize(named(goal, [term]), lemmas), cost=int(term.op in ("asin", "atan")))


def _pinsker_bounds(q: Expr, p: Expr) -> list[Expr]:
    """Lower bounds on kl(q, p): Pinsker's, its form for small means, and Bernstein's."""
    return [2 * (q - p) ** 2, (q - p) ** 2 / (2 * Max(p, q)), (q - p) ** 2 / (2 * p * (1 - p) + 2 * abs(q - p) / 3)]


def assumed_divergences(goal: Goal) -> Iterator[Move]:
    """Keep of a divergence that is assumed to be small only one bound on it, which is proved afresh."""
    where = goal.region
    found = [node for one in where.assumptions for node in one.gap.outer_subterms() if node.op == "kl" and node.free]
    for term in found[:1] if is_algebraic(goal.expr) else ():
        own = Assume(tuple(one for one in where.assumptions if one.free <= term.free and is_algebraic(one.gap)))
        for bound in _pinsker_bounds(*term.args):
            lemma = term >= bound
            yield Move(Generalize(named(goal, [term]), (lemma,)), known=((where.goal(lemma), Move(own)),))
