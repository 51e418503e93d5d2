import json
import os
import re
import shutil
import subprocess

import pytest

import certbound as cb
from certbound.cli.main import main
from certbound.formula import add, num, sqrt, var
from certbound.latex import typeset
from certbound.latex.writing.notation import notation, polisher
from certbound.latex.writing.page import Page
from certbound.latex.writing.prose import escape
from certbound.latex.writing.terms import term_to_latex
from certbound.latex.writing.widths import width
from certbound.statements import named

HOSTILE = r"50% of $x_1$ & #2 \input{secret} ~^^M ] Hölder δ ≤ 中"
SCRIPT = f"""
from certbound.formula import as_relations, parse
from certbound.kernel import Constant, derived_claim
from certbound.statements import Statement

def constants():
    return [
        Constant("c_1", "c_1", parse("2*b/FACTOR"), "up", {HOSTILE!r}),
        Constant("low", "l", parse("sqrt(2)*pi/b"), "down"),
        Constant("minus", "m", parse("-b/3"), "up"),
        Constant("signless", "s", parse("x/3"), "up"),
        Constant("tiny", "t", parse("exp(-30)"), "up"),
    ]

(claim,) = as_relations("b/2 <= 2*b/FACTOR")
statement = Statement("mine", claim, as_relations("b > 0"), title={HOSTILE!r})
derived_claim("mine", lambda: statement, constants=constants)
"""


@pytest.fixture
def script(write):
    return lambda factor=3: str(write(SCRIPT.replace("FACTOR", str(factor)), "mine.py"))


@pytest.fixture
def certificate(tmp_path):
    path = tmp_path / "my_model.json"
    cb.certify_losses([0.1, 0.2, 0.4] * 20, loss_range=(0, 1)).save(path)
    return path


def macros(text):
    return dict(re.findall(r"\\newcommand\{\\cb(\w+)\}\{\\ensuremath\{(.*)\}\}", text))


def test_the_notes_constants():
    found = macros(typeset("complexity-regularization/epsilon-range"))
    assert found == {"EpsilonMax": r"\frac{6}{19b^2}", "EpsilonMaxDecimal": r"\frac{0.3157}{b^2}"}


def test_decimals_round_the_safe_way_or_not_at_all(script):
    decimals = {name: value for name, value in macros(typeset(script(), digits=3)).items() if "Decimal" in name}
    assert decimals == {
        "COneDecimal": "0.667b",
        "LowDecimal": r"\frac{4.44}{b}",
        "MinusDecimal": "-0.333b",
        "TinyDecimal": r"9.36 \cdot 10^{-14}",
    }


def test_check_fails_once_the_file_is_stale(script, tmp_path):
    output = tmp_path / "constants.tex"
    options = ["-o", str(output)]
    assert main(["latex", script(), *options, "--check"]) == 1
    assert main(["latex", script(), *options]) == 0
    assert main(["latex", script(), *options, "--check"]) == 0
    written = output.read_text()
    assert main(["latex", script(4), *options, "--check"]) == 1
    assert output.read_text() == written


def test_a_false_result_writes_nothing(script, tmp_path, capsys):
    assert main(["latex", script(5), "-o", str(tmp_path / "constants.tex")]) == 1
    assert "mine is refuted" in capsys.readouterr().err
    assert not (tmp_path / "constants.tex").exists()


def test_a_paper_is_not_overwritten(script, write):
    paper = write(r"\begin{document} Years of work. \end{document}")
    assert main(["latex", script(), "-o", str(paper)]) == 2
    assert "Years" in paper.read_text()


def test_a_theorem_has_its_hypotheses_and_its_proof_defines_its_own_terms():
    statement, _, proof = typeset("complexity-regularization/proposition-2").partition(r"\begin{proof}")
    assert r"$-b/2 \le Y \le b/2$" in statement
    assert r"\operatorname{var}(U) \le 5b^2\mathcal{E}(f)" in statement
    assert "$T_2 = d^2$" in proof
    assert len([line for line in proof.splitlines() if "&" in line]) >= 4


def test_a_refuted_claim_is_not_set_as_a_theorem():
    text = typeset("complexity-regularization/alpha-as-printed")
    assert "False claim" in text
    assert r"\begin{theorem}" not in text


