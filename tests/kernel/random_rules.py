"""Random sequences of rules on random terms. Most applications are wrong, and the kernel must refuse those."""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction

from certbound.bounds.means import CONFIDENCE, KRAFT, between, delta
from certbound.kernel import Proof, ProofError
from certbound.kernel.tactics import average_between
from certbound.statements import ES, Cond, E, Mean, Rad, Sup, Y, argmin, code, f, loss, member, predict

HYPOTHESES = (*between(0, loss(), 1), *between(0, Y, 1), *between(0, predict(), 1), *KRAFT, *CONFIDENCE)
FITTED = argmin(Mean(loss()) + code() / 100)
PREDICTORS = (f, f, f, FITTED, argmin(E(loss()) + code()), member("f_0"))
WEIGHT = 2 ** -code()


class Walk:
    def __init__(self, seed):
        self.random, self.proof = random.Random(seed), Proof(HYPOTHESES)
        for term in (loss(), Y, predict()):
            self.proof.know(*average_between(self.proof, 0, term, 1, Mean))
        self.facts = [self.proof.have(hypothesis) for hypothesis in HYPOTHESES[:6]]
        self.accepted = Counter()

    def pick(self, *options):
        return self.random.choice(options)

    def atom(self):
        predictor = self.pick(*PREDICTORS)
        return self.pick(Y, loss(predictor), loss(predictor), predict(predictor))

    def term(self, depth=2):
        if depth == 0 or self.random.random() < 0.25:
            return self.atom()
        first, second = self.term(depth - 1), self.term(depth - 1)
        average = self.pick(E, Cond, Mean, Mean, ES)
        return self.pick(first * second, first - second, (first + 1) ** 2 / 4, average(first), average(first * second))

    def fact(self):
        """Recent facts are likelier, so that rules are applied in sequence."""
        return self.facts[-1 - min(int(self.random.expovariate(0.4)), len(self.facts) - 1)]

    def level(self):
        return self.pick(delta, delta, delta * WEIGHT, delta * WEIGHT, delta / (1 + Mean(Y)))

    def statistic(self):
        row = self.atom()
        return self.pick(Mean(row), -Mean(row), Sup(E(row) - Mean(row)), Rad(row), Mean(row) * Mean(Y))

    def added(self):
        first, second = self.fact(), self.fact()
        return self.proof.have(first.relation.gap + second.relation.gap >= 0, by=[first, second])

    def factorised(self):
        average, first, second = self.pick(E, Cond, Mean, ES), self.term(1), self.term(1)
        return self.proof.have(average(first * second).eq(first * average(second)))

    def rules(self):
        p = self.proof
        return {
            "arithmetic": self.added,
            "linearity": self.factorised,
            "average": lambda: p.average(self.fact(), self.pick(E, Cond, Mean, ES, ES)),
            "tower": lambda: p.tower(self.term()),
            "unbiased": lambda: p.unbiased(self.term(1)),
            "variance_of_mean": lambda: p.variance_of_mean(self.atom()),
            "at": lambda: p.at(self.fact(), self.pick(FITTED, *PREDICTORS[3:])),
            "use": lambda: p.use(self.fact(), **self.pick({"delta": self.level()}, {"loss": self.atom()})),
            "minimiser": lambda: p.minimiser(self.pick(*PREDICTORS[3:5])),
            "below_sup": lambda: p.below_sup(self.term(1)),
            "take_sup": lambda: p.take_sup(self.fact()),
            "markov": lambda: p.markov(Mean(self.atom()), self.level()),
            "union": lambda: p.union(self.fact(), WEIGHT, delta),
            "average_despite": lambda: p.average_despite(self.fact(), self.pick(0, 1, 2)),
            "mcdiarmid": lambda: p.mcdiarmid(self.statistic(), 0, self.pick(1, 1, Fraction(1, 2)), self.level()),
            "symmetrise": lambda: p.symmetrise(self.atom()),
            "contract": lambda: p.contract(Y * loss(), loss(), self.pick(1, Fraction(1, 2))),
        }

    def run(self, length):
        """The accepted facts, as statements."""
        for _ in range(length):
            name, rule = self.pick(*self.rules().items())
            with suppress(ProofError):
                self.facts.append(rule())
                self.accepted[name] += 1
        return list(dict.fromkeys(fact.as_statement(fact.reason) for fact in self.facts))
