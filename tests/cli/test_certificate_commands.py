"""certify, compare, select, plan and verify give what Python gives, with the documented exit statuses."""

import io
import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import certbound as cb
from certbound.cli.main import main

CERTIFY = "certify test.csv --label y --prediction good --range 0 4"
COMPARE = "compare test.csv --label y --range 0 4 --prediction"
SELECT = "select test.csv --label y --range 0 4 --prediction poor good"


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    chance, n = np.random.default_rng(0), 600
    y = chance.uniform(0, 4, n)
    frame = pd.DataFrame(
        {
            "y": y,
            "good": y + chance.normal(0, 0.3, n),
            "poor": y + chance.normal(0, 1.5, n),
            "site": chance.choice(["north", "south"], n),
            "patient": np.arange(n) // 3,
        }
    )
    monkeypatch.chdir(tmp_path)
    frame.to_csv("test.csv", index=False)
    return frame


@pytest.fixture
def run(capsys):
    def run(command):
        status = main(command.split())
        printed = capsys.readouterr()
        return status, printed.err if status == 2 else printed.out

    return run


@pytest.fixture
def figures(run):
    return lambda command: json.loads(run(f"{command} --json")[1])


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--lower --delta 0.01", {"lower": True, "delta": 0.01}),
        ("--loss pinball:0.9 --method kl", {"loss": "pinball:0.9", "method": "kl"}),
        ("--loss-cap 0.5", {"loss_cap": 0.5}),
        ("--by site", {"by": "site"}),
        ("--cluster patient --max-cluster-size 3", {"cluster": "patient", "max_cluster_size": 3}),
    ],
)
def test_certify_gives_the_certificate_that_python_gives(figures, data, flags, options):
    expected = cb.certify_predictions("y", "good", data=dict(data), **({"y_range": (0, 4)} | options))
    assert figures(f"{CERTIFY} {flags}") == json.loads(expected.to_json())


def test_every_format_and_engine_gives_the_same_certificate(figures, data, monkeypatch):
    data = data.round(6)
    data.to_csv("test.csv", index=False)
    data.to_parquet("test.parquet")
    data.to_excel("test.xlsx")
    data[:100].to_csv("first.csv", sep=";", decimal=",", encoding="utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data[100:].to_csv(sep="\t").encode())))
    command = f"{CERTIFY} --by site"
    expected = figures(command)
    assert figures(command.replace("test.csv", "test.xlsx")) == expected
    monkeypatch.setattr("certbound.certificates.inputs.files.FEW_ROWS", 10)
    for files in ("test.parquet", "first.csv -"):
        assert figures(command.replace("test.csv", files)) == expected


def test_given_losses_and_text_classes_reach_the_known_bound(figures):
    Path("pets.csv").write_text("animal,guess,wrong\n" + "cat,cat,0\ndog,dog,0\n" * 50)
    for columns in ("--label animal --prediction guess --loss zero_one", "--losses wrong --loss-range 0 1"):
        assert figures(f"certify pets.csv {columns}")["bound"] == pytest.approx(1 - 0.05 ** (1 / 100), rel=1e-4)
    against_one = figures("compare pets.csv --label wrong --prediction wrong --constant 1 --loss zero_one")
    assert against_one["empirical_risk"] == -1


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        (f"{CERTIFY} --max-risk 0.5", 0, "passed"),
        (f"{CERTIFY} --max-risk 0.01", 1, "failed"),
        (f"{CERTIFY} --max-risk 0.12", 3, "fresh rows"),
        (f"{CERTIFY} --max-risk 0.5 --by site", 0, "each of the 2 groups"),
        (f"{COMPARE} good poor", 0, "good is better than poor"),
        (f"{COMPARE} poor --prediction good", 1, "good is better than poor"),
        (f"{COMPARE} good good", 3, "Neither"),
        (f"{COMPARE} good --constant 0", 0, "better than the constant 0"),
        (SELECT, 0, "good has the lowest bound"),
        ("plan --target 0.05 --risk 0 --loss-range 0 1", 0, "59 rows"),
        ("certify test.csv --label y --prediction good", 2, "--range LO HI"),
        ("certify test.csv --label y --range 0 4", 2, "--prediction COL"),
        (CERTIFY.replace("0 4", "-1e1 3"), 2, "row 6, column 'y'"),
        (CERTIFY.replace("label y", "label truth"), 2, "Its columns are 'y', 'good'"),
        (f"{CERTIFY} --max-cluster-size 3", 2, "--max-cluster-size needs --cluster"),
        (f"{CERTIFY} --loss-range 0 1", 2, "not a mix"),
        (CERTIFY.replace("test.csv", "missing.csv"), 2, "missing.csv: No such file"),
        (f"{COMPARE} good poor --max-gap 0.001", 2, "data row 1, which is beyond --max-gap"),
        ("verify c.json --label y", 2, "Add --data"),
        (f"{COMPARE} good", 2, "two things"),
        ("plan --target 0.1 --range 0 4", 2, "either a pilot"),
        ("verify test.csv", 2, "not a certificate"),
    ],
)
def test_exit_status_and_message(run, command, status, words):
    outcome, text = run(command)
    assert outcome == status
    assert words in text


