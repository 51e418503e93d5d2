"""What a function promises: on every trial in scope, its expected loss is at most a level."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from certbound.trusted.coverage.laws import Law

Samples = Sequence[NDArray[Any]]
Reply = tuple[Any, Any]  # the lower and the upper end, as numbers or arrays; a p-value or an e-value is both
Loss = Callable[[Samples, Reply], Fraction | int]


class Trial(NamedTuple):
    """Independent samples of `sizes` from `laws`. `parameter` is a quantile's q or the mean that a test is given."""

    laws: tuple[Law, ...]
    sizes: tuple[int, ...]
    delta: float
    parameter: float


@dataclass(frozen=True)
class Scope:
    """The trials that a claim covers. A miss by no more than `tolerance` is rounding noise."""

    range: tuple[float, float]
    n: tuple[int, int]
    delta: tuple[float, float]
    parameter: tuple[float, float]
    atoms: int
    support: tuple[float, ...] | None
    assumptions: tuple[Callable[[Law], Any], ...]
    tolerance: float

    def admits(self, law: Law) -> bool:
        values = set(law.support)
        return (
            sorted(values) == list(law.support)
            and len(values) == len(law.probs) <= self.atoms
            and all(prob > 0 for prob in law.probs)
            and abs(sum(law.probs) - 1) < 1e-12
            and all(self.range[0] <= value <= self.range[1] for value in values)
            and values <= set(self.support or values)
            and all(assumption(law) for assumption in self.assumptions)
        )


@dataclass(frozen=True)
class Claim:
    """`target` replaces the mean: a function of the laws, or "cdf" for a band at the sorted sample."""

    function: Callable[[Samples, float, float], Reply]
    kind: str
    scope: Scope
    target: Any = None

    def covers(self, trial: Trial) -> bool:
        scope = self.scope
        return (
            len(trial.laws) == len(trial.sizes) == (2 if self.kind == "difference" else 1)
            and all(scope.n[0] <= n <= scope.n[1] for n in trial.sizes)
            and scope.delta[0] <= trial.delta <= scope.delta[1]
            and scope.parameter[0] <= trial.parameter <= scope.parameter[1]
            and all(map(scope.admits, trial.laws))
            and (self.kind not in ("p-value", "e-value") or _has_mean(trial.laws[0].exact(), trial.parameter))
        )

    def allowed(self, delta: float) -> float:
        """The promised level, plus what rounding adds: 1 - delta is off by 2**-54, and 1 - (a long sum) by more."""
        level = 1 if self.kind == "e-value" else delta
        return level * (1 + 1e-6) + (1e-11 if self.kind == "p-value" else min(delta, 2.0**-50))

    def loss(self, trial: Trial) -> Loss:
        """1 for a miss; for a prediction, the chance that the next draw is missed; for an e-value, itself."""
        law = trial.laws[0]
        noise: Any = self.scope.tolerance
        values = np.array(law.support)
        below = [Fraction(0), *accumulate(law.exact().probs)]  # below[i] is the mass of the i least values
        if self.kind == "e-value":
            return lambda _, reply: Fraction(min(max(reply[0], 0), 1e300))
        if self.kind == "p-value":
            return lambda _, reply: int(reply[0] <= trial.delta)
        if self.kind == "prediction":
            return lambda _, reply: min(
                below[values.searchsorted(reply[0] - noise)]
                + 1
                - below[values.searchsorted(reply[1] + noise, "right")],
                Fraction(1),
            )
        if self.kind == "quantile":
            quantiles = law.quantiles(trial.parameter)
            return lambda _, reply: _misses(reply, quantiles[0] - noise, quantiles[-1] + noise)
        if self.target == "cdf":
            # At a jump, a band may pass anywhere between the two limits.
            cdf = np.array(below, dtype=float)
            return lambda samples, reply: _misses(
                reply,
                cdf[values.searchsorted(np.sort(samples[0]))] - 1e-6,
                cdf[values.searchsorted(np.sort(samples[0]), "right")] + 1e-6,
            )
        if self.target is None:
            truth = law.mean - sum(other.mean for other in trial.laws[1:])
        else:
            truth = np.array(self.target(*trial.laws), dtype=float)
            noise = noise + 1e-6 * abs(truth)
        return lambda _, reply: _misses(reply, truth - noise, truth + noise)


def _misses(reply: Reply, least: Any, greatest: Any) -> int:
    return int(np.count_nonzero((reply[1] < least) | (reply[0] > greatest)) > 0)


def _has_mean(law: Law, mean: float) -> bool:
    """As nearly as probabilities in floating point can."""
    exact = Fraction(str(mean))
    return abs(law.mean - exact) * 10**11 <= min(exact - law.support[0], law.support[-1] - exact)
