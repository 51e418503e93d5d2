"""The classical statements have the textbooks' constants, and cover what the monitors compute."""

import math
from dataclasses import replace
from fractions import Fraction

import pytest

from certbound import bounds
from certbound.kernel import theorem
from certbound.logic import (
    All,
    Below,
    Between,
    E,
    Fn,
    Implies,
    Integrable,
    Law,
    Nat,
    Product,
    Real,
    Set,
    Sum,
    Vec,
    call,
    exp,
    inner,
    var,
    variables,
)
from certbound.statements import Statement
from certbound.testing import Model, decide, value
from certbound.trusted.certificates.theorems import BETS, CAPITAL, THEOREMS

COINS = {"mu": [[1, 1]], "X": [[-1, 1]], "n": 3, "t": 2}


def sides(id, values, horizon=None):
    statement, model = bounds.get(id), Model(values, horizon=horizon)
    assert decide(statement, model).hypotheses_hold
    return [float(value(side, model)) for side in statement.claim.args]


@pytest.mark.parametrize(
    ("id", "values", "left", "right"),
    [
        ("concentration/chebyshev", {"mu": [1, 6, 1], "X": [-1, 0, 1], "t": 1}, 1 / 4, 1 / 4),
        (
            "concentration/bentkus",
            {"mu": [[1, 1]], "X": [[0.25, 0.75]], "nu": [1, 1], "B": [0, 1], "n": 2, "h": 1},
            1 / 8,
            1 / 4,
        ),
        ("concentration/cantelli", {"mu": [3, 1], "X": [0, 4], "t": 3}, 1 / 4, 1 / 4),
        ("concentration/bernstein", {**COINS, "b": 1, "v": 3}, 1 / 8, math.exp(-4 / (2 * (3 + 2 / 3)))),
        ("concentration/bennett", {**COINS, "b": 1, "v": 3}, 1 / 8, math.exp(2 - 5 * math.log(5 / 3))),
        ("concentration/sub-gaussian-sum", {**COINS, "sigma": [1]}, 1 / 8, math.exp(-4 / 6)),
        (
            "concentration/chernoff-multiplicative",
            {"mu": [[1, 1]], "X": [[0, 1]], "n": 4, "d": 1},
            1 / 16,
            (math.e / 4) ** 2,
        ),
        (
            "concentration/sub-gaussian-maximum",
            {"mu": [1, 1], "X": [[-1, 1], [1, -1]], "n": 2, "sigma": 1},
            1,
            math.sqrt(2 * math.log(2)),
        ),
        (
            "online/hedge",
            {"loss": [[1, 0], [1, 0]], "n": 1, "N": 2, "j": 1, "eta": 2},
            1 / 2,
            math.log(2) / 2 + 1 / 4,
        ),
    ],
)
def test_both_sides_have_the_values_that_the_textbook_gives(id, values, left, right):
    assert sides(id, values) == pytest.approx([left, right])


def test_efron_stein_is_an_equation_for_a_sum():
    model = {"mu": [[1, 3], [1, 1]], "n": 2, "g": lambda s: s[0] + 2 * s[1]}
    assert sides("concentration/efron-stein", model, horizon=2) == pytest.approx([3 / 16 + 1] * 2)


def test_the_monitors_bets_meet_the_hypotheses_of_their_theorem():
    assert all(0 <= bet <= 1 for bet in BETS)
    assert min(CAPITAL) > 0
    assert sum(CAPITAL) <= 1
    assert sum(Fraction(2, (k + 2) * (k + 3)) for k in range(65)) <= 1
    assert {theorem.id for theorem in THEOREMS.values()} <= {*bounds.CATALOGUE, *bounds.library()}


def test_a_bet_that_sees_its_draw_breaks_the_betting_bound():
    statement = bounds.get("martingales/betting-sequence")
    values = {"K": lambda t, s: [1, 1], "X": [0, 1], "w": [1, 1], "theta": 0.5, "J": 1, "p": [1], "n": 3, "delta": 0.5}
    model = Model({**values, "lam": lambda j, t, s: 1 - s[min(t, 2)], "tried R": [0.5]}, {"Z": 2}, horizon=3)
    ranges, mean, _, *others = statement.hypotheses
    assert not decide(statement, model).hypotheses_hold
    assert decide(replace(statement, hypotheses=(ranges, mean, *others)), model).violated


Z, Point = Set("Z"), Vec(Set("D"))
mu, X, a = var("mu", Law(Z)), var("X", Fn(Z, Real)), var("a", Fn(Nat, Z, Real))
(f, g), (n, k), (u, v, w), x = (
    variables("f g", Fn(Nat, Real)),
    variables("n k", Nat),
    variables("u v w", Point),
    var("x"),
)
UNIT = All(lambda i=Nat, z=Z: Between(0, a(i, z), 1))


def checked(claim, *hypotheses):
    return theorem(Statement("step", claim, hypotheses))(lambda p: p.have(claim)).check().status


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        (Product(n, f) <= Product(n, g), [Below(n, lambda i: Between(0, f(i), g(i)))]),
        (exp(Sum(n, f)).eq(Product(n, lambda i: exp(f(i)))), []),
        (Sum(n, lambda i: f(i + 1) - f(i)).eq(f(n) - f(0)), []),
        (f(k) <= Sum(n, f), [k < n, Below(n, lambda i: f(i) >= 0)]),
        (E(mu, lambda z: Sum(n, lambda i: a(i, z))).eq(Sum(n, lambda i: E(mu, a(i)))), [UNIT]),
        (Integrable(mu, lambda z: exp(X(z))), [All(lambda z=Z: X(z) <= 1)]),
        (inner(u, u).eq(inner(v, v) + 2 * inner(v, w) + inner(w, w)), [u.eq(v + w)]),
        (x >= 0, [All(lambda z=Z: abs(X(z)) <= x)]),
        (call("factorial", k + 1).eq((k + 1) * call("factorial", k)), []),
        (Implies(x >= 0, (x ** (k + 1)).eq(x * x**k)), []),
    ],
)
def test_bookkeeping_needs_no_reason(claim, hypotheses):
    assert checked(claim, *hypotheses) == "proved"


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        (Product(n, f) <= Product(n, g), [Below(n, lambda i: f(i) <= g(i))]),
        (f(k) <= Sum(n, f), [k < n]),
        (x >= 0, [Below(n, lambda i: abs(f(i)) <= x)]),
        (Integrable(mu, lambda z: exp(X(z))), [All(lambda z=Z: X(z) >= 0)]),
    ],
)
def test_bookkeeping_keeps_its_conditions(claim, hypotheses):
    assert checked(claim, *hypotheses) != "proved"
