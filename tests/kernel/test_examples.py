"""The tutorial's examples, one of each kind, are proved with nothing cited."""

from pathlib import Path

import pytest

from certbound.kernel import check

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.mark.parametrize(
    "name",
    [
        "my_proof",
        "martingale",
        "martingale_variance",
        "online",
        "perceptron",
        "pac_bayes",
        "two_samples",
        "hold_out",
        "paley_zygmund",
    ],
)
def test_an_example_is_proved(name):
    assert {(result.status, result.rests_on) for result in check([EXAMPLES / f"{name}.py"])} == {("proved", ())}


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("hold_out", "A(k, first(s))", "A(k, second(s))"),
        ("martingale_variance", "adapted(D),", ""),
        ("paley_zygmund", "(1 - theta) ** 2 *", "(1 - theta) *"),
        ("perceptron", "inner(w(t), x(t)) <= 0", "inner(w(t), x(t)) <= 1"),
    ],
)
def test_a_false_twin_is_not(name, right, wrong, tmp_path):
    text = (EXAMPLES / f"{name}.py").read_text(encoding="utf-8")
    assert right in text
    (twin := tmp_path / f"false_{name}.py").write_text(text.replace(right, wrong), encoding="utf-8")
    (result,) = check([twin])
    assert result.status in ("refuted", "not-derived")
