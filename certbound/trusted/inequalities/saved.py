"""Saved proofs: JSON with a table of objects. Each row is a class and its fields, and refers only to earlier rows."""

from collections.abc import Callable
from dataclasses import fields
from fractions import Fraction
from functools import cache, partial
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

from certbound.errors import CertboundError, InputError
from certbound.trusted.constants.rates import Argument, Growth, Rate, RateJudgement, RateProof
from certbound.trusted.constants.replay import Link
from certbound.trusted.constants.sign_at_infinity import Primitive
from certbound.trusted.formulas.expr import COMPARISONS, Expr, Relation
from certbound.trusted.formulas.grammar import is_well_formed
from certbound.trusted.formulas.propositions import Compound, relations_in
from certbound.trusted.inequalities.calculus_rules import End
from certbound.trusted.inequalities.checker import RULES, Inference, Proof
from certbound.trusted.inequalities.goals import Sequent
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.question import Question
from certbound.trusted.inequalities.z3_problem import Effort
from certbound.trusted.status import Status

J = TypeVar("J", bound=Judgement)
K = TypeVar("K", bound=Judgement)

FORMAT = "certbound proof 2"
SECONDS_TO_CHECK = 60  # a file can ask for any amount of work, so whoever reads one sets a limit
_MOST_NODES, _MOST_LEVELS, _MOST_RELATIONS = 10**6, 300, 10**4
_REMEDY = "Prove the claim again, with `certbound prove -o`."
_RESERVED = ("pi", "π", "oo", "not", "and", "or", "implies", "iff")
_RECORDS = (Question, Proof, Inference, Sequent, Relation, Compound, End, Effort, *RULES)
_RATE_RECORDS = (Rate, RateProof, Growth, Argument, Link, Primitive)


class WrongProof(CertboundError):
    """The file can be read, but does not show what it says."""


def _fits(value: object, hint: Any) -> bool:
    """Whether a field holds what its annotation says. Text is one word or sign, so it adds nothing to what is shown."""
    kind, parts = get_origin(hint), get_args(hint)
    if kind in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if kind is None:
        return isinstance(value, hint) and (hint is not str or str(value).isidentifier() or value in COMPARISONS)
    if not isinstance(value, tuple | frozenset) or type(value) is not kind:
        return False
    if kind is frozenset or parts[-1] is Ellipsis:
        return all(_fits(item, parts[0]) for item in value)
    return len(value) == len(parts) and all(map(_fits, value, parts))


_annotations = cache(get_type_hints)


def _record(kind: Any, *values: object) -> object:
    for field, value in zip(fields(kind), values, strict=True):
        if not _fits(value, _annotations(kind)[field.name]):
            raise TypeError(f"the {field.name} of a {kind.__name__} is of the wrong kind")
    record = kind(*values)
    if kind is Compound and len(relations_in(record)) > _MOST_RELATIONS:
        raise ValueError("the logic is too long")
    return record


def _expr(op: str, args: tuple[Expr, ...], label: Any, binds: str | None) -> Expr:
    """A name must be a word, so that the claim that is shown can be read in one way only."""
    node, name = Expr(op, args, label, binds), label if op == "var" else binds
    if (
        not (_fits(args, tuple[Expr, ...]) and is_well_formed(node))
        or node.size > _MOST_NODES
        or node.depth > _MOST_LEVELS
    ):
        raise ValueError("a formula is malformed or too large")
    if not (name is None or (name.isidentifier() and name not in _RESERVED)):
        raise ValueError("a name is not a word")
    return node


_MAKERS: dict[str, Any] = {
    **{record.__name__: partial(_record, record) for record in (*_RECORDS, *_RATE_RECORDS)},
    "Expr": _expr,
    "Status": Status,
    "Fraction": lambda top, bottom: Fraction(int(top, 16), int(bottom, 16)),
    "frozenset": lambda *names: frozenset(names),
}


def is_proof(document: object) -> bool:
    return isinstance(document, dict) and str(document.get("format")).startswith("certbound proof")


def check_proof(document: Any, judge: Callable[..., J], judge_of_rates: Callable[..., K]) -> J | K:
    """The judgement in a saved proof, as `json.loads` gives it. Raises WrongProof, or InputError if it is malformed."""
    if (found := document.get("format") if isinstance(document, dict) else None) != FORMAT:
        raise InputError(f"The format is {found!r:.40}, and this certbound reads {FORMAT!r}. {_REMEDY}")
    objects: list[Any] = []

    def read(value: Any) -> Any:
        if isinstance(value, float):
            raise TypeError("a number is not whole")
        if isinstance(value, dict):
            return objects[value["row"]]
        return tuple(map(read, value)) if isinstance(value, list) else value

    try:
        for kind, *parts in document["objects"]:
            objects.append(_MAKERS[kind](*map(read, parts)))
        question, proof = read(document["question"]), read(document["proof"])
        if not isinstance(question, Question | Rate):
            raise TypeError("it has no question")
        stated, claim = (document["status"], document["claim"]), str(question)
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)
        raise InputError(f"This is not a saved proof: after {len(objects)} rows, {cause:.200}. {_REMEDY}") from None
    judgement = judge_of_rates(question, proof) if isinstance(question, Rate) else judge(question, proof)
    if judgement.proof is None:
        raise WrongProof(f"The proof does not hold: {judgement.remark or 'it is missing'}.")
    if stated != (judgement.status, claim):
        raise WrongProof(f"The file says one thing and shows another: {summary(judgement)}")
    return judgement


def shown_by(document: Any) -> str:
    """What a saved proof shows, by this package alone."""
    return summary(check_proof(document, Judgement, RateJudgement))


def summary(judgement: Judgement) -> str:
    """The status and the claim, written from the trees that were checked."""
    names = sorted(judgement.question.names) if judgement.failed else []
    values = ", ".join(f"{name} = {judgement.point[name]}" for name in names)
    return f"{judgement.status}: {judgement.question}" + (values and f". It fails at {values}")
