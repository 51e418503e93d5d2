"""Limits and orders of growth, from asymptotic expansions with a remainder of known order.

The variable is written through t -> oo. An `Order` is exp(sum of c * t**a * log(t)**b * ...), stored as the pairs
((a, b, ...), c) with the fastest first; so t**c is (((0, 1, 0, 0), c),). Other variables are held fixed.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key, reduce
from math import factorial

from certbound.trusted.formulas.calculus import NotDifferentiable, derivative, smoothness_conditions
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, add, mul, num, oo, var
from certbound.trusted.formulas.functions import FUNCTIONS, call, exp, log
from certbound.trusted.inequalities.algebra import POSITIVE
from certbound.trusted.inequalities.goals import Region
from certbound.trusted.inequalities.ring import Unproved, require

Growth = tuple[Fraction | int, ...]
Order = tuple[tuple[Growth, Expr], ...]

_LOGS: list[Growth] = [(0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]  # log t, log log t, log log log t
_CONSTANT: Order = ()
_LENGTHS = (1, 3, 7)


class _Cancelled(Exception):
    """Every term that was computed has cancelled."""


def _t_to_the(power: int) -> Order:
    return ((_LOGS[0], num(power)),)


@dataclass(frozen=True)
class _Series:
    """The sum of `terms`, largest first, plus O(remainder). A coefficient may be zero for some parameters."""

    terms: tuple[tuple[Order, Expr], ...]
    remainder: Order | None = None

    @property
    def largest(self) -> Order | None:
        return self.terms[0][0] if self.terms else self.remainder


class Expander:
    """Expands as `name` tends to `point` from above (side 1) or below. `region` says nothing of that variable."""

    def __init__(self, region: Region, name: str, point: Expr = oo, side: int = -1) -> None:
        self.region, self.name, self.length = region, name, _LENGTHS[0]
        near = [(_CONSTANT, point), (_t_to_the(-1), num(side))]
        self.variable = self.series([(_t_to_the(1), num(-side))] if is_infinite(point) else near)

    def leading(
        self, expr: Expr, is_negligible: Callable[[Order], bool] = lambda _: False
    ) -> tuple[Order, Expr | None]:
        """(order, K) such that `expr` is (K + o(1)) * order, or O(order) if K is None. K is ZERO only if `expr` is.

        More terms are computed for as long as all of them cancel, unless the remainder is negligible.
        """
        for length in _LENGTHS:
            self.length, self.known = length, {var(self.name): self.variable}
            with suppress(_Cancelled):
                whole = self.expand(expr)
                if whole.terms or whole.remainder is None:
                    return whole.terms[0] if whole.terms else (_CONSTANT, ZERO)
                if is_negligible(whole.remainder) or self.length == _LENGTHS[-1]:
                    return whole.remainder, None
        raise Unproved("a limit cancels beyond the terms computed")

    def strict_sign(self, expr: Expr) -> int:
        known = self.region.sign(expr)
        if abs(known) != POSITIVE:
            raise Unproved(f"a limit depends on the sign of {expr}")
        return known // POSITIVE

    def combine(self, a: Order, b: Order, weight: Expr = ONE) -> Order:
        """a * b**weight."""
        merged = dict(a)
        for growth, scale in b:
            merged[growth] = self.region.simplify(merged.get(growth, ZERO) + weight * scale)
        return tuple((growth, merged[growth]) for growth in sorted(merged, reverse=True) if merged[growth] is not ZERO)

    def compare(self, a: Order, b: Order = _CONSTANT) -> int:
        ratio = self.combine(a, b, num(-1))
        return self.strict_sign(ratio[0][1]) if ratio else 0

    def series(self, terms: Iterable[tuple[Order, Expr]], remainders: Iterable[Order | None] = ()) -> _Series:
        by_size = cmp_to_key(self.compare)
        remainder = max((order for order in remainders if order is not None), key=by_size, default=None)
        grouped: dict[Order, list[Expr]] = {}
        for order, scale in terms:
            grouped.setdefault(order, []).append(scale)
        orders = sorted(grouped, key=by_size, reverse=True)
        require(all(map(self.compare, orders, orders[1:])), "a limit has one order of growth in two forms")
        kept: list[tuple[Order, Expr]] = []
        for order in orders:
            if remainder is not None and self.compare(order, remainder) <= 0:
                break
            if (scale := self.region.simplify(add(*grouped[order]))) is not ZERO:
                if len(kept) > self.length:
                    return _Series(tuple(kept), order)
                kept.append((order, scale))
        return _Series(tuple(kept), remainder)

    def plus(self, *parts: _Series) -> _Series:
        return self.series((term for part in parts for term in part.terms), (part.remainder for part in parts))

    def times(self, a: _Series, b: _Series) -> _Series:
        terms = [(self.combine(p, q), x * y) for p, x in a.terms for q, y in b.terms]
        pairs = ((a.remainder, b.largest), (b.remainder, a.largest))
        return self.series(terms, (self.combine(p, q) for p, q in pairs if p is not None and q is not None))

    def term(self, scale: Expr, order: Order = _CONSTANT) -> _Series:
        return self.series([(order, scale)])

    def taylor(self, function: Expr, centre: Expr, small: _Series) -> _Series:
        """`function`, a formula in the variable that is smooth at `centre`, at centre + small, where small -> 0."""
        parts, power = [], self.term(ONE)
        for degree in range(self.length + 1):
            parts.append(self.times(self.term(function.subs({self.name: centre}) / factorial(degree)), power))
            function, power = derivative(function, self.name), self.times(power, small)
        return self.plus(*parts, _Series((), power.largest))

    def lead(self, whole: _Series) -> tuple[Order, Expr, _Series]:
        """(order, scale, small) with whole = scale * order * (1 + small), where scale != 0 and small -> 0."""
        if not whole.terms:
            raise _Cancelled
        order, scale = whole.terms[0]
        self.strict_sign(scale)
        inverse = self.term(1 / scale, self.combine(_CONSTANT, order, num(-1)))
        return order, scale, self.times(_Series(whole.terms[1:], whole.remainder), inverse)

    def parts(self, whole: _Series) -> tuple[list[tuple[Order, Expr]], Expr, _Series]:
        """The terms that grow, the constant term, and the rest, which tends to 0."""
        if whole.remainder is not None and self.compare(whole.remainder) >= 0:
            raise _Cancelled
        small = _Series(tuple(term for term in whole.terms if self.compare(term[0]) < 0), whole.remainder)
        growing = [term for term in whole.terms if self.compare(term[0]) > 0]
        return growing, dict(whole.terms).get(_CONSTANT, ZERO), small

    def power(self, base: _Series, exponent: Expr) -> _Series:
        whole = exponent.op == "num" and exponent.label.denominator == 1
        if whole and 0 <= exponent.label <= 8:
            return reduce(self.times, [base] * int(exponent.label), self.term(ONE))
        order, scale, small = self.lead(base)
        require(whole or self.strict_sign(scale) > 0, "a limit takes a root of a negative number")
        front = self.term(scale**exponent, self.combine(_CONSTANT, order, exponent))
        return self.times(front, self.taylor(var(self.name) ** exponent, ONE, small))

    def log(self, argument: _Series) -> _Series:
        order, scale, small = self.lead(argument)
        if self.strict_sign(scale) < 0 or any(growth[-1] for growth, _ in order):
            raise Unproved("a limit takes a logarithm that has no expansion here")
        growing = [
            (tuple((level, num(power)) for level, power in zip(_LOGS, growth, strict=False) if power), weight)
            for growth, weight in order
        ]
        rest = self.taylor(log(var(self.name)), ONE, small)
        return self.plus(self.series([*growing, (_CONSTANT, log(scale))]), rest)

    def exp(self, argument: _Series) -> _Series:
        if argument.remainder == _CONSTANT:  # a bounded part of the exponent is a bounded factor
            return _Series((), self.exp(_Series(argument.terms)).largest)
        growing, constant, small = self.parts(argument)
        if any(level not in _LOGS or power.op != "num" for order, _ in growing for level, power in order):
            raise Unproved("a limit has an exponential that grows too fast to expand")
        order = tuple(((*(dict(o).get(level, ZERO).label for level in _LOGS), 0), scale) for o, scale in growing)
        return self.times(self.term(exp(constant), order), self.taylor(exp(var(self.name)), ZERO, small))

    def exponential(self, base: Expr, exponent: Expr) -> _Series:
        if self.name in base.free or self.region.sign(base) == POSITIVE:
            return self.expand(exp(exponent * log(base)))
        # A fixed base that may be negative or zero has no logarithm, so only the size of its power is known.
        if self.region.sign(abs(base)) == POSITIVE:
            rate = log(abs(base))
        elif self.strict_sign(self.lead(self.expand(exponent))[1]) > 0:
            rate = abs(base) - 1  # b <= exp(b - 1)
        else:
            raise Unproved(f"a limit depends on whether {base} is 0")
        return _Series((), self.expand(exp(exponent * rate)).largest)

    def size(self, whole: _Series) -> _Series:
        """The absolute value. Where the sign is not known, |a + b| differs from |a| by at most |b|."""
        if not whole.terms:
            return whole
        (order, scale), rest = whole.terms[0], _Series(whole.terms[1:], whole.remainder)
        if abs(sign := self.region.sign(scale)) == POSITIVE:
            return self.times(self.term(num(sign // POSITIVE)), whole)
        return self.series([(order, abs(scale))], [rest.largest])

    def function(self, node: Expr) -> _Series:
        entry, argument = FUNCTIONS[node.op], self.expand(node.args[0])
        if argument.terms and self.compare(argument.terms[0][0]) > 0:
            rising = self.strict_sign(argument.terms[0][1]) > 0
            if rising and entry.at_infinity:
                return self.expand(entry.at_infinity(node.args[0], lambda size: Expr("O", (size,))))
            if not rising and entry.reflection:
                return self.expand(entry.reflection(node.with_args(-node.args[0])))
        elif entry.derivative:
            _, centre, small = self.parts(argument)
            template = node.with_args(var(self.name))
            needs = [*entry.domain(var(self.name)), *smoothness_conditions(template, self.name)]
            if all(self.region.shows(need.subs({self.name: centre})) for need in needs):
                with suppress(NotDifferentiable):
                    return self.taylor(template, centre, small)
        raise Unproved(f"the limit of {node} is not known")

    def expand(self, node: Expr) -> _Series:
        if node not in self.known:
            self.known[node] = self._expand(node)
        return self.known[node]

    def _expand(self, node: Expr) -> _Series:
        args = node.args
        if node.op == "O":
            return _Series((), self.expand(args[0]).largest)
        if self.name not in node.free and not any(inner.op == "O" for inner in node.subterms()):
            return self.term(node)
        match node.op:
            case "add":
                return self.plus(*map(self.expand, args))
            case "mul":
                return reduce(self.times, map(self.expand, args))
            case "neg":
                return self.times(self.term(num(-1)), self.expand(args[0]))
            case "div":
                return self.times(self.expand(args[0]), self.power(self.expand(args[1]), num(-1)))
            case "pow" if self.name in args[1].free:
                return self.exponential(*args)
            case "pow":
                return self.power(self.expand(args[0]), self.region.simplify(args[1]))
            case "exp" | "log" | "Abs":
                return {"exp": self.exp, "log": self.log, "Abs": self.size}[node.op](self.expand(args[0]))
            case "binomial":
                top, parts = args[0], (args[1], self.region.simplify(args[0] - args[1]))
                if all(self.name in part.free or self.region.shows(part > -1) for part in parts):
                    return self.expand(call("factorial", top) / mul(*(call("factorial", part) for part in parts)))
        if node.op in FUNCTIONS and (definition := FUNCTIONS[node.op].definition):
            return self.expand(definition(*args))
        if node.op in FUNCTIONS and len(args) == 1:
            return self.function(node)
        raise Unproved(f"the limit of {node} is not known")


def limit(region: Region, expr: Expr, name: str, point: Expr, side: int) -> Expr:
    """The limit, which may be oo or -oo. At each point of the region, `expr` is defined arbitrarily near to `point`."""
    try:
        at = Expander(region, name, point, side)
        order, scale = at.leading(expr, lambda remainder: at.compare(remainder) < 0)
        if (growth := at.compare(order)) < 0:
            return ZERO
        if scale is None:
            raise Unproved("a limit cancels beyond the terms computed")
        return scale if growth == 0 else oo if at.strict_sign(scale) > 0 else -oo
    except Unproved:
        # Orders such as t**-p and 1/t may not compare, yet each part can still have a finite limit.
        if expr.op not in ("add", "mul", "neg", "log"):
            raise
        parts = [limit(region, part, name, point, side) for part in expr.args]
        if any(map(is_infinite, parts)) or (expr.op == "log" and region.sign(parts[0]) != POSITIVE):
            raise
        return region.simplify(expr.with_args(*parts))


def is_bounded(region: Region, expr: Expr, name: str) -> bool:
    """Whether the expansion shows that `expr` stays bounded as `name` tends to oo."""
    at = Expander(region, name)
    with suppress(Unproved):
        return at.compare(at.leading(expr, lambda remainder: at.compare(remainder) <= 0)[0]) <= 0
    return False


def is_integrable(region: Region, expr: Expr, name: str, point: Expr, side: int) -> bool:
    """Whether `expr` is of an order whose integral, or sum, converges absolutely near `point`."""

    def converges(order: Order) -> bool:
        """Against dt/t, or dt/(t log t) where that is a tie."""
        order = at.combine(order, _t_to_the(1 if is_infinite(point) else -1))
        if order and order[0][0] < _LOGS[0]:
            order = at.combine(order, ((_LOGS[1], ONE),))
        return bool(order) and order[0][0] >= _LOGS[1] and at.compare(order) < 0

    with suppress(Unproved):
        at = Expander(region, name, point, side)
        order, scale = at.leading(expr, converges)
        return scale is ZERO or converges(order)
    return False
