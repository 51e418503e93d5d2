"""The pipelines, searches, splitters and wrappers that are fitting an estimator right now.

They do not tell the estimator, and a selector's or a search's use of the rows leaves no mark on them, so the call
stack is the only evidence. It can refuse a certificate or raise its bound, never lower it. Each enclosing estimator is
either known to be harmless, or paid for, or the reason for a refusal.
"""

import inspect
from collections.abc import Iterator
from math import prod
from types import FrameType
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, ParameterGrid, RandomizedSearchCV
from sklearn.multioutput import MultiOutputClassifier, MultiOutputRegressor
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils import get_tags

from certbound.certificates.inputs.batches import depends_on_batch
from certbound.estimators.leaks import WRAP_IT, LeakError
from certbound.estimators.splitters import check_splitter

_PASS_ROWS_ON = VotingRegressor | VotingClassifier | MultiOutputRegressor | MultiOutputClassifier


def settings_tried(estimator: Any = None, *, grouped: bool = False) -> int:
    """How many settings the searches around `estimator` choose among. Raises LeakError if no bound would be sound.

    `grouped` says that the estimator has been given the rows' groups.
    """
    frames = list(_frames())
    _check_nothing_is_hidden(frames)
    searches = {}
    for frame in frames:
        if _package(frame) == "sklearn":
            _check_splitting(frame.f_locals, grouped)
        owner = _enclosing_estimator(frame)
        if owner is not None and not (owner is estimator and _package(frame) == "certbound"):
            searches[id(owner)] = _settings_of(owner, frame)
    return prod(searches.values())


def _frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame is not None:
        yield frame
        frame = frame.f_back


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _check_nothing_is_hidden(frames: list[FrameType]) -> None:
    """A worker's stack ends at its job, and shows nothing of what handed the job out."""
    parallel = [frame for frame in frames if frame.f_globals.get("__name__") == "sklearn.utils.parallel"]
    in_worker = bool(parallel) and parallel[-1].f_code.co_qualname != "Parallel.__call__"
    # A search keeps only the scores of its parallel fits. It fits the winner again, in plain view.
    discarded = any(
        _package(frame) == "sklearn" and frame.f_locals.get("return_estimator") is False for frame in frames
    )
    if in_worker and not discarded:
        raise LeakError(
            "It was fitted in a parallel worker, which hides what else was done with the rows. Set n_jobs=None on "
            f"what encloses it. Or: {WRAP_IT}"
        )


def _check_splitting(local: Any, grouped: bool) -> None:
    """`local` holds the variables of a function such as `cross_validate`, or of a search's `fit`."""
    params = local.get("params")
    groups = params.get("groups") if isinstance(params, dict) and "groups" in params else local.get("groups")
    if groups is not None and not grouped:
        raise LeakError(
            "The rows come in groups, and the search or cross-validation around this estimator kept them to itself. "
            f"{WRAP_IT} Give the groups to its fit."
        )
    for splitter in (local.get("cv"), getattr(local.get("self"), "cv", None)):
        check_splitter(splitter, grouped=grouped)


def _enclosing_estimator(frame: FrameType) -> Any:
    """The estimator, whoever wrote it, whose method this frame runs; otherwise None."""
    code = frame.f_code
    owner = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
    kind = type(owner)
    if not (hasattr(kind, "fit") and any(hasattr(kind, name) for name in ("predict", "transform", "get_params"))):
        return None
    in_its_class = any(code.co_qualname == f"{base.__qualname__}.{code.co_name}" for base in kind.__mro__)
    return owner if in_its_class or code.co_varnames[0] == "self" else None


def _settings_of(owner: Any, frame: FrameType) -> int:
    if _runs_only_scikit_learn(type(owner)):
        if isinstance(owner, GridSearchCV):
            return len(ParameterGrid(owner.param_grid))
        if isinstance(owner, RandomizedSearchCV):
            return int(owner.n_iter)
        if isinstance(owner, Pipeline):
            _check_steps(owner, frame.f_locals.get("X"))
            return 1
        if isinstance(owner, _PASS_ROWS_ON):
            return 1
        if isinstance(owner, TransformedTargetRegressor) and not _learns(owner.transformer):
            return 1
    raise LeakError(f"{type(owner).__name__} may choose or change the rows being certified. {WRAP_IT}")


def _runs_only_scikit_learn(kind: type) -> bool:
    """A subclass with a method of its own is no longer the wrapper that we know."""
    methods = (value for base in kind.__mro__ for name, value in vars(base).items() if not name.startswith("__"))
    return all(method.__module__.startswith("sklearn.") for method in methods if inspect.isfunction(method))


def _check_steps(pipeline: Pipeline, X: Any) -> None:
    for name, step in pipeline.steps[:-1]:
        if _learns(step):
            raise LeakError(f"The pipeline step {name!r} was fitted on the rows being certified. {WRAP_IT}")
    if X is not None and len(pipeline) > 1 and depends_on_batch(pipeline[:-1].transform, X):
        raise LeakError(
            "A pipeline step transforms each row by the other rows in its batch, as centring or ranking does. "
            f"Use a transformer that learns its constants in fit. {WRAP_IT}"
        )


def _learns(step: Any) -> bool:
    if step is None or isinstance(step, str | FrozenEstimator | PolynomialFeatures):
        return False
    if isinstance(step, Pipeline):
        return any(_learns(inner) for _, inner in step.steps)
    if isinstance(step, FeatureUnion):
        return any(_learns(inner) for _, inner in step.transformer_list)
    if isinstance(step, ColumnTransformer):
        return _learns(step.remainder) or any(_learns(inner) for _, inner, _ in step.transformers)
    return not isinstance(step, BaseEstimator) or get_tags(step).requires_fit
