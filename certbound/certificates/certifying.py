"""The functions that users call: from a model, predictions, losses or scores to a certificate.

Each takes arrays, or, with `data=`, the names of columns in a table. `certify_predictions` describes the options.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack, overload

from certbound.certificates.arguments import (
    ForPredictions,
    ForValues,
    asked,
    check_known,
    column_names,
    request_for,
    task_for,
)
from certbound.certificates.engines.reading import check_every_class, repeated_ids, summarise
from certbound.certificates.engines.request import Request
from certbound.certificates.inputs.models import classes_of, outputs, with_classes
from certbound.certificates.inputs.predictor import Predictor
from certbound.certificates.options import OptionError
from certbound.certificates.summary import LossSummary, RiskCertificate
from certbound.certificates.views.simultaneous import GroupCertificate
from certbound.errors import InputError
from certbound.trusted.certificates.summary import Summary


@overload
def certify(model: Any, X: Any, y: Any, *, by: None = None, **options: Unpack[ForPredictions]) -> RiskCertificate: ...
@overload
def certify(model: Any, X: Any, y: Any, *, by: Any, **options: Unpack[ForPredictions]) -> GroupCertificate: ...
def certify(
    model: Any, X: Any, y: Any, *, by: Any = None, **options: Unpack[ForPredictions]
) -> RiskCertificate | GroupCertificate:
    """Bound a metric of `model`, an object with `predict` or a function, on rows that played no part in making it.

    The options are those of `certify_predictions`. The certificate's `predictor` is a copy of the model with its
    predictions clipped to `y_range`, which is what the bound is about.
    """
    check_known(options, ForPredictions.__annotations__)
    return certify_model(model, X, y, {**options, "by": by})


def certify_model(
    model: Any, X: Any, y: Any, options: Mapping[str, Any], scrutinise: bool = True
) -> RiskCertificate | GroupCertificate:
    """A caller that drew these rows at random from labels that it has scrutinised need not have it done again."""
    task = with_classes(task_for(options), [model])
    fields, predictor = asked(task, options), Predictor.of(model, X, task.y_range)
    request = replace(request_for(task, {"label": y}, options), scrutinise=scrutinise)
    request = replace(request, columns={**request.columns, "prediction": outputs(request, Predictor(model), X)})
    certificate = _certificate(request, options.get("data"), fields)
    if task.metric.form == "classes":
        check_every_class(set(classes_of(model)), certificate.summaries)
    if task.metric.form == "quantile":
        predictor = replace(predictor, reach=certificate.bound)
    return certificate.annotated(predictor=predictor)


@overload
def certify_predictions(
    y_true: Any, y_pred: Any, *, by: None = None, **options: Unpack[ForPredictions]
) -> RiskCertificate: ...
@overload
def certify_predictions(
    y_true: Any, y_pred: Any, *, by: Any, **options: Unpack[ForPredictions]
) -> GroupCertificate: ...
def certify_predictions(
    y_true: Any, y_pred: Any, *, by: Any = None, **options: Unpack[ForPredictions]
) -> RiskCertificate | GroupCertificate:
    """Bound a loss from above, or a score from below. The bound fails with probability at most `delta` (0.05).

    loss: "squared" (the default), "absolute", "zero_one", "lp:P", "epsilon_insensitive:EPS", "huber:THRESHOLD",
        "pinball:QUANTILE", or a function of arrays of labels and predictions with each row's loss in `loss_range`.
    metric: in place of `loss`: "accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "roc_auc",
        "brier", "log_loss" or "error_quantile:Q".
    y_range: where every label lies, in future too. Predictions are clipped to it. It is never taken from the data.
    loss_cap: certify min(loss, loss_cap), which needs no `y_range`.
    positive, labels: the positive class, and the class of each column of probabilities.
    method: "gaffke", or "hoeffding", "kl" or "empirical_bernstein", which are evaluated to `digits` digits.
    lower: bound both sides, with half of delta each.
    max_risk, min_score: decide, in `.gate`, whether a loss is below this, or a score above it.
    clipped, per_cluster: let the gate pass on that figure even if the plain one on the rows is over the limit.
    by: each row's group, or several such columns. The result is then a `GroupCertificate`.
    cluster: each row's cluster, when only clusters are independent. Clusters count equally, unless
        `max_cluster_size` is declared, and then rows do.
    weights, max_weight: each row's weight, and the largest that any row can have.
    anytime: stay valid however often rows are added and the bound is looked at.
    independent: if False, assume no independence, and bound the average conditional risk so far, at any time.
    """
    task = task_for(options, ForPredictions.__annotations__)
    fields = asked(task, options)
    is_same = y_true is y_pred or (isinstance(y_true, str) and isinstance(y_pred, str) and y_true == y_pred)
    if fields["limit"] is not None and is_same:
        raise InputError("One column is both label and prediction, so the gate tests no model. Give the model's.")
    request = request_for(task, {"label": y_true, "prediction": y_pred}, {**options, "by": by})
    return _certificate(request, options.get("data"), fields)


@overload
def certify_losses(
    losses: Any, *, loss_range: Any = None, by: None = None, **options: Unpack[ForValues]
) -> RiskCertificate: ...
@overload
def certify_losses(
    losses: Any, *, loss_range: Any = None, by: Any, **options: Unpack[ForValues]
) -> GroupCertificate: ...
def certify_losses(
    losses: Any, *, loss_range: Any = None, by: Any = None, **options: Unpack[ForValues]
) -> RiskCertificate | GroupCertificate:
    """Bound, from above, the mean of losses that always lie in `loss_range`. See `certify_predictions` for options."""
    return _of_values(losses, {"loss": "given", "loss_range": loss_range, "by": by}, options)


@overload
def certify_scores(
    scores: Any, *, score_range: Any = None, by: None = None, **options: Unpack[ForValues]
) -> RiskCertificate: ...
@overload
def certify_scores(
    scores: Any, *, score_range: Any = None, by: Any, **options: Unpack[ForValues]
) -> GroupCertificate: ...
def certify_scores(
    scores: Any, *, score_range: Any = None, by: Any = None, **options: Unpack[ForValues]
) -> RiskCertificate | GroupCertificate:
    """Bound, from below, the mean of scores that always lie in `score_range`. See `certify_predictions` for options."""
    return _of_values(scores, {"loss": "score", "loss_range": score_range, "by": by}, options)


def _of_values(values: Any, own: Mapping[str, Any], options: Mapping[str, Any]) -> RiskCertificate | GroupCertificate:
    check_known(options, ForValues.__annotations__)
    task = task_for({**options, **own})
    request = request_for(task, {"prediction": values}, {**options, **own})
    return _certificate(request, options.get("data"), asked(task, options))


def _certificate(request: Request, data: Any, fields: dict[str, Any]) -> RiskCertificate | GroupCertificate:
    summaries = {name: LossSummary.of(part) for name, part in summarise(request, data).items()}
    fields = {**fields, "columns": column_names(request.columns, data), "repeated_ids": repeated_ids(request, data)}
    if "by" in request.columns:
        certificate: RiskCertificate | GroupCertificate = GroupCertificate(summaries=summaries, **fields)
    else:
        certificate = RiskCertificate(summary=summaries[""], **fields)
        check_defined(certificate.summary)
    certificate.figures  # noqa: B018  A refusal belongs to this call, and not to the first use of its result.
    return certificate


def check_defined(summary: Summary) -> None:
    if summary.task.metric.form == "ranks" and not summary.sample.n:
        raise InputError("roc_auc compares positive rows with negative ones, and the labels have only one of the two.")
    if summary.task.max_weight and summary.units and not summary.sample.mass:
        raise OptionError("All the {weights} are 0, so no row counts.")
