"""The minimiser of empirical risk plus a penalty on code length."""

from copy import deepcopy
from fractions import Fraction
from typing import Any

from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from certbound.certificates import Certificate, Predictor, Task
from certbound.certificates.digits import show
from certbound.certificates.options import check_count, exact_number
from certbound.errors import InputError
from certbound.estimators.base import TrainingSetRegressor
from certbound.estimators.codes import Levels, Penalty, Selected
from certbound.estimators.feature_range import declared_box
from certbound.estimators.histograms import select_histogram
from certbound.estimators.inputs import OnArrays, Provenance, check_choice
from certbound.estimators.listed import CodedPredictors
from certbound.estimators.oracle import PENALTIES, OracleInequality
from certbound.estimators.training_rows import TrainingRows
from certbound.estimators.trees import select_tree
from certbound.trusted.predictors.floats import Floats


class ComplexityRegularizedRegressor(TrainingSetRegressor):
    """The predictor in a coded class with the least mean squared error + code length * log(2) / (n * epsilon).

    y_range: where every label lies. Required. Its width is called b.
    x_range: the box that trees and histograms divide: (low, high), or a pair for each feature.
    model_class: "tree", "histogram" or `CodedPredictors`.
    max_depth, max_bins: the largest tree or histogram. By default they follow from the shape of X.
    epsilon: between 0 and 2 / b**2, and 1 / b**2 by default. The lecture's theorems need less than 6 / (19 b**2).
    penalty: "linear", or "sqrt" for the penalty from Hoeffding's inequality, which has no epsilon.

    After `fit`, `certificate_` bounds the mean squared error, and `oracle_inequality_` says how the excess risk
    compares with the best in the class. `model_` is the minimiser, and `code_length_` its length in bits.
    `kraft_sum_` is an upper bound on the sum of 2**-length over the class.
    """

    def __init__(
        self,
        y_range: Any = None,
        *,
        x_range: Any = (0, 1),
        model_class: str | CodedPredictors = "tree",
        max_depth: int | None = None,
        max_bins: int | None = None,
        epsilon: float | None = None,
        penalty: str = "linear",
        delta: float = 0.05,
    ) -> None:
        self.y_range, self.x_range, self.model_class = y_range, x_range, model_class
        self.max_depth, self.max_bins = max_depth, max_bins
        self.epsilon, self.penalty, self.delta = epsilon, penalty, delta

    def _read(self, X: Any) -> Any:
        if isinstance(self.model_class, CodedPredictors):
            return validate_data(self, X, skip_check_array=True)
        return super()._read(X)

    def _fit(self, X: Any, y: Floats, task: Task, provenance: Provenance) -> Certificate:
        rows = TrainingRows(y, task, self.delta, provenance)
        oracle = self._oracle(rows)
        chosen = self._select(X, rows, oracle.search_penalty())
        assert chosen.kraft_sum <= 1
        # A copy, so that refitting it cannot change the certified one.
        self.model_, self.oracle_inequality_ = deepcopy(chosen.model), oracle
        self.code_length_, self.kraft_sum_ = chosen.code_length, chosen.kraft_sum
        is_listed = isinstance(self.model_class, CodedPredictors)
        return rows.certify(
            Predictor.of(chosen.model, X) if is_listed else Predictor(OnArrays.like(self, chosen.model)),
            rows.clipped(Predictor(chosen.model, rows.y_range).predict(X)),
            "concentration/binary-kl-kraft",
            {"M": task.loss_range[1], "code_length": chosen.code_length},
            subject="the penalised minimiser",
            fixed="the class and its code",
            notes=(("class", f"{chosen.model_class}; Kraft sum at most {show(float(chosen.kraft_sum), 'up')}"),),
        )

    def _oracle(self, rows: TrainingRows) -> OracleInequality:
        check_choice(self.penalty, "penalty", PENALTIES)
        b = Fraction(rows.y_range[1]) - Fraction(rows.y_range[0])
        if self.epsilon is not None and self.penalty == "sqrt":
            raise InputError('The "sqrt" penalty has no epsilon. Leave it out.')
        epsilon = 1 / b**2 if self.epsilon is None else exact_number(self.epsilon, "epsilon")
        if not Fraction(1, 10**100) < epsilon * b**2 < 2:
            raise InputError(
                f"epsilon must lie between 0 and 2 / b**2 = {show(float(2 / b**2), 'down')}, where b is the full "
                f"width of y_range, not {self.epsilon}. No oracle inequality holds beyond that. Leave it out to use "
                "1 / b**2."
            )
        return OracleInequality(self.penalty, len(rows.y), b, epsilon)

    def _select(self, X: Any, rows: TrainingRows, penalty: Penalty) -> Selected:
        if isinstance(self.model_class, CodedPredictors):
            return self.model_class.select(X, rows.y, rows.y_range, penalty)
        check_choice(self.model_class, "Unless it is a CodedPredictors, model_class", ("tree", "histogram"))
        select, name = (select_tree, "max_depth") if self.model_class == "tree" else (select_histogram, "max_bins")
        largest = None if getattr(self, name) is None else check_count(getattr(self, name), name)
        return select(X, rows.y, declared_box(self.x_range, X), Levels.for_rows(len(X), rows.y_range), penalty, largest)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # On the 200 rows of scikit-learn's check, no split is worth its code length.
        tags.regressor_tags.poor_score = True
        return tags
