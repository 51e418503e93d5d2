"""`predict_proba`'s result, with several classes named in text, wherever a score is taken."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import certbound as cb
from certbound.cli.main import main

rng = np.random.default_rng(0)
CLASSES, codes = np.array(["bird", "cat", "dog"]), rng.integers(0, 3, 900)
Y, COLUMNS = CLASSES[codes], [f"p_{name}" for name in CLASSES]
NEW, OLD = (softmax(rng.normal(gap * np.eye(3)[codes]), axis=1) for gap in (3, 1))


def table(chances):
    return pd.DataFrame(chances, columns=COLUMNS).assign(y=Y, id=range(len(Y)), answer=CLASSES[chances.argmax(axis=1)])


@pytest.mark.parametrize("metric", ["precision", "recall", "accuracy"])
def test_a_threshold_takes_the_positive_class_s_column(metric, tmp_path):
    options = {"metric": metric, "positive": "cat", "min_score": 0.8}
    alone = cb.tune(Y, NEW[:, 1], **options)
    named = cb.tune("y", COLUMNS[::-1], data=duckdb.from_df(table(NEW)), **options)
    ordered = cb.tune(Y, NEW[:, [1, 2, 0]], labels=["cat", "dog", "bird"], **options)
    assert alone.threshold == named.threshold == ordered.threshold is not None
    assert np.array_equal(ordered.predict(NEW[:, [1, 2, 0]]), alone.predict(NEW[:, 1]))
    named.save(tmp_path / "saved.json")
    assert cb.verify(tmp_path / "saved.json", table(NEW)).threshold == alone.threshold


def test_a_threshold_does_not_guess_which_of_two_names_is_positive():
    with pytest.raises(cb.InputError, match="which class the threshold predicts"):
        cb.tune(np.where(Y == "cat", "cat", "other"), np.c_[NEW[:, 1], 1 - NEW[:, 1]], metric="recall", min_score=0.8)


def test_two_runs_have_a_column_for_each_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table(NEW).to_csv("new.csv", index=False)
    table(OLD)[::-1].to_csv("old.csv", index=False)
    options = ["--id", "id", "--label", "y", "--metric", "brier", "--probabilities", *COLUMNS]
    assert main(["compare", "new.csv", "old.csv", *options, "-o", "saved.json"]) == 0
    assert main(["verify", "saved.json", "--data", "new.csv", "old.csv"]) == 0
    found = cb.compare_runs(table(NEW), table(OLD)[::-1], id="id", label="y", prediction=COLUMNS, metric="brier")
    assert found.bound == cb.compare(Y, NEW, OLD, metric="brier").bound == pytest.approx(cb.verify("saved.json").bound)


def test_columns_named_in_another_order_than_labels_are_refused():
    with pytest.raises(cb.InputError, match="same order"):
        cb.certify_predictions("y", COLUMNS, metric="brier", labels=CLASSES[::-1], data=table(NEW))


def test_a_monitor_remembers_the_classes_that_a_later_batch_lacks():
    monitor = cb.Monitor(metric="brier").update(Y[:30], NEW[:30]).update(Y[30:31], NEW[30:31])
    assert monitor.summary == cb.LossSummary.from_predictions(Y[:31], NEW[:31], metric="brier")


@pytest.mark.parametrize("engine", [pd.DataFrame, duckdb.from_df])
def test_a_monitor_takes_a_table_that_is_empty_or_lacks_the_positive_class(engine):
    rows, monitor = table(NEW), cb.Monitor(metric="recall", positive="cat", min_score=0.8)
    without = rows[(rows.y != "cat") & (rows.answer != "cat")]
    for batch in (without[:0], without[:10], rows):
        monitor.update("y", "answer", data=engine(batch))
    assert (monitor.n, monitor.gate.passed) == (910, True)
