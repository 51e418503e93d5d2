"""The long products in Gaffke's bound and in betting, enclosed in two ways.

A saved certificate is checked in Arb throughout. A new one takes its products from NumPy, which is many times faster,
with the bound that IEEE 754 gives on their error. Those balls hold Arb's, so what passes there passes again.
Only a sum that would take Arb far longer than reading its summary does is left to NumPy when it is checked.
"""

import math
from collections.abc import Iterator

import numpy as np
from flint import acb, acb_poly, arb, arb_poly, ctx

from certbound.trusted.certificates.histogram import Array

ROUNDOFF = 2.0**-53
# In polynomials evaluated at 128 bits, beyond the nodes that any sum may have.
MOST_BALL_WORK, USUAL_NODES = 2**14, 128


class InBalls:
    def product(self, factors: Array, counts: Array) -> arb:
        """Π factor^count, for positive factors."""
        return math.prod((abs(part(0)) ** count for part, count in _polynomials(factors, counts)), start=arb(1))

    def nodes(self, factors: Array, counts: Array, step: float, nodes: int) -> tuple[arb, arb, arb]:
        """With R(t) = Π (1 − it(1 − d)/d)^count over the factors d, and t = step, 2·step, ..., nodes·step:

        the real part of Σ 1/((1 + it)·R(t)), and |R| at the last two nodes.
        """
        parts = [(acb_poly(part), count) for part, count in _polynomials(factors, counts)]
        if (nodes * (ctx.prec / 128) ** 1.5 - USUAL_NODES) * len(parts) > MOST_BALL_WORK:
            return InFloats().nodes(factors, counts, step, nodes)
        scale, n, total, sizes = self.product(factors, counts).log(), int(counts.sum()), arb(0), []
        for node in range(1, nodes + 1):
            # 1 − it(1 − d)/d = −(1 + it)(x − d)/d at x = it/(1 + it). Logarithms keep the balls from growing.
            s = acb(1, arb(step) * node)
            x = (s - 1) / s
            logarithm = sum((part(x).log() * count for part, count in parts), n * (-s).log() - scale)
            total += ((-logarithm).exp() / s).real
            sizes.append(logarithm.real)
        return total, sizes[-2].exp(), sizes[-1].exp()


class InFloats(InBalls):
    def product(self, factors: Array, counts: Array) -> arb:
        mantissas, exponents = np.frexp(factors)
        product = arb(1)
        for plane in _bit_planes(mantissas, counts):
            runs = np.multiply.reduceat(plane, np.arange(0, len(plane), 1000))  # too short to underflow
            product = math.prod(runs.tolist(), start=product * product)
        return product * arb((1, int(exponents @ counts))) * arb(1, 4 * ROUNDOFF * int(counts.sum()))

    def nodes(self, factors: Array, counts: Array, step: float, nodes: int) -> tuple[arb, arb, arb]:
        times, products = step * np.arange(1, nodes + 1), np.ones(nodes, complex)
        with np.errstate(all="ignore"):  # No factor is below 1 in modulus, and an overflow leaves no finite ball.
            for slopes, powers in _runs((factors - 1) / factors, counts, max(1, 2**17 // nodes)):
                block = np.ones((nodes, len(slopes)), complex)
                np.multiply.outer(times, slopes, out=block.imag)
                starts = np.flatnonzero(np.append(True, powers[1:] != powers[:-1]))
                part = np.ones(nodes, complex)
                for plane in _bit_planes(np.multiply.reduceat(block, starts, axis=1).T, powers[starts]):
                    part = part * part * plane.prod(axis=0)
                products *= part
            terms, sizes = 1 / (products * (1 + 1j * times)), np.abs(products[-2:]).tolist()
        # For each draw, four roundings in its factor, √5 in each of up to four products, and one for a term of the sum.
        error = 16 * ROUNDOFF * (int(counts.sum()) + nodes + 16)
        total = arb(float(terms.real.sum())) + arb(0, error) * float(np.abs(terms).sum())
        return total, sizes[0] * arb(1, error), sizes[1] * arb(1, error)


def _polynomials(roots: Array, counts: Array) -> Iterator[tuple[arb_poly, int]]:
    """Π (x − root) for short runs of the roots that have the same count, each with that count."""
    order = np.argsort(counts, kind="stable")
    for places in np.split(order, np.flatnonzero(np.diff(counts[order])) + 1):
        for start in range(0, len(places), 24):
            yield arb_poly.from_roots(roots[places[start : start + 24]].tolist()), int(counts[places[0]])


def _runs(values: Array, counts: Array, length: int) -> Iterator[tuple[Array, Array]]:
    order = np.argsort(counts)
    for start in range(0, len(order), length):
        yield values[order[start : start + length]], counts[order[start : start + length]]


def _bit_planes(values: Array, counts: Array) -> list[Array]:
    """For each binary digit from the highest down, the values whose counts have it: for powers by squaring."""
    return [values[(counts >> bit) & 1 == 1] for bit in reversed(range(int(counts.max()).bit_length()))]
