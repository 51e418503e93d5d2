"""Series and long finite sums: terms one by one up to a cut, and Hurwitz's zeta function or an integral beyond it."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import factorial

from flint import arb, ctx, fmpq

from certbound.trusted.formulas.expr import var
from certbound.trusted.formulas.numbers import Undecided, Undefined, precision, to_rational
from certbound.trusted.formulas.quadrature.asymptotics import expand
from certbound.trusted.formulas.quadrature.body import Body
from certbound.trusted.formulas.quadrature.powers import CONSTANT, DIVERGENT, UNIT, Exponent, Tail, taylor

CUTS = (2**5, 2**8, 2**11, 2**14, 2**17)
GUARD_BITS = 24
ROUGH_BITS = 48  # a value with fewer is not worth the longer cuts
AFFORDABLE = 2**14  # terms worth adding merely to tighten an enclosure


def enclose_sum(body: Body, first: int | None, last: int | None) -> arb:
    """None is an infinite limit. Raises Undefined for a divergent series or an undefined term."""
    with precision(ctx.prec + GUARD_BITS):
        if first is not None:
            return _add_up(body, first, last)
        mirrored = replace(body, expr=body.expr.subs({body.name: -var(body.name)}))
        return _add_up(mirrored, 1, None) + _add_up(body, 0, None) if last is None else _add_up(mirrored, -last, None)


def _add_up(body: Body, first: int, last: int | None) -> arb:
    head, reached, best = arb(0), first, None
    for length in CUTS if ctx.prec - GUARD_BITS >= ROUGH_BITS else CUTS[:3]:
        cut = max(first, 0) + length
        if last is not None and last < 2 * cut - first:
            cut = last + 1
        if cut - first > (2 * CUTS[-1] if best is None else 4 * AFFORDABLE if last else AFFORDABLE):
            break
        head, reached = head + sum(body.at(fmpq(index)) for index in range(reached, cut)), cut
        if cut - 1 == last:
            return head
        with suppress(Undecided):
            if (rest := _rest(body, cut, last)).is_finite():
                best = head + rest
                if rest.rad() <= abs(best).upper() * 2 ** arb(GUARD_BITS - ctx.prec) + head.rad():
                    break
    if best is None:
        raise Undecided(f"found no bound on the far terms of the sum of {body.expr}")
    return best


def _rest(body: Body, cut: int, last: int | None, stride: int = 1) -> arb:
    """The terms from `cut` on, in groups of `stride`. Terms that alternate in sign are expanded in pairs."""
    tail = Tail(cut // stride, min(ctx.prec // 8, 32), whole=True)
    try:
        term, *others = (expand(body, tail.term(stride, (1, 0)) + tail.term(cut % stride + i)) for i in range(stride))
    except Undecided:
        if stride == 1 and any(node.op == "pow" and body.name in node.args[1].free for node in body.expr.subterms()):
            return _rest(body, cut, last, stride=2)
        raise
    group = sum(others, term)
    if last is not None:
        groups, odd = divmod(last + 1 - cut, stride)
        return group.powers().total(partial(_monomial_sum, tail, tail.start + groups)) + (odd and body.at(fmpq(last)))
    if term.outgrows(CONSTANT) or group.outgrows(DIVERGENT):
        raise Undefined(body.expr, "are the terms of a divergent series")
    if term.factor.terms and term.powers().top >= CONSTANT:
        raise Undecided("the terms are not known to tend to 0")
    return group.powers().total(partial(_monomial_sum, tail, None))


def _monomial_sum(tail: Tail, stop: int | None, p: Exponent, q: Exponent) -> arb:
    """The sum of u^p log(u)^q over start <= u < stop."""

    def zeta(start: int) -> arb:  # its pole cancels from a difference, so there it is left out
        series = taylor(lambda s: s.zeta(arb(start), deflate=stop is not None), arb(-to_rational(p)), int(q))
        return arb(series[-1]) * factorial(int(q)) * (-1) ** int(q)

    if q in range(8) and -256 < p < 256 and (stop is not None or p < -1):
        return zeta(tail.start) - (0 if stop is None else zeta(stop))
    if not to_rational(p) * tail.log_start + to_rational(q) < fmpq(0):
        raise Undecided("the integral test needs falling terms")
    whole = tail.integral(p, q) + UNIT * tail.peak(p, q)
    return whole if stop is None else whole - _monomial_sum(replace(tail, start=stop), None, p, q)
