import random
from contextlib import suppress
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx

from certbound.formula import FUNCTIONS, Undecided, Undefined, enclose, parse, precision, var
from certbound.trusted.formulas.balls import compute
from certbound.trusted.formulas.numbers import to_rational
from certbound.trusted.formulas.quadrature.asymptotics import expand
from certbound.trusted.formulas.quadrature.body import Body
from certbound.trusted.formulas.quadrature.powers import Tail


def total(text, bits=64, **values):
    return enclose(parse(text), values, bits)


# (formula, its closed form, the bits of accuracy expected when 64 are asked for)
KNOWN = [
    ("Integral(exp(t), (t, 0, 1))", "exp(1) - 1", 55),
    ("Integral(sin(t), (t, 0, pi))", "2", 55),
    ("Integral(t, (t, 1, 0))", "-1/2", 55),
    ("Integral(Abs(t - 1/3), (t, 0, 1))", "5/18", 50),
    ("Integral(Min(1, 2*exp(-t)), (t, 0, oo))", "1 + log(2)", 50),
    ("Integral(Min(1, 1/t**2), (t, 0, oo))", "2", 50),
    ("Integral(Max(t, 1 - t, 3/4), (t, 0, 1))", "13/16", 50),
    ("Integral(floor(t), (t, 0, 7/2))", "9/2", 50),
    ("Integral(sqrt(1 - t)*log(1 - t), (t, 0, 1))", "-4/9", 50),
    ("Integral(1/((2 - t)*sqrt(1 - t)), (t, 0, 1))", "pi/2", 50),
    ("Integral(1/sqrt(1 - t**2), (t, -1, 1))", "pi", 50),
    ("Integral(1/sqrt(1/3 - t), (t, 0, 1/3))", "2/sqrt(3)", 50),
    ("Integral(t**(-99/100), (t, 0, 1))", "100", 50),
    ("Integral(t**(sqrt(2) - 2), (t, 0, 1))", "1/(sqrt(2) - 1)", 20),
    ("Integral(log(t)*log(1 - t), (t, 0, 1))", "2 - pi**2/6", 50),
    ("Integral(log(t)/(t - 1), (t, 0, 1))", "pi**2/6", 50),
    ("Integral(sqrt(log(1/t)), (t, 0, 1))", "sqrt(pi)/2", 50),
    ("Integral(sqrt(log(3/t)), (t, 0, 3))", "3*sqrt(pi)/2", 35),
    ("Integral(log(sin(t)), (t, 0, pi/2))", "-pi*log(2)/2", 50),
    ("Integral(t**t*(1 + log(t)) + 1, (t, 0, 1))", "1", 50),
    ("Integral(exp(-1/t)/t**2, (t, 0, 1))", "exp(-1)", 50),
    ("Integral(1/sqrt(Abs(t)), (t, -1, 4))", "6", 50),
    ("Integral(sqrt(Abs(t - 1/3)), (t, 0, 1))", "2/3*((1/3)**(3/2) + (2/3)**(3/2))", 50),
    ("Integral(400*pi**2*t**2/(1600*pi**4*t**4 - 796*pi**2*t**2 + 100), (t, 0, oo))", "5/2", 50),
    ("Integral(log(1 + t**2)/(1 + t**2), (t, 0, oo))", "pi*log(2)", 50),
    ("Integral(exp(-t**2), (t, -oo, oo))", "sqrt(pi)", 50),
    ("Integral(exp(-t**2), (t, 30, oo))", "sqrt(pi)*erfc(30)/2", 50),
    ("Integral(exp(-(t - 1000)**2), (t, 0, oo))", "sqrt(pi)*erfc(-1000)/2", 45),
    ("Integral(exp(-t/1000000), (t, 0, oo))", "1000000", 50),
    ("Integral(exp(-t)/sqrt(t), (t, 0, oo))", "sqrt(pi)", 50),
    ("Integral(exp(-sqrt(t)), (t, 0, oo))", "2", 50),
    ("Integral(t**3/(exp(t) - 1), (t, 0, oo))", "pi**4/15", 50),
    ("Integral(1/cosh(t), (t, -oo, oo))", "pi", 50),
    ("Integral(1 - tanh(t), (t, 0, oo))", "log(2)", 50),
    ("Integral(exp(-t - exp(-t)), (t, -oo, oo))", "1", 50),
    ("Integral(exp(-t)*cos(t), (t, 0, oo))", "1/2", 50),
    ("Integral(erfc(t), (t, 0, oo))", "1/sqrt(pi)", 50),
    ("Integral(1 - erf(t), (t, 0, oo))", "1/sqrt(pi)", 50),
    ("Integral(atan(t)/(1 + t**2), (t, 0, oo))", "pi**2/8", 50),
    ("Integral(1/(t*log(t)**2), (t, 2, oo))", "1/log(2)", 50),
    ("Integral(2**(-t), (t, 0, oo))", "1/log(2)", 50),
    ("Integral(exp(-log(t)**2)/t, (t, 0, oo))", "sqrt(pi)", 50),
    ("Sum(1/k**2, (k, 1, oo))", "pi**2/6", 55),
    ("Sum(1/(k*(k + 1)), (k, 1, oo))", "1", 55),
    ("Sum(1/(3*k) - 1/(3*k + 3), (k, 1, oo))", "1/3", 55),
    ("Sum(1/sqrt(k) - 1/sqrt(k + 1), (k, 1, oo))", "1", 55),
    ("Sum(log(1 - 1/k**2), (k, 2, oo))", "-log(2)", 55),
    ("Sum(log(k)/k - log(k + 1)/(k + 1), (k, 2, oo))", "log(2)/2", 55),
    ("Sum(1/log(k) - 1/log(k + 1), (k, 2, oo))", "1/log(2)", 14),
    ("Sum(1/(k**2 + 1), (k, -oo, oo))", "pi/tanh(pi)", 55),
    ("Sum(k*(9/10)**k, (k, 1, oo))", "90", 55),
    ("Sum((999/1000)**k, (k, 0, oo))", "1000", 15),
    ("Sum(2**k, (k, -oo, 3))", "16", 55),
    ("Sum(3**k/factorial(k), (k, 0, oo))", "exp(3)", 55),
    ("Sum(1/binomial(2*k, k), (k, 0, oo))", "4/3 + 2*pi/(9*sqrt(3))", 55),
    ("Sum((-1)**(k + 1)/k, (k, 1, oo))", "log(2)", 55),
    ("Sum((-1)**k/(2*k + 1), (k, 0, oo))", "pi/4", 55),
    ("Sum((-1/2)**k, (k, 0, oo))", "2/3", 55),
    ("Sum(1/(k*(k + 1)), (k, 1, 10**9))", "1 - 1/(10**9 + 1)", 55),
    ("Sum(log(k), (k, 1, 10**6))", "log(factorial(10**6))", 55),
    ("Sum(k**2, (k, 1, 10**12))", "10**12*(10**12 + 1)*(2*10**12 + 1)/6", 55),
    ("Sum((-1)**k*k, (k, 1, 10**6 + 1))", "-500001", 40),
    ("Sum(log(1 + 1/k), (k, 10**6, 10**8))", "log((10**8 + 1)/10**6)", 55),
]


