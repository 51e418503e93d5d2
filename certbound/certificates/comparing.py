"""The functions that users call to compare two models, or to choose among several."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any, Unpack

from certbound.certificates.arguments import (
    ForComparedValues,
    ForComparison,
    ForSelection,
    asked,
    check_known,
    column_names,
    request_for,
    task_for,
    with_id_as_cluster,
)
from certbound.certificates.certifying import check_defined
from certbound.certificates.digits import show_given
from certbound.certificates.engines.reading import check_every_class, from_runs, repeated_ids, summarise, summarise_each
from certbound.certificates.engines.request import Request
from certbound.certificates.inputs.columns import check_indexes, has_repeats
from certbound.certificates.inputs.models import classes_of, outputs, with_classes
from certbound.certificates.inputs.predictor import Predictor, is_model
from certbound.certificates.inputs.rules import Constant
from certbound.certificates.options import OptionError, check_number
from certbound.certificates.summary import LossSummary
from certbound.certificates.views.comparison import Comparison
from certbound.certificates.views.simultaneous import Selection
from certbound.errors import InputError


def compare(y_true: Any, a: Any, b: Any, *, X: Any = None, **options: Unpack[ForComparison]) -> Comparison:
    """Bound the metric of `a` minus that of `b` from both sides, from their values on the same rows.

    Each is an array of predictions, or a model to run on `X`; `b` may be a constant fixed in advance.
    margin: decide, in `.gate`, whether `a` is worse than `b` by at most this, in every group of `by`.
    max_gap: how far apart the two clipped predictions can ever be. It tightens the bounds.
    The other options are those of `certify_predictions`.
    """
    task = with_classes(task_for(options, ForComparison.__annotations__, paired=True), filter(is_model, (a, b)))
    return _compared(request_for(task, {"label": y_true}, options), a, b, X, options)


def compare_losses(a: Any, b: Any, *, loss_range: Any = None, **options: Unpack[ForComparedValues]) -> Comparison:
    """As `compare`, for two models' losses on the same rows, which always lie in `loss_range`."""
    return _of_values(a, b, {"loss": "given", "loss_range": loss_range}, options)


def compare_scores(a: Any, b: Any, *, score_range: Any = None, **options: Unpack[ForComparedValues]) -> Comparison:
    """As `compare`, for two models' scores on the same rows, which always lie in `score_range`."""
    return _of_values(a, b, {"loss": "score", "loss_range": score_range}, options)


def compare_runs(
    new: Any,
    old: Any,
    *,
    id: str,
    scores: str | tuple[str, str] | None = None,
    score_range: Any = None,
    losses: str | tuple[str, str] | None = None,
    label: str | None = None,
    prediction: str | list[str] | tuple[Any, Any] | None = None,
    **options: Unpack[ForComparison],
) -> Comparison:
    """As `compare`, for two tables whose rows are paired by the column `id`. Each must have every id of the other.

    Name their column of `scores`, of `losses`, or of the `prediction` of a `label`; or a pair, one for each table.
    A list is the columns of probabilities, one for each class, that both tables have.
    Repeated ids are clusters. The columns `label`, `by`, `cluster` and `weights` must agree between the tables.
    """
    check_known(options, ForComparison.__annotations__.keys() - {"data"})
    given = [own for own in (scores, losses, prediction) if own is not None]
    if len(given) != 1 or (label is None) != (prediction is None) or (scores is None and score_range is not None):
        raise OptionError(
            "Name one kind of column: {scores} with {score_range}, {losses}, or {label} and {prediction}."
        )
    if not prediction and (unused := options.keys() & {"loss", "metric", "loss_range" if scores else "loss"}):
        raise OptionError(f"{{{min(unused)}}} does not go with {{{'scores' if scores else 'losses'}}}. Leave it out.")
    own = {"loss": "score", "loss_range": score_range} if scores else {"loss": "given"} if losses else {}
    settings: dict[str, Any] = {**options, **own, "names": options.get("names") or ("NEW", "OLD")}
    settings = with_id_as_cluster(settings, id, False)
    task = task_for(settings, paired=True)
    a, b = _of_each_run(given[0], task.about.takes in ("probabilities", "rankings"))
    named = {"id": id, "a": a, "b": b} | ({} if label is None else {"label": label})
    request = request_for(task, named, settings)
    rows = from_runs(request, (new, old), settings["names"])
    ids = rows.columns["id"]
    settings = with_id_as_cluster(settings, id, has_repeats(ids, id))
    task, clusters = task_for(settings, paired=True), {"cluster": ids} if settings.get("cluster") == id else {}
    rows = replace(rows, task=task, columns={**rows.columns, **clusters}).without("id")
    columns = column_names(request_for(task, named, settings).columns, new)
    summaries = {name: LossSummary.of(summary) for name, summary in summarise(rows).items()}
    return _checked(Comparison(summaries=summaries, names=settings["names"], columns=columns, **asked(task, settings)))


