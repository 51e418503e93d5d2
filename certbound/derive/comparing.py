"""Several bounds against one parameter: which is the smallest, and the proved places where that changes."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from certbound import results
from certbound.derive.questions import threshold
from certbound.derive.result import Result
from certbound.errors import InputError
from certbound.formula import (
    Expr,
    Relation,
    Undecided,
    Undefined,
    as_expr,
    as_names,
    enclose,
    exact_value,
    num,
    to_decimal,
    var,
)
from certbound.prover import Verdict, prove
from certbound.prover.search.sampling import has_totals
from certbound.trusted.status import Status
from certbound.workers import check_timeout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS, _POINTS_FOR_TOTALS = 400, 60
_LEAST_SECONDS = 0.05
_LOGARITHMIC = 30  # the ratio of the ends from which an axis is logarithmic
_SHORT = 20  # nodes of a formula that is worth quoting
_TIE = 1e-12


@dataclass(frozen=True)
class Crossover:
    """Between `low` and `high`, `before` is at most `after` up to the edge, and larger past it."""

    before: str
    after: str
    low: Fraction
    high: Fraction
    edge: Result

    @property
    def value(self) -> float | None:
        return float(self.edge.evaluate(15)) if self.edge else None


@dataclass(frozen=True, repr=False)
class Crossovers(results.Result):
    """True only if each crossover is proved, or, where there is none, that one bound is the smallest throughout."""

    parameter: str
    at: Mapping[str, Expr]
    grid: tuple[Fraction, ...]
    curves: Mapping[str, tuple[float, ...]]
    crossovers: tuple[Crossover, ...]
    smallest: tuple[str, Verdict] | None = None  # if no crossover was seen

    def __bool__(self) -> bool:
        return all(one.edge for one in self.crossovers) and (self.smallest is None or bool(self.smallest[1]))

    @property
    def status(self) -> Status:
        return Status.PROVED if self else Status.UNKNOWN

    def _span(self, low: Fraction, high: Fraction) -> str:
        return f"{float(low):.10g} <= {self.parameter} <= {float(high):.10g}"

    def _lines(self) -> Iterator[str]:
        if self.smallest:
            name, verdict = self.smallest
            span = self._span(self.grid[0], self.grid[-1])
            yield f"For {span}, {name} is the smallest" if verdict else f"unknown: {name} seems the smallest for {span}"
        for one in self.crossovers:
            edge, span = one.edge, self._span(one.low, one.high)
            if not edge:
                yield f"unknown: {one.after} seems to fall below {one.before} for some {span}. {edge.verdict.reason}"
                continue
            place = f"{self.parameter} = {_shown(edge)}"
            yield f"For {span}, {one.before} is at most {one.after} up to {place}, and larger past it"

    def explain(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        header = ["smallest before", f"up to {self.parameter} =", "smallest after"]
        rows = [[one.before, _shown(one.edge) if one.edge else "unknown", one.after] for one in self.crossovers]
        headline = f"{self.status}: the crossovers for {self._span(self.grid[0], self.grid[-1])}"
        return results.as_tables(headline, table=[header, *rows]) if rows else results.as_tables(self.explain())

    def to_dict(self) -> dict[str, Any]:
        crossovers = [
            {"before": c.before, "after": c.after, "between": [float(c.low), float(c.high)], "edge": c.edge.to_dict()}
            for c in self.crossovers
        ]
        smallest = self.smallest[0] if self.smallest and self else None
        return {"status": self.status, "summary": self.explain(), "crossovers": crossovers, "smallest": smallest}

    def plot(self, path: str | os.PathLike[str] | None = None) -> Figure:
        """The bounds, with each proved crossover marked. It is saved if a path is given, as .svg, .png or .pdf."""
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        with rc_context({"text.parse_math": False, "axes.formatter.use_mathtext": False}):
            figure = Figure((7, 4), layout="constrained")
            self._draw(figure)
        if path is not None:
            if Path(path).suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
                raise InputError(f"{path} does not name a kind of image. End it in .svg, .png or .pdf.")
            figure.savefig(path, dpi=150)
        return figure

    def _draw(self, figure: Figure) -> None:
        from matplotlib.ticker import NullFormatter, StrMethodFormatter

        axes, grid = figure.subplots(), [float(x) for x in self.grid]
        lines = [axes.plot(grid, curve, linewidth=1.8)[0] for curve in self.curves.values()]
        axes.legend(lines, list(self.curves), frameon=False)
        for place, value in enumerate(one.value for one in self.crossovers if one.value is not None):
            axes.axvline(value, color="0.35", linestyle="--", linewidth=1)
            label = f" {self.parameter} = {value:.5g}"
            axes.text(value, 0.03 + 0.06 * (place % 3), label, transform=axes.get_xaxis_transform(), color="0.25")
        heights = [height for curve in self.curves.values() for height in curve]
        for axis, scale, values in ((axes.xaxis, axes.set_xscale, grid), (axes.yaxis, axes.set_yscale, heights)):
            if _is_logarithmic(min(values), max(values)):
                scale("log")
                axis.set_major_formatter(StrMethodFormatter("{x:g}"))
                axis.set_minor_formatter(NullFormatter())
        given = ", ".join(f"{name} = {float(enclose(value)):g}" for name, value in self.at.items())
        axes.set(xlabel=self.parameter, ylabel="bound", title=given and f"At {given}", xlim=(grid[0], grid[-1]))
        axes.spines[["top", "right"]].set_visible(False)


def _shown(edge: Result) -> str:
    if edge.expr is not None and edge.expr.op == "num":
        return str(edge.expr)
    rounded = f"{float(edge.evaluate(15)):.6g}"
    return f"{rounded} (rounded)" if edge.expr is None or edge.expr.size > _SHORT else f"{edge.expr}, about {rounded}"


def crossovers(
    bounds: Any,
    against: Any,
    between: Any,
    at: Mapping[str, Any] | None = None,
    integers: Any = (),
    timeout: float = 10,
) -> Crossovers:
    """Compares formulas, or a mapping from names to formulas, as `against` runs `between` two numbers.

    `at` gives the other variables their values.
    """
    deadline, point = time.monotonic() + check_timeout(timeout), {str(k): as_expr(v) for k, v in (at or {}).items()}
    name, formulas = _read(bounds, against, point)
    whole = as_names(integers) & {name}
    slow = any(map(has_totals, formulas.values()))
    grid = _grid(*_ends(between), _POINTS_FOR_TOTALS if slow else _POINTS, bool(whole))
    curves = {label: tuple(_height(label, formula, name, x) for x in grid) for label, formula in formulas.items()}
    runs = _smallest_runs(curves, grid)

    def span(low: Fraction, high: Fraction) -> list[Relation]:
        return [num(low) <= var(name), var(name) <= num(high)]

    def seconds(parts: int) -> float:
        return max(_LEAST_SECONDS, (deadline - time.monotonic()) / parts)

    if len(runs) == 1:
        least = runs[0][0]
        claims = [formulas[least] <= other for label, other in formulas.items() if label != least]
        return Crossovers(
            name, point, grid, curves, (), (least, prove(claims, span(grid[0], grid[-1]), whole, seconds(1)))
        )
    cuts, found = [grid[0], *(middle for _, middle in runs[1:-1]), grid[-1]], list[Crossover]()
    for ((before, _), (after, _)), (low, high) in zip(pairwise(runs), pairwise(cuts), strict=True):
        limit = seconds(len(runs) - 1 - len(found))
        edge = threshold(formulas[before] <= formulas[after], name, span(low, high), (), whole, limit)
        if edge and (edge.is_infinite or "<" not in str(edge.direction)):
            edge = Result(name, edge.kind, Verdict(edge.setting.question, None, "The proved edge is another one."))
        found.append(Crossover(before, after, low, high, edge))
    return Crossovers(name, point, grid, curves, tuple(found))


def _read(bounds: Any, against: Any, point: Mapping[str, Expr]) -> tuple[str, dict[str, Expr]]:
    listed = [bounds] if isinstance(bounds, str) else bounds
    named = {
        str(k): as_expr(v) for k, v in (listed.items() if isinstance(listed, Mapping) else ((v, v) for v in listed))
    }
    if len(named) < 2 or len(names := as_names(against)) != 1:
        raise InputError("Give at least two different bounds, and one variable to compare them against.")
    [name], present = names, frozenset().union(*(formula.free for formula in named.values()))
    if unused := sorted({name, *point} - present):
        raise InputError(f"{unused[0]} does not occur. The variables are: {', '.join(sorted(present)) or 'none'}.")
    if name in point:
        raise InputError(f"{name} runs along the axis, so it takes no value.")
    if missing := sorted(present - {name} - {key for key, value in point.items() if not value.free}):
        raise InputError(f"{missing[0]} needs a number. Give one for each of: {', '.join(missing)}.")
    return name, {label: formula.subs(point) for label, formula in named.items()}


def _ends(between: Any) -> tuple[Fraction, Fraction]:
    formulas = [as_expr(end) for end in between] if isinstance(between, tuple | list) else []
    ends = [end for formula in formulas if not formula.free and (end := exact_value(formula)) is not None]
    if not (len(ends) == len(formulas) == 2 and -1e300 < ends[0] < ends[1] < 1e300):
        raise InputError(f"The range must be two numbers, the lower first, and not {between!r}.")
    return ends[0], ends[1]


def _is_logarithmic(low: float, high: float) -> bool:
    return low > 0 and high >= _LOGARITHMIC * low


def _grid(low: Fraction, high: Fraction, count: int, whole: bool) -> tuple[Fraction, ...]:
    a, b, shares = float(low), float(high), [step / count for step in range(1, count)]
    inner = (a ** (1 - share) * b**share if _is_logarithmic(a, b) else a + (b - a) * share for share in shares)
    points = {low, high, *(Fraction(round(x) if whole else to_decimal(x, 6, "nearest")) for x in inner)}
    kept = sorted(x for x in points if low <= x <= high and (not whole or x.denominator == 1))
    if len(kept) < 2:
        raise InputError("The range holds fewer than two whole numbers. Widen it.")
    return tuple(kept)


def _height(label: str, formula: Expr, name: str, x: Fraction) -> float:
    try:
        height = float(enclose(formula, {name: x}, 64))
    except (Undefined, Undecided) as error:
        raise InputError(f"At {name} = {float(x):g}, {label} cannot be drawn: {error}. Narrow the range.") from None
    if not abs(height) < 1e300:
        raise InputError(f"At {name} = {float(x):g}, {label} is too large to draw. Narrow the range.")
    return height


def _smallest_runs(curves: Mapping[str, tuple[float, ...]], grid: tuple[Fraction, ...]) -> list[tuple[str, Fraction]]:
    """Each stretch on which one bound is the smallest, with a point in its middle. A tie belongs to no stretch."""
    leaders = []
    for place, x in enumerate(grid):
        (first, label), (second, _), *_ = sorted((curve[place], label) for label, curve in curves.items())
        leaders += [(label, x)] if second - first > _TIE * abs(first) else []
    stretches = [(label, [x for _, x in run]) for label, run in groupby(leaders, key=lambda leader: leader[0])]
    return [(label, xs[len(xs) // 2]) for label, xs in stretches] or [(min(curves, key=curves.__getitem__), grid[0])]
