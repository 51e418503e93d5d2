"""What the estimator inside a wrapper is given beside X and y, and whether any of it betrays the held-out rows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import has_fit_parameter

from certbound.errors import InputError
from certbound.estimators.leaks import shares_rows
from certbound.estimators.splitters import splits_groups
from certbound.trusted.predictors.floats import Integers


def routed(estimator: Any, params: Mapping[str, Any]) -> dict[str, Any]:
    """`params` under the names by which `estimator` takes them. It gets the groups only if it has a use for them."""
    others = {name: value for name, value in params.items() if name not in ("groups", "sample_weight")}
    if "sample_weight" in params:
        others[_name_in(estimator, "sample_weight")] = params["sample_weight"]
    if "groups" in params:
        others |= dict.fromkeys(_group_takers(estimator), params["groups"])
    return others


def _name_in(estimator: Any, name: str) -> str:
    if get_config()["enable_metadata_routing"]:
        return name
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        return f"{step}__{_name_in(last, name)}"
    return _name_in(estimator.estimator, name) if _searches(estimator) else name


def _searches(estimator: Any) -> bool:
    return hasattr(estimator, "estimator") and hasattr(estimator, "refit")


def _group_takers(estimator: Any) -> Iterator[str]:
    if isinstance(estimator, Pipeline):
        for step, inner in estimator.steps:
            prefix = "" if get_config()["enable_metadata_routing"] else f"{step}__"
            yield from (prefix + name for name in _group_takers(inner))
    elif splits_groups(getattr(estimator, "cv", None)) or has_fit_parameter(estimator, "groups"):
        yield "groups"


def for_rows(params: Mapping[str, Any], n: int, rows: Integers) -> dict[str, Any]:
    """As in scikit-learn, whatever has one entry for each of the `n` rows is split with them."""
    return {name: _safe_indexing(value, rows) if is_per_row(value, n) else value for name, value in params.items()}


def is_per_row(value: Any, n: int) -> bool:
    shape = (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())
    return tuple(shape[:1]) == (n,)


def premises_about_parameters(params: Mapping[str, Any], X: Any, n: int) -> tuple[str, ...]:
    """Anything that is passed on whole, such as a set for early stopping, must not come from these rows."""
    whole = {name: value for name, value in params.items() if not (is_per_row(value, n) or np.isscalar(value))}
    for name, value in whole.items():
        if any(table is X or shares_rows(table, X) for table in _tables_in(value)):
            raise InputError(
                f"{name} holds rows of X, and some of them would be held out, so the model would have seen rows that "
                "certify it. Take those rows out of X, or let the estimator set aside its own."
            )
    return (f"the rows being certified played no part in {', '.join(whole)}",) if whole else ()


def _tables_in(value: Any) -> Iterator[Any]:
    if len(getattr(value, "shape", ())) == 2:
        yield value
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _tables_in(inner)
