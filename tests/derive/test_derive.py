import json
from fractions import Fraction

import mpmath
import pytest
import sympy

from certbound import InputError, derive
from certbound.cli.main import main
from tests.derive.cases import ALPHA, NOTE, SECOND_BATCH, SMALL, TEXTBOOK, THIRD_BATCH

a, b = sympy.symbols("a b")
PATIENT = {"timeout": 120}

# One of each way in which a bound can be tight; the benchmark runs them all.
KINDS = {
    "uniform variable",
    "Pinsker",
    "log above a parabola",
    "Gaussian tail rate",
    "log below a power",
    "fast rate",
    "Hoeffding's sample size",
    "whole sample size",
    "whole sample size, in general",
    "Stirling from below",
    "sum of inverse roots",
    "range of a quadratic bound",
    "no constant",
    "sub-gamma quantile",
    "sub-exponential rate",
    "two steps",
    "square over a power of two",
    "Bhatia-Davis",
    "peeling",
    "hinge Bayes risk",
    "inverse square sum",
    "sophomore's dream",
}


@pytest.mark.parametrize(
    "case", NOTE + [c for c in TEXTBOOK + SECOND_BATCH + THIRD_BATCH if c.name in KINDS], ids=lambda case: case.name
)
def test_finds_the_known_constant(case):
    result = case.run(**PATIENT)
    assert case.grade(result) == "right"
    assert result.proofs and all(result.proofs)
    assert json.dumps(result.to_dict())


@pytest.mark.parametrize(
    ("variance", "edge"), [("5", Fraction(6, 19)), ("7", Fraction(6, 25)), ("4/3", Fraction(3, 4))]
)
def test_the_edge_follows_the_variance_bound(variance, edge):
    k = derive.threshold(f"{variance}*{ALPHA} < 1", "eps", assume=SMALL.split(";"), **PATIENT)
    assert k.value == edge / b**2
    assert (k.verdict.status, k.direction, k.attained) == ("proved", "<", False)
    with mpmath.workdps(60):
        assert abs(k.evaluate(digits=50, b=2) * 4 * edge.denominator - edge.numerator) < 1e-48


def test_an_optimum_comes_with_its_argument_in_plain_symbols():
    k = derive.minimum("a/t + b*t", "t", assume=["a > 0", "b > 0", "t > 0"], **PATIENT)
    assert (k.value, k.argument, k.attained) == (2 * sympy.sqrt(a * b), {"t": sympy.sqrt(a / b)}, True)
    assert r"\sqrt" in k.latex
    with pytest.raises(InputError, match="a > 0"):
        k.evaluate(a=-1, b=-1)


@pytest.mark.parametrize(("span", "direction"), [("0 < x < 1", ">="), ("0 < x <= 1", ">")])
def test_whether_the_edge_itself_works(span, direction):
    k = derive.threshold("x < c", "c", for_all="x", assume=span, **PATIENT)
    assert (k.value, k.direction) == (1, direction)


@pytest.mark.parametrize(
    ("claim", "allowed", "value"), [("x <= 1/(1 - c)", "c < 1", "oo"), ("c*x <= 1", "c > 0", "-oo")]
)
def test_an_edge_with_no_allowed_value_on_its_good_side_is_none(claim, allowed, value):
    k = derive.threshold(claim, "c", for_all="x", assume=[allowed, "x > 0"], **PATIENT)
    assert (str(k.expr), k.attained) == (value, False)


def test_a_whole_unknown_needs_a_whole_value():
    assert derive.threshold("n >= a", "n", assume="0 < n < 1", integers="n", **PATIENT).status == "vacuous"


def test_an_open_range_that_ends_at_the_unknown():
    k = derive.threshold("x**2 < 4", "c", for_all="x", assume="0 <= x < c", **PATIENT)
    assert (k.value, k.direction) == (2, "<=")


def test_a_parameter_at_which_the_optimum_is_not_reached():
    k = derive.minimum("a/t + t", "t", assume=["a >= 0", "t > 0"], **PATIENT)
    assert (k.value, k.attained, k.argument, k.evaluate(a=0)) == (2 * sympy.sqrt(a), None, {}, 0)


def test_a_parameter_at_which_the_formula_is_wrong():
    # The supremum is 1 if a > 0, and 0 if a = 0.
    assert derive.maximum("a*t/(1 + a*t)", "t", assume=["a >= 0", "t > 0"], **PATIENT).status == "unknown"


def test_a_tiny_value_keeps_its_digits():
    k = derive.closed_form("Sum(1/k**k, (k, 40, oo))", **PATIENT)
    assert float(k.value) == pytest.approx(sum(float(n) ** -n for n in range(40, 60)), rel=1e-5, abs=0)


