"""A term as the logic reads it, and substitution in the terms that an author sees."""

from collections.abc import Mapping

from certbound.errors import InputError, ProofError
from certbound.formula import Expr, Operand, Relation, lift
from certbound.kernel.sample.facts import require_free
from certbound.logic import Sort, Term
from certbound.statements import in_logic
from certbound.statements.terms import INDICES, POINT, SAMPLE, SCOPES, depends, unfold

ANYTHING = POINT | SAMPLE | INDICES


def meaning(formula: Operand | Relation) -> Term:
    try:
        return in_logic.meaning(formula.map(unfold) if isinstance(formula, Relation) else unfold(lift(formula)))
    except InputError as error:
        reason = str(error) if " cannot take " not in str(error) else f"{formula} is ill-formed: {error}"
        raise ProofError(reason) from None


def of_sort(term: Expr, sort: Sort, role: str) -> Term:
    if meaning(term).sort != sort:
        raise ProofError(f"{term} is not {role}.")
    return meaning(term)


def of_member(predictor: Expr) -> Term:
    return of_sort(predictor, in_logic.Member, "a member of the class")


def substitute(
    term: Expr,
    parameters: Mapping[str, Expr] | None = None,
    *,
    f: Expr | None = None,
    loss: Expr | None = None,
    bound: frozenset[str] = frozenset(),
) -> Expr:
    """Replace parameters, the free f and the arbitrary loss, all at once. `bound` is what encloses `term`."""
    if "f" not in depends(term):
        f = None
    value = f if term.op == "f" else (parameters or {}).get(term.label) if term.op == "var" else None
    if value is not None:
        role = f"A term put in place of {term} under an average, a supremum or a hypothesis"
        require_free(value, bound, role)
        return value
    if term.op in SCOPES:
        bound |= SCOPES[term.op][0]
    args = [substitute(arg, parameters, f=f, loss=loss, bound=bound) for arg in term.args]
    if term.op == "loss" and loss is not None:
        return substitute(loss, f=args[0])
    return term.with_args(*args)
