"""The ways in which a statement gets its status."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from certbound import prover
from certbound.errors import CertboundError, ProofError
from certbound.formula import ONE, ZERO
from certbound.kernel.abbreviations import without_clashes
from certbound.kernel.general import GeneralProof
from certbound.kernel.instances import has_constant_instance
from certbound.kernel.proof import Calc, Proof
from certbound.kernel.reasoning.basics import FALSE
from certbound.kernel.reasoning.functions import WORK_A_STEP
from certbound.kernel.results import Outcome
from certbound.kernel.sample.context import Context
from certbound.kernel.sample.facts import SampleFact
from certbound.kernel.sample.logic import conclude
from certbound.statements import Statement
from certbound.trusted.logic import rules

if TYPE_CHECKING:
    from certbound.testing import World

Script = Callable[[Any], Any]
_SEARCH_SECONDS = 2


def run_proof(statement: Statement, script: Script, example: World | None = None) -> Outcome:
    if not _has_instance(statement, example):
        if _is_contradictory(statement):
            return Outcome("vacuous", "The hypotheses contradict each other, so the theorem says nothing.")
        return Outcome(
            "unknown",
            "No instance of the hypotheses was found, so they may contradict each other. "
            "Give one that meets them, as @theorem(statement, example=...).",
        )
    return (_run_general if statement.kind == "general" else _run_on_sample)(statement, script)


def _run_on_sample(statement: Statement, script: Script) -> Outcome:
    proof = Proof(statement.hypotheses, statement.integers)
    last = script(proof)
    if not isinstance(last, SampleFact | Calc):
        raise ProofError("A proof must return its last fact or chain.")
    (fact,) = proof.facts(last)
    if fact.relation != statement.claim:
        fact = proof.have(statement.claim, by=fact)
        # This step has no line of its own.
        proof.steps[-1] = replace(proof.steps[-1], location=proof.steps[max(len(proof.steps) - 2, 0)].location)
    fact, theorem = conclude(fact, statement)
    return Outcome("proved", "", theorem, without_clashes(statement, proof.steps), last=fact)


def _run_general(statement: Statement, script: Script) -> Outcome:
    proof = GeneralProof(statement.premises)
    final = proof.have(statement.conclusion, by=script(proof))
    return Outcome("proved", "", final.theorem, tuple(proof.steps))


def run_citation(statement: Statement) -> Outcome:
    name = (statement.title or statement.id) + (f" [{statement.source}]" if statement.source else "")
    return Outcome("cited", theorem=rules.cite(name, statement.premises, statement.conclusion))


def _is_contradictory(statement: Statement) -> bool:
    if statement.kind != "general":
        return Context(statement.hypotheses, statement.integers).follows(ZERO >= ONE)
    with suppress(ProofError):
        return bool(GeneralProof(statement.premises).have(FALSE, by=statement.premises))
    return False


def _has_instance(statement: Statement, example: World | None) -> bool:
    from certbound.falsification.worlds.attack import has_instance

    return has_instance(statement, example) or (example is None and has_constant_instance(statement.premises))


def run_prover(statement: Statement) -> Outcome:
    verdict = prover.prove(statement.claim, statement.hypotheses, statement.integers, work=WORK_A_STEP)
    return Outcome(verdict.status, "" if verdict else verdict.reason, verdict=verdict)


def run_world(statement: Statement, world: World) -> Outcome:
    from certbound.testing import decide

    found = decide(statement, world)
    if not (found.hypotheses_hold and found.violated):
        problem = "the statement is not seen to fail" if found.hypotheses_hold else "the hypotheses do not hold"
        return Outcome("unknown", f"This is no counterexample: {problem} in it.")
    sides = f"the left side is {found.left:.6g} and the right side is {found.right:.6g}"
    if statement.failure is None:
        return Outcome("refuted", f"On a small discrete law, {sides}.")
    chance = f"with probability at least {found.failure_probability:.4g}, where {found.allowed:.4g} is allowed"
    return Outcome("refuted", f"On a small discrete law it fails {chance}. On one such sample {sides}.")


def seek_counterexample(statement: Statement, failed: Outcome) -> Outcome:
    """Tell a false statement from a wrong proof of it, if a short search can."""
    from certbound.testing import falsify

    with suppress(CertboundError):
        report = falsify(statement, budget=_SEARCH_SECONDS)
        if report.status == "refuted":
            return Outcome("refuted", f"{failed.reason}\nNo proof exists. {report.explain()}")
    return failed