@pytest.mark.parametrize(("text", "closed", "accuracy"), KNOWN)
def test_holds_the_known_value_tightly(text, closed, accuracy):
    ball = total(text)
    assert ball.overlaps(enclose(parse(closed), bits=300))
    assert ball.rel_accuracy_bits() >= accuracy


@pytest.mark.parametrize(
    "text",
    [
        "Integral((exp(t) + 1)/(exp(t) + t - 2)**2, (t, 0, 1))",
        "Integral(1/t, (t, -1, 1))",
        "Integral(1/t + 1/t**2, (t, -1, 2))",
        "Integral(1/(t**2 - 2), (t, 0, oo))",
        "Integral(1/Abs(t - pi), (t, 0, 4))",
        "Integral(tan(t), (t, 0, 2))",
        "Integral(1/t, (t, 0, 1))",
        "Integral(1/log(t), (t, 1, 2))",
        "Integral(1/(t*log(t)), (t, 2, oo))",
        "Integral(exp(t/100)/t**5, (t, 1, oo))",
        "Integral(t/(1 + t**2), (t, -oo, oo))",
        "Integral(sqrt(t), (t, -1, 1))",
        "Integral(sqrt(1 - t), (t, 0, 2))",
        "Integral(exp(-t)*log(100 - t), (t, 0, oo))",
        "Integral(sqrt((t - 1/3)**2 - 1/10**12), (t, 0, 1))",
        "Sum(1/k, (k, 1, oo))",
        "Sum(1/(k*log(k)), (k, 2, oo))",
        "Sum(log(1 + 1/k), (k, 1, oo))",
        "Sum((-1)**k, (k, 0, oo))",
        "Sum((1001/1000)**k/k**2, (k, 1, oo))",
        "Sum(1/(k - 3) - 1/(k - 2), (k, 1, oo))",
        "Sum(1/(k - 1000)**2, (k, 1, oo))",
    ],
)
def test_certain_divergence_or_an_undefined_term_is_undefined(text):
    with pytest.raises(Undefined):
        total(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sum(k, (k, 5, 1))",
        "Sum(1/k**2, (k, 1/2, oo))",
        "Sum(sin(k), (k, 1, oo))",
        "Integral(sin(t), (t, 0, oo))",
        "Integral(1/sqrt(Abs(t - pi)), (t, 0, 4))",
        "Integral(Integral(s, (s, 0, t)), (t, 0, 1))",
    ],
)
def test_what_is_not_certain_is_undecided(text):
    with pytest.raises(Undecided):
        total(text)


