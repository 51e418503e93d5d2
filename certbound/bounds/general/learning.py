"""Learning from a sample s of n independent points with the law mu. A member h of the class H suffers loss(h, z)."""

from certbound.bounds.general.concentration import Z, mu, n
from certbound.logic import (
    TRUE,
    All,
    Below,
    Between,
    E,
    Fn,
    HasSup,
    Integrable,
    Mean,
    Nat,
    Rademacher,
    Real,
    Set,
    Sup,
    Term,
    Total,
    iid,
    lift,
    named,
    var,
    variables,
)
from certbound.statements import Statement

H = Set("H")
Losses, Table, OnClass = Fn(H, Z, Real), Fn(H, Nat, Real), Fn(H, Real)
loss, table, envelope = var("loss", Losses), var("a", Table), var("F", Fn(Z, Real))
phi = var("phi", Fn(Nat, Real, Real))
L, N, r, delta, eps = variables("L N r delta eps")
unit_losses = All(lambda h=H, z=Z: Between(0, loss(h, z), 1))
class_size = Total(lambda h=H: 1)
_MOHRI = "M. Mohri, A. Rostamizadeh and A. Talwalkar, Foundations of Machine Learning (2018)"
_SHALEV_SHWARTZ = "S. Shalev-Shwartz and S. Ben-David, Understanding Machine Learning (2014)"


def risk(h: Term) -> Term:
    return named("risk", "R", E(mu, loss(h)), h)


def empirical_risk(h: Term, s: Term) -> Term:
    return named("empirical_risk", r"\widehat{R}", Mean(n, lambda i: loss(h, s(i))), h, s)


def worst_gap(mu: Term, n: Term, loss: Term) -> Term:
    """The most by which a risk exceeds its empirical risk, as a function of the sample."""
    member, point = loss.sort.args[0], mu.sort.args[0]
    return lift(lambda s=Fn(Nat, point): Sup(lambda h=member: E(mu, loss(h)) - Mean(n, lambda i: loss(h, s(i)))))


def bounded_columns(n: Term, table: Term) -> Term:
    return Below(n, lambda i: HasSup(lambda h=table.sort.args[0]: abs(table(h, i)), lambda h: TRUE))


SYMMETRIZATION = Statement(
    "learning/symmetrization",
    E(iid(mu, n), worst_gap(mu, n, loss))
    <= 2 * E(iid(mu, n), lambda s: Rademacher(n, lambda h=H, i=Nat: loss(h, s(i)))),
    (All(lambda h=H, z=Z: abs(loss(h, z)) <= envelope(z)), Integrable(mu, envelope), n > 0),
    title="The symmetrization inequality",
    source="A. van der Vaart and J. Wellner, Weak Convergence and Empirical Processes (1996)",
)
CONTRACTION = Statement(
    "learning/contraction",
    Rademacher(n, lambda h=H, i=Nat: phi(i, table(h, i))) <= L * Rademacher(n, table),
    (
        Below(n, lambda i: All(lambda x=Real, y=Real: abs(phi(i, x) - phi(i, y)) <= L * abs(x - y))),
        bounded_columns(n, table),
        n > 0,
    ),
    title="The contraction lemma",
    source="M. Ledoux and M. Talagrand, Probability in Banach Spaces (1991)",
)
