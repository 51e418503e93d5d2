"""Displays that a careless reader gives a verdict on something other than what was written."""

import pytest

from certbound.papers.paper import check_paper
from certbound.papers.results import FLAGS

# name: (text before the display, directive, display)
FALSE = {
    "label read as a definition": ("", "check", r"|a+b| \overset{\triangle}{\le} |a| - |b| \le |a|"),
    "formula redefined": ("", "assume x > 0", r"x + 1 \le \sqrt{x} \overset{\text{def}}{=} x + 2"),
    "conclusion assumed": ("", "check", r"x^3 \le x \text{ for } x \ge 0, \text{ hence } x^2 \le 1"),
    "next row's quantifier": (
        "",
        "check",
        r"\begin{aligned} e^x &\le 1 + x + x^2 \\ "
        r"\forall x \in (0,1): \quad x^2 &\ge 0 \end{aligned}",
    ),
    "cube root": ("", "check", r"x^3 \ge 0 \quad \text{for } \sqrt[3]{x} < 1"),
    "bound pi": ("", "check", r"\pi^2 \ge \pi \quad \text{for all } \pi \ge 0"),
    "Ito integral": ("", "assume T > 0", r"\int_0^T \sigma \, dW_t = \sigma T"),
    "iterates": (r"Let $x^t$ be the iterates.", "check", r"(x^0 - x^\star)^2 = (1 - x^\star)^2"),
    "matrices": (r"Let $A, B \in \mathbb{R}^{d \times d}$.", "check", r"(A + B)^2 = A^2 + 2AB + B^2"),
}
TRUE = {
    "named at the end": ("", r"assume n \ge 1; b > 0", r"\frac{b}{n+1} \le \frac{b}{n} \triangleq \epsilon"),
    "angle brackets": ("", "check", r"2\left< x \right> - 1 \le 2\left< x \right>"),
    "subscripted exponent": ("", "assume x > 1; a_1 > 0; y = x**a_1", "y > 1"),
    "listed set": ("", r"assume n \in \{1,2,4,\dots\}", r"(n-3)^2 \ge 1"),
    "shared ends": ("", r"assume a, b \le c, d", r"a \le d"),
    "remark in brackets": ("", "integer n", r"(-1)^n = 1 \quad (n \text{ even})"),
    "remark in words": ("", "check", r"x \le x^2 \quad \text{as long as } x \ge 1"),
    "limit over the sign": ("", "assume x > 0", r"\frac{\sin x}{x} \overset{x \to 0}{=} 1"),
    "positive part": ("", "assume x > 0", r"\log(x)_+ \ge 0"),
    "identity matrix": (r"Let $A \in \mathbb{R}^{d \times d}$.", "check", r"x - \eta A x = (I - \eta A) x"),
    "Jensen": ("", r"term \mathbb{E}[X], \mathbb{E}[X^2]", r"(\mathbb{E}[X])^2 \le \mathbb{E}[X^2]"),
    "triangle": ("", r"term \|u\|, \|v\|, \|u+v\|", r"\|u+v\| \le \|u\| + \|v\|"),
}


def marked(before, directive, display):
    return f"{before}\n% certbound: {directive}\n\\[ {display} \\]\n"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_display_does_not_pass(steps, name):
    assert {step.status for step in steps(marked(*FALSE[name]), timeout=1)} - {"proved", "definition"}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_display_is_not_flagged(steps, name):
    assert {step.status for step in steps(marked(*TRUE[name]), timeout=1)}.isdisjoint(FLAGS)


def test_a_limit_does_not_hide_a_false_step(steps):
    assert steps(marked("", r"assume n \ge 1", r"\frac{3}{n} \le \frac{2}{n} \to 0"))[0].status == "refuted"


def test_an_unclosed_comment_does_not_swallow_a_directive(write):
    display = "<!-- certbound: assume x > 0 -->\n$$x {} 0$$\n\n"
    source = display.format(">") + "Write a <!-- b.\n\n" + display.format("<")
    assert not check_paper(write(source, "notes.md")).is_settled
