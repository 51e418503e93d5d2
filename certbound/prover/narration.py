"""A proof tree as steps that a person can follow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from certbound.formula import FUNCTIONS, ONE, Expr, Relation, add, num, var
from certbound.prover.search.derived import FACTOR, LARGER, SMALLER, WHOLE
from certbound.trusted.formulas.propositions import relations_in
from certbound.trusted.inequalities.boxes import Boxes
from certbound.trusted.inequalities.calculus_rules import Along, Concave, End, Induction, Monotone
from certbound.trusted.inequalities.checker import Inference
from certbound.trusted.inequalities.classical import Classical, Taylor
from certbound.trusted.inequalities.goals import CONVERGES, Sequent
from certbound.trusted.inequalities.question import Question
from certbound.trusted.inequalities.rules import Addition, Arithmetic, Cases, Instance, Numeric, Powers, Substitute
from certbound.trusted.inequalities.sum_rules import (
    ChangeVariable,
    Converges,
    Divide,
    Dominated,
    Estimate,
    IntegralTest,
    Telescope,
    Termwise,
)

_SMALL = 6
_IDENTITIES = {
    "gamma": "Euler's gamma integral",
    "gamma_in_logs": "Euler's gamma integral in logarithms",
    "beta": "Euler's beta integral",
    "binomial": "the binomial theorem",
    "zeta2": "Euler's sum of 1/k**2",
    "zeta4": "Euler's sum of 1/k**4",
}

Part = str | Expr | Relation


def spelled(parts: Iterable[Part]) -> str:
    return "".join(str(part).replace(" == ", " = ") for part in parts)


class Step(NamedTuple):
    """One line of a proof: words and formulas to be joined in order. It supports the nearest shallower line above."""

    depth: int
    parts: tuple[Part, ...]

    def __str__(self) -> str:
        return "  " * self.depth + spelled(self.parts)


def is_guard(relation: Relation, question: Question) -> bool:
    """Whether a relation of a clause only keeps a hypothesis within its domain, and is not the user's own."""
    written = relations_in(*question.claims)
    return relation not in written and relation.negated() not in written


def listed(items: Iterable[Part]) -> list[Part]:
    """a, b and c"""
    parts = [part for item in items for part in (", ", item)][1:]
    return [*parts[:-2], " and ", parts[-1]] if len(parts) > 1 else parts


def stated(goal: Sequent) -> list[Part]:
    if goal.op == CONVERGES:
        return [goal.expr, " converges"]
    if goal.expr.op == "add" and goal.expr.args[-1].op == "neg" and all(t.op != "neg" for t in goal.expr.args[:-1]):
        return [Relation(add(*goal.expr.args[:-1]), goal.op, goal.expr.args[-1].args[0])]
    return [goal.relation]


def _approach(name: str, end: End) -> list[Part]:
    return ["as ", var(name), " tends to ", end.at] if end.is_limit else ["at ", var(name).eq(end.at)]


def _along(rule: Along, goal: Sequent) -> list[Part]:
    name = var(rule.name)
    if isinstance(rule, Concave):
        shape: list[Part] = (
            ["is concave in ", name] if rule.weight is ONE else ["can only rise and then fall with ", name]
        )
        ends = [*_approach(rule.name, rule.lower), " and ", *_approach(rule.name, rule.upper)]
        return ["The difference of the sides ", *shape, ", so it suffices that the claim holds ", *ends, "."]
    assert isinstance(rule, Monotone)
    start = _approach(rule.name, rule.lower if rule.side > 0 else rule.upper)
    trend = "is constant in " if goal.op == "==" else "increases with " if rule.side > 0 else "decreases with "
    opening: list[Part] = ["By induction on ", name, ": it"] if isinstance(rule, Induction) else ["It"]
    return [*opening, " holds ", *start, ", and the difference of the sides ", trend, name, "."]


