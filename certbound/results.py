"""What every result can do: say itself in a sentence, in full, and as data."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from html import escape
from importlib import import_module
from typing import Any

_TABLE = "margin-left:0;table-layout:auto"
_CELL = "text-align:left;vertical-align:top"
_HEADER, _ALIGNED = "white-space:nowrap", "white-space:pre-wrap;font-family:monospace"
_NOT_MATHEMATICS = "tex2jax_ignore mathjax_ignore"  # or MathJax would typeset a group called "$5 to $10"


def as_mathematics(thing: Any) -> str:
    """A `_repr_latex_`. The typesetter builds on all that it shows, so it is loaded only when a notebook asks."""
    return str(import_module("certbound.latex.notebook").latex(thing))


def as_tables(headline: str, details: Iterable[Sequence[str]] = (), table: Sequence[Sequence[str]] = ()) -> str:
    """A `_repr_html_`: a sentence, a table whose first row is its header, and labelled lines. All of it stays text."""

    def cell(text: str, is_header: bool) -> str:
        tag, style = ("th", _HEADER) if is_header else ("td", _ALIGNED if "\n" in text else "")
        return f'<{tag} style="{_CELL};{style}">{escape(text)}</{tag}>'

    def row(cells: Sequence[str], headers: int) -> str:
        return "".join(cell(text, place < headers) for place, text in enumerate(cells))

    listed = [row(cells, 0 if place else len(cells)) for place, cells in enumerate(table)]
    parts = filter(None, (listed, [row(line, 1) for line in details]))
    tables = "".join(f'<table style="{_TABLE}"><tr>{"</tr><tr>".join(rows)}</tr></table>' for rows in parts)
    return f'<div class="{_NOT_MATHEMATICS}"><p><strong>{escape(headline)}</strong></p>{tables}</div>'


class Result(ABC):
    """The base of every answer. A dataclass that extends it needs `repr=False`."""

    @abstractmethod
    def explain(self) -> str:
        """The whole answer as text. It leads with the sentence that a reader will quote."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The answer as plain data, which `--json` prints."""

    def headline(self) -> str:
        return self.explain().partition("\n")[0]

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def __repr__(self) -> str:
        return self.explain()
