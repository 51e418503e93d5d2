"""Steps that the prover takes as they stand: real formulas, with sums and integrals of explicit terms."""

from collections.abc import Sequence
from dataclasses import replace

from certbound.errors import InputError
from certbound.formula import Expr, Relation, var
from certbound.papers.deciding.arithmetic import judged
from certbound.papers.deciding.findings import Finding
from certbound.papers.deciding.question import Question
from certbound.papers.deciding.screening import seems_true
from certbound.papers.deciding.worlds import is_explicit
from certbound.papers.printing import plain
from certbound.papers.reading.relations import counts
from certbound.papers.terms import REAL_OPERATORS, as_relation, atoms, operators
from certbound.prover import Question as RealQuestion
from certbound.trusted.formulas.expr import COMPARISONS

_TOTALS = {"range": "Sum", "interval": "Integral"}


class RealFormulas:
    """Terms as the prover's formulas. Each part that is not one becomes a variable, named as it prints."""

    def __init__(self) -> None:
        self.names: dict[Expr, str] = {}

    def of(self, term: Expr) -> Expr:
        if term.op in REAL_OPERATORS or term.op in COMPARISONS:
            return term.with_args(*map(self.of, term.args))
        if is_explicit_total(term):
            parts = map(self.of, (term.args[0], *term.args[1].args))
            return Expr(_TOTALS[term.args[1].op], tuple(parts), binds=term.binds)
        name = plain(term)
        while term not in self.names and (name in self.names.values() or name.isalpha()):
            name += "'"
        return var(self.names.setdefault(term, name))

    def relation(self, claim: Expr) -> Relation:
        return as_relation(self.of(claim))


def is_explicit_total(term: Expr) -> bool:
    if term.op != "total" or term.args[1].op not in _TOTALS:
        return False
    return is_explicit(term) or all(
        is_explicit_total(atom) for atom in atoms(term.args[0]) if atom.op != "var" and term.binds in atom.free
    )


def explicit_proof(question: Question, usable: Sequence[int], work: float) -> Finding | None:
    """For what the kernel does not have: the values of sums and integrals, and whole numbers."""
    goal = question.goal
    integers = (question.task.integers | counts(goal)) & goal.free
    has_totals = any(is_explicit_total(atom) and atom.binds in atom.args[0].free for atom in atoms(goal))
    if goal.op not in COMPARISONS or not (has_totals or operators(goal) & {"factorial", "binomial"}):
        return None
    formulas = RealFormulas()
    facts = {
        at: claim for at in usable if (claim := question.facts[at][0]).op in COMPARISONS and claim.free <= goal.free
    }
    facts = {at: claim for at, claim in facts.items() if not any(atom.binds for atom in atoms(claim))}
    usual = [each for each in question.conditions if each.op in COMPARISONS]
    fewer = _fewer(usual, [*facts.values()], formulas)
    for conditions in dict.fromkeys([(), tuple(fewer), tuple(usual)]):
        if _is_proved(
            formulas.relation(goal), [*map(formulas.relation, (*facts.values(), *conditions))], integers, work
        ):
            found = question.resting_on(facts, conditions)
            return found and replace(found, integers=sorted(integers - counts(goal)))
    return None


def _fewer(conditions: list[Expr], facts: list[Expr], formulas: RealFormulas) -> list[Expr]:
    """Without those that seem to follow from the facts and the simpler ones."""
    kept: list[Expr] = []
    for claim in sorted(conditions, key=lambda each: each.size):
        is_plain = all(atom.op == "var" for each in (claim, *facts, *kept) for atom in atoms(each))
        if not (is_plain and seems_true(formulas.relation(claim), [*map(formulas.relation, (*facts, *kept))])):
            kept.append(claim)
    return kept


def _is_proved(claim: Relation, assumptions: Sequence[Relation], integers: frozenset[str], work: float) -> bool:
    try:
        return bool(judged(RealQuestion((claim,), tuple(assumptions), integers), work))
    except InputError:
        return False
