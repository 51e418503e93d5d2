"""A martingale with steps in [-1, 1] stays below a line at all times at once."""

from certbound.kernel import bundled, theorem
from certbound.logic import All, Below, Between, E, Fn, Law, Nat, Real, Run, Set, Sum, Whp, adapted, log, var, variables
from certbound.proofs.martingales.products import never_reaches
from certbound.statements import Statement

Z = Set("Z")
Past = Fn(Nat, Z)
K, D = var("K", Fn(Nat, Past, Law(Z))), var("D", Fn(Nat, Past, Z, Real))
n, (lam, delta) = var("n", Nat), variables("lam delta")


def below_line(t, s):
    return Sum(t, lambda i: D(i, s, s(i))) < lam * t / 2 + log(1 / delta) / lam


LINE = Statement(
    "line",
    Whp(Run(K, n), delta, lambda s: Below(n + 1, lambda t: below_line(t, s))),
    (
        adapted(D),
        All(lambda t=Nat, s=Past: E(K(t, s), D(t, s)).eq(0)),
        All(lambda t=Nat, s=Past, z=Z: Between(-1, D(t, s, z), 1)),
        lam > 0,
        delta > 0,
    ),
)


@theorem(LINE)
def line(p):
    def moment(t, s):
        return p.use(bundled("concentration/hoeffding-lemma"), mu=K(t, s), X=D(t, s), a=-1, b=1, lam=lam)

    return p.use(never_reaches(K, lambda t, s, z: lam * D(t, s, z) - lam**2 / 2, log(1 / delta), n), by=moment)
