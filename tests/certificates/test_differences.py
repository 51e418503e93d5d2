"""Comparisons on metrics that are no mean over shared rows, and what groups and drift must not hide."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

import certbound as cb
from certbound.cli.main import main
from certbound.reports import html_report
from certbound.trusted.certificates import saved

rng = np.random.default_rng(0)
Y = rng.random(1500) < 0.4
GOOD, POOR = rng.normal(3.0 * Y), rng.normal(1.0 * Y)
TABLE = pd.DataFrame({"y": Y, "good": GOOD, "poor": POOR, "sure": GOOD > 1.5, "unsure": POOR > 0.5})
TABLE = TABLE.assign(zero=0.0, near=GOOD / 3, id=range(len(Y)))
CASES = {
    "precision": ("y", "sure", "unsure", metrics.precision_score),
    "f1": ("y", "sure", "unsure", metrics.f1_score),
    "balanced_accuracy": ("y", "sure", "unsure", metrics.balanced_accuracy_score),
    "roc_auc": ("y", "good", "poor", metrics.roc_auc_score),
    "error_quantile:0.9": ("zero", "near", "good", lambda y, p: np.quantile(abs(y - p), 0.9, method="inverted_cdf")),
}


@pytest.mark.parametrize("metric", CASES)
def test_every_metric_has_a_margin_on_every_engine(metric, tmp_path):
    y, a, b, measure = CASES[metric]
    found = cb.compare(y, a, b, metric=metric, margin=0.01, data=TABLE)
    assert found.estimate == pytest.approx(measure(TABLE[y], TABLE[a]) - measure(TABLE[y], TABLE[b]))
    assert found.lower_bound < found.estimate < found.upper_bound
    assert (found.better, found.gate.passed) == (a, True)
    assert cb.compare(y, b, a, metric=metric, margin=0.01, data=TABLE).gate.failed
    for data in (pl.DataFrame(TABLE.to_dict("list")), duckdb.from_df(TABLE)):
        assert cb.compare(y, a, b, metric=metric, margin=0.01, data=data) == found
    found.save(tmp_path / "saved.json")
    assert str(cb.verify(tmp_path / "saved.json", TABLE)) == str(found)
    with pytest.raises(cb.CertboundError, match="losses differ"):
        cb.verify(tmp_path / "saved.json", TABLE, {"b": a})


@pytest.mark.parametrize("metric", ["precision", "roc_auc", "error_quantile:0.9"])
def test_each_end_spends_a_quarter_of_delta_on_each_model(metric):
    y, a, b, _ = CASES[metric]
    first, second = (
        cb.certify_predictions(y, own, metric=metric, data=TABLE, delta=0.025, lower=True) for own in (a, b)
    )
    found = cb.compare(y, a, b, metric=metric, data=TABLE)
    assert found.lower_bound == pytest.approx(first.lower_bound - second.upper_bound)
    assert found.upper_bound == pytest.approx(first.upper_bound - second.lower_bound)


def test_balanced_accuracy_gains_from_the_models_agreement():
    found = cb.compare(Y, GOOD > 1.5, GOOD > 1.52, metric="balanced_accuracy", margin=0.02)
    assert found.gate
    assert found.preprint


def test_a_model_that_predicts_no_positive_has_no_precision_to_pass_with():
    found = cb.compare(Y, np.zeros_like(Y), GOOD > 1.5, metric="precision", margin=0.1)
    assert "lacks the rows" in str(found.gate)
    with pytest.raises(cb.InputError, match="too few"):
        cb.compare([0, 0], [1, 2], [2, 1], metric="error_quantile:0.9")


def test_two_runs_are_compared_on_f1_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.assign(p=TABLE.sure).to_csv("new.csv", index=False)
    TABLE.assign(p=TABLE.unsure)[::-1].to_csv("old.csv", index=False)
    assert (
        main(
            [
                "compare",
                "new.csv",
                "old.csv",
                "--id",
                "id",
                "--label",
                "y",
                "--prediction",
                "p",
                "--metric",
                "f1",
                "--margin",
                "0",
                "-o",
                "c.json",
            ]
        )
        == 0
    )
    assert main(["verify", "c.json", "--data", "new.csv", "old.csv"]) == 0
    assert "bounded on its own" in html_report(cb.verify("c.json"))


def test_a_group_without_a_class_has_no_balanced_accuracy():
    y, group = [0, 1] * 50 + [0] * 100, ["mixed"] * 100 + ["quiet"] * 100
    with pytest.raises(cb.InputError, match="'quiet' has no label '1'"):
        cb.certify_predictions(y, list(y), metric="balanced_accuracy", by=group, min_score=0.8)


def test_under_drift_groups_and_requirements_share_delta(tmp_path):
    data = {"loss": np.tile([0.0, 0.0, 0.5, 0.5], 500), "site": np.arange(2000) % 2}
    options = {"loss_range": (0, 1), "independent": False, "by": "site", "data": data}
    just_under = cb.certify_losses("loss", **options).bound - 1e-4
    assert not cb.certify_losses("loss", max_risk=just_under, **options).gate
    one = '[[requirement]]\nname = "{}"\nlosses = "loss"\nloss_range = [0, 1]\nmax_risk = 0.5\nindependent = false\n'
    (tmp_path / "release.toml").write_text(one.format("a") + one.format("b"))
    release = cb.gate(tmp_path / "release.toml", data)
    assert (release.to_dict()["delta"], release.certificates["a"].shares) == (0.05, 2)
    alone = cb.certify_losses("loss", loss_range=(0, 1), independent=False, max_risk=0.5, data=data).findings
    assert saved.release_figures({"a": alone, "b": alone})["delta"] == 0.1
