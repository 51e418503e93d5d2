"""What a sentence says of the paper's notation: which norm ‖·‖ is, the base of log, and what O(·) and ≲ hide."""

import re
from dataclasses import replace

from certbound.papers.reading.context import Context
from certbound.papers.reading.document import Inline
from certbound.papers.reading.prose import Sentence
from certbound.papers.reading.tokens import Place, spell

_EUCLIDEAN = re.compile(r"norms? (?:is|are) (?:the )?Euclidean|Euclidean norm", re.IGNORECASE)
_OTHER_NORM = re.compile(r"\b(any|arbitrary|general|some|a|operator|spectral|nuclear|sup\w*) norm\b|\bdual\b")
_UNIVERSAL = re.compile(r"\b(universal|absolute|numerical) (\w+ )?constant")
_HIDES_LOGS = re.compile(r"\b(hid|ignor|suppress|omit|absorb|up to)\w*\b.*log", re.DOTALL)

_OTHER_BASE = re.compile(r"\blog\w*\b[^.]*\bbase[ -]*(2|two|10|ten|$)|\bbinary logarithm|\bin bits\b")
_BARE_LOG = re.compile(r"\\log(_\{?(2|10)\}?)?")
_MODULAR = re.compile(r"\b(work\w*|arithmetic|comput\w+|sums?|operations)\b.* mod(ulo)?\b|\bfinite field\b")


def read_arithmetic(sentence: Sentence, context: Context) -> None:
    """Before its displays are read, since it bears on them too."""
    words = sentence.words.strip().lower()
    logs = {spell(x.tokens).replace(" ", "") for x in sentence.items if isinstance(x, Inline) and _is_a_bare_log(x)}
    context.has_other_base |= bool(_OTHER_BASE.search(words)) or len(logs) > 1
    context.is_modular |= bool(_MODULAR.search(words))


def _is_a_bare_log(formula: Inline) -> bool:
    """As both are in "log means log_2"."""
    return 0 < len(formula.tokens) < 7 and _BARE_LOG.fullmatch(spell(formula.tokens).replace(" ", "")) is not None


def read_conventions(sentence: Sentence, place: Place, context: Context) -> None:
    words = sentence.words
    formulas = [{token.text for token in item.tokens} for item in sentence.items if isinstance(item, Inline)]
    signs = set().union(*formulas)
    norms = [each for each in formulas if r"\cdot" in each and each & {r"\|", "|", r"\lVert", r"\Vert"}]
    is_about_bare_norm = any("_" not in each for each in norms)
    if is_about_bare_norm and (
        _OTHER_NORM.search(words) or (signs & {"1", r"\infty"} and not _EUCLIDEAN.search(words))
    ):
        context.is_euclidean, context.has_other_norm = None, True
    elif _EUCLIDEAN.search(words) and sentence.is_settled() and (is_about_bare_norm or not norms):
        context.is_euclidean, context.has_other_norm = place, False
    if r"\lesssim" in signs and _UNIVERSAL.search(words):
        context.asymptotics = replace(context.asymptotics, is_universal=True)
    if signs & {r"\lesssim", "O"} and not signs & {r"\tilde", r"\widetilde"} and _HIDES_LOGS.search(words):
        context.asymptotics = replace(context.asymptotics, hides_logs=True)
