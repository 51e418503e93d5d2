"""Two runs paired by id, and the notice on an id that repeats."""

import json

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import certbound as cb
from certbound.cli.main import main

rng = np.random.default_rng(0)
N = 300
OLD = pd.DataFrame({"doc_id": [f"q{i}" for i in range(N)], "topic": np.arange(N) % 2, "acc": rng.random(N).round(3)})
NEW = OLD.assign(acc=np.clip(OLD.acc + rng.normal(0, 0.05, N), 0, 1).round(3))
UNIT = {"score_range": (0, 1)}
RUNS = "--id doc_id --scores acc --score-range 0 1"


def runs(new, old, **options):
    return cb.compare_runs(new, old, id="doc_id", scores="acc", **UNIT, **options)


def limits(comparison):
    return comparison.lower_bound, comparison.upper_bound


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command):
        status = main(command.split())
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("engine", [lambda table: table, dict, pl.from_pandas, duckdb.from_df])
def test_rows_are_paired_by_id_and_not_by_position(engine):
    found = runs(engine(NEW), engine(OLD.sample(frac=1, random_state=0)), margin=0.04, by="topic")
    assert limits(found) == limits(cb.compare_scores(NEW.acc, OLD.acc, by=OLD.topic, **UNIT))
    assert found.gate


def test_repeated_ids_are_clusters_even_if_the_runs_repeat_them_unequally():
    once = runs(NEW, OLD)
    for new, old in ((3, 3), (1, 4), (5, 2)):
        found = runs(pd.concat([NEW] * new), pd.concat([OLD] * old))
        assert found.summary.units == N
        assert limits(found) == pytest.approx(limits(once), abs=1e-6)


def test_each_run_counts_by_its_own_mean_for_an_id():
    new, old = {"doc_id": [1, 1, 1, 2], "acc": [1, 0, 0.5, 1]}, {"doc_id": [2.0, 1.0, 2.0], "acc": [0, 0.25, 0.5]}
    assert runs(new, old).estimate == pytest.approx(((0.5 - 0.25) + (1 - 0.25)) / 2)


def test_predictions_are_compared_against_labels_that_agree():
    old = {"id": np.arange(60), "y": np.arange(60) % 3, "p": np.arange(60) % 2}
    new = {"id": old["id"][::-1], "y": old["y"][::-1], "p": old["y"][::-1] * (old["id"] > 5)}
    options = {"id": "id", "label": "y", "prediction": "p", "metric": "accuracy"}
    assert limits(cb.compare_runs(new, old, **options)) == limits(
        cb.compare(old["y"], new["p"][::-1], old["p"], metric="accuracy")
    )
    with pytest.raises(cb.InputError, match="another 'y' in NEW than in OLD"):
        cb.compare_runs(new | {"y": old["y"]}, old, **options)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (NEW[2:], "2 of the ids in OLD, such as 'q0', are not in NEW"),
        (pd.concat([NEW, NEW[:1].assign(doc_id="extra")]), "such as 'extra', are not in OLD"),
        (NEW.assign(doc_id=NEW.doc_id.replace("q7", "NA")), "missing"),
        (pd.concat([NEW, NEW[:1].assign(acc=1.01)]), "outside score_range"),
    ],
)
def test_no_row_is_left_out_or_averaged_away(new, message):
    with pytest.raises(cb.InputError, match=message):
        runs(new, OLD)


def test_two_files_of_different_formats_compare_save_and_verify(run):
    twice = pd.concat([NEW, NEW])
    with open("new.jsonl", "w") as file:
        file.writelines(json.dumps({"doc_id": own.doc_id, "m": {"acc": own.acc}}) + "\n" for own in twice.itertuples())
    OLD[::-1].to_csv("old.csv", index=False)
    status, text = run(
        "compare new.jsonl old.csv --id doc_id --scores m.acc acc --score-range 0 1 --margin 0.03 -o c.json"
    )
    assert (status, "in 300 clusters" in text) == (0, True)
    assert limits(cb.verify("c.json")) == limits(runs(twice, OLD))
    assert run("verify c.json --data new.jsonl old.csv")[0] == 0
    OLD.assign(acc=OLD.acc / 2).to_csv("old.csv", index=False)
    assert run("verify c.json --data new.jsonl old.csv")[0] == 1


def test_two_files_without_an_id_get_the_remedy(run):
    NEW.to_csv("new.csv"), OLD.to_csv("old.csv")
    assert run(f"compare new.csv old.csv {RUNS}")[0] == 3
    assert run(f"compare new.csv new.csv {RUNS}")[0] == 2
    status, text = run("compare new.csv old.csv --scores acc --score-range 0 1")
    assert (status, "--id COL" in text) == (2, True)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json"])
def test_an_id_that_repeats_is_noticed_in_a_file(run, suffix):
    table = pd.concat([NEW, OLD], ignore_index=True).assign(run_id=7, **dict.fromkeys("abcdefghi", 0)).iloc[:, ::-1]
    getattr(table, f"to_{suffix}")(f"both.{suffix}")
    certify = f"certify both.{suffix} --scores acc --score-range 0 1"
    assert run(certify)[1].count("looks like an id") == 1
    assert "'doc_id' looks like an id" in run(certify)[1]
    clustered = run(f"{certify} --id doc_id")[1]
    assert ("in 300 clusters" in clustered, "looks like" in clustered) == (True, False)


def test_an_id_that_does_not_repeat_changes_nothing(run):
    NEW.to_csv("new.csv", index=False)
    assert run(f"certify new.csv {RUNS}") == run("certify new.csv --scores acc --score-range 0 1")


@pytest.mark.parametrize("engine", [lambda table: table, dict, pl.from_pandas, duckdb.from_df])
def test_an_id_that_repeats_is_noticed_in_a_table(engine):
    table = engine(pd.concat([NEW, OLD], ignore_index=True))
    assert cb.certify_scores("acc", data=table, **UNIT).repeated_ids == ("doc_id",)
    assert cb.certify_scores("acc", data=table, cluster="doc_id", **UNIT).repeated_ids == ()
    assert cb.certify_scores("acc", data=engine(NEW), **UNIT).repeated_ids == ()


def test_a_win_owed_to_clipping_does_not_exit_with_0(run):
    pd.DataFrame({"y": 4, "a": [4] * 495 + [999] * 5, "b": 2}).sample(frac=1, random_state=0).to_csv("t.csv")
    command = "compare t.csv --label y --prediction a b --range 0 4"
    assert (run(command)[0], run(f"{command} --clipped")[0]) == (3, 0)


@pytest.mark.parametrize(("cell", "options"), [("0.{}", "--range 0 1"), ("c{}", "--loss zero_one")])
def test_select_reads_a_wide_file(run, cell, options):
    names, cells = [f"c{k}" for k in range(41)], rng.integers(1, 4, (50, 41))
    cells[:, 33] = cells[:, 0]
    pd.DataFrame([map(cell.format, row) for row in cells], columns=names).to_csv("wide.csv", index=False)
    status, text = run(f"select wide.csv --label c0 {options} --prediction {' '.join(names[1:])}")
    assert (status, text.partition(" has")[0]) == (0, "Of 40 candidates, c33")
