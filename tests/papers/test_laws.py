"""Each law is derived in the kernel. The hypotheses are not, so each is evaluated on finite models."""

import numpy as np
import pytest

from certbound.errors import ProofError
from certbound.formula import exp, log, num, oo, sqrt, var
from certbound.papers.deciding import laws
from certbound.papers.deciding.borrowing import Loans
from certbound.papers.deciding.worlds import NoValue, Plan, World
from certbound.papers.reading import hypotheses
from certbound.papers.reading.grounds import EXISTENCE, Grounds, Kind
from certbound.papers.reading.meaning import Meaning
from certbound.papers.reading.sorts import Shape, Sorts
from certbound.papers.terms import OUTCOME, at_most, binder, conjuncts, node
from certbound.trusted.logic import rules
from certbound.trusted.logic.normal import normal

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


x_j, r, c = node("at", var("x"), j, label="_"), var("r"), var("c")
EXTREMES = ("sup", "inf", "argmin", "argmax")
# These need no hypothesis at all.
OVER_RANGES = {
    laws.sign: [(total(x**2 / 2 + abs(y), op),) for op in ("total", "sup", "inf", "product")]
    + [(total(exp(x) * 2**i * sqrt(y) * y**-2),)],
    laws.limits: [(j, RANGE), (j, node("interval", c, oo))],
    laws.total_of_one: [(RANGE,), (H,), (node("range", num(0), n),)],
    laws.scaled: [(c * r, at_most(exp(c), r))],
    laws.monotone: [(total(x),)],
    laws.harmonic: [(total(1 / (x + y)),)],
    laws.weighted_square: [(total(x * y**2), x, abs(y))],
    laws.product_monotone: [(total(x, "product"), total(exp(y), "product"))],
    laws.one_term: [(total(x**2), j)],
    laws.exchange: [(total(binder("total", "j", x * x_j + y, node("range", num(0), var("m")))),)],
    laws.shift: [(total(x),), (total(r**i, domain=node("range", num(0), n)),)],
    laws.mirrored: [(total(x * (n - i)),)],
    laws.split: [(total(x), j)],
    laws.induction: [(at_most(node("at", var("x"), n, label="_"), r ** (n - 1) * c), n, num(1))],
    laws.power_step: [(r**n,)],
    laws.exp_step: [(exp(c), exp(r))],
    laws.tangent: [(total(x * curve), x, curve, c) for curve in (log(y), exp(y), sqrt(y), y**r)],
    laws.schwarz: [(total(x * y), x, abs(y))],
    laws.ends: [(total(x + i),)],
    laws.jensen: [(total(body),) for body in ((x - y) ** 2, abs(x) ** 2, exp(c * x), log(x + y), sqrt(abs(x)))],
    hypotheses.triangle_total: [(total(abs(x - y)),)],
    laws.cauchy_schwarz_total: [(total(x**2), total((x + y) ** 2))],
    laws.product_as_sum: [(total(exp(x + c * y), "product"),), (total(x**2, "product"),)],
    laws.constant_product: [(total(1 - c, "product"),), (total(exp(c), "product"),)],
    laws.geometric: [(total(r**i),), (total(r ** (n - i)),), (total((1 - r) ** i, domain=node("range", num(0), n)),)],
    laws.log_of_ratios: [(total(log(x / y)),)],
    laws.bound: [(total(x, op), j) for op in EXTREMES],
    laws.best_bound: [(total(x, op), c, var("b")) for op in ("sup", "inf")],
    laws.attained: [(total(x, "argmin"),), (total(x, "argmax", H),), (total(at_most(x, y), "exists"),)],
}
OVER_OTHER_DOMAINS = {
    laws.monotone: [(total(x, domain=H),), (mean(X),), (total(x, domain=node("interval", c, r)),)],
    laws.probability: [(mean(node("indicator", node("<", num(0), X))),)],
    laws.exchange: [(total(mean(X * x)),), (mean(total(X * x)),), (total(mean(X * x), domain=H),)],
    laws.jensen: [(mean(curve(X)),) for curve in (exp, log, sqrt)] + [(total(x**2, domain=H),)],
}
EUCLIDEAN = {
    laws.sign: [(total(norm(w) ** 2 + norm(w) ** 3),)],
    laws.jensen: [(total(norm(w) ** 2),)],
    laws.cauchy_schwarz_total: [(total(norm(w) ** 2), total(y**2))],
    hypotheses.homogeneity: [(norm(u), c)],
    hypotheses.triangle: [(norm(node("matmul", A, u)), node("scale", c, v))],
    hypotheses.triangle_total: [(total(norm(w)),)],
    hypotheses.holder: [(norm(u), norm(v)), (norm(A, "F"), norm(B, "F"))],
}
ASSUMED = {
    hypotheses.tower: [(mean(binder("total", OUTCOME, X, node("law", label="|{Y}"))),)],
    hypotheses.term_of_sum: [(total(x**2, domain=H), j), (total(x), j)],
    hypotheses.first_of_series: [(total(2**-i, domain=node("range", num(1), oo)),)],
    hypotheses.geometric_series: [(total((1 / (3 + r**2)) ** (i - 1), domain=node("range", num(2), oo)),)],
    hypotheses.product_of_positives: [(total(x**2, "product", H),)],
    hypotheses.attained_if_finite: [(total(x, op),) for op in ("sup", "inf")],
    hypotheses.norm_sign: [(norm(u, "1"),)],
    hypotheses.norm_squared: [(norm(u),), (norm(A, "F"),)],
    hypotheses.homogeneity: [(norm(u, "inf"), c)],
    hypotheses.triangle: [(norm(u, label), v) for label in ("1", "inf")],
    hypotheses.triangle_total: [(total(norm(w, "1")),)],
    hypotheses.holder: [(norm(u, "1"), norm(v, "inf"))],
    hypotheses.operator_norm: [(A, norm(u)), (A, norm(B, "F")), (A, norm(B, "op"))],
    hypotheses.norm_order: [(u,)],
    hypotheses.cancellation: [(node("inverse", A), B)],
}


