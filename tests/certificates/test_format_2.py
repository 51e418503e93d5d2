"""What `save` writes, `verify` reads, and no edit or fault outside the trusted package changes an answer."""

import contextlib
import copy
import json
import math
import random
import re
from dataclasses import replace
from fractions import Fraction
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest

import certbound as cb
from certbound.certificates import VerificationError
from certbound.certificates.methods import search
from certbound.certificates.methods.method import Proposal
from certbound.certificates.saved import check_data
from certbound.reports import html_report
from certbound.trusted.__main__ import main as trusted_main
from certbound.trusted.certificates import saved

rng = np.random.default_rng(0)
N = 240
label, grade = rng.random(N) < 0.4, rng.uniform(0, 4, N)
chance = np.clip(0.25 + 0.5 * label + rng.normal(0, 0.15, N), 0.01, 0.99)
DATA = {
    "y": np.where(label, "yes", "no"),
    "p": np.where(chance > 0.5, "yes", "no"),
    "q": np.where(chance > 0.6, "yes", "no"),
    "chance": chance,
    "grade": grade,
    "guess": grade + rng.normal(0, 0.4, N),
    "weight": rng.integers(1, 4, N),
    "site": np.arange(N) % 2,
    "shift": np.arange(N) % 3,
    "school": np.arange(N) // 4,
}
YES, UNIT = {"data": DATA, "positive": "yes"}, {"data": DATA, "score_range": (0, 1)}
MAKERS = {
    "f1": lambda: cb.certify_predictions("y", "p", metric="f1", min_score=0.8, **YES),
    "groups": lambda: cb.certify_predictions("y", "p", metric="recall", by=["site", "shift"], min_score=0.7, **YES),
    "auc": lambda: cb.certify_predictions("y", "chance", metric="roc_auc", lower=True, **YES),
    "balanced": lambda: cb.certify_predictions("y", "p", metric="balanced_accuracy", data=DATA),
    "log loss": lambda: cb.certify_predictions("y", "chance", metric="log_loss", loss_cap=5, **YES),
    "quantile": lambda: cb.certify_predictions("grade", "guess", metric="error_quantile:0.9", max_risk=0.3, data=DATA),
    "clipped": lambda: cb.certify_predictions("grade", "guess", y_range=(0, 4), max_risk=0.6, data=DATA),
    "weights": lambda: cb.certify_scores("chance", weights="weight", max_weight=3, min_score=0.6, **UNIT),
    "clusters": lambda: cb.certify_scores("chance", cluster="school", max_cluster_size=4, **UNIT),
    "margin": lambda: cb.compare("y", "p", "q", metric="accuracy", margin=0.1, by="site", data=DATA),
    "f1 margin": lambda: cb.compare("y", "p", "q", metric="f1", margin=0.2, by="site", **YES),
    "balanced margin": lambda: cb.compare("y", "p", "q", metric="balanced_accuracy", margin=0.1, data=DATA),
    "selection": lambda: cb.select("y", ["p", "q"], metric="specificity", **YES),
    "anytime": lambda: cb.certify_scores("chance", anytime=True, min_score=0.3, **UNIT),
    "drift": lambda: cb.certify_scores("chance", independent=False, **UNIT),
    "threshold": lambda: cb.tune("y", "chance", metric="precision", min_score=0.7, **YES),
}
BOUNDS = [kind for kind in MAKERS if kind != "threshold"]
JUNK = [None, True, -1, 0, 3, 0.5, 1e308, 10**400, math.inf, math.nan, "", "1e999999999", "1/0", "\ud800", [], [[]], {}]


@cache
def made(kind):
    return MAKERS[kind]()


@cache
def _text(kind):
    return made(kind).to_json()


def document(kind):
    return json.loads(_text(kind))


@pytest.fixture
def reopen(tmp_path):
    def reopen(edited, data=None):
        """As a careful forger would save it, with a checksum that fits."""
        (path := tmp_path / "edited.json").write_text(json.dumps({**edited, "checksum": saved.checksum(edited)}))
        return cb.verify(path, data)

    return reopen


