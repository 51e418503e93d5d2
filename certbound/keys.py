"""When a group, cluster, class or id is missing, and when two are the same. Files, arrays and engines all ask here.

The patterns must match the whole text, and mean the same to Python, DuckDB, Polars and Spark.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real

import numpy as np

from certbound.errors import InputError

# What programs write for a value that is absent. In lower case, "none" is an ordinary class.
MISSING = (
    r"|\?|\.|None|NaT|\\N|(?i:na|n/a|-?nan|null|<na>|[+-]?inf(inity)?|#(n/a|value!|ref!|div/0!|name\?|num!|null!))"
)
# 1, 1.0 and 1e+00 are one key. Codes such as 01, 1.10 and 1e5 are not numbers, and stay as they are written.
WHOLE_NUMBER = r"[+-]?(0|[1-9][0-9]*)(\.0*|(\.[0-9]+)?[eE][+-][0-9]{1,2})?"
TRUTH = r"(?i:true|false)"
# Text of this form is its own key, unless it is MISSING or a TRUTH.
PLAIN = r"0|[1-9][0-9]*|[A-Za-z]([ -~]*[!-~])?|[0-9][!-~]*[A-DF-Za-df-z_][!-~]*"
# Only text of this form can be missing, or differ from its key.
IRREGULAR = rf"{MISSING}|{TRUTH}|[+-]?[0-9]+(\.0*|[0-9.]*[eE][+-][0-9]+)|\+[0-9]+|-0|(?s: .*|.* |.*[^ -~].*)"
# Whether an id repeats is judged by this many rows.
ID_ROWS = 100_000
DECLARE_IT = "name it in `with certbound.not_missing(...):`, or with --not-missing"

_missing, _whole_number, _truth = map(re.compile, (MISSING, WHOLE_NUMBER, TRUTH))
REAL_NAMES: ContextVar[frozenset[str]] = ContextVar("real_names", default=frozenset())


@contextmanager
def not_missing(*names: str) -> Iterator[None]:
    """Within the block, these exact texts are real groups, clusters or classes, as "NA" is for Namibia.

    An empty cell, and a library's own mark such as None or NaN, are missing all the same.
    """
    if not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError('Only a text such as "NA" can be declared not missing. Fill in the values that are empty.')
    token = REAL_NAMES.set(REAL_NAMES.get() | {name.strip() for name in names})
    try:
        yield
    finally:
        REAL_NAMES.reset(token)


def key_of(value: object) -> str | None:
    """The text by which `value` is compared with others, or None if it is missing."""
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, str):
        return _key_of_text(unicodedata.normalize("NFC", value).replace("\u00a0", " ").strip())
    if is_absent(value):
        return None
    if isinstance(value, datetime) and value.tzinfo is not None:
        return f"{key_of(value.astimezone(UTC).replace(tzinfo=None))}Z"
    if isinstance(value, date | np.datetime64):
        return str(np.datetime_as_string(np.datetime64(str(value)), unit="auto"))
    if isinstance(value, timedelta | np.timedelta64):
        return f"{np.timedelta64(value) / np.timedelta64(1, 's')} s"
    if isinstance(value, Integral | np.bool_):
        return str(int(value))
    if isinstance(value, Real | Decimal):
        if abs(value) == float("inf"):
            return None
        return str(int(value)) if value == int(value) else repr(float(value))  # type: ignore[arg-type]
    return str(value)


def is_absent(value: object) -> bool:
    """Whether this is None, or a library's own mark for no value."""
    try:
        return value is None or value is np.ma.masked or bool(value != value)
    except (TypeError, ArithmeticError):  # pandas.NA has no truth value, and a signalling NaN cannot be compared
        return True


def looks_like_id(heading: str) -> bool:
    """As id, user_id, Patient ID, docId and uuid do. Only a notice rests on this."""
    return bool(re.search(r"(?i:(^|[\W_])(u?u?id|guid)$|^id[\W_])|[a-z](Id|ID)$", heading.strip()))


def _key_of_text(text: str) -> str | None:
    if _missing.fullmatch(text) and text not in REAL_NAMES.get():
        return None
    if _truth.fullmatch(text):
        return "1" if text.lower() == "true" else "0"
    if len(text) < 100 and _whole_number.fullmatch(text) and (number := Fraction(text)).denominator == 1:
        return str(number.numerator)
    return text
