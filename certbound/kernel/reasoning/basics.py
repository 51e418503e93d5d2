"""Small steps of logic, made of the rules."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, reduce
from typing import Any

from certbound.errors import ProofError
from certbound.logic import TRUE, Bool, Choose, Implies, Nat, Real, Sort, Term, variables
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import DEFINITIONS, OPAQUE, plain, unfold
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.sorts import Sorts
from certbound.trusted.logic.terms import body_of, fit, fresh, lift

FALSE = ~TRUE
EVENTS: dict[Term, Theorem] = {}
_P, _Q = variables("p q", Bool)


assumed = cache(rules.assume)


@cache
def tautology(formula: Term) -> Theorem:
    return rules.decide(formula)


def by_form(formula: Term) -> Theorem:
    """A formula whose normal form is true, such as an identity."""
    return rules.convert(tautology(TRUE), formula)


def _logic(law: Term, first: Term, second: Term, *premises: Theorem) -> Theorem:
    return given(rules.instantiate(tautology(law), {_P: first, _Q: second}), *premises)


def given(implication: Theorem, *premises: Theorem) -> Theorem:
    return reduce(rules.apply, premises, implication)


def together(*theorems: Theorem) -> Theorem:
    law = Implies(_P, _Q, _P & _Q)
    return reduce(lambda first, second: _logic(law, first.formula, second.formula, first, second), theorems)


def halves(conjunction: Theorem) -> list[Theorem]:
    first, second = conjunction.formula.args
    return [_logic(Implies(_P & _Q, half), first, second, conjunction) for half in (_P, _Q)]


def by_contradiction(formula: Term, absurdity: Theorem) -> Theorem:
    """Not `formula`, from a proof of FALSE that assumes it."""
    return _logic(Implies(Implies(_P, FALSE), ~_P), formula, TRUE, rules.discharge(formula, absurdity))


def exposed(formula: Term) -> Term:
    """`formula` with its outermost operator spelt out, and its parts as their author wrote them."""
    while formula.op == "named" or (formula.op in DEFINITIONS and formula.op not in OPAQUE):
        formula = formula.args[0] if formula.op == "named" else unfold(formula)
    return formula


def opened(theorem: Theorem) -> Theorem:
    return rules.convert(theorem, exposed(theorem.formula))


def conjuncts(theorem: Theorem) -> list[Theorem]:
    if exposed(theorem.formula).op != "and":
        return [theorem]
    return [part for half in halves(opened(theorem)) for part in conjuncts(half)]


@lru_cache(maxsize=2**14)
def normalised(theorem: Theorem) -> Theorem:
    return rules.convert(theorem, normal(theorem.formula))


def discharged(premises: Sequence[Term], theorem: Theorem) -> Theorem:
    return reduce(lambda rest, premise: rules.discharge(premise, rest), reversed(premises), theorem)


def cut(theorem: Theorem, proofs: Mapping[Term, Theorem]) -> Theorem:
    """`theorem` without those of its assumptions that `proofs` prove."""
    owed = [each for each in proofs if each in theorem.assumptions]
    return given(discharged(owed, theorem), *(proofs[each] for each in owed))


def generalised(bound: Sequence[Term], theorem: Theorem) -> Theorem:
    return reduce(lambda rest, variable: rules.generalise(variable, rest), reversed(bound), theorem)


def new_variable(function: Term) -> Term:
    """A fresh argument for `function`, with the name that its author gave it."""
    return fresh(function.sort.args[0], function.hint or "x")


def _leading_sorts(formula: Term) -> list[Sort]:
    sorts = []
    while formula.op == "All":
        sorts.append(formula.args[0].sort.args[0])
        formula = body_of(formula.args[0])
    return sorts


@lru_cache(maxsize=2**12)
def _at_sorts(theorem: Theorem, sorts: tuple[tuple[Sort, Sort], ...]) -> Theorem:
    return rules.instantiate(theorem, {}, Sorts(sorts)) if any(old != new for old, new in sorts) else theorem


def instance(theorem: Theorem, *values: Any) -> Theorem:
    """A "for all" fact at `values`. A lemma also takes their sorts."""
    leading = _leading_sorts(theorem.formula)
    if leading and not theorem.assumptions:
        terms, sorts = fit(leading, values[: len(leading)])
        theorem, values = _at_sorts(theorem, tuple(sorts.items())), (*terms, *values[len(leading) :])
    premises: list[Term] = []
    for value in values:
        theorem = _next_quantifier(theorem, premises)
        if theorem.formula.op == "All":
            theorem = rules.specialise(theorem, lift(value, theorem.formula.args[0].sort.args[0]))
        else:
            theorem, premises = on_event(theorem, value), []
    return discharged(premises, theorem)


def _next_quantifier(theorem: Theorem, premises: list[Term]) -> Theorem:
    start = theorem.formula
    while event_of(theorem.formula) is None and (theorem := opened(theorem)).formula.op != "All":
        if theorem.formula.op == "implies":
            premises.append(theorem.formula.args[0])
            theorem = rules.apply(theorem, assumed(premises[-1]))
        elif theorem.formula.op == "and":
            theorem = halves(theorem)[1]
        else:
            raise ProofError(f"There are too many values for {start}, which has no more variables.")
    return theorem


def on_event(likely: Theorem, outcome: Term) -> Theorem:
    """Assumes that the good event happens at `outcome`. A proof of a probability bound then pays for it."""
    *_, good = event_in(likely)
    EVENTS[good(outcome)] = likely
    return assumed(good(outcome))


def axiom(name: str, *values: Any) -> Theorem:
    return instance(_axiom(name), *values)


_axiom = cache(rules.axiom)


def same_function(pointwise: Theorem, first: Term, second: Term) -> Theorem:
    """That two functions are equal, from "for all x" that their values are."""
    return rules.apply(axiom("extensionality", first, second), pointwise)


def is_existential(formula: Term) -> bool:
    return plain(formula).op == "not" and plain(formula).args[0].op == "All"


def example(existential: Theorem) -> tuple[Term, Theorem]:
    """Something that exists, and that it has the property."""
    (denied,) = plain(existential.formula).args[0].args
    wanted = lift(lambda x=denied.sort.args[0]: _denial(denied(x)))
    other = new_variable(denied)
    choice = axiom("choice", wanted, other)
    found = choice.formula.args[1]
    nowhere = rules.generalise(other, rules.decide(denied(other), [choice, assumed(~found)]))
    return Choose(wanted), rules.decide(found, [rules.discharge(~found, nowhere), existential])


def sides(relation: Term) -> tuple[Term, Term]:
    """The smaller side and the larger one."""
    while relation.op == "named":
        relation = relation.args[0]
    if relation.op in ("le", "lt", "eq", "ge", "gt") and relation.args[0].sort in (Real, Nat):
        left, right = map(lift, relation.args)
        return (right, left) if relation.op in ("ge", "gt") else (left, right)
    if relation.op == "not" and relation.args[0].op == "le":
        return relation.args[0].args[1], relation.args[0].args[0]
    raise ProofError(f"This needs an inequality or an equation between numbers, not {relation}.")


def restated(theorem: Theorem, formula: Term) -> Theorem:
    """`formula`, which is `theorem` rearranged or follows from it by linear arithmetic."""
    if normal(formula) is normal(theorem.formula):
        return rules.convert(theorem, formula)
    implication = tautology(Implies(normal(theorem.formula), normal(formula)))
    return rules.convert(rules.apply(implication, theorem), formula)


def _denial(formula: Term) -> Term:
    return formula.args[0] if formula.op == "not" else ~formula


def event_of(formula: Term) -> tuple[Term, Term, Term] | None:
    """The law, the failure probability and the good event, if `formula` bounds a probability from above."""
    while formula.op == "named":
        formula = formula.args[0]
    if formula.op == "Whp":
        return formula.args[0], formula.args[1], formula.args[2]
    formula = plain(formula)
    if formula.op != "le" or formula.args[0].op != "E":
        return None
    law, indicator = formula.args[0].args
    body = body_of(indicator)
    if body.op != "If" or [getattr(value, "label", None) for value in body.args[1:]] != [1, 0]:
        return None
    return law, formula.args[1], lift(lambda s=law.sort.args[0]: _denial(indicator(s).args[0]))


def event_in(likely: Theorem) -> tuple[Term, Term, Term]:
    if (event := event_of(likely.formula)) is None:
        raise ProofError(f"{likely.formula} does not bound a probability.")
    return event
