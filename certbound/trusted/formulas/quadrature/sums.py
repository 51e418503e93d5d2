"""Series and long finite sums: terms one by one up to a cut, and Hurwitz's zeta function or an integral beyond it."""

from __future__ import annotations

from contextlib import suppress
from math import factorial

from flint import arb, ctx, fmpq

from certbound.trusted.formulas.expr import Expr, oo, var
from certbound.trusted.formulas.functions import Number
from certbound.trusted.formulas.numbers import Undecided, Undefined, precision, to_rational
from certbound.trusted.formulas.quadrature.asymptotics import Expansion, expand
from certbound.trusted.formulas.quadrature.integrals import tail_integral
from certbound.trusted.formulas.quadrature.powers import CONSTANT, DIVERGENT, UNIT, Exponent, Powers, Tail, taylor
from certbound.trusted.formulas.quadrature.scope import Scope

CUTS = (2**5, 2**8, 2**11, 2**14, 2**17)
GUARD_BITS = 24
AFFORDABLE = 2**14  # terms worth adding merely to tighten an enclosure


def enclose_sum(expr: Expr, scope: Scope) -> arb:
    """A ball that holds the value of a Sum node. Raises Undefined for a divergent series or an undefined term."""
    body, lower, upper = expr.args
    with precision(ctx.prec + GUARD_BITS):
        if lower is -oo:
            last = -1 if upper is oo else _index(upper, scope)
            left = _add_up(body.subs({scope.name: -var(scope.name)}), -last, None, scope)
            return left + _add_up(body, 0, None, scope) if upper is oo else left
        return _add_up(body, _index(lower, scope), None if upper is oo else _index(upper, scope), scope)


def _index(limit: Expr, scope: Scope) -> int:
    whole = scope.value(limit)
    if not (isinstance(whole, fmpq) and whole.q == 1):
        raise Undecided(f"the limit {limit} of a sum is not known to be an integer")
    return int(whole.p)


def _add_up(body: Expr, first: int, last: int | None, scope: Scope) -> arb:
    if last is not None and last < first - 1:
        raise Undecided("the upper limit of a sum is below its lower limit")
    head, reached, best = arb(0), first, None
    for length in CUTS:
        cut = max(first, 0) + length
        if last is not None and last < 2 * cut - first:
            cut = last + 1
        if cut - first > (2 * CUTS[-1] if best is None else 4 * AFFORDABLE if last else AFFORDABLE):
            break
        head += sum((scope.value(body, fmpq(index)) for index in range(reached, cut)), arb(0))
        reached = cut
        if cut - 1 == last:
            return head
        with suppress(Undecided):
            rest = _rest(body, cut, last, scope)
            if rest.is_finite():
                best = head + rest
                if rest.rad() <= abs(best).upper() * 2 ** arb(GUARD_BITS - ctx.prec) + head.rad():
                    break
    if best is None:
        raise Undecided(f"found no bound on the far terms of the sum of {body}")
    return best


def _rest(body: Expr, cut: int, last: int | None, scope: Scope) -> arb:
    """The terms from `cut` on. If a power may alternate in sign, they are taken in pairs."""
    signed = any(node.op == "pow" and scope.name in node.args[1].free for node in body.subterms())
    for stride in (1, 2) if signed else (1,):
        tail = Tail(cut // stride, min(ctx.prec // 8, 32), whole=True)
        offsets = range(cut % stride, cut % stride + stride)
        try:
            terms = [expand(body, scope, tail.term(stride, (1, 0)) + tail.term(shift)) for shift in offsets]
        except Undecided:
            continue
        group = sum(terms[1:], terms[0])
        if last is None:
            _check_convergence(terms[0], group, body)
            return _power_sum(group.powers(), None)
        groups, odd = divmod(last + 1 - cut, stride)
        unpaired = scope.value(body, fmpq(last)) if odd else 0
        return _power_sum(group.powers(), tail.start + groups) + unpaired
    raise Undecided("the terms have no expansion")


def _check_convergence(term: Expansion, group: Expansion, body: Expr) -> None:
    if term.outgrows(CONSTANT) or group.outgrows(DIVERGENT):
        raise Undefined(body, "are the terms of a divergent series")
    if term.factor.terms and term.powers().top >= CONSTANT:
        raise Undecided("the terms are not known to tend to 0")


def _power_sum(function: Powers, stop: int | None) -> arb:
    """The sum over start <= u < stop. Monomials are positive, so a ball coefficient can be taken outside."""
    return sum((c * _monomial_sum(p, q, function.tail, stop) for (p, q), c in function.terms.items()), arb(0))


def _monomial_sum(p: Exponent, q: Exponent, tail: Tail, stop: int | None) -> arb:
    if stop is None and (p, q) >= DIVERGENT:
        raise Undecided("the bound on the terms is not summable")
    if isinstance(q, int) and 0 <= q < 8 and -256 < p < 256:

        def zeta(start: int) -> Number:  # its pole cancels from a difference, so there it is left out
            series = taylor(lambda s: s.zeta(arb(start), deflate=stop is not None), arb(-to_rational(p)), q)
            return series[-1] * factorial(q) * (-1) ** q

        return arb(zeta(tail.start) - (0 if stop is None else zeta(stop)))
    if (p, q) >= DIVERGENT or not to_rational(p) * tail.log_start + to_rational(q) < fmpq(0):
        raise Undecided("the integral test needs falling, summable terms")
    whole = tail_integral(p, q, tail) + UNIT * tail.peak(p, q)
    return whole if stop is None else whole - _monomial_sum(p, q, Tail(stop, tail.order), None)
