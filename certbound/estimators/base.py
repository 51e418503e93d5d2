"""What every estimator here does around its own fitting: the checks, `predict` and `certificate_`."""

from abc import ABC, abstractmethod
from typing import Any, Self

from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from certbound.certificates import Certificate, Task, check_delta
from certbound.errors import InputError
from certbound.estimators.inputs import Provenance, bounded_task, for_columns_of, read_features, read_labels
from certbound.estimators.leaks import LeakError
from certbound.trusted.predictors.floats import Floats


class CertifyingEstimator(BaseEstimator, ABC):
    delta: float

    @abstractmethod
    def _certified(self, X: Any, y: Any, params: dict[str, Any]) -> tuple[Certificate, Provenance]:
        """Fit a predictor and certify it."""

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """Fit and certify."""
        # If this fit fails, the last one's certificate must not pass for it.
        self.__dict__.pop("predictor_", None)
        check_delta(self.delta)
        given = {name: value for name, value in params.items() if value is not None}
        certificate, provenance = self._certified(X, y, given)
        # After a leak the model is still of use, so it is only the certificate that is refused.
        self.predictor_, self._certificate = certificate.predictor, provenance.leak or certificate
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The predictions that the certificate is about, which are clipped to any `y_range`."""
        check_is_fitted(self)
        return self.predictor_.predict(X)

    @property
    def certificate_(self) -> Certificate:
        check_is_fitted(self)
        if isinstance(self._certificate, str):
            raise LeakError(f"This fit has no certificate. {self._certificate}")
        return self._certificate

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "predictor_")


class TrainingSetRegressor(RegressorMixin, CertifyingEstimator):
    """One that is certified on the rows that it was fitted on."""

    y_range: Any

    def _task(self) -> Task:
        return bounded_task(self.y_range)

    @abstractmethod
    def _fit(self, X: Any, y: Floats, task: Task, provenance: Provenance) -> Certificate: ...

    def _read(self, X: Any) -> Any:
        return read_features(self, X)

    def _certified(self, X: Any, y: Any, params: dict[str, Any]) -> tuple[Certificate, Provenance]:
        if params:
            raise InputError(
                f"{type(self).__name__}.fit cannot take {', '.join(params)}: its bound is for an unweighted mean of "
                "independent rows. Use CertifiedRegressor, which takes weights, groups and fit parameters."
            )
        task = self._task()
        rows, labels = self._read(X), read_labels(X, y, task)
        provenance = Provenance.or_leak(self, rows, labels)
        return for_columns_of(X, self._fit(rows, labels, task, provenance)), provenance
