"""Which properties a paper has named, such as "convex" or "L-smooth". A step may then be proved on that condition."""

import re
from collections.abc import Collection, Iterator, Sequence, Set
from contextlib import suppress
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from certbound.errors import InputError
from certbound.formula import Expr, num
from certbound.papers.reading.document import Display, Heading, Inline
from certbound.papers.reading.groups import nested
from certbound.papers.reading.lexemes import SYMBOLS, Lexemes, group_end, joined, split, with_depth
from certbound.papers.reading.lexer import lex
from certbound.papers.reading.notation import Notation, Reading
from certbound.papers.reading.parser import Parser
from certbound.papers.reading.prose import Sentence
from certbound.papers.terms import symbol_of


class Quality(StrEnum):
    CONVEX = "convex"
    CONCAVE = "concave"
    STRONGLY_CONVEX = "strongly convex"
    SMOOTH = "smooth"
    LIPSCHITZ = "Lipschitz"
    SYMMETRIC = "symmetric"
    DEFINITE = "positive semidefinite"
    DIMENSION = "dimension"
    INDEPENDENT = "independent"
    UNCORRELATED = "uncorrelated"
    IDENTICAL = "identically distributed"
    CENTRED = "mean 0"


class Property(NamedTuple):
    quality: Quality
    constant: Expr | None = None
    subject: str = ""  # by `letter_of`. If the words do not say, it may be any symbol

    @property
    def topic(self) -> tuple[Quality, str]:
        return Quality.CONVEX if self.quality == Quality.CONCAVE else self.quality, self.subject

    def bears_on(self, names: Set[str]) -> bool:
        has_constant = self.constant is None or self.quality == Quality.DIMENSION or self.constant.free <= names
        has_subject = not self.subject or self.subject.rstrip("′") in (name.partition("_")[0] for name in names)
        return has_constant and has_subject


def letter_of(name: str) -> str:
    """The f of f_t and of f̂, which are spoken of together. Its derivative is another matter."""
    return name.partition("_")[0] + "′" * name.count("_prime")


def said_of(term: Expr, properties: Collection[Property]) -> list[Property]:
    """What is said of its symbol, and on other topics what is said of no symbol in particular."""
    own = [x for x in properties if x.subject == letter_of(str(symbol_of(term).label))]
    topics = {x.topic[0] for x in own}
    return own + [x for x in properties if not x.subject and x.topic[0] not in topics]


_SETS = "set|subset|hull|combination|bod|domain|cone|polytope|region|constraint"
_OF_A_SYMBOL = {
    Quality.CONVEX: rf"[Cc]onvex(?:ity)?\b(?! ?(?:{_SETS}))",
    Quality.CONCAVE: r"[Cc]oncav(?:e|ity)",
    Quality.SYMMETRIC: r"[Ss]ymmetr(?:ic|y of)|(?:semi)?definite\b|PSD|covariance|Hessian",
    Quality.DEFINITE: r"positive[ -](?:semi-?)?definite|PSD|covariance",
}
_IID = r"(?i:i\.? ?i\.? ?d\b)|Rademacher"
_OF_CHANCE = {  # these pass to every function of their subjects, so none is kept
    Quality.INDEPENDENT: rf"(?<!pairwise )(?<!linearly )(?<!conditionally )[Ii]ndependen(?:ce|tly|t(?! of))|{_IID}",
    Quality.UNCORRELATED: r"[Pp]airwise independen|uncorrelated",
    Quality.IDENTICAL: rf"identically distributed|same (?:distribution|law)|independent copies|{_IID}",
    Quality.CENTRED: r"(?:mean|expectation)[ -]+(?:zero|0(?![.,]?\d))|zero[ -]mean|cente?red|unbiased|Rademacher",
}
_WORDS = {quality: re.compile(rf"\b(?:{words})") for quality, words in (_OF_A_SYMBOL | _OF_CHANCE).items()}
_DENIAL = re.compile(
    r"(?:\b(?:non|quasi|log|skew|anti)[ -]|(?:\b(?:not|no longer|without|neither|nor)|n't) (?:(?!only)\w+ ){0,2})$"
)
_DEPENDENT = re.compile(r"\b(?:not|no longer|without)(?: \w+)? independen|(?<![\w-])(?:dependent|correlated)\b")

