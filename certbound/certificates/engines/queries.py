"""Means of numbers, summed inside the table's engine. Only one row for each cell or cluster comes back."""

import math
import operator
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Any, NoReturn

import narwhals as nw
import numpy as np

from certbound.certificates.engines import arrays
from certbound.certificates.engines.frames import Lazy, Source, Table, fetch
from certbound.certificates.inputs import ranges, rules
from certbound.certificates.inputs.columns import Array, as_keys, refuse_large
from certbound.certificates.inputs.rules import BadValueError, Constant, Requirement
from certbound.errors import InputError
from certbound.keys import IRREGULAR
from certbound.trusted.certificates import histogram
from certbound.trusted.certificates.histogram import COARSE_LEVELS, FEW_ROWS, LIMBS, Histogram
from certbound.trusted.certificates.quantity import MOST_EXCESS
from certbound.trusted.certificates.summary import Summary, summary_of_clusters

LIMB_NAMES = [f"limb{place}" for place in range(LIMBS)]
INVALID = -1
# More rows than this in one sum could overflow 64 bits.
MOST_ROWS_IN_A_SUM = 2**31 - 1


class _Operations:
    """Those of the row formulas, on expressions."""

    abs, sqrt, floor, ceil = map(staticmethod, (nw.Expr.abs, nw.Expr.sqrt, nw.Expr.floor, nw.Expr.ceil))

    def __init__(self, frame: Lazy) -> None:
        self.frame = frame

    def keep(self, x: nw.Expr) -> nw.Expr:
        return x

    def clip(self, x: nw.Expr, low: float | None, high: float | None) -> nw.Expr:
        if not self.frame.implementation.is_duckdb():
            return x.clip(low, high)
        # There `clip` computes x twice, in order to keep nulls, which no valid row has.
        x = x if low is None else nw.max_horizontal(x, nw.lit(low, nw.Float64))
        return x if high is None else nw.min_horizontal(x, nw.lit(high, nw.Float64))


class _Steps(_Operations):
    """A lazy frame to which the row formulas add the columns that they `keep`, so that each is computed once."""

    _kept = 0

    def keep(self, x: nw.Expr) -> nw.Expr:
        self._kept += 1
        self.frame = self.frame.with_columns(x.alias(f"kept{self._kept}"))
        return nw.col(f"kept{self._kept}")


