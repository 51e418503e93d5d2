import json
from fractions import Fraction
from math import ceil, log
from random import Random

import pytest

from certbound import InputError, derive
from certbound.cli.main import main
from tests.prover.oracle import truth

RANGES = ["eps > 0", "0 < delta < 1", "d >= 1"]
PATIENT = {"timeout": 120}
BOUNDS = {"Hoeffding": "sqrt(log(2/delta)/(2*n))", "Bernstein": "sqrt(2*v*log(2/delta)/n) + 2*log(2/delta)/(3*n)"}


@pytest.mark.parametrize(
    "claim",
    [
        "sqrt(2*d*log(2/delta)/n) + 7*log(2/delta)/(3*(n - 1)) <= eps",
        "2*sqrt(2*d*log(exp(1)*n/d)/n) + sqrt(log(1/delta)/(2*n)) <= eps",
        "4*(2*exp(1)*n/d)**d*exp(-n*eps**2/8) < delta",
        "sqrt((d*log(log(2*n)) + log(1/delta))/n) <= eps",
        "d*n**(-1/3) + sqrt(log(1/delta)/n) <= eps",
    ],
)
def test_the_size_is_enough_and_near_the_least(claim):
    size, random = derive.sufficient(claim, "n", RANGES, **PATIENT), Random(0)
    assert size.direction == ">=" and len(str(size.expr)) < 100
    for _ in range(4):
        at = {"eps": Fraction(random.randint(1, 99), 400), "delta": Fraction(1, 9 ** random.randint(1, 6)), "d": 7}
        near = size.closeness(**at)
        assert near.sufficient == ceil(size.evaluate(**at)) and 1 <= near.factor < 2.6
        point = {name: Fraction(value) for name, value in at.items()}
        assert all(truth(claim, {**point, "n": Fraction(near.sufficient * times)}) for times in (1, 2, 1000))
        assert not truth(claim, {**point, "n": Fraction(near.least - 1)})


def test_ten_terms_with_roots_of_two_kinds():
    claim = " + ".join(f"{k**3}/n**(1/{2 + k % 2})" for k in range(1, 11)) + " < eps"
    assert derive.sufficient(claim, "n", "eps > 0", **PATIENT).closeness(eps=0.1).factor < 1.5


def test_without_parameters_it_is_the_least_whole_number():
    size = derive.sufficient("sqrt(log(40*n)/n) <= 0.1", "n", **PATIENT)
    assert size.value == next(n for n in range(1, 9999) if log(40 * n) / n <= 0.01)
    assert size.closeness().factor == 1


def test_a_size_meets_what_is_assumed_of_the_unknown():
    assert derive.sufficient("(n - 20)*(n - 50) >= 0", "n", "n >= 100", **PATIENT).value == 100
    size = derive.sufficient("sqrt(d*log(exp(1)*n/d)/n) <= eps", "n", ["eps > 0", "1 <= d <= n"], **PATIENT)
    assert size.evaluate(eps=3, d=1000) == size.closeness(eps=3, d=1000).sufficient == 1000
    capped = derive.sufficient("1/n <= eps", "n", ["eps > 0", "1 <= n <= 100"], **PATIENT)
    assert str(capped) == "The claim holds whenever n >= 1/eps, provided that n <= 100"
    with pytest.raises(InputError, match="assuming n <= 100"):
        capped.closeness(eps=0.001)


def test_a_whole_unknown_is_rounded_up():
    size = derive.sufficient("exp(-n*eps) <= 1/2", "n", "eps > 0", integers="n", **PATIENT)
    assert size.evaluate(eps=0.1) == 7
    with pytest.raises(InputError, match="epsilon is not a parameter"):
        size.closeness(eps=0.1, epsilon=1)


@pytest.mark.parametrize(("claim", "assume"), [("n*eps <= 1", "eps > 0"), ("1/n <= eps", ())])
def test_there_is_no_size_for_a_claim_that_fails_for_large_n(claim, assume):
    size = derive.sufficient(claim, "n", assume, **PATIENT)
    assert (size.status, size.value) == ("unknown", None)


def test_a_crossover_is_proved_and_drawn(tmp_path):
    found = derive.crossovers(BOUNDS, "n", (2, 10**4), {"delta": 0.05, "v": 0.05}, **PATIENT)
    [crossover] = found.crossovers
    assert found and (crossover.before, crossover.after) == ("Hoeffding", "Bernstein")
    assert crossover.value == pytest.approx(4 * log(40) / 9 / (0.5**0.5 - 0.1**0.5) ** 2)
    [axes] = found.plot(tmp_path / "bounds.svg").axes
    assert axes.lines[-1].get_xdata()[0] == crossover.value and (tmp_path / "bounds.svg").stat().st_size


def test_each_of_two_crossovers_and_none():
    found = derive.crossovers({"$a": "(x - 2)**2", "_b": "1"}, "x", (0, 5), **PATIENT)
    assert [one.value for one in found.crossovers] == [1, 3]
    assert derive.crossovers(["x", "x + 1"], "x", (0, 5), **PATIENT).to_dict()["smallest"] == "x"


def test_a_crossing_between_the_drawn_points_is_not_denied():
    assert not derive.crossovers(["0", "(x - 1.00037)**2 - 1e-12"], "x", (0, 5), **PATIENT)


@pytest.mark.parametrize(
    ("bounds", "between", "at", "words"),
    [
        (BOUNDS, (2, 99), {"delta": 0.1}, "v needs a number"),
        (BOUNDS, (99, 2), {"delta": 0.1, "v": 1}, "the lower first"),
        (BOUNDS, (0, 99), {"delta": 0.1, "v": 1}, "At n = 0, Hoeffding"),
        (["1/n"], (1, 2), {}, "at least two"),
    ],
)
def test_bad_comparisons_name_their_cause(bounds, between, at, words):
    with pytest.raises(InputError, match=words):
        derive.crossovers(bounds, "n", between, at)


def test_the_commands(capsys, tmp_path):
    size = ["derive", "log(n)/n <= eps", "--sufficient", "n", "--assume", "eps > 0", "--timeout", "120"]
    assert main([*size, "--at", "eps=0.01", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["closeness"]["least"] == 648
    race = ["derive", "slow: 1/sqrt(n)", "--versus", "fast: 9/n", "--against", "n", "--between", "1", "1000"]
    assert main([*race, "--timeout", "120", "--plot", str(tmp_path / "race.png")]) == 0
    assert "slow is at most fast up to n = 81" in capsys.readouterr().out and (tmp_path / "race.png").exists()
    assert main(["derive", "x", "--plot", "x.png"]) == 2


@pytest.mark.parametrize(
    ("claim", "assume", "values"),
    [
        ("n**(-s/(2*s + d)) <= eps", ["s > 0", "d >= 1", "0 < eps < 1"], {"s": 2, "d": 3, "eps": 0.1}),
        ("2*r**n + 1/sqrt(n) <= eps", ["0 < r < 1", "0 < eps < 1"], {"r": 0.9, "eps": 0.1}),
        ("exp(-n*Min(t**2, t)) <= delta", ["t > 0", "0 < delta < 1"], {"t": 0.1, "delta": 0.05}),
    ],
)
def test_a_size_is_close_for_symbolic_powers_and_mixed_terms(claim, assume, values):
    size = derive.sufficient(claim, "n", assume=assume, timeout=60)
    assert size.closeness(**values).factor < 1.3 and "Abs" not in str(size.expr)
