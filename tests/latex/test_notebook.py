"""What a notebook shows: mathematics or a table, in which users' text stays text."""

import subprocess
import sys
from xml.etree import ElementTree

import certbound as cb
from certbound.bounds.general.martingales import VILLE
from certbound.formula import parse
from certbound.kernel.results import Results
from certbound.logic import Fn, Nat, Real, Sum, var

NAME = "$5 to $10 <b>"


def mathematics(thing):
    assert not hasattr(thing, "_repr_html_")  # a notebook would prefer it
    return thing._repr_latex_().replace(r"\displaystyle ", "")


def words(thing):
    page = ElementTree.fromstring(thing._repr_html_())
    assert "mathjax_ignore" in page.get("class") and page.find(".//b") is None
    return list(page.itertext())


def test_formulas_statements_and_facts_are_mathematics():
    assert mathematics(parse("a/b")) == r"$\frac{a}{b}$"
    assert r"\sum_{i=1}^n c_i" in mathematics(Sum(var("n", Nat), var("c", Fn(Nat, Real))))
    assert "with probability at least" in mathematics(cb.bounds.get("concentration/hoeffding"))
    assert "itemize" not in mathematics(VILLE)
    assert mathematics(cb.kernel.GeneralProof([var("x") > 1]).have(var("x") > 0)) == "$x > 0$"
    assert r"x \le \frac{1}{2}$" in mathematics(cb.derive.threshold("2*x <= 1", "x"))


def test_a_verdict_shows_its_counterexample_and_a_rate_its_constant():
    proved = cb.prove("x >= 1 implies sqrt(x) <= x", assume="x > 0")
    assert mathematics(proved) == r"proved: $x \ge 1$ implies $\sqrt{x} \le x$, for $x > 0$."
    assert "At $x = " in mathematics(cb.prove("x**2 >= x"))
    rate = mathematics(cb.prove("2*n + 1 == Theta(n)", large="n"))
    assert rate.startswith(r"proved: $2n + 1 = \Theta(n)$, for all large $n$.") and rate.count("whenever $n") == 2


def test_an_id_is_neither_mathematics_nor_markup():
    entry = cb.kernel.claim(NAME, "x**2 >= 0")
    escaped = r"${\$}$5 to ${\$}$10 ${\lt }$b${\gt }$"
    assert mathematics(entry).startswith(escaped) and mathematics(entry.check()).startswith(f"proved: {escaped}.")
    assert NAME in words(Results([entry.check()]))


def test_other_results_are_tables(tmp_path):
    assert NAME in words(cb.certify_losses([0, 1], loss_range=(0, 1), by=[NAME, "other"]))
    assert "holds at" in words(cb.Monitor(loss_range=(0, 1)).update([0, 1, 0]))
    assert "replay" in words(cb.falsify("mean", clock="work"))
    assert NAME in words(cb.derive.crossovers({NAME: "n", "flat": "3"}, "n", between=(1, 9)))
    (tmp_path / "a.tex").write_text(f"% certbound: accept {NAME}\n\\[ a \\le b \\]")
    paper = cb.check_paper(tmp_path / "a.tex")
    assert all(any(NAME in text for text in words(shown)) for shown in (paper, *paper.results))


def test_a_file_is_read_in_a_notebook_that_has_no_widgets(tmp_path):
    (tmp_path / "a.csv").write_text("y,p\n1,2\n2,4\n7,3\n")
    script = """
import sys, types
kernel = types.SimpleNamespace(config={"IPKernelApp": {}})
sys.modules.update(IPython=types.SimpleNamespace(get_ipython=lambda: kernel, display=None), ipywidgets=None)
import certbound
with certbound.open_table("a.csv", numbers="y") as table:
    print(len(table))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split() == ["3"]
