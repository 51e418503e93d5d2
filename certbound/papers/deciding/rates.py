"""Steps with O(·), o(·), Ω(·), Θ(·) or ≲. Each is proved as an inequality with a constant that worlds suggest."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from operator import truediv
from typing import NamedTuple

from certbound.errors import InputError
from certbound.formula import Expr, Relation, log, num, sqrt, var
from certbound.papers.deciding.conventions import SMALL
from certbound.papers.deciding.explicit import is_explicit_total
from certbound.papers.deciding.findings import Finding, Task, joined
from certbound.papers.deciding.question import Question
from certbound.papers.deciding.shapes import factors, summands, with_factor
from certbound.papers.deciding.unfolding import thorough
from certbound.papers.deciding.worlds import NotFinite, NoValue, Plan, RoughWorld, World, text_of
from certbound.papers.printing import plain, pretty
from certbound.papers.reading.context import Fact, Standing
from certbound.papers.reading.setting import DESCRIBED
from certbound.papers.reading.sorts import Shape
from certbound.papers.terms import COUNTS, OUTCOME, at_most, atoms, is_name, operators
from certbound.trusted.formulas.expr import add
from certbound.trusted.status import Status

_GROWING = ("n", "T", "N", "m", "t", "k", "K", "d")
_LARGEST_CONSTANT = 4096
_FROM = 3  # the least value of a variable that tends to infinity, so that its log is over 1
_FAR, _FURTHER, _BEYOND = 1e30, 1e60, 1e100
_LEAST_EXCESS, _LEAST_DRIFT = 0.11, 0.04  # a log adds 0.01 to the power of the count, and 0.1 to that of another letter
_ROOT_OF_A_LOG = 0.004
_TUNABLE = {"eta", "epsilon", "varepsilon", "lambda", "alpha", "gamma", "delta", "h", "m", "k"}
_MOST_TUNED, _ROUNDING = 2, 1e-6
_SHRINKING = (0, -1 / 5, -1 / 4, -1 / 3, -2 / 5, -1 / 2, -2 / 3, -3 / 4, -1, -3 / 2, -2)
_EITHER_WAY = (*_SHRINKING, *(-power for power in _SHRINKING[1:]))
Prove = Callable[[Expr, Task], Finding | None]


class _Rate(NamedTuple):
    """`small` is at most a constant times `large`."""

    small: Expr
    large: Expr
    in_size: bool  # and so is its negative
    kind: str = "O"  # or o, O_tilde or ≲


def decide_rate(relation: Relation, task: Task, prove: Prove, is_doubtful: bool) -> Finding:
    rates = _rates(relation)
    findings = [_proof(rate, task, prove) for rate in rates]
    proofs = [found for found in findings if found is not None]
    if proofs and len(proofs) == len(rates):
        return joined(proofs)
    is_doubtful |= relation.left.op != "Order" and "Order" in operators(relation.left)  # its parts may cancel
    # Words about a letter matter if it is of a kind that moves with the count.
    may_move = not task.unread or bool((task.unread - task.asymptotics.fixed) & (_TUNABLE | COUNTS))
    is_doubtful |= may_move if task.doubt == DESCRIBED else bool(task.doubt)
    for rate in rates if not (is_doubtful or task.is_cited) else ():
        with suppress(InputError):  # a definition may not fit where it is written out
            if found := _suspicion(rate, task):
                return found
    return Finding(Status.OPEN, f"It holds if {pretty(relation)}.", needs=pretty(relation))


def without_common_orders(relation: Relation) -> Relation:
    """A remainder that stands on both sides is carried along."""
    if relation.op not in ("<=", ">=", "==") or "Order" not in operators(relation.left):
        return relation
    left, right = summands(relation.left, False), summands(relation.right, False)
    common = [part for part in dict.fromkeys(left) if part in right and "Order" in operators(part)]
    sides = [[part for part in side if part not in common] for side in (left, right)]
    is_carried = common and all(left.count(part) == right.count(part) for part in common)
    is_exact = not any("Order" in operators(part) for side in sides for part in side)
    return Relation(add(*sides[0]), relation.op, add(*sides[1])) if is_carried and is_exact else relation


def _rates(relation: Relation) -> list[_Rate]:
    left, right = relation.left, relation.right
    if left.op == "Order" and left.label.startswith("O") and not left.label.startswith("Omega"):
        is_weaker = right.op == "Order" and right.label in (left.label, "O_tilde")
        left = left.args[0] if is_weaker else left
    elif right.op == "Order" and right.label in ("O", "O_tilde") and "Order" in operators(left):
        left = add(*map(_size_of, summands(left)))
    parts = summands(right)
    orders = [(part, x) for part in parts for x in factors(part) if x.op == "Order"]
    rest = [part for part in parts if part not in dict(orders)]
    scale = add(*(_unsigned(with_factor(part, order, order.args[0])) for part, order in orders))
    if "Order" in operators(add(left, scale, *rest)):
        return []
    kinds = {order.label.removesuffix("_tilde") for _, order in orders}
    if relation.op in (r"\lesssim", r"\gtrsim", r"\asymp"):
        both = [_Rate(left, add(scale, *rest) if orders else right, False, "≲"), _Rate(right, left, False, "≲")]
        is_plain = not orders or (kinds == {"O"} and relation.op == r"\lesssim")
        return {r"\lesssim": both[:1], r"\gtrsim": both[1:], r"\asymp": both}[relation.op] if is_plain else []
    excess = left - add(*rest) if rest else left
    above, below = _Rate(excess, scale, relation.op == "=="), _Rate(scale, excess, False)
    if kinds in ({"O"}, {"o"}) and relation.op in ("==", "<="):
        labels = {order.label for _, order in orders}
        return [above._replace(kind=labels.pop() if len(labels) == 1 else "O")]
    is_positive = len(orders) == 1 and orders[0][0] is orders[0][1]
    if is_positive and kinds == {"Omega"} and relation.op in ("==", ">="):
        return [below]
    return [above, below] if is_positive and kinds == {"Theta"} and relation.op == "==" else []


def _size_of(part: Expr) -> Expr:
    """Up to a constant, at least as large as the part, which may have one O(·) as a factor."""
    order = next((x for x in factors(part) if x.op == "Order" and x.label == "O"), None)
    return abs(_unsigned(part if order is None else with_factor(part, order, order.args[0])))


def _unsigned(term: Expr) -> Expr:
    return _unsigned(term.args[0]) if term.op == "neg" else term


def _growing(rate: _Rate, task: Task) -> str | None:
    said = task.asymptotics
    counts = sorted(_GROWING, key=lambda name: name not in said.growing)
    counts = [name for name in counts if name in rate.small.free - said.vanishing]
    return next((name for name in counts if var(name) in atoms(rate.large) or not rate.large.free), None)


def _is_explicit(goal: Expr, count: str) -> bool:
    """Whether it shows how it depends on the count, as a norm or a function's value does not."""
    named = [atom for atom in atoms(goal) if atom.op != "var" and not is_explicit_total(atom)]
    return all((atom.op in ("size", "trace") or atom.label == "_") and count not in atom.free for atom in named)


