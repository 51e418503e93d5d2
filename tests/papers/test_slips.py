"""Each kind of slip that is flagged, beside the true step that looks most like it."""

import math

import numpy as np
import pytest

from certbound.papers.deciding.quadratics import Ball, largest

VECTORS = r"Let $u, v, g \in \mathbb{R}^d$ and $B, L > 0$. "
MATRICES = r"Let $A, B \in \mathbb{R}^{d \times d}$. "
UPDATE = VECTORS + r"Define \[ x_{t+1} := x_t - g. \] Then "
SLIPS = [
    (r"Let $p$ and $q$ be densities. Then \[ \int q(x) (p(x)/q(x))^2 dx = \int p(x)/q(x) dx \]", "It holds with"),
    (r"Let $X$ be centered and $c > 0$. Then \[ \E[e^{cX}] \le e^{c\E[X]} \]", "the other way round"),
    (r"Let $w_i > 0$. Then \[ \log\sum_{i=1}^N w_i = \sum_{i=1}^N \log w_i \]", "It takes"),
    (VECTORS + r"\[ \sup_{\|v\|_2 \le B} \langle v, g \rangle = B^2\|g\|_2 \]", "with B for B^2"),
    (r"\[ \E[(\xi - \E[\xi])^2] = \E[\xi^2] + \E[\xi]^2 \]", "with -E[ξ]^2 for"),
    (r"Let $0 < \gamma < 1$. Then \[ \frac{\gamma^2}{(1-\gamma)^3} \le \frac{1}{(1-\gamma)^2} \]", "It holds with"),
    (MATRICES + r"\[ (I - A B)^2 = I - 2AB + A^2B^2 \]", "if the matrices commute"),
    (r"\[ \|u\|_2^2 + c^2 \le \|u\|_2^2 \]", "the other way round"),
    (r"Define \[ u := \log(K/\delta). \] Then \[ K e^{-2u} = \delta \]", "It holds with"),
    (UPDATE + r"\[ \|x_{t+1}\|_2^2 = \|x_t - g\|_2^2 = \|x_t\|_2^2 - \langle g, x_t \rangle + \|g\|_2^2 \]", "2·<g"),
]
WRONG_RATES = [
    (r"\[ \frac{1}{\eta T} + \eta = O(1/T) \]", "like T^1"),
    (r"\[ \sqrt{\log(n/\delta)/n} = O(n^{-1/2}) \]", "with log n"),
    (r"\[ (n - 1)/n^{3/2} = O(1/n) \]", "like n^0.5"),
    (r"\[ 1/n + 1/\sqrt{n} = o(n^{-1/2}) \]", "does not tend to 0"),
    (r"For fixed $\lambda$, \[ 1/(\lambda\sqrt{n}) = O(1/n) \]", "like n^0.5"),
    (r"Define \[ \eta := 1/\sqrt{T}. \] Then \[ 2\eta + 1/T = O(1/T) \]", "like T^0.5"),
]
TRUE_IN_CONTEXT = [
    r"\[ \frac{1}{\eta T} + \eta = O(T^{-1/2}) \]",
    r"\[ n\sum_{i=1}^n 1/i - n\log n \lesssim n \]",
    r"Let $b \ge 1/2$. Then \[ 1 - b - \eta (1 - b)(1 + b) b \le 1 - b - \eta (1 - b) b \]",
    MATRICES + r"\[ (I - A)^2 = I - A \]",
    MATRICES + r"\[ \mathrm{tr}(A^{1/2}(A + I)B) = \mathrm{tr}(A A^{1/2} B) + \mathrm{tr}(B A^{1/2}) \]",
    r"Let $s$ be plus or minus one. Then \[ (sa + b)^2 = a^2 + 2sab + b^2 \]",
    VECTORS + r"Let $u$ be a unit vector. Then \[ \langle u, v \rangle \le \|u\|_2^2\|v\|_2 \]",
    VECTORS + r"By orthogonality, \[ \|u + v\|_2^2 = \|u - v\|_2^2 \]",
    r"\[ \int p(x - a) dx + \int q(x) dx = \int (p(x) + q(x)) dx \]",
    r"\[ \Pr(X > 1) \le \mathbb{E}[X] \]",
    VECTORS
    + r"Put $y_{t+1} = x_t - g$. Then \[ \|x_t - u\|^2 - \|y_{t+1} - u\|^2 \le \|x_t - u\|^2 - \|x_{t+1} - u\|^2 \]",
]


@pytest.mark.parametrize(("source", "suggestion"), SLIPS)
def test_a_slip_is_flagged_with_its_remedy(last, source, suggestion):
    step = last(source)
    assert step.status == "suspect"
    assert suggestion in step.suggestion


def test_a_slip_that_contradicts_a_range_does_not_hold_up_the_next_step(steps):
    source = r"The size is $n \ge 1$. We have \[ \frac{n + 2}{n + 1} = 1 + \frac1n \le 1 + \frac{2}{n + 1} \]"
    assert [step.status for step in steps(source)] == ["suspect", "conditional"]


@pytest.mark.parametrize(("source", "growth"), WRONG_RATES)
def test_a_wrong_rate_is_flagged_with_its_excess(steps, source, growth):
    step = steps(source, timeout=0.1)[-1]
    assert step.status == "suspect"
    assert growth in step.reason


@pytest.mark.parametrize("source", TRUE_IN_CONTEXT)
def test_a_step_that_its_context_may_make_true_is_not_flagged(steps, source):
    assert steps(source, timeout=2)[-1].status in ("open", "conditional")


@pytest.mark.parametrize(
    ("function", "ball", "value"),
    [
        (lambda x: 3 * x[0, 0] - 4 * x[1, 0], Ball(2, 2, False), 10),
        (lambda x: 3 * x[0, 0] - 4 * x[1, 0], Ball(1, 2, False), 8),
        (lambda x: 3 * x[0, 0] - 4 * x[1, 0], Ball(math.inf, 2, False), 14),
        (lambda x: 1 + 2 * x[0, 0] - np.vdot(x, x), None, 2),
        (lambda x: -np.vdot(x, x), Ball(2, 2, True), -4),
        (lambda x: -np.vdot(x, x), Ball(2, 2, False), 0),
        (lambda x: np.vdot(x, x), None, None),
        (lambda x: abs(x[0, 0]), Ball(2, 1, False), None),
    ],
)
def test_the_largest_value_over_vectors(function, ball, value):
    assert largest(function, 2, ball) == pytest.approx(value)
