"""The record of the library's derivations saves the search, and proves nothing by itself."""

import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from certbound import bounds
from certbound.kernel import replay
from certbound.logic import Bool, var

AZUMA, VILLE = bounds.get("martingales/azuma"), bounds.get("martingales/ville")
BUNDLED = str(replay.folder() / "martingales" / "azuma.py")


@pytest.mark.parametrize("id", ["martingales/azuma", "concentration/mcdiarmid", "learning/symmetrization"])
def test_the_record_proves_a_theorem(id):
    statement = bounds.get(id)
    assert replay.recorded(id, BUNDLED, statement.premises, statement.conclusion).cited == frozenset()


def test_a_record_of_something_else_is_not_used():
    assert replay.recorded(VILLE.id, BUNDLED, AZUMA.premises, AZUMA.conclusion) is None
    assert replay.recorded(AZUMA.id, BUNDLED, AZUMA.premises[1:], AZUMA.conclusion) is None
    assert replay.recorded("missing", BUNDLED, AZUMA.premises, AZUMA.conclusion) is None


def test_a_users_theorem_and_a_bundled_proof_are_always_run():
    assert replay.recorded(AZUMA.id, __file__, AZUMA.premises, AZUMA.conclusion) is None
    with replay.running(BUNDLED):
        assert replay.recorded(AZUMA.id, BUNDLED, AZUMA.premises, AZUMA.conclusion) is None


@pytest.mark.parametrize("rule", ["assume", "decide", "import_judgement"])
def test_a_forged_record_proves_nothing(rule, monkeypatch):
    rows = [["sort", ["B", ""]], ["var", "p", 0], ["rule", replay.RULES.index(rule), 1]]
    forged = ZipFile(BytesIO(), "w")
    forged.writestr(rule, json.dumps(rows))
    monkeypatch.setattr(replay, "_record", lambda: forged)
    assert replay.recorded(rule, BUNDLED, (), var("p", Bool)) is None


def test_a_damaged_record_is_passed_over(monkeypatch):
    monkeypatch.setattr(replay, "_record", lambda: ZipFile(BytesIO(b"not an archive")))
    assert not replay.is_recorded(AZUMA.id, BUNDLED)
