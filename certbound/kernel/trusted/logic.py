"""Rules that instantiate, split and conclude."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from certbound.bounds import CITED
from certbound.formula import Expr, Operand, Relation, lift, var
from certbound.kernel.trusted.context import ARITHMETIC, Context
from certbound.kernel.trusted.facts import Event, Fact, ProofError, require_free, require_issued, require_sure, sides
from certbound.kernel.trusted.syntax import ANYTHING, MEMBER, REAL, sort, substitute
from certbound.statements import Statement
from certbound.statements.terms import INDICES, POINT, SAMPLE, Sup, depends, is_real, rewrite, unfold
from certbound.trusted.formulas.domain import is_integer


def _moved(events: Sequence[Event], change: Callable[[Expr], Expr]) -> list[Event]:
    return [replace(event, subject=change(event.subject), failure=change(event.failure)) for event in events]


def use(context: Context, theorem: Fact, by: Sequence[Fact] = (), **given: Operand) -> Fact:
    """`theorem` with terms in place of its parameters and of `loss`. Its hypotheses must follow here, from `by`.

    A lemma about real numbers takes any terms. Any other theorem takes only terms fixed before the sample is drawn.
    """
    require_issued(theorem)
    values = {name: lift(value) for name, value in given.items()}
    relations = (theorem.relation, *theorem.hypotheses)
    pointwise = not theorem.events and all(is_real(relation.gap) for relation in relations)
    replaceable = frozenset({"loss"}).union(*(relation.free for relation in relations), theorem.failure.free) - {"n"}
    for name, value in values.items():
        context.require(value)
        if name not in replaceable or sort(unfold(value)) != REAL:
            raise ProofError(
                f"{name} cannot be {value}. The theorem takes numbers for {', '.join(sorted(replaceable))}."
            )
        if name == "loss":
            require_free(value, ANYTHING - POINT - {"f"}, "The function that a theorem is applied to")
        elif not pointwise:
            require_free(value, ANYTHING - {"f"}, f"The value of {name} in a theorem about the sample")
    loss = values.pop("loss", None)
    for name in theorem.integers:
        value = unfold(values.get(name, var(name)))
        if not (is_real(value) and is_integer(value, context.integers)):
            raise ProofError(f"The theorem needs an integer for {name}, and {value} is not known to be one.")

    def instance(term: Expr, bound: frozenset[str] = frozenset()) -> Expr:
        return substitute(term, values, loss=loss, bound=bound)

    for fact in by:
        context.accept(fact)
        if not pointwise:
            require_sure(fact, "What a theorem's hypotheses follow from")
    for hypothesis in theorem.hypotheses:
        # A hypothesis is about every f, so it binds f.
        binds = depends(hypothesis.gap)
        needed = Relation(instance(hypothesis.left, binds), hypothesis.op, instance(hypothesis.right, binds))
        if not context.assumes(needed):
            context.check(needed, f"Using {theorem.reason}", [fact.relation for fact in by])
    relation = theorem.relation.map(instance)
    events = [*_moved(theorem.events, instance), *(event for fact in by for event in fact.events)]
    # Hypotheses that hold only on an event do not show that the terms exist off it.
    if not any(fact.events for fact in by):
        context.vouch(relation.left, relation.right, *(event.failure for event in events))
    return context.issue(relation, theorem.reason, [theorem, *by], events=events)


def at(context: Context, fact: Fact, predictor: Expr) -> Fact:
    """`fact` with `predictor` in place of f."""
    context.accept(fact)
    context.require(predictor)
    if sort(unfold(predictor)) != MEMBER:
        raise ProofError(f"{predictor} is not a member of the class.")
    if "S" in depends(predictor) and any("f" in event.varies for event in fact.events):
        raise ProofError(
            f"{fact.relation} holds for an f that is fixed in advance, but {predictor} depends on the sample. "
            "Make it hold for all f at once first, with union()."
        )

    def instance(term: Expr) -> Expr:
        return substitute(term, f=predictor)

    relation, events = fact.relation.map(instance), _moved(fact.events, instance)
    context.vouch(relation.left, relation.right)
    return context.issue(relation, f"taking f = {predictor}", [fact], events=events)


def chain(context: Context, links: Sequence[Fact]) -> Fact:
    """Transitivity, for links a <= b, b < c, c == d, ..."""
    relations = [link.relation for link in links]
    for link in links:
        context.accept(link)
    used = {relation.op for relation in relations}
    if not links or used - {"<", "<=", "=="} or any(a.right is not b.left for a, b in pairwise(relations)):
        raise ProofError("A chain needs links of the form <, <= or ==, each beginning where the last one ended.")
    op = next(op for op in ("<", "<=", "==") if op in used)
    return context.issue(Relation(relations[0].left, op, relations[-1].right), ARITHMETIC, links)


def replace_equals(context: Context, fact: Fact, equation: Fact) -> Fact:
    """`fact` with the right side of a sure equation wherever it has the left side."""
    context.accept(fact)
    context.accept(equation)
    require_sure(equation, "An equation that is substituted")
    if equation.relation.op != "==":
        raise ProofError(f"{equation.relation} is not an equation.")
    old = unfold(equation.relation.left)
    # An exponent that no longer looks like an integer would need a nonnegative base.
    if is_real(old) and (not old.free or is_integer(old, context.integers)):
        raise ProofError(f"A constant or an integer, such as {old}, cannot be replaced.")

    def change(term: Expr) -> Expr | None:
        # Equal objectives may break their ties differently, so an argmin stays as it is.
        return equation.relation.right if term is equation.relation.left else term if term.op == "argmin" else None

    relation = fact.relation.map(lambda side: rewrite(side, change))
    context.vouch(relation.left, relation.right)
    return context.issue(relation, "substituting equals", [fact, equation])


def minimiser(context: Context, predictor: Expr) -> Fact:
    """An argmin is no worse than f."""
    context.require(predictor)
    definition = predictor
    while definition.op == "named":
        definition = definition.args[0]
    if definition.op != "argmin":
        raise ProofError(f"{predictor} is not an argmin.")
    objective = definition.args[0]
    return context.issue(substitute(objective, f=predictor) <= objective, f"the definition of {predictor}")


def below_sup(context: Context, term: Expr) -> Fact:
    return context.issue(term <= Sup(term), "the definition of the supremum")


def take_sup(context: Context, fact: Fact) -> Fact:
    """From t <= u for every f and vertex, sup t <= u."""
    context.accept(fact)
    small, large = sides(fact.relation)
    require_free(large, INDICES, "A bound on a supremum")
    _require_uniform(fact)
    return context.issue(Sup(small) <= large, "taking the supremum", [fact])


def cases(context: Context, condition: Relation, if_so: Fact, if_not: Fact) -> Fact:
    """What holds assuming a condition on the parameters, and assuming its negation, holds."""
    require_free(condition, ANYTHING, "The condition of a case split")
    context.require(condition.left, condition.right)
    for case, fact in ((condition, if_so), (condition.negated(), if_not)):
        context.assuming(case).derive(if_so.relation, [fact])
        require_sure(fact, "Each case")
    context.vouch(if_so.relation.left, if_so.relation.right)
    return context.issue(if_so.relation, "both cases", [if_so, if_not])


def cite(statement: Statement) -> Fact:
    """One of the catalogue's cited theorems, to be brought in with `use`."""
    if not any(statement is allowed for allowed in CITED):
        raise ProofError(f"{statement.id} is not a theorem that may be cited. Prove it, or make it a hypothesis.")
    context = Context(statement.hypotheses, statement.integers)
    claim = statement.claim
    context.vouch(claim.gap)
    events = [] if statement.failure is None else [Event(claim.gap, statement.failure)]
    return context.issue(claim, statement.title, events=events, cited=[f"{statement.title} [{statement.source}]"])


def _require_uniform(fact: Fact) -> None:
    if any(event.varies for event in fact.events):
        raise ProofError(
            f"{fact.relation} holds for each fixed f, on an event that depends on f, not for all f at once. "
            "Take a union over the class, or go through a predictor that does not depend on the sample."
        )


def conclude(fact: Fact, statement: Statement) -> Fact:
    """`statement`, if `fact` gives its claim from its hypotheses and spends no more than its failure probability."""
    context = Context(statement.hypotheses, statement.integers)
    theorem = context.derive(statement.claim, [fact], statement.title or statement.id)
    if statement.failure is None:
        require_sure(theorem, "A statement with no failure probability")
        return theorem
    forbidden = ANYTHING if statement.uniform else POINT | SAMPLE
    require_free(statement.failure, forbidden, "The failure probability")
    if statement.uniform:
        _require_uniform(theorem)
    for event in theorem.events:
        require_free(event.subject + event.failure, INDICES - {"f"}, "A statement's good event")
    context.check(theorem.failure <= statement.failure, "To spend no more than the stated failure probability, it")
    return theorem
