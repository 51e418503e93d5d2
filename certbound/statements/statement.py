"""A theorem, written once: what is proved, typeset, property-tested and evaluated."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from certbound.errors import InputError
from certbound.formula import Expr, Relation, as_names, lift, upper_float
from certbound.results import as_mathematics
from certbound.statements.numbers import enclose_bound, evaluate_bound, in_plain_variables
from certbound.statements.terms import depends, is_real, unfold
from certbound.trusted.logic.sorts import Bool
from certbound.trusted.logic.terms import Term

if TYPE_CHECKING:
    from flint import arb
    from mpmath import mpf

Kind = Literal["real", "moment", "oracle", "population", "computable", "general"]
Formula = TypeVar("Formula", Relation, Term)
_RESERVED = frozenset({"X", "Y", "f"})
_NEED_THE_LAW = {"E", "Cond", "ES"}


@dataclass(frozen=True)
class Statement(Generic[Formula]):
    """Under `hypotheses`, `claim` holds for all values of its variables. Each is a formula from `certbound.logic`.

    Or each is a relation about one sample and one class. Then `claim` holds for every f in the class, except with
    probability `failure`, and a hypothesis that mentions the test point or f holds almost surely, for every f. The
    sample size n is a positive integer. With `failure=None` the claim holds surely. With `uniform=True` one event
    serves all f at once; otherwise f is fixed before the sample is drawn.
    """

    id: str
    claim: Formula
    hypotheses: tuple[Formula, ...] = ()
    failure: Expr | None = None
    uniform: bool = False
    integers: tuple[str, ...] = ()
    title: str = ""
    source: str = ""

    def __post_init__(self) -> None:
        listed = [self.hypotheses] if isinstance(self.hypotheses, Relation | Term | str) else self.hypotheses
        object.__setattr__(self, "hypotheses", tuple(listed))
        object.__setattr__(self, "integers", tuple(sorted(as_names(self.integers))))
        if self.failure is not None:
            object.__setattr__(self, "failure", lift(self.failure))
        if isinstance(self.claim, Term):
            self._check_formulas()
        else:
            self._check_relations()

    def _check_formulas(self) -> None:
        for formula in (self.claim, *self.hypotheses):
            if not isinstance(formula, Term) or formula.sort != Bool:
                raise InputError(f"{self.id}: {formula!r} is not a formula of certbound.logic, such as a <= b.")
        if self.failure is not None or self.uniform or self.integers:
            raise InputError(
                f"{self.id}: write Whp(law, delta, event) as the claim, and give whole numbers the sort Nat."
            )
        names = [
            each.label for each in frozenset().union(*(formula.free for formula in (*self.premises, self.conclusion)))
        ]
        if repeated := sorted(name for name in names if names.count(name) > 1):
            raise InputError(f"{self.id} has two variables called {repeated[0]}, of different sorts. Rename one.")

    def _check_relations(self) -> None:
        for relation in (self.claim, *self.hypotheses):
            if not isinstance(relation, Relation):
                raise InputError(f"{self.id}: {relation!r} is not a relation. Write a <= b, a < b or a.eq(b).")
        clashes = _RESERVED & self.claim.free.union(*(relation.free for relation in self.hypotheses))
        if clashes and self.kind != "real":
            raise InputError(
                f"{self.id}: {min(clashes)} is a real parameter here, and would be read as something else. "
                "Import Y and f from certbound.statements, or give the parameter another name."
            )

    @property
    def _relations(self) -> list[Relation]:
        hypotheses: tuple[object, ...] = self.hypotheses
        return [each for each in hypotheses if isinstance(each, Relation)]

    @cached_property
    def premises(self) -> tuple[Term, ...]:
        """The hypotheses as formulas of the logic."""
        if isinstance(self.claim, Term):
            return self.hypotheses
        from certbound.statements import in_logic

        return in_logic.premises(self.hypotheses, self.integers)

    @cached_property
    def conclusion(self) -> Term:
        """The claim as a formula of the logic, with its failure probability and its "for all f"."""
        if isinstance(self.claim, Term):
            return self.claim
        from certbound.statements import in_logic

        return in_logic.conclusion(self.claim, self.hypotheses, self.failure, self.uniform)

    @cached_property
    def kind(self) -> Kind:
        """Computed, so that no oracle inequality can be declared a certificate.

        "real" involves no probability. "computable" bounds a fixed quantity, or a minimiser's error, by what the sample
        shows of it. Of the rest, "oracle" is about a minimiser, "moment" holds surely, and "population" does not.
        A statement in formulas of the logic is "general".
        """
        if isinstance(self.claim, Term):
            return "general"
        if all(is_real(relation.gap) for relation in (self.claim, *self._relations)):
            return "real"
        left, right = ({part.op for part in unfold(side).subterms()} for side in (self.claim.left, self.claim.right))
        observable = self.failure is not None and self.claim.op in ("<", "<=") and not right & _NEED_THE_LAW
        if "argmin" in left:
            return "computable" if observable and depends(self.claim.right) == {"S"} else "oracle"
        if self.failure is None:
            return "moment"
        return "computable" if observable and "S" not in depends(self.claim.left) else "population"

    @cached_property
    def bound(self) -> Expr:
        """The right side in plain variables: `empirical_risk` for the empirical risk, `code_length` for c(f), ..."""
        if isinstance(self.claim, Term):
            raise InputError(f"{self.id} is a general statement, which has no right side to evaluate.")
        return in_plain_variables(self.claim.right)

    @cached_property
    def conditions(self) -> tuple[Relation, ...]:
        """The hypotheses that the numbers given for `bound` must meet."""
        plain = (relation.map(in_plain_variables) for relation in self._relations)
        return tuple(r for r in plain if is_real(r.left) and is_real(r.right) and r.free <= self.bound.free)

    def enclose(self, bits: int = 128, **values: Any) -> arb:
        """An Arb ball that holds the right side. Floats are taken exactly."""
        return enclose_bound(self, values, bits)

    def evaluate(self, digits: int = 50, **values: Any) -> mpf:
        """The right side, correct to `digits` digits."""
        return evaluate_bound(self, values, digits)

    def certify(self, **values: Any) -> float:
        """The right side rounded up, for a computable statement only."""
        if self.kind != "computable":
            raise InputError(
                f"{self.id} is not computable from a sample (its kind is '{self.kind}'), so it cannot be a "
                "certificate. Use evaluate() to see its value for a stated approximation error."
            )
        return upper_float(self.enclose(**values))

    _repr_latex_ = as_mathematics

    def __str__(self) -> str:
        if isinstance(self.claim, Term):
            return str(self.claim)
        chance = "" if self.failure is None else f"with probability at least {1 - self.failure}, "
        varies = "f" in depends(self.claim.left) | depends(self.claim.right)
        scope = "" if not varies else "for each fixed f, " if chance and not self.uniform else "for all f, "
        return f"{chance}{scope}{self.claim}" if self.uniform else f"{scope}{chance}{self.claim}"
