"""Variables that no table can hold, such as a law on the real line or a function on it, as formulas in tables.

The tables are named after the variable: `mu.points`, `phi.slope`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

from certbound import logic
from certbound.errors import InputError
from certbound.logic import Fn, Law, Nat, Real, Set, Sort, Term, var
from certbound.trusted.logic.terms import abstract, fresh
from certbound.trusted.models.members import is_finite, is_numbered


def is_table(sort: Sort) -> bool:
    match sort.kind, sort.args:
        case "Fn", (argument, result):
            return is_numbered(argument) and is_table(result)
        case "Law" | "Vec", (point,):
            return is_numbered(point) if sort.kind == "Law" else is_finite(point)
    return sort.kind != "Pair"


def shape(name: str, sort: Sort, has: Callable[[str], bool]) -> Term:
    """`has` says which of the terms that a function of real numbers may have, by their table's name, this one does."""
    return _Shape(name, has).of(sort)


@dataclass(frozen=True)
class _Shape:
    name: str
    has: Callable[[str], bool]
    indices: tuple[Term, ...] = ()  # the arguments so far that a table can be read at
    inputs: tuple[Term, ...] = ()  # the others

    def of(self, sort: Sort) -> Term:
        if is_table(sort) and not self.inputs:
            return var(self.name, Fn(*(index.sort for index in self.indices), sort))(*self.indices)
        match sort.kind, sort.args:
            case "Fn", (argument, result):
                x = fresh(argument, "k" if is_numbered(argument) else "xyz"[min(len(self.inputs), 2)])
                more = {"indices": (*self.indices, x)} if is_numbered(argument) else {"inputs": (*self.inputs, x)}
                return abstract(x, replace(self, **more).of(result))  # type: ignore[arg-type]
            case "Pair", (first, second):
                return logic.pair(self._part("first").of(first), self._part("second").of(second))
            case "Law", (point,) if not is_numbered(point):
                atoms = Set(f"{self.name}.atoms")
                return logic.Image(self._table("masses", Law(atoms)), self._part("points").of(Fn(atoms, point)))
            case "R", _:
                return self._real()
            case "Vec", (axis,) if is_finite(axis):
                return self._vector(sort)
            case "Vec", _:
                raise InputError(f"{self.name} has infinitely many coordinates, so it has no finite model.")
        if not self.has(f"{self.name}.threshold"):
            return logic.TRUE if sort == logic.Bool else self._table("above", sort)
        above, below = self._table("above", sort), self._table("below", sort)
        return logic.If(self._summary() >= self._table("threshold"), above, below)

    def _part(self, name: str) -> "_Shape":
        return replace(self, name=f"{self.name}.{name}")

    def _table(self, name: str, sort: Sort = Real) -> Term:
        return replace(self._part(name), inputs=()).of(sort)

    def _real(self) -> Term:
        x = self._summary()
        squares = [logic.inner(each, each) for each in self.inputs if each.sort.kind == "Vec"]
        terms = {
            "slope": x,
            "kink": abs(x - self._table("corner")),
            "second_kink": abs(x - self._table("second_corner")),
            "square": reduce(add, squares) if squares else x**2,
        }
        chosen = [self._table(name) * term for name, term in terms.items() if self.has(f"{self.name}.{name}")]
        return reduce(add, chosen, self._table("constant"))

    def _vector(self, sort: Sort) -> Term:
        terms = [self._table(f"scale{place}") * x for place, x in enumerate(self.inputs) if x.sort == sort]
        if self.has(f"{self.name}.direction"):
            terms.append(self._summary() * self._table("direction", sort))
        return reduce(add, terms, self._table("constant", sort))

    def _summary(self) -> Term:
        """One real number that depends on all the inputs."""
        if [each.sort for each in self.inputs] == [Real]:
            return self.inputs[0]
        return reduce(add, (self._part(f"weights{place}")._linear(x) for place, x in enumerate(self.inputs)))

    def _linear(self, x: Term) -> Term:
        weights = replace(self, inputs=())
        match x.sort.kind, x.sort.args:
            case "R" | "N", _:
                return weights.of(Real) * logic.real(x)
            case "Vec", (axis,) if is_finite(axis):
                return logic.inner(weights.of(x.sort), x)
            case "Pair", _:
                return self._part("first")._linear(logic.first(x)) + self._part("second")._linear(logic.second(x))
            case "Law", (point,) if is_numbered(point):
                return logic.E(x, weights.of(Fn(point, Real)))
            case "Fn", (argument, _) if argument == Nat:
                return self._part("first")._linear(x(0)) + self._part("second")._linear(x(1))
            case "Fn", (argument, _) if is_finite(argument):
                return logic.Total(lambda k=argument: replace(self, indices=(*self.indices, k))._linear(x(k)))
        return logic.num(0)


def steady(variable: Term) -> Term | None:
    """A function of the time or of the past that reads neither, in a table of its other arguments."""
    bound, sort = [], variable.sort
    while sort.kind == "Fn":
        bound.append(fresh(sort.args[0], "t" if sort.args[0] == Nat else "s" if sort.args[0].args else "z"))
        sort = sort.args[1]
    read = [each for each in bound if is_finite(each.sort)]
    if not is_table(variable.sort) or read == bound:
        return None
    table = var(f"{variable.label}.steady", Fn(*(each.sort for each in read), sort))
    return reduce(lambda body, each: abstract(each, body), reversed(bound), table(*read))
