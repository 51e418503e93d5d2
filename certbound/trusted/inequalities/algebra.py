"""Normal forms. Each rewriting keeps the value, and stays defined, wherever the formula is defined."""

from collections.abc import Iterable
from fractions import Fraction
from math import floor

from flint import fmpz

from certbound.trusted.formulas.balls import to_fraction, to_rational
from certbound.trusted.formulas.domain import is_infinite, is_integer, rational_constant
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, Relation, add, mul, num
from certbound.trusted.formulas.functions import FUNCTIONS, exp, factorial, log
from certbound.trusted.inequalities.ring import HIGHEST_DEGREE, Factor, Ring, Unproved

# What is known of a sign; minus these for the negative side.
UNKNOWN, NONNEGATIVE, POSITIVE = 0, 1, 2

_MOST_TERMS_WRITTEN_OUT = 40

Powers = list[tuple[Expr, Fraction]]


def _prime_powers(value: Fraction) -> Powers:
    return [
        (num(int(prime)), Fraction(side * int(times)))
        for part, side in ((value.numerator, 1), (value.denominator, -1))
        for prime, times in (fmpz(part).factor() if part < 2**80 else [(part, 1)])
    ]


def _product(powers: Iterable[tuple[Expr, Fraction]]) -> Expr:
    return mul(*(base if power == 1 else base ** num(power) for base, power in powers))


