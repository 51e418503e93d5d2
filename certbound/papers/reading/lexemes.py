"""The units that a formula is read in, and how to find one's way among their brackets."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from certbound.formula.latex_names import ACCENTS, MARKS
from certbound.papers.reading.tokens import Place

OPENERS = {"(", "[", r"\{", "{", r"\lfloor", r"\lceil", r"\langle", "BEGIN", "OPEN_BAR"}
CLOSERS = {")", "]", r"\}", "}", r"\rfloor", r"\rceil", r"\rangle", "END", "CLOSE_BAR"}
SYMBOLS = {"NAME", "WORD"}

_STEPS = dict.fromkeys(OPENERS, 1) | dict.fromkeys(CLOSERS, -1)  # in depth
_DECORATIONS = {*ACCENTS, *MARKS, "scr", "ddot", "frak", "vec", "bb", "rm"}


class Lexeme(NamedTuple):
    """`kind` is NAME, WORD (a name that may be no number), NUMBER, FUNCTION, OPERATOR, RELATION, PROSE, TAG (words
    that stand beside the formula), BAD, or else `text`.
    """

    kind: str
    text: str  # of a BAD lexeme, what is wrong
    place: Place
    spaced: bool = False
    inner: frozenset[str] = frozenset()  # the names within a subscript or a term
    subscript: tuple["Lexeme", ...] = ()  # of a name


Lexemes = Sequence[Lexeme]


def joined(lexemes: Lexemes) -> str:
    return "".join([lexeme.text for lexeme in lexemes])


def kind_at(lexemes: Lexemes, index: int) -> str:
    return lexemes[index].kind if 0 <= index < len(lexemes) else ""


def names_in(lexemes: Lexemes) -> frozenset[str]:
    return frozenset(name for lexeme in lexemes if lexeme.kind in SYMBOLS for name in (lexeme.text, *lexeme.inner))


def with_depth(lexemes: Lexemes) -> Iterator[tuple[Lexeme, int]]:
    """Each lexeme with the number of brackets around it."""
    depth = 0
    for lexeme in lexemes:
        depth -= lexeme.kind in CLOSERS
        yield lexeme, depth
        depth += lexeme.kind in OPENERS


def split(lexemes: Lexemes, *kinds: str) -> tuple[list[list[Lexeme]], list[Lexeme]]:
    """The stretches between the lexemes of these kinds outside brackets, and those lexemes."""
    parts, separators, start, depth = [], [], 0, 0
    for at, lexeme in enumerate(lexemes):
        if (kind := lexeme.kind) in _STEPS:
            depth += _STEPS[kind]
        elif not depth and kind in kinds:
            parts.append(list(lexemes[start:at]))
            separators.append(lexeme)
            start = at + 1
    return [*parts, list(lexemes[start:])], separators


def group_end(lexemes: Lexemes, start: int) -> int:
    """The index after the bracket that closes the one at `start`."""
    depth = 0
    for index in range(start, len(lexemes)):
        depth += _STEPS.get(lexemes[index].kind, 0)
        if depth <= 0:
            return index + 1
    return len(lexemes)


def is_named(side: Lexemes) -> bool:
    """Whether it is one symbol, perhaps with its arguments or a superscript."""
    is_applied = kind_at(side, 1) in ("(", "^") and group_end(side, 1 + (kind_at(side, 1) == "^")) == len(side)
    return kind_at(side, 0) in SYMBOLS and (len(side) == 1 or is_applied)


@lru_cache(maxsize=4096)
def name_parts(name: str) -> tuple[str, str, str]:
    """The letter with its accents, the subscript, and the stars and primes, in whichever order they were typed."""
    return re.findall(r"(?s)^(.*?)(_\{.*\})?((?:_star|_prime|_dagger)*)$", name)[0]


@lru_cache(maxsize=4096)
def variable_name(symbol: str) -> str:
    r"""The name that a formula uses for a symbol: x_1 for x_{1}. R_{cal} keeps its braces, as R_cal is \mathcal{R}."""

    def unbraced(match: re.Match[str]) -> str:
        indices = match[1].split(",")
        return "_".join(["", *indices]) if _DECORATIONS.isdisjoint(indices) else match[0]

    return re.sub(r"_\{([A-Za-z0-9,]+)\}", unbraced, symbol)
