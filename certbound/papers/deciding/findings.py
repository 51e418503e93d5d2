"""What is asked about one step, and what is found. Neither holds a line number, so both outlast an edit elsewhere."""

from dataclasses import dataclass, field, replace

from certbound.formula import Relation
from certbound.papers.reading.context import Asymptotics, Fact
from certbound.papers.reading.properties import Property
from certbound.papers.reading.relations import Version
from certbound.papers.reading.sorts import Sorts
from certbound.trusted.status import Status


@dataclass(frozen=True)
class Task:
    versions: tuple[Version, ...]
    facts: tuple[Fact, ...]
    sorts: Sorts
    work: float  # for a proof, in the prover's steps
    random: frozenset[str] = frozenset()
    integers: frozenset[str] = frozenset()
    is_euclidean: bool = False
    has_other_norm: bool = False  # ‖·‖ is said to be one that need not be Euclidean
    signless: frozenset[str] = frozenset()  # said to be any real number
    doubt: str = ""  # why a counterexample would mean nothing
    unread: frozenset[str] = frozenset()  # the symbols of an equation nearby that was not understood
    properties: frozenset[Property] = frozenset()
    is_marked: bool = False
    is_cited: bool = False  # the step names a source, which may hold what it needs
    perhaps: tuple[Relation, ...] = ()  # what a marked step's assumptions may also mean
    hints: tuple[tuple[str, Relation], ...] = ()
    asymptotics: Asymptotics = field(default_factory=Asymptotics)


@dataclass(frozen=True)
class Finding:
    status: Status
    reason: str = ""
    facts: list[int] = field(default_factory=list)  # those that it turns on, by their places in the task
    widened: list[int] = field(default_factory=list)  # those taken for all values of an index, though not said so
    laws: list[str] = field(default_factory=list)
    hypotheses: list[str] = field(default_factory=list)  # what the logic cannot derive, and the proof assumes
    conditions: list[str] = field(default_factory=list)
    integers: list[str] = field(default_factory=list)  # the letters that the proof takes to be whole numbers
    needs: str = ""
    witness: dict[str, str] = field(default_factory=dict)
    suggestion: str = ""
    is_euclidean: bool = False  # it uses what the paper says of its norms

    @property
    def is_proof(self) -> bool:
        return self.status in (Status.PROVED, Status.CONDITIONAL)


def joined(proofs: list[Finding]) -> Finding:
    """Of a step that needs them all: it rests on whatever any of them does."""
    conditions = list(dict.fromkeys(condition for found in proofs for condition in found.conditions))
    return replace(
        proofs[0],
        status=Status.CONDITIONAL if conditions else Status.PROVED,
        conditions=conditions,
        facts=sorted({at for found in proofs for at in found.facts}),
        widened=sorted({at for found in proofs for at in found.widened}),
        laws=sorted({law for found in proofs for law in found.laws}),
        hypotheses=sorted({each for found in proofs for each in found.hypotheses}),
        integers=sorted({name for found in proofs for name in found.integers}),
        is_euclidean=any(found.is_euclidean for found in proofs),
    )
