"""What every estimator here does around its own fitting: the checks, `predict` and `certificate_`."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from certbound.certificates import Certificate, Task, check_delta
from certbound.errors import InputError
from certbound.estimators.inputs import Provenance, bounded_task, read_features, read_labels
from certbound.estimators.leaks import LeakError
from certbound.trusted.predictors.box import Floats

_REFUSED = {
    "sample_weight": "The bounds are for an unweighted mean of independent rows. Leave the weights out, or fit a "
    "weighted model yourself and pass it to certify() with fresh, unweighted rows.",
    "groups": "The bounds need independent rows. Hold out whole groups and pass them to certify() with cluster=.",
}


class CertifyingRegressor(RegressorMixin, BaseEstimator, ABC):
    _holds_out: ClassVar[bool] = False
    y_range: Any
    delta: float

    def _task(self) -> Task:
        return bounded_task(self.y_range)

    @abstractmethod
    def _fit(self, X: Any, y: Floats, task: Task, provenance: Provenance) -> Certificate:
        """Fit a predictor and certify it."""

    def _read(self, X: Any) -> Any:
        return read_features(self, X)

    def fit(self, X: Any, y: Any, **refused: Any) -> Self:
        """Fit and certify on independent rows. Nothing else can be passed: weights and groups would void the bound."""
        # If this fit fails, the last one's certificate must not pass for it.
        self.__dict__.pop("predictor_", None)
        for name, value in refused.items():
            if value is not None:
                remedy = _REFUSED.get(name, "Set it on the estimator instead.")
                raise InputError(f"{type(self).__name__}.fit cannot take {name}. {remedy}")
        task = self._task()
        check_delta(self.delta)
        rows, labels = self._read(X), read_labels(X, y, task)
        try:
            provenance, leak = Provenance.of(self, rows, labels, held_out=self._holds_out), None
        except LeakError as error:
            # The model is still of use, so it is only the certificate that is refused.
            provenance, leak = Provenance(), str(error)
        certificate = self._fit(rows, labels, task, provenance)
        self.predictor_, self._certificate = certificate.predictor, leak or certificate
        return self

    def predict(self, X: Any) -> Floats:
        """The predictions that the certificate is about, which are clipped to `y_range`."""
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
