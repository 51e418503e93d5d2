"""Files as people save them give the rows of the clean file, or an error that says where the fault is."""

import gzip
import io
import json
import random
import re
import sys
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from certbound import InputError
from certbound.tables import open_table, read_table

CLEAN = "site,y,p\nKöln,0.5,0.25\nBern,3,-2.125\n#7,1.5,1e-3\n"
ROWS = [(0.5, 0.25, "Köln"), (3.0, -2.125, "Bern"), (1.5, 0.001, "#7")]
FRAME = pd.DataFrame(ROWS, columns=["y", "p", "site"])
RECORDS = FRAME.to_dict("records")
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(*files, **options):
    with open_table(*files, **({"numbers": ["y", "p"]} | options)) as table:
        return table.fetchall()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def with_formulas(cell, flags=""):
    """Two rows, the second of formulas, each stored as `cell` is."""
    with zipfile.ZipFile(io.BytesIO(workbook(data=[["y", "p"], [1, 2], ["=1", "=1"]]))) as source:
        parts = {name: source.read(name).decode() for name in source.namelist()}
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, re.sub("><f>.*?</c>", cell + "</c>", text).replace('fullCalcOnLoad="1"', flags))
    return stream.getvalue()


FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in EUROPEAN.splitlines()),
    "semicolons with points": CLEAN.replace(",", ";"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no final line end": CLEAN.rstrip(),
    "title": 'Results of "run 3, final\n\nExported,2026\n' + CLEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "quoted blank rows": CLEAN.replace("\n", '\n""," ",\u00a0\n'),
    "separators at the end": CLEAN + ",,\n",
    "spaces and case": CLEAN.replace("site,y,p", "Site ,Y, P").replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "decomposed accents": CLEAN.replace("ö", "o\u0308"),
    "typographic minus": CLEAN.replace("-2", "−2"),
    "line break in a cell": CLEAN.replace("\n", ',"a\nb,c,d,e"\n').replace('"a\nb,c,d,e"', "note", 1),
    "line break in the header": CLEAN.replace("\n", ",1\n").replace("p,1", 'p,"two\nlines"'),
    "write.table": '"site" "y" "p"\n"1" "Köln" 0.5 0.25\n"2" "Bern" 3 -2.125\n"3" "#7" 1.5 0.001\n',
    "write.table with tabs": "site\ty\tp\n7\tKöln\t0.5\t0.25\n2\tBern\t3\t-2.125\n9\t#7\t1.5\t0.001\n",
    "aligned columns": "  site    y      p\n  Köln  0.5   0.25 \n  Bern    3 -2.125\n    #7  1.5   1e-3\n",
    "savetxt": "# Run 3\n# " + CLEAN.replace(",", " "),
    "savetxt with commas": "# " + CLEAN,
    "savetxt with commas in the header only": "# " + CLEAN.replace(",", " ").replace(" ", ", ", 2),
    "savetxt with spaces in the header only": "# " + CLEAN.replace(",", " ", 2),
    "JSON Lines": "\r\n\r\n".join(map(json.dumps, RECORDS)).encode("utf-16"),
    "JSON under a key": json.dumps(
        {"model": "m", "summary": {"y": 1, "p": 2, "site": "all"}, "rows": RECORDS}, indent=1
    ),
    "JSON lists": json.dumps({"model": "m", "sizes": [1] * 5, **FRAME.to_dict("list")}),
    **{f"JSON {it}": FRAME.to_json(orient=it) for it in ("split", "records", "index", "columns", "table")},
    "gzip": gzip.compress(CLEAN.encode()),
    "xlsx": workbook(notes=[["Read me"]], data=[["Title"], [], [None, "Y", "p", "site"], *([None, *r] for r in ROWS)]),
    "Parquet": {"x": [{"a": [1], "y": 2}] * 3, **dict(zip(["Y", "p", "site"], zip(*ROWS, strict=True), strict=True))},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(saved, form):
    assert read(saved(FORMS[form]), names=["site"]) == ROWS


FAULTS = [
    ("y,p\n1,2\n\n3,\n", "row 4, column 'p' is empty"),
    ("y,p\n1,2\n3,x\nx,4\n", "row 3, column 'p' holds 'x'"),
    ("Title\ny,p\n1,2\nNaN,4\n", "row 4, column 'y' holds 'NaN'"),
    ("y,p\n1,-inf\n", "row 2, column 'p' holds '-inf'"),
    ("y,p\n1,2\nTRUE,2\n", "row 3, column 'y' holds 'TRUE'"),
    ("y,p\nTRUE,2\n0.5,2\n", "row 3, column 'y' holds '0.5', but the column starts with TRUE"),
    ("y,p\n1,1e999\n", "row 2, column 'p'"),
    ("y,p\n1,9007199254740993\n", "row 2, column 'p'.*more digits"),
    ("y,p\n1,2\n3,4,5\n", "row 3 has 3 cells.*column 3"),
    ("y,p\n1,2\n3,4,\n5,6\n", "row 3 has 3 cells"),
    ("y,p,note\n1,2,a\n3,4\n", "row 3 has 2 cells.*column 'note'"),
    ('y,p,note\n1,2,"a\n3,4,b\n', "row 2 has a quotation mark"),
    ('y,p,note\n1,2,"\n3,4,"\n5,6,c\n', "row 2 has a quotation mark.*row 3"),
    ("id,y,p\na,1,2\nb,1,1\nTotal,2,3\n", r"row 4 \(total\).*--summary-rows"),
    ("1,2\ny,p\n3,4\n", "row 1 looks like data"),
    ("y,p\n1,2\ny,p\n3,4\n", "row 3, column 'y' holds 'y'"),
    ("y;p\n0,5;1.234\n", "row 2, column 'p'.*--decimal"),
    ("y;p\n950;1.200\n", "row 2, column 'p'.*--decimal"),
    ("y;p\n950;1,200\n", "row 2, column 'p'.*--decimal"),
    ("y\tp\n950\t1.200\n", "row 2, column 'p'.*--decimal"),
    ('y,p\n0.5,"1,200"\n', "row 2, column 'p'.*--decimal"),
    ('y,p\n0.5,"9,007,199,254,740,993"\n', "row 2, column 'p' holds '9,007"),
    ('y,p,note\n1,2,"a\nb"\n\n,,\n3,,c\n', "row 6, column 'p' is empty"),
    ('y,p,note\n1,2,"\n \n3,4,x\n5,6,"\n', "row 2 has a quotation mark.*row 5"),
    ("y,p\n1,2\ny,p,note\n3,4,a\n", "row 3 has 3 cells"),
    ("1,2\ny,p,note\n3,4,a\n", "row 1 looks like data"),
    ("y,p\n1,2\n".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
    (workbook(data=[["y", "p"], [950, "1.200"]]), "row 2, column 'p'.*--decimal"),
    (workbook(data=[["y", "p"], [1, 2], ["=A2", "=B2"]]), "row 3, column 'y' holds a formula"),
    (with_formulas("><f>1</f>"), "row 3, column 'y' holds a formula"),
    (with_formulas("><f>1</f><v>0</v>", 'fullCalcOnLoad="1"'), "row 3, column 'y' holds a formula"),
    ('y,p\n950,"1,200"\n', "row 2, column 'p'.*--decimal"),
    ("Title\nlabel;p;other\n1;2;3\n", "no column 'y'. Its columns are 'label', 'p', 'other'"),
    ("1,2\n3,4\n", "add a header"),
    ("y,p,y\n1,2,3\n", "columns 1 and 3"),
    ("y,p\n\n", "no rows"),
    ("", "is empty"),
    (workbook(data=[["y", "p"], [1, 2], ["#N/A", "#DIV/0!"]]), "row 3, column 'y' holds '#N/A'"),
    (workbook(data=[[], ["y", "p"], [1, 2], [1, None]]), "row 4, column 'p' is empty"),
    (workbook(a=[["y", "p"], [1, 2]], b=[["y", "p"], [3, 4]]), "sheets 'a', 'b'.*--sheet"),
    (workbook(data=[["y", "p"]])[:200], "cannot be read as a spreadsheet"),
    ({"y": [1.0, None], "p": [1.0, 2.0]}, "row 2, column 'y' is empty"),
    ({"y": [1.0, 2.0], "p": [1.0, float("nan")]}, "row 2, column 'p' holds 'nan'"),
    ({"y": [1, 2**53 + 1], "p": [1, 2]}, "row 2, column 'y'.*more digits"),
    ({"y": [[1.0]], "p": [1.0]}, "row 1, column 'y'"),
    ("1,NA\ny,p\n3,4\n", "row 1 looks like data.*--header-row 2"),
    ("y,p\n1,2,\n3,4,\n", "row 2 has 3 cells"),
    ("y p\n0.5 1 2\n0.7 1 2\n", "row 2 has 3 cells"),
    ("id y p\na 1 2\n 1 2\n", "row 3 has 2 cells"),
    ('y,p,"note\n1,2,a\n3,4,b"\n5,6,c\n', "row 1 has a quotation mark that closes in row 3"),
    ('{"y": 1, "p": 2}\n\n{"y": 1}\n', "row 3, column 'p' is empty"),
    ('{"y": 1, "p": 2}\n{"accuracy": 1}\n', "row 2, column 'y' is empty"),
    ('{"y": 1, "p": 2}\n{"y": NaN, "p": 2}\n', "row 2, column 'y' holds 'NaN'"),
    ('{"y": 1, "p": 2}\n{"y": 1, "p": 2, "p": 3}\n', "row 2 does not hold one value"),
    ('{"y": 1, "p": 2}\n{"y": 1, "p"', "line 2, character 13 is not valid JSON"),
    ('[{"y": 9007199254740993, "p": 2}]', "row 1, column 'y'.*more digits"),
    ('[{"y": 1, "p": 2}, null]', "row 2 does not hold"),
    ('{"y": [1, 2], "p": [1]}', "row 2, column 'p' is empty"),
    ('{"columns": ["y", "p"], "data": [[1, 2], [1, 2, 3]]}', "row 2 does not hold"),
    ('{"columns": ["y", "p", "y"], "data": [[1, 2, 3]]}', "more than one column named 'y'"),
    ('{"a": [{"y": 1, "p": 2}], "b": [{"y": 1, "p": 2}]}', "keys 'a', 'b'.*--sheet"),
    ('{"label": {"0": 1, "1": 2}, "q": {"0": 1, "1": 2}}', "no column 'y'.*'label', 'q'"),
    ("[[1, 2], [3, 4]]", "no column 'y'.*add a header"),
    ("[]", "holds no records"),
    ("[" * 100_000, "nested too deeply"),
    (b"ARROW1\0\0", "Feather file, which is not supported"),
    (b"\x93NUMPY\1\0", "npy file, which is not supported"),
    (b"PAR1 and nothing more", "damaged"),
    (gzip.compress(CLEAN.encode())[:-9], "Cannot read"),
]


@pytest.mark.parametrize(("content", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_a_fault_is_named_with_its_place(saved, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content))


def test_a_label_outside_its_range_is_located(saved):
    with pytest.raises(InputError, match=r"row 3, column 'y' holds '3', outside the range \[0, 2.5\]"):
        read(saved(CLEAN), ranges={"y": (0, 2.5)})


@pytest.mark.parametrize("content", ["y\n1\n\n2\n", 'y\n1\n""\n'])
def test_a_gap_in_a_single_column_is_an_empty_cell(saved, content):
    with pytest.raises(InputError, match="row 3, column 'y' is empty"):
        read(saved(content), numbers=["y"])


def test_what_r_and_numpy_write_by_default_is_read(saved):
    assert read(saved('"y" "p" "t"\n"1" 1 2 "a \\"b\\" c"\n'), names=["t"]) == [(1, 2, 'a "b" c')]
    assert read(saved('"y"\n"1" 0.5\n"2" 3\n'), numbers=["y"]) == [(0.5,), (3,)]
    assert read(saved("y,p\n5.00e-01 -2.00e+00\n")) == [(0.5, -2)]


def test_a_declared_decimal_mark_allows_thousands(saved):
    assert read(saved("y;p\n1.200;1 234,5\n"), decimal=",") == [(1200, 1234.5)]
    assert read(saved("y;p\n1.200;1,234.5\n"), decimal=".") == [(1.2, 1234.5)]


def test_thousands_that_can_be_nothing_else_need_no_declaration(saved):
    assert read(saved('y,p\n"1,234.5","-1,234,567"\n')) == [(1234.5, -1234567)]
    assert read(saved("y;p\n1.234,5;1\u00a0234\n")) == [(1234.5, 1234)]


@pytest.mark.parametrize("content", ["y;p\n1.234;2\n", "y\tp\n1,234\t2\n"])
def test_a_narrow_range_rules_out_thousands(saved, content):
    assert read(saved(content), ranges={"y": (1, 5)}) == [(1.234, 2)]


def test_a_declared_decimal_mark_leaves_stored_numbers_alone(saved):
    assert read(saved(workbook(data=[["y", "p"], [1.234, "1.234"]])), decimal=",") == [(1.234, 1234)]


def test_computed_formulas_count_by_their_values(saved):
    assert read(saved(with_formulas("><f>0</f><v>0</v>"))) == [(1, 2), (0, 0)]
    assert read(saved(with_formulas(' t="str"><f>""</f><v></v>'))) == [(1, 2)]
    assert read(saved(workbook(data=[["y", "p", "error"], [1, 2, "=A2-B2"]]))) == [(1, 2)]


def test_hidden_rows_need_a_choice(saved):
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=[["Title"], ["y", "p"], [1, 2], [3, 4], [], [5, 7]])))
    for row in (1, 5):
        book["data"].row_dimensions[row].hidden = True
    book.save(file := saved("", "data.xlsx"))
    assert len(read(file)) == 3
    book["data"].row_dimensions[4].hidden = True
    book.save(file)
    with pytest.raises(InputError, match=r"first row 4.*--hidden-rows"):
        read(file)
    assert read(file, hidden_rows="keep") == [(1, 2), (3, 4), (5, 7)]
    with read_table(file, numbers=["y"], hidden_rows="drop") as table:
        assert (table.rows.fetchall(), table.skipped) == ([(1,), (5,)], {"title": 1, "blank": 1, "hidden": 1})


