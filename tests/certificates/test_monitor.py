import numpy as np
import pytest

import certbound as cb
from certbound.cli.main import main
from certbound.reports import html_report
from certbound.trusted.certificates.theorems import BETS, CAPITAL

LOSSES = np.random.default_rng(0).beta(1, 9, 600)
PETS = np.tile(["cat", "dog"], 20)


def fed(monitor, *columns, size=50):
    for start in range(0, len(columns[0]), size):
        monitor.update(*(column[start : start + size] for column in columns))
    return monitor


def test_batches_in_any_order_give_the_anytime_certificate():
    whole = cb.certify_losses(LOSSES, loss_range=(0, 1), max_risk=0.15, anytime=True)
    monitor = fed(cb.Monitor(loss_range=(0, 1), max_risk=0.15), LOSSES[::-1], size=7)
    assert monitor.certificate == whole
    assert monitor.gate
    assert whole.bound > cb.certify_losses(LOSSES, loss_range=(0, 1)).bound


@pytest.mark.parametrize("n", [30, 3000, 70_000])
@pytest.mark.parametrize("shape", [(2, 5), (0.1, 3), (40, 2), (900, 900)])
def test_the_bound_is_just_above_where_the_unrounded_capital_reaches_one_over_delta(shape, n):
    x = np.random.default_rng(0).beta(*shape, n)

    def capital(m):
        logs = [np.log1p(-bet * (x - m) / (1 - m)).sum() for bet in BETS]
        return np.array(CAPITAL, float) @ np.exp(logs)

    bound = cb.Monitor(loss_range=(0, 1)).update(x).bound
    assert sum(CAPITAL) < 1
    assert capital(bound - 0.03 * (bound - x.mean())) < 20 <= capital(bound)


def test_a_monitor_resumes_from_its_file_with_its_history(tmp_path):
    options = {"score_range": (0, 1), "min_score": 0.05, "delta": 0.1}
    fed(cb.Monitor(**options), LOSSES[:300]).save(tmp_path / "monitor.json")
    resumed = fed(cb.Monitor.load(tmp_path / "monitor.json"), LOSSES[300:]).certificate
    unbroken = fed(cb.Monitor(**options), LOSSES).certificate
    assert (resumed, resumed.history[:6]) == (unbroken, unbroken.history[:6])
    assert "The bound over time" in html_report(resumed)


def test_the_command_keeps_the_looks_that_a_growing_file_would_have_had(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("log.csv", LOSSES, header="loss")
    assert (
        main(
            [
                "certify",
                "log.csv",
                "--losses",
                "loss",
                "--loss-range",
                "0",
                "1",
                "--anytime",
                "--max-risk",
                "0.15",
                "-o",
                "m.json",
            ]
        )
        == 0
    )
    *_, (rows, _, bound), last = cb.verify("m.json").history
    assert (bound, last[0]) == (cb.Monitor(loss_range=(0, 1)).update(LOSSES[:rows]).bound, 600)
    assert cb.Monitor.load("m.json").update(0.5).n == 601


def test_a_certificate_for_a_fixed_size_cannot_be_resumed(tmp_path):
    cb.certify_losses(LOSSES, loss_range=(0, 1)).save(tmp_path / "fixed.json")
    with pytest.raises(cb.InputError, match="not made to be added to"):
        cb.Monitor.load(tmp_path / "fixed.json")


def test_single_rows_may_lack_a_class_and_a_bad_one_adds_nothing():
    monitor = cb.Monitor(metric="recall", positive="dog", min_score=0.5)
    for label in ["cat", "emu", *PETS]:
        assert monitor.update(label, label if monitor.n else "emu").bound < 1
    with pytest.raises(cb.InputError, match="missing"):
        monitor.update("dog", "NA")
    assert (monitor.n, monitor.certificate.summary.units, bool(monitor.gate)) == (42, 20, True)


@pytest.mark.parametrize(
    ("positive", "labels", "predictions", "message"),
    [("Dog", PETS, PETS[::-1], "the classes are"), (1, PETS == "dog", np.full(40, 0.9), "probabilities")],
)
def test_small_batches_hide_no_mistake_that_would_pass_the_gate(positive, labels, predictions, message):
    monitor = cb.Monitor(metric="specificity", positive=positive, min_score=0.5)
    with pytest.raises(cb.InputError, match=message):
        assert not fed(monitor, labels, predictions, size=5).gate


def test_without_independence_the_bound_is_hoeffdings_at_the_best_tilt():
    certificate = cb.Monitor(loss_range=(0, 1), independent=False).update(LOSSES).certificate
    slack = min(2.0**-k / 8 + np.log((k + 2) * (k + 3) / 0.1) * 2**k / 600 for k in range(9))
    assert certificate.bound == pytest.approx(LOSSES.mean() + slack)
    assert "need not be independent" in certificate.premises[0]


def test_rows_that_wait_to_be_summarised_are_a_copy():
    monitor, batch = cb.Monitor(loss_range=(0, 1)), np.empty(10)
    losses = np.random.default_rng(0).random((300, 10))
    for batch[:] in losses:
        monitor.update(batch)
    assert monitor.summary == cb.LossSummary.from_losses(losses.ravel(), loss_range=(0, 1))
    for rows, estimate, _ in monitor.certificate.history:
        assert estimate == pytest.approx(losses.ravel()[:rows].mean())


def test_a_monitor_with_too_few_rows_for_its_quantile_can_be_shown():
    monitor = cb.Monitor(metric="error_quantile:0.9", max_risk=3).update([1, 2], [2, 2])
    assert not monitor.gate
    assert "too few rows" in repr(monitor)


def test_a_monitor_is_reported_as_its_certificate(tmp_path):
    monitor = cb.Monitor(loss_range=(0, 1)).update([0, 1, 0])
    cb.save_report(monitor, tmp_path / "report.html")
    assert monitor.certificate.headline() in (tmp_path / "report.html").read_text(encoding="utf-8")
