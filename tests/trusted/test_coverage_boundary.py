"""A fault in the search for counterexamples may cost a refutation, but never refutes a valid function."""

from dataclasses import replace

import numpy as np
import pytest

from certbound.falsification.budget import Budget
from certbound.falsification.functions import setting, subject, table
from certbound.falsification.functions.reading import Options, read_subject
from certbound.trusted.coverage.claims import Trial
from certbound.trusted.coverage.judge import Judge
from certbound.trusted.coverage.laws import Law
from tests.falsification import further_bounds, kinds, known_bounds
from tests.falsification.helpers import falsify_in


def altered(owner, name, change):
    original = getattr(owner, name)
    return owner, name, lambda *args, **keywords: change(original(*args, **keywords))


FAULTS = {
    "inflated shares": lambda: altered(table.Table, "shares", lambda shares: 30 * shares + 1e-3),
    "misread replies": lambda: altered(table, "_replies", lambda replies: 3 * replies - 2),
    "repeated outcomes": lambda: (
        table.Table,
        "by_counts",
        lambda s, where, counts, made=table.Table.by_counts: made(s, where, counts.repeat(3, axis=0)),
    ),
    "any law admitted": lambda: (setting.Setting, "admitted", lambda self, laws: np.isfinite(laws).all(axis=1)),
    "chance overlooked": lambda: (subject.Subject, "_agree", lambda *_: True),
}
VALID = [
    (further_bounds.round_up_then_exact, {}),
    (further_bounds.gives_up_at_random, {}),
    (kinds.cantelli, {"assume": "var <= 1"}),
    (kinds.conformal, {"kind": "prediction"}),
    (kinds.constant_bet, {"kind": "e-value"}),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_refutes_nothing_valid(fault, monkeypatch):
    monkeypatch.setattr(*FAULTS[fault]())
    for function, options in VALID:
        assert falsify_in(800, function, **options).status == "survived"


def judged(function, trial, outcomes, **options):
    claim = read_subject(function, Options(**options), Budget.unlimited(), 0).claim
    return Judge(claim, 0, lambda samples: None).by_sum(trial, np.array(outcomes), ordered=False)


COIN = Law((0.0, 1.0), (0.5, 0.5))
TRIAL = Trial((COIN,), (2,), 0.05, 0.0)


def test_the_judge_counts_each_outcome_once():
    assert judged(known_bounds.normal, TRIAL, [[2, 0], [2, 0], [1, 1]]).at_least == 0.25


@pytest.mark.parametrize(
    ("trial", "outcomes", "options"),
    [
        (TRIAL, [[1, 0]], {}),
        (TRIAL, [[2, 0]], {"n": (3, 9)}),
        (TRIAL, [[2, 0]], {"delta": 0.1}),
        (TRIAL, [[2, 0]], {"range": (0, 0.9)}),
        (TRIAL, [[2, 0]], {"support": (0, 0.5)}),
        (TRIAL, [[2, 0]], {"assume": "var <= 0.2499999"}),
        (TRIAL, [[2, 0]], {"assume": "var == 0.25000000000000001"}),
        (TRIAL, [[3, -1]], {}),
        (TRIAL, [[0, 0, 2]], {}),
        (TRIAL._replace(laws=(replace(COIN, probs=(0.9, 0.5)),)), [[2, 0]], {}),
    ],
)
def test_the_judge_takes_nothing_outside_the_claim(trial, outcomes, options):
    assert judged(known_bounds.normal, trial, outcomes, **options) is None


def test_a_test_is_judged_only_under_its_mean():
    assert judged(kinds.hoeffding_p, TRIAL._replace(parameter=0.99), [[2, 0]], kind="p-value") is None
