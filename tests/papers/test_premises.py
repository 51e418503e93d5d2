"""A proof takes no fact beyond its reach, and no premise that the paper denies."""

import pytest

UNFOUNDED = {
    "a range around 0": r"Let $|\rho| \le 1$. \[ \rho^3 \le \rho^2 + \rho \]",
    "a random constant": r"Let $c$ be a random variable. \[ \sqrt{c^2} = c \]",
    "a range wider than the usual": r"Let $0 < \delta < 5$. \[ \delta^2 \le \delta \]",
    "a range that holds 0": r"Let $\eta \ge 0$. \[ \eta^2 + \eta > 0 \]",
    "ranges that exclude the usual": r"Let $\alpha + \beta \le 0$. \[ \alpha \beta > 0 \]",
    "conditions that leave one value": r"\[ \sqrt{1 - n} + n = 1 \]",
    "a negative letter": r"Let $\eta$ be negative. \[ \eta^3 + \eta > 0 \]",
    "a function of a function of a variate": r"Define $y = X + 1$ and $u = 2y$. \[ \E[u f(X)] = u \E[f(X)] \]",
    "random iterates": r"Let $\xi_t$ be random. Define $w_{t+1} = w_t - \xi_t$. \[ \E[w_t \xi_t] = w_t \E[\xi_t] \]",
    "a law in words": r"Let $a$ be Gaussian. \[ \E[a X] = a \E[X] \]",
    "a definition at its own variate": r"Define $L(\theta) = \E[\ell(\theta, Z)]$. \[ L(Z) = \E[\ell(Z, Z)] \]",
    "an estimate": r"Define $L(\theta) = \E[\ell(\theta, Z)]$. \[ \E[L(\hat\theta)] = \E[\ell(\hat\theta, Z)] \]",
    "expectations over other variables": r"\[ \E_X[f(X, Y)] = \E_{X,Y}[f(X, Y)] \]",
    "a bound on an event": r"With probability $1 - \delta$, $X \le 1$. \[ \E[X] \le 1 \]",
    "a hidden index": r"Let $r = y_i - x_i$. Define $q_i = r + x_i$. \[ q_j = r + x_j \]",
    "an index that is singled out": r"Let $i$ be such that $x_i \ge 0$. Then \[ \sum_{i=1}^n x_i \ge 0. \]",
    "some index": r"For some $i$, $x_i \ge 0$. Then \[ \sum_{i=1}^n x_i \ge 0. \]",
    "the best index": r"Let $j = \arg\max_i a_i$. We have $a_j \ge 0$. Then \[ \sum_{j=1}^n a_j \ge 0 \]",
    "an index above its range": r"Suppose that $a_i \ge 0$ for all $i \le k$. Then \[ \sum_{i=1}^{k+1} a_i \ge 0 \]",
    "an index below its range": r"Suppose that $a_i \ge 0$ for $i \ge 2$. Then \[ a_1 + 1 \ge 1 \]",
    "an argument outside its range": r"Define $f(x) = x$ for $x \ge 0$. \[ f(-1) + 1 = 0 \]",
    "an earlier case": r"Suppose that $a \le b$. We are done. Suppose that $b + 1 \le a$. Then \[ a - 5 \le b \]",
    "an earlier value": r"Let $x = 1$. We are done. Suppose that $x^2 > 4$. Then \[ x + 1 = 2 \]",
    "suppositions that exclude each other": r"Suppose that $x \ge 1$ and $x \le 0$. Then \[ x^3 \le 0 \]",
    "a claim that is repeated": r"We have \[ f(a) \le g(a). \] Hence \[ f(a) \le g(a). \]",
    "the norm of a matrix": r"Let $A \in \mathbb{R}^{d \times d}$. \[ \|A\|^2 = \mathrm{tr}(A^\top A) \]",
    "a norm that has a dual": r"Suppose that $\|x\|_* \le 1$. \[ \|x\|^2 = \langle x, x \rangle \]",
    "infinite terms": r"\[ \infty - \infty + x = x \]",
    "norms of two identities": r"\[ \|I_n\|_F = \|I_d\|_F \]",
    "a matrix named I_1": r"Let $A \in \mathbb{R}^{d \times d}$. \[ I_1 A = A \]",
    "limits that cross within an integral": r"\[ \int_0^2 \int_x^1 f(y)^2 dy dx \ge 0 \]",
    "matrices with a size": r"Let $A$ and $B$ be $n \times n$ matrices. \[ AB = BA \]",
    "definite matrices": r"Let $A, B$ be positive definite. \[ AB = BA \]",
    "symmetric matrices": r"Let $A, B \in \mathbb{S}^n$. \[ AB = BA \]",
    "a member of a function space": r"Let $u \in L^2$. \[ \|u\|_2 \le \|u\|_1 \]",
    "an update with superscripts": r"Let $x > 0$ and $x^{k+1} = x^k - g$. Then \[ x^{k+2} = x^k x^2 \]",
}
CONDITIONAL = [
    (
        r"Define $L(\theta) = \E[\ell(\theta, Z)]$. \[ L(\hat\theta) = \E[\ell(\hat\theta, Z)] \]",
        "θ̂ is held fixed under E",
    ),
    (r"With probability $1 - \delta$, \[ f(a) \le g(a). \] Hence \[ f(a) + 1 \le g(a) + 1 \]", "f(a) ≤ g(a) (line 1)"),
    (r"Let $p \ge 2$. It grows. For the small exponents, \[ p^2 \ge 4 \]", "p ≥ 2 (line 1)"),
    (r"Let $c > 0$. Then \[ c \sim N(0, 1). \] Then \[ c^3 > 0 \]", "c > 0 (line 1)"),
    (r"Let $\eta > 0$. It grows. Below the axis it obeys \[ \eta^3 > 0 \]", "η > 0 (line 1)"),
]


@pytest.mark.parametrize("name", UNFOUNDED)
def test_a_step_is_not_proved_from_what_the_paper_denies(last, name):
    assert last(UNFOUNDED[name]).status in ("open", "suspect", "unreadable")


@pytest.mark.parametrize(("source", "condition"), CONDITIONAL)
def test_a_doubtful_premise_is_a_condition(last, source, condition):
    assert condition in last(source).conditions
