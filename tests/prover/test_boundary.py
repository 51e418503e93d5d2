"""A fault outside the trusted package may cost an answer, and never changes one."""

from dataclasses import replace

import pytest
import z3

from certbound import prover
from certbound.formula import num, parse
from certbound.prover import Verdict, read_question, schedule
from certbound.prover.search import budget, engine
from certbound.prover.search.outlines import Outline
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.checker import Inference, Proof
from certbound.trusted.inequalities.goals import Sequent, Session
from certbound.trusted.inequalities.question import Question
from certbound.trusted.inequalities.rules import Numeric
from certbound.trusted.status import Status

TRUTHS = [
    ("exp(x) >= 1 + x", [], "proved"),
    ("x**2 - x*y + y**2 >= 0", [], "proved"),
    ("exp(x) >= 1 + x + x**2/2", [], "refuted"),
    ("sqrt(x**2) == x", [], "refuted"),
    ("x*y >= 0", ["x + y > 1"], "refuted"),
    ("log(x) <= x", [], "undefined"),
    ("x > 5", ["x**2 < 1", "x > 2"], "vacuous"),
]
BLIND = [(schedule._Attempt, "failure_at", lambda *_: None), (engine, "is_plausible", lambda _: True)]
FAULTS = {
    "z3 always agrees": [*BLIND, (budget, "ask_z3", lambda *_: (z3.unsat, None))],
    "every sign is positive": [
        *BLIND,
        (budget.Budget, "sign", lambda self, *key: self._signs.setdefault(key, POSITIVE)),
    ],
    "every goal is evident": [*BLIND, (engine, "_is_evident", lambda _: True)],
    "premises are dropped": [*BLIND, (engine, "outline_of", lambda rule, goal: Outline(goal, rule))],
    "the domain is overlooked": [*BLIND, (schedule, "one_holds", lambda where, order: [where.goal(order[-1])])],
    "every point is a counterexample": [
        (
            schedule._Attempt,
            "steps",
            lambda self: iter([Proof(Status.REFUTED, self.question.clauses, point=(("x", num(1)), ("y", num(1))))]),
        )
    ],
    "any point meets the assumptions": [
        (schedule._Attempt, "example", lambda _: Proof(Status.PROVED, point=(("x", num(0)), ("y", num(0)))))
    ],
}


def test_a_verdict_tells_no_step_or_example_that_was_not_checked():
    honest = prover.entails("x*exp(x) >= x", "x > 0", work=500)
    lie = Inference(Sequent((), frozenset(), parse("3 - pi"), ">"), Numeric())
    padded = [replace(one, children=(*one.children, lie)) for one in honest.proof.inferences]
    forged = replace(honest.proof, inferences=(*padded, lie), point=(("x", num(-1)),))
    assert honest
    assert Verdict(honest.question, forged).explain() == honest.explain()


def test_a_proof_is_told_alike_whatever_it_leaves_out_or_reorders():
    def bare(inference):
        return replace(inference, children=tuple(bare(child) for child in inference.children[::-1] if child.rule))

    honest = prover.prove("x >= atan(x)", "x >= 0", work=500)
    forged = replace(honest.proof, inferences=tuple(map(bare, honest.proof.inferences)))
    assert "The derivative" in honest.explain()
    assert Verdict(honest.question, forged).explain() == honest.explain()


def status_after_search(claim, assume, change=lambda question: question):
    question = read_question(claim, assume, ())
    found = schedule.search(change(question), budget.Budget(150))
    verdict = Verdict(question, found.proof, found.note)
    return "rejected" if found.proof and not verdict.proof else verdict.status


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_changes_no_answer(fault, monkeypatch):
    for patch in FAULTS[fault]:
        monkeypatch.setattr(*patch)
    statuses = [status_after_search(claim, assume) for claim, assume, _ in TRUTHS]
    assert all(status in (truth, "rejected", "unknown") for status, (*_, truth) in zip(statuses, TRUTHS, strict=True))
    assert "rejected" in statuses


def test_a_proof_under_other_assumptions_is_rejected():
    def stronger(question):
        return replace(question, assumptions=read_question("x > 0", (), ()).claims)

    assert status_after_search("exp(x) >= 1 + x + x**2/2", [], stronger) == "rejected"


def test_the_check_shares_no_signs_with_the_caller(monkeypatch):
    question = read_question("x*y >= 0", (), ())
    (liar := Session()).sign = lambda *_: POSITIVE
    monkeypatch.setattr(prover, "_findings", lambda *_: schedule.Findings(proof))
    with liar.in_use():
        proof = schedule._Attempt(Question(question.claims, needs_example=False)).proof(0)
        verdict = prover.settle(replace(question, needs_example=False))
    assert proof.status == "proved"
    assert verdict.reason.startswith("The checker rejected")
