"""Which properties a paper has named, such as "convex" or "L-smooth". A step may then be proved on that condition."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from certbound.errors import InputError
from certbound.formula import Expr, num
from certbound.papers.reading.document import Display, Inline
from certbound.papers.reading.groups import nested
from certbound.papers.reading.lexer import lex
from certbound.papers.reading.notation import Notation, Reading
from certbound.papers.reading.parser import Parser
from certbound.papers.reading.prose import Sentence


class Quality(StrEnum):
    CONVEX = "convex"
    CONCAVE = "concave"
    STRONGLY_CONVEX = "strongly convex"
    SMOOTH = "smooth"
    LIPSCHITZ = "Lipschitz"
    INDEPENDENT = "independent"
    SYMMETRIC = "symmetric"
    DEFINITE = "positive semidefinite"


class Property(NamedTuple):
    quality: Quality
    constant: Expr = num(0)


_NOT_DENIED = r"(?<!non-)(?<!non)(?<!not )(?<!quasi-)(?<!quasi)(?<!log-)"
_WORDS = {
    Quality.CONVEX: re.compile(rf"{_NOT_DENIED}[Cc]onvex(?! ?(?:set|hull|combination|body|domain))"),
    Quality.CONCAVE: re.compile(rf"{_NOT_DENIED}[Cc]oncav(?:e|ity)"),
    Quality.SYMMETRIC: re.compile(rf"{_NOT_DENIED}(?:\bsymmetric|definite|PSD|covariance|Hessian|\\succ)"),
    Quality.DEFINITE: re.compile(rf"{_NOT_DENIED}(?:positive[ -](?:semi-?)?definite|PSD|covariance|\\succ)"),
    Quality.INDEPENDENT: re.compile(r"[Ii]ndependen(?:ce|tly|t(?! of))|\bi\.? ?i\.? ?d\b|Rademacher"),
}
_DEPENDENT = re.compile(r"\b(?:not|no longer|without)(?: \w+)? independen|(?<![\w-])(?:dependent|correlated)\b")
_MODULUS = re.compile(r"[ -]*((?P<STRONGLY_CONVEX>strong(ly)?[ -]convex)|(?P<SMOOTH>smooth)|(?P<LIPSCHITZ>Lipschitz))")
_OF_THE_GRADIENT = re.compile(r"\b(?:gradient|derivative)s?\b|\\nabla")
_BOUND_ON_GRADIENTS = re.compile(r"gradients?\b.{0,40}\b(?:bounded(?: in norm)? by|at most)\s*$")
_MOST_CONSTANTS = 3  # of one quality: the latest


def named_after(sentence: Sentence, earlier: tuple[Property, ...]) -> tuple[Property, ...]:
    """The latest first."""
    text = "".join(map(_words, sentence.items))
    found = [*_with_constants(sentence), *(Property(each) for each, words in _WORDS.items() if words.search(text))]
    is_dependent = _DEPENDENT.search(text)
    if not found and not is_dependent:
        return earlier
    named = [*dict.fromkeys([*found, *earlier])]
    if is_dependent:
        named = [each for each in named if each.quality != Quality.INDEPENDENT]
    return tuple(x for at, x in enumerate(named) if sum(y.quality == x.quality for y in named[:at]) < _MOST_CONSTANTS)


def _words(item: object) -> str:
    """A display may give its reasons in words."""
    if isinstance(item, Display | Inline):
        return "".join(" " * token.spaced + token.text for token in item.tokens)
    return item if isinstance(item, str) else " "


def _with_constants(sentence: Sentence) -> Iterator[Property]:
    if "1-Lipschitz" in sentence.words:
        yield Property(Quality.LIPSCHITZ, num(1))
    for at, item in enumerate(sentence.items):
        if isinstance(item, Inline) and (quality := _measured(sentence.items[:at], sentence.words_after(item))):
            with suppress(InputError):
                yield Property(quality, Parser(nested(lex(item.tokens)), Reading(Notation())).whole())


def _measured(before: Sequence[object], after: str) -> Quality | None:
    """What a formula between these words is the constant of."""
    if not (modulus := _MODULUS.match(after)):
        is_a_bound = before and isinstance(before[-1], str) and _BOUND_ON_GRADIENTS.search(before[-1])
        return Quality.LIPSCHITZ if is_a_bound else None
    quality = next(Quality[name] for name, words in modulus.groupdict().items() if words)
    is_of_the_gradient = _OF_THE_GRADIENT.search("".join(map(_words, before[-2:])) + after[: modulus.end() + 25])
    return Quality.SMOOTH if quality == Quality.LIPSCHITZ and is_of_the_gradient else quality