def _may_hold_the_rest_fixed(rate: _Rate, task: Task, count: str) -> bool:
    """Not if another letter moves too, or the constant may not depend on it."""
    said, others = task.asymptotics, (rate.small.free | rate.large.free) - {count}
    if rate.kind == "≲" and (others - rate.large.free) & (others if said.is_universal else COUNTS | SMALL):
        return False
    given = [fact.claim for fact in task.facts if fact.standing == Standing.ASSUMED or fact.defines]
    is_tied = any(count in claim.free and claim.free & others and not _has_room(claim, count) for claim in given)
    return not (others & (said.growing | said.vanishing) or is_tied)


def _has_room(claim: Expr, count: str) -> bool:
    """Whether the count can grow alone under it, as under n ≥ d, or under a fact about other terms."""
    is_plain = all(atom.op == "var" for atom in atoms(claim))
    return not is_plain or (claim.op in ("<", "<=") and claim.args[1] is var(count))


def _proof(rate: _Rate, task: Task, prove: Prove) -> Finding | None:
    """With a universal constant if there is one, and otherwise with all but one count held fixed."""
    if rate.kind != "o" and (found := _with_a_constant(rate, task, prove)):
        return found
    name, goal = _growing(rate, task), Question(at_most(rate.small, rate.large), task).goal
    if name is None or not _is_explicit(goal, name) or not _may_hold_the_rest_fixed(rate, task, name):
        return None
    if _excess(rate, task, _LEAST_DRIFT):
        return None
    # A rate without its logs allows a few more, and o(·) is met by anything that is smaller by the root of a log.
    logs = {"o": 1 / sqrt(log(var(name))), "O_tilde": log(var(name)) ** 2}
    large = rate.large * logs[rate.kind] if rate.kind in logs else rate.large
    start = {name: num(_FROM)}
    is_large = Fact(at_most(num(_FROM), var(name)), Standing.ASSUMED)
    sizes = [abs(_unsigned(part.subs(start))) for part in summands(rate.small)]
    has_others = len(rate.small.free | large.free) > 1
    scaled = rate._replace(large=large * (add(*sizes) / large.subs(start)) if has_others else large)
    found = _with_a_constant(scaled, replace(task, facts=(*task.facts, is_large)), prove)
    limit = f"{name} → ∞" + " with the other quantities fixed" * has_others
    facts = [at for at in found.facts if at < len(task.facts)] if found else []
    conditions = [*found.conditions, limit] if found else []
    return found and replace(found, status=Status.CONDITIONAL, reason="", facts=facts, conditions=conditions)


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
    return replace(joined(proofs), reason=f"It holds with the constant {constant}.")


