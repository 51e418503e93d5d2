import json

import pytest

from certbound.cli.main import main

SOURCE = """# Größe
from certbound.statements import E, Statement, Y
print("loading")
def sample_mean(x, delta):
    return x.mean()
def trivial(x, delta):
    return 1
claim = Statement("by-id", E(Y**2) <= E(Y) ** 2)
"""


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "my bounds.py"
    path.write_text(SOURCE, encoding="utf-16")
    return path


@pytest.mark.parametrize("name", ["sample_mean", "claim", "by-id"])
def test_refuted_exits_1_with_clean_json(script, name, capsys):
    assert main(["falsify", f"{script}:{name}", "--json", "--budget", "100"]) == 1
    witness = json.loads(capsys.readouterr().out)["witness"]
    assert {"support", "probs", "n", "delta", "failure_probability"} <= witness.keys()


def test_the_snippet_replays_a_file_that_imports_its_neighbour(script, capsys):
    script.with_name("neighbour_of_bounds.py").write_text("MARGIN = 0.1")
    script.write_text("from neighbour_of_bounds import MARGIN\ndef near(x, delta): return x.mean() + MARGIN")
    main(["falsify", f"{script}:near", "--json", "--budget", "100"])
    report = json.loads(capsys.readouterr().out)
    exec(report["snippet"], {})
    assert float(capsys.readouterr().out) == pytest.approx(report["witness"]["failure_probability"])


def test_survived_exits_0_and_saves_the_plot(script, tmp_path, capsys):
    assert (
        main(
            [
                "falsify",
                f"{script}:trivial",
                "--budget",
                "0.02",
                "--clock",
                "work",
                "--plot",
                str(tmp_path / "plot.svg"),
            ]
        )
        == 0
    )
    assert capsys.readouterr().out.startswith("Survived")
    assert "<svg" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{}"], "defines sample_mean, trivial, claim"),
        (["{}:absent"], "no function or Statement named absent"),
        (["{}:E"], "cannot be called as bound(x, delta)"),
        (["absent.py:f"], "is not a file"),
        (["absent_module:f"], "Cannot load absent_module:f"),
        (["{}:trivial", "--set", "k"], "NAME=VALUE"),
        (["mean + x"], "uses x"),
        (["mean", "+", "1"], "not one bound"),
        (["sharp/absent"], "catalogue has no statement"),
        (["mean", "--plot", "plot.txt"], ".png"),
    ],
)
def test_bad_input_exits_2(script, arguments, message, capsys):
    assert main(["falsify", *(argument.format(script) for argument in arguments)]) == 2
    assert message in capsys.readouterr().err


def test_a_function_from_a_module_with_fixed_arguments(capsys):
    options = ["--kind", "sequence", "--set", "rho=0.5", "--n", "2", "20", "--budget", "0.05", "--clock", "work"]
    assert main(["falsify", "tests.falsification.kinds:normal_mixture", *options]) == 0
    assert "normal_mixture(x, alpha=δ, rho=0.5)" in capsys.readouterr().out


def test_a_difference_from_the_reference_exits_1(script, capsys):
    options = ["--reference", "mean + 1/(n*delta)", "--budget", "0.1", "--clock", "work", "--json"]
    assert main(["falsify", f"{script}:trivial", *options]) == 1
    assert json.loads(capsys.readouterr().out)["reference"]["looser"]["value"] == 1
