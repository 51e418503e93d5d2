import contextlib
import copy
import json
import math
import random
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import certbound as cb
from certbound.certificates import Task, TrainingCertificate, VerificationError, wording
from certbound.trusted.certificates.saved import checksum

# Written by the first release. Never regenerate them: if one stops verifying, so do users' certificates.
FIXTURES = Path(__file__).with_name("format-1")
steps = np.arange(40)
DATA = {"y": steps % 5 * 0.9, "p": steps % 7 * 0.7, "q": steps % 3 * 1.1, "site": steps % 2, "school": steps // 3}
OPTIONS = {"data": DATA, "y_range": (0, 4)}
CERTIFICATES = {
    "risk": lambda: cb.certify_predictions("y", "p", lower=True, max_risk=1.5, **OPTIONS),
    "named": lambda: cb.certify_predictions("y", "p", method="kl", loss="huber:1", **OPTIONS),
    "groups": lambda: cb.certify_predictions("y", "p", by="site", cluster="school", max_risk=0.2, **OPTIONS),
    "clusters": lambda: cb.certify_predictions("y", "p", cluster="school", max_cluster_size=4, **OPTIONS),
    "comparison": lambda: cb.compare("y", "p", 2, max_gap=3, **OPTIONS),
    "selection": lambda: cb.select("y", ["p", "q"], **OPTIONS),
    "large": lambda: cb.certify_losses(np.arange(70_000) % 37 / 50, loss_range=(0, 1), lower=True),
    "training": lambda: TrainingCertificate(
        task=Task.of(y_range=(0, 1)),
        n=900,
        empirical_risk=0.1,
        risk_upper=Fraction(1, 9),
        statement="concentration/binary-kl-kraft",
        values={"M": 1, "code_length": 7.5},
        premises=("the code was fixed in advance",),
    ),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "certificate.json"


def fixture(kind):
    return json.loads((FIXTURES / f"{kind}.json").read_text())


def forge(saved, path):
    """Write an edited certificate as a careful forger would, with a checksum that fits."""
    path.write_text(json.dumps({**saved, "checksum": checksum(saved)}))


def places(node):
    """Every (container, key) in a JSON document."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("kind", CERTIFICATES)
def test_a_saved_certificate_verifies(kind, path):
    certificate = CERTIFICATES[kind]()
    certificate.save(path)
    assert cb.verify(path) == copy.deepcopy(certificate)
    assert str(cb.verify(path)) == str(certificate)


@pytest.mark.parametrize("kind", list(CERTIFICATES)[:-2])
def test_a_certificate_belongs_to_its_rows_in_any_order_and_to_no_others(kind, path):
    CERTIFICATES[kind]().save(path)
    assert cb.verify(path, {name: column[::-1] for name, column in DATA.items()}).n == 40
    with pytest.raises(VerificationError, match="losses differ"):
        cb.verify(path, {**DATA, "p": DATA["p"] + 1e-12 * (steps == 8)})
    with pytest.raises(VerificationError, match="39 rows, not 40"):
        cb.verify(path, {name: column[1:] for name, column in DATA.items()})


@pytest.mark.parametrize(
    ("change", "message"),
    [({"p": DATA["p"].astype(np.float32)}, "rounded"), ({"site": DATA["site"] + 1}, "the group '0'")],
)
def test_a_near_miss_of_the_data_is_explained(change, message):
    with pytest.raises(VerificationError, match=message):
        cb.verify(FIXTURES / "groups.json", DATA | change)


def test_columns_can_be_named_at_verification(path):
    cb.certify_predictions(DATA["y"], DATA["p"], y_range=(0, 4)).save(path)
    assert cb.verify(path, DATA, {"label": "y", "prediction": "p"}).n == 40


@pytest.mark.parametrize("kind", [*CERTIFICATES, "inconclusive"])
def test_format_1_stays_readable(kind):
    assert cb.verify(FIXTURES / f"{kind}.json", None if kind in ("large", "training") else DATA).n == fixture(kind)["n"]


@pytest.mark.parametrize("kind", CERTIFICATES)
def test_a_later_release_may_reword(kind, monkeypatch):
    monkeypatch.setattr(wording, "sentences", lambda *_: ("other words",))
    monkeypatch.setattr(wording, "quantity", lambda _: "other words")
    assert cb.verify(FIXTURES / f"{kind}.json").bound == fixture(kind)["bound"]


@pytest.mark.parametrize("kind", ["risk", "groups", "selection"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reformatting_the_json_is_harmless(kind, encoding, path):
    text = json.dumps(fixture(kind) | {"versions": {}}, indent=4, sort_keys=True).replace(".0,", ",")
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert cb.verify(path).bound == fixture(kind)["bound"]


@pytest.mark.parametrize("kind", CERTIFICATES)
def test_no_figure_or_premise_can_be_forged(kind, path):
    def stated(saved):
        return [*places({key: saved[key] for key in saved.keys() & {"gate", "groups", "candidates", "premises"}})]

    edits = 0
    for factor in (0.9999, 2):
        for place in range(len(stated(fixture(kind))) + 3):
            saved = fixture(kind)
            node, key = [(saved, "bound"), (saved, "empirical_risk"), (saved, "n"), *stated(saved)][place]
            if isinstance(node[key], dict | list) or key == "fresh_rows" or not node[key]:
                continue
            safer = factor < 1 and (key == "lower_bound" or isinstance(key, int))
            node[key] = "other" if isinstance(node[key], str) else node[key] * (1 / factor if safer else factor)
            forge(saved, path)
            edits += 1
            with pytest.raises(VerificationError):
                cb.verify(path)
    assert edits >= 8


@pytest.mark.parametrize(
    ("kind", "edit"),
    [
        ("risk", lambda c: c.update(bound=math.nextafter(c["bound"], 0))),
        ("risk", lambda c: c["gate"].update(fresh_rows=1)),
        ("risk", lambda c: c["inputs"]["notes"].append(["approved", "by all"])),
        ("risk", lambda c: c["inputs"]["columns"].update(prediction="q")),
        ("risk", lambda c: c.pop("checksum")),
        ("training", lambda c: c["inputs"].update(certifies="any model")),
    ],
)
def test_the_checksum_catches_edits_that_contradict_nothing(kind, edit, path):
    edit(saved := fixture(kind))
    path.write_text(json.dumps(saved))
    with pytest.raises(VerificationError):
        cb.verify(path)


@pytest.mark.parametrize(
    "edit",
    [
        lambda c: c.update(bound=math.nan),
        lambda c: c.update(lower_bound=c["bound"]),
        lambda c: c.update(empirical_risk=0),
        lambda c: c.update(n=4000),
        lambda c: c.update(delta=0.01),
        lambda c: c.update(headline="The model is perfect."),
        lambda c: c.update(approved=True),
        lambda c: c["premises"].pop("y_range"),
        lambda c: c.pop("premises"),
        lambda c: c["gate"].update(decision="below"),
        lambda c: c["inputs"]["summary"].update(rows=4000),
        lambda c: c["inputs"]["summary"]["task"].update(y_range=[0, 2]),
        lambda c: c["inputs"]["summary"]["histograms"][0].update(total="0"),
        lambda c: c["inputs"]["summary"]["histograms"][0]["counts"].__setitem__(0, 999),
        lambda c: c["inputs"]["summary"]["histograms"].insert(0, c["inputs"]["summary"]["histograms"][0]),
    ],
)
def test_an_edited_certificate_does_not_verify(edit, path):
    edit(saved := fixture("risk"))
    forge(saved, path)
    with pytest.raises(VerificationError):
        cb.verify(path)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\x00\x01",
        b"[]",
        b'{"format": 2}',
        b'{"format": 1}',
        b"[" * 10**5,
        b"9" * 10**5,
        b'{"format":1,"format":1}',
    ],
    ids=range(8),
)
def test_what_is_not_a_certificate_is_bad_input(content, path):
    path.write_bytes(content)
    with pytest.raises(cb.InputError, match=r"certificate\.json"):
        cb.verify(path)


def test_a_missing_file_is_bad_input(path):
    with pytest.raises(cb.InputError, match="No such file"):
        cb.verify(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", CERTIFICATES)
def test_no_corruption_gives_another_error_or_another_bound(kind, path):
    rng = random.Random(0)
    junk = [
        None,
        True,
        -1,
        0,
        3,
        0.5,
        1e308,
        10**400,
        math.inf,
        "",
        "1e999999999",
        "1/0",
        "\ud800",
        [],
        [[]],
        {},
        {"a": 1},
    ]
    for _ in range(40):
        saved = fixture(kind)
        node, key = rng.choice(list(places(saved)))
        if rng.random() < 0.2:
            del node[key]
        else:
            node[key] = rng.choice(junk)
        forge(saved, path)
        with contextlib.suppress(cb.CertboundError):
            assert cb.verify(path).bound == fixture(kind)["bound"]