class Algebra:
    """Rewrites formulas as arithmetic on canonical atoms. Subclasses know more signs, and so rewrite more."""

    def __init__(self, integers: frozenset[str] = frozenset()) -> None:
        self.integers = integers
        self._expanded: dict[Expr, Expr] = {}
        self._simplified: dict[Expr, Expr] = {}
        self._factors: dict[Expr, tuple[Fraction, list[Factor]]] = {}

    def sign(self, expr: Expr) -> int:
        """What is known of the sign of `expr` wherever it is defined."""
        value = rational_constant(expr)
        if value is None:
            return POSITIVE if expr.op in ("exp", "pi") else UNKNOWN
        return NONNEGATIVE if value == 0 else POSITIVE if value > 0 else -POSITIVE

    def shows(self, relation: Relation) -> bool:
        """Whether an equation is an identity, or a strict inequality has a known sign."""
        if relation.op == "==":
            return self.simplify(relation.gap) is ZERO
        return relation.op != "!=" and self.sign(relation.gap) == POSITIVE

    def ring(self, *formulas: Expr) -> Ring:
        return Ring(formulas, self.expand)

    def simplify(self, expr: Expr) -> Expr:
        if expr not in self._simplified:
            if (value := rational_constant(expr)) is not None:
                self._simplified[expr] = num(value)
            elif expr.op == "var":
                self._simplified[expr] = expr
            else:
                ring = self.ring(expr)
                simple = ring.formula(*ring.quotient(expr))
                value = rational_constant(simple)
                self._simplified[expr] = simple if value is None else num(value)
        return self._simplified[expr]

    def factors(self, expr: Expr) -> tuple[Fraction, list[Factor]]:
        if expr not in self._factors:
            ring = self.ring(expr)
            self._factors[expr] = ring.factors(*ring.quotient(expr))
        return self._factors[expr]

    def expand(self, node: Expr) -> Expr:
        if node not in self._expanded:
            self._expanded[node] = self._rewrite(node)
        return self._expanded[node]

    def _rewrite(self, node: Expr) -> Expr:
        if node.op in ("num", "var", "pi"):
            return node
        if node.op in ("add", "mul", "neg", "div"):
            return node.with_args(*map(self.expand, node.args))
        if node.op in ("Sum", "Integral"):
            return self._total(node)
        if node.op == "pow":
            if not node.free and (value := rational_constant(node)) is not None:
                return num(value)
            return self._power(node.args[0], self.simplify(node.args[1]))
        if node.op not in FUNCTIONS:
            raise Unproved(f"{node} is not a real formula")
        function = FUNCTIONS[node.op]
        if function.definition:
            return self.expand(function.definition(*node.args))
        if node.op in ("exp", "log", "Abs"):
            return {"exp": self._exp, "log": self._log, "Abs": self._abs}[node.op](node.args[0])
        return self._function(node.with_args(*map(self.simplify, node.args)))

    def _function(self, node: Expr) -> Expr:
        """For a function of the table, whose arguments are in normal form."""
        function, argument = FUNCTIONS[node.op], node.args[0]
        if (value := rational_constant(node)) is not None:
            return num(value)
        for where, piece in function.pieces(*node.args):
            if all(map(self.shows, where)):
                return self.expand(piece)
        for special, known in function.known.items() if not argument.free else ():
            if self.simplify(special) is argument:
                return self.expand(known)
        if node.op in ("floor", "ceiling") and is_integer(argument, self.integers):
            return self.expand(argument)
        if node.op in ("factorial", "binomial"):
            return self._factorial(argument) if node.op == "factorial" else self._binomial(node)
        if function.reflection and (self.sign(argument) or self.factors(argument)[0]) < 0:
            opposite = node.with_args(self.simplify(-argument))
            return function.reflection(self.expand(opposite) if self.sign(argument) == -POSITIVE else opposite)
        return node

    def _factor_sign(self, factor: Factor) -> int:
        known = self.sign(factor.base)
        if factor.power.denominator != 1 and known != POSITIVE:
            known = NONNEGATIVE
        return POSITIVE * known if factor.power < 0 and abs(known) == NONNEGATIVE else known

    def _split(self, expr: Expr, least: int) -> tuple[Powers, Expr]:
        """`expr` as powers of nonnegative bases, times a rest that keeps those with a sign weaker than `least`."""
        coefficient, factors = self.factors(expr)
        if not coefficient:
            return [], ZERO
        powers, rest, negative = _prime_powers(abs(coefficient)), [], coefficient < 0
        for factor in factors:
            known = self._factor_sign(factor)
            if abs(known) >= least:
                powers.append((factor.base if known > 0 else factor.opposite, factor.power))
                negative ^= known < 0 and factor.power % 2 == 1
            else:
                rest.append((factor.base, factor.power))
        return powers, self.simplify(-_product(rest) if negative else _product(rest))

    def _abs(self, argument: Expr) -> Expr:
        argument = self.simplify(argument)
        if known := self.sign(argument):
            return self.expand(argument if known > 0 else -argument)
        coefficient, factors = self.factors(argument)
        parts = [num(abs(coefficient))]
        for factor in factors:
            known, odd = self._factor_sign(factor), factor.power % 2 == 1
            parts.append(self.expand(_product([(factor.base, factor.power - odd)])))
            if odd:
                parts.append(self.expand(factor.base if known > 0 else factor.opposite) if known else abs(factor.base))
        return mul(*parts)

    def _log(self, argument: Expr) -> Expr:
        # The argument is positive, so no factor is zero and a weak sign is enough.
        powers, rest = self._split(argument, NONNEGATIVE)
        if rest.op == "num" and rest is not ONE:
            raise Unproved(f"log({argument}) is not defined")
        terms = [power * (self.expand(base.args[0]) if base.op == "exp" else log(base)) for base, power in powers]
        return add(*terms, *([] if rest is ONE else [log(rest)]))

    def _exp(self, argument: Expr) -> Expr:
        ring = self.ring(argument)
        top, bottom = ring.quotient(argument)
        parts = []
        for poly, below in zip(divmod(top, bottom), (ring.one, bottom), strict=True):
            for monomial, scale in poly.terms():
                above, under = ring.reduced(ring.context.term(scale, monomial), below)
                times = ring.factors(above, under)[0]
                direction = ring.factored(above / to_rational(times), under)
                if direction.op == "log" and abs(times) <= HIGHEST_DEGREE:
                    parts.append(self._power(direction.args[0], num(times)))
                else:
                    parts.append(exp(direction) ** num(times))
        return mul(*parts)

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        if exponent.op == "num" and abs(exponent.label) <= HIGHEST_DEGREE:
            if exponent.label.denominator != 1:
                return self._root(base, exponent.label)
            if base.op == "Abs" and exponent.label % 2 == 0:
                base = base.args[0]
            return self.expand(base) ** exponent
        base = self.simplify(base)
        if self.sign(base) == POSITIVE:
            return self._exp(exponent * log(base))
        if exponent.op == "num":
            return (
                self._root(base, exponent.label) if exponent.label.denominator != 1 else self.expand(base) ** exponent
            )
        if self.sign(base) == -POSITIVE and is_integer(exponent, self.integers):
            return self._alternation(exponent) * self._power(-base, exponent)
        if base is ZERO and self.sign(exponent) == POSITIVE:
            return ZERO
        offset = self._whole_part(exponent)
        reduced = self.simplify(exponent - offset)
        if 0 < offset <= HIGHEST_DEGREE and self.sign(reduced) > 0:
            return self._power(base, reduced) * self.expand(base) ** offset
        return base**exponent

    def _alternation(self, exponent: Expr) -> Expr:
        """(-1)**exponent, with one factor for each odd multiple of an integer in the exponent."""
        ring = self.ring(exponent)
        top, bottom = ring.quotient(exponent)
        terms = [(to_fraction(scale), ring.written_out(ring.context.term(1, powers))) for powers, scale in top.terms()]
        if not (bottom.is_one() and all(scale % 1 == 0 and is_integer(term, self.integers) for scale, term in terms)):
            return num(-1) ** exponent
        return mul(*(num(-1) if term is ONE else num(-1) ** term for scale, term in terms if scale % 2))

    def _root(self, base: Expr, exponent: Fraction) -> Expr:
        powers, rest = self._split(base, NONNEGATIVE)
        if rest is not ONE:
            coefficient, factors = self.factors(rest)
            if coefficient > 0 and all(factor.power % 2 == 0 for factor in factors):
                powers += [(abs(factor.base), factor.power) for factor in factors] + _prime_powers(coefficient)
                rest = ONE
            else:
                # Where a nonnegative factor vanishes, the rest may be negative and have no root.
                powers, rest = self._split(base, POSITIVE)
        if rest is ZERO and exponent > 0:
            return ZERO
        if rest.op == "num" and rest is not ONE:
            raise Unproved(f"a root of {base} is not defined")
        parts = []
        for part, power in [*powers, *([] if rest is ONE else [(rest, Fraction(1))])]:
            total = num(power * exponent)
            if part.op == "exp":
                parts.append(self._exp(total * part.args[0]))
            else:
                parts.append((self.expand(part) if total.label.denominator == 1 else part) ** total)
        return mul(*parts)

    def _whole_part(self, expr: Expr) -> int:
        """The integer part of the constant term of a sum of products of powers."""
        ring = self.ring(expr)
        top, bottom = ring.quotient(expr)
        return floor(to_fraction((top // bottom)[(0,) * ring.context.nvars()])) if len(bottom) == 1 else 0

    def _factorial(self, argument: Expr) -> Expr:
        """Shifts the argument towards a constant term in [0, 1), by (x + 1)! = (x + 1) x!."""
        offset = self._whole_part(argument)
        if abs(offset) > _MOST_TERMS_WRITTEN_OUT:
            return factorial(argument)
        if offset < 0:
            return self.expand(factorial(argument + 1) / (argument + 1))
        if offset > 0 and self.sign(argument) == POSITIVE:
            return self.expand(argument * factorial(argument - 1))
        return factorial(argument)

    def _binomial(self, node: Expr) -> Expr:
        n, k = node.args
        if self.sign(n + 1) != POSITIVE:
            return node
        for chosen in (k, self.simplify(n - k)):
            if is_integer(chosen, self.integers) and self.sign(chosen) == -POSITIVE:
                return ZERO
            if chosen.op == "num" and chosen.label in range(_MOST_TERMS_WRITTEN_OUT):
                return self.expand(mul(*(n - i for i in range(int(chosen.label)))) / factorial(chosen))
        if self.sign(k + 1) == self.sign(n - k + 1) == POSITIVE:
            return self.expand(factorial(n) / (factorial(k) * factorial(n - k)))
        return node

    def _total(self, node: Expr) -> Expr:
        body, lower, upper = node.args
        lower, upper = (limit if is_infinite(limit) else self.simplify(limit) for limit in (lower, upper))
        if not (is_infinite(lower) or is_infinite(upper)):
            length = self.simplify(upper - lower + 1)
            if node.op == "Integral" and length is ONE:
                return ZERO
            if node.op == "Sum" and length.op == "num" and length.label in range(_MOST_TERMS_WRITTEN_OUT):
                return self.expand(add(*(body.subs({str(node.binds): lower + i}) for i in range(int(length.label)))))
        return node.with_args(body, lower, upper)
