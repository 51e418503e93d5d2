"""Tables of numbers: as users write them, and as they are shown."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq

from certbound.falsification.report import listed
from certbound.falsification.worlds.floats import Array
from certbound.formula import as_expr
from certbound.trusted.formulas.balls import to_fraction, to_number
from certbound.trusted.logic.sorts import Bool, Nat, Sort
from certbound.trusted.models.members import Members

_MOST_SHOWN = 24


def as_exact(given: Any) -> Array:
    """A float stands for the decimal that it prints as, and text such as "1/3" for its value."""
    return np.frompyfunc(_exact, 1, 1)(np.array(given, dtype=object, ndmin=1))


def as_floats(given: Any) -> Array:
    return np.array(given, dtype=float, ndmin=1)


def _exact(entry: Any) -> fmpq | arb:
    is_number = isinstance(entry, fmpq | arb)
    return to_number(entry if is_number else as_expr(int(entry) if isinstance(entry, bool) else entry))


def as_written(number: Fraction | fmpq | arb | float) -> int | float | str:
    """What `as_exact` reads back, and JSON can hold."""
    if isinstance(number, arb):
        return float(number)
    exact = to_fraction(number) if isinstance(number, fmpq) else Fraction(str(number))
    return int(exact) if exact.denominator == 1 else float(exact) if 10**9 % exact.denominator == 0 else str(exact)


def table_text(name: str, table: Any, sort: Sort, members: Members) -> str:
    """Nested lists. With a sequence among its arguments, its entries, with * for what does not matter."""
    arguments = []
    while sort.kind == "Fn":
        arguments.append(sort.args[0])
        sort = sort.args[1]
    if not any(map(_is_sequence, arguments)):
        return _nested(table, arguments, sort)
    return listed(
        (f"{name}({', '.join(at)}) = {text}" for at, text in _entries(table, arguments, sort, members)), _MOST_SHOWN
    )


def _is_sequence(sort: Sort) -> bool:
    return sort.kind == "Fn" and sort.args[0] == Nat


def _nested(table: Any, arguments: list[Sort], sort: Sort) -> str:
    if not arguments:
        if sort.kind == "Law":
            return "{" + ", ".join(f"{point}: {mass}" for point, mass in enumerate(table) if mass) + "}"
        return f"({', '.join(map(str, table))})" if sort.kind == "Vec" else str(bool(table) if sort == Bool else table)
    rows = [_nested(row, arguments[1:], sort) for row in table]
    while arguments[0] == Nat and len(rows) > 1 and rows[-1] == rows[-2]:
        rows.pop()
    return f"[{', '.join([*rows, rows[-1], '...'] if arguments[0] == Nat else rows)}]"


def _entries(table: Any, arguments: list[Sort], sort: Sort, members: Members) -> Iterator[tuple[list[str], str]]:
    if not arguments:
        yield [], _nested(table, [], sort)
        return
    first, rows = arguments[0], list(table)
    if _is_sequence(first):
        cases = [(f"({', '.join(draws)})", row) for draws, row in _by_draws(rows, members.count(first.args[1]))]
    elif all(row == rows[0] for row in rows):
        cases = [("*", rows[0])]
    else:
        while first == Nat and rows[-1] == rows[-2]:
            rows.pop()
        cases = [(f"{place}{'+' * (first == Nat and place == len(rows) - 1)}", row) for place, row in enumerate(rows)]
    for text, row in cases:
        yield from (([text, *at], entry) for at, entry in _entries(row, arguments[1:], sort, members))


def _by_draws(rows: list[Any], base: int) -> Iterator[tuple[list[str], Any]]:
    """The first draw is the lowest digit of a row's number."""
    if all(row == rows[0] for row in rows):
        yield ["..."], rows[0]
        return
    parts = [rows[draw::base] for draw in range(base)]
    cases = [("*", parts[0])] if all(part == parts[0] for part in parts) else list(enumerate(parts))
    for draw, part in cases:
        yield from (([str(draw), *rest], row) for rest, row in _by_draws(part, base))
