"""The value of a statement's right side, from numbers for its parameters and for what the sample shows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from certbound.errors import InputError
from certbound.formula import Expr, Relation, enclose, evaluate, holds, var
from certbound.statements.terms import SCOPES, is_real, n, rewrite, unfold

if TYPE_CHECKING:
    from flint import arb
    from mpmath import mpf

_INPUT_NAMES = {"code": "code_length", "Rad": "rademacher"}
_BITS_PER_DIGIT = 4


class Bound(Protocol):
    """What evaluating a statement takes of it."""

    @property
    def id(self) -> str: ...
    @property
    def bound(self) -> Expr: ...
    @property
    def integers(self) -> tuple[str, ...]: ...
    @property
    def conditions(self) -> tuple[Relation, ...]: ...


def in_plain_variables(term: Expr) -> Expr:
    """`term` with each named quantity, code length and Rademacher complexity as a variable of that name."""
    meanings = {name: var(name) for name in term.free}

    def as_input(part: Expr) -> Expr | None:
        if part.op == "named" and is_real(part):
            return unfold(part)
        name = part.label[0] if part.op == "named" else _INPUT_NAMES.get(part.op)
        if name is None:
            return part if part.op in SCOPES and part.op != "kl_inverse" else None
        # Two different quantities must not share one input.
        return var(name) if meanings.setdefault(name, part) is part else part

    return rewrite(term, as_input)


def enclose_bound(statement: Bound, values: Mapping[str, Any], bits: int) -> arb:
    _check_inputs(statement, values)
    for mean, budget in (part.args for part in statement.bound.subterms() if part.op == "kl_inverse"):
        _require(statement, [mean >= 0, mean <= 1, budget >= 0], values)
    return enclose(statement.bound, values, bits)


def evaluate_bound(statement: Bound, values: Mapping[str, Any], digits: int) -> mpf:
    if is_real(statement.bound):
        _check_inputs(statement, values)
        return evaluate(statement.bound, values, digits)
    return evaluate(var("bound"), {"bound": enclose_bound(statement, values, 128 + _BITS_PER_DIGIT * digits)}, digits)


def _check_inputs(statement: Bound, values: Mapping[str, Any]) -> None:
    for part in statement.bound.subterms():
        if part.op in SCOPES and part.op != "kl_inverse":
            raise InputError(f"The right side of {statement.id} is not a formula in numbers: it contains {part}.")
    if missing := statement.bound.free - values.keys():
        raise InputError(f"{statement.id} needs a value for {', '.join(sorted(missing))}.")
    whole = [var(name) for name in ("n", *statement.integers) if name in statement.bound.free]
    sample_size = [n >= 1] if n in whole else []
    _require(statement, [*statement.conditions, *sample_size, *(Expr("floor", (k,)).eq(k) for k in whole)], values)


def _require(statement: Bound, conditions: list[Relation], values: Mapping[str, Any]) -> None:
    for condition in conditions:
        if not holds(condition, values):
            given = ", ".join(f"{name} = {values[name]}" for name in sorted(condition.free))
            raise InputError(f"{statement.id} needs {condition}, which is not so for {given}.")
