"""Enclosures of the upper inverse of the binary Kullback-Leibler divergence."""

from flint import arb

from certbound.trusted.formulas.numbers import precision

_GUARD_BITS = 32


def enclose_kl_inverse(mean: arb, budget: arb, bits: int) -> arb:
    """Holds the largest p with kl(q, p) <= t, for every q in `mean` and [0, 1] and every t >= 0 in `budget`."""
    # Near its minimum kl is quadratic, so telling its values apart takes twice the bits.
    with precision(2 * bits + _GUARD_BITS):
        # The inverse rises with both arguments.
        lowest = _at_point(mean.lower(), budget.lower(), bits)
        is_exact = mean.is_exact() and budget.is_exact()
        return lowest if is_exact else lowest.union(_at_point(mean.upper(), budget.upper(), bits))


def _at_point(mean: arb, budget: arb, bits: int) -> arb:
    if mean >= 1:
        return arb(1)
    if budget <= 0:
        return mean.max(0)
    if mean <= 0:
        return -(-budget).expm1()
    entropy = -mean * mean.log() - (1 - mean) * (-mean).log1p()

    def overspent(s: arb) -> arb:
        """kl(mean, p) - budget at p = 1 - exp(-s). It is convex in s, and s keeps a p near 1 accurate."""
        return (1 - mean) * s - mean * (-(-s).expm1()).log() - entropy - budget

    start, tolerance = (budget + entropy) / (1 - mean), arb(2) ** -bits
    near = mean + (2 * mean * budget).sqrt() + 2 * budget  # Newton's method is slow from far above a small budget
    s = (start.min(-(-near).log1p()) if near < 1 else start).upper()
    for _ in range(2 * bits):
        step = overspent(s) / (1 - mean - mean / s.expm1())
        s = (s - step).mid()
        if not abs(step) > s * tolerance:
            break
    below, above = (s * (1 - tolerance)).mid(), (s * (1 + tolerance)).mid()
    low = -(-below).expm1() if overspent(below) < 0 else mean
    high = -(-above).expm1()
    return low.union(high if high > mean and overspent(above) > 0 else -(-start).expm1())
