"""Property tests for bounds: search for the law on which one fails. Hypothesis strategies are in `strategies`."""

from certbound.falsification.api import assert_survives, falsify
from certbound.falsification.functions.attack import failure_probability
from certbound.falsification.functions.subject import BoundError
from certbound.falsification.functions.witness import Witness
from certbound.falsification.laws import FiniteLaw, RegressionProblem
from certbound.falsification.report import Report
from certbound.falsification.worlds.attack import check_examples
from certbound.falsification.worlds.counterexample import Counterexample
from certbound.falsification.worlds.truth import Outcome, decide, value
from certbound.falsification.worlds.world import World

__all__ = [
    "BoundError",
    "Counterexample",
    "FiniteLaw",
    "Outcome",
    "RegressionProblem",
    "Report",
    "Witness",
    "World",
    "assert_survives",
    "check_examples",
    "decide",
    "failure_probability",
    "falsify",
    "value",
]
