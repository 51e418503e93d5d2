"""Rules about expectations and sample means."""

from collections.abc import Callable

from certbound import logic
from certbound.errors import ProofError
from certbound.formula import ZERO, Expr, Relation, exp
from certbound.kernel.lemmas import samples
from certbound.kernel.sample.context import Context
from certbound.kernel.sample.facts import SampleFact, require_free, require_sure, sides
from certbound.kernel.sample.syntax import meaning
from certbound.statements import in_logic
from certbound.statements.in_logic import S, at_point, of_point, point_law
from certbound.statements.terms import ES, SAMPLE, Cond, E, Mean, Var, n
from certbound.trusted.logic import rules
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.terms import fresh

_NAMES = {E: "expectations", Cond: "expectations given X", Mean: "sample means", ES: "expectations over the sample"}


def average(context: Context, fact: SampleFact, over: Callable[[Expr], Expr] = E) -> SampleFact:
    """Averages keep <= and =. `over` is E, Cond, Mean or ES."""
    context.accept(fact)
    if over not in _NAMES:
        raise ProofError("A fact can be averaged with E, Cond, Mean or ES.")
    if over is ES:
        require_sure(fact, "A fact that is averaged over the sample")
    small, large = map(over, sides(fact.relation))
    if fact.relation.op != "==":
        context.require(large)
    place = {E: fresh(in_logic.Point, "z"), Mean: fresh(logic.Nat, "i"), Cond: in_logic.u, ES: S}[over]
    values = at_point(place) if over is E else at_point(S(place)) if over is Mean else {}
    try:
        proof = context.scope.carried(plain(meaning(over(ZERO))), place, rules.instantiate(fact.theorem, values))
    except ProofError:
        context.require(small)
        raise
    claim = Relation(small, "==" if fact.relation.op == "==" else "<=", large)
    return context.issue(claim, f"taking {_NAMES[over]}", proof, premises=[fact])


def tower(context: Context, term: Expr) -> SampleFact:
    context.require(E(term), Cond(term))
    proof = context.meet(samples.tower(in_logic.inputs, in_logic.noise, of_point(meaning(term))))
    return context.issue(E(term).eq(E(Cond(term))), "the tower rule", proof)


def unbiased(context: Context, term: Expr) -> SampleFact:
    require_free(term, SAMPLE, "A function whose sample mean is unbiased")
    context.require(E(term))
    proof = context.meet(samples.mean_is_unbiased(point_law, in_logic.n, of_point(meaning(term))))
    return context.issue(ES(Mean(term)).eq(E(term)), "unbiasedness of the sample mean", proof)


def variance_of_mean(context: Context, term: Expr) -> SampleFact:
    """Independent rows are uncorrelated. Only the variance has to be finite."""
    require_free(term, SAMPLE, "A function whose rows are independent")
    context.require(Var(term))
    proof = context.meet(samples.variance_of_mean(point_law, in_logic.n, of_point(meaning(term))))
    return context.issue(ES((Mean(term) - E(term)) ** 2).eq(Var(term) / n), "independence of the rows", proof)


def chernoff(context: Context, term: Expr) -> SampleFact:
    """If E exp(term) <= 1, so is its n-th power: by independence, the expectation of exp(sum over the rows)."""
    require_free(term, SAMPLE, "A function whose rows are independent")
    moment = context.check(E(exp(term)) <= 1, "The Chernoff rule")
    proof = context.meet(samples.moment_of_mean(point_law, in_logic.n, of_point(meaning(term))), moment)
    return context.issue(ES(exp(n * Mean(term))) <= 1, "independence of the rows", proof)
