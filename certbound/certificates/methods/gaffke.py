"""The search for Gaffke's bound: the least m with P(E₀(1 − m) + Σ Eᵢ·shareᵢ·(xᵢ − m) > 0) ≤ delta."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist
from typing import Any

import numpy as np

from certbound.certificates.methods import gaffke_series, gaffke_tail
from certbound.certificates.methods.gaffke_series import FEW_VALUES
from certbound.certificates.methods.gaffke_tail import WORST_TOLERANCE, Batch
from certbound.certificates.methods.method import (
    NO_LIMIT,
    Effort,
    Method,
    Proposal,
    fewer_cells,
    fewer_weighted,
    least_where,
    log_of,
)
from certbound.trusted.certificates.histogram import FINE_LEVELS, Array
from certbound.trusted.certificates.products import ROUNDOFF
from certbound.trusted.certificates.sample import Sample
from certbound.trusted.certificates.theorems import rounding

BATCH_CELLS, MANY_VALUES = 2**14, 400
# Beyond this the limit is within rounding of 1.
LARGEST_V = 33.0
# Nearer to 1 the search does not converge, and a limit for this delta holds there too.
_LARGEST_DELTA = Fraction(999, 1000)
_STRETCHES = np.arange(48) / 48


@dataclass(frozen=True)
class _Problem:
    """A sample on its final grid, and the `shift` that takes back what the grid added."""

    sample: Sample
    shift: float
    witness: dict[str, Any]


def propose(samples: Sequence[Sample], delta: Fraction, effort: Effort) -> list[Proposal]:
    delta = min(delta, _LARGEST_DELTA)
    problems = [_problem(sample, delta, effort) for sample in samples]
    proposals, few_values = [NO_LIMIT] * len(samples), FEW_VALUES * (len(samples) <= 2)
    for places in _batches(problems):
        shifted = bool(problems[places[0]].shift)
        log_delta = log_of(delta) + math.log1p(-effort.margin) + math.log1p(-shifted / effort.one_in)
        # With few values, arrays pay once there are several samples.
        quick = [at for at in places if (k := len(problems[at].sample.values)) > MANY_VALUES or k <= few_values]
        found = {place: own for place in quick if (own := _by_series(problems[place], log_delta, effort))}
        if rest := [place for place in places if place not in found]:
            with np.errstate(all="ignore"):
                found |= zip(rest, _Search([problems[place] for place in rest], log_delta, effort).run(), strict=True)
        for place, (m, witness) in found.items():
            if m < 1:
                proposals[place] = Proposal(
                    Fraction(m) + problems[place].sample.error, problems[place].witness | witness
                )
    return proposals


def _by_series(problem: _Problem, log_delta: float, effort: Effort) -> tuple[float, dict[str, Any]] | None:
    sample = problem.sample
    if sample.shares is not None or effort != Effort(digits=effort.digits):
        return None
    margin = _tolerance(sample, log_delta) + 100 * ROUNDOFF * sample.n
    if (found := gaffke_series.limit(sample, log_delta, margin)) is None:
        return None
    m, tilt, step, nodes = found
    grain = 2.0 ** (math.frexp(margin / sample.n * (1 - m))[1] - 4)
    return math.ceil((m - problem.shift) / grain + 1) * grain, {
        "tilt": _short(tilt),
        "step": _short(step),
        "nodes": nodes,
    }


def _problem(sample: Sample, delta: Fraction, effort: Effort) -> _Problem:
    sample, grid = fewer_cells(sample, effort.cell_bits)
    by_size = sample.shares is not None and not sample.share_width
    if by_size or sample.width <= 1 / FINE_LEVELS:
        return _Problem(sample, 0.0, {})
    most, added = rounding(sample, sample.gaps(float(sample.mean - sample.error)), sample.mean)
    # A weighted gap's rounding moves a little with m, which is not known yet.
    q = min(max(float(1 - added / most) + bool(sample.share_width) * 2 / math.sqrt(sample.n), 1e-300), 1 - 2.0**-50)
    level = -log_of(delta / effort.one_in) / (sample.n + 1) * (1 + 1e-6 + effort.margin)
    p = least_where(lambda p: q * math.log(q / p) + (1 - q) * math.log((1 - q) / (1 - p)) >= level, q, 1.0)
    shift = float(most) * (1 - p) - 2.0**-48
    if not 0 < shift < (1 - sample.mean) / 8:
        return _Problem(sample, 0.0, dict(grid))
    return _Problem(sample, shift, {**grid, "shift": shift, "one_in": effort.one_in})


def _batches(problems: list[_Problem]) -> Iterator[list[int]]:
    """The places of samples that are alike in kind and nearly so in length."""
    alike: dict[tuple[bool, bool, int], list[int]] = {}
    for place, problem in enumerate(problems):
        length = len(problem.sample.values)
        alike.setdefault((problem.sample.shares is None, not problem.shift, length.bit_length()), []).append(place)
    for (_, _, bits), places in alike.items():
        size = max(1, BATCH_CELLS >> bits)
        yield from (places[start : start + size] for start in range(0, len(places), size))


class _Search:
    """Newton's method in v = −log(1 − m), where log K is nearly a straight line, within a bracket for each row."""

    def __init__(self, problems: list[_Problem], log_delta: float, effort: Effort) -> None:
        first_try = effort == Effort(digits=effort.digits)
        self.batch, self.log_delta = _batch(problems, first_try), log_delta
        self.shifts = np.array([problem.shift for problem in problems])
        self.n = np.array([float(problem.sample.n) for problem in problems])
        self.tolerance = np.array([effort.tolerance or _tolerance(problem.sample, log_delta) for problem in problems])
        self.thorough = effort.tolerance is not None
        # Far from 1 a step's error is negligible, but not with unequal shares or few rows, or after a failure.
        self.extrapolates = (self.n >= 30) & (problems[0].sample.shares is None and first_try)
        self.margin = self.tolerance + 100 * ROUNDOFF * (self.n + 16)

    def run(self) -> list[tuple[float, dict[str, Any]]]:
        product, close = gaffke_tail.product_limit(self.batch, self.log_delta, self.tolerance)
        self.best = product + self.margin / self.batch.total(self.batch.shares * np.ones_like(self.batch.drops))
        self.best = np.maximum(self.best, product + 64 * ROUNDOFF)
        self.contours = np.zeros((len(product), 3))
        if len(rows := np.flatnonzero(~close)):
            self._refine(rows, *self._roughly(rows))
        # Dropping the digits that do not matter makes the result the same on machines whose logarithms differ.
        room = np.exp(-self.best)
        grain = np.exp2(np.floor(np.log2(self.margin / self.n * room)) - 3)
        limits = np.ceil((-np.expm1(-self.best) - self.shifts) / grain + 1) * grain
        limits = np.where(self.best < LARGEST_V, np.maximum(limits + 4 * ROUNDOFF * (room < 0.5), 2.0**-70), 1.0)
        return [
            (m, {"tilt": _short(tilt), "step": _short(step), "nodes": int(nodes)} if nodes else {"nodes": 0})
            for m, (tilt, step, nodes) in zip(limits.tolist(), self.contours.tolist(), strict=True)
        ]

    def _roughly(self, rows: Array) -> tuple[Array, Array]:
        """The v and the tilt by the saddle-point approximation, starting from normal theory."""
        batch = self.batch.rows(rows)
        mass = batch.total(batch.shares * np.ones_like(batch.drops))
        v = np.clip(np.log(mass / batch.total(batch.drops)), 0, LARGEST_V)
        spread, z = (
            np.sqrt(batch.total(np.square(batch.ratios(v)))),
            -NormalDist().inv_cdf(math.exp(max(self.log_delta, -700))),
        )
        tilt = np.minimum((z + math.sqrt(z * z + 4)) / 2 / spread, 0.6)
        v, high = v + z * spread / mass, np.minimum(self.best[rows], LARGEST_V)
        moving = np.ones(len(rows), bool)
        for _ in range(30):
            v = np.clip(v, 2.0**-60, high)
            at = gaffke_tail.saddle(batch, v, tilt)
            miss = at.log - self.log_delta
            v, tilt = np.where(moving, np.maximum(v - miss / at.slope, v / 4), v), np.where(moving, at.tilt, tilt)
            moving &= (np.abs(miss) > 0.4) & (v < high)
            if not moving.any():
                break
        return np.minimum(v, high), tilt

    def _refine(self, rows: Array, v: Array, tilt: Array) -> None:
        """Lower `best` wherever the trapezoid sum allows it."""
        refuted, last_v, last_log = np.zeros(len(rows)), v * np.nan, v * np.nan
        for _ in range(80):
            batch, tolerance, margin, n = self.batch.rows(rows), self.tolerance[rows], self.margin[rows], self.n[rows]
            at = gaffke_tail.saddle(batch, v, tilt)
            tail = gaffke_tail.trapezoid(batch, at, tolerance, self.thorough)
            margin = margin + 100 * ROUNDOFF * tail.nodes
            window = margin + np.minimum(tail.left_out, WORST_TOLERANCE)
            miss, smooth = tail.log - self.log_delta + window, self.extrapolates[rows] & (tail.left_out <= tolerance)
            # With equal shares, moving m by Δ multiplies the sum's term at s by (1 − Δs)ⁿ.
            secant = (tail.log - last_log) / (v - last_v)
            rough = np.where((secant < 0) & (np.abs(tail.log - last_log) > 4 * window), secant, at.slope)
            slope = np.where(smooth, -n * tail.moments[:, 0], rough)
            bend = np.where(smooth, n * (n - 1) * tail.moments[:, 1] - slope - slope * slope, 0)
            step = -miss / slope
            step -= np.clip(bend * step / (2 * slope), -0.5, 0.5) * step
            arrived = smooth & (np.abs(miss) ** 3 < 20 * tolerance)
            passes = miss <= window - margin / 2
            reached = np.where(arrived, v + step, v)
            better = (arrived | passes) & (reached < self.best[rows])
            self.best[rows[better]] = reached[better]
            self.contours[rows[better]] = np.column_stack([at.tilt, tail.step, tail.nodes])[better]
            refuted, high = np.where(passes, refuted, v), np.minimum(self.best[rows], LARGEST_V)
            going = ~arrived & ~(passes & (miss > -window)) & ((high - refuted) * -at.slope > margin)
            if not going.any():
                break
            last_v, last_log = v[going], tail.log[going]
            v = np.where((refuted < v + step) & (v + step < high), v + step, (refuted + high) / 2)
            rows, v, tilt, refuted = rows[going], v[going], at.tilt[going], refuted[going]


