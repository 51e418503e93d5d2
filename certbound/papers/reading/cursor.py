"""A place among the items of one bracket, and the parts of a formula that need no other parsing: names and lists."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from typing import Self

from certbound.formula import Expr, exp, pi, var
from certbound.papers.reading.groups import BRACES, BRACKETS, Group, Item, Items, leaves, nested, parted, written
from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, name_parts, variable_name
from certbound.papers.reading.notation import Reading
from certbound.papers.reading.tokens import Unreadable
from certbound.papers.terms import node

_BARS = ("MID", r"\mid")
SEPARATORS = (",", ";", *_BARS)
CONSTANTS = {"e": exp(1), "e_rm": exp(1), "pi": pi}
_INDEX_RUN = re.compile("[a-z]{2}|[i-nst]{3,4}(?<!min)|[i-n][0-9]|[0-9][i-n]")


class Unknown(Unreadable):
    """A construct that is not understood, but whose extent is clear: the term that holds it can be opaque."""


class Cursor(ABC):
    def __init__(self, items: Items, reading: Reading) -> None:
        self.items, self.at, self.reading, self.notation = items, 0, reading, reading.notation

    @abstractmethod
    def whole(self) -> Expr:
        """All the items, as one term."""

    def within(self, items: Items) -> Self:
        return type(self)(items, self.reading)

    def read(self, items: Items) -> Expr:
        return self.within(items).whole()

    def kind(self, ahead: int = 0) -> str:
        return self.items[at].kind if 0 <= (at := self.at + ahead) < len(self.items) else ""

    def take(self) -> Item:
        if self.at >= len(self.items):
            raise Unreadable("the formula ends too early: a term is missing")
        self.at += 1
        return self.items[self.at - 1]

    def skip(self, kind: str) -> bool:
        return self.kind() == kind and bool(self.take())

    def inside(self) -> Items:
        """What the next bracket holds."""
        if not isinstance(group := self.take(), Group):
            raise Unknown(f"'{group.text}' is not supported here")
        return group.items

    def unwrap_bracket(self) -> None:
        """Braces around the next bracket, which macros leave, print nothing."""
        if self.kind() == BRACES and len(group := unbraced([self.items[self.at]])) == 1 and group[0].kind in BRACKETS:
            self.items = [*self.items[: self.at], *group, *self.items[self.at + 1 :]]

    def script(self, sign: str) -> Items | None:
        return self.inside() if self.skip(sign) else None

    def scripts(self) -> tuple[Items, Items]:
        """The subscript and the superscript, in either order."""
        upper = self.script("^")
        return self.script("_") or (), upper or self.script("^") or ()

    def term_end(self, start: int) -> int:
        """Where the summand that starts at `start` ends."""
        for index in range(start + 1, len(self.items)):
            if self.items[index].kind in ("+", "-") and self.items[index - 1].kind not in ("+", "-", r"\cdot", "/"):
                return index
        return len(self.items)

    def arguments(self, items: Items) -> list[Expr]:
        """A list. An entry that is not understood spoils no other."""
        parts = [part for part in parted(unbraced(items), *SEPARATORS)[0] if part]
        return [self.read_or_opaque(part) for part in parts]

    def places(self, items: Items) -> list[Expr]:
        """The arguments or indices of a symbol, with a mark for a bar: p(x | y) is not p(x, y)."""
        parts, bars = parted(unbraced(items), *_BARS)
        is_double = not all(parts) or any(bar.text == r"\|" for bar in bars)
        if is_double and self.notation.declared:  # a directive defines kl(p, q), and the paper writes kl(p ‖ q)
            return self.arguments(items)
        (first, *rest), mark = map(self._grouped, parts), node("mark", label="||" if is_double else "|")
        return [*first, *(each for part in rest if part for each in (mark, *part))]

    def _grouped(self, items: Items) -> list[Expr]:
        """Beside commas a semicolon groups: I(X; Y, Z) is not I(X, Y; Z)."""
        first, *rest = groups = [*map(self.arguments, parted(items, ";")[0])]
        mark = [node("mark", label=";")] * any(len(group) > 1 for group in groups)
        return [*first, *(each for group in rest for each in (*mark, *group))]

    def read_or_opaque(self, items: Items) -> Expr:
        try:
            return self.read(items)
        except Unknown as error:
            return self.opaque(items, error)

    def opaque(self, items: Items, error: Unknown) -> Expr:
        if any(re.fullmatch("[Oo](_cal|_tilde)*", lexeme.text) for lexeme in leaves(items)):
            raise Unreadable(str(error))  # two terms of the same order need not be equal
        self.reading.note(str(error), doubtful=True)
        text = re.sub(r"(?<![\w,]) | (?!\w)", "", written(items)).replace(" ", "\u2009")
        return node("opaque", *map(var, sorted(variables_in(items))), label=text)

    def name(self, symbol: Lexeme) -> Expr:
        """A symbol with its subscript."""
        if symbol.text in CONSTANTS and symbol.text not in self.notation.variables:
            return CONSTANTS[symbol.text]
        if not symbol.subscript:
            names = sorted({variable_name(name) for name in symbol.inner})  # of a term that a directive declares
            return node("opaque", *map(var, names), label=symbol.text) if names else var(variable_name(symbol.text))
        indices = self.indices(nested(symbol.subscript))
        return node("at", var(stem_of(symbol)), *indices, label="_") if indices else var(variable_name(symbol.text))

    def indices(self, items: Items) -> list[Expr]:
        """None if the subscript is a word or a sign, as in λ_max: that only tells symbols apart."""
        items = unbraced(items)
        if not any(lexeme.kind in ("NAME", "NUMBER") for lexeme in leaves(items)):
            return []
        if len(items) > 1 and all(item.kind in ("NAME", "NUMBER") and len(item.text) == 1 for item in items):
            run = "".join(item.text for item in items)
            if _INDEX_RUN.fullmatch(run) and not run[0].isdigit():
                return [self.read([item]) for item in items]
            if run.isalpha():
                return []
        try:
            found = self.places(items)
        except Unreadable as error:
            return [self.opaque(items, Unknown(str(error)))]
        kinds = [x[0].kind if len(x) == 1 and x[0].kind in ("()", "[]") else "" for x in parted(items, ",")[0]]
        is_ranked = any(kinds) and (len(kinds) > 1 or found[0].op != "opaque")  # x_(i) is not x_i
        return [node("mark", label=",".join(kinds)), *found] if is_ranked else found


def stem_of(symbol: Lexeme) -> str:
    letter, _, marks = name_parts(symbol.text)
    return letter + marks


def variables_in(items: Items) -> set[str]:
    symbols = [lexeme for lexeme in leaves(items) if lexeme.kind in SYMBOLS or lexeme.inner]
    inner = {name_parts(name)[0] + name_parts(name)[2] for symbol in symbols for name in symbol.inner}
    return inner | {stem_of(symbol) for symbol in symbols if symbol.kind in SYMBOLS}


def unbraced(items: Items) -> Items:
    while len(items) == 1 and isinstance(items[0], Group) and items[0].kind == BRACES:
        items = items[0].items
    return items
