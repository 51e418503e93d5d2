"""Reading from files the columns that certificates need, each as its role needs it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from certbound.certificates.inputs.rules import KEY_ROLES, is_numeric, requirements
from certbound.certificates.task import Task
from certbound.errors import InputError

FORMAT_CHOICES = ("sheet", "header_row", "decimal", "quotes", "summary_rows", "hidden_rows", "copies")
# Fewer rows than this are summarised by NumPy in less time than it takes to load Narwhals.
FEW_ROWS = 100_000
# A task, and the column or columns of each role. Roles that it does not know are predictions.
Use = tuple[Task, Mapping[str, Any]]


@dataclass(frozen=True)
class Rows:
    data: Any
    skipped: Mapping[str, int]
    repeated_ids: tuple[str, ...]

    @property
    def remarks(self) -> dict[str, Any]:
        """What a certificate of these rows is `annotated` with."""
        return {"skipped": self.skipped, "repeated_ids": self.repeated_ids}

    def first(self, count: int) -> Any:
        if isinstance(self.data, Mapping):
            return {name: column[:count] for name, column in self.data.items()}
        return self.data.limit(count)

    def repeats(self, column: str) -> bool:
        """Of a column of names, in which the reader has given each key one spelling."""
        if isinstance(self.data, Mapping):
            return len(set(self.data[column])) < len(self.data[column])
        place = self.data.columns.index(column) + 1
        return bool(self.data.project(f"#{place} AS id").aggregate("count(DISTINCT id) < count(*)").fetchall()[0][0])


@contextmanager
def open_columns(files: Sequence[str], uses: Iterable[Use], settings: Mapping[str, Any]) -> Iterator[Rows]:
    """One table for all the `uses`. Of the `settings`, those in FORMAT_CHOICES settle an ambiguous file."""
    from certbound.tables import read_table

    kinds: dict[str, list[str]] = {"numbers": [], "classes": [], "names": []}
    ranges, clustered, clusters = {}, True, set()
    for task, columns in uses:
        clustered &= task.clustered
        clusters |= {columns[role] for role in ("cluster", "id") if role in columns}
        limits = {rule.role: rule.ends for rule in requirements(task, ["label", "weight", *task.roles]) if rule.ends}
        for role, given in columns.items():
            like = role if role in ("label", "weight", "score", *KEY_ROLES) else task.roles[0]
            for name in [given] if isinstance(given, str) else given:
                kinds[_kind(task, like)].append(name)
                if like in limits and (name not in ranges or like == "label"):
                    ranges[name] = limits[like]
    choices = {choice: settings.get(choice) for choice in FORMAT_CHOICES}
    with read_table(*files, ranges=ranges, **kinds, **choices) as table:  # type: ignore[arg-type]
        # DuckDB would rename one of two columns that differ only in case.
        head = dict(zip(table.rows.columns, table.rows.limit(FEW_ROWS).fetchnumpy().values(), strict=True))
        if any(len(set(head[name])) > FEW_ROWS // 50 for name in clusters):
            table.spill()
        yield Rows(
            head if len(head[table.rows.columns[0]]) < FEW_ROWS else table.rows,
            table.skipped,
            () if clustered else table.repeated_ids,
        )


@contextmanager
def open_runs(
    files: Sequence[str], task: Task, columns: Mapping[str, Any], settings: Mapping[str, Any]
) -> Iterator[tuple[Rows, Rows]]:
    """Two files apart: the first with the column "a", the second with "b", and both with the other `columns`."""
    if len(files) != 2:
        raise InputError("Two runs are compared. Give two files, the new one first.")
    first, second = ({role: given for role, given in columns.items() if role != other} for other in "ba")
    with (
        open_columns(files[:1], [(task, first)], settings) as new,
        open_columns(files[1:], [(task, second)], settings) as old,
    ):
        yield new, old


def _kind(task: Task, role: str) -> str:
    return "names" if role in KEY_ROLES else "numbers" if role == "score" or is_numeric(task, role) else "classes"
