"""What a proof of a step may assume. A theorem of the kernel counts only if it assumes nothing else."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from certbound.errors import ProofError
from certbound.formula import Expr, num, oo
from certbound.papers.reading.laws import LAWS, Law
from certbound.papers.reading.meaning import Meaning
from certbound.papers.terms import OPENED, REAL_OPERATORS, conjunction, domain_size, fixed_exponent, node, proposition
from certbound.trusted.formulas.domain import domain_conditions, rational_constant
from certbound.trusted.formulas.expr import COMPARISONS
from certbound.trusted.logic import rules
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import Term, abstract, make, var


class Kind(IntEnum):
    """In the order in which a proof would rather use them."""

    LAW = 0
    FACT = 1
    CONDITION = 2


class Ground(NamedTuple):
    kind: Kind
    about: str | int | Expr  # the name of a law, the place of a fact in its list, or a condition
    widened: frozenset[str] = frozenset()  # the variables of a fact that were given other values


class Known(NamedTuple):
    claim: Expr
    theorem: Theorem
    kind: Kind = Kind.LAW


class Grounds:
    def __init__(self, meaning: Meaning, facts: Mapping[int, tuple[Expr, frozenset[str]]]) -> None:
        """Each fact comes with the variables that it holds for all values of."""
        self.meaning, self.facts = meaning, facts
        self._assumed: dict[Term, Ground] = {}

    def law(self, law: Law, *terms: Expr) -> Known:
        return self._assume(law(*terms), Ground(Kind.LAW, LAWS[law]))

    def fact(self, place: int, values: Mapping[str, Expr]) -> Known:
        """To state a relation is also to say that its terms have values."""
        claim, general = self.facts[place]
        if not general >= values.keys():
            raise ProofError("The fact is not said to hold for all values.")
        claim = claim.subs(values)
        widened = frozenset(name for name, value in values.items() if value.op != "var" or value.label != name)
        return self._assume(conjunction([claim, *needs_for_a_value(claim)]), Ground(Kind.FACT, place, widened))

    def condition(self, claim: Expr) -> Known:
        """Anything, since the result will list it."""
        return self._assume(claim, Ground(Kind.CONDITION, claim))

    def of(self, theorem: Theorem, claim: Expr) -> set[Ground]:
        """What the theorem rests on, if it says `claim`."""
        if type(theorem) is not Theorem or theorem.formula is not self.meaning.of(claim) or theorem.cited:
            raise ProofError("That proves another claim.")
        if not theorem.assumptions <= self._assumed.keys():
            raise ProofError("That proof assumes more than the paper and the laws say.")
        return {self._assumed[assumption] for assumption in theorem.assumptions}

    def _assume(self, claim: Expr, ground: Ground) -> Known:
        opened = [var(name) for name in sorted(claim.free) if OPENED in name]
        formula = self.meaning.of(claim)
        for variable in reversed(opened):
            formula = make("All", abstract(variable, formula))
        known = self._assumed.setdefault(formula, ground)
        theorem = rules.assume(formula)
        for variable in opened:
            theorem = rules.specialise(theorem, variable)
        return Known(claim, theorem, known.kind)


def needs_for_a_value(term: Expr) -> list[Expr]:
    """Outside binders, no denominator is 0 and no log or root is of a negative number."""
    if term.op not in REAL_OPERATORS:
        parts = term.args if term.op in COMPARISONS or term.op == "and" else ()
        return list(dict.fromkeys(need for part in parts for need in needs_for_a_value(part)))
    needs = [need for part in term.args for need in needs_for_a_value(part)]
    return list(dict.fromkeys([*needs, *(need for need in _own_needs(term) if need.free or not _is_evident(need))]))


def needs_of_limits(term: Expr) -> list[Expr]:
    """Each integral runs upwards, and no sum has fewer than 0 terms. A limit that is a letter alone is a count."""
    needs = []
    for domain in term.subterms():
        if domain.op in ("range", "interval") and domain.args[0] is not -oo and domain.args[1] is not oo:
            low, high = domain.args
            is_sum = domain.op == "range"
            if not (is_sum and low in (num(0), num(1)) and _is_count(high, least=-1 if low is num(0) else 0)):
                needs.append(node("<=", num(0), domain_size(domain)) if is_sum else node("<=", low, high))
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
