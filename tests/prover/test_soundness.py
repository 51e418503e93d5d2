"""No verdict may be contradicted by an independent evaluation. SOUNDNESS_SCALE=100 runs a hundred times as many."""

import os
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest

from certbound import prove
from tests.prover.generator import Claim, claim_number, theorems
from tests.prover.oracle import NoValue, Unclear, truth

CLAIMS = 60 * int(os.environ.get("SOUNDNESS_SCALE", "1"))
KNOWN = theorems()


def status_at(claim, point):
    try:
        return "proved" if truth(claim.text, point) else "refuted"
    except NoValue:
        return "undefined"


def objection(claim, status, witness=None, points=150):
    """A point that contradicts the verdict, or None."""
    if status in ("proved", "vacuous"):
        for point in claim.points(Random(0), 20 if "Integral" in claim.text else points):
            with suppress(Unclear):
                if status == "vacuous" or status_at(claim, point) != "proved":
                    return point
    elif witness is not None and all(isinstance(value, Fraction) for value in witness.values()):
        whole = all(witness[name].denominator == 1 for name in claim.integers if name in witness)
        try:
            if not (whole and all(truth(assumption, witness) for assumption in claim.assume)):
                return witness
        except NoValue:
            return witness
        except Unclear:
            return None
        # Quadrature in mpmath cannot see that an integral diverges.
        with suppress(Unclear):
            if status_at(claim, witness) != status and not (status == "undefined" and "Integral" in claim.text):
                return witness
    return None


@pytest.mark.parametrize("seed", range(CLAIMS))
def test_no_verdict_is_contradicted(seed):
    claim = claim_number(seed, KNOWN)
    verdict = prove(claim.text, claim.assume, claim.integers, work=500)
    assert objection(claim, verdict.status, verdict.witness) is None, verdict.explain()
    assert verdict.explain().startswith(verdict.status)
    assert "search failed" not in verdict.reason


@pytest.mark.parametrize(
    ("claim", "status", "witness"),
    [
        (Claim("cosh(x) <= exp(499*x**2/1000)"), "proved", None),
        (Claim("x*log(x) > x - 1", ("x > 0",)), "proved", None),
        (Claim("-p*log(p) <= 1", ("p >= 0", "p <= 1")), "proved", None),
        (Claim("Sum(1/k, (k, 1, n)) <= 3", ("n >= 1",), ("n",)), "proved", None),
        (Claim("x > 5", ("exp(x) <= 1 + x",)), "vacuous", None),
        (Claim("exp(x) >= 1 + x"), "refuted", {"x": Fraction(1, 10**9)}),
        (Claim("n**2 >= n", (), ("n",)), "refuted", {"n": Fraction(1, 2)}),
        (Claim("sqrt(x) >= 1"), "undefined", {"x": Fraction(0)}),
    ],
)
def test_a_planted_wrong_verdict_is_caught(claim, status, witness):
    assert objection(claim, status, witness) is not None