def _in_letters(rate: _Rate, task: Task) -> tuple[Question, Expr]:
    """With the definitions of numbers written out, and a letter for each other quantity."""
    facts = (x for x in task.facts if not (x.defines and task.sorts.shape(x.claim.args[0]) == Shape.MATRIX))
    question = Question(at_most(rate.small, rate.large), replace(task, facts=tuple(facts)), thorough()[-1])
    letters = {x: var(plain(x)) for x in atoms(question.goal) if x.op != "var" and not x.binds}
    question.plan.lower |= {letter.label: 1.0 for letter in letters.values()}
    return question, question.goal.replace(letters)


def _growth(goal: Expr, plan: Plan, ends: Sequence[dict[str, float]]) -> tuple[float, World]:
    """The log of the factor by which the ratio of its sides changes from one point to the other, and that world."""
    kind = World if "total" in operators(goal.args[1]) else RoughWorld
    worlds = [kind(plan, 0, fixed=end) for end in ends]
    near, far = (abs(world.value(truediv(*goal.args), {})) for world in worlds)
    if any(_cancels(part, world) for world in worlds for part in goal.outer_subterms()):
        raise NoValue
    return math.log(far / near), worlds[1]


def _cancels(term: Expr, world: World) -> bool:
    """Far out, floating point cannot tell a difference of large terms, or (1 + 1/n)^n, from rounding."""
    if term.op == "add" and "total" in operators(term) and any(x.op == "neg" for x in term.args):
        return True  # a long sum is known only roughly
    if term.op == "add":
        return abs(world.value(term, {})) < _ROUNDING * max(abs(world.value(x, {})) for x in term.args)
    is_curved = term.op == "log" or (term.op == "pow" and term.args[1].free)
    return bool(is_curved and term.args[0].op == "add" and abs(world.value(term.args[0], {}) - 1) < _ROUNDING)


