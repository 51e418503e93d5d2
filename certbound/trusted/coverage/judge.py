"""Every `refuted` for a function is made here. A search proposes a trial; the judge calls the function itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, inf, log, prod
from typing import Any, Literal

import numpy as np
from flint import arb
from numpy.typing import NDArray

from certbound.trusted.coverage.claims import Claim, Reply, Samples, Trial
from certbound.trusted.formulas.numbers import precision, to_ball
from certbound.trusted.formulas.rounding import lower_float

Places = Sequence[NDArray[Any]]  # for each sample, the place in the support of each of its rows

FALSE_ALARM = 5e-7
_STAKES = np.geomspace(1e-3, 0.95, 12)


@dataclass(frozen=True)
class Refutation:
    """The expected loss on `trial` is `at_least` this: a sum that `calls` repeats checked, or a confidence limit."""

    trial: Trial
    method: Literal["counts", "sequences", "sampled"]
    at_least: float
    calls: int


class Judge:
    """All its tests together refute a true claim with probability below FALSE_ALARM. `tick` may end one by raising."""

    def __init__(self, claim: Claim, seed: int, tick: Callable[[Samples], None]) -> None:
        self._claim, self._tick, self._tests = claim, tick, 0
        # A child stream, so that it differs from a generator inside the function that has the same seed.
        self._rng = np.random.default_rng(seed).spawn(2)[1]

    @property
    def evidence_needed(self) -> float:
        """Minus the log of the next test's share of FALSE_ALARM. The shares 1/(k(k + 1)) sum to 1."""
        return log((self._tests + 1) * (self._tests + 2) / FALSE_ALARM)

    def repeats_needed(self, total: float, delta: float) -> int:
        return max(ceil(self.evidence_needed / log(total / self._claim.allowed(delta))), 16)

    def by_sum(self, trial: Trial, outcomes: NDArray[Any], *, ordered: bool) -> Refutation | None:
        """Sum the loss over `outcomes`: rows of places if `ordered`, else of counts, one sample after the other.

        Were the claim true, an outcome drawn by its share of the sum, and shuffled anew unless `ordered`, would lose
        as much again with probability at most level / sum, whatever order or chance do. So enough repeats settle it.
        """
        rows = list({row.tobytes(): row.copy() for row in outcomes}.values())
        if not (self._claim.covers(trial) and all(_fits(trial, row, ordered) for row in rows)):
            return None
        loss = self._claim.loss(trial)
        losses = [loss(*self._call(trial, self._arranged(trial, row, ordered))) for row in rows]
        with precision(128):
            probs = [to_ball(prob) for law in trial.laws for prob in law.exact().probs]
            shares = [
                to_ball(Fraction(lost)) * _probability(trial, probs, row, ordered) if lost else arb(0)
                for row, lost in zip(rows, losses, strict=True)
            ]
            total = lower_float(sum(shares, arb(0)))
        if not total > self._claim.allowed(trial.delta):
            return None
        repeats, weights = self.repeats_needed(total, trial.delta), np.array([float(share) for share in shares])
        self._tests += 1
        for _ in range(repeats):
            drawn = self._rng.choice(len(rows), p=weights / weights.sum())
            if loss(*self._call(trial, self._arranged(trial, rows[drawn], ordered))) < losses[drawn] * (1 - 1e-7):
                return None
        return Refutation(trial, "sequences" if ordered else "counts", total, repeats)

    def by_sampling(self, trial: Trial, near: Places, go_on: Callable[[NDArray[Any]], bool]) -> Refutation | None:
        """Bet on fresh samples against the claim. Half are drawn with the weights `near` in place of the laws'.

        Each pays its loss times its likelihood ratio, so the payments average the expected loss. If that is at most
        the level, the capital is a supermartingale, and Ville's inequality bounds the chance that it gets large.
        """
        if not self._claim.covers(trial):
            return None
        loss, needed, level = self._claim.loss(trial), self.evidence_needed, self._claim.allowed(trial.delta)
        self._tests += 1
        laws = [[np.array(law.probs, dtype=float) for law in trial.laws], [weights / weights.sum() for weights in near]]
        payments: list[float] = []
        while go_on(np.array(payments)):
            for _ in range(max(16, len(payments) // 8)):
                counts = list(map(self._rng.multinomial, trial.sizes, laws[self._rng.integers(2)]))
                own, other = (sum(map(_log_likelihood, counts, probs)) for probs in laws)
                lost = loss(*self._call(trial, self._arranged(trial, np.concatenate(counts), ordered=False)))
                payments.append(lost * 2 * np.exp(own - np.logaddexp(own, other)))
            if _log_capital(payments, level) >= needed:
                limits = np.geomspace(level, np.mean(payments), 32)
                at_least = max(limit for limit in [level, *limits] if _log_capital(payments, limit) >= needed)
                return Refutation(trial, "sampled", float(at_least), len(payments))
        return None

    def _arranged(self, trial: Trial, row: NDArray[Any], ordered: bool) -> Places:
        places = _places(trial, row, ordered)
        return places if ordered else [self._rng.permutation(sample) for sample in places]

    def _call(self, trial: Trial, places: Places) -> tuple[Samples, Reply]:
        samples = [np.array(law.support, dtype=float)[sample] for law, sample in zip(trial.laws, places, strict=True)]
        reply = self._claim.function([sample.copy() for sample in samples], trial.delta, trial.parameter)
        self._tick([sample.copy() for sample in samples])
        return samples, reply


def _places(trial: Trial, row: NDArray[Any], ordered: bool) -> Places:
    cut = trial.sizes[0] if ordered else len(trial.laws[0].support)
    parts = [row[:cut], row[cut:]] if len(trial.laws) == 2 else [row]
    return parts if ordered else [np.arange(len(counts)).repeat(counts) for counts in parts]


def _fits(trial: Trial, row: NDArray[Any], ordered: bool) -> bool:
    if row.min() < 0 or tuple(map(len, places := _places(trial, row, ordered))) != trial.sizes:
        return False
    return all(sample.max() < len(law.support) for law, sample in zip(trial.laws, places, strict=True))


def _probability(trial: Trial, probs: list[arb], row: NDArray[Any], ordered: bool) -> arb:
    pairs = zip(trial.laws, _places(trial, row, ordered), strict=True)
    counts = [int(count) for law, sample in pairs for count in np.bincount(sample, minlength=len(law.support))]
    sequence = prod((prob**count for prob, count in zip(probs, counts, strict=True)), start=arb(1))
    return sequence if ordered else sequence * prod(map(arb.fac_ui, trial.sizes)) / prod(map(arb.fac_ui, counts))


def _log_likelihood(counts: NDArray[Any], probs: NDArray[Any]) -> float:
    seen = counts > 0
    return float(counts[seen] @ np.log(probs[seen])) if probs[seen].all() else -inf


def _log_capital(payments: list[float], level: float) -> float:
    capitals = np.log1p(_STAKES[:, None] * (np.array(payments) / level - 1)).sum(axis=1)
    return float(np.logaddexp.reduce(capitals)) - log(len(_STAKES))
