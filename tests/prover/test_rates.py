import json
import os
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from certbound import InputError, prove
from certbound.cli.main import main
from certbound.prover import load_proof
from certbound.trusted.__main__ import main as check_alone
from certbound.trusted.constants.rates import RateJudgement
from tests.prover.oracle import Unclear, truth

WORK = {"work": 5000}


def rate(claim, assume=(), **options):
    return prove(claim, assume, **{"large": "n", **WORK, **options})


@pytest.mark.parametrize(
    ("claim", "assume", "status"),
    [
        ("log(n)**5 == o(n**(1/10))", (), "proved"),
        ("log(factorial(n)) == n*log(n) - n + O(1)", (), "refuted"),
        ("(1 + 1/n)**n == exp(1) + Theta(1/n)", (), "proved"),
        ("log(n + 1) == (1 + o(1))*log(n)", (), "proved"),
        ("n**3*exp(-n) == exp(-Omega(n))", (), "proved"),
        ("exp(n) == exp(-Omega(n))", (), "refuted"),
        ("1 - n**2 <= O(n)", (), "proved"),
        ("1 - n**2 == O(n)", (), "refuted"),
        ("1 - n**2 <= o(n)", (), "proved"),
        ("n == o(2**(2**n))", (), "proved"),
        ("a*n + sin(n) == o(n**2)", (), "proved"),
        ("1 - n**2 >= Omega(n)", (), "refuted"),
        ("n*(2 + sin(n)) == Theta(n)", (), "proved"),
        ("n**a == O(n**b)", "a <= b", "proved"),
        ("n**a == o(n**b)", "a <= b", "refuted"),
        ("a*n == Omega(n)", "a >= 0", "refuted"),
        ("Sum(1/k**2, (k, n, oo)) == Theta(1/n)", (), "proved"),
        ("Sum(1/k, (k, 1, n)) == log(n) + o(1)", (), "refuted"),
        ("Integral(1/t, (t, 1/n, 1)) == O(1)", (), "refuted"),
        ("n > 100 and (n < 5 or log(n) > 9)", (), "proved"),
        ("lam*n + 1/lam == O(sqrt(n))", "lam == 1/sqrt(n)", "proved"),
        ("sqrt(1000 - n) >= 0", (), "undefined"),
        ("log(5 - n) == O(n)", (), "undefined"),
        ("-1/n <= exp(-Omega(n))", (), "unknown"),  # only solving for the order takes the logarithm
        ("c*n == c*O(n)", (), "unknown"),
        ("n > 0", "n <= 10", "vacuous"),
    ],
)
def test_verdicts(claim, assume, status):
    verdict = rate(claim, assume)
    assert (verdict.status, bool(verdict)) == (status, status == "proved")
    assert verdict.explain().startswith(status) and json.dumps(verdict.to_dict())


def test_the_start_is_the_least_whole_number():
    start = int(rate("n**10 <= 1.01**n").start.label)
    assert start**10 * 100**start <= 101**start and (start - 1) ** 10 * 100 ** (start - 1) > 101 ** (start - 1)


def test_the_start_meets_what_is_assumed():
    verdict = rate("(n - 20)*(n - 50) >= 0", "n >= 100")
    assert verdict.start.label == 100 and verdict.reason.endswith("whenever n >= 100.")


def test_the_constant_says_what_it_depends_on():
    verdict = rate("sqrt(d*log(n)/n) + 0*b == O(sqrt(log(n)/n))", "d >= 1")
    assert (verdict.depends_on, verdict.constant.free) == (("d",), {"d"})
    assert "may depend on d, and does not depend on b and n" in verdict.explain()


def test_a_uniform_constant_may_not_depend_on_a_parameter():
    assert rate("d/n == O(1/n)", "d >= 1", uniform="d").status == "refuted"
    assert rate("sqrt(d/n) + d/n == O(sqrt(d/n))", "1 <= d <= n", large=(), uniform="d, n").constant.label == 2
    assert rate("n + m == O(n*m)", large="n, m") and rate("n == O(m)", large="n, m").status == "refuted"


def test_a_variable_that_is_tied_to_n_has_two_readings():
    assert "two readings" in rate("k*log(n) == O(log(n))", "1 <= k <= n").reason
    assert rate("k*log(n) == O(log(n))", "1 <= k <= n", uniform="k").status == "refuted"
    assert rate("k*log(n) == O(n*log(n))", "1 <= k <= n")


def test_a_witness_fixes_the_parameters():
    verdict = rate("n**a == O(n)", "a > 0")
    assert verdict.witness["a"] > 1 and str(verdict.witness["n"]) == "u"


