import itertools
import json
import math
from dataclasses import replace
from fractions import Fraction

import pytest

import certbound as cb
from certbound import InputError
from certbound.bounds import CATALOGUE, means
from certbound.bounds import squared_loss as notes
from certbound.bounds.regression import linear, w_hat
from certbound.formula import Expr, log, num, sqrt, var
from certbound.statements import (
    ES,
    ClassSum,
    E,
    Mean,
    Rad,
    Statement,
    Sup,
    Var,
    Y,
    argmin,
    code,
    excess,
    features,
    inner,
    kl_inverse,
    loss,
    norm,
    predict,
    tensor,
    vertex,
)
from certbound.testing import World, check_examples, decide, value
from tests.falsification import further_bounds
from tests.testing.false_statements import FALSE_STATEMENTS, PROPOSITION_1_WITH_0_6, PROPOSITION_2_WITH_1_3

LABELS, PROBS, INPUTS = (0, 1, Fraction(1, 2)), (Fraction(1, 6), Fraction(2, 6), Fraction(3, 6)), (0, 0, 1)
PREDICTIONS = ((1, 0), (0, Fraction(1, 2)))
WORLD = World(
    INPUTS,
    LABELS,
    (1, 2, 3),
    predictions=PREDICTIONS,
    code=(1, 2),
    weights=((1, 0), (1, -2)),
    features=((3, 4), (1, 0)),
    n=3,
)
SAMPLES = [(rows, math.prod(PROBS[row] for row in rows)) for rows in itertools.product(range(3), repeat=3)]


def falsify_in(work, statement, **options):
    return cb.falsify(statement, budget=work, clock="work", **options)


def test_expectations_over_the_point():
    assert value(E(Y), WORLD) == Fraction(7, 12)
    assert value(excess(), WORLD) == [Fraction(1, 18) + Fraction(1, 8), Fraction(2, 9)]
    assert value(ClassSum(2 ** -code()), WORLD) == Fraction(3, 4)
    assert value(excess(), replace(WORLD, predictions=((None, None),))) == 0


def test_the_minimiser_against_every_ordered_sample():
    def risk(member, rows):
        return sum((PREDICTIONS[member][INPUTS[row]] - LABELS[row]) ** 2 for row in rows)

    expected = sum(chance * (1 + min((0, 1), key=lambda member: risk(member, rows))) for rows, chance in SAMPLES)
    assert value(ES(code(argmin(Mean((predict() - Y) ** 2)))), WORLD) == expected


def test_rademacher_complexity_against_every_sign_pattern():
    expected = sum(
        chance
        * max(Fraction(sum(s * f[INPUTS[row]] for s, row in zip(signs, rows, strict=True)), 3) for f in PREDICTIONS)
        for rows, chance in SAMPLES
        for signs in itertools.product((-1, 1), repeat=3)
    )
    assert value(ES(Rad(predict())), WORLD) == expected / 8


def test_vectors():
    assert value(linear, WORLD) == [[3, 3, 1], [-5, -5, 1]]
    assert value(norm(tensor(features, features)), WORLD) == [25, 25, 1]
    assert value(Sup(inner(vertex(1, 2), features)), WORLD) == [8, 8, 2]
    one_point = World((0,), (2,), (1,), features=((3, 4),), n=2, values={"lam": 10})
    assert value(w_hat, one_point) == [Fraction(1, 5), Fraction(4, 15)]


def test_gaffke_and_kl_agree_with_closed_forms():
    world = World((0, 0), (0, 1), (1000, 1), n=5)
    limits = value(Expr("gaffke", (Y, num(1), num(Fraction(1, 20)))), world)
    assert list(map(float, limits)) == pytest.approx([further_bounds.binomial_limit(k, 5, 0.05) for k in range(6)])
    assert float(value(kl_inverse(Mean(Y), log(2)), world)[0]) == pytest.approx(0.5)


def test_decide_is_exact_at_the_boundary():
    world = World((0, 0), (0, 1), (1, 1), n=2)
    claim = Statement("quarter", E(Y) <= Mean(Y), failure=Fraction(1, 4))
    assert decide(claim, world).violated is False
    assert decide(replace(claim, failure=Fraction(1, 4) - Fraction(1, 10**40)), world).violated
    assert decide(Statement("tie", sqrt(2) ** 2 * E(Y) <= 1), world).violated is None
    assert not decide(replace(claim, hypotheses=(Y <= 0.999,)), world).hypotheses_hold