def test_a_failed_proof_puts_no_path_in_the_paper():
    text = typeset("regression/theorem-1.6-as-printed")
    assert "Claim not derived" in text
    assert ".py" not in text


def test_formulas_are_tidied_and_no_symbol_has_two_meanings():
    x, y = var("x"), var("y")
    relation = named("u", "U", 1 * x) - -(1 / (x / y)) <= named("u", "U", y) * abs(num(2))
    polished = polisher([relation])(relation)
    assert term_to_latex(polished) == r"U + \frac{y}{x} \le 2{U}'"
    assert sorted(map(term_to_latex, notation([polished]))) == ["U = x", "{U}' = y"]


def test_a_certificate_keeps_its_premises_and_its_safe_rounding(certificate):
    saved = cb.verify(certificate)
    assert all(escape(premise) in typeset(certificate) for premise in saved.premises)
    name, rows, _, confidence, bound = typeset(certificate, ["row"]).splitlines()[-1].removesuffix(r" \\").split(" & ")
    assert (name, rows, confidence) == (r"my\_model", "60", r"95\%")
    assert 0 <= float(bound) - saved.bound < 1e-3


def test_an_edited_certificate_is_refused(certificate):
    certificate.write_text(json.dumps(json.loads(certificate.read_text()) | {"bound": 0.25}))
    assert main(["latex", str(certificate)]) == 2


def test_text_stays_text():
    assert escape(HOSTILE) == (
        r"50\% of \$x\_1\$ \& \#2 \textbackslash{}input\{secret\} \~{}\^{}\^{}M {]} "
        r"H\"{o}lder $\delta$ $\le$ {[}U+4E2D{]}"
    )


def test_a_long_formula_is_broken_and_still_reads_the_same(claims):
    terms = add(*(var(name) ** 2 / (i + 2) for i, name in enumerate("abcfghkmnpqrstuvwxyz" * 2)))
    display = Page(200).display(sqrt(terms) <= terms * 2 + 1)
    assert max(map(width, display.splitlines()[2:-1])) <= 200
    (claim,) = claims(f"% certbound: check{display}")
    values = {name: ord(name) for name in terms.free}
    assert cb.formula.exact_value(claim.relation.right, values) == 2 * cb.formula.exact_value(terms, values) + 1
    assert claim.relation.left.args[0] is terms


@pytest.mark.skipif(not shutil.which("pdflatex") and not os.environ.get("CI"), reason="needs TeX")
@pytest.mark.parametrize(
    "ids", [["complexity-regularization/theorem-1", "martingales/ville"], pytest.param([], marks=pytest.mark.library)]
)
def test_the_document_of_bundled_proofs_compiles_cleanly(tmp_path, script, certificate, ids):
    ids = ids or sorted({entry.id.partition("/")[0] for entry in cb.kernel.load()})
    (tmp_path / "all.tex").write_text(typeset([*ids, script(), certificate], standalone=True))
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-2000:]
    assert not re.findall("Overfull.*|Missing character.*", (tmp_path / "all.log").read_text("latin-1"))


def test_a_certificate_is_typeset_without_saving_it(tmp_path):
    certificate = cb.certify_losses([0, 1, 0, 0], loss_range=(0, 1))
    certificate.save(tmp_path / "Model 1.json")
    assert typeset(certificate) == typeset(tmp_path / "Model 1.json")
    assert typeset([certificate], "row") == typeset([tmp_path / "Model 1.json"], ["row"])
    with pytest.raises(cb.InputError, match="float cannot be typeset"):
        typeset(certificate.bound)


def test_results_in_no_folder_have_a_heading_of_their_own(write):
    script = write('from certbound.kernel import claim\nclaim("square", "x**2 >= 0")', "square.py")
    text = typeset(script, standalone=True)
    assert text.index(r"\section*{Results}") < text.index(r"\begin{theorem}")


def test_the_default_output_has_every_bundled_constant():
    assert typeset() == typeset([entry.id for entry in cb.kernel.load() if entry.constants])


def test_a_released_proof_cites_its_earlier_lines_and_shows_no_code():
    proof = typeset("complexity-regularization/theorem-1").partition(r"\begin{proof}")[2]
    assert r"\eqref{cb:complexity-regularization/theorem-1:1}" in proof
    assert r"the definition of $\widehat{f}_n$" in proof
    assert not re.search(r"argmin\(|Mean\(|steps above", proof)
