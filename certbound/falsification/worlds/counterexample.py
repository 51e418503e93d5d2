"""What a search on a statement found, and the words for it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields
from fractions import Fraction
from typing import Any

import numpy as np

from certbound.falsification.outcomes import normalised
from certbound.falsification.report import Point, Report, distinct_from, level_group, listed, number
from certbound.falsification.worlds.tension import NEVER_FAILS, UNDEFINED, Tension
from certbound.falsification.worlds.truth import Outcome, operators, parameters, uses_sample, value
from certbound.falsification.worlds.world import World
from certbound.formula import Expr
from certbound.statements import Statement, Y, f, predict


@dataclass(frozen=True)
class Counterexample:
    """A world that meets a statement's hypotheses and violates it, with the rigorous outcome there."""

    world: World
    outcome: Outcome

    @property
    def support(self) -> tuple[tuple[int, float], ...]:
        return tuple(zip(map(int, self.world.inputs), map(float, self.world.labels), strict=True))

    @property
    def probs(self) -> tuple[Fraction, ...]:
        return tuple(normalised(self.world.masses))

    @property
    def n(self) -> int:
        return self.world.n

    @property
    def delta(self) -> float | None:
        """The failure probability that the statement allows."""
        return self.outcome.allowed

    @property
    def failure_probability(self) -> float | None:
        return self.outcome.failure_probability

    def to_dict(self) -> dict[str, Any]:
        law = {"support": self.support, "probs": list(map(float, self.probs)), "n": self.n, "delta": self.delta}
        return {**law, **asdict(self.outcome), "world": _arguments(self.world)}


@dataclass
class Findings:
    statement: Statement
    witness: Counterexample | None = None
    tried: int = 0
    admitted: int = 0
    undefined: int = 0
    largest: tuple[int, int, int] = (0, 0, 0)
    closest: float | None = None
    curve: dict[int, Point] = field(default_factory=dict)

    def note(self, found: Tension, world: World) -> None:
        self.tried += 1
        self.undefined += found.tier == UNDEFINED
        if found.tier < NEVER_FAILS:
            return
        self.admitted += 1
        points, members, n = self.largest
        self.largest = (max(points, len(world.masses)), max(members, world.class_size), max(n, world.n))
        if found.ratio is not None and not found.suspect:
            self.closest = max(self.closest or 0, found.ratio)
            if found.allowed and found.allowed < 1:
                point, group = Point(found.allowed, found.ratio * found.allowed), level_group(found.allowed)
                self.curve[group] = max(self.curve.get(group, point), point, key=lambda other: other[1] / other[0])

    def report(self, seconds: float) -> Report:
        statement, figures = self.statement, {"worlds": self.admitted, "closest": self.closest, "seconds": seconds}
        if self.witness:
            return _refuted(statement, self.witness, figures)
        points, members, n = self.largest
        extent = [
            f"up to {points} points",
            *[f"classes of up to {members}"] * (members > 1),
            *[f"n up to {n:,}"] * (n > 1),
        ]
        details = [
            ("statement", str(statement)),
            ("searched", f"{self.admitted:,} worlds that meet the hypotheses, in {seconds:.1f} s: {', '.join(extent)}"),
        ]
        if self.undefined:
            details.append(("skipped", f"{self.undefined:,} worlds in which the claim is undefined or overflows"))
        if self.closest is not None:
            what = (
                "the smaller side was {} × the larger"
                if statement.failure is None
                else "it failed {} × as often as allowed"
            )
            details.append(("closest", what.format(f"{self.closest:.3g}")))
        return Report.survived(statement.id, details, tuple(sorted(self.curve.values())), figures)


def _refuted(statement: Statement, witness: Counterexample, figures: dict[str, Any]) -> Report:
    world, outcome, curve = witness.world, witness.outcome, []
    headline = f"Refuted: {statement.id} fails on this law."
    if outcome.failure_probability is not None and outcome.allowed is not None:
        failure = distinct_from(outcome.failure_probability, outcome.allowed)
        headline = f"Refuted: {statement.id} fails with probability {failure}, where it allows {outcome.allowed:.4g}."
        curve = [Point(outcome.allowed, outcome.failure_probability)] * (outcome.allowed > 0)
    details = [("statement", str(statement)), *_world_details(statement, witness)]
    if outcome.left is not None and outcome.right is not None:
        case = [] if outcome.member is None else [f"for f{outcome.member}"]
        if outcome.counts:
            case.append(f"on the sample with counts {list(outcome.counts)}")
        sides = f"left {distinct_from(outcome.left, outcome.right)}, right {distinct_from(outcome.right, outcome.left)}"
        details.append(("a failure", " ".join([sides, *case])))
    call = ", ".join(f"{name}={argument!r}" for name, argument in _arguments(world).items())
    snippet = (
        f"from certbound.testing import World, decide\nprint(decide(statement, World({call})))  # the statement above"
    )
    return Report(statement.id, witness, headline, tuple(details), snippet, tuple(curve), figures)


def _world_details(statement: Statement, witness: Counterexample) -> list[tuple[str, str]]:
    world, shown = witness.world, _arguments(witness.world)
    details = []
    if statement.kind != "real":
        has_labels = bool(operators(statement) & {Y.op, predict(f).op, "ridge"})
        points = [
            f"X = {x}, Y = {number(y)}" if has_labels else f"point {place}"
            for place, (x, y) in enumerate(witness.support)
        ]
        details.append(
            ("law", listed(f"P({point}) = {prob}" for point, prob in zip(points, witness.probs, strict=True)))
        )
    tables = [name for name in ("predictions", "losses", "weights", "intercepts", "code") if name in shown]
    for member in range(world.class_size if tables else 0):
        details.append(
            (f"f{member}", ", ".join(f"{name} {shown[name][member]}" for name in tables).replace("None", "f*"))
        )
    details += [(name, str(shown[name])) for name in ("features", "functions", "members") if name in shown]
    values = {
        **({"n": world.n} if uses_sample(statement) or "n" in parameters(statement) else {}),
        **shown.get("values", {}),
    }
    if values:
        details.append(("values", ", ".join(f"{name} = {given}".removesuffix(".0") for name, given in values.items())))
    return details


def _arguments(world: World) -> dict[str, Any]:
    """The world as plain lists and numbers."""
    given = {entry.name: getattr(world, entry.name) for entry in fields(world)}
    given["functions"] = {name: np.asarray(table).tolist() for name, table in world.functions.items()}
    given["values"] = {name: _plain(entry, world) for name, entry in world.values.items()}
    lists = {name: entry.tolist() if isinstance(entry, np.ndarray) else entry for name, entry in given.items()}
    return {name: entry for name, entry in lists.items() if entry is not None and entry != {}}


def _plain(entry: Any, world: World) -> Any:
    """A parameter that an equality fixes need not be a decimal, so it is written as text such as "1/3"."""
    return str(value(entry, world)) if isinstance(entry, Expr) else entry
