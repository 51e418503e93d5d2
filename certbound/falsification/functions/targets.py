"""Read `target=`: what a function bounds in place of the mean."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from certbound.errors import InputError
from certbound.falsification.functions import leads, losses, steering
from certbound.falsification.functions.kinds import BAND, KINDS, Kind
from certbound.falsification.functions.space import Space
from certbound.trusted.coverage.laws import Law


class Target(NamedTuple):
    """`function` is what the claim holds. `entries` is 0 for a number, the length of a vector, or "cdf"."""

    kind: Kind
    function: Any = None
    entries: int | str = 0


def variance(law: Law) -> float:
    return law.variance


def standard_deviation(law: Law) -> float:
    return law.variance**0.5


def ratio(first: Law, second: Law) -> float:
    return first.mean / second.mean


_NAMED: dict[str, tuple[Callable[..., float], str]] = {
    "variance": (variance, "the variance"),
    "std": (standard_deviation, "the standard deviation"),
    "ratio": (ratio, "the ratio of the means"),
}


def target_of(kind_name: str, target: Any, space: Space) -> Target:
    kind = KINDS[kind_name]
    if target is None or (target == "mean" and kind.loss is losses.target_misses):
        return Target(kind)
    if kind.loss is not losses.target_misses or (target == "cdf" and kind_name != "mean"):
        raise InputError(f"target={target!r} does not apply to kind={kind_name!r}. Leave one of them out.")
    if target == "cdf":
        return Target(BAND, "cdf", "cdf")
    if not (callable(target) or (isinstance(target, str) and target in _NAMED)):
        raise InputError(f"target={target!r} is unknown. Give cdf, {', '.join(_NAMED)}, or a function of the law.")
    function, missed = (target, "its target") if callable(target) else _NAMED[target]
    try:
        example = np.array(function(*[Law(space.ends, (0.25, 0.75))] * kind.samples), dtype=float)
    except Exception as error:
        laws = "two laws" if kind.samples == 2 else "one law"
        raise InputError(f"The target must take {laws} and return a number or a list of them: {error}.") from error
    kind = kind._replace(missed=missed, lead=leads.for_a_target, guessing=max(kind.guessing, 0.4))
    if example.ndim:
        if kind_name == "sequence" or example.ndim > 1:
            raise InputError(f"The target has the shape {example.shape}. Make it return one number.")
        kind = kind._replace(steer=steering.nowhere, lead=leads.none, guessing=1)
    return Target(kind, _where_defined(function, example.shape), len(example) if example.ndim else 0)


def _where_defined(target: Callable[..., Any], shape: tuple[int, ...]) -> Callable[..., Any]:
    """A law on which the target has no finite value, such as a ratio over 0, is missed by nothing."""

    def value(*laws: Law) -> Any:
        try:
            found = target(*laws)
        except (ArithmeticError, ValueError):
            return np.full(shape, np.nan)
        return found

    return value
