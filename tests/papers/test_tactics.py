"""Each standard argument proves its step, and not the step with a slip in it."""

import pytest

WEIGHTS = r"Let $p_i > 0$, $a_i > 0$ and $\sum_{i=1}^n p_i = 1$."
ARRAYS = r"Let $u, v, w \in \mathbb{R}^d$, $A \in \mathbb{R}^{d \times d}$ and $0 < \eta < 1$."
CONTRACTION = r"Let $0 < \rho < 1$ and $b > 0$. We have \[ a_{t+1} \le \rho a_t + b. \]"


@pytest.mark.parametrize(
    ("setting", "step", "right", "wrong"),
    [
        (WEIGHTS, r"\sum_{i=1}^n p_i \log a_i \le \log \sum_{i=1}^n p_i a_i", r"\le", r"\ge"),
        (WEIGHTS, r"\min_{i \in [n]} b_i \le \sum_{i=1}^n p_i b_i", r"\min", r"\max"),
        (WEIGHTS + r" Let $\sum_{i=1}^n a_i = 1$.", r"\sum_{i=1}^n p_i \log\frac{p_i}{a_i} \ge 0", r"\ge", r"\le"),
        (
            r"We have \[ a_{t+1} \le a_t - b_t. \]",
            r"\frac1T \sum_{t=0}^{T-1} b_t \le \frac{a_0 - a_T}{T}",
            "a_0",
            "a_1",
        ),
        (r"Let $\E[X_i] = \mu$.", r"\E\Big[\frac1n \sum_{i=1}^n X_i\Big] = \mu", r"\mu", r"n \mu"),
        ("", r"\E[X^2]^2 \le \E[X^4]", "X^4", "X^3"),
        (
            r"Suppose that $\Pr[X_i > t] \le \delta$ for all $i \in [n]$.",
            r"\Pr[\max_{i \in [n]} X_i > t] \le n \delta",
            r"n \delta",
            r"\delta",
        ),
        (r"Let $t > 0$ and $\E[X^2] \le c$.", r"\Pr[X \ge t] \le c / t^2", "t^2", "t^3"),
        (r"We have \[ \Pr[|X| > t] \le \delta. \]", r"\Pr[|X| \le t] \ge 1 - \delta", r"\delta", r"\delta / 2"),
        (CONTRACTION, r"a_t \le \rho^t a_0 + \frac{b}{1 - \rho}", "1 -", "1 +"),
        (r"Let $\|g_t\|_2 \le G$.", r"\sum_{t=1}^T \frac{\|g_t\|_2^2}{\sqrt t} \le 2 G^2 \sqrt{T}", "2 G", "G"),
        ("", r"\sum_{i=1}^n a_i = \sum_{i=1}^k a_i + \sum_{i=k+1}^n a_i", "k+1", "k"),
        (ARRAYS, r"\|u - \eta A u + v\|_2 \le \|I - \eta A\|_{op} \|u\|_2 + \|v\|_2", "I -", "I +"),
        (ARRAYS, r"\|u + v\|_2^2 \le (1 + \eta) \|u\|_2^2 + (1 + 1/\eta) \|v\|_2^2", r"1/\eta", r"\eta"),
    ],
)
def test_a_standard_argument(last, setting, step, right, wrong):
    proofs = ("proved", "conditional")
    assert last(rf"{setting} Then \[ {step} \]").status in proofs
    assert last(rf"{setting} Then \[ {step.replace(right, wrong)} \]").status not in proofs


def test_an_unrolled_recursion_says_what_it_took_for_granted(last):
    step = last(CONTRACTION + r"So \[ a_t \le \rho^t a_0 + \frac{b}{1 - \rho}. \]")
    assert step.status == "conditional" and "induction" in step.rests_on
    assert "t is a whole number, at least 0" in step.conditions
    assert any("throughout" in each for each in step.conditions)
