"""Saved proofs: they are checked with no search, and no edit makes one show something false."""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from copy import deepcopy
from functools import cache
from random import Random
from types import SimpleNamespace

import pytest

import certbound as cb
from certbound import workers
from certbound.cli.main import main
from certbound.errors import CertboundError, InputError
from certbound.formula import parse_relations
from certbound.prover import Question, load_proof, saving
from certbound.prover.saving import dump_proof
from certbound.trusted import __main__ as alone
from certbound.trusted.constants.rates import RateJudgement
from certbound.trusted.documents import MOST_BYTES_OF_A_PROOF
from certbound.trusted.inequalities import rules, saved
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.status import Status
from tests.prover.generator import Claim
from tests.prover.test_soundness import objection

EDITS = 40 * int(os.environ.get("SOUNDNESS_SCALE", "1"))
# Between them, their proofs use every rule of logic and algebra.
CLAIMS = [
    Claim("cosh(x) <= exp(x**2/2)"),
    Claim("(1 + x)**30 >= (1 + x/2)**20", ("x >= 0",)),
    Claim("sin(2*x) == 2*sin(x)*cos(x)"),
    Claim("factorial(n) >= 2**(n - 1)", ("n >= 1",), ("n",)),
    Claim("x*log(x) + y >= 1", ("x + y == 2", "x > 0")),
    Claim("sin(5*x) + erf(x) > -0.3", ("x >= 0", "x <= 2")),
    Claim("log(1 + x) <= 1.001*x", ("x >= 0",)),
    Claim("x < exp(exp(-300)) - exp(-300)", ("x == 1",)),
    Claim("(not x*exp(x) >= 3) or x > 1"),
    Claim("exp(Abs(x)) >= 1 + Abs(x) + x**2/2"),
    Claim("sin(x) > 2*x/pi", ("x > 0", "x < pi/2")),
    Claim("x**31 <= y**31", ("x <= y",)),
    Claim("x**2 >= x", ("x > 0",)),
    Claim("log(x) <= x", ("x > -1",)),
    Claim("x > 5", ("x**2 < 1", "x > 2")),
    Claim("x < 1/2", ("x*exp(x) == 1",)),
]


@cache
def saved_proof(claim):
    return json.loads(dump_proof(cb.prove(claim.text, claim.assume, claim.integers, work=20_000)))


def verdict_of_forgery(document):
    """A forger would also correct the file's heading, so take whatever was shown."""
    shown = []

    def judge(*parts):
        shown.append(Judgement(*parts))
        return shown[0]

    with suppress(CertboundError):
        saved.check_proof(document, judge, RateJudgement)
    return shown[0] if shown and shown[0].proof else None


def edited(value, random, rows):
    if isinstance(value, list) and value:
        place = random.randrange(len(value))
        middle = [] if random.random() < 0.4 else [edited(value[place], random, rows)]
        return [*value[:place], *middle, *value[place + 1 :]]
    if isinstance(value, dict):
        alike = [place for place, row in enumerate(rows) if row[0] == rows[value["row"]][0]]
        return {"row": random.choice(alike)}
    if isinstance(value, str) and "0x" in value:
        return hex(int(value, 16) + random.choice([-1, 1, -2 * int(value, 16)]))
    families = [["<", "<=", ">", ">=", "==", "!="], ["exp", "log", "sin", "cos", "neg"], ["add", "mul", "div", "pow"]]
    families += [["proved", "refuted", "undefined", "vacuous"], ["and", "or"], [True, False], [-1, 0]]
    return random.choice(next((one for one in families if value in one), [None, "x", "y", 2, [], 0.5]))


def forged(document, random):
    """Rows are shared, so an edit of the claim also changes the proof to match."""
    document = deepcopy(document)
    rows = document["objects"]
    for _ in range(random.choice([1, 1, 2])):
        place = random.randrange(document["question"]["row"] + 1 if random.random() < 0.7 else len(rows))
        with suppress(IndexError):
            row = rows[place]
            field = random.choice([field for field in range(1, len(row)) if row[field] is not None])
            row[field] = edited(row[field], random, rows[:place])
    return document


def test_the_proofs_use_every_rule():
    used = {row[0] for claim in CLAIMS for row in saved_proof(claim)["objects"]}
    own = {rule.__name__ for rule in rules.Rule.__subclasses__() if rule.__module__ == rules.__name__}
    assert own | {"Boxes", "Monotone", "Induction", "Concave"} <= used


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text)
def test_no_edit_shows_something_false(claim):
    random, document, outcomes = Random(0), saved_proof(claim), Counter()
    original = verdict_of_forgery(document)
    for _ in range(EDITS):
        verdict = verdict_of_forgery(forged(document, random))
        outcomes[verdict is None] += 1
        if verdict is None or (str(verdict.question), verdict.status, verdict.point) == (
            str(original.question),
            original.status,
            original.point,
        ):
            continue
        question = verdict.question
        text = " and ".join(f"({part})" for part in question.claims)
        shown = Claim(text, tuple(map(str, question.assumptions)), tuple(question.integers))
        witness = {name: value.label for name, value in verdict.point.items()}
        assert objection(shown, verdict.status, witness, points=30) is None, saved.summary(verdict)
    assert outcomes[True] > 0


