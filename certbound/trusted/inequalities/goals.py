"""What is to be proved: the sign of a formula throughout a region."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakValueDictionary

import z3

from certbound.trusted.formulas.balls import Undecided, Undefined, enclose, precision
from certbound.trusted.formulas.domain import domain_conditions, is_infinite, open_binder
from certbound.trusted.formulas.expr import COMPARISONS, ZERO, Expr, Relation
from certbound.trusted.formulas.functions import exp
from certbound.trusted.formulas.grammar import has_stray_infinity
from certbound.trusted.inequalities.algebra import NONNEGATIVE, POSITIVE, UNKNOWN, Algebra
from certbound.trusted.inequalities.ring import Unproved, is_arithmetic, require
from certbound.trusted.inequalities.z3_problem import Effort, Problem

CONVERGES = "converges"
GLANCE = Effort(steps=15_000)
SIGNS = {">": POSITIVE, ">=": NONNEGATIVE, "<": -POSITIVE, "<=": -NONNEGATIVE}


@dataclass(frozen=True)
class Sequent:
    """A goal as inert data: `expr op 0` wherever the assumptions hold."""

    assumptions: tuple[Relation, ...]
    integers: frozenset[str]
    expr: Expr
    op: str

    @property
    def relation(self) -> Relation:
        return Relation(self.expr, self.op, ZERO)


@lru_cache(maxsize=8192)
def is_algebraic(expr: Expr) -> bool:
    """Whether the variables occur only in arithmetic, roots, Abs, Min and Max."""
    return all(
        is_arithmetic(node) or node.op in ("var", "Abs", "Min", "Max") or (node.op == "pow" and not node.args[1].free)
        for node in expr.outer_subterms()
        if node.free
    )


class Region(Algebra):
    """The points at which every assumption is defined and true, and the named integers are whole."""

    def __init__(self, session: Session, assumptions: tuple[Relation, ...], integers: frozenset[str]) -> None:
        super().__init__(integers)
        self.session, self.assumptions = session, assumptions
        self.free: frozenset[str] = frozenset().union(*(relation.free for relation in assumptions))
        self._signs = {
            relation.gap: POSITIVE for relation in assumptions if relation.strict and relation.gap.op == "var"
        }

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return region, (self.assumptions, self.integers)

    def given(self, *relations: Relation) -> Region:
        return region((*self.assumptions, *relations), self.integers)

    def without(self, name: str) -> Region:
        """What is assumed of the other variables."""
        return region((relation for relation in self.assumptions if name not in relation.free), self.integers - {name})

    def relevant(self, names: frozenset[str], among: Iterable[Relation]) -> list[Relation]:
        """The relations that are linked to `names` through shared variables."""
        among = list(among)
        while True:
            found = [relation for relation in among if relation.free & names]
            linked = names.union(*(relation.free for relation in found))
            if linked == names:
                return found
            names = linked

    def sign(self, expr: Expr) -> int:
        if expr not in self._signs:
            self._signs[expr] = UNKNOWN  # a question that comes up again while it is being answered stays open
            try:
                self._signs[expr] = super().sign(expr) or self._find_sign(expr)
            except (Unproved, Undecided, Undefined):
                return UNKNOWN
        return self._signs[expr]

    def _find_sign(self, expr: Expr) -> int:
        if (simple := self.simplify(expr)) is not expr and simple.size <= expr.size:
            return self.sign(simple)
        if not simple.free:
            ball = enclose(simple, bits=64 if any(node.binds for node in simple.subterms()) else 256)
            return POSITIVE if ball > 0 else -POSITIVE if ball < 0 else UNKNOWN
        if known := self._strict_sign_of_factors(simple):
            return known
        # Assumptions are rewritten without the help of signs, or each would wait on the others.
        functions = {node for node in simple.outer_subterms() if not is_algebraic(node)}
        usable = [r for r in self.assumptions if is_algebraic(r.gap) or functions.intersection(r.gap.outer_subterms())]
        if known := self.session.sign(tuple(self.relevant(simple.free, usable)), self.integers, simple):
            return known
        if sum(node.op == "log" for node in simple.outer_subterms()) > 1:  # log(a) + log(b) has the sign of a*b - 1
            product = self.simplify(exp(simple) - 1)
            return self.sign(product) if is_algebraic(product) else UNKNOWN
        return UNKNOWN

    def _strict_sign_of_factors(self, expr: Expr) -> int:
        if expr.op in ("pow", "sqrt"):
            return POSITIVE if self.sign(expr.args[0]) == POSITIVE else UNKNOWN
        if expr.op not in ("mul", "div", "neg") or any(abs(self.sign(factor)) != POSITIVE for factor in expr.args):
            return UNKNOWN
        negatives = sum(self.sign(factor) < 0 for factor in expr.args) + (expr.op == "neg")
        return -POSITIVE if negatives % 2 else POSITIVE

    def goal(self, relation: Relation) -> Goal:
        return Goal(self, relation.gap, relation.op.replace("<", ">"))

    def inside(self, total: Expr, taken: frozenset[str]) -> tuple[str, Expr, Region]:
        """For a Sum or an Integral: a new name for its variable, its body, and the region over which that runs."""
        require(total.op in ("Sum", "Integral"), "that is neither a sum nor an integral")
        name, body, span = open_binder(total, taken | self.free | self.integers)
        return name, body, region((*self.assumptions, *span), self.integers | ({name} if total.op == "Sum" else set()))

    def defines(self, *formulas: Expr) -> list[Goal]:
        """Goals which together show that the formulas are defined throughout the region."""
        goals = []
        for formula in formulas:
            require(not has_stray_infinity(formula), "an infinity is out of place")
            for need in domain_conditions(formula, self.integers, self.free | self.integers):
                goals.append(region((*self.assumptions, *need.given), self.integers | need.indices).goal(need.relation))
            totals = [node for node in formula.subterms() if node.op == "Integral" or any(map(is_infinite, node.args))]
            bodies = [node.args[0] for node in formula.subterms() if node.binds]
            is_nested = any(inner in totals for body in bodies for inner in body.subterms())
            require(not is_nested, "the convergence of a sum or an integral inside another is not checked")
            goals += [Goal(self, total, CONVERGES) for total in totals if total.binds]
        return list(dict.fromkeys(goals))

    def establishes(self, relation: Relation) -> list[Goal]:
        """Goals which together show that the relation is defined and true throughout the region."""
        return [*self.defines(relation.gap), self.goal(relation)]


class Session:
    """All that one search or one check remembers, and its dealings with z3. Sessions share no regions."""

    def __init__(self) -> None:
        self.regions: MutableMapping[tuple[tuple[Relation, ...], frozenset[str]], Region] = {}
        self.plain_algebra = lru_cache(maxsize=16)(Algebra)  # knows the integers, and no signs

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Within this, `region` gives this session's regions."""
        token = _session.set(self)
        try:
            yield
        finally:
            _session.reset(token)
            self.regions.clear()

    def excludes(self, problem: Problem, relations: Iterable[Relation], effort: Effort) -> bool:
        """Whether z3 shows that no point satisfies the relations."""
        with precision(64):  # for its lock: z3's context serves one thread at a time
            return bool(problem.solver(relations, effort).check() == z3.unsat)

    def sign(self, given: tuple[Relation, ...], integers: frozenset[str], expr: Expr) -> int:
        """The sign of `expr` wherever it is defined and the relations hold, if z3 sees it at a glance."""
        problem = Problem(self.plain_algebra(integers), [*given, expr.eq(0)])
        for side, violation in ((1, expr < 0), (-1, expr > 0)):
            if self.excludes(problem, [*given, violation], GLANCE):
                return side * (POSITIVE if self.excludes(problem, [*given, expr.eq(0)], GLANCE) else NONNEGATIVE)
        return UNKNOWN