_FORMULA = r"\$\d+\$"  # stands for the item at that place of the sentence
_NUMBER = r"(?<![\w.])\d+(?:\.\d+)?"
_MODULUS = re.compile(
    rf"(?P<constant>{_FORMULA}|{_NUMBER}(?=-))[ -]*"
    r"(?:(?P<STRONGLY_CONVEX>strong(?:ly)?[ -]convex(?:ity)?)|(?P<SMOOTH>smooth(?:ness)?)|(?P<LIPSCHITZ>Lipschitz))"
)
_BOUND_ON_GRADIENTS = re.compile(rf"gradients?\b.{{0,40}}\b(?:bounded(?: in norm)? by|at most)\s*({_FORMULA})")
_OF_THE_GRADIENT = re.compile(r"\b(?:gradient|derivative)s?\b|\\nabla")
_IN_ANOTHER_NORM = re.compile(r"(?:\\\||\\rVert|\\ell) ?_\{?(?:1|\\infty)\}?(?![\d^])")
_IN_A_NORM = re.compile(rf"(?: continuous)? (?:with respect to|w\.?r\.?t\.?|in|under)(?: the)?(?: norm)? ({_FORMULA})")
_NOUNS = r"functions?|loss(?:es)?|matri\w+|map"
_SUBJECT_AFTER = re.compile(rf"(?: of(?: the \w+)?|(?: \w+)? (?:{_NOUNS}))? ({_FORMULA})(?!-)")
_COPULA = re.compile(rf"((?:{_FORMULA}(?:,? and |, )?)*)\s*(?:(?:is|are) assumed )?(?:to )?\b(?:is|are|be)\b")
_NEW_CLAUSE = re.compile(r"[;:]|\b(?:[Bb]y|from|us(?:e[sd]?|ing)|so|then|where|since|because|due to)\b")
_MOST_CONSTANTS = 3  # on one topic: the latest


def named_after(sentence: Sentence, earlier: tuple[Property, ...]) -> tuple[Property, ...]:
    """The latest first."""
    if any(isinstance(item, Heading) for item in sentence.items):
        return tuple(each for each in earlier if each.quality != Quality.DIMENSION)
    text = _Text(sentence.items)
    found = [*text.with_constants(), *text.in_words(), *text.in_formulas()]
    is_dependent = _DEPENDENT.search(text.words)
    if not found and not is_dependent:
        return earlier
    # A symbol may be smooth with several constants, but is either convex or concave, and has one dimension.
    settled = {x.topic for x in found if x.constant is None or x.quality == Quality.DIMENSION}
    named = [*dict.fromkeys([*found, *(x for x in earlier if x.topic not in settled)])]
    if is_dependent:
        named = [each for each in named if each.quality not in (Quality.INDEPENDENT, Quality.UNCORRELATED)]
    topics: dict[tuple[Quality, str], list[Property]] = {}
    for each in named:
        topics.setdefault(each.topic, []).append(each)
    return tuple(each for latest in topics.values() for each in latest[:_MOST_CONSTANTS])


