"""A table that Polars, DuckDB, Dask or Spark holds, read through Narwhals under names of our own."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

import narwhals as nw
import numpy as np

from certbound.certificates.engines.request import Request
from certbound.certificates.inputs.columns import Array
from certbound.errors import InputError

Lazy = nw.LazyFrame[Any]
Table = dict[str, Array]


class Source:
    """The columns that a request names. `aliases` has ours for each role: "by", "by_1", ..."""

    def __init__(self, request: Request, data: Any) -> None:
        self.request = request
        places = request.places(names_in(data))
        self.aliases = {role: [role, *(f"{role}_{k}" for k in range(1, len(own)))] for role, own in places.items()}
        pairs = (zip(self.aliases[role], places[role], strict=True) for role in places)
        self.frame = by_position(data, {alias: place for own in pairs for alias, place in own})

    def filled(self, table: Table) -> Request:
        return self.request.filled({role: [table[alias] for alias in own] for role, own in self.aliases.items()})


def names_in(data: Any) -> list[Any]:
    """With any that are repeated, which Narwhals would drop."""
    if _is_duckdb(data) or nw.dependencies.is_dask_dataframe(data) or hasattr(data, "sparkSession"):
        return list(data.columns)
    return _as_frame(data).collect_schema().names()


def by_position(data: Any, places: Mapping[str, int]) -> Lazy:
    """Engines read stars, dots and carets in a name as patterns, and some ignore its case."""
    if _is_duckdb(data):
        return nw.from_native(data.project(", ".join(f'#{place + 1} AS "{name}"' for name, place in places.items())))
    if hasattr(data, "sparkSession"):
        data = data.toDF(*(f"column{place}" for place in range(len(data.columns))))
    return _as_frame(data).lazy().select(nw.nth(place).alias(name) for name, place in places.items())


def stacked(request: Request, candidates: Mapping[str, Any], data: Any) -> Lazy | None:
    """The request's columns with a row for each candidate: its place in the list as "by", and its "prediction".

    None unless they are all floats, or if the engine would hold that whole table in memory.
    """
    names = list(map(str, range(len(candidates))))
    wide = Source(
        replace(request, columns={**request.columns, **dict(zip(names, candidates.values(), strict=True))}), data
    ).frame
    schema = wide.collect_schema()
    if wide.implementation.is_polars() or not all(schema[name].is_float() for name in names):
        return None
    # DuckDB drops the nulls when it unpivots, so a missing prediction is passed on as a missing label.
    label = nw.when(~nw.any_horizontal(nw.col(names).is_null(), ignore_nulls=False)).then(nw.col("label"))
    wide = wide.with_columns(label.alias("label"), nw.col(names).cast(nw.Float64).fill_null(0.0))
    long = wide.unpivot(names, index=list(request.columns), variable_name="by", value_name="prediction")
    return long.with_columns(nw.col("by").cast(nw.Int32))


def is_in_memory(data: Any) -> bool:
    return not _is_duckdb(data) and isinstance(_as_frame(data), nw.DataFrame)


def fetch(frame: Lazy) -> Table:
    if not frame.implementation.is_duckdb():
        collected = frame.collect()
        return {name: collected[name].to_numpy() for name in collected.columns}
    # Narwhals would collect through PyArrow, which is not a dependency. DuckDB itself would round long numbers.
    schema = frame.collect_schema()
    long = [name for name, kind in schema.items() if kind in (nw.Decimal, nw.Int128, nw.UInt128)]
    zoned = [name for name, kind in schema.items() if kind == nw.Enum or getattr(kind, "time_zone", None)]
    texts = [nw.col(name).cast(nw.String) for name in (*long, *zoned)]
    table = (frame.with_columns(*texts) if texts else frame).to_native().fetchnumpy()
    table = {name: _unmasked(column) for name, column in table.items()}
    return table | {name: np.array([text and Decimal(text) for text in table[name]], object) for name in long}


def _unmasked(column: Array) -> Array:
    if not np.ma.is_masked(column):
        return np.asarray(column)
    return np.where(np.ma.getmaskarray(column), None, np.asarray(column).astype(object))  # type: ignore[call-overload]


def _is_duckdb(data: Any) -> bool:
    return nw.dependencies.is_duckdb_relation(data)


def _as_frame(data: Any) -> nw.DataFrame[Any] | Lazy:
    try:
        frame = nw.from_native(data, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError(f"data has columns with the same name. Rename them. {error}") from None
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise InputError(
            f"data must be a pandas, Polars, DuckDB, Dask or Spark table or a dict, not {type(data).__name__}. "
            "To read a file, use certbound.open_table."
        )
    return frame
