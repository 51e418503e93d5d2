"""Learning from a sample s of n independent points with the law mu. A member h of the class H suffers loss(h, z)."""

from collections.abc import Callable

from certbound.bounds.general.concentration import Sample, Z, mu, n
from certbound.logic import (
    TRUE,
    All,
    Below,
    Between,
    Bool,
    E,
    Exists,
    Fn,
    HasSup,
    Implies,
    Integrable,
    Mean,
    Nat,
    Pr,
    Rademacher,
    Real,
    Set,
    Sum,
    Sup,
    Term,
    Total,
    Whp,
    iid,
    lift,
    log,
    named,
    put,
    sqrt,
    var,
    variables,
)
from certbound.statements import Statement

H = Set("H")
Losses, Table, OnClass = Fn(H, Z, Real), Fn(H, Nat, Real), Fn(H, Real)
loss, table, envelope = var("loss", Losses), var("a", Table), var("F", Fn(Z, Real))
phi = var("phi", Fn(Nat, Real, Real))
L, N, r, delta, eps, beta, M = variables("L N r delta eps beta M")
m, errs, learner = var("m", Nat), var("errs", Fn(H, Z, Bool)), var("A", Fn(Sample, H))
centre, representative = var("c", Fn(Sample, Nat, Z, Real)), var("g", Fn(Sample, Nat, H))
unit_losses = All(lambda h=H, z=Z: Between(0, loss(h, z), 1))
class_size = Total(lambda h=H: 1)
MOHRI = "M. Mohri, A. Rostamizadeh and A. Talwalkar, Foundations of Machine Learning (2018)"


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
MASSART = Statement(
    "learning/massart",
    Rademacher(n, table) <= r * sqrt(2 * log(N)) / n,
    (class_size <= N, All(lambda h=H: Sum(n, lambda i: table(h, i) ** 2) <= r**2), r >= 0, n > 0),
    title="Massart's finite class lemma",
    source="P. Massart, Some applications of concentration inequalities to statistics (2000)",
)


def for_every_member(bound: Callable[[Term, Term], Term]) -> Term:
    return Whp(iid(mu, n), delta, lambda s: All(lambda h=H: bound(h, s)))


def consistent(h: Term, s: Term) -> Term:
    return Below(n, lambda i: ~errs(h, s(i)))


def among_first(m: Term, wanted: Callable[[Term], Term]) -> Term:
    return Exists(lambda j=Nat: (j < m) & wanted(j))


def is_near(h: Term, s: Term, j: Term) -> Term:
    return Mean(n, lambda i: abs(loss(h, s(i)) - centre(s, j, s(i)))) <= eps


def acts_like(h: Term, s: Term, j: Term) -> Term:
    return Below(n, lambda i: loss(h, s(i)).eq(loss(representative(s, j), s(i))))


confidence = sqrt(log(1 / delta) / (2 * n))

FINITE_REALIZABLE = Statement(
    "learning/finite-realizable",
    for_every_member(lambda h, s: Implies(consistent(h, s), Pr(mu, errs(h)) <= log(N / delta) / n)),
    (class_size <= N, delta > 0, n > 0),
    title="Consistent members of a finite class",
    source="A. Blumer, A. Ehrenfeucht, D. Haussler and M. Warmuth, Occam's razor (1987)",
)
# On each sample s, the m functions c(s, j) cover the losses to within eps in the empirical L1 distance.
COVERING_NUMBER = Statement(
    "learning/covering-number",
    for_every_member(lambda h, s: risk(h) <= empirical_risk(h, s) + 2 * eps + sqrt(2 * log(m) / n) + confidence),
    (
        All(lambda s=Sample, h=H: among_first(m, lambda j: is_near(h, s, j))),
        All(lambda s=Sample, j=Nat, z=Z: Between(0, centre(s, j, z), 1)),
        unit_losses,
        delta > 0,
        delta < 1,
        n > 0,
    ),
    title="The covering number bound",
    source="M. Anthony and P. Bartlett, Neural Network Learning: Theoretical Foundations (1999)",
)
# On each sample s, every member has the losses of one of the m members g(s, j).
GROWTH_FUNCTION = Statement(
    "learning/growth-function",
    for_every_member(lambda h, s: risk(h) <= empirical_risk(h, s) + sqrt(2 * log(m) / n) + confidence),
    (All(lambda s=Sample, h=H: among_first(m, lambda j: acts_like(h, s, j))), unit_losses, delta > 0, delta < 1, n > 0),
    title="The growth function bound",
    source=MOHRI,
)
UNIFORM_STABILITY = Statement(
    "learning/uniform-stability",
    Whp(
        iid(mu, n),
        delta,
        lambda s: risk(learner(s)) <= empirical_risk(learner(s), s) + beta + (2 * n * beta + M) * confidence,
    ),
    (
        Below(
            n,
            lambda i: All(lambda s=Sample, y=Z, z=Z: abs(loss(learner(put(s, i, y)), z) - loss(learner(s), z)) <= beta),
        ),
        All(lambda s=Sample, z=Z: Between(0, loss(learner(s), z), M)),
        M > 0,
        delta > 0,
        delta < 1,
        n > 0,
    ),
    title="Uniformly stable learners generalize",
    source="O. Bousquet and A. Elisseeff, Stability and generalization (2002)",
)
