"""Choosing where a request is summarised. Every route gives the identical summary."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from certbound.certificates.engines import arrays
from certbound.certificates.engines.request import Request
from certbound.certificates.inputs.columns import as_keys, check_indexes
from certbound.certificates.inputs.rules import BadValueError
from certbound.certificates.inputs.runs import paired
from certbound.certificates.options import OptionError
from certbound.certificates.task import Task
from certbound.errors import InputError
from certbound.keys import ID_ROWS, is_absent, looks_like_id
from certbound.trusted.certificates.histogram import FEW_ROWS
from certbound.trusted.certificates.summary import Summary

# With this many groups in the first rows, most need the fine grid, so a table of up to MANY_ROWS is fetched whole.
MANY_GROUPS, MANY_ROWS = 64, 2**22


def summarise(request: Request, data: Any = None) -> dict[str, Summary]:
    """The summary of each group, or of the one group "", in the order of their names."""
    task = request.task
    if (task.name == "custom" and task.function is None) or (
        task.about.takes == "values" and "label" in request.columns
    ):
        raise InputError(f"There is no loss {task.name!r}. Pass your loss function itself as loss=.")
    if task.is_apart:
        return _apart(request, data)
    if data is None or isinstance(data, Mapping):
        found = arrays.summarise(in_memory(request, data))
    else:
        try:
            found = arrays.summarise(in_memory(request, data)) if hasattr(data, "iat") else _in_engine(request, data)
        except BadValueError as error:  # A table's rows have no order.
            raise BadValueError(error.column, error.broken, error.count, error.value, None) from None
    for summary in found.values():
        check_cluster_size(task, max(int(size or 1) for size in summary.histograms) if task.max_cluster_size else 0)
    if task.metric.form == "classes" and request.scrutinise:
        check_every_class({name for summary in found.values() for name in summary.histograms}, found)
    return dict(sorted(found.items()))


def _apart(request: Request, data: Any) -> dict[str, Summary]:
    check_indexes(request.columns)
    shared, alone = request.without("a").without("b").columns, replace(request.task, paired=False)
    first, second = (
        summarise(
            Request(
                alone,
                {**shared, "prediction": request.columns[role]},
                request.scrutinise,
                {**request.names, "prediction": request.name(role)},
            ),
            data,
        )
        for role in request.task.roles
    )
    if [(name, own.n) for name, own in first.items()] != [(name, own.n) for name, own in second.items()]:
        raise InputError("The table gave different rows when it was read again. Store it first, then certify it.")
    if len(tasks := {own.task for own in (*first.values(), *second.values())}) > 1:
        raise OptionError("The two models' columns are about different classes. Name one, with {positive}.")
    task = replace(tasks.pop(), paired=True)
    return {name: Summary(task, {}, own.n, models=(own, second[name])) for name, own in first.items()}


def summarise_each(
    request: Request, candidates: Mapping[str, Any], data: Any, predict: Callable[[Any], Any] = lambda column: column
) -> dict[str, Summary]:
    """The summary of each candidate's predictions, from one scan of a table where its engine allows that.

    `predict` is called on one candidate at a time, so that only its predictions are in memory.
    """
    if not (data is None or isinstance(data, Mapping) or hasattr(data, "iat")):
        from certbound.certificates.engines import frames

        available = frames.names_in(data)
        requests = (replace(request, columns={**request.columns, "prediction": own}) for own in candidates.values())
        places = {place for each in requests for own in each.places(available).values() for place in own}
        head = frames.fetch(frames.by_position(data, {f"c{place}": place for place in places}).head(FEW_ROWS + 1))
        if max(map(len, head.values()), default=0) <= FEW_ROWS:
            data = {available[place]: head[f"c{place}"] for place in places}
        elif _is_summed_in_engine(request.task) and (table := frames.stacked(request, candidates, data)) is not None:
            with suppress(InputError):  # The scans below find the fault again, and name the user's own column.
                columns = {role: role for role in (*request.columns, "prediction", "by")}
                parts = summarise(replace(request, columns=columns), table.to_native())
                return {name: parts[str(place)] for place, name in enumerate(candidates)}
    return {
        name: summarise(replace(request, columns={**request.columns, "prediction": predict(own)}), data)[""]
        for name, own in candidates.items()
    }


def in_memory(request: Request, data: Any) -> Request:
    """The request with the values of its columns, all of which are fetched."""
    if data is None:
        return request
    if isinstance(data, Mapping):
        names = list(data)
        return request.filled({role: [data[names[at]] for at in own] for role, own in request.places(names).items()})
    if hasattr(data, "iat"):
        places = request.places(list(data.columns))
        return request.filled({role: [data.iloc[:, at] for at in own] for role, own in places.items()})
    from certbound.certificates.engines import frames

    source = frames.Source(request, data)
    return source.filled(frames.fetch(source.frame))


def at_hand(request: Request, data: Any, most: int) -> Request | None:
    """The request with the values of its columns, unless an engine holds more than `most` rows of them."""
    if data is None or isinstance(data, Mapping) or hasattr(data, "iat"):
        return in_memory(request, data)
    from certbound.certificates.engines import frames

    source = frames.Source(request, data)
    rows = frames.fetch(source.frame.head(most + 1))
    return source.filled(rows) if len(next(iter(rows.values()))) <= most else None


def from_runs(request: Request, runs: tuple[Any, Any], names: tuple[str, str] = ("NEW", "OLD")) -> Request:
    """The request with its columns' values, from two tables paired by "id". "a" and "b" are each table's own."""
    places = {role: [given] if isinstance(given, str) else list(given) for role, given in request.columns.items()}
    shared = [name for role in ("id", *places) if role not in ("a", "b") for name in places[role]]
    first, second = (
        in_memory(Request(request.task, {f"column {name}": name for name in (*shared, *places[role])}), run).columns
        for role, run in zip("ab", runs, strict=True)
    )
    tables = {name: first[f"column {name}"] for name in shared}, {name: second[f"column {name}"] for name in shared}
    own = [first[f"column {name}"] for name in places["a"]], [second[f"column {name}"] for name in places["b"]]
    table, a, b = paired(request.task, tables, own, names)
    values = {role: [table[name] for name in places[role]] for role in places if role not in ("a", "b")}
    return request.filled(values | {"a": a, "b": b})


def repeated_ids(request: Request, data: Any) -> tuple[str, ...]:
    """The table's other columns that look like ids and repeat in its first rows, unless the rows are clustered."""
    if data is None or request.task.clustered:
        return ()
    if is_at_hand := isinstance(data, Mapping) or hasattr(data, "iat"):
        available = list(data)
    else:
        from certbound.certificates.engines import frames

        available = frames.names_in(data)
    used = {place for places in request.places(available).values() for place in places}
    ids = {
        name: place
        for place, name in enumerate(available)
        if isinstance(name, str) and looks_like_id(name) and place not in used and available.count(name) == 1
    }
    if is_at_hand or not ids:
        heads = [list(islice(data[name], ID_ROWS)) for name in ids]
    else:
        places = {f"c{place}": place for place in ids.values()}
        heads = [own.tolist() for own in frames.fetch(frames.by_position(data, places).head(ID_ROWS)).values()]
    present = ([str(value) for value in head if not is_absent(value)] for head in heads)
    return tuple(name for name, own in zip(ids, present, strict=True) if 1 < len(set(own)) < len(own))


