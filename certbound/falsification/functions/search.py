"""Look for a law on which a function fails: follow suspicious samples, guess laws, and exhaust a proportion."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from math import exp, inf
from random import Random

from certbound.falsification.functions.attempts import Attempts
from certbound.falsification.functions.confirming import Finding
from certbound.falsification.functions.guesses import FEW_VALUES, Guesser
from certbound.falsification.functions.leads import Lead
from certbound.falsification.functions.probes import Probe, Prober
from certbound.falsification.functions.proportions import Exhauster
from certbound.falsification.functions.space import MOST_ATOMS, clamp
from certbound.falsification.functions.subject import Subject
from certbound.falsification.functions.user_bound import TESTS
from certbound.falsification.report import level_group

_SECONDS_PER_PROBE = 7e-5
_QUICK_CALL = 2e-3


class Search:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.attempts = subject, Attempts(subject)
        self.random = Random(int(subject.rng.integers(2**63)))
        self.prober = Prober(subject.space, self.random, subject.kind.samples)
        spread = 0.5 if subject.kind.atoms == MOST_ATOMS else 0.05
        self.guesser = Guesser(self.prober, subject.bound.side, spread, is_test=subject.claim.kind in TESTS)
        is_plain = subject.claim.target is None and not subject.space.assumptions
        self.exhauster = Exhauster(self.attempts) if subject.claim.kind == "proportion" and is_plain else None
        self._probes = self._calls_following = 0
        self._records: dict[int, Lead] = {}
        self._waiting: list[Lead] = []
        self._stream = self.stream()

    @property
    def guessing(self) -> float:
        """One call says little about a function that depends on order or chance, or about laws with no range."""
        subject = self.subject
        is_free = subject.space.assumptions or not subject.space.is_bounded
        return max(subject.kind.guessing, 0.75 if is_free else 0.2 if subject.behaviour else 0)

    def find(self) -> Finding:
        """Runs until it has a refutation; the budget ends it otherwise. Each way of looking gets its share of time."""
        budget, spent = self.subject.budget, dict[Callable[[], Finding | None], float]()
        finding = self.pursue(self.best(self.opening())) if self._is_quick or not self.exhauster else None
        while not finding:
            shares = {self._follow: 1 - self.guessing, self._guess: self.guessing}
            if self.exhauster and not self.exhauster.is_finished:
                shares[self.exhauster.step] = 2 if self._is_quick else 20
            way = min((way for way in shares if shares[way]), key=lambda way: spent.get(way, 0) / shares[way])
            started = budget.elapsed
            finding = self.attempts.confirmer.reconsidered() or way()
            budget.spend(1e-5)
            spent[way] = spent.get(way, 0) + budget.elapsed - started
        return finding

    def survey(self) -> Finding | None:
        """Try the closest probe at each level, to learn how near the function comes to failing."""
        leads = sorted(self._records.values(), key=lambda lead: -lead.suspicion)
        return next(filter(None, map(self._attempt, leads)), None)

    def best(self, probes: Iterable[Probe]) -> Lead:
        """The first suspicious probe, or else the one that comes closest."""
        leads = []
        for probe in probes:
            leads.append(self._examine(probe))
            if leads[-1].suspicion > 0:
                break
        return max(leads, key=lambda lead: lead.suspicion)

    def climb(self, lead: Lead, steps: int) -> Lead:
        for _ in range(steps):
            probe = self.prober.changed(lead.probe)
            if probe != lead.probe and self.can_afford(probe.n):
                lead = max(self._examine(probe), lead, key=lambda other: other.suspicion)
        return lead

    def pursue(self, lead: Lead, *, draft: bool = False) -> Finding | None:
        return self._attempt(lead, draft=draft) if lead.suspicion > 0 else None

    def stream(self) -> Iterator[Probe]:
        sweep = self.prober.sweep(self.subject.bound.side)
        while True:
            probe = (self.random.random() < 0.3 and next(sweep, None)) or self.prober.fresh()
            if self.can_afford(probe.n):
                yield probe

    def can_afford(self, n: int, calls: int = 1) -> bool:
        """Always for quick calls, and for slow ones so rarely that each size gets a like share of the time."""
        subject = self.subject
        subject.budget.spend(1e-6)
        usual = max(_QUICK_CALL / calls**0.5, 2 * subject.seconds_per_call(self._fewest_rows))
        seconds = subject.seconds_per_call(n)
        return self.random.random() * seconds <= usual and seconds <= max(usual, subject.budget.remaining / 4 / calls)

    @property
    def _fewest_rows(self) -> int:
        return self.subject.space.n[0] * self.subject.kind.samples

    @property
    def _is_quick(self) -> bool:
        return self.subject.seconds_per_call(self._fewest_rows) < _QUICK_CALL

    def _follow(self) -> Finding | None:
        """Probe a batch of samples, and try the law behind a suspicious one."""
        subject, random, calls = self.subject, self.random, self.subject.calls
        lead = self.best(islice(self._stream, random.choice((4, 20, 80)) if self._is_quick else 4))
        if lead.suspicion <= 0 and random.random() < 0.25:
            # The closest probe of a batch nearly always has a large delta, so the other levels get turns too.
            lead = random.choice(list(self._records.values()))
        lead = self.climb(lead, random.choice((0, 0, 0, 10, 40)))
        if 0 < lead.suspicion < 0.01:
            # A slight excess takes many calls to confirm, so it pays to widen it first.
            lead = self.climb(lead, min(300, subject.affordable_calls(lead.probe.n, 1 / 20)))
        subject.behaviour_at(subject.samples_of(lead.probe), lead.probe.delta, lead.probe.parameter)
        if lead.suspicion > 0:
            self._waiting = sorted([*self._waiting, lead], key=lambda other: other.suspicion)[-30:]
        finding = None
        # A valid bound can look suspicious everywhere, so attempts may not crowd out the probes.
        if self._waiting and self._calls_following < 4 * self._probes + 100:
            lead = lead if lead.suspicion > 0 and random.random() < 0.6 else self._waiting[-1]
            if subject.behaviour and random.random() < 0.4:
                # Few laws can be sampled, so the likely ones are tried often.
                lead = self.best(self.prober.usual() for _ in range(8))
            self._waiting = [other for other in self._waiting if other is not lead]
            finding = self._attempt(lead)
        self._calls_following += subject.calls - calls
        return finding

    def _guess(self) -> Finding | None:
        """Try a fresh law, a change to one that came close, or the law behind a sample that did."""
        random = self.random
        closest = [near for near in self.attempts.closest.values() if near.ratio > 0]
        if self._records and self.subject.kind.guessing < 1 and random.random() < 0.15:
            return self._attempt(random.choice(list(self._records.values())))
        if closest and random.random() < 0.5:
            guess = random.choices(closest, [near.ratio**2 + 1e-3 for near in closest])[0].probe
            for _ in range(random.choice((1, 1, 2, 3))):
                changed = self.prober.changed(guess)
                is_continuous = guess.atoms > FEW_VALUES and changed.sizes == guess.sizes
                guess = changed._replace(parts=guess.parts) if is_continuous else changed
        else:
            guess = self.guesser.fresh()
        return self.attempts.at(self.guesser.fitted(guess)) if self.can_afford(guess.n, 50) else None

    def _attempt(self, lead: Lead, *, draft: bool = False) -> Finding | None:
        if lead.guess is None:
            return None
        guess = lead.guess(1e-9 if self.random.random() < 0.7 else 1)
        depth = 1e-4 * exp(clamp(lead.suspicion, (-100, 0)))
        return self.attempts.at(guess, depth=depth, draft=draft)

    def _examine(self, probe: Probe) -> Lead:
        subject = self.subject
        self._probes += 1
        subject.budget.spend(_SECONDS_PER_PROBE * (8 if subject.claim.target or len(probe.parts) > 1 else 1))
        lead = subject.kind.lead(subject.claim, self.prober.space, probe, subject.on(probe))
        level = level_group(lead.probe.delta)
        # A further value must earn its place, as the records are shown.
        self._records[level] = max(
            self._records.get(level, Lead(-inf, probe)),
            lead,
            key=lambda other: other.suspicion - other.probe.atoms / 100,
        )
        return lead

    def opening(self) -> Iterator[Probe]:
        """Nearly constant samples of doubling size. They catch the commonest faults, and time the function."""
        space, side = self.subject.space, self.subject.bound.side
        n, delta = space.n[0], clamp(0.05, space.delta)
        yield self.prober.on_the_ends(n, 0, delta)
        while self.subject.affordable_calls(n * self.subject.kind.samples, 1 / 20) or n == space.n[0]:
            yield self.prober.on_the_ends(n, n - 1 if side == "upper" else 1, delta)
            yield self.prober.on_the_ends(n, n if side == "lower" else 0, delta)
            if n == space.n[1]:
                return
            n = min(2 * n, space.n[1])
