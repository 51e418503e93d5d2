"""Variables for the atoms of a step, so that it becomes a question about real numbers."""

from fractions import Fraction

from certbound.logic import Bool, Real, Term, num, var
from certbound.trusted.logic.normal import Monomial, Polynomial, normal, polynomial, written
from certbound.trusted.logic.terms import make

LINEAR = frozenset({"E", "Sum", "Total", "inner"})
_MOST_FACTORS = 6


def is_power(term: Term) -> bool:
    return term.op == "pow" and term.args[1].op == "num" and term.args[1].label in range(1, 9)


class Unknowns(dict[Term, Term]):
    """A variable for each atom of the normal form, named in order so that equal questions are asked alike."""

    def put(self, term: Term, through: frozenset[str]) -> Term:
        """A plain `term` with the operators `through` as they were written."""
        if all(arg.sort in (Real, Bool) for arg in term.args) and (term.op in through or is_power(term)):
            return make(term.op, *(self.put(arg, through) for arg in term.args))
        if normal(term) is not term:
            return self.put(normal(term), through)
        return term if term.op == "num" else self._variable(term)

    def _variable(self, term: Term) -> Term:
        return self.setdefault(term, var(f"a{len(self)}", term.sort))

    @property
    def meanings(self) -> dict[Term, Term]:
        return {variable: atom for atom, variable in self.items()}


class FewUnknowns(Unknowns):
    """An average is one variable, however many it would expand into, unless it is a combination of earlier ones."""

    def __init__(self) -> None:
        self._basis: list[tuple[Polynomial, dict[Term, Fraction]]] = []  # in echelon form, with each in variables

    def put(self, term: Term, through: frozenset[str]) -> Term:
        if term.op == "exp" and "exp" not in through and len(polynomial(term.args[0])) > _MOST_FACTORS:
            return self._variable(normal(term))
        if term.op not in LINEAR:
            return super().put(term, through)
        by_scale: dict[Monomial, Polynomial] = {}
        for monomial, weight in polynomial(term).items():
            scale = tuple(factor for factor in monomial if factor[0].op not in LINEAR)
            by_scale.setdefault(scale, {})[tuple(factor for factor in monomial if factor not in scale)] = weight
        total = num(0)
        for scale, terms in by_scale.items():
            constant = num(terms.pop((), 0))
            parts = (weight * name for name, weight in self._in_variables(terms).items() if weight)
            total += self.put(written({scale: Fraction(1)}), through) * sum(parts, constant)
        return total

    def _in_variables(self, terms: Polynomial) -> dict[Term, Fraction]:
        left, used = dict(terms), dict[Term, Fraction]()
        for row, meaning in self._basis:
            pivot = next(iter(row))
            if share := left.get(pivot, 0) / row[pivot]:
                left = {m: weight for m in {**left, **row} if (weight := left.get(m, 0) - share * row.get(m, 0))}
                used = {name: used.get(name, 0) + share * meaning.get(name, 0) for name in {**used, **meaning}}
        if not left:
            return used
        name = self._variable(written(terms))
        self._basis.append((left, {name: Fraction(1), **{each: -weight for each, weight in used.items()}}))
        return {name: Fraction(1)}
