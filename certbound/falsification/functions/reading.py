"""From a user's function and options to the claim that is attacked. The report shows how they were read."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.budget import Budget
from certbound.falsification.functions.formulas import compiled
from certbound.falsification.functions.kinds import KINDS
from certbound.falsification.functions.signature import SHAPES, Signature, read_signature
from certbound.falsification.functions.space import Space, clamp, interval
from certbound.falsification.functions.subject import Subject
from certbound.falsification.functions.targets import target_of
from certbound.falsification.functions.user_bound import TESTS, BoundError, UserBound
from certbound.trusted.coverage.claims import Claim, Samples


@dataclass(frozen=True)
class Options:
    """As `falsify` takes them."""

    kind: str | None = None
    side: str | None = None
    range: Any = None
    n: Any = None
    delta: Any = None
    atoms: Any = None
    support: Any = None
    assume: Any = None
    target: Any = None
    q: Any = None
    mean: Any = None
    fixed: Mapping[str, Any] | None = None
    arguments: Mapping[str, str] | None = None

    def given(self) -> dict[str, Any]:
        values = {option.name: getattr(self, option.name) for option in fields(self)}
        return {name: value for name, value in values.items() if value is not None}


def read_subject(bound: Any, options: Options, budget: Budget, seed: int) -> Subject:
    function, name, signature = _function(bound, options)
    space = _space(name, signature, options)
    target = target_of(signature.kind, options.target, space)
    space = replace(space, atoms=options.atoms or target.kind.atoms)
    if callable(target.function):
        space = replace(space, tolerance=min(space.tolerance, 1e-6))
    user_bound = UserBound(function, name, signature, options.side, target.entries)
    return Subject(
        user_bound, target.kind, Claim(user_bound, signature.kind, space, target.function), space, budget, seed
    )


def introduce(subject: Subject, options: Options) -> None:
    """Make the first calls, which settle the layout of the result, and refuse one of some other shape."""
    space, bound, name = subject.space, subject.bound, subject.bound.name
    samples = _typical(subject, clamp(7, space.n))
    parameter = clamp(float(samples[0].mean()) if subject.claim.kind in TESTS else 0.5, space.parameter)
    if space.n[1] < 3:  # two values could be an interval, or one for each row
        with suppress(BoundError):
            subject.bound(_typical(subject, 3), clamp(0.05, space.delta), parameter)
    levels = dict.fromkeys(clamp(level, space.delta) for level in (0.2, 0.05, 0.01))
    replies = [subject(samples, level, parameter) for level in levels]
    if subject.claim.kind in TESTS or bound.entries or subject.claim.kind == "sequence":
        return
    if all(lower > upper + space.tolerance for lower, upper in replies):
        raise InputError(f"{name} returned {replies[0]}, which is not (lower, upper). Wrap it to return those.")
    widths = [sum(sign * end for sign, end in zip((-1, 1), reply, strict=True) if abs(end) < inf) for reply in replies]
    tightens = len(widths) > 1 and all(after < before - space.tolerance for before, after in pairwise(widths))
    if not tightens or any(
        subject(samples, level, parameter) != old for level, old in zip(levels, replies, strict=True)
    ):
        return
    if bound.side == "upper" and options.side is None:
        raise InputError(f'{name} falls as δ does, like a lower bound. Give side="lower", or side="upper" to insist.')
    level = next(key for key, role in bound.signature.roles.items() if role in ("delta", "confidence"))
    if level not in ("delta", *(options.arguments or ())):
        raise InputError(
            f"{name} gets tighter as δ falls, so {level} could be δ or 1 − δ. "
            f"Give arguments={{{level!r}: 'delta'}} or {{{level!r}: 'confidence'}} (--argument {level}=ROLE)."
        )


def _typical(subject: Subject, n: int) -> Samples:
    return [np.resize(subject.space.ends, n).astype(float) for _ in range(subject.kind.samples)]


def _function(bound: Any, options: Options) -> tuple[Callable[..., Any], str, Signature]:
    fixed = dict(options.fixed or {})
    if isinstance(bound, partial) and not bound.args:
        bound, fixed = bound.func, bound.keywords | fixed
    elif isinstance(bound, partial):
        fixed = bound.keywords | fixed
    if callable(bound):
        name = getattr(bound, "__name__", "")
        name = name if name.isidentifier() else "the bound"
        return bound, name, read_signature(bound, name, options.kind, fixed, options.arguments or {})
    name = f"({', '.join(map(str, bound))})" if isinstance(bound, tuple | list) else str(bound)
    kind = options.kind or "mean"
    if kind not in ("mean", "proportion", "sequence", "prediction") or fixed or options.arguments:
        raise InputError("A formula can be of the kind mean, proportion, sequence or prediction, and has no arguments.")
    return compiled(bound), name, Signature(kind, {"x": "x", "delta": "delta"}, 2, {})


def _space(name: str, signature: Signature, options: Options) -> Space:
    kind, given = signature.kind, options.given()
    limits = {key: given[key] for key in ("range", "n", "delta", "atoms", "support", "assume") if key in given}
    if kind == "proportion" or "count" in signature.roles.values():
        if any(key in limits and tuple(np.ravel(limits[key])) != (0, 1) for key in ("range", "support")):
            raise InputError(f"{name} counts successes, so its data are 0 and 1. Leave out range and support.")
        limits |= {"range": (0, 1), "support": (0, 1)}
    if kind == "e-value":
        if "delta" in limits:
            raise InputError("delta does not apply to an e-value. Leave it out.")
        limits["delta"] = 0.05
    elif kind != "p-value" and not signature.takes_level:
        limits["delta"] = _only_level(name, signature, options)
    space = Space.checked(**limits)
    has_a_chance = space.reading or options.target or kind in ("quantile", "prediction", *TESTS)
    if not (space.is_bounded or has_a_chance or (options.side == "lower" and space.range[0] > -inf)):
        raise InputError(f"range={options.range!r} has no finite width. Give one that has, or give assume.")
    return replace(space, parameter=_parameters(name, signature, options, space))


def _only_level(name: str, signature: Signature, options: Options) -> float:
    """The level of a function that takes none."""
    stated, fixed = options.delta, signature.fixed_value("delta")
    if stated is None and fixed is not None:
        return fixed
    if stated is not None and np.size(stated) == 1 and (options.kind or fixed is not None):
        return float(np.ravel(stated)[0])
    raise InputError(
        f"{name} cannot be called as bound({', '.join(SHAPES[signature.kind])}): no argument is named as a level, like "
        "delta, alpha or confidence. Give the role of one, as in arguments={'level': 'confidence'} (--argument "
        f"level=confidence), or give kind and the one delta that it claims. The kinds are {', '.join(KINDS)}."
    )


def _parameters(name: str, signature: Signature, options: Options, space: Space) -> tuple[float, float]:
    """The least and the greatest q, or mean to test."""
    role = "q" if signature.kind == "quantile" else "mean" if signature.kind in TESTS else None
    if idle := [key for key in ("q", "mean") if key != role and key in options.given()]:
        raise InputError(f"{idle[0]} does not apply to kind={signature.kind!r}. Leave it out.")
    if role is None:
        return 0.0, 0.0
    low, high = (0.0, 1.0) if role == "q" else space.ends
    stated, is_passed = getattr(options, role), role in signature.roles.values()
    stated = signature.fixed_value(role) if stated is None and not is_passed else stated
    if not is_passed and (stated is None or np.size(stated) != 1):
        raise InputError(
            f"{name} has no argument that is named as {role}. Give the role of one, as in "
            f"arguments={{'NAME': {role!r}}} (--argument NAME={role}), or give the one {role} that it is for."
        )
    if stated is None:
        return float(f"{low + 0.01 * (high - low):.15g}"), float(f"{high - 0.01 * (high - low):.15g}")
    least, greatest = interval(role, stated)
    low, high = space.range if role == "mean" and space.support is None else (low, high)
    if not low < least <= greatest < high:
        raise InputError(f"{role}={stated!r} is out of reach. Give values strictly between {low:g} and {high:g}.")
    return least, greatest
