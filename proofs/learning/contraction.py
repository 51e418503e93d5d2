"""The contraction lemma: replace one column at a time, and let the columns already replaced join an offset."""

from certbound.bounds.general.concentration import n
from certbound.bounds.general.learning import CONTRACTION, H, L, OnClass, Table, bounded_columns, phi, table
from certbound.kernel import Fact, GeneralProof, Reasons, helper, theorem
from certbound.logic import All, Below, Implies, Nat, Rademacher, Real, Sign, Sum, Sup, Term, lift
from certbound.proofs.learning.signs import as_rademacher, both_ways, bounded, last_sign, moved, signed


def two_sups(a: Term, f: Term) -> Term:
    up, down = moved(a, f)
    return Sup(up) + Sup(down)


@helper(
    lambda a=OnClass, f=OnClass, g=OnClass: Implies(
        All(lambda h=H, k=H: f(h) - f(k) <= abs(g(h) - g(k))), bounded(a), bounded(g), two_sups(a, f) <= two_sups(a, g)
    )
)
def one_sign(p: GeneralProof, a: Term, f: Term, g: Term) -> Reasons:
    """Contraction for one sign."""
    (up, down), top = moved(a, f), two_sups(a, g)
    pairs = p.have(All(lambda h=H, k=H: up(h) + down(k) <= top), by=lambda h, k: f(h) - f(k) <= abs(g(h) - g(k)))
    rest = p.have(All(lambda h=H: Sup(down) <= top - up(h)), by=pairs)
    return p.supremum(lambda h=H: up(h) <= top - Sup(down), by=rest)


@helper(
    lambda n=Nat, f=Table, g=Table, L=Real: Implies(
        n > 0,
        L >= 0,
        bounded_columns(n, f),
        bounded_columns(n, g),
        Below(n, lambda i: All(lambda h=H, k=H: f(h, i) - f(k, i) <= L * abs(g(h, i) - g(k, i)))),
        Rademacher(n, f) <= L * Rademacher(n, g),
    )
)
def comparison(p: GeneralProof, n: Term, f: Term, g: Term, L: Term) -> Reasons:
    """The comparison of two classes."""
    wider = lift(lambda h=H, i=Nat: L * g(h, i))

    def claim(k: Term) -> Term:
        return All(lambda a=OnClass: Implies(k <= n, bounded(a), signed(k, a, f) <= signed(k, a, wider)))

    def step(k: Term, a: Term) -> Reasons:
        def last(h: Term) -> Term:
            return wider(h, k)

        def replace(w: Term) -> Reasons:
            return p.use(one_sign(lambda h=H: a(h) + Sum(k, lambda i: Sign(w(i)) * f(h, i)), lambda h: f(h, k), last))

        earlier = [p.use(p.fact(claim(k))(each)) for each in moved(a, last)]
        return (
            p.calc(signed(k + 1, a, f))
            .eq(both_ways(k, a, lambda h: f(h, k), f), by=p.use(last_sign(k, a, f)))
            .le(both_ways(k, a, last, f), by=replace)
            .le(both_ways(k, a, last, wider), by=earlier)
            .eq(signed(k + 1, a, wider), by=p.use(last_sign(k, a, wider)))
        )

    sums = p.use(p.induct(claim, step=step)(n, lambda h: 0))
    return sums, p.use(as_rademacher(n, f, 1)), p.use(as_rademacher(n, g, L))


@theorem(CONTRACTION)
def contraction(p: GeneralProof) -> Fact:
    lipschitz, image = p.fact(CONTRACTION.hypotheses[0]), lift(lambda h=H, i=Nat: phi(i, table(h, i)))
    p.know(p.have(L >= 0, by=lipschitz(0, 1, 0)))

    def size(i: Term) -> Reasons:
        column = lift(lambda h=H: abs(table(h, i)))
        return p.supremum(
            lambda h=H: abs(image(h, i)) <= abs(phi(i, 0)) + L * Sup(column),
            by=lambda h: lipschitz(i, table(h, i), 0),
        )

    p.know(p.have(bounded_columns(n, image), by=size))
    return p.use(comparison(n, image, table, L), by=lambda i, h, k: lipschitz(i, table(h, i), table(k, i)))
