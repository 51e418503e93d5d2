"""A numerical estimate of the edge, with the parameters fixed. Nothing here is trusted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from flint import arb, fmpq

from certbound.formula import Undecided, Undefined
from certbound.prover.search.sampling import Choice, Numbers, Sampler, allows, midpoint
from certbound.trusted.constants.problem import Locus, Problem
from certbound.trusted.formulas.balls import compute

_CLIMBING_STEPS = 160
_FURTHEST = 26  # in the sampler's logarithmic scale, and well short of where paths are probed
_ROOT_STEPS = 600
_FAILS = arb.neg_inf()


@dataclass(frozen=True, eq=False)
class Probe:
    """A point, and where it comes from. Coordinates that follow the unknown are computed afresh."""

    point: Numbers
    locus: Locus = field(default_factory=dict)
    choices: Sequence[Choice] = ()  # how the sampler arrived at a random point


class Estimate:
    """Keeps `edge`, the nearest value to `bad` at which the claims hold on all the probes seen, and `worst`."""

    def __init__(self, problem: Problem, bad: arb, good: arb, tolerance: arb) -> None:
        self.problem, self.good, self.tolerance = problem, good, tolerance
        self.edge = bad
        self.worst: Probe | None = None
        self.hopeless: list[Probe] = []  # the claims fail on these even at `good`
        self._gaps = [(claim.gap, claim.strict) for claim in problem.claims]
        self._coupled = [relation for relation in problem.ranges if problem.unknown in relation.free]

    def slack(self, probe: Probe, value: arb) -> arb:
        """Negative if a claim fails at the probe when the unknown has this value, and mostly continuous in it."""
        unknown = self.problem.unknown
        point = {**probe.point, unknown: fmpq(round(midpoint(value))) if unknown in self.problem.integers else value}
        try:
            moving = {name: compute(part, point) for name, part in probe.locus.items() if unknown in part.free}
            point.update(moving)
            if moving and not allows((r for r in self.problem.ranges if unknown not in r.free), point):
                return arb(1)
            excuses = [(-arb(compute(relation.gap, point)), relation.strict) for relation in self._coupled]
        except (Undecided, Undefined):
            return arb(1)
        try:
            gaps = [(arb(compute(gap, point)), strict) for gap, strict in self._gaps]
        except Undecided:
            return arb(0)
        except Undefined:
            gaps = [(_FAILS, False)]
        least = min(-self.tolerance if strict and gap == 0 else _sure(gap) for gap, strict in gaps)
        return max([least, *(_sure(excuse) for excuse, strict in excuses if strict or abs(excuse) > 0)])

    def failing(self, probes: Iterable[Probe], value: arb) -> list[Probe]:
        return [probe for probe in probes if self.slack(probe, value) < 0]

    def visit(self, probe: Probe) -> bool:
        """Whether the probe moved the edge."""
        low = self.slack(probe, self.edge)
        if not low < 0:
            return False
        if self.slack(probe, self.good) < 0:
            self.hopeless.append(probe)
            return False
        root = self._root(probe, low)
        if self.worst and abs(root - self.edge) <= 4 * self.tolerance * abs(root):
            return False
        self.edge, self.worst = root, probe
        return True

    def _root(self, probe: Probe, low: arb) -> arb:
        """Secant steps, with bisection whenever they leave the bracket or stall."""
        whole = self.problem.unknown in self.problem.integers
        bad, good = self.edge, self.good
        last, last_slack = bad, low
        guess = bad + (good - bad).sgn() * (abs(bad) + self.tolerance) / 2**20
        for step in range(_ROOT_STEPS):
            if whole or step % 5 == 4 or not (guess - bad) * (good - guess) > 0:
                guess = _between(bad, good, self.tolerance)
            guess = guess.mid().floor() if whole else guess.mid()
            if whole and guess in (bad, good):
                guess = bad + (good - bad).sgn()
                if guess == good:
                    break
            slack = self.slack(probe, guess)
            bad, good = (guess, good) if slack < 0 else (bad, guess)
            close = self.tolerance * (abs(guess) + self.tolerance)
            if abs(good - bad) < close:
                break
            change = slack * (guess - last) / (slack - last_slack)
            if abs(change) < close / 2:  # step just past the root, to close the bracket
                change = (guess - (bad + good) / 2).sgn() * close / 2
            last, last_slack, guess = guess, slack, guess - change
        return good

    def climb(self, source: Sampler) -> None:
        """Pattern search from the worst probe for a worse one."""
        axes = range(len(source.axes))
        moves = [{axis: side} for axis in axes for side in (1, -1)]
        moves += [{a: s, b: t} for a, b in combinations(axes, 2) for s in (1, -1) for t in (1, -1)]
        step = 0.5
        for _ in range(_CLIMBING_STEPS):
            if self.worst is None or step < 1e-14:
                return
            for place, move in enumerate(moves):
                choices = [
                    replace(choice, position=choice.position + step * move.get(axis, 0))
                    for axis, choice in enumerate(self.worst.choices)
                ]
                found = all(abs(choice.position) < _FURTHEST for choice in choices) and source.realize(choices)
                if found and self.visit(Probe({**self.worst.point, **found[0]}, choices=choices)):
                    moves.insert(0, moves.pop(place))
                    step = min(1.5 * step, 4) if place == 0 else step
                    break
            else:
                step /= 2.5


def _sure(ball: arb) -> arb:
    return ball.mid() if abs(ball) > 0 else arb(0)


def _between(a: arb, b: arb, smallest: arb) -> arb:
    """The middle on a logarithmic scale, which for close ends is the plain middle."""
    if a * b > 0 and abs(a - b) < abs(a).min(abs(b)):
        return (a + b) / 2
    return smallest**2 * (((a / smallest**2).asinh() + (b / smallest**2).asinh()) / 2).sinh()
