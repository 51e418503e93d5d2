"""Formulas fitted to the line: inline where they are short, displayed and broken where they are not."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from certbound.formula import Expr, Relation
from certbound.latex.printer import RELATIONS
from certbound.latex.writing.layout import row
from certbound.latex.writing.prose import escape, listing
from certbound.latex.writing.terms import TermPrinter, term_to_latex
from certbound.latex.writing.tidying import tidy
from certbound.latex.writing.widths import width
from certbound.latex.writing.wording import Words

_INDENT = 36  # a relation sign and a \quad or two
_NUMBER = 22  # the room for a formula's number
_LETTER = 4.8  # the mean width of a letter in a reason
Links = Sequence[tuple[Relation, str]]  # a chain of relations, each with its reason in LaTeX
_SPOT = re.compile(
    r"\\(?:left|right|exp|log|mathbb)(?![a-z])|\\.|[{}()\[\]]| (?=[-+<>=] |\\(?:cdot|otimes|[lg]e) |\\text\{ )|(?<=,) "
)
_AFTER_DISPLAY = re.compile(r"((?: \\label\{[^{}]*\})?\n\\end\{(?:align\*?|equation)\}|\n\\\])\n([.,;:]?) *")
_FACTORS = ("(", r"\left", r"\exp", r"\log", r"\mathbb")  # a line may break before one that follows a bracket


@dataclass(frozen=True)
class Page:
    """Sets formulas for lines `points` wide."""

    points: float
    has_lists: bool = True  # a notebook has no text-mode environments

    def narrower(self, by: float) -> "Page":
        return replace(self, points=self.points - by)

    def sentence(self, parts: Iterable[str | Expr | Relation]) -> str:
        """Words and formulas, joined in order. A formula too long to stand in a line is displayed."""
        return self.joined([escape(part) if isinstance(part, str) else self.math(part) for part in parts])

    def words(self, words: Words, *, display: bool = False, label: str = "", inline: bool = False) -> str:
        """LaTeX text and formulas. `display` or a `label` displays the last large one; `inline` displays none."""
        formulas = [part for part in words if not isinstance(part, str)]
        widths = [width(term_to_latex(part)) for part in formulas]
        main = next((f for f, size in zip(formulas[::-1], widths[::-1], strict=True) if size > 0.8 * max(widths)), None)
        place = max((place for place, part in enumerate(words) if part is main), default=None)
        return self.joined(
            part
            if isinstance(part, str)
            else self.display(part, label)
            if (display or label) and at == place
            else self.math(part, inline)
            for at, part in enumerate(words)
        )

    @staticmethod
    def joined(pieces: Iterable[str]) -> str:
        """Punctuation that follows a display goes inside it."""
        text = _AFTER_DISPLAY.sub(r"\2\1\n", "".join(pieces))
        return text.replace(" \n", "\n").replace("\n\n", "\n")

    def fits_inline(self, formula: str | Expr | Relation, share: float = 0.42) -> bool:
        text = formula if isinstance(formula, str) else term_to_latex(formula, flat=True)
        return width(text) <= share * self.points and r"\begin" not in text

    def math(self, formula: Expr | Relation, inline: bool = False) -> str:
        is_inline = inline or self.fits_inline(formula)
        return f"${term_to_latex(formula, flat=True)}$" if is_inline else self.display(formula)

    def conditions(self, formulas: Sequence[str | Expr | Relation]) -> list[Words]:
        """The formulas, with a lower and an upper bound on one term joined as 0 < x < 1."""
        waiting = [turned(f) if isinstance(f, Relation) and f.left.op == "num" and "<" in f.op else f for f in formulas]
        found: list[Words] = []
        while waiting:
            low = waiting.pop(0)
            high = next((each for each in waiting if _are_limits(low, each)), None)
            if isinstance(low, Relation) and isinstance(high, Relation):
                both = row(
                    low.right, f" {RELATIONS[turned(low).op]} ", high.left, f" {RELATIONS[high.op]} ", high.right
                )
                if self.fits_inline(both):
                    waiting.remove(high)
                    low = both
            found.append([low])
        return found

    def where(self, notation: Sequence[Relation | str], lead: str) -> list[str]:
        """Short definitions and words first, and then the long ones in one display."""
        definitions = [meaning for meaning in notation if isinstance(meaning, Relation)]
        long = [definition for definition in definitions if not self.fits_inline(definition)]
        items = [self.math(definition) for definition in definitions if definition not in long]
        items += [meaning for meaning in notation if isinstance(meaning, str)]
        items += [self.definitions(long)] if long else []
        return [lead, listing(items)] if items else []

    def definitions(self, equations: Sequence[Relation]) -> str:
        """One display, with a comma after each equation but the last."""
        links = [[(equation, "")] for equation in equations]
        if len(equations) == 1 or _aligned_width(links) > self.points - _INDENT:
            return self.joined(", ".join(map(self.display, equations)))
        *rows, last = (self._rows(link)[0] for link in links)
        return _aligned([*(row + "," for row in rows), last])

    def display(self, formula: Expr | Relation, label: str = "") -> str:
        text, room = term_to_latex(formula), self.points - _NUMBER * bool(label)
        if width(text) <= room:
            opening, closing = (rf"\begin{{equation}}\label{{{label}}}", r"\end{equation}") if label else (r"\[", r"\]")
            return f"\n{opening}\n  {text}\n{closing}\n"
        if isinstance(formula, Relation):
            return self.chain([(formula, "")], label)
        first, *rest = self._lines(formula, room - _INDENT)
        return _aligned([f"&{first}", *(rf"&\quad {line}" for line in rest)], label)

    def chain(self, links: Links, label: str = "") -> str:
        """Relations with their signs aligned, and each reason beside its own."""
        return _aligned(self.narrower(_NUMBER * bool(label))._rows(links), label)

    def fits_reasons(self, links: Links) -> bool:
        longest = max(_reason_width(reason) for _, reason in links)
        room, start = self.points - _INDENT - _NUMBER, width(term_to_latex(links[0][0].left))
        return (
            _aligned_width([links]) + longest <= room or max(start, _aligned_width([links]) - start) + longest <= room
        )

    def _rows(self, links: Links) -> list[str]:
        room = self.points - _INDENT
        start = self._lines(links[0][0].left, room)
        needed = _aligned_width([links]) + max(_reason_width(reason) for _, reason in links)
        beside = len(start) == 1 and (
            needed <= room or (width(start[0]) <= 0.2 * room and needed == _aligned_width([links]))
        )
        rows = [] if beside else [f"&{start[0]}", *(rf"&\quad {line}" for line in start[1:])]
        for link, reason in links:
            first, *rest = self._lines(link.right, room - (width(start[0]) if beside else 10))
            lead = r"&\quad " if not beside else "&" if rows else f"{start[0]} &"
            rows += [f"{lead}{RELATIONS[link.op]} {first}", *(rf"&\qquad {line}" for line in rest)]
            rows[-1] += rf" && \text{{by {reason}}}" if reason else ""
        return rows

    def _lines(self, node: Expr, room: float) -> list[str]:
        text = term_to_latex(node)
        if width(text) <= room:
            return [text]
        return _broken(TermPrinter(node.free).text(self._breakable(tidy(node), 0.85 * room)), room)

    def _breakable(self, node: Expr, room: float) -> Expr:
        """The same formula without the fractions, roots and exponents that are too wide, since these cannot break."""
        if node.op == "named" or width(term_to_latex(node)) <= room:
            return node
        args = [self._breakable(arg, room) for arg in node.args]
        if node.op == "div" and width(term_to_latex(args[1])) <= 0.6 * room:
            return 1 / args[1] * args[0]
        if node.op == "div":
            return args[0] * args[1] ** -1
        return args[0] ** Fraction(1, 2) if node.op == "sqrt" else node.with_args(*args)


def _aligned_width(chains: Sequence[Links]) -> float:
    left = max(width(term_to_latex(chain[0][0].left)) for chain in chains)
    return left + max(width(term_to_latex(link.right)) for chain in chains for link, _ in chain)


def turned(relation: Relation) -> Relation:
    return Relation(relation.right, relation.op.translate(str.maketrans("<>", "><")), relation.left)


def _are_limits(low: object, high: object) -> bool:
    if not (isinstance(low, Relation) and isinstance(high, Relation)):
        return False
    return low.left is high.left and (low.op[0], high.op[0]) == (">", "<")


def _reason_width(reason: str) -> float:
    parts = re.sub(r"\\(eq)?ref\{.*?\}", "(00)", f"by {reason}" * bool(reason)).split("$")
    return _LETTER * sum(map(len, parts[::2])) + sum(map(width, parts[1::2]))


def _aligned(rows: list[str], label: str = "") -> str:
    body = (r" \notag \\" if label else r" \\").join(f"\n  {each}" for each in rows)
    name, mark = ("align", rf" \label{{{label}}}") if label else ("align*", "")
    return f"\n\\begin{{{name}}}{body}{mark}\n\\end{{{name}}}\n"


def _broken(text: str, room: float) -> list[str]:
    """Lines that fit, each ending at the last of the least nested signs that leave it at least a third full."""
    spots, depth, braces = [], 0, 0
    for match in _SPOT.finditer(text):
        braces += (match[0] == "{") - (match[0] == "}")
        depth += (match[0] in ("(", "[", r"\{")) - (match[0] in (")", "]", r"\}"))
        is_factor = match[0] in _FACTORS and text[: match.start()].endswith(")")
        if not braces and (match[0] == " " or is_factor):
            spots.append((match.start(), depth - (match[0] == "(")))
    lines, start = [], 0
    while width(text[start:]) > room and (ahead := [spot for spot in spots if spot[0] > start]):
        fitting = ahead[: max(1, bisect_right(ahead, room, key=lambda spot: width(text[start : spot[0]])))]
        full = [spot for spot in fitting if width(text[start : spot[0]]) > room / 3] or fitting[-1:]
        end = min(reversed(full), key=lambda spot: spot[1])[0]
        lines.append(text[start:end] + ("" if text[end] == " " else r" \times {}"))
        start = end
    return [_closed(line.strip()) for line in (*lines, text[start:])]


def _closed(line: str) -> str:
    r"""A \left needs its \right on the same line, so a pair that the break parts gets a fixed size."""
    parts, opened = re.split(r"(\\(?:left|right)(?![a-z]))", line), []
    for index, part in enumerate(parts):
        if part == r"\left":
            opened.append(index)
        elif part == r"\right" and opened:
            opened.pop()
        elif part == r"\right":
            parts[index] = r"\biggr"
    return "".join(r"\biggl" if index in opened else part for index, part in enumerate(parts))
