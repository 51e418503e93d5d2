"""What the symbols of one display mean, given the directives in force."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from certbound.errors import InputError
from certbound.formula import Expr, exp, pi, var
from certbound.papers.reading.ambiguity import applied_symbols, bare_symbols, check_juxtapositions, lone_letters
from certbound.papers.reading.conditions import Conditions, read_conditions, subjects
from certbound.papers.reading.directives import Clause
from certbound.papers.reading.grammar import parse_side, with_differential_last
from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, Lexemes, group_end, names_in, split, variable_name
from certbound.papers.reading.terms import check_term, replace_terms
from certbound.papers.reading.tokens import Unreadable
from certbound.trusted.formulas.limits import check_shape

MOST_LEXEMES = 2_000  # in one side
MOST_DEFINITION_DEPTH = 40

_CONSTANTS = {"e": exp(1), "e_rm": exp(1), "pi": pi}


class Definition(NamedTuple):
    parameters: tuple[str, ...]  # none for a plain name
    body: Lexemes


class Scope:
    """Reads formulas. A clause that cannot be read goes into `problems`, and has no other effect."""

    def __init__(self, clauses: Sequence[Clause], display: Lexemes) -> None:
        self.problems: dict[Clause, str] = {}
        self.conditions: dict[Clause, Conditions] = {}
        self.definitions: dict[str, Definition] = {}
        self._terms: list[Lexemes] = []
        self._declared: set[str] = set()
        self._variables: set[str] = set()  # those of them that cannot be constants such as e
        self._inner: dict[str, frozenset[str]] = {}
        self._meanings: dict[str, Expr | None] = {}  # None while a definition is being read
        self._clauses = clauses
        self._each("term", self._declare_terms)
        self._each("define", self._define)
        self._each("assume", self._declare_subjects)
        stated = [self.with_terms(clause.lexemes) for clause in clauses if clause.kind in ("assume", "define")]
        everything = [self.with_terms(display), *stated]
        heads = {term[0].text for term in self._terms if len(term) > 1}.union(*map(applied_symbols, everything))
        self._factors = self._declared.union(*map(bare_symbols, everything)) - heads
        self._letters = self._declared.union(*map(lone_letters, everything), "e")
        self._each("define", self._check_definitions)
        self._each("assume", self._assume)

    def read(self, side: Lexemes) -> Expr:
        """The formula, with every defined name replaced by its meaning."""
        return self.expand(self._parse(side))

    def is_declared(self, symbol: str) -> bool:
        return symbol in self._declared

    def with_terms(self, lexemes: Lexemes) -> list[Lexeme]:
        return replace_terms(lexemes, self._terms)

    def define(self, head: Lexemes, body: Lexemes) -> None:
        """Make `head` stand for `body`. It is a name, a term, or a function of names such as h(u)."""
        head, parts = self.with_terms(head), split(head[2:-1], ",", ";", r"\|")[0]
        if len(head) > 1:
            used = self.with_terms(body)
            direct, hidden = {x.text for x in used}, {name for x in used for name in x.inner}
            is_call = head[0].kind in SYMBOLS and head[1].kind == "(" and group_end(head, 1) == len(head)
            if is_call and all(len(part) == 1 and part[0].text in direct - hidden for part in parts):
                self._set(head[0], Definition(tuple(part[0].text for part in parts), body))
                self._declared.update(part[0].text for part in parts)
                return
            self._terms.append(check_term(head))
            head = self.with_terms(head)
        if len(head) != 1 or head[0].kind not in SYMBOLS:
            raise Unreadable("a definition needs a name on its left")
        self._set(head[0], Definition((), body))

    def _set(self, symbol: Lexeme, definition: Definition) -> None:
        self.definitions[symbol.text] = definition
        self._meanings.clear()
        self._declare(symbol)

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
            else:
                self._terms += [check_term(item)] if len(item) != 1 or item[0].kind not in SYMBOLS else []
                symbols = self.with_terms(item)
            for symbol in symbols:
                self._declare(symbol)

    def _equations(self, clause: Clause) -> list[list[list[Lexeme]]]:
        equations = [split(item, "RELATION") for item in split(clause.lexemes, ",")[0]]
        if any([relation.text for relation in relations] not in (["=="], [":="]) for _, relations in equations):
            raise Unreadable("a definition has the form name = formula")
        return [sides for sides, _ in equations]

    def _define(self, clause: Clause) -> None:
        for head, body in self._equations(clause):
            self.define(head, body)

    def _check_definitions(self, clause: Clause) -> None:
        for head, body in self._equations(clause):
            symbol = self.with_terms(head)[0].text
            if self.definitions[symbol].body == body:  # it has not been replaced since
                self.meaning(symbol)

    def _declare_subjects(self, clause: Clause) -> None:
        for symbol, alone in subjects(self.with_terms(clause.lexemes)):
            self._declared.add(symbol.text)
            if alone:
                self._variables.add(symbol.text)

    def _assume(self, clause: Clause) -> None:
        self.conditions[clause] = read_conditions(self.with_terms(clause.lexemes), self.read)

    def _parse(self, side: Lexemes) -> Expr:
        if len(side) > MOST_LEXEMES:
            raise Unreadable(f"one side has more than {MOST_LEXEMES:,} symbols. Name a part of it with a definition")
        side = self.with_terms(side)
        side = side if "d" in self._declared else with_differential_last(side)
        if "Gamma" not in self._factors | self._declared:
            side = [x._replace(kind="FUNCTION", text="gamma") if x.text == "Gamma" else x for x in side]
        for lexeme in side:
            if lexeme.kind == "BAD":
                raise Unreadable(lexeme.text)
            if lexeme.kind in SYMBOLS:
                self._inner[variable_name(lexeme.text)] = frozenset(map(variable_name, lexeme.inner))
        checked = [x._replace(kind="FUNCTION") if x.kind in SYMBOLS and self.is_function(x.text) else x for x in side]
        check_juxtapositions(checked, self._declared, self._factors, self._letters)
        formula = check_shape(parse_side(side, self))
        if strays := formula.free & {part.binds for part in formula.subterms()}:
            raise Unreadable(f"{min(strays)} occurs both inside and outside a sum or an integral. Use brackets")
        if "i" in formula.free and "i" not in self._declared and any(part.op == "exp" for part in formula.subterms()):
            raise Unreadable("i may be the imaginary unit. If it is real, declare it")
        return formula

    def meaning(self, symbol: str) -> Expr:
        if symbol not in self._meanings:
            if sum(meaning is None for meaning in self._meanings.values()) > MOST_DEFINITION_DEPTH:
                raise Unreadable(f"definitions refer to each other more than {MOST_DEFINITION_DEPTH} deep")
            self._meanings[symbol], definition = None, self.definitions[symbol]
            try:
                self._meanings[symbol] = self.expand(self._parse(definition.body), definition.parameters)
            except InputError:
                del self._meanings[symbol]
                raise
        if (meaning := self._meanings[symbol]) is None:
            raise Unreadable(f"{variable_name(symbol)} is defined in terms of itself")
        return meaning

    def _defined(self, formula: Expr) -> list[str]:
        return [symbol for symbol in self.definitions if variable_name(symbol) in formula.free]

    def expand(self, formula: Expr, parameters: Sequence[str] = ()) -> Expr:
        used = [symbol for symbol in self._defined(formula) if symbol not in parameters]
        return check_shape(formula.subs({variable_name(symbol): self.meaning(symbol) for symbol in used}))

    # What the grammar asks.

    def value(self, symbol: str) -> Expr:
        if symbol in _CONSTANTS and symbol not in self._variables:
            return _CONSTANTS[symbol]
        stem, _, index = symbol.partition("_{")
        for other, definition in self.definitions.items() if index and symbol not in self.definitions else ():
            if other.startswith(stem + "_{") and other[len(stem) + 2 : -1] in names_in(definition.body):
                raise Unreadable(f"{variable_name(symbol)} is not {variable_name(other)}. Define it too")
        return var(variable_name(symbol))

    def is_function(self, symbol: str) -> bool:
        return symbol in self.definitions and bool(self.definitions[symbol].parameters)

    def apply(self, symbol: str, arguments: list[Expr]) -> Expr:
        parameters = self.definitions[symbol].parameters
        if len(arguments) != len(parameters):
            raise Unreadable(f"{variable_name(symbol)} is defined with {len(parameters)} argument(s)")
        return check_shape(self.meaning(symbol).subs(dict(zip(map(variable_name, parameters), arguments, strict=True))))

    def bind(self, op: str, symbol: str, body: Expr, lower: Expr, upper: Expr) -> Expr:
        index = variable_name(symbol)
        if symbol in _CONSTANTS or symbol in self.definitions:
            raise Unreadable(f"{index} already has a meaning, so it cannot be the variable of a sum or an integral")
        indexed = [name for name in self._defined(body) if index in self._inner[variable_name(name)]]
        body = body.subs({variable_name(name): self.meaning(name) for name in indexed})
        varying = [name for name in body.free - {index} if index in self._sources(name)]
        if varying:
            raise Unreadable(
                f"{min(varying)} varies with {index}, and only explicit formulas can be summed or integrated"
            )
        return Expr(op, (body, lower, upper), binds=index)

    def _sources(self, name: str) -> frozenset[str]:
        """The names that `name` varies with, through its subscript, its term or its definition."""
        names = self.expand(var(name)).free
        return names.union(*(self._inner.get(other, ()) for other in names))
