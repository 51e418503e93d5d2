"""The errors that certbound raises on purpose."""

from typing import Any


class CertboundError(Exception):
    """Base of every error raised on purpose. The message says what is wrong, where, and what to do."""


class InputError(CertboundError, ValueError):
    """Bad input. The command line exits with status 2."""


class ProofError(CertboundError):
    """A step that does not follow. `step` may hold the formulas that it could assume, and then its claim."""

    step: tuple[Any, ...] = ()


class UndecidedStep(ProofError):
    """A step that can be neither proved nor refuted within the work allowed."""
