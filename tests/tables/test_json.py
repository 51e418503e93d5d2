"""Random JSON gives the values that it holds or a clear refusal, and the limits on size and nesting are kept."""

import json
import random

import pytest

from certbound import InputError
from certbound.tables import json_records, open_table

ATOMS = [None, True, 0, -1.5, 10**30, float("nan"), "", "y", 'a,"\r\n\0', "\ud800", "é" * 200, [], {}]
KEYS = ["y", "Y", "p", "", "a.b", "0", "index", "data", "columns", "\ud800", "\0"]


def read(file):
    with open_table(file, numbers="y") as table:
        return [value for (value,) in table.fetchall()]


def anything(chance, depth=3):
    if not depth or chance.random() < 0.3:
        return chance.choice(ATOMS)
    items = [anything(chance, depth - 1) for _ in range(chance.randrange(4))]
    return items if chance.random() < 0.4 else {chance.choice(KEYS): item for item in items}


def test_other_fields_never_change_the_rows(saved):
    chance = random.Random(0)
    for _ in range(15):
        records = [{"extra": anything(chance), "y": chance.random()} for _ in range(chance.randrange(2, 5))]
        text = chance.choice(
            [json.dumps(records, indent=chance.choice([None, 1])), "\n".join(map(json.dumps, records))]
        )
        assert read(saved(text)) == [record["y"] for record in records]


def test_any_document_is_read_or_refused(saved):
    chance, refused = random.Random(0), 0
    for _ in range(60):
        text = "\n".join(json.dumps(anything(chance)) for _ in range(chance.choice([1, 1, 3])))
        if chance.random() < 0.3:
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(["", '"', "[", "}", ",", "\n"]) + text[at + 1 :]
        try:
            assert set(read(saved(text))) <= {0, 1, -1.5}
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
def test_nesting_is_limited(saved, opening, closing):
    def nested(depth):
        return saved(f'{{"y": 1, "a": {opening * depth}0{closing * depth}}}\n{{"y": 2}}')

    assert read(nested(200)) == [1, 2]
    with pytest.raises(InputError, match="line 1 is nested too deeply"):
        read(nested(1_000_000))


@pytest.mark.parametrize("indent", [None, 1])
def test_the_size_of_one_value_is_limited(saved, monkeypatch, indent):
    monkeypatch.setattr(json_records, "_MOST_CHARACTERS", 100)
    with pytest.raises(InputError, match=r"over 100 characters.*JSON Lines"):
        read(saved(json.dumps([{"y": 1}] * 50, indent=indent)))
    assert read(saved('{"y": 1}\n' * 50)) == [1] * 50


@pytest.mark.parametrize("comment", ["# run 3", "// run 3", "```json"])
def test_a_comment_is_named_as_the_fault(saved, comment):
    with pytest.raises(InputError, match=r"line 1, .* not valid JSON.*no comments"):
        read(saved(comment + '\n{"y": 1}\n'))


@pytest.mark.parametrize(
    "odd",
    [
        '{"id": "a\\"b", "doc": {"y": "0.5", "n": [null, true]}}',
        '{"id": null, "doc": {"y": 1e-3, "n": ["\\u00e9", -0]}}',
        '{"doc": {"y": 2}, "id": "%s"}' % ("long" * 50),
        '{"id": "a", "doc": {"y": 1, "y": 2, "n": [1, 2]}}',
        '{"id": "a", "doc": {"y": null, "n": [1, 2]}}',
        '{"id": "a", "doc": {"y": 01, "n": [1, 2]}}',
        '{"id": "a\\x", "doc": {"y": 1, "n": [1, 2]}}',
        '{"id": "a", "doc": {"y": 1, "n": [1, 2]}} 3',
        "",
    ],
)
def test_lines_of_one_shape_are_read_as_any_others(saved, monkeypatch, odd):
    lines = [json.dumps({"id": f"r{at}", "doc": {"y": at * 37 % 101 / 7, "n": [at, "x"]}}) for at in range(130)]
    file = saved("\n".join([*lines[:120], odd, *lines[120:], ""]))
    monkeypatch.setattr(json_records, "_BLOCK_CHARACTERS", 200)

    def outcome():
        try:
            with open_table(file, numbers="doc.y") as table:
                return table.fetchall()
        except InputError as error:
            return str(error)

    quickly = outcome()
    monkeypatch.setattr(json_records.Shape, "as_csv", lambda *_: None)
    assert quickly == outcome()
    assert "121" in quickly if isinstance(quickly, str) else len(quickly) == 130 + bool(odd)