def _batch(problems: list[_Problem], abridge: bool) -> Batch:
    draws = [_draws(problem, abridge) for problem in problems]
    shape, is_weighted = (len(draws), 1 + max(len(own[2]) for own in draws)), problems[0].sample.shares is not None
    shares, drops, counts = np.ones(shape if is_weighted else (len(draws), 1)), np.ones(shape), np.zeros(shape)
    drops[:, 0], counts[:, 0] = 0, 1
    for row, (own_shares, own_drops, times) in enumerate(draws):
        columns = slice(1, 1 + len(times))
        shares[row, columns], drops[row, columns], counts[row, columns] = own_shares, own_drops, times
    return Batch(shares, drops, counts)


def _draws(problem: _Problem, abridge: bool) -> tuple[Array | float, Array, Array]:
    """The shares, drops and counts of one row of a batch."""
    sample, mean = problem.sample, float(problem.sample.mean)
    if sample.shares is None:
        values, counts = _abridged(sample) if abridge else (sample.values, sample.counts)
        return 1.0, 1 - values, counts
    shares = np.maximum(sample.shares - sample.share_width * (sample.values <= mean), 0)
    draws = shares, shares * (1 - sample.values) + problem.shift * (1 - shares), sample.counts
    return fewer_weighted(*draws, mean) if abridge else draws


