"""A user's array-like as a one-dimensional NumPy array, with no row dropped, repeated or reordered."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from certbound.certificates.inputs.rules import EXACT_INTEGERS, BadValueError, Requirement, present
from certbound.errors import InputError
from certbound.keys import IRREGULAR, is_absent, key_of

Array = NDArray[Any]
_is_irregular = re.compile(IRREGULAR).fullmatch


def as_numbers(values: Any, name: str) -> Array:
    """Numbers in their own dtype, since widening them all at once could cost more memory than the input."""
    array = as_vector(values, name)
    if array.dtype.kind == "O":
        for position, value in enumerate(array):
            if not isinstance(value, Real | Decimal | np.bool_) and not is_absent(value):
                raise InputError(f"{name} must hold numbers, but has {value!r:.60} at position {position}.")
        check_present(array, name)
    elif array.dtype.kind not in "biuf":
        example = f", such as {array[0].item()!r:.60}," if len(array) else ""
        raise InputError(f"{name} must hold numbers, but its {array.dtype} values{example} are not real numbers.")
    may_lose_digits = array.dtype.kind == "O" or array.dtype.itemsize > (8 if array.dtype.kind == "f" else 4)
    if isinstance(values, list | tuple) and array.dtype == np.float64:  # NumPy has rounded any large integers
        large = np.flatnonzero(np.abs(array) >= EXACT_INTEGERS)
        may_lose_digits = any(isinstance(values[place], Integral) for place in large)
    if may_lose_digits and len(array) and not -EXACT_INTEGERS < array.min() <= array.max() < EXACT_INTEGERS:
        refuse_large(name)
    return array


def refuse_large(name: str) -> NoReturn:
    raise InputError(f"{name} has values beyond ±2**53, which floats would round. Subtract an offset or convert them.")


@dataclass(frozen=True)
class Keys:
    """A column of groups, clusters or classes: its distinct `values` as given, and each row's place among them."""

    values: Array
    codes: Array

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def keys(self) -> list[str]:
        return [key_of(value) or "" for value in self.values]

    @cached_property
    def irregular(self) -> list[bool]:
        """Which of the values, if they are objects or text, could be missing or differ from their keys."""
        return [not isinstance(value, str) or _is_irregular(value) is not None for value in self.values.tolist()]

    @property
    def is_text(self) -> bool:
        return isinstance(self.values[0], str | bytes)

    def numbered(self) -> Array:
        """For each row, a number that is the same for every spelling of its key."""
        if self.values.dtype.kind not in "OUS" or not any(self.irregular):
            return self.codes
        return np.unique(np.array(self.keys, object), return_inverse=True)[1][self.codes]


def as_keys(values: Any, name: str) -> Keys:
    if hasattr(values, "factorize") and values.ndim == 1:
        codes, distinct = values.factorize(use_na_sentinel=False)
        keys = Keys(np.asarray(distinct), codes)
    else:
        array = as_vector(values, name)
        if array.dtype.kind in "Uf" and isinstance(values, list | tuple):
            # NumPy would turn a NaN among strings into "nan", and round a large integer among floats.
            array = as_vector(np.array(values, object), name)
        keys = _factorised(array, name)
    if keys.values.dtype.kind in "OUS":
        flags = zip(keys.values, keys.irregular, strict=True)
        missing = np.array([odd and key_of(value) is None for value, odd in flags], bool)
    else:
        missing = ~np.isfinite(keys.values)
    if missing.any():
        raise bad_value(present(name, None), name, keys.values[keys.codes], missing[keys.codes])
    mixed = keys.values.dtype.kind == "O" and len({isinstance(value, str) for value in keys.values}) > 1
    if mixed and len(set(map(str, keys.values))) < len(keys.values):
        raise InputError(f"{name} mixes text and numbers that look alike, such as '1' and 1. Use one type.")
    return keys


def has_repeats(values: Any, name: str) -> bool:
    return bool(np.bincount(as_keys(values, name).numbered()).max() > 1)


