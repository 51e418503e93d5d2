"""Sums of independent vectors: their squared norms add up, which bounds a supremum over a ball."""

from certbound.bounds.general.concentration import Sample, Z
from certbound.kernel import GeneralProof, Reasons, helper
from certbound.kernel.lemmas.laws import last_draw_at_most
from certbound.kernel.lemmas.vectors import cauchy_schwarz, mean_vector
from certbound.logic import (
    All,
    Between,
    Bool,
    Coin,
    E,
    Exists,
    Fn,
    Implies,
    Iterate,
    Law,
    Mean,
    Nat,
    Rademacher,
    Real,
    Set,
    Sign,
    Sum,
    Sup,
    Term,
    Vec,
    iid,
    independent,
    inner,
    lift,
    norm,
    put,
    sqrt,
)
from certbound.proofs.concentration.moments import Laws

H, Point = Set("H"), Vec(Set("D"))
Vectors, Running, Weights = Fn(Nat, Z, Point), Fn(Nat, Sample, Point), Fn(H, Point)


def adds_up(V: Term, x: Term) -> Term:
    """V(k, s) is the sum of the first k vectors."""
    return All(lambda k=Nat, s=Sample, v=Point: inner(v, V(k, s)).eq(Sum(k, lambda i: inner(v, x(i, s(i))))))


def centred(laws: Term, x: Term) -> Term:
    return All(lambda i=Nat, v=Point: E(laws(i), lambda z: inner(v, x(i, z))).eq(0))


def squares(laws: Term, x: Term, n: Term) -> Term:
    return Sum(n, lambda i: E(laws(i), lambda z: inner(x(i, z), x(i, z))))


def square_integrable(laws: Term, x: Term) -> Term:
    return All(lambda i=Nat: E(laws(i), lambda z: inner(x(i, z), x(i, z))) >= 0)


@helper(lambda x=Vectors: Exists(lambda V=Running: adds_up(V, x)))
def vector_sum(p: GeneralProof, x: Term) -> Reasons:
    """Vectors can be added up."""
    V = lift(lambda k=Nat, s=Sample: Iterate(0 * x(0, s(0)), lambda i, total: total + x(i, s(i)), k))

    def each(k: Term, s: Term, v: Term) -> Reasons:
        return p.induct(lambda j: inner(v, V(j, s)).eq(Sum(j, lambda i: inner(v, x(i, s(i))))))(k)

    return p.witness(Exists(lambda V=Running: adds_up(V, x)), V, by=each)


@helper(
    lambda laws=Laws, n=Nat, x=Vectors, V=Running: Implies(
        adds_up(V, x),
        centred(laws, x),
        square_integrable(laws, x),
        E(independent(laws, n), lambda s: inner(V(n, s), V(n, s))) <= squares(laws, x, n),
    )
)
def squares_add(p: GeneralProof, laws: Term, n: Term, x: Term, V: Term) -> Reasons:
    """The mean squares of independent, centred vectors add up."""
    sums, square = p.fact(adds_up(V, x)), lift(lambda k=Nat, s=Sample: inner(V(k, s), V(k, s)))

    def step(k: Term) -> Reasons:
        added = E(laws(k), lambda z: inner(x(k, z), x(k, z)))

        def expanded(s: Term, z: Term) -> Reasons:
            before, after = V(k, s), V(k + 1, put(s, k, z))
            one_more = p.have(
                All(lambda v=Point: inner(v, after).eq(inner(v, before + x(k, z)))),
                by=lambda v: [sums(k + 1, put(s, k, z), v), sums(k, s, v)],
            )
            return [one_more(v) for v in (after, before, x(k, z))]

        def given_the_past(s: Term) -> Reasons:
            p.know(uncorrelated := p.fact(centred(laws, x))(k, V(k, s)))
            grown = p.average(
                laws(k),
                lambda z: square(k + 1, put(s, k, z)).eq(inner(V(k, s) + x(k, z), V(k, s) + x(k, z))),
                by=lambda z: expanded(s, z),
            )
            return grown, uncorrelated

        tower = last_draw_at_most(lambda t, s: laws(t), k, square(k + 1), lambda s: square(k, s) + added)
        return p.use(tower, by=given_the_past)

    def base() -> Reasons:
        return p.average(independent(laws, 0), lambda s: square(0, s).eq(0), by=lambda s: sums(0, s, V(0, s)))

    return p.induct(lambda k: E(independent(laws, k), square(k)) <= squares(laws, x, k), base, step)(n)


