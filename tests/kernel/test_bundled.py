"""The bundled proofs, against the catalogue and against random finite laws."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from certbound import bounds, prove
from certbound.formula import parse
from certbound.kernel import check, note_constants
from certbound.proofs import contents
from certbound.testing import World, check_examples, decide

NOT_PROVED = {
    "cited": {"concentration/bentkus", *(statement.id for statement in bounds.CITED)},
    "not-derived": {"regression/theorem-1.6-as-printed"},
    "refuted": {
        "complexity-regularization/alpha-as-printed",
        "complexity-regularization/hoeffding-oracle-as-printed",
        "complexity-regularization/squared-tail-as-printed",
        "regression/remark-3-as-printed",
        "regression/theorem-2.7-as-printed",
        "sharp/variance-any-smaller",
    },
}


@pytest.fixture(scope="module")
def results():
    return {result.id: result for result in check()}


def same(value, text):
    return bool(prove(value.eq(parse(text)), ["b > 0", "eps > 0", "eps*b**2 < 1/10", "n >= 1", "alpha < 1"]))


def test_every_result_has_the_status_it_declares(results):
    assert {id: result.status for id, result in results.items()} == {id: r.expected for id, r in results.items()}
    for status, ids in NOT_PROVED.items():
        assert {id for id, result in results.items() if result.status == status} == ids


def test_every_proof_file_is_listed():
    folder = Path(contents.__file__).parent
    files = {".".join(path.relative_to(folder).with_suffix("").parts) for path in folder.glob("*/[a-z]*.py")}
    assert files - {*contents.FILES, *contents.GENERAL} == {"complexity_regularization.constants"}


def test_every_catalogue_statement_is_a_conclusion_or_cited(results):
    for id, statement in bounds.CATALOGUE.items():
        assert results[id].statement is statement
        assert results[id].status == ("cited" if statement in bounds.CITED else "proved")


def test_no_proof_cites_anything(results):
    assert {id for id, result in results.items() if result.status == "proved" and result.rests_on} == set()


def test_a_chain_is_displayed_in_one_piece(results):
    steps = results["complexity-regularization/proposition-2"].steps
    assert [step.continues for step in steps[-4:]] == [False, True, True, True]
    for before, step in zip(steps[-4:], steps[-3:], strict=False):
        assert step.statement.claim.left is before.statement.claim.right


@pytest.mark.library
def test_every_step_survives_random_finite_laws(results):
    by_setting = defaultdict(dict)
    for result in results.values():
        for fact in result.facts():
            by_setting[fact.hypotheses][fact.claim, fact.failure] = fact
    # A random law does not have variance exactly 1.
    unit_variance = by_setting.pop(bounds.get("complexity-regularization/mean-example").hypotheses)
    for fact in unit_variance.values():
        found = decide(fact, World([0, 0], [Fraction(5, 2), 0], [1, 4], n=3, values={"theta": Fraction(1, 2)}))
        assert found.hypotheses_hold
        assert found.violated is False
    for facts in by_setting.values():
        for report in check_examples(list(facts.values()), count=25):
            assert report.status == "survived", report.explain()
            assert report.figures["worlds"] > 0, report.name


@pytest.mark.parametrize(
    ("factor", "alpha", "limit"),
    [(5, "15*b**2*eps/(6 - 4*b**2*eps)", "6/(19*b**2)"), (7, "21*b**2*eps/(6 - 4*b**2*eps)", "6/(25*b**2)")],
)
def test_the_constants_follow_the_variance_bound(factor, alpha, limit):
    expected = {"h": "2*b**2/3", "alpha": alpha, "epsilon_max": limit, "expectation_integral": "4/((1 - alpha)*n*eps)"}
    found = {constant.name: constant.value for constant in note_constants(factor)}
    assert found.keys() == expected.keys()
    assert all(same(found[name], text) for name, text in expected.items())


@pytest.mark.library
def test_the_same_proof_gives_a_wider_range_from_the_best_variance(results):
    note, sharp = results["complexity-regularization/theorem-1"], results["sharp/lecture-argument"]
    (limit,) = (h.right for h in sharp.statement.hypotheses if h not in note.statement.hypotheses)
    assert same(limit, "3/(4*b**2)")
    assert [step.location for step in sharp.steps] == [step.location for step in note.steps]


def test_the_sharp_variance_bound_is_attained():
    statement = bounds.get("sharp/variance")
    world = World([0, 0], [Fraction(1, 2), Fraction(-1, 2)], [2, 1], predictions=[[Fraction(-1, 2)]], values={"b": 1})
    attained = replace(statement, claim=statement.claim.left.eq(statement.claim.right))
    assert decide(attained, world).violated is False
