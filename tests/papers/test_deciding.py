"""Kinds of step that are proved, flagged or left open, and what a result says that it rests on."""

import pytest

VECTORS = r"Let $u, v, w \in \mathbb{R}^d$ and $A \in \mathbb{R}^{d \times d}$. "
UPDATE = r"Let $x_t, g_t \in \mathbb{R}^d$, $\eta > 0$ and $x_{t+1} = x_t - \eta g_t$. "


@pytest.mark.parametrize(
    ("source", "assumed"),
    [
        (r"\[ \Big|\sum_{i=1}^n a_i\Big| \le \sum_{i=1}^n |a_i| \]", []),
        (r"\[ \exp(\E[X]) \le \E[\exp(X)] \]", ["each expectation, sum and integral converges absolutely"]),
        (VECTORS + r"\[ \|u + v\|_2 \le \|u\|_2 + \|v\|_2 \]", ["the definition of a norm"]),
        (VECTORS + r"\[ \|Au\|_2 \le \|A\|_{op} \|u\|_2 \]", ["the definition of the operator norm"]),
    ],
)
def test_a_proof_lists_what_the_kernel_did_not_derive(last, source, assumed):
    step = last(source)
    assert step.status == "proved"
    assert [each.removesuffix(" (assumed)") for each in step.rests_on if each.endswith("(assumed)")] == assumed


@pytest.mark.parametrize(
    ("source", "condition"),
    [
        (UPDATE + r"Then \[ \|x_t - x_{t-1}\|_2 = \eta \|g_{t-1}\|_2. \]", None),
        (r"Let $\sum_{i=1}^n p_i = 1$. Then \[ \sum_{i=1}^n p_i (z_i + c) = c + \sum_{i=1}^n p_i z_i. \]", None),
        (r"\[ \sum_{i=1}^n p_i \log\frac{q_i}{p_i} \le \sum_{i=1}^n (q_i - p_i) \]", "p_i > 0 for each i"),
        (r"\[ \sup_z (a(z) + b(z)) \le \sup_z a(z) + \sup_{z'} b(z') \]", "z ranges over the values of z′"),
        (r"\[ \E_{\sigma_1, \sigma_2}[|\sigma_1|] \le \sqrt{\E_{\sigma}[\sigma_1^2]} \]", "whatever their subscripts"),
        (VECTORS + r"Let $0 < a < 1$. Then \[ (1 - a)^n \|u - v\|_2^2 \le e^{-an} \|u - v\|_2^2. \]", None),
    ],
)
def test_kinds_of_step_that_are_proved(last, source, condition):
    step = last(source)
    assert step.status in ("proved", "conditional")
    assert condition is None or any(condition in each for each in step.conditions)


@pytest.mark.parametrize(
    "source",
    [
        r"\[ \E_{X \sim P}[f(X)] = \E_{X \sim Q}[f(X)] \]",
        r"\[ \E_{X}[f(X, Y)] = \E_{Y}[f(X, Y)] \]",
        r"\[ \sum_{i=1}^n a_i = \sum_{i=1}^m a_i \]",
        r"\[ \sum_i a_i = \sum_{i \in S} a_i \]",
        r"\[ \sum_{i=1}^{n/2} a_i + \sum_{i=1}^{(n+1)/2} b_i \le c \]",
        r"Suppose that $\E[X \mid Y] = Y$. Then \[ \E[\E[X \mid Y]] = Y. \]",
        r"\[ \E[e^{\lambda (Z_i - Z_{i-1})}] \le e^{\lambda^2 / 8} \]",
        r"\[ \eta_t \ge 0 \]",
        r"\[ \E[W^2] = \E[W] \]",
        r"\[ \min_{u \in C} \max_{y \in D} \phi(u, y) = \max_{y \in D} \min_{u \in C} \phi(u, y) \]",
        r"\[ \sqrt{\frac dn} + \frac dn \le 2\sqrt{\frac dn} \]",
        UPDATE + r"Let $a, b > 0$. Then \[ (1 - a/b) \|x_t\|_2^2 \le (1 - a/b)^t \|x_1\|_2^2. \]",
    ],
)
def test_a_step_that_may_hold_for_a_reason_from_elsewhere_stays_open(last, source):
    assert last(source).status == "open"


@pytest.mark.parametrize(
    "source",
    [
        r"Let $C, \lambda > 0$. Then \[ \frac{C}{\lambda} + \frac{\lambda}{8n} \ge \sqrt{\frac{C}{n}}. \]",
        VECTORS + r"\[ \|u + v + w\|_2^2 \le 2\|u\|_2^2 + 2\|v\|_2^2 + 2\|w\|_2^2 \]",
        r"\[ \frac{1}{\sqrt n} + \frac{d}{n \varepsilon} = O(1/n) \]",
    ],
)
def test_kinds_of_slip_that_are_flagged(last, source):
    assert last(source).status == "suspect"


def test_a_condition_that_the_ranges_give_is_not_listed(last):
    step = last(r"Let $0 < \rho < 1$. Then \[ \sum_{j=0}^{n-1} \rho^j = \frac{1 - \rho^n}{1 - \rho}. \]")
    assert step.status in ("proved", "conditional") and not any("ρ" in each for each in step.conditions)