def _of_each_run(columns: Any, may_be_several: bool) -> tuple[Any, Any]:
    if isinstance(columns, str) or (may_be_several and isinstance(columns, list)):
        return columns, columns
    is_pair = isinstance(columns, list | tuple) and len(columns) == 2
    if not is_pair or not all(isinstance(own, str) or (may_be_several and isinstance(own, list)) for own in columns):
        raise InputError(f"Name one column for both runs, or one for each, not {columns!r:.100}.")
    return columns[0], columns[1]


def select(y_true: Any, candidates: Any, *, X: Any = None, **options: Unpack[ForSelection]) -> Selection:
    """Choose the candidate with the best bound, which is valid although the same rows chose it.

    `candidates` is a dict by name, or a list, of arrays of predictions or of models to run on `X`.
    """
    named, data = _by_name(candidates), options.get("data")
    task = with_classes(task_for(options, ForSelection.__annotations__), filter(is_model, named.values()))
    fields, request = asked(task, options), request_for(task, {"label": y_true}, options)
    columns = {**request.columns, **{f"candidate {name}": candidate for name, candidate in named.items()}}
    check_indexes(columns)
    found = summarise_each(request, named, data, lambda candidate: _predictions(request, candidate, X))
    summaries = {name: LossSummary.of(summary) for name, summary in found.items()}
    _check_classes(request, named.values(), summaries)
    fields["repeated_ids"] = repeated_ids(request, data)
    selection = Selection(summaries=summaries, columns=column_names(columns, data), **fields)
    best = named[selection.best]
    if not is_model(best):
        return selection
    reach = selection.bound if task.metric.form == "quantile" else None
    return selection.annotated(predictor=replace(Predictor.of(best, X, task.y_range), reach=reach))


def _of_values(a: Any, b: Any, own: Mapping[str, Any], options: Mapping[str, Any]) -> Comparison:
    check_known(options, ForComparedValues.__annotations__)
    return _compared(request_for(task_for({**options, **own}, paired=True), {}, options), a, b, None, options)


def _compared(request: Request, a: Any, b: Any, X: Any, options: Mapping[str, Any]) -> Comparison:
    fields, data = asked(request.task, options), options.get("data")
    if fields["limit"] is not None and (a is b or (isinstance(a, str) and isinstance(b, str) and a == b)):
        raise InputError("This gate cannot fail: it compares a model with itself, in the same column. Give two.")
    label = request.columns.get("label")
    if fields["limit"] is not None and (label is a or (isinstance(a, str) and isinstance(label, str) and label == a)):
        raise InputError("One column is both label and prediction, so the gate tests no model. Give the model's.")
    constant = check_number(b, "The constant") if isinstance(b, Real | Decimal) else None
    columns = {
        "a": _predictions(request, a, X),
        "b": _predictions(request, b, X) if constant is None else Constant(constant),
    }
    request = replace(request, columns={**request.columns, **columns})
    summaries = {name: LossSummary.of(summary) for name, summary in summarise(request, data).items()}
    first, second = (own if isinstance(own, str) else letter for own, letter in ((a, "A"), (b, "B")))
    names = options.get("names") or (first, second if constant is None else f"the constant {show_given(constant)}")
    named, fields["repeated_ids"] = column_names(request.columns, data), repeated_ids(request, data)
    _check_classes(request, (a, b), summaries)
    return _checked(Comparison(summaries=summaries, names=names, constant=constant, columns=named, **fields))


def _check_classes(request: Request, candidates: Iterable[Any], summaries: Mapping[str, LossSummary]) -> None:
    if request.task.metric.form == "classes":
        check_every_class({name for own in filter(is_model, candidates) for name in classes_of(own)}, summaries)


def _checked(comparison: Comparison) -> Comparison:
    """A refusal belongs to the call, and not to the first use of its result."""
    if "" in comparison.summaries:
        for summary in comparison.summary.models or (comparison.summary,):
            check_defined(summary)
    comparison.figures  # noqa: B018
    return comparison


def _predictions(request: Request, candidate: Any, X: Any) -> Any:
    return outputs(request, Predictor(candidate), X) if is_model(candidate) else candidate


def _by_name(candidates: Any) -> dict[str, Any]:
    if isinstance(candidates, Mapping):
        pairs = [(str(name), candidate) for name, candidate in candidates.items()]
    elif isinstance(candidates, list | tuple):
        pairs = [(item if isinstance(item, str) else f"#{place}", item) for place, item in enumerate(candidates)]
    else:
        raise InputError(f"candidates must be a dict by name or a list, not a {type(candidates).__name__}.")
    if len(dict(pairs)) < len(pairs):
        raise InputError("Two candidates have the same name. List each once.")
    return dict(pairs)
