"""The laws are assumed, not proved, so each is evaluated on finite models, beside a wrong form that must fail."""

import numpy as np
import pytest

from certbound.formula import exp, log, num, sqrt, var
from certbound.papers.deciding.worlds import NoValue, Plan, World
from certbound.papers.reading import laws
from certbound.papers.reading.sorts import Shape, Sorts
from certbound.papers.terms import OUTCOME, binder, conjuncts, node

i, j, n, u, v, A, B, H = map(var, "ijnuvABH")
RANGE, LAW = node("range", num(1), n), node("law", label="")
x, y, w = (node("at", var(name), i, label="_") for name in "xyw")
X = node("at", var("X"), var(OUTCOME), label=OUTCOME)
SHAPES = {"u": Shape.VECTOR, "v": Shape.VECTOR, "w_": Shape.VECTOR, "A": Shape.MATRIX, "B": Shape.MATRIX}


def total(body, op="total", domain=RANGE):
    return binder(op, "i", body, domain)


def mean(body):
    return binder("total", OUTCOME, body, LAW)


def norm(array, label="2"):
    return node("norm", array, label=label)


INSTANCES = {
    laws.sign: [(total(x**2),), (norm(u) * abs(x),), (total(exp(x), "inf"),)],
    laws.limits: [(j, RANGE)],
    laws.total_of_one: [(RANGE,), (LAW,), (H,), (node("range", num(0), n),)],
    laws.monotone: [(total(x),), (total(x, domain=H),)],
    laws.probability: [(mean(node("indicator", node("<", num(0), X))),)],
    laws.one_term: [(total(x**2), j)],
    laws.exchange: [(total(mean(X * x)),)],
    laws.tower: [(mean(binder("total", OUTCOME, X, node("law", label="|{Y}"))),)],
    laws.shift: [(total(x),)],
    laws.ends: [(total(x),)],
    laws.jensen: [(total(x**2),), (mean(exp(X)),), (total(log(x**2)),), (total(sqrt(abs(x))),)],
    laws.triangle_total: [(total(abs(x)),), (total(norm(w, "1")),)],
    laws.cauchy_schwarz_total: [(total(x**2), total(y**2))],
    laws.product_as_sum: [(total(exp(x), "product"),), (total(x**2, "product"),)],
    laws.constant_product: [(total(var("c"), "product"),), (total(exp(var("c")), "product"),)],
    laws.geometric: [(total(var("r") ** i),), (total(var("r") ** (n - i)),)],
    laws.log_of_ratios: [(total(log(x**2 / y**2)),)],
    laws.bound: [(total(x, op), j) for op in ("sup", "inf", "argmin", "argmax")],
    laws.best_bound: [(total(x, op), var("c"), var("b")) for op in ("sup", "inf")],
    laws.attained: [(total(x, op),) for op in ("sup", "inf")],
    laws.norm_squared: [(norm(u),), (norm(A, "F"),)],
    laws.homogeneity: [(norm(u, "inf"), var("c"))],
    laws.triangle: [(norm(u, label), v) for label in ("1", "2", "inf")],
    laws.cauchy_schwarz: [(norm(u), norm(v)), (norm(u, "1"), norm(v, "inf")), (norm(A, "F"), norm(B, "F"))],
    laws.operator_norm: [(A, norm(u)), (A, norm(B, "F")), (A, norm(B, "op"))],
    laws.norm_order: [(u,)],
    laws.cancellation: [(node("inverse", A), B)],
}


def truth_values(claim):
    plan = Plan(Sorts(SHAPES), indices={"j"})
    plan.survey(claim)
    found = []
    for seed in range(20):
        try:
            found.append(World(plan, seed).holds(claim))
        except NoValue:
            continue
    return found


@pytest.mark.parametrize("label", ["1", "inf", "2"])
def test_the_dual_norm_is_the_sup_over_a_ball(label):
    ball = binder("such", "u", node("<=", norm(u, label), num(1)))
    value = laws.dual_norm(binder("sup", "u", node("inner", u, v), ball)).args[1].args[1]
    world = World(Plan(Sorts(SHAPES)), 0)
    angles = np.linspace(0, 2 * np.pi, 801)
    points = np.array([np.cos(angles), np.sin(angles)])
    points /= np.linalg.norm(points, float(label), axis=0)
    assert world.value(value, {}) == pytest.approx((world.value(v, {}).T @ points).max(), rel=1e-4)


@pytest.mark.parametrize("law", [law for law in laws.LAWS if law is not laws.dual_norm], ids=lambda law: law.__name__)
def test_each_law_holds(law):
    for terms in INSTANCES[law]:
        found = truth_values(law(*terms))
        assert len(found) > 10 and all(found)


@pytest.mark.parametrize("law", [laws.triangle, laws.triangle_total, laws.cauchy_schwarz, laws.operator_norm])
def test_the_models_tell_a_law_from_its_reverse(law):
    claim = conjuncts(law(*INSTANCES[law][0]))[0]
    assert not all(truth_values(claim.with_args(*reversed(claim.args))))