@pytest.mark.parametrize(
    "flags",
    [
        "-o test.csv",
        "--report link.csv",
        "-o c.json --report ./c.json",
        "-o c.json --report no/r.html",
        "-o .",
        "-o new/",
        "-o other.csv",
    ],
)
def test_a_bad_destination_is_refused_before_anything_is_written(run, flags):
    Path("link.csv").symlink_to("test.csv")
    Path("other.csv").write_text("y,good\n1,2\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(f"{CERTIFY} {flags}")[0] == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "command", [CERTIFY, f"{CERTIFY} --by site --cluster patient", f"{COMPARE} good --constant 2", SELECT]
)
def test_verify_ties_a_certificate_to_its_figures_and_its_data(run, data, command):
    Path("c.json").write_text(run(f"{command} --json")[1])
    data[::-1].to_parquet("reversed.parquet")
    status, text, *_ = run("verify c.json --data reversed.parquet")
    assert status == 0 and "Columns read: " in text
    data.assign(good=data.good + 0.01).to_csv("other.csv")
    assert run("verify c.json --data other.csv")[0] == 1
    saved = json.loads(Path("c.json").read_text())
    Path("c.json").write_text(json.dumps(saved | {"bound": saved["bound"] - 0.01}))
    status, text = run("verify c.json --json")
    assert (status, json.loads(text)["verified"]) == (1, False)


def test_verify_asks_for_the_columns_of_a_certificate_made_from_arrays(run, data):
    cb.certify_predictions(data.y, data.good, y_range=(0, 4)).save("c.json")
    status, text = run("verify c.json --data test.csv")
    assert status == 2
    assert "--label COL --prediction COL" in text
    assert run("verify c.json --data test.csv --label y --prediction good --by site")[0] == 2
    assert run("verify c.json --data test.csv --label y --prediction good --report r.html")[0] == 0
    assert "Premises" in Path("r.html").read_text(encoding="utf-8")


def test_plan_takes_its_pilot_from_a_table_or_a_certificate(run, figures, data):
    run(f"{CERTIFY} -o c.json")
    expected = cb.plan(0.15, pilot=cb.certify_predictions(data.y, data.good, y_range=(0, 4)), power=0.9).n
    for pilot in ("c.json", CERTIFY.removeprefix("certify")):
        assert figures(f"plan {pilot} --target 0.15 --power 0.9")["n"] == expected


def test_odd_option_values_give_no_traceback(run):
    chance, statuses = random.Random(0), set()
    numbers = ["0", "-1", "1", "0.5", "nan", "inf", "-inf", "1e300", "1e-300"]
    values = dict.fromkeys(("--delta", "--max-risk", "--loss-cap", "--max-weight"), numbers)
    values |= {flag: ["y", "good", "site", "SITE", "*"] for flag in ("--by", "--cluster", "--weights")}
    values["--loss"] = ["zero_one", "given", "custom", "lp", "lp:x", "huber:nan", "absolute"]
    for _ in range(40):
        flags = [f"{flag} {chance.choice(values[flag])}" for flag in chance.sample(sorted(values), 2)]
        statuses.add(run(" ".join([CERTIFY.replace("0 4", "-4 4"), *flags]))[0])
    assert {0, 2} <= statuses <= {0, 1, 2, 3}


def test_a_small_file_loads_no_library_that_it_does_not_need():
    script = "import sys; from certbound.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, *CERTIFY.split()], capture_output=True, check=True).stdout
    assert b"confidence" in loaded
    assert not set(loaded.decode().split()) & {"scipy", "sympy", "pandas", "pyarrow", "matplotlib", "z3", "narwhals"}


def test_the_label_cannot_pass_a_gate_as_its_own_prediction(run):
    status, message = run(CERTIFY.replace("good", "y") + " --max-risk 1")
    assert status == 2 and "both label and prediction" in message


def test_a_report_is_not_written_under_another_formats_name(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(f"{CERTIFY} --report report.pdf".split())
    assert "end its name in .html" in capsys.readouterr().err and not Path("report.pdf").exists()