def test_two_names_do_not_share_a_column(saved):
    with pytest.raises(InputError, match="only one column for 'y' and 'y_'"):
        read(saved(CLEAN), numbers=["y", "y_"])


def test_a_column_of_truth_values_is_ones_and_zeros(saved):
    assert read(saved("y,p\nTrue,0.75\nFALSE,0.5\n")) == [(1, 0.75), (0, 0.5)]


def test_a_category_named_like_a_total_is_kept(saved):
    assert len(read(saved("rating,y,p\naverage,1,2\ngood,1,1\naverage,2,3\n"))) == 3


def test_classes_are_compared_by_meaning(saved):
    file = saved("y,p\n1,1.0\nTRUE,1\n-0.0,false\ncat, cat\ncat,dog\n9007199254740993,9007199254740992\n")
    assert [y == p for y, p in read(file, numbers=[], classes=["y", "p"])] == [True] * 4 + [False] * 2
    with pytest.raises(InputError, match="row 2, column 'y' holds 'NA'"):
        read(saved("y,p\nNA,NA\n"), numbers=[], classes=["y", "p"])


def test_class_codes_that_resemble_one_number_stay_apart(saved):
    rows = read(saved("y,p\n1.1,1.10\n010,10\n1_2,12\ny,n\n"), numbers=[], classes=["y", "p"])
    assert [y == p for y, p in rows] == [False] * 4


