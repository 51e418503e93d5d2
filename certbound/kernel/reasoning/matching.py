"""Finding the instances of a "for all" fact that speak of the terms at hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice, product
from math import prod

from certbound.errors import InputError
from certbound.kernel.reasoning.basics import assumed, discharged, example, halves, is_existential, new_variable
from certbound.logic import TRUE, Choose, Term
from certbound.logic.text import spine
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import function_of, rebuild

Values = dict[Term, Term]
STRUCTURE = frozenset({"add", "mul", "neg", "div", "le", "eq", "not", "and", "implies", "If", "Abs", "Min", "Max"})
_NO_TRIGGER = STRUCTURE | {"var", "num", "bound", "lambda", "All", "real", "pow"}
_MOST_INSTANCES = 24


@cache
def subterms(term: Term) -> tuple[Term, ...]:
    """Each part once, innermost first, those under binders too."""
    return tuple(dict.fromkeys([*(part for arg in term.args for part in subterms(arg)), term]))


def replaced(term: Term, values: Values) -> Term:
    """`term` with other terms in place of some of its parts, under binders too."""
    return values[term] if term in values else rebuild(term, lambda arg, _: replaced(arg, values))


def match(pattern: Term, term: Term, holes: frozenset[Term], found: Values) -> bool:
    """Fill `holes` so that `pattern` looks like `term`. What a binder of the pattern binds matches anything."""
    if pattern.sort != term.sort:
        return False
    if pattern in holes:
        return not term.loose and found.setdefault(pattern, term) is term
    if pattern.free.isdisjoint(holes):
        return pattern is term or bool(pattern.loose)
    if pattern.op == "apply" and pattern.args[0] in holes and pattern.args[1].op == "bound" and pattern.loose == 1:
        if not term.loose & 1:
            return False  # every term is the value of a constant function, and such instances only swamp the search
        with suppress(InputError):  # the term may stand under a binder of another sort
            return match(pattern.args[0], function_of(pattern.args[1].sort, term, "j"), holes, found)
        return False
    if pattern.op != term.op:
        return False
    if pattern.op == "Sum" and _splits(pattern.args[1]) and pattern.args[1].free.isdisjoint(holes):
        return match(pattern.args[0], term.args[0], holes, found)  # by linearity it speaks of the sums of its parts
    for args in (term.args, term.args[::-1])[: 1 + (term.op in ("eq", "add", "mul"))]:
        more = dict(found)
        if all(match(wanted, part, holes, more) for wanted, part in zip(pattern.args, args, strict=True)):
            found.update(more)
            return True
    return False


def _splits(terms: Term) -> bool:
    return terms.op == "lambda" and terms.args[0].op in ("add", "mul", "neg", "div")


def head(term: Term) -> object:
    return spine(term)[0] if term.op == "apply" else term.op


class Targets:
    """The parts of some formulas, by what they begin with."""

    def __init__(self, *formulas: Term) -> None:
        self.instances: dict[Clause, list[Theorem]] = {}
        self._parts: dict[object, list[Term]] = {}
        for part in dict.fromkeys(part for formula in formulas for part in subterms(plain(formula))):
            if part.op not in _NO_TRIGGER:
                self._parts.setdefault(head(part), []).append(part)

    def matches(self, patterns: Sequence[Term], holes: frozenset[Term], found: Values) -> Iterator[Values]:
        if not patterns:
            yield found
            return
        for part in self._parts.get(head(patterns[0]), ()):
            if match(patterns[0], part, holes, more := dict(found)):
                yield from self.matches(patterns[1:], holes, more)


targets_in = lru_cache(maxsize=2**12)(Targets)


@dataclass(frozen=True, eq=False)
class Clause:
    """`theorem` says that `premises` imply `conclusion`, which is no conjunction, for all values of `variables`."""

    theorem: Theorem
    variables: tuple[Term, ...]
    premises: tuple[Term, ...]
    conclusion: Term

    @cached_property
    def triggers(self) -> list[list[Term]]:
        """Groups of parts that settle every variable. The innermost are least disturbed by rearrangement."""
        holes = frozenset(self.variables)
        for formula in (self.conclusion, self.theorem.formula):
            parts = [part for part in subterms(formula) if part.op not in _NO_TRIGGER and head(part) not in holes]
            parts = [part for part in parts if part.free & holes]
            whole = [part for part in parts if part.free >= holes]
            if innermost := [part for part in whole if not any(inside in whole for inside in subterms(part)[:-1])]:
                return [[part] for part in innermost]
        return [cover for start in parts if (cover := _cover(start, parts, holes))][:4]

    def instances(self, targets: Targets) -> list[Theorem]:
        if self not in targets.instances:
            targets.instances[self] = self._matched(targets)
        return targets.instances[self]

    def _matched(self, targets: Targets) -> list[Theorem]:
        holes = frozenset(self.variables)
        found = (each for group in self.triggers for each in islice(targets.matches(group, holes, {}), _MOST_INSTANCES))
        values = dict.fromkeys(tuple(each[v] for v in self.variables) for each in found if len(each) == len(holes))
        # A fact about all functions of some kind is meant for the one that has a name, and its premises are costly.
        by_name = [each for each in values if all(value.op != "lambda" for value in each)] if self.premises else []
        return [_instance(self, each) for each in by_name or values]

    def at_any(self, term: Term) -> list[Theorem]:
        """The instances that speak of `term`, with some fixed value for each variable that it leaves open."""
        holes, found = frozenset(self.variables), []
        for pattern in dict.fromkeys(group[0] for group in self.triggers if len(group) > 1):
            if match(pattern, term, holes, values := Values()):
                filled = (values[v] if v in values else Choose(lambda x=v.sort: TRUE) for v in self.variables)
                found.append(_instance(self, tuple(filled)))
        return found

    def at_variables(self, variables: Sequence[Term]) -> list[Theorem]:
        """The instances at some variables, if there are only a few."""
        options = [[each for each in variables if each.sort == hole.sort] for hole in self.variables]
        return [_instance(self, each) for each in product(*options)] if prod(map(len, options)) <= 4 else []


def _cover(start: Term, parts: list[Term], holes: frozenset[Term]) -> list[Term]:
    chosen, missing = [start], holes - start.free
    while missing and (best := max(parts, key=lambda part: len(part.free & missing))).free & missing:
        chosen.append(best)
        missing -= best.free
    return [] if missing else chosen


@lru_cache(maxsize=2**14)
def _instance(clause: Clause, values: tuple[Term, ...]) -> Theorem:
    return rules.instantiate(clause.theorem, dict(zip(clause.variables, values, strict=True)))


@lru_cache(maxsize=2**14)
def clauses(theorem: Theorem) -> tuple[Clause, ...]:
    return tuple(_clauses(rules.convert(theorem, plain(theorem.formula)), (), ()))


def _clauses(theorem: Theorem, variables: tuple[Term, ...], premises: tuple[Term, ...]) -> Iterator[Clause]:
    formula = theorem.formula
    if formula.op == "and":
        for half in halves(theorem):
            yield from _clauses(half, variables, premises)
    elif formula.op == "All":
        if not variables and not premises:
            yield Clause(theorem, (), (), formula)
        variable = new_variable(formula.args[0])
        yield from _clauses(rules.specialise(theorem, variable), (*variables, variable), premises)
    elif formula.op == "implies":
        yield from _clauses(rules.apply(theorem, assumed(formula.args[0])), variables, (*premises, formula.args[0]))
    else:
        whole = discharged(premises, theorem) if premises else theorem
        yield Clause(whole, tuple(v for v in variables if v in whole.formula.free), premises, formula)
        if is_existential(formula) and not variables:
            yield from _clauses(example(theorem)[1], variables, premises)