@helper(
    lambda laws=Laws, n=Nat, x=Vectors, w=Weights, R=Real, F=Fn(Sample, H, Real): Implies(
        centred(laws, x),
        square_integrable(laws, x),
        All(lambda h=H: norm(w(h)) <= R),
        All(lambda s=Sample, h=H: F(s, h).eq(Sum(n, lambda i: inner(w(h), x(i, s(i)))))),
        E(independent(laws, n), lambda s: Sup(F(s))) <= R * sqrt(squares(laws, x, n)),
    )
)
def over_a_ball(p: GeneralProof, laws: Term, n: Term, x: Term, w: Term, R: Term, F: Term) -> Reasons:
    """The largest inner product of a ball with a sum of independent, centred vectors."""
    law, (V, sums) = independent(laws, n), p.obtain("V", vector_sum(x))
    square, length = p.use(squares_add(laws, n, x, V), by=sums), lift(lambda s=Sample: norm(V(n, s)))
    p.know(p.have(R >= 0))
    small = p.have(
        All(lambda s=Sample, h=H: abs(F(s, h)) <= R * length(s)),
        by=lambda s, h: [
            F(s, h).eq(Sum(n, lambda i: inner(w(h), x(i, s(i))))),
            sums(n, s, w(h)),
            cauchy_schwarz(w(h), V(n, s)),
        ],
    )
    p.know(small)
    jensen = p.have(
        E(law, length) ** 2 <= squares(laws, x, n),
        by=[
            square,
            p.average(law, lambda s: 2 * E(law, length) * length(s) - E(law, length) ** 2 <= inner(V(n, s), V(n, s))),
        ],
    )
    return p.calc(E(law, lambda s: Sup(F(s)))).le(R * E(law, length)).le(R * sqrt(squares(laws, x, n)), by=jensen)


@helper(
    lambda n=Nat, w=Weights, x=Fn(Nat, Point), R=Real: Implies(
        n > 0,
        All(lambda h=H: norm(w(h)) <= R),
        Rademacher(n, lambda h=H, i=Nat: inner(w(h), x(i))) <= R * sqrt(Mean(n, lambda i: norm(x(i)) ** 2) / n),
    )
)
def ball_rademacher(p: GeneralProof, n: Term, w: Term, x: Term, R: Term) -> Reasons:
    """The Rademacher complexity of a Hilbert ball."""
    coins, signed = lift(lambda i=Nat: Coin), lift(lambda i=Nat, b=Bool: Sign(b) / n * x(i))
    F = lift(lambda s=Fn(Nat, Bool), h=H: Mean(n, lambda i: Sign(s(i)) * inner(w(h), x(i))))
    same = (
        p.calc(squares(coins, signed, n))
        .eq(Sum(n, lambda i: norm(x(i)) ** 2 / n**2))
        .eq(Mean(n, lambda i: norm(x(i)) ** 2) / n)
    )
    meaning = p.unfold(Rademacher(n, lambda h=H, i=Nat: inner(w(h), x(i))))
    return meaning, p.use(over_a_ball(coins, n, signed, w, R, F)), same


def gap(mu: Term, n: Term, w: Term, x: Term) -> Term:
    return lift(lambda s=Sample, h=H: E(mu, lambda z: inner(w(h), x(z))) - Mean(n, lambda i: inner(w(h), x(s(i)))))


@helper(
    lambda mu=Law(Z), n=Nat, w=Weights, x=Fn(Z, Point), R=Real, r=Real: Implies(
        n > 0,
        All(lambda h=H: norm(w(h)) <= R),
        All(lambda z=Z: norm(x(z)) <= r),
        E(iid(mu, n), lambda s: Sup(gap(mu, n, w, x)(s))) <= R * r / sqrt(n),
    )
)
def ball_deviation(p: GeneralProof, mu: Term, n: Term, w: Term, x: Term, R: Term, r: Term) -> Reasons:
    """The mean deviation of Hilbert-space averages."""
    m, is_mean = p.obtain("m", p.use(mean_vector(mu, x)))
    p.know(is_mean)
    laws, share = lift(lambda i=Nat: mu), lift(lambda i=Nat, z=Z: 1 / n * (m - x(z)))
    p.know(p.have(R >= 0), p.have(r >= 0))
    variance = E(mu, lambda z: inner(m - x(z), m - x(z)))
    spread = p.have(
        Between(0, variance, r**2), by=[is_mean(m), variance >= 0, E(mu, lambda z: inner(x(z), x(z))) <= r**2]
    )
    return (
        p.calc(E(iid(mu, n), lambda s: Sup(gap(mu, n, w, x)(s))))
        .le(R * sqrt(squares(laws, share, n)), by=p.use(over_a_ball(laws, n, share, w, R, gap(mu, n, w, x))))
        .le(R * sqrt(r**2 / n), by=p.have(Between(0, squares(laws, share, n), r**2 / n), by=spread))
        .eq(R * r / sqrt(n))
    )
