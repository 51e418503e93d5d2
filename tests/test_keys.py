import re
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest

from certbound import keys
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
