"""The sentences that are understood word for word. Any other is unread, whatever its words suggest.

A sentence is spelled as its words in lower case, with a capital for each formula:

| Letter | Formula |
|---|---|
| N | names or terms, perhaps said to be real |
| B | where they lie: bounds, sets, laws |
| E | names and their values |
| R | any other relation |
| D | a display |

A word that is missing here costs a `proved`, which becomes `conditional`. One that could deny a formula, or open or
close a case, must never be added. Only the title of a letter, as in "let γ > 0 be the discount factor", is free.
"""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from certbound.papers.reading.document import Directive, Display, Inline, Label
from certbound.papers.reading.prose import Sentence

_LONGEST = 150  # words


class Mood(Enum):
    DEFINE = auto()
    LET = auto()
    SUPPOSE = auto()
    WHERE = auto()
    IF = auto()
    EACH = auto()  # "for all x > 0"
    EVERY = auto()  # "for all x", with no restriction
    NORMS = auto()  # "norms are Euclidean"
    CLAIM = auto()


class Phrase(NamedTuple):
    mood: Mood
    formulas: list[Inline | Display]


class Understood(NamedTuple):
    phrases: list[Phrase]
    extent: str  # of "throughout": "paper" or "part". Otherwise empty


def _any(words: str) -> str:
    """One of these words or phrases, which commas separate, and the space after it."""
    return "(?:" + "|".join(sorted(map(str.strip, words.split(",")), key=len, reverse=True)) + ") "


# These say what kind of thing a letter is, and could mend no slip in a calculation.
PLAIN_DESCRIPTION = _any(
    """a, an, the, any, some, two, three, arbitrary, fixed, given, (?:un)?known, real, real-valued, positive, strictly,
    non-?negative, finite, convex, strongly, concave, smooth, twice, differentiable, continuous, bounded, measurable,
    integrable, random, universal, absolute, numerical, natural, numbers?, reals, integers?, constants?, scalars?,
    vectors?, matrix, matrices, functions?, sets?, class, variables?, parameters?, points?, sequences?, step, sizes?,
    sample, learning, rate, dimension, horizon, confidence, level, radius, loss, losses, risk, empirical, iterates?,
    weights?"""
)
_QUALITY = _any("independent, i.i.d, iid, symmetric, definite, semi-?definite, invertible, unit, deterministic")
_DESCRIPTION = rf"(?:{PLAIN_DESCRIPTION}|{_QUALITY})"
# English has few words that restrict, deny or join, and few names for a statement. Any other may be in a title.
_RESTRICTIVE = _any(
    """if, iff, when, whenever, where, wherever, while, whereas, unless, until, except, provided, providing, assuming,
    supposing, given, for, on, under, outside, without, only, once, else, otherwise, or, nor, not, no, never, neither,
    either, but, though, although, whether, would, could, might, may, should, cannot, [a-z]+n't, cases?, regimes?"""
)
_STATEMENT = _any(
    """events?, conditions?, hypothes[ie]s, assumptions?, claims?, statements?, constraints?, requirements?, goals?,
    propert(?:y|ies), criterion, inequalit(?:y|ies), equations?, negation, complement, opposite, converse, alternative,
    null, region, tests?, guess, belief, occurrence, outcome, scenario, situation, possibility"""
)
_JOINING = _any(
    """and, then, so, hence, thus, therefore, we, it, that, which, such, with, as, since, because, by, be, is, are, let,
    satisfy(?:ing)?, satisfies, gives?, yields?, impl(?:y|ies), follows?, holds?, fails?"""
)
_FREE = rf"(?:(?!{_RESTRICTIVE}|{_STATEMENT}|{_JOINING})[a-z][a-z'-]* )"
_A_THING = rf"(?:{_any('a, an')}(?:(?!of |in |to ){_FREE}){{1,2}}(?=B ))?"
_AND = r"(?:, )?(?:and )?"
_NAMES = rf"{_DESCRIPTION}*[NBE] (?:{_AND}{_DESCRIPTION}*[NBE] (?!{_any('gives, implies, yields')}))*"
_IS = (
    rf"{_any('be, is, are, denotes?')}(?:{_DESCRIPTION}+(?:{_AND}{_DESCRIPTION}+(?![NBE] ))*(?!{_FREE})"
    rf"|(?:the |(?<!is )(?<!are )an? ){_FREE}(?:{_FREE}|N ){{0,7}})"
)
_RELATIONS = rf"[BERD] (?:{_AND}[BER] )*"
_SUCH_THAT = rf"(?:(?:be )?such that |satisfy(?:ing)? |satisfies ){_RELATIONS}|(?:, )?with [BER] (?:and [BER] )*"
_THING = rf"(?>{_NAMES}(?:{_IS})?(?:{_SUCH_THAT})?|(?:: )?[RD] (?:holds? )?)"
_THINGS = rf"{_THING}(?:(?:, |(?:, )?and )(?:that )?(?!D ){_THING})*"
_BOUND = rf"(?>{_NAMES}(?:{_SUCH_THAT})?)"
_EVERY = _any("all, any, every, each")
_CHOOSE = _any("fix, take, choose, pick, consider")
_WE = r"(?:we (?:also |further |now |first )?|let us )?"

