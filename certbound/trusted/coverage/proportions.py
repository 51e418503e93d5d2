"""The worst coverage of a proportion, over every success probability at once."""

from collections.abc import Callable
from math import comb
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certbound.trusted.coverage.claims import Claim, Samples

LARGEST_EXHAUSTED = 900  # so that what underflows below is less than 1e-30


class Exhaustion(NamedTuple):
    """`failure` is approached near `p`. If `is_clear`, no p fails, provided that the function is not random."""

    intervals: NDArray[Any]
    p: float
    failure: float
    is_clear: bool


def exhaust(claim: Claim, n: int, delta: float, tick: Callable[[Samples], None]) -> Exhaustion:
    """Between two neighbouring ends of intervals, the same counts cover p. If those are consecutive, their
    probability rises and then falls with p, so it is least at one of the two ends."""
    intervals = np.zeros((n + 1, 2))
    for count in range(n + 1):
        samples = [1.0 * (np.arange(n) < count)]
        intervals[count] = claim.function(samples, delta, 0.0)
        tick(samples)
    lower, upper = intervals[:, 0] - claim.scope.tolerance, intervals[:, 1] + claim.scope.tolerance
    ends = np.unique(np.clip([0, 1, *lower, *upper], 0, 1))
    covers = (lower <= ends[:-1, None]) & (ends[1:, None] <= upper)
    runs = covers[:, 0] + (covers[:, 1:] & ~covers[:, :-1]).sum(axis=1)
    # Only products and sums of positive numbers: the relative error is below 5n / 2**53.
    orderings = np.array([float(comb(n, count)) for count in range(n + 1)])
    chances = orderings * np.vander(ends, n + 1, increasing=True) * np.vander(1 - ends, n + 1)
    failures = np.array([(chances[:-1] * ~covers).sum(axis=1), (chances[1:] * ~covers).sum(axis=1)])
    side, piece = np.unravel_index(failures.argmax(), failures.shape)
    failure = float(failures.max())
    holds = failure * (1 + 1e-11) + 1e-30 <= claim.allowed(delta)
    return Exhaustion(
        intervals, float(ends[piece + side]), failure, holds and runs.max() <= 1 and n <= LARGEST_EXHAUSTED
    )
