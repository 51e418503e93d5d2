"""The derived rules of logic and algebra. Most are an instance of a general goal, or of a law that z3 proves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from certbound.formula import FUNCTIONS, ZERO, Expr, Relation, exp, var
from certbound.formula.functions import call
from certbound.prover.search.outlines import Derived, Outline, outline_of
from certbound.trusted.inequalities.goals import Goal, Region
from certbound.trusted.inequalities.rules import Arithmetic, Cases, Instance
from certbound.trusted.inequalities.z3_problem import Effort

# The variables of the laws, by which narration knows them.
FACTOR, REST, WHOLE, LARGER, SMALLER = map(var, ("factor_", "rest_", "whole_", "larger_", "smaller_"))

_FOR_A_LAW = Effort(20_000)
_MOST_PAIRS = 6
_HIGHEST_PRODUCT_DEGREE = 12


def _by_law(
    goal: Goal,
    assumptions: Sequence[Relation],
    conclusion: Expr,
    values: Mapping[Expr, Expr],
    compared: tuple[tuple[Expr, Expr], ...] = (),
) -> Outline:
    """The search spends no time on the law itself, which only the checker proves."""
    named = tuple((variable.label, value) for variable, value in values.items())
    outline = outline_of(Instance(tuple(assumptions), conclusion, named), goal)
    return outline.continued(Outline(outline.open_goals[-1], Arithmetic(_FOR_A_LAW, compared)))


@dataclass(frozen=True)
class Assume(Derived):
    """Go on under these assumptions, each of which is an old one or is proved first."""

    assumptions: tuple[Relation, ...]

    def outline(self, goal: Goal) -> Outline:
        return outline_of(Instance(self.assumptions, goal.expr), goal)


@dataclass(frozen=True)
class Generalize(Derived):
    """Replace terms by new variables, of which only the lemmas and what determines each term are kept."""

    names: tuple[tuple[Expr, str], ...]
    lemmas: tuple[Relation, ...] = ()

    def outline(self, goal: Goal) -> Outline:
        new = {term: var(name) for term, name in self.names}
        facts = (fact for term in new if term.op in FUNCTIONS for fact in FUNCTIONS[term.op].implicit(term, *term.args))
        known = tuple(
            one.map(lambda side: side.replace(new)) for one in (*goal.region.assumptions, *self.lemmas, *facts)
        )
        values = tuple((name, term) for term, name in self.names)
        return outline_of(Instance(known, goal.expr.replace(new), values), goal)


@dataclass(frozen=True)
class Symmetry(Derived):
    """The relation may be assumed: a change of variables takes every other point to one with the same value."""

    relation: Relation
    values: tuple[tuple[str, Expr], ...]

    def outline(self, goal: Goal) -> Outline:
        cases = outline_of(Cases(self.relation), goal)
        inside, outside = cases.open_goals[-2:]
        return cases.continued(outline_of(Instance(inside.region.assumptions, goal.expr, self.values), outside))


@dataclass(frozen=True)
class Product(Derived):
    """The formula is `factor * rest`."""

    factor: Expr
    rest: Expr

    def outline(self, goal: Goal) -> Outline:
        signs = [Relation(part, goal.op, ZERO) for part in ([REST] if goal.op == "==" else [FACTOR, REST])]
        return _by_law(goal, signs, FACTOR * REST, {FACTOR: self.factor, REST: self.rest})


@dataclass(frozen=True)
class Compare(Derived):
    """The formula is at least `smaller`. For a strict goal, `strict_first` says which of the two steps is strict."""

    smaller: Expr
    strict_first: bool = False
    applies_to = (">=", ">")

    def outline(self, goal: Goal) -> Outline:
        first, second = (goal.op, ">=") if self.strict_first else (">=", goal.op)
        steps = [Relation(WHOLE, first, SMALLER), Relation(SMALLER, second, ZERO)]
        return _by_law(goal, steps, WHOLE, {WHOLE: goal.expr, SMALLER: self.smaller})


@dataclass(frozen=True)
class Apply(Derived):
    """The formula is `larger - smaller`; compare their images under an increasing function, or their squares."""

    function: str
    larger: Expr
    smaller: Expr

    def outline(self, goal: Goal) -> Outline:
        values = {LARGER: self.larger, SMALLER: self.smaller}
        if self.function == "square":
            images = Relation(LARGER**2, goal.op, SMALLER**2)
            signs = [LARGER >= 0, SMALLER >= 0] if goal.op == "==" else [LARGER >= 0]
            outline = _by_law(goal, [*signs, images], LARGER - SMALLER, values)
        else:
            images = Relation(call(self.function, LARGER), goal.op, call(self.function, SMALLER))
            outline = _by_law(goal, [images], LARGER - SMALLER, values, ((images.left, images.right),))
        main = goal.region.goal(images.map(lambda side: side.replace(values)))
        return outline.continued(outline_of(Instance(main.region.assumptions, main.simple), main))


def _is_log_of_a_product(where: Region, side: Expr) -> bool:
    """Whether `side` combines logarithms, and its exponential is a quotient of low degree."""
    if not any(node.op == "log" and node.free for node in side.outer_subterms()):
        return False
    ring = where.ring(exp(side))
    if any(generator.atom.op == "exp" and generator.atom.depth > 2 for generator in ring.generators):
        return False
    return max(poly.total_degree() for poly in ring.quotient(exp(side))) <= _HIGHEST_PRODUCT_DEGREE


@dataclass(frozen=True)
class Tangents(Derived):
    """z3, told of the functions' tangents and of the order among their values."""

    steps: int
    linearize: bool = False

    def outline(self, goal: Goal) -> Outline:
        where = goal.region
        sides = [relation.gap for relation in (*where.assumptions, goal.relation.negated())]
        simple = [where.simplify(side) for side in sides]
        nodes = dict.fromkeys(node for formula in (*simple, *sides) for node in formula.outer_subterms())
        monotone = [node for node in nodes if node.op in FUNCTIONS and FUNCTIONS[node.op].trend]
        pairs = [(a, b) for a, b in combinations(monotone, 2) if a.op == b.op and (a.free or b.free)][:_MOST_PAIRS]
        pairs += [(exp(side), exp(0)) for side in simple if _is_log_of_a_product(where, side)]
        return outline_of(Arithmetic(Effort(self.steps, True, self.linearize), tuple(pairs)), goal)
