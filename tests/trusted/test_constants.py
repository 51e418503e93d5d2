"""Whatever the search proposes, a wrong value or a wrong place must not be confirmed."""

from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import pytest

from certbound import derive, prove
from certbound.derive import attempt, closed_forms, questions, sample_sizes, thresholds
from certbound.derive.candidates import Candidate, Findings
from certbound.formula import as_relations, oo, parse
from certbound.prover import find_proof, read_question, settle
from certbound.prover.rates.reading import read_rate
from certbound.prover.search.primitives_at_infinity import primitive_choices
from certbound.trusted.constants.problem import Problem
from certbound.trusted.constants.rates import RateJudgement
from certbound.trusted.constants.sign_at_infinity import Far, Primitive
from certbound.trusted.constants.thresholds import Barrier, Split, _failing, sufficing
from certbound.trusted.inequalities.goals import region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.status import Status

PATIENT = {"timeout": 120}


def shown_to_fail(claim, beyond, place, assume=(), integers=""):
    problem = Problem(as_relations(claim), "c", ("x",), as_relations(assume), frozenset(integers.split()))
    locus = {"x": parse(place)}
    for primitives in primitive_choices(region((), ["u"]), problem.claims[0].gap.subs(locus), "u"):
        with suppress(Unproved):
            plans = _failing(problem, as_relations(beyond), Barrier(parse("0"), locus, primitives))
            if any(all(settle(question, work=5000) for question in plan) for plan in plans):
                return True
    return False


@pytest.mark.parametrize(
    ("claim", "beyond", "place", "options", "expected"),
    [
        ("log(cosh(x)) <= c*x**2", "c < 1/2", "1/u", {}, True),
        ("log(cosh(x)) <= c*x**2", "c <= 1/2", "1/u", {}, False),
        ("x <= c", "c < 2", "2", {"assume": "x < 2"}, False),
        ("x <= c", "c < 2", "2 + 1/u", {"assume": "x < 2"}, False),
        ("x <= c", "c < 2", "2 - 1/u", {"assume": "x < 2"}, True),
        ("x <= c", "c < 2", "2 - 1/u", {"assume": "x < 2", "integers": "x"}, False),
        ("x <= c", "c < 2", "u", {"assume": "sqrt(1 - x)**2 < 9"}, False),
        ("x <= c", "c < 2", "u", {"assume": "x == 1/x"}, False),
        ("x <= c", "c < 2", "sqrt(-u)**2 + 2*u", {}, False),
        ("c <= exp(-x)", "c < 1", "u", {}, False),
        ("Sum(1/k, (k, 1, x)) <= c", (), "u", {"assume": "x >= 1", "integers": "x"}, True),
        ("Sum(1/k**2, (k, 1, x)) <= c", (), "u", {"assume": "x >= 1", "integers": "x"}, False),
        ("Sum(1/2**k, (k, 1, x)) <= c", "c < 1", "u", {"integers": "x"}, True),
        ("Sum(1/2**k, (k, 1, x)) <= c", "c <= 1", "u", {"integers": "x"}, False),
        ("floor(Sum(1/2**k, (k, 1, x))) <= c", "0 < c < 1", "u", {"integers": "x"}, False),
        ("x*Integral(exp(-t), (t, 0, 1/x)) <= c", "c < 2", "u", {}, False),
        ("Integral(exp(-t), (t, 0, 1 - 1/x)) <= c", "c < 1", "u", {}, False),
    ],
)
def test_failure_needs_a_real_point_of_the_range(claim, beyond, place, options, expected):
    assert shown_to_fail(claim, beyond, place, **options) == expected


@pytest.mark.parametrize(
    ("side", "value"), [(1, parse("1/3")), (1, parse("1/5")), (-1, parse("1/4")), (1, parse("sqrt(-1)")), (1, oo)]
)
def test_a_lying_search_is_not_believed(monkeypatch, side, value):
    lie = Findings(side, [Candidate(value, [{"x": parse("1/2")}])])
    monkeypatch.setattr(thresholds, "search", lambda *_: lie)
    k = derive.threshold("x*(1 - x) <= c", "c", for_all="x", **PATIENT)
    assert k.status == "unknown" and k.value is None


@pytest.mark.parametrize(("side", "value", "place"), [(1, "-1", "0"), (-1, "x**2", "x"), (-1, "-1", "0")])
def test_a_mere_bound_is_not_taken_for_a_minimum(monkeypatch, side, value, place):
    lie = Findings(side, [Candidate(parse(value), [{"x": parse(place)}])])
    monkeypatch.setattr(thresholds, "search", lambda *_: lie)
    assert derive.minimum("x**2", "x", **PATIENT).status == "unknown"


