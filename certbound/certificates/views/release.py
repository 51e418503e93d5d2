"""Several requirements on one table, with one verdict."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NoReturn

from certbound.certificates import wording
from certbound.certificates.digits import show, show_count, show_given
from certbound.certificates.views.comparison import Comparison
from certbound.certificates.views.held_out import HeldOutCertificate
from certbound.certificates.views.result import Certificate, Details
from certbound.trusted.certificates import saved


@dataclass(frozen=True, kw_only=True, repr=False)
class Release(Certificate):
    """`certificates` has each requirement's own, by its name. The release is true only if it `passed`."""

    kind: ClassVar[str] = "release"
    certificates: Mapping[str, HeldOutCertificate]

    @cached_property
    def _verdict(self) -> dict[str, Any]:
        return saved.release_figures({name: own.findings for name, own in self.certificates.items()})

    @property
    def passed(self) -> bool:
        return bool(self._verdict["passed"])

    def __bool__(self) -> bool:
        return self.passed

    @property
    def failed(self) -> bool:
        """Whether a requirement is shown not to be met. If neither this nor `passed`, the rows cannot tell."""
        return bool(self._verdict["failed"])

    @property
    def gate(self) -> "Release":
        return self

    @property
    def figures(self) -> NoReturn:
        raise AttributeError("A release has a bound for each requirement. Take one from its .certificates, by name.")

    @property
    def n(self) -> int:
        return max(own.n for own in self.certificates.values())

    @property
    def preprint(self) -> bool:
        return any(own.preprint for own in self.certificates.values())

    def outcome(self, name: str) -> str:
        gate = self.certificates[name].gate
        return "passed" if gate else "failed" if gate is not None and gate.failed else "inconclusive"

    def headline(self) -> str:
        count = len(self.certificates)
        if self.passed:
            every = "the requirement is" if count == 1 else f"all {count:,} requirements are"
            return f"Passed. {self._confidence}, {every} met."
        outcome = "failed" if self.failed else "inconclusive"
        names = [name for name in self.certificates if self.outcome(name) == outcome]
        claim = "Shown not to be met" if self.failed else "Not shown to be met"
        return f"{outcome.title()}. {claim}: {', '.join(names)} ({len(names):,} of {show_count(count, 'requirement')})."

    def table(self) -> list[list[str]]:
        rows = [[name, *_cells(own), self.outcome(name)] for name, own in self.certificates.items()]
        return [["requirement", "must be", "on this sample", "shown to be", "result"], *rows]

    def _findings(self) -> Details:
        unsettled = [name for name in self.certificates if self.outcome(name) == "inconclusive"]
        lines = [(name, str(self.certificates[name].gate)) for name in unsettled]
        lines.append(("on", show_count(self.n, "row")))
        if len(self.certificates) > 1:
            lines.append(("confidence", "is that of a pass as a whole, and of each line of the table on its own"))
        return lines

    @property
    def premises(self) -> tuple[str, ...]:
        each = self.certificates.values()
        unused = Comparison.unused if any(own.task.paired for own in each) else HeldOutCertificate.unused
        stated = (line for own in each for line in wording.sentences(saved.premises(own.findings), unused))
        return (*dict.fromkeys(stated), "the requirements were fixed before these rows were seen")

    @property
    def theorem(self) -> str:
        marked = (own.theorem + " (a preprint)" * own.preprint for own in self.certificates.values())
        return ". ".join(dict.fromkeys(marked))

    def _stated(self) -> dict[str, Any]:
        inputs = {name: own.to_dict() for name, own in self.certificates.items()}
        return {"format": saved.FORMAT, "kind": self.kind, **self._verdict, "inputs": inputs}


def _cells(certificate: HeldOutCertificate) -> list[str]:
    """For groups, the figures of the worst. A gate can show more than the bounds do, since it splits no delta."""
    findings, side, digits = certificate.findings, certificate.side, certificate.shown_digits
    worse, better = (max, min) if side == "upper" else (min, max)
    worst = worse(certificate.summaries, key=lambda name: findings.limit(name, side))
    shown = better(findings.limit(worst, side), worse(findings.limit(name, side, True) for name in findings.summaries))
    return [
        f"{wording.AT[side]} {show_given(certificate.limit or 0.0)}",
        show(certificate.summaries[worst].estimate, digits=digits) + (f" in {worst}" if worst else ""),
        wording.limit(side, shown, digits),
    ]
