"""How much to train on, so that the rest certifies the smallest bound at little cost to the model.

It counts units: rows, or whole groups. The choice looks only at units that will be trained on, so the rest are still
fresh whatever it decides. Its forecasts affect how tight the bound is, never whether it holds.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, inf, log2

import numpy as np

from certbound.certificates import LossSummary
from certbound.trusted.predictors.floats import Integers

# Takes pairs of units to fit on and to predict. Its result summarises those predictions on any of the latter.
Trial = Callable[[Sequence[tuple[Integers, Integers]]], Callable[[Integers], LossSummary]]

# Of the model's RMSE, other loss or score, against training on everything.
MOST_COST = 0.05
# What to train on when the learning curve cannot be seen.
_BLIND_SHARE = 0.8
_FOLDS, _BLOCKS = 3, 8
_ENOUGH_TO_VALIDATE = 2000
# Between a parametric model's learning curve, 1 / n, and a flexible one's, about 1 / sqrt(n).
_DECAY = 0.7
_CLEAR_RISE = 0.05
# A model overfits if its shortfall on its own rows is under this share of that on others.
_OVERFIT = 0.6
# In standard errors: a forecast of the cost errs on the model's side.
_CAUTION = 0.5


@dataclass(frozen=True)
class _Curve:
    """What was measured with `size` units to train on, and the `gain`, give or take `error`, from half as many."""

    summary: LossSummary
    size: int
    gain: float
    error: float

    def shortfall_bound(self, size: int, n: int, delta: float) -> float:
        """A power law through the two measurements, plus the slack of the units left."""
        still_to_gain = max(self.gain, 0) / (2**_DECAY - 1)
        bound = _shortfall(self.summary, self.summary.projected_bound(n - size, delta))
        return bound + still_to_gain * (self.size / size) ** _DECAY

    def cost(self, size: int, n: int) -> float:
        """As if every doubling went on gaining the same share, as it does until noise takes over."""
        task, now = self.summary.task, _shortfall(self.summary, self.summary.estimate)
        if now <= 0:
            return 0.0
        power = log2(1 + max(self.gain + _CAUTION * self.error, 0) / now)
        at_size, at_all = (now * (self.size / units) ** power for units in (size, n))
        if task.metric.side == "lower":
            score = task.value_range[1] - at_all
            return (at_size - at_all) / score if score > 0 else inf
        return (at_size / at_all) ** (0.5 if task.name == "squared" else 1) - 1


def training_size(order: Integers, trial: Trial, delta: float) -> int:
    """How many of the shuffled units to train on: from a quarter to nine tenths, in steps of a twentieth."""
    n = len(order)
    sizes = sorted({min(ceil(n * step / 20), n - 1) for step in range(5, 19)})
    looks = [ceil(n * quarters / 4) for quarters in (1, 2, 3)]
    for seen, next_look in pairwise([*looks, n]):
        # An estimator may refuse so few rows, with any type of error. The final fit raises any other complaint again.
        with suppress(Exception):
            if curve := _measured(order[:seen], trial):
                cheap = [size for size in sizes if size >= seen and curve.cost(size, n) <= MOST_COST]
                best = _tightest(curve, cheap or sizes[-1:], n, delta)
                if best < next_look and not (seen == looks[0] and _overfits(curve, order, trial)):
                    return best
    return min(ceil(_BLIND_SHARE * n), n - 1)


def _overfits(curve: _Curve, order: Integers, trial: Trial) -> bool:
    """A model that grows with its rows, as boosted trees do, can have a flat curve at first and gain only later."""
    units = order[: curve.size]
    own = trial([(units, units)])(units)
    return _shortfall(own, own.estimate) < _OVERFIT * _shortfall(curve.summary, curve.summary.estimate)


def _tightest(curve: _Curve, sizes: list[int], n: int, delta: float) -> int:
    steps = pairwise((size, curve.shortfall_bound(size, n, delta)) for size in sizes)
    return next((size for (size, here), (_, beyond) in steps if beyond >= here), sizes[-1])


def _measured(seen: Integers, trial: Trial) -> _Curve | None:
    if len(seen) < _BLOCKS:
        return None
    folds = np.array_split(seen, _FOLDS)
    turns = [folds[place:] + folds[:place] for place in range(min(_FOLDS, ceil(_ENOUGH_TO_VALIDATE / len(folds[0]))))]
    small = trial([(first, validation) for validation, first, _ in turns])
    large = trial([(np.concatenate([first, second]), validation) for validation, first, second in turns])

    def gain_on(units: Integers) -> float:
        return _shortfall(before := small(units), before.estimate) - _shortfall(before, large(units).estimate)

    validated = np.concatenate([validation for validation, _, _ in turns])
    summary, gain = large(validated), gain_on(validated)
    # The jackknife serves metrics that are no mean over rows too.
    error = np.std([gain_on(np.delete(validated, np.s_[block::_BLOCKS])) for block in range(_BLOCKS)])
    error *= np.sqrt(_BLOCKS - 1)
    if -gain > max(_CLEAR_RISE * _shortfall(summary, summary.estimate), error):
        # More rows made it worse, as happens with about as many rows as features. The curve says nothing yet.
        return None
    return _Curve(summary, 2 * len(folds[0]), gain, float(error))


def _shortfall(summary: LossSummary, figure: float) -> float:
    """How far a figure is from the best that the metric can be."""
    low, high = (0, inf) if summary.task.metric.form == "quantile" else summary.task.value_range
    return figure - low if summary.task.metric.side == "upper" else high - figure
