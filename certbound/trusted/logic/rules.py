"""The only ways to make a theorem. No rule is about probability: that is in the axioms and the normal form."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NoReturn

import z3

from certbound.errors import ProofError, UndecidedStep
from certbound.trusted.formulas.expr import Relation
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.logic.axioms import AXIOMS
from certbound.trusted.logic.definitions import Implies, Whole, plain, unfold
from certbound.trusted.logic.meaning import holds
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.solver import Problem
from certbound.trusted.logic.sorts import Bool, Sorts
from certbound.trusted.logic.terms import Term, abstract, from_formula, make, substitute, var
from certbound.trusted.status import Status

_KEY = object()


class Theorem:
    """If the `cited` theorems are true, `formula` holds for all values of the variables that meet `assumptions`."""

    formula: Term
    assumptions: frozenset[Term]
    cited: frozenset[str]

    def __init__(self, key: object, formula: Term, assumptions: Iterable[Term] = (), cited: Iterable[str] = ()) -> None:
        _require(key is _KEY, "A theorem cannot be built by hand.")
        _require(formula.sort == Bool and not formula.loose, "Only a whole formula can be a theorem.")
        vars(self).update(formula=formula, assumptions=frozenset(assumptions), cited=frozenset(cited))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise ProofError("A theorem cannot be edited.")


def _require(condition: bool, objection: str) -> None:
    if not condition:
        raise ProofError(objection)


def _from(formula: Term, *theorems: Theorem) -> Theorem:
    _require(all(type(each) is Theorem for each in theorems), "A rule takes only theorems.")
    assumptions = frozenset().union(*(each.assumptions for each in theorems))
    return Theorem(_KEY, formula, assumptions, frozenset().union(*(each.cited for each in theorems)))


def axiom(name: str) -> Theorem:
    return _from(AXIOMS[name])


def definition(term: Term) -> Theorem:
    return _from(term.eq(unfold(term)))


def assume(formula: Term) -> Theorem:
    return Theorem(_KEY, formula, [formula])


def discharge(premise: Term, theorem: Theorem) -> Theorem:
    kept = _from(make("implies", premise, theorem.formula), theorem)
    return Theorem(_KEY, kept.formula, kept.assumptions - {premise}, kept.cited)


def convert(theorem: Theorem, formula: Term) -> Theorem:
    """The same theorem, written in another way."""
    same = any(form(formula) is form(theorem.formula) for form in (plain, normal))
    _require(same, "That is another formula.")
    return _from(formula, theorem)


def apply(implication: Theorem, premise: Theorem) -> Theorem:
    _require(implication.formula.op == "implies", "That is not an implication.")
    return _from(implication.formula.args[1], implication, convert(premise, implication.formula.args[0]))


def generalise(variable: Term, theorem: Theorem) -> Theorem:
    _require(not any(variable in each.free for each in theorem.assumptions), "An assumption mentions that variable.")
    return _from(make("All", abstract(variable, theorem.formula)), theorem)


def specialise(theorem: Theorem, value: Term) -> Theorem:
    _require(theorem.formula.op == "All", "That does not begin with 'for all'.")
    return _from(make("apply", theorem.formula.args[0], value), theorem)


def instantiate(theorem: Theorem, values: Mapping[Term, Term], sorts: Sorts | None = None) -> Theorem:
    """Terms in place of free variables and sorts in place of sets, in the assumptions too."""
    _require(all(each.kind == "Set" for each in sorts or ()), "Only an arbitrary set can be replaced by a sort.")
    changed = _from(substitute(theorem.formula, values, sorts), theorem)
    return Theorem(_KEY, changed.formula, (substitute(a, values, sorts) for a in changed.assumptions), changed.cited)


def decide(goal: Term, facts: Iterable[Theorem] = (), engine: str = "linear", work: int = 10**6) -> Theorem:
    """`goal`, if z3 finds that it follows from `facts`."""
    facts = tuple(facts)
    problem = Problem([*(fact.formula for fact in facts), ~goal], engine)
    answer = problem.solver(work, problem.claims).check()
    if answer != z3.unsat:
        raise (ProofError if answer == z3.sat else UndecidedStep)("That does not follow by arithmetic.")
    return _from(goal, *facts)


def import_judgement(judgement: Judgement) -> Theorem:
    """A claim about real numbers that the inequality checker accepted. It takes its assumptions to have values."""
    _require(type(judgement) is Judgement and judgement.status is Status.PROVED, "That claim is not proved.")
    question = judgement.question
    parts = (*question.assumptions, *question.claims)
    relations = [part for part in parts if isinstance(part, Relation)]
    _require(len(relations) == len(parts) and len(question.claims) == 1, "That is not one relation under others.")
    *premises, claim = (from_formula(relation, lambda _: None) for relation in relations)
    return _from(Implies(*(Whole(var(name)) for name in sorted(question.integers)), *map(holds, premises), claim))


def cite(name: str, premises: Sequence[Term], conclusion: Term) -> Theorem:
    """A statement, taken on trust. Whatever is proved from it carries `name`."""
    return Theorem(_KEY, holds(conclusion), map(holds, premises), [name])


def status_of(theorem: Theorem, premises: Sequence[Term], conclusion: Term) -> Status:
    """The one place where a statement is found to be proved, from what `theorem` cites."""
    _require(_from(theorem.formula, theorem).formula is holds(conclusion), "That proves another claim.")
    _require(theorem.assumptions <= set(map(holds, premises)), "That proof assumes more than the hypotheses.")
    return Status.PROVED
