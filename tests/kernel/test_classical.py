"""Each classical theorem holds in a world where it is nearly tight, so a mistyped constant would fail."""

from dataclasses import replace
from fractions import Fraction

import pytest

from certbound.bounds.means import BOUNDED_LOSS, CONFIDENCE, EMPIRICAL_BERNSTEIN, UNEQUAL_RANGES, M, R_hat, delta
from certbound.bounds.regression import HILBERT_BALL, HILBERT_RADEMACHER, L1_BALL, Lambda, N, r, w
from certbound.kernel import Proof
from certbound.statements import Rad, features, inner, loss, vertex
from certbound.testing import World, decide

LOSS, BALL = (*BOUNDED_LOSS, *CONFIDENCE), (*HILBERT_BALL, *L1_BALL)
RARE = {"M": 1, "delta": Fraction(1, 10**12)}
COIN = World([0, 0], [0, 1], [1, 1], losses=[[0, 1]], functions={"a": [0], "b": [1]}, n=300, values=RARE)
ONE_ROW = {"M": 1, "delta": 0.49}
DISAGREEMENT = World([0, 1], [0, 0], [1, 1], losses=[[0, 0], [0, 1]], values=ONE_ROW)
ALL_BUT_ONE = World(
    range(12), [0] * 12, [1] * 12, losses=[[int(i != j) for i in range(12)] for j in range(12)], values=ONE_ROW
)
SIGNS = World([0, 1], [0, 0], [1, 1], weights=[[2], [-2]], features=[[3], [-3]], values={"Lambda": 2, "r": 3, "N": 1})
corners = vertex(1, Lambda), vertex(2, Lambda)
u, v = (inner(corner, features) for corner in corners)
a = Lambda * r


def holder(p):
    return [p.holder(corner, features, 1) for corner in corners]


# Each case: the theorem, a world, and a share of the theorem's slack that is too little there.
CASES = {
    "mcdiarmid": (LOSS, lambda p: p.mcdiarmid(R_hat, 0, M, delta), COIN, 0.92),
    "mcdiarmid, scaled": (LOSS, lambda p: p.mcdiarmid(-3 * R_hat / 2, 0, M, delta), COIN, 0.92),
    "mcdiarmid for a complexity": (LOSS, lambda p: p.mcdiarmid(Rad(loss()), 0, M, delta), DISAGREEMENT, 0.8),
    "symmetrisation": (LOSS, lambda p: p.symmetrise(loss()), ALL_BUT_ONE, 0.9),
    "contraction": (LOSS, lambda p: p.contract(3 * loss(), loss(), 3), DISAGREEMENT, 0.99),
    "hilbert, signed": (BALL, lambda p: p.hilbert_rademacher(w, features, Lambda), SIGNS, 0.99),
    "hilbert, centred": (BALL, lambda p: p.hilbert_deviation(w, features, Lambda, r), SIGNS, 0.99),
    "hull": (BALL, lambda p: p.hull(Rad(u), Lambda), SIGNS, 0.99),
    "massart": (BALL, lambda p: p.massart(u, -a, a, N, by=holder(p)), SIGNS, 0.84),
    "massart for pairs": (BALL, lambda p: p.massart(u + v, -2 * a, 2 * a, N, by=holder(p)), SIGNS, 0.67),
    "maximal inequality": (BALL, lambda p: p.maximal_deviation(u, -a, a, N, by=holder(p)), SIGNS, 0.84),
}


def assert_nearly_tight(statement, world, share):
    found = decide(statement, world)
    assert found.hypotheses_hold
    assert found.violated is False
    right = statement.claim.right
    base = right.args[0] if right.op == "add" else 0
    assert decide(replace(statement, claim=statement.claim.left <= base + share * (right - base)), world).violated


@pytest.mark.parametrize(("hypotheses", "rule", "world", "share"), CASES.values(), ids=CASES)
def test_a_classical_rule_is_nearly_tight(hypotheses, rule, world, share):
    fact = rule(Proof(hypotheses, ["N"] if hypotheses is BALL else []))
    assert_nearly_tight(fact.as_statement("classical"), world, share)


@pytest.mark.parametrize(
    ("statement", "world", "share"),
    [
        (UNEQUAL_RANGES, COIN, 0.92),
        (EMPIRICAL_BERNSTEIN, replace(COIN, n=1000), 0.58),
        (HILBERT_RADEMACHER, SIGNS, 0.99),
    ],
    ids=lambda case: getattr(case, "id", ""),
)
def test_a_cited_statement_is_nearly_tight(statement, world, share):
    assert_nearly_tight(statement, world, share)