@pytest.mark.parametrize(
    ("claim", "options", "words"),
    [
        ("n == O(n)", {"large": ()}, "what grows"),
        ("n == O(n)", {"large": "m"}, "m does not occur"),
        ("n == O(n) + O(1)", {}, "more than one order"),
        ("O(n) == O(n)", {}, "more than one order"),
        ("n >= O(1)", {}, "two readings"),
        ("n == sqrt(O(n))", {}, "cannot stand in"),
        ("n <= a*O(n)", {}, "sign is not known"),
        ("n > 0 or n == O(1)", {}, "of its own"),
        ("n > 0", {"assume": "a == O(n)"}, "cannot be assumed"),
    ],
)
def test_bad_input_names_its_cause(claim, options, words):
    with pytest.raises(InputError, match=words):
        rate(claim, **options)


@pytest.mark.parametrize(
    ("claim", "status", "other"),
    [("Sum(1/sqrt(k), (k, 1, n)) == 2*sqrt(n) + o(log(n))", 0, "exp"), ("n*log(n) == O(n)", 1, "atan")],
)
def test_a_saved_rate_is_replayed(tmp_path, capsys, claim, status, other):
    path = tmp_path / "proof.json"
    assert main(["prove", claim, "--large", "n", "--work", "5000", "-o", str(path)]) == status
    assert check_alone([str(path)]) == 0 and bool(load_proof(path)) == (status == 0)
    assert "all large n" in capsys.readouterr().out
    path.write_text(path.read_text().replace('["Expr", "log"', f'["Expr", "{other}"'))
    assert check_alone([str(path)]) == 1


def random_growth(random):
    """A positive formula, and the powers of 2**n, n and log(n) at which it grows, worked out by the textbook."""
    a, b = Fraction(random.choice([-4, -3, -2, -1, 0, 1, 2]), 2), random.choice([0, 0, 1, 2])
    term = f"(K + {random.choice([1, 2])})**({a})*log(K + 2)**{b}"
    match random.choice(["plain", "plain", "two", "sum", "integral", "tail", "geometric"]):
        case "two":
            (left, first), (right, second) = random_growth(random), random_growth(random)
            return f"({left} + {right})", max(first, second)
        case "sum" | "integral" as kind:
            order = (0, a + 1, b) if a > -1 else (0, 0, b + 1) if a == -1 else (0, 0, 0)
            return f"{kind.title()}({term.replace('K', 'k')}, (k, 0, n))", order
        case "tail" if a < -1:
            return f"Sum({term.replace('K', 'k')}, (k, n, oo))", (0, a + 1, b)
        case "geometric":
            return f"Sum(2**k*{term.replace('K', 'k')}, (k, 0, n))", (1, a, b)
    return term.replace("K", "n"), (0, a, b)


@pytest.mark.parametrize("seed", range(12 * int(os.environ.get("SOUNDNESS_SCALE", "1"))))
def test_no_random_rate_is_contradicted(seed):
    random = Random(seed)
    (left, order), kind = random_growth(random), random.choice(["O", "o", "Omega", "Theta"])
    scale = (order[0], order[1] + random.choice([0, 0, 0, Fraction(1, 9)]), order[2] + random.choice([0, 0, 1, -1]))
    right = f"2**({scale[0]}*n)*n**({scale[1]})*log(n)**({scale[2]})"
    verdict = rate(f"{left} == {kind}({right})", work=150)
    holds = {"O": order <= scale, "o": order < scale, "Omega": order >= scale, "Theta": order == scale}[kind]
    assert verdict.status in ("unknown", "proved" if holds else "refuted"), verdict.explain()
    assert "search failed" not in verdict.reason and "rejected" not in verdict.reason
    if verdict.start is not None and verdict.start.op == "num" and verdict.constant is not None:
        for n in (verdict.start.label + step for step in (0, 1, 7, 40)):
            try:
                assert truth(f"{left} {'>=' if kind == 'Omega' else '<='} ({verdict.constant})*{right}", {"n": n})
            except Unclear:
                continue


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("Integral(exp(-n*x**2), (x, 0, 1)) == O(1/n)", "refuted"),
        ("Sum(binomial(n, k), (k, 0, n)) == O(n**10)", "refuted"),
        ("Integral(exp(-n*x**2), (x, 0, 1)) == o(n**(-1/3))", "proved"),
    ],
)
def test_a_total_whose_body_moves_is_bounded_first(claim, status):
    verdict = rate(claim)
    assert verdict.status == status and "is bounded by" in verdict.explain()
    [argument] = verdict.proof.arguments
    forged = replace(verdict.proof, arguments=(replace(argument, bound=2 * argument.bound),))
    assert RateJudgement(verdict.question, forged).status == "unknown"


def test_the_constant_holds_from_the_start_where_the_left_side_is_still_negative():
    verdict = rate("n - 3 == O(n)")
    assert all(abs(n - 3) <= verdict.constant.label * n for n in range(int(verdict.start.label), 9))
