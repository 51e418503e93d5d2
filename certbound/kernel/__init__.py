"""Check a risk-bound proof step by step, probability included."""

from certbound.errors import ProofError
from certbound.kernel.entries import Entry, cited, claim, counterexample, derived_claim, derived_theorem, theorem
from certbound.kernel.general import Fact, GeneralProof
from certbound.kernel.helpers import helper
from certbound.kernel.loading import bundled, check, load, note_constants
from certbound.kernel.proof import Calc, Proof, lemma
from certbound.kernel.reasoning.functions import real_fact
from certbound.kernel.reasoning.scope import Reasons
from certbound.kernel.results import Constant, Result
from certbound.kernel.sample.classical import other
from certbound.kernel.steps import Step

__all__ = [
    "Calc",
    "Constant",
    "Entry",
    "Fact",
    "GeneralProof",
    "Proof",
    "ProofError",
    "Reasons",
    "Result",
    "Step",
    "bundled",
    "check",
    "cited",
    "claim",
    "counterexample",
    "derived_claim",
    "derived_theorem",
    "helper",
    "lemma",
    "load",
    "note_constants",
    "other",
    "real_fact",
    "theorem",
]
