"""Kernel ridge regression, support vector regression and the Lasso, certified on the rows that they are fitted on."""

from abc import abstractmethod
from typing import Any, ClassVar

from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, Ridge
from sklearn.svm import SVR

from certbound.certificates import Certificate, Loss, Task
from certbound.errors import InputError
from certbound.estimators.base import TrainingSetRegressor
from certbound.estimators.feature_range import declared_box
from certbound.estimators.inputs import OnArrays, Provenance, as_input_error, bounded_task, check_choice
from certbound.estimators.kernel_choice import KernelChoice
from certbound.estimators.norm_ball import STATEMENTS, certify_in_ball
from certbound.estimators.training_rows import TrainingRows
from certbound.trusted.predictors.floats import Floats
from certbound.trusted.predictors.functions import KernelFunction, LinearFunction

_MOST_KERNEL_ROWS = 30_000


class _NormRegularized(TrainingSetRegressor):
    _family: ClassVar[str]
    theorem: str

    @abstractmethod
    def _solve(self, X: Floats, y: Floats, offset: float) -> KernelFunction | LinearFunction: ...

    def _fit(self, X: Floats, y: Floats, task: Task, provenance: Provenance) -> Certificate:
        check_choice(self.theorem, "theorem", STATEMENTS[self._family])
        rows = TrainingRows(y, task, self.delta, provenance)
        with as_input_error():
            function = self._solve(X, y, rows.midpoint)
        return certify_in_ball(function, OnArrays.like(self, function), X, rows, self._family, self.theorem)


class CertifiedKernelRidge(_NormRegularized):
    """`KernelRidge`, with a bound on its mean squared error in `certificate_`.

    It minimises alpha * |w|**2 + the sum of squared errors. The linear kernel is solved in the primal, as `Ridge` is,
    unless there are more features than rows.

    y_range: where every label lies. Required.
    x_range: (low, high), or a pair for each feature. Required for the linear and polynomial kernels.
    kernel: "rbf", "laplacian", "linear" or "poly", with `gamma`, `degree` and `coef0` as in scikit-learn.
    fit_intercept: fit an intercept as `Ridge` does for the linear kernel, and use the mean label for the others.
    theorem: "sharp", or "notes" for the lecture's Theorem 2.1.
    """

    _family = "ridge"

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        y_range: Any = None,
        x_range: Any = None,
        kernel: str = "rbf",
        gamma: float | str | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        fit_intercept: bool = False,
        delta: float = 0.05,
        theorem: str = "sharp",
    ) -> None:
        self.alpha, self.y_range, self.x_range = alpha, y_range, x_range
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.fit_intercept, self.delta, self.theorem = fit_intercept, delta, theorem

    def _solve(self, X: Floats, y: Floats, offset: float) -> KernelFunction | LinearFunction:
        kernel = KernelChoice.of(self, X, self.x_range)
        if kernel.box and kernel.name == "linear":
            ridge = Ridge(self.alpha, fit_intercept=self.fit_intercept, solver="cholesky").fit(X, y)
            self.coef_, self.intercept_ = ridge.coef_, float(ridge.intercept_)
            return LinearFunction(self.coef_, self.intercept_, kernel.box, offset, order=2)
        if len(X) > _MOST_KERNEL_ROWS:
            raise InputError(
                f"Kernel ridge on {len(X):,} rows needs two {len(X):,} × {len(X):,} matrices, "
                f"{16 * len(X) ** 2 / 1e9:,.0f} GB, and the limit is {_MOST_KERNEL_ROWS:,} rows. "
                "Use CertifiedRegressor(make_pipeline(Nystroem(), Ridge()), y_range), or fit on fewer rows."
            )
        self.intercept_ = float(y.mean()) if self.fit_intercept else 0.0
        solver = KernelRidge(self.alpha, **kernel.solver_options()).fit(kernel.for_solver(X), y - self.intercept_)
        self.dual_coef_ = solver.dual_coef_
        intercept = self.intercept_ if self.fit_intercept else None
        return kernel.function(X, self.dual_coef_, intercept, offset)


class CertifiedSVR(_NormRegularized):
    """`SVR`, with a bound on its mean ε-insensitive loss in `certificate_`.

    It minimises |w|**2 / 2 + C * the sum of max(0, |error| - epsilon).

    y_range: where every label lies. Required.
    x_range: (low, high), or a pair for each feature. Required for the linear and polynomial kernels.
    kernel: "rbf", "linear" or "poly". `gamma` is a number or "auto"; "scale" depends on the data and is refused.
    theorem: "sharp", or "notes" for the lecture's Theorem 2.5.
    """

    _family = "svr"

    def __init__(
        self,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        y_range: Any = None,
        x_range: Any = None,
        kernel: str = "rbf",
        gamma: float | str = "auto",
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int = -1,
        delta: float = 0.05,
        theorem: str = "sharp",
    ) -> None:
        self.C, self.epsilon, self.y_range, self.x_range = C, epsilon, y_range, x_range
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.tol, self.max_iter, self.delta, self.theorem = tol, max_iter, delta, theorem

    def _task(self) -> Task:
        return bounded_task(self.y_range, Loss("epsilon_insensitive", self.epsilon))

    def _solve(self, X: Floats, y: Floats, offset: float) -> KernelFunction | LinearFunction:
        kernel = KernelChoice.of(self, X, self.x_range)
        solver = SVR(C=self.C, epsilon=self.epsilon, tol=self.tol, max_iter=self.max_iter, **kernel.solver_options())
        solver.fit(kernel.for_solver(X), y)
        self.support_, self.dual_coef_, self.intercept_ = solver.support_, solver.dual_coef_, solver.intercept_
        self.n_iter_ = solver.n_iter_
        return kernel.function(X[self.support_], self.dual_coef_[0], float(self.intercept_[0]), offset)


class CertifiedLasso(_NormRegularized):
    """`Lasso`, with a bound on its mean squared error in `certificate_`.

    It minimises alpha * sum(|w|) + half the mean squared error.

    y_range: where every label lies. Required.
    x_range: (low, high), or a pair for each feature. Required.
    theorem: "sharp", or "notes" for the lecture's Theorem 2.7 with its bounds holding for all rows.
    """

    _family = "lasso"

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        y_range: Any = None,
        x_range: Any = None,
        fit_intercept: bool = True,
        tol: float = 1e-4,
        max_iter: int = 1000,
        delta: float = 0.05,
        theorem: str = "sharp",
    ) -> None:
        self.alpha, self.y_range, self.x_range, self.fit_intercept = alpha, y_range, x_range, fit_intercept
        self.tol, self.max_iter, self.delta, self.theorem = tol, max_iter, delta, theorem

    def _solve(self, X: Floats, y: Floats, offset: float) -> LinearFunction:
        box = declared_box(self.x_range, X)
        solver = Lasso(self.alpha, fit_intercept=self.fit_intercept, tol=self.tol, max_iter=self.max_iter).fit(X, y)
        self.coef_, self.intercept_, self.n_iter_ = solver.coef_, float(solver.intercept_), solver.n_iter_
        return LinearFunction(self.coef_, self.intercept_, box, offset, order=1)
