"""What the parser needs to know of the symbols, and what it had to take for granted."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from certbound.formula import Expr
from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, Lexemes, group_end, kind_at, split
from certbound.papers.reading.lexer import FUNCTIONS, OPERATORS

TRANSPOSES = {r"\top", r"\intercal", "T_rm"}
_BRACKETS = {"(", "[", r"\{"}


class Note(NamedTuple):
    """A convention that a reading used."""

    text: str
    # The reading is at least as general as the author's: a proof stands, but a counterexample may not.
    doubtful: bool = False
    is_usual: bool = False  # so that a counterexample is still reason enough for a suspicion


@dataclass(frozen=True)
class Notation:
    """Symbols are given by the text of their lexemes."""

    factors: Set[str] = frozenset()  # n, so that n(1 - x) is a product
    functions: Set[str] = frozenset()  # f, so that f(x + y) is not
    declared: Set[str] = frozenset()  # by a directive
    variables: Set[str] = frozenset()  # not constants, even if they are called e or pi
    matrices: Set[str] = frozenset()  # the text says that they are
    letters: Set[str] = frozenset()  # known on their own, so that a run of them is no word
    ranges: dict[str, Expr] = field(default_factory=dict)  # of the indices, for a sum that gives none


@dataclass
class Reading:
    """One pass over a formula. Where there are two readings it takes the first, unless the place is in `others`."""

    notation: Notation
    others: Set[str] = frozenset()
    notes: list[Note] = field(default_factory=list)
    choices: dict[str, str] = field(default_factory=dict)  # each place with two readings, and the one taken

    def note(self, text: str, doubtful: bool = False, is_usual: bool = False) -> None:
        if (note := Note(text, doubtful, is_usual)) not in self.notes:
            self.notes.append(note)

    def prefers(self, place: str, first: str, second: str) -> bool:
        self.choices[place] = f"{place} {second if place in self.others else first}"
        return place not in self.others


def _bracket_after(lexemes: Lexemes, index: int) -> Lexemes:
    start = group_end(lexemes, index + 2) if kind_at(lexemes, index + 1) == "^" else index + 1
    if start == index + 5 and lexemes[index + 3].text in TRANSPOSES:
        return []
    while kind_at(lexemes, start) == "{":
        start += 1
    return lexemes[start : group_end(lexemes, start)] if kind_at(lexemes, start) in _BRACKETS else []


def _symbols(lexemes: Lexemes) -> Iterator[tuple[int, Lexeme]]:
    """Those that stand in the formula itself, and not in the subscript of an operator."""
    passed = 0
    for index, lexeme in enumerate(lexemes):
        if lexeme.kind == "_":
            passed = max(passed, group_end(lexemes, index + 1))
        if lexeme.kind in SYMBOLS and index >= passed and kind_at(lexemes, index - 1) != r"\nabla":
            yield index, lexeme


def bare_symbols(lexemes: Lexemes) -> set[str]:
    """The symbols that somewhere have no bracket after them, and do not stand alone as an argument."""
    return {
        lexeme.text
        for index, lexeme in _symbols(lexemes)
        if not _bracket_after(lexemes, index)
        and not (kind_at(lexemes, index - 1) in ("(", ",") and kind_at(lexemes, index + 1) in (")", ","))
    }


def applied_symbols(lexemes: Lexemes) -> set[str]:
    """The symbols that somewhere have a lone name or a list in brackets after them, as no factor would."""
    brackets = [(lexeme.text, _bracket_after(lexemes, index)) for index, lexeme in _symbols(lexemes)]
    return {text for text, bracket in brackets if len(bracket) == 3 or split(bracket[1:-1], ",", ";")[1]}


def with_words(lexemes: Lexemes, letters: Set[str]) -> list[Lexeme]:
    """A run of Latin letters is one name, such as MSE or exp, unless it is short or all of them are `letters`."""
    found: list[Lexeme] = []
    at = 0
    while at < len(lexemes):
        first, end = lexemes[at], at + 1
        if first.kind != "NAME":
            found.append(first)
        elif first.text == "Delta" and "Delta" not in letters and kind_at(lexemes, end) in SYMBOLS:
            found.append(lexemes[end]._replace(kind="WORD", text="Δ" + lexemes[end].text))
            end += 1
        else:
            while end < len(lexemes) and _are_joined(lexemes[end - 1], lexemes[end]):
                end += 1
            found += _as_word(lexemes, at, end, letters) if end > at + 1 else [first]
        at = end
    return found


def _are_joined(first: Lexeme, second: Lexeme) -> bool:
    return _is_letter(second) and not second.spaced and _is_letter(first) and not first.subscript


def _as_word(lexemes: Lexemes, start: int, end: int, letters: Set[str]) -> Lexemes:
    run = lexemes[start:end]
    word, last = "".join(lexeme.text[:1] for lexeme in run), run[-1]
    if word in FUNCTIONS or word in OPERATORS:
        script = [last._replace(kind=x, text=x, subscript=()) for x in "_{}"] if last.subscript else []
        kind, text = ("FUNCTION", FUNCTIONS[word]) if word in FUNCTIONS else ("OPERATOR", OPERATORS[word])
        return [Lexeme(kind, text, last.place), *script[:2], *last.subscript, *script[2:]]
    is_divergence = word == "KL" and kind_at(lexemes, start - 1) != "NUMBER"
    is_divergence |= word in ("KL", "kl", "TV") and kind_at(lexemes, end) in _BRACKETS
    is_label = len(run) > 2 and word.isupper() and kind_at(lexemes, start - 2) == "^" and kind_at(lexemes, end) == "}"
    if is_divergence or is_label or (len(run) > 2 and not set(word) <= letters):
        return [last._replace(kind="WORD", text=word + last.text[1:])]
    return run


def _is_letter(lexeme: Lexeme) -> bool:
    return lexeme.kind == "NAME" and (len(lexeme.text) == 1 or lexeme.text[1:3] == "_{")


def lone_letters(lexemes: Lexemes) -> set[str]:
    """The Latin letters that somewhere stand in a run of fewer than three."""
    spelled = (" " * x.spaced + x.text[0] + " " * bool(x.subscript) if _is_letter(x) else " " for x in lexemes)
    return {letter for run in "".join(spelled).split() if len(run) < 3 for letter in run}
