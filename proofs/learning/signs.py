"""Suprema of sums with random signs, which symmetrization and contraction take apart one sign at a time."""

from typing import Any

from certbound.bounds.general.learning import H, OnClass, Table, bounded_columns
from certbound.kernel import GeneralProof, Reasons, helper
from certbound.kernel.lemmas.laws import last_draw
from certbound.logic import (
    TRUE,
    Bool,
    Coin,
    E,
    Fn,
    HasSup,
    Implies,
    Nat,
    Rademacher,
    Real,
    Sign,
    Sum,
    Sup,
    Term,
    abbreviation,
    iid,
    lift,
)

Signs = Fn(Nat, Bool)


def best_sum(k: Term, offset: Term, g: Term) -> Term:
    return lift(lambda w=Signs: Sup(lambda h=H: offset(h) + Sum(k, lambda i: Sign(w(i)) * g(h, i))))


@abbreviation("S")
def signed(k: Any = Nat, offset: Any = OnClass, g: Any = Table) -> Term:
    """The mean over k signs of the largest signed sum, where each member starts from its own offset."""
    return E(iid(Coin, k), best_sum(k, offset, g))


def moved(offset: Any, step: Any) -> list[Term]:
    return [lift(lambda h=H: offset(h) + step(h)), lift(lambda h=H: offset(h) - step(h))]


def both_ways(k: Term, offset: Any, step: Any, g: Any) -> Term:
    up, down = (signed(k, each, g) for each in moved(offset, step))
    return (up + down) / 2


def bounded(f: Term) -> Term:
    return HasSup(lambda h=H: abs(f(h)), lambda h: TRUE)


@helper(
    lambda k=Nat, a=OnClass, g=Table: Implies(
        bounded(a), bounded_columns(k + 1, g), signed(k + 1, a, g).eq(both_ways(k, a, lambda h: g(h, k), g))
    )
)
def last_sign(p: GeneralProof, k: Term, a: Term, g: Term) -> Reasons:
    """Averaging over the last sign."""
    return p.use(last_draw(lambda t=Nat, w=Signs: Coin, k, best_sum(k + 1, a, g)))


@helper(
    lambda n=Nat, g=Table, c=Real: Implies(
        n > 0,
        c >= 0,
        bounded_columns(n, g),
        signed(n, lambda h: 0, lambda h, i: c * g(h, i)).eq(c * n * Rademacher(n, g)),
    )
)
def as_rademacher(p: GeneralProof, n: Term, g: Term, c: Term) -> Reasons:
    """Signed sums without an offset."""
    meaning = p.unfold(Rademacher(n, g))
    total = signed(n, lambda h: 0, lambda h, i: c * g(h, i))
    return meaning, p.have(total.eq(c * n * meaning.formula.args[1]), by=lambda w: None)
