"""A term as it was parsed, made to say what it means: products of arrays, iterates, and what is random."""

from collections.abc import Set
from functools import reduce
from typing import NamedTuple

from certbound.formula import Expr, num, oo, var
from certbound.papers.printing import plain
from certbound.papers.reading.sorts import ARRAYS, Shape, Sorts
from certbound.papers.reading.tokens import Unreadable
from certbound.papers.terms import IDENTITY, OUTCOME, binder, has_identity, key_of, named_parts, node, symbol_of
from certbound.trusted.formulas.expr import add, mul

MOST_MATRIX_POWER = 4
# A sup over one of these may range over functions of the outcome, as in sup_f E[f].
_FUNCTIONS = {*"fghXYZUVW", "phi", "varphi", "psi", "ell"}
_IDENTITIES = ("I", "I_", "I_bold", "I_bold_", "Id")
_ANY_SHAPE = ("at", "opaque", "gradient", "in", "holds", "law", "measure", "Order", "norm")


class Typed(NamedTuple):
    term: Expr
    shape: Shape
    is_row: bool = False


def elaborated(term: Expr, sorts: Sorts, random: Set[str] = frozenset()) -> Expr:
    """The symbols in `random`, by `key_of`, take the outcome as an argument. Two arrays are equal by `same`."""
    return _Elaborator(sorts, random).typed(term).term