def test_an_expectation_over_a_large_sample_leaves_out_no_outcome():
    assert value(ES(Mean(Y)), World((0, 0), (0, 1), (9999, 1), n=900)) == Fraction(1, 10_000)


def test_one_event_for_all_members_differs_from_one_each():
    world = World((0, 1), (0, 0), (1, 1), losses=((0, 1), (1, 0)))
    each = Statement("each", E(loss()) <= Mean(loss()), failure=0.5)
    assert decide(each, world).violated is False
    assert decide(replace(each, uniform=True), world).failure_probability == 1


# These take seconds each, and are left to the benchmark.
HARD = (
    "hoeffding with 3 n",
    "kraft sum of 2",
    "sharp oracle with constant 1",
    "hoeffding without a union",
)


@pytest.mark.parametrize("name", [name for name in FALSE_STATEMENTS if name not in HARD])
def test_a_slip_is_refuted_and_the_snippet_replays_it(name, capsys):
    statement = FALSE_STATEMENTS[name]
    report = falsify_in(10, statement)
    json.dumps(report.to_dict(), allow_nan=False)
    exec(report.snippet, {"statement": statement})
    assert "hypotheses_hold=True, violated=True" in capsys.readouterr().out


def test_the_constants_of_the_propositions_are_sharp():
    rare = World((0, 0, 1), (1, -1, -1), (2, 1, 97), predictions=((-1, None),), values={"b": 2})
    assert decide(PROPOSITION_2_WITH_1_3, rare).violated
    assert decide(notes.SHARP_VARIANCE, rare).violated is False
    skewed = World((0, 0), (1, -1), (1, 99), predictions=((1,),), values={"b": 2, "k": 3})
    assert decide(PROPOSITION_1_WITH_0_6, skewed).violated
    assert decide(notes.PROPOSITION_1, skewed).violated is False


def test_the_propositions_hold_by_exact_expectations():
    reports = check_examples([notes.PROPOSITION_1, notes.PROPOSITION_2, notes.EXCESS_RISK], 60, exactly=True)
    assert [(report.status, report.figures["worlds"]) for report in reports] == [("survived", 60)] * 3


@pytest.mark.parametrize("id", CATALOGUE)
def test_the_catalogue_survives(id):
    report = falsify_in(0.05, CATALOGUE[id], n=(1, 30))
    assert report.status == "survived", report
    assert report.figures["worlds"] > 0


@pytest.mark.parametrize("hypotheses", [(Var(Y).eq(2),), (E(Y).eq(0), E(Y**2).eq(2))])
def test_equations_on_moments_are_solved(hypotheses):
    assert value(Var(Y), falsify_in(1, Statement("kurtosis", E(Y**4) <= 9, hypotheses)).witness.world) == 2


def test_impossible_hypotheses_are_an_error():
    with pytest.raises(cb.InputError, match="met the hypotheses"):
        falsify_in(0.1, Statement("empty", E(Y) <= 0, (Var(Y) < 0,)))


def test_worlds_where_the_claim_is_undefined_are_counted_and_refute_nothing():
    report = falsify_in(0.1, Statement("jensen", E(log(Y)) <= log(E(Y)), (Y >= 0,)))
    assert report.status == "survived"
    assert "claim is undefined" in report.explain()


def test_a_statement_is_narrowed_by_n_and_delta():
    witness = falsify_in(5, FALSE_STATEMENTS["plug-in bernstein"], n=(40, 60), delta=0.01).witness
    assert 40 <= witness.n <= 60
    assert witness.delta == 0.01
    with pytest.raises(cb.InputError, match="hypotheses"):
        cb.falsify(means.HOEFFDING, range=(0, 2))


def test_a_claim_about_numbers_alone():
    x = var("x")
    assert falsify_in(2, Statement("log", log(1 + x) >= x / 2, (x > 0,))).witness.world.values["x"] > 2.5


def test_hypothesis_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_examples([notes.PROPOSITION_2], 5)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "parts",
    [{"values": {"n": 100}}, {"n": 2.5}, {"weights": [[1]], "features": [[1, 1]]}],
)
def test_a_world_whose_parts_disagree_refutes_nothing(parts):
    with pytest.raises(InputError, match="World"):
        decide(Statement("true", Y <= Y), World([0], [0], [1], **parts))
