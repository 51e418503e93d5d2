"""The result of a search, as text, as data and as a plot."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import log10
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from certbound.errors import InputError
from certbound.results import Result, as_tables
from certbound.textfiles import write_atomically
from certbound.trusted.status import Status

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_FORMATS = ("png", "pdf", "svg")


class Point(NamedTuple):
    """The largest failure probability found at one claimed level."""

    delta: float
    failure_probability: float


@dataclass(frozen=True, repr=False)
class Report(Result):
    """`witness` is None if the bound survived. `figures` holds what was searched and how close it came."""

    name: str
    witness: Any
    sentence: str
    details: tuple[tuple[str, str], ...]
    snippet: str | None = None
    curve: tuple[Point, ...] = ()
    figures: dict[str, Any] = field(default_factory=dict)
    differs: bool = False  # from a reference

    @classmethod
    def survived(
        cls, name: str, details: list[tuple[str, str]], curve: tuple[Point, ...], figures: dict[str, Any]
    ) -> Report:
        headline = f"Survived: no law was found on which {name} fails. That is evidence, not proof."
        return cls(name, None, headline, tuple(details), None, curve, figures)

    @property
    def status(self) -> Status:
        """Either "refuted" or "survived". No search shows that a bound is valid."""
        return Status.SURVIVED if self.witness is None else Status.REFUTED

    @property
    def passed(self) -> bool:
        return self.witness is None and not self.differs

    def _rows(self) -> list[tuple[str, str]]:
        return [*self.details, *([("replay", self.snippet)] if self.snippet else [])]

    def _repr_html_(self) -> str:
        return as_tables(self.sentence, self._rows())

    def explain(self) -> str:
        rows = self._rows()
        width = max(len(label) for label, _ in rows)
        lines = [f"  {label:{width}}  {text}".replace("\n", "\n" + " " * (width + 4)) for label, text in rows]
        return "\n".join([self.sentence, *lines])

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "status": self.status,
            "witness": self.witness and self.witness.to_dict(),
            "snippet": self.snippet,
            "curve": [point._asdict() for point in self.curve],
            **self.figures,
        }

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """Failure probability against delta; saved to `path` if that is given."""
        from matplotlib.figure import Figure

        points = [point for point in self.curve if point.failure_probability > 0]
        levels, failures = [point.delta for point in points], [point.failure_probability for point in points]
        figure = Figure(figsize=(9, 4), layout="constrained")
        figure.suptitle(
            f"{self.name}: {self.status}" + ("" if points else ", with no failure probability to show"),
            parse_math=False,
        )
        absolute, relative = figure.subplots(1, 2)
        span = [min(levels, default=1e-3) / 10, min(10 * max(levels, default=1), 1)]
        ratios = [failure / level for level, failure in points]
        for axes, claimed, found in ((absolute, span, failures), (relative, [1, 1], ratios)):
            axes.plot(span, claimed, "--", color="tab:red", label="claimed")
            axes.plot(levels, found, "o", color="tab:blue", markersize=4, label="worst found")
            axes.set(xscale="log", xlabel="δ")
            axes.grid(alpha=0.3)
        absolute.set(yscale="log", ylabel="failure probability")
        relative.set(ylim=(0, 1.1 * max([*ratios, 1])), ylabel="failure probability / δ")
        absolute.legend()
        if path is not None:
            image = io.BytesIO()
            figure.savefig(image, format=plot_format(path), dpi=120)
            write_atomically(path, image.getvalue())
        return figure


def level_group(delta: float) -> int:
    """A curve has a point for each half power of ten."""
    return round(2 * log10(delta))


def plot_format(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix[1:].lower()
    if suffix not in PLOT_FORMATS:
        raise InputError(f"Cannot tell how to save a plot as {path}. End the name in .png, .pdf or .svg.")
    return suffix


def listed(values: Iterable[Any], most: int = 8) -> str:
    words = [str(value) for value in values]
    return ", ".join(words if len(words) <= most else [*words[: most - 1], "...", words[-1]])


def number(value: float) -> str:
    return f"{value:.15g}"


def distinct_from(value: float, other: float) -> str:
    """`value` to four digits, or as many more as it takes to differ from `other`."""
    digits = next((digits for digits in range(4, 17) if f"{value:.{digits}g}" != f"{other:.{digits}g}"), 4)
    return f"{value:.{digits}g}"
