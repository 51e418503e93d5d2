"""Move a world so that it meets hypotheses such as Var(Y) == 1 exactly, which a random one never does."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import lcm, log

import numpy as np

from certbound.falsification.moments import Equation, masses_meeting
from certbound.falsification.worlds.decide import value
from certbound.falsification.worlds.world import World
from certbound.formula import Expr, Relation, Undefined, num
from certbound.statements import depends, is_real, unfold
from certbound.trusted.formulas.balls import exact_value

Moments = dict[Expr, Fraction]  # expectations, and the values that they must have
_LARGEST_MASS = 2**53


def fixed_moments(hypotheses: Iterable[Relation], definitions: Mapping[str, Expr]) -> Moments:
    found = {}
    for relation in (each.subs(definitions).map(unfold) for each in hypotheses if each.op == "=="):
        for side, other in ((relation.left, relation.right), (relation.right, relation.left)):
            is_wanted = side.op == "E" and not (relation.free or depends(side)) and is_real(other)
            if is_wanted and (target := exact_value(other)) is not None:
                found[side] = target
    return found


def meeting(moments: Moments, world: World, *, may_scale: bool) -> World:
    """The world with its numbers scaled to about the right size, and then with other masses; or else as it was."""
    with suppress(Undefined, TypeError):  # a moment has no value, or no rational one
        moved = _to_size(moments, world) if may_scale else world
        shares = np.divide(moved.masses, sum(moved.masses))
        near = [Fraction(f"{share:.2g}") for share in shares]
        if (masses := masses_meeting(_linear(moments, moved), near)) is not None:
            unit = lcm(*(mass.denominator for mass in masses))
            return (
                replace(moved, masses=np.array([int(mass * unit) for mass in masses]))
                if unit < _LARGEST_MASS
                else world
            )
    return world


def _to_size(moments: Moments, world: World) -> World:
    moment, target = max(moments.items(), key=lambda item: abs(item[1]))
    now, doubled = (float(value(moment, _scaled(world, factor))) for factor in (1, 2))
    if not (now * target > 0 and doubled / now > 1):
        return world
    return _scaled(world, float(f"{(target / now) ** (log(2) / log(doubled / now)):.2g}"))


def _scaled(world: World, factor: float) -> World:
    def times(table: object) -> object:
        return None if table is None else (factor * np.asarray(table)).round(9)

    functions = {name: times(table) for name, table in world.functions.items()}
    return replace(world, labels=times(world.labels), losses=times(world.losses), functions=functions)


def _linear(moments: Moments, world: World) -> list[Equation]:
    """An expectation within another, such as the mean in a variance, is held at a short decimal."""
    held: dict[Expr, Expr] = {}
    equations: list[Equation] = []
    for mean in dict.fromkeys(part for moment in moments for part in moment.subterms() if part.op == "E"):
        target = moments[mean] if mean in moments else Fraction(f"{float(value(mean, world)):.2g}")
        at_points = np.broadcast_to(np.array(value(mean.args[0].replace(held), world)), len(world.masses))
        equations.append(([*map(Fraction, at_points)], target))
        held[mean] = num(target)
    return equations
