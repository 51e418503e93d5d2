"""A limit that was read off the sample says nothing of future rows. It shows as an odd number that a row just meets."""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certbound.certificates.options import OptionError

# In a handful of rows, any value may be the only one of its kind.
_HANDFUL = 32
# A true limit that rows can take, such as a top rating, is met by many of them or is a number that people choose.
_RARELY = 2


def check_not_sample_range(low: Any, high: Any, values: NDArray[Any], name: str) -> None:
    """Refuse limits copied from `values`: one column, or several with a `low` and a `high` for each."""
    if np.isscalar(low) and np.isscalar(high) and not could_be_copied((low, high)):  # type: ignore[arg-type]
        return
    columns = values.reshape(len(values), -1)
    for column, *ends in zip(columns.T, *np.broadcast_arrays(low, high, columns[0])[:2], strict=True):
        if could_be_copied(ends):
            refuse_if_copied(ends, [int(np.count_nonzero(column == end)) for end in ends], len(column), name)


def could_be_copied(ends: Sequence[float]) -> bool:
    """Whether the rows that meet these limits need to be counted at all."""
    return not all(map(_is_round, ends))


def refuse_if_copied(ends: Sequence[float], times_met: Sequence[int], rows: int, name: str) -> None:
    rare = [0 < times <= _RARELY for times in times_met]
    # Rows can meet a true limit such as 365, but hardly both of (25, 346), and only once or twice each.
    both = all(rare) and ends[0] not in (0, 1)
    for end, is_rare in zip(ends, rare, strict=True):
        suspect = rows > _HANDFUL and not _is_round(end) and (both or _digits(end) > (3 if end == int(end) else 2))
        if is_rare and (suspect or (_digits(end) > 6 and not _is_round(end))):
            raise OptionError(
                f"{{{name}}} seems to be taken from the data: its limit {float(end):.15g} is the sample's most extreme "
                "value.\nThe limit must hold for all future rows too, so take it from what the values mean. "
                "If this is the true limit, round it outward."
            )


def _digits(number: float) -> int:
    return len("".join(map(str, Decimal(f"{number:.14g}").as_tuple().digits)).strip("0"))


@lru_cache(maxsize=256)
def _is_round(number: float) -> bool:
    """Whether people choose such a number: 4, 0.25, 850, 255, 1024 or 9999."""
    size = abs(float(number))
    if not math.isfinite(size):
        return True
    if size.is_integer():
        return any(_digits(near) <= 2 - (near != size) or math.frexp(near)[0] == 0.5 for near in (size, size + 1))
    return _digits(size) == 1 or _digits(4 * size) < _digits(size) <= 3
