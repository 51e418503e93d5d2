"""Each method's test that a sample in [0, 1] has a true mean of at most `position`, wrong with chance at most `delta`.

None searches: the witness makes every choice, and any choice is valid. docs/guarantees.md derives the formulas.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import Any

import numpy as np
from flint import arb

from certbound.trusted.certificates.histogram import Array
from certbound.trusted.certificates.products import ROUNDOFF, USUAL_NODES, InBalls
from certbound.trusted.certificates.sample import ONE, ZERO, Sample
from certbound.trusted.formulas import special
from certbound.trusted.formulas.numbers import to_ball, to_rational
from certbound.trusted.formulas.rounding import lower_float

Witness = Mapping[str, Any]
# A witness can add only a second or two to the time that its summary takes.
MOST_NODES, MOST_WORK, MOST_TERMS = 2**19, 2**25, 2**18
# The stakes of the betting method, and the share of the first capital that each gets.
BETS = (0.95, *(0.6 * 2 ** (-place / 2) for place in range(41)))
CAPITAL = tuple(Fraction(4**place, 5 ** (place + 1)) for place in range(len(BETS)))


def gaffke(sample: Sample, delta: Fraction, position: Fraction, witness: Witness, products: InBalls) -> bool:
    """Whether P(E₀·top + Σ Eᵢ·gapᵢ > 0) ≤ delta, for independent Exp(1) variables."""
    delta *= 1 - Fraction(1, 2**52)  # The float nearest to a decimal such as 0.05 may lie above it.
    m = lower_float(position - sample.error)
    sample = sample.coarsened(int(witness["grid"])) if "grid" in witness else sample
    gaps, top, counts = sample.gaps(m), 1 - m, sample.counts
    if shift := float(witness.get("shift", 0)):
        spent = delta / int(witness["one_in"])
        if not (0 < shift < top / 2 and 0 < spent < delta and _rounding_added(sample, gaps, position, shift, spent)):
            return False
        gaps, top, delta = gaps - shift, top - shift, delta - spent
    if not (nodes := int(witness["nodes"])):
        # P(E₀ > −S) ≤ E exp(S), which is an equality when the sum S of the other terms is never positive.
        factors = _one_minus(gaps / top)
        return factors.min() > 0 and products.products(factors[:, None], counts)[0] * to_ball(delta) >= 1
    tilt, step = float(witness["tilt"]), float(witness["step"])
    factors, counts = _one_minus(np.append(gaps / top, 1) * tilt), np.append(counts, 1)
    most_nodes = min(MOST_NODES, USUAL_NODES + MOST_WORK // len(counts))
    if not (tilt > 0 and step > 0 and factors.min() > 0 and 2 <= nodes <= most_nodes):
        return False
    # By Poisson summation the trapezoid sum is at least the probability. It is cut off by the concavity of log |M|.
    total, before, last = products.nodes(factors, counts, step, nodes)
    decay = (last / before).log() / (arb(nodes) / (nodes - 1)).log()
    integral = ((total + 0.5) * step + 1 / (last * decay)) / arb.pi()
    return decay > 0 and integral <= to_ball(delta) * products.products(factors[:, None], counts)[0]


def rounding(sample: Sample, gaps: Array, position: Fraction) -> tuple[Fraction, Fraction]:
    """The most that rounding added to one of the gaps, and at least what it added on average, with E₀'s at 0."""
    slop = 2 * sample.error + Fraction(8 * ROUNDOFF)
    rounded = Fraction(math.fsum((gaps * sample.counts).tolist()))
    added = (rounded - sample.n * (sample.mass * (sample.mean - position) + slop / 2)) / (sample.n + 1)
    return Fraction(sample.width + sample.share_width) + slop, added


def _rounding_added(sample: Sample, gaps: Array, position: Fraction, shift: float, delta: Fraction) -> bool:
    """Whether, but for a chance of delta in Gaffke's Dirichlet weights, rounding added `shift` to the mean."""
    most, added = rounding(sample, gaps, position)
    return position > 0 and _kl_exceeds(1 - added / most, 1 - Fraction(shift) / most, sample.n + 1, delta)


def _kl_exceeds(mean: Fraction, position: Fraction, n: int, delta: Fraction) -> bool:
    q, p = to_rational(max(mean, ZERO)), to_rational(position)
    return q < p < 1 and n * special.kl(q, p) >= -to_ball(delta).log()


def _one_minus(weights: Array) -> Array:
    """Lower bounds on 1 − w. Taking them as exact raises each weight a little, which is on the safe side."""
    return (1 - weights) - 16 * ROUNDOFF * (1 + np.abs(weights))


def _mean(sample: Sample) -> Fraction:
    return min(max(sample.mean + sample.error, ZERO), ONE)


def hoeffding(sample: Sample, delta: Fraction, position: Fraction, *_: Any) -> bool:
    return (-to_ball(delta).log() / (2 * sample.n)).sqrt() <= to_ball(position - _mean(sample))


def kl(sample: Sample, delta: Fraction, position: Fraction, *_: Any) -> bool:
    return _kl_exceeds(_mean(sample), position, sample.n, delta)


