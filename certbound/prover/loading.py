"""Saved proofs, as verdicts."""

import json
import os
from pathlib import Path

from certbound.errors import InputError
from certbound.prover.rates.verdict import RateVerdict
from certbound.prover.verdict import Verdict
from certbound.trusted.certificates.saved import without_repeats
from certbound.trusted.inequalities.saved import check_proof


def load_proof(path: str | os.PathLike[str]) -> Verdict | RateVerdict:
    """The verdict of a saved proof, checked again with no search. Raises if the file does not show what it says."""
    try:
        document = json.loads(Path(path).read_bytes(), object_pairs_hook=without_repeats)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a saved proof: {error}. Save one with `certbound prove -o`.") from None
    return check_proof(document, Verdict, RateVerdict)
