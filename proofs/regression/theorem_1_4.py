"""Theorem 1.4: Hoeffding's inequality for independent steps with unequal ranges. Here the steps are the labels,
given the inputs."""

from certbound.bounds.means import UNEQUAL_RANGES, delta
from certbound.kernel import Fact, Proof, theorem
from certbound.statements import Y, of_input


@theorem(UNEQUAL_RANGES)
def theorem_1_4(p: Proof) -> Fact:
    return p.hoeffding_given_inputs(Y, of_input("a"), of_input("b"), delta)
