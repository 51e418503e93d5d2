"""From a user's function and options to the claim that is attacked. The report shows how they were read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from math import inf
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.budget import Budget
from certbound.falsification.functions.formulas import compiled
from certbound.falsification.functions.kinds import KINDS
from certbound.falsification.functions.signature import SHAPES, Signature, read_signature
from certbound.falsification.functions.space import Space, interval
from certbound.falsification.functions.subject import Subject
from certbound.falsification.functions.targets import target_of
from certbound.falsification.functions.user_bound import TESTS, UserBound
from certbound.trusted.coverage.claims import Claim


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
    if kind == "proportion" or {"count", "count2", "failures"} & set(signature.roles.values()):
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
    parameters = _parameters(name, signature, options, space)
    return replace(space.around(parameters) if kind in TESTS else space, parameter=parameters)


def _only_level(name: str, signature: Signature, options: Options) -> float:
    """The level of a function that takes none."""
    stated, fixed = options.delta, signature.fixed_value("delta")
    if stated is None and fixed is not None:
        return fixed
    _check_agreement(name, "delta", stated, fixed)
    if stated is not None and np.size(stated) == 1 and (options.kind or fixed is not None):
        return float(np.ravel(stated)[0])
    raise InputError(
        f"{name} cannot be called as bound({', '.join(SHAPES[signature.kind])}): no argument is named as a level, like "
        "delta, alpha or confidence. Give the role of one, as in arguments={'level': 'confidence'} (--argument "
        f"level=confidence), or give kind and the one delta that it claims. The kinds are {', '.join(KINDS)}."
    )


def _check_agreement(name: str, role: str, stated: Any, fixed: float | None) -> None:
    if stated is not None and fixed is not None and interval(role, stated) != (fixed, fixed):
        raise InputError(f"{name}'s fixed arguments set {role} to {fixed:g}, not {stated!r}. Give only one of the two.")


def _parameters(name: str, signature: Signature, options: Options, space: Space) -> tuple[float, float]:
    """The least and the greatest q, or mean to test."""
    role = "q" if signature.kind == "quantile" else "mean" if signature.kind in TESTS else None
    if idle := [key for key in ("q", "mean") if key != role and key in options.given()]:
        raise InputError(f"{idle[0]} does not apply to kind={signature.kind!r}. Leave it out.")
    if role is None:
        return 0.0, 0.0
    low, high = (0.0, 1.0) if role == "q" else space.ends
    stated, is_passed = getattr(options, role), role in signature.roles.values()
    if not is_passed:
        _check_agreement(name, role, stated, signature.fixed_value(role))
        stated = signature.fixed_value(role) if stated is None else stated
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
