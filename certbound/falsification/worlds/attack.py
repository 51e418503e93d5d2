"""Attack a statement: Hypothesis draws worlds, a climb tightens the closest, and Hypothesis shrinks what fails."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np

from certbound.errors import InputError
from certbound.falsification.budget import Budget, OutOfTime
from certbound.falsification.outcomes import Array
from certbound.falsification.report import Report
from certbound.falsification.worlds.arithmetic import Floats
from certbound.falsification.worlds.counterexample import Counterexample, Findings
from certbound.falsification.worlds.evaluator import Evaluator
from certbound.falsification.worlds.genome import Genome
from certbound.falsification.worlds.tension import NEVER_FAILS, UNDEFINED, Tension, tension
from certbound.falsification.worlds.truth import decide
from certbound.falsification.worlds.world import World
from certbound.formula import Undecided, Undefined
from certbound.statements import Statement

_SIMPLE_VALUES = (1, 2, 0.5, 3, 0.05, 0.1)
_SIMPLE_TOTALS = (1, 3, 4, 5, 10, 20, 50, 100, 1000, 10_000)


class _Candidate(NamedTuple):
    genes: Array
    read: Array
    world: World
    tension: Tension


class _Attack:
    def __init__(self, statement: Statement, genome: Genome, budget: Budget, seed: int) -> None:
        self.statement, self.genome, self.budget = statement, genome, budget
        self.random, self.findings = Random(seed), Findings(statement)

    def find(self) -> _Candidate:
        """Runs until a world is confirmed; the budget ends it otherwise."""
        from certbound.falsification.worlds import examples

        while True:
            drawn = examples.draw(self.genome.size, 60, self.random.getrandbits(32))
            # The best of a few, not of all: the closest worlds are often equalities, which no step improves.
            for start in range(0, len(drawn), 20):
                batch = [self.express(self.genome.genes(data)) for data in drawn[start : start + 20]]
                batch.sort(key=lambda candidate: (candidate.tension.suspect, candidate.tension[:2]), reverse=True)
                loose = [candidate for candidate in batch if not candidate.tension.is_equality] or batch
                best = batch[0] if batch[0].tension.suspect else self._climb(loose[0])
                if best.tension.suspect and self.confirm(best.world):
                    return best

    def express(self, genes: Array) -> _Candidate:
        evaluator, read = self.budget.call(self.genome.express, genes)
        return _Candidate(genes, read, evaluator.world, self.measure(evaluator))

    def measure(self, evaluator: Evaluator) -> Tension:
        found = Tension(UNDEFINED, 0)
        with suppress(Undefined, Undecided):
            found = tension(self.statement, evaluator)
        self.findings.note(found, evaluator.world)
        return found

    def confirm(self, world: World) -> bool:
        outcome = self.budget.call(decide, self.statement, world)
        if outcome.violated:
            self.findings.witness = Counterexample(world, outcome)
        return bool(outcome.violated)

    def shrink(self, found: _Candidate) -> None:
        """Hypothesis shrinks a string that says how much of each gene to keep; nearly all of a random one keeps all."""
        from certbound.falsification.worlds import examples

        read = np.unique(found.read)
        genes = found.genes[read]
        forms = np.array(
            [0 * genes, np.round(genes), np.round(2 * genes) / 2, np.round(genes, 1), np.round(genes, 2), genes]
        )
        verdicts: dict[bytes, bool] = {}

        def simplified(data: bytes) -> Array:
            result = found.genes.copy()
            result[read] = forms[np.minimum(np.frombuffer(data, np.uint8), len(forms) - 1), np.arange(len(read))]
            return result

        def still_fails(data: bytes) -> bool:
            key = simplified(data).tobytes()
            with suppress(OutOfTime):
                if key not in verdicts:
                    verdicts[key] = self.express(simplified(data)).tension.suspect
            return verdicts.get(key, False)

        with self.budget.portion(0.6 * self.budget.remaining):
            data = examples.least(len(read), still_fails)
        if data is not None:
            self.confirm(self.express(simplified(data)).world)
        self._round_numbers()

    def _round_numbers(self) -> None:
        world = self._world
        sizes = range(self.genome.sizes[0], world.n)
        self._first_that_fails([replace(world, n=n) for n in sizes if n < 20 or n % 10 == 0])
        world, shares = self._world, np.divide(world.masses, sum(world.masses))
        masses = [np.maximum(np.round(shares * total), 1).astype(int) for total in _SIMPLE_TOTALS]
        for least in (1, 2, 3):
            masses.append(np.array([int(float(f"{mass:.1g}")) for mass in least * shares / shares.min()]))
        self._first_that_fails([replace(world, masses=option) for option in sorted(masses, key=sum)])
        for name, value in world.values.items():
            if isinstance(value, float | int):
                options = [*_SIMPLE_VALUES, *(float(f"{value:.{digits}g}") for digits in (1, 2)), value]
                world, options = self._world, options[: options.index(value)]
                self._first_that_fails([replace(world, values={**world.values, name: option}) for option in options])

    @property
    def _world(self) -> World:
        assert self.findings.witness
        return self.findings.witness.world

    def _first_that_fails(self, worlds: list[World]) -> None:
        for world in worlds:
            if self.budget.call(self.measure, Evaluator(world, Floats())).suspect and self.confirm(world):
                return

    def _climb(self, best: _Candidate) -> _Candidate:
        """Random steps, each repeated while it pays, until the distance to failing has stopped shrinking."""
        idle, step, milestone = 0, None, best.tension
        while idle < 2.5 * len(best.read) and not best.tension.suspect:
            step = self._step(best) if step is None else step
            genes = np.clip(np.round(best.genes + step, 3), 0, 1)
            candidate = best if (genes == best.genes).all() else self.express(genes)
            old, new = best.tension, candidate.tension
            is_better = new.suspect or (new[:2] > (old.tier, old.score + 1e-9) and not new.is_equality)
            if is_better or new[:2] == old[:2]:
                best = candidate
            step, idle = 2 * step if is_better else None, idle + 1
            if best.tension[:2] > (milestone.tier, 0.9 * milestone.score):
                idle, milestone = 0, best.tension
        return best

    def _step(self, start: _Candidate) -> Array:
        random, step = self.random, np.zeros(len(start.genes))
        for place in random.choices(start.read.tolist(), k=random.choice((1, 1, 1, 2, 3))):
            if random.random() < 0.55:
                step[place] = random.choice((-1, 1)) * 10 ** random.uniform(-2.3, -0.7)
            else:
                step[place] = random.choice((0, 1, random.random())) - start.genes[place]
        return step


def falsify_statement(statement: Statement, sizes: tuple[int, int] | None, budget: Budget, seed: int) -> Report:
    attack = _Attack(statement, Genome([statement], sizes), budget, seed)
    budget.run(lambda: attack.shrink(attack.find()))
    if not attack.findings.admitted:
        raise InputError(
            f"None of {attack.findings.tried:,} worlds met the hypotheses of {statement.id} and gave it a value. "
            "Check that they can all hold, or give a larger budget."
        )
    return attack.findings.report(budget.elapsed)


def check_examples(
    statements: Sequence[Statement], count: int = 50, seed: int = 0, *, exactly: bool = False
) -> list[Report]:
    """Test each statement on `count` worlds that Hypothesis draws, with no climbing and no clock.

    The worlds meet the hypotheses of all the statements, and terms that they share are computed once, so this suits
    the steps of one proof. With `exactly`, every world is decided in exact arithmetic, not only those that look bad.
    """
    from certbound.falsification.worlds import examples

    budget, genome = Budget.unlimited(), Genome(statements)
    attacks = [_Attack(statement, genome, budget, seed) for statement in statements]
    with np.errstate(all="ignore"):
        for data in examples.draw(genome.size, count, seed):
            genes = genome.genes(data)
            evaluator, read = genome.express(genes)
            for attack in attacks:
                if attack.findings.witness is None:
                    found = attack.measure(evaluator)
                    if (found.suspect or (exactly and found.tier >= NEVER_FAILS)) and attack.confirm(evaluator.world):
                        attack.shrink(_Candidate(genes, read, evaluator.world, found))
    return [attack.findings.report(budget.elapsed) for attack in attacks]
