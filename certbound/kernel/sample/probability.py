"""Rules that make, join and integrate good events."""

from dataclasses import replace

from certbound.errors import ProofError
from certbound.formula import Expr, Operand, exp, lift, log
from certbound.kernel.lemmas import samples, tails, totals
from certbound.kernel.reasoning.basics import conjuncts, cut, discharged, generalised, together
from certbound.kernel.sample.context import Context, event_from
from certbound.kernel.sample.facts import SampleFact, require_free, sides
from certbound.kernel.sample.syntax import ANYTHING, meaning, of_member, substitute
from certbound.logic import TRUE, And, Term
from certbound.statements.in_logic import S, f, sample_law
from certbound.statements.terms import ES, POINT, SAMPLE, ClassSum, kl_inverse
from certbound.trusted.logic import rules
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract

RANDOM = POINT | SAMPLE


def of_sample(term: Expr) -> Term:
    return abstract(S, meaning(term))


def _require_without(parameter: Expr, *terms: Expr) -> None:
    for term in terms:
        if meaning(parameter) in meaning(term).free:
            raise ProofError(f"{term} must not depend on {parameter}, which this rule varies.")


def _check_weight(context: Context, weight: Expr) -> tuple[Theorem, Theorem]:
    require_free(weight, ANYTHING - {"f"}, "The weight of f")
    positive = rules.generalise(f, context.check(weight > 0, "A union over the class"))
    return positive, context.check(
        ClassSum(weight) <= 1, "A union over the class, whose weights must sum to at most 1,"
    )


def markov(context: Context, statistic: Expr, delta: Operand) -> SampleFact:
    """A nonnegative statistic is at most its expectation over delta, except with probability delta."""
    delta = lift(delta)
    require_free(statistic, POINT, "The statistic in Markov's inequality")
    require_free(delta, RANDOM, "A failure probability")
    sign, share = (context.check(each, "Markov's inequality") for each in (statistic >= 0, delta > 0))
    context.require(ES(statistic))
    lemma = tails.markov(sample_law, of_sample(statistic), meaning(delta))
    event, there = event_from(context.meet(lemma, rules.generalise(S, sign), None, share), delta)
    return context.issue(statistic <= ES(statistic) / delta, "Markov's inequality", there, events=[event])


def union(context: Context, fact: SampleFact, weight: Operand, delta: Operand) -> SampleFact:
    """If `fact` fails for each f with probability at most delta * weight, it holds for all f except with delta."""
    weight, delta = lift(weight), lift(delta)
    context.accept(fact)
    positive, total = _check_weight(context, weight)
    require_free(delta, ANYTHING, "The failure probability of a union")
    each = replace(fact, events=tuple(event for event in fact.events if event.varies))
    if any(event.varies != {f} for event in each.events):
        raise ProofError("A union over the class cannot join events that depend on a vertex.")
    context.check(each.failure <= delta * weight, "A union over the class")
    goods = [event.good for event in each.events]
    every = together(*map(rules.assume, goods)) if goods else rules.decide(TRUE)
    likely = rules.generalise(f, context.likely(each, delta * weight, every))
    good = abstract(f, abstract(S, And(*goods)))
    lemma = samples.weighted_union(sample_law, meaning(delta), abstract(f, meaning(weight)), good)
    event, there = event_from(context.meet(lemma, likely, positive, total), delta)
    there = rules.specialise(there, f)
    proof = cut(fact.theorem, {good: rules.decide(good, [there]) for good in goods})
    shared = [event for event in fact.events if not event.varies]
    return context.issue(fact.relation, "a union bound over the class", proof, events=[*shared, event])


