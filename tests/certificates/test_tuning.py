import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import certbound as cb
from certbound.cli.main import main

rng = np.random.default_rng(0)
Y = rng.random(1500) < 0.4
SCORE = rng.normal(2.0 * Y).round(3)


@pytest.mark.parametrize(
    ("metric", "target"), [("precision", 0.85), ("recall", 0.9), ("specificity", 0.9), ("f1", 0.75), ("accuracy", 0.8)]
)
def test_the_threshold_meets_its_target_without_waste_in_any_row_order(metric, target):
    found = cb.tune(Y, SCORE, metric=metric, min_score=target)
    assert target < cb.certify_predictions(Y, found.predict(SCORE), metric=metric).estimate < target + 0.12
    assert cb.tune(Y[::-1], SCORE[::-1], metric=metric, min_score=target).threshold == found.threshold


def test_an_impossible_target_has_no_threshold():
    found = cb.tune(Y, -SCORE, metric="precision", min_score=0.9)
    assert (found.threshold, bool(found.gate)) == (None, False)
    with pytest.raises(cb.InputError, match="none to apply"):
        found.predict(SCORE)


def test_one_row_chooses_no_threshold_for_itself():
    assert cb.tune([1], [0.3], metric="precision", min_score=0.01).threshold is None


def test_a_model_abstains_where_it_is_unsure():
    answers, confidence = SCORE > 1, abs(SCORE - 1)
    found = cb.tune(Y, confidence, predictions=answers, loss="zero_one", max_risk=0.08)
    assert 0.3 < found.kept < 0.9
    assert (answers != Y)[found.predict(confidence)].mean() < 0.08 < (answers != Y).mean()


def test_the_command_gives_the_same_threshold_and_its_file_verifies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"y": np.where(Y, "spam", "ham"), "s": SCORE}).to_csv("t.csv", index=False)
    tune = "tune t.csv --label y --score s --positive spam --metric precision --min-score"
    assert main(f"{tune} 0.85 -o t.json --report t.html".split()) == 0
    assert cb.verify("t.json").threshold == cb.tune(Y, SCORE, metric="precision", min_score=0.85).threshold
    assert main(["verify", "t.json", "--data", "t.csv"]) == 0
    assert main(f"{tune} 0.9999".split()) == 3


@pytest.mark.parametrize("n", [60, 90, 150])
def test_with_one_score_and_one_label_the_chance_of_a_wrong_threshold_is_summed_exactly(n):
    def passes(errors):
        found = cb.tune(np.ones(n, int), np.ones(n), predictions=np.arange(n) >= errors, loss="zero_one", max_risk=0.3)
        return found.threshold is not None

    chances = [binom.pmf(errors, n, 0.3) for errors in range(n * 3 // 10) if passes(errors)]
    assert 0 < sum(chances) <= 0.05
