"""What a proof of a step may assume. A theorem of the kernel counts only if it assumes nothing else."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import count
from typing import NamedTuple

from certbound.errors import ProofError
from certbound.formula import Expr, num, oo
from certbound.formula import var as symbol
from certbound.papers.reading.hypotheses import HYPOTHESES, Schema, require
from certbound.papers.reading.meaning import Meaning
from certbound.papers.terms import (
    OPENED,
    REAL_OPERATORS,
    at_most,
    atoms,
    body_at,
    conjunction,
    domain_size,
    equal,
    fixed_exponent,
    implies,
    is_bounded,
    node,
    over,
    proposition,
)
from certbound.trusted.formulas.domain import domain_conditions, rational_constant
from certbound.trusted.formulas.expr import COMPARISONS
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import All, Implies, plain
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.sorts import Real
from certbound.trusted.logic.terms import Term, abstract, body_of, make, var

EXISTENCE = "each expectation, sum and integral converges absolutely"


class Kind(IntEnum):
    """In the order in which a proof would rather use them."""

    LAW = 0
    FACT = 1
    CONDITION = 2
    VALUE = 3


class Ground(NamedTuple):
    kind: Kind
    about: str | int | Expr  # a hypothesis by name, a fact by its place in the list, a condition, or a term
    widened: frozenset[str] = frozenset()  # the variables of a fact that were given other values
    instance: Expr | None = None  # what the fact then says, and takes for granted of those values


class Known(NamedTuple):
    claim: Expr
    theorem: Theorem
    kind: Kind = Kind.LAW


class Closure(NamedTuple):
    """A formula that is said of every value of its opened variables, each within its domain."""

    formula: Term
    variables: list[tuple[Term, Term | None]]  # the outermost first, with the formula that puts it in its domain

    def assumed(self) -> Theorem:
        theorem = rules.assume(self.formula)
        for variable, is_member in self.variables:
            theorem = rules.specialise(theorem, variable)
            theorem = theorem if is_member is None else rules.apply(theorem, rules.assume(is_member))
        return theorem

    def proved(self, theorem: Theorem) -> Theorem:
        for variable, is_member in reversed(self.variables):
            theorem = rules.generalise(variable, theorem if is_member is None else rules.discharge(is_member, theorem))
        return theorem


class Grounds:
    def __init__(
        self,
        meaning: Meaning,
        facts: Mapping[int, tuple[Expr, frozenset[str]]],
        guards: Mapping[int, Sequence[Expr]] | None = None,
    ) -> None:
        """Each fact comes with the variables that it holds for all values of: for all that meet its `guards`."""
        self.meaning, self.facts, self._guards = meaning, facts, guards or {}
        self.domains: dict[str, Expr] = {}  # of the opened variables
        self._assumed: dict[Term, Ground] = {}
        self._stated: dict[Term, Expr] = {}  # the instances of the facts
        self._opened: dict[Term, Term | None] = {}
        self._serial = count()

    def opened(self, stem: str, domain: Expr | None = None) -> Expr:
        """A new variable for a proof to range over."""
        point = symbol(f"{stem.partition(OPENED)[0]}{OPENED}{next(self._serial)}")
        self._opened[var(point.label)] = None if domain is None else self.meaning.of(node("in", point, domain))
        if domain is not None:
            self.domains[point.label] = domain
        return point

    def closure(self, formula: Term) -> Closure:
        variables = []
        for variable, is_member in reversed(self._opened.items()):
            if variable in formula.free:
                formula = make("All", abstract(variable, formula if is_member is None else Implies(is_member, formula)))
                variables.append((variable, is_member))
        return Closure(formula, variables[::-1])

    def hypothesis(self, schema: Schema, *terms: Expr) -> Known:
        return self._known(schema(*terms), Ground(Kind.LAW, HYPOTHESES[schema]))

    def existence(self, formula: Term) -> Theorem:
        """That some averages exist, which no law contradicts if its outcomes are finitely many."""
        claim = plain(formula)
        while claim.op in ("All", "implies"):
            claim = body_of(claim.args[0]) if claim.op == "All" else claim.args[1]
        require(claim.op == "Integrable")
        return self._assume(formula, Ground(Kind.LAW, EXISTENCE))[0]

    def value(self, term: Expr) -> Theorem:
        """That a term has one. The result says so, unless the paper writes the term."""
        if (formula := self._has_value(term)) is None:
            raise ProofError("That term always has a value.")
        return self._assume(formula, Ground(Kind.VALUE, term))[0]

    def fact(self, place: int, values: Mapping[str, Expr]) -> Known:
        """To state a relation is also to say that its terms have values."""
        claim, general = self.facts[place]
        if not general >= values.keys():
            raise ProofError("The fact is not said to hold for all values.")
        claim = claim.subs(values)
        widened = frozenset(name for name, value in values.items() if value.op != "var" or value.label != name)
        guards = [guard.subs(values) for guard in self._guards.get(place, ()) if guard.free & widened]
        owed = [guard for guard in guards if self._can_be_shown(guard)]
        stated = implies(*owed, conjunction([claim, *needs_for_a_value(claim)]))
        instance = conjunction([stated, *(guard for guard in guards if guard not in owed)])
        known = self._known(stated, Ground(Kind.FACT, place, widened, instance))
        self._stated[self.closure(known.theorem.formula).formula] = claim
        return known

    def _can_be_shown(self, guard: Expr) -> bool:
        """Whether it is about a variable whose domain says if it holds. A bare ∑_i does not say whether i ≤ n."""
        subjects = guard.args[:1] if guard.op == "in" else atoms(guard)
        domains = [self.domains[x.label].op for x in subjects if x.op == "var" and x.label in self.domains]
        telling = ("range", "interval", "var" if guard.op == "in" else "such")
        return bool(domains) and all(op in telling for op in domains)

    def condition(self, claim: Expr) -> Known:
        """Anything, since the result will list it."""
        return self._known(claim, Ground(Kind.CONDITION, claim))

    def of(self, theorem: Theorem, claim: Expr) -> set[Ground]:
        """What the theorem rests on, if it says `claim`."""
        if type(theorem) is not Theorem or theorem.formula is not self.meaning.of(claim) or theorem.cited:
            raise ProofError("That proves another claim.")
        if not theorem.assumptions <= self._assumed.keys():
            raise ProofError("That proof assumes more than the paper and the hypotheses say.")
        values = {each for each in theorem.assumptions if self._assumed[each].kind == Kind.VALUE}
        written = [claim, *(self._stated[each] for each in theorem.assumptions & self._stated.keys())]
        given = {formula for term in written for formula in self._values_in(term)} if values else set()
        return {self._assumed[each] for each in theorem.assumptions if each not in values or normal(each) not in given}

    def _has_value(self, term: Expr) -> Term | None:
        match term.op, term.args:
            case "sup" | "inf", (_, _):
                return make("HasSup", *self.meaning.objective(term))
            case "argmax" | "argmin", (_, _):
                (f, where), best = self.meaning.objective(term), self.meaning.of(term)
                return where(best) & All(lambda x=Real: Implies(where(x), f(x) <= f(best)))
            case "total" | "totals" | "product", (_, domain) if is_bounded(domain):
                return self.meaning.of(equal(over(term, num(1)), domain_size(domain)))
            case "size" | "sqrt", (inside,):
                return self.meaning.of(at_most(num(0), term if term.op == "size" else inside))
        return None

    def _values_in(self, term: Expr) -> Iterator[Term]:
        """What it takes for the parts of `term` to have values, at each point of the binders above them."""
        for part in term.outer_subterms():
            if (formula := self._has_value(part)) is not None:
                yield normal(self.closure(formula).formula)
            if part.binds:
                yield from self._values_in(body_at(part, self.opened(part.binds, *part.args[1:2])))
                if part.op == "total" and (size := domain_size(part.args[1])).op == "size":
                    yield from self._values_in(size)

    def _known(self, claim: Expr, ground: Ground) -> Known:
        return Known(claim, *self._assume(self.meaning.of(claim), ground))

    def _assume(self, formula: Term, ground: Ground) -> tuple[Theorem, Kind]:
        closure = self.closure(formula)
        return closure.assumed(), self._assumed.setdefault(closure.formula, ground).kind


def needs_for_a_value(term: Expr) -> list[Expr]:
    """Outside binders, no denominator is 0 and no log or root is of a negative number."""
    if term.op not in REAL_OPERATORS:
        parts = term.args if term.op in COMPARISONS or term.op == "and" else ()
        return list(dict.fromkeys(need for part in parts for need in needs_for_a_value(part)))
    needs = [need for part in term.args for need in needs_for_a_value(part)]
    return list(dict.fromkeys([*needs, *(need for need in _own_needs(term) if need.free or not _is_evident(need))]))


def needs_of_limits(term: Expr) -> list[Expr]:
    """Each integral runs upwards, and no sum has fewer than 0 terms. A limit that is a letter alone is a count."""
    needs = [need for part in term.args for need in needs_of_limits(part)]
    if term.binds and len(term.args) == 2 and term.args[1].op in ("range", "interval") and is_bounded(term.args[1]):
        # Limits are linear as a rule, so those that move with the variable are worst at one of its ends.
        needs = [need.subs({term.binds: end}) for need in needs for end in term.args[1].args]
    if term.op in ("range", "interval") and term.args[0] is not -oo and term.args[1] is not oo:
        low, high = term.args
        is_sum = term.op == "range"
        if not (is_sum and low in (num(0), num(1)) and _is_count(high, least=-1 if low is num(0) else 0)):
            needs.append(node("<=", num(0), domain_size(term)) if is_sum else node("<=", low, high))
    return [need for need in dict.fromkeys(needs) if not _is_evident(need)]


def _is_count(term: Expr, least: int) -> bool:
    if term.op == "add" and len(term.args) == 2:
        offset = rational_constant(term.args[1]) if not term.args[1].free else None
        return offset is not None and offset >= least and _is_count(term.args[0], 0)
    return not term.args or term.op in ("at", "size") or (term.op == "mul" and all(not x.args for x in term.args))


def _own_needs(term: Expr) -> list[Expr]:
    if term.op == "pow":
        base, exponent = term.args
        value = fixed_exponent(term)
        if value is None or value.denominator > 1:
            return [node("<" if exponent.op == "neg" else "<=", num(0), base)]
        return [node("!=", base, num(0))] if value < 0 else []
    stand_ins = {f"§{place}": arg for place, arg in enumerate(term.args)}
    outline = term.with_args(*(Expr("var", label=name) for name in stand_ins))
    return [proposition(need.relation).subs(stand_ins) for need in domain_conditions(outline)]


def _is_evident(need: Expr) -> bool:
    sides = [side.label for side in need.args if side.op == "num"]
    return len(sides) == 2 and COMPARISONS[need.op](*sides)
