"""A display cut into steps: one for each relation, however its rows, columns and remarks are laid out."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, Lexemes, group_end, kind_at, names_in, split, with_depth

MOST_PARTS = 500

# Without a word such as "for", a condition after a comma may be a second claim, and one in brackets a reason.
Form = Literal["stated", "listed", "reason"]

_ROW, _QUAD = "\\\\", r"\quad"
_OPERATORS = {"+", "-", r"\cdot", "/"}
_LOGIC = re.compile(
    r"\\(implies|impliedby|iff|to|mapsto|exists|neg|pmod|b?mod|x?([Ll]ong)?([Ll]eft|[Rr]ight)+arrow)"
    r"|\W*(or|iff|implies|if and only if|only if|then)\W*"
)
_CONNECTIVE = re.compile(r"[\s,.;]*((and|so|hence|thus|therefore|while|but|also|that|i\.e\.)[\s,]*)*", re.IGNORECASE)
_CONDITION = re.compile(
    r"\\forall|[\s,(]*(for|if|when|whenever|where|with|at|provided|assuming)\b(\s*(all|any|every|each|that)\b)?\s*",
    re.IGNORECASE,
)
_REASON = re.compile(r"\W*(by|since|because|as|using|from)\b", re.IGNORECASE)
_QUALIFIER = re.compile(
    r"\b(for|if|when|whenever|where|with|provided|assuming|unless|otherwise|or|only|not|on|mod|up to|w\.(h\.)?p)\b",
    re.IGNORECASE,
)
_RESTRICTION = re.compile(
    r"\b(if|when|unless|provided|assuming|only|probability|enough|for (all|some|large|small|suff)"
    r"|eventually|asymptotically|approximately|almost)"
)


@dataclass
class Step:
    left: Lexemes
    relation: Lexeme
    right: Lexemes


@dataclass
class Condition:
    """A remark such as "for all x > 0"."""

    after: int  # the number of relations before it in its chain
    lexemes: Lexemes
    form: Form


@dataclass
class Chain:
    lexemes: list[Lexeme]
    aligned: bool = False  # an & stands at one of its relations, so a new chain would start left of the &
    conditions: list[Condition] = field(default_factory=list)

    def steps(self) -> list[Step]:
        sides, relations = split(self.lexemes, "RELATION")
        return list(map(Step, sides, relations, sides[1:]))


@dataclass
class Layout:
    chains: list[Chain] = field(default_factory=list)
    doubt: str = ""  # what may qualify the relations, so that a counterexample would mean nothing


@dataclass
class _Segment:
    """A stretch without separators, and the separators before it."""

    lexemes: list[Lexeme] = field(default_factory=list)
    before: set[str] = field(default_factory=set)
    aligned: bool = False


def lay_out(lexemes: Lexemes, environment: str, defined: Collection[str]) -> Layout:
    builder = _Builder(environment, defined)
    rows = [list(_segments(_without_inner_breaks(row), environment)) for row in split(lexemes, _ROW)[0]]
    if sum(map(len, rows)) > MOST_PARTS:
        return Layout(doubt=f"the display has more than {MOST_PARTS} rows and columns. Split it up")
    for row in rows:
        builder.add_row(row)
    if any(lexeme.kind in ("PROSE", r"\forall") for chain in builder.layout.chains for lexeme in chain.lexemes):
        builder.layout.doubt = builder.layout.doubt or "words in the display may qualify it"
    return builder.layout


def _bad(lexeme: Lexeme, reason: str) -> Lexeme:
    return Lexeme("BAD", reason, lexeme.place)


def _without_inner_breaks(row: Lexemes) -> list[Lexeme]:
    """Inside brackets, rows and columns are only layout."""
    return [lexeme for lexeme, depth in with_depth(row) if depth <= 0 or lexeme.kind not in (_ROW, "&", _QUAD)]


def _separator(row: Lexemes, index: int) -> str | None:
    lexeme, after = row[index], row[index + 1] if index + 1 < len(row) else None
    if lexeme.kind == _QUAD:
        return "space"
    if lexeme.kind in (",", ";"):
        in_number = after and after.kind == "NUMBER" and not after.spaced and row[index - 1].kind == "NUMBER"
        return None if in_number else "comma"
    if lexeme.kind in (".", ":") and (after is None or after.kind in (_QUAD, "&", "PROSE")):
        return "comma"
    if lexeme.kind == "PROSE" and _CONNECTIVE.fullmatch(lexeme.text):
        return "comma" if not lexeme.text.strip(" ,.;") else "and"
    return "logic" if lexeme.kind not in SYMBOLS and _LOGIC.fullmatch(lexeme.text) else None


def _segments(row: Lexemes, environment: str) -> Iterator[_Segment]:
    segment, tabs = _Segment(before={"row"}), 0
    for index, (lexeme, depth) in enumerate(with_depth(row)):
        separator = None if depth else _separator(row, index)
        if lexeme.kind == "&":
            # The second & of "&=&", or of "& & + c" in an eqnarray, starts no column.
            after_sign = (kind_at(row, index - 2), kind_at(row, index - 1)) == ("&", "RELATION")
            if after_sign or (tabs == 1 and environment.endswith("eqnarray") and not segment.lexemes):
                continue
            tabs += 1
            segment.aligned |= "RELATION" in (kind_at(row, index - 1), kind_at(row, index + 1))
            if not segment.lexemes:
                segment.before.add("indent")
            separator = None if tabs % 2 else "space"
        starts_remark = not depth and _starts_remark(lexeme) and segment.lexemes and not _ends_open(segment.lexemes)
        if (separator or starts_remark) and segment.lexemes:
            yield segment
            segment = _Segment()
        if separator:
            segment.before.add(separator)
        elif lexeme.kind != "&":
            segment.lexemes.append(lexeme)
    yield segment


def _starts_remark(lexeme: Lexeme) -> bool:
    if lexeme.kind != "PROSE":
        return lexeme.kind == r"\forall"
    return bool(lexeme.text.startswith("(") or _REASON.match(lexeme.text) or _QUALIFIER.match(lexeme.text.lstrip(", ")))


def _ends_open(lexemes: Lexemes) -> bool:
    return lexemes[-1].kind in (*_OPERATORS, "RELATION")


def _has_relation(lexemes: Lexemes) -> bool:
    return bool(split(lexemes, "RELATION")[1])


def _is_range(lexemes: Lexemes) -> bool:
    """Whether this only says where variables lie, as 0 < x < 1, a ≤ b and f ∈ F do."""
    sides, relations = split(lexemes, "RELATION")
    if not relations or not all(sides) or any(relation.text in ("==", ":=") for relation in relations):
        return False
    plain = all(len(side) == 1 or not names_in(side) for side in sides)
    return relations[0].text == r"\in" or (plain and bool(names_in(lexemes)))


def _is_lone_remark(segment: _Segment, rest: list[_Segment]) -> bool:
    """Whether a row starts with words, or holds only a number such as the (5) after an aligned block."""
    is_number = [lexeme.kind for lexeme in segment.lexemes] == ["(", "NUMBER", ")"] and "indent" not in segment.before
    return _starts_remark(segment.lexemes[0]) or (is_number and not rest)


def _is_next_claim(segment: _Segment, remark: Lexemes) -> bool:
    set_apart = "space" in segment.before and (remark[-1].kind != "PROSE" or remark[-1].text.endswith(")"))
    return set_apart and _has_relation(segment.lexemes) and not _is_range(segment.lexemes)


class _Builder:
    def __init__(self, environment: str, defined: Collection[str]) -> None:
        self.layout, self._environment, self._defined = Layout(), environment, defined
        self._pending: set[str] = set()  # the separators since the last piece of a chain
        self._crowded = False  # the last row held several chains, so we cannot tell which one a new row continues

    def add_row(self, segments: list[_Segment]) -> None:
        touched: set[int] = set()
        count = len(self.layout.chains)
        while segments:
            segment = segments.pop(0)
            self._pending |= segment.before
            if "logic" in segment.before:
                self.layout.doubt = "the display joins its relations with an arrow or a word such as 'or'"
            if not segment.lexemes:
                continue
            if self._is_remark(segment, segments) if touched else count and _is_lone_remark(segment, segments):
                self._add_remark(segment.lexemes, segments)
            else:
                self._add(segment)
                touched.add(len(self.layout.chains))
        if len(self.layout.chains) > count:
            self._crowded = len(touched) > 1

    def _is_remark(self, segment: _Segment, rest: list[_Segment]) -> bool:
        lexemes = segment.lexemes
        first, chain = lexemes[0], self.layout.chains[-1].lexemes
        if _ends_open(chain) or not _has_relation(chain):
            return False
        if first.kind in ("PROSE", r"\forall") or [lexeme.kind for lexeme in lexemes] == ["WORD"]:
            return True
        if first.kind in ("(", "[") and group_end(lexemes, 0) == len(lexemes):
            inside = lexemes[1:-1]
            return len(inside) == 1 or any(lexeme.kind in ("PROSE", "RELATION") for lexeme in inside)
        if (
            self._pending & {"and", "logic"}
            or segment.aligned
            or _is_range(chain)
            or any(x.text in self._defined for x in lexemes)
        ):
            return False
        listed = len(lexemes) == 1 and first.kind in SYMBOLS and rest and _is_range(rest[0].lexemes)
        counts = any(lexeme.kind == r"\dots" for later in rest for lexeme in later.lexemes)
        return bool("space" in self._pending and listed) or counts or _is_range(lexemes)

    def _add_remark(self, lexemes: Lexemes, rest: list[_Segment]) -> None:
        """A remark is a condition, or a reason, which is ignored."""
        remark, chain = list(lexemes), self.layout.chains[-1]
        while rest and not _is_next_claim(rest[0], remark):
            if "logic" in rest[0].before:
                remark.append(_bad(remark[0], "it holds an arrow or an 'or'"))
                self.layout.doubt = "a remark with an arrow or an 'or' may qualify it"
            if more := rest.pop(0).lexemes:
                remark += [Lexeme(",", ",", more[0].place), *more] if remark[-1].kind != "PROSE" else more
        remark = [lexeme for lexeme in remark if lexeme.kind != "PROSE" or lexeme.text.strip("().,;")] or remark
        bracketed = remark[0].kind in ("(", "[") and group_end(remark, 0) == len(remark)
        if bracketed:
            remark = remark[1:-1]
        first, words = remark[0], " ".join(lexeme.text for lexeme in remark if lexeme.kind in ("PROSE", "WORD"))
        lead = _CONDITION.match(first.text) if first.kind in ("PROSE", r"\forall") else None
        resumes = any(a.kind in ("PROSE", "WORD", ",") and b.kind == "RELATION" for a, b in pairwise(remark))
        if resumes or (_has_relation(remark) and first.kind == "PROSE" and not lead and not _REASON.match(first.text)):
            chain.lexemes += [_bad(first, "words stand in the middle of the formula"), *remark]
        elif lead:
            remark[:1] = [first._replace(text=first.text[lead.end() :])] if first.text[lead.end() :] else []
            chain.conditions.append(Condition(len(chain.steps()), remark, "stated"))
        elif first.kind != "PROSE" and _has_relation(remark):
            items = filter(_has_relation, split(remark, ",")[0])
            is_plain = all(_is_range(item) or (len(item) > 1 and item[1].text in ("==", ":=")) for item in items)
            form: Form = "listed" if not bracketed else "stated" if is_plain else "reason"
            chain.conditions.append(Condition(len(chain.steps()), remark, form))
        elif (_QUALIFIER.match(words.lstrip("([, ")) or _RESTRICTION.search(words)) and not _REASON.match(words):
            self.layout.doubt = f"the words '{words}' may qualify it"

    def _add(self, segment: _Segment) -> None:
        chains, lexemes = self.layout.chains, segment.lexemes
        joint = self._joint(chains[-1], segment) if chains else None
        if joint is None:
            chains.append(Chain(lexemes))
            self._crowded = False
        else:
            if _ends_open(chains[-1].lexemes) and chains[-1].lexemes[-1].text == lexemes[0].text != "-":
                lexemes = lexemes[1:]  # the sign is repeated across the break
            chains[-1].lexemes += [*joint, *lexemes]
        chains[-1].aligned |= segment.aligned
        self._pending = set()

    def _joint(self, chain: Chain, segment: _Segment) -> list[Lexeme] | None:
        """What stands between the chain and a segment that continues it, or None if the segment starts a new one."""
        first, last, before = segment.lexemes[0], chain.lexemes[-1], self._pending
        unclear = [_bad(first, "it is unclear whether this starts a new formula or continues the last one")]
        if "logic" in before or ("and" in before and first.kind != "RELATION"):
            return None
        if _ends_open(chain.lexemes):
            return unclear if self._crowded or last.kind == first.kind == "-" else []
        if first.kind == "RELATION":
            return unclear if self._crowded else []
        complete = _has_relation(chain.lexemes) and _has_relation(segment.lexemes)
        indented = "indent" in before and "row" in before and chain.aligned and not segment.aligned
        one_formula = indented or (self._environment.startswith("multline") and "row" in before)
        # A minus sign may also start the next left side.
        subtracts = one_formula or not _has_relation(chain.lexemes) or (not complete and "space" in before)
        if first.kind in _OPERATORS and "comma" not in before and (first.kind != "-" or subtracts):
            return unclear if self._crowded else []
        if not complete:
            return unclear
        if "comma" in before:
            # 0 < a, b < 1 may be one statement about two variables.
            lone = [
                len(split(part, "RELATION")[0][end]) == 1 for part, end in ((chain.lexemes, -1), (segment.lexemes, 0))
            ]
            return unclear if before == {"comma"} and all(lone) and last.kind in SYMBOLS else None
        return unclear if one_formula or (first.kind == "-" and not segment.aligned) else None
