"""Improper Riemann integrals: Arb's quadrature where the integrand is bounded, expansions next to the other points."""

from __future__ import annotations

from contextlib import suppress
from math import floor

from flint import acb, arb, ctx, fmpq

from certbound.trusted.formulas.expr import Expr, fresh_name, oo, var
from certbound.trusted.formulas.functions import Number
from certbound.trusted.formulas.numbers import Undecided, Undefined, precision, to_fraction, to_rational
from certbound.trusted.formulas.quadrature.asymptotics import Expansion, expand
from certbound.trusted.formulas.quadrature.continuation import continuation, unfolded
from certbound.trusted.formulas.quadrature.powers import DIVERGENT, Exponent, Powers, Tail
from certbound.trusted.formulas.quadrature.scope import Scope

CUTS = (2**4, 2**8, 2**12, 2**16, 2**24, 2**32, 2**64)
GUARD_BITS = 48
MOST_BOXES = 4000
MOST_SPLITS = 8
_FAR = Tail(CUTS[-1], 4)


def enclose_integral(expr: Expr, scope: Scope) -> arb:
    """A ball that holds the value of an Integral node. Raises Undefined if it certainly has no real value."""
    body, *limits = expr.args
    if any(node.op == "Integral" and expr.binds in node.free for node in body.subterms()):
        raise Undecided("integrals inside integrals are not enclosed")
    with precision(ctx.prec + GUARD_BITS):
        lower, upper = (_limit(limit, scope) for limit in limits)
        if lower == upper and arb(lower).is_finite():
            return arb(0)
        if lower < upper or upper < lower:
            integrand = _Integrand(body, scope)
            return integrand.over(lower, upper) if lower < upper else -integrand.over(upper, lower)
        with suppress(Undefined):  # the range may be empty, and then the body needs no value
            return (upper - lower) * arb(scope.value(body, arb(lower).union(arb(upper))))
        raise Undecided("the order of an integral's limits is not known")


def tail_integral(p: Exponent, q: Exponent, tail: Tail) -> arb:
    """The integral of u^p log(u)^q over the tail."""
    if (p, q) >= DIVERGENT:
        raise Undecided("the bound on the integrand is not integrable")
    rate, order = arb(to_rational(-p - 1)), arb(to_rational(q + 1))
    if p == -1:
        return -(tail.log_start**order) / order
    return (rate * tail.log_start).gamma_upper(order) / rate**order


def _limit(limit: Expr, scope: Scope) -> Number:
    return arb.pos_inf() if limit is oo else arb.neg_inf() if limit is -oo else scope.value(limit)


def _simple_between(lower: Number, upper: Number) -> fmpq:
    """A rational near the middle, or at a fair distance from the only finite end."""
    ends = [to_rational(to_fraction(arb(end))) for end in (lower, upper) if arb(end).is_finite()]
    if len(ends) == 2:
        return (ends[0] + ends[1]) / 2
    return ends[0] + (1 if arb(lower).is_finite() else -1) * (1 + abs(ends[0]) / 1024) if ends else fmpq(0)


class _Obstacle(Undecided):
    """The integrand could not be bounded on a very short interval."""

    def __init__(self, lower: arb, upper: arb) -> None:
        super().__init__(f"the integrand could not be bounded near {lower.str(6, radius=False)}")
        self.lower, self.upper = lower, upper


