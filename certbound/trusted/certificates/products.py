"""The long products in Gaffke's bound and in betting, enclosed in Arb or, many times faster, in floats.

A new certificate is tested in floats, and a saved one in Arb, but for a sum that would take Arb far longer than
reading its summary does. The floats' balls rest on IEEE 754 alone, and are so much wider that they hold Arb's.
"""

import math
from collections.abc import Iterator

import numpy as np
from flint import acb, acb_poly, arb, arb_poly

from certbound.trusted.certificates.histogram import Array, split

ROUNDOFF = 2.0**-53
# In evaluations of polynomials, beyond the nodes that any sum may have.
MOST_BALL_WORK, USUAL_NODES = 2**14, 128
_DEGREE = 24


class InBalls:
    def products(self, factors: Array, counts: Array) -> list[arb]:
        """Π factor^count down each column, for positive factors."""
        runs = [(factors[places].T.tolist(), count) for places, count in _runs(counts, _DEGREE)]
        powers = [[abs(arb_poly.from_roots(roots)(0)) ** count for roots in columns] for columns, count in runs]
        return [math.prod(column, start=arb(1)) for column in zip(*powers, strict=True)]

    def nodes(self, factors: Array, counts: Array, step: float, nodes: int) -> tuple[arb, arb, arb]:
        """With R(t) = Π (1 + it(d − 1)/d)^count over the factors d, and t = step, 2·step, ..., nodes·step:

        the real part of Σ 1/((1 + it)·R(t)), and |R| at the last two nodes.
        """
        runs = list(_runs(counts, _DEGREE))
        if (nodes - USUAL_NODES) * len(runs) > MOST_BALL_WORK:
            return InFloats().nodes(factors, counts, step, nodes)
        slopes = (([1 - 1 / arb(d) for d in factors[places].tolist()], count) for places, count in runs)
        parts = [(acb_poly(arb_poly.from_roots(roots)), count) for roots, count in slopes]
        n, total, sizes = int(counts.sum()), arb(0), []
        for node in range(1, nodes + 1):
            # 1 + it·slope = −it(x − slope) at x = i/t. Logarithms keep the balls from growing.
            it = acb(0, arb(step) * node)
            logarithm = sum((part(-1 / it).log() * count for part, count in parts), n * (-it).log())
            total += ((-logarithm).exp() / (1 + it)).real
            sizes.append(logarithm.real)
        return total, sizes[-2].exp(), sizes[-1].exp()


class InFloats(InBalls):
    """Unfolded, a product of n factors takes n − 1 inexact multiplications, however its powers are formed."""

    def products(self, factors: Array, counts: Array) -> list[arb]:
        mantissas, exponents = np.frexp(factors)
        products = [arb(1)] * factors.shape[1]
        for plane in _bit_planes(mantissas, counts):
            runs = np.multiply.reduceat(plane, np.arange(0, len(plane), 1000)).T.tolist()  # too short to underflow
            products = [math.prod(own, start=higher * higher) for own, higher in zip(runs, products, strict=True)]
        error = arb(1, 4 * ROUNDOFF * int(counts.sum()))
        return [
            own * arb((1, power)) * error for own, power in zip(products, (counts @ exponents).tolist(), strict=True)
        ]

    def nodes(self, factors: Array, counts: Array, step: float, nodes: int) -> tuple[arb, arb, arb]:
        times, values = step * np.arange(1, nodes + 1), np.ones(nodes, complex)
        length = max(1, 2**16 // nodes)
        with np.errstate(all="ignore"):  # No factor is below 1 in modulus, so what underflow loses is negligible.
            for plane in _bit_planes((factors - 1) / factors, counts):
                values *= values
                for slopes in (plane[start : start + length] for start in range(0, len(plane), length)):
                    block = np.ones((len(slopes), nodes), complex)
                    np.multiply.outer(slopes, times, out=block.imag)
                    values *= block.prod(axis=0)
            whole = values * (1 + 1j * times)
            squares, last = (own.real * own.real + own.imag * own.imag for own in (whole, values[-2:]))
        if not np.isfinite(squares).all():
            return arb.nan(), arb.nan(), arb.nan()
        # A draw takes 4 roundings in its factor and √5 in a product (Brent, Percival and Zimmermann), and a node
        # takes 1 in the sum and under 16 of its own. What is left covers the errors' products, up to 2⁴⁰ draws.
        error = 16 * ROUNDOFF * (int(counts.sum()) + nodes + 16)
        total = arb(float((whole.real / squares).sum()), error * float((1 / np.sqrt(squares)).sum()))
        return total, arb(last[0]).sqrt() * arb(1, error), arb(last[1]).sqrt() * arb(1, error)


def _runs(counts: Array, length: int) -> Iterator[tuple[Array, int]]:
    """Short lists of places that have the same count, each with that count."""
    for count, part in split(counts, {"places": np.arange(len(counts))}):
        yield from ((part["places"][start : start + length], count) for start in range(0, len(part["places"]), length))


def _bit_planes(values: Array, counts: Array) -> list[Array]:
    """For each binary digit from the highest down, the values whose counts have it: for powers by squaring."""
    return [values.compress(counts & (1 << bit), 0) for bit in reversed(range(int(counts.max()).bit_length()))]
