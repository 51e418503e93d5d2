"""Juxtapositions that look like products but may be something else: c(f), df/dx, E X, MSE."""

import re
from collections.abc import Iterator, Set

from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, Lexemes, group_end, joined, kind_at, variable_name
from certbound.papers.reading.lexer import FUNCTIONS
from certbound.papers.reading.tokens import Unreadable

_BRACKETS = {"(", "[", r"\{"}
_STARTS_FACTOR = {*SYMBOLS, *_BRACKETS, "FUNCTION", "|", "OPEN_BAR", r"\frac", r"\sqrt", r"\sum", r"\int", "{"}
_FUNCTION_WORD = re.compile("|".join([*FUNCTIONS, "sqrt", "sup", "inf", "[Vv]ar"]))
_TERM_ADVICE = "If it is one quantity, declare it with '% certbound: term ...'"


def _after_exponent(lexemes: Lexemes, index: int) -> int:
    return group_end(lexemes, index + 2) if kind_at(lexemes, index + 1) == "^" else index + 1


def _bracket_after(lexemes: Lexemes, index: int) -> Lexemes:
    start = _after_exponent(lexemes, index)
    while kind_at(lexemes, start) == "{":
        start += 1
    return lexemes[start : group_end(lexemes, start)] if kind_at(lexemes, start) in _BRACKETS else []


def _symbols(lexemes: Lexemes) -> Iterator[tuple[int, Lexeme]]:
    return ((index, lexeme) for index, lexeme in enumerate(lexemes) if lexeme.kind in SYMBOLS)


def bare_symbols(lexemes: Lexemes) -> set[str]:
    """The symbols that somewhere have no bracket after them, and the constants pi and e, as in e^x(1 - x)."""
    return {
        lexeme.text
        for index, lexeme in _symbols(lexemes)
        if not _bracket_after(lexemes, index)
        or lexeme.text == "pi"
        or joined(lexemes[index : index + 2]) in ("e^", "e_rm^")
    }


def applied_symbols(lexemes: Lexemes) -> set[str]:
    """The symbols that are somewhere applied to a lone argument, which no product would put in brackets."""
    return {lexeme.text for index, lexeme in _symbols(lexemes) if len(_bracket_after(lexemes, index)) == 3}


def _runs(lexemes: Lexemes) -> Iterator[str]:
    """Each stretch of Latin letters typed without a space."""
    spelled = (" " * x.spaced + x.text if x.kind == "NAME" and len(x.text) == 1 else " " for x in lexemes)
    return iter("".join(spelled).split())


def lone_letters(lexemes: Lexemes) -> set[str]:
    return {letter for run in _runs(lexemes) if len(run) < 3 for letter in run}


def check_juxtapositions(side: Lexemes, declared: Set[str], factors: Set[str], letters: Set[str]) -> None:
    """Refuse `side` unless its symbols are plainly real factors.

    `declared` symbols are real variables, `factors` may stand before a bracket, and `letters` are known on their own.
    """
    for run in _runs(side):
        if _FUNCTION_WORD.search(run) or (len(run) > 2 and not set(run) <= letters):
            advice = r"Write a function with a backslash, a name in \mathrm{...}, or spaces between factors"
            raise Unreadable(f"'{run}' may be a word rather than a product. {advice}")
    for index, lexeme in _symbols(side):
        name, bracket = variable_name(lexeme.text), _bracket_after(side, index)
        if bracket and (len(bracket) == 3 or lexeme.text not in factors):
            product = rf"If it is a product, {'' if len(bracket) == 3 else f'declare {name} or '}write \cdot"
            raise Unreadable(
                f"{name}{variable_name(joined(bracket))} may be a function's value. {_TERM_ADVICE}. {product}"
            )
        if lexeme.text not in declared:
            _check_undeclared(side, index)
    if any(_is_derivative(side, index) for index, lexeme in enumerate(side) if lexeme.text == "d"):
        raise Unreadable(f"it looks like a derivative. {_TERM_ADVICE}")


def _check_undeclared(side: Lexemes, index: int) -> None:
    lexeme, name = side[index], variable_name(side[index].text)
    following = kind_at(side, _after_exponent(side, index))
    if lexeme.kind == "WORD":
        raise Unreadable(f"{name} may not be a real number. {_TERM_ADVICE}")
    differential = name == "d" and kind_at(side, index + 1) in SYMBOLS and all(x.kind != r"\int" for x in side)
    if differential or (re.fullmatch(r"(E|P|Delta)(_.*)?", lexeme.text) and following in _STARTS_FACTOR):
        raise Unreadable(f"{name} may be an operator. If it is a factor, declare it. {_TERM_ADVICE}")
    if (
        name == "T"
        and joined(side[max(index - 2, 0) : index + 2]) == "^{T}"
        and kind_at(side, index + 2) in _STARTS_FACTOR
    ):
        raise Unreadable("^T may be a transpose. If T is a number, declare it")


def _is_derivative(side: Lexemes, index: int) -> bool:
    """Whether the d at `index` starts the top of a fraction whose bottom is d and a symbol."""
    if (kind_at(side, index - 2), kind_at(side, index - 1)) != (r"\frac", "{"):
        return False
    bottom = group_end(side, index - 1) + 1
    return joined(side[bottom : bottom + 1]) == "d" and kind_at(side, bottom + 1) in SYMBOLS