class _Integrand:
    def __init__(self, body: Expr, scope: Scope) -> None:
        self.body, self.scope = body, scope
        self.analytic = continuation(body, scope)
        self.tolerance = arb(2) ** (GUARD_BITS - ctx.prec)
        self.splits = 0

    def bound(self, ball: arb) -> arb:
        """Holds all values on a real ball; not finite unless the integrand is known to be defined on all of it."""
        value = self.analytic(acb(ball))
        if value.is_finite():
            return value.real
        with suppress(Undecided, Undefined):
            return arb(self.scope.value(self.body, ball))
        return arb.nan()

    def over(self, lower: Number, upper: Number) -> arb:
        try:
            if self._regular(lower) and self._regular(upper):
                return self._proper(arb(lower), arb(upper), arb(0))
            middle = _simple_between(lower, upper)
            if not lower < middle < upper:
                raise Undecided("the limits of an integral are too vague")
            if not self._regular(middle):
                middle = _simple_between(lower, middle)
            return self._towards(lower, middle, -1) + self._towards(upper, middle, 1)
        except _Obstacle as obstacle:
            return self._around(obstacle, lower, upper)

    def _regular(self, end: Number) -> bool:
        return bool(arb(end).is_finite() and self.analytic(acb(end + arb(0, self.tolerance))).is_finite())

    def _around(self, obstacle: _Obstacle, lower: Number, upper: Number) -> arb:
        """Show that the obstacle is fatal, or split the range at it if it is a simple rational."""
        width = obstacle.upper - obstacle.lower
        for shift in (0, 2**10, -(2**10)):
            ball = obstacle.lower.union(obstacle.upper) + shift * width
            if lower < ball < upper:
                with suppress(Undecided):
                    self.scope.value(self.body, ball)  # raises Undefined if it is nowhere real
        left, right = obstacle.lower - 2**10 * width, obstacle.upper + 2**10 * width
        split = to_rational(to_fraction(obstacle.lower).limit_denominator(10**6))
        if lower < left and right < upper and self._has_pole(left, right):
            raise Undefined(self.body, f"has a pole near {float(split):.6g}, so its integral diverges")
        self.splits += 1
        if not (lower < split < upper and left < split < right) or self.splits > MOST_SPLITS:
            raise Undecided(str(obstacle))
        return self.over(lower, split) + self.over(split, upper)

    def _has_pole(self, left: arb, right: arb) -> bool:
        """Whether an analytic part g changes sign, so that |g| <= C |t - t0|, and |body| >= c/g as g falls to 0."""
        scope, whole = self.scope, left.union(right)
        body = self.body.replace({node: unfolded(node, {}) for node in self.body.outer_subterms() if node.op == "tan"})
        size = fresh_name("size", {scope.name, *scope.point})
        around = Scope(size, {**scope.point, scope.name: whole}, scope.compute)
        for part in body.outer_subterms():
            everywhere, *ends = (continuation(part, scope)(acb(ball)) for ball in (whole, left, right))
            if everywhere.is_finite() and ends[0].real * ends[1].real < 0:
                with suppress(Undecided, Undefined):
                    if expand(body.replace({part: var(size)}), around, _FAR.term(1, (-1, 0))).outgrows((1, 0)):
                        return True
        return False

    def _towards(self, end: Number, start: fmpq, side: int) -> arb:
        """The integral between `start` and the `end` that lies on the given side of it."""
        if self._regular(end):
            return self._proper(arb(start), arb(end), arb(0)) * side
        infinite = not arb(end).is_finite()
        bulk, reached, best = arb(0), arb(start), None
        for cut in CUTS:
            tail = Tail(cut, min(ctx.prec // 12, 24))
            if infinite:
                if cut < 2 * abs(start):
                    continue
                place, slope = tail.term(side, (1, 0)), tail.term(1)
                position = arb(side * cut)
            else:  # t = end - step/u, with a step that is a power of 2 and stays inside the range
                step = side * fmpq(2) ** floor(to_fraction(abs(arb(end) - start).lower().log_base(2) - 1))
                place, slope = tail.term(end) + tail.term(-step, (-1, 0)), tail.term(abs(step), (-2, 0))
                position = arb(end - step / cut)
            try:
                rest = self._beyond(place, slope)
            except Undecided:
                if best is not None or cut < CUTS[-1]:
                    continue
                rest = arb.nan()  # the bulk may yet show that the integral is undefined
            try:
                bulk += self._proper(reached, position, bulk) * side
            except Undecided:
                if best is None:
                    raise
                break
            reached = position
            if rest.is_finite() and (best is None or (bulk + rest).rad() < best.rad()):
                best = bulk + rest
                if rest.rad() <= self.tolerance * abs(best).upper() + bulk.rad():
                    break
        if best is None:
            raise Undecided(f"found no bound on {self.body} towards {arb(end).str(6, radius=False)}")
        return best

    def _beyond(self, place: Powers, slope: Powers) -> arb:
        function = expand(self.body, self.scope, place) * Expansion.of(slope)
        if function.outgrows(DIVERGENT):
            raise Undefined(self.body, "has a divergent integral")
        # Monomials are positive, so a ball coefficient can be taken outside its integral.
        return sum((c * tail_integral(p, q, place.tail) for (p, q), c in function.powers().terms.items()), arb(0))

    def _proper(self, lower: arb, upper: arb, scale: arb) -> arb:
        """The integral of a bounded integrand, with an error that is small beside itself or `scale`."""
        if upper < lower:
            return -self._proper(upper, lower, scale)
        self._check_bounded(lower, upper)
        samples = (self.bound((lower + (upper - lower) * share / 8).mid()) for share in range(9))
        size = max((abs(value).lower() for value in samples if value.is_finite()), default=arb(0))
        allowance = self.tolerance * (abs(scale) + size * (upper - lower).min(1) / 64).upper()

        raised: list[BaseException] = []

        def function(z: acb, analytic: bool) -> acb:
            try:
                if not raised:
                    return self.analytic(z) if analytic or not z.imag.is_zero() else acb(self.bound(z.real))
            except BaseException as error:  # python-flint would carry on, and turn a Ctrl-C into a SystemError
                raised.append(error)
            return acb(0)

        value = acb.integral(
            function, lower, upper, rel_tol=self.tolerance, abs_tol=allowance, eval_limit=200 * ctx.prec, use_heap=True
        ).real
        if raised:
            raise raised[0]
        if not value.is_finite():
            raise Undecided(f"the quadrature of {self.body} did not converge")
        return value

    def _check_bounded(self, lower: arb, upper: arb) -> None:
        pending = [(lower, upper)]
        for _ in range(MOST_BOXES):
            if not pending:
                return
            left, right = pending.pop()
            if not self.bound(left.union(right)).is_finite():
                if not right - left > 2.0**-80 * (abs(left) + (upper - lower).min(1)):
                    raise _Obstacle(left, right)
                middle = ((left + right) / 2).mid()
                pending += [(middle, right), (left, middle)]
        raise Undecided(f"{self.body} could not be bounded on the range of integration")
