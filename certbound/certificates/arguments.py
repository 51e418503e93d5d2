"""The keyword arguments that the certifying functions share, and what they ask for."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypedDict

from certbound.certificates.engines.request import Request
from certbound.certificates.options import OptionError, check_delta
from certbound.certificates.task import LossLike, Task
from certbound.certificates.views.gate import gate_limit
from certbound.certificates.views.held_out import method_for


class Measuring(TypedDict, total=False):
    """What is measured on a row."""

    loss: LossLike | None
    metric: str | None
    y_range: Any
    loss_cap: float | None
    loss_range: Any
    positive: object
    labels: Any


class Sampling(TypedDict, total=False):
    """Where the rows are, how they were drawn, and how sure the answer must be."""

    data: Any
    cluster: Any
    max_cluster_size: int | None
    weights: Any
    max_weight: float | None
    delta: float


class Bounding(TypedDict, total=False):
    method: str | None
    digits: int


class Gating(Bounding, total=False):
    anytime: bool
    independent: bool
    clipped: bool
    per_cluster: bool


class Asking(Gating, total=False):
    lower: bool
    max_risk: float | None
    min_score: float | None


class ForValues(Sampling, Asking, total=False):
    pass


class ForPredictions(Measuring, ForValues, total=False):
    pass


class ForSelection(Measuring, Sampling, Bounding, total=False):
    pass


class ForComparedValues(Sampling, Gating, total=False):
    names: tuple[str, str] | None
    margin: float | None
    by: Any


class ForComparison(Measuring, ForComparedValues, total=False):
    max_gap: float | None


# What scikit-learn, SciPy and statsmodels call our options.
_OURS = {"pos_label": "positive", "sample_weight": "weights", "scoring": "metric", "groups": "cluster"}
_OURS |= dict.fromkeys(("alpha", "confidence", "confidence_level"), "delta")


def check_known(options: Mapping[str, Any], known: Collection[str] | None) -> None:
    if known is not None and (unknown := options.keys() - set(known)):
        name = min(unknown)
        close = [_OURS[name]] if _OURS.get(name) in known else get_close_matches(name, known, 1)
        suggestions = "".join(f". Did you mean {own!r}?" for own in close)
        meaning = " It is the chance of failure, such as 0.05." * (close == ["delta"])
        raise TypeError(f"unexpected keyword argument {name!r}{suggestions}{meaning}")


def task_for(options: Mapping[str, Any], known: Collection[str] | None = None, paired: bool = False) -> Task:
    check_known(options, known)
    names = (*Measuring.__annotations__, "max_gap", "max_cluster_size", "max_weight")
    if (options.get("weights") is None) != (options.get("max_weight") is None):
        raise OptionError("{weights} and {max_weight} go together: the bound needs the largest weight a row can have.")
    given = {name: options[name] for name in names if name in options}
    return Task.of(paired=paired, clustered=options.get("cluster") is not None, **given)


def request_for(task: Task, columns: Mapping[str, Any], options: Mapping[str, Any]) -> Request:
    keys = {"by": options.get("by"), "cluster": options.get("cluster"), "weight": options.get("weights")}
    return Request(task, {**columns, **{role: given for role, given in keys.items() if given is not None}})


def asked(task: Task, options: Mapping[str, Any], known: Collection[str] | None = None) -> dict[str, Any]:
    """The fields of a certificate, checked before the rows are read, which may take long."""
    check_known(options, known)
    limit = gate_limit(task, options.get("max_risk"), options.get("min_score"), options.get("margin"))
    if options.get("per_cluster") and (not task.clustered or task.max_cluster_size):
        raise OptionError("{per_cluster} needs {cluster}, and no {max_cluster_size}.")
    return {
        "delta": check_delta(options.get("delta", 0.05)),
        "method": method_for(
            task, options.get("method"), options.get("anytime", False), options.get("independent", True)
        ),
        "limit": limit,
        **{name: options[name] for name in ("digits", "lower", "clipped", "per_cluster") if name in options},
    }


def with_id_as_cluster(options: Mapping[str, Any], column: str, repeats: bool) -> dict[str, Any]:
    """Ids are clusters if they repeat, or if an option is about clusters, unless larger clusters are named."""
    is_wanted = repeats or options.get("per_cluster") or options.get("max_cluster_size")
    return {**options, "cluster": column} if is_wanted and options.get("cluster") is None else dict(options)


def column_names(columns: Mapping[str, Any], data: Any) -> dict[str, Any]:
    """Those that a certificate records, so that `verify` can find them."""
    if data is None:
        return {}
    return {
        role: own if isinstance(own, str) else list(own)
        for role, own in columns.items()
        if isinstance(own, str | list | tuple)
    }
