"""Move laws so that they meet assumptions such as var == 1. The mean is held, as the search has placed it."""

import operator
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from certbound.falsification.moments import Equation, masses_meeting
from certbound.falsification.outcomes import Array
from certbound.trusted.coverage.laws import Law, Moment, is_symmetric


def equalities(conditions: Iterable[object]) -> list[Moment]:
    return [each for each in conditions if isinstance(each, Moment) and each.relation is operator.eq]


def fixed_mean(conditions: Iterable[object]) -> Fraction | None:
    plain = (each for each in equalities(conditions) if each.power == 1 and not (each.centred or each.absolute))
    return next((each.bound for each in plain), None)


def fewest_values(conditions: tuple[object, ...]) -> int:
    """That leave enough masses to solve for."""
    return 2 + len(equalities(conditions)) - (fixed_mean(conditions) is not None) if equalities(conditions) else 1


def projected(conditions: tuple[object, ...], support: Array, laws: Array) -> Array:
    """Each row of `laws`, changed as little as it takes relative to its masses. Some may turn negative."""
    mean = fixed_mean(conditions)
    means = laws @ support[:, None] if mean is None else np.full((len(laws), 1), float(mean))
    gaps = [support - means, *(_powers(each, support, means) - float(each.bound) for each in equalities(conditions))]
    rows = np.stack(np.broadcast_arrays(np.ones_like(laws), *gaps), axis=1)
    lacks = np.eye(rows.shape[1], 1) - rows @ laws[..., None]
    grams = np.nan_to_num((rows * laws[:, None]) @ rows.mT)
    return laws * (1 + (rows.mT @ np.linalg.pinv(grams) @ lacks)[..., 0])


def exactly_meeting(conditions: tuple[object, ...], law: Law, mean: Fraction | None) -> Law:
    """With rational masses next to those of `law`, which meets the equations up to rounding."""
    exact, size = law.exact(), len(law.support)
    support = np.array(exact.support)
    mean = next(each for each in (fixed_mean(conditions), mean, exact.mean) if each is not None)
    equations: list[Equation] = []
    if is_symmetric in conditions:
        mean, units = (support[0] + support[-1]) / 2, np.eye(size, dtype=int)
        equations += [([*map(Fraction, row)], Fraction(0)) for row in (units - units[::-1]).tolist()]
    equations += [(list(_powers(each, support, mean)), each.bound) for each in equalities(conditions)]
    masses = masses_meeting([(exact.support, mean), *equations], exact.probs)
    return law if masses is None else Law(law.support, tuple(masses))


def _powers(moment: Moment, support: Array, mean: Any) -> Array:
    base = support - mean if moment.centred else support
    return (abs(base) if moment.absolute else base) ** int(moment.power)
