"""Seeded random input: the parser only ever refuses politely, and values agree by every route."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest

from certbound import InputError
from certbound.formula import (
    FUNCTIONS,
    NotDifferentiable,
    Undecided,
    Undefined,
    derivative,
    enclose,
    holds,
    parse,
    parse_relations,
)
from certbound.formula.limits import LONGEST_TEXT
from certbound.trusted.formulas.calculus import smoothness_conditions
from certbound.trusted.inequalities.goals import region
from certbound.trusted.inequalities.ring import Unproved

PIECES = [
    *"xy019.e()(),+-*/^<= |!\\\0²½π≤",
    "**",
    "oo",
    "1e999",
    "9**9",
    "Sum(",
    ",(k,1,oo))",
    "exp(",
    "max(",
    "\ud800",
]
LEAVES = ["x", "x", "x", "y", "y", "0", "1", "2", "-1", "1/2", "-1/3", "1/2 + 1/2", "pi"]
SHAPES = [*["({}) + ({})", "({}) - ({})", "({})*({})", "({})/({})", "({})**({})"] * 6, *["sqrt({})", "log({})"] * 3]
SHAPES += [f"{name}({{}})" if entry.arity == 1 else f"{name}({{}}, {{}})" for name, entry in FUNCTIONS.items()]
VALUES = [Fraction(numerator, 2) for numerator in range(-4, 7)]
SIGNS = ["{} > 0", "{} >= 0", "{} <= 0", "{} > -1", "{} < 9"]


def text(random, depth=3):
    if depth == 0 or random.random() < 0.15:
        return random.choice(LEAVES)
    return random.choice(SHAPES).format(text(random, depth - 1), text(random, depth - 1))


def samples(seed, count):
    """Formulas, each with a point at which it has a value."""
    random = Random(seed)
    for _ in range(count):
        point = {name: random.choice(VALUES) for name in "xy"}
        try:
            formula = parse(text(random))
            value = enclose(formula, point)
        except (InputError, Undecided):
            continue
        yield random, formula, point, value


def test_damaged_text_is_read_back_or_refused():
    random, read = Random(0), 0
    for _ in range(3000):
        claim = f"{text(random, 2)} <= {text(random, 1)}"
        for _ in range(random.randrange(3)):
            cut = random.randrange(len(claim))
            claim = claim[:cut] + random.choice(PIECES) + claim[cut + random.randrange(2) :]
        try:
            links = parse_relations(claim)
        except InputError:
            continue
        read += all(parse_relations(str(link))[0].free == link.free for link in links)
    assert read > 1000


@pytest.mark.parametrize("piece", ["x+", "x*", "x/", "x^", "2^", "-", "(", "x<", "9^9999*", "1/7^3000+", "exp("])
def test_the_longest_text_is_read_or_refused(piece):
    try:
        assert parse_relations(f"({piece * (LONGEST_TEXT // len(piece) - 9)}1)^2 > 0")
    except InputError as error:
        assert len(str(error)) < 400


def test_printed_formulas_keep_their_values():
    for _, formula, point, value in samples(1, 600):
        assert enclose(parse(str(formula)), point).overlaps(value), formula


def test_a_ball_holds_the_values_at_its_points():
    for random, formula, point, value in samples(2, 1500):
        box = {name: enclose(parse(f"{at}")).union(float(at) + random.uniform(-1, 1)) for name, at in point.items()}
        with suppress(Undecided):
            assert enclose(formula, box).overlaps(value), (formula, point)


def test_derivatives_match_differences():
    step = Fraction(1, 2**100)
    for _, formula, point, value in samples(3, 800):
        with suppress(NotDifferentiable, Undecided):
            if abs(value) < 1000 and all(holds(need, point) for need in smoothness_conditions(formula, "x")):
                slope = enclose(derivative(formula, "x"), point)
                above, below = (enclose(formula, {**point, "x": point["x"] + shift}, 400) for shift in (step, -step))
                assert not abs((above - below) * 2**99 - slope) > 1e-9, (formula, point)


def test_normal_forms_and_signs_hold_wherever_the_formula_is_defined():
    for random, formula, point, value in samples(4, 400):
        signs = [parse_relations(random.choice(SIGNS).format(name))[0] for name in "xy"]
        whole = [name for name, at in point.items() if at.denominator == 1 and random.random() < 0.5]
        where = region([sign for sign in signs if holds(sign, point)], whole)
        try:
            assert enclose(where.simplify(formula), point).overlaps(value), (formula, point)
        except (Unproved, Undecided):
            continue
        except Undefined:
            pytest.fail(f"the normal form of {formula} has no value at {point}")
        assert not where.sign(formula) * value < 0, (formula, point)
