"""Steps of a paper that has no directives."""

import re
from collections import Counter
from pathlib import Path

import pytest

from certbound.papers.paper import check_paper

LABELLED = Path(__file__).with_name("labelled.tex")
PROOFS = ("proved", "conditional")
VECTORS = r"Let $u, v \in \mathbb{R}^d$ and $A, B \in \mathbb{R}^{d \times d}$. "


def test_a_labelled_paper():
    lines = LABELLED.read_text().splitlines()
    found = Counter()
    for step in check_paper(LABELLED, cache=False).results:
        label = re.search(r"% (\w+)$", lines[step.place.line - 1])[1]
        kind = "provable" if label in ("algebra", "standard", "context", "asymptotic") else label
        found[kind, str(step.status)] += 1
    assert found["slip", "suspect"] == 11
    assert sum(found["provable", status] for status in PROOFS) >= 38
    assert {kind for kind, status in found if status == "suspect"} == {"slip"}
    assert {kind for kind, status in found if status == "proved"} == {"provable"}
    assert {kind for kind, status in found if status == "conditional"} == {"provable", "prose"}


def test_an_open_step_needs_only_what_does_not_cancel(last):
    step = last(r"\[ L(\hat h) + \hat L(\hat h) \le L(\hat h) + \hat L(h^*) \]")
    assert (step.status, step.needs) == ("open", "L̂(ĥ) ≤ L̂(h*)")


def test_a_convention_is_listed_as_a_condition(last):
    assert last(r"\[ \frac{1}{2n} \le \frac1n \]").conditions in (("n ≥ 1",), ("n > 0",))
    step = last("Let $n \\ge 1$.\n" + r"Then \[ \frac{1}{2n} \le \frac1n \]")
    assert (step.status, [(use.place.line, use.text) for use in step.uses]) == ("proved", [(1, "n ≥ 1")])


@pytest.mark.parametrize(
    ("source", "condition"),
    [
        (r"We have \[ f(a) \le g(a). \] Hence \[ f(a) + 1 \le g(a) + 1. \]", "f(a) ≤ g(a) (line 1)"),
        (r"Taking logarithms, \[ f(a) \le g(a). \] Hence \[ 2 f(a) \le 2 g(a). \]", "f(a) ≤ g(a) (line 1)"),
        (r"Suppose that $x_i \ge 0$. Then \[ \sum_{i=1}^n x_i \ge 0. \]", "x_i ≥ 0 throughout (line 1)"),
        (r"Suppose that $f(x) = x$. Then \[ f(y) + 1 = y + 1. \]", "f(x) = x throughout (line 1)"),
        (r"\[ w^t \cdot w^t = w^{2t} \]", "the superscripts of w are powers"),
        (r"\[ (A + B)^2 = A^2 + 2AB + B^2 \]", "A and B are numbers"),
        (r"\[ \E[c X] = c \E[X] \]", "c is not random"),
        (VECTORS + r"\[ \langle u, v \rangle \le \|u\| \|v\| \]", "‖·‖ is the norm of the inner product"),
    ],
)
def test_what_is_not_given_is_never_taken_for_granted(last, source, condition):
    step = last(source)
    assert step.status == "conditional" and condition in step.conditions


@pytest.mark.parametrize(
    "source",
    [
        r"\begin{lemma} Let $y > 1$. \end{lemma} \begin{proof} Clear. \end{proof} \[ y^2 > y \]",
        r"\begin{lemma} We have \[ f(y) \le 1. \] \end{lemma} \begin{proof} So \[ f(y) \le 2. \] \end{proof}",
        r"If $y > 1$, we stop. Now \[ y^2 > y. \]",
        r"Let $y > 1$. We have \[ y < 0. \] Hence \[ y^2 < 0. \]",
        r"Let $X, Y$ be random variables. \[ \E[XY] = \E[X] \E[Y] \]",
        r"We have \[ X \overset{d}{=} Y. \] So \[ X - Y = 0. \]",
        r"\[ \sup_{f \in F} |\E_P f - \E_Q f| \le 0 \]",
        r"\[ \sup_{u \in F} (\E[u^2] - \E[u]^2) \le 0 \]",
        r"\[ \sup_{g \in G} \E[g X] = \sup_{g \in G} \E[g] \E[X] \]",
        r"Let $|r| < 1$. Now suppose that $r > 1$. Then \[ r \le 0 \]",
        r"\[ \frac{d^2}{n} = O\left(\frac{d}{n}\right) \]",
        r"\[ \frac{\|w\|_2}{\sqrt n} = O(1) \]",
        VECTORS + r"\[ u^\top A B v = u^\top B A v \]",
    ],
)
def test_what_does_not_follow_is_not_proved(last, source):
    assert last(source).status not in PROOFS


