"""Processes: draw t has the law K(t, s), given the draws s so far, and M(t, s) is a value after t draws."""

from certbound.bounds.general.concentration import Sample, Z, b, c, n
from certbound.logic import (
    All,
    Between,
    E,
    Exists,
    Fn,
    Integrable,
    Law,
    Nat,
    Pr,
    Real,
    Run,
    Sum,
    Term,
    adapted,
    exp,
    put,
    var,
)
from certbound.statements import Statement

Process = Fn(Nat, Sample, Real)
K, M, D, low = (
    var("K", Fn(Nat, Sample, Law(Z))),
    var("M", Process),
    var("D", Fn(Nat, Sample, Z, Real)),
    var("a", Process),
)
delta, eps, v = var("delta"), var("eps"), var("v")


def supermartingale(K: Term, M: Term) -> Term:
    return All(lambda t=Nat, s=M.sort.args[1].args[0]: E(K(t, s), lambda z: M(t + 1, put(s, t, z))) <= M(t, s))


VILLE = Statement(
    "martingales/ville",
    Pr(Run(K, n), lambda s: Exists(lambda t=Nat: (t <= n) & (M(t, s) >= 1 / delta))) <= delta,
    (
        adapted(M),
        supermartingale(K, M),
        All(lambda t=Nat, s=Sample: M(t, s) >= 0),
        All(lambda s=Sample: M(0, s) <= 1),
        delta > 0,
    ),
    title="Ville's inequality",
    source="J. Ville, Étude critique de la notion de collectif (1939)",
)
# D(t, s, z) is the increment that the draw z gives at time t, after the draws s.
AZUMA = Statement(
    "martingales/azuma",
    Pr(Run(K, n), lambda s: Sum(n, lambda t: D(t, s, s(t))) >= eps) <= exp(-2 * eps**2 / Sum(n, lambda t: c(t) ** 2)),
    (
        adapted(D),
        All(lambda t=Nat, s=Sample: E(K(t, s), D(t, s)) <= 0),
        All(lambda t=Nat, s=Sample, z=Z: Between(low(t, s), D(t, s, z), low(t, s) + c(t))),
        Sum(n, lambda t: c(t) ** 2) > 0,
        eps > 0,
    ),
    title="The Azuma-Hoeffding inequality",
    source="K. Azuma, Weighted sums of certain dependent random variables (1967)",
)
FREEDMAN = Statement(
    "martingales/freedman",
    Pr(
        Run(K, n),
        lambda s: Exists(
            lambda t=Nat: (
                (t <= n)
                & (Sum(t, lambda i: D(i, s, s(i))) >= eps)
                & (Sum(t, lambda i: E(K(i, s), lambda z: D(i, s, z) ** 2)) <= v)
            )
        ),
    )
    <= exp(-(eps**2) / (2 * (v + b * eps / 3))),
    (
        adapted(K),
        adapted(D),
        All(lambda t=Nat, s=Sample: E(K(t, s), D(t, s)) <= 0),
        All(lambda t=Nat, s=Sample: Integrable(K(t, s), lambda z: D(t, s, z) ** 2)),
        All(lambda t=Nat, s=Sample, z=Z: D(t, s, z) <= b),
        b > 0,
        v > 0,
        eps > 0,
    ),
    title="Freedman's inequality",
    source="D. A. Freedman, On tail probabilities for martingales (1975)",
)
