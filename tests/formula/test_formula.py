import math
from decimal import Decimal
from fractions import Fraction
from random import Random

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from certbound import InputError
from certbound.formula import (
    FUNCTIONS,
    Undefined,
    call,
    derivative,
    domain_conditions,
    enclose,
    evaluate,
    exact_value,
    holds,
    lower_float,
    num,
    parse,
    parse_relations,
    to_decimal,
    upper_float,
    var,
    vectorize,
)
from certbound.formula.functions import NAMES
from certbound.formula.symbolic import from_sympy, to_sympy
from certbound.formula.values import _in_mpmath
from certbound.trusted.formulas.connectives import clauses_of

x = var("x")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 0.2", Fraction(3, 10)),
        ("1e-20", Fraction(1, 10**20)),
        ("-2^2", -4),
        ("2**-1*4", 2),
        ("2^3^2", 512),
        ("8/4/2", 1),
        ("1 - 2 - 3", -4),
        ("min(3, abs(-2), max(1, 5))", 2),
        ("ln(1) + sqrt(9/4)", Fraction(3, 2)),
        ("Sum(k*Sum(1, (k, 1, k)), (k, 1, 3))", 14),
    ],
)
def test_text_is_read_exactly(text, value):
    assert exact_value(parse(text)) == value
    assert exact_value(parse(str(parse(text)))) == value


def test_every_name_but_pi_is_a_variable():
    assert parse("E*I + N/S - gamma^beta + lambda*pi").free == {"E", "I", "N", "S", "gamma", "beta", "lambda"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x < 1", "character 2.*Write \\* for a product"),
        ("x < (1", "Close the bracket"),
        ("f(x) < 1", "f is not a known function"),
        ("exp(1, 2) < 1", "one argument"),
        ("__import__('os').getcwd() > 0", "no meaning here"),
        ("x < oo", "limit of a Sum"),
        ("9**9**9**9 > 0", "more than 1,000,000 digits"),
        ("1e999999999 > 0", "more than 1,000 digits"),
        ("(" * 500 + "x" + ")" * 500 + " > 0", "nest more than"),
        ("-" * 5000 + "x > 0", "nests more than"),
        ("x + " * 5000 + "x > 0", "the limit is 10,000"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_text_is_refused_with_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_relations(text)


def test_nothing_cancels_before_its_domain_is_read():
    assert [str(need.relation) for need in domain_conditions(parse("x/x + exp(log(y))"))] == ["x != 0", "y > 0"]
    with pytest.raises(Undefined):
        enclose(parse("x/x"), {"x": 0})


def test_a_python_chain_cannot_drop_a_link():
    with pytest.raises(InputError, match="separate relations"):
        _ = 0 < x < 1


def test_substitution_does_not_capture():
    total = parse("Sum(k*a, (k, 1, 3))").subs({"a": var("k")})
    assert exact_value(total, {"k": 10}) == 60


@pytest.mark.parametrize("name", FUNCTIONS)
def test_all_libraries_agree_on_each_function(name):
    entry = FUNCTIONS[name]
    at = Fraction(7, 5) if name == "acosh" else Fraction(3, 5)
    term = call(name, *[x, num(Fraction(1, 4))][: entry.arity or 2])
    with mpmath.workdps(60):
        value = _in_mpmath(term, {"x": evaluate(x, {"x": at}, 60)})
        assert abs(evaluate(term, {"x": at}) - value) < 1e-49
    assert float(enclose(term, {"x": at})) == pytest.approx(float(value))
    assert not NAMES[name].sympy or float(to_sympy(term).subs("x", sympy.Rational(at))) == pytest.approx(float(value))
    assert vectorize(term, ["x"])(np.array([float(at)]))[0] == pytest.approx(float(value))
    assert enclose(from_sympy(to_sympy(term)), {"x": at}).overlaps(enclose(term, {"x": at}))
    if entry.definition:
        assert enclose(entry.definition(*term.args), {"x": at}).overlaps(enclose(term, {"x": at}))
    if entry.derivative:
        step = Fraction(1, 10**15)
        rise = enclose((term.subs({"x": x + step}) - term) / step, {"x": at})
        assert float(enclose(derivative(term, "x"), {"x": at})) == pytest.approx(float(rise))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_what_the_table_tells_the_prover_is_true(name):
    entry, random = FUNCTIONS[name], Random(0)
    args = [x, var("y")][: entry.arity or 2]
    term, tried = call(name, *args), 0
    for _ in range(120):
        point = {n: Fraction(random.randint(-24, 24), random.choice([1, 2, 4, 24, 24, 500])) for n in "xy"}
        point = random.choice([point, {n: abs(value) % 1 for n, value in point.items()}])

        def all_hold(relations, point=point):
            return all(holds(relation, point) for relation in relations)

        if not all_hold(entry.domain(*args)):
            continue
        facts = [*entry.facts(term, *args), *entry.tangents(term, *args)]
        facts += entry.implicit(term, *args) if all_hold(entry.smooth(*args)) and point["y"] < 5 else []
        facts += [term.eq(value) for where, value in entry.pieces(*args) if all_hold(where)]
        facts += [entry.reflection(term).eq(call(name, -x))] if entry.reflection else []
        facts += [entry.addition(x, var("y")).eq(call(name, x + var("y")))] if entry.addition else []
        if entry.trend and all_hold(entry.domain(x + Fraction(1, 8))):
            facts += [entry.trend * (call(name, x + Fraction(1, 8)) - term) > 0]
        for clause in clauses_of(facts):
            balls = [(fact, enclose(fact.gap, point, 2000 if name == "kl_inverse" else 128)) for fact in clause]
            assert any(("=" in f.op and f.op != "!=" and ball.contains(0)) or holds(f, point) for f, ball in balls)
        tried += 1
    assert tried >= 10


def test_the_inverse_of_kl_and_the_density():
    assert float(enclose(parse("kl(1/10, kl_inverse(1/10, 1/20))"))) == pytest.approx(0.05)
    with pytest.raises(InputError, match="not a known function"):
        parse("phi(x)")


def test_special_values_are_right():
    for name, entry in FUNCTIONS.items():
        for argument, value in entry.known.items():
            assert enclose(call(name, argument)).overlaps(enclose(value)), (name, argument)


def test_digits_survive_cancellation_and_the_global_precision_is_left_alone():
    before = mpmath.mp.prec, ctx.prec
    value = evaluate(parse("(exp(1/10**40) - 1)*10**40"), digits=100)
    assert (mpmath.mp.prec, ctx.prec) == before
    with mpmath.workdps(200):
        assert abs(value - mpmath.expm1(mpmath.mpf(10) ** -40) * 10**40) < mpmath.mpf(10) ** -100


@given(st.fractions())
def test_rounding_goes_to_the_stated_side(value):
    low, high = lower_float(value), upper_float(value)
    assert low <= value <= high <= math.nextafter(low, math.inf)
    assert to_decimal(value, 3, "down") <= value <= to_decimal(value, 3, "up")


def test_rounding_covers_the_whole_ball():
    assert to_decimal(arb(1, 1e-9), 3, "up") == Decimal("1.01")
    assert upper_float(enclose(parse("1 + 2**-80"))) > 1
