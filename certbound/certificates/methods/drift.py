"""A bound, at all times at once, on the average of each row's expected loss given the rows before it."""

import math
from fractions import Fraction

from certbound.certificates.methods.catalogue import HOEFFDINGS_PAPER
from certbound.certificates.methods.method import Effort, Method, Proposal, log_of, one_by_one
from certbound.trusted.certificates.sample import Sample


def propose(sample: Sample, delta: Fraction, effort: Effort) -> Proposal:
    def slack(halvings: int) -> float:
        level = math.log((halvings + 2) * (halvings + 3) / 2) - log_of(delta)
        return 2.0**-halvings / 8 + level * 2.0**halvings / sample.n

    best = min(range(24), key=slack)
    safe = Fraction(slack(best) * (1 + 1e-12 + effort.margin))
    return Proposal(max(sample.mean + sample.error, Fraction(0)) + safe, {"halvings": best})


DRIFT = Method("Ville's inequality, with Hoeffding's lemma", HOEFFDINGS_PAPER, one_by_one(propose))
