"""What saved proofs and certificates share."""

from typing import Any


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """For `json.loads`. With a repeated key, a reader and this program could each see a different figure."""
    if len(result := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return result
