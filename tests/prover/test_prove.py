import json
import pickle
from fractions import Fraction

import pytest
import sympy

import certbound as cb
from certbound.cli.main import main
from certbound.formula import holds, num, parse_relations
from certbound.prover import Question, entails
from certbound.prover.schedule import _Attempt
from tests.prover.cases import load

PATIENT = 20_000


@pytest.mark.parametrize("case", [*load("claims"), *load("traps")], ids=lambda case: case["id"])
def test_known_claims_get_their_verdict(case):
    verdict = cb.prove(case["claim"], case["assume"], case["integers"], work=PATIENT)
    assert verdict.status == case["expect"], verdict.explain()
    assert bool(verdict) == (case["expect"] == "proved")
    assert verdict.explain().startswith(case["expect"])
    if verdict.status == "refuted":
        assert all(len(str(value)) <= 16 for value in verdict.witness.values())
        assert all(holds(link, verdict.witness) for text in case["assume"] for link in parse_relations(text))


@pytest.mark.parametrize("total", ["Sum(binomial(k, -1)/2**k, (k, 0, 3000))", "Integral(binomial(t, -2), (t, 0, 1))"])
def test_a_total_is_as_defined_as_its_terms(total):
    assert cb.prove(f"{total} == 0", work=100).status in ("proved", "unknown")


# One for each kind of move. The benchmark runs them all.
FROM_PAPERS = {1: (1, 4, 6, 22, 25, 30, 56, 63, 100, 102, 114, 124), 2: (13, 15, 58), 3: (5, 56, 79, 84, 88, 97)}
CHOSEN = {f"papers-{batch}-{line}" for batch, lines in FROM_PAPERS.items() for line in lines}


@pytest.mark.parametrize("case", [c for c in load("papers") if c["id"] in CHOSEN], ids=lambda case: case["id"])
def test_claims_from_papers(case):
    verdict = cb.prove(case["claim"], case["assume"], case["integers"], work=PATIENT)
    assert verdict.status == case["expect"], verdict.explain()


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("log(x) > 0 iff x > 1", "proved"),
        ("log(log(x)) > 0 implies x > 2", "proved"),
        ("not log(x) > 0 implies 0 < x <= 1", "proved"),
        ("x > 0 implies log(x) <= x - 1", "proved"),
        ("(log(x) > 0 or x < -1) implies x > 1", "refuted"),
        ("not (log(x) > 0 implies x > 5)", "refuted"),
        ("x > -1 implies log(x) <= x", "undefined"),
        ("log(x) <= 0 iff x <= 1", "undefined"),
    ],
)
def test_a_hypothesis_speaks_only_of_its_own_domain(claim, status):
    assert cb.prove(claim, work=PATIENT).status == status


def test_a_refutation_does_not_list_the_guards():
    assert cb.prove("log(x) > 0 implies x > 2", work=PATIENT).reason.startswith("At x = 2, log(x) > 0 holds, but")


def test_the_series_behind_the_bound_on_cosh():
    verdict = cb.prove("Sum(x**(2*k)/(2**k*factorial(k)), (k, 0, oo)) == exp(x**2/2)", work=1000)
    assert verdict and "!= 0" not in verdict.explain()


def test_a_refutation_shows_both_sides():
    verdict = cb.prove("x**2 >= x", ["x > 0"])
    x = verdict.witness["x"]
    assert isinstance(x, Fraction)
    assert f"the left side is {x**2} and the right side is {x}" in verdict.explain()


def test_a_witness_is_irrational_only_when_it_must_be():
    assert cb.prove("log(x) < x/exp(1)", ["x > 0"]).witness == {"x": sympy.E}


def test_undefined_names_the_term_and_the_point():
    assert (
        cb.prove("(x**2 - 1)/(x - 1) <= 3", ["0 <= x <= 2"]).reason == "At x = 1, (x**2 - 1)/(x - 1) has no real value."
    )


def test_every_link_of_a_chain_counts():
    assert cb.prove("x/(1 + x) <= log(1 + x) <= x", "x > -1")
    assert str(cb.prove("0 <= x**2 <= x", "x >= 0").claim) == "x**2 <= x"


def test_only_entails_accepts_contradictory_assumptions():
    assert cb.prove("x > 5", ["x > 1", "x < 0"]).status == "vacuous"
    assert entails("x > 5", ["x > 1", "x < 0"]).status == "proved"


def test_sympy_claims_keep_what_their_symbols_declare():
    x, n = sympy.Symbol("x", positive=True), sympy.Symbol("n", integer=True)
    assert cb.prove(sympy.log(x) <= x - 1)
    assert cb.prove(n**2 >= n)
    with pytest.raises(ValueError, match="pass it as text"):
        cb.prove(x > 0)


def test_the_same_input_gives_the_same_proof():
    claim = ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)**2", ["0 < p < 1", "0 < q < 1"])
    first = cb.prove(*claim, work=PATIENT).explain()
    cb.prove("cosh(x) <= exp(x**2/2)")
    assert cb.prove(*claim, work=PATIENT).explain() == first


