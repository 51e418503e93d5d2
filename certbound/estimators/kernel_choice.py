"""scikit-learn's kernel parameters, checked to name a bounded positive semidefinite kernel that is fixed in advance."""

from dataclasses import dataclass
from math import isclose
from typing import Any, Self

import numpy as np

from certbound.certificates.options import check_count, check_number, check_positive
from certbound.errors import InputError
from certbound.estimators.feature_range import check_in_box, declared_box
from certbound.estimators.leaks import WRAP_IT
from certbound.trusted.predictors.floats import Box, Floats
from certbound.trusted.predictors.functions import KernelFunction, LinearFunction
from certbound.trusted.predictors.kernels import Gaussian, Kernel, Laplacian, Polynomial

_BOUNDED = {"rbf": Gaussian, "laplacian": Laplacian}
_NAMES = (*_BOUNDED, "linear", "poly", "polynomial")


@dataclass(frozen=True)
class KernelChoice:
    name: str
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0
    box: Box | None = None

    @classmethod
    def of(cls, model: Any, X: Floats, x_range: Any) -> Self:
        """From the `kernel`, `gamma`, `degree` and `coef0` of `model`."""
        name = model.kernel
        if not isinstance(name, str) or name not in _NAMES:
            raise InputError(
                f"kernel={name!r:.60} is not known to be bounded and positive semidefinite, which the bound needs. "
                f"Use 'rbf', 'linear', 'poly' or, for ridge, 'laplacian'. For any other: {WRAP_IT}"
            )
        box = None if name in _BOUNDED and x_range is None else declared_box(x_range, X)
        if name == "linear":
            return cls(name, box=box)
        gamma = _fixed_gamma(model.gamma, X)
        if name in _BOUNDED:
            return cls(name, gamma)
        if (coef0 := check_number(model.coef0, "coef0")) < 0:
            raise InputError(
                f"With coef0={coef0:g} the polynomial kernel is not positive semidefinite. Use coef0 >= 0."
            )
        degree = int(model.degree) if isinstance(model.degree, float) and model.degree.is_integer() else model.degree
        return cls("poly", gamma, check_count(degree, "The degree of a positive semidefinite kernel", 100), coef0, box)

    def solver_options(self) -> dict[str, Any]:
        return {"kernel": self.name, "gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}

    def for_solver(self, X: Floats) -> Floats:
        """The solvers lose their accuracy far from the origin, and a kernel of distances does not mind a shift."""
        return X if self.box else X - X.mean(axis=0)

    def function(
        self, centres: Floats, weights: Floats, intercept: float | None, offset: float
    ) -> KernelFunction | LinearFunction:
        centres, weights = np.array(centres, dtype=float), np.array(weights, dtype=float)
        kernel: Kernel
        if self.box is None:
            kernel = _BOUNDED[self.name](centres, self.gamma)
        elif self.name == "linear":
            return LinearFunction(weights @ centres, intercept or 0.0, self.box, offset, order=2)
        else:
            check_in_box(self.box, centres, "The model's training set")
            kernel = Polynomial(centres, self.gamma, self.coef0, self.degree, self.box)
        return KernelFunction(kernel, weights, intercept, offset)


def _fixed_gamma(gamma: Any, X: Floats) -> float:
    if gamma is None or gamma == "auto":
        return 1 / X.shape[1]
    if gamma != "scale":
        gamma = check_positive(gamma, "gamma")
    is_typed = gamma != "scale" and float(f"{gamma:.6g}") == gamma
    if gamma == "scale" or (not is_typed and isclose(gamma * X.shape[1] * X.var(), 1, rel_tol=1e-12)):
        raise InputError(
            'gamma="scale", or 1 / (n_features * X.var()), takes the kernel from the rows being certified. '
            f'Give a number chosen in advance, or "auto". To keep it: {WRAP_IT}'
        )
    return gamma