def deviation(sample: Sample) -> arb:
    """At least the values' standard deviation, which moving them within cells changes by less than a cell's width."""
    cells, n = (sample.values * 2**32).astype(np.int64).astype(object), sample.n
    first, second = (int(cells**power @ sample.counts.astype(object)) for power in (1, 2))
    variance = Fraction(n * second - first**2, n * max(n - 1, 1) * 2**64)
    return to_ball(variance).sqrt() + to_ball(Fraction(sample.width) + 2 * sample.error)


def empirical_bernstein(sample: Sample, delta: Fraction, position: Fraction, *_: Any) -> bool:
    level, n = to_ball(2 / delta).log(), sample.n
    slack = deviation(sample) * (2 * level / n).sqrt() + 7 * level / (3 * (n - 1))
    return slack <= to_ball(position - _mean(sample))


def bentkus(sample: Sample, delta: Fraction, position: Fraction, witness: Witness, products: InBalls) -> bool:
    """If n times the estimate is below B ~ Bin(n, p) in the convex order, P(it ≤ k) ≤ E(h − B)₊/(h − k) for h > k."""
    if sample.strata:
        positions, share = [Fraction(float(part["position"])) for part in witness["strata"]], delta / len(sample.strata)
        parts = zip(sample.strata, positions, witness["strata"], strict=True)
        each = all(at >= 1 or gaffke(stratum, share, at, own, products) for stratum, at, own in parts)
        return each and sum(positions) <= position * len(positions)
    n, hinge, p = sample.n, int(witness["hinge"]), to_ball(position)
    if not sample.mean * n < hinge <= position * n + 1:
        return False
    count, expected = hinge - 1, arb(0)
    chance = (arb(n + 1).lgamma() - arb(count + 1).lgamma() - arb(n - count + 1).lgamma()).exp()
    chance *= p**count * to_ball(1 - position) ** (n - count)
    for _term in range(min(hinge, MOST_TERMS, 50 + 12 * math.isqrt(min(hinge, n + 1 - hinge)))):
        expected += (hinge - count) * chance
        chance, count = chance * count * (1 - p) / ((n - count + 1) * p), count - 1
    # The counts that are left lie below the mode, so none is likelier than the next.
    return expected + hinge**2 * chance <= to_ball(delta * (hinge - sample.mean * n))


def betting(sample: Sample, delta: Fraction, position: Fraction, witness: Witness, products: InBalls) -> bool:
    """Whether constant bets against the mean being `position` have multiplied the capital by 1/delta."""
    m = lower_float(position - sample.error)
    sample = sample.coarsened(int(witness["grid"])) if "grid" in witness else sample
    losses, capital, added = sample.gaps(m) / (1 - m), arb(0), to_ball(added_by_grid(sample))
    lowest = arb(float(sample.values.min())) - sample.width - to_ball(2 * sample.error)
    places, at_once = sorted(set(range(len(BETS))) & set(witness["bets"])), 1 + 2**16 // len(losses)
    stakes = ([BETS[place] for place in places[start : start + at_once]] for start in range(0, len(places), at_once))
    each = (products.products(_one_minus(np.multiply.outer(losses, own)), sample.counts) for own in stakes)
    for place, rounded in zip(places, chain.from_iterable(each), strict=True):
        # Lowering a value raises the logarithm of its factor at no less than the rate at the lowest value.
        rate = BETS[place] / (1 - arb(m) + BETS[place] * (m - lowest))
        capital += to_ball(CAPITAL[place]) * rounded * (rate * added).exp()
    return capital * to_ball(delta) >= 1


def added_by_grid(sample: Sample) -> Fraction:
    """At least what rounding up added to the sum of the values, where they count equally."""
    if sample.shares is not None:
        return ZERO
    rounded = Fraction(math.fsum((sample.values * sample.counts).tolist()))
    return max(rounded * (1 - Fraction(4 * ROUNDOFF)) - sample.n * sample.mean, ZERO)


def hoeffding_sequence(sample: Sample, delta: Fraction, position: Fraction, witness: Witness, _: InBalls) -> bool:
    """The tilt 2⁻ᵏ gets the share 2/((k + 2)(k + 3)) of delta."""
    k = min(max(int(witness["halvings"]), 0), 64)
    level, tilt = to_ball((k + 2) * (k + 3) / (2 * delta)).log(), arb((1, -k))
    return tilt / 8 + level / (tilt * sample.n) <= to_ball(position - _mean(sample))


@dataclass(frozen=True)
class Theorem:
    """`forms` are those of the metrics that it covers, and `takes_shares` says whether draws may be weighted."""

    id: str
    test: Callable[[Sample, Fraction, Fraction, Witness, InBalls], bool]
    forms: tuple[str, ...] = ("mean", "quantile")
    takes_shares: bool = False
    anytime: bool = False


THEOREMS = {
    "gaffke": Theorem("concentration/gaffke", gaffke, takes_shares=True),
    "hoeffding": Theorem("concentration/hoeffding", hoeffding),
    "kl": Theorem("concentration/binary-kl", kl),
    "empirical_bernstein": Theorem("concentration/empirical-bernstein", empirical_bernstein),
    "bentkus": Theorem("concentration/bentkus", bentkus, ("ranks", "classes")),
    "betting": Theorem("martingales/betting-sequence", betting, takes_shares=True, anytime=True),
    "drift": Theorem("martingales/hoeffding-sequence", hoeffding_sequence, ("mean",), anytime=True),
}
