from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import certbound as cb

nan, inf = np.nan, np.inf


@pytest.mark.parametrize(
    ("y", "predictions", "message"),
    [
        ([0, 1, 0], np.zeros((3, 2)), r"shape \(3, 2\)"),
        ([0, 1, 0], [0, 1], "y has 3, y_pred has 2"),
        ([0, 1], 0.5, "shape"),
        ([], [], "no rows"),
        ([0, nan], [0, 0], "y has 1 value missing, NaN or infinite; the first is nan at position 1"),
        ([0, 0], [-inf, 0], "y_pred has .* -inf at position 0"),
        ([0, 4.7, 5], [0, 0, 0], r"2 values outside y_range=\(0, 4\); the first is 4.7 at position 1"),
        ([0, None], [0, 0], "missing"),
        ([0, Decimal("sNaN")], [0, 0], "missing"),
        (pd.array([0, None], "Int64"), [0, 0], "missing"),
        (pd.Series([True, None], dtype="boolean"), [0, 0], "missing"),
        (pl.Series([0, None]), [0, 0], "missing"),
        (np.ma.array([0, 1], mask=[0, 1]), [0, 0], "masked"),
        (["0", "1"], [0, 0], "real numbers"),
        (pd.Series(["0", "1"]), [0, 0], "must hold numbers"),
        ([0, 1], [0, 1j], "real numbers"),
        (np.array([0, 1], "timedelta64[s]"), [0, 0], "real numbers"),
        ([0, 1], [0, 2**53 + 1], r"2\*\*53"),
        ([0, 1], [0.5, 2**53 + 1], r"2\*\*53"),
        ([0, 1], [0, 10**400], r"2\*\*53"),
        ({0, 1}, [0, 0], "in order"),
        ([[0], [0, 1]], [0, 0], "cannot be read"),
        ("y", "p", "data="),
        (pd.Series([0, 1]), pd.Series([1, 0], index=[1, 0]), "different orders"),
    ],
)
def test_bad_rows_are_named(y, predictions, message):
    with pytest.raises(cb.InputError, match=message):
        cb.certify_predictions(y, predictions, y_range=(0, 4))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y_range": None}, "y_range.*required"),
        ({"y_range": (1, 0)}, "empty"),
        ({"y_range": (0, inf)}, "finite"),
        ({"y_range": (0, 1e200)}, "units"),
        ({"y_range": 1}, "pair"),
        ({"y_range": "01"}, "number"),
        *(({"delta": delta}, "delta") for delta in (0, 1, -0.1, 95, nan, 5e-324, "0.05", None, True)),
        ({"loss": "hinge"}, "Choose from"),
        ({"loss": "huber"}, "needs its threshold"),
        ({"loss": "lp:0.5"}, "1 ≤ p"),
        ({"loss": "lp:nan"}, "finite"),
        ({"loss": "epsilon_insensitive:2"}, "always 0"),
        ({"loss": "given", "loss_range": (0, 1)}, "no loss"),
        ({"loss": np.subtract}, "loss_range.*required"),
        ({"loss": np.subtract, "loss_range": (0, 1)}, "outside loss_range"),
        ({"loss": lambda y, p: np.mean(y - p), "loss_range": (0, 1)}, "one number"),
        ({"loss": lambda y, p: y[:1], "loss_range": (0, 1)}, "lengths differ"),
        ({"loss_range": (0, 0.5)}, "follows from y_range"),
        ({"loss_cap": 0}, "positive"),
        ({"method": "normal"}, "Choose from"),
        ({"max_risk": nan}, "finite"),
        ({"by": ["a", nan]}, "missing"),
        ({"by": ["1", 1]}, "look alike"),
        ({"cluster": [1]}, "lengths differ"),
        ({"max_cluster_size": 2}, "needs cluster"),
        ({"cluster": [1, 1], "max_cluster_size": 1}, "has 2 rows"),
        ({"cluster": [1, 1], "max_cluster_size": 2, "method": "kl"}, "gaffke"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(cb.InputError, match=message):
        cb.certify_predictions([0, 1], [1, 1], **{"y_range": (0, 1), **options})


def test_a_float32_just_above_the_range_is_outside_it():
    with pytest.raises(cb.InputError, match="outside"):
        cb.certify_losses(np.array([0.1], np.float32), loss_range=(0, 0.1))


def test_a_fresh_index_on_the_predictions_pairs_rows_by_position():
    y = pd.Series([0, 1], index=[7, 0])
    assert cb.certify_predictions(y, pd.Series([0, 1]), y_range=(0, 1)).empirical_risk == 0


def test_features_and_labels_in_different_orders_are_refused():
    X = pd.DataFrame({"x": [0, 1]})
    with pytest.raises(cb.InputError, match="different orders"):
        cb.certify(lambda X: X["x"].to_numpy(), X, X["x"][::-1], y_range=(0, 1))


def test_text_classes_are_not_compared_with_numbers():
    with pytest.raises(cb.InputError, match="same type"):
        cb.certify_predictions(["0", "1"], [0, 1], loss="zero_one")


@pytest.mark.parametrize(("alias", "name"), [("MSE", "squared"), ("mae", "absolute"), ("0-1", "zero_one")])
def test_losses_answer_to_their_usual_other_names(alias, name):
    assert cb.certify_predictions([0], [1], y_range=(0, 1), loss=alias).task.loss.name == name


def test_large_class_labels_are_not_rounded_together():
    assert cb.certify_predictions([2**53 + 1, 0.5], [2**53, 0.5], loss="zero_one").empirical_risk == 0.5
    with pytest.raises(cb.InputError, match=r"2\*\*53"):
        cb.certify_predictions(np.array([2**53 + 1]), np.array([2.0**53]), loss="zero_one")


def test_paths_and_objects_in_each_others_place_get_the_remedy():
    with pytest.raises(cb.InputError, match="open_table"):
        cb.certify_predictions("y", "p", data="test.csv", y_range=(0, 1))
    with pytest.raises(cb.InputError, match=r"verify\(path\)"):
        cb.plan(0.1, pilot="certificate.json")
    with pytest.raises(cb.InputError, match="Save the certificate"):
        cb.verify(cb.certify_losses([0, 1], loss_range=(0, 1)))


@pytest.mark.parametrize(("theirs", "ours"), [("pos_label", "'positive'"), ("confidence", "'delta'. It is the chance")])
def test_another_librarys_name_for_an_option_is_answered_with_ours(theirs, ours):
    with pytest.raises(TypeError, match=f"Did you mean {ours}"):
        cb.certify_predictions([0, 1], [0, 1], metric="recall", **{theirs: 1})


def test_a_classifier_is_led_to_its_metrics():
    with pytest.raises(cb.InputError, match="For a classifier, name a metric"):
        cb.certify_predictions(["ok", "fraud"], ["ok", "ok"])
    with pytest.raises(cb.InputError, match="roc_auc, or tune"):
        cb.certify_predictions(["ok", "fraud"], [0.2, 0.9], metric="accuracy")


def test_a_saved_proof_is_led_to_its_reader(tmp_path):
    (tmp_path / "proof.json").write_text('{"format": "certbound proof 1"}')
    with pytest.raises(cb.InputError, match="load_proof"):
        cb.verify(tmp_path / "proof.json")