@pytest.mark.parametrize(
    ("rows", "message"),
    [("cat,cat,a\n\ufeffy,p,note\n", "row 3.*repeats the header"), ('cat,cat,"\ncat,dog,"\n', "row 2 has a quotation")],
)
def test_words_as_classes_hide_no_fault(saved, rows, message):
    with pytest.raises(InputError, match=message):
        read(saved("y,p,note\n" + rows), numbers=[], classes=["y", "p"])


def test_parquet_types_keep_their_values(saved):
    columns = {"y": pa.array([0.1], pa.float32()), "Y": [7], "p": [Decimal("0.1234567890123456789")], "b": [True]}
    file = saved(columns)
    assert read(file, numbers=["y", "p", "b"]) == [(0.10000000149011612, 0.1234567890123456789, 1.0)]
    assert read(file, numbers=["Y"]) == [(7.0,)]


def test_a_large_file_is_read_to_its_last_row(saved):
    top = "y,p\n" + "1000,2000\n" * 120_000
    assert read(saved(top + "0.4,2\n"))[119_999:] == [(1000, 2000), (0.4, 2)]
    with pytest.raises(InputError, match="row 120002, column 'p'"):
        read(saved(top + "1,x\n"))
    with pytest.raises(InputError, match="row 120002 has 3 cells"):
        read(saved(top + "1,2,3\n"))


