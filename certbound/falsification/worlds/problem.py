"""What a model is sought for: premises that it must meet, and a conclusion that it should violate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from certbound.statements import Statement
from certbound.trusted.logic.definitions import And, plain
from certbound.trusted.logic.sorts import Nat, Real, Sort
from certbound.trusted.logic.terms import Term, abstract, body_of, fresh, function_of, make, rebuild
from certbound.trusted.models.members import is_finite, is_numbered


@dataclass(frozen=True)
class Problem:
    premises: tuple[Term, ...]
    conclusion: Term

    @classmethod
    def of(cls, statement: Statement) -> Problem:
        return cls(statement.premises, statement.conclusion)

    @classmethod
    def joined(cls, problems: Sequence[Problem]) -> Problem:
        premises = dict.fromkeys(premise for problem in problems for premise in problem.premises)
        return cls(tuple(premises), And(*(problem.conclusion for problem in problems)))

    @cached_property
    def variables(self) -> list[Term]:
        free = self.conclusion.free.union(*(premise.free for premise in self.premises))
        return sorted(free, key=lambda variable: variable.label)

    @cached_property
    def parts(self) -> list[Term]:
        return subterms(*map(plain, (self.conclusion, *self.premises)))

    @cached_property
    def definitions(self) -> dict[Term, Term]:
        """Variables that a premise fixes, as `theta == E(mu, X)` and `for all t: eta(t) == 1/(t + 1)` do."""
        found: dict[Term, Term] = {}
        for premise in (part for whole in self.premises for part in conjuncts(whole)):
            for variable, value in _solutions(premise):
                is_used = any(variable in other.free for other in (value, *found.values()))
                if variable not in found and not is_used and value.free.isdisjoint(found):
                    found[variable] = value
                    break
        return found

    @cached_property
    def tried_sorts(self) -> list[Sort]:
        """Those with too many members to list, of which one could show the conclusion false or a premise true."""
        wanted = [part for part in subterms(*self.premises) if part.op == "Exists"]
        wanted += [part for part in subterms(plain(self.conclusion)) if part.op == "All"]
        return [sort for sort in dict.fromkeys(part.args[0].sort.args[0] for part in wanted) if not is_numbered(sort)]

    @cached_property
    def has_premise_on_all_numbers(self) -> bool:
        """Such a premise takes the prover, as no model lists its cases."""
        functions = [part.args[0] for part in subterms(*map(plain, self.premises)) if part.op == "All"]
        return any(not is_numbered(each.sort.args[0]) or on_reals(each) is not None for each in functions)

    @property
    def premises_beyond_models(self) -> list[Term]:
        """Those that speak of all laws, or of all functions on an infinite set."""
        return [premise for premise in self.premises if not _can_be_checked(plain(premise))]

    @cached_property
    def trial_premises(self) -> list[Term]:
        """What the conclusion asks of such a member before it claims anything of it: a posterior must add up to 1."""
        found = []
        for part in subterms(self.conclusion):
            if part.op == "All" and (sort := part.args[0].sort.args[0]) in self.tried_sorts:
                guards = [guard for guard in _guards(body_of(part.args[0])) if guard.loose == 1]
                found += [make("All", function_of(sort, And(*guards), ""))] if guards else []
        return found


def subterms(*terms: Term) -> list[Term]:
    found = dict.fromkeys(terms)
    waiting = list(found)
    for term in waiting:
        waiting += [arg for arg in dict.fromkeys(term.args) if arg not in found]
        found.update(dict.fromkeys(term.args))
    return waiting


def conjuncts(formula: Term) -> list[Term]:
    if formula.op == "named":
        return conjuncts(formula.args[0])
    return [part for arg in formula.args for part in conjuncts(arg)] if formula.op == "and" else [formula]


@cache
def on_reals(function: Term) -> Term | None:
    """A function that uses its natural number only as a real number, such as the order of a moment, on the reals."""
    if function.sort.args[0] != Nat:
        return None
    count, number = fresh(Nat), fresh(Real)

    def changed(term: Term) -> Term:
        return number if term is make("real", count) else rebuild(term, lambda arg, _: changed(arg))

    body = changed(make("apply", function, count))
    return None if count in body.free else abstract(number, body)


def is_tuple_of_reals(sort: Sort) -> bool:
    if sort.kind in ("Fn", "Vec"):
        return is_finite(sort.args[0]) and all(map(is_tuple_of_reals, sort.args[1:]))
    return sort == Real


def _can_be_checked(formula: Term) -> bool:
    if formula.op == "All":
        sort = formula.args[0].sort.args[0]
        return (is_numbered(sort) or is_tuple_of_reals(sort)) and _can_be_checked(body_of(formula.args[0]))
    return formula.op != "and" or all(map(_can_be_checked, formula.args))


def _guards(formula: Term) -> list[Term]:
    return [*conjuncts(formula.args[0]), *_guards(formula.args[1])] if formula.op == "implies" else []


def _solutions(formula: Term) -> Iterator[tuple[Term, Term]]:
    sorts = []
    while formula.op == "All":
        sorts.append(formula.args[0].sort.args[0])
        formula = body_of(formula.args[0])
    if formula.op == "eq":
        sides = list(formula.args)
        for sort in reversed(sorts):
            sides = [function_of(sort, side, "") for side in sides]
        yield from ((side, other) for side, other in (sides, sides[::-1]) if side.op == "var")
