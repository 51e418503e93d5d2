"""Terms, and the values of the catalogue's bounds."""

import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest

from certbound import InputError, bounds
from certbound.bounds.squared_loss import f_hat
from certbound.formula import var
from certbound.statements import (
    ES,
    Cond,
    E,
    Mean,
    Rad,
    Statement,
    Var,
    Y,
    depends,
    empirical_risk,
    excess,
    f,
    loss,
    predict,
    risk,
    unfold,
)

SAMPLE = {"empirical_risk": 0.1, "M": 1, "n": 100, "delta": 0.05}


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (predict() - Y, "XYf"),
        (Cond(Y), "X"),
        (excess(), "f"),
        (excess(f_hat), "S"),
        (ES(excess(f_hat)), ""),
        (Mean(loss()), "Sf"),
        (Rad(loss()), "S"),
    ],
)
def test_dependencies_are_computed(term, expected):
    assert depends(term) == set(expected)


def test_hoeffding_has_its_textbook_value():
    value = bounds.get("concentration/hoeffding").evaluate(**SAMPLE)
    assert float(value) == pytest.approx(0.1 + math.sqrt(math.log(20) / 200), rel=1e-15)


@pytest.mark.parametrize("mean", [0, 1e-30, 0.1, 0.5, 0.99])
@pytest.mark.parametrize("rows", [1, 100, 10**15])
def test_the_kl_bound_is_the_best_bound_at_any_rate(mean, rows):
    statement, values = bounds.get("concentration/binary-kl"), {**SAMPLE, "empirical_risk": mean, "n": rows}
    with mpmath.workdps(400):
        p, q, budget = statement.evaluate(300, **values), mpmath.mpf(mean), -mpmath.log(0.05) / rows
        divergence = (q * mpmath.log(q / p) if q else 0) + (1 - q) * mpmath.log((1 - q) / (1 - p))
        assert abs(divergence / budget - 1) < 1e-100
        # The kernel's rule takes the inverse to be this infimum.
        rate = mpmath.log(p * (1 - q) / (q * (1 - p))) if q else 500
        assert abs(mpmath.expm1(-rate * q - budget) / mpmath.expm1(-rate) / p - 1) < 1e-100
        assert p <= statement.certify(**values) <= p * (1 + mpmath.mpf(2) ** -51)


def test_an_oracle_inequality_has_a_value_but_is_no_certificate():
    statement = bounds.get("complexity-regularization/theorem-2")
    values = {"excess": 0, "code_length": 0, "eps": Fraction(3, 10), "b": 1, "n": 1000}
    assert float(statement.evaluate(**values)) == pytest.approx(4 * 16 / 300)
    with pytest.raises(InputError, match="cannot be a certificate"):
        statement.certify(**values)
    with pytest.raises(InputError, match=r"needs eps < 6/\(19"):
        statement.evaluate(**{**values, "eps": 1})


def test_only_what_the_sample_determines_is_computable():
    assert bounds.get("sharp/theorem-1").kind == bounds.get("sharp/theorem-2").kind == "oracle"
    assert bounds.get("regression/theorem-1.6").kind == "population"
    assert bounds.get("regression/theorem-1.6-empirical").kind == "computable"


@pytest.mark.parametrize("change", [{"delta": 1}, {"n": 0}, {"n": 2.5}, {"M": 0}, {"empirical_risk": 1.5}])
def test_values_outside_the_hypotheses_are_refused(change):
    with pytest.raises(InputError, match="needs"):
        bounds.get("concentration/binary-kl").certify(**{**SAMPLE, **change})


def test_a_missing_input_is_named():
    with pytest.raises(InputError, match="needs a value for code_length"):
        bounds.get("concentration/hoeffding-kraft").certify(**SAMPLE)


def test_two_quantities_never_share_an_input():
    with pytest.raises(InputError, match="not a formula in numbers"):
        Statement("two", E(Y) <= Var(Y) + Var(2 * Y)).evaluate(Var=1)


def test_a_parameter_cannot_pose_as_the_label():
    with pytest.raises(InputError, match="Y is a real parameter"):
        Statement("pose", E(var("Y")).eq(var("Y")))


def test_the_catalogue_loads_no_prover():
    script = "import sys, certbound.bounds; print({'sympy', 'z3', 'numpy', 'certbound.prover'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_the_manual_lists_every_statement_with_its_kind():
    page = (Path(__file__).parents[2] / "docs" / "catalogue.md").read_text(encoding="utf-8")
    for id, statement in bounds.CATALOGUE.items():
        prefix, name = id.split("/")
        listed = page.partition(f"| `{prefix}/` | {statement.kind} | ")[2].partition(" |")[0].split(", ")
        assert f"`{name}`" + " (cited)" * (statement in bounds.CITED) in listed
    for id in bounds.library():
        prefix, name = id.split("/")
        assert f"| `{name}` |" in page.partition(f"### `{prefix}/`")[2].partition("###")[0]


def test_a_huge_term_is_refused_before_it_is_expanded():
    term = Y
    for _ in range(40):
        term = term * (term + 1)
    with pytest.raises(InputError, match="symbols"):
        unfold(term)


@pytest.mark.parametrize(("inside", "shown"), [(f, f_hat), (f_hat, f)])
def test_a_risk_cannot_print_as_that_of_another_predictor(inside, shown):
    with pytest.raises(InputError, match="about another predictor"):
        risk(loss(inside), shown)


def test_a_minimisers_risk_is_computable_from_its_own_empirical_risk():
    def kind(right):
        return Statement("fitted", risk(loss(f_hat), f_hat) <= right, failure=var("delta")).kind

    assert kind(empirical_risk(loss(f_hat), f_hat) + 1) == "computable"
    assert kind(empirical_risk(loss()) + 1) == kind(risk(loss()) + 1) == "oracle"


def test_a_lone_hypothesis_or_integer_needs_no_tuple():
    statement = Statement("lone", Y <= 1, var("dim") > 0, integers="dim")
    assert (statement.hypotheses, statement.integers) == ((var("dim") > 0,), ("dim",))