def test_an_infimum_is_not_called_a_minimum():
    k = derive.minimum("1/x", "x", assume="x > 0", **PATIENT)
    assert (k.value, k.attained, k.argument) == (0, False, {})
    assert "infimum" in str(k)


def test_sympy_input_brings_its_declared_signs():
    t = sympy.Symbol("t", positive=True)
    assert derive.minimum(t + 4 / t, t, **PATIENT).value == 4


def test_sympy_relations_from_a_generator_keep_their_declarations():
    m = sympy.Symbol("m", integer=True)
    assert derive.minimum("(m - 1/2)**2", "m", assume=iter([m >= 0]), **PATIENT).value == sympy.Rational(1, 4)
    assert derive.threshold(iter([2 * m >= 1]), "m", **PATIENT).value == 1


@pytest.mark.parametrize(("claim", "side"), [("exp(c) + c >= 3", 1), ("exp(c) + c <= 3", -1)])
def test_the_number_from_an_enclosure_is_one_at_which_the_claim_holds(claim, side):
    k = derive.threshold(claim, "c", **PATIENT)
    with mpmath.workdps(80):
        for value in (mpmath.mpf(k.value), k.evaluate(), k.evaluate(digits=2), k.evaluate(digits=3)):
            assert 0 < side * (mpmath.exp(value) + value - 3) < 0.05


def test_what_keeps_a_range_from_being_empty_is_said():
    k = derive.maximum("x", "x", assume="a <= x <= b", **PATIENT)
    assert str(k) == "The maximum of x is b, at x = b, provided that a <= b"


def test_an_enclosure_gives_only_the_digits_that_are_proved():
    k = derive.minimum("exp(x) + x**2", "x", **PATIENT)
    with mpmath.workdps(40):
        root = -mpmath.lambertw(mpmath.mpf(1) / 2)
        true = mpmath.exp(root) + root**2
        assert mpmath.mpf(str(k.enclosure[0])) < true < mpmath.mpf(str(k.enclosure[1]))
        assert abs(k.evaluate() - true) < 1e-11
    assert k.expr is None and k.value.is_Float


@pytest.mark.parametrize(
    ("claim", "options", "status", "words"),
    [
        ("sinh(x)/x <= exp(c*x**2)", {"for_all": "x"}, "undefined", "sinh(x)/x"),
        ("x < c", {"for_all": "x", "assume": ["x > 1", "x < 0"]}, "vacuous", "No point"),
        ("c**2 <= 2", {}, "unknown", "add an assumption on c"),
        ("a*c <= 1", {}, "unknown", "assumption on a parameter"),
        ("log(cosh(x)) <= c*x**2", {"for_all": "x", "timeout": 1e-6}, "unknown", "time ran out"),
    ],
)
def test_without_a_proof_there_is_no_value(claim, options, status, words):
    k = derive.threshold(claim, "c", **{**PATIENT, **options})
    assert (k.status, k.verdict.status, k.value, k.expr, bool(k)) == (status, status, None, None, False)
    assert words in k.explain()
    with pytest.raises(derive.NotDerived):
        k.evaluate()


@pytest.mark.parametrize("formula", ["x/x", "Sum(1/k**2 - 1/k, (k, 1, oo))"])
def test_a_closed_form_does_not_hide_a_missing_value(formula):
    assert derive.closed_form(formula, **PATIENT).status == "undefined"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: derive.threshold("x <= c", "q"), "q does not occur"),
        (lambda: derive.threshold("x == c", "c"), "needs an inequality"),
        (lambda: derive.threshold("x <= c", "c", for_all="c"), "exactly one unknown"),
        (lambda: derive.minimum("x**2", []), "at least one variable"),
        (lambda: derive.closed_form("(-1)**(2*n)", integers="n", **PATIENT).evaluate(n=0.5), "whole values of n"),
        (lambda: derive.closed_form("2*n", **PATIENT).evaluate(n="m"), "n needs a number"),
        (lambda: derive.closed_form("x", timeout=0), "timeout"),
    ],
)
def test_bad_input_names_its_cause(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_the_command(capsys):
    assert main(["derive", "x*(1 - x)", "--maximize", "x", "--timeout", "120", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["value"], printed["argument"]) == ("1/4", {"x": "1/2"})
    assert main(["derive", "c**2 <= 2", "--solve", "c"]) == 3
    assert main(["derive", "c**2 <= 2"]) == 2
    assert "--solve" in capsys.readouterr().err
