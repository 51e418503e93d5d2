"""The function under attack, as the search calls it: timed, counted, and watched for order and chance."""

from enum import IntEnum
from math import inf

import numpy as np

from certbound.falsification.budget import Budget, counted_seconds
from certbound.falsification.functions.kinds import Kind
from certbound.falsification.functions.probes import Probe
from certbound.falsification.functions.setting import Setting
from certbound.falsification.functions.space import Space
from certbound.falsification.functions.user_bound import TESTS, BoundError, UserBound
from certbound.falsification.outcomes import Array
from certbound.trusted.coverage.claims import Claim, Reply, Samples

# A slow interval for a proportion still gets this many calls by default, as faults appear only from n = 30 or so.
_FEWEST_CALLS, _LONGEST_DEFAULT = 4000, 120


class Behaviour(IntEnum):
    """What the value depends on: the counts of each value, their order too, or chance too."""

    SYMMETRIC = 0
    ORDERED = 1
    RANDOM = 2


class Subject:
    def __init__(self, bound: UserBound, kind: Kind, claim: Claim, space: Space, budget: Budget, seed: int) -> None:
        self.bound, self.kind, self.claim, self.space, self.budget, self.seed = bound, kind, claim, space, budget, seed
        # A child stream, so that it differs from a generator inside the function that has the same seed.
        self.rng = np.random.default_rng(seed).spawn(1)[0]
        self.least_behaviour = Behaviour.ORDERED if claim.kind == "sequence" else Behaviour.SYMMETRIC
        self.behaviour = self.least_behaviour
        self.calls = 0
        self.sizes: set[int] = set()
        self.running: int | None = None  # the n of a call that has not returned
        self._seconds: dict[int, float] = {}

    def __call__(self, samples: Samples, delta: float, parameter: float) -> Reply:
        started, self.running = self.budget.elapsed, sum(map(len, samples))
        octave = self.running.bit_length()
        try:
            reply = self.bound(samples, delta, parameter)
        except BoundError as error:
            raise self._smallest(error, parameter) from error.__cause__
        if not self.budget.is_counted:
            # A pause of the machine must not look like a slow function, so the estimate rises slowly and falls at once.
            self._seconds[octave] = min(self.budget.elapsed - started, 1.5 * self._seconds.get(octave, inf))
        elif octave not in self._seconds:
            self._seconds[octave] = counted_seconds(lambda: self.bound(samples, delta, parameter)) + 4e-8 * self.running
        self.running = None
        self.tick(samples)
        return reply

    def tick(self, samples: Samples) -> None:
        """Account for a call that has returned."""
        self.calls += 1
        self.sizes.update(map(len, samples))
        self.budget.spend(self._seconds_in_all(sum(map(len, samples))) if self.budget.is_counted else 0)

    def on(self, probe: Probe) -> Reply:
        reply = self(self.samples_of(probe), probe.delta, probe.parameter)
        return self.kind.condensed(reply, np.array(probe.parts[0].counts))

    def samples_of(self, probe: Probe) -> Samples:
        return [self._shuffled(part.support, part.counts) for part in probe.parts]

    def samples(self, setting: Setting, counts: Array) -> Samples:
        return [self._shuffled(setting.values[span], counts[span]) for span in setting.spans]

    def seconds_per_call(self, n: int) -> float:
        """As measured near this n, or extrapolated from below as if the function took quadratic time."""
        octave = n.bit_length()
        if octave in self._seconds:
            return self._seconds[octave]
        known = max((other for other in self._seconds if other < octave), default=None)
        return min(self._seconds.values(), default=0) if known is None else self._seconds[known] * 4 ** (octave - known)

    def allowance(self, n: int) -> float:
        """The seconds that a slow function is owed when no budget was given."""
        is_owed = self.budget.is_default and self.claim.kind == "proportion"
        return min(_FEWEST_CALLS * self.seconds_per_call(n), _LONGEST_DEFAULT) if is_owed else 0

    def affordable_calls(self, n: int, share: float) -> int:
        """How many calls fit in this share of the remaining time."""
        return int(share * self.budget.remaining / self._seconds_in_all(n))

    def behaviour_at(self, samples: Samples, delta: float, parameter: float) -> Behaviour:
        """What a shuffle and a repeat show at one sample."""
        reply, shuffled = self(samples, delta, parameter), [self.rng.permutation(sample) for sample in samples]
        if not self.least_behaviour and self._agree(reply, self(shuffled, delta, parameter)):
            return Behaviour.SYMMETRIC
        seen = Behaviour.ORDERED if self._agree(reply, self(samples, delta, parameter)) else Behaviour.RANDOM
        self.behaviour = max(self.behaviour, seen)
        return seen

    def _seconds_in_all(self, n: int) -> float:
        """With the making of the sample."""
        return self.seconds_per_call(n) + 3e-5 + 2e-8 * n

    def _shuffled(self, support: Array | tuple[float, ...], counts: Array | tuple[int, ...]) -> Array:
        x = np.array(support, dtype=float).repeat(counts)
        self.rng.shuffle(x)
        return x

    def _agree(self, first: Reply, second: Reply) -> bool:
        absolute = 1e-12 if self.claim.kind in TESTS else self.space.tolerance / 2
        relative = 5e-8 if self.claim.target or self.claim.kind in TESTS else 0
        pairs = zip(first, second, strict=True)
        return all(
            np.all((a == b) | (abs(a - b) <= absolute + relative * np.minimum(abs(a), abs(b)))) for a, b in pairs
        )

    def _smallest(self, error: BoundError, parameter: float) -> BoundError:
        """The same complaint about as short a part of the first sample as halving finds."""
        step = len(error.x) // 2
        with self.budget.portion(self.budget.remaining / 4):
            while step:
                try:
                    for part in (error.x[step:], error.x[:-step]):
                        if len(part) >= self.space.n[0]:
                            self.budget.call(self.bound, [part, *error.samples[1:]], error.delta, parameter)
                    step //= 2
                except BoundError as smaller:
                    error = smaller
        return error
