"""A quick look at a real inequality on a few hundred points, so that the prover is asked only what seems true."""

import math
from collections.abc import Sequence
from zlib import crc32

import numpy as np

from certbound.formula import Relation
from certbound.formula.values import vectorize
from certbound.trusted.formulas.expr import COMPARISONS

_POINTS, _MODERATE = 600, 200  # at the moderate ones nothing overflows, so NaN means that there is no value
_ROUNDING = 1e-7
_UNDERFLOWS = 3  # points far out at which a true claim may seem to fail


def seems_true(claim: Relation, premises: Sequence[Relation]) -> bool | None:
    """None if no point meets the premises."""
    names = sorted(claim.free.union(*(premise.free for premise in premises)))
    columns = [_column(name, premises) for name in names]

    def sides(relation: Relation) -> list[np.ndarray]:
        return [np.broadcast_to(vectorize(side, names)(*columns), _POINTS) for side in (relation.left, relation.right)]

    with np.errstate(all="ignore"):
        allowed = np.ones(_POINTS, bool)
        for premise in premises:
            left, right = sides(premise)
            allowed &= COMPARISONS[premise.op](left, right) & ~np.isnan(left - right)
        left, right = sides(claim)
        is_clear = abs(left - right) > _ROUNDING * (1 + abs(left) + abs(right))
        fails = is_clear & ~COMPARISONS[claim.op](left, right)
        fails[:_MODERATE] |= (np.isnan(left) | np.isnan(right))[:_MODERATE]
    fails &= allowed
    return not (fails[:_MODERATE].any() or fails.sum() > _UNDERFLOWS) if allowed.any() else None


def _column(name: str, premises: Sequence[Relation]) -> np.ndarray:
    """Within the numbers that the premises put around the variable."""
    low, high = -math.inf, math.inf
    for premise in premises:
        small, large = (premise.left, premise.right)[:: 1 if premise.op[0] == "<" else -1]
        if premise.op[0] in "<>" and (small.op, large.op, large.label) == ("num", "var", name):
            low = max(low, float(small.label))
        if premise.op[0] in "<>" and (large.op, small.op, small.label) == ("num", "var", name):
            high = min(high, float(large.label))
    random = np.random.default_rng(crc32(name.encode()))
    sizes = np.exp(random.uniform(-1, 1, _POINTS) * np.where(np.arange(_POINTS) < _MODERATE, 1.2, 7))
    if low > -math.inf:
        return low + sizes if high == math.inf else low + (high - low) * sizes / (1 + sizes)
    return high - sizes if high < math.inf else sizes * random.choice((1, 1, -1), _POINTS)
