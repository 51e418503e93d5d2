"""The stated rounding errors and norms against Arb and exact rationals."""

from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from certbound.formula import precision
from certbound.trusted.predictors.floats import Box
from certbound.trusted.predictors.functions import KernelFunction, LinearFunction
from certbound.trusted.predictors.kernels import DECAY_ERROR, Gaussian, Laplacian, Polynomial, decay


@pytest.fixture(autouse=True)
def many_digits():
    with precision(256):
        yield


def test_decay_is_within_its_stated_error():
    rng = np.random.default_rng(0)
    steps = np.concatenate([rng.uniform(0, 100, 2000), np.arange(2600) + 0.5, [0, 5e-324, 1e300]])
    for step, value in zip(steps, decay(steps.copy()), strict=True):
        assert abs((-arb(step) / 64).exp() - value) < DECAY_ERROR / 2


EXACT = {
    "rbf": lambda x, z: (-0.7 * sum((arb(a) - b) ** 2 for a, b in zip(x, z, strict=True))).exp(),
    "laplacian": lambda x, z: (-0.7 * sum(abs(arb(a) - b) for a, b in zip(x, z, strict=True))).exp(),
    "poly": lambda x, z: (0.7 * sum(arb(a) * b for a, b in zip(x, z, strict=True)) + 0.3) ** 3,
}


@pytest.mark.parametrize("name", EXACT)
@pytest.mark.parametrize(("shift", "spread"), [(0, 1), (1e7, 1), (0, 1e5), (0, 1e-6)])
@pytest.mark.parametrize("intercept", [None, 3.25])
def test_kernel_predictions_and_norm_are_enclosed(name, shift, spread, intercept):
    rng = np.random.default_rng(1)
    X = shift + spread * rng.uniform(-1, 1, (20, 3))
    X[10:] = X[:10] + 1e-3 * spread * rng.uniform(-1, 1, (10, 3))
    # Opposite weights on close points make the norm cancel.
    weights = np.tile(rng.normal(0, 1e4, 10), 2) * np.repeat([1, -1], 10)
    box = Box(np.full(3, shift - 2.0 * spread), np.full(3, shift + 1.5 * spread))
    kernels = {"rbf": Gaussian(X, 0.7), "laplacian": Laplacian(X, 0.7), "poly": Polynomial(X, 0.7, 0.3, 3, box)}
    function = KernelFunction(kernels[name], weights, intercept, 1.0)
    values = [sum(w * EXACT[name](x, z) for w, z in zip(weights.tolist(), X, strict=True)) for x in X]
    constant = 0 if intercept is None else arb(intercept - 1) ** 2 / function.kernel.diagonal
    norm = (sum(w * value for w, value in zip(weights.tolist(), values, strict=True)) + constant).sqrt()
    assert norm < function.norm
    for value, predicted in zip(values, function.predict(X), strict=True):
        assert abs(value + (intercept or 0) - predicted) < function.error
    for corner in (box.low, box.high):
        assert EXACT[name](corner, corner) * (1 if intercept is None else 2) < arb(function.radius) ** 2
    if (shift, spread) == (0, 1) or (name != "poly" and spread == 1):
        assert norm * 1.01 > function.norm


def test_a_row_that_overflows_is_far_from_every_centre():
    centres = np.array([[0.0, 1.0], [1.0, -1.0]])
    assert np.all(Gaussian(centres, 1.0).combine(np.array([[1e308, -1e308], [1e200, 0]]), np.ones(2)) < 1e-16)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("shift", [0, 1e9])
def test_linear_function_stays_within_norm_times_radius_of_its_offset(order, shift):
    box = Box(shift + np.array([-1.0, 0.1, 5]), shift + np.array([3.0, 0.7, 50]))
    coef = np.array([0.3, -2.1, 0.01])
    function = LinearFunction(coef, 7 - shift * coef.sum(), box, 2.0, order)
    corner = np.where(coef > 0, box.high, box.low)
    exact = sum(Fraction(a) * Fraction(b) for a, b in zip(coef, corner, strict=True)) + Fraction(function.intercept)
    assert abs(exact - Fraction(function.predict(corner[None])[0])) <= function.error
    assert exact - 2 <= function.norm * function.radius
    if order == 1:
        assert function.norm == pytest.approx(float(exact - 2), rel=1e-5)