def _factorised(array: Array, name: str) -> Keys:
    if array.dtype.kind in "biu" and len(array) and 0 <= array.min() <= array.max() < 2**16:
        small = array.astype(np.intp, copy=False)
        occurs = np.bincount(small) > 0
        return Keys(np.flatnonzero(occurs).astype(array.dtype), (np.cumsum(occurs) - 1)[small])
    if array.dtype.kind != "O":
        return Keys(*np.unique(array, return_inverse=True))
    items = array.tolist()
    try:
        places = {value: place for place, value in enumerate(dict.fromkeys(items))}
    except TypeError:
        check_present(array, name)
        raise InputError(f"{name} must hold one name or number for each row, not a list or a dict.") from None
    return Keys(np.fromiter(places, object, len(places)), np.fromiter(map(places.get, items), np.intp, len(items)))


def several(values: Any, rows: int | None) -> list[Any]:
    """The columns of a table, a matrix or a list of columns; or else the one column that `values` is."""
    if isinstance(values, Mapping):
        return list(values.values())
    if hasattr(values, "iloc") and values.ndim == 2:
        return [values.iloc[:, place] for place in range(values.shape[1])]
    if hasattr(values, "get_columns"):
        return list(values.get_columns())
    if isinstance(values, list | tuple):
        if not values or np.ndim(values[0]) != 1:
            return [values]
        are_rows = len(values) == rows and (len(values[0]) != rows or isinstance(values[0], list | tuple))
        if are_rows and len({len(row) if np.ndim(row) else -1 for row in values}) == 1:
            return [list(column) for column in zip(*values, strict=True)]
        return [values] if are_rows else list(values)
    return list(values.T) if getattr(values, "ndim", 1) == 2 and values.shape[1] else [values]


def as_vector(values: Any, name: str) -> Array:
    if isinstance(values, str):
        raise InputError(f"{name} is the text {values!r:.60}. To name a column, also pass the table as data=.")
    if values is None or isinstance(values, Mapping | Set):
        raise InputError(f"{name} must hold one value for each row, in order, not be a {type(values).__name__}.")
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. {present(name).advice}")
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read as an array of one value for each row: {error}") from None
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(
            f"{name} has shape {array.shape}, but must hold one value for each row. "
            "For several outputs, compute one loss a row and use certify_losses."
        )
    return array


def check_present(array: Array, name: str) -> None:
    missing = np.fromiter(map(is_absent, array), bool, len(array))
    if missing.any():
        raise bad_value(present(name), name, array, missing)


def extremes(values: Array) -> tuple[float, float]:
    """As floats, since a limit would otherwise be compared in the array's own, perhaps narrower, type."""
    return float(values.min()), float(values.max())


def check_values(requirement: Requirement, name: str, values: Array, span: tuple[float, float] | None = None) -> None:
    """`span` is the values' `extremes`, if they are known."""
    if requirement.ends is None or len(values) == 0:
        return
    (low, high), (least, most) = requirement.ends, span or extremes(values)
    if not (least >= low and most <= high):
        wide = values.astype(np.float64)
        raise bad_value(requirement, name, wide, ~((wide >= low) & (wide <= high)))


def bad_value(requirement: Requirement, name: str, values: Array, bad: NDArray[np.bool_]) -> BadValueError:
    first = int(bad.argmax())
    return BadValueError(name, requirement, int(bad.sum()), values[first], first)


def check_lengths(lengths: Mapping[str, int]) -> None:
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"The lengths differ: {listed}. Give one value of each for every row.")
    if 0 in lengths.values():
        raise InputError("There are no rows. A certificate needs at least one.")


def check_indexes(originals: Mapping[str, Any]) -> None:
    """Rows are paired by position, which is in doubt if any two pandas indexes pair them otherwise."""
    distinct: dict[str, Any] = {}
    for name, value in originals.items():
        if hasattr(value, "iloc") and not any(map(value.index.equals, distinct.values())):
            for other, index in distinct.items():
                if _pair_otherwise(index, value.index):
                    raise InputError(
                        f"{other} and {name} have labels of their pandas indexes in different orders, so it is "
                        "unclear which rows belong together. Align them with .reindex(), or pass .to_numpy() to pair "
                        "them by position."
                    )
            distinct[name] = value.index


def _pair_otherwise(first: Any, second: Any) -> bool:
    """An index 0, 1, 2, ..., as `pd.Series(model.predict(X))` has, competes only with its own labels reordered."""
    if len(first) != len(second) or first.nlevels != second.nlevels:
        return False
    if any(np.array_equal(index, np.arange(len(index))) for index in (first, second)):
        return bool(first.isin(second).all() and second.isin(first).all())
    return bool(first.isin(second).any())
