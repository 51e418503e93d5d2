"""Hoeffding's inequality given the inputs. The rate may depend on all the inputs, since no noise is known from them."""

from certbound.kernel import GeneralProof, Reasons, helper
from certbound.kernel.lemmas.laws import joint, last_draw, swapped
from certbound.kernel.lemmas.sums import mean_as_sum, term_below_sum
from certbound.logic import (
    All,
    Between,
    E,
    Fn,
    Implies,
    Joint,
    Law,
    Mean,
    Nat,
    Pair,
    Real,
    Set,
    Sum,
    Term,
    Whp,
    exp,
    first,
    iid,
    lift,
    log,
    pair,
    put,
    second,
    sqrt,
)
from certbound.proofs.concentration.hoeffding_lemma import hoeffding_lemma
from certbound.proofs.concentration.markov import chernoff

X, U = Set("X"), Set("U")
Rows, Inputs = Fn(Nat, Pair(X, U)), Fn(Nat, X)
Rate, Exponent = Fn(Inputs, Real), Fn(Real, X, U, Real)


def inputs(s: Term) -> Term:
    return lift(lambda i=Nat: first(s(i)))


def growth(D: Term, rate: Term, n: Term) -> Term:
    return lift(lambda s=Rows: exp(Sum(n, lambda i: D(rate(inputs(s)), first(s(i)), second(s(i))))))


@helper(
    lambda P=Law(X), Q=Fn(X, Law(U)), n=Nat, D=Exponent, top=Real, rate=Rate: Implies(
        All(lambda r=Real, x=X, u=U: D(r, x, u) <= top),
        All(lambda r=Real, x=X: E(Q(x), lambda u: exp(D(r, x, u))) <= 1),
        E(iid(Joint(P, Q), n), growth(D, rate, n)) <= 1,
    )
)
def given_the_inputs(p: GeneralProof, P: Term, Q: Term, n: Term, D: Term, top: Term, rate: Term) -> Reasons:
    """Exponential moments multiply, given the inputs."""
    row = Joint(P, Q)

    def claim(k: Term) -> Term:
        return All(lambda f=Rate: E(iid(row, k), growth(D, f, k)) <= 1)

    def step(k: Term, f: Term) -> Reasons:
        law, whole = iid(row, k), growth(D, f, k + 1)
        earlier = lift(lambda x=X: growth(D, lift(lambda r=Inputs: f(put(r, k, x))), k))

        def without_noise(s: Term, x: Term) -> Reasons:
            r = f(put(inputs(s), k, x))

            def split(u: Term) -> Reasons:
                after = put(s, k, pair(x, u))
                same = p.have(f(inputs(after)).eq(r), by=inputs(after).eq(put(inputs(s), k, x)))
                rows = p.have(
                    Sum(k, lambda i: D(f(inputs(after)), first(after(i)), second(after(i)))).eq(
                        Sum(k, lambda i: D(r, first(s(i)), second(s(i))))
                    ),
                    by=[same, lambda i: after(i).eq(s(i))],
                )
                return p.have(whole(after).eq(earlier(x, s) * exp(D(r, x, u))), by=[same, rows])

            return (
                p.calc(E(Q(x), lambda u: whole(put(s, k, pair(x, u)))))
                .eq(earlier(x, s) * E(Q(x), lambda u: exp(D(r, x, u))), by=split)
                .le(earlier(x, s))
            )

        return (
            p.calc(E(iid(row, k + 1), whole))
            .eq(
                E(law, lambda s: E(row, lambda z: whole(put(s, k, z)))), by=p.use(last_draw(lambda t, s: row, k, whole))
            )
            .eq(
                E(law, lambda s: E(P, lambda x: E(Q(x), lambda u: whole(put(s, k, pair(x, u)))))),
                by=lambda s: p.use(joint(P, Q, lambda z: whole(put(s, k, z)))),
            )
            .le(E(law, lambda s: E(P, lambda x: earlier(x, s))), by=without_noise)
            .eq(E(P, lambda x: E(law, earlier(x))), by=p.use(swapped(P, law, earlier)))
            .le(1, by=lambda x: p.fact(claim(k))(lambda r=Inputs: f(put(r, k, x))))
        )

    return p.induct(claim, step=step)(n, rate)


