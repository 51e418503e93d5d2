"""Rigorous values of integrals and sums.

The bulk of a range is integrated by Arb or added term by term. What lies beyond a cut, towards infinity or a
singular point, is bounded by an expansion whose remainder is part of its coefficients.
"""
