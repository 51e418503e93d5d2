"""Sums of independent variables. Draw i has the law mu(i), and X(i, z) is the variable that it gives."""

from certbound.bounds.general.concentration import BOUCHERON, HOEFFDING, Z, a, b, laws, mu, n, sigma, t
from certbound.bounds.general.concentration import X as single
from certbound.logic import (
    All,
    Below,
    Between,
    E,
    Fn,
    Implies,
    Indicator,
    Joint,
    Law,
    Max,
    Mean,
    Nat,
    Pr,
    Real,
    Set,
    Sum,
    Term,
    Var,
    Whp,
    call,
    exp,
    first,
    iid,
    independent,
    log,
    named,
    second,
    sqrt,
    var,
    variables,
)
from certbound.statements import Statement

X, scale = var("X", Fn(Nat, Z, Real)), var("sigma", Fn(Nat, Real))
c, d, eps, h, v = variables("c d eps h v")
m, k = variables("m k", Nat)
sample = independent(laws, n)


def deviation(laws: Term, n: Term, X: Term, s: Term) -> Term:
    return Sum(n, lambda i: X(i, s(i)) - E(laws(i), X(i)))


def within(n: Term, X: Term, low: object, high: object) -> Term:
    return Below(n, lambda i: All(lambda z=X.sort.args[1].args[0]: Between(low, X(i, z), high)))


upper_tail = Pr(sample, lambda s: deviation(laws, n, X, s) >= t)
SUB_GAUSSIAN_SUM = Statement(
    "concentration/sub-gaussian-sum",
    upper_tail <= exp(-(t**2) / (2 * Sum(n, lambda i: scale(i) ** 2))),
    (
        Below(
            n,
            lambda i: All(
                lambda lam=Real: (
                    E(laws(i), lambda z: exp(lam * (X(i, z) - E(laws(i), X(i))))) <= exp(lam**2 * scale(i) ** 2 / 2)
                )
            ),
        ),
        Sum(n, lambda i: scale(i) ** 2) > 0,
        t >= 0,
    ),
    title="Hoeffding's inequality for sub-Gaussian variables",
    source="M. J. Wainwright, High-dimensional statistics (2019)",
)

expected = named("m", "m", Sum(n, lambda i: E(laws(i), X(i))))
CHERNOFF_MULTIPLICATIVE = Statement(
    "concentration/chernoff-multiplicative",
    Pr(sample, lambda s: Sum(n, lambda i: X(i, s(i))) >= (1 + d) * expected)
    <= (exp(d) / (1 + d) ** (1 + d)) ** expected,
    (within(n, X, 0, 1), d > 0),
    title="The multiplicative Chernoff bound",
    source="M. Mitzenmacher and E. Upfal, Probability and computing (2005)",
)
CHERNOFF_LOWER_TAIL = Statement(
    "concentration/chernoff-lower-tail",
    Pr(sample, lambda s: Sum(n, lambda i: X(i, s(i))) <= (1 - d) * expected) <= exp(-(d**2) * expected / 2),
    CHERNOFF_MULTIPLICATIVE.hypotheses,
    title="The multiplicative Chernoff bound for the lower tail",
    source=CHERNOFF_MULTIPLICATIVE.source,
)


def bennett_function(u: Term) -> Term:
    return named("h", "h", (1 + u) * log(1 + u) - u, u)


BENNETT = Statement(
    "concentration/bennett",
    upper_tail <= exp(-v / b**2 * bennett_function(b * t / v)),
    (
        Below(n, lambda i: All(lambda z=Z: X(i, z) <= b)),
        Sum(n, lambda i: E(laws(i), lambda z: X(i, z) ** 2)) <= v,
        b > 0,
        v > 0,
        t > 0,
    ),
    title="Bennett's inequality",
    source="G. Bennett, Probability inequalities for the sum of independent random variables (1962)",
)
BERNSTEIN = Statement(
    "concentration/bernstein",
    upper_tail <= exp(-(t**2) / (2 * (v + b * t / 3))),
    BENNETT.hypotheses,
    title="Bernstein's inequality",
    source=BOUCHERON,
)


