"""Sums and integrals: each kind of claim is proved by its rule, and no rule gives a value that mpmath contradicts."""

import os
from contextlib import suppress
from random import Random

import pytest
from mpmath import mp

from certbound import prove
from certbound.formula import ONE, ZERO, Expr, Undecided, Undefined, enclose, num, oo, parse, precision, var
from certbound.prover import load_proof
from certbound.prover.search.budget import Budget, Exhausted
from certbound.prover.search.engine import Search
from certbound.trusted.inequalities.calculus_rules import End
from certbound.trusted.inequalities.checker import premises
from certbound.trusted.inequalities.classical import IDENTITIES, Classical, Taylor
from certbound.trusted.inequalities.goals import CONVERGES, Goal, region
from certbound.trusted.inequalities.ring import Unproved
from certbound.trusted.inequalities.sum_rules import ChangeVariable, Divide, Dominated, IntegralTest, Termwise
from tests.prover.generator import Claim, mutant
from tests.prover.test_soundness import objection

SCALE = int(os.environ.get("SOUNDNESS_SCALE", "1"))
LAW = "binomial(n, k)*p**k*(1 - p)**(n - k)"
KNOWN = [
    ("Integral(exp(l*x - x**2/2), (x, -oo, oo)) == sqrt(2*pi)*exp(l**2/2)", "", "Telescope"),
    ("Integral(sqrt(log(1/e)), (e, 0, d)) <= d*(sqrt(log(1/d)) + 1)", "d > 0; d < 1", "Telescope"),
    ("Integral(sqrt(d*log(1 + 2*R/e)), (e, 0, R)) <= 2*R*sqrt(d)", "d >= 1; R > 0", "ChangeVariable"),
    ("Integral(exp(-t**2/(2*v + 2*b*t)), (t, 0, oo)) <= sqrt(pi*v) + 4*b", "v > 0; b > 0", "Termwise"),
    ("Integral(sin(x)**n, (x, 0, pi)) > 0", "n >= 0", "Termwise"),
    ("Sum(2**(-k)*sqrt(k*d), (k, 1, n)) <= 2*sqrt(d)", "n >= 1; d > 0", "Divide"),
    ("Sum(exp(-2**k*t), (k, 1, oo)) <= 2*exp(-2*t)", "t >= 1", "Dominated"),
    ("Sum(1/(1 + k**3), (k, 1, n)) <= Integral(1/(1 + x**3), (x, 0, n))", "n >= 1", "IntegralTest"),
    ("Abs(log(1 + x) - Sum((-1)**(k + 1)*x**k/k, (k, 1, n))) <= x**(n + 1)/(n + 1)", "x > 0; n >= 1", "Taylor"),
    ("exp(x) - Sum(x**k/factorial(k), (k, 0, n)) <= x**(n + 1)*exp(x)/factorial(n + 1)", "x >= 0; n >= 0", "Taylor"),
    (f"Sum(k*{LAW}, (k, 0, n)) == n*p", "p >= 0; p <= 1; n >= 1", "Classical"),
    (f"Sum({LAW}/(k + 1), (k, 0, n)) <= 1/((n + 1)*p)", "p > 0; p < 1; n >= 1", "ChangeVariable"),
    (f"Sum({LAW}, (k, m, n)) <= n*p/m", "p > 0; p < 1; m >= 1; m <= n", "Classical"),
    ("Sum(exp(-l)*l**k/factorial(k), (k, m, oo)) <= exp(-l)*(exp(1)*l/m)**m", "l > 0; m >= l", "Classical"),
    ("Integral(exp(-t**p), (t, 0, oo)) == gamma(1 + 1/p)", "p > 0", "Dominated"),
    ("binomial(n, m) <= 2**n", "m >= 0; m <= n", "Divide"),
]


def claim_of(text, assume):
    claim = Claim(text, tuple(filter(None, assume.split("; "))))
    return Claim(claim.text, claim.assume, tuple(name for name in claim.names if name in "mn"))


def rules_in(inferences):
    return {type(one.rule).__name__ for one in inferences}.union(*(rules_in(one.children) for one in inferences))


@pytest.mark.parametrize(("text", "assume", "rule"), KNOWN)
def test_each_kind_is_proved_and_can_be_saved(text, assume, rule, tmp_path):
    claim = claim_of(text, assume)
    verdict = prove(claim.text, claim.assume, claim.integers, work=6000)
    assert verdict and rule in rules_in(verdict.proof.inferences), verdict.explain()
    verdict.save(tmp_path / "proof.json")
    assert load_proof(tmp_path / "proof.json").explain() == verdict.explain()


@pytest.mark.parametrize("seed", range(8 * SCALE))
def test_no_verdict_on_a_damaged_claim_is_contradicted(seed):
    random = Random(seed)
    claim = mutant(random, claim_of(*random.choice([row for row in KNOWN if "oo" not in row[0]])[:2]))
    verdict = prove(claim.text, claim.assume, claim.integers, work=400)
    assert objection(claim, verdict.status, verdict.witness) is None, verdict.explain()
    assert "search failed" not in verdict.reason


BODIES = ["1/k", "1/k**2", "k - 2", "exp(-k)", "(k - 2)**2", "1/(1 + k**2)", "sqrt(k)", "-exp(-k**2)", "1/(k - 5/2)"]
CHANGES = ["k", "k + 1", "2*k", "-k", "3 - k", "k**2", "1/k", "k - 1/2", "k + 2"]
LIMITS = ["0", "1", "2", "3", "4", "-1", "1/2", "oo"]


def pick(random, texts):
    return oo if (text := random.choice(texts)) == "oo" else parse(text)


