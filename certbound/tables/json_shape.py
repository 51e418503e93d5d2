"""JSON Lines that all have the shape of one record, turned into CSV by one pattern, with no value decoded."""

import json
import re
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

FieldPath = tuple[str | int, ...]
LONGEST_LABEL = 100
_MOST_VALUES, _DEEPEST = 300, 8
_UNQUOTED = r"-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?+(?:[eE][+-]?[0-9]++)?+|true|false"
_LETTER = r'[^"\\\x00-\x1f]'
_ANY = rf'(?:{_UNQUOTED}|null|"{_LETTER}*+(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{{4}}){_LETTER}*+)*+")'
_NOTHING = "(?!)"


class Shape:
    """The same keys in the same order, and lists of the same length. The fields at `paths` have no escapes."""

    def __init__(self, record: Any, paths: Sequence[FieldPath]) -> None:
        self._paths, self._values = set(paths), 0
        self._met: list[FieldPath] = []
        pattern = self._pattern(record, ())
        is_usable = len(self._met) == len(paths)
        self._line = re.compile(f"^{pattern}(\n)" if is_usable else _NOTHING, re.MULTILINE)
        self._in_order = itemgetter(*(map(self._met.index, paths) if is_usable else ()), -1)

    def as_csv(self, lines: str) -> str | None:
        """The fields and an empty cell for each line, if all have this shape."""
        found = self._line.findall(lines) if lines.endswith("\n") and self._line.match(lines) else []
        if not found or len(found) < lines.count("\n"):
            return None
        return "".join(map(",".join, map(self._in_order, found)))

    def _pattern(self, value: Any, path: FieldPath) -> str:
        self._values += 1
        size = len(value) if isinstance(value, dict | list) else 0
        if self._values + size > _MOST_VALUES or len(path) > _DEEPEST:
            return _NOTHING
        if isinstance(value, dict):
            keys = {key: re.escape(json.dumps(key, ensure_ascii=False)) for key in value}
            items = (f"{keys[key]}: ?{self._pattern(item, (*path, key))}" for key, item in value.items())
            return rf"\{{{', ?'.join(items)}\}}"
        if isinstance(value, list):
            return rf"\[{', ?'.join(self._pattern(item, (*path, at)) for at, item in enumerate(value))}\]"
        if path not in self._paths:
            return _ANY
        self._met.append(path)
        return rf'(?:({_UNQUOTED}|"{_LETTER}{{0,{LONGEST_LABEL}}}+")|null)'
