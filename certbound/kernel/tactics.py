"""Common arguments, made of the rules. A tactic that is wrong fails; it cannot prove anything false."""

from collections.abc import Callable

from certbound.formula import Expr, Operand, derivative, exp, lift, log, var
from certbound.kernel.proof import HasFact, Proof, Reasons, lemma
from certbound.kernel.sample.facts import SampleFact as Fact
from certbound.statements import E, Mean, code, n

Average = Callable[[Expr], Expr]


def chernoff_moment(p: Proof, term: Expr, cumulant: Operand, by: Reasons) -> Fact:
    """From E exp(term) <= exp(cumulant): ES exp(n Mean(term - cumulant)) <= 1."""
    q, centred = p.quietly(), term - cumulant
    shifted = q.average(q.use(lemma("exp(u - k) == exp(u)/exp(k)"), u=term, k=cumulant))
    moment = q.have(E(exp(centred)) <= 1, by=[shifted, *p.facts(by)])
    return p.show(q.chernoff(centred, by=moment))


def chernoff_bound(p: Proof, term: Expr, cumulant: Operand, delta: Operand, by: Reasons) -> Fact:
    """From E exp(term) <= exp(cumulant): Mean(term) <= cumulant + log(1/delta)/n, except with probability delta."""
    q, delta, total = p.quietly(), lift(delta), n * Mean(term - cumulant)
    moment = chernoff_moment(q, term, cumulant, p.facts(by))
    tail = q.markov(exp(total), delta, by=moment)
    bound = q.use(lemma("u <= log(v)", "exp(u) <= v"), u=total, v=1 / delta, by=[tail, moment])
    return p.show(q.have(Mean(term) <= cumulant + log(1 / delta) / n, by=bound), "the Chernoff bound")


def kraft_union(p: Proof, each: Fact | HasFact, delta: Expr) -> Fact:
    """`each` for all f at once, by spending delta 2^-c(f) on f. So c(f) log 2 joins each log(1/delta)."""
    q, weight = p.quietly(), 2 ** -code()
    limits = "0 < d < 1", "c >= 0"
    small, split = (
        q.use(lemma(claim, *limits), d=delta, c=code())
        for claim in ("d*2**(-c) < 1", "log(1/(d*2**(-c))) == c*log(2) + log(1/d)")
    )
    uniform = q.union(q.use(each, by=small, **{delta.label: delta * weight}), weight, delta)
    return p.show(q.replace_equals(uniform, split), "a union bound with Kraft's inequality")


def chord(p: Proof, share: Expr, rate: Expr, over: Average = E) -> Fact:
    """For `share` in [0, 1], exp(rate * share) is below its chord, and so is its average."""
    q = p.quietly()
    below = q.use(lemma("exp(s*z) <= 1 - z + z*exp(s)", "0 <= z <= 1"), s=rate, z=share)
    claim = over(exp(rate * share)) <= 1 - over(share) + over(share) * exp(rate)
    return p.show(q.have(claim, by=q.average(below, over)), "the convexity of exp")


def average_between(p: Proof, low: Operand, term: Expr, high: Operand, over: Average = E) -> list[Fact]:
    """If `term` is in [low, high], so is its average."""
    q = p.quietly()
    lower, upper = (q.average(q.have(bound), over) for bound in (term >= low, term <= high))
    return [q.have(over(term) >= low, by=lower), q.have(over(term) <= high, by=upper)]


def hoeffding_lemma(p: Proof, share: Expr, rate: Expr, over: Average = E) -> Fact:
    """For `share` in [0, 1]: the average of exp(rate * share) is at most exp(rate * its average + rate^2/8)."""
    q = p.quietly()
    bernoulli = lemma("1 - q + q*exp(s) <= exp(s*q + s**2/8)", "0 <= q <= 1")
    worst = q.use(bernoulli, q=over(share), s=rate, by=average_between(q, 0, share, 1, over))
    claim = over(exp(rate * share)) <= worst.relation.right
    return p.show(q.have(claim, by=[chord(q, share, rate, over), worst]), "Hoeffding's lemma")


def jensen(p: Proof, convex: Callable[[Expr], Expr], term: Expr, over: Average = E) -> Fact:
    """convex(average) <= the average of convex(term), for a function above its tangents on the whole line."""
    q, u, m = p.quietly(), var("u"), var("m")
    tangent = lemma(str(convex(m) + derivative(convex(m), "m") * (u - m) <= convex(u)))
    averaged = q.average(q.use(tangent, u=term, m=over(term)), over)
    return p.show(q.have(convex(over(term)) <= over(convex(term)), by=averaged), "Jensen's inequality")
