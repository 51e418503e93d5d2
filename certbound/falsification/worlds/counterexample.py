"""What a search on a statement found, and the words for it."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from certbound.falsification.report import Point, Report, distinct_from, level_group, listed, number
from certbound.falsification.worlds.decide import Outcome, interpret, outcome, value
from certbound.falsification.worlds.model import Model
from certbound.falsification.worlds.problem import Problem
from certbound.falsification.worlds.tables import table_text
from certbound.falsification.worlds.violation_score import NEVER_FAILS, UNDEFINED, Score
from certbound.falsification.worlds.world import World
from certbound.formula import Expr, as_expr
from certbound.logic import Law, Real, Term, num
from certbound.logic.text import name_of
from certbound.results import Result
from certbound.statements import Statement, in_logic
from certbound.trusted.logic.terms import substitute
from certbound.trusted.models.judgement import Finding

Details = list[tuple[str, str]]


@dataclass(frozen=True, repr=False)
class Counterexample(Result):
    """A World or a Model that meets the premises and violates the conclusion, with the rigorous outcome there."""

    problem: Problem
    world: Any
    finding: Finding

    @cached_property
    def outcome(self) -> Outcome:
        return outcome(self.problem, self.world, self.finding)

    @property
    def support(self) -> tuple[tuple[int, float], ...]:
        return tuple(zip(map(int, self.world.inputs), map(float, self.world.labels), strict=True))

    @property
    def probs(self) -> tuple[Fraction, ...]:
        masses = [Fraction(str(mass)) for mass in self.world.masses]
        return tuple(mass / sum(masses) for mass in masses)

    @property
    def n(self) -> int | None:
        return self.world.n if isinstance(self.world, World) else self.world.values.get("n")

    @property
    def delta(self) -> float | None:
        """The failure probability that the statement allows."""
        return self.outcome.allowed

    @property
    def failure_probability(self) -> float | None:
        return self.outcome.failure_probability

    def to_dict(self) -> dict[str, Any]:
        figures = {"n": self.n, "delta": self.delta, **asdict(self.outcome), "world": _arguments(self.world)}
        is_world = isinstance(self.world, World)
        return {"support": self.support, "probs": list(map(float, self.probs)), **figures} if is_world else figures

    def details(self) -> Details:
        found = self.outcome
        details = self._world_details() if isinstance(self.world, World) else self._model_details()
        words = [found.case if isinstance(self.world, World) else f"at {found.case}"] if found.case else []
        if found.left is not None and found.right is not None:
            words.insert(
                0, f"left {distinct_from(found.left, found.right)}, right {distinct_from(found.right, found.left)}"
            )
        return details + [("a failure", " ".join(map(str, words)))] * bool(words)

    def explain(self) -> str:
        details = self.details()
        width = max((len(label) for label, _ in details), default=0)
        return "\n".join(f"{label:{width}}  {text}" for label, text in details)

    def replay(self) -> str:
        kind = type(self.world).__name__
        call = ", ".join(f"{name}={argument!r}" for name, argument in _arguments(self.world).items())
        imports = f"from certbound.testing import {kind}, decide"
        return f"{imports}\nprint(decide(statement, {kind}({call})))  # the statement above"

    def _world_details(self) -> Details:
        world, shown, variables = self.world, _arguments(self.world), set(self.problem.variables)
        details = []
        if any(variable.sort.args for variable in variables):
            has_labels = bool(variables & {in_logic.label, in_logic.predict})
            points = [
                f"X = {x}, Y = {number(y)}" if has_labels else f"point {place}"
                for place, (x, y) in enumerate(self.support)
            ]
            details.append(
                ("law", listed(f"P({point}) = {prob}" for point, prob in zip(points, self.probs, strict=True)))
            )
        tables = [name for name in ("predictions", "losses", "weights", "intercepts", "code") if name in shown]
        for member in range(world.class_size if tables else 0):
            rows = ", ".join(f"{name} {shown[name][member]}" for name in tables)
            details.append((f"f{member}", rows.replace("None", "f*")))
        details += [(name, str(shown[name])) for name in ("features", "functions", "members") if name in shown]
        uses_n = in_logic.n in self.problem.conclusion.free or world.n > 1
        return details + _values({"n": world.n} if uses_n else {}, shown.get("values", {}))

    def _model_details(self) -> Details:
        model, given = interpret(self.problem, self.world), self.world.values
        own = [each for each in self.problem.variables if each not in self.problem.definitions]
        tables = {each: given[each.label] for each in model.tables if each.label in given}
        inlined = {
            each: num(as_expr(x).label)
            for each, x in tables.items()
            if each.sort == Real and each not in own and not isinstance(x, str)
        }
        details = [(name, "{" + listed(range(size)) + "}") for name, size in self.world.sizes.items()]
        for variable in own:
            if variable.sort == Law(Real) and variable.label in given:
                details.append((name_of(variable), listed(f"P({x}) = {p}" for x, p in given[variable.label].items())))
            elif variable in model.formulas:
                details.append((name_of(variable), str(substitute(model.formulas[variable], inlined))))
        tried = {each for law in model.trials.values() for each in law.free}
        rest = {each: table for each, table in tables.items() if each not in inlined and each not in tried}
        details += [(_name(v), table_text(_name(v), x, v.sort, model.members)) for v, x in rest.items() if v.sort.args]
        return details + _values({_name(each): x for each, x in rest.items() if not each.sort.args})


def _name(variable: Term) -> str:
    return name_of(variable) + "".join(variable.label.partition("#")[2].partition(".")[1:])


def _values(*groups: dict[str, Any]) -> Details:
    words = [f"{name} = {given}".removesuffix(".0") for group in groups for name, given in group.items()]
    return [("values", ", ".join(words))] if words else []


@dataclass
class Findings:
    witness: Counterexample | None = None
    tried: int = 0
    admitted: int = 0
    undefined: int = 0
    largest: dict[str, int] = field(default_factory=dict)
    closest: float | None = None
    has_chance: bool = False
    curve: dict[int, Point] = field(default_factory=dict)

    def note(self, found: Score, extent: dict[str, int]) -> None:
        self.tried += 1
        self.undefined += found.tier == UNDEFINED
        if found.tier < NEVER_FAILS:
            return
        self.admitted += 1
        self.largest |= {words: max(size, self.largest.get(words, 0)) for words, size in extent.items()}
        if found.ratio is not None and not found.suspect:
            self.closest, self.has_chance = max(self.closest or 0, found.ratio), found.allowed is not None
            if found.allowed and found.allowed < 1:
                point, group = Point(found.allowed, found.ratio * found.allowed), level_group(found.allowed)
                self.curve[group] = max(self.curve.get(group, point), point, key=lambda other: other[1] / other[0])

    def report(self, statement: Statement[Any], seconds: float) -> Report:
        figures = {"worlds": self.admitted, "closest": self.closest, "seconds": seconds}
        if self.witness:
            return _refuted(statement, self.witness, figures)
        extent = ", ".join(words.format(size) for words, size in self.largest.items() if size > 1)
        noun = "models" if statement.kind == "general" else "worlds"
        searched = f"{self.admitted:,} {noun} that meet the hypotheses, in {seconds:.1f} s"
        details = [("statement", str(statement)), ("searched", f"{searched}: {extent}" if extent else searched)]
        if self.undefined:
            details.append(("skipped", f"{self.undefined:,} {noun} in which the claim is undefined or overflows"))
        if self.closest is not None:
            what = "it failed {} × as often as allowed" if self.has_chance else "the smaller side was {} × the larger"
            details.append(("closest", what.format(f"{self.closest:.3g}")))
        return Report.survived(statement.id, details, tuple(sorted(self.curve.values())), figures)


def _refuted(statement: Statement[Any], witness: Counterexample, figures: dict[str, Any]) -> Report:
    found, curve = witness.outcome, []
    headline = f"Refuted: {statement.id} fails {'in this model' if statement.kind == 'general' else 'on this law'}."
    if found.failure_probability is not None and found.allowed is not None:
        failure = distinct_from(found.failure_probability, found.allowed)
        headline = f"Refuted: {statement.id} fails with probability {failure}, where it allows {found.allowed:.4g}."
        curve = [Point(found.allowed, found.failure_probability)] * (found.allowed > 0)
    details = (("statement", str(statement)), *witness.details())
    return Report(statement.id, witness, headline, details, witness.replay(), tuple(curve), figures)


def _arguments(world: World | Model) -> dict[str, Any]:
    """The model as plain lists and numbers."""
    given = {entry.name: getattr(world, entry.name) for entry in fields(world)}
    if isinstance(world, World):
        given["functions"] = {name: np.asarray(table).tolist() for name, table in world.functions.items()}
        given["values"] = {name: _plain(entry, world) for name, entry in world.values.items()}
    lists = {name: entry.tolist() if isinstance(entry, np.ndarray) else entry for name, entry in given.items()}
    return {name: entry for name, entry in lists.items() if entry is not None and (entry != {} or name == "values")}


def _plain(entry: Any, world: World) -> Any:
    """A parameter that an equality fixes need not be a decimal, so it is written as text such as "1/3"."""
    return str(value(entry, world)) if isinstance(entry, Expr) else entry
