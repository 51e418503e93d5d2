"""The one place where a model refutes a statement, or shows that hypotheses can all hold."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from certbound.errors import InputError
from certbound.trusted.formulas.balls import precision
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.question import Question
from certbound.trusted.logic.meaning import holds
from certbound.trusted.logic.terms import Term, substitute
from certbound.trusted.models.evaluator import MOST_STEPS, Evaluator, expanded
from certbound.trusted.models.members import FALSE, TRUE, Value
from certbound.trusted.models.model import Interpretation
from certbound.trusted.models.real_quantifiers import Residue

BITS = 256
Search = Callable[[Question], Proof | None]


class Finding(NamedTuple):
    """`violated` is None unless the premises certainly hold and the conclusion is certainly false, or true."""

    premises_hold: bool
    violated: bool | None = None
    chances: Mapping[Term, list[tuple[Value, Value]]] = {}  # the evaluator's, for a report


def judge(
    premises: Sequence[Term],
    conclusion: Term,
    model: Interpretation,
    search: Search | None = None,
    most_steps: int = MOST_STEPS,
) -> Finding:
    """`search` may offer proofs for premises that speak of all real numbers."""
    with precision(BITS):
        evaluator = Evaluator(model, most_steps)
        meant = [instance(holds(premise), model) for premise in premises]
        unsettled = [formula for formula in meant if evaluator(formula) != TRUE]
        if any(evaluator(formula) == FALSE for formula in unsettled):
            return Finding(False)
        if not all(search and _is_proved(formula, model, search) for formula in unsettled):
            return Finding(False)
        truth = evaluator(instance(holds(conclusion), model))
        # A conclusion that fails only because one of its terms has no value is not refuted.
        is_settled = truth == TRUE or evaluator(instance(conclusion, model)) == truth == FALSE
        return Finding(True, truth == FALSE if is_settled else None, evaluator.chances)


def instance(term: Term, model: Interpretation) -> Term:
    return expanded(substitute(term, model.formulas))


def _is_proved(formula: Term, model: Interpretation, search: Search) -> bool:
    with suppress(InputError, TypeError):  # no equation is solved in formulas
        residue = Residue(model)
        claim = residue.sufficient(formula)
        question = Question((claim,), integers=frozenset(residue.integers))
        return bool(Judgement(question, search(question)))
    return False