def _moved(edge, by):
    return replace(edge, barriers=tuple(replace(barrier, value=barrier.value + by) for barrier in edge.barriers))


@pytest.mark.parametrize(
    "fault",
    [
        lambda edge: _moved(edge, 1),
        lambda edge: _moved(edge, -1),
        lambda edge: replace(edge, side=-1),
        lambda edge: replace(edge, links=()),
        lambda edge: replace(edge, links=edge.links[:-1]),
        lambda edge: replace(edge, links=edge.links[1:]),
        lambda edge: replace(edge, barriers=(Barrier(oo, edge.barriers[0].locus),)),
        lambda edge: replace(edge, strict=False, excluded=False),
        lambda edge: replace(edge, ends=(Decimal(2), Decimal(3))),
        lambda edge: Split(parse("a") >= 0, "a", parse("0"), edge, edge),
    ],
)
def test_an_answer_that_is_changed_after_its_proofs_is_not_believed(monkeypatch, fault):
    honest = thresholds.EdgeSearch.run
    monkeypatch.setattr(questions.EdgeSearch, "run", lambda self: fault(honest(self)))
    assert derive.threshold("x < c", "c", for_all="x", assume="0 < x <= 1", **PATIENT).status == "unknown"


def test_both_cases_of_a_split_must_have_the_one_formula(monkeypatch):
    def each_its_own(search):
        problem, closed = search.problem, parse("a") >= 0
        inside, boundary = (
            honest(thresholds.EdgeSearch(case, search.attempt))
            for case in (problem.opened(closed), problem.fixed_at("a", parse("0")))
        )
        assert inside and boundary
        return Split(closed, "a", parse("0"), inside, boundary)

    honest = thresholds.EdgeSearch.run
    monkeypatch.setattr(questions.EdgeSearch, "run", each_its_own)
    result = derive.maximum("a*t/(1 + a*t)", "t", assume=["a >= 0", "t > 0"], **PATIENT)
    assert result.status == "unknown" and "do not fit" in str(result)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("Abs(a*n + 1)/n", "Abs(a)"),
        ("Abs(sin(n))/n", "0"),
        ("Abs(1 - n) - n", "-1"),
        ("Abs(a*n + 1) - Abs(a)*n", None),
        ("Abs(sin(n))", None),
        ("Abs(a/n + 1/n**2)*n**2", None),
    ],
)
def test_a_size_of_unknown_sign_keeps_only_its_leading_term(formula, expected):
    found = None
    with suppress(Unproved):
        found = Far(region(()), "n").limit(parse(formula))
    assert found is (expected and region(()).simplify(parse(expected)))


def test_the_proof_of_another_question_is_not_believed(monkeypatch):
    other = find_proof(read_question("x**2 >= 0", (), ()))
    monkeypatch.setattr(attempt, "find_proof", lambda *_: other)
    monkeypatch.setattr(closed_forms.ValueSearch, "_candidates", lambda _: [parse("2/a")])
    monkeypatch.setattr(thresholds, "search", lambda *_: Findings(1, [Candidate(parse("1/5"), [{"x": parse("1/2")}])]))
    assert derive.closed_form("Integral(exp(-a*t), (t, 0, oo))", "a > 0", **PATIENT).status == "unknown"
    assert derive.maximum("x*(1 - x)", "x", **PATIENT).status == "unknown"


def test_a_wrong_simplification_is_not_believed(monkeypatch):
    monkeypatch.setattr(thresholds, "_simplified", lambda _, found: replace(found, value=found.value * 2))
    assert derive.threshold("19*b**2*eps < 6", "eps", assume="b > 0", **PATIENT).status == "unknown"


def test_a_size_that_is_too_small_is_not_believed(monkeypatch):
    honest = sample_sizes._starts

    def halved(problem, clock):
        value, links = next(honest(problem, clock))
        clock.prove([sufficing(problem, value, links)], 60)
        return [(value / 2, links), (value, links[:-1]), (value, links[1:])]

    monkeypatch.setattr(sample_sizes, "_starts", halved)
    assert derive.sufficient("log(n)/n <= eps", "n", "eps > 0", **PATIENT).status == "unknown"


def _argued(proof, **changes):
    return replace(proof, arguments=tuple(replace(argument, **changes) for argument in proof.arguments))


