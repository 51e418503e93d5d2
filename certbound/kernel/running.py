"""The ways in which a statement gets its status."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from textwrap import indent
from typing import TYPE_CHECKING, Any

from certbound import prover
from certbound.errors import CertboundError, ProofError
from certbound.formula import ONE, ZERO
from certbound.kernel.abbreviations import without_clashes
from certbound.kernel.general import GeneralProof
from certbound.kernel.instances import has_constant_instance
from certbound.kernel.proof import Calc, Proof
from certbound.kernel.reasoning.basics import FALSE, new_variable
from certbound.kernel.reasoning.functions import WORK_A_STEP
from certbound.kernel.results import Outcome
from certbound.kernel.sample.context import Context
from certbound.kernel.sample.facts import SampleFact
from certbound.kernel.sample.logic import conclude
from certbound.kernel.steps import Step
from certbound.statements import Statement
from certbound.trusted.logic import rules
from certbound.trusted.logic.meaning import holds
from certbound.trusted.logic.normal import normal

if TYPE_CHECKING:
    from certbound.falsification.worlds.decide import Outcome as Figures
    from certbound.logic import Term
    from certbound.testing import World

Script = Callable[[Any], Any]
_SEARCH_WORK = 0.7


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
        _place_last(proof.steps)
    fact, theorem = conclude(fact, statement)
    return Outcome("proved", "", theorem, without_clashes(statement, proof.steps), last=fact)


def _run_general(statement: Statement, script: Script) -> Outcome:
    proof = GeneralProof(statement.premises)
    final = proof.have(statement.conclusion, by=script(proof))
    _place_last(proof.steps)
    return Outcome("proved", "", final.theorem, tuple(proof.steps))


def _place_last(steps: list[Step]) -> None:
    """The step to the conclusion has no line of its own."""
    if len(steps) > 1:
        steps[-1] = replace(steps[-1], location=steps[-2].location)


def run_citation(statement: Statement) -> Outcome:
    name = (statement.title or statement.id) + (f" [{statement.source}]" if statement.source else "")
    return Outcome("cited", theorem=rules.cite(name, statement.premises, statement.conclusion))


def _is_contradictory(statement: Statement) -> bool:
    if statement.kind != "general":
        return Context(statement.hypotheses, statement.integers).follows(ZERO >= ONE)
    with suppress(ProofError):
        return bool(GeneralProof(statement.premises).have(FALSE, by=statement.premises))
    return False


def has_impossible_premise(statement: Statement) -> bool:
    """Whether the claim is an implication, perhaps for all values or on a good event, whose premises evidently fail."""
    claim, premises = statement.conclusion, []
    while claim.op in ("named", "All", "Below", "Whp", "implies"):
        if claim.op == "named":
            claim = claim.args[0]
        elif claim.op == "implies":
            premise, claim = claim.args
            premises.append(premise)
        else:
            member = new_variable(claim.args[-1])
            premises += [member < claim.args[0]] if claim.op == "Below" else []
            claim = claim.args[-1](member)
    # An author who concludes a falsehood means that the premises fail.
    if premises and normal(claim) is not normal(FALSE):
        with suppress(ProofError):
            rules.decide(FALSE, [rules.assume(normal(holds(each))) for each in (*statement.premises, *premises)])
            return True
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
    return Outcome("refuted", spelled_failure(found), figures=found)


def seek_counterexample(statement: Statement, failed: Outcome, step: Sequence[Term] = ()) -> Outcome:
    """Tell a false statement from a false step, and that from a missing reason, if a short search can."""
    from certbound.falsification.worlds.attack import find_counterexample
    from certbound.testing import falsify

    with suppress(CertboundError):
        report = falsify(statement, budget=_SEARCH_WORK, clock="work")
        if report.status == "refuted":
            reason = f"{failed.reason}\nNo proof exists. {report.explain()}"
            return Outcome("refuted", reason, figures=report.witness.outcome)
    with suppress(CertboundError):
        if step and (found := find_counterexample(step[:-1], step[-1], _SEARCH_WORK)):
            lead = "No reason would help: the step is false in this model, which meets the hypotheses."
            return Outcome("not-derived", f"{failed.reason}\n{lead}\n{indent(found.explain(), '  ')}")
    return failed


def spelled_failure(found: Figures, number: Callable[[float], str] = "{:.6g}".format) -> str:
    sides = ""
    if found.left is not None and found.right is not None:
        sides = f"the left side is {number(found.left)} and the right side is {number(found.right)}"
    if found.failure_probability is None or found.allowed is None:
        return f"On a small discrete law, {sides or 'it fails'}."
    failure, allowed = (number(float(f"{each:.4g}")) for each in (found.failure_probability, found.allowed))
    chance = f"with probability at least {failure}, where {allowed} is allowed"
    return f"On a small discrete law it fails {chance}." + (sides and f" On one such sample {sides}.")