_TITLE = r"(?:the|an?) (?:(?!(?:if|when|for|in|on|not|case|is|are|by|as|to) )[a-z-]+ ){1,4}(?:of (?:the )?N |N )?"
_DEFINE = rf"(?:define|denote) (?:{_TITLE}(?:by |as |to be )?)?"
_IS_DEFINED = rf"{_TITLE}(?:is|are) defined (?:by|as) "
_THROUGHOUT = re.compile(
    rf"(?:(?:in what follows|from now on|throughout (?:this|the) (?:section|proof|chapter)) "
    rf"|(?P<paper>throughout (?:(?:this|the|these) {_any('paper, notes?, article, work')})?))(?:, )?"
)
_OPENING = re.compile(rf"{_any('now, next, first, further, furthermore, also, moreover, in addition, finally')}(?:, )?")
_SUPPOSITIONS = {
    Mood.NORMS: r"(?:all )?norms are euclidean |(?:here |let )?N (?:is|be|denotes?) the euclidean norm ",
    Mood.DEFINE: rf"{_WE}(?:{_DEFINE}|{_IS_DEFINED})(?:: )?[ED] (?:{_AND}E )*",
    Mood.LET: rf"{_WE}(?:{_any('let, set, put')}|{_CHOOSE}(?![RD:] ){_A_THING}){_THINGS}",
    Mood.SUPPOSE: rf"{_WE}{_any('suppose, assume')}(?:{_any('first, now, also, further')})?(?:that )?{_THINGS}",
}
_CONDITIONS = {
    Mood.EVERY: rf"for {_EVERY}(?:real )?N (?:{_AND}N )*+(?!such |satisf|with |{_AND}{_DESCRIPTION}*[BE] )",
    Mood.EACH: rf"for (?:{_EVERY})?(?!some ){_A_THING}{_BOUND}",
    Mood.IF: rf"{_any('if, when, whenever, provided, provided that, as long as')}(?!D ){_THINGS}",
}
_CHOICE = rf"{_any('with, taking, setting, choosing, letting, writing, given')}{_BOUND}"
_WHERE = rf"(?:where|with|here|{_WE}write) (?:D |{_NAMES}(?:{_IS})?(?:(?:, )?and {_NAMES}(?:{_IS})?)*)"
_BEFORE_THE_CLAIM = [
    *((mood, re.compile(pattern)) for mood, pattern in (_SUPPOSITIONS | _CONDITIONS).items()),
    (Mood.IF, re.compile(_CHOICE)),
    (Mood.WHERE, re.compile(_WHERE)),
]
_AFTER_THE_CLAIM = [
    *((mood, re.compile(pattern)) for mood, pattern in _CONDITIONS.items()),
    (Mood.WHERE, re.compile(_WHERE)),
]
_LIST = re.compile(_THINGS)
_JOINT = re.compile(r"(?:[,;:] )?(?:and )?")
_CONSEQUENCE = re.compile(r"(?:[,;:] )?(?:(?:then|we|it|D) |$)")

_INFERENCE = r"[,:;()] |" + _any(
    """then, so, hence, thus, therefore, consequently, and, also, moreover, furthermore, further, indeed, clearly, we,
    us, it, this, that, these, which, have, has, get, gets, obtain, find, see, note, observe, recall, know, conclude,
    deduce, compute, arrive at, can write, gives?, yields?, impl(?:y|ies), follows?, shows?, becomes, holds?, is, are,
    leads to, the, a, of, by, from, using, since, because, applying, combining, rearranging, expanding, simplifying,
    summing, taking expectations?, taking logarithms, both sides, on both sides, in particular, as a result, together,
    as desired, as claimed, as required, inequality, inequalities, equation, identity, bounds?, definitions?, lemma,
    theorem, assumptions?, triangle, union, linearity, expectations?, convexity, concavity, smoothness, independence,
    above, previous, last, following, terms?, square, fact, ref, plugging in, plugging, substituting, inserting, into,
    adding, subtracting, dividing, multiplying, rewrite, be, can, written, as, finally, now, next, directly, simply,
    immediately, again, estimate, result, expression, desired, due to, thanks to"""
)
_CITED = r"(?:by|using|from|applying|and) (?:the )?(?:name )+(?:number )?|(?:equation|lemma|theorem) number "
_CLAIMED = (
    _any("since, because, as, using, that, have, get, obtain, hence, thus, so, then, therefore, and, by, gives, yields")
    + r"(?:, )?[BER] (?=[,:;] |and |we |it |D |$)"
)
_DEDUCTION = re.compile(rf"(?:summing over N |{_CITED}|{_CLAIMED}|{_INFERENCE}|N is {_DESCRIPTION}+|(?<=of )N |D )*+")
_REASON = re.compile(rf"(?:{_CITED}|{_CLAIMED}|{_INFERENCE})*+")
_FOR_A_DISPLAY = re.compile(
    rf"(?:^|[,:;] |{_any('since, because, and, that')}){_CONDITIONS[Mood.EACH]}(?:, )?(?:{_FREE}|we |is ){{0,8}}D "
)
_RESTRICTION = re.compile(rf"(?<!\S)(?:{_RESTRICTIVE}|initial(?:ly|i[sz])|(?:probability|w p) (?!D ))")