def _abridged(sample: Sample) -> tuple[Array, Array]:
    """Many values as few, with the same mean and variance in each short stretch, and so nearly the same tail."""
    values, counts = sample.values, sample.counts
    if len(values) <= MANY_VALUES or values[-1] > 0.99:
        return values, counts
    cuts = np.searchsorted(values, values[0] + (values[-1] - values[0]) * _STRETCHES)
    starts = np.unique(np.append(cuts, (len(values) * _STRETCHES).astype(int)))
    weighted = values * counts
    masses, sums, squares = (np.add.reduceat(own, starts) for own in (counts, weighted, weighted * values))
    means = sums / masses
    deviations = np.sqrt(np.maximum(squares / masses - means * means, 0))
    return np.append(means - deviations, means + deviations), np.append(masses, masses) / 2


def _tolerance(sample: Sample, log_delta: float) -> float:
    """Digits cost little with few distinct values. Far out in the tail they move the limit less."""
    if len(sample.values) > FEW_VALUES and log_delta < -9:
        return WORST_TOLERANCE
    return (1e-9 if len(sample.values) <= FEW_VALUES else 3e-6 if len(sample.values) <= MANY_VALUES else 2e-5) * min(
        1.0, -2 * math.expm1(log_delta)
    )


def _short(number: float) -> float:
    return float(f"{number:.9g}") if number < 0.999 else number


GAFFKE = Method("Gaffke's bound", "Vlassis and Thomas (2026), arXiv 2607.08415", propose)
