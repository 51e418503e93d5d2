"""A claim is proved only where its assumptions hold, so a start that is reported must meet those such as n >= 100."""

from collections.abc import Sequence

from certbound.formula import Expr, Max, Relation, holds, var
from certbound.trusted.inequalities.goals import region


def floor_of(assumption: Relation, unknown: str) -> Expr | None:
    """A value from which on the assumption holds, if it only bounds the unknown from below."""
    small, large = assumption.ascending
    if assumption.op[0] not in "<>" or large is not var(unknown) or unknown in small.free:
        return None
    return region(()).simplify(small + 1) if assumption.strict else small


def is_understood(floor: Expr) -> bool:
    """A sample has at least one member."""
    return not floor.free and bool(holds(floor <= 1))


def raised_to(start: Expr, floors: Sequence[Expr]) -> Expr:
    parts = list(dict.fromkeys([start, *floors]))
    if all(part.op == "num" for part in parts):
        return max(parts, key=lambda part: part.label)
    return Max(*parts) if len(parts) > 1 else start
