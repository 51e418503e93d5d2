"""Saved proofs, as verdicts."""

import os
from typing import Any

from certbound import workers
from certbound.errors import InputError
from certbound.prover.rates.verdict import RateVerdict
from certbound.prover.verdict import Verdict
from certbound.trusted.documents import read_document
from certbound.trusted.inequalities.saved import SECONDS_TO_CHECK, check_proof


def load_proof(path: str | os.PathLike[str], timeout: float = SECONDS_TO_CHECK) -> Verdict | RateVerdict:
    """The verdict of a saved proof, checked again with no search. Raises if the file does not show what it says."""
    return checked_proof(read_document(path), timeout)


def checked_proof(document: Any, timeout: float) -> Verdict | RateVerdict:
    """The check that counts runs here, where nothing could stop it. So a worker first shows that it ends."""
    try:
        workers.run(_rehearse, document, seconds=workers.check_timeout(timeout))
    except workers.Stopped as error:
        limits = f"{timeout:g} s and {workers.MOST_MEGABYTES} MB"
        raise InputError(f"The check did not end within {limits}. To wait longer, raise the timeout.") from error
    return check_proof(document, Verdict, RateVerdict)


def _rehearse(document: Any) -> None:
    check_proof(document, Verdict, RateVerdict).to_dict()
