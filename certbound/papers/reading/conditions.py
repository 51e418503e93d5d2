"""Assumptions as people list them: chains, lists of variables, intervals and the usual sets of numbers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from certbound.formula import Expr, Relation, num, oo
from certbound.papers.printing import plain
from certbound.papers.reading.groups import nested
from certbound.papers.reading.lexemes import Lexeme, Lexemes, joined, names_in, split
from certbound.papers.reading.notation import Notation, Reading
from certbound.papers.reading.parser import Parser
from certbound.papers.reading.sorts import Shape
from certbound.papers.reading.tokens import Unreadable
from certbound.papers.terms import COUNTS, fixed_exponent, is_name
from certbound.trusted.formulas.expr import COMPARISONS

_NUMBERS = re.compile(r"(?P<set>[NZR])(?:_bb|_bold|_rm)?(?P<range>.*)")
_SPACE = re.compile(r"R(?:_bb|_bold|_rm)?(?:_\{.*\})?\^\{(?P<size>(?!\+|1\}).+)\}(?:_\{.*\})?")
# What each decoration of N, Z or R says for certain, and what only some authors mean by it.
_RANGES = {"": ("", ""), "_{++}": (">", ""), "_{+}": (">=", ">"), "^{+}": (">=", ">")}
_NATURAL_RANGES = {"": (">=", ">"), "_{0}": (">=", ""), "_star": (">", ""), "_{+}": (">", ""), "^{+}": (">", "")}

Read = Callable[[Lexemes], Expr]


@dataclass
class Conditions:
    """A relation with the sign "in" puts its left side in a set that is not an interval."""

    sure: list[Relation] = field(default_factory=list)
    perhaps: list[Relation] = field(default_factory=list)  # meant under one convention, but not under another
    integers: set[str] = field(default_factory=set)
    shapes: dict[Expr, Shape] = field(default_factory=dict)

    def map(self, change: Callable[[Expr], Expr]) -> "Conditions":
        sure, perhaps = ([relation.map(change) for relation in stated] for stated in (self.sure, self.perhaps))
        return Conditions(sure, perhaps, self.integers, self.shapes)

    def __add__(self, other: "Conditions") -> "Conditions":
        relations = self.sure + other.sure, self.perhaps + other.perhaps
        return Conditions(*relations, self.integers | other.integers, self.shapes | other.shapes)


def subjects(lexemes: Lexemes) -> Iterator[tuple[Lexeme, bool]]:
    """The symbols that stand alone in a list or beside a relation, and whether they are compared with a mere number.

    So e is a variable in `0 < e < x` and in `|e| < 1`, but not in `x > e`.
    """
    for item in split(lexemes, ",")[0]:
        sides, relations = split(item, "RELATION")
        sides = sides[:1] if relations and relations[0].text == r"\in" else sides
        for index, side in enumerate(sides):
            neighbours = [*sides[max(index - 1, 0) : index], *sides[index + 1 : index + 2]]
            beside_number = not neighbours or not all(map(names_in, neighbours))
            symbols = [lexeme for lexeme in side if lexeme.kind != "|" and not lexeme.kind.endswith("_BAR")]
            if len(symbols) == 1 and names_in(symbols) and (len(side) == 1 or symbols[0].text == "e"):
                yield symbols[0], beside_number


def read_conditions(lexemes: Lexemes, read: Read) -> Conditions:
    found, waiting = Conditions(), list[Expr]()
    previous: list[Relation] = []  # the links into the last side that was read
    for item in _items(lexemes):
        sides, relations = split(item, "RELATION")
        if not relations:
            if joined(item) != r"\dots":
                waiting.append(_listed_subject(item, read))
            continue
        listed, waiting = [*waiting, read(sides[0])], []
        if [relation.text for relation in relations] == [r"\in"]:
            found, previous = sum((_membership(subject, sides[1], read) for subject in listed), found), []
            continue
        current = _links(listed, relations, sides[1:], read)
        found += _shared_ends(previous[-1:], listed, current)
        found.sure += current
        previous = current if len(relations) == 1 else current[-1:]
    if waiting:
        if not previous or previous[0].right.op != "var" or previous[0].op == "==":
            raise Unreadable(f"{plain(waiting[-1])} is not compared with anything")
        found.sure += [Relation(link.left, link.op, end) for link in previous for end in waiting]
    roots = [(x.op, part) for x in found.sure for part in x.gap.subterms() if is_odd_root(part)]
    if any(op != "==" or root.args[0].label not in COUNTS for op, root in roots):  # h = n^{-1/3} is no trouble
        raise Unreadable("certbound takes no odd roots of negative numbers, so a condition cannot hold one")
    return found


def is_odd_root(term: Expr) -> bool:
    exponent = fixed_exponent(term)
    return exponent is not None and exponent.denominator > 1 and exponent.denominator % 2 == 1


def _items(lexemes: Lexemes) -> list[list[Lexeme]]:
    """The entries of a list, where i = 1, ..., n is one: i ∈ {1, ..., n}."""
    items, commas = split(lexemes, ",")
    dots = [index for index, item in enumerate(items) if joined(item) == r"\dots"]
    starts = [index for index, item in enumerate(items) if len(item) > 2 and item[1].text == "=="]
    if len(dots) != 1 or not starts or not starts[-1] < dots[0] <= starts[-1] + 3:
        return items
    at, end = starts[-1], dots[0] + 2
    (name, sign, *first), comma = items[at], commas[0]
    rest = [lexeme for item in items[at + 1 : end] for lexeme in (comma, *item)]
    opener, closer = (comma._replace(kind=text, text=text) for text in (r"\{", r"\}"))
    return [*items[:at], [name, sign._replace(text=r"\in"), opener, *first, *rest, closer], *items[end:]]


def _listed_subject(item: Lexemes, read: Read) -> Expr:
    if not (subject := read(item)).free:
        raise Unreadable(f"{plain(subject)} stands alone in a list. Write numbers without commas")
    return subject


def _links(listed: list[Expr], relations: Lexemes, sides: list[list[Lexeme]], read: Read) -> list[Relation]:
    signs = ["==" if relation.text == ":=" else relation.text for relation in relations]
    if unsupported := set(signs) - set(COMPARISONS):
        raise Unreadable(f"{min(unsupported)} is not one of <, ≤, =, ≠, ≥ and >")
    finite = [None if joined(side).lstrip("+-") == r"\infty" else read(side) for side in sides]
    links = [*((subject, signs[0], finite[0]) for subject in listed), *zip(finite, signs[1:], finite[1:], strict=False)]
    return [Relation(left, op, right) for left, op, right in links if left not in (None, -oo) and right is not None]


def _shared_ends(previous: list[Relation], listed: list[Expr], current: list[Relation]) -> Conditions:
    """What `0 < a, b < 1` says beyond 0 < a and b < 1."""
    if len(previous) != 1 or len(current) != len(listed):
        return Conditions()
    before, after = previous[0], current[0]
    if (
        not (before.op[0] == after.op[0] in "<>" and before.right.op == after.left.op == "var")
        or before.right in listed
    ):
        return Conditions()
    shared = [Relation(before.left, before.op, subject) for subject in listed]
    shared.append(Relation(before.right, after.op, after.right))
    return Conditions(perhaps=shared) if before.left.free or after.right.free else Conditions(sure=shared)


def _membership(subject: Expr, where: Lexemes, read: Read) -> Conditions:
    text = joined(where)
    if space := _SPACE.fullmatch(text):
        return Conditions(shapes={subject: Shape.MATRIX if r"\cdot" in space["size"] else Shape.VECTOR})
    if (numbers := _NUMBERS.fullmatch(text)) and "_cal" not in text:
        return _among_numbers(subject, numbers["set"], numbers["range"])
    ends = split(where[1:-1], ",")[0]
    if len(ends) == 2 and text[0] in "([" and text[-1] in ")]":
        operators = (">" + "=" * (text[0] == "["), "<" + "=" * (text[-1] == "]"))
        finite = [(op, end) for op, end in zip(operators, ends, strict=True) if joined(end).lstrip("+-") != r"\infty"]
        return Conditions([Relation(subject, op, read(end)) for op, end in finite])
    domain = Parser((), Reading(Notation())).set(nested(where))
    if domain.op != "range":
        return Conditions([Relation(subject, "in", domain)])
    limits = [subject >= domain.args[0], *([subject <= domain.args[1]] if domain.args[1] is not oo else [])]
    return _among_numbers(subject, "Z", "") + Conditions(limits)


def _among_numbers(subject: Expr, letter: str, decoration: str) -> Conditions:
    if letter != "R" and not is_name(subject):
        raise Unreadable(f"only a variable can be declared an integer, not {plain(subject)}")
    found = Conditions(integers=set() if letter == "R" else {plain(subject)}, shapes={subject: Shape.NUMBER})
    if bound := re.fullmatch(r"_\{([<>]=?)([0-9]+)\}", decoration):
        return found + Conditions([Relation(subject, bound[1], num(int(bound[2])))])
    ranges = _NATURAL_RANGES if letter == "N" else _RANGES
    if decoration not in ranges:
        raise Unreadable(f"the set {letter}{decoration} is not one that certbound knows. State the range as well")
    sure, perhaps = ranges[decoration]
    found.sure += [Relation(subject, sure, num(0))] if sure else []
    found.perhaps += [Relation(subject, perhaps, num(0))] if perhaps else []
    return found
