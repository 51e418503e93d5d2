"""`certbound check` on a user's files."""

import json

import pytest

from certbound.cli.main import main

SCRIPT = """\
from certbound.kernel import claim, theorem
from certbound.statements import E, Statement, Var, Y

print("not a result")
square = claim("square", "u**2 <= u", assume=["0 <= u <= 1"])


@theorem(Statement("variance", Var(Y) <= 1 / 4, (Y >= 0, Y <= 1)))
def variance(p):
    return p.calc(Var(Y)).le(E(Y) - E(Y) ** 2, by=p.use(square, u=Y)).le(1 / 4)
"""


@pytest.fixture
def run(tmp_path, capsys):
    def run(source, *options, encoding="utf-8"):
        path = tmp_path / "my_proof.py"
        path.write_text(source, encoding=encoding)
        status = main(["check", str(path), *options])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lists_the_results_in_source_order(run, encoding):
    status, out, _ = run(SCRIPT, "--json", encoding=encoding)
    assert status == 0
    found = [(result["id"], result["status"], result["rests_on"]) for result in json.loads(out)["results"]]
    assert found == [("square", "proved", []), ("variance", "proved", [])]


def test_verbose_shows_the_steps(run):
    _, out, _ = run(SCRIPT, "--verbose", "--only", "variance")
    assert "my_proof.py:10: E(Y) - E(Y)**2 <= 1/4" in out
    assert "square" not in out


def test_a_wrong_step_shows_its_line_and_a_counterexample(run):
    status, out, _ = run(SCRIPT.replace(".le(1 / 4)", ".le(1 / 5)"))
    assert status == 1
    assert "not-derived  variance  (expected proved)" in out
    assert (
        "my_proof.py:10: The step E(Y) - E(Y)**2 <= 1/5 does not follow. Its premises hold and it fails at E(Y) = "
        in out
    )


def test_a_false_statement_is_refuted(run):
    status, out, _ = run(SCRIPT.replace("1 / 4", "1 / 5"), "--json")
    assert (status, json.loads(out)["results"][1]["status"]) == (1, "refuted")


def test_the_exit_status_follows_the_declared_status(run):
    header = "from certbound.kernel import claim\n"
    assert run(header + 'claim("false", "x > 0", expect="refuted")')[0] == 0
    assert run(header + 'claim("false", "x > 0")')[0] == 1
    assert run(header + 'claim("true", "x**2 >= 0", expect="refuted")')[0] == 1


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "declares no result"),
        ("def broken(:", "my_proof.py:1: this is not Python"),
        ("\nraise SystemExit(0)", "my_proof.py:2: SystemExit"),
        (SCRIPT.replace("return p.calc", "raise SystemExit(0)\n    return p.calc"), "my_proof.py:10: SystemExit"),
        (SCRIPT.replace("p.calc", "q.calc"), "my_proof.py:10: NameError"),
        (SCRIPT.replace("(Y >= 0, Y <= 1)", "(0 <= Y <= 1,)"), "my_proof.py:8: Y >= 0 has no truth value"),
        (SCRIPT.replace('"variance"', '"square"'), "Two results have the id 'square'"),
        (SCRIPT.replace("assume=", 'expect="true", assume='), "not a status"),
    ],
)
def test_a_broken_file_is_bad_input(run, source, message):
    status, out, err = run(source)
    assert (status, out) == (2, "")
    assert message in err


def test_a_missing_file_or_id_is_bad_input(capsys):
    assert main(["check", "missing.py"]) == main(["check", "--only", "missing"]) == 2
    assert "does not exist" in capsys.readouterr().err


@pytest.mark.parametrize("id", ["regression/theorem-1.5", "martingales/azuma"])
def test_a_bundled_result_is_checked_by_its_id(capsys, id):
    assert main(["check", id]) == 0
    assert capsys.readouterr().out.startswith(f"proved       {id}\n1 proved")


def test_a_paper_goes_to_the_reader(tmp_path, capsys):
    paper = tmp_path / "paper.tex"
    paper.write_text("% certbound: assume x > 0\n\\[ x \\le 2x \\le x^2 \\]\n")
    assert main(["check", str(paper), "--json"]) == 1
    assert [result["status"] for result in json.loads(capsys.readouterr().out)["results"]] == ["proved", "refuted"]
