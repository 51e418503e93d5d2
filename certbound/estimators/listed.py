"""Classes that a user lists one predictor at a time."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from certbound.certificates import Predictor
from certbound.certificates.inputs.batches import check_rowwise
from certbound.certificates.options import Range, check_number
from certbound.errors import InputError
from certbound.estimators.codes import Penalty, Selected
from certbound.estimators.leaks import check_not_fitted_on
from certbound.formula import add, enclose, log, num, upper_float
from certbound.trusted.predictors.floats import Floats

# Lengths such as log2(3) are rounded, which can push a Kraft sum of exactly 1 this little over.
_ROUNDED = 1e-9


class CodedPredictors:
    """Predictors, each a function or an object with `predict`, and their code lengths in bits; all equal by default.

    The list and the lengths must be fixed before the rows are seen, and the sum of 2**-length must be at most 1.
    """

    def __init__(self, predictors: Iterable[Any], code_lengths: Iterable[float] | None = None) -> None:
        # A forest or a pipeline is iterable too.
        is_list = isinstance(predictors, Iterable) and not hasattr(predictors, "predict")
        if not is_list or len(predictors := list(predictors)) < 2:
            raise InputError(
                "Give a list of at least two predictors, all fixed before the rows were seen. "
                "One model is not a class: pass it to certify() with fresh rows, or wrap it in CertifiedRegressor."
            )
        self.predictors = tuple(Predictor(predictor).model for predictor in predictors)
        count = len(self.predictors)
        lengths = [np.log2(count)] * count if code_lengths is None else list(code_lengths)
        lengths = [check_number(length, "A code length") for length in lengths]
        if len(lengths) != count or not 0 <= min(lengths) <= max(lengths) <= 1e9:
            raise InputError(f"Give {count} code lengths, one for each predictor, in bits from 0 to 1e9.")
        total = _kraft_sum(lengths)
        if total > 1:
            excess = upper_float(enclose(log(num(total)) / log(2)))
            if excess > _ROUNDED:
                raise InputError(
                    f"The code lengths have a Kraft sum of {float(total):.6g}, and a prefix code has at most 1. "
                    f"They are in bits, not nats. Lengthen them, for example by {excess * 1.001:.4g} bits each."
                )
            lengths = [length + 2 * _ROUNDED for length in lengths]
            total = _kraft_sum(lengths)
        self.code_lengths, self.kraft_sum = tuple(lengths), total

    def __repr__(self) -> str:
        return f"<{len(self.predictors):,} coded predictors>"

    def predictions(self, X: Any, y: Floats, y_range: Range) -> Iterator[Floats]:
        """Each predictor's clipped predictions."""
        for place, predictor in enumerate(self.predictors):
            predictions = Predictor(predictor, (-np.inf, np.inf)).predict(X)
            if len(predictions) != len(y):
                raise InputError(f"Predictor {place} gave {len(predictions):,} predictions for {len(y):,} rows.")
            check_rowwise(Predictor(predictor).predict, X)
            check_not_fitted_on(predictor, f"Predictor {place}", X, y - predictions)
            yield np.clip(predictions, *y_range)

    def select(self, X: Any, y: Floats, y_range: Range, penalty: Penalty) -> Selected:
        width = y_range[1] - y_range[0]
        risks = [np.mean(((predictions - y) / width) ** 2) for predictions in self.predictions(X, y, y_range)]
        best = int(np.argmin([risk + penalty.value(bits) for risk, bits in zip(risks, self.code_lengths, strict=True)]))
        name = f"{len(risks):,} listed predictors"
        return Selected(self.predictors[best], self.code_lengths[best], self.kraft_sum, name)


def _kraft_sum(lengths: list[float]) -> Fraction:
    """Rounded up, unless it is exact."""
    values, counts = np.unique(lengths, return_counts=True)
    terms = (int(count) * 2 ** -num(Fraction(length)) for length, count in zip(values, counts, strict=True))
    return Fraction(upper_float(enclose(add(*terms))))
