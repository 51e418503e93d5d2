"""What the symbols of one display mean, given the directives in force and the paper's own use of them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from certbound.errors import InputError
from certbound.formula import Expr
from certbound.papers.printing import plain
from certbound.papers.reading.conditions import Conditions, read_conditions, subjects
from certbound.papers.reading.declared import check_term, replace_terms
from certbound.papers.reading.definitions import Definition, definition, is_circular, unfolded
from certbound.papers.reading.directives import Clause
from certbound.papers.reading.groups import nested
from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, Lexemes, group_end, joined, kind_at, split
from certbound.papers.reading.notation import Notation, Reading, applied_symbols, bare_symbols, lone_letters, with_words
from certbound.papers.reading.parser import Parser
from certbound.papers.reading.tokens import Unreadable
from certbound.papers.terms import REAL_OPERATORS, is_name, key_of, named_parts, operators

MOST_LEXEMES = 2_000  # in one side
MOST_DEPTH = 60
MOST_CHOICES = 3  # places with two readings, in one relation


class Scope:
    """Reads formulas. A clause that cannot be read goes into `problems`, and has no other effect."""

    def __init__(self, clauses: Sequence[Clause], display: Lexemes, around: Notation) -> None:
        self.problems: dict[Clause, str] = {}
        self.conditions: dict[Clause, Conditions] = {}
        self.definitions: dict[Expr, Definition] = {}  # by their heads
        self.free_terms: set[str] = set()  # by `key_of`, the functions whose values a directive made variables
        self._terms: list[Lexemes] = []
        self._clauses, self._declared, self._variables = clauses, set[str](), set(around.variables)
        self._heads: set[str] = set()
        self._parsed: dict[Hashable, tuple[Expr, Reading]] = {}
        self.notation = replace(around, declared=self._declared, variables=self._variables)
        self._each("term", self._declare_terms)
        self._each("define", self._declare_heads)
        self._each("assume", lambda clause: self.declare_subjects(clause.lexemes))
        stated = [clause.lexemes for clause in clauses if clause.kind in ("assume", "define")]
        self._learn([self.with_terms(lexemes) for lexemes in (display, *stated)], around)
        self._each("define", self._define)
        self._each("define", self._check_definitions)
        self._each("assume", self._assume)

    def _learn(self, formulas: list[list[Lexeme]], around: Notation) -> None:
        """What the display shows of a symbol counts for more than what the paper around it does."""
        applied = self._heads.union(*map(applied_symbols, formulas))
        bare = self._declared.union(*map(bare_symbols, formulas)) - applied
        self.notation = replace(
            self.notation,
            functions=applied | (set(around.functions) - bare),
            factors=bare | {*around.factors, "pi"},
            letters=self._declared.union(around.letters, *map(lone_letters, formulas), "e"),
        )

    def read(self, side: Lexemes) -> Expr:
        """A side that must have a single reading, with every defined name replaced by its meaning."""
        return self.expand(self._single(side))

    def readings(self, *sides: Lexemes) -> Iterator[tuple[list[Expr], Reading]]:
        """The sides in each way that they can be read, the likeliest first."""
        first = Reading(self.notation)
        terms = [self._parse(side, first) for side in sides]
        if all(term.op == "opaque" and key_of(term) not in self.free_terms for term in terms) and first.notes:
            raise Unreadable(first.notes[0].text)
        yield [*map(self.expand, terms)], first
        if len(first.choices) > MOST_CHOICES:
            raise Unreadable(f"more than {MOST_CHOICES} parts of it can be read in two ways. Use brackets")
        for count in range(1, len(first.choices) + 1):
            for others in combinations(first.choices, count):
                reading = Reading(self.notation, set(others))
                with suppress(Unreadable):
                    yield [self.expand(self._parse(side, reading)) for side in sides], reading

    def is_declared(self, symbol: str) -> bool:
        return symbol in self._declared

    def with_terms(self, lexemes: Lexemes) -> list[Lexeme]:
        return replace_terms(lexemes, self._terms) if self._terms else list(lexemes)

    def define(self, head: Lexemes, body: Lexemes) -> None:
        """Make `head` stand for `body`. It is a name, a term, or a function of names such as h(u)."""
        name, meaning = self._single(head), self._single(body)
        if not is_name(name) and name.op in REAL_OPERATORS | {"total", "sup", "inf"}:
            raise Unreadable("a definition needs a name on its left")
        if is_circular(name, meaning):
            raise Unreadable(f"{plain(name)} is defined in terms of itself")
        self.definitions[name] = definition(name, meaning)
        self._declared.add(head[0].text)

    def expand(self, term: Expr) -> Expr:
        used: set[Definition] = set()
        whole = unfolded(term, list(self.definitions.values()), used)
        for each in self.definitions.values():
            if each.head in named_parts(whole) and not each.is_recursive:
                problem = "in terms of itself" if each in used else "by a variable that is bound here"
                raise Unreadable(f"{plain(each.head)} is defined {problem}")
        return whole

    def declare_subjects(self, lexemes: Lexemes) -> None:
        for symbol, alone in subjects(self.with_terms(lexemes)):
            self._declared.add(symbol.text)
            if alone:
                self._variables.add(symbol.text)

    def _each(self, kind: str, action: Callable[[Clause], None]) -> None:
        for clause in self._clauses:
            if clause.kind == kind and clause not in self.problems:
                try:
                    action(clause)
                except InputError as error:
                    self.problems[clause] = str(error).rstrip(".")

    def _declare(self, symbol: Lexeme) -> None:
        self._declared.add(symbol.text)
        self._variables.add(symbol.text)

    def _declare_terms(self, clause: Clause) -> None:
        for item in split(clause.lexemes, ",")[0]:
            # "variables n m" lists two names, but \\Delta x is one term.
            if all(x.kind == "NAME" and x.text != "Delta" for x in item) and all(x.spaced for x in item[1:]):
                symbols: Lexemes = item
            elif len(item) == 1 and item[0].kind in SYMBOLS:
                symbols = item
            else:
                symbols = self._declare_term(check_term(item))
            for symbol in symbols:
                self._declare(symbol)

    def _declare_term(self, term: Lexemes) -> Lexemes:
        """One that is understood keeps its meaning: E[X] and E[X^2] are not unrelated."""
        if term[0].kind in SYMBOLS and kind_at(term, 1) == "(" and group_end(term, 1) == len(term):
            self._heads.add(term[0].text)
        reading = Reading(replace(self.notation, functions=self._heads))
        with suppress(Unreadable):
            read = self._parse(term, reading)
            if read.op not in REAL_OPERATORS and "opaque" not in operators(read) and not reading.choices:
                self.free_terms.add(key_of(read))
                return term[:1] if term[0].text in self._heads else []
        self._terms.append(term)
        self.free_terms.add(key_of(self._parse(term, reading)))
        return self.with_terms(term)

    def _equations(self, clause: Clause) -> list[list[list[Lexeme]]]:
        equations = [split(item, "RELATION") for item in split(clause.lexemes, ",")[0]]
        if any([x.text for x in signs] not in (["=="], [":="]) or not sides[0] for sides, signs in equations):
            raise Unreadable("a definition has the form name = formula")
        return [sides for sides, _ in equations]

    def _declare_heads(self, clause: Clause) -> None:
        for head, _ in self._equations(clause):
            head = with_words(self.with_terms(head), set())
            self._declare(head[0])
            if kind_at(head, 1) == "(":
                self._heads.add(head[0].text)

    def _define(self, clause: Clause) -> None:
        for head, body in self._equations(clause):
            self.define(head, body)

    def _check_definitions(self, clause: Clause) -> None:
        for head, _ in self._equations(clause):
            self.read(head)

    def _assume(self, clause: Clause) -> None:
        self.conditions[clause] = read_conditions(self.with_terms(clause.lexemes), self.read)

    def _single(self, side: Lexemes) -> Expr:
        reading = Reading(self.notation)
        term = self._parse(side, reading)
        if term.op == "opaque" and reading.notes:
            raise Unreadable(reading.notes[-1].text)
        if reading.choices:
            raise Unreadable(f"{next(iter(reading.choices))} can be read in two ways. Use brackets")
        return term

    def _parse(self, side: Lexemes, reading: Reading) -> Expr:
        """A side in the middle of a chain belongs to two steps, and is parsed once."""
        key = (tuple(side), frozenset(reading.others), len(self._declared), bool(self.notation.ranges))
        if self._clauses or key not in self._parsed:
            own = Reading(reading.notation, reading.others)
            self._parsed[key] = self._parse_anew(side, own), own
        term, own = self._parsed[key]
        reading.notes += [note for note in own.notes if note not in reading.notes]
        reading.choices |= own.choices
        return term

    def _parse_anew(self, side: Lexemes, reading: Reading) -> Expr:
        if len(side) > MOST_LEXEMES:
            raise Unreadable(f"one side has more than {MOST_LEXEMES:,} symbols. Name a part of it with a definition")
        side = with_words(_with_differential_last(self.with_terms(side)), self.notation.letters)
        term = Parser((), reading).read_or_opaque(nested(side))
        if term.depth > MOST_DEPTH:
            raise Unreadable(f"it nests more than {MOST_DEPTH} deep")
        has_i = any(part.op == "exp" and "i" in part.free and _has_bare_i(part) for part in term.outer_subterms())
        if has_i and "i" not in self._declared:
            raise Unreadable("i may be the imaginary unit. If it is real, declare it")
        return term


def _has_bare_i(term: Expr) -> bool:
    return term.label == "i" if term.op == "var" else term.op in REAL_OPERATORS and any(map(_has_bare_i, term.args))


def _with_differential_last(side: list[Lexeme]) -> list[Lexeme]:
    """An integral of dx over something, as the integral of 1 over it with dx behind."""
    places = [i for i, lexeme in enumerate(side) if lexeme.text == "d" and kind_at(side, i + 1) in SYMBOLS]
    at = places[0] if len(places) == 1 else 0
    if joined(side[max(at - 2, 0) : at]) != r"\frac{" or kind_at(side, at + 2) != "}":
        return side
    if all(lexeme.kind != r"\int" for lexeme in side[:at]):
        return side
    end, one = group_end(side, at + 3), side[at]._replace(kind="NUMBER", text="1")
    return [*side[:at], one, *side[at + 2 : end], *side[at : at + 2], *side[end:]]
