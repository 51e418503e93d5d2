import re
import shutil
import subprocess
from fractions import Fraction
from random import Random

import pytest

import certbound as cb
from certbound.bounds.general.concentration import HOEFFDING_LEMMA, MARKOV, MCDIARMID
from certbound.bounds.general.martingales import VILLE
from certbound.formula import Expr, Undefined, exact_value, num, parse
from certbound.formula import var as real
from certbound.latex import typeset
from certbound.latex.writing.document import standalone
from certbound.latex.writing.page import Page
from certbound.latex.writing.terms import term_to_latex
from certbound.latex.writing.theorems import wording_of
from certbound.latex.writing.tidying import tidy
from certbound.logic import (
    All,
    Below,
    Bool,
    Choose,
    E,
    Fn,
    Implies,
    Joint,
    Law,
    Nat,
    Pr,
    Real,
    Set,
    Sum,
    Sup,
    Whp,
    first,
    iid,
    named,
    put,
    second,
    var,
)
from certbound.statements import Statement
from certbound.trusted.logic.axioms import AXIOMS
from tests.trusted.random_terms import Terms

Z = Set("Z")
mu, nu, X, n, c = var("mu", Law(Z)), var("nu", Law(Z)), var("X", Fn(Z, Real)), var("n", Nat), var("c", Fn(Nat, Real))
SCRIPT = '''
from certbound.bounds.general.concentration import X, Z, mu, t
from certbound.kernel import helper, theorem
from certbound.logic import *
from certbound.statements import Statement

@helper(lambda mu=Law(Z), X=Fn(Z, Real): Implies(All(lambda z=Z: Between(0, X(z), 1)), E(mu, X) <= 1))
def small(p, mu, X):
    r"""100% of \\\\input{x}."""
    return p.average(mu, lambda z: X(z) <= 1)

@theorem(Statement("mine", E(mu, X) + 1 <= t, (All(lambda z=Z: Between(0, X(z), 1)), t >= 3)))
def mine(p):
    mean = p.use(small(mu, X), note="It costs $5 & more")
    p.have(t > 0)
    return p.calc(E(mu, X) + 1).le(2, by=mean).le(t)
'''


def said(claim, *hypotheses):
    statement = claim if isinstance(claim, Statement) else Statement("test", claim, hypotheses)
    return " ".join(wording_of(statement, Page(440)).statement().split())


def test_a_random_variable_is_written_without_its_outcome():
    assert said(MARKOV).startswith(r"Let $X$ be a random variable. Suppose that $X \ge 0$")
    assert r"\mathbb{P}(X \ge t) \le \frac{\mathbb{E}[X]}{t}" in said(MARKOV)
    assert r"$a \le X \le b$" in said(HOEFFDING_LEMMA)


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        (E(mu, X) <= E(nu, X), r"\mathbb{E}_{z \sim \mu}[X(z)] \le \mathbb{E}_{z \sim \nu}[X(z)]"),
        (E(mu, lambda z: E(mu, lambda y: X(z) * X(y))) >= 0, "X(z)X(z')"),
        (All(lambda z=Z, y=Z: X(z) - X(y) <= E(mu, X)), "X(z) - X(z')"),
    ],
)
def test_an_outcome_stays_where_leaving_it_out_would_say_something_else(claim, shown):
    assert shown in said(claim)


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        (Sum(n, c) <= 1, r"\sum_{i=1}^n c_i"),
        (Sum(n, lambda i: i * c(i)) <= 1, r"\sum_{i=1}^n (i - 1)c_i"),
        (Sum(n, lambda i: c(i) / (i + 1)) <= 1, r"\sum_{i=1}^n \frac{c_i}{i}"),
        (Sum(n, lambda i: c(i + 1) - c(i)) <= c(0), r"\sum_{i=0}^{n - 1} (c_{i + 1} - c_i) \le c_0"),
        (Below(n, lambda i: Below(i, lambda j: c(j) <= c(i))), r"$i \le n$ and $j < i$"),
        (E(var("P", Law(Nat)), c) <= 1, r"\mathbb{E}_{i \sim P}[c_{i + 1}]"),
        (Choose(lambda i=Nat: c(i) > 0) <= 1, r"i \in \mathbb{N}_0 : c_{i + 1} > 0"),
        (var("g", Fn(c.sort, Real))(put(c, 0, 1)) <= c(0), r"g(c^{0 \gets 1}) \le c_0"),
        (Sup(c, lambda i: i <= n) <= 1, r"\sup_{i \le n + 1} c_i"),
    ],
)
def test_counting_from_one_keeps_the_meaning(claim, shown):
    assert shown in said(claim)


def test_a_sample_is_introduced_in_words():
    assert r"have independent terms $Z_i \sim \mu_i$" in said(MCDIARMID)
    text = said(Whp(iid(mu, n), var("delta"), lambda s: X(s(0)) <= 1), n > 0)
    assert r"be drawn independently from $\mu$" in text
    assert r"with probability at least $1 - \delta$" in text


def test_only_adaptedness_itself_is_put_in_words():
    assert r"each $M_t(s)$ depends on $s$ only through $s_1, \dots, s_t$" in said(VILLE)
    M = var("M", Fn(Nat, Fn(Nat, Z), Real))
    late = All(lambda t=Nat, i=Nat, s=Fn(Nat, Z), z=Z: Implies(t < i, M(t, put(s, i, z)).eq(M(t, s))))
    assert "only through" not in said(late)


