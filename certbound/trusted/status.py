"""What a check can conclude."""

from enum import StrEnum


class Status(StrEnum):
    """Each member equals, and is shown as, its text."""

    PROVED = "proved"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    UNKNOWN = "unknown"
    CITED = "cited"
    NOT_DERIVED = "not-derived"
    UNREADABLE = "unreadable"
    SURVIVED = "survived"
    CONDITIONAL = "conditional"
    OPEN = "open"
    SUSPECT = "suspect"
    DEFINITION = "definition"
    ACCEPTED = "accepted"

    def __repr__(self) -> str:
        return repr(self.value)
