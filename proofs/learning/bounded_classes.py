"""Symmetrization, contraction and maximal inequalities for bounded classes, as the rules of a proof use them."""

from certbound.bounds.general.concentration import Z
from certbound.bounds.general.learning import H, Losses, Table, bounded_columns, worst_gap
from certbound.kernel import Proof, Reasons, helper
from certbound.logic import All, E, Implies, Law, Nat, Rademacher, Real, Term, iid
from certbound.proofs.learning import symmetrization as with_envelope
from certbound.proofs.learning.contraction import comparison


@helper(
    lambda mu=Law(Z), n=Nat, g=Losses, b=Real: Implies(
        n > 0,
        All(lambda h=H, z=Z: abs(g(h, z)) <= b),
        E(iid(mu, n), worst_gap(mu, n, g)) <= 2 * E(iid(mu, n), lambda s: Rademacher(n, lambda h=H, i=Nat: g(h, s(i)))),
    )
)
def symmetrization(p: Proof, mu: Term, n: Term, g: Term, b: Term) -> Reasons:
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
def contraction(p: Proof, n: Term, f: Term, g: Term, L: Term) -> Reasons:
    """The contraction lemma."""
    return p.use(comparison(n, f, g, L))
