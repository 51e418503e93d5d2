"""Calls on typical samples, which settle the layout of a result and show whether the function was misread."""

from contextlib import suppress
from itertools import pairwise

import numpy as np

from certbound.errors import InputError
from certbound.falsification.functions.reading import Options
from certbound.falsification.functions.space import clamp
from certbound.falsification.functions.subject import Subject
from certbound.falsification.functions.user_bound import TESTS, BoundError, is_too_small
from certbound.trusted.coverage.claims import Reply, Samples

_LEVELS = (0.2, 0.05, 0.01)
# So often that a random function is most unlikely to look like a lower bound by chance.
_REPEATS = 8


def introduce(subject: Subject, options: Options) -> None:
    """Make the first calls, and refuse a result of some other shape."""
    space, n = subject.space, clamp(7, subject.space.n)
    levels = list(dict.fromkeys(clamp(level, space.delta) for level in _LEVELS))
    while n < space.n[1] and is_too_small(subject.claim.kind, n, levels[0], _parameter(subject)):
        n = min(2 * n, space.n[1])
    if space.n[1] < 3:  # two values could be an interval, or one for each row
        with suppress(BoundError):
            subject.bound(_typical(subject, 3), levels[0], _parameter(subject))
    replies = [subject(_typical(subject, n), level, _parameter(subject)) for level in levels]
    if subject.claim.kind in TESTS:
        _check_null(subject, options)
    elif subject.claim.target == "cdf":
        _check_band(subject, _typical(subject, n), replies[0])
    else:
        _check_bound(subject, options, n, levels, replies)


def rule_out_misreading(subject: Subject, options: Options) -> None:
    """Before a refutation is reported. On few rows a bound is often trivial, and shows nothing of its direction."""
    space = subject.space
    levels = list(_LEVELS if subject.bound.signature.takes_level else space.delta[:1])
    for n in dict.fromkeys(clamp(size, space.n) for size in (30, 100, 1000)):
        if subject.claim.target == "cdf" or subject.affordable_calls(n * subject.kind.samples, 1 / 4) < len(levels):
            return
        # These levels may lie outside the claim, so a failure on them is no fault.
        with suppress(BoundError):
            if subject.claim.kind in TESTS:
                _check_decision(subject, n, levels)
            else:
                _check_bound(subject, options, n, levels, _replies(subject, n, levels))


def _replies(subject: Subject, n: int, levels: list[float]) -> list[Reply]:
    return [subject.bound(_typical(subject, n), level, _parameter(subject)) for level in levels]


def _check_bound(subject: Subject, options: Options, n: int, levels: list[float], replies: list[Reply]) -> None:
    bound, tolerance = subject.bound, subject.space.tolerance

    def last_ends(replies: list[Reply]) -> list[tuple[float, float]]:
        return [(float(np.ravel(lower)[-1]), float(np.ravel(upper)[-1])) for lower, upper in replies]

    def tightens(ends: list[tuple[float, float]]) -> bool:
        sides = {"upper": lambda end: end[1], "lower": lambda end: -end[0]}
        widths = list(map(sides.get(str(bound.side), lambda end: end[1] - end[0]), ends))
        return widths[-1] < widths[0] - tolerance and all(after <= before for before, after in pairwise(widths))

    ends = last_ends(replies)
    if subject.claim.kind != "sequence" and all(lower > upper + tolerance for lower, upper in ends):
        raise InputError(f"{bound.name} returned {ends[0]}, which is not (lower, upper). Wrap it to return those.")
    is_difference = subject.claim.kind == "difference" and options.target is None
    if is_difference and all(0.25 < lower <= 1 <= upper for lower, upper in ends) and subject.space.width <= 1:
        raise InputError(f'{bound.name} is near 1 on equal samples, like a ratio. Give target="ratio", or "mean".')
    again = (last_ends(_replies(subject, n, levels)) for _ in range(_REPEATS))
    if not (tightens(ends) and (next(again) == ends or all(map(tightens, again)))):
        return
    level = _level_name(subject)
    as_confidence = f"arguments={{{level!r}: 'delta'}} or {{{level!r}: 'confidence'}} (--argument {level}=ROLE)"
    is_open = level not in ("delta", *(options.arguments or ()))
    if bound.side == "upper" and options.side is None:
        raise InputError(
            f'{bound.name} falls as δ does, like a lower bound. Give side="lower", or side="upper" to insist.'
            + f" If {level} was misread, give {as_confidence}." * is_open
        )
    if is_open:
        raise InputError(f"{bound.name} gets tighter as δ falls, so {level} could be δ or 1 − δ. Give {as_confidence}.")


def _check_band(subject: Subject, samples: Samples, reply: Reply) -> None:
    ends = np.array(np.broadcast_arrays(*reply)).clip(0, 1)
    if (np.diff(ends) < -1e-6).any() and (np.diff(ends[:, samples[0].argsort(kind="stable")]) >= 0).all():
        raise InputError(f"{subject.bound.name} gives its band in the order of the rows. Make it sort them first.")


def _check_null(subject: Subject, options: Options) -> None:
    signature = subject.bound.signature
    if not signature.takes_level or "mean" in signature.roles.values() or subject.bound.decides:
        return
    if (level := _level_name(subject)) not in (options.arguments or ()):
        raise InputError(
            f"{subject.bound.name} returns a p-value, so {level} could be the mean that it tests. "
            f"Give arguments={{{level!r}: 'mean'}} or {{{level!r}: 'delta'}} (--argument {level}=ROLE)."
        )


def _check_decision(subject: Subject, n: int, levels: list[float]) -> None:
    """A test that returns 0, or True, for a sample with the very mean that it tests means the opposite by it."""
    bound = subject.bound
    if bound.signature.takes_level and all(p == 0 for _ in range(_REPEATS) for p, _ in _replies(subject, n, levels)):
        raise InputError(
            f"{bound.name} seems to reject a sample that has the mean it tests. "
            "Make it return a p-value, or True to reject and False otherwise."
        )


def _level_name(subject: Subject) -> str:
    return next(key for key, role in subject.bound.signature.roles.items() if role in ("delta", "confidence"))


def _parameter(subject: Subject) -> float:
    return clamp(sum(subject.space.ends) / 2 if subject.claim.kind in TESTS else 0.5, subject.space.parameter)


def _typical(subject: Subject, n: int) -> Samples:
    """The ends of the range in turn; for a test, with the mean that it is given; for ranks, without ties."""
    space, rows = subject.space, np.arange(n)
    low, high = space.ends
    if space.support is None and (subject.claim.kind in ("quantile", "prediction") or subject.claim.target == "cdf"):
        return [np.resize(np.random.default_rng(0).permutation(np.linspace(low, high, min(n, space.atoms))), n)]
    share = (_parameter(subject) - low) / (high - low) if subject.claim.kind in TESTS else 0.5
    return [np.where(np.floor((rows + 1) * share) > np.floor(rows * share), high, low)] * subject.kind.samples
