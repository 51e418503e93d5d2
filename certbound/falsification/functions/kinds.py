"""A kind of promise as the search sees it. What counts as a miss is decided by `trusted.coverage.claims`."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from certbound.falsification.functions import leads, losses, steering
from certbound.falsification.functions.probes import Probe
from certbound.falsification.functions.setting import Setting
from certbound.falsification.functions.space import MOST_ATOMS, Space
from certbound.falsification.outcomes import Array
from certbound.trusted.coverage.claims import Claim, Reply


class Kind(NamedTuple):
    """`guessing` is the share of the search that starts from a law, where the rest starts from a suspicious sample."""

    missed: str
    loss: Callable[[Setting, Array, Array], Array] = losses.target_misses
    steer: Callable[[Setting, Array, Array, Generator], Array] = steering.past_an_end
    lead: Callable[[Claim, Space, Probe, Reply], leads.Lead] = leads.for_a_mean
    guessing: float = 0
    samples: int = 1
    atoms: int = 40
    condensed: Callable[[Reply, Array], Reply] = losses.as_given


KINDS = {
    "mean": Kind("the mean"),
    "proportion": Kind("the proportion"),
    "difference": Kind("the difference of the means", lead=leads.for_a_target, guessing=0.35, samples=2),
    "sequence": Kind("the mean at some time", guessing=0.65, condensed=losses.narrowest),
    "quantile": Kind("the quantile", losses.quantile_misses, steering.to_the_quantile, leads.none, guessing=1),
    "prediction": Kind("the next draw", losses.next_draw_misses, steering.nowhere, leads.none, 1, atoms=MOST_ATOMS),
    "p-value": Kind("the true mean", losses.rejections, steering.to_the_null, leads.for_a_test, guessing=0.4),
    "e-value": Kind("the true mean", losses.e_values, steering.to_the_null, leads.for_a_test, guessing=0.6),
}
BAND = Kind(
    "the distribution function",
    losses.band_misses,
    steering.nowhere,
    leads.none,
    guessing=1,
    atoms=MOST_ATOMS,
    condensed=losses.at_each_value,
)
