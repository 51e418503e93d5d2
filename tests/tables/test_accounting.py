"""Every line, file and column is read or counted as skipped, and what has two readings needs a choice."""

import csv
import io
import json
import random
import signal
import subprocess
import sys

import pandas as pd
import pytest

from certbound import InputError
from certbound.cli.main import main
from certbound.keys import key_of
from certbound.tables import read_table

CLASSES = {"classes": ["y", "p"]}


def read(*files, **options):
    with read_table(*files, **options) as table:
        return table.rows.fetchall(), table.skipped


def test_skipped_lines_are_counted_by_kind(saved):
    file = saved('Results, final\n\ny,p\na,"b\n\nc"\n,\n\na,a\n\n')
    assert read(file, **CLASSES) == ([("a", "b\n\nc"), ("a", "a")], {"title": 1, "blank": 4})


@pytest.mark.parametrize("above", ["ant,bee\n", "ant,bee\nant,bee\n\n"])
def test_words_above_the_header_need_a_choice(saved, above):
    file = saved(above + "y,p\nzebra,zebra\n")
    with pytest.raises(InputError, match=r"row 1 looks like data.*--header-row"):
        read(file, **CLASSES)
    assert read(file, **CLASSES, header_row=above.count("\n") + 1)[0] == [("zebra", "zebra")]


def test_stray_quotes_need_a_choice(saved):
    file = saved('y\tp\tnote\na\ta\t"hello\nb\tc\tsome words\nc\tb\ta 15"\n')
    with pytest.raises(InputError, match=r"row 2 has a quotation mark that closes in row 4.*--quotes"):
        read(file, **CLASSES)
    assert read(file, **CLASSES, quotes="text")[0] == [("a", "a"), ("b", "c"), ("c", "b")]
    assert read(file, **CLASSES, quotes="enclose")[0] == [("a", "a")]


def test_prose_over_two_lines_is_one_cell(saved):
    file = saved('review,loss\n"On March 3, 2020\nIt broke",0.1\nfine,0.2\n')
    assert read(file, numbers="loss", ranges={"loss": (0, 1)})[0] == [(0.1,), (0.2,)]
    assert read(saved('y,p,note\na,b,"Hello\nyes, well, fine"\n'), **CLASSES)[0] == [("a", "b")]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_whatever_a_csv_writer_writes_comes_back(saved, delimiter):
    chance, text, expected = random.Random(0), io.StringIO(), []
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(["note", "y"])
    for at in range(15_000):
        letters = 'ab ,;\t"\n\\#é' if at // 5000 == 1 else "ab #é"
        writer.writerow(["".join(chance.choices(letters, k=chance.randrange(30))), at])
        expected.append((at,))
    assert read(saved(text.getvalue()), numbers="y") == (expected, {})
    last = text.getvalue().count("\n") + 1
    with pytest.raises(InputError, match=f"row {last}, column 'y' is empty"):
        read(saved(f"{text.getvalue()}a{delimiter}\n"), numbers="y")


def test_nested_fields_are_named_by_their_path(saved):
    records = [{"doc": {"y": 1, "Y": 2}, "resps": [["0.5"]]}, {"resps": [["0.25"]], "doc": {"Y": 4, "y": 3}}]
    lines = saved("\n".join(map(json.dumps, records)))
    assert read(lines, numbers=["doc.Y", "resps.0.0"])[0] == [(2, 0.5), (4, 0.25)]
    assert read(saved({"doc": [it["doc"] for it in records]}), numbers=["doc.Y", "doc.y"])[0] == [(2, 1), (4, 3)]


def test_a_table_in_a_json_document_can_be_chosen(saved):
    assert read(saved('{"train": {"y": [1]}, "test": {"y": [2]}}'), numbers="y", sheet="test")[0] == [(2,)]


