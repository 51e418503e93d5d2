import json
import subprocess
import sys

import pytest

from certbound.cli.main import COMMANDS, main

HEAVY = {"duckdb", "flint", "hypothesis", "matplotlib", "numpy", "scipy", "sklearn", "sympy", "z3"}


def libraries_loaded_by(*words):
    script = "import runpy, sys, atexit; atexit.register(lambda: print(*sys.modules)); runpy.run_module('certbound')"
    printed = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, check=True).stdout
    return HEAVY & set(printed.splitlines()[-1].split())


def test_a_command_loads_only_the_libraries_it_uses():
    assert libraries_loaded_by("--help") == set()
    assert libraries_loaded_by("prove", "exp(x) > 0") == {"flint", "z3"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_json(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert "--json" in capsys.readouterr().out


def test_the_demo_does_all_four_jobs(capsys):
    assert main(["demo", "--json"]) == 0
    demo = json.loads(capsys.readouterr().out)
    assert sorted(result["status"] for result in demo["derive"]) == ["proved"] * 4 + ["refuted"]
    assert r"\frac{6}{19b^2}" in "".join(demo["latex"])
    assert [report["status"] for report in demo["property_tests"]] == ["survived"] * 3
    assert demo["certificate"]["empirical_risk"] < demo["certificate"]["bound"] < 5930


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["prove", "n^2 >= n", "--integers", "m"], "--integers names m"),
        (["prove", "x > 0", "--assume", "x > 1, x < 3"], "Join relations with 'and'"),
        (["falsify", "hoeffding"], "concentration/hoeffding"),
        (["falsify", "mean", "--range", "-1e3", "1", "--plot", "missing/plot.png"], "folder does not exist"),
    ],
)
def test_a_slip_gets_its_remedy(words, message, capsys):
    assert main(words) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "twice",
    [
        ["--target", "0.9"],
        ["--tar=0.9"],
        ["--range", "0", "1", "--range", "0", "2"],
        ["--delta", "0.05", "--delta", "0.5"],
    ],
)
def test_no_option_overrides_an_earlier_one(twice, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["plan", "--target", "0.05", "--risk", "0", *twice])
    assert "is given twice" in capsys.readouterr().err


def test_a_repeated_value_and_a_signed_formula_are_read():
    assert main(["prove", "-x**2 <= 0", "--timeout", "60", "--timeout", "60"]) == 0


def test_a_closed_output_gets_a_message(monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", None)
        assert main(["prove", "x**2 >= 0"]) == 2
    assert "standard output is closed" in capsys.readouterr().err