class _Text:
    def __init__(self, items: Sequence[object]) -> None:
        self._items = items
        self.words = re.sub(r"\s+", " ", "".join(map(self._words, range(len(items)))))

    def _words(self, at: int) -> str:
        """A display may give its reasons in words."""
        item = self._items[at]
        if isinstance(item, Inline):
            return " 0" if _source(item) == "0" else f" ${at}$"
        words = f"; {_source(item)}; " if isinstance(item, Display) else item if isinstance(item, str) else " "
        return words.replace("$", " ")

    def _formulas(self, text: str) -> list[Inline]:
        items = (self._items[int(mark.strip("$"))] for mark in re.findall(_FORMULA, text))
        return [item for item in items if isinstance(item, Inline)]

    def _said(self, words: re.Match[str], quality: Quality, constant: Expr | None = None) -> list[Property]:
        if _DENIAL.search(self.words, max(0, words.start() - 40), words.start()):
            return []
        formulas = [] if quality in _OF_CHANCE else self._subjects(words)
        subjects = [letter for formula in formulas for letter in _letters(_lexed(formula))]
        return [Property(quality, constant, subject) for subject in subjects or [""]]

    def _subjects(self, words: re.Match[str]) -> list[Inline]:
        """The f of "a convex function f", or else of "f is ... convex"."""
        if after := _SUBJECT_AFTER.match(self.words, words.end()):
            return self._formulas(after[1])
        copulas = [*_COPULA.finditer(_NEW_CLAUSE.split(self.words[: words.start()])[-1])]
        return self._formulas(copulas[-1][1]) if copulas else []

    def in_words(self) -> Iterator[Property]:
        for quality, pattern in _WORDS.items():
            yield from (each for words in pattern.finditer(self.words) for each in self._said(words, quality))

    def with_constants(self) -> Iterator[Property]:
        for words in _BOUND_ON_GRADIENTS.finditer(self.words):
            if (constant := self._constant(words[1])) is not None:
                yield Property(Quality.LIPSCHITZ, constant)
        for words in _MODULUS.finditer(self.words):
            norm = _IN_A_NORM.match(self.words, words.end())
            is_euclidean = not (norm and any(_IN_ANOTHER_NORM.search(_source(x)) for x in self._formulas(norm[1])))
            if is_euclidean and (constant := self._constant(words["constant"])) is not None:
                quality = Quality[str(words.lastgroup)]
                near = [self.words[max(0, words.start() - 50) : words.end() + 25], *map(_source, self._subjects(words))]
                is_smooth = quality == Quality.LIPSCHITZ and any(map(_OF_THE_GRADIENT.search, near))
                yield from self._said(words, Quality.SMOOTH if is_smooth else quality, constant)

    def _constant(self, text: str) -> Expr | None:
        formulas = self._formulas(text)
        return _parsed(_lexed(formulas[0])) if formulas else num(Fraction(text))

    def in_formulas(self) -> Iterator[Property]:
        """A ⪰ 0, and x ∈ R^d."""
        for item in self._formulas(self.words):
            if not re.search(r"\\succ|\\in.*R.*\^", _source(item)):
                continue
            sides, signs = split(_lexed(item), "RELATION")
            if signs and signs[0].text.startswith(r"\succ"):
                qualities = Quality.SYMMETRIC, Quality.DEFINITE
                yield from (Property(each, None, name) for name in _letters(sides[0]) for each in qualities)
            elif len(signs) == 1 and (size := _dimension(sides[1])) is not None:
                yield from (Property(Quality.DIMENSION, size, name) for name in _letters(sides[0]))


def _dimension(space: Lexemes) -> Expr | None:
    return _parsed(space[2:]) if joined(space[:2]) == "R_bb^" and group_end(space, 2) == len(space) else None


def _source(item: Display | Inline) -> str:
    return "".join(" " * token.spaced + token.text for token in item.tokens).strip()


def _lexed(item: Inline) -> Lexemes:
    with suppress(InputError):
        return lex(item.tokens)
    return ()


def _parsed(lexemes: Lexemes) -> Expr | None:
    with suppress(InputError):
        return Parser(nested(lexemes), Reading(Notation())).whole()
    return None


def _letters(lexemes: Lexemes) -> list[str]:
    """Without the arguments and the domain: the f of f(x, y), and of f: X → R."""
    named = split(lexemes, ":", r"\colon", "RELATION")[0][-1 if r"\mapsto" in joined(lexemes) else 0]
    outer = [x for x, depth in with_depth(named) if x.kind in SYMBOLS and not depth]
    return [*dict.fromkeys(letter_of(x.text) for x in outer)]
