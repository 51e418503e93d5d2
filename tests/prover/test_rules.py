"""The checker alone, on proofs built by hand: each wrong one differs from a right one in what a rule must notice."""

import os
from fractions import Fraction
from random import Random

import pytest

from certbound import prove
from certbound.formula import Integral, exp, num, oo, parse, parse_relations, var
from certbound.prover.search.budget import Budget
from certbound.prover.search.derived import Apply, Assume, Compare, Generalize, Product, Symmetry, Tangents
from certbound.prover.search.outlines import outline_of
from certbound.trusted.inequalities.algebra import Algebra
from certbound.trusted.inequalities.asymptotics import is_integrable, limit
from certbound.trusted.inequalities.boxes import Boxes
from certbound.trusted.inequalities.calculus_rules import Concave, End, Induction, Monotone
from certbound.trusted.inequalities.checker import Checker, Inference, premises
from certbound.trusted.inequalities.classical import IDENTITIES, Classical
from certbound.trusted.inequalities.goals import CONVERGES, region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.rules import Arithmetic, Cases, Instance, Powers, Substitute
from certbound.trusted.inequalities.sum_rules import Converges, Divide, Telescope
from certbound.trusted.inequalities.z3_problem import Effort
from tests.prover.generator import Claim
from tests.prover.test_soundness import objection

Z3 = Tangents(100_000)


def where(assumptions):
    return region([link for text in assumptions.split(";") if text for link in parse_relations(text)], "n")


def closed(goal, rule=None):
    if rule is None and goal.is_evident():
        return Inference(goal.sequent)
    outline = outline_of(rule or (Converges() if goal.op == CONVERGES else Z3), goal)
    return outline.closed({need: closed(need) for need in outline.open_goals})


def accepted(claim, assumptions, rule):
    """Whether the checker takes this one step, with z3 for whatever it leaves."""
    try:
        with (budget := Budget()).in_use():
            *domain, goal = where(assumptions).establishes(*parse_relations(claim))
            steps = [*map(closed, domain), closed(goal, rule)]
        with (checker := Checker(budget.signs)).in_use():
            checker.check(where(assumptions).establishes(*parse_relations(claim)), steps)
    except Unproved:
        return False
    return True


def instance(assumptions, expr, **values):
    return Instance(where(assumptions).assumptions, parse(expr), tuple((name, parse(values[name])) for name in values))


def ends(lower, upper, by_limit=False):
    return End(parse(lower), by_limit), End(oo if upper == "oo" else parse(upper))


GEOMETRIC, HARMONIC = "Sum(x**k, (k, 0, oo))", "Sum(1/(k*(k + 1)), (k, 1, n))"
POWER, GAMMA = "Integral(t**(a - 1), (t, 0, 1))", "Integral(exp(-c*t), (t, 0, oo))"


