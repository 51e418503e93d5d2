"""What every value of a column must meet. Each engine compiles these same rules."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from certbound.certificates.digits import show_given
from certbound.certificates.task import Task
from certbound.errors import InputError
from certbound.keys import DECLARE_IT
from certbound.trusted.certificates.metrics import Column
from certbound.trusted.certificates.quantity import Range

FINITE = (-sys.float_info.max, sys.float_info.max)
# Beyond this, a float cannot hold every integer.
EXACT_INTEGERS = 2**53
KEY_ROLES = ("by", "cluster", "id")
MOST_GROUPS = 10_000
_NOT_DROPPED = "No row is dropped, since that could hide the worst ones. Fill in or correct the values"


@dataclass(frozen=True)
class Constant:
    """A prediction that is the same for every row."""

    value: float


@dataclass(frozen=True)
class Requirement:
    """To be present, and to lie within `ends` if they are given. `option` names the user's limit, if they are that."""

    role: str
    ends: Range | None
    problem: str
    advice: str
    option: str = ""


class BadValueError(InputError):
    """A value that is missing, infinite or out of range. `position` counts from 0, and is None inside an engine."""

    def __init__(self, column: str, broken: Requirement, count: int, value: Any, position: int | None) -> None:
        shown = f"{str(value)!r:.60}" if isinstance(value, str) else value
        where = f"one is {shown}" if position is None else f"the first is {shown} at position {position}"
        values = "value" if count == 1 else "values"
        super().__init__(f"{column} has {count:,} {values} {broken.problem}; {where}.\n{broken.advice}")
        self.column, self.broken, self.count, self.value, self.position = column, broken, count, value, position

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


def present(role: str, ends: Range | None = FINITE) -> Requirement:
    if ends is None:
        return Requirement(role, None, "missing", f"{_NOT_DROPPED}. If a text such as 'NA' is real, {DECLARE_IT}.")
    return Requirement(role, ends, "missing, NaN or infinite", f"{_NOT_DROPPED}.")


def within(role: str, ends: Range, option: str, things: str) -> Requirement:
    advice = f"The range must hold for all future {things} too, so take it from what they mean, not from the data."
    return Requirement(role, ends, f"outside {option}=({show_given(ends[0])}, {show_given(ends[1])})", advice, option)


def requirements(task: Task, roles: Sequence[str]) -> list[Requirement]:
    """For the columns of numbers, in the order in which faults are reported. The role "gap" is derived by `gap`."""
    needed = [present(role) for role in roles if is_numeric(task, role)]
    predictions = [role for role in task.roles if role in roles]
    if task.about.takes == "values":
        things = "scores" if task.name == "score" else "losses"
        needed += [within(role, task.loss_range, task.range_name, things) for role in predictions]
    if task.about.takes == "probabilities":
        advice = f"The {task.loss.title} takes probabilities, as predict_proba gives them."
        needed += [Requirement(role, (0.0, 1.0), "outside [0, 1]", advice) for role in predictions]
    if task.y_range and "label" in roles:
        needed.append(within("label", task.y_range, "y_range", "labels"))
    if task.max_weight and "weight" in roles:
        advice = "max_weight must hold for all future rows too, so take it from how the weights arise."
        problem = f"negative or above max_weight={show_given(task.max_weight)}"
        needed.append(Requirement("weight", (0.0, task.max_weight), problem, advice, "max_weight"))
    if task.max_gap is not None and predictions:
        reach = task.max_gap + float(task.label_error)
        advice = "max_gap must hold for all future rows too. Raise it or leave it out."
        needed.append(
            Requirement("gap", (-reach, reach), f"beyond max_gap={show_given(task.max_gap)}", advice, "max_gap")
        )
    return needed


def declared(task: Task, requirement: Requirement) -> Range:
    """The limits as the user gave them."""
    assert requirement.ends is not None
    return (-task.max_gap, task.max_gap) if requirement.role == "gap" and task.max_gap else requirement.ends


def is_numeric(task: Task, role: str) -> bool:
    """Groups, clusters and classes are only compared with each other, so they may be of any type."""
    if role in KEY_ROLES or not task.has_classes:
        return role not in KEY_ROLES
    return role == "weight" or (role != "label" and task.about.takes != "classes")


def gap(task: Task, columns: Mapping[str, Column], ops: Any) -> Column:
    assert task.y_range is not None
    return ops.clip(columns["a"], *task.y_range) - ops.clip(columns["b"], *task.y_range)


def place_of(name: object, role: str, available: Sequence[object]) -> int:
    """The position of the one column with exactly this name."""
    if not isinstance(name, str):
        raise InputError(f"With data=, give the name of the {role} column, not a {type(name).__name__}.")
    if (count := available.count(name)) > 1:
        raise InputError(
            f"The table has {count} columns with the same name, {name!r}. Rename all but the one you mean."
        )
    if not count:
        listed = ", ".join(map(repr, available[:50])) + ", ..." * (len(available) > 50)
        raise InputError(f"There is no column {name!r}. The columns are {listed}.")
    return available.index(name)
