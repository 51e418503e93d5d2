"""A second opinion on claims at exact points, from Python's parser, Fractions and mpmath; no code of certbound."""

import ast
import operator
from fractions import Fraction

from mpmath import mp

DIGITS = 150
NOISE = Fraction(1, 10**100)  # relative to the largest number met on the way
COMPARISONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
EXACT_POINTS = {
    "log": (1, 0),
    **dict.fromkeys(("exp", "cosh", "cos", "erfc"), (0, 1)),
    **dict.fromkeys(("sinh", "tanh", "erf", "sin", "atan", "tan", "asin", "lambertw"), (0, 0)),
    "acos": (1, 0),
    "Phi": (0, Fraction(1, 2)),
}
# What must not be negative; for log, what must be positive.
MARGINS = {
    "log": lambda x: x,
    "lambertw": lambda x: real(x) + 1 / mp.e,
    **dict.fromkeys(("asin", "acos"), lambda x: 1 - abs(x)),
}


class NoValue(Exception):
    """The formula is undefined at the point."""


class Unclear(Exception):
    """Rounding, size or convention leaves the answer open."""


def real(value):
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def alike(*values):
    return values if all(isinstance(value, Fraction) for value in values) else tuple(map(real, values))


class Evaluation:
    def __init__(self):
        self.largest, self.noise = mp.one, real(NOISE)

    def sign(self, value):
        if not isinstance(value, Fraction) and abs(value) <= self.noise * self.largest:
            raise Unclear
        return (value > 0) - (value < 0)

    def value(self, node, point):
        result = self.compute(node, point)
        if isinstance(result, Fraction) and max(abs(result.numerator), result.denominator).bit_length() > 3000:
            result = real(result)
        if not isinstance(result, Fraction):
            self.largest = max(self.largest, abs(result))
        return result

    def compute(self, node, point):
        match node:
            case ast.Constant(number):
                return Fraction(str(number))
            case ast.Name(name):
                return +mp.pi if name == "pi" else point[name]
            case ast.UnaryOp(ast.USub(), inner):
                return -self.value(inner, point)
            case ast.BinOp(left, op, right):
                return self.binary(type(op), self.value(left, point), self.value(right, point))
            case ast.Call(ast.Name("Sum" | "Integral" as kind), [body, ast.Tuple([ast.Name(name), *limits])]):
                return self.total(kind, lambda at: self.value(body, {**point, name: at}), limits, point)
            case ast.Call(ast.Name(name), arguments):
                return self.function(name, *(self.value(argument, point) for argument in arguments))
        raise ValueError(ast.dump(node))

    def binary(self, op, left, right):
        if op is ast.Pow:
            return self.power(left, right)
        if op is ast.Div:
            if not self.sign(right):
                raise NoValue
            quotient = operator.truediv(*alike(left, right))
            if not isinstance(quotient, Fraction):  # a small denominator magnifies earlier rounding
                self.noise *= max(1, 1 / abs(real(right)))
            return quotient
        return ARITHMETIC[op](*alike(left, right))

    def power(self, base, exponent):
        whole = isinstance(exponent, Fraction) and exponent.denominator == 1
        if whole and 0 <= exponent <= 200:
            return base ** int(exponent)
        if abs(exponent) > 10**7:
            raise Unclear
        if not (sign := self.sign(base)):
            if self.sign(exponent) < 0:
                raise NoValue
            return Fraction(0)
        if sign < 0 and not whole:
            raise NoValue if isinstance(exponent, Fraction) else Unclear
        if whole and abs(exponent) <= 200:
            return self.binary(ast.Div, Fraction(1), base ** -int(exponent))
        return Fraction(1) if isinstance(base, Fraction) and base == 1 else real(base) ** real(exponent)

    def function(self, name, *arguments):
        x = arguments[0]
        if name in ("Min", "Max", "Abs"):
            return {"Min": min, "Max": max, "Abs": abs}[name](*alike(*arguments))
        if name == "sqrt":
            return self.power(x, Fraction(1, 2))
        if name in ("kl", "kl_inverse"):
            return getattr(self, name)(*arguments)
        if name in MARGINS and self.sign(MARGINS[name](x)) < (name == "log"):
            raise NoValue
        if name in ("floor", "ceiling") and isinstance(x, Fraction):
            return Fraction(x.__floor__() if name == "floor" else x.__ceil__())
        if name in ("floor", "ceiling") or (name in ("factorial", "binomial", "gamma") and x <= -(name != "gamma")):
            raise Unclear
        if name != "log" and abs(x) > 10**7:
            raise Unclear
        if isinstance(x, Fraction) and x == EXACT_POINTS.get(name, [None])[0]:
            return Fraction(EXACT_POINTS[name][1])
        return getattr(mp, "ncdf" if name == "Phi" else name)(*map(real, arguments)).real

    def kl(self, q, p):
        if min(self.sign(q), self.sign(1 - q)) < 0 or min(self.sign(p), self.sign(1 - p)) <= 0:
            raise NoValue
        return sum(real(a) * mp.log(real(a) / real(b)) for a, b in ((q, p), (1 - q, 1 - p)) if a)

    def kl_inverse(self, q, t):
        if min(self.sign(q), self.sign(1 - q), self.sign(t)) < 0:
            raise NoValue
        low, high = real(q), mp.one
        for _ in range(60 if q < 1 else 0):
            middle = (low + high) / 2
            low, high = (middle, high) if self.kl(q, middle) <= real(t) else (low, middle)
        self.noise = max(self.noise, 1e-12)
        return low

    def total(self, kind, body, limits, point):
        if any(ast.unparse(limit).endswith("oo") for limit in limits):
            raise Unclear
        lower, upper = (self.value(limit, point) for limit in limits)
        if kind == "Sum":
            whole = all(isinstance(end, Fraction) and end.denominator == 1 for end in (lower, upper))
            if not (whole and -1 <= upper - lower <= 60):
                raise Unclear
            return sum(alike(Fraction(0), *(body(Fraction(k)) for k in range(int(lower), int(upper) + 1))))
        start, width, before = real(lower), real(upper) - real(lower), (self.noise, self.largest)

        def integrand(share):
            with mp.workdps(DIGITS):
                self.noise, self.largest = before
                return width * real(body(start + share * width)) if 0 < share < 1 and width else 0

        with mp.workdps(20):
            value, error = mp.quad(integrand, [0, 1], error=True, maxdegree=4)
        self.noise, self.largest = max(before[0], 1e-9, 1000 * error), before[1]
        return value


def _truth(tree, point):
    """Kleene's connectives: one part that decides the whole outweighs those that have no value."""
    match tree:
        case ast.UnaryOp(ast.Not(), inner):
            return not _truth(inner, point)
        case ast.BoolOp(op, parts):
            decisive, doubts = isinstance(op, ast.Or), []
            for part in parts:
                try:
                    if _truth(part, point) == decisive:
                        return decisive
                except (NoValue, Unclear) as doubt:
                    doubts.append(type(doubt))
            if doubts:
                raise Unclear if Unclear in doubts else NoValue
            return not decisive
    evaluation = Evaluation()
    left, right = (evaluation.value(side, point) for side in (tree.left, tree.comparators[0]))
    return COMPARISONS[type(tree.ops[0])](evaluation.sign(operator.sub(*alike(left, right))), 0)


def truth(claim, point):
    """Whether relations joined by and, or and not hold at the point. Raises NoValue or Unclear."""
    with mp.workdps(DIGITS):
        return _truth(ast.parse(claim, mode="eval").body, point)
