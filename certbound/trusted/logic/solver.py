"""Formulas as a problem for z3. It sees arithmetic, connectives and equality; each lambda is an opaque constant."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache, partial
from threading import get_ident

import z3

from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.sorts import Bool, Nat, Real, Sort
from certbound.trusted.logic.terms import Term

_OPERATORS = {"add": "+", "mul": "*", "le": "<=", "eq": "=", "and": "and", "implies": "=>"}
_TEMPLATES = {op: f"({name} {{0}} {{1}})" for op, name in _OPERATORS.items()} | {
    "neg": "(- {0})",
    "not": "(not {0})",
    "If": "(ite {0} {1} {2})",
    "real": "(to_real {0})",
    "floor": "(to_real (to_int {0}))",
    "Abs": "(ite (<= 0 {0}) {0} (- {0}))",
    "Min": "(ite (<= {0} {1}) {0} {1})",
    "Max": "(ite (<= {0} {1}) {1} {0})",
}
# The work of z3 is counted. A nonlinear search can fail to count, so a clock stops one that runs far slower than usual.
_LEAST_WORK_A_MILLISECOND = 20
_ENGINES = {"linear": z3.SimpleSolver, "general": z3.SimpleSolver, "polynomial": partial(z3.SolverFor, "QF_NRA")}
# What a context has seen can change how long a nonlinear search takes, so only linear problems share one.
_context = cache(lambda thread: z3.Context())


class Problem:
    """Whether `formulas` can all hold. The same formulas give the same text, and so the same answer, in every run."""

    def __init__(self, formulas: Sequence[Term], engine: str) -> None:
        self.engine = engine
        self.names: dict[Hashable, str] = {Real: "Real", Nat: "Int", Bool: "Bool"}
        self._lines: list[str] = []
        self.claims = [self._name(plain(formula)) for formula in formulas]

    def solver(self, work: int, claims: Iterable[str]) -> z3.Solver:
        is_linear = self.engine == "linear"
        solver = _ENGINES[self.engine](ctx=_context(get_ident()) if is_linear else z3.Context())
        solver.set(rlimit=work, **({} if is_linear else {"timeout": work // _LEAST_WORK_A_MILLISECOND}))
        solver.from_string("\n".join([*self._lines, *(f"(assert {claim})" for claim in claims)]))
        return solver

    def _declared(self, key: Hashable, declaration: str) -> str:
        if key not in self.names:
            self.names[key] = f"t{len(self.names)}"
            self._lines.append(declaration.replace("@", self.names[key]))
        return self.names[key]

    def _sort(self, sort: Sort) -> str:
        return self._declared(sort, "(declare-sort @ 0)")

    def _name(self, term: Term) -> str:
        if term in self.names:
            return self.names[term]
        sort = self._sort(term.sort)
        if term.op in ("var", "lambda", "pi"):
            name = self._declared(term, f"(declare-const @ {sort})")
        else:
            name = self._declared(term, f"(define-fun @ () {sort} {self._value(term)})")
        if term.sort == Nat:
            self._lines.append(f"(assert (<= 0 {name}))")
        return name

    def _is_seen(self, term: Term) -> bool:
        """To the linear engine a product of unknowns is an unknown function: z3 does not count its work on one."""
        is_scaled = term.op == "mul" and any(normal(arg).op == "num" for arg in term.args)
        return self.engine != "linear" or is_scaled or term.op not in ("mul", "div", "pow")

    def _integer(self, term: Term) -> str:
        """A real term made of whole numbers, as an integer, so that z3 sees that k < n gives k + 1 <= n. Else ""."""
        if term.op in ("add", "mul", "neg") and self._is_seen(term):
            return _TEMPLATES[term.op].format(*parts) if all(parts := [*map(self._integer, term.args)]) else ""
        if term.op == "num" and term.label.denominator == 1:
            return str(term.label) if term.label >= 0 else f"(- {-term.label})"
        return self._name(term.args[0]) if term.op == "real" else ""

    def _value(self, term: Term) -> str:
        if term.op == "num":
            size = f"(/ {abs(term.label.numerator)}.0 {term.label.denominator}.0)"
            return str(term.label) if term.sort == Nat else size if term.label >= 0 else f"(- {size})"
        if term.op in ("le", "eq") and all(whole := [self._integer(arg) for arg in term.args]):
            return _TEMPLATES[term.op].format(*whole)
        args = [self._name(arg) for arg in term.args]
        if term.op == "div" and (inverse := normal(1 / term.args[1])).op == "num":
            return f"(* {args[0]} {self._name(inverse)})"
        if self._is_seen(term):
            if term.op in _TEMPLATES and (term.op == "If" or term.sort.kind != "Vec"):
                return _TEMPLATES[term.op].format(*args)
            if term.op == "pow" and term.args[1].op == "num" and term.args[1].label in range(1, 9):
                return f"(* 1 {' '.join(args[:1] * int(term.args[1].label))})"
            if term.op == "div":
                told = f"(assert (ite (= {args[1]} 0) (= @ 0) (= (* @ {args[1]}) 1)))"
                return f"(* {args[0]} {self._declared(('inverse', args[1]), '(declare-const @ Real)' + told)})"
        sorts = " ".join(self._sort(arg.sort) for arg in term.args)
        function = self._declared((term.op, sorts, term.sort), f"(declare-fun @ ({sorts}) {self._sort(term.sort)})")
        return f"({function} {' '.join(args)})" if args else function