_STANDING = Session()
_STANDING.regions = WeakValueDictionary()
_session = ContextVar("session", default=_STANDING)


def region(assumptions: Iterable[Relation], integers: Iterable[str] = ()) -> Region:
    session, key = _session.get(), (tuple(dict.fromkeys(assumptions)), frozenset(integers))
    return session.regions.get(key) or session.regions.setdefault(key, Region(session, *key))


@dataclass(frozen=True)
class Goal:
    """`expr op 0` at each point of the region at which `expr` is defined, with the limits of its totals in order."""

    region: Region
    expr: Expr
    op: str  # ">=", ">", "==", "!=" or CONVERGES

    @property
    def relation(self) -> Relation:
        return Relation(self.expr, self.op, ZERO)

    @property
    def sequent(self) -> Sequent:
        return Sequent(self.region.assumptions, self.region.integers, self.expr, self.op)

    @property
    def simple(self) -> Expr:
        return self.region.simplify(self.expr)

    @property
    def free(self) -> frozenset[str]:
        return self.expr.free | self.region.free

    def is_evident(self) -> bool:
        """Whether the goal needs no proof of its own: it is assumed, or the session knows its sign."""
        if self.op == CONVERGES:
            return False
        if any(self.region.goal(assumption) == self for assumption in self.region.assumptions):
            return True
        try:
            if self.simple.op == "num":
                return bool(COMPARISONS[self.op](self.simple.label, 0))
        except Unproved:
            return False
        accepted = {">=": (NONNEGATIVE, POSITIVE), ">": (POSITIVE,), "!=": (POSITIVE, -POSITIVE)}.get(self.op, ())
        return bool(accepted) and self.region.sign(self.simple) in accepted