def _is_summed_in_engine(task: Task) -> bool:
    return (task.metric.values == "error" or task.about.takes == "values") and task.max_weight is None


def _in_engine(request: Request, data: Any) -> dict[str, Summary]:
    import narwhals as nw

    from certbound.certificates.engines import frames, queries

    task, source = request.task, frames.Source(request, data)
    if task.function is not None and not frames.is_in_memory(data):
        raise InputError(
            "A loss function cannot run inside a table's engine. Pass arrays, or compute the losses as a column "
            "and use certify_losses."
        )
    rows, most = frames.fetch(source.frame.head(FEW_ROWS + 1)), FEW_ROWS
    if "by" in rows and len(rows["by"]) > most and len(as_keys(rows["by"], "by").values) > MANY_GROUPS:
        rows, most = frames.fetch(source.frame.head(MANY_ROWS + 1)), MANY_ROWS
    if len(next(iter(rows.values()))) <= most:
        return arrays.summarise(source.filled(rows))
    if _is_summed_in_engine(task):
        arrays.checked(replace(source.filled({name: own[:1] for name, own in rows.items()}), scrutinise=False))
        return queries.Query(source).summaries()
    if task.about.takes != "classes" or task.max_weight:
        return arrays.summarise(source.filled(frames.fetch(source.frame)))
    rows = frames.fetch(source.frame.group_by(*rows).agg(nw.len().cast(nw.Int64).alias("repeats")))
    if rows["repeats"].sum() >= queries.MOST_ROWS_IN_A_SUM:
        raise InputError("A table of classes may have up to 2**31 rows. Summarise it in parts and add them.")
    return arrays.summarise(source.filled(rows), rows["repeats"])


def check_every_class(classes: set[str], summaries: Mapping[str, Summary]) -> None:
    """A mean over fewer classes than are known to exist is not the balanced accuracy, and may be far above it."""
    for name, summary in summaries.items():
        if missing := classes - summary.histograms.keys():
            rows = f"the group {name!r:.60} has" if name else "the rows being certified have"
            raise InputError(
                f"Balanced accuracy needs every class, and {rows} no label {min(missing)!r:.60}. "
                "Use more rows, or certify the recall of each class that occurs."
            )


def check_cluster_size(task: Task, largest: int) -> None:
    if (limit := task.max_cluster_size) and largest > limit:
        raise OptionError(
            f"A cluster has {largest:,} rows, more than the {{max_cluster_size}} of {limit:,}. "
            "The limit must hold for all future clusters too, so take it from how they arise, not from the data."
        )
