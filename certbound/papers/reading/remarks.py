"""Words beside a formula. They state a condition, give a reason or cite a source; any others may qualify the step."""

import re

from certbound.papers.reading.lexemes import Lexeme, Lexemes, group_end

_LEAD = r"for|if|when|whenever|where|with|at|provided|assuming|given|as long as|so long as"
_CONDITION = re.compile(rf"\\forall|[\s,(]*({_LEAD})\b(\s*(all|any|every|each|that)\b)?\s*", re.IGNORECASE)
_REASON = re.compile(r"\W*(by|since|because|as|using|from)\b\s*", re.IGNORECASE)
_NAME = r"([A-Z][^\s,]*|by reference|[0-9.]+|inequality|lemma|theorem|bound|and|\(\w+\))"
_CITATION = re.compile(
    rf"[0-9*]+|\\star|\\dagger|\([a-z]\)|[abc]|[ivx]+|{_NAME}( {_NAME})*"
    rf"|([Bb]y|[Uu]sing|[Ff]rom)( (?!({_LEAD}|on|in|up|as|only|unless)\b)[^\s,$<>=]+){{1,6}}"
)


def unbracketed(remark: Lexemes) -> tuple[list[Lexeme], bool]:
    """The remark without its brackets and its punctuation, and whether it stood in brackets."""
    in_words = remark[0].kind == "PROSE" and remark[0].text[0] in "(["
    kept = [lexeme for lexeme in remark if lexeme.kind != "PROSE" or lexeme.text.strip("()[].,;")] or list(remark)
    in_formula = kept[0].kind in ("(", "[") and group_end(kept, 0) == len(kept) > 2
    return kept[1:-1] if in_formula else kept, in_words or in_formula


def words_of(remark: Lexemes) -> str:
    """Its formulas stand between dollar signs."""
    return " ".join(x.text if x.kind in ("PROSE", "WORD", "NUMBER") else f"${x.text}$" for x in remark).replace(
        "$ $", ""
    )


def condition_in(remark: Lexemes) -> list[Lexeme] | None:
    """What follows "for all", "if" or the like."""
    return _after(_CONDITION, remark)


def reason_in(remark: Lexemes) -> list[Lexeme] | None:
    """What follows "since", "by" or the like."""
    return _after(_REASON, remark)


def is_citation(words: str) -> bool:
    """Whether it is a label, a proper name, or "by" and a short phrase with no formula and no clause in it."""
    words = words.strip(" .,;")
    return any(_CITATION.fullmatch(text) for text in (words, words.removeprefix("(").removesuffix(")").strip(" .")))


def _after(lead: re.Pattern[str], remark: Lexemes) -> list[Lexeme] | None:
    first = remark[0]
    if first.kind not in ("PROSE", r"\forall") or (found := lead.match(first.text)) is None:
        return None
    rest = [first._replace(text=first.text[found.end() :])] if first.text[found.end() :] else []
    return [*rest, *(lexeme for lexeme in remark[1:] if lexeme.kind != r"\forall")]
