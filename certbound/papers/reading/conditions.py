"""Assumptions as people list them: chains, lists of variables, intervals and the usual sets of numbers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from certbound.formula import Expr, Relation, num
from certbound.papers.reading.lexemes import Lexeme, Lexemes, joined, names_in, split
from certbound.papers.reading.tokens import Unreadable
from certbound.trusted.formulas.expr import COMPARISONS

_NUMBERS = re.compile(r"(?P<set>[NZR])(?:_bb|_bold|_rm)?(?P<range>.*)")
# What each decoration of N, Z or R says for certain, and what only some authors mean by it.
_RANGES = {"": ("", ""), "_{++}": (">", ""), "_{+}": (">=", ">"), "^{+}": (">=", ">")}
_NATURAL_RANGES = {"": (">=", ">"), "_{0}": (">=", ""), "_star": (">", ""), "_{+}": (">", ""), "^{+}": (">", "")}

Read = Callable[[Lexemes], Expr]


@dataclass
class Conditions:
    sure: list[Relation] = field(default_factory=list)
    perhaps: list[Relation] = field(default_factory=list)  # meant under one convention, but not under another
    integers: set[str] = field(default_factory=set)

    def map(self, change: Callable[[Expr], Expr]) -> "Conditions":
        sure, perhaps = ([relation.map(change) for relation in stated] for stated in (self.sure, self.perhaps))
        return Conditions(sure, perhaps, self.integers)

    def __add__(self, other: "Conditions") -> "Conditions":
        return Conditions(self.sure + other.sure, self.perhaps + other.perhaps, self.integers | other.integers)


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
    found, waiting = Conditions(), []
    previous: list[Relation] = []
    for item in split(lexemes, ",")[0]:
        sides, relations = split(item, "RELATION")
        if not relations:
            waiting.append(read(item))
            if not waiting[-1].free:
                raise Unreadable(f"{waiting[-1]} stands alone in a list. Write numbers without commas")
            continue
        listed, waiting = [*waiting, read(sides[0])], []
        if [relation.text for relation in relations] == [r"\in"]:
            for subject in listed:
                found += _membership(subject, sides[1], read)
            previous = []
            continue
        operators = ["==" if relation.text == ":=" else relation.text for relation in relations]
        if unsupported := set(operators) - set(COMPARISONS):
            raise Unreadable(f"{min(unsupported)} is not one of <, ≤, =, ≠, ≥ and >")
        finite = [None if joined(side).lstrip("+-") == r"\infty" else read(side) for side in sides[1:]]
        links = [(subject, operators[0], finite[0]) for subject in listed] + list(
            zip(finite, operators[1:], finite[1:], strict=False)
        )
        current = [Relation(left, op, right) for left, op, right in links if left is not None and right is not None]
        found += _shared_ends(previous, listed, current)
        found.sure += current
        previous = current[len(listed) - 1 :]
    if waiting:
        if len(previous) != 1 or previous[0].right.op != "var" or previous[0].op == "==":
            raise Unreadable(f"{waiting[-1]} is not compared with anything")
        found.sure += [Relation(previous[0].left, previous[0].op, subject) for subject in waiting]
    return found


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
    if numbers := _NUMBERS.fullmatch(text):
        return _among_numbers(subject, numbers["set"], numbers["range"])
    ends = split(where[1:-1], ",")[0]
    if len(ends) == 2 and text[0] in "([" and text[-1] in ")]":
        operators = (">" + "=" * (text[0] == "["), "<" + "=" * (text[-1] == "]"))
        finite = [(op, end) for op, end in zip(operators, ends, strict=True) if joined(end).lstrip("+-") != r"\infty"]
        return Conditions([Relation(subject, op, read(end)) for op, end in finite])
    counted = re.fullmatch(r"\\\{([0-9]+),(?:([0-9]+),)?(?:[0-9]+,)?(?:\\dots|\.\.\.)(,.+)?\\\}", text)
    if counted and (counted[2] is None or int(counted[2]) == int(counted[1]) + 1):
        limits = [subject >= int(counted[1]), *([subject <= read(ends[-1])] if counted[3] else [])]
        return _among_numbers(subject, "Z", "") + Conditions(limits)
    raise Unreadable(f"the set {text} is not an interval or a set of numbers that certbound knows")


def _among_numbers(subject: Expr, letter: str, decoration: str) -> Conditions:
    if letter != "R" and subject.op != "var":
        raise Unreadable(f"only a variable can be declared an integer, not {subject}")
    found = Conditions(integers=set() if letter == "R" else {subject.label})
    if bound := re.fullmatch(r"_\{([<>]=?)([0-9]+)\}", decoration):
        return found + Conditions([Relation(subject, bound[1], num(int(bound[2])))])
    ranges = _NATURAL_RANGES if letter == "N" else _RANGES
    if decoration not in ranges:
        raise Unreadable(f"the set {letter}{decoration} is not one that certbound knows. State the range as well")
    sure, perhaps = ranges[decoration]
    found.sure += [Relation(subject, sure, num(0))] if sure else []
    found.perhaps += [Relation(subject, perhaps, num(0))] if perhaps else []
    return found