class Query:
    def __init__(self, source: Source) -> None:
        self.source, self.request, self.task = source, source.request, source.request.task
        self.by, self.types = source.aliases.get("by", []), source.frame.collect_schema()
        numbers = [role for role in source.aliases if rules.is_numeric(self.task, role)]
        self.wide = [
            role for role in numbers if self.types[role] in (nw.Int64, nw.UInt64, nw.Int128, nw.UInt128, nw.Decimal)
        ]
        constants = {role: given for role, given in self.request.columns.items() if isinstance(given, Constant)}
        self.frame = source.frame.with_columns(
            nw.col(numbers).cast(nw.Float64),
            *(nw.lit(given.value, nw.Float64).alias(role) for role, given in constants.items()),
        )
        self.columns = {role: nw.col(role) for role in (*numbers, *constants)}
        self.requirements = rules.requirements(self.task, numbers)

    def summaries(self) -> dict[str, Summary]:
        table = self._cluster_totals() if self.task.clustered else self._checked(fetch(self._totals([])))
        if self.request.scrutinise:
            self._check_limits_are_not_copied()
        by = [as_keys(table.pop(alias), self._name("by")) for alias in self.by]
        groups = dict(arrays.in_groups(by, table))
        if self.task.clustered:
            return {name: self._of_clusters(part) for name, part in groups.items()}
        found = {name: self._of_cells(part) for name, part in groups.items()}
        return found | self._finer({name: part for name, part in found.items() if part.n <= FEW_ROWS})

    def _totals(self, clusters: list[str]) -> Lazy:
        """For each group, the sums over each cluster, or else over each cell of the coarse grid."""
        task, steps = self.task, _Steps(self.frame)
        checks = [self._meets(requirement, steps) for requirement in self.requirements]
        checks += [nw.col(role).abs() < float(rules.EXACT_INTEGERS) for role in self.wide]
        valid = steps.keep(reduce(operator.and_, checks))
        value = steps.keep(nw.when(valid).then(task.value(self.columns, steps)).otherwise(task.value_range[0]))
        place = nw.lit(0) if clusters else histogram.cell(value, task.value_range, COARSE_LEVELS, steps)
        limbs = histogram.limbs(value, task.value_range, steps)
        sums = {name: limb.cast(nw.Int64) for name, limb in zip(LIMB_NAMES, limbs, strict=True)}
        if task.y_range:
            outside = [~nw.col(role).is_between(*task.y_range) for role in task.roles]
            clipped = steps.keep(reduce(operator.or_, outside))
            sums["clipped"] = nw.when(clipped).then(1).otherwise(0).cast(nw.Int64)
            for role in task.roles:
                # With nothing kept it is computed for the clipped rows alone, but a power's formula is then too deep.
                excess = task.excess(self.columns, role, steps if task.name == "lp" else _Operations(steps.frame))
                sums[f"excess_{role}"] = nw.when(clipped).then(excess).otherwise(0.0)
        keys = [*self.by, *clusters, "cell"]
        return (
            steps.frame.with_columns(nw.when(valid).then(place).otherwise(INVALID).cast(nw.Int32).alias("cell"), **sums)
            .group_by(*keys)
            .agg(nw.len().alias("rows"), *(nw.col(name).sum() for name in sums))
            .with_columns(nw.col("rows", *(name for name in sums if not name.startswith("excess"))).cast(nw.Int64))
        )

    def _cluster_totals(self) -> Table:
        """The clusters' names, which may be millions, come back only if one may be missing or another's spelling."""
        totals, kind, name = self._totals(["cluster"]), self.types["cluster"], nw.col("cluster")
        doubtful = name.is_null()
        if kind.is_float():
            doubtful |= ~name.is_finite() | (name == 0)
        elif not (kind.is_numeric() or kind.is_temporal() or kind == nw.Boolean):
            doubtful |= name.cast(nw.String).str.contains(f"^(?:{IRREGULAR})$")
        narrow = nw.col("cell").cast(nw.Int8), nw.col("rows").clip(0, MOST_ROWS_IN_A_SUM).cast(nw.Int32)
        table = self._checked(fetch(totals.with_columns(doubtful.alias("cluster"), *narrow)))
        if not table.pop("cluster").any():
            return table
        table = self._checked(fetch(totals))
        return table | {"cluster": as_keys(table["cluster"], self._name("cluster")).numbered()}

    def _checked(self, table: Table) -> Table:
        if len(table["rows"]) == 0:
            raise InputError("There are no rows. A certificate needs at least one, in a table that can be read twice.")
        if (table["cell"] == INVALID).any():
            self._explain_invalid()
        if (table["rows"].sum() if self.task.clustered else table["rows"].max()) >= MOST_ROWS_IN_A_SUM:
            raise InputError("Over 2**31 rows fall in one sum. Summarise the table in parts and add them.")
        return table

    def _of_cells(self, part: Mapping[str, Array]) -> Summary:
        cells, counts = histogram.counted([(part["cell"].astype(np.int64), part["rows"])])
        total = histogram.join_limbs(sum(part[name].tolist()) for name in LIMB_NAMES)
        return self._with_clipping(Summary(self.task, {"": Histogram(cells, counts, total)}, int(counts.sum())), part)

    def _of_clusters(self, part: Mapping[str, Array]) -> Summary:
        sums = [part[name] for name in ("rows", *LIMB_NAMES)]
        if "cluster" in part:
            sums = [histogram.counted([(part["cluster"], column)])[1] for column in sums]
        return self._with_clipping(summary_of_clusters(self.task, sums[0], sums[1:]), part)

    def _with_clipping(self, summary: Summary, part: Mapping[str, Array]) -> Summary:
        if not self.task.y_range:
            return summary
        excess = tuple(int(min(part[f"excess_{role}"].sum(), MOST_EXCESS)) for role in self.task.roles)
        return replace(summary, clipped=int(part["clipped"].sum()), excess=excess)

    def _finer(self, few: Mapping[str, Summary]) -> dict[str, Summary]:
        """The groups that have few rows get the fine grid, from those rows themselves."""
        if not few:
            return {}
        frame = self.source.frame
        if self.by:
            small = frame.group_by(*self.by).agg(nw.len().alias("rows")).filter(nw.col("rows") <= FEW_ROWS)
            frame = frame.join(small, on=self.by, how="semi")
        again = arrays.summarise(replace(self.source.filled(fetch(frame)), scrutinise=False))
        if not all(name in again and again[name].sample.mean == part.sample.mean for name, part in few.items()):
            raise InputError("The table gave different rows when it was read again. Store it first, then certify it.")
        return {name: again[name] for name in few}

    def _column(self, role: str, steps: Any) -> nw.Expr:
        return rules.gap(self.task, self.columns, steps) if role == "gap" else nw.col(role)

    def _meets(self, requirement: Requirement, steps: Any) -> nw.Expr:
        column = self._column(requirement.role, steps)
        # DuckDB answers comparisons from Parquet statistics, which omit NaN.
        return (
            column.is_finite()
            if requirement.ends in (None, rules.FINITE)
            else column.is_between(*requirement.ends or ())
        )

    def _name(self, role: str) -> str:
        return str(self.request.columns.get(role, "the gap between the predictions"))

    def _check_limits_are_not_copied(self) -> None:
        for requirement in self.requirements:
            if requirement.option and ranges.could_be_copied(ends := rules.declared(self.task, requirement)):
                column = self._column(requirement.role, _Steps(self.frame))
                marks = {
                    side: nw.when(column == end).then(1).otherwise(0) for side, end in zip("ab", ends, strict=True)
                }
                met = fetch(self.frame.select(**marks).select(nw.col("a", "b").sum().cast(nw.Int64)))
                ranges.refuse_if_copied(ends, [int(met[side][0]) for side in marks], FEW_ROWS, requirement.option)

    def _explain_invalid(self) -> NoReturn:
        for requirement in self.requirements:
            steps = _Steps(self.frame)
            column, meets = self._column(requirement.role, steps), self._meets(requirement, steps)
            # Not a filter, which DuckDB would answer from the statistics too.
            marked = self.frame.with_columns(
                nw.when(meets).then(0).otherwise(1).alias("bad"), nw.when(~meets).then(column).alias("example")
            )
            found = fetch(
                marked.select(nw.col("bad").sum().cast(nw.Int64), nw.col("example").max().fill_null(math.nan))
            )
            if count := int(found["bad"][0]):
                raise BadValueError(self._name(requirement.role), requirement, count, found["example"][0], None)
        refuse_large(" or ".join(map(self._name, self.wide)))
