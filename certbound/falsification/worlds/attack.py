"""Attack a statement: Hypothesis draws models, a climb tightens the closest, and what fails is shrunk."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any, NamedTuple

import numpy as np

from certbound import formula
from certbound.errors import InputError
from certbound.falsification.budget import Budget, OutOfTime
from certbound.falsification.report import Report
from certbound.falsification.worlds.counterexample import Counterexample, Findings
from certbound.falsification.worlds.decide import verdict
from certbound.falsification.worlds.estimator import Estimator
from certbound.falsification.worlds.genes import Draft, Gene, Genes, Source, at_random, simpler
from certbound.falsification.worlds.model import Model
from certbound.falsification.worlds.model_encoding import ModelEncoding
from certbound.falsification.worlds.problem import Problem
from certbound.falsification.worlds.violation_score import NEVER_FAILS, TOO_LARGE, Score, violation_score
from certbound.falsification.worlds.world import World
from certbound.falsification.worlds.world_encoding import WorldEncoding
from certbound.logic import TRUE, Term, var
from certbound.statements import Statement
from certbound.trusted.models.members import TooLarge

Encoding = WorldEncoding | ModelEncoding
_BATCH, _MOST_IDLE_STEPS, _MOST_EXACT_STEPS = 20, 80, 2**20
_ROUNDINGS_OFF_A_GRID = 2
_SECONDS_A_GENE, _SECONDS_A_MODEL, _SECONDS_IDLE, _EXACT_COST = 5e-6, 4e-4, 0.25, 10


class Candidate(NamedTuple):
    genes: dict[Gene, float]
    draft: Draft | None
    score: Score


class _Found(BaseException):
    """Not an Exception, which Hypothesis would take for a failing test."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate


def encoding_for(statements: Sequence[Statement[Any]], sizes: tuple[int, int] | None = None) -> Encoding:
    if len({statement.kind == "general" for statement in statements}) > 1:
        raise InputError("General statements and those about one sample share no models. Test each kind by itself.")
    if statements and statements[0].kind == "general":
        return ModelEncoding([Problem.of(statement) for statement in statements], sizes)
    return WorldEncoding(statements, sizes)


def drafted(encoding: Encoding, genes: Genes) -> tuple[dict[Gene, float], Draft | None]:
    with suppress(TooLarge), np.errstate(all="ignore"):
        return genes.read, encoding.express(genes)
    return genes.read, None