def test_a_stored_proof_replays():
    verdict = pickle.loads(pickle.dumps(cb.prove("cosh(x) <= exp(x**2/2)", work=PATIENT)))
    assert verdict.status == "proved"


def test_unknown_says_what_is_left():
    verdict = cb.prove("sin(n) != 0", ["n >= 1"], ["n"], work=300)
    assert (verdict.status, verdict.witness) == ("unknown", None)
    assert "Left open: sin(n) != 0, given n >= 1" in verdict.explain()


@pytest.mark.parametrize(
    ("hint", "step"),
    [
        (cb.Lemma("log(x) <= x - 1"), "First show log(x) <= x - 1"),
        (cb.CaseSplit("x >= 2"), "Take the cases x >= 2 and x < 2"),
        (cb.Substitution("x = exp(t)"), "Put t = log(x), so that x = exp(t)"),
        (cb.Substitution("t = log(x)"), "Put t = log(x), so that x = exp(t)"),
    ],
)
def test_a_hint_becomes_a_checked_step(hint, step):
    verdict = cb.prove("log(x)**2 <= (x - 1)**2/x", ["x > 0"], hints=[hint], work=PATIENT)
    assert verdict
    assert step in verdict.explain()


def test_a_false_lemma_proves_nothing():
    assert cb.prove("x >= 2", ["x >= 1"], hints=[cb.Lemma("x >= 3")]).status == "refuted"
    assert "The lemma x > 2 fails at x = 1" in cb.prove("exp(x) >= x", ["x >= 1"], hints=[cb.Lemma("x > 2")]).reason


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"claim": "x + 1"}, "states nothing"),
        ({"claim": []}, "There is no claim"),
        ({"claim": "x > 0", "timeout": 0}, "positive number of seconds"),
        ({"claim": "x > 0", "integers": ["n >= 1"]}, "not a variable name"),
        ({"claim": "x > 0", "hints": ["x > 1"]}, "Wrap it in Lemma"),
        ({"claim": "x > 0", "hints": [cb.Lemma("y > 1")]}, "mentions y"),
        ({"claim": "x > 0", "hints": [cb.Substitution("x < t")]}, "must be an equation"),
    ],
)
def test_bad_input_names_its_remedy(arguments, message):
    with pytest.raises(ValueError, match=message):
        cb.prove(**arguments)


@pytest.mark.parametrize(
    ("words", "exit_status", "status"),
    [
        (["log(1 + x) <= x", "--assume", "x > -1"], 0, "proved"),
        (["-x*log(x)<=1", "--assume", "x>0"], 0, "proved"),
        (["n^2 >= n", "--integers", "n", "--split", "n >= 1"], 0, "proved"),
        (["x^2 >= x"], 1, "refuted"),
        (["log(x) <= x"], 1, "undefined"),
        (["x > 0", "--assume", "1 < x < 0"], 1, "vacuous"),
        (["sin(n) != 0", "--assume", "n >= 1", "--integers", "n", "--work", "100"], 3, "unknown"),
    ],
)
def test_the_command_exits_with_the_verdict(words, exit_status, status, capsys):
    assert main(["prove", *words, "--json"]) == exit_status
    assert json.loads(capsys.readouterr().out)["status"] == status


def test_the_command_points_at_a_syntax_error(capsys):
    assert main(["prove", "x > 0", "--lemma", "2x > 0"]) == 2
    assert capsys.readouterr().err.endswith("\n  2x > 0\n   ^\n")


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("cosh(x) <= exp(x**2/2) + 1/1000", "proved"),
        ("cosh(x) <= exp(x**2/(2 + 1/10**12))", "refuted"),
        ("log(1 + x**2) <= 1000", "refuted"),
        ("Sum(1/2**k, (k, 1, oo)) < 1", "refuted"),
        ("Integral(exp(x*t), (t, -1, 1)) <= 2*exp(x**2/6)", "proved"),
    ],
)
def test_slack_and_hairline_failures(claim, status):
    assert cb.prove(claim, work=PATIENT).status == status


def test_moments_of_a_power_series():
    variance = "Sum((k - n*p)**2*binomial(n, k)*p**k*(1 - p)**(n - k), (k, 0, n)) == n*p*(1 - p)"
    assert cb.prove(variance, ["0 < p < 1", "n >= 1"], ["n"], work=PATIENT)
    assert cb.prove("Sum(k**2*m**k/factorial(k), (k, 1, oo)) == m**2*exp(m)", ["m > 0"]).status == "refuted"


def test_a_tight_point_that_cannot_be_settled_does_not_end_the_hunt():
    claim = "Integral(Integral(exp(s), (s, 0, 1)), (t, 0, 1))*x != exp(1) - 1"
    attempt = _Attempt(Question(parse_relations(claim), (), frozenset()))
    assert attempt.failure_at({"x": num(1)}) is None
