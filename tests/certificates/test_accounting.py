"""Keys, columns, pairing and gates that once gave a wrong answer in silence. Model-written and model-labelled."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import certbound as cb
from certbound.cli.main import main

CLASSES = "--label y --prediction p --loss zero_one"
NUMBERS = "--label y --prediction p --range 0 4"
LOSSES = "--losses loss --loss-range 0 1"
Y, P = np.random.default_rng(0).uniform(0, 4, (2, 60)).round(2)
ENGINES = [dict, pd.DataFrame, pl.LazyFrame, lambda data: duckdb.from_df(pd.DataFrame(data))]
# Beyond 65,536 rows a table is summed inside its engine.
SIZES = pytest.mark.parametrize("times", [1, 700])


@pytest.fixture
def certify(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def certify(options, *texts):
        names = [f"{place}.csv" for place in range(len(texts))]
        for name, text in zip(names, texts, strict=True):
            Path(name).write_text(text)
        try:
            status = main(["certify", *names, *options.split(), "--json"])
        except SystemExit as refusal:
            status = refusal.code
        printed = capsys.readouterr()
        return status, printed.err if status == 2 else json.loads(printed.out)

    return certify


def line(n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((n, 2))
    return X, np.clip(X[:, 0] + rng.normal(0, 0.05, n), 0, 1)


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        (CLASSES, "y,p\n" + "a,b\na,a\n?,?\n" * 30, "missing"),
        (CLASSES, "y,p\n" + "a,b\na,a\nNone,None\n" * 30, "missing"),
        (CLASSES, "y,p\n" + "0,0.13\n1,0.87\n" * 50, "probabilities"),
        (CLASSES, "y,p\n" + "0,LABEL_0\n1,LABEL_1\n" * 50, "share no class"),
        (f"{LOSSES} --cluster id", "id,loss\n" + "1,0\n2,0\nNA,1\n" * 30, "missing"),
        (f"{NUMBERS} --max-risk 0.1 --max-risk 9", "y,p\n1,2\n", "--max-risk"),
        ("--label y --prediction p --loss-cap 0.05 --max-risk 0.1", "y,p\n1,2\n", "cannot fail"),
    ],
    ids=range(7),
)
def test_a_file_or_gate_with_no_honest_answer_is_refused(certify, options, text, message):
    status, printed = certify(options, text)
    assert (status, message in printed) == (2, True)


def test_the_certificate_counts_blank_lines(certify):
    _, saved = certify(f"{CLASSES} -o c.json", "y,p\n" + "a,a\nb,a\n\n" * 7)
    assert (saved["n"], saved["skipped"]) == (14, {"blank": 7})
    assert "7 blank lines" in str(cb.verify("c.json"))


def test_cluster_1_is_cluster_1_point_0_in_files(certify):
    first, second = ("id,loss\n" + "".join(f"{i}{tail},0\n" for i in range(40)) for tail in ("", ".0"))
    _, saved = certify(f"{LOSSES} --cluster id --copies keep", first, second)
    assert (saved["clusters"], saved["bound"]) == (40, pytest.approx(1 - 0.05 ** (1 / 40)))


@SIZES
@pytest.mark.parametrize("engine", ENGINES)
def test_keys_mean_the_same_in_every_engine(engine, times):
    ids = np.tile([f"{i}{tail}" for i in range(50) for tail in ("", ".0")], times)
    options = {"cluster": "id", "loss_range": (0, 1)}
    assert cb.certify_losses("x", data=engine({"x": np.zeros(len(ids)), "id": ids}), **options).summary.units == 50
    with pytest.raises(cb.InputError, match="missing"):
        cb.certify_losses("x", data=engine({"x": np.zeros(len(ids)), "id": np.append(ids[1:], "NA")}), **options)


@SIZES
def test_wide_integer_groups_stay_apart(times):
    query = f"select (i % 2)::double as x, ({2**60} + i % 2)::decimal(38, 0) as g from range({100 * times}) t(i)"
    certificate = cb.certify_losses("x", by="g", data=duckdb.sql(query), loss_range=(0, 1))
    assert (list(certificate.groups), certificate.bound) == ([str(2**60), str(2**60 + 1)], 1)


def test_times_as_classes_keep_their_hours():
    y, p = pd.to_datetime(["2020-01-01 00:00"] * 3 + ["2020-01-01 06:00"]), pd.to_datetime(["2020-01-01"] * 4)
    assert cb.certify_predictions("y", "p", data=pd.DataFrame({"y": y, "p": p}), loss="zero_one").estimate == 0.25


def test_a_join_with_a_repeated_name_gives_the_named_column():
    left, right = pd.DataFrame({"id": range(60), "y": Y}), pd.DataFrame({"id": range(60), "old": Y, "new": P})
    table = duckdb.from_df(left).set_alias("l").join(duckdb.from_df(right).set_alias("r"), "l.id = r.id")
    assert cb.certify_predictions("y", "new", data=table, y_range=(0, 4)).estimate == pytest.approx(
        ((Y - P) ** 2).mean()
    )
    with pytest.raises(cb.InputError, match="same name"):
        cb.certify_losses("id", data=table, loss_range=(0, 100))


@pytest.mark.parametrize("engine", ENGINES[:3])
def test_names_that_differ_in_case_are_two_columns(engine):
    table = engine({"y": Y, "Y": P})
    assert cb.certify_predictions("y", "Y", data=table, y_range=(0, 4)).estimate == pytest.approx(((Y - P) ** 2).mean())


def test_the_indexes_of_all_arguments_must_agree():
    table = pd.DataFrame({"y": Y, "old": Y, "new": P, "patient": np.arange(60) // 3})
    shuffled = table.sample(frac=1, random_state=0)
    with pytest.raises(cb.InputError, match="different orders"):
        cb.compare(shuffled.y, shuffled.new, table.old, y_range=(0, 4))
    with pytest.raises(cb.InputError, match="different orders"):
        cb.certify(lambda X: X.new, shuffled[["new"]], shuffled.y.to_numpy(), y_range=(0, 4), cluster=table.patient)


def test_a_model_that_overwrites_its_input_spoils_no_other():
    poor = make_pipeline(StandardScaler(copy=False), Ridge(1000)).fit(*line(3000))
    good, (X, y) = Ridge().fit(*line(3000)), line(5000, 1)
    assert cb.compare(y, poor, good, X=X, y_range=(0, 1)).better == "B"


def test_the_certified_predictor_survives_refitting_and_keeps_its_features_in_order():
    X, y = line(500)
    X = pd.DataFrame(X, columns=["a", "b"])
    model = Ridge().fit(X[:250], y[:250])
    predictors = [cb.certify(own, X[250:], y[250:], y_range=(0, 1)).predictor for own in (model, model.predict)]
    before = predictors[0].predict(X)
    model.fit(X, 1 - y)
    assert all((predictor.predict(X) == before).all() for predictor in predictors)
    with pytest.raises(cb.InputError, match="same order"):
        predictors[0].predict(X[["b", "a"]])


def test_a_gate_is_true_only_if_it_passed():
    gates = [cb.certify_losses([loss] * 100, loss_range=(0, 1), max_risk=0.1).gate for loss in (0, 0.1, 1)]
    assert [(bool(gate), gate.passed) for gate in gates] == [(True, True), (False, False), (False, False)]


@SIZES
@pytest.mark.parametrize("engine", ENGINES)
def test_no_gate_passes_for_clipping_or_for_equal_clusters_unless_asked(engine, times):
    rows = np.arange(100 * times)
    table = engine({"y": 0 * rows + 4, "p": np.where(rows % 100, 4, 9999), "x": rows > 60, "id": rows.clip(0, 61)})
    for by_name in (False, True):
        clipped = cb.certify_predictions("y", "p", data=table, y_range=(0, 4), max_risk=1, clipped=by_name)
        equal = cb.certify_losses("x", data=table, loss_range=(0, 1), cluster="id", max_risk=0.2, per_cluster=by_name)
        assert bool(clipped.gate) == bool(equal.gate) == by_name


@SIZES
@pytest.mark.parametrize("engine", ENGINES)
def test_a_range_taken_from_the_sample_is_refused(engine, times):
    y = stats.lognorm(1, scale=400).rvs(100 * times, random_state=0)
    with pytest.raises(cb.InputError, match="taken from the data"):
        cb.certify_predictions("y", "p", data=engine({"y": y, "p": y / 2}), y_range=(y.min(), y.max()))
