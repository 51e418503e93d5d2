"""Sharp constants, optima, closed forms and sample sizes. SymPy derives each, and the trusted checker confirms it."""

from certbound.derive.comparing import Crossovers, crossovers
from certbound.derive.questions import closed_form, maximum, minimum, threshold
from certbound.derive.result import NotDerived, Result
from certbound.derive.sample_sizes import Closeness, SampleSize, sufficient

__all__ = [
    "Closeness",
    "Crossovers",
    "NotDerived",
    "Result",
    "SampleSize",
    "closed_form",
    "crossovers",
    "maximum",
    "minimum",
    "sufficient",
    "threshold",
]
