"""Authors write one domain, or one expectation, in several ways. A proof that takes them as one says so."""

import re
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from certbound.formula import Expr, var
from certbound.papers.deciding.findings import Task
from certbound.papers.printing import pretty
from certbound.papers.terms import AVERAGES, INDEX_LETTERS, at_most, body_at, conjuncts, node, transformed

_VARIATES = frozenset("XYZ")
_OVER_ALL = node("law", label="")


class Loosened(NamedTuple):
    claim: Expr
    task: Task
    conditions: list[str]


def with_shared_domains(claim: Expr, task: Task) -> Loosened:
    """A bare ∑_i ranges over what another ∑_i of the step does, and sup_{z'} over what sup_z does."""
    binders = [part for part in claim.subterms() if part.binds and len(part.args) == 2]
    same: dict[Expr, Expr] = {}
    conditions = []
    for term in binders:
        others = [x for x in binders if x.args[1] not in (term.args[1], *same) and _may_share(term, x)]
        others = [x for x in others if x.args[1].free <= claim.free]
        if others and term.args[1] not in same and term.args[1] not in same.values():
            other = min(others, key=lambda x: (x.binds != term.binds, x.args[1].op == "every"))
            same[term.args[1]] = domain = other.args[1]
            where = f"the values of {pretty(str(other.binds))}" if domain.op == "every" else pretty(domain)
            conditions.append(f"{pretty(str(term.binds))} ranges over {where}")
    if not same:
        return Loosened(claim, task, [])

    def shared(term: Expr) -> Expr:
        is_moved = term.binds and len(term.args) == 2 and term.args[1] in same
        return term.with_args(term.args[0], same[term.args[1]]) if is_moved else term

    facts = tuple(replace(fact, claim=transformed(fact.claim, shared)) for fact in task.facts)
    return Loosened(transformed(claim, shared), replace(task, facts=facts), conditions)


def _may_share(term: Expr, other: Expr) -> bool:
    domain, wider = term.args[1], other.args[1]
    if domain.op == "such" and wider.op == "range":  # 1 ≤ a ≤ K
        x = var(str(term.binds))
        return set(conjuncts(body_at(domain, x))) == {at_most(wider.args[0], x), at_most(x, wider.args[1])}
    if domain.op != "every" or domain.label != term.binds or wider.op in ("law", "such"):
        return False
    if wider.op != "every" and term.op == other.op and term.args[0] is other.args[0]:
        return False  # the step is about the terms that are left out
    stems = {str(each.binds).removesuffix("_prime") for each in (term, other)}
    return len(stems) == 1 or (wider.op == "every" and stems <= INDEX_LETTERS)


def with_one_expectation(claim: Expr, task: Task) -> Loosened:
    """E_{σ_1, ..., σ_n} and E_{σ_i} are E. Not so E_P and E_Q, nor one that has a sup or a function around it."""
    laws = {part.args[1] for part in _outermost(claim) if part.args[1].label}
    letters = [{x.label.partition("_")[0] for x in law.args if x.op == "var"} - INDEX_LETTERS - {"n"} for law in laws]
    sources = {source for law in laws for source in re.findall(r"\\sim([^,]*)", law.label)}
    names_an_index = any(law.free - claim.free for law in laws)
    is_varied = len({part.args[1] for part in _outermost(claim)}) > 1
    is_about_the_body = all(_names_a_part(part) for part in _outermost(claim))
    if any(_differ_by_design(*pair) for pair in permutations(_outermost(claim), 2)):
        return Loosened(claim, task, [])
    if not (is_varied or names_an_index) or len(sources) > 1 or not is_about_the_body or not _are_nested(letters):
        return Loosened(claim, task, [])
    facts = tuple(replace(fact, claim=_unlabelled(fact.claim, laws)) for fact in task.facts)
    condition = "the expectations are under one law and over all that is random, whatever their subscripts"
    return Loosened(_unlabelled(claim, laws), replace(task, facts=facts), [condition])


def _differ_by_design(first: Expr, second: Expr) -> bool:
    """Of one body, over other variables: E_X f(X, Y) is neither E_{X,Y} f(X, Y) nor E f(X, Y)."""
    (body, law), other = first.args, second.args[1]
    if body is not second.args[0] or law is other or not law.label:
        return False
    left_out = (body.free & (other.free if other.label else _VARIATES)) - law.free - INDEX_LETTERS - {"n"}
    return bool(left_out) or (law.free == other.free and law.label.count(",") == other.label.count(","))


def _is_unconditional(term: Expr) -> bool:
    return term.op in AVERAGES and "|" not in term.args[1].label


def _outermost(term: Expr) -> list[Expr]:
    """The expectations that stand under no other, but for E_a E_b."""
    if term.op in AVERAGES:
        is_repeated = term.op == term.args[0].op == "E"
        return [term, *(_outermost(term.args[0]) if is_repeated else [])] if _is_unconditional(term) else []
    return [part for arg in term.args for part in _outermost(arg)]


def _names_a_part(average: Expr) -> bool:
    body, law = average.args
    stems = [{name.partition("_")[0] for name in part.free} - INDEX_LETTERS - {"n"} for part in (body, law)]
    return not law.label or bool(stems[0] & stems[1])


def _are_nested(letters: list[set[str]]) -> bool:
    """Whether one subscript has the letters of all."""
    return not letters or set().union(*letters) in letters


def _unlabelled(term: Expr, laws: set[Expr]) -> Expr:
    if term.op not in AVERAGES:
        return term.with_args(*(_unlabelled(arg, laws) for arg in term.args)) if term.args else term
    body, law = term.args
    if law not in laws and law is not _OVER_ALL:
        return term
    return term.with_args(_unlabelled(body, laws) if term.op == body.op == "E" else body, _OVER_ALL)