def _excess(rate: _Rate, task: Task, least: float, for_the_count: float = _LEAST_DRIFT) -> Finding | None:
    """Where the count is large, the ratio of the sides may still grow as a power of it, or of a letter in the rate."""
    question, goal = _in_letters(rate, task)
    count = _growing(rate._replace(small=goal.args[0], large=goal.args[1]), task)
    is_universal = rate.kind == "≲" and task.asymptotics.is_universal
    tracked = sorted(
        x.label for x in atoms(goal if is_universal else goal.args[1]) if x.op == "var" and x.label != count
    )
    for name in [count, *tracked] if count else sorted(SMALL.intersection(tracked)):
        is_exponent = any(name in x.args[-1].free for x in goal.args[0].subterms() if x.op in ("pow", "exp"))
        ends = (1e-3, 1e-6) if name in SMALL else (100.0, 200.0) if is_exponent else (1e3, 1e6)
        ends = (_FAR, _FURTHER) if name == count else ends
        with suppress(NoValue, NotFinite, ArithmeticError, ValueError):
            points = [{**({count: _BEYOND} if count else {}), name: at} for at in ends]
            change, world = _growth(goal, question.plan, points)
            power = change / math.log(ends[1] / ends[0])
            if math.copysign(power, change) > (for_the_count if name == count else least):
                witness = {key: text_of(value) for key, value in (world.shown | world.fixed).items() if key != OUTCOME}
                ratio = f"the ratio of {pretty(rate.small)} to {pretty(rate.large)}"
                growth = f"like {pretty(name)}^{round(power, 2):g}" if abs(power) > _LEAST_DRIFT else f"with log {name}"
                trend = f"grows {growth}" if change > _ROUNDING else "does not tend to 0"
                return Finding(Status.SUSPECT, f"With the rest fixed, {ratio} {trend}.", witness=witness)
    return None


def _may_be_tuned(goal: Expr, plan: Plan, count: str, letters: Sequence[str]) -> bool:
    """Whether powers of the count for these letters meet the rate, or come nearer to it than by a power."""
    if count not in goal.free or len(letters) > _MOST_TUNED:
        return True
    span, options = math.log(_FURTHER / _FAR), [_SHRINKING if x in SMALL else _EITHER_WAY for x in letters]
    changes = {}
    for powers in product(*options):
        tuning = dict(zip(letters, powers, strict=True))
        ends = [{count: at, **{x: at**power / 2 for x, power in tuning.items()}} for at in (_FAR, _FURTHER)]
        with suppress(NoValue, NotFinite, ArithmeticError, ValueError):
            changes[powers] = _growth(goal, plan, ends)[0] / span
    untuned = changes.get((0,) * len(letters), math.inf)
    return not changes or min(changes.values()) < min(_LEAST_EXCESS, untuned - _ROUNDING)


def _suspicion(rate: _Rate, task: Task) -> Finding | None:
    """An explicit formula that exceeds its rate by a power or a log, where nothing ties its letters to each other."""
    question, goal = _in_letters(rate, task)
    (small, large), names = goal.args, question.goal.free
    count = str(_growing(rate._replace(small=small, large=large), task))
    others = [fact.claim for at, fact in enumerate(question.task.facts) if at not in question.definitions]
    ties = [claim for claim in others if len(claim.free & names) > 1 and claim.size < 12]
    is_tied = any(claim.op not in ("<", "<=") or claim.args[1] is not var(count) for claim in ties)
    if is_tied or not _is_explicit(question.goal, count) or is_name(rate.small) or not large.free <= small.free:
        return None
    used = (question.task.facts[at] for at in question.definitions)
    if any(fact.rank and count not in fact.claim.free for fact in used):
        return None  # the letter may have been tuned anew
    if not large.free and not (len(names) == 1 and is_explicit_total(small)):
        return None
    discounts = {"gamma"} if any(part is 1 - var("gamma") for part in small.subterms()) else set()
    tunable = sorted((small.free - large.free - discounts - task.asymptotics.fixed - {count}) & _TUNABLE)
    if tunable and _may_be_tuned(goal, question.plan, count, tunable):
        return None
    counts_logs = rate.kind in ("O", "≲") and not task.asymptotics.hides_logs
    least = -_ROUNDING if rate.kind == "o" else _ROOT_OF_A_LOG if counts_logs else _LEAST_EXCESS
    return _excess(rate, task, _LEAST_EXCESS, least)
