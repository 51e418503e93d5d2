"""Chunks and engines all give the certificate that NumPy gives."""

import shutil
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import certbound as cb
from certbound.certificates import BadValueError, LossSummary
from certbound.certificates.engines import frames, queries

N = 68_000
LABEL, PREDICTION = 'y "a".*', "^p.*$"
RANGE = {"y_range": (0, 3.3)}
rng = np.random.default_rng(0)
Y = rng.uniform(0, 3.3, N)
DATA = {
    LABEL: Y,
    PREDICTION: Y + rng.normal(0, 0.5, N),
    "other": (Y + rng.normal(0, 0.7, N)).astype(np.float32),
    "site": rng.choice(["large", "it's small"], N, p=[0.99, 0.01]),
    "kind": rng.choice(["large", "x"], N),
    "school": rng.integers(0, 500, N),
}
JOBS = {
    "groups": lambda data: cb.certify_predictions(LABEL, PREDICTION, data=data, by="site", **RANGE),
    "clusters": lambda data: cb.certify_predictions(
        LABEL, "other", data=data, loss="lp:1.25", cluster="school", max_cluster_size=300, **RANGE
    ),
    "constant": lambda data: cb.compare(LABEL, PREDICTION, 1.1, data=data, loss="pinball:0.9", max_gap=3, **RANGE),
    "capped": lambda data: cb.select(LABEL, [PREDICTION, "other"], data=data, loss="huber:0.3", loss_cap=0.2),
    "classes": lambda data: cb.certify_predictions("site", "kind", data=data, loss="zero_one"),
    "losses": lambda data: cb.certify_losses("school", data=data, loss_range=(-7, 500), by="kind", cluster="site"),
}
ENGINES = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "lazy polars": pl.LazyFrame,
    "duckdb": lambda data: duckdb.from_df(pd.DataFrame(data)),
}


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("engine", ENGINES)
def test_engines_agree_with_numpy(engine, job):
    assert JOBS[job](ENGINES[engine](DATA)) == JOBS[job](DATA)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("y", [0.5, np.nan], "y has 1 value missing"),
        ("p", [0.5, None], "p has 1 value missing"),
        ("p", [np.inf, 0.5], "p has 1 value missing, NaN or infinite; one is inf"),
        ("y", [0.5, 4.7], "outside y_range.*4.7"),
        ("g", ["a", None], "g has 1 value missing"),
        ("g", [1.0, np.nan], "g has 1 value missing"),
        ("p", ["0", "1"], "must hold numbers"),
        ("p", [0, 2**53 + 1], r"2\*\*53"),
    ],
)
def test_engines_drop_no_bad_row(engine, column, values, message):
    data = ENGINES[engine]({"y": [0.0, 1.0], "p": [0.0, 1.0], "g": ["a", "b"], column: values})
    with pytest.raises(cb.InputError, match=message):
        cb.certify_predictions("y", "p", by="g", data=data, **RANGE)


@pytest.mark.parametrize("others", [[0.5], [0.5, 0.7]])
@pytest.mark.parametrize("column", ["y", "p"])
@pytest.mark.parametrize("use_pyarrow", [False, True])
def test_a_nan_that_parquet_statistics_omit_is_found(tmp_path, column, others, use_pyarrow):
    table = pl.DataFrame({"y": [*others, 0.5], "p": [*others, 0.5], column: [*others, np.nan]})
    table.write_parquet(path := tmp_path / "nan.parquet", use_pyarrow=use_pyarrow)
    for data in (duckdb.read_parquet(str(path)), pl.scan_parquet(path)):
        with pytest.raises(BadValueError, match=f"{column} has 1 value missing"):
            cb.certify_predictions("y", "p", data=data, **RANGE)


@pytest.mark.parametrize("engine", [dict, *ENGINES.values()])
def test_groups_may_be_dates(engine):
    days = np.array(["2020-01-01", "2020-01-02", "2020-01-02"], "datetime64[ns]")
    certificate = cb.certify_losses("x", by="day", data=engine({"x": [0, 1, 1], "day": days}), loss_range=(0, 1))
    assert {name[:10]: part.n for name, part in certificate.groups.items()} == {"2020-01-01": 1, "2020-01-02": 2}


@pytest.mark.parametrize("engine", [pd.DataFrame, ENGINES["duckdb"]])
@pytest.mark.parametrize(
    ("y", "p"),
    [
        (pd.Categorical([1, 2]), pd.Series([1.0, 3.0])),
        (pd.Categorical([1, 2]), pd.Categorical([1.0, 3.0])),
        (pd.array([True, True], "bool[pyarrow]"), pd.array([1, 2], "int64[pyarrow]")),
        (np.float32([1, 2**24]), np.int32([1, 2**24 + 1])),
    ],
)
def test_classes_of_different_types_compare_as_numbers(engine, y, p):
    assert cb.certify_predictions("y", "p", data=engine({"y": y, "p": p}), loss="zero_one").empirical_risk == 0.5


