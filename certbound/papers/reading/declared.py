r"""Terms such as `\widehat{R}(f)`, which a directive asks to have read as plain variables."""

from collections.abc import Sequence
from itertools import pairwise

from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, Lexemes, joined, names_in, split, with_depth
from certbound.papers.reading.tokens import Unreadable

_MAY_FOLLOW_OPEN_TERM = {"+", "-", ",", "RELATION", ")", "]", "}", r"\}", "&", "\\\\", r"\quad", ".", "CLOSE_BAR"}


def check_term(term: Lexemes) -> Lexemes:
    """`term`, if putting a variable in its place can never change how its neighbours group."""
    if bad := [lexeme for lexeme in term if lexeme.kind == "BAD"]:
        raise Unreadable(bad[0].text)
    fenced = len(term) > 2 and term[0].text in ("|", r"\|") and sum(x.text == term[0].text for x in term) == 2
    operators = split(term, "+", "-", "/", r"\cdot", "RELATION")[1]
    balanced = bool(term) and [depth for _, depth in with_depth([*term, term[0]._replace(kind="")])][-1] == 0
    if not balanced or not names_in(term) or term[0].kind in ("NUMBER", "^", "_") or (operators and not fenced):
        raise Unreadable(f"'{joined(term)}' cannot be a term. Give one quantity, such as R(f), or use a definition")
    return term


def replace_terms(lexemes: Lexemes, terms: Sequence[Lexemes]) -> list[Lexeme]:
    longest_first = sorted(([lexeme.text for lexeme in term] for term in terms), key=len, reverse=True)
    texts, found, index = [lexeme.text for lexeme in lexemes], [], 0
    while index < len(lexemes):
        matches = (
            term for term in longest_first if term[0] == texts[index] and texts[index : index + len(term)] == term
        )
        end = index + len(next(matches, [""]))
        matched = lexemes[index:end]
        if len(matched) == 1:
            found.append(matched[0])
        elif _runs_on(matched, lexemes[end:]):
            reason = f"it is unclear where the term {joined(matched)} ends. Put it in brackets"
            found.append(matched[0]._replace(kind="BAD", text=reason))
        else:
            found.append(matched[0]._replace(kind="NAME", text=_name(matched), inner=names_in(matched), subscript=()))
        index = end
    return found


def _runs_on(term: Lexemes, rest: Lexemes) -> bool:
    """Whether what follows may belong to the term, as the exponent does in E X^2."""
    is_open = term[-1].kind in SYMBOLS or term[0].kind in (r"\sum", r"\prod", r"\sup", r"\inf")
    return is_open and bool(rest) and rest[0].kind not in _MAY_FOLLOW_OPEN_TERM


def _name(term: Lexemes) -> str:
    texts = [lexeme.text.replace(r"\|", "||") for lexeme in term]
    spaced = [" " * (a[-1].isalnum() and b[0].isalnum()) + b for a, b in pairwise(texts)]
    return texts[0] + "".join(spaced)