def test_names_that_differ_in_case_are_two_columns(saved, capsys):
    arguments = ["certify", str(saved("y,Y\n1,3\n")), "--label", "y", "--prediction", "Y", "--range", "0", "4"]
    assert main([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["empirical_risk"] == pytest.approx(4)


@pytest.mark.parametrize("kind", ["names", "classes"])
def test_keys_mean_what_they_do_in_arrays(saved, kind):
    texts = ["1.0", "+1", "-0.0", "1e+00", "1.5e+01", "1.5e+00", "01", "1e5", "TRUE", "none", f"{2**70 + 1}.0", " a "]
    assert read(saved("\n".join(["k", *texts])), **{kind: "k"})[0] == [(key_of(text),) for text in texts]
    for mark in ("?", "None", "NA"):
        with pytest.raises(InputError, match=r"row 3.*missing value"):
            read(saved(f"k\na\n{mark}\n"), **{kind: "k"})


def test_a_partitioned_folder_is_one_table(saved, tmp_path):
    frame = pd.DataFrame({"y": [0.0, 0.0, 1.0], "site": ["a/b", "c", "d"]})
    frame.to_parquet(folder := tmp_path / "table[1]", partition_cols=["site"])
    saved("", "table[1]/_SUCCESS")
    saved("crc", "table[1]/site=c/.part.crc")
    assert sorted(read(folder, numbers="y", names="site")[0]) == [(0, "a/b"), (0, "c"), (1, "d")]
    frame.to_parquet(folder, partition_cols=["site"])
    with pytest.raises(InputError, match="holds the same rows"):
        read(folder, numbers="y")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("_delta_log/0.json", "Delta"),
        ("_temporary/0", "not finished"),
        ("README", "README has no column 'y'"),
        ("site=__HIVE_DEFAULT_PARTITION__/0.csv", "column 'site' is empty"),
    ],
)
def test_nothing_in_a_folder_is_passed_over(saved, tmp_path, file, message):
    saved("y\n1\n", "site=a/0.csv")
    saved("y\n2\n" if file.endswith("csv") else "Notes", file)
    with pytest.raises(InputError, match=message):
        read(tmp_path, numbers="y", names="site")


def test_a_copy_needs_a_choice_in_any_format_and_order(saved):
    frame = pd.DataFrame({"id": range(50), "y": [at / 8 for at in range(50)]})
    files = saved(frame.to_csv()), saved(frame[::-1].to_json(), "b.json")
    with pytest.raises(InputError, match=r"b.json holds the same rows as .*data.csv.*--copies"):
        read(*files, numbers="y")
    assert len(read(*files, numbers="y", copies="keep")[0]) == 100
    assert read(*files, numbers="y", copies="drop") == ([(y,) for y in frame.y], {"copy": 50})