@pytest.mark.parametrize(
    ("true", "false", "options"),
    [
        ("3*n + 1 == O(n)", "3*n + 1 == o(n)", {}),
        ("n >= 100", "n <= 100", {}),
        ("d*n == O(n)", "d*n == O(n)", {"uniform": "d"}),
        ("n > 0", "n > 0", {"assume": "n < 9"}),
        ("1/n == o(1)", "1/n + 0*sqrt(-n) == o(1)", {}),
        ("Sum(1/k**2, (k, 1, n)) == o(n)", "Sum(1/k**2, (k, 0, n)) == o(n)", {}),
    ],
)
def test_the_proof_of_one_rate_shows_no_other(true, false, options):
    proof = prove(true, large="n", work=3000).proof
    other, _ = read_rate(false, options.get("assume", ()), (), "n", options.get("uniform", ()))
    assert proof.status == "proved"
    for forged in (proof, _argued(proof, links=()), _argued(proof, links=(), constant=None)):
        assert RateJudgement(other, forged).status == "unknown"


@pytest.mark.parametrize(
    "fault",
    [
        lambda proof: _argued(proof, constant=parse("1")),
        lambda proof: _argued(proof, constant=parse("n"), links=()),
        lambda proof: _argued(proof, start=parse("0")),
        lambda proof: replace(proof, arguments=()),
        lambda proof: replace(proof, status=Status.REFUTED),
        lambda proof: replace(proof, status=Status.VACUOUS),
        lambda proof: replace(proof, point=(("n", parse("5")),)),
    ],
)
def test_a_changed_proof_of_a_rate_is_rejected(fault):
    verdict = prove("3*n + 1 == O(n)", large="n", work=3000)
    assert verdict and RateJudgement(verdict.question, fault(verdict.proof)).status == "unknown"


@pytest.mark.parametrize(
    ("total", "main", "error"),
    [
        ("Sum(1/k, (k, 1, n))", "0", "1/n"),
        ("Sum(1/k, (k, 1, n))", "2*log(n)", "1/n"),
        ("Sum(1/k, (k, 1, n))", "log(n)", "1"),
        ("Sum(1/k, (k, n, oo))", "log(n)", "1/n"),
        ("Sum(1/(k + n), (k, 1, n))", "log(n)", "1/n"),
        ("Integral(1/k, (k, 1/n, 1))", "log(n)", "1/n"),
        ("Max(0, 1, n)", "0", "log(n)"),  # three arguments, like a body and two limits
    ],
)
def test_a_wrong_primitive_is_rejected(total, main, error):
    with pytest.raises(Unproved):
        Far(region((), ["n"]), "n", [Primitive(parse(total), parse("1"), parse(main), parse(error))])


def test_the_factor_of_a_primitive_hides_no_domain():
    total, factor = parse("Sum(x, (k, 1, n))"), parse("Sum(sqrt(x)**2, (j, 1, 1))")
    with pytest.raises(Unproved, match="no totals"):
        Far(region((), ["n"]), "n", [Primitive(total, factor, parse("n"), parse("log(n)"))])


def test_a_total_that_does_not_really_move_may_be_negative():
    total = parse("Sum(-n*exp(p)/(n*k**2), (k, 1, oo))")
    far = Far(region((), ["n"]), "n", [Primitive(total, parse("1"), parse("0"), parse("1/n"))])
    assert not list(far.measures(parse("n**(p + 1/2 - exp(p))") < total))


def test_an_integral_that_runs_backwards_is_not_estimated():
    problem = Problem(as_relations("Integral(Abs(1 - k), (k, x, 1)) <= c"), "c", ("x",), (), frozenset())
    wrong = Primitive(parse("Integral(Abs(1 - k), (k, u, 1))"), parse("1"), parse("u - u**2/2"), parse("u"))
    plans = list(_failing(problem, (), Barrier(oo, {"x": parse("u")}, (wrong,))))
    assert plans and not any(all(settle(question, work=500) for question in plan) for plan in plans)


def test_an_infinity_does_not_become_a_number_far_out():
    with pytest.raises(Unproved, match="infinity"):
        Far(region(()), "n").establishes(parse("n") + oo <= parse("n") + oo)


@pytest.mark.parametrize("assume", [(), "n < 3"])
def test_only_a_failure_has_an_objection(assume):
    verdict = prove("n > 5", assume, large="n", work=3000)
    forged = replace(verdict.proof, objection=parse("n") <= 5)
    assert RateJudgement(verdict.question, forged).status == "unknown"


@pytest.mark.parametrize(("edge", "status"), [("4", "proved"), ("7/2", "unknown")])
def test_the_edge_of_an_integer_is_whole(monkeypatch, edge, status):
    monkeypatch.setattr(thresholds, "search", lambda *_: Findings(1, [Candidate(parse(edge), [{}])]))
    assert derive.threshold("n**2 >= 10", "n", assume="n >= 0", integers="n", **PATIENT).status == status


def test_an_equation_has_no_edge():
    with pytest.raises(Unproved):
        Problem(as_relations("c == x"), "c", ("x",), (), frozenset())
