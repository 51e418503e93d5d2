"""Improper Riemann integrals: Arb's quadrature where the integrand is bounded, expansions next to the other points."""

from contextlib import suppress
from math import floor

from flint import acb, arb, ctx, fmpq

from certbound.trusted.formulas.expr import Expr, fresh_name, oo, var
from certbound.trusted.formulas.numbers import Number, Undecided, Undefined, precision, to_fraction, to_rational
from certbound.trusted.formulas.quadrature.asymptotics import Expansion, expand
from certbound.trusted.formulas.quadrature.body import Body, unfolded
from certbound.trusted.formulas.quadrature.powers import DIVERGENT, Tail

CUTS = (2**4, 2**8, 2**12, 2**16, 2**24, 2**32, 2**64)
GUARD_BITS = 48
MOST_BOXES = 4000
MOST_SPLITS = 8
_INFINITIES = {oo: arb.pos_inf(), -oo: arb.neg_inf()}


def enclose_integral(body: Body, *limits: Expr) -> arb:
    """Raises Undefined if the integral certainly has no real value."""
    if any(node.op == "Integral" and body.name in node.free for node in body.expr.subterms()):
        raise Undecided("integrals inside integrals are not enclosed")
    with precision(ctx.prec + GUARD_BITS):
        lower, upper = (_INFINITIES[end] if end in _INFINITIES else body.compute(end, body.point) for end in limits)
        if lower == upper and arb(lower).is_finite():
            return arb(0)
        if lower < upper or upper < lower:
            return _Integrand(body).over(lower, upper) if lower < upper else -_Integrand(body).over(upper, lower)
        with suppress(Undefined):  # the range may be empty, and then the body needs no value
            return (upper - lower) * arb(body.at(arb(lower).union(arb(upper))))
        raise Undecided("the order of an integral's limits is not known")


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
    def __init__(self, body: Body) -> None:
        self.body, self.analytic, self.splits = body, body.continuation(body.expr), 0
        self.tolerance = arb(2) ** (GUARD_BITS - ctx.prec)

    def bound(self, ball: arb) -> arb:
        """Holds all values on a real ball; not finite unless the integrand is known to be defined on all of it."""
        if (value := self.analytic(acb(ball))).is_finite():
            return value.real
        with suppress(Undecided, Undefined):
            return arb(self.body.at(ball))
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
        """Show that the obstacle is a pole, or split the range at it if it is a simple rational."""
        margin = 2**10 * (obstacle.upper - obstacle.lower)
        left, right = obstacle.lower - margin, obstacle.upper + margin
        split = to_rational(to_fraction(obstacle.lower).limit_denominator(10**6))
        if lower < left and right < upper and self._has_pole(left, right):
            raise Undefined(self.body.expr, f"has a pole near {float(split):.6g}, so its integral diverges")
        self.splits += 1
        if not (lower < split < upper and left < split < right) or self.splits > MOST_SPLITS:
            raise Undecided(str(obstacle))
        return self.over(lower, split) + self.over(split, upper)

    def _has_pole(self, left: arb, right: arb) -> bool:
        """Whether an analytic part g changes sign, so that |g| <= C |t - t0|, and |body| >= c/g as g falls to 0."""
        body, whole, small = self.body, left.union(right), Tail(CUTS[-1], 4).term(1, (-1, 0))
        expr = body.expr.replace({node: unfolded(node, ()) for node in body.expr.outer_subterms() if node.op == "tan"})
        size = fresh_name("size", {body.name, *body.point})
        for part in expr.outer_subterms():
            everywhere, *ends = map(body.continuation(part), map(acb, (whole, left, right)))
            if everywhere.is_finite() and ends[0].real * ends[1].real < 0:
                near = Body(expr.replace({part: var(size)}), size, {**body.point, body.name: whole}, body.compute)
                with suppress(Undecided, Undefined):
                    if expand(near, small).outgrows((1, 0)):
                        return True
        return False

    def _towards(self, end: Number, start: fmpq, side: int) -> arb:
        """The integral between `start` and the `end` that lies on the given side of it."""
        if self._regular(end):
            return self._proper(arb(start), arb(end), arb(0)) * side
        bulk, reached, best = arb(0), arb(start), None
        for cut in (cut for cut in CUTS if arb(end).is_finite() or cut >= 2 * abs(start)):
            position, rest = self._beyond(Tail(cut, min(ctx.prec // 12, 24)), end, start, side)
            if not rest.is_finite() and (best is not None or cut < CUTS[-1]):
                continue  # but not at the last cut, where the bulk may yet show that the integral is undefined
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
            raise Undecided(f"found no bound on {self.body.expr} towards {arb(end).str(6, radius=False)}")
        return best

    def _beyond(self, tail: Tail, end: Number, start: fmpq, side: int) -> tuple[arb, arb]:
        """A position near the end, and the integral between the two; that is not finite unless it has a bound."""
        if arb(end).is_finite():  # t = end - step/u, with a step that is a power of 2 and stays inside the range
            step = side * fmpq(2) ** floor(to_fraction(abs(arb(end) - start).lower().log_base(2) - 1))
            position = arb(end - step / tail.start)
            place, slope = tail.term(end) + tail.term(-step, (-1, 0)), tail.term(abs(step), (-2, 0))
        else:
            position, place, slope = arb(side * tail.start), tail.term(side, (1, 0)), tail.term(1)
        with suppress(Undecided):
            function = expand(self.body, place) * Expansion.of(slope)
            if function.outgrows(DIVERGENT):
                raise Undefined(self.body.expr, "has a divergent integral")
            return position, function.powers().total(tail.integral)
        return position, arb.nan()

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
            raise Undecided(f"the quadrature of {self.body.expr} did not converge")
        return value

    def _check_bounded(self, lower: arb, upper: arb) -> None:
        """By halving, the widest pieces first."""
        pieces = [(lower, upper)]
        for left, right in pieces:
            if not self.bound(left.union(right)).is_finite():
                if left < right:
                    with suppress(Undecided):
                        self.body.at(left.union(right))  # raises Undefined if it is nowhere real
                if not right - left > 2.0**-80 * (abs(left) + (upper - lower).min(1)):
                    raise _Obstacle(left, right)
                if len(pieces) > MOST_BOXES:
                    raise Undecided(f"{self.body.expr} could not be bounded on the range of integration")
                middle = ((left + right) / 2).mid()
                pieces += [(left, middle), (middle, right)]