def test_equal_losses_of_other_rows_are_no_copy(saved):
    first, second = (pd.DataFrame({"id": range(start, start + 50), "y": [0, 1] * 25}) for start in (0, 50))
    file = saved(first.to_csv(index=False))
    assert len(read(file, saved(second.to_csv(index=False), "b.csv"), numbers="y")[0]) == 100
    with pytest.raises(InputError, match="same rows"):
        read(file, saved(first.to_dict("list"), "c.parquet"), numbers="y")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_no_copy_outlives_sigterm(saved, tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    program = (
        "import sys, time; from certbound.tables import open_table\n"
        "with open_table(sys.argv[1], numbers='y'): print(flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", program, saved("y\n1\n")], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        copies = list(folder.rglob("*.csv"))
        child.terminate()
    assert copies
    assert (child.returncode, list(folder.iterdir())) == (-signal.SIGTERM, [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_no_copy_outlives_sigterm_when_a_thread_reads(saved, tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    program = (
        "import sys, threading, time; from certbound.tables import open_table\n"
        "def read():\n"
        "    with open_table(sys.argv[1], numbers='y'): print(flush=True); time.sleep(600)\n"
        "thread = threading.Thread(target=read); thread.start(); thread.join()"
    )
    with subprocess.Popen([sys.executable, "-c", program, saved("y\n1\n")], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        copies = list(folder.rglob("*.csv"))
        child.terminate()
        child.stdout.read()  # the pipe closes once whatever sweeps up has ended too
    assert copies
    assert not list(folder.iterdir())


@pytest.mark.parametrize("above", ['"Good, but slow",a,b\n', "Good,a, b\n"])
def test_a_row_with_prose_above_the_header_is_no_title(saved, above):
    with pytest.raises(InputError, match="row 1 looks like data"):
        read(saved(above + "text,y,p\nworse,a,a\n"), **CLASSES)
    with pytest.raises(InputError, match="row 1 looks like data"):
        read(saved("Good, but slow\ta\tb\ntext\ty\tp\nworse\ta\ta\n"), **CLASSES)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("note\ty\nwin, y, draw\t1\nfine\t2\n", [("1",), ("2",)]),
        ('note\ty\n"Hello" he said\t1\nfine\t2\n', [("1",), ("2",)]),
        ('note,x,y\n"Hi, there, you\nand, you, too\nbye",a,1\n', [("1",)]),
        ("| x | y |\n|---|--:|\n| a | b |\n", [("b",)]),
    ],
)
def test_free_text_is_no_header_and_no_row(saved, text, rows):
    assert read(saved(text), classes="y")[0] == rows


def test_a_cell_with_no_heading_does_not_shift_the_columns(saved):
    with pytest.raises(InputError, match="row 2 has 4 cells"):
        read(saved("id\ty\tp\n1\t0\t1\t0.9\n2\t0\t0\t0.2\n"), numbers=["y", "p"])
    assert read(saved('"id" "y"\n"1" 7 0.5\n"2" 7 1\n'), numbers="y")[0] == [(0.5,), (1,)]


@pytest.mark.parametrize("again", ["Y True,Y Pred", "Y Pred,Y True", "y_true,y_pred"])
def test_a_repeated_header_is_no_row_however_it_is_spelled(saved, again):
    with pytest.raises(InputError, match=r"row 3.*repeats the header"):
        read(saved(f"Y True,Y Pred\na,b\n{again}\na,a\n"), classes=["y_true", "y_pred"])


def test_a_folder_does_not_replace_a_stored_column(saved, tmp_path):
    saved("y,p\n1,2\n", "p=0.5/a.csv")
    saved('{"y": 3, "p": 4}', "p=0.7/a.json")
    assert read(tmp_path, numbers=["y", "p"])[0] == [(1, 2), (3, 4)]


def test_a_broken_link_in_a_folder_is_named(tmp_path):
    (tmp_path / "part.csv").symlink_to("gone")
    with pytest.raises(InputError, match=r"Cannot read .*part.csv"):
        read(tmp_path, numbers="y")


def test_figures_beside_a_json_table_do_not_stand_in_for_it(saved):
    file = saved('{"loss": {"mean": 0.5, "std": 0.1}, "rows": [{"loss": 0.4}, {"loss": 0.6}]}')
    with pytest.raises(InputError, match=r"keys '\.', 'rows'.*--sheet"):
        read(file, numbers="loss")
    assert read(file, numbers="loss", sheet="rows")[0] == [(0.4,), (0.6,)]


@pytest.mark.parametrize("values", [lambda it: it.random(), lambda it: it.randrange(2)], ids=["fractions", "0 and 1"])
def test_files_that_overlap_need_a_choice(saved, values):
    chance = random.Random(0)
    frame = pd.DataFrame({"id": range(300), "y": [values(chance) for _ in range(300)]})
    files = saved(frame[:200].to_csv(index=False)), saved(frame[120:].to_json(orient="records"), "b.json")
    for choice in (None, "drop"):
        with pytest.raises(InputError, match=r"data.csv and .*b.json share more rows.*--copies keep"):
            read(*files, numbers="y", copies=choice)
    assert len(read(*files, numbers="y", copies="keep")[0]) == 380


@pytest.mark.parametrize("digits", [0, 2, 4])
@pytest.mark.parametrize("order", [list, sorted])
def test_separate_samples_do_not_overlap(saved, digits, order):
    chance = random.Random(0)
    samples = [order(round(chance.random(), digits) for _ in range(size)) for size in (40, 3000, 2000)]
    files = [saved(pd.DataFrame({"y": sample}).to_csv(), f"{len(sample)}.csv") for sample in samples]
    assert len(read(*files, numbers="y")[0]) == 5040
