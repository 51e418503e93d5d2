import numpy as np
import pytest

import certbound as cb
from certbound.certificates.inputs.ranges import check_not_sample_range


def reaching(low, high, times=1):
    return np.concatenate([[low, high] * times, np.linspace(low, high, 102)[1:-1]])


@pytest.mark.parametrize(
    "ends", [(0, 1), (0, 4), (1, 5), (0, 365), (1, 365), (0, 255), (0, 65535), (0.5, 2.25), (300, 850), (-1, 9999)]
)
def test_a_chosen_range_may_be_reached(ends):
    check_not_sample_range(*ends, reaching(*ends), "y_range")


def test_an_odd_limit_that_many_rows_meet_is_a_true_one():
    check_not_sample_range(0, np.log(2), reaching(0, np.log(2), 9), "y_range")


@pytest.mark.parametrize("ends", [(25, 346), (0, 18823), (0, 3.97), (0.07, 0.93), (0, np.pi), (-np.e, 10)])
def test_a_range_copied_from_the_sample_is_refused(ends):
    with pytest.raises(cb.InputError, match="y_range seems to be taken from the data"):
        check_not_sample_range(*ends, reaching(*ends), "y_range")


def test_each_column_has_its_own_limits():
    X = np.random.default_rng(0).random((50, 2))
    check_not_sample_range(0, [1, 2], X, "x_range")
    with pytest.raises(cb.InputError, match="taken from the data"):
        check_not_sample_range(0, [1, X[:, 1].max()], X, "x_range")