class _Elaborator:
    def __init__(self, sorts: Sorts, random: Set[str]) -> None:
        self._sorts, self._random = sorts, random
        self._bound: list[str] = []
        self._identities: set[Expr] = set()  # those with a size, whose trace or norm is taken

    def typed(self, term: Expr) -> Typed:
        if self._sorts.key(term) is not None:
            return self._named(term)
        if term.binds:
            return self._binder(term)
        if self._sorts.is_transpose(term):
            return self._transposed(term.args[0])
        match term.op:
            case "mul":
                return self._product(term.args)
            case "add" | "==":
                return self._sum(term)
            case "neg" | "div" | "pow":
                if (first := self.typed(term.args[0])).shape in ARRAYS:
                    return self._of_array(term, first)
                return Typed(term.with_args(first.term, *map(self._number, term.args[1:])), Shape.NUMBER)
            case "E" | "P" | "Var":
                return self._expectation(term)
            case "norm" | "Abs" | "inner" | "trace":
                return Typed(self._measurement(term), Shape.NUMBER)
        parts = [self.typed(arg).term if term.op in _ANY_SHAPE else self._number(arg) for arg in term.args]
        return Typed(term.with_args(*parts), Shape.NUMBER)

    def _number(self, term: Expr) -> Expr:
        found = self.typed(term)
        if found.shape in ARRAYS:
            raise Unreadable(f"{plain(term)} is {found.shape} where a number is needed")
        return found.term

    def _named(self, term: Expr) -> Typed:
        shape = self._sorts.shape(term) or Shape.NUMBER
        if shape == Shape.MATRIX and key_of(term) in _IDENTITIES and num(1) not in term.args:  # I_1 is a name
            return Typed(IDENTITY, shape)
        if term.op == "pow":
            term = node("at", *term.args, label="^")
        return Typed(self._applied(term, key_of(term) in self._random), shape)

    def _applied(self, term: Expr, is_random: bool) -> Expr:
        if term.op == "var":
            is_random = is_random and (term.label not in self._bound or term.label.partition("_")[0] in _FUNCTIONS)
            return node("at", term, var(OUTCOME), label=OUTCOME) if is_random else term
        if term.op in ("at", "gradient"):
            base = term.args[0]
            rest = [
                arg if arg.op == "var" and arg.label in self._bound else self.typed(arg).term for arg in term.args[1:]
            ]
            is_symbol = symbol_of(base).op in ("var", "gradient")
            return term.with_args(self._applied(base, is_random) if is_symbol else self.typed(base).term, *rest)
        # What is not understood may be random.
        return term.with_args(*term.args, *([var(OUTCOME)] if self._random and term.args else []))

    def _binder(self, term: Expr) -> Typed:
        domain = [self._domain(arg) for arg in term.args[1:]]
        self._bound.append(str(term.binds))
        body = self.typed(term.args[0])
        self._bound.pop()
        if body.shape in ARRAYS and term.op != "total":
            raise Unreadable(f"the {term.op} of {body.shape} is not supported")
        op = "totals" if body.shape in ARRAYS else term.op
        return body._replace(term=binder(op, str(term.binds), body.term, *domain))

    def _domain(self, domain: Expr) -> Expr:
        return self._applied(domain, key_of(domain) in self._random) if domain.op == "var" else self.typed(domain).term

    def _expectation(self, term: Expr) -> Typed:
        inside, law = self.typed(term.args[0]), term.args[1]
        if OUTCOME not in inside.term.free and inside.term.free.intersection(self._bound):
            inside = _Elaborator(self._sorts, self._random).typed(term.args[0])  # what is bound must be what varies
        if law.label:  # it may leave some of the randomness as it is
            law = law.with_args(*law.args, var(OUTCOME))
        body = node("indicator", inside.term) if term.op == "P" else inside.term
        if term.op == "Var":
            deviation = node("add", self._number(term.args[0]), -binder("total", OUTCOME, body, law))
            return Typed(Expr("total", (deviation**2, law), "Var", binds=OUTCOME), Shape.NUMBER)
        return inside._replace(term=binder("totals" if inside.shape in ARRAYS else "total", OUTCOME, body, law))

    def _transposed(self, term: Expr) -> Typed:
        inside = self.typed(term)
        if inside.shape not in ARRAYS:
            raise Unreadable(f"{plain(term)} is transposed, but seems to be a number")
        return Typed(node("transpose", inside.term), inside.shape, inside.shape == Shape.VECTOR and not inside.is_row)

    def _sum(self, term: Expr) -> Typed:
        if term.op == "add" and {oo, -oo} & set(term.args):
            raise Unreadable("∞ is not a number that can be added")
        parts = [self.typed(arg) for arg in term.args]
        array = next((part for part in parts if part.shape in ARRAYS), None)
        if array is None:
            return Typed(
                term.with_args(*(part.term for part in parts))
                if term.op == "=="
                else add(*(part.term for part in parts)),
                Shape.NUMBER,
            )
        terms = [self._as_array(part, array.shape) for part in parts]
        if term.op == "==":
            return Typed(node("same", *terms), Shape.NUMBER)
        return array._replace(term=reduce(lambda a, b: node("plus", a, b), terms))

    def _as_array(self, part: Typed, shape: Shape) -> Expr:
        if part.shape in ARRAYS or part.term.op in ("argmin", "argmax", "Order"):
            return part.term
        if part.term is num(0) or (shape == Shape.MATRIX and part.term is num(1)):
            return node("scale", part.term, IDENTITY)
        raise Unreadable(f"{plain(part.term)} seems to be a number, but stands beside {shape}")

    def _of_array(self, term: Expr, array: Typed) -> Typed:
        if term.op != "pow":
            factor = num(-1) if term.op == "neg" else 1 / self._number(term.args[1])
            return array._replace(term=node("scale", factor, array.term))
        exponent = term.args[1]
        size = exponent.args[0] if exponent.op == "neg" else exponent
        if array.shape != Shape.MATRIX or size.op != "num" or abs(size.label) not in range(1, MOST_MATRIX_POWER + 1):
            return array._replace(term=node("at", array.term, self.typed(exponent).term, label="^"))
        base = node("inverse", array.term) if exponent.op == "neg" or size.label < 0 else array.term
        return array._replace(term=reduce(lambda a, b: node("matmul", a, b), [base] * int(abs(size.label))))

    def _product(self, factors: tuple[Expr, ...]) -> Typed:
        """A row, any matrices and a column make a number."""
        numbers: list[Expr] = []
        arrays: list[Typed] = []
        for index, factor in enumerate(factors):
            is_transpose = self._sorts.is_transpose(factor, index + 1 < len(factors))
            part = self._transposed(factor.args[0]) if is_transpose else self.typed(factor)
            rows = [place for place, array in enumerate(arrays) if array.is_row]
            if part.shape not in ARRAYS:
                numbers.append(part.term)
            elif part.shape == Shape.VECTOR and not part.is_row and rows:
                numbers.append(node("trace", _chained([*arrays[rows[-1] :], part]), label="number"))
                del arrays[rows[-1] :]
            else:
                arrays.append(part)
        if not arrays:
            return Typed(mul(*numbers), Shape.NUMBER)
        columns = [array for array in arrays if array.shape == Shape.VECTOR and not array.is_row]
        if len(columns) > 1 or (columns and arrays[-1] is not columns[0] and not any(a.is_row for a in arrays)):
            if len(arrays) == len(columns) == 2:  # x · y
                return Typed(mul(*numbers, node("inner", arrays[0].term, arrays[1].term)), Shape.NUMBER)
            raise Unreadable(f"the vectors in {plain(mul(*factors))} cannot be multiplied")
        vectors = [array for array in arrays if array.shape == Shape.VECTOR]
        value = node("scale", mul(*numbers), _chained(arrays)) if numbers else _chained(arrays)
        return vectors[0]._replace(term=value) if len(vectors) == 1 else Typed(value, Shape.MATRIX)

    def _measurement(self, term: Expr) -> Expr:
        parts = [self.typed(arg) for arg in term.args]
        terms, shape = [part.term for part in parts], parts[0].shape
        if term.op == "Abs":
            combined = term.args[0].args if term.args[0].op in ("add", "mul") else term.args
            if any(key_of(part) in self._sorts.sets for part in combined):
                return node("size", *terms)
            if shape not in ARRAYS:
                return term.with_args(*terms)
            return (
                node("norm", *terms, label="") if shape == Shape.VECTOR else node("at", var("det"), *terms, label="()")
            )
        is_of_a_matrix = term.op == "norm" and shape == Shape.MATRIX and not self._sorts.is_function(term.args[0])
        if is_of_a_matrix and term.label == "2":
            return node("norm", *terms, label="op")
        if term.op == "norm" and term.label in ("1", "inf"):  # they are not ordered as those of a vector are
            kind = "L" if self._sorts.is_function(term.args[0]) else "matrix" if shape == Shape.MATRIX else ""
            return node("norm", *terms, label=kind + term.label)
        if term.op == "trace" and terms[0] is IDENTITY and term.args[0].op == "at":
            return term.args[0].args[-1]  # the size, which `IDENTITY` does not keep
        if term.op != "inner" and has_identity(terms[0]):
            self._identities |= {x for x in named_parts(term) if key_of(x) in _IDENTITIES and x.op == "at"}
            if len(self._identities) > 1:
                raise Unreadable("it measures identity matrices of two sizes")
        return term.with_args(*terms)


def _chained(arrays: list[Typed]) -> Expr:
    return reduce(lambda a, b: node("matmul", a, b), (array.term for array in arrays))
