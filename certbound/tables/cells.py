"""What a cell means, as SQL: a number, a name or a class. A cell that means nothing stops the query."""

import re
import sys
from collections.abc import Sequence
from functools import partial
from itertools import combinations

import duckdb

from certbound.errors import InputError
from certbound.keys import MISSING, PLAIN, REAL_NAMES, TRUTH, WHOLE_NUMBER
from certbound.tables.header import NUMBER, name_key
from certbound.tables.request import Column
from certbound.tables.source import Source, Term, literal, select_each

_GROUPING = ".,'’ \u00a0\u202f"
_FRACTIONS = {mark: rf"[+−-]?[\d{_GROUPING.replace(mark, '')}]*[{mark}]\d+([eE][+-]?\d+)?" for mark in ".,"}
_AMBIGUOUS = r"\D*[1-9]\d{0,2}[.,]\d{3}\D*"
# Plain text that starts with any other letter is no truth value or missing mark, which saves matching it.
_INITIALS = "".join(word[0] for word in re.findall(r"\w+", TRUTH + MISSING)).lower()
# In a wide table, this many columns are enough to tell a summary, or a repeated header, from a row.
_TELLING_COLUMNS, _FIRST_FEW = 16, 4
# In a long table, a short list of names is searched sooner than a pattern is matched.
_MANY_ROWS, _FEW_KEYS = 500_000, 16


