"""Why a step was refused, in its author's names."""

from collections.abc import Mapping, Sequence

from certbound.errors import ProofError, UndecidedStep
from certbound.kernel.reasoning.functions import atoms
from certbound.kernel.reasoning.matching import subterms
from certbound.logic import Real, Term
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.normal import normal

_MOST_VALUES, _LONGEST_ASIDE = 12, 100
_SPLIT = " Split it, or give the facts it follows from. A real_fact or a lemma gets more work than a step."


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


def _as_written(formulas: Sequence[Term]) -> dict[Term, object]:
    """The author's words for normal forms."""
    parts = [part for formula in formulas for part in subterms(formula) if not part.loose]
    written: dict[Term, object] = {normal(part): part for part in parts if part.sort == Real}
    for claim in (part for part in subterms(formulas[-1]) if part.op == "Whp" and not part.loose):
        written[normal(plain(claim).args[0])] = "the probability that it fails"
    return written


def explained(
    error: ProofError, goal: Term, reasons: Sequence[Term], unmet: Sequence[Term], names: Mapping[Term, object]
) -> ProofError:
    """`unmet` are the premises of the step's reasons that could not be proved."""
    written = {**_as_written([*([] if names else reasons), goal]), **names}
    step = f"The step {names.get(goal, goal)}"
    missing = f" A reason needs {' and '.join(map(str, dict.fromkeys(unmet)))}, which is not known." if unmet else ""
    if not isinstance(error, Refusal):
        return UndecidedStep(f"{step} could not be decided.{missing or _SPLIT}")
    spoken_of = dict.fromkeys(atom for formula in (goal, *reasons) for atom in atoms(normal(formula)))
    needed = spoken_of if names else _as_written([goal])
    readable = (atom for atom in spoken_of if atom in needed or len(str(written.get(atom, atom))) <= _LONGEST_ASIDE)
    ordered = [atom for atom in readable if atom in error.values][:_MOST_VALUES]
    values = ", ".join(f"{written.get(atom, atom)} = {error.values[atom]}" for atom in ordered)
    if not values:
        return ProofError(f"{step} does not follow.{missing}")
    if names or all(atom.op in ("var", "real") for atom in ordered):
        return ProofError(f"{step} does not follow. Its premises hold and it fails at {values}.{missing}")
    # The step may well be true: the values are those of averages, of which the search knew too little.
    advice = missing or " If that cannot happen, give a reason that rules it out."
    return ProofError(f"{step} does not follow from the facts at hand, which allow {values}.{advice}")
