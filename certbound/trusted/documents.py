"""The one reader of saved proofs and certificates."""

import json
import os
import re
from typing import Any

from certbound.errors import InputError

MOST_BYTES, MOST_BYTES_OF_A_PROOF = 2**29, 2**24
_PROOF = re.compile(rb'"format"\s*:\s*"certbound proof')


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a repeated key, a reader and this program could each see a different figure."""
    if len(result := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return result


def read_document(path: str | os.PathLike[str], from_input: bool = False) -> Any:
    """The file, or else standard input, which messages then call `path`."""
    try:
        with open(0 if from_input else path, "rb", closefd=not from_input) as file:
            content = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "that is not a path"
        raise InputError(f"Cannot read {path!s:.300}: {reason}. Give a saved certificate or proof.") from None
    most, kind = (MOST_BYTES_OF_A_PROOF, "proof") if _PROOF.search(content) else (MOST_BYTES, "certificate")
    if len(content) > most:
        raise InputError(f"{path} is larger than {most >> 20} MB, the limit for a {kind}.")
    try:
        return json.loads(content, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a {kind}, since it is not valid JSON: {error!s:.200}.") from None