def cases(table, *expected):
    return [pytest.param(law, terms, *expected, id=law.__name__) for law in table for terms in table[law]]


def grounds_of(law, *terms):
    grounds = Grounds(Meaning(Sorts(SHAPES)), {})
    loans = Loans(grounds)
    known = loans.law(law, *terms)
    return grounds.of(loans.repaid(known.theorem), known.claim)


@pytest.mark.parametrize(
    ("law", "terms", "assumed"),
    [
        *cases(OVER_RANGES, set()),
        *cases(OVER_OTHER_DOMAINS, {EXISTENCE}),
        *cases(EUCLIDEAN, {"the definition of a norm"}),
    ],
)
def test_each_law_is_derived(law, terms, assumed):
    assert {each.about for each in grounds_of(law, *terms)} == assumed


def test_a_wrong_law_is_not_derived():
    def jensen(total):
        return at_most(*reversed(conjuncts(laws.jensen(total))[0].args))

    with pytest.raises(ProofError):
        grounds_of(jensen, total(x**2))


def test_a_term_that_the_step_does_not_write_is_listed_as_having_a_value():
    grounds = Grounds(Meaning(Sorts()), {})
    backwards = total(num(1), domain=node("range", num(5), num(1)))
    theorem = grounds.value(backwards)  # which is absurd
    claim = at_most(num(1), num(0))
    absurd = rules.decide(grounds.meaning.of(claim), [rules.convert(theorem, normal(theorem.formula))])
    assert [(each.kind, each.about) for each in grounds.of(absurd, claim)] == [(Kind.VALUE, backwards)]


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
    value = hypotheses.dual_norm(binder("sup", "u", node("inner", u, v), ball)).args[1].args[1]
    world = World(Plan(Sorts(SHAPES)), 0)
    angles = np.linspace(0, 2 * np.pi, 801)
    points = np.array([np.cos(angles), np.sin(angles)])
    points /= np.linalg.norm(points, float(label), axis=0)
    assert world.value(value, {}) == pytest.approx((world.value(v, {}).T @ points).max(), rel=1e-4)


@pytest.mark.parametrize(
    "law", [x for x in hypotheses.HYPOTHESES if x is not hypotheses.dual_norm], ids=lambda law: law.__name__
)
def test_each_hypothesis_holds(law):
    for terms in ASSUMED[law]:
        found = truth_values(law(*terms))
        assert len(found) > 10 and all(found)


@pytest.mark.parametrize("law", [hypotheses.triangle, hypotheses.holder, hypotheses.operator_norm])
def test_the_models_tell_a_hypothesis_from_its_reverse(law):
    claim = conjuncts(law(*ASSUMED[law][0]))[0]
    assert not all(truth_values(claim.with_args(*reversed(claim.args))))
