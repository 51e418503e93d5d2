"""How many rows to train on, so that the rest certify the smallest bound.

The choice looks only at rows that will be trained on, so the rest are still fresh whatever it decides. Its forecasts
affect how tight the bound is, never whether it holds.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from itertools import pairwise
from math import ceil
from operator import add

import numpy as np

from certbound.certificates import LossSummary
from certbound.trusted.predictors.box import Integers

# Fits on the first rows given, and summarises the losses on the second.
Trial = Callable[[Integers, Integers], LossSummary]

# What to train on when the learning curve cannot be seen.
_BLIND_SHARE = 0.6
_FOLDS = 3
_ENOUGH_TO_VALIDATE = 1000
# Between a parametric model's learning curve, 1 / n, and a flexible one's, about 1 / sqrt(n).
_DECAY = 0.7
_CLEAR_RISE = 0.05


def training_size(order: Integers, trial: Trial, delta: float) -> int:
    """How many of the shuffled rows to train on: from a quarter to nine tenths, in steps of a twentieth."""
    n = len(order)
    sizes = sorted({min(ceil(n * step / 20), n - 1) for step in range(5, 19)})
    quarter, half = ceil(n / 4), ceil(n / 2)
    for seen, trusted_below in ((quarter, half), (half, n)):
        # An estimator may refuse so few rows, with any type of error. The final fit raises any other complaint again.
        with suppress(Exception):
            forecast = _forecaster(order[:seen], n, trial, delta)
            if (
                forecast
                and (best := _first_minimum(forecast, [size for size in sizes if size >= seen])) < trusted_below
            ):
                return best
    return max(half, int(_BLIND_SHARE * n))


def _first_minimum(forecast: Callable[[int], float], sizes: list[int]) -> int:
    steps = pairwise((size, forecast(size)) for size in sizes)
    return next((size for (size, here), (_, beyond) in steps if beyond >= here), sizes[-1])


def _forecaster(seen: Integers, n: int, trial: Trial, delta: float) -> Callable[[int], float] | None:
    """The bound to expect from each training size: a power law through two risks, plus the slack of the rows left."""
    if len(seen) < 2 * _FOLDS:
        return None
    folds = np.array_split(seen, _FOLDS)
    small, large = [], []
    for place in range(min(_FOLDS, ceil(_ENOUGH_TO_VALIDATE / len(folds[0])))):
        validation, first, second = folds[place:] + folds[:place]
        small.append(trial(first, validation))
        large.append(trial(np.concatenate([first, second]), validation))
    at_small, at_large = reduce(add, small), reduce(add, large)
    gain = at_small.empirical_risk - at_large.empirical_risk
    if -gain > _CLEAR_RISE * abs(at_small.empirical_risk):
        # More rows made it worse, as happens with about as many rows as features. The curve says nothing yet.
        return None
    still_to_gain = max(gain, 0) / (2**_DECAY - 1)
    return lambda size: at_large.projected_bound(n - size, delta) + still_to_gain * (2 * len(folds[0]) / size) ** _DECAY
