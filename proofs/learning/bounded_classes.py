"""Symmetrization, contraction and maximal inequalities for bounded classes, as the rules of a proof use them."""

from certbound.bounds.general.concentration import Sample, Z
from certbound.bounds.general.learning import H, Losses, Table, bounded_columns, worst_gap
from certbound.kernel import Fact, GeneralProof, Reasons, helper
from certbound.kernel.lemmas.counting import equal_pairs, number_of_pairs, total_of_pairs, total_of_truth_values
from certbound.kernel.lemmas.rademacher import nearly_shifted
from certbound.kernel.lemmas.totals import as_average, term_below_total, total_single
from certbound.logic import (
    TRUE,
    All,
    Between,
    Bool,
    E,
    Fn,
    Implies,
    Indicator,
    Law,
    Mean,
    Nat,
    Pair,
    Rademacher,
    Real,
    Set,
    Sum,
    Term,
    Total,
    first,
    iid,
    lift,
    log,
    pair,
    second,
    sqrt,
    var,
)
from certbound.proofs.learning import symmetrization as with_envelope
from certbound.proofs.learning.contraction import comparison
from certbound.proofs.learning.finite_maximum import Twins, counts_at_most, finite_maximum, share, twins_agree
from certbound.proofs.learning.massart import massart_with_twins
from certbound.proofs.learning.moments import gaps_are_sub_gaussian, is_sub_gaussian


@helper(
    lambda mu=Law(Z), n=Nat, g=Losses, b=Real: Implies(
        n > 0,
        All(lambda h=H, z=Z: abs(g(h, z)) <= b),
        E(iid(mu, n), worst_gap(mu, n, g)) <= 2 * E(iid(mu, n), lambda s: Rademacher(n, lambda h=H, i=Nat: g(h, s(i)))),
    )
)
def symmetrization(p: GeneralProof, mu: Term, n: Term, g: Term, b: Term) -> Reasons:
    """The symmetrization inequality."""
    return p.use(with_envelope.symmetrization, mu=mu, n=n, loss=g, F=lambda z: b)


@helper(
    lambda n=Nat, f=Table, g=Table, L=Real: Implies(
        n > 0,
        L >= 0,
        bounded_columns(n, f),
        bounded_columns(n, g),
        All(lambda h=H, k=H, i=Nat: f(h, i) - f(k, i) <= L * abs(g(h, i) - g(k, i))),
        Rademacher(n, f) <= L * Rademacher(n, g),
    )
)
def contraction(p: GeneralProof, n: Term, f: Term, g: Term, L: Term) -> Reasons:
    """The contraction lemma."""
    return p.use(comparison(n, f, g, L))


def in_range(g: Term, low: Term, high: Term) -> Term:
    member, point = g.sort.args[0], g.sort.args[1].args[0]
    return All(lambda h=member, z=point: Between(low, g(h, z), high))


def radius(n: Term, low: Term, high: Term, size: Term) -> Term:
    return (high - low) * sqrt(log(size) / (2 * n))


@helper(
    lambda n=Nat, g=Table, low=Real, high=Real, twin=Twins, N=Real: Implies(
        n > 0,
        counts_at_most(twin, N),
        in_range(g, low, high),
        twins_agree(twin, g),
        Rademacher(n, g) <= radius(n, low, high, N),
    )
)
def massart_in_range(p: GeneralProof, n: Term, g: Term, low: Term, high: Term, twin: Term, N: Term) -> Reasons:
    """Massart's lemma."""
    middle, v = (low + high) / 2, (high - low) ** 2 / 4
    centred = lift(lambda h=H, i=Nat: g(h, i) - middle)
    p.know(p.have(low <= high, by=p.fact(in_range(g, low, high))(var("h", H), 0)))
    short = p.have(
        All(lambda h=H: Sum(n, lambda i: centred(h, i) ** 2) <= n * v),
        by=lambda h: p.summed(n, lambda i: centred(h, i) ** 2 <= v),
    )
    p.know(largest := p.use(massart_with_twins(n, centred, n * v, twin, N), by=short))
    return (
        p.calc(Rademacher(n, g))
        .le(Rademacher(n, centred), by=p.use(nearly_shifted(n, g, centred, lambda i: middle, lambda i: 0)))
        .le(radius(n, low, high, N), by=largest)
    )


@helper(
    lambda mu=Law(Z), n=Nat, g=Losses, low=Real, high=Real, twin=Twins, N=Real: Implies(
        n > 0,
        counts_at_most(twin, N),
        in_range(g, low, high),
        twins_agree(twin, g),
        E(iid(mu, n), worst_gap(mu, n, g)) <= radius(n, low, high, N),
    )
)
def deviation_in_range(
    p: GeneralProof, mu: Term, n: Term, g: Term, low: Term, high: Term, twin: Term, N: Term
) -> Reasons:
    """The sub-Gaussian maximal inequality."""
    gaps, v = lift(lambda h=H, s=Sample: E(mu, g(h)) - Mean(n, lambda i: g(h, s(i)))), (high - low) ** 2 / (4 * n)
    p.know(p.have(low <= high, by=p.fact(in_range(g, low, high))(var("h", H), var("z", Z))))
    tails = p.have(
        All(lambda h=H: is_sub_gaussian(iid(mu, n), gaps(h), v)),
        by=lambda h: p.use(gaps_are_sub_gaussian(mu, n, g(h), low, high)),
    )
    same = p.have(twins_agree(twin, gaps), by=lambda h: p.equal(g(twin(h)), g(h)))
    p.know(largest := p.use(finite_maximum(iid(mu, n), gaps, v, twin, N), by=[tails, same]))
    return largest


