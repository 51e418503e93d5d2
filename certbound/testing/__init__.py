"""Property tests for bounds: search for the law on which one fails. Hypothesis strategies are in `strategies`."""

from certbound.falsification.api import assert_survives, falsify
from certbound.falsification.functions.replay import failure_probability
from certbound.falsification.functions.user_bound import BoundError
from certbound.falsification.laws import FiniteLaw, RegressionProblem
from certbound.falsification.worlds.attack import check_examples
from certbound.falsification.worlds.decide import decide, value
from certbound.falsification.worlds.model import Model
from certbound.falsification.worlds.world import World

__all__ = [
    "BoundError",
    "FiniteLaw",
    "Model",
    "RegressionProblem",
    "World",
    "assert_survives",
    "check_examples",
    "decide",
    "failure_probability",
    "falsify",
    "value",
]
