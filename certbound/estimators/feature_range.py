"""The declared range of the features."""

from typing import Any

import numpy as np

from certbound.certificates.inputs.ranges import check_not_sample_range
from certbound.errors import InputError
from certbound.trusted.predictors.floats import Box, Floats, Integers


def declared_box(x_range: Any, X: Floats) -> Box:
    """Read `x_range`, which is one (low, high) pair or one for each feature, and check it on `X`."""
    if x_range is None:
        raise InputError(
            "This model needs bounded features. Pass x_range=(low, high), or one pair for each feature. "
            "Take it from what the features mean, not from the data."
        )
    try:
        pairs = np.array(x_range, dtype=float)
        low, high = np.broadcast_to(pairs, (X.shape[1], 2)).T
        valid = pairs.shape[-1:] == (2,) and bool(np.all((low < high) & np.isfinite(high - low)))
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise InputError(
            f"x_range={x_range!r} must be (low, high) with finite low < high, "
            f"or a list of {X.shape[1]} such pairs, one for each feature."
        )
    box = Box(low, high)
    check_in_box(box, X, "X")
    check_not_sample_range(low, high, X, "x_range")
    return box


def check_in_box(box: Box, X: Floats, name: str) -> None:
    outside = (box.low > X) | (box.high < X)
    if outside.any():
        row, feature = np.unravel_index(outside.argmax(), outside.shape)
        raise InputError(
            f"{name} has {outside.sum():,} values outside x_range; the first is {X[row, feature]} at row {row}, "
            f"feature {feature}, whose range is ({box.low[feature]}, {box.high[feature]}).\n"
            "Declare x_range from what the features mean, not from the data."
        )


def bins_of(box: Box, X: Floats, count: int) -> Integers:
    """Which of `count` equal bins each value is in, one feature a row. The outer bins take all that lies beyond."""
    bins = np.empty(X.shape[::-1], dtype=np.intp)
    for feature, (low, high) in enumerate(zip(box.low, box.high, strict=True)):
        position = (np.clip(X[:, feature], low, high) - low) / (high - low)
        bins[feature] = np.minimum(position * count, count - 1)
    return bins