class Cells:
    """The wanted columns of one file."""

    def __init__(
        self, engine: duckdb.DuckDBPyConnection, source: Source, columns: Sequence[Column], decimal: str | None
    ) -> None:
        self.engine, self.source = engine, source
        self.columns = list(zip(columns, source.cells, source.types, strict=True))
        classes = [(column, cell) for column, cell, _ in self.columns if column.kind == "class"]
        self._first_classes = dict(classes[:_FIRST_FEW])
        keys = {name_key(column.name) for column in self._first_classes}
        spellings = [*(it.name for it in self._first_classes), *(it for it in source.headings if name_key(it) in keys)]
        self._class_headings = sorted({spelling.strip().lower() for spelling in spellings})
        self.truth_values = self._start_with_truth_values()
        self.decimal_declared = decimal is not None
        self.decimal = decimal or self._evident_decimal()
        self._common_keys: dict[str, list[str]] = {}
        if source.count > _MANY_ROWS:
            keyed = [about for about in self.columns if about[0].kind != "number" and about[2] == "VARCHAR"]
            self._common_keys = {about[1]: self._own_keys(*about[:2]) for about in keyed[:_FIRST_FEW]}

    def query(self) -> str:
        values = [(partial(self._value, *about), *about[1:]) for about in self.columns]
        guards = [(partial(_guarded, column), f"v{at}", column.kind) for at, (column, _, _) in enumerate(self.columns)]
        names = [_quoted(column.name) for column, _, _ in self.columns]
        return select_each(guards, f"({select_each(values, self.source.scan)})", names)

    def values(self) -> list[str]:
        """The meaning of each cell, unchecked."""
        return [self._value(*about) for about in self.columns]

    def as_numbers(self) -> list[Term]:
        """The first cells of numbers or classes, each with the formula for its value, which is NaN if it has none."""

        def number(sql_type: str, cell: str) -> str:
            truth = f"{_truth(cell)}, " if sql_type == "VARCHAR" else ""
            return f"coalesce({self._number(cell, sql_type)}, {truth}'nan')"

        measured = [(cell, sql_type) for column, cell, sql_type in self.columns if column.kind != "name"]
        return [(partial(number, sql_type), cell, sql_type) for cell, sql_type in measured[:_TELLING_COLUMNS]]

    def has_numbers(self) -> bool:
        """Whether a row could be a statistic of others: not if only words are wanted, going by the first row."""
        texts = (text for _, text in self._first_texts("class"))
        words = sum(not (NUMBER.fullmatch(text) or re.fullmatch(TRUTH, text)) for text in texts)
        return words < sum(column.kind != "name" for column, _, _ in self.columns)

    def labels(self) -> list[str]:
        """The cells that may say what a row is: some that are not wanted, and then those of groups and clusters."""
        return [*self.source.others, *(cell for column, cell, _ in self.columns if column.kind == "name")]

    def first_fault(self) -> InputError | None:
        """The first bad cell. This takes a scan in file order, so it is looked for only once a query has failed."""
        faults = []
        for column, cell, sql_type in self.columns:
            fault = self.engine.sql(
                f"FROM (SELECT row_number() OVER () - 1, {cell}::VARCHAR, {self._value(column, cell, sql_type)} AS v "
                f"FROM {self.source.scan}) WHERE ({_valid(column, 'v')}) IS NOT TRUE LIMIT 1"
            ).fetchall()
            if fault:
                [(index, text, value)] = fault
                advice = self._describe(column, cell, sql_type, text or "", value)
                faults.append((index, f"column {column.name!r} {advice}"))
        if not faults:
            return None
        index, description = min(faults, key=lambda fault: fault[0])
        return InputError(f"{self.source.name}, row {self.source.row_number(index)}, {description}")

    def _start_with_truth_values(self) -> set[str]:
        """A column of TRUE and FALSE counts as 1 and 0, but a stray TRUE among numbers does not."""
        return {cell for cell, text in self._first_texts("number") if text.lower() in ("true", "false")}

    def _first_texts(self, *kinds: str) -> list[tuple[str, str]]:
        first = self.source.first_row
        cells = (cell for column, cell, _ in self.columns if column.kind in kinds and cell in first)
        return [(cell, first[cell].strip(" \t\r\n\u00a0")) for cell in cells]

    def _own_keys(self, column: Column, cell: str) -> list[str]:
        """The texts in the first rows that are their own keys whatever else their row holds, if they are few."""
        rows = f"(FROM {self.source.scan} LIMIT 2000)"
        query = f"SELECT DISTINCT {cell} FROM {rows} WHERE {self._is_own_key(column, cell)} LIMIT {_FEW_KEYS + 1}"
        keys = [key for (key,) in self.engine.sql(query).fetchall()]
        return keys if len(keys) <= _FEW_KEYS else []

    def _evident_decimal(self) -> str | None:
        """The mark in the first number that could not be a whole one with its thousands set off, as 1,234 could."""
        for _, text in self._first_texts("number", "class")[:_FIRST_FEW]:
            if (mark := re.fullmatch(r"-?[0-9]+([.,])[0-9]+", text)) and not re.fullmatch(_AMBIGUOUS, text):
                return mark[1]
        first = self._first_mark()
        if first is None:
            return "."
        reaches = [max(map(abs, column.limits)) for column, _, _ in self.columns if column.kind == "number"]
        below_a_thousand = min(reaches, default=0) < 1000
        return self._first_mark(excepting=_AMBIGUOUS) or self.source.decimal or (first if below_a_thousand else None)

    def _first_mark(self, excepting: str = "") -> str | None:
        def mark_in(cell: str) -> str:
            cases = (
                f"WHEN contains({cell}, '{mark}') AND NOT regexp_full_match({cell}, '{excepting}') "
                f"AND regexp_full_match({_text(cell)}, {literal(fraction)}) THEN '{mark}'"
                for mark, fraction in _FRACTIONS.items()
            )
            return f"CASE {' '.join(cases)} END"

        texts = [cell for column, cell, sql_type in self.columns if column.kind != "name" and sql_type == "VARCHAR"]
        # The first few columns nearly always settle it. The offset keeps DuckDB from copying the filter into the scan.
        for cells in filter(None, (texts[:_FIRST_FEW], texts[_FIRST_FEW:])):
            marks = select_each([(mark_in, cell, "VARCHAR") for cell in cells], self.source.scan)
            query = f"FROM (SELECT coalesce(*COLUMNS(*)) AS mark FROM ({marks}) OFFSET 0) WHERE mark > '' LIMIT 1"
            for (mark,) in self.engine.sql(query).fetchall():
                return mark
        return None

    def _value(self, column: Column, cell: str, sql_type: str, written: str | None = None) -> str:
        """The cell's meaning, or NULL. In the expression it may be `written` under another name."""
        starts_with_truth, cell = cell in self.truth_values, written or cell
        if column.kind != "number" and sql_type.endswith(("INT", "INTEGER")):
            return f"{cell}::VARCHAR"
        if column.kind != "number":
            return self._key(column, f"{cell}::DOUBLE" if sql_type == "FLOAT" else cell)
        return _truth(cell) if starts_with_truth else self._number(cell, sql_type)

    def _key(self, column: Column, cell: str) -> str:
        """What `certbound.keys.key_of` gives."""
        text = _text(cell)
        number = f"replace({text}, ',', '.')" if self.decimal == "," else text
        is_whole = f"regexp_full_match({number}, '{WHOLE_NUMBER}') AND TRY_CAST({number} AS DOUBLE) % 1 = 0"
        whole = f"coalesce({_truth(cell)}::HUGEINT, CASE WHEN {is_whole} THEN TRY_CAST({number} AS HUGEINT) END)"
        guards_header = column.kind == "name" or column in self._first_classes
        missing = f"regexp_full_match({text}, '{MISSING}')"
        if real := sorted(REAL_NAMES.get()):
            # A float's NaN is written as "nan" too.
            missing += f" AND NOT (typeof({cell}) = 'VARCHAR' AND {text} IN ({', '.join(map(literal, real))}))"
        missing += f" OR {self._repeats_header()}" if guards_header else ""
        common = self._common_keys.get(cell)
        quick = f"WHEN {cell} IN ({', '.join(map(literal, common))}) THEN {cell} " if common else ""
        return (
            f"CASE {quick}WHEN {self._is_own_key(column, cell)} THEN {cell}::VARCHAR "
            f"WHEN NOT ({missing}) THEN coalesce({whole}::VARCHAR, {text}) END"
        )

    def _is_own_key(self, column: Column, cell: str) -> str:
        """The usual case, which needs no work."""
        usual = (
            f"regexp_full_match({cell}::VARCHAR, '{PLAIN}') "
            f"AND if(contains('{_INITIALS}', lower({cell}::VARCHAR)[1]), "
            f"NOT regexp_full_match({cell}::VARCHAR, '{TRUTH}|{MISSING}'), true)"
        )
        if column in self._first_classes:
            usual += f" AND lower({cell}::VARCHAR) NOT IN ({', '.join(map(literal, self._class_headings))})"
        return usual

    def _repeats_header(self) -> str:
        """Among classes that are words, the header of an appended file would pass for a row, in any order."""
        texts = [f"trim({cell}::VARCHAR, ' \ufeff')" for cell in self._first_classes.values()]
        if len(texts) < 2:
            return "false"
        named = [f"lower({text}) IN ({', '.join(map(literal, self._class_headings))})" for text in texts]
        apart = [f"{one} <> {other}" for one, other in combinations(texts, 2)]
        return f"({' AND '.join(named + apart)})"

    def _number(self, cell: str, sql_type: str) -> str:
        if sql_type in ("DOUBLE", "FLOAT", "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER"):
            return f"{cell}::DOUBLE"
        if sql_type == "BIGINT":
            return f"CASE WHEN {cell}::DOUBLE::HUGEINT = {cell} THEN {cell}::DOUBLE END"
        # Going through text rounds a DECIMAL correctly, and keeps a date from passing for a number.
        plain = tidied = f"{cell}::VARCHAR"
        if sql_type == "VARCHAR":
            plain = self._with_decimal_point(cell)
            tidied = self._with_decimal_point(self._ungrouped(f"replace({_text(cell)}, '−', '-')"))
        value = f"coalesce(TRY_CAST({plain} AS DOUBLE), TRY_CAST({tidied} AS DOUBLE))"
        exact = f"if(TRY_CAST({tidied} AS HUGEINT) <> TRY_CAST({value} AS HUGEINT), NULL, {value})"
        return f"if(strlen({cell}::VARCHAR) > 15 AND NOT contains({plain}, '.'), {exact}, {value})"

    def _ungrouped(self, text: str) -> str:
        """Without thousands separators. A lone one, as in 1,234, counts as such only once the mark is declared."""
        mark = self.decimal or "."
        thousands = f"[{_GROUPING.replace(mark, '')}]"
        pattern = literal(rf"[+-]?[1-9]\d{{0,2}}({thousands}\d{{3}})+([{mark}]\d*)?")
        grouped = f"regexp_full_match({text}, {pattern})"
        if not self.decimal_declared:
            grouped += f" AND NOT regexp_full_match({text}, '{_AMBIGUOUS}')"
        return f"if({grouped}, regexp_replace({text}, {literal(thousands)}, '', 'g'), {text})"

    def _with_decimal_point(self, text: str) -> str:
        """Unless the point is known to be the decimal mark, it must not pass for it."""
        if self.decimal != ".":
            text = f"replace({text}, '.', '?')"
        return f"replace({text}, ',', '.')" if self.decimal == "," else text

    def _describe(self, column: Column, cell: str, sql_type: str, text: str, value: object) -> str:
        if not text.strip():
            return "is empty. Fill it in: leaving out the rows with gaps could bias the result."
        holds = f"holds {text.strip()[:60]!r}"
        if column.kind != "number":
            if text.strip(" \ufeff").lower() in self._class_headings:
                return f"{holds}, so the row repeats the header. Delete it, or give the parts as separate files."
            remedy = f", or give --not-missing {text.strip()!r} if it is a real {column.kind}" * (sql_type == "VARCHAR")
            return f"{holds}, which marks a missing value. Fill it in{remedy}."
        if isinstance(value, float) and abs(value) <= sys.float_info.max:
            low, high = column.limits
            if sql_type == "FLOAT":
                holds += f", which as a 32-bit float is {value!r}"
            return (
                f"{holds}, outside the range [{low:.15g}, {high:.15g}]. The range must hold for all future rows too, "
                "so take it from what the column means, not from the data."
            )
        if cell in self.truth_values:
            return f"{holds}, but the column starts with TRUE or FALSE. Use either those or numbers throughout."
        if value is None and text.strip("+- ").isdecimal() and text.isascii():
            return f"{holds}, which has more digits than a 64-bit float keeps. Subtract an offset from the columns."
        if value is None and re.fullmatch(f"[+−-]?[0-9{_GROUPING}]*[.,][0-9]+", text.strip()):
            return (
                f"{holds}, in which the decimal mark is in doubt. Correct the cell, or "
                "say how the file writes numbers: --decimal . for 1,234.5 or --decimal , for 1.234,5."
            )
        return (
            f"{holds}, which is not a finite number. Correct the cell, or delete the row if it is not an observation."
        )


def _guarded(column: Column, value: str) -> str:
    return f"CASE WHEN {_valid(column, value)} THEN {value} ELSE error('bad cell') END"


def _valid(column: Column, value: str) -> str:
    if column.kind != "number":
        return f"{value} <> ''"
    # DuckDB orders NaN above every number. Limits are given as text, which converts to the same double.
    low, high = column.limits
    return f"{value} BETWEEN '{low!r}'::DOUBLE AND '{high!r}'::DOUBLE"


def _text(cell: str) -> str:
    tidied = f"nfc_normalize(trim(replace({cell}::VARCHAR, '\u00a0', ' '), ' \t\r\n'))"
    return f"if(regexp_full_match({cell}::VARCHAR, '[!-~]([ -~]*[!-~])?'), {cell}::VARCHAR, {tidied})"


def _truth(cell: str) -> str:
    return f"(CASE lower({_text(cell)}) WHEN 'true' THEN 1 WHEN 'false' THEN 0 END)::DOUBLE"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