@pytest.mark.parametrize("name", ["a*.csv", "a[1].csv", "it's.csv", "y=9/a.csv", "plain.gz"])
def test_a_file_name_is_only_a_name(saved, name):
    saved("y,p\n7,7\n", "a1.csv")
    assert read(saved("y,p\n1,2\n", name)) == [(1, 2)]


def test_a_column_name_is_only_a_name(saved):
    name = """x" AS a, 'b'; --*"""
    with open_table(saved(f"{name}\ty\n1\t2\n"), numbers=[name]) as table:
        assert (table.columns, table.fetchall()) == ([name], [(1,)])


def test_several_files_are_one_table_but_none_counts_twice(saved, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"p;y\n0,5;3\n")))
    file = saved({"y": [1], "p": [2]})
    assert read(file, "-") == [(1, 2), (3, 0.5)]
    with pytest.raises(InputError, match="twice"):
        read(file, file.parent / ".." / file.parent.name / file.name)
    file.with_name("link").hardlink_to(file)
    with pytest.raises(InputError, match="twice"):
        read(file, file.with_name("link"))


def test_a_sheet_can_be_chosen(saved):
    file = saved(workbook(a=[["y", "p"], [1, 2]], b=[["y", "p"], [3, 4]]))
    assert read(file, sheet="B") == [(3, 4)]
    with pytest.raises(InputError, match="no sheet 'c'"):
        read(file, sheet="c")