@pytest.mark.parametrize(
    "source",
    [
        r"By independence, \[ \mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y). \]",
        r"It is not true that \[ (a + b)^2 = a^2 + b^2. \]",
        r"Let $y \in \{-1, 1\}$. Then \[ (1 - y z)^2 = (y - z)^2. \]",
        r"\[ \frac{52!}{(13!)^4} = 5.36 \times 10^{28} \]",
        r"We solve \[ x^2 + 1 = 3x. \]",
        r"\[ \Pr(|X + X^2| \ge \epsilon) \le e^{-\epsilon^2/2} \]",
        r"\[ \E \sup_{f \in F} \sum_i \sigma_i f(z_i) = \E \sup_{f \in F} \sum_i -\sigma_i f(z_i) \]",
        r"For the best step size, \[ \frac{R^2}{2\eta} + \frac{\eta G^2}{2} \le RG. \]",
        r"As $u$ is the best point, \[ f(u) - \min_{w \in W} f(w) = f(u) - f(u). \]",
        r"\[ 2\epsilon + \epsilon^2 \le 3\epsilon \]",
    ],
)
def test_a_step_that_words_may_rescue_is_not_flagged(last, source):
    assert last(source).status != "suspect"


@pytest.mark.parametrize(
    "display",
    [
        r"\sup_{\|u\|_1 \le 2} u^\top \frac13 v = \frac23 \|v\|_\infty",
        r"\sum_{t=1}^T (\|w_t\|_2^2 - \|w_{t+1}\|_2^2) \le \|w_1\|_2^2",
        r"a + O(1/n) + a = 2a + O(1/n)",
        r"|f(\hat h)| + |f(h^*)| \le 2 \sup_{h \in H} |f(h)|",
        r"\frac{\log n}{n} = o(1)",
        r"g^\top(u - v) + h^T(u + v) = \langle g, u - v \rangle + \langle h, u + v \rangle",
        r"\sum_{j < s} a_j + \sum_{s \le j < n} a_j = \sum_{s \le j < n} a_j + \sum_{j < s} a_j",
        r"\Pr(\bigcup_{i=1}^n F_i) \le \sum_{i=1}^n \Pr(F_i)",
        r"\Pr(\max_{i \le n} X_i > t) \le \sum_{i=1}^n \Pr(X_i > t)",
        r"|\mathbf{E} X| \le \mathbf{E} |X|",
    ],
)
def test_standard_steps(last, display):
    assert last(rf"{VECTORS} \[ {display} \]").status in PROOFS


def test_a_suspect_step_has_a_witness_and_an_edit(last):
    step = last(r"\[ (a - b)^2 = a^2 + 2ab + b^2 \]")
    a, b = (float(step.witness[name]) for name in "ab")
    assert step.status == "suspect" and (a - b) ** 2 != (a + b) ** 2
    assert step.suggestion == "It holds with -2·a·b for 2·a·b."


@pytest.mark.parametrize(("words", "status"), [("(triangle inequality)", "suspect"), ("(if aligned)", "open")])
def test_a_reason_does_not_hide_a_slip_but_a_qualification_does(last, words, status):
    assert last(rf"\[ |a| + |b| \le |a + b| \quad \text{{{words}}} \]").status == status


def test_a_reference_brings_a_fact_from_another_section(last):
    source = r"\section{A} We have \begin{equation}\label{e} f(a) \le 1. \end{equation} \section{B} "
    assert last(source + r"\[ f(a) \le 2 \]").status == "open"
    assert last(source + r"By \eqref{e}, \[ f(a) \le 2. \]").status == "conditional"


def test_a_step_is_accepted_only_with_a_reason(steps):
    (step,) = steps("% certbound: accept a and b are orthogonal\n" + r"\[ (a + b)^2 = a^2 + b^2 \]")
    assert (step.status, step.reason) == ("accepted", "a and b are orthogonal (it was suspect)")
    with pytest.raises(ValueError, match="needs a reason"):
        steps("% certbound: accept\n\\[ a = b \\]")


def test_a_hint_reaches_the_prover(steps):
    display = "\n" + r"\[ e^x \ge 1 + x + \frac{x^2}{2} \]"
    assert steps("% certbound: assume x > 0; split x < 1" + display)[0].status == "proved"
    assert "y" in steps("% certbound: assume x > 0; lemma y > 1" + display)[0].reason
