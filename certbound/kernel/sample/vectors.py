"""Rules about inner products and norms."""

from typing import Literal

from certbound.errors import ProofError
from certbound.formula import Expr
from certbound.kernel.lemmas import ridge, sums, vectors
from certbound.kernel.reasoning.basics import instance
from certbound.kernel.sample.context import Context
from certbound.kernel.sample.facts import SampleFact, require_free
from certbound.kernel.sample.syntax import meaning
from certbound.statements import in_logic
from certbound.statements.terms import POINT, Mean, Y, features, inner, n, norm, unfold


def norm_squared(context: Context, vector: Expr) -> SampleFact:
    claim = (norm(vector) ** 2).eq(inner(vector, vector))
    context.read(claim)
    return context.issue(claim, "the definition of the norm", vectors.norm_squared(meaning(vector)))


def holder(context: Context, first: Expr, second: Expr, order: Literal[1, 2] = 2) -> SampleFact:
    """Cauchy-Schwarz, or with order=1 Hölder's inequality for the L1 norm of `first` and the largest of `second`."""
    if order not in (1, 2):
        raise ProofError(f"The order must be 1 or 2, not {order!r}.")
    claim = abs(inner(first, second)) <= norm(first, order) * norm(second, "oo" if order == 1 else 2)
    context.require(claim.left, claim.right)
    lemma, name = (vectors.holder, "Hölder's inequality") if order == 1 else (vectors.cauchy_schwarz, "Cauchy-Schwarz")
    return context.issue(claim, name, context.meet(lemma(meaning(first), meaning(second))))


def normal_equations(context: Context, solution: Expr, direction: Expr) -> SampleFact:
    """What it means for a `ridge` vector to solve its linear system, in the inner product with `direction`."""
    if unfold(solution).op != "ridge":
        raise ProofError(f"{solution} is not a ridge vector.")
    require_free(direction, POINT, "The direction of the normal equations")
    along = inner(direction, features)
    applied = n * Mean(inner(solution, features) * along) + unfold(solution).args[0] * inner(solution, direction)
    context.require(applied)
    solves = instance(context.meet(ridge.ridge_solves(*meaning(solution).args), count=1), meaning(direction))
    residual = in_logic.of_row(meaning((Y - inner(solution, features)) * along))
    proofs = solves, sums.mean_as_sum(in_logic.n, residual)
    return context.issue(applied.eq(n * Mean(Y * along)), "the definition of the inverse matrix", *proofs)
