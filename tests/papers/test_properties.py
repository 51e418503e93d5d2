"""Properties named in words, coordinates and conditioning: each is a condition of the proof that uses it."""

import pytest

DESCENT = r"Let $f$ be $L$-smooth and $x_{t+1} = x_t - \frac1L \nabla f(x_t)$. \[ f(x_{t+1}) \le f(x_t) - "
MEAN = r"\operatorname{Var}\left(\frac1n\sum_{i=1}^n X_i\right) = \frac{1}{n^2}\sum_{i=1}^n \operatorname{Var}(X_i)"


@pytest.mark.parametrize(
    ("source", "condition"),
    [
        (DESCENT + r"\frac{1}{2L}\|\nabla f(x_t)\|_2^2 \]", "f is L-smooth"),
        (
            r"Here $\nabla f$ is $L$-Lipschitz. \[ \|\nabla f(x) - \nabla f(y)\|_2 \le L\|x - y\|_2 \]",
            "f is L-smooth",
        ),
        (
            r"Let $f$ be $\mu$-strongly convex. \[ (\nabla f(x) - \nabla f(y))^\top (x - y) \ge \mu\|x-y\|_2^2 \]",
            "f is μ-strongly convex",
        ),
        (
            r"\[ \sum_t f_t(x_t) - f_t(u) \le \sum_t \langle \nabla f_t(x_t), x_t - u\rangle \tag{by convexity} \]",
            "f_t is convex for each t",
        ),
        (
            r"Let $f$ be convex and $\bar x = \frac1T\sum_{t=1}^T x_t$. \[ f(\bar x) \le \frac1T\sum_{t=1}^T f(x_t) \]",
            "f is convex",
        ),
        (r"Let $\phi$ be concave. \[ \phi(\E[X]) \ge \E[\phi(X)] \]", "φ is concave"),
        (
            r"The loss is $G$-Lipschitz. \[ |\ell(w, z) - \ell(v, z)| \le G\|w - v\|_2 \]",
            "ℓ is G-Lipschitz in its first argument",
        ),
        (rf"The sample is i.i.d. \[ {MEAN} \]", "X_i is independent across i"),
        (
            r"By independence, \[ \E[e^{t\sum_{i=1}^n X_i}] = \prod_{i=1}^n \E[e^{tX_i}] \]",
            "t·X_i is independent across i",
        ),
        (r"Let $X$ and $Y$ be independent. \[ \E[XY] = \E[X]\E[Y] \]", "X and Y are independent"),
        (
            r"Let $x = \Pi_K(w - \eta g)$. \[ \|x - u\|_2^2 \le \|w - \eta g - u\|_2^2 \]",
            "Π_K is the projection onto a convex set that contains u",
        ),
        (r"The gradients are bounded by $G$. \[ \|\nabla f(x)\|_2^2 \le G^2 \]", "f is G-Lipschitz"),
        (r"Let $A \succeq 0$. \[ x^\top (A + I) x \ge \|x\|_2^2 \]", "A is positive semidefinite"),
        (r"Let $A$ be symmetric. \[ x^\top A y = y^\top A x \]", "A is symmetric"),
        (
            r"\[ x^\top A x \le \lambda_{\max}(A) \|x\|_2^2 \]",
            "A is symmetric, with largest eigenvalue λ_max(A)",
        ),
        (r"\[ \langle x, y \rangle \le \|x\|_{V^{-1}} \|y\|_V \]", "V is positive definite, and induces these norms"),
        (r"\[ \|x\|_1 \le \sqrt{d}\|x\|_2 \]", "x has d coordinates"),
        (r"Let $Y \ge 0$. \[ \Pr(Y \ge 2\E[Y]) \le 1/2 \]", "E[Y] > 0"),
        (r"\[ \|a - b\|_2^2 = \sum_{j=1}^d (a_j - b_j)^2 \]", "b_j for j ∈ {1, ..., d} are the coordinates of b"),
        (r"\[ \E[X] = \E[X \mid A]\Pr[A] + \E[X \mid A^c]\Pr[A^c] \]", "P[A] > 0"),
        (r"\[ \Pr[X = 1 \mid Y > k]\Pr[Y > k] = \Pr[X = 1, Y > k] \]", "P[k < Y] > 0"),
        (r"Let $|r_t| \le R$ for all $t$. \[ \sum_{t \ge 0} \gamma^t r_t \le \frac{R}{1-\gamma} \]", "γ < 1"),
    ],
)
def test_a_step_is_proved_on_the_condition(last, source, condition):
    result = last(source)
    assert result.status == "conditional" and condition in result.conditions


@pytest.mark.parametrize(
    "source",
    [
        DESCENT + r"\frac{1}{L}\|\nabla f(x_t)\|_2^2 \]",
        r"Let $\phi$ be convex. \[ \phi(\E[X]) \ge \E[\phi(X)] \]",
        r"Let $\phi$ be non-convex. \[ \phi(\E[X]) \le \E[\phi(X)] \]",
        r"Let $f$ be convex. \[ f\left(\sum_{t=1}^T x_t\right) \le \sum_{t=1}^T f(x_t) \]",
        rf"\[ {MEAN} \]",
        rf"The $Y_i$ are independent. The $X_i$ are not independent. \[ {MEAN} \]",
        r"By independence, \[ \E[X f(X)] = \E[X]\E[f(X)] \]",
        r"By independence, \[ \sum_{i=1}^n\sum_{j=1}^n \E[X_i X_j] = \sum_{i=1}^n\sum_{j=1}^n \E[X_i]\E[X_j] \]",
        r"\[ \Pr[A \mid B]\Pr[A] = \Pr[A \cap B] \]",
        r"\[ \|x\|_1 \le \sqrt{d}\|x\|_\infty \]",
        r"\[ x^\top A x \le \lambda_{\min}(A) \|x\|_2^2 \]",
        r"\[ |||x||| = \|x\| \]",
        r"\[ \|w * x\|_2 \le \|w\|_2 \|x\|_2 \]",
        r"\[ \int_0^T W^2 dW = T^3/3 \]",
        r"\[ \|w\|_1 = \sum_{j=1}^d w_j \]",
    ],
)
def test_a_property_proves_no_more_than_it_says(last, source):
    assert last(source).status in ("open", "suspect")


@pytest.mark.parametrize(
    "source",
    [
        r"\[ \Pr[A] = \Pr[A \cap B] + \Pr[A \cap B^c] \]",
        r"\[ \Pr[\bigcap E_i^c] = 1 - \Pr[\bigcup E_i] \]",
        r"\[ \sum_{t=1}^T a_{T-t} = \sum_{t=0}^{T-1} a_t \]",
        r"Let $0 < p < 1$. \[ \sum_{j \ge 1} (1-p)^{j-1} = \frac1p \]",
    ],
)
def test_complements_and_series_need_no_condition(last, source):
    assert last(source).status == "proved"