def is_close(Q: Term, n: Term, Y: Term, a: Term, b: Term, delta: Term, s: Term) -> Term:
    gap = Mean(n, lambda i: E(Q(first(s(i))), Y(first(s(i))))) - Mean(n, lambda i: Y(first(s(i)), second(s(i))))
    return gap <= sqrt(Mean(n, lambda i: (b(first(s(i))) - a(first(s(i)))) ** 2)) * sqrt(log(1 / delta) / (2 * n))


@helper(
    lambda gap=Real, v=Real, level=Real, n=Real: Implies(
        (v > 0) & (level > 0) & (n > 0),
        sqrt(8 * level / (n * v)) * n * gap - sqrt(8 * level / (n * v)) ** 2 * n * v / 8 < level,
        gap <= sqrt(v) * sqrt(level / (2 * n)),
    )
)
def solved(p: GeneralProof, gap: Term, v: Term, level: Term, n: Term) -> Reasons:
    """The bound at the best rate."""
    rate = sqrt(8 * level / (n * v))
    return p.have((rate * n * sqrt(v) * sqrt(level / (2 * n))).eq(2 * level)), (rate**2 * n * v / 8).eq(level), rate > 0


@helper(
    lambda P=Law(X), Q=Fn(X, Law(U)), n=Nat, Y=Fn(X, U, Real), a=Fn(X, Real), b=Fn(X, Real), delta=Real: Implies(
        n >= 1,
        All(lambda x=X, u=U: Between(a(x), Y(x, u), b(x))),
        delta > 0,
        delta < 1,
        Whp(iid(Joint(P, Q), n), delta, lambda s: is_close(Q, n, Y, a, b, delta, s)),
    )
)
def unequal_ranges(p: GeneralProof, P: Term, Q: Term, n: Term, Y: Term, a: Term, b: Term, delta: Term) -> Reasons:
    """Hoeffding's inequality for unequal ranges, given the inputs."""
    law, level = iid(Joint(P, Q), n), log(1 / delta)
    d, width = lift(lambda x=X, u=U: E(Q(x), Y(x)) - Y(x, u)), lift(lambda x=X: b(x) - a(x))
    D = lift(lambda r=Real, x=X, u=U: r * d(x, u) - r**2 * width(x) ** 2 / 8)
    spread = lift(lambda r=Inputs: Mean(n, lambda i: width(r(i)) ** 2))
    rate = lift(lambda r=Inputs: sqrt(8 * level / (n * spread(r))))
    small = p.have(
        All(lambda x=X, u=U: abs(d(x, u)) <= width(x)), by=lambda x, u: [E(Q(x), Y(x)) <= b(x), E(Q(x), Y(x)) >= a(x)]
    )
    capped = p.have(All(lambda r=Real, x=X, u=U: D(r, x, u) <= 2), by=lambda r, x, u: small(x, u))
    fair = p.have(
        All(lambda r=Real, x=X: E(Q(x), lambda u: exp(D(r, x, u))) <= 1),
        by=lambda r, x: p.use(hoeffding_lemma, mu=Q(x), X=Y(x), a=a(x), b=b(x), lam=-r),
    )
    moment = p.use(given_the_inputs(P, Q, n, D, 2, rate), by=[capped, fair])
    exponent = lift(lambda s=Rows: Sum(n, lambda i: D(rate(inputs(s)), first(s(i)), second(s(i)))))
    tail = p.use(chernoff(law, exponent, 1, 0, level), by=moment)

    def on_the_event(s: Term) -> Reasons:
        gap, v = Mean(n, lambda i: d(first(s(i)), second(s(i)))), spread(inputs(s))

        def flat(i: Term) -> Reasons:
            zero = p.have(
                width(first(s(i))) ** 2 <= Sum(n, lambda j: width(first(s(j))) ** 2),
                by=p.use(term_below_sum(n, lambda j: width(first(s(j))) ** 2, i)),
            )
            return zero, small(first(s(i)), second(s(i))), Sum(n, lambda j: width(first(s(j))) ** 2).eq(n * v)

        means = (
            mean_as_sum(n, lambda i: d(first(s(i)), second(s(i)))),
            mean_as_sum(n, lambda i: width(first(s(i))) ** 2),
        )
        r = rate(inputs(s))
        low = p.have(Implies(v > 0, r * n * gap - r**2 * n * v / 8 < level), by=[tail(s), means])
        return low, solved(gap, v, level, n), p.have(Implies(v <= 0, gap <= 0), by=flat), v >= 0, level > 0

    return p.have(Whp(law, delta, lambda s: is_close(Q, n, Y, a, b, delta, s)), by=on_the_event)