def _arithmetic(rule: Arithmetic, goal: Sequent) -> list[Part]:
    if not rule.effort.tangents:
        return ["This is real arithmetic (z3)."]
    formulas = [goal.expr, *(assumption.gap for assumption in goal.assumptions)]
    terms = dict.fromkeys(node for formula in formulas for node in formula.outer_subterms() if node.free)
    known = [
        fact for node in terms if node.op in ("exp", "log") for fact in FUNCTIONS[node.op].tangents(node, *node.args)
    ]
    facts = listed(
        [*known, "monotonicity"] if 0 < len(known) <= 4 else ["the functions' tangent lines", "monotonicity"]
    )
    return ["This is real arithmetic (z3), given ", *facts, "."]


def _estimate(rule: Estimate) -> list[Part]:
    verb = {"==": "equals", "<=": "is at most", ">=": "is at least", "<": "is below", ">": "exceeds"}[rule.op]
    subject = "The integrand" if rule.total.op == "Integral" else "Each term"
    match rule:
        case Divide(side=0):
            return ["Cut the range of ", rule.total, " at ", rule.at, "."]
        case Divide():
            return ["Extend the range of ", rule.total, " to ", rule.at, ", and subtract what it gains."]
        case Termwise():
            other = add(*(part.args[0] if weight is ONE else weight * part.args[0] for weight, part in rule.parts))
            return [f"{subject} of ", rule.total, f" {verb} ", other, "."]
        case ChangeVariable():
            return ["In ", rule.total, ", replace the variable by ", rule.old, "."]
        case IntegralTest():
            step = "before" if rule.before else "after"
            return [f"Each term {verb} the integral of ", rule.curve, f" over the step {step} it."]
        case Telescope() if rule.total.op == "Integral":
            return [f"The integrand {verb} the derivative of ", rule.primitive, "."]
        case Telescope():
            return [f"Each term {verb} one step's rise in ", rule.primitive, ", and those telescope."]
        case Taylor():
            share = var(rule.share)
            return ["Evaluate ", rule.total, " by Taylor's theorem, for some ", share, " between 0 and 1."]
    assert isinstance(rule, Classical)
    title = _IDENTITIES.get(rule.identity, f"the series of {rule.identity}")
    return ["Evaluate " if rule.op == "==" else "Bound ", rule.total, f" by {title}."]


def _is_by_law(rule: Instance) -> bool:
    return any(name in (FACTOR.label, SMALLER.label) for name, _ in rule.values)


def _is_by_symmetry(rule: Instance, goal: Sequent) -> bool:
    return bool(rule.values) and rule.expr is goal.expr and all(name in goal.expr.free for name, _ in rule.values)


def _law(rule: Instance, goal: Sequent) -> list[Part]:
    values = dict(rule.values)
    if FACTOR.label in values:
        sign = {"!=": "not zero", ">": "positive", ">=": "not negative"}.get(goal.op)
        return ["Take out the factor ", values[FACTOR.label], f", which is {sign}." if sign else "."]
    if WHOLE.label in values:
        return ["The difference of the sides is at least ", values[SMALLER.label], "."]
    function = rule.assumptions[-1].left.op
    action = {"log": "Take logarithms of", "exp": "Exponentiate", "pow": "Square"}.get(function, f"Apply {function} to")
    return [f"{action} both sides of ", Relation(LARGER, goal.op, SMALLER).subs(values), "."]


def _instance(rule: Instance, goal: Sequent) -> list[Part]:
    if _is_by_law(rule):
        return _law(rule, goal)
    if _is_by_symmetry(rule, goal):
        return ["Replacing ", *listed(f"{name} by {value}" for name, value in rule.values), " gives the other case."]
    lemmas = [met for one in rule.assumptions if (met := one.subs(dict(rule.values))) not in goal.assumptions]
    if not rule.values:
        return ["First show ", *listed(lemmas), "."] if lemmas else ["Fewer assumptions suffice."]
    names = listed(var(name).eq(term) for name, term in rule.values)
    return ["Put ", *names, *([", and keep that ", *listed(lemmas)] if lemmas else []), "."]


