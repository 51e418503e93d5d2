"""Saved proofs: JSON with a table of objects. Each row is a class and its fields, and refers only to earlier rows."""

import json
from collections.abc import Callable
from dataclasses import fields
from fractions import Fraction
from typing import Any, TypeVar

from certbound.errors import CertboundError, InputError
from certbound.trusted.constants.rates import Argument, Growth, Rate, RateProof
from certbound.trusted.constants.replay import Link
from certbound.trusted.constants.sign_at_infinity import Primitive
from certbound.trusted.formulas.expr import Expr, Relation
from certbound.trusted.formulas.propositions import Compound
from certbound.trusted.inequalities.calculus_rules import End
from certbound.trusted.inequalities.checker import RULES, Inference, Proof
from certbound.trusted.inequalities.goals import Sequent
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.question import Question
from certbound.trusted.inequalities.z3_problem import Effort
from certbound.trusted.status import Status

J = TypeVar("J", bound=Judgement)
K = TypeVar("K", bound=Judgement)

FORMAT = "certbound proof 1"
_MOST_NODES = 10**6
_RECORDS = (Question, Proof, Inference, Sequent, Relation, Compound, End, Effort, *RULES)
_RATE_RECORDS = (Rate, RateProof, Growth, Argument, Link, Primitive)


class WrongProof(CertboundError):
    """The file can be read, but does not show what it says."""


def _expr(op: str, args: tuple[Expr, ...], label: Any, binds: str | None) -> Expr:
    """A name must be a word, so that the claim that is shown can be read in one way only."""
    node, name = Expr(op, args, label, binds), label if op == "var" else binds
    if node.size > _MOST_NODES or not (name is None or (name.isidentifier() and name not in ("pi", "π", "oo"))):
        raise ValueError("a formula is too large, or has a name that is not a word")
    return node


_MAKERS: dict[str, Any] = {
    **{record.__name__: record for record in (*_RECORDS, *_RATE_RECORDS)},
    "Expr": _expr,
    "Status": Status,
    "Fraction": lambda top, bottom: Fraction(int(top, 16), int(bottom, 16)),
    "frozenset": lambda *names: frozenset(names),
}


def _fields(value: Any) -> list[Any]:
    match value:
        case Expr():
            return [value.op, value.args, value.label, value.binds]
        case Fraction():
            return [hex(value.numerator), hex(value.denominator)]  # Python limits the length of decimals
        case Status():
            return [value.value]
        case frozenset():
            return sorted(value)
    return [getattr(value, field.name) for field in fields(value)]


def dump_proof(judgement: Judgement) -> str:
    rows: list[str] = []
    places: dict[tuple[type, object], int] = {}

    def written(value: Any) -> Any:
        if value is None or type(value) in (bool, int, str):
            return value
        if isinstance(value, tuple):
            return [written(part) for part in value]
        if (key := (type(value), value)) not in places:
            rows.append(json.dumps([type(value).__name__, *map(written, _fields(value))]))
            places[key] = len(rows) - 1
        return {"row": places[key]}

    head = {"format": FORMAT, "status": judgement.status, "claim": str(judgement.question)}
    head |= {"question": written(judgement.question), "proof": written(judgement.proof)}
    return json.dumps(head)[:-1] + ', "objects": [\n' + ",\n".join(rows) + "\n]}\n"


def is_proof(document: object) -> bool:
    return isinstance(document, dict) and str(document.get("format")).startswith("certbound proof")


def check_proof(document: Any, judge: Callable[..., J], judge_of_rates: Callable[..., K]) -> J | K:
    """The judgement in a saved proof, as `json.loads` gives it. Raises WrongProof, or InputError if it is malformed."""
    objects: list[Any] = []

    def read(value: Any) -> Any:
        if isinstance(value, float):
            raise TypeError("a number is not whole")
        if isinstance(value, dict):
            return objects[value["row"]]
        return tuple(map(read, value)) if isinstance(value, list) else value

    try:
        if document["format"] != FORMAT:
            raise ValueError(f"its format is not {FORMAT!r}")
        for kind, *parts in document["objects"]:
            objects.append(_MAKERS[kind](*map(read, parts)))
        question, proof = read(document["question"]), read(document["proof"])
        stated = (document["status"], document["claim"])
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"This is not a saved proof: {error!r}. Save it again with `certbound prove -o`.") from None
    judgement = judge_of_rates(question, proof) if isinstance(question, Rate) else judge(question, proof)
    if judgement.proof is None:
        raise WrongProof(f"The proof does not hold: {judgement.remark or 'it is missing'}.")
    if stated != (judgement.status, str(question)):
        raise WrongProof(f"The file says one thing and shows another: {summary(judgement)}")
    return judgement


def summary(judgement: Judgement) -> str:
    """The status and the claim, written from the trees that were checked."""
    names = sorted(judgement.question.names) if judgement.failed else []
    values = ", ".join(f"{name} = {judgement.point[name]}" for name in names)
    return f"{judgement.status}: {judgement.question}" + (values and f". It fails at {values}")
