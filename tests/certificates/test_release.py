"""Release files, from Python and the command line."""

import json
import random

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import certbound as cb
from certbound.cli.main import main
from certbound.trusted.__main__ import main as trusted_main
from certbound.trusted.certificates.saved import checksum

RELEASE = """\
data = "test.csv"
label = "y"
prediction = "new"
positive = "spam"

[model]
name = "<b>filter</b>"
version = "2.10"

[[requirement]]
name = "catches spam"
metric = "recall"
min_score = 0.85
by = "language"

[[requirement]]
metric = "accuracy"
baseline = "old"
margin = 0.02

[[requirement]]
losses = "seconds"
loss_range = [0, 2]
max_risk = 0.6
"""


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    spam, names = rng.random(3000) < 0.4, np.array(["ham", "spam"])
    columns = {
        name: names[1 * (spam ^ (rng.random(3000) < rate))] for name, rate in [("y", 0), ("new", 0.05), ("old", 0.06)]
    }
    return pd.DataFrame(columns | {"language": rng.choice(["en", "fr"], 3000), "seconds": rng.random(3000).round(3)})


@pytest.fixture
def written(table, tmp_path):
    table.to_csv(tmp_path / "test.csv", index=False)

    def write(old="", new=""):
        assert old in RELEASE
        (tmp_path / "release.toml").write_text(RELEASE.replace(old, new, 1))
        return str(tmp_path / "release.toml")

    return write


def test_each_requirement_is_the_certificate_that_it_would_be_alone(written, table):
    release = cb.gate(written())
    recall, accuracy, seconds = release.certificates.values()
    alone = cb.certify_predictions(table.y, table.new, metric="recall", positive="spam", by=table.language)
    assert release.passed and release and release.gate.passed and recall.bound == alone.bound
    assert accuracy.lower_bound == cb.compare(table.y, table.new, table.old, metric="accuracy").lower_bound
    assert seconds.bound == cb.certify_losses(table.seconds, loss_range=(0, 2)).bound
    assert release.headline() == "Passed. With 95% confidence, all 3 requirements are met."


@pytest.mark.parametrize("engine", [pl.from_pandas, duckdb.from_df])
def test_a_table_can_stand_in_for_the_file(written, table, engine):
    assert cb.gate(written(), engine(table)).table() == cb.gate(written()).table()


@pytest.mark.parametrize(
    ("limit", "status", "word"), [(0.85, 0, "Passed"), (0.94, 3, "Inconclusive"), (0.99, 1, "Failed")]
)
def test_one_requirement_decides_the_exit_status(written, capsys, limit, status, word):
    path = written("0.85", str(limit))
    assert main(["gate", path]) == status and capsys.readouterr().out.startswith(word)
    assert bool(cb.gate(path)) == (status == 0)


def test_a_release_saves_verifies_and_reports(written, tmp_path, capsys):
    saved, page, data = (str(tmp_path / name) for name in ("release.json", "page.html", "test.csv"))
    assert main(["gate", written(), "-o", saved, "--report", page]) == 0
    printed, opened, html = capsys.readouterr().out, cb.verify(saved), (tmp_path / "page.html").read_text()
    assert str(opened) == printed.rstrip() and opened.stamp.version == "2.10"
    assert all(
        text in html for text in (*opened.stamp.data_sha256, opened.to_dict()["checksum"], "preprint", "&lt;b&gt;")
    )
    assert "<b>" not in html
    assert main(["verify", saved, "--data", data]) == 0 and trusted_main([saved]) == 0
    pd.read_csv(data).assign(old="ham").to_csv(data, index=False)
    assert main(["verify", saved, "--data", data]) == 1


def test_a_failed_release_cannot_be_edited_into_a_pass(written, tmp_path):
    document = cb.gate(written("0.85", "0.99")).to_dict() | {"passed": True, "failed": []}
    (tmp_path / "edited.json").write_text(json.dumps(document | {"checksum": checksum(document)}))
    with pytest.raises(cb.VerificationError, match="passed"):
        cb.verify(tmp_path / "edited.json")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_score", "min_scor", "requirement 1: 'min_scor' is not a setting.*Did you mean min_score"),
        ("min_score = 0.85", "", "Give one limit"),
        ("min_score", "max_risk", "would pass the worst models"),
        ("0.85", "0", "cannot fail"),
        ("0.85", '"0.85"', "must be a finite number"),
        ('baseline = "old"', "", "margin with a baseline"),
        ('baseline = "old"', 'baseline = "new"', "same column"),
        ('"2.10"', "2.10", "quotation marks"),
        ('version = "2.10"', "delta = 0.01", "Move it to the top"),
        ("max_risk = 0.6", 'max_risk = 0.6\nclipped = "false"', "true or false"),
        ("max_risk = 0.6", "max_risk = 0.6\nMax-Risk = 0.9", "given twice"),
        ("loss_range = [0, 2]", "", r"loss_range = \[low, high\] is required"),
        ("margin = 0.02", 'margin = 0.02\nname = "catches spam"', "its own name"),
        ('label = "y"', 'label = "y"\nrange = [0, 1]', "No requirement uses y_range"),
        ('"language"', '"tongue"', "tongue"),
        ('data = "test.csv"', "", "No table is named"),
        ("[model]", "[model", "Not valid TOML"),
        ("[model]", "a = " + "[" * 5000, "Not valid TOML"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_in_the_file_is_named(written, old, new, message):
    with pytest.raises(cb.InputError, match=message):
        cb.gate(written(old, new))


def test_any_value_anywhere_gives_a_release_or_a_message(written, table):
    values = [
        "1",
        "-0.5",
        "nan",
        "inf",
        "true",
        '""',
        '"y"',
        "[]",
        "[1, 2]",
        '["y", "new"]',
        "[[1]]",
        "{}",
        "2020-01-01",
    ]
    keys = [
        "by",
        "cluster",
        "weights",
        "max_weight",
        "range",
        "labels",
        "loss_cap",
        "method",
        "anytime",
        "delta",
        "sheet",
    ]
    lines, rng, refused = [line for line in RELEASE.splitlines() if "=" in line], random.Random(0), 0
    for _ in range(200):
        line, value = rng.choice(lines), rng.choice(values)
        changed = rng.choice([f"{line.split(' = ')[0]} = {value}", f"{line}\n{rng.choice(keys)} = {value}"])
        try:
            cb.gate(written(line, changed), table[:100])
        except cb.InputError:
            refused += 1
    assert 100 < refused < 200