# A corner is a sign and an axis.
D = Set("D")
Corner = Pair(Bool, D)
Corners = Pair(Corner, Corner)
itself, turned = lift(lambda c=Corner: c), lift(lambda q=Corners: pair(second(q), first(q)))
axis, corner = var("a", D), var("c", Corner)


def has_axes(N: Term) -> Term:
    return Total(lambda a=D: 1) <= N


def is_symmetric(g: Term) -> Term:
    return All(lambda c=Corner, d=Corner, z=g.sort.args[1].args[0]: g(pair(c, d), z).eq(g(pair(d, c), z)))


@helper(lambda N=Real: Implies(has_axes(N), counts_at_most(itself, 2 * N)))
def count_corners(p: GeneralProof, N: Term) -> Reasons:
    """There are two corners for each axis."""
    p.know(signs := p.use(total_of_truth_values(lambda b: 1)))
    p.know(pairs := p.use(number_of_pairs(TRUE, axis)))
    return signs, pairs


@helper(lambda N=Real: Implies(has_axes(N), counts_at_most(turned, N * (2 * N + 1))))
def count_corner_pairs(p: GeneralProof, N: Term) -> Reasons:
    """The number of unordered pairs of corners."""
    p.know(corners := p.use(count_corners(N)))
    p.know(pairs := p.use(number_of_pairs(corner, corner)), p.use(as_average(lambda c=Corner: 1)))
    alike = lift(lambda q=Corners: Indicator(second(q).eq(first(q))))
    rows = p.totalled(
        lambda c=Corner: Total(lambda d=Corner: alike(pair(c, d))).eq(1),
        by=lambda c: p.use(total_single(lambda d=Corner: 1, c)),
    )
    shares = p.totalled(
        lambda q=Corners: share(turned, q) <= (1 + alike(q)) / 2, by=lambda q: equal_pairs(turned(q), q)
    )
    return (
        corners,
        pairs,
        rows,
        shares,
        p.use(total_of_pairs(alike)),
        p.use(term_below_total(lambda c=Corner: 1, corner)),
    )


def turned_agree(p: GeneralProof, g: Term) -> Fact:
    return p.have(twins_agree(turned, g), by=lambda q, z: p.fact(is_symmetric(g))(first(q), second(q), z))


@helper(
    lambda n=Nat, g=Fn(Corner, Nat, Real), low=Real, high=Real, N=Real: Implies(
        n > 0, has_axes(N), in_range(g, low, high), Rademacher(n, g) <= radius(n, low, high, 2 * N)
    )
)
def massart_corners(p: GeneralProof, n: Term, g: Term, low: Term, high: Term, N: Term) -> Reasons:
    """Massart's lemma."""
    p.know(p.use(count_corners(N)))
    return p.use(massart_in_range(n, g, low, high, itself, 2 * N))


@helper(
    lambda n=Nat, g=Fn(Corners, Nat, Real), low=Real, high=Real, N=Real: Implies(
        n > 0,
        has_axes(N),
        in_range(g, low, high),
        is_symmetric(g),
        Rademacher(n, g) <= radius(n, low, high, N * (2 * N + 1)),
    )
)
def massart_corner_pairs(p: GeneralProof, n: Term, g: Term, low: Term, high: Term, N: Term) -> Reasons:
    """Massart's lemma."""
    p.know(p.use(count_corner_pairs(N)))
    return p.use(massart_in_range(n, g, low, high, turned, N * (2 * N + 1)), by=turned_agree(p, g))


@helper(
    lambda mu=Law(Z), n=Nat, g=Fn(Corner, Z, Real), low=Real, high=Real, N=Real: Implies(
        n > 0, has_axes(N), in_range(g, low, high), E(iid(mu, n), worst_gap(mu, n, g)) <= radius(n, low, high, 2 * N)
    )
)
def deviation_corners(p: GeneralProof, mu: Term, n: Term, g: Term, low: Term, high: Term, N: Term) -> Reasons:
    """The sub-Gaussian maximal inequality."""
    p.know(p.use(count_corners(N)))
    return p.use(deviation_in_range(mu, n, g, low, high, itself, 2 * N))


@helper(
    lambda mu=Law(Z), n=Nat, g=Fn(Corners, Z, Real), low=Real, high=Real, N=Real: Implies(
        n > 0,
        has_axes(N),
        in_range(g, low, high),
        is_symmetric(g),
        E(iid(mu, n), worst_gap(mu, n, g)) <= radius(n, low, high, N * (2 * N + 1)),
    )
)
def deviation_corner_pairs(p: GeneralProof, mu: Term, n: Term, g: Term, low: Term, high: Term, N: Term) -> Reasons:
    """The sub-Gaussian maximal inequality."""
    p.know(p.use(count_corner_pairs(N)))
    return p.use(deviation_in_range(mu, n, g, low, high, turned, N * (2 * N + 1)), by=turned_agree(p, g))
