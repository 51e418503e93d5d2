"""Lexemes nested by their brackets. Vertical bars are paired where only one way is natural."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from certbound.papers.reading.lexemes import CLOSERS, OPENERS, SYMBOLS, Lexeme, Lexemes
from certbound.papers.reading.tokens import Unreadable

MOST_BARS = 200
MOST_NESTING = 50

_NEEDS_LEFT_OPERAND = {"^", "_", "!", r"\cdot", "/", ",", "RELATION", ""}


class Group(NamedTuple):
    """`kind` is its two brackets, such as "()" or "[)"."""

    kind: str
    items: tuple[Item, ...]
    text: str = ""  # of an environment, its name


Item = Lexeme | Group
Items = Sequence[Item]

BRACKETS = frozenset({"()", "[]", r"\{\}"})
BRACES, ABSOLUTE, NORM, ANGLES = "{}", "||", r"\|\|", r"\langle\rangle"


def nested(lexemes: Lexemes) -> tuple[Item, ...]:
    stack: list[tuple[Lexeme | None, list[Item]]] = [(None, [])]
    for lexeme in lexemes:
        if lexeme.kind == "BAD":
            raise Unreadable(lexeme.text)
        if lexeme.kind in OPENERS:
            stack.append((lexeme, []))
            if len(stack) > MOST_NESTING:
                raise Unreadable(f"brackets nest more than {MOST_NESTING} deep")
        elif lexeme.kind in CLOSERS:
            opener, items = stack.pop()
            if opener is None or (opener.kind == "{") != (lexeme.kind == "}"):
                raise Unreadable(f"a closing {lexeme.text} has no opening bracket")
            kind, name = ("BEGIN", opener.text) if opener.kind == "BEGIN" else (opener.text + lexeme.text, "")
            stack[-1][1].append(_group(kind, _with_bars(items), name))
        else:
            stack[-1][1].append(lexeme)
    if (unclosed := stack[-1][0]) is not None:
        raise Unreadable(f"an opening {unclosed.text} is never closed")
    return _with_bars(stack[0][1])


def _group(kind: str, items: tuple[Item, ...], name: str = "") -> Group:
    """Bars directly within bars are a norm, and three are some other norm."""
    only = items[0] if len(items) == 1 else None
    if isinstance(only, Group) and {only.kind, kind} == {ABSOLUTE, NORM}:
        return Group(r"\|||\|||", only.items)
    is_norm = isinstance(only, Group) and only.kind == kind == ABSOLUTE
    return Group(NORM, only.items) if isinstance(only, Group) and is_norm else Group(kind, items, name)


def leaves(items: Items) -> Iterator[Lexeme]:
    for item in items:
        yield from leaves(item.items) if isinstance(item, Group) else [item]


def written(items: Items) -> str:
    """The items as text. Different items give different texts."""
    return " ".join([_written(item) for item in items])


def _written(item: Item) -> str:
    if isinstance(item, Lexeme):
        return item.text
    middle = item.kind.rfind("\\") if item.kind.count("\\") == 2 else 1
    opener, closer = (item.text, r"\end") if item.text else (item.kind[:middle], item.kind[middle:])
    return opener + written(item.items) + closer


def parted(items: Items, *kinds: str) -> tuple[list[list[Item]], list[Item]]:
    """The stretches between the items of these kinds, and those items."""
    parts: list[list[Item]] = [[]]
    for item in items:
        if item.kind in kinds:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts, [item for item in items if item.kind in kinds]


def _with_bars(items: list[Item]) -> tuple[Item, ...]:
    """Bars that cannot all pair up leave one as a MID, as in E[X | Y] and KL(p || q)."""
    for bar in (r"\|", "|"):
        if not (places := [index for index, item in enumerate(items) if item.kind == bar]):
            continue
        if len(places) > MOST_BARS:
            raise Unreadable(f"it has more than {MOST_BARS} vertical bars")
        for left_out in ([], *([place] for place in places), *([p, p + 1] for p in places if p + 1 in places)):
            trial = [item._replace(kind="MID") if index in left_out else item for index, item in enumerate(items)]
            paired = [place for place in places if place not in left_out]
            if (opens := _orient(trial, paired, bar)) is not None:
                items = _fenced(trial, dict(zip(paired, opens, strict=True)), bar)
                break
    return tuple(items)


def _fenced(items: list[Item], opens: dict[int, bool], bar: str) -> list[Item]:
    stack: list[list[Item]] = [[]]
    for index, item in enumerate(items):
        if index not in opens:
            stack[-1].append(item)
        elif opens[index]:
            stack.append([])
            if len(stack) > MOST_NESTING:
                raise Unreadable(f"bars nest more than {MOST_NESTING} deep")
        else:
            inside = stack.pop()
            stack[-1].append(_group(bar * 2, tuple(inside) if bar == "|" else _with_bars(inside)))
    return stack[0]


def _orient(items: Items, bars: list[int], bar: str) -> tuple[bool, ...] | None:
    """Whether each bar opens. Of the readings of |x| - 2|y|, the one with the factor |-2| is the odd one."""
    # For each (depth, whether the last bar opened): the two least odd readings so far.
    readings: dict[tuple[int, bool], list[tuple[int, tuple[bool, ...]]]] = {(0, False): [(0, ())]}
    for index in bars:
        before = items[index - 1] if index else None
        after = items[index + 1].kind if index + 1 < len(items) else ""
        earlier, readings = readings, {}
        for (depth, opened), options in earlier.items():
            after_operand = not opened if before is not None and before.kind == bar else _ends_operand(before)
            moves = [(False, 0)] if after_operand and depth else []
            if after not in _NEEDS_LEFT_OPERAND or (after == r"\cdot" and not after_operand):
                moves.append((True, after_operand and after in ("+", "-", bar)))
            for opens, oddness in moves:
                state = (depth + (1 if opens else -1), opens)
                extended = [(total + oddness, (*choices, opens)) for total, choices in options]
                readings[state] = sorted(readings.get(state, []) + extended)[:2]
    best = readings.get((0, False), [])
    if len(best) == 2 and best[0][0] == best[1][0]:
        raise Unreadable(r"its vertical bars pair up in more than one way. Write \lvert and \rvert")
    return best[0][1] if best else None


def _ends_operand(item: Item | None) -> bool:
    return isinstance(item, Group) or (item is not None and item.kind in (*SYMBOLS, "NUMBER", "!", "|", "'"))
