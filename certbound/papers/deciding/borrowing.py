"""The search borrows laws freely, and only the few that its theorem turns out to assume are then derived."""

from certbound.formula import Expr
from certbound.papers.deciding import laws
from certbound.papers.reading import hypotheses
from certbound.papers.reading.grounds import Grounds, Known
from certbound.papers.reading.hypotheses import Schema
from certbound.trusted.logic import rules
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import Term

# These are hypotheses for norms in general, and theorems for the Euclidean norm.
_PARTLY_DERIVED = (hypotheses.homogeneity, hypotheses.triangle, hypotheses.triangle_total, hypotheses.holder)
_NAMES: dict[Schema, str] = {  # of those that a reader would want to be told of
    laws.exchange: "exchanging totals",
    laws.shift: "telescoping",
    laws.mirrored: "reversing a sum",
    laws.ends: "splitting a sum",
    laws.jensen: "Jensen's inequality",
    laws.split: "splitting a sum",
    laws.induction: "induction",
    laws.tangent: "Jensen's inequality",
    laws.schwarz: "the Cauchy–Schwarz inequality",
    laws.harmonic: "Jensen's inequality",
    laws.weighted_square: "Jensen's inequality",
    laws.cauchy_schwarz_total: "the Cauchy–Schwarz inequality",
    laws.geometric: "the geometric series",
    laws.bound: "the definition of sup and inf",
    laws.best_bound: "the definition of sup and inf",
    **{
        law: hypotheses.HYPOTHESES[law]
        for law in (
            hypotheses.triangle,
            hypotheses.triangle_total,
            hypotheses.holder,
            hypotheses.tower,
            hypotheses.dual_norm,
            hypotheses.operator_norm,
            hypotheses.norm_order,
        )
    },
}


class Loans:
    def __init__(self, grounds: Grounds) -> None:
        self._grounds = grounds
        self._owed: dict[Term, tuple[Schema, tuple[Expr, ...]]] = {}
        self.names: set[str] = set()  # of the laws that were repaid

    def law(self, law: Schema, *terms: Expr) -> Known:
        claim = law(*terms)
        closure = self._grounds.closure(self._grounds.meaning.of(claim))
        self._owed.setdefault(closure.formula, (law, terms))
        return Known(claim, closure.assumed())

    def repaid(self, theorem: Theorem) -> Theorem:
        """Without the laws among its assumptions."""
        for formula in sorted(theorem.assumptions & self._owed.keys(), key=lambda each: each.key):
            law, terms = self._owed[formula]
            closure = self._grounds.closure(self._grounds.meaning.of(law(*terms)))
            theorem = rules.apply(rules.discharge(formula, theorem), closure.proved(self._proof(law, terms)))
            is_euclidean = law is hypotheses.holder and terms[0].label in ("2", "F")
            self.names |= {_NAMES[laws.cauchy_schwarz_total if is_euclidean else law]} if law in _NAMES else set()
        return theorem

    def _proof(self, law: Schema, terms: tuple[Expr, ...]) -> Theorem:
        if law in hypotheses.HYPOTHESES and law not in _PARTLY_DERIVED:
            return self._grounds.hypothesis(law, *terms).theorem
        from certbound.papers.deciding.derivations.laws import derived  # it loads the kernel's lemmas

        return derived(self._grounds, law, terms)