@pytest.fixture
def path(tmp_path):
    return tmp_path / "proof.json"


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["log(1 + x) <= x", "--assume", "x > -1"], "proved: log(1 + x) <= x, for x > -1"),
        (["x^2 >= x", "--assume", "2*x == 1"], "refuted: x**2 >= x, for 2*x == 1. It fails at x = 1/2"),
    ],
)
def test_each_way_to_check_shows_the_claim(words, shown, path, capsys):
    main(["prove", *words, "-o", str(path)])
    capsys.readouterr()
    assert main(["verify", str(path)]) == alone.main([str(path)]) == 0
    assert capsys.readouterr().out == 2 * f"Verified. {shown}\n"
    assert load_proof(path).status == shown.partition(":")[0]


def test_the_check_loads_nothing_untrusted(path):
    path.write_text(json.dumps(saved_proof(CLAIMS[0])))
    code = "import sys; from certbound.trusted.__main__ import main; main(); print(*sys.modules)"
    said, loaded = subprocess.check_output([sys.executable, "-c", code, path], text=True).splitlines()
    ours = {name.split(".")[1] for name in loaded.split() if name.startswith("certbound.")}
    assert (said, ours) == ("Verified. proved: cosh(x) <= exp(x**2/2)", {"trusted", "errors"})


@pytest.mark.parametrize("heading", [{"claim": "cosh(x) <= 1"}, {"status": "refuted"}, {"proof": None}])
def test_a_heading_that_the_proof_does_not_bear_out_fails(heading, path):
    path.write_text(json.dumps(saved_proof(CLAIMS[0]) | heading))
    assert main(["verify", str(path)]) == alone.main([str(path)]) == 1


def test_a_check_that_would_not_end_is_stopped(path, capsys):
    [claim] = parse_relations("Sum(Sum(Sum(sin(i*j*k), (i, 1, 2000)), (j, 1, 2000)), (k, 1, 2000)) > 0")
    forgery = SimpleNamespace(question=Question((claim,)), proof=Proof(Status.PROVED, ((claim,),)), status="proved")
    path.write_text(dump_proof(forgery))
    assert main(["verify", str(path), "--timeout", "0.3"]) == alone.main([str(path), "--timeout", "1"]) == 2
    assert capsys.readouterr().err.count("did not end within") == 2
    with pytest.raises(InputError, match="did not end within"):
        load_proof(path, timeout=0.3)


def test_the_wait_may_be_as_long_as_one_likes(path):
    path.write_text(json.dumps(saved_proof(CLAIMS[0])))
    assert alone.main([str(path), "--timeout", str(10**15)]) == 0


def test_a_huge_proof_is_neither_read_nor_written(path, capsys, monkeypatch):
    path.write_text(json.dumps(saved_proof(CLAIMS[0])) + " " * MOST_BYTES_OF_A_PROOF)
    assert main(["verify", str(path)]) == alone.main([str(path)]) == 2
    assert capsys.readouterr().err.count("larger than 16 MB") == 2
    monkeypatch.setattr(saving, "MOST_BYTES_OF_A_PROOF", 100)
    with pytest.raises(InputError, match="Prove its parts separately"):
        cb.prove("x < x + 1").save(path)


@pytest.mark.skipif(not workers.can_fork(), reason="the fault is planted in a fork")
@pytest.mark.parametrize("fault", [lambda _: bytearray(2**32), lambda _: os._exit(1)])
def test_a_check_that_runs_out_of_memory_is_refused(fault, path, capsys, monkeypatch):
    path.write_text(json.dumps(saved_proof(CLAIMS[0])))
    monkeypatch.setattr(alone, "shown_by", fault)
    assert alone.main([str(path)]) == 2
    assert "1000 MB" in capsys.readouterr().err


def test_another_format_is_named(path):
    path.write_text(json.dumps(saved_proof(CLAIMS[0]) | {"format": "certbound proof 1"}))
    with pytest.raises(InputError, match=r"^The format is 'certbound proof 1', .* Prove the claim again"):
        load_proof(path)


def doubled(rows):
    first = len(rows)
    rows.append(["Compound", "not", [{"row": next(k for k, row in enumerate(rows) if row[0] == "Relation")}]])
    rows += [["Compound", "and", [{"row": first + k}] * 2] for k in range(80)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda rows: next(row for row in rows if row[0] == "Question").__setitem__(3, "x"),
        lambda rows: rows.append(["Expr", "pi", [], "3", None]),  # it would be shown as 3
        lambda rows: rows.append(["Expr", "var", [], "x + 1", None]),
        lambda rows: rows.append(["Expr", "var", [], "not", None]),  # `not - x > 0` would be shown
        lambda rows: rows.extend(
            [["frozenset"], ["Rate", [], [], {"row": len(rows)}, ["n; x > 1"], {"row": len(rows)}]]
        ),
        lambda rows: rows.append(["Effort", "many", False, False]),
        doubled,
        lambda rows: rows.extend(
            [["Expr", "pi", [], None, None], *(["Expr", "neg", [{"row": -1}], None, None] for _ in range(500))]
        ),
    ],
)
def test_a_malformed_row_is_refused(damage, path):
    damage((document := deepcopy(saved_proof(CLAIMS[0])))["objects"])
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match="not a saved proof"):
        load_proof(path)
    assert main(["verify", str(path)]) == alone.main([str(path)]) == 2
