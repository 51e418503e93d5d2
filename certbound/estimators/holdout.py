"""What the two wrappers share: training on some rows, or some whole groups, and certifying on the rest."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import MetaEstimatorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, _safe_indexing, check_consistent_length, check_random_state, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, validate_data

from certbound.certificates import Certificate, LossSummary, Predictor, Task
from certbound.certificates.arguments import ForPredictions, asked, request_for, task_for
from certbound.certificates.certifying import certify_model
from certbound.certificates.engines.arrays import check_numbers
from certbound.certificates.engines.reading import check_cluster_size, summarise
from certbound.certificates.engines.request import Request
from certbound.certificates.inputs.columns import as_keys, as_numbers, check_indexes
from certbound.certificates.inputs.models import outputs, with_classes
from certbound.certificates.options import check_count, check_number
from certbound.certificates.summary import RiskCertificate
from certbound.errors import InputError
from certbound.estimators.base import CertifyingEstimator
from certbound.estimators.fit_parameters import for_rows, premises_about_parameters, routed
from certbound.estimators.inputs import Provenance, as_input_error
from certbound.estimators.split import training_size
from certbound.trusted.predictors.floats import Integers


@dataclass(frozen=True)
class _Rows:
    """`units` numbers each row's group, or the row itself. `options` are for `certify`, and `params` for `fit`."""

    estimator: Any
    X: Any
    y: NDArray[Any]
    units: Integers
    options: dict[str, Any]
    params: dict[str, Any]

    def of(self, units: Integers) -> Integers:
        """The rows of these units, in the order of the units."""
        places = np.full(self.units.max() + 1, -1)
        places[units] = np.arange(len(units))
        rows = np.flatnonzero(places[self.units] >= 0)
        return rows[np.argsort(places[self.units[rows]], kind="stable")]

    def options_for(self, rows: Integers) -> dict[str, Any]:
        return self.options | {name: self.options[name][rows] for name in self.options.keys() & {"cluster", "weights"}}

    def trained_on(self, rows: Integers) -> Any:
        model = clone(self.estimator, safe=False)
        model.fit(_safe_indexing(self.X, rows), self.y[rows], **for_rows(self.params, len(self.y), rows))
        return model

    def trial(self, splits: Sequence[tuple[Integers, Integers]]) -> Callable[[Integers], LossSummary]:
        models = [self.trained_on(self.of(training)) for training, _ in splits]
        task, parts = with_classes(task_for(self.options), models), [self.of(units) for _, units in splits]
        predictions = np.concatenate(
            [
                outputs(request_for(task, {}, {}), Predictor(model), _safe_indexing(self.X, rows))
                for model, rows in zip(models, parts, strict=True)
            ]
        )
        validated = np.concatenate(parts)

        def summary_of(units: Integers) -> LossSummary:
            kept = np.isin(self.units[validated], units)
            columns = {"label": self.y[validated[kept]], "prediction": predictions[kept]}
            request = request_for(task, columns, self.options_for(validated[kept]))
            return LossSummary.of(summarise(replace(request, scrutinise=False), None)[""])

        return summary_of


