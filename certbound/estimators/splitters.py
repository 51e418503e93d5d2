"""What a user's choice of cross-validation says about the rows."""

from numbers import Integral
from typing import Any

from sklearn import model_selection

from certbound.estimators.leaks import WRAP_IT, LeakError

_OF_ROWS = (
    model_selection.KFold,
    model_selection.LeaveOneOut,
    model_selection.LeavePOut,
    model_selection.RepeatedKFold,
    model_selection.RepeatedStratifiedKFold,
    model_selection.ShuffleSplit,
    model_selection.StratifiedKFold,
    model_selection.StratifiedShuffleSplit,
)
_OF_GROUPS = (
    model_selection.GroupKFold,
    model_selection.GroupShuffleSplit,
    model_selection.LeaveOneGroupOut,
    model_selection.LeavePGroupsOut,
    model_selection.StratifiedGroupKFold,
)


def check_splitter(cv: Any, *, grouped: bool) -> None:
    """Raises LeakError unless `cv` is known to treat the rows, or the groups that were given, as independent."""
    if cv is None or isinstance(cv, Integral | str) or type(cv) in _OF_ROWS:
        return
    name = type(cv).__name__
    if isinstance(cv, model_selection.TimeSeriesSplit):
        raise LeakError(
            f"{name} says that the rows are a time series, and the bound needs independent rows. "
            "Follow the model's losses with a Monitor instead."
        )
    if type(cv) not in _OF_GROUPS:
        raise LeakError(
            f"The splits are given as a {name}, so they may follow groups or time, and the bound needs independent "
            "rows. If the rows are independent, give cv as a number or as a KFold."
        )
    if not grouped:
        raise LeakError(f"{name} says that the rows come in groups. {WRAP_IT} Give the groups to its fit.")


def inner_splitters(model: Any) -> list[Any]:
    """The `cv` of `model` and of every estimator inside it."""
    parameters = model.get_params(deep=True) if hasattr(model, "get_params") else {}
    return [value for name, value in parameters.items() if name.rpartition("__")[2] == "cv"]


def splits_groups(cv: Any) -> bool:
    return isinstance(cv, _OF_GROUPS)
