"""Why a step was refused, in its author's names."""

from collections.abc import Mapping, Sequence

from certbound.errors import ProofError, UndecidedStep
from certbound.kernel.reasoning.functions import atoms
from certbound.kernel.reasoning.matching import subterms
from certbound.logic import Real, Term
from certbound.trusted.logic.normal import normal

_MOST_VALUES = 12


class Refusal(ProofError):
    """The facts of a step can hold, at `values` for their atoms, while its claim fails."""

    def __init__(self, values: Mapping[Term, object]) -> None:
        super().__init__("That does not follow.")
        self.values = values


class Unknown(ProofError):
    """A search gave up. Most such errors are caught, so the text is made only if it is read."""

    def __init__(self, goal: Term) -> None:
        self.goal = goal

    def __str__(self) -> str:
        return f"{self.goal} is not known."


def explained(
    error: ProofError, goal: Term, reasons: Sequence[Term], unmet: Sequence[Term], names: Mapping[Term, object]
) -> ProofError:
    """`unmet` are the premises of the step's reasons that could not be proved."""
    written = {**{normal(part): part for part in subterms(goal) if part.sort == Real and not part.loose}, **names}
    step = f"The step {names.get(goal, goal)}"
    missing = f" A reason needs {' and '.join(map(str, dict.fromkeys(unmet)))}, which is not known." if unmet else ""
    if not isinstance(error, Refusal):
        return UndecidedStep(
            f"{step} could not be decided.{missing or ' Split it, or give the facts it follows from.'}"
        )
    spoken_of = dict.fromkeys(atom for formula in (goal, *reasons) for atom in atoms(normal(formula)))
    ordered = [atom for atom in spoken_of if atom in error.values][:_MOST_VALUES]
    values = ", ".join(f"{written.get(atom, atom)} = {error.values[atom]}" for atom in ordered)
    finding = f"does not follow. Its premises hold and it fails at {values}" if values else "does not follow"
    return ProofError(f"{step} {finding}.{missing}")