def total_of(random, kind, body):
    lower, upper = sorted(random.choices([0, 1, 2, 3, 4], k=2))
    return Expr(
        kind, (body, num(lower), oo if random.random() < 0.25 else num(upper + (kind == "Sum") * 45)), binds="k"
    )


def change_of(random, total):
    """Mostly the ends that fit, so that only the change itself can be wrong."""
    old, side = pick(random, CHANGES), random.choice([1, 1, -1])
    inverses = {"k + 1": "k - 1", "2*k": "k/2", "k**2": "sqrt(k)", "k - 1/2": "k + 1/2", "k + 2": "k - 2"}
    back = parse(inverses.get(str(old), str(old)))
    ends = [(oo if side > 0 else -oo) if end is oo else back.subs({"k": end}) for end in total.args[1:]][::side]
    return ChangeVariable(total, "==", old, *(End(end if random.random() < 0.9 else ONE) for end in ends), side)


def random_rule(kind, random):
    op, body = random.choice(["<=", ">=", "==", "<", ">"]), pick(random, BODIES)
    if kind in (Classical, Taylor):
        name = random.choice([name for name, known in IDENTITIES.items() if known.remainder or kind is Classical])
        known, values = IDENTITIES[name], ["1/2", "-1/2", "2", "-3", "1", "45"]
        parameters = tuple(pick(random, values) for _ in known.total.free)
        weights = tuple(pick(random, values[:4]) for _ in range(random.choice([1, 1, 1, 2])))
        body = Classical(ZERO, op, name, weights, parameters).term(var("k"))
        upper = known.ends(*parameters)[1] if kind is Classical and random.random() < 0.6 else var("n")
        total = Expr(known.total.op, (body, random.choice([*2 * known.total.args[1:2], num(2)]), upper), binds="k")
        return kind(total, random.choice(["==", op]), name, weights, parameters, *["s"] * (kind is Taylor))
    total = total_of(random, "Sum" if kind is IntegralTest else random.choice(["Sum", "Integral"]), body)
    if kind is Termwise:
        other = total_of(random, total.op, body) if random.random() < 0.2 else total
        return Termwise(
            total, op, ((pick(random, LIMITS[:-1]), other.with_args(pick(random, BODIES), *other.args[1:])),)
        )
    if kind is IntegralTest:
        return IntegralTest(total, random.choice(["<=", ">=", op]), body, random.random() < 0.5)
    if kind is Divide:
        return Divide(total, random.choice(["==", op]), pick(random, LIMITS), random.choice([1, 0, -1]))
    return change_of(random, total)


def are_proved(goals):
    search = Search()
    search.begin_round(20)
    return all(search.solve(goal, 0) for goal in goals)


def accepted_value(rule):
    """What the rule puts in the total's place, if all that it asks for can be proved."""
    with suppress(Unproved, Exhausted), precision(192), Budget(150).in_use():
        goal = Goal(region([var("n").eq(3)] if "n" in rule.total.free else [], "n"), rule.total, ">=")
        needs, value = rule.value(goal)
        if rule.op in rule.ops and are_proved([*goal.region.defines(rule.total), *needs, *goal.region.defines(value)]):
            return value
    return None


@pytest.mark.parametrize("kind", [Termwise, Divide, ChangeVariable, IntegralTest, Classical, Taylor])
def test_no_value_of_a_random_rule_is_contradicted(kind):
    checked = 0
    for seed in range(40 * SCALE):
        rule = random_rule(kind, Random(seed))
        if (value := accepted_value(rule)) is None:
            continue
        with suppress(Undecided):
            shares = [num(step) / 40 for step in range(41)] if kind is Taylor else [ZERO]
            gaps = [enclose((value - rule.total).subs({"n": 3, "s": share}), bits=60) for share in shares]
            wrong = {"<=": gaps[0] < 0, ">=": gaps[0] > 0, "<": gaps[0] <= 0, ">": gaps[0] >= 0}
            one_sided = all(gap > 0 for gap in gaps) or all(gap < 0 for gap in gaps)
            assert not (one_sided if kind is Taylor else wrong.get(rule.op, one_sided)), rule
            checked += 1
    assert checked >= 3


@pytest.mark.parametrize("seed", range(12 * SCALE))
def test_nothing_that_diverges_is_dominated(seed):
    random = Random(seed)
    body, majorant = (pick(random, ["1/k", "-1/k", "1/k**2", "-k", "exp(-k)"]) for _ in range(2))
    total = Expr(random.choice(["Sum", "Integral"]), (body, ONE, oo), binds="k")
    with precision(192), Budget().in_use():
        accepted = are_proved(premises(Dominated(majorant), Goal(region(()), total, CONVERGES)))
    with suppress(Undefined):
        assert enclose(total, bits=40).is_finite()
        return
    assert not accepted


@pytest.mark.parametrize("name", ["exp", "log", "cosh", "sinh", "cos", "sin", "atan"])
def test_each_series_is_that_of_its_function(name):
    x = parse("-2/5")
    terms = [IDENTITIES[name].body(num(k), x) for k in range(int(IDENTITIES[name].total.args[1].label), 45)]
    expected = -mp.log(1.4) if name == "log" else getattr(mp, name)(-0.4)
    assert sum(float(enclose(term)) for term in terms) == pytest.approx(float(expected))
    assert float(enclose(IDENTITIES[name].value, {"x": x})) == pytest.approx(float(expected))


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("(-1)**(2*n + 1)*(-3)**n == -(-1)**n*3**n", "proved"),
        ("(-1)**(n*(n + 1)/2) == 1", "refuted"),
        ("(-2)**n > 0", "refuted"),
    ],
)
def test_powers_of_negative_numbers_alternate(claim, status):
    assert prove(claim, "n >= 0", "n", work=1000).status == status
