import pytest

PROGRAM = """\
import certbound as cb
cb.certify_losses([0.1], loss_range=(0, 1)).bond
cb.certify_predictions([1], [1], y_rnage=(0, 1))
cb.compare([1], [1], [0], metric="accuracy", margin=0.1).lower_bound + 1
cb.certify_scores([1], score_range=(0, 1), by=["a"]).groups["a"].bound + 1
cb.prove("1 == O(n)", large="n").constant
"""


def test_mypy_catches_a_misspelt_attribute_and_option(tmp_path):
    (path := tmp_path / "program.py").write_text(PROGRAM)
    report = pytest.importorskip("mypy.api").run([str(path)])[0]
    assert {line.split(": error:")[0][-1] for line in report.splitlines() if ": error:" in line} == {"2", "3"}
    assert 'no attribute "bond"' in report
    assert 'did you mean "y_range"' in report
