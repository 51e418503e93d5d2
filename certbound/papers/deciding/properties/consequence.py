"""What a property says of the terms of one step."""

from collections.abc import Sequence
from typing import NamedTuple

from certbound.formula import Expr
from certbound.papers.deciding.findings import Task
from certbound.papers.printing import pretty
from certbound.papers.reading.properties import Property
from certbound.papers.reading.sorts import ARRAYS, Sorts
from certbound.papers.terms import node, symbol_of


class Consequence(NamedTuple):
    claim: Expr
    conditions: tuple[str, ...]  # together they imply it, for every value of the variables that the step binds
    expands: bool = False  # it is an equation whose left side is best replaced by its right side
    is_a_guess: bool = False  # the paper defines the symbol, and names the property of none in particular


def is_guessed(named: Property, term: Expr, task: Task) -> bool:
    defined = (x.claim.args for x in task.facts if x.defines)
    return not named.subject and any(symbol_of(x) is symbol_of(term) and y.op != "opaque" for x, y in defined)


def for_all(parts: Sequence[Expr], *terms: Expr) -> str:
    """The end of a condition on terms that may hold variables which the step binds."""
    names = sorted({str(x.binds) for x in parts if any(x.binds in term.free for term in terms)})
    return f" for each {', '.join(map(pretty, names))}" * bool(names)


def length(vector: Expr) -> Expr:
    return node("norm", vector, label="2")


def size_of(term: Expr, sorts: Sorts) -> Expr:
    return length(term) if sorts.shape(term) in ARRAYS else abs(term)
