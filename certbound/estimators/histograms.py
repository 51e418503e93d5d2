"""Regular histograms: the same number of equal bins along every feature, and one level for each cell."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil, inf

import numpy as np

from certbound.errors import InputError
from certbound.estimators.codes import DEFAULT_EFFORT, MAX_EFFORT, Levels, Penalty, Selected, tally
from certbound.estimators.feature_range import bins_of
from certbound.trusted.predictors.floats import Box, Floats, Integers


@dataclass(frozen=True, eq=False)
class Histogram:
    """Coded as the number of bins in Elias's gamma code, then the level of each cell."""

    box: Box
    levels: Levels
    bins: int
    level: Integers

    @property
    def code_length(self) -> int:
        return _code_length(self.bins, len(self.box.low), self.levels)

    def codeword(self) -> str:
        return _gamma_code(self.bins) + "".join(map(self.levels.encode, self.level))

    def predict(self, X: Floats) -> Floats:
        return self.levels.value(self.level[_cells(X, self.box, self.bins)])


def select_histogram(
    X: Floats, y: Floats, box: Box, levels: Levels, penalty: Penalty, max_bins: int | None
) -> Selected:
    n, features = X.shape
    if max_bins is None:
        # Enough for a regression function with jumps; smoother ones need fewer.
        max_bins = min(2 * ceil(n ** (1 / (features + 1))), max(8, 2 * DEFAULT_EFFORT // X.size))
    # A histogram with more cells than rows costs more than it can gain, so the search ends before that.
    elif min(max_bins, n ** (1 / features)) > (limit := max(1, MAX_EFFORT // X.size)):
        raise InputError(
            f"Histograms of up to max_bins={max_bins} on {n:,} rows are too many to search exactly. "
            f"Lower max_bins to {limit} or less."
        )
    labels = levels.rescale(y)
    label_square, least = float(labels @ labels) / n, inf
    for bins in range(1, max_bins + 1):
        price = penalty.value(float(min(_code_length(bins, features, levels), 10**100)))
        if price >= least:
            break
        level, error = levels.best(*tally(_cells(X, box, bins), labels, bins**features))
        if (objective := label_square + error.sum() / n + price) < least:
            least, best = objective, Histogram(box, levels, bins, level.astype(np.intp))
    # For a given number of bins, the codes of the levels are all the strings of one length, so they sum to 1.
    # The 2**k numbers of bins from 2**k on have codes of the same length.
    powers = [2**k for k in range(max_bins.bit_length())]
    kraft_sum = sum((Fraction(alike, 2 ** len(_gamma_code(alike))) for alike in powers), Fraction())
    model_class = f"regular histograms of at most {max_bins} bins a feature with {levels.bits}-bit cells"
    return Selected(best, best.code_length, kraft_sum, model_class)


def _gamma_code(number: int) -> str:
    return format(number, f"0{2 * number.bit_length() - 1}b")


def _code_length(bins: int, features: int, levels: Levels) -> int:
    return len(_gamma_code(bins)) + bins**features * levels.bits


def _cells(X: Floats, box: Box, bins: int) -> Integers:
    cells = np.zeros(len(X), dtype=np.intp)
    for row in bins_of(box, X, bins):
        cells *= bins
        cells += row
    return cells