@pytest.mark.parametrize(
    ("claim", "rule", "enough", "too_little"),
    [
        ("x >= 0", Z3, "x**(1/2 + 1) < 5", "x**(1/2 + 1/2) < 5"),
        ("x >= 0", Z3, "x**(3*0.5) < 5", "x**(4*0.5) < 5"),
        ("x >= 0", Z3, "sqrt(x)*y < 5", "x**y < 5"),
        ("sqrt(x*y**2) == y*sqrt(x)", Z3, "x >= 0; y >= 0", "x >= 0"),
        ("x**n > 0", Z3, "x > 0; n >= 0", "x >= 0; n >= 0"),
        ("x**n < 1", Z3, "0 <= x < 1; n >= 1", "0 <= x < 1; n >= 0"),
        ("factorial(x) > 0", Z3, "x > -1", "factorial(x) < 5"),
        ("n >= 1", Z3, "2*n > 1", "2*n > -1"),
        ("x*y > 0", Product(var("x"), var("y")), "x > 0; y > 0", "x >= 0; y > 0"),
        ("x >= y", Apply("square", var("x"), var("y")), "x**2 >= y**2; x >= 0", "x**2 >= y**2"),
        ("x**2 >= Abs(x)", Symmetry(var("x") >= 0, (("x", -var("x")),)), "x**2 >= 1", "x**2 >= 1; x < 5"),
        ("y**31 > x**31", Powers(var("x"), num(31), var("y"), num(31)), "x < y", "x**2 < y**2"),
        ("y**30 > x**30", Powers(var("x"), num(30), var("y"), num(30)), "x**2 < y**2", "x < y"),
        ("x > x**2", Concave("x", *ends("0", "1"), strict_bend=True), "0 < x < 1", "0 <= x < 1"),
        ("c*x > c*x**2", Concave("x", *ends("0", "1"), strict_bend=True), "0 < x < 1; c > 0", "0 < x < 1; c >= 0"),
        ("y >= x", Z3, "digamma(y) >= digamma(x); x > 0; y > 0", "digamma(y) >= digamma(x); x > 0"),
        ("x >= 0", Assume(parse_relations("x > 1")), "x > 2", "x > -2"),
        ("x > 0", Compare(var("y")), "x >= y; y > 0", "x >= y; y >= 0"),
        ("x > y", Apply("log", var("x"), var("y")), "log(x) > log(y)", "log(x) >= log(y)"),
        ("exp(x) > 1", Generalize(((exp(var("x")), "u"),), parse_relations("exp(x) > 1")), "x > 0", "x >= 0"),
        ("x > 0", instance("u > 0", "u", u="x"), "x > 0", "x >= 0"),
        ("x >= 0", instance("sqrt(u) >= 0", "u", u="x"), "x > 1", "x > -1"),
        ("x*y >= 0", instance("u >= 0", "u**2", u="sqrt(x*y)"), "x > 0; y > 0", "x > 0"),
        ("x >= 0", Substitute("x", parse("sqrt(u)"), "u", parse("x**2")), "x > 1", "x > -1"),
        ("exp(x) > 2", Boxes((("x", Fraction(1), Fraction(2)),), ("x", None, None)), "1 <= x <= 2", "0 <= x <= 2"),
        ("x > log(1 + x)", Monotone("x", *ends("0", "oo"), 1, True), "x > 0", "x >= 0"),
        ("1/(a - x) >= 1/a", Monotone("x", *ends("0", "2")), "0 <= x <= 2; a > 2", "0 <= x <= 2; a > 1; x != a"),
        ("x >= x**2", Concave("x", *ends("0", "b")), "0 <= x <= b; b <= 1", "0 <= x <= b; b <= 2"),
        ("n**2 >= n", Induction("n", *ends("0", "oo")), "n >= 0", "n >= -1"),
        (f"{GEOMETRIC} == 1/(1 - x)", Telescope(parse(GEOMETRIC), "==", parse("x**k/(x - 1)")), "-1 < x < 1", "x < 1"),
        (f"{HARMONIC} < 1", Telescope(parse(HARMONIC), "==", parse("-1/k")), "n >= 0", "n >= -2"),
        (f"{POWER} == 1/a", Telescope(parse(POWER), "==", parse("t**a/a"), (True, False)), "a > 0", "a != 0"),
        (
            f"{GAMMA} == 1/c",
            Classical(parse(GAMMA), "==", "gamma", (num(1),), (num(0), var("c"), num(1))),
            "c > 0",
            "c != 0",
        ),
        (
            "Sum(1/k, (k, 1, n)) == 1 + Sum(1/k, (k, 2, n))",
            Divide(parse("Sum(1/k, (k, 1, n))"), "==", num(1)),
            "n >= 1",
            "n >= 0",
        ),
    ],
)
def test_a_step_needs_its_assumptions(claim, rule, enough, too_little):
    assert accepted(claim, enough, rule)
    assert not accepted(claim, too_little, rule)


@pytest.mark.parametrize(
    ("term", "assumptions", "converges"),
    [
        ("x**k", "-1 < x < 1", True),
        ("k*x**k", "0 <= x < 1", True),
        ("x**k/factorial(k)", "", True),
        ("(-1)**k*x/k**2", "", True),
        ("x**k", "-1 <= x < 1", False),
        ("x**k/k**2", "-2 < x < 1/2", False),
        ("x**(-k)", "x > 1", True),
        ("x**(-k)", "x**2 < 1", False),
    ],
)
def test_a_fixed_base_may_be_negative_or_zero(term, assumptions, converges):
    assert is_integrable(where(assumptions), parse(term), "k", oo, -1) == converges


@pytest.mark.parametrize(("formula", "assumptions"), [("x**k", "x < 1"), ("exp(-x*k)", "x >= 0"), ("x*k", "x >= 0")])
def test_no_limit_is_given_that_a_special_value_breaks(formula, assumptions):
    with pytest.raises(Unproved):
        limit(where(assumptions), parse(formula), "k", oo, -1)


@pytest.mark.parametrize("rule", [type("Anything", (Cases,), {"premises": lambda *_: []})(var("x") > 0), Assume(())])
def test_a_rule_from_elsewhere_is_none(rule):
    with pytest.raises(Unproved):
        premises(rule, where("").goal(var("x") > 0))


