"""Rules that instantiate, split and conclude."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from certbound.errors import ProofError
from certbound.formula import Expr, Operand, Relation, lift
from certbound.kernel.lemmas import sizes
from certbound.kernel.reasoning.basics import (
    conjuncts,
    cut,
    exposed,
    generalised,
    given,
    same_function,
    together,
)
from certbound.kernel.reasoning.functions import proved_of_reals
from certbound.kernel.sample.context import ARITHMETIC, Context, event_from, opened, with_needs
from certbound.kernel.sample.facts import (
    Event,
    SampleFact,
    require_fact,
    require_free,
    require_sure,
    require_uniform,
    sides,
)
from certbound.kernel.sample.syntax import ANYTHING, meaning, of_member, substitute
from certbound.kernel.steps import Reason
from certbound.logic import Real, Term, Whole, real, var
from certbound.statements import Statement, in_logic
from certbound.statements.in_logic import VARYING, S, f, u, x
from certbound.statements.terms import INDICES, POINT, SAMPLE, Sup, depends, is_real, n, rewrite, unfold
from certbound.trusted.logic import rules, terms
from certbound.trusted.logic.meaning import conditions, holds
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract, fresh


def _function(variables: Sequence[Term], body: Term) -> Term:
    return reduce(lambda rest, each: abstract(each, rest), reversed(variables), body)


def _moved(
    fact: SampleFact, change: Callable[[Expr], Expr], values: Mapping[Term, Term], proofs: Mapping[Term, Theorem]
) -> tuple[list[Theorem], list[Event]]:
    """The theorems and events of `fact` at `values`. `proofs` are of what its hypotheses become."""

    def moved(theorem: Theorem) -> Theorem:
        return cut(rules.instantiate(theorem, values), proofs)

    events = [Event(terms.substitute(e.good, values), change(e.failure), moved(e.likely)) for e in fact.events]
    return [*map(moved, (fact.theorem, *fact.needs))], events


def _check_values(context: Context, theorem: SampleFact, values: Mapping[str, Expr], pointwise: bool) -> None:
    relations = (theorem.relation, *theorem.hypotheses)
    replaceable = frozenset({"loss"}).union(*(relation.free for relation in relations), theorem.failure.free) - {"n"}
    for name, value in values.items():
        if name not in replaceable or meaning(value).sort != Real:
            raise ProofError(
                f"{name} cannot be {value}. The theorem takes numbers for {', '.join(sorted(replaceable))}."
            )
        context.require(value)
        if name == "loss":
            require_free(value, ANYTHING - POINT - {"f"}, "The function that a theorem is applied to")
        elif not pointwise:
            require_free(value, ANYTHING - {"f"}, f"The value of {name} in a theorem about the sample")


def use(context: Context, theorem: SampleFact, by: Sequence[SampleFact] = (), **named: Operand) -> SampleFact:
    """`theorem` with terms in place of its parameters and of `loss`. Its hypotheses must follow here, from `by`.

    A lemma about real numbers takes any terms. Any other theorem takes only terms fixed before the sample is drawn.
    """
    require_fact(theorem)
    written = {name: lift(value) for name, value in named.items()}
    relations = (theorem.relation, *theorem.hypotheses)
    pointwise = not theorem.events and all(is_real(relation.gap) for relation in relations)
    _check_values(context, theorem, written, pointwise)
    loss = written.pop("loss", None)
    for fact in by:
        context.accept(fact)
        if not pointwise:
            require_sure(fact, "What a theorem's hypotheses follow from")

    def instance(term: Expr, bound: frozenset[str] = frozenset()) -> Expr:
        return substitute(term, written, loss=loss, bound=bound)

    values = {var(name): meaning(value) for name, value in written.items()}
    values |= {} if loss is None else {in_logic.loss: _function((f, x, u), meaning(loss))}
    minimisers = (part for each in relations for part in unfold(each.gap).subterms() if part.op == "argmin")
    values |= {in_logic.tie_break(each): in_logic.tie_break(instance(each)) for each in minimisers}
    proofs = {}
    for name in sorted(theorem.integers - {"n"}):
        whole = terms.substitute(Whole(var(name)), values)
        if (proof := context.scope.attempt(whole)) is None:
            value = written.get(name, name)
            raise ProofError(f"The theorem needs an integer for {name}, and {value} is not known to be one.")
        proofs[whole] = proof
    for hypothesis in theorem.hypotheses:
        binds = depends(hypothesis.gap)  # a hypothesis is about every f, so it binds f
        needed = Relation(instance(hypothesis.left, binds), hypothesis.op, instance(hypothesis.right, binds))
        met = context.check(needed, f"Using {theorem.reason}", by)
        *needs, claim = (terms.substitute(each, values) for each in _parts(hypothesis))
        there = together(*map(context.need, needs), context.restate(claim, met))
        premise = terms.substitute(holds(in_logic.everywhere(hypothesis)), values)
        proofs[premise] = generalised([each for each in VARYING if each in meaning(hypothesis).free], there)
    (proof, *needs_met), events = _moved(theorem, instance, values, proofs)
    context.vouch(*needs_met)
    events += [event for fact in by for event in fact.events]
    return replace(
        context.issue(theorem.relation.map(instance), theorem.source, proof, events=events), reason=theorem.reason
    )


def _parts(relation: Relation) -> list[Term]:
    return [*conditions(meaning(relation)), meaning(relation)]


def at(context: Context, fact: SampleFact, predictor: Expr) -> SampleFact:
    """`fact` with `predictor` in place of f."""
    context.accept(fact)
    member = of_member(predictor)
    if "S" in depends(predictor) and any(f in event.varies for event in fact.events):
        raise ProofError(
            f"{fact.relation} holds for an f that is fixed in advance, but {predictor} depends on the sample. "
            "Make it hold for all f at once first, with union()."
        )
    context.require(predictor)

    def instance(term: Expr) -> Expr:
        return substitute(term, f=predictor)

    relation = fact.relation.map(instance)
    (proof, *needs), events = _moved(fact, instance, {f: member}, {})
    context.vouch(*needs)
    return context.issue(relation, Reason("rule", "taking f = {0}", terms=(predictor,)), proof, events=events)


def chain(context: Context, links: Sequence[SampleFact]) -> SampleFact:
    """Transitivity, for links a <= b, b < c, c == d, ..."""
    relations = [link.relation for link in links]
    for link in links:
        context.accept(link)
    used = {relation.op for relation in relations}
    if not links or used - {"<", "<=", "=="} or any(a.right is not b.left for a, b in pairwise(relations)):
        raise ProofError("A chain needs links of the form <, <= or ==, each beginning where the last one ended.")
    ends = Relation(relations[0].left, next(op for op in ("<", "<=", "==") if op in used), relations[-1].right)
    proof = rules.decide(meaning(ends), [link.theorem for link in links])
    return context.issue(ends, ARITHMETIC, proof, premises=links)


def replace_equals(context: Context, fact: SampleFact, equation: SampleFact) -> SampleFact:
    """`fact` with the right side of a sure equation wherever it has the left side."""
    context.accept(fact)
    context.accept(equation)
    require_sure(equation, "An equation that is substituted")
    if equation.relation.op != "==":
        raise ProofError(f"{equation.relation} is not an equation.")

    def with_new(new: Expr) -> Relation:
        def change(term: Expr) -> Expr | None:
            # Equal objectives may break their ties differently, so an argmin stays as it is.
            return new if term is equation.relation.left else term if term.op == "argmin" else None

        return fact.relation.map(lambda side: rewrite(side, change))

    # The two sides are equal as functions of all that they vary with, so they agree under every binder.
    same, variables = equation.theorem, [each for each in (S, *VARYING) if each in equation.theorem.formula.free]
    for each in reversed(variables):
        same = same_function(rules.generalise(each, same), *(abstract(each, side) for side in same.formula.args))
    hole = fresh(same.formula.args[0].sort)
    *needs, claim = (abstract(hole, each) for each in _parts(with_new(in_logic.embedded(hole(*variables)))))

    def carried(formula: Term, known: Theorem) -> Theorem:
        agree = given(sizes.same_value(formula, *same.formula.args), same)
        return rules.decide(formula(same.formula.args[1]), [agree, known])

    for need in needs:
        with suppress(ProofError):
            context.vouch(carried(need, context.need(need(same.formula.args[0]))))
    proof = carried(claim, fact.theorem)
    return context.issue(with_new(equation.relation.right), "substituting equals", proof, premises=[fact])


def minimiser(context: Context, predictor: Expr) -> SampleFact:
    """An argmin is no worse than f."""
    definition = predictor
    while definition.op == "named":
        definition = definition.args[0]
    if definition.op != "argmin":
        raise ProofError(f"{predictor} is not an argmin.")
    *_, minimises = context.require(predictor)
    objective, proof = definition.args[0], rules.convert(minimises, exposed(minimises.formula))
    claim = substitute(objective, f=predictor) <= objective
    return context.issue(claim, Reason("rule", "the definition of {0}", terms=(predictor,)), rules.specialise(proof, f))


def below_sup(context: Context, term: Expr) -> SampleFact:
    context.require(Sup(term))
    point = in_logic.index_of(in_logic.indices(meaning(term)))
    proof = context.meet(sizes.below_sup(*meaning(Sup(term)).args, point))
    return context.issue(term <= Sup(term), "the definition of the supremum", proof)


def take_sup(context: Context, fact: SampleFact) -> SampleFact:
    """From t <= u for every f and vertex, sup t <= u."""
    context.accept(fact)
    small, large = sides(fact.relation)
    require_free(large, INDICES, "A bound on a supremum")
    require_uniform(fact)
    below = context.restate(meaning(small <= large), fact.theorem)
    index, parts = in_logic.new_index(in_logic.indices(meaning(small)))
    proof = context.scope.carried(meaning(Sup(small)), index, rules.instantiate(below, parts))
    return context.issue(Sup(small) <= large, "taking the supremum", proof, premises=[fact])


def cases(context: Context, condition: Relation, if_so: SampleFact, if_not: SampleFact) -> SampleFact:
    """What holds assuming a condition on the parameters, and assuming its negation, holds."""
    require_free(condition, ANYTHING, "The condition of a case split")
    needs, halves = context.require(condition.left, condition.right), []
    for case, fact in ((condition, if_so), (condition.negated(), if_not)):
        there = context.assuming(case).derive(if_so.relation, [fact])
        require_sure(fact, "Each case")
        halves.append(rules.discharge(holds(meaning(case)), with_needs(there)))
    return context.issue(if_so.relation, "both cases", rules.decide(halves[0].formula.args[1], [*halves, *needs]))


def of_reals(claim: Relation, hypotheses: Sequence[Relation], integers: Sequence[str], reason: str) -> SampleFact:
    """A claim about real numbers, from the prover."""
    context = Context(hypotheses, integers)
    if not all(is_real(each.gap) for each in (claim, *hypotheses)):
        return context.derive(claim, reason=reason)
    names = claim.free.union(*(each.free for each in hypotheses))
    proved = proved_of_reals(claim, (*hypotheses, *[n >= 1] * ("n" in names)), context.integers & names)
    return context.issue(claim, reason, context.meet(rules.instantiate(proved, {var("n"): real(in_logic.n)})))


def from_theorem(theorem: Theorem, statement: Statement) -> SampleFact:
    """A theorem that says `statement`, as a fact."""
    context, formula = Context(statement.hypotheses, statement.integers), meaning(statement.claim)
    events, reason = list[Event](), Reason("theorem", statement)
    if statement.failure is None:
        theorem = opened(rules.specialise(theorem, S) if S in formula.free else theorem, formula)
    else:
        theorem = rules.specialise(theorem, f) if theorem.formula.op == "All" else theorem
        event, theorem = event_from(conjuncts(theorem)[-1], statement.failure)
        events.append(event)
        theorem = opened(theorem, formula if statement.uniform else abstract(f, formula))
    return context.issue(statement.claim, reason, theorem, events=events)


def conclude(fact: SampleFact, statement: Statement) -> tuple[SampleFact, Theorem]:
    """`statement`, if `fact` gives its claim from its hypotheses and spends no more than its failure probability."""
    context = Context(statement.hypotheses, statement.integers)
    last = context.derive(statement.claim, [fact], Reason("theorem", statement))
    free = meaning(statement.claim).free
    if statement.failure is None:
        require_sure(last, "A statement with no failure probability")
        theorem = generalised([each for each in (S, *VARYING) if each in free], with_needs(last))
        return last, rules.convert(theorem, holds(statement.conclusion))
    require_free(statement.failure, ANYTHING if statement.uniform else POINT | SAMPLE, "The failure probability")
    if statement.uniform:
        require_uniform(last)
    if any(event.varies - {f} for event in last.events):
        raise ProofError("A statement's good event must not depend on a vertex.")
    inside = [each for each in VARYING if each in free and (statement.uniform or each is not f)]
    likely = context.likely(last, statement.failure, generalised(inside, with_needs(last)))
    theorem = together(*map(context.need, conditions(meaning(statement.failure))), likely)
    theorem = generalised([f] * (f in theorem.formula.free), theorem)
    return last, rules.convert(theorem, holds(statement.conclusion))