class HoldoutEstimator(MetaEstimatorMixin, CertifyingEstimator):
    # Named in the signature of `fit`, weights would promise to act as repeated rows, which no random split does.
    __metadata_request__fit = {"groups": None, "sample_weight": None}  # noqa: RUF012
    estimator: Any
    holdout: float | str
    random_state: Any
    max_weight: float | None

    if TYPE_CHECKING:

        @property
        def certificate_(self) -> RiskCertificate: ...

    @property
    def estimator_(self) -> Any:
        """A copy of the fitted estimator, so that refitting it cannot change the certified one."""
        check_is_fitted(self)
        return deepcopy(self.predictor_.model)

    @abstractmethod
    def _labels(self, X: Any, y: Any, task: Task) -> tuple[NDArray[Any], NDArray[Any]]:
        """The labels to fit on, and the same as numbers."""

    def _certified(self, X: Any, y: Any, params: dict[str, Any]) -> tuple[Certificate, Provenance]:
        _check_estimator(self.estimator)
        check_indexes({"X": X, "y": y, **params})
        options = self._options(params)
        asked(task := task_for(options), options)
        X = indexable(validate_data(self, X, skip_check_array=True))[0]
        labels, numbers = self._labels(X, y, task)
        with as_input_error("Give groups and sample_weight one entry for each row."):
            check_consistent_length(X, params.get("groups"), params.get("sample_weight"))
        grouped, n = "groups" in params, len(labels)
        _check_limits(task, options)
        provenance = Provenance.or_leak(self, X, numbers, held_out=True, grouped=grouped)
        premises = (
            "nothing was fitted on all the rows beforehand, and this is not the best of several tries",
            *(f"the {type(part).__name__} inside was fitted on other rows" for part in _fitted_parts(self.estimator)),
            *premises_about_parameters(params, X, n),
            *provenance.premises,
        )
        units = options.get("cluster", np.arange(n))
        rows = _Rows(self.estimator, X, labels, units, options, routed(self.estimator, params))
        for_training, others = self._split(rows, "group" if grouped else "sample", self.delta / provenance.shares)
        training, held_out = rows.of(for_training), rows.of(others)
        model = rows.trained_on(training)
        certificate = certify_model(
            model, _safe_indexing(X, held_out), labels[held_out], rows.options_for(held_out), scrutinise=False
        )
        self.train_indices_, self.holdout_indices_ = training, held_out
        how = f"in {len(for_training):,} whole groups drawn at random" if grouped else "split at random"
        notes = [("trained on", f"the other {len(training):,} of {n:,} rows, {how}")]
        if "sample_weight" in params and self.max_weight is None:
            notes.append(("weights", "served only to train. To certify the weighted figure, give max_weight"))
        notes += [("assumes", premise) for premise in premises]
        return replace(certificate, shares=provenance.shares, notes=tuple(notes)), provenance

    def _options(self, params: dict[str, Any]) -> dict[str, Any]:
        """The arguments of `certify`, for all the rows."""
        own = self.get_params(deep=False).items()
        options = {name: value for name, value in own if name in ForPredictions.__annotations__ and value is not None}
        if "groups" in params:
            options["cluster"] = np.unique(as_keys(params["groups"], "groups").numbered(), return_inverse=True)[1]
        elif "max_cluster_size" in options:
            raise InputError("max_cluster_size needs to know which rows belong together. Give groups to fit.")
        if self.max_weight is not None:
            if "sample_weight" not in params:
                raise InputError("max_weight asks for the weighted figure. Give sample_weight to fit.")
            options["weights"] = as_numbers(params["sample_weight"], "sample_weight")
        return options

    def _split(self, rows: _Rows, unit: str, delta: float) -> tuple[Integers, Integers]:
        if (n := int(rows.units.max()) + 1) < 2:
            raise InputError(f"1 {unit} is too few: at least one must train the model, and another certify it.")
        with as_input_error():
            order = check_random_state(self.random_state).permutation(n)
        size = training_size(order, rows.trial, delta) if self.holdout == "auto" else n - self._held_out(n)
        return order[:size], order[size:]

    def _held_out(self, n: int) -> int:
        if isinstance(self.holdout, int | np.integer):
            return check_count(self.holdout, "holdout", n - 1)
        if isinstance(self.holdout, str) or not 0 < check_number(self.holdout, "holdout") < 1:
            raise InputError(
                f'holdout must be "auto", a share between 0 and 1 or a number of rows or groups, not {self.holdout!r}.'
            )
        return min(max(round(self.holdout * n), 1), n - 1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            inner = get_tags(self.estimator)
            tags.input_tags = replace(inner.input_tags, pairwise=False)
        return tags


def _check_limits(task: Task, options: dict[str, Any]) -> None:
    """The rows that go on to train the model can show a declared limit to be wrong too."""
    if "cluster" in options:
        check_cluster_size(task, int(np.bincount(options["cluster"]).max()))
    if "weights" in options:
        check_numbers(Request(task, {}, names={"weight": "sample_weight"}), {"weight": [options["weights"]]})


def _fitted_parts(part: Any) -> Iterator[Any]:
    """What stays fitted in a clone: frozen estimators, and objects without `get_params`, which are copied whole."""
    if isinstance(part, FrozenEstimator):
        yield part.estimator
    elif isinstance(part, list | tuple | dict):
        for inner in part.values() if isinstance(part, dict) else part:
            yield from _fitted_parts(inner)
    elif hasattr(part, "fit") and not isinstance(part, type):
        if hasattr(part, "get_params"):
            yield from _fitted_parts(part.get_params(deep=False))
        elif any(name.endswith("_") and value is not None for name, value in getattr(part, "__dict__", {}).items()):
            yield part


def _check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError(f"estimator must be an object with fit and predict, such as Ridge(), not {estimator!r:.60}.")
    for part in _fitted_parts(estimator):
        if hasattr(part, "predict"):
            raise InputError(
                f"The {type(part).__name__} is already fitted, and may have seen these rows. It cannot be reset, as it "
                "is frozen or has no get_params. Pass an unfitted one, or use certify() with fresh rows."
            )
    if hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise:
        raise InputError(
            "The columns of a precomputed kernel are the rows themselves, held-out ones included. "
            "Pass the features, and give the kernel by name or as a function."
        )
