"""Properties named in words, coordinates and conditioning: each is a condition of the proof that uses it."""

import pytest

DESCENT = r"Let $f$ be $L$-smooth and $x_{t+1} = x_t - \frac1L \nabla f(x_t)$. \[ f(x_{t+1}) \le f(x_t) - "
MEAN = r"\operatorname{Var}\left(\frac1n\sum_{i=1}^n X_i\right) = \frac{1}{n^2}\sum_{i=1}^n \operatorname{Var}(X_i)"
TANGENT = r"\[ f(x) - f(y) \le \langle \nabla f(x), x - y \rangle \]"
WEIGHTED = r"\[ f(\sum_i p_i x_i) \le \sum_i p_i f(x_i) \]"
STEP = r"\[ f(x - \eta \nabla f(x)) \le f(x) - \frac{\eta}{2}\|\nabla f(x)\|_2^2 \]"
SQUARES = r"\[ \E[(\sum_{i=1}^n X_i)^2] = \sum_{i=1}^n \E[X_i^2] \]"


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
            "Π_K is the Euclidean projection onto a convex set that contains u",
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
        (rf"Let $g$ be concave. For a convex function $f$, {TANGENT}", "f is convex"),
        (rf"Let $f: K \to [0, 1]$ be smooth and convex. {TANGENT}", "f is convex"),
        (rf"Let $g$ be convex and $f(x) = \E[g(x, Z)]$. {TANGENT}", "f is convex"),
        (r"Let $f$ be convex. \[ f(x) - f(y) \le f'(x)(x - y) \]", "f′ is the derivative of f"),
        (r"Let $f$ be convex. \[ f(\frac{x + y}{2}) \le \frac{f(x) + f(y)}{2} \]", "f is convex"),
        (rf"Let $f$ be convex and $\sum_i p_i = 1$. {WEIGHTED}", "p_i ≥ 0 for each i"),
        (r"Let $f$ be 2-Lipschitz. \[ \|\nabla f(x, y)\|_2 \le 2 \]", "∇f is taken in its first argument"),
        (rf"Let $f$ be $L$-smooth and $0 < \eta \le 1/L$. {STEP}", "f is L-smooth"),
        (rf"The $X_i$ are i.i.d. with mean $0$. {SQUARES}", "X_i is independent across i, with mean 0"),
        (rf"The $X_i$ are uncorrelated. \[ {MEAN} \]", "X_i is uncorrelated across i"),
        (r"The $X_i$ are i.i.d. \[ \E[\sum_{i=1}^n X_i] = n\E[X_1] \]", "X_i has the law of X_1 for each i"),
        (
            r"By independence, \[ \E_s[\prod_{i=1}^n s_i X_i] = \prod_{i=1}^n \E_s[s_i X_i] \]",
            "s_i·X_i is independent across i under E_{s}",
        ),
        (
            r"\[ \|\Pi_K(y) - x\|_2^2 \le \|y - x\|_2^2 - \|y - \Pi_K(y)\|_2^2 \]",
            "Π_K is the Euclidean projection onto a convex set that contains x",
        ),
        (
            r"By convexity, \[ f(\frac{\sum_i c_i x_i}{\sum_i c_i}) \le \frac{\sum_i c_i f(x_i)}{\sum_i c_i} \]",
            "c_i ≥ 0 for each i",
        ),
        (
            r"Let $f$ be $L$-smooth. \[ |f(y) - f(x) - \nabla f(x)^T (y - x)| \le \frac{L}{2}\|y - x\|_2^2 \]",
            "f is L-smooth",
        ),
        (r"\[ \Pr[A] \le \Pr[A \mid B] + \Pr[B^c] \]", "P[B] > 0"),
        (r"\[ \Pr[A \mid B]\Pr[B] = \Pr[B \mid A]\Pr[A] \]", "P[B] > 0"),
        (
            r"Let $x \in \mathbb{R}^{d+1}$. \[ \|x\|_1 = \sum_{j=0}^d |x_j| \]",
            "x_j for j ∈ {0, ..., d} are the coordinates of x",
        ),
        (r"\[ \|\Pi_K(x) - \Pi_K(y)\|_2 \le \|x - y\|_2 \]", "Π_K is the Euclidean projection onto a convex set"),
        (r"Let $|r_t| \le R$ for all $t$. \[ \sum_{t \ge 0} \gamma^t r_t \le \frac{R}{1-\gamma} \]", "γ < 1"),
    ],
)
def test_a_step_is_proved_on_the_condition(last, source, condition):
    result = last(source)
    assert result.status == "conditional" and condition in result.conditions


