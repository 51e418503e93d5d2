"""What words say that a letter is: a matrix, a function, a random variable. None is taken as a premise."""

import re
from collections.abc import Iterator

_NEAR = 50  # characters
_ADJECTIVES = r"(?:(?!(?:of|in|for|with|that|the|to|on|at|by|vectori[sz]ed|flattened) )[\w.-]+,? +){0,5}?"
_IS = rf"\s*(?:be|is|are|denotes?)\s+(?:the )?{_ADJECTIVES}"
_ENDS = r"(?=\s*(?:$|[,;:]|(?:and|with|so|then)\b))"  # so the word is no adjective, as it is in "the noise level"
_NOUNS = {
    "MATRIX": r"matri(?:x|ces)|operators?",
    "VECTOR": r"vectors?",
    "complex": r"complex(?:-valued)? (?:numbers?|scalars?|roots?|variables?)",
    "iterate": r"iterates?",
    "set": r"(?:sub)?sets?",
    "variate": r"random variables?",
    "random": r"(?:stopping|hitting|exit) times?",
    "function": r"functions?|densit(?:y|ies)",
}
_NOUN = "(?:" + "|".join(f"(?P<{kind}>{words})" for kind, words in _NOUNS.items()) + r")\b"
_NOUN_BEFORE, _NOUN_AFTER = re.compile(rf"{_NOUN}(?:(?<=s),)?\s*$"), re.compile(_IS + _NOUN)
_PREDICATES = {
    "complex": re.compile(rf"{_IS}complex(?:-valued)?(?:{_ENDS}| (?:random|vector|matri|function))"),
    "MATRIX": re.compile(rf"{_IS}(?:Hermitian|(?:semi-?)?definite|PSD|projections?|linear maps?){_ENDS}"),
    "random": re.compile(
        rf"{_IS}(?:random\b|drawn\b|sampled\b|(?:noises?|(?:sub-?)?[Gg]aussians?|Bernoulli|Rademacher|i\.?i\.?d){_ENDS})"
        r"|\s*(?:has|have) (?:(?:zero|unit|finite) )?(?:mean|variance)\b"
    ),
}
_FIXED_BEFORE = re.compile(r"\b(fixed|constants?)\s*$")
_FIXED_AFTER = re.compile(rf"\s*((be|is|are|as) )?(an? )?(held |kept )?(fixed|constants?){_ENDS}")
_SPACES = {"MATRIX": re.compile(r"S_bb\S*\^|M(_cal)?_\{.*\}\(R_bb\)"), "function": re.compile(r"L(\^\{|_\{)")}


def kinds_in(before: str, after: str) -> Iterator[str]:
    """From the words around a list of letters."""
    before = " ".join(before[-_NEAR:].split()[-2:])
    if noun := _NOUN_BEFORE.search(before) or _NOUN_AFTER.match(after):
        yield str(noun.lastgroup)
    if _FIXED_BEFORE.search(before) or _FIXED_AFTER.match(after):
        yield "fixed"
    yield from (kind for kind, words in _PREDICATES.items() if words.match(after))


def kinds_of_members(space: str) -> list[str]:
    return [kind for kind, spelling in _SPACES.items() if spelling.match(space)]
