"""A proof takes no fact beyond its reach, and no premise that the paper denies."""

import pytest

FOUNDED = [
    r"\begin{figure} \[ y_{t+1} = x_t - g_t \] \end{figure} Then \[ x_s - y_{s+1} = g_s \]",
    r"Let $x_1, \dots, x_n \le 1$. \[ \sum_{j=1}^n x_j \le n \]",
    r"In the first $t$ rounds we define $n_t = t^2$. \[ n_T + 1 = T^2 + 1 \]",
    r"Let $X$ be a random variable and $t > 0$. \[ \E[t X] = t \E[X] \]",
    r"Let $A, B$ be matrices and $c > 0$. \[ c + 1 > 1 \]",
    r"For every $c$, $A$ is a matrix. \[ c^2 \ge 0 \]",
]
UNFOUNDED = {
    "a member named e": r"Take $e \in S$. \[ e \ge 2 \]",
    "the limits of a sum in words": r"We sum from $s = 1$ to $s = t$. Then \[ t + 1 = 2 \]",
    "a function defined anew": r"Define $f(x) = x$. Define $f(y) = y + 2$. Then \[ f(a) - a = 0 \]",
    "any function": r"Define $f(x) = x$. Let $f$ be any function. Then \[ f(a) - a = 0 \]",
    "a conditional density": r"\[ p(x \mid y) - p(x, y) = 0 \]",
    "grouped arguments": r"\[ I(X; Y, Z) - I(X, Y; Z) = 0 \]",
    "a relative entropy": r"\[ H(p \| q) - H(p, q) = 0 \]",
    "an entry of an order statistic": r"\[ x_{(1),j} - x_{1,j} = 0 \]",
    "matrices after a comma": r"Take two matrices, $a$ and $b$. \[ (a+b)^2 = a^2 + 2ab + b^2 \]",
    "the moments of a small letter": r"Let $u$ be a random variable. \[ \|u\|_2 \le \|u\|_1 \]",
    "an order statistic": r"\[ x_{(1)} - x_1 = 0 \]",
    "past the end of a list": r"Let $x_1, \dots, x_n \le 1$. \[ x_0 + 1 \le 2 \]",
    "equal in law": r"Suppose that $X = W$ in distribution. \[ X - W = 0 \]",
    "an edge named e": r"Let $e$ be an edge. \[ e \ge 2 \]",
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
    "a count that depends on the data": r"Here $N$ depends on the data. \[ \E[N x] = N \E[x] \]",
    "a letter in a pair": r"Define $y = x^2$. Let $(u, y) \sim P$. Then \[ y \ge 0 \]",
    "an old value within a definition": r"Define $c = a^2$. Define $d = c + 1$. Define $c = -5$. Then \[ d = -4 \]",
    "an ended case": r"Suppose $x \ge 0$. Then \[ f(x) \le 1. \] Now suppose $x < 0$. Then \[ f(x) + 1 \le 2 \]",
    "a complex number in words": r"Let $z$ be a complex number. \[ z^2 \ge 0 \]",
    "a refuted case": r"Suppose that $f(x) > 1$. This is absurd. Hence \[ f(x) + 1 > 2 \]",
    "any value of a defined letter": r"Define $a = b^2$. We have \[ |a| = a \quad \text{for all } a \]",
    "an induction hypothesis": r"We use induction on $t$. Suppose that $x_t \le 1$. Then \[ x_{t+1} + 1 \le 2 \]",
    "an event each": r"For each $h$, with probability $1 - \delta$, \[ L(h) \le 1. \] Hence \[ L(\hat h) + 1 \le 2 \]",
    "a constant for each x": r"For each $x$ there is a $C$ such that \[ f(x) \le C. \] Hence \[ \sup_x f(x) \le C \]",
    "another branch": r"If $y \ge 0$, then \[ f(x) \le 1. \] If $y < 0$, then \[ f(x) + 1 \le 2 \]",
}
CONDITIONAL = [
    (r"We have $m \in \mathbb{Z}$. Define $S = m^2 - m + \sum_{k=1}^3 k$. \[ S \ge 6 \]", "m ∈ Z (line 1)"),
    (r"Let $x > 0$. We have $x \ge 1$. Then \[ \log(x)^2 \ge 0 \]", "x ≥ 1 (line 1)"),
    (r"\[ \mathrm{poly}(n) - \mathrm{poly}(n) = 0 \]", "each poly(n) is the same quantity"),
    (r"Define \[ w := u + 1 \] with probability $p$. Then \[ w - u = 1 \]", "w = u + 1 (line 1)"),
    (r"\[ \sum_{i=1}^{n/2} 1 = n/2 \]", "n/2 is a whole number"),
    (
        r"We have \[ a b = b a. \] Let $a, b \in \mathbb{R}^{d \times d}$. Then \[ a b - b a = 0 \]",
        "a·b = b·a (line 1)",
    ),
    (r"Let $\log$ denote $\log_2$. \[ \log 2 \le 0.8 \]", "log is the natural logarithm (line 1)"),
    (
        r"Define $\langle x, y \rangle = x^\top A y$. \[ \langle u, v \rangle = u^\top v \]",
        "⟨·, ·⟩ is the standard inner product (line 1)",
    ),
    (r"Suppose that $f(x) = x$. \[ \sum_{k=1}^n f(k) = n(n+1)/2 \]", "f(x) = x throughout (line 1)"),
    (
        r"Define $f(x) = x^2$, where $x > 0$. Then \[ f(y) + 1 = y^2 + 1 \]",
        "f(x) = x^2, and x > 0 wherever it is used (line 1)",
    ),
    (r"Define $a_k = k$ and $a_0 = 1$. \[ a_j + 1 = j + 1 \]", "a_k = k, and k ≠ 0 wherever it is used (line 1)"),
    (r"\[ (a + ib)^2 \ge 0 \]", "i is real"),
    (r"Let $K$ denote the wins. \[ \E[K x] = K \E[x] \]", "K is not random"),
    (r"Define $N = \sum_i x_i$. \[ \E[N y] = N \E[y] \]", "N is not random"),
    (r"Define $x = \mathrm{Lap}(b)$ and $y = \mathrm{Lap}(b)$. Then \[ x - y = 0 \]", "each Lap(b) is the same draw"),
    (r"Let $a = b^2$. \begin{lemma} For any real numbers we have \[ a + 1 \ge 1 \] \end{lemma}", "a = b^2 (line 1)"),
    (r"Let $y = x^2 = 2x$. Then \[ x^2 - 2x = 0 \]", "x^2 = 2·x (line 1)"),
    (
        r"Define $L(\theta) = \E[\ell(\theta, Z)]$. \[ L(\hat\theta) = \E[\ell(\hat\theta, Z)] \]",
        "θ̂ is held fixed under E",
    ),
    (
        r"With probability $1 - \delta$, \[ f(a) \le g(a). \] Hence \[ f(a) + 1 \le g(a) + 1 \]",
        "f(a) ≤ g(a) on its event (line 1)",
    ),
    (r"Let $n \ge 2$. \[ \sum_{i=1}^{\alpha n} 1 = \alpha n \]", "α·n is a whole number"),
    (r"Let $p \ge 2$. It grows. For the small exponents, \[ p^2 \ge 4 \]", "p ≥ 2 (line 1)"),
    (r"Let $c > 0$. Then \[ c \sim N(0, 1). \] Then \[ c^3 > 0 \]", "c > 0 (line 1)"),
    (r"Let $\eta > 0$. It grows. Below the axis it obeys \[ \eta^3 > 0 \]", "η > 0 (line 1)"),
]


@pytest.mark.parametrize("source", FOUNDED)
def test_words_confine_only_what_they_are_about(last, source):
    assert last(source).status in ("proved", "conditional")


@pytest.mark.parametrize("name", UNFOUNDED)
def test_a_step_is_not_proved_from_what_the_paper_denies(last, name):
    assert last(UNFOUNDED[name]).status in ("open", "suspect", "unreadable")


@pytest.mark.parametrize(("source", "condition"), CONDITIONAL)
def test_a_doubtful_premise_is_a_condition(last, source, condition):
    assert condition in last(source).conditions
