"""The formulas that training-set certificates evaluate are those of the proved statements."""

from fractions import Fraction

import pytest

import certbound as cb
from certbound.trusted.predictors.theorems import CODED_CLASS, SLACKS, risk_bound

NAMES = "B K Lambda M N b_0 code_length eps p r rademacher"
VALUES = {name: Fraction(2 + place) for place, name in enumerate(NAMES.split())}
VALUES |= {"n": Fraction(500), "delta": Fraction(1, 20), "empirical_risk": Fraction(1, 3), "eps": Fraction(1, 7)}


@pytest.mark.parametrize("theorem", [*SLACKS, CODED_CLASS])
def test_the_formula_is_the_proved_one(theorem):
    statement = cb.bounds.get(theorem)
    assert risk_bound(theorem, VALUES) == pytest.approx(statement.certify(**VALUES), rel=1e-15)
    for name in statement.bound.free:
        with pytest.raises(cb.InputError, match=f"needs {name}"):
            risk_bound(theorem, {**VALUES, name: Fraction(-1)})


def test_an_oracle_inequality_certifies_nothing():
    with pytest.raises(cb.InputError, match="cannot certify"):
        risk_bound("sharp/theorem-1", VALUES)
