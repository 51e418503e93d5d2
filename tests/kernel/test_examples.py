"""The tutorial's examples, one of each kind, are proved with nothing cited."""

from pathlib import Path

import pytest

from certbound.kernel import check

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.mark.parametrize("name", ["my_proof", "martingale", "online", "pac_bayes", "two_samples"])
def test_an_example_is_proved(name):
    assert {(result.status, result.rests_on) for result in check([EXAMPLES / f"{name}.py"])} == {("proved", ())}
