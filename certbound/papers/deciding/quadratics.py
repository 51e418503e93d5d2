"""The largest value, in floating point, of a linear or quadratic function of a vector, on a ball or everywhere."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_ROUNDING = 1e-9
_DUAL = {1: math.inf, 2: 2, math.inf: 1}


class Ball(NamedTuple):
    order: float  # of its norm
    radius: float
    is_hollow: bool


def largest(function: Callable[[np.ndarray], float], dimension: int, ball: Ball | None) -> float | None:
    """None if the function is of no form whose largest value has a formula."""
    axes = [axis[:, None] for axis in np.eye(dimension)]
    centre = function(0 * axes[0])
    slope = np.array([function(x) - function(-x) for x in axes]) / 2
    form = np.array([[function(x + y) - function(x) - function(y) + centre for x in axes] for y in axes]) / 2
    noise = _ROUNDING * (abs(centre) + abs(slope).max() + abs(form).max())
    for point in (np.linspace(-1.7, 0.6, dimension), np.linspace(0.3, -4.1, dimension)):
        if abs(function(point[:, None]) - centre - slope @ point - point @ form @ point) > 100 * noise:
            return None
    top = float(np.linalg.eigvalsh(form)[-1])
    if ball is None:
        return centre - float(slope @ np.linalg.solve(form, slope)) / 4 if top < -noise else None
    if abs(form).max() <= noise:
        return centre + ball.radius * float(np.linalg.norm(slope, _DUAL[ball.order]))
    is_homogeneous = abs(slope).max() <= noise and ball.order == 2
    return centre + ball.radius**2 * (top if ball.is_hollow else max(top, 0)) if is_homogeneous else None
