"""Which symbols are numbers, vectors or matrices, and which have iterates, as their use shows."""

from dataclasses import dataclass, field
from enum import StrEnum

from certbound.formula import Expr, num, var
from certbound.papers.printing import plain
from certbound.papers.terms import CONNECTIVES, REAL_OPERATORS, is_name, key_of, symbol_of


class Shape(StrEnum):
    NUMBER = "a number"
    VECTOR = "a vector"
    MATRIX = "a matrix"


ARRAYS = (Shape.VECTOR, Shape.MATRIX)
_ARRAY = Shape.VECTOR  # as what is expected, a vector or a matrix
_FUNCTIONS = ("f", "h", "phi", "varphi", "psi")


@dataclass
class Sorts:
    shapes: dict[str, Shape] = field(default_factory=dict)  # by `key_of`
    iterates: set[str] = field(default_factory=set)  # the symbols x for which x^t is no power
    sets: set[str] = field(default_factory=set)  # the symbols H for which |H| counts
    functions: set[str] = field(default_factory=set)  # the symbols g for which ‖g‖ is the norm of a function
    numbered: set[str] = field(default_factory=set)  # the symbols x with an x^1, so that x^2 is no square either

    def __or__(self, later: "Sorts") -> "Sorts":
        shapes, iterates = self.shapes | later.shapes, self.iterates | later.iterates
        sets, functions = self.sets | later.sets, self.functions | later.functions
        return Sorts(shapes, iterates, sets, functions, self.numbered | later.numbered)

    def is_function(self, term: Expr) -> bool:
        """Whether a function that is not applied is among the terms that it combines."""
        if term.op in ("add", "neg", "mul", "div"):
            return any(map(self.is_function, term.args))
        key = key_of(term)
        return is_name(term) and "(" not in key and (key in self.functions or key.partition("_")[0] in _FUNCTIONS)

    def is_iterate(self, term: Expr) -> bool:
        if term.op != "pow" or not is_name(term.args[0]) or term.args[1].op == "neg":
            return False
        base, exponent = term.args
        is_index = bool(exponent.free) or exponent in (num(0), num(1))
        if key_of(base) in self.iterates:
            return is_index or key_of(base) in self.numbered or self.shapes.get(key_of(base) + "^") == Shape.VECTOR
        return is_index and exponent is not var("T") and self.shapes.get(key_of(base)) == Shape.VECTOR

    def is_transpose(self, term: Expr, is_followed: bool = False) -> bool:
        """Whether it is one for certain, or is x^T with a factor after it and x not known to be a number."""
        if term.op != "pow" or term.args[1] is not var("T"):
            return term.op == "transpose"
        shape = self.shape(term.args[0])
        if self.is_iterate(term):
            return is_followed
        return shape in ARRAYS or (shape is None and is_followed and bool(term.args[0].free))

    def key(self, term: Expr) -> str | None:
        if term.op in ("var", "at", "opaque", "gradient"):
            return key_of(term)
        return key_of(term.args[0]) + "^" if term.op == "pow" and self.is_iterate(term) else None

    def shape(self, term: Expr) -> Shape | None:
        """None if nothing shows it. A row counts as a vector."""
        if (key := self.key(term)) is not None:
            return self.shapes.get(key) or self._shape_by_spelling(term.args[0] if term.op == "pow" else term, key)
        if term.op == "mul":
            return self._product_shape(term.args)
        if term.op == "add":
            known = [shape for shape in map(self.shape, term.args) if shape is not None]
            return next((shape for shape in known if shape in ARRAYS), known[0] if known else None)
        if term.op == "transpose":
            return self.shape(term.args[0]) or array_shape(term.args[0])
        if term.op in ("neg", "div", "pow", "total", "E", "Order"):
            return self.shape(term.args[0])
        return None if term.op in ("argmin", "argmax") else Shape.NUMBER

    def _shape_by_spelling(self, term: Expr, key: str) -> Shape | None:
        symbol = symbol_of(term)
        if is_projected(term):
            return self.shape(term.args[1])
        if symbol.op == "gradient":
            return Shape.MATRIX if "²" in symbol.label else Shape.VECTOR
        if key.endswith("^") and self.shapes.get(key[:-1]) in ARRAYS:
            return self.shapes[key[:-1]]
        is_bold = symbol.op == "var" and ("_bold" in symbol.label or "_vec" in symbol.label)
        return array_shape(term) if is_bold and not key.endswith((")", "]")) else None

    def _product_shape(self, factors: tuple[Expr, ...]) -> Shape | None:
        shapes = [self.shape(factor) for factor in factors]
        rows = [self.is_transpose(factor, index + 1 < len(factors)) for index, factor in enumerate(factors)]
        arrays = [
            (shape or array_shape(f), row)
            for f, shape, row in zip(factors, shapes, rows, strict=True)
            if row or shape in ARRAYS
        ]
        if not arrays:
            return None if None in shapes else Shape.NUMBER
        if shapes[-1] is None and not rows[-1]:
            arrays.append((array_shape(factors[-1]), False))
        columns = sum(-1 if row else 1 for shape, row in arrays if shape == Shape.VECTOR)
        if columns:
            return Shape.VECTOR
        return Shape.NUMBER if arrays[0] == (Shape.VECTOR, True) else Shape.MATRIX

    def learn(self, claim: Expr) -> None:
        """What must be an array first, since a symbol in an inequality only seems to be a number."""
        parts = list(claim.subterms())
        for part in parts:
            self.iterates.update(_updated(part))
            if part.op in ("inner", "add", "=="):
                self._learn_vectors(part)
        for part in parts:
            if part.op in ("norm", "inner", "trace") or (
                part.op == "mul" and any(x.op == "transpose" for x in part.args)
            ):
                self.observe(part)
        known = len(self.shapes) + len(self.iterates)
        self.observe(claim)
        if len(self.shapes) + len(self.iterates) > known:
            self.observe(claim)

    def _learn_vectors(self, term: Expr) -> None:
        """Even a capital is a vector if it is paired with one, added to one or equal to one."""
        parts = [arg.args[0] if arg.op == "neg" else arg for arg in term.args]
        if Shape.VECTOR in (self.shape(x) or (term.op == "inner" and array_shape(x)) for x in parts):
            self.shapes |= {key_of(x): Shape.VECTOR for x in parts if is_name(x) and self.shape(x) is None}

    def observe(self, term: Expr, expected: Shape | None = None) -> None:
        """Learn what the places of the symbols in `term` show. What is known already stays."""
        if not term.free or (term.op == "var" and expected is None):
            return
        if term.op in ("at", "pow"):
            self._observe_iterate(term, expected)
        if (term.binds or term.op == "in") and len(term.args) == 2 and is_name(term.args[1]):
            self.sets.add(key_of(term.args[1]))
        if is_projected(term):
            self.observe(term.args[1], expected)
        elif (key := self.key(term)) is not None:
            if expected is not None and self.shape(term) is None:
                self.shapes[key] = array_shape(term) if expected in ARRAYS else expected
            for arg in term.args[1:] if term.op == "at" and is_name(term) else term.args:
                self.observe(arg)
        elif term.op == "mul":
            self._observe_product(term.args, expected)
        else:
            for arg, shape in zip(term.args, self._expected_of_parts(term, expected), strict=False):
                self.observe(arg, shape)

    def _observe_iterate(self, term: Expr, expected: Shape | None) -> None:
        """Nobody raises a number to the power 0 or 1, or a vector to any."""
        for part in term.args[1:] if term.op == "at" and term.label == "()" else [term]:
            if part.op == "pow" and is_name(base := part.args[0]):
                is_counted = bool(part.args[1].free & {"t", "k"}) and self.shape(base) != Shape.NUMBER
                is_point = part is not term or (expected in ARRAYS and array_shape(base) == Shape.VECTOR)
                if part.args[1] in (num(0), num(1)) or (is_counted and is_point):
                    self.iterates.add(key_of(base))
                if part.args[1] is num(1):
                    self.numbered.add(key_of(base))

    def _expected_of_parts(self, term: Expr, expected: Shape | None) -> list[Shape | None]:
        if term.op in ("add", "=="):
            known = [shape for shape in map(self.shape, term.args) if shape is not None]
            common = next((shape for shape in known if shape in ARRAYS), expected or next(iter(known), None))
            return [common] * len(term.args)
        if term.op in ("neg", "total", "E", "Order"):
            return [expected, None]
        if term.op in ("norm", "inner", "trace", "transpose") or self.is_transpose(term):
            return [_ARRAY, _ARRAY if term.op == "inner" else None]
        if term.op in ("div", "pow"):
            return [expected, Shape.NUMBER]
        if term.op in REAL_OPERATORS or term.op in ("<", "<=", "range", "interval", "sup", "inf", "argmin", "argmax"):
            return [Shape.NUMBER if term.op != "Abs" else None] * (1 if term.binds else len(term.args)) + [None]
        return [None] * len(term.args) if term.op not in CONNECTIVES else [None, None]

    def _observe_product(self, factors: tuple[Expr, ...], expected: Shape | None) -> None:
        rows = [self.is_transpose(factor, index + 1 < len(factors)) for index, factor in enumerate(factors)]
        has_array = any(rows) or any(self.shape(factor) in ARRAYS for factor in factors)
        unknown = [factor for factor in factors if self.shape(factor) is None]
        wants_more = False  # a row or a matrix came last, and takes an array after it
        for factor, is_row in zip(factors, rows, strict=True):
            if is_row:
                self.observe(factor.args[0], _ARRAY)
            elif not has_array and expected not in ARRAYS:
                self.observe(factor, expected)
            else:
                is_last = not has_array and factor in unknown[-1:]
                is_array = wants_more or is_last or self.shape(factor) in ARRAYS or array_shape(factor) == Shape.MATRIX
                self.observe(factor, _ARRAY if is_array and self.shape(factor) != Shape.NUMBER else None)
            shape = self.shape(factor.args[0] if is_row else factor)
            wants_more = is_row or shape == Shape.MATRIX or (wants_more and shape != Shape.VECTOR)


