"""A display cut into steps: one for each relation, however its rows, columns and remarks are laid out."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, islice, pairwise
from typing import Literal

from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, Lexemes, group_end, kind_at, names_in, split, with_depth
from certbound.papers.reading.remarks import condition_in, is_citation, reason_in, unbracketed, words_of

MOST_PARTS = 500

# Without a word such as "for", a condition after a comma may be a second claim, and one in brackets a reason.
Form = Literal["stated", "listed", "reason"]

_ROW, _QUAD = "\\\\", r"\quad"
_OPERATORS = {"+", "-", r"\cdot", "/"}
OMISSION = "(...)"
_PROGRAM = re.compile(
    r"(\S+ :?==? )?(& )*(M(in|ax)|sup|inf|argm\w+|(?i:m(in|ax)imi[sz]e))\b[^=<>]*\b(s ?\. ?t\b|subject)"
)
_LOGIC = re.compile(
    r"\\(implies|impliedby|iff|mapsto|exists|neg|pmod|b?mod|x?([Ll]ong)?([Ll]eft|[Rr]ight)+arrow)"
    r"|\W*(or|iff|implies|if and only if|only if|then)\W*"
)
_CONNECTIVE = re.compile(r"[\s,.;]*((and|so|hence|thus|therefore|while|but|also|that|i\.e\.)[\s,]*)*", re.IGNORECASE)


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
class Remark:
    """Words beside a row, such as "by Jensen's inequality"."""

    after: int
    words: str
    is_citation: bool  # it only names where the step comes from, and so cannot qualify it


@dataclass
class Chain:
    lexemes: list[Lexeme]
    aligned: bool = False  # an & stands at one of its relations, so a new chain would start left of the &
    conditions: list[Condition] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)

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
    lines = [row for row in split(_without_omissions(lexemes), _ROW)[0] if row]
    rows = [list(_segments(_without_inner_breaks(row), environment)) for row in lines]
    if sum(map(len, rows)) > MOST_PARTS:
        return Layout(doubt=f"the display has more than {MOST_PARTS} rows and columns. Split it up")
    for row, line in zip(rows, lines, strict=True):
        builder.add_row(row, is_last=line is lines[-1])
        builder.add_tags([lexeme.text for lexeme in line if lexeme.kind == "TAG"])
    if any(lexeme.kind in ("PROSE", r"\forall") for chain in builder.layout.chains for lexeme in chain.lexemes):
        builder.layout.doubt = builder.layout.doubt or "words in the display may qualify it"
    return builder.layout


def is_program(lexemes: Lexemes) -> bool:
    """Whether it sets a problem, as in "min f(x) subject to x ≥ 0". Its relations claim nothing."""
    outer = " ".join(lexeme.text for lexeme, depth in with_depth(lexemes) if not depth)
    return bool(_PROGRAM.match(outer))


def _without_omissions(lexemes: Lexemes) -> Lexemes:
    """a ≤ ... ≤ b says that a ≤ b, and a row of dots says nothing."""
    kept: list[Lexeme] = []
    for at, (lexeme, depth) in enumerate(with_depth(lexemes)):
        if depth or lexeme.kind not in (r"\dots", r"\vdots"):
            kept.append(lexeme)
            continue
        before = next((x for x in range(len(kept) - 1, -1, -1) if kept[x].kind not in ("&", _QUAD)), -1)
        after = next((x for x in islice(lexemes, at + 1, None) if x.kind not in ("&", _QUAD, _ROW)), None)
        if kind_at(kept, before) == "RELATION" and after and after.text == kept[before].text:
            kept[before] = lexeme._replace(kind="TAG", text=OMISSION)
        elif kind_at(kept, before) != _ROW or (after and after.kind in _OPERATORS):
            kept.append(lexeme)
    return kept


def _bad(lexeme: Lexeme, reason: str) -> Lexeme:
    return Lexeme("BAD", reason, lexeme.place)


def _without_inner_breaks(row: Lexemes) -> list[Lexeme]:
    """Inside brackets, rows and columns are only layout, unless they are those of a matrix or of cases."""
    kept, environments = [], 0
    for lexeme, depth in with_depth(row):
        environments += (lexeme.kind == "BEGIN") - (lexeme.kind == "END")
        if lexeme.kind != "TAG" and (depth <= 0 or environments or lexeme.kind not in (_ROW, "&", _QUAD)):
            kept.append(lexeme)
    return kept


def _separator(row: Lexemes, index: int) -> str | None:
    lexeme, after = row[index], row[index + 1] if index + 1 < len(row) else None
    if lexeme.kind == _QUAD:
        return "space"
    if lexeme.kind in (",", ";"):
        in_number = after and after.kind == "NUMBER" and not after.spaced and row[index - 1].kind == "NUMBER"
        return None if in_number else "comma"
    if lexeme.kind in (".", ":") and (after is None or after.kind in (_QUAD, "&", "PROSE")):
        return "comma"
    if lexeme.kind == ":" and row[0].kind == r"\forall":
        return "comma"
    if lexeme.kind == "PROSE" and _CONNECTIVE.fullmatch(lexeme.text):
        return {"": "comma", "and": "and"}.get(lexeme.text.strip(" ,.;"), "so")
    return "logic" if lexeme.kind not in SYMBOLS and _LOGIC.fullmatch(lexeme.text) else None


def _segments(row: Lexemes, environment: str) -> Iterator[_Segment]:
    segment, tabs = _Segment(before={"row"}), 0
    for index, (lexeme, depth) in enumerate(with_depth(row)):
        separator = None if depth else _separator(row, index)
        if lexeme.kind == "&" and depth <= 0:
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
        elif lexeme.kind != "&" or depth > 0:
            segment.lexemes.append(lexeme)
    yield segment


def _starts_remark(lexeme: Lexeme) -> bool:
    return lexeme.kind in ("PROSE", r"\forall")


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


def _is_condition(lexemes: Lexemes) -> bool:
    return _is_range(lexemes) or not _has_relation(lexemes) or (len(lexemes) > 1 and lexemes[1].text in ("==", ":="))


def _is_past_remark(segment: _Segment, remark: Lexemes) -> bool:
    """A remark ends at "hence", at a claim that is set apart, and at words that follow a whole condition."""
    if "so" in segment.before and _has_relation(segment.lexemes):
        return True
    if not segment.lexemes or remark[0].kind in ("(", "[") or remark[0].text.count("(") > words_of(remark).count(")"):
        return False
    if _starts_remark(segment.lexemes[0]) and _has_relation(remark):
        return True
    set_apart = "space" in segment.before and (remark[-1].kind != "PROSE" or remark[-1].text.endswith(")"))
    return set_apart and _has_relation(segment.lexemes) and not _is_range(segment.lexemes)


def _listed(segments: list[_Segment]) -> list[Lexeme]:
    found: list[Lexeme] = []
    for lexemes in (segment.lexemes for segment in segments if segment.lexemes):
        has_words = not found or _starts_remark(found[-1]) or _starts_remark(lexemes[0])
        found += lexemes if has_words else [Lexeme(",", ",", lexemes[0].place), *lexemes]
    return found


class _Builder:
    def __init__(self, environment: str, defined: Collection[str]) -> None:
        self.layout, self._environment, self._defined = Layout(), environment, defined
        self._pending: set[str] = set()  # the separators since the last piece of a chain
        self._crowded = False  # the last row held several chains, so we cannot tell which one a new row continues
        self._leading: Condition | None = None

    def add_tags(self, tags: list[str]) -> None:
        for chain in self.layout.chains[-1:]:
            chain.remarks += [Remark(len(chain.steps()), tag, is_citation(tag)) for tag in tags]

    def add_row(self, segments: list[_Segment], is_last: bool) -> None:
        self._drop_label(segments)
        self._add_leading_condition(segments)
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
                self._add_remark(segment, segments, is_lone=not touched and not is_last)
            else:
                self._add(segment)
                touched.add(len(self.layout.chains))
        if len(self.layout.chains) > count:
            self._crowded = len(touched) > 1

    def _drop_label(self, segments: list[_Segment]) -> None:
        """As in "Lasso:", before a formula."""
        first = segments[0].lexemes
        if len(segments) > 1 and len(first) == 1 and first[0].kind == "PROSE" and first[0].text.endswith(":"):
            self.layout.doubt = f"the words '{first[0].text}' may qualify it"
            self._pending.add("so")
            del segments[0]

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
            self._pending & {"and", "so", "logic"}
            or segment.aligned
            or _is_range(chain)
            or any(x.text in self._defined for x in lexemes)
        ):
            return False
        listed = len(lexemes) == 1 and first.kind in SYMBOLS and rest and _is_range(rest[0].lexemes)
        counts = any(lexeme.kind == r"\dots" for later in rest for lexeme in later.lexemes)
        return bool("space" in self._pending and listed) or counts or _is_range(lexemes)

    def _add_leading_condition(self, segments: list[_Segment]) -> None:
        """In "for all x > 0: claim", the condition is for the claim that follows, never for the row before."""
        filled = [segment for segment in segments if segment.lexemes]
        if len(filled) < 2 or condition_in(filled[0].lexemes) is None:
            return
        claims = [x for x in filled[1:] if _has_relation(x.lexemes) and not _is_range(x.lexemes)]
        claim = claims[0] if claims else filled[-1]
        if _has_relation(claim.lexemes) and (claims or claim.aligned or not self.layout.chains):
            position = next(index for index, segment in enumerate(segments) if segment is claim)
            self._leading = Condition(MOST_PARTS, condition_in(_listed(segments[:position])) or [], "stated")
            self._pending.add("so")
            del segments[:position]

    def _add_remark(self, first: _Segment, rest: list[_Segment], is_lone: bool) -> None:
        parts, chain = [first], self.layout.chains[-1]
        while rest and not _is_past_remark(rest[0], _listed(parts)):
            parts.append(rest.pop(0))
        remark, bracketed = unbracketed(_listed(parts))
        after = len(chain.steps())
        if any("logic" in part.before for part in parts[1:]):
            self.layout.doubt = "a remark with an arrow or an 'or' may qualify it"
        elif any(a.kind in ("PROSE", "WORD", ",") and b.kind == "RELATION" for a, b in pairwise(remark)):
            chain.lexemes += [_bad(remark[0], "words stand in the middle of the formula"), *remark]
        elif (stated := condition_in(remark)) is not None:
            # On a row of its own it may be for the next row. After "and" there may be a second claim.
            unsure = is_lone or any("and" in x.before and not _is_condition(x.lexemes) for x in parts[1:])
            chain.conditions.append(Condition(after, stated, "reason" if unsure else "stated"))
        elif (given := reason_in(remark)) is not None and _has_relation(given):
            chain.conditions.append(Condition(after, given, "reason"))
            chain.remarks.append(Remark(after, words_of(remark), is_citation=False))
        elif _has_relation(remark) and all(lexeme.kind != "PROSE" for lexeme in remark):
            is_plain = all(map(_is_condition, filter(_has_relation, split(remark, ",")[0])))
            form: Form = "listed" if not bracketed else "stated" if is_plain else "reason"
            chain.conditions.append(Condition(after, remark, form))
        elif bracketed or given is not None or is_citation(words_of(remark)):
            chain.remarks.append(Remark(after, words_of(remark), is_citation(words_of(remark))))
        else:
            self.layout.doubt = f"the words '{words_of(remark)}' may qualify it"
            if _has_relation(remark):  # it may be a claim, so it must not be passed over
                self.layout.chains.append(Chain(list(dropwhile(lambda lexeme: lexeme.kind == "PROSE", remark))))

    def _add(self, segment: _Segment) -> None:
        chains, lexemes = self.layout.chains, segment.lexemes
        joint = self._joint(chains[-1], segment) if chains else None
        if joint is None:
            chains.append(Chain(lexemes, conditions=[self._leading] if self._leading else []))
            self._crowded, self._leading = False, None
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
        if "logic" in before or (before & {"and", "so"} and first.kind != "RELATION"):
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