class Attack:
    def __init__(self, problem: Problem, encoding: Encoding, budget: Budget, seed: int) -> None:
        self.problem, self.encoding, self.budget = problem, encoding, budget
        self.random, self.findings = Random(seed), Findings()
        self.source, self._last_work, self._wants_small = at_random(self.random), 0.0, False

    def drawn_by_hypothesis(self, consider: Callable[[Candidate], None]) -> None:
        from certbound.falsification.worlds import examples

        drafts = examples.models(lambda genes: drafted(self.encoding, genes))
        examples.visit(drafts, lambda each: consider(self.measure(*each)), _BATCH, self.random.getrandbits(32))

    def drawn_plainly(self, consider: Callable[[Candidate], None]) -> None:
        """Every other model of the first batch is a simple one."""
        is_first, source = not self.findings.tried, self._small if self._wants_small else self.source
        for step in range(_BATCH):
            consider(self.express({}, self._simple if is_first and step % 2 == 0 else source))

    def _simple(self, gene: Gene) -> float:
        return self.source(gene) * (1 if gene.is_number else 0.4)

    def _small(self, gene: Gene) -> float:
        """Sets of two, and two steps, the fewest in which a draw can depend on another."""
        return self.source(gene) * (0.68 if gene.name in ("n", "size", "steps", "horizon") else 1)

    def find(self, draw: Callable[[Callable[[Candidate], None]], None]) -> Candidate:
        """Runs until a model is confirmed; the budget ends it otherwise."""
        batch: list[Candidate] = []

        def consider(candidate: Candidate) -> None:
            if not candidate.score.suspect:
                batch.append(candidate)
                return
            # Exact arithmetic is slow on large samples.
            small = self._simplest(candidate, [gene for gene in candidate.genes if gene.name == "n"])
            for each in [small, candidate][: 1 + (small is not candidate)]:
                if self.confirm(each):
                    raise _Found(each)

        spent = {False: 0.0, True: 0.0}
        try:
            while True:
                # Small Models get half of the time: most slips show in them, at a tenth of the cost.
                self._wants_small = isinstance(self.encoding, ModelEncoding) and spent[True] < spent[False]
                started = self.budget.elapsed
                batch.clear()
                draw(consider)
                draw = self.drawn_plainly  # Hypothesis takes longer to draw a model than it takes to try one
                # The best of a few, not of all: the closest models are often equalities, which no step improves.
                if loose := [candidate for candidate in batch if not candidate.score.is_equality] or batch:
                    consider(self._climb(max(loose, key=lambda candidate: candidate.score[:2])))
                spent[self._wants_small] += self.budget.elapsed - started
        except _Found as found:
            return found.candidate

    def express(self, given: dict[Gene, float], source: Source) -> Candidate:
        return self.measure(*drafted(self.encoding, Genes(source, given)))

    def measure(self, genes: dict[Gene, float], draft: Draft | None) -> Candidate:
        score = violation_score(self.problem, draft.evaluator) if draft else Score(TOO_LARGE)
        self.findings.note(score, draft.extent if draft else {})
        self._pay(_SECONDS_A_MODEL + _SECONDS_A_GENE * len(genes))
        return Candidate(genes, draft, score)

    def _score(self, evaluator: Estimator) -> Score:
        score = violation_score(self.problem, evaluator)
        self._pay()
        return score

    def _pay(self, overhead: float = 0) -> None:
        effort = self.encoding.effort
        self._last_work, effort.work = effort.work, 0
        self.budget.spend(self._last_work + overhead)

    def confirm(self, candidate: Candidate, *, only_suspects: bool = True) -> bool:
        assert candidate.draft
        with suppress(TooLarge):
            models = candidate.draft.exact(lambda each: self._score(each).suspect or not only_suspects)
            # Such a premise was met only on a grid. If it fails off the grid, finer rounding will not mend it.
            most = _ROUNDINGS_OFF_A_GRID if self.problem.has_premise_on_all_numbers else None
            return any(map(self._is_violated, islice(models, most)))
        return False

    def _is_violated(self, model: World | Model) -> bool:
        finding = self.budget.call(verdict, self.problem, model, _MOST_EXACT_STEPS, cost=_EXACT_COST * self._last_work)
        if finding.violated:
            self.findings.witness = Counterexample(self.problem, model, finding)
        return bool(finding.violated)

    def _simplest(self, found: Candidate, genes: Sequence[Gene]) -> Candidate:
        """Makes each gene in turn as simple as it can be while the model still seems to fail."""
        with self.budget.portion(0.6 * self.budget.remaining):
            for gene in genes:
                options = simpler(gene, found.genes[gene]) if gene in found.genes else []
                tries = (self.express(found.genes | {gene: value}, lambda _: 0) for value in options)
                found = next((each for each in tries if each.score.suspect), found)
        return found

    def shrink(self, found: Candidate) -> None:
        """Fewer points and members first, then rounder numbers."""
        if (least := self._simplest(found, sorted(found.genes, key=lambda gene: gene.is_number) * 2)) is not found:
            self.confirm(least)
        assert self.findings.witness
        self.encoding.rounder(
            self.findings.witness.world,
            lambda evaluator, model: self._score(evaluator).suspect and self._is_violated(model),
        )

    def _climb(self, best: Candidate) -> Candidate:
        """Random steps, each repeated while it pays, until the distance to failing has stopped shrinking."""
        idle, step, milestone = 0, None, best.score
        end = self.budget.elapsed + _SECONDS_IDLE  # on a costly model, the idle steps would take the whole budget
        while (
            idle < min(2.5 * len(best.genes), _MOST_IDLE_STEPS) and not best.score.suspect and self.budget.elapsed < end
        ):
            step = step or self._step(best.genes)
            moved = {gene: min(max(round(best.genes.get(gene, 0) + by, 3), 0), 1) for gene, by in step.items()}
            is_new = any(best.genes.get(gene) != value for gene, value in moved.items())
            candidate = self.express(best.genes | moved, self.source) if is_new else best
            old, new = best.score, candidate.score
            is_better = new.suspect or (new[:2] > (old.tier, old.closeness + 1e-9) and not new.is_equality)
            if is_better or new[:2] == old[:2]:
                best = candidate
            step, idle = {gene: 2 * by for gene, by in step.items()} if is_better else None, idle + 1
            if best.score[:2] > (milestone.tier, 0.9 * milestone.closeness):
                idle, milestone, end = 0, best.score, self.budget.elapsed + _SECONDS_IDLE
        return best

    def _step(self, genes: dict[Gene, float]) -> dict[Gene, float]:
        random, step = self.random, {}
        # A large table must not take all the steps.
        sizes = Counter(gene.name for gene in genes)
        for gene in random.choices(
            list(genes), [sizes[gene.name] ** -0.5 for gene in genes], k=random.choice((1, 1, 1, 2, 3))
        ):
            if random.random() < 0.55:
                step[gene] = random.choice((-1, 1)) * 10 ** random.uniform(-2.3, -0.7)
            else:
                step[gene] = random.choice((0, 1, random.random())) - genes[gene]
        return step


