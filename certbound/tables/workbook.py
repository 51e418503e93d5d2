"""Spreadsheets: the stored values of the one sheet that has the wanted columns."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from certbound.errors import InputError
from certbound.progress import progress
from certbound.tables.header import Header, Row
from certbound.tables.request import Choices, Column
from certbound.tables.rows import RowFile
from certbound.tables.sheet_xml import Unseen, unseen
from certbound.tables.source import Source


def read_workbook(path: Path, name: str, columns: Sequence[Column], choices: Choices) -> Source:
    sheets, mark = _load(path, name, choices.sheet), choices.decimal or "."
    headers = {title: Header.among(_rows(values, "."), columns, choices.header_row) for title, values in sheets.items()}
    complete = [title for title, header in headers.items() if header.complete]
    if len(complete) > 1:
        raise InputError(f"{name} has these columns on sheets {_listed(complete)}. Choose one with --sheet.")
    title, header = max(headers.items(), key=lambda candidate: candidate[1].likelihood())
    name, values = f"{name} (sheet {title!r})", sheets[title]
    rows, facts = RowFile(path.parent, name, header), unseen(path, name, title)
    dropped = _rows_to_drop(facts, values, header, name, choices.hidden_rows)
    for row, column in facts.uncomputed_formulas if facts else []:
        if row > header.row.number and row not in dropped and column in rows.positions:
            raise InputError(
                f"{name}, row {row}, column {header.row.cells[column]!r} holds a formula that has not been computed. "
                "Recalculate and save the file in a spreadsheet program, or write values in place of formulas."
            )
    with progress(islice(_rows(values, mark), header.row.number, None), "Reading", unit=" rows") as below:
        rows.add(row for row in below if row.number not in dropped)
    rows.skipped["hidden"] = len(dropped)
    stores_fractions = any(type(cells[at]) is float and cells[at] % 1 for cells in values for at in rows.positions)
    return rows.source(mark if stores_fractions else None)


def _rows_to_drop(
    facts: Unseen | None, values: list[list[Any]], header: Header, name: str, choice: str | None
) -> set[int]:
    if choice == "keep":
        return set()
    if facts is None:
        raise InputError(
            f"{name} is not in xlsx format, so its hidden rows cannot be told from the others. "
            "Save it as xlsx, or give --hidden-rows keep to read every row."
        )
    below = (row for row in facts.hidden_rows if header.row.number < row <= len(values))
    hidden = {row for row in below if any(cell != "" for cell in values[row - 1])}
    if hidden and choice is None:
        raise InputError(
            f"{name} hides {len(hidden):,} of its rows, first row {min(hidden)}, by a filter or by hand. "
            "Give --hidden-rows keep to read every row, or --hidden-rows drop to read the visible ones."
        )
    return hidden


def _load(path: Path, name: str, sheet: str | None) -> dict[str, list[list[Any]]]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            titles = [about.name for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
            chosen = [title for title in titles if sheet is None or title.casefold() == sheet.casefold()]
            if not chosen:
                raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are {_listed(titles)}.")
            sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in chosen}
    except CalamineError as error:
        raise InputError(
            f"{name} cannot be read as a spreadsheet ({error}). Unpack it if it is an archive, "
            "or else save it again as xlsx or CSV."
        ) from None
    # Without preserve_errors, a row of #N/A would pass for a blank row.
    return {title: cells.to_python(skip_empty_area=False, preserve_errors=True) for title, cells in sheets.items()}


def _rows(values: list[list[Any]], mark: str) -> Iterator[Row]:
    """Stored numbers get the decimal mark that is declared for those typed as text, or 1.234 could become 1234."""
    for number, cells in enumerate(values, 1):
        filled = cells if cells.count("") < len(cells) else []
        texts = [
            repr(cell).removesuffix(".0").replace(".", mark) if type(cell) is float else str(cell) for cell in filled
        ]
        yield Row(number, texts)


def _listed(titles: list[str]) -> str:
    return ", ".join(map(repr, titles))
