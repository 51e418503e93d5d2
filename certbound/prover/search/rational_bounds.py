"""Moves that trade every function in a goal for a Taylor or Padé bound, and so leave only algebra.

Nothing here is trusted: each bound is proved afresh, as a claim in one variable, wherever it is used.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from certbound.formula import ONE, ZERO, Expr, Relation, derivative, log, mul
from certbound.prover.search.derived import Assume, Compare, Generalize, Tangents
from certbound.prover.search.generalizing import named
from certbound.prover.search.goal_features import Move, functions_in, holds_on_samples
from certbound.prover.search.sampling import samples, signs
from certbound.trusted.inequalities.goals import Goal, Region, is_algebraic

_MOST_TERMS = 3


@dataclass(frozen=True)
class _Bound:
    op: str  # of the function to the bound
    value: Callable[[Expr], Expr]
    conditions: Callable[[Expr], Sequence[Relation]] = lambda u: ()


def _log_bounds(above: Callable[[Expr], Expr]) -> list[_Bound]:
    return [_Bound("<=", above, lambda u: [u > 0]), _Bound(">=", lambda u: -above(1 / u), lambda u: [u > 0])]


def _odd_bounds(cubic: int, quintic: int) -> list[_Bound]:
    return [
        _Bound(">=", lambda u: u - u**3 / cubic, lambda u: [u >= 0]),
        _Bound("<=", lambda u: u - u**3 / cubic + u**5 / quintic, lambda u: [u >= 0]),
    ]


# For each function, the simpler bounds come first.
_BOUNDS = {
    "log": [
        *_log_bounds(lambda u: (u - 1) * (u + 5) / (4 * u + 2)),
        *_log_bounds(lambda u: (u - 1) * (u**2 + 19 * u + 10) / (9 * u**2 + 18 * u + 3)),
        *_log_bounds(
            lambda u: (u - 1) * (3 * u**3 + 131 * u**2 + 239 * u + 47) / (48 * u**3 + 216 * u**2 + 144 * u + 12)
        ),
    ],
    "exp": [
        _Bound("<=", lambda u: 1 + u + u**2 / 2, lambda u: [u <= 0]),
        _Bound("<=", lambda u: (6 + 4 * u + u**2) / (6 - 2 * u), lambda u: [u < 3]),
        _Bound(">=", lambda u: 1 + u + u**2 / 2, lambda u: [u >= 0]),
        _Bound(">=", lambda u: 1 + u + u**2 / 2 + u**3 / 6),
    ],
    "cos": [
        _Bound("<=", lambda u: 1 - u**2 / 2 + u**4 / 24),
        _Bound(">=", lambda u: 1 - u**2 / 2),
        _Bound(">=", lambda u: 1 - u**2 / 2 + u**4 / 24 - u**6 / 720),
    ],
    "sin": _odd_bounds(6, 120),
    "atan": _odd_bounds(3, 5),
}


def _linear_terms(where: Region, formula: Expr) -> dict[Expr, Expr]:
    """The coefficient of each function, if the formula is linear in functions that have bounds; else nothing."""
    nodes = functions_in(formula)
    if not all(node.op in _BOUNDS and not functions_in(node.args[0]) for node in nodes):
        return {}
    rest = formula.replace(dict.fromkeys(nodes, ZERO))
    found = {node: where.simplify(formula.replace(dict.fromkeys(nodes, ZERO) | {node: ONE}) - rest) for node in nodes}
    is_linear = where.simplify(sum((c * node for node, c in found.items()), rest) - formula) is ZERO
    return found if is_linear else {}


def _with_logs_joined(where: Region, terms: dict[Expr, Expr]) -> dict[Expr, Expr]:
    """c*log(a) - c*log(b) is c*log(a/b), whose bounds are tight where a is b."""
    groups: dict[Expr, list[Expr]] = {}
    for node, c in terms.items():
        opposite = where.simplify(-c)
        if node.op == "log" and opposite in groups:
            groups[opposite].append(node.args[0] ** -1)
        elif node.op == "log":
            groups.setdefault(c, []).append(node.args[0])
    logs = {log(where.simplify(mul(*parts))): c for c, parts in groups.items()}
    return {node: c for node, c in terms.items() if node.op != "log"} | logs


def _alone(conditions: int, goal: Goal) -> Move:
    """Forget all but the conditions on the new variable, which come last."""
    return Move(Assume(goal.region.assumptions[len(goal.region.assumptions) - conditions :]))


def _proof_of(goal: Goal, node: Expr, bound: _Bound) -> Move:
    conditions = tuple(bound.conditions(node.args[0]))
    return Move(Generalize(named(goal, node.args), conditions), then=(partial(_alone, len(conditions)),))


def _traded(goal: Goal, terms: dict[Expr, Expr], choice: int) -> Move | None:
    where, points = goal.region, samples(goal.region, goal.expr)
    chain, lemmas = [goal.simple], {}
    for node, c in terms.items():
        op = {frozenset([1]): ">=", frozenset([-1]): "<="}.get(frozenset(signs(c, points)))
        usable = [
            bound
            for bound in _BOUNDS[node.op]
            if bound.op == op and all(holds_on_samples(where, need) for need in bound.conditions(node.args[0]))
        ]
        if not usable:
            return None
        bound = usable[min(choice, len(usable) - 1)]
        lemma = Relation(node, bound.op, bound.value(node.args[0]))
        lemmas[lemma] = _proof_of(goal, node, bound)
        chain.append(chain[-1] - c * (node - lemma.right))
    if not holds_on_samples(where, Relation(chain[-1], goal.op, ZERO)):
        return None
    move = Move(Assume(where.assumptions))
    for smaller in reversed(chain[1:]):
        move = Move(Compare(where.simplify(smaller)), then=(move,))
    proofs = tuple((where.goal(lemma), proof) for lemma, proof in lemmas.items())
    return Move(Assume((*where.assumptions, *lemmas)), then=(move,), known=proofs)


def rational_bounds(goal: Goal) -> Iterator[Move]:
    where = goal.region
    terms = _with_logs_joined(where, _linear_terms(where, goal.expr) or _linear_terms(where, goal.simple))
    has_waves = any(node.op in ("sin", "cos") for node in terms)
    # In one variable differentiation removes the other functions, and is what proves the bounds.
    is_needed = len(goal.simple.free) > 1 or (has_waves and len(where.assumptions) > 1)
    if is_needed and 0 < len(terms) <= _MOST_TERMS:
        leaves_algebra = all(is_algebraic(assumption.gap) for assumption in where.assumptions)
        for move in islice(filter(None, (_traded(goal, terms, choice) for choice in range(3))), 1):
            yield replace(move, cost=0 if leaves_algebra else 3)


def _balance_points(where: Region, formula: Expr) -> Iterator[tuple[Expr, Expr]]:
    """(x, c) for a formula that weighs c*log(x) against x."""
    for node in functions_in(formula):
        if node.op == "log" and (x := node.args[0]).op == "var":
            rest = formula.replace({node: ZERO})
            weight = formula.replace({node: ONE}) - rest
            if not any(x.label in inner.free for inner in functions_in(rest)):
                slope = where.simplify(derivative(rest, x.label))
                if slope is not ZERO and x.label not in (ratio := where.simplify(-weight / slope)).free:
                    yield x, ratio


def tangents_to_logarithms(goal: Goal) -> Iterator[Move]:
    """To solve x >= c*log(x) + b for x, bound the logarithm by its tangents at c and at 2c."""
    where = goal.region
    hard = [where.simplify(one.gap) for one in where.assumptions if not is_algebraic(one.gap)]
    for x, c in (found for formula in [goal.simple, *hard] if hard for found in _balance_points(where, formula)):
        lemmas = [log(x / at) <= x / at - 1 for at in (c, 2 * c)]
        if lemmas[0] not in where.assumptions and holds_on_samples(where, c > 0):
            yield Move(Assume((*where.assumptions, *lemmas)), then=(Move(Tangents(60_000)),))
            return