@pytest.mark.parametrize(
    ("claim", "assumptions", "rule"),
    [
        ("x**2 - x >= 0", "", instance("", "n**2 - n", n="x")),  # n is an integer, and x is not
        ("n**2/4 - n/2 >= 0", "", instance("", "n**2 - n", n="n/2")),
        ("x >= 0", "", instance("", "u**2", u="x")),
        ("x**3 >= 1", "x**2 >= 1", Symmetry(var("x") >= 0, (("x", -var("x")),))),
        ("x >= 0", "", instance("", "u**2", u="sqrt(x)")),
        ("x >= 0", "", instance("", "sqrt(u)**2", u="x")),
        ("x >= 0", "", instance("u >= 0", "x", u="x**2")),
        ("x >= 0", "y >= 0", instance("x >= 0; y >= 0", "x", x="y", y="x")),
        ("x > 0", "", instance("log(u) == log(u)", "u", u="x")),
        ("x > 0", "", instance("1/u > 1/u", "x", u="0")),
        ("x > 0", "", Instance(parse_relations("u > u"), var("x"), (("u", oo),))),
        ("x > 0", "", Arithmetic(Effort(10_000), ((parse("log(x)"), parse("log(1)")),))),
        ("x*y >= 0", "x > 0", Arithmetic(Effort(10_000), ((exp(parse("sqrt(y)")), exp(0)),))),
        ("sin(x) >= sin(y)", "x >= y", Arithmetic(Effort(10_000), ((parse("sin(x)"), parse("sin(y)")),))),
        ("log(x) >= exp(y)", "x >= y; x > 0", Arithmetic(Effort(10_000), ((parse("log(x)"), parse("exp(y)")),))),
        ("exp(x) < 5", "0 <= x <= 2", Boxes((("x", Fraction(0), Fraction(2)),), ("x", None))),
        ("exp(x) < 5", "0 <= x <= 2", Boxes((("x", Fraction(0), Fraction(2)),), ())),
        ("exp(x) < 5", "0 <= x <= 2", Boxes((("x", Fraction(0), Fraction(2)),), ("x", None, None))),
        ("exp(x) < 5", "0 <= x <= 2", Boxes((("x", Fraction(0), Fraction(1)),), (None,))),
        ("Sum(1/k, (k, 1, n)) >= 1", "n >= 0", Divide(parse("Sum(1/k, (k, 1, n))"), "==", num(1), -1)),
    ],
)
def test_a_forged_step_proves_nothing_false(claim, assumptions, rule):
    assert not accepted(claim, assumptions, rule)


def test_no_random_instance_proves_something_false():
    """The general goals hold where they are defined, so only the instance can be at fault."""
    generals = [("u >= 0", "u"), ("", "sqrt(u)"), ("", "n**2 - n"), ("log(u) >= 0", "u - 1"), ("u*x >= 1", "u*x")]
    generals += [("u >= x; x >= 0", "u"), ("", "Abs(x) + u**2/u**2"), ("1/u > 0", "u")]
    values, taken = ["x", "n", "-x", "x**2", "sqrt(x)", "1/x", "n/2", "x/x", "log(x)", "n + 1"], 0
    for seed in range(80 * int(os.environ.get("SOUNDNESS_SCALE", "1"))):
        random = Random(seed)
        change = {name: random.choice(values) for name in ["u", *random.sample(["x", "n"], random.randrange(3))]}
        rule = instance(*random.choice(generals), **change)
        image = rule.expr.subs(dict(rule.values))
        claim = f"{random.choice([image, Algebra().simplify(image)])} {random.choice(['>=', '>=', '>'])} 0"
        assumptions = random.sample(["x > 0", "x >= 1", "x != 0", "n >= 1", "x < 5"], 2)
        if accepted(claim, ";".join(assumptions), rule):
            taken += 1
            assert objection(Claim(claim, tuple(assumptions), ("n",)), "proved", points=30) is None, (claim, rule)
    assert taken >= 10


def test_a_range_cannot_start_at_infinity():
    with pytest.raises(Unproved):
        where("").defines(Integral(exp(var("t")), "t", oo, 0))


@pytest.mark.parametrize("base", ["9*x", "x - x + 9"])
def test_towers_of_powers_are_not_multiplied_out(base):
    with pytest.raises(Unproved):
        Algebra().simplify(parse(f"(((({base})**200)**200)**200)**200"))


def test_a_power_series_is_not_summed_beyond_its_radius():
    assert not prove(f"{GEOMETRIC} == 1/(1 - x)", ["-1.0001 < x < 1"], timeout=1)


@pytest.mark.parametrize("name", ["p", "·", "x1"])
def test_no_name_of_a_parameter_is_taken_for_a_working_variable(name):
    p, y = var(name), var("y")
    assert limit(region(()), y * ((1 + 1 / y) ** p - 1), "y", oo, -1) is p
    assert Algebra().simplify(IDENTITIES["binomial"].moment(1, (p, num(1), num(1))).subs({name: 3})) is num(12)
