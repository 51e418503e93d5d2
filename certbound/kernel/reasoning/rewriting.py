"""Evaluation under binders: the last term of a sum, a toss of a coin, and a draw that a sum does not reach."""

from functools import cache
from itertools import count

from certbound.errors import ProofError
from certbound.kernel.lemmas import laws, sums
from certbound.kernel.reasoning.basics import assumed, by_form, given, halves, same_function
from certbound.kernel.reasoning.functions import atoms
from certbound.kernel.reasoning.lemma import evident
from certbound.kernel.reasoning.matching import replaced, subterms
from certbound.logic import Bool, If, Implies, Nat, Term, num, var
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import P, X
from certbound.trusted.logic.normal import normal, polynomial, written
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract, fresh

# For each sum that the term at hand stands under, its index and the number of its terms.
Ranges = tuple[tuple[Term, Term], ...]
_MOST_UNROLLED = 2
_STEPS = {"Sum": sums.sum_step, "Product": sums.product_step}
_TERMWISE = {"Sum": sums.sum_equal, "Product": sums.product_equal}

_leibniz = evident("leibniz", lambda p=P, x=X, y=X: Implies(x.eq(y), p(x), p(y)))
_if_not = evident("if_not", lambda c=Bool, x=X, y=X: Implies(~c, If(c, x, y).eq(y)))


@cache
def evaluated(term: Term, ranges: Ranges = ()) -> Theorem | None:
    """That `term`, a normal form, equals a simpler one. It may assume that each index is in its range."""
    equation, current = None, term
    while _may_change(current) and (step := _first_step(current, ranges)):
        old, new = step.formula.args
        hole = fresh(old.sort)
        context = abstract(hole, term.eq(replaced(current, {old: hole})))
        equation = given(_leibniz(context, old, new), step, equation or by_form(term.eq(term)))
        current = normal(equation.formula.args[1])
    return equation and rules.convert(equation, term.eq(current))


@cache
def _may_change(term: Term) -> bool:
    return any(_is_reducible(part) or _compares_indices(part) for part in subterms(term))


def _is_reducible(term: Term) -> bool:
    if term.op in _STEPS:
        terms = polynomial(term.args[0])
        return not terms or 1 <= terms.get((), 0) <= _MOST_UNROLLED
    law = term.args[0] if term.op == "E" else term
    return term.op == "E" and (law.op == "Coin" or (law.op == "Run" and law.args[1] is num(0, Nat)))


def _compares_indices(term: Term) -> bool:
    return term.op == "If" and term.args[0].op == "eq" and term.args[0].args[0].sort == Nat


def _first_step(term: Term, ranges: Ranges) -> Theorem | None:
    choices = (part for part in subterms(term) if not part.loose and _compares_indices(part))
    steps = (_decided(part, ranges) if part.op == "If" else _step(part, ranges) for part in (*choices, *atoms(term)))
    return next(filter(None, steps), None)


@cache
def _step(atom: Term, ranges: Ranges) -> Theorem | None:
    if _is_reducible(atom):
        return _reduced(atom)
    if atom.op in _TERMWISE:
        return _termwise(atom, ranges)
    if atom.op != "lambda" or not _may_change(atom):
        return None
    x = _variable_for(atom, ranges)
    if (there := evaluated(normal(atom(x)), ranges)) is None:
        return None
    return same_function(rules.generalise(x, there), atom, abstract(x, there.formula.args[1]))


def _reduced(atom: Term) -> Theorem:
    over, function = atom.args
    if atom.op == "E":
        return halves(laws.coin(function) if over.op == "Coin" else laws.no_draws(over.args[0], function))[1]
    if over is num(0, Nat):
        return halves(_STEPS[atom.op](over, function))[0]
    fewer = {part: weight - (not part) for part, weight in polynomial(over).items()}
    step = halves(_STEPS[atom.op](written({p: weight for p, weight in fewer.items() if weight}, Nat), function))[1]
    return rules.convert(step, atom.eq(step.formula.args[1]))


def _termwise(atom: Term, ranges: Ranges) -> Theorem | None:
    length, function = atom.args
    i = _variable_for(function, ranges, length)
    if (there := evaluated(normal(function(i)), (*ranges, (i, length)))) is None:
        return None
    everywhere = rules.generalise(i, rules.discharge(i < length, there))
    return given(_TERMWISE[atom.op](length, function, abstract(i, there.formula.args[1])), everywhere)


def _decided(choice: Term, ranges: Ranges) -> Theorem | None:
    case = choice.args[0]
    guards = tuple(index < length for index, length in ranges if index in case.free)
    proof = _follows(~case, guards) if guards else None
    return proof and given(_if_not(*choice.args), proof)


@cache
def _follows(goal: Term, guards: tuple[Term, ...]) -> Theorem | None:
    try:
        return rules.decide(goal, [assumed(guard) for guard in guards])
    except ProofError:
        return None


def _variable_for(function: Term, ranges: Ranges, *others: Term) -> Term:
    """The same variable is taken each time, so that work is shared."""
    used = function.free.union(*(each.free for pair in (*ranges, others) for each in pair))
    candidates = (var(f"{function.hint or 'x'}#under{place}", function.sort.args[0]) for place in count())
    return next(each for each in candidates if each not in used)