def _updated(claim: Expr) -> list[str]:
    """The x of x^{t+1} = F(x^t), where F has no other x as that of a power would."""
    if claim.op != "==" or (head := claim.args[0]).op != "pow" or not is_name(base := head.args[0]):
        return []
    if head.args[1].op != "add" or head.args[1].args[1:] != (num(1),):
        return []
    rest = claim.args[1].replace({base ** head.args[1].args[0]: num(1)})
    return [key_of(base)] if rest is not claim.args[1] and base not in rest.subterms() else []


def is_projected(term: Expr) -> bool:
    """As Π_K(x) and Proj(x) are. A bare Π(θ) may be a prior."""
    if term.op != "at" or term.label not in ("()", "[]") or len(term.args) != 2 or not is_name(term):
        return False
    stem, _, subscript = plain(term.args[0]).partition("_")
    return stem in ("Proj", "proj") or (stem == "Pi" and subscript.lstrip("{")[:1].isupper())


def array_shape(term: Expr) -> Shape:
    """Given that it is one of the two: capitals are matrices."""
    while term.args and term.op != "opaque":
        if term.op == "gradient":
            return Shape.VECTOR
        term = term.args[-1 if term.op == "mul" else 0]
    return Shape.MATRIX if term.op == "var" and term.label[0].isupper() else Shape.VECTOR
