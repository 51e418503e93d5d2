import re
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import certbound as cb
from certbound import keys
from certbound.cli.main import main
from certbound.keys import key_of

TEXTS = ["", "?", "None", "none", "NA", "#N/A", "1", "1.0", "01", "1.10", "1e+00", "1e5", "TRUE", " a", "a b", "3f2a"]


@pytest.mark.parametrize(
    "value", [1, 1.0, True, np.True_, np.float32(1), Decimal("1.00"), " 1", "1.0", "1e+00", "TRUE"]
)
def test_every_spelling_of_one_is_the_same_key(value):
    assert key_of(value) == "1"


@pytest.mark.parametrize("text", ["01", "1.10", "1e5", "none", "-", "1.5e-01", str(2**60 + 1)])
def test_codes_stay_as_written(text):
    assert key_of(text) == text


@pytest.mark.parametrize("value", [None, np.nan, np.inf, pd.NA, pd.NaT, "", " ", "?", "None", "NA", "nan", "NULL"])
def test_missing_values_have_no_key(value):
    assert key_of(value) is None


@pytest.mark.parametrize("pattern", [keys.MISSING, keys.WHOLE_NUMBER, keys.TRUTH, keys.PLAIN])
def test_the_patterns_mean_the_same_to_duckdb(pattern):
    found = duckdb.execute("select regexp_full_match(unnest(?), ?)", [TEXTS, pattern]).fetchall()
    assert found == [(bool(re.fullmatch(pattern, text)),) for text in TEXTS]


@pytest.mark.parametrize("engine", [dict, pd.DataFrame, pl.LazyFrame, lambda own: duckdb.from_df(pd.DataFrame(own))])
def test_a_text_can_be_declared_real(engine):
    def certified(*regions):
        table = engine({"loss": [0.0, 1.0] * 20, "region": [*regions] * 20})
        return cb.certify_losses("loss", by="region", loss_range=(0, 1), data=table)

    with cb.not_missing("NA"):
        assert {name: own.estimate for name, own in certified("EU", "NA").groups.items()} == {"EU": 0, "NA": 1}
        for other in (None, "", "n/a"):
            with pytest.raises(cb.InputError, match="missing"):
                certified("NA", other)
    with pytest.raises(cb.InputError, match="not_missing"):
        certified("EU", "NA")


@pytest.mark.parametrize("name", ["", " ", None, ["NA"]])
def test_only_a_text_can_be_declared_real(name):
    with pytest.raises(cb.InputError, match="Only a text"), cb.not_missing(name):
        pass


def test_a_float_is_missing_whatever_is_declared(tmp_path):
    duckdb.sql("SELECT unnest([1, 'nan'::DOUBLE]) AS site").to_parquet(str(file := tmp_path / "sites.parquet"))
    with cb.not_missing("nan"), pytest.raises(cb.InputError, match="row 2"), cb.open_table(file, names="site") as rows:
        rows.fetchall()


def test_commands_take_real_names(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("y,p,region\n" + "None,None,NA\nMild,Mild,EU\nNone,None,EU\nMild,None,NA\n" * 30)
    Path("r.toml").write_text(
        'data = "a.csv"\nnot_missing = ["NA", "None"]\n[[requirement]]\nlabel = "y"\nprediction = "p"\n'
        'metric = "recall"\npositive = "None"\nby = "region"\nmin_score = 0.8\n'
    )
    certify = "certify a.csv --label y --prediction p --metric accuracy --by region -o c.json --not-missing None"
    assert main(certify.split()) == 2
    assert "--not-missing 'NA'" in capsys.readouterr().err
    assert main([*certify.split(), "--not-missing", "NA"]) == 0
    assert {name: own.estimate for name, own in cb.verify("c.json").groups.items()} == {"EU": 1, "NA": 0.5}
    assert main(["gate", "r.toml", "-o", "r.json"]) == 0
    assert main(["verify", "r.json", "--data", "a.csv", "--not-missing", "NA", "--not-missing", "None"]) == 0