def moment_condition(law: Term, U: Term, h: Term) -> Term:
    return All(
        lambda k=Nat: Implies(
            k >= 2,
            E(law, lambda z: abs(U(z) - E(law, U)) ** k) <= Var(law, U) / 2 * call("factorial", k) * h ** (k - 2),
        )
    )


CRAIG_BERNSTEIN_MOMENTS = Statement(
    "concentration/craig-bernstein-moments",
    Pr(
        sample,
        lambda s: (
            deviation(laws, n, X, s) / n
            >= t / (n * eps) + n * eps * Var(sample, lambda r: Sum(n, lambda i: X(i, r(i))) / n) / (2 * (1 - c))
        ),
    )
    <= exp(-t),
    (Below(n, lambda i: moment_condition(laws(i), X(i), h)), n > 0, h > 0, eps > 0, eps * h <= c, c < 1, t > 0),
    title="The Craig-Bernstein inequality under a moment condition",
    source="C. C. Craig, On the Tchebychef inequality of Bernstein (1933)",
)

delta = var("delta")
HOEFFDING_MEAN = Statement(
    "concentration/hoeffding-mean",
    Whp(
        iid(mu, n),
        delta,
        lambda s: E(mu, single) <= Mean(n, lambda i: single(s(i))) + (b - a) * sqrt(log(1 / delta) / (2 * n)),
    ),
    (All(lambda z=Z: Between(a, single(z), b)), a < b, n > 0, delta > 0, delta <= 1),
    title="Hoeffding's inequality for a sample mean",
    source=HOEFFDING,
)

W = Set("W")
other_laws, Y = var("nu", Fn(Nat, Law(W))), var("Y", Fn(Nat, W, Real))
TWO_SAMPLE = Statement(
    "concentration/two-sample",
    Pr(
        Joint(independent(laws, m), lambda s: independent(other_laws, n)),
        lambda s: deviation(laws, m, X, first(s)) / m - deviation(other_laws, n, Y, second(s)) / n >= t,
    )
    <= exp(-2 * t**2 / ((1 / m + 1 / n) * (b - a) ** 2)),
    (within(m, X, a, b), within(n, Y, a, b), m > 0, n > 0, a < b, t >= 0),
    title="Hoeffding's inequality for two samples",
    source=HOEFFDING,
)


coin, flip = var("nu", Law(W)), var("B", Fn(W, Real))
# Averages of such sums, as AUC is, obey it too, by Jensen's inequality. Markov's inequality then bounds their tails.
BENTKUS = Statement(
    "concentration/bentkus",
    E(sample, lambda s: Max(h - Sum(n, lambda i: X(i, s(i))), 0))
    <= E(iid(coin, n), lambda s: Max(h - Sum(n, lambda i: flip(s(i))), 0)),
    (
        within(n, X, 0, 1),
        All(lambda w=W: (flip(w) * (1 - flip(w))).eq(0)),
        n * E(coin, flip) <= Sum(n, lambda i: E(laws(i), X(i))),
    ),
    title="Hoeffding's comparison with a binomial, in Bentkus's form",
    source="V. Bentkus, On Hoeffding's inequalities (2004)",
)


def block_mean(block: Term) -> Term:
    return Mean(m, lambda i: single(block(i)))


def is_median(x: Term, s: Term) -> Term:
    """At least half of the k block means are on each side of x."""
    below = Sum(k, lambda j: Indicator(block_mean(s(j)) <= x))
    above = Sum(k, lambda j: Indicator(block_mean(s(j)) >= x))
    return (below >= k / 2) & (above >= k / 2)


# The sample is k blocks of m draws.
MEDIAN_OF_MEANS = Statement(
    "concentration/median-of-means",
    Whp(
        iid(iid(mu, m), k),
        exp(-k / 8),
        lambda s: All(lambda x=Real: Implies(is_median(x, s), abs(x - E(mu, single)) <= sigma * sqrt(4 / m))),
    ),
    (Var(mu, single) <= sigma**2, sigma >= 0, m > 0),
    title="The median of means",
    source="G. Lugosi and S. Mendelson, Mean estimation and regression under heavy-tailed distributions (2019)",
)
