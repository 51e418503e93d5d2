"""The user's function behind one face: samples, a level and a parameter go in, and two ends come out."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any

import numpy as np

from certbound.errors import InputError
from certbound.falsification.functions.signature import Signature
from certbound.falsification.outcomes import Array
from certbound.trusted.coverage.claims import Reply, Samples

SIDES = ("upper", "lower", "two-sided")
TESTS = ("p-value", "e-value")
_END_NAMES = (
    ("low", "high"),
    ("lower", "upper"),
    ("lower_", "upper_"),
    ("lo", "hi"),
    ("lower_bound", "upper_bound"),
    ("left", "right"),
)
_OVERFLOWING_ROWS = 100


class BoundError(InputError):
    """The function raised, or returned something that is no bound, on the sample `x` (and `y`) at level `delta`."""

    def __init__(self, problem: str, samples: Samples, delta: float, others: dict[str, float]) -> None:
        shown = [f"{name} = {_shown(sample)}" for name, sample in zip("xy", samples, strict=False)]
        shown += [f"{name} = {value!r}" for name, value in others.items()]
        super().__init__(
            f"{problem} for {', '.join(shown)}.\n"
            "Make it return a bound there, or leave the input out of the search with n, delta, range or support."
        )
        self._arguments = (problem, samples, delta, others)
        self.samples, self.x, self.delta = samples, samples[0], delta

    def __reduce__(self) -> tuple[Any, ...]:
        return BoundError, self._arguments


class _NoBound(Exception):
    pass


def is_too_small(kind: str, n: int, delta: float, q: float) -> bool:
    """Whether even the extremes of n rows are no interval at this level."""
    return (kind == "prediction" and n * delta <= 2) or (kind == "quantile" and max(q, 1 - q) ** n >= delta / 2)


class UserBound:
    """The first call settles `side` and the layout of the result. `entries` is the length of a vector target.

    A function may raise or give NaN where no answer is to be had: on too few rows for a rank, or on so many that an
    e-value overflows. That claims nothing, and is counted in `declined`.
    """

    def __init__(
        self, function: Callable[..., Any], name: str, signature: Signature, side: str | None, entries: int | str = 0
    ) -> None:
        if side is not None and side not in SIDES:
            raise InputError(f"side={side!r} is unknown. Choose from {', '.join(SIDES)}.")
        if side is not None and signature.kind in TESTS:
            raise InputError(f"side does not apply to kind={signature.kind!r}. Leave it out.")
        self.function, self.name, self.signature, self.side, self.entries = function, name, signature, side, entries
        self.is_called_on_prefixes: bool | None = None if signature.kind == "sequence" else False
        self.declined, self.decides = 0, False
        self._is_transposed: bool | None = None
        self._has_answered = False

    def __call__(self, samples: Samples, delta: float, parameter: float) -> Reply:
        n = len(samples[0])
        if self.is_called_on_prefixes:
            ends = [self._once([samples[0][:size]], delta, parameter, 0) for size in range(min(2, n), n + 1)]
            return tuple(np.array(ends).T)
        length = n if self.signature.kind == "sequence" or self.entries == "cdf" else int(self.entries)
        reply = self._once(samples, delta, parameter, length)
        return self(samples, delta, parameter) if self.is_called_on_prefixes else reply

    def _once(self, samples: Samples, delta: float, parameter: float, length: int) -> Reply:
        try:
            value = self.signature.call(self.function, [sample.copy() for sample in samples], delta, parameter)
            value = list(value) if isinstance(value, Iterator) else value
        except self._excused(len(samples[0]), delta, parameter):
            self.declined += 1
            return self._no_claim
        except (Exception, SystemExit) as error:
            raise self._error(f"raised {type(error).__name__}({str(error)!r})", samples, delta, parameter) from error
        try:
            reply = self._test(value) if self.signature.kind in TESTS else self._interval(value, samples[0], length)
            if np.count_nonzero((reply[0] != reply[0]) | (reply[1] != reply[1])):
                reply = self._without_nan(reply, is_excused=bool(self._excused(len(samples[0]), delta, parameter)))
        except _NoBound as problem:
            raise self._error(str(problem), samples, delta, parameter) from None
        self._has_answered = True
        return reply

    @property
    def _no_claim(self) -> Reply:
        return (0.0, 0.0) if self.signature.kind == "e-value" else (-inf, inf)

    def _excused(self, n: int, delta: float, parameter: float) -> tuple[type[Exception], ...]:
        if self._has_answered and is_too_small(self.signature.kind, n, delta, parameter):
            return ValueError, IndexError
        is_long = self._has_answered and self.signature.kind == "e-value" and n >= _OVERFLOWING_ROWS
        return (ArithmeticError,) if is_long else ()

    def _without_nan(self, reply: Reply, *, is_excused: bool) -> Reply:
        gaps = [np.isnan(end) for end in reply]
        # The first row of a sequence has no variance.
        if not (is_excused or (self.signature.kind == "sequence" and all(map(_is_only_at_first, gaps)))):
            raise _NoBound("returned NaN")
        self.declined += is_excused
        return tuple(np.where(*choice)[()] for choice in zip(gaps, self._no_claim, reply, strict=True))

    def _error(self, problem: str, samples: Samples, delta: float, parameter: float) -> BoundError:
        others = {role: parameter for role in self.signature.roles.values() if role in ("q", "mean")}
        level = {"delta": delta} if self.signature.takes_level else {}
        return BoundError(f"{self.name} {problem}", samples, delta, others | level)

    def _test(self, value: Any) -> Reply:
        if isinstance(value, bool | np.bool_) and self.signature.takes_level:
            self.decides = True
            return (0.0, 0.0) if value else (1.0, 1.0)
        numbers = _numbers(getattr(value, "pvalue", value) if self.signature.kind == "p-value" else value)
        if numbers.size != 1 or numbers.item() < -1e-9:
            remedy = " (of one for each prefix, return the least)" * (
                self.signature.kind == "p-value" and numbers.size > 2
            )
            raise _NoBound(f"returned {value!r:.80} in place of one {self.signature.kind}{remedy}")
        return numbers.item(), numbers.item()

    def _interval(self, value: Any, x: Array, length: int) -> Reply:
        if isinstance(value, float) and not length:
            ends: Any = [float(value)]
        else:
            ends = self._ends(_numbers(_unwrapped(value, x if self.entries == "cdf" else None)), len(x), length)
        self.side = self.side or ("two-sided" if len(ends) == 2 else "upper")
        if len(ends) not in ((2,) if self.side == "two-sided" else (1, 2)):
            wanted = "a pair (lower, upper)" if self.side == "two-sided" else "a bound"
            raise _NoBound(f"returned {value!r:.80} in place of {wanted}" + f" with {length} entries" * bool(length))
        return -inf if self.side == "upper" else ends[0], inf if self.side == "lower" else ends[-1]

    def _ends(self, numbers: Array, n: int, length: int) -> Any:
        """One end or two, each a number or `length` numbers. Anything else has some other count."""
        if self.is_called_on_prefixes is None:
            self.is_called_on_prefixes = numbers.ndim <= 1 and numbers.size in (1, 2)
        if not length or self.is_called_on_prefixes:
            if n > 2 and n in numbers.shape and {"x", "n"} <= set(self.signature.roles.values()):
                data = next(key for key, role in self.signature.roles.items() if role == "x")
                raise InputError(
                    f"{self.name} returns a value for each row of {data}. If that should be one number, give "
                    f'arguments={{{data!r}: "count"}} or "sample_mean". For one on each prefix give kind="sequence".'
                )
            if n > 2 and n in numbers.shape:
                raise InputError(
                    f'{self.name} returns a value for each row. For a bound on each prefix give kind="sequence",'
                    ' and for a band around the distribution function give target="cdf".'
                )
            return numbers.ravel().tolist()
        if self._is_transposed is None:
            self._is_transposed = numbers.shape == (length, 2) and length != 2
        ends = np.atleast_2d(numbers.T if self._is_transposed else numbers)
        return ends if ends.shape[1:] == (length,) else []


def _unwrapped(value: Any, rows: Array | None) -> Any:
    """The ends of an interval object. Those of a band may be functions, which are taken at the sorted `rows`."""
    if not callable(inner := getattr(value, "confidence_interval", value)):
        value = inner
    names = next((pair for pair in _END_NAMES if all(hasattr(value, name) for name in pair)), None)
    if names:
        value = [getattr(value, name) for name in names]
    elif isinstance(value, dict):
        value = next(([value[name] for name in pair] for pair in _END_NAMES if set(pair) <= set(value)), value)
    elif {"statistic", "estimate", "pvalue"} & set(getattr(value, "_fields", ())):
        return None
    if rows is None:
        return value
    parts: list[Any] = [
        getattr(end, "evaluate", end) for end in (value if isinstance(value, list | tuple) else [value])
    ]
    return [[end(row) for row in np.sort(rows)] for end in parts] if all(map(callable, parts)) else value


def _numbers(value: Any) -> Array:
    """Empty if the value is not made of numbers."""
    try:
        if value is None or isinstance(value, str) or np.asarray(value).dtype.kind in "bc":
            return np.zeros(0)
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        return np.zeros(0)


def _is_only_at_first(gaps: Any) -> bool:
    return not (gaps[1:].any() if np.ndim(gaps) else gaps)


def _shown(sample: Array) -> str:
    values, counts = np.unique(sample, return_counts=True)
    if len(sample) <= 12:
        return f"np.array({sample.tolist()})"
    return f"np.repeat({values.tolist()}, {counts.tolist()}) in some order"