def falsify_statement(
    statement: Statement[Any],
    sizes: tuple[int, int] | None,
    levels: tuple[float, float] | None,
    budget: Budget,
    seed: int,
) -> Report:
    """`sizes` and `levels` limit the variables n and delta."""
    if levels is not None:
        delta = var("delta") if statement.kind == "general" else formula.var("delta")
        statement = replace(statement, hypotheses=(*statement.hypotheses, delta >= levels[0], delta <= levels[1]))
    attack = Attack(Problem.of(statement), encoding_for([statement], sizes), budget, seed)
    for premise in attack.problem.premises_beyond_models:
        raise InputError(
            f"The hypothesis {premise} cannot be checked on a finite model. A hypothesis may speak of all members of a "
            "Set, all numbers or vectors, and all sequences in a Set. Let draws lie in a Set, and map them to numbers."
        )
    budget.run(lambda: attack.shrink(attack.find(attack.drawn_by_hypothesis)))
    if not attack.findings.admitted:
        raise InputError(
            f"None of {attack.findings.tried:,} models met the hypotheses of {statement.id} and gave it a value. "
            "Check that they can all hold, or give a larger budget."
        )
    return attack.findings.report(statement, budget.elapsed)


def find_counterexample(
    premises: Sequence[Term], conclusion: Term, work: float = 1, seed: int = 0
) -> Counterexample | None:
    """A small model in which the premises certainly hold and the conclusion certainly fails, if one is found.

    `work` is in nominal seconds, which are counted and not timed.
    """
    problem = Problem(tuple(premises), conclusion)
    attack = Attack(problem, ModelEncoding([problem]), Budget(work, "work"), seed)
    with suppress(OutOfTime), np.errstate(all="ignore"):
        attack.shrink(attack.find(attack.drawn_plainly))
    return attack.findings.witness


def _instance(statement: Statement[Any], work: float = 3) -> World | Model | None:
    """A model in which the statement's hypotheses certainly hold, if one is found."""
    problem = Problem(statement.premises, ~TRUE)
    encodings: list[Encoding] = [ModelEncoding([problem])]
    if statement.kind != "general":
        encodings.insert(0, WorldEncoding([statement], (1, 8)))
    for encoding in encodings:
        attack = Attack(problem, encoding, Budget(work / len(encodings), "work"), 0)
        with suppress(OutOfTime), np.errstate(all="ignore"):
            attack.find(attack.drawn_plainly)
        if attack.findings.witness:
            return attack.findings.witness.world
    return None


def has_instance(statement: Statement[Any], example: World | Model | None = None) -> bool:
    """Whether the hypotheses certainly hold in `example`, or else in a model that a short search finds."""
    model = _instance(statement) if example is None else example
    return model is not None and verdict(Problem(statement.premises, TRUE), model).premises_hold


def check_examples(
    statements: Sequence[Statement[Any]], count: int = 50, seed: int = 0, *, exactly: bool = False
) -> list[Report]:
    """Test each statement on `count` models that Hypothesis draws, with no climbing and no clock.

    The models meet the hypotheses of all the statements, and terms that they share are computed once, so this suits
    the steps of one proof. With `exactly`, every model is decided in exact arithmetic, not only those that look bad.
    """
    from certbound.falsification.worlds import examples

    budget, encoding = Budget.unlimited(), encoding_for(statements)
    attacks = [Attack(Problem.of(statement), encoding, budget, seed) for statement in statements]
    with np.errstate(all="ignore"):
        for genes, draft in examples.draw(examples.models(lambda genes: drafted(encoding, genes)), count, seed):
            for attack in (each for each in attacks if each.findings.witness is None):
                found = attack.measure(genes, draft)
                is_doubtful = found.score.suspect or (exactly and found.score.tier >= NEVER_FAILS)
                if is_doubtful and attack.confirm(found, only_suspects=not exactly):
                    attack.shrink(found)
    return [attack.findings.report(each, budget.elapsed) for attack, each in zip(attacks, statements, strict=True)]