def _reason(proof: Inference) -> list[Part]:
    match rule := proof.rule:
        case Cases():
            return ["Take the cases ", rule.relation, " and ", rule.relation.negated(), "."]
        case Instance():
            return _instance(rule, proof.goal)
        case Substitute() if rule.new:
            return ["Put ", var(str(rule.new)).eq(rule.meaning), ", so that ", var(rule.name).eq(rule.value), "."]
        case Substitute():
            return ["Here ", var(rule.name).eq(rule.value), "."]
        case Numeric():
            return ["Interval arithmetic shows this."]
        case Arithmetic():
            return _arithmetic(rule, proof.goal)
        case Boxes():
            spans = (Relation(num(low), "<=", var(name)) for name, low, _ in rule.ranges)
            tops = (var(name) <= num(high) for name, _, high in rule.ranges)
            box = listed(bound for pair in zip(spans, tops, strict=True) for bound in pair)
            return ["Interval arithmetic shows this on pieces that cover ", *box, "."]
        case Powers():
            return ["Compare the bases and the exponents."]
        case Addition():
            return ["Expand ", rule.term, " by its addition formula."]
        case Along():
            return _along(rule, proof.goal)
        case Converges():
            return ["Its terms are small enough towards each end."]
        case Dominated():
            return ["Its terms are no larger in size than ", rule.majorant, "."]
        case Estimate():
            return _estimate(rule)
    if proof.goal.op == "==":
        return ["This is an identity."]
    return ["This is real arithmetic (z3)." if proof.goal.expr.op == "add" else "Its factors' signs show this."]


def _labels(proof: Inference) -> list[list[Part]]:
    """What each of the last children is for."""
    match rule := proof.rule:
        case Cases():
            return [["If ", case, ": "] for case in (rule.relation, rule.relation.negated())]
        case Induction():
            return [["The step: "]]
        case Monotone():
            return [["The derivative: " if rule.side > 0 else "Minus the derivative: "]]
        case Concave():
            return [
                ["Minus the second derivative: "]
                if rule.weight is ONE
                else ["The derivative over ", rule.weight, " falls: "]
            ]
    return []


def _in_normal_form(proof: Inference) -> Inference:
    """A step that only tidies its formula is told as the step after it."""
    rule = proof.rule
    only_tidies = isinstance(rule, Instance) and not rule.values and rule.assumptions == proof.goal.assumptions
    return proof.children[-1] if only_tidies and proof.children else proof


def _support(proof: Inference) -> list[Inference]:
    """The children, but for a law that everyone knows, or a case that has been told."""
    rule = proof.rule
    is_known = isinstance(rule, Instance) and (_is_by_law(rule) or _is_by_symmetry(rule, proof.goal))
    return [_in_normal_form(child) for child in (proof.children[:-1] if is_known else proof.children)]


def _goes_without_saying(proof: Inference, last: bool) -> bool:
    return proof.rule is None and (not last or proof.goal.expr.size < _SMALL)


def is_for_a_negative_power(proof: Inference) -> bool:
    """That a base is not 0 if its exponent is negative. Without its condition, the step would read as false."""
    conditions = proof.goal.assumptions[-1:]
    return proof.goal.op == "!=" and not proof.children and any(one == (one.left < 0) for one in conditions)


def narrate(
    proofs: Sequence[Inference],
    wording: Mapping[Sequent, list[Part]],
    depth: int = 0,
    labels: Sequence[list[Part]] = (),
) -> Iterator[Step]:
    """`wording` has the goals that the user wrote, as they were written."""
    for proof, label in zip(proofs, [*[[]] * (len(proofs) - len(labels)), *labels], strict=True):
        if not label and proof.goal not in wording and is_for_a_negative_power(proof):
            continue
        if label or not depth or not _goes_without_saying(proof, proof is proofs[-1]):
            claim = wording.get(proof.goal) or stated(proof.goal)
            yield Step(depth, (*label, *claim, ". ", *_reason(proof)))
            yield from narrate(_support(proof), wording, depth + 1, _labels(proof))
