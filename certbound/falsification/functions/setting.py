"""A trial without its probabilities, so that many laws on the same values can be tried as the rows of an array."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from certbound.falsification.functions import equations
from certbound.falsification.functions.assumptions import screened
from certbound.falsification.functions.probes import Part, Probe
from certbound.falsification.outcomes import Array, log_orderings
from certbound.trusted.coverage.claims import Claim, Trial
from certbound.trusted.coverage.laws import Law, is_symmetric


@dataclass(frozen=True)
class Setting:
    """With two samples, a row of probabilities or counts holds those of the first, then those of the second."""

    claim: Claim
    supports: tuple[tuple[float, ...], ...]
    sizes: tuple[int, ...]
    delta: float
    parameter: float

    @classmethod
    def of(cls, claim: Claim, probe: Probe) -> Setting:
        return cls(claim, tuple(part.support for part in probe.parts), probe.sizes, probe.delta, probe.parameter)

    @cached_property
    def values(self) -> Array:
        return np.concatenate(self.supports).astype(float)

    @cached_property
    def spans(self) -> list[slice]:
        first = len(self.supports[0])
        return [slice(0, first), slice(first, len(self.values))][: len(self.supports)]

    @property
    def n(self) -> int:
        return sum(self.sizes)

    @property
    def level(self) -> float:
        """What the expected loss may not exceed."""
        return 1.0 if self.claim.kind == "e-value" else self.delta

    @property
    def allowed(self) -> float:
        return self.claim.allowed(self.delta)

    def normalised(self, weights: Array) -> Array:
        parts = [weights[..., span] for span in self.spans]
        return np.concatenate([part / part.sum(axis=-1, keepdims=True) for part in parts], axis=-1)

    def projected(self, laws: Array) -> Array:
        """Onto the assumptions that are equations."""
        if not equations.equalities(conditions := self.claim.scope.assumptions):
            return laws
        return np.hstack([equations.projected(conditions, self.values[span], laws[:, span]) for span in self.spans])

    def admitted(self, laws: Array) -> Array:
        """Which rows of `laws` seem to be in the claim's scope."""
        passed: Any = np.isfinite(laws).all(axis=1) & (laws >= 0).all(axis=1)
        if conditions := self.claim.scope.assumptions:
            for span in self.spans:
                passed &= screened(conditions, self.values[span], laws[:, span])
                passed &= (laws[:, span] > 1e-10).sum(axis=1) >= equations.fewest_values(conditions)
        if self.claim.kind in ("p-value", "e-value"):
            gaps = self.values - self.parameter
            passed &= abs(laws @ gaps) <= 5e-12 * min(-gaps[0], gaps[-1])
            # Rounding must not break the ties between distances that a test of symmetry counts on.
            passed &= is_symmetric not in conditions or (gaps == -gaps[::-1]).all()
        return passed

    def log_orderings(self, counts: Array) -> Array:
        return np.sum([log_orderings(counts[:, span]) for span in self.spans], axis=0)

    def drawn(self, rng: np.random.Generator, laws: Array) -> Array:
        """The counts of a sample from each row of `laws`."""
        return np.hstack([rng.multinomial(n, laws[:, span]) for n, span in zip(self.sizes, self.spans, strict=True)])

    def laws(self, probs: Array) -> tuple[Law, ...]:
        """Without the values that have no mass."""
        kept = [(self.values[span][probs[span] > 0], probs[span][probs[span] > 0]) for span in self.spans]
        return tuple(Law(tuple(support.tolist()), tuple(masses.tolist())) for support, masses in kept)

    def trial(self, probs: Array) -> Trial:
        laws, conditions = self.laws(probs), self.claim.scope.assumptions
        if equations.equalities(conditions):
            mean = Fraction(str(self.parameter)) if self.claim.kind in ("p-value", "e-value") else None
            laws = tuple(equations.exactly_meeting(conditions, law, mean) for law in laws)
        return Trial(laws, self.sizes, self.delta, self.parameter)

    def probe(self, probs: Array, counts: Array) -> Probe:
        parts = [
            Part(law.support, tuple(counts[span][probs[span] > 0].tolist()), law.probs)
            for law, span in zip(self.laws(probs), self.spans, strict=True)
        ]
        return Probe(tuple(parts), self.delta, self.parameter)