def places(node):
    """Every (container, key) in a JSON document, with only the first few items of a list."""
    for key in node if isinstance(node, dict) else range(min(len(node), 3)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("kind", MAKERS)
def test_every_kind_verifies_against_its_rows_and_with_the_trusted_package_alone(kind, tmp_path, capsys):
    made(kind).save(path := tmp_path / "saved.json")
    again = cb.verify(path, {name: column[::-1] for name, column in DATA.items()})
    assert (str(again), again.to_dict()) == (str(made(kind)), made(kind).to_dict())
    assert trusted_main([str(path)]) == 0
    assert repr(made(kind).bound) in capsys.readouterr().out
    with pytest.raises(VerificationError):
        cb.verify(path, {name: column[40:] for name, column in DATA.items()})


@pytest.mark.parametrize(
    ("kind", "option"), [("log loss", '"loss_cap": 5.0'), ("f1", '"positive": "yes"'), ("margin", '"paired": true')]
)
def test_the_trusted_package_alone_shows_what_the_figures_are_about(kind, option, tmp_path, capsys):
    made(kind).save(path := tmp_path / "saved.json")
    assert trusted_main([str(path)]) == 0
    assert option in capsys.readouterr().out


@pytest.mark.parametrize(
    ("theorem", "task", "values"),
    [
        ("sharp/kernel-ridge", {"metric": "accuracy", "y_range": None}, {}),
        ("sharp/kernel-ridge", {"metric": "lp", "parameter": 4.0}, {}),
        ("sharp/kernel-ridge", {"clustered": True}, {}),
        ("sharp/kernel-ridge", {"y_range": [0.0, 400.0]}, {}),
        ("sharp/kernel-ridge", {}, {"B": "1/100"}),
        ("sharp/svr", {}, {"eps": "0/1"}),
        ("sharp/svr", {"metric": "epsilon_insensitive", "parameter": 0.1}, {"eps": "5/1"}),
        ("regression/theorem-2.7", {}, {"N": "2/1", "Lambda": "1/100"}),
        ("regression/remark-3", {}, {"p": "1/1", "rademacher": "1/10"}),
        ("regression/theorem-1.5", {}, {"K": "2/1", "M": "1/1"}),
        ("regression/theorem-1.5", {"metric": "given", "y_range": None, "loss_range": [-9.0, 1.0]}, {"K": "2/1"}),
    ],
)
def test_a_training_certificate_cannot_use_a_theorem_about_another_loss_or_range(theorem, task, values, reopen):
    edited = json.loads((Path(__file__).parent / "format-2" / "training.json").read_text()) | {"theorem": theorem}
    edited["inputs"]["task"] |= task
    edited["inputs"]["values"] |= values
    with pytest.raises(cb.InputError, match="about another loss or range"):
        reopen(edited)


@pytest.mark.parametrize("kind", ["auc", "balanced", "quantile", "margin", "drift", "threshold"])
def test_each_has_a_report_with_its_stamp(kind):
    certificate = made(kind).stamped("<filter>", 2.1, [__file__])
    page, about = html_report(certificate), certificate.to_dict()["about"]
    words = ["&lt;filter&gt; version 2.1", about["date"], *about["data_sha256"], certificate.to_dict()["checksum"]]
    assert all(word in page for word in words)
    assert ("preprint" in page) == ("preprint" in str(certificate)) == (kind == "margin")


@pytest.mark.parametrize("path", sorted((Path(__file__).parent / "format-2").iterdir()), ids=lambda path: path.stem)
def test_files_that_were_saved_earlier_open_whole(path):
    stored, again = json.loads(path.read_text()), cb.verify(path).to_dict()
    assert again | {"versions": None} == stored | {"versions": None}


def test_a_selection_among_hundreds_is_small_and_verifies(tmp_path):
    y = np.linspace(0, 1, 60)
    selection = cb.select(y, [y * (1 - k / 1000) for k in range(500)], y_range=(0, 1))
    selection.save(path := tmp_path / "saved.json")
    assert cb.verify(path).bound == selection.bound
    assert path.stat().st_size < 500 * 2000


@pytest.mark.parametrize("kind", BOUNDS)
def test_no_claim_survives_losing_a_hundredth_of_its_slack(kind, reopen):
    for place in range(len(document(kind)["inputs"]["claims"])):
        edited = document(kind)
        claim = edited["inputs"]["claims"][place]
        estimate = made(kind).summaries[claim["part"]].estimate
        claim["limit"] += (estimate - claim["limit"]) / 100
        with pytest.raises(VerificationError, match="does not follow from its summary"):
            reopen(edited)


@pytest.mark.parametrize("kind", MAKERS)
def test_no_edit_crashes_or_improves_the_answer(kind, reopen):
    chooser, original = random.Random(0), made(kind)
    for _ in range(30):
        edited = document(kind)
        node, key = chooser.choice(list(places(edited)))
        if chooser.random() < 0.2:
            del node[key]
        else:
            node[key] = chooser.choice(JUNK)
        with contextlib.suppress(cb.CertboundError):
            opened = reopen(edited)
            assert (opened.bound, bool(opened.gate), opened.delta) == (original.bound, bool(original.gate), 0.05)
            assert "95% confidence" in str(opened)


def test_a_witness_cannot_ask_for_endless_work(reopen, monkeypatch):
    evaluated = []
    monkeypatch.setattr("certbound.trusted.certificates.products.acb", lambda *parts: evaluated.append(parts))
    edited = document("weights")
    edited["inputs"]["claims"][0]["witness"] |= {"nodes": 2**14, "step": 1e-9}
    with pytest.raises(VerificationError, match="does not follow"):
        reopen(edited)
    assert not evaluated
    monkeypatch.undo()
    edited = document("weights")
    edited["inputs"]["claims"] *= 2
    with pytest.raises(cb.InputError, match="claim is repeated"):
        reopen(edited)


def test_each_model_of_a_difference_is_tested_too(reopen):
    edited = document("f1 margin")
    claim = edited["inputs"]["claims"][0]
    for own in claim["witness"]["models"]:
        own["limit"] += 0.01
    with pytest.raises(VerificationError, match="does not follow from its summary"):
        reopen(edited)


def test_a_claim_of_nan_passes_no_gate(reopen):
    edited = document("quantile")
    [shown] = [claim for claim in edited["inputs"]["claims"] if not claim["for_gate"]]
    edited["inputs"]["claims"] = [shown, {**shown, "for_gate": True, "limit": math.nan, "witness": {"nodes": 0}}]
    with pytest.raises(cb.InputError, match="cannot be nan"):
        reopen(edited)


@pytest.mark.parametrize("option", [{"loss_range": [0.9, 1]}, {"y_range": [0, 0.5]}, {"loss_cap": 0.1}, {"max_gap": 1}])
def test_an_option_that_the_metric_does_not_use_is_refused(option, reopen):
    edited = document("f1")
    edited["inputs"]["task"] |= option
    with pytest.raises(cb.InputError, match="do not go together"):
        reopen(edited)


@pytest.mark.parametrize(
    ("entry", "options"), [("excess", {"y_range": (0, 4)}), ("by_row", {"loss_cap": 9, "cluster": "school"})]
)
def test_a_gate_does_not_pass_for_want_of_the_plain_figure(entry, options):
    certificate = cb.certify_predictions("grade", "guess", max_risk=2, data=DATA, **options)
    summary = cb.LossSummary.from_dict(certificate.summary.to_dict() | {entry: []})
    assert certificate.gate
    assert not summary.certify(max_risk=2).gate


def test_equal_summaries_on_another_range_are_not_those_of_the_data(reopen):
    """Each Brier score is 0 or 2. Without its classes, the same cells and total would stand for 0 or 1."""
    data = {"y": [0, 1, 2] * 20, "a": [1.0] * 60, "b": [0.0] * 60, "c": [0.0] * 60}
    honest = cb.certify_predictions("y", ["a", "b", "c"], metric="brier", labels=[0, 1, 2], data=data)
    halved = honest.summary.to_dict()
    halved["task"]["classes"] = []
    forged = cb.LossSummary.from_dict(halved).certify().to_dict() | {"about": honest.to_dict()["about"]}
    assert forged["bound"] < honest.estimate
    assert reopen(honest.to_dict(), data).bound == honest.bound
    with pytest.raises(VerificationError, match="its classes"):
        reopen(forged, data)


@pytest.mark.parametrize(
    ("kind", "path", "value"),
    [
        ("anytime", "inputs.task.loss_range", []),
        ("anytime", "about.history", [[0, 0.5, 0.5]]),
        ("anytime", "about.history", [[1, 1e308, -1e308]]),
        ("margin", "inputs.two_sided", False),
        ("margin", "inputs.names", ["p"]),
    ],
)
def test_what_could_not_be_shown_is_not_a_certificate(kind, path, value, reopen):
    *outer, key = path.split(".")
    reduce(getitem, outer, edited := document(kind))[key] = value
    with pytest.raises(cb.InputError, match="not a valid certificate"):
        reopen(edited)


def test_the_check_of_the_data_says_which_columns_the_file_chose(reopen):
    swapped = cb.compare("y", "q", "p", metric="accuracy", names=("p", "q"), data=DATA)
    assert check_data(reopen(swapped.to_dict()), DATA) == {"label": "y", "a": "q", "b": "p"}


@pytest.mark.parametrize("task", [{"y_range": [0, 1e-200]}, {"y_range": [0, 1e200]}, {"loss_cap": 1e-250}])
def test_a_range_on_which_a_formula_underflows_or_overflows_is_refused(task, reopen):
    """At these sizes, the steps of this power give 0 or infinity for an ordinary error."""
    edited = document("clipped")
    edited["inputs"]["task"] |= {"metric": "lp", "parameter": 1.2499, **task}
    with pytest.raises(cb.InputError, match="do not go together"):
        reopen(edited)


def test_a_threshold_has_only_options_that_can_be_tuned(reopen):
    summary = made("weights").summary
    forged = replace(made("threshold"), summaries={"0.5": summary}, sequence=(("0.5", 1.0),))
    with pytest.raises(cb.InputError, match="no threshold is tuned"):
        reopen(forged.to_dict())


def test_a_delta_next_to_one_has_a_bound():
    certificate = cb.certify_losses(np.linspace(0, 1, 200), loss_range=(0, 1), delta=1 - 2**-53, max_risk=0.1)
    assert 0.4 < certificate.bound < 0.5
    assert not certificate.gate


def test_a_group_called_cells_is_checked_like_any_other(reopen):
    edited = cb.certify_losses([0, 1] * 9, by=["cells", "b"] * 9, loss_range=(0, 1)).to_dict()
    edited["groups"]["cells"] = "at most 0.01"
    with pytest.raises(VerificationError):
        reopen(edited)


@pytest.mark.parametrize("fault", ["half the slack", "four times delta", "another sample"])
@pytest.mark.parametrize("kind", BOUNDS)
def test_a_fault_in_the_search_can_only_loosen_a_bound(kind, fault, monkeypatch):
    honest = made(kind)
    method = search.SEARCHES[honest.method]

    def faulty(samples, delta, effort):
        if fault == "another sample":
            return method.propose([replace(own, counts=own.counts * 2) for own in samples], delta, effort)
        found = method.propose(samples, delta * (4 if fault == "four times delta" else 1), effort)
        share = Fraction(1, 2) if fault == "half the slack" else 1
        pairs = zip(samples, found, strict=True)
        return [Proposal(own.mean + (position - own.mean) * share, witness) for own, (position, witness) in pairs]

    monkeypatch.setitem(search.SEARCHES, honest.method, replace(method, propose=faulty))
    with contextlib.suppress(cb.InputError):  # A quantile is left with no bound at all.
        found = MAKERS[kind]()
        assert not honest.findings.is_worse(honest.bound, found.bound)
        assert honest.gate or not found.gate


def test_a_fault_in_tuning_passes_no_unsafe_threshold(monkeypatch):
    monkeypatch.setattr("certbound.certificates.tuning._pass", lambda summaries, *_: [True] * len(summaries))
    assert MAKERS["threshold"]().threshold is None


def test_the_manual_names_every_entry_of_the_format():
    manual = (Path(__file__).parents[2] / "docs" / "guarantees.md").read_text()
    documented = {word for code in re.findall(r"`([^`]+)`", manual) for word in re.findall(r"\w+", code)}
    for kind in MAKERS:
        entries = copy.deepcopy(document(kind))
        del entries["about"], entries["premises"], entries["versions"]
        inputs = entries["inputs"]
        inputs["summaries"] = list(inputs["summaries"].values())
        for summary in inputs["summaries"]:
            for own in summary.get("models", [summary]):
                own["histograms"] = list(own["histograms"].values())
        entries |= {key: list(entries[key].values()) for key in ("groups", "candidates") if key in entries}
        assert {key for _, key in places(entries) if isinstance(key, str)} <= documented
