"""The one place where a model refutes a statement, or shows that hypotheses can all hold."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from certbound.errors import InputError
from certbound.trusted.formulas.balls import precision
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.question import Question
from certbound.trusted.logic.meaning import holds
from certbound.trusted.logic.terms import Term
from certbound.trusted.models.arithmetic import Exact
from certbound.trusted.models.evaluator import Evaluator
from certbound.trusted.models.model import Interpretation
from certbound.trusted.models.real_quantifiers import Residue

BITS = 256
Search = Callable[[Question], Proof | None]


class Finding(NamedTuple):
    """`violated` is None unless the premises certainly hold and the conclusion is certainly false, or true."""

    premises_hold: bool
    violated: bool | None = None


def judge(premises: Sequence[Term], conclusion: Term, model: Interpretation, search: Search | None = None) -> Finding:
    """`search` may offer proofs for premises that speak of all real numbers."""
    with precision(BITS), np.errstate(all="ignore"):
        evaluator = Evaluator(model, Exact())
        meant = [model.instance(holds(premise)) for premise in premises]
        unsettled = [formula for formula in meant if evaluator(formula).item() <= 0]
        if any(evaluator(formula).item() < 0 for formula in unsettled):
            return Finding(False)
        if not all(search and _is_proved(formula, model, search) for formula in unsettled):
            return Finding(False)
        # A conclusion that fails only because one of its terms has no value is not refuted.
        truth = evaluator(model.instance(conclusion)).item()
        is_settled = truth * evaluator(model.instance(holds(conclusion))).item() > 0
        return Finding(True, truth < 0 if is_settled else None)


def _is_proved(formula: Term, model: Interpretation, search: Search) -> bool:
    # Balls and counts of samples cannot stand in a formula.
    with suppress(InputError, TypeError, AttributeError):
        residue = Residue(model)
        claim = residue.sufficient(formula)
        question = Question((claim,), integers=frozenset(residue.integers))
        return bool(Judgement(question, search(question)))
    return False
