"""Bennett's inequality: (exp(u) - 1 - u)/u**2 rises with u, so a parabola lies above exp to the left of b."""

from certbound.bounds.general.concentration import Z, b, laws, n, t
from certbound.bounds.general.independent import BENNETT, X, bennett_function, v
from certbound.kernel import Fact, GeneralProof, Reasons, helper, real_fact, theorem
from certbound.logic import All, E, Exists, Fn, Implies, Integrable, Law, Real, Sum, Term, exp, log, named
from certbound.proofs.concentration.moments import tail_of_sum

to_the_left = real_fact("u", "exp(u) - 1 - u <= u**2/2", "u <= 0")
to_the_right = real_fact("u", "exp(u) - 1 - u >= u**2/2", "u >= 0")
in_between = real_fact("q c", "exp(q*c) - 1 - q*c <= q**2*(exp(c) - 1 - c)", "0 <= q <= 1", "c >= 0")


@helper(lambda q=Real, c=Real: Implies(q <= 1, c >= 0, exp(q * c) - 1 - q * c <= q**2 * (exp(c) - 1 - c)))
def parabola(p: GeneralProof, q: Term, c: Term) -> Reasons:
    """A parabola that meets exp at 0 and at c lies above it to the left of c."""
    left = p.assuming(q < 0)
    below = left.calc(exp(q * c) - 1 - q * c).le(q**2 * c**2 / 2, by=left.use(to_the_left(q * c)))
    below = below.le(q**2 * (exp(c) - 1 - c), by=left.use(to_the_right(c)))
    return p.cases(q < 0, below, p.assuming(q >= 0).use(in_between(q, c)))


def price(rate: Term, b: Term) -> Term:
    return named("psi", r"\psi", (exp(rate * b) - 1 - rate * b) / b**2, rate)


@helper(
    lambda mu=Law(Z), X=Fn(Z, Real), b=Real, rate=Real: Implies(
        All(lambda z=Z: X(z) <= b),
        Integrable(mu, lambda z: X(z) ** 2),
        b > 0,
        rate > 0,
        E(mu, lambda z: exp(rate * X(z))) <= exp(rate * E(mu, X) + price(rate, b) * E(mu, lambda z: X(z) ** 2)),
    )
)
def bennett_moment(p: GeneralProof, mu: Term, X: Term, b: Term, rate: Term) -> Reasons:
    """The exponential moment of a variable that is bounded above."""
    exponent = rate * E(mu, X) + price(rate, b) * E(mu, lambda z: X(z) ** 2)
    return (
        p.calc(E(mu, lambda z: exp(rate * X(z))))
        .le(1 + exponent, by=lambda z: [p.use(parabola(X(z) / b, rate * b)), (X(z) / b * (rate * b)).eq(rate * X(z))])
        .le(exp(exponent))
    )


def is_best(rate: Term, b: Term, v: Term, t: Term) -> Term:
    gain = (rate * t - price(rate, b) * v).eq(v / b**2 * bennett_function(b * t / v))
    return (rate > 0) & (price(rate, b) >= 0) & gain


@helper(
    lambda b=Real, v=Real, t=Real: Implies(
        (b > 0) & (v > 0) & (t > 0), Exists(lambda rate=Real: is_best(rate, b, v, t))
    )
)
def best_bennett_rate(p: GeneralProof, b: Term, v: Term, t: Term) -> Reasons:
    """The exponent at the best rate."""
    level = log(1 + b * t / v)
    facts = p.have(exp(level / b * b).eq(1 + b * t / v)), level > 0, level <= b * t / v
    return p.witness(Exists(lambda rate=Real: is_best(rate, b, v, t)), level / b, by=facts)


@theorem(BENNETT)
def bennett(p: GeneralProof) -> Fact:
    rate, exponent = p.obtain("lam", p.use(best_bennett_rate(b, v, t)), r"\lambda")
    p.know(exponent)

    def square(i: Term) -> Term:
        return E(laws(i), lambda z: X(i, z) ** 2)

    tail = p.use(
        tail_of_sum(laws, n, lambda i, z: X(i, z) - E(laws(i), X(i)), rate, lambda i: price(rate, b) * square(i), t),
        by=lambda i: p.use(bennett_moment(laws(i), X(i), b, rate)),
    )
    cost = price(rate, b) * Sum(n, square)
    enough = p.calc(cost - rate * t).le(price(rate, b) * v - rate * t).eq(-v / b**2 * bennett_function(b * t / v))
    return p.have(BENNETT.claim, by=[tail, enough])
