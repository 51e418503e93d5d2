"""Rigorous values of integrals and sums. Trusted.

The bulk of a range is integrated by Arb or added term by term. What lies beyond a cut, towards infinity or a
singular point, is bounded by an expansion whose remainder is part of its coefficients.
"""

from certbound.trusted.formulas.quadrature.integrals import enclose_integral
from certbound.trusted.formulas.quadrature.sums import enclose_sum

__all__ = ["enclose_integral", "enclose_sum"]
