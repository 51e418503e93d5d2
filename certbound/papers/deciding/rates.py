"""Steps with O(·), Ω(·), Θ(·) or ≲. Each is proved as an inequality with a constant that worlds suggest."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from certbound.formula import Expr, Relation, num, var
from certbound.papers.deciding.findings import Finding, Task
from certbound.papers.deciding.models import NotFinite, NoValue, World, text_of
from certbound.papers.deciding.question import Question
from certbound.papers.deciding.shapes import factors, summands, with_factor
from certbound.papers.printing import pretty
from certbound.papers.reading.context import Fact, Standing
from certbound.papers.terms import at_most, atoms, named_parts, operators
from certbound.trusted.formulas.expr import add
from certbound.trusted.status import Status

_GROWING = ("n", "T", "N", "m", "t", "k", "K", "d")
_LARGEST_CONSTANT = 4096
_FROM = 3  # the least value of a variable that tends to infinity, so that its log is over 1
_FAR, _FURTHER, _LEAST_EXCESS = 1e8, 1e16, 0.15  # a log adds 0.04 to the exponent between these
Prove = Callable[[Expr, Task], Finding | None]


class _Rate(NamedTuple):
    """`small` is at most a constant times `large`."""

    small: Expr
    large: Expr
    in_size: bool  # and so is its negative


def decide_rate(relation: Relation, task: Task, prove: Prove, is_doubtful: bool) -> Finding:
    rates = _rates(relation)
    findings = [_proof(rate, task, prove) for rate in rates]
    proofs = [found for found in findings if found is not None]
    if proofs and len(proofs) == len(rates):
        return _joined(proofs)
    if rates and not (task.doubt or is_doubtful or task.is_cited) and (found := _suspicion(rates[0], task)):
        return found
    return Finding(Status.OPEN, f"It holds if {pretty(relation)}.", needs=pretty(relation))


def _rates(relation: Relation) -> list[_Rate]:
    left, right = relation.left, relation.right
    if left.op == "Order" and left.label.startswith("O") and not left.label.startswith("Omega"):
        is_weaker = right.op == "Order" and right.label in (left.label, "O_tilde")
        left = left.args[0] if is_weaker else left
    parts = summands(right)
    orders = [(part, x) for part in parts for x in factors(part) if x.op == "Order"]
    rest = [part for part in parts if part not in dict(orders)]
    scale = add(*(_unsigned(with_factor(part, order, order.args[0])) for part, order in orders))
    if "Order" in operators(add(left, scale, *rest)):
        return []
    kinds = {order.label.removesuffix("_tilde") for _, order in orders}
    if relation.op in (r"\lesssim", r"\gtrsim", r"\asymp"):
        both = [_Rate(left, add(scale, *rest) if orders else right, False), _Rate(right, left, False)]
        is_plain = not orders or (kinds == {"O"} and relation.op == r"\lesssim")
        return {r"\lesssim": both[:1], r"\gtrsim": both[1:], r"\asymp": both}[relation.op] if is_plain else []
    excess = left - add(*rest) if rest else left
    above, below = _Rate(excess, scale, relation.op == "=="), _Rate(scale, excess, False)
    if kinds == {"O"} and relation.op in ("==", "<="):
        return [above]
    is_positive = len(orders) == 1 and orders[0][0] is orders[0][1]
    if is_positive and kinds == {"Omega"} and relation.op in ("==", ">="):
        return [below]
    return [above, below] if is_positive and kinds == {"Theta"} and relation.op == "==" else []


def _unsigned(term: Expr) -> Expr:
    return _unsigned(term.args[0]) if term.op == "neg" else term


def _growing(rate: _Rate) -> str | None:
    return next((name for name in _GROWING if var(name) in atoms(rate.large) and name in rate.small.free), None)


def _proof(rate: _Rate, task: Task, prove: Prove) -> Finding | None:
    """With a universal constant if there is one, and otherwise with all but one count held fixed."""
    if found := _with_a_constant(rate, task, prove):
        return found
    if (name := _growing(rate)) is None:
        return None
    start = {name: num(_FROM)}
    is_large = Fact(at_most(num(_FROM), var(name)), Standing.ASSUMED)
    sizes = [abs(_unsigned(part.subs(start))) for part in summands(rate.small)]
    has_others = len(rate.small.free | rate.large.free) > 1
    scaled = rate._replace(large=rate.large * (add(*sizes) / rate.large.subs(start))) if has_others else rate
    found = _with_a_constant(scaled, replace(task, facts=(*task.facts, is_large)), prove)
    limit = f"{name} → ∞" + " with the other quantities fixed" * has_others
    facts = [at for at in found.facts if at < len(task.facts)] if found else []
    return found and replace(
        found, status=Status.CONDITIONAL, reason="", facts=facts, conditions=[*found.conditions, limit]
    )


def _with_a_constant(rate: _Rate, task: Task, prove: Prove) -> Finding | None:
    question = Question(at_most(rate.small, rate.large), task, euclidean=True)
    ratios = [1.0]
    with suppress(NotFinite):
        for world in (*question.worlds(), *question.worlds(is_typical=True)):
            small, large = (world.value(side, {}) for side in question.goal.args)
            ratios.append((abs(small) if rate.in_size else small) / large if large > 0 else math.inf * (small > large))
    if not (largest := max(ratios)) <= _LARGEST_CONSTANT / 4:
        return None
    constant = 2 ** math.ceil(math.log2(largest) + 1)
    claims = [at_most(side, constant * rate.large) for side in [rate.small, *[-rate.small] * rate.in_size]]
    proofs = []
    for claim in claims:
        if (found := prove(claim, task)) is None:
            return None
        proofs.append(found)
    return replace(_joined(proofs), reason=f"It holds with the constant {constant}.")


def _joined(proofs: list[Finding]) -> Finding:
    conditions = list(dict.fromkeys(condition for found in proofs for condition in found.conditions))
    facts, laws = sorted({at for x in proofs for at in x.facts}), sorted({law for x in proofs for law in x.laws})
    status = Status.CONDITIONAL if conditions else Status.PROVED
    return replace(proofs[0], status=status, facts=facts, laws=laws, conditions=conditions)


def _suspicion(rate: _Rate, task: Task) -> Finding | None:
    """An explicit formula that exceeds its rate by a power, where nothing ties its letters to the count."""
    name = _growing(rate)
    question = Question(at_most(rate.small, rate.large), task, depth=1)
    others = question.goal.free - {name}
    is_tied = any(name in fact.claim.free and fact.claim.free & others and fact.claim.size < 12 for fact in task.facts)
    is_explicit = all(part.op == "var" or part.label == "_" for part in named_parts(question.goal))
    is_tunable = bool(
        (others - rate.large.free)
        & {"eta", "epsilon", "varepsilon", "lambda", "alpha", "gamma", "delta", "h", "m", "k"}
    )
    if (
        name is None
        or is_tied
        or is_tunable
        or not is_explicit
        or question.definitions
        or any(part.binds for part in question.goal.subterms())
    ):
        return None
    with suppress(NoValue, NotFinite, ArithmeticError, ValueError):
        worlds = [World(question.plan, 0, fixed={name: at}) for at in (_FAR, _FURTHER)]
        far, further = (
            abs(world.value(question.goal.args[0], {}) / world.value(question.goal.args[1], {})) for world in worlds
        )
        if (excess := math.log(further / far) / math.log(_FURTHER / _FAR)) > _LEAST_EXCESS:
            witness = {**{key: text_of(value) for key, value in worlds[1].shown.items()}, name: text_of(_FURTHER)}
            ratio = f"the ratio of {pretty(rate.small)} to {pretty(rate.large)}"
            reason = f"With the rest fixed, {ratio} grows like {name}^{excess:.2g}."
            return Finding(Status.SUSPECT, reason, witness=witness)
    return None
