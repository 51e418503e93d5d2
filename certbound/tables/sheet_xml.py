"""What the reader of xlsx files does not tell: hidden rows, and formulas that it would give as blanks or zeros."""

import re
import zlib
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, is_zipfile

from certbound.errors import InputError

_WORKBOOK, _RELATIONS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_TRUE = ("1", "true")
_SIGNS = (rb"<f[\s>/]", rb":f[\s>/]", rb"hidden\s*=\s*.[1t]", rb"\sht\s*=\s*.0")


class Unseen(NamedTuple):
    """Rows are counted from 1, and columns from 0."""

    hidden_rows: set[int]
    uncomputed_formulas: list[tuple[int, int]]


def unseen(path: Path, name: str, title: str) -> Unseen | None:
    """On the sheet with that title, or None for a workbook of another format."""
    if not is_zipfile(path):
        return None
    try:
        with ZipFile(path) as archive:
            if _WORKBOOK not in archive.namelist():
                return None
            book = ElementTree.fromstring(archive.read(_WORKBOOK))
            sheet = archive.read(_member(book, ElementTree.fromstring(archive.read(_RELATIONS)), title))
        if not any(re.search(sign, sheet) for sign in _SIGNS):
            return Unseen(set(), [])
        # A library that stores 0 for every formula asks for the workbook to be recalculated when it is opened.
        stale = any(part.get("fullCalcOnLoad") in _TRUE for part in book.iterfind("{*}calcPr"))
        return _search(sheet, placeholders=("", "0") if stale else ("",))
    except (BadZipFile, zlib.error, ElementTree.ParseError, LookupError, ValueError, NotImplementedError) as error:
        raise InputError(f"{name} is damaged ({error}). Save it again as xlsx or CSV.") from None


def _member(book: ElementTree.Element, relations: ElementTree.Element, title: str) -> str:
    [sheet] = [sheet for sheet in book.iterfind("{*}sheets/{*}sheet") if sheet.get("name") == title]
    [key] = [value for attribute, value in sheet.items() if attribute.endswith("}id")]
    [target] = [relation.attrib["Target"] for relation in relations if relation.get("Id") == key]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def _search(sheet: bytes, placeholders: tuple[str, ...]) -> Unseen:
    number, found = 0, Unseen(set(), [])
    for _, row in ElementTree.iterparse(BytesIO(sheet)):
        if not row.tag.endswith("}row"):
            continue
        number, column, space = int(row.get("r", number + 1)), -1, row.tag.removesuffix("row")
        if row.get("hidden") in _TRUE or float(row.get("ht", 1)) == 0:
            found.hidden_rows.add(number)
        for cell in row:
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if cell.find(space + "f") is not None:
                value = cell.findtext(space + "v")
                # Text may have been computed to be empty.
                if value is None or (value in placeholders and cell.get("t") != "str"):
                    found.uncomputed_formulas.append((number, column))
        row.clear()
    return found


def _column(address: str) -> int:
    column = 0
    for letter in address.rstrip("0123456789").upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return column - 1
