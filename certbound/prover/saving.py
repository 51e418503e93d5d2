"""Writes a proof in the format that `trusted.inequalities.saved` reads."""

import json
import os
from dataclasses import fields
from fractions import Fraction
from pathlib import Path
from typing import Any

from certbound.errors import InputError
from certbound.trusted.documents import MOST_BYTES_OF_A_PROOF
from certbound.trusted.formulas.expr import Expr
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.saved import FORMAT
from certbound.trusted.status import Status


def _fields(value: Any) -> list[Any]:
    match value:
        case Expr():
            return [value.op, value.args, value.label, value.binds]
        case Fraction():
            return [hex(value.numerator), hex(value.denominator)]  # Python limits the length of decimals
        case Status():
            return [value.value]
        case frozenset():
            return sorted(value)
    return [getattr(value, field.name) for field in fields(value)]


def dump_proof(judgement: Judgement) -> str:
    rows: list[str] = []
    places: dict[tuple[type, object], int] = {}

    def written(value: Any) -> Any:
        if value is None or type(value) in (bool, int, str):
            return value
        if isinstance(value, tuple):
            return [written(part) for part in value]
        if (key := (type(value), value)) not in places:
            rows.append(json.dumps([type(value).__name__, *map(written, _fields(value))]))
            places[key] = len(rows) - 1
        return {"row": places[key]}

    head = {"format": FORMAT, "status": judgement.status, "claim": str(judgement.question)}
    head |= {"question": written(judgement.question), "proof": written(judgement.proof)}
    return json.dumps(head)[:-1] + ', "objects": [\n' + ",\n".join(rows) + "\n]}\n"


def save_proof(judgement: Judgement, path: str | os.PathLike[str]) -> None:
    if judgement.proof is None:
        raise InputError("An unknown verdict has no proof to save.")
    if len(text := dump_proof(judgement)) > MOST_BYTES_OF_A_PROOF:
        raise InputError(f"This proof takes over {MOST_BYTES_OF_A_PROOF >> 20} MB. Prove its parts separately.")
    Path(path).write_bytes(text.encode())
