"""Read what `assume=` says about the law, and screen many laws against it in floating point."""

import operator
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any, NamedTuple

import numpy as np

from certbound.errors import InputError
from certbound.falsification.outcomes import Array
from certbound.trusted.coverage.laws import Law, Moment, SubGaussian, is_symmetric

Condition = Callable[[Law], Any]

_RELATIONS = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
    "=": operator.eq,
}
_NUMBER = r"-?(?:\d+/[1-9]\d*|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?)"
_COMPARISON = re.compile(rf"(?P<quantity>.+?)(?P<relation>[<>=]=?)(?P<bound>{_NUMBER})")
_SUB_GAUSSIAN = re.compile(rf"sub[-_]?gaussian(?:\((?:sigma=|σ=)?(?P<sigma>{_NUMBER})\))?")
_POWER = re.compile(rf"(?P<base>x|\(x-mean\)|abs\(x\)|abs\(x-mean\))(?:\*\*(?P<power>{_NUMBER}))?")
_CHAIN = re.compile(rf"(?P<bound>{_NUMBER})(?P<relation>[<>]=?)(?P<quantity>[a-z][^<>]*)(?P<rest>.*)")
_NAMED = {"mean": "e(x)", "var": "e((x-mean)**2)", "variance": "e((x-mean)**2)", "kurtosis": "e((x-mean)**4)"}
_LARGEST_POWER = 32


class Assumptions(NamedTuple):
    """`scale` is the size of a typical value under the conditions, and `reading` says how each was understood."""

    conditions: tuple[Condition, ...] = ()
    range: tuple[float, float] = (-inf, inf)
    scale: float = inf
    reading: tuple[str, ...] = ()


def read_assumptions(assume: Any) -> Assumptions:
    found = []
    for item in assume if isinstance(assume, Iterable) and not isinstance(assume, str) else [assume]:
        if callable(item):
            found.append(Assumptions((item,), reading=(f"{getattr(item, '__name__', 'assume')}(law)",)))
        else:
            found += map(_read, re.split(r",|\band\b", str(item)))
    return Assumptions(
        tuple(condition for part in found for condition in part.conditions),
        (max((part.range[0] for part in found), default=-inf), min((part.range[1] for part in found), default=inf)),
        min((part.scale for part in found), default=inf),
        tuple(text for part in found for text in part.reading),
    )


def _read(text: str) -> Assumptions:
    plain = "".join(
        text.lower().translate(str.maketrans({"^": "**", "[": "(", "]": ")", "≤": "<=", "≥": ">="})).split()
    )
    plain = re.sub(r"\|(x|x-mean)\|", r"abs(\1)", plain)
    plain = re.sub(r"\b(mean|var|variance|std|sd|kurtosis)\(x\)", r"\1", plain).replace("x-e(x)", "x-mean")
    if match := _CHAIN.fullmatch(plain):
        turned = match["quantity"] + match["relation"].translate(str.maketrans("<>", "><")) + match["bound"]
        with suppress(InputError):
            both = read_assumptions([turned, *[match["quantity"] + match["rest"]] * bool(match["rest"])])
            return both._replace(reading=(text.strip(),))
    if plain == "symmetric":
        return Assumptions((is_symmetric,), reading=("symmetric about its mean",))
    if (match := _SUB_GAUSSIAN.fullmatch(plain)) and (sigma := Fraction(match["sigma"] or 1)) > 0:
        reading = f"sub-Gaussian with σ = {float(sigma):g}"
        return Assumptions((SubGaussian(sigma**2),), scale=float(sigma), reading=(reading,))
    if (match := _COMPARISON.fullmatch(plain)) and (found := _compared(*match.groups())):
        return found._replace(reading=(text.strip(),))
    raise InputError(
        f"Cannot read the assumption {text.strip()!r}. Write symmetric, subgaussian(SIGMA), x >= NUMBER, or one of "
        "mean, var, std, kurtosis, E(x**P), E(abs(x)**P) and E(abs(x - mean)**P), then <=, >= or ==, then a number. "
        "For anything else give a function of the law."
    )


def _compared(quantity: str, relation: str, number: str) -> Assumptions | None:
    bound = Fraction(number)
    if quantity == "x" and relation in ("<=", ">="):
        return Assumptions(range=(-inf, float(bound)) if relation == "<=" else (float(bound), inf))
    if (quantity, relation) == ("abs(x)", "<="):
        return Assumptions(range=(-float(bound), float(bound)))
    if quantity in ("std", "sd"):
        quantity, bound = "var", bound * abs(bound)
    expanded = _NAMED.get(quantity, quantity)
    match = expanded[0] == "e" and (_POWER.fullmatch(expanded[1:]) or _POWER.fullmatch(expanded[2:].removesuffix(")")))
    if not match:
        return None
    power, absolute = Fraction(match["power"] or 1), match["base"].startswith("abs")
    if not (0 < power <= _LARGEST_POWER and (absolute or power.denominator == 1)):
        return None
    if relation[0] == "=" and (power.denominator > 1 or quantity == "kurtosis"):
        return None
    moment = Moment(power, _RELATIONS[relation], bound, "mean" in match["base"], absolute, quantity == "kurtosis")
    sets_scale = bound > 0 and (relation[0] == "<" or (relation[0] == "=" and power > 1)) and not moment.standardised
    return Assumptions((moment,), scale=float(bound) ** (1 / float(power)) if sets_scale else inf)


def screened(conditions: Iterable[Condition], supports: Array, laws: Array) -> Array:
    """Which rows of `laws`, on the same rows of `supports`, seem to meet the conditions."""
    supports, laws = np.broadcast_arrays(np.atleast_2d(supports), np.atleast_2d(laws))
    deviations = supports - (supports * laws).sum(axis=1, keepdims=True)
    passed = np.full(len(laws), True)
    for condition in conditions:
        if isinstance(condition, Moment):
            base = deviations if condition.centred else supports
            moments = (laws * (abs(base) if condition.absolute else base) ** float(condition.power)).sum(axis=1)
            unit = (laws * deviations**2).sum(axis=1) ** 2 if condition.standardised else 1
            relation = (
                partial(np.isclose, rtol=1e-11, atol=1e-11) if condition.relation is operator.eq else condition.relation
            )
            passed &= relation(moments, float(condition.bound) * unit)
        elif isinstance(condition, SubGaussian):
            passed &= _seems_sub_gaussian(deviations / float(condition.proxy) ** 0.5, laws)
        elif condition is is_symmetric:
            passed &= (laws == laws[:, ::-1]).all(axis=1) & (abs(deviations + deviations[:, ::-1]) < 1e-9).all(axis=1)
        else:
            pairs = zip(supports.tolist(), laws.tolist(), strict=True)
            passed &= [bool(condition(Law(tuple(support), tuple(probs)))) for support, probs in pairs]
    return passed


def _seems_sub_gaussian(deviations: Array, laws: Array) -> Array:
    steps = np.geomspace(0.01, 30, 80) * np.array([[-1], [1]])
    logs = np.log((laws[:, None, None] * np.exp(steps[..., None] * deviations[:, None, None])).sum(axis=-1))
    return (np.ptp(deviations, axis=1) <= 2) | (logs <= 0.997 * steps**2 / 2).all(axis=(1, 2))