_LAYOUT = re.compile(r"\\(?:emph|text(?:it|bf|rm|sl)|noindent|(?:small|med|big)skip|xspace|qedhere)\b|\\[ ,;@]|~")
_NAME, _NUMBER = re.compile(r" (?!Euclidean)[A-Z]\S*"), re.compile(r"\b[0-9][0-9.]*")
_WORD = re.compile(r"i\.i\.d|\\?[^\W\d_][\w'-]*|[0-9][0-9.]*|[^\s.]")


def understand(sentence: Sentence, letters: Mapping[int, str]) -> Understood | None:
    """`letters` has the capital for each inline formula, by its `id`. One that has none is unread."""
    text, formulas = _spelled(sentence, letters)
    if text.count(" ") > _LONGEST or "? " in text:
        return None
    phrases, at = list[Phrase](), 0

    def take(pattern: re.Pattern[str], mood: Mood | None = None, start: int | None = None) -> re.Match[str] | None:
        nonlocal at
        if found := pattern.match(text, at if start is None else start):
            at = found.end()
            if mood is not None and found[0]:
                phrases.append(Phrase(mood, [each for place, each in formulas if found.start() <= place < at]))
        return found

    def take_phrases(kinds: list[tuple[Mood, re.Pattern[str]]], after: re.Pattern[str]) -> None:
        start = _end_of(after, text, at)
        while any(pattern.match(text, start) and take(pattern, mood, start) for mood, pattern in kinds):
            start = _end_of(_JOINT, text, at)

    throughout = take(_THROUGHOUT)
    extent = "" if not throughout else "paper" if throughout["paper"] else "part"
    take_phrases(_BEFORE_THE_CLAIM, _OPENING)
    if throughout and not phrases:
        take(_LIST, Mood.LET)
    # In "if x > 0, y > 0 and so ...", the list may hold what follows.
    if phrases and not _CONSEQUENCE.match(text, at):
        return None
    take(_DEDUCTION, Mood.CLAIM)
    take_phrases(_AFTER_THE_CLAIM, _JOINT)
    if phrases and phrases[-1].mood in _CONDITIONS:
        take(_REASON, Mood.CLAIM)
    return Understood(phrases, extent) if at == len(text) else None


def conditions_in(sentence: Sentence, letters: Mapping[int, str]) -> list[list[Inline | Display]]:
    """Of a sentence that is not understood, each clause such as "for x > 0, D": its formulas, the display last."""
    text, formulas = _spelled(sentence, letters)
    clauses = _FOR_A_DISPLAY.finditer(text) if text.count(" ") <= _LONGEST else ()
    return [[each for place, each in formulas if found.start() <= place < found.end()] for found in clauses]


def is_unrestricted(sentence: Sentence) -> bool:
    """Whether it has no word that could confine or deny what it says."""
    return not _RESTRICTION.search(_spelled(sentence, {})[0])


def _end_of(pattern: re.Pattern[str], text: str, at: int) -> int:
    return found.end() if (found := pattern.match(text, at)) else at


def _spelled(sentence: Sentence, letters: Mapping[int, str]) -> tuple[str, list[tuple[int, Inline | Display]]]:
    """The sentence with a space after each word, and where each formula stands in it."""
    text, formulas = "", list[tuple[int, Inline | Display]]()
    for item in sentence.items:
        if isinstance(item, str):
            words = " ".join([*_WORD.findall(_LAYOUT.sub(" ", item)), ""])
            text += _NUMBER.sub("number", _NAME.sub(" name", " " * bool(text) + words)).lower().lstrip()
        elif isinstance(item, Inline | Display):
            formulas.append((len(text), item))
            text += "D " if isinstance(item, Display) else letters.get(id(item), "?") + " "
        elif isinstance(item, Label):
            text += "ref " * item.is_reference
        elif not isinstance(item, Directive):
            text += "? "
    return text, formulas