@pytest.mark.parametrize("huge", ["exp(exp(50))", "exp(-exp(50))", "-exp(exp(50))"])
@pytest.mark.parametrize(
    "shape",
    [
        "Integral(1/sqrt(t), (t, 0, H))",
        "Integral(exp(-t**2), (t, H, oo))",
        "Integral(1/(t - H), (t, 0, 2*H))",
        "Integral(1/sqrt(H - t), (t, 0, H))",
        "Integral(t**H*exp(-t), (t, 0, oo))",
        "Sum(1/k**2, (k, 1, floor(H)))",
        "Sum(exp(-H*k), (k, 1, oo))",
    ],
)
def test_a_number_too_long_to_write_out_does_not_abort_python(shape, huge):
    with suppress(Undecided, Undefined):
        assert total(shape, H=enclose(parse(huge))).is_finite()


def test_a_vague_limit_does_not_make_an_integral_undefined():
    for radius in (1e-30, 1e-3, 0.4):
        with suppress(Undecided):
            assert total("Integral(sqrt(t), (t, a, 1))", a=arb(0, radius)).overlaps(arb(2) / 3)


def test_a_binomial_is_not_undefined_where_its_factorials_are():
    with suppress(Undecided):
        assert total("Integral(binomial(t, -1), (t, 0, oo))").contains(0)


def test_a_ball_of_parameters_gives_a_ball_of_all_values():
    ball = total("Integral(exp(-a*t), (t, 0, oo))", a=arb(2, 0.01))
    assert ball.contains(1 / 1.995) and ball.contains(1 / 2.005) and ball.rad() < 0.1


def test_a_parameter_with_the_name_of_the_variable_stays_outside():
    assert total("Integral(t, (t, 0, t))", t=Fraction(3)).contains(4.5)


def test_more_bits_give_more_digits_and_the_context_is_left_alone():
    before = ctx.prec, ctx.cap
    assert total("Sum(cosh(1/k) - 1, (k, 1, oo))", bits=250).rel_accuracy_bits() > 235
    assert total("Integral(log(1 + t)/t, (t, 0, 1))", bits=250).rel_accuracy_bits() > 235
    assert (ctx.prec, ctx.cap) == before


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_mpmath_on_random_parameters(seed):
    rng = random.Random(seed)
    a, b, s = (Fraction(rng.randint(1, 40), 8) for _ in range(3))
    integral = total("Integral(t**(s - 1)*exp(-a*t**b), (t, 0, oo))", a=a, b=b, s=s)
    series = total("Sum(log(k + a)/(k + a)**(1 + s), (k, 0, oo))", a=a, s=s)
    with mpmath.workdps(40), ctx.workprec(140):
        a, b, s = (mpmath.mpf(x.numerator) / x.denominator for x in (a, b, s))
        for ball, value in ((integral, mpmath.gamma(s / b) / (b * a ** (s / b))), (series, -mpmath.zeta(1 + s, a, 1))):
            assert ball.overlaps(arb(str(value)) * arb(1, 1e-35)) and ball.rel_accuracy_bits() > 40


def test_expansions_of_random_formulas_hold_their_values():
    expanded = 0
    with precision(200):
        for seed in range(600):
            rng = random.Random(seed)
            body = parse(random_formula(rng, 3))
            tail = Tail(rng.choice([3, 16, 256]), rng.choice([2, 5]))
            try:
                form = expand(Body(body, "u", {}, compute), tail.term(1, (1, 0)))
            except (Undecided, Undefined):
                continue
            expanded += 1
            for u in (arb(tail.start) * step for step in (1, 1.25, 3, 50, 10**4)):
                exponent, factor = (
                    sum(
                        (c * u ** to_rational(p) * u.log() ** to_rational(q) for (p, q), c in part.terms.items()),
                        arb(0),
                    )
                    for part in (form.exponent, form.factor)
                )
                with suppress(Undecided):  # but never Undefined: an expansion promises a value
                    assert (exponent.exp() * factor).overlaps(enclose(body, {"u": u}, 200)), (body, u)
    assert expanded > 250


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["u", "u", "(1/u)", "(1/u)", "(-u)", "(u - 20)", "log(u)", "1", "(2/3)", "pi"])
    if rng.random() < 0.5:
        name = rng.choice([name for name, function in FUNCTIONS.items() if function.arity == 1])
        return f"{name}({random_formula(rng, depth - 1)})"
    shape = rng.choice(["({} + {})", "({} - {})", "({}*{})", "({}/{})", "({}**{})", "Min({}, {})", "binomial({}, {})"])
    return shape.format(*(random_formula(rng, rng.randrange(depth)) for _ in range(2)))


@pytest.mark.parametrize("name", ["share1", "some number in [0, 1]"])
def test_no_name_of_a_parameter_is_taken_for_a_working_variable(name):
    series = parse("Sum(c/k**2, (k, 1, oo))").subs({"c": var(name)})
    assert enclose(series, {name: 600}, 64).overlaps(enclose(parse("100*pi**2")))