def test_damaged_text_is_refused_or_read_line_for_line(saved):
    chance, accepted = random.Random(0), 0
    for _ in range(30):
        body = list("1.5,2,a\n3,0.25,b\n4,5,c\n6,7,d\n")
        for _ in range(2):
            body.insert(chance.randrange(len(body)), chance.choice(',;\n\r\t #.-e1"\0'))
        lines = [line.replace('"', "").split(",") for line in "".join(body).splitlines() if line.strip(', \t"')]
        try:
            rows = read(saved("y,p,note\n" + "".join(body)))
        except InputError:
            continue
        accepted += 1
        assert rows == [(float(y), float(p)) for y, p, _ in lines]
    assert accepted > 5


@pytest.mark.parametrize("form", ["xlsx", "Parquet", "gzip", "UTF-16", "JSON split", "JSON columns"])
def test_damaged_bytes_give_no_traceback(saved, form):
    chance, intact, refused = random.Random(0), saved(FORMS[form]).read_bytes(), 0
    for _ in range(10):
        damaged = bytearray(intact)
        for _ in range(3):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        try:
            read(saved(bytes(damaged)))
        except InputError:
            refused += 1
    assert refused


def test_one_column_may_be_named_without_a_list(tmp_path):
    (tmp_path / "t.csv").write_text("grade,site\n1,north\n")
    with open_table(tmp_path / "t.csv", numbers="grade", names="site") as table:
        assert table.fetchall() == [(1.0, "north")]
