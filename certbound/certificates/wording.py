"""The sentences that say what a certificate is about and what it assumes."""

from collections.abc import Callable, Mapping
from typing import Any

from certbound.certificates.digits import show, show_count, show_given, show_range
from certbound.certificates.metrics import DESCRIPTIONS, Loss
from certbound.trusted.certificates import saved
from certbound.trusted.certificates.metrics import Side
from certbound.trusted.certificates.quantity import Quantity
from certbound.trusted.certificates.summary import Summary

AT: dict[Side, str] = {"upper": "at most", "lower": "at least"}
_PREMISES: dict[str, Callable[[Any], str]] = {
    "y_range": lambda ends: f"every label, now and in deployment, lies in {show_range(ends)}",
    "loss_range": lambda ends: f"every loss, now and in deployment, lies in {show_range(ends)}",
    "score_range": lambda ends: f"every score, now and in deployment, lies in {show_range(ends)}",
    "max_gap": lambda gap: f"the two clipped predictions never differ by more than {show_given(gap)}",
    "max_cluster_size": lambda size: f"no cluster, now or in deployment, has more than {show_count(size, 'row')}",
    "max_weight": lambda most: f"the weights were fixed in advance, and no row's can exceed {show_given(most)}",
    "all_classes_present": lambda _: "every class has rows here",
    "groups_fixed_in_advance": lambda _: "the grouping was chosen without looking at these rows' losses",
    "groups_nested_or_all_present": lambda _: "every cluster lies within one group, or else every group has rows here",
    "all_groups_present": lambda _: "every group has rows here, so that no later look finds a new one",
    "clusters_complete": lambda _: "a cluster gets no more rows once it has been looked at",
    "rows_only_added": lambda _: "each look has all the earlier rows, unchanged, and the same options",
    "sequence_fixed_in_advance": lambda _: "the order of the thresholds' tests did not depend on the tested rows",
}
_SKIPPED = {
    "blank": "blank line",
    "title": "title line",
    "summary": "summary row",
    "hidden": "hidden row",
    "copy": "copied row",
}


def quantity(task: Quantity) -> str:
    title = Loss(task.name, task.parameter).title
    if task.max_weight is not None:
        title = f"weighted {title}"
    if task.loss_cap is not None:
        title += f" with each row's loss capped at {show_given(task.loss_cap)}"
    if task.clustered and task.max_cluster_size is None:
        title += " (each cluster weighted equally)"
    return title


def unit(task: Quantity) -> str:
    return "cluster" if task.clustered else "row"


def limit(side: Side, bound: float, digits: int, rmse: float | None = None) -> str:
    root = "" if rmse is None else f" (RMSE {show(rmse, 'up', digits)})"
    return f"{AT[side]} {outward(side, bound, digits)}{root}"


def outward(side: Side, bound: float, digits: int) -> str:
    return show(bound, "up" if side == "upper" else "down", digits)


def size(summary: Summary) -> str:
    task, rows = summary.task, show_count(summary.n, "row")
    if summary.models:
        return rows
    if task.metric.form == "ranks":
        positives = summary.histograms["positive"].n if "positive" in summary.histograms else 0
        return f"{positives:,} positive and {summary.n - positives:,} negative rows"
    if task.metric.form == "classes":
        smallest = min(part.n for part in summary.histograms.values())
        return f"{rows} in {len(summary.histograms):,} classes, the smallest with {smallest:,}"
    if task.metric.among:
        counted = summary.by_row[1] if summary.by_row else summary.units
        rows = f"the {counted:,} of {rows} that are {DESCRIPTIONS[task.name].rows}"
    return rows + (f" in {show_count(summary.units, 'cluster')}" if task.clustered else "")


def subject(task: Quantity, clipped: int, models: str = "the model with its") -> list[tuple[str, str]]:
    """What is certified, where that is not simply the user's model and loss."""
    lines = [] if task.positive is None else [("positive class", task.positive)]
    if task.classes:
        lines.append(("columns are of", ", ".join(task.classes[:20]) + ", ..." * (len(task.classes) > 20)))
    if task.y_range is not None:
        needed = f"{show_count(clipped, 'row') if clipped else 'none'} needed clipping"
        lines.append(("certifies", f"{models} predictions clipped to {show_range(task.y_range)}; {needed}"))
    if task.loss_cap is not None:
        lines.append(("certifies", "the capped loss only; the risk without the cap may be any amount larger"))
    if task.clustered and task.max_cluster_size is None:
        lines.append(
            ("certifies", "the mean over clusters of their mean loss; the risk per row needs a largest cluster size")
        )
    return lines


def skipped(counts: Mapping[str, int]) -> list[tuple[str, str]]:
    listed = ", ".join(show_count(count, _SKIPPED.get(kind, kind)) for kind, count in counts.items())
    return [("skipped", listed)] if counts else []


def repeated_ids(names: tuple[str, ...]) -> list[tuple[str, str]]:
    advice = "If rows that share it are related, this bound is not valid: give it as cluster= (--id or --cluster)"
    return [("notice", f"the column {name!r} looks like an id, and repeats. {advice}") for name in names]


def premises(task: Quantity, unused: str = "fit or choose the model") -> tuple[str, ...]:
    return sentences(saved.task_premises(task), unused)


def sentences(assumed: Mapping[str, Any], unused: str) -> tuple[str, ...]:
    if not assumed["independent"]:
        first = "rows in the order of time, each predicted before its label was known; they need not be independent"
    else:
        source = (
            "the distribution that the weights correct" if "max_weight" in assumed else "the deployment distribution"
        )
        first = f"independent {assumed['independent']} from {source}, not used to {unused}"
    return (first, *(say(assumed[name]) for name, say in _PREMISES.items() if name in assumed))