def test_only_the_weaker_property_is_listed(last):
    smooth = r"Let $f$ be convex and $L$-smooth. \[ \|\nabla f(x) - \nabla f(y)\|_2 \le L\|x - y\|_2 \]"
    assert last(smooth).conditions == ("f is L-smooth",)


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
        rf"Let $g$ be convex. {TANGENT}",
        r"Let $g(x) = -x^2$. By convexity, \[ g(\E[X]) \le \E[g(X)] \]",
        r"Let $A = -B^\top B$. The covariance is positive definite. \[ x^\top A x \ge 0 \]",
        r"Let $X$ and $Y$ be independent and $Z = X + Y$. \[ \E[XZ] = \E[X]\E[Z] \]",
        r"Let the $X_i$ be i.i.d. and $S_k = \sum_{i=1}^k X_i$. \[ \sum_{k=1}^n \E[S_k] = n \E[S_1] \]",
        rf"Let $f$ be concave. By convexity, {TANGENT}",
        rf"Let $f$ be not necessarily convex, on a convex subset. {TANGENT}",
        rf"Let $f$ be convex. {WEIGHTED}",
        rf"Let $g$ be $L$-smooth, $f$ be $M$-smooth and $0 < \eta \le 1/L$. {STEP}",
        rf"Let $0 < \eta \le 1/L$ and $f$ be $L$-smooth with respect to $\|\cdot\|_1$. {STEP}",
        r"Let $f$ be 11-Lipschitz. \[ |f(x) - f(y)| \le |x - y| \]",
        r"Suppose $\|\nabla f(x)\|_\infty \le G$. \[ \|\nabla f(x)\|_2 \le G \]",
        r"Suppose $\|\nabla f(x_0)\|_2 \le G$. \[ \|\nabla f(x_1)\|_2 \le G \]",
        r"Let $A \succeq 0$. \[ x^\top B x \ge 0 \]",
        r"Let $A$ be skew-symmetric. \[ x^\top A y = y^\top A x \]",
        r"Let $x \in \mathbb{R}^d$. \[ \|x\|_2^2 = \sum_{j=1}^{d-1} x_j^2 \]",
        r"Let $A \in \mathbb{R}^{d \times d}$. \[ \|A\|_2 \le \sqrt{d}\|A\|_\infty \]",
        r"Let $A, B \in \mathbb{R}^{d \times d}$. \[ \|\Pi_K(A) - \Pi_K(B)\|_2 \le \|A - B\|_2 \]",
        rf"The $X_i$ are i.i.d. {SQUARES}",
        r"The $X_i$ are pairwise independent. \[ \E[\prod_{i=1}^n X_i] = \prod_{i=1}^n \E[X_i] \]",
        r"By independence, \[ \E[\prod_{i=1}^Z X_i] = \prod_{i=1}^Z \E[X_i] \]",
        r"By independence, \[ \E[\prod_{i=1}^n (X_i - \bar X)] = \prod_{i=1}^n \E[X_i - \bar X] \]",
        r"Let $u = \sum_i X_i$. By independence, \[ \E[\prod_i (X_i - u)] = \prod_i \E[X_i - u] \]",
        r"By independence, \[ \E[(X + Y)(X + Z)] = \E[X + Y]\E[X + Z] \]",
        r"The $Z_i$ are i.i.d. \[ \sum_{i=1}^n \E[\ell(\hat h, Z_i)] = n \E[\ell(\hat h, Z)] \]",
        r"\[ \Pr[Z > 0 \mid X_{i+1} > 0]\Pr[X_i + 1 > 0] = \Pr[Z > 0, X_i + 1 > 0] \]",
    ],
)
def test_a_property_proves_no_more_than_it_says(last, source):
    assert last(source).status in ("open", "suspect")


@pytest.mark.parametrize(
    "source",
    [
        r"\[ \underbrace{(a - b)}_\text{bias} + b = a \]",
        r"\[ \Pr[A] = \Pr[A \cap B] + \Pr[A \cap B^c] \]",
        r"\[ \Pr[\bigcap E_i^c] = 1 - \Pr[\bigcup E_i] \]",
        r"\[ \sum_{t=1}^T a_{T-t} = \sum_{t=0}^{T-1} a_t \]",
        r"Let $0 < p < 1$. \[ \sum_{j \ge 1} (1-p)^{j-1} = \frac1p \]",
    ],
)
def test_these_steps_need_no_condition(last, source):
    assert last(source).status == "proved"