@pytest.mark.parametrize("engine", [dict, *ENGINES.values()])
def test_zero_is_one_group_whatever_its_sign(engine):
    data = engine({"x": [0, 1, 1], "g": [-0.0, 0.0, -0.0]})
    assert list(cb.certify_losses("x", by="g", data=data, loss_range=(0, 1)).groups) == ["0.0"]


def test_a_loss_function_runs_on_a_table_in_memory():
    data = pl.DataFrame({"y": [0.0, 1.0], "p": [0.5, 0.5]})
    assert cb.certify_predictions("y", "p", data=data, loss=np.subtract, loss_range=(-1, 1)).empirical_risk == 0


@pytest.mark.parametrize(("rows", "whole_scans"), [(N, 1), (50, 0)])
def test_select_sums_all_the_candidates_in_one_scan(rows, whole_scans, monkeypatch):
    data, scans = {name: column[:rows] for name, column in DATA.items()}, []
    monkeypatch.setattr(queries, "fetch", lambda query: scans.append(query) or frames.fetch(query))
    found = cb.select(LABEL, [PREDICTION, "other"], data=ENGINES["duckdb"](data), y_range=(0, 4))
    assert found == cb.select(LABEL, [PREDICTION, "other"], data=data, y_range=(0, 4))
    assert len(scans) == whole_scans


@pytest.mark.parametrize(("present", "options"), [("0.5::double", RANGE), ("'cat'", {"loss": "zero_one"})])
def test_select_drops_no_row_that_every_candidate_lacks(present, options):
    data = duckdb.sql(f"from values ({present}, {present}, {present}), ({present}, null, null) as t(y, a, b)")
    with pytest.raises(BadValueError, match="a has 1 value missing"):
        cb.select("y", ["a", "b"], data=data, **options)


def test_a_wrong_column_name_lists_the_right_ones():
    with pytest.raises(cb.InputError, match=r"no column 'x'\. The columns are 'loss'"):
        cb.certify_losses("x", data=pl.DataFrame({"loss": [0.5]}), loss_range=(0, 1))


def test_a_table_that_changes_between_passes_is_refused():
    table = duckdb.sql(f"select random() as x, i < 9 as g from range({N}) t(i)")
    with pytest.raises(cb.InputError, match="different rows"):
        cb.certify_losses("x", data=table, by="g", loss_range=(0, 1))


@pytest.mark.parametrize("n", [1000, 2**16, 2**16 + 1, N])
def test_summaries_of_chunks_add_up_to_the_whole(n):
    y, p = Y[:n], DATA[PREDICTION][:n]
    cuts = [1, n // 3, n - 1]
    parts = [
        LossSummary.from_predictions(*chunk, **RANGE)
        for chunk in zip(np.split(y, cuts), np.split(p, cuts), strict=True)
    ]
    assert sum(parts) == sum(parts[::-1]) == LossSummary.from_predictions(y, p, **RANGE)
    assert sum(parts).certify().to_dict() == cb.certify_predictions(y, p, **RANGE).to_dict()


def test_unlike_or_clustered_summaries_are_not_added():
    with pytest.raises(cb.InputError, match="differ"):
        LossSummary.from_losses([0], loss_range=(0, 1)) + LossSummary.from_losses([0], loss_range=(0, 2))
    clustered = cb.certify_losses([0], loss_range=(0, 1), cluster=[1]).summary
    with pytest.raises(cb.InputError, match="partly in each"):
        clustered + clustered


def test_the_default_path_loads_no_heavy_library():
    script = (
        "import sys, certbound as cb; str(cb.certify_losses([0, 1], loss_range=(0, 1), max_risk=0.6));"
        "print(*{'sympy', 'scipy', 'sklearn', 'pandas', 'narwhals'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""


def check_cluster_engine(frame):
    """Each query takes seconds to plan, so there are few."""
    assert cb.select(LABEL, [PREDICTION, "other"], data=frame, **RANGE) == cb.select(
        LABEL, [PREDICTION, "other"], data=DATA, **RANGE
    )
    with pytest.raises(BadValueError, match="missing"):
        cb.certify_losses("gappy", data=frame, loss_range=(0, 1))


def cluster_table():
    gappy = np.append(np.zeros(N - 1), np.nan)
    return pd.DataFrame({name: DATA[name] for name in (LABEL, PREDICTION, "other")} | {"gappy": gappy})


def test_two_dask_workers_agree_with_numpy():
    distributed, dataframe = pytest.importorskip("distributed"), pytest.importorskip("dask.dataframe")
    # The workers talk over TCP, but share this process to save importing everything twice more.
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, distributed.Client(cluster):
        check_cluster_engine(dataframe.from_pandas(cluster_table(), npartitions=2))


QUICK_SPARK = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "2",
    "spark.ui.enabled": "false",
}


@pytest.mark.skipif(shutil.which("java") is None, reason="Spark needs Java")
def test_spark_agrees_with_numpy(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    builder = pytest.importorskip("pyspark.sql").SparkSession.builder.master("local[2]")
    cluster_table().to_parquet(path := tmp_path / "rows.parquet")
    with builder.config(map={**QUICK_SPARK, "spark.sql.warehouse.dir": str(tmp_path)}).getOrCreate() as spark:
        check_cluster_engine(spark.read.parquet(str(path)))