def test_a_symbol_has_one_meaning_and_hides_no_variable():
    x = var("x")
    text = said(named("a", "a", x + 1) <= named("a", "a", x + 2))
    assert "$a = x + 1$" in text
    assert "${a}' = x + 2$" in text
    assert "where" not in said(Sum(n, lambda i: named("a", "a", c(i) ** 2)) >= 0)


def test_a_proof_has_its_lemma_its_references_and_its_authors_words_as_text(write):
    text = typeset(write(SCRIPT, "mine.py"))
    assert text.index(r"\begin{lemma}[{100\% of \textbackslash{}") < text.index(r"\begin{theorem}")
    assert r"It costs \$5 \& more. By Lemma~\ref{cb:mine:lemma-1}" in text
    assert r"\le 2 && \text{by \eqref{cb:mine:1}}" in text
    assert set(re.findall(r"ref\{(.*?)\}", text)) <= set(re.findall(r"\\label\{(.*?)\}", text))


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("1 - 2*(delta/2)", r"1 - \delta"),
        ("log(1/(delta/2))", r"\log\frac{2}{\delta}"),
        ("1 - eps*(2*b**2/3)", r"1 - \frac{2\varepsilon b^2}{3}"),
        ("a + c - a", "c"),
        ("sqrt(log(1/delta)/n)", r"\sqrt{\frac{\log(1/\delta)}{n}}"),
    ],
)
def test_what_substitution_leaves_is_tidied(formula, shown):
    assert term_to_latex(tidy(parse(formula), cancel=True)) == shown


def test_a_hypothesis_keeps_the_terms_that_it_says_exist():
    assert term_to_latex(parse("x/x + 0*log(y) + sqrt(z)**2")) == r"\frac{x}{x} + 0\log y + (\sqrt{z})^2"


def test_a_predicate_is_a_set():
    A = var("A", Fn(Z, Bool))
    text = said(All(lambda z=Z: Implies(~A(z), X(z) >= 0)))
    assert r"$A \subseteq \mathcal{Z}$" in text
    assert r"z \notin A" in text


def test_tidying_keeps_the_value():
    random, point = Random(0), {"x": Fraction(3, 7), "y": Fraction(-5, 2)}
    arities = {"add": 2, "mul": 2, "div": 2, "neg": 1, "Abs": 1}

    def formula(depth):
        if not depth or random.random() < 0.15:
            return random.choice([real("x"), real("y"), *map(num, (0, 1, 2, -1, Fraction(1, 2)))])
        op = random.choice([*arities, "add", "mul", "pow"])
        return (
            formula(depth - 1) ** 2 if op == "pow" else Expr(op, tuple(formula(depth - 1) for _ in range(arities[op])))
        )

    for whole in (formula(4) for _ in range(1500)):
        try:
            value = exact_value(whole, point)
        except Undefined:
            continue
        assert value is None or exact_value(tidy(whole, cancel=True), point) == value, whole


def test_whatever_can_be_written_can_be_typeset(tmp_path):
    terms = Terms(0)
    formulas = [terms(Bool, 3) for _ in range(40)] + list(AXIOMS.values())
    texts = [said(formula) for formula in formulas] + [said(statement) for statement in cb.bounds.library().values()]
    assert not [text for text in texts if "#" in text]
    if shutil.which("pdflatex"):
        (tmp_path / "all.tex").write_text(standalone("", texts, 440))
        command = ["pdflatex", "-interaction=nonstopmode", "all.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
        assert run.returncode == 0, re.findall("\n!.*\n.*\n.*", run.stdout)


def test_a_number_goes_to_the_claim_and_not_to_a_wider_reason(write):
    script = SCRIPT.replace("p.have(t > 0)", "two = p.have(t >= 2, by=t + t + t + t >= 12)\n    p.have(t > 0)")
    text = typeset(write(script.replace(".le(t)", ".le(t, by=two)"), "mine.py"))
    assert re.search(r"Since \$t \+ t.*\n\\begin\{equation\}.*\n  t \\ge 2\.", text)


SMALL, LARGE, LAST = var("a") <= 1, var("b") >= 2, var("d") <= 3


@pytest.mark.parametrize(
    "open_ended", [named("p", "p", SMALL | LARGE), ~All(lambda z=Z: X(z) <= 1), SMALL.eq(LARGE), ~~(SMALL | LARGE)]
)
def test_a_part_of_an_event_ends_where_it_is_shown_to(open_ended):
    assert re.search(r"\) +\\text\{ and \} +d \\le 3", said(Pr(mu, lambda y: open_ended & LAST) <= 1))


def test_a_clause_does_not_seem_to_govern_the_next():
    assert "if " not in said(Implies(SMALL, LARGE) & LAST)
    assert "with probability" not in said(Whp(mu, var("delta"), lambda z: X(z) <= 1) & LAST)


def test_a_chance_over_two_samples_names_both():
    both = Joint(iid(nu, n), lambda s: iid(mu, n))
    text = said(Whp(both, var("delta"), lambda s: Sum(n, lambda i: X(first(s)(i)) - X(second(s)(i))) <= 1))
    assert re.search(r"over \$(S, s \\sim \\mu\^n|s \\sim \\nu\^n, S)\$", text)
