"""A step in its context: proved, conditional, open or suspect."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from certbound.errors import InputError
from certbound.formula import Expr, Relation
from certbound.papers.deciding import rates
from certbound.papers.deciding.arithmetic import Work
from certbound.papers.deciding.conventions import (
    iterates_or_powers,
    symbol_of_key,
    unsorted_capitals,
    unwritten_suppositions,
)
from certbound.papers.deciding.explicit import explicit_proof
from certbound.papers.deciding.findings import Finding, Task, joined
from certbound.papers.deciding.loosening import with_one_expectation, with_shared_domains
from certbound.papers.deciding.needs import remaining
from certbound.papers.deciding.properties import as_conditions, consequences, supposing
from certbound.papers.deciding.question import Question
from certbound.papers.deciding.slips import suspicion
from certbound.papers.deciding.unfolding import single, thorough
from certbound.papers.deciding.vocabulary import Overlap, overlap
from certbound.papers.printing import pretty
from certbound.papers.reading.definitions import unfolded
from certbound.papers.reading.meaning import meaning_for
from certbound.papers.reading.relations import ORDERS, Version
from certbound.papers.reading.setting import DESCRIBED
from certbound.papers.reading.sorts import Sorts
from certbound.papers.terms import operators, proposition
from certbound.trusted.formulas.expr import COMPARISONS
from certbound.trusted.status import Status

_MOST_ATTEMPTS = 2  # of the ways to write a step out in which it seems to hold
_LARGEST = 400  # nodes in a goal


def decide_in_context(task: Task) -> Finding:
    """A proof counts in full only if it holds in every reading, and a suspicion only if no reading is proved."""
    if any(fact.claim.op == "in" and "C_bb" in fact.claim.args[1].free for fact in task.facts):
        return Finding(Status.UNREADABLE, "it is about complex numbers, and certbound has only real ones.")
    unlikely = replace(task, doubt="it is not the likeliest reading")
    findings = [_decide_version(version, unlikely if at else task) for at, version in enumerate(task.versions)]
    proofs = [(version, found) for version, found in zip(task.versions, findings, strict=True) if found.is_proof]
    if len(proofs) == len(findings):
        return joined(findings)
    if proofs:
        version, found = proofs[0]
        return replace(found, status=Status.CONDITIONAL, conditions=[*found.conditions, *map(pretty, version.choices)])
    return findings[0]


def _decide_version(version: Version, task: Task) -> Finding:
    relation = rates.without_common_orders(version.relation)
    task = task if relation is version.relation else replace(task, doubt="its remainders may differ")
    doubtful = any(note.doubtful and (task.is_marked or not note.is_usual) for note in version.notes)
    try:
        if relation.op in ORDERS or (relation.op in COMPARISONS and "Order" in operators(relation.gap)):
            return rates.decide_rate(relation, task, lambda claim, at: _proof(_questions(claim, at)), doubtful)
        if relation.op not in COMPARISONS:
            return Finding(Status.OPEN, f"{_sign(relation)} is not a relation that certbound decides.")
        questions = _questions(proposition(relation), task)
    except InputError as error:
        return Finding(Status.UNREADABLE, f"{str(error).rstrip('.')}.")
    if found := _proof_for_iterates_too(questions):
        return found
    shared = with_shared_domains(questions[0].claim, task)
    averaged = with_one_expectation(shared.claim, shared.task)
    if conditions := [*shared.conditions, *averaged.conditions]:
        with suppress(InputError):
            if found := _proof_for_iterates_too(_questions(averaged.claim, averaged.task)):
                return replace(found, status=Status.CONDITIONAL, conditions=[*found.conditions, *conditions])
            questions = _questions(shared.claim, shared.task) if shared.conditions else questions
    if found := _proof_from_properties(averaged.claim, averaged.task, questions):
        return replace(found, status=Status.CONDITIONAL, conditions=[*found.conditions, *conditions])
    is_in_doubt = doubtful or task.doubt not in ("", DESCRIBED) or relation.op == "!="
    if not is_in_doubt and (found := suspicion(_without_exp(questions))):
        return found
    needs = remaining(questions[0].goal, meaning_for(task.sorts))
    # Any false fact may have stood in the way of a proof or a witness.
    return Finding(Status.OPEN, f"It holds if {needs}.", [*range(len(task.facts))], needs=needs)


def _proof_from_properties(claim: Expr, task: Task, questions: list[Question]) -> Finding | None:
    forms = [claim, *(question.written_out for question in questions if question.claim is claim)]
    with suppress(InputError):
        if not task.is_marked and (supposed := consequences(forms, task)):
            found = _proof_for_iterates_too(_questions(claim, supposing(task, forms, supposed)))
            return found and as_conditions(found, task, supposed)
    return None


def _without_exp(questions: list[Question]) -> list[Question]:
    """Two exponentials with the same factors are compared by their exponents, which floating point can tell apart."""
    claim = questions[0].claim
    left, right = (side.args if side.op == "mul" else (side,) for side in claim.args)
    if left[-1].op == right[-1].op == "exp" and left[:-1] == right[:-1]:
        return _questions(claim.with_args(left[-1].args[0], right[-1].args[0]), questions[0].task)
    return questions


def _sign(relation: Relation) -> str:
    return relation.op.removeprefix("\\").join("''")


def _questions(claim: Expr, task: Task) -> list[Question]:
    """At first a norm without a subscript is Euclidean. A proof is then tried again without that."""
    found = [Question(claim, task, euclidean=True)]
    for unfolding in (*thorough(), *single(claim, task.facts)):
        with suppress(InputError):
            written = unfolded(claim, list(unfolding.definitions(task.facts)), set(), unfolding.depth)
            if written.size <= _LARGEST and all(written is not each.written_out for each in found):
                found.append(Question(claim, task, unfolding, euclidean=True))
    return sorted(found, key=lambda each: (each.unfolding.depth, each.unfolding.only is not None))


def _attempts(questions: list[Question]) -> Iterator[tuple[Question, list[int], float, float]]:
    """With the ranges alone, if no world is against that; then with all that the paper has said.

    Few proofs are long, and most attempts fail, so one gets the less work the less there is to speak for it.
    """
    work = questions[0].task.work
    holding = (question for question in questions if not question.fails_somewhere)
    for question in islice(holding, _MOST_ATTEMPTS):
        share = 1 if question.samples else 1 / 25 if question.has_stray_symbol(question.ranges) else 1 / 5
        yield question, question.ranges, share * work, share * work / 3
        if not question.definitions and overlap(question) != Overlap.APART:
            break  # it holds whatever the names stand for, so writing them out would only make it longer
    for question in questions:
        if question.unfolding.only is None and question.may_follow_from_facts:
            is_unlikely = not question.samples and question.has_stray_symbol(question.facts)
            share = 1 / 25 if is_unlikely else 1 / 12 if question.definitions or not question.samples else 1 / 6
            yield question, list(question.facts), share * work, work / 20


def _proof_for_iterates_too(questions: list[Question]) -> Finding | None:
    """x^t as an iterate is any term at all, so a proof for that is one for the power."""
    first, task = questions[0], questions[0].task
    if not (unsure := iterates_or_powers(first.goal, first.numbers)):
        return _proof(questions)
    as_iterates = replace(task, sorts=task.sorts | Sorts(iterates=set(unsure)))
    if found := _proof(_questions(first.claim, as_iterates)):
        return found
    found = _proof(questions)
    condition = f"the superscripts of {', '.join(pretty(key.rstrip('_')) for key in sorted(unsure))} are powers"
    return found and replace(found, status=Status.CONDITIONAL, conditions=[*found.conditions, condition])


def _proof(questions: list[Question]) -> Finding | None:
    if "oo" in {side.op for side in questions[0].goal.outer_subterms() if side in questions[0].goal.args}:
        return None
    for question, usable, work, for_the_prover in _attempts(questions):
        found = explicit_proof(
            question, usable, question.task.work / 3 if usable is question.ranges else for_the_prover
        ) or question.proof(usable, Work(work, for_the_prover))
        if found:
            return _with_what_was_supposed(found, question, usable, Work(work, for_the_prover))
    return None


def _with_what_was_supposed(found: Finding, question: Question, usable: list[int], work: Work) -> Finding:
    """Each thing that was supposed of the symbols is a condition, unless the step can be proved without it."""
    task, conditions = question.task, list(found.conditions)
    general = Question(question.claim, task, question.unfolding)
    if general.goal is not question.goal and not general.proof(usable, replace(work)):
        found = replace(found, is_euclidean=task.is_euclidean)
        conditions += [] if task.is_euclidean else ["‖·‖ is the norm of the inner product"]
    is_averaged = any("law" in operators(x) for x in (question.goal, *(task.facts[at].claim for at in found.facts)))
    if question.fixed and is_averaged:
        random = Question(question.claim, task, question.unfolding, question.euclidean, question.fixed)
        if (random.fails_somewhere and not question.fails_somewhere) or not random.proof(usable, replace(work)):
            names = sorted({pretty(symbol_of_key(key)) for key in question.fixed})
            conditions.append(f"{', '.join(names)} {'is' if len(names) == 1 else 'are'} not random")
    conditions += dict.fromkeys(unwritten_suppositions(question.goal, [x.claim for x in task.facts], task.sorts))
    if capitals := unsorted_capitals(question.written_out, task.sorts):
        conditions += [] if task.is_marked else [f"{' and '.join(map(pretty, capitals))} are numbers"]
    return replace(found, status=Status.CONDITIONAL if conditions else Status.PROVED, conditions=conditions)
