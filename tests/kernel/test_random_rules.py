"""Whatever the kernel accepts must be true on tiny finite laws."""

import pytest

from certbound.kernel import Proof, ProofError
from certbound.kernel.sample import averages
from certbound.statements import loss
from certbound.testing import check_examples
from tests.kernel.random_rules import FITTED, HYPOTHESES, Walk


def false_among(statements, count):
    reports = check_examples(statements, count=count)
    assert all(report.figures["worlds"] for report in reports)
    return [report for report in reports if report.status == "refuted"]


def test_random_sequences_of_rules_make_only_true_facts():
    walk = Walk(seed=0)
    facts = walk.run(150)
    assert walk.accepted.keys() == walk.rules().keys()
    assert [report.explain() for report in false_among(facts, 30)] == []


def test_a_missing_side_condition_in_a_tactic_proves_nothing_false(monkeypatch):
    monkeypatch.setattr(averages, "require_free", lambda *_: None)
    with pytest.raises(ProofError):
        Proof(HYPOTHESES).unbiased(loss(FITTED))
