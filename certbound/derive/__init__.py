"""Sharp constants, optima, closed forms and sample sizes. SymPy derives each, and the trusted checker confirms it."""

from certbound.derive.questions import closed_form, maximum, minimum, threshold
from certbound.derive.result import NotDerived, Result

__all__ = ["NotDerived", "Result", "closed_form", "maximum", "minimum", "threshold"]