def union_in_expectation(context: Context, statistic: Expr, weight: Operand, predictor: Expr) -> SampleFact:
    """If each f has 0 <= statistic and ES(statistic) <= weight, the value at any predictor is below their sum."""
    weight = lift(weight)
    _, total = _check_weight(context, weight)
    chosen = abstract(S, of_member(predictor))
    context.require(predictor)
    sign, moment = (context.check(each, "A union in expectation") for each in (statistic >= 0, ES(statistic) <= weight))
    lemma = totals.union_in_expectation(
        sample_law, abstract(f, of_sample(statistic)), abstract(f, meaning(weight)), chosen
    )
    moments = rules.generalise(f, together(context.require(ES(statistic))[-1], moment))
    proof = context.meet(lemma, generalised([f, S], sign), moments)
    return context.issue(ES(substitute(statistic, f=predictor)) <= 1, "summing over the class", proof, total)


def average_despite(context: Context, fact: SampleFact, worst: Operand) -> SampleFact:
    """Average over the sample. Where `fact` fails it is off by at most `worst`, so that costs worst * failure."""
    worst = lift(worst)
    context.accept(fact)
    small, large = sides(fact.relation)
    require_free(worst, SAMPLE, "The cost of the bad event")
    sign, cost = (context.check(each, "The cost of the bad event") for each in (worst >= 0, small <= large + worst))
    context.require(ES(small), ES(large))
    likely = context.likely(fact, fact.failure, context.restate(meaning(small <= large), fact.theorem))
    lemma = tails.average_despite(sample_law, meaning(fact.failure), of_sample(small), of_sample(large), meaning(worst))
    proof = context.meet(lemma, likely, rules.generalise(S, cost), sign)
    claim = ES(small) <= ES(large) + worst * fact.failure
    return context.issue(claim, "averaging, and paying for the bad event", proof)


def integrate_tail(
    context: Context, fact: SampleFact, delta: Expr, statistic: Expr, scale: Operand, count: Operand
) -> SampleFact:
    """From statistic <= scale * log(1/delta) except with probability count * delta, for every delta in (0, 1).

    Then P(statistic > t) <= count * exp(-t/scale), whose integral over t > 0 is count * scale.
    """
    scale, count, limits = lift(scale), lift(count), (delta > 0, delta < 1)
    every = context.ranging(delta, *limits)
    _require_without(delta, statistic, scale, count)
    require_free(scale * count, SAMPLE, "The shape of a tail")
    positive = context.check(scale > 0, "Integrating a tail")
    context.require(ES(statistic))
    tail = every.derive(statistic <= scale * log(1 / delta), [fact])
    every.check(tail.failure <= count * delta, "Integrating a tail")
    likely = rules.generalise(meaning(delta), discharged([*map(meaning, limits)], every.likely(tail, count * delta)))
    lemma = tails.integrate_tail(sample_law, of_sample(statistic), meaning(scale), meaning(count))
    return context.issue(ES(statistic) <= count * scale, "integrating the tail", context.meet(lemma, likely, positive))


def invert_kl(context: Context, fact: SampleFact, rate: Expr, mean: Expr, observed: Expr, budget: Expr) -> SampleFact:
    """From -rate * observed <= log(1 - mean + mean * exp(-rate)) + budget at each rate > 0: mean <= kl_inverse.

    The events are nested, so one failure probability pays for every rate at once.
    """
    every = context.ranging(rate, rate > 0)
    each = every.derive(-rate * observed <= log(1 - mean + mean * exp(-rate)) + budget, [fact])
    _require_without(rate, mean, observed, budget, each.failure)
    require_free(mean + budget, RANDOM, "The threshold in the kl bound")
    require_free(observed, POINT, "The observed mean in the kl bound")
    claim = mean <= kl_inverse(observed, budget)
    limits = (observed >= 0, observed <= 1, budget >= 0, mean <= 1)
    low, high, *signs = (context.check(limit, f"{claim.right}") for limit in limits)
    likely = rules.generalise(meaning(rate), rules.discharge(meaning(rate > 0), every.likely(each, each.failure)))
    lemma = samples.best_rate(sample_law, meaning(each.failure), meaning(mean), of_sample(observed), meaning(budget))
    proof = context.meet(lemma, likely, rules.generalise(S, together(low, high)), *signs)
    event, there = event_from(conjuncts(proof)[-1], each.failure)
    return context.issue(claim, "taking the best rate", there, events=[event])
