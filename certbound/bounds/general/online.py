"""Online learning: rounds t = 0, ..., n - 1, and the regret against one choice that is kept throughout."""

from certbound.bounds.general.concentration import Sample, Z, mu, n
from certbound.bounds.general.martingales import delta
from certbound.logic import (
    All,
    Below,
    Between,
    Bool,
    E,
    Fn,
    Implies,
    Iterate,
    Mean,
    Nat,
    Real,
    Set,
    Sum,
    Term,
    Vec,
    Whp,
    adapted,
    exp,
    iid,
    inner,
    log,
    named,
    norm,
    sqrt,
    var,
    variables,
)
from certbound.statements import Statement

Point, H = Vec(Set("D")), Set("H")
eta, D, G, M = variables("eta D G M")
w, g = variables("w g", Fn(Nat, Point))
u, f, inside = var("u", Point), var("f", Fn(Nat, Point, Real)), var("C", Fn(Point, Bool))


def convex(inside: Term) -> Term:
    point = inside.sort.args[0]
    return All(
        lambda x=point, y=point, q=Real: Implies(inside(x), inside(y), Between(0, q, 1), inside(x + q * (y - x)))
    )


def is_projection(inside: Term, y: Term, nearest: Term) -> Term:
    return inside(nearest) & All(lambda x=y.sort: Implies(inside(x), norm(nearest - y) <= norm(x - y)))


# g(t) is a subgradient of f(t) at w(t). With eta = D/(G sqrt(n)) the bound is D G sqrt(n).
GRADIENT_DESCENT = Statement(
    "online/gradient-descent",
    Sum(n, lambda t: f(t, w(t)) - f(t, u)) <= D**2 / (2 * eta) + eta * G**2 * n / 2,
    (
        convex(inside),
        Below(n, lambda t: is_projection(inside, w(t) - eta * g(t), w(t + 1))),
        Below(n, lambda t: All(lambda x=Point: Implies(inside(x), f(t, w(t)) + inner(g(t), x - w(t)) <= f(t, x)))),
        Below(n, lambda t: norm(g(t)) <= G),
        inside(u),
        norm(w(0) - u) <= D,
        eta > 0,
    ),
    title="The regret of projected gradient descent",
    source="M. Zinkevich, Online convex programming and generalized infinitesimal gradient ascent (2003)",
)

N, j = variables("N j", Nat)
cost = var("loss", Fn(Nat, Nat, Real))


def weight(t: Term, i: Term) -> Term:
    return named("w", "w", exp(-eta * Sum(t, lambda r: cost(r, i))), t, i)


def mixed_cost(t: Term) -> Term:
    return Sum(N, lambda i: weight(t, i) * cost(t, i)) / Sum(N, lambda i: weight(t, i))


# With eta = sqrt(8 log(N)/n) the regret is at most sqrt(n log(N)/2).
HEDGE = Statement(
    "online/hedge",
    Sum(n, mixed_cost) <= Sum(n, lambda t: cost(t, j)) + log(N) / eta + eta * n / 8,
    (All(lambda t=Nat, i=Nat: Between(0, cost(t, i), 1)), j < N, eta > 0),
    title="The regret of exponential weights",
    source="N. Cesa-Bianchi and G. Lugosi, Prediction, learning, and games (2006)",
)

loss, learner, rival = var("loss", Fn(H, Z, Real)), var("h", Fn(Nat, Sample, H)), var("u", H)
CESA_BIANCHI = (
    "N. Cesa-Bianchi, A. Conconi and C. Gentile, On the generalization ability of on-line learning algorithms (2004)"
)
SIZES = (M > 0, n > 0, delta > 0, delta < 1)
slack = M * sqrt(2 * log(1 / delta) / n)


def regret(loss: Term, learner: Term, rival: Term, s: Term) -> Term:
    return Sum(n, lambda t: loss(learner(t, s), s(t)) - loss(rival, s(t)))


# The left side is the risk of one of the n predictors, taken at random.
ONLINE_TO_BATCH = Statement(
    "online/online-to-batch",
    Whp(
        iid(mu, n),
        delta,
        lambda s: (
            Mean(n, lambda t: E(mu, loss(learner(t, s))))
            <= E(mu, loss(rival)) + regret(loss, learner, rival, s) / n + slack
        ),
    ),
    (
        adapted(learner),
        All(lambda t=Nat, s=Sample, z=Z: Between(0, loss(learner(t, s), z), M)),
        All(lambda z=Z: Between(0, loss(rival, z), M)),
        *SIZES,
    ),
    title="The online-to-batch conversion",
    source=CESA_BIANCHI,
)

convex_loss, iterate = var("loss", Fn(Point, Z, Real)), var("w", Fn(Nat, Sample, Point))


def average(k: Term, s: Term) -> Term:
    """The mean of the first k iterates."""
    running = Iterate(iterate(0, s), lambda t, mean: mean + 1 / (t + 1) * (iterate(t, s) - mean), k)
    return named("average", r"\bar w", running, k, s)


def below_chord(x: Term, y: Term, q: Term, z: Term) -> Term:
    chord = (1 - q) * convex_loss(x, z) + q * convex_loss(y, z)
    return Implies(inside(x), inside(y), Between(0, q, 1), convex_loss(x + q * (y - x), z) <= chord)


CONVEX_LOSS = All(lambda x=Point, y=Point, q=Real, z=Z: below_chord(x, y, q, z))
ONLINE_TO_BATCH_CONVEX = Statement(
    "online/online-to-batch-convex",
    Whp(
        iid(mu, n),
        delta,
        lambda s: (
            E(mu, convex_loss(average(n, s))) <= E(mu, convex_loss(u)) + regret(convex_loss, iterate, u, s) / n + slack
        ),
    ),
    (
        convex(inside),
        CONVEX_LOSS,
        All(lambda x=Point, z=Z: Implies(inside(x), Between(0, convex_loss(x, z), M))),
        adapted(iterate),
        All(lambda t=Nat, s=Sample: inside(iterate(t, s))),
        inside(u),
        *SIZES,
    ),
    title="The online-to-batch conversion for a convex loss",
    source=CESA_BIANCHI,
)
