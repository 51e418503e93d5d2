"""What a reader could take for granted, and must not."""

import pytest

PROOFS = ("proved", "conditional")
MATRICES = r"Let $A, B \in \mathbb{R}^{d \times d}$. "
SQUARE = r" \[ x^2 \ge x \]"
FOLLOWS = r" \[ f(a) + 1 \le g(a) + 1 \]"

FALSE = {
    "an integral downwards": r"\[ \int_1^0 f(x)^2 dx \ge 0 \]",
    "a sum downwards": r"\[ \sum_{i=5}^{2} c = -2c \]",
    "a random letter with a range": r"Let $y \in [-1, 1]$. \[ \E[y^2 f(x)] = \E[y^2] \E[f(x)] \]",
    "a random count": r"\[ \E[4N^2] = \E[2N]^2 \]",
    "a stopping time": r"Let $T$ be a stopping time. \[ \E[\sum_{t=1}^T X_t] = \sum_{t=1}^T \E[X_t] \]",
    "a function of a variate": r"Let $Z = g(X)$. \[ \E[Z^2] = \E[Z]^2 \]",
    "a mean that is random": r"Let $\mu = X + 1$. \[ \E[\mu X] = \mu \E[X] \]",
    "a random bound": r"Suppose that $Z \le W$. \[ \E[Z] \le W \]",
    "norms of a function": r"\[ \|f\|_2 \le \|f\|_1 \]",
    "norms of a declared function": r"Let $g : [0, 1] \to \mathbb{R}$. \[ \|g\|_\infty \le \|g\|_2 \]",
    "norms of a matrix": MATRICES + r"\[ \|A\|_\infty \le \|A\|_1 \]",
    "another norm": r"Let $\|\cdot\|$ be the $\ell_1$ norm. \[ \|x\| \le \|x\|_2 \]",
    "identities of two sizes": r"\[ \mathrm{tr}(I_n) = \mathrm{tr}(I_d) \]",
    "ordered matrices": r"Let $A, B \succeq 0$. \[ AB = BA \]",
    "a sum of sets": r"Let $A, B$ be finite sets. \[ |A + B| \le |A| + |B| \]",
    "a complex number": r"Let $z \in \mathbb{C}$. \[ |z|^2 = z^2 \]",
    "a letter of either sign": r"For all $\lambda \in \mathbb{R}$, \[ \sqrt{\lambda^2} = \lambda \]",
    "for all": r"Let $x \ge 1$. We are done. For all $x$," + SQUARE,
    "a wider range": r"Let $x \ge 1$. We are done. Now let $x > 0$. Then" + SQUARE,
    "any number": r"Let $x \ge 1$. We are done. Let $x$ be any real number. Then" + SQUARE,
    "an alternative": r"Let $x \ge 1$ or $y > 1$." + SQUARE,
    "what is not assumed": r"We do not assume that $x \ge 1$." + SQUARE,
    "a part of the space": r"Suppose that $X \le 1$ on $A$. \[ \E[X] \le 1 \]",
    "a range in words": r"Suppose that for every convex $f$, \[ L(f) + c \le 1. \] Then \[ L(g) + c \le 1 \]",
    "otherwise": r"Suppose first that $x \ge 1$. We are done. Otherwise," + SQUARE,
    "two cases in a sentence": r"If $x \ge 1$ we are done, and if $x < 2$ then" + SQUARE,
    "the opposite case": r"Suppose that $a \le b$. We are done. Suppose that $a > b$. Then \[ a - b \le 0 \]",
    "a hidden dimension": r"\[ \frac{d}{n} \lesssim \frac1n \]",
    "a universal constant": r"Here $\lesssim$ hides a universal constant. \[ \frac{B}{n} \lesssim \frac1n \]",
    "an indexed letter in a rate": r"\[ \frac{d_1^2}{n} = O(d_1/n) \]",
    "an exponential in a rate": r"\[ \frac{2^d}{n} = O(d/n) \]",
    "a limit of 0": r"As $t \to 0$, \[ t + t^2 = O(t^2) \]",
    "two limits": r"As $n, d \to \infty$, \[ \frac{d}{n} = O(1/n) \]",
    "a letter that grows along": r"Let $d \ge n$. \[ \frac{d}{n} = O(1/n) \]",
    "orders that seem to cancel": r"\[ O(1/n) - O(1/n) = O(1/n^2) \]",
}
CONDITIONAL = [
    (r"\begin{enumerate} \item Suppose that $x \ge 1$. \item" + SQUARE + r"\end{enumerate}", "x ≥ 1 (line 1)"),
    (r"\begin{itemize} \item Suppose that $x \ge 1$. \end{itemize}" + SQUARE, "x ≥ 1 (line 1)"),
    (r"\[ \int_a^b f(x)^2 dx \ge 0 \]", "b - a ≥ 0"),
    (r"\[ \int_0^1 f \, dx = f \]", "f does not depend on x"),
    (r"\[ (A + B)(A - B) = A^2 - B^2 \]", "A and B are numbers"),
    (r"\[ \mathrm{tr}(X X^\top + I) = \mathrm{tr}(X^\top X + I) \]", "each identity matrix has the same size"),
    (r"Define $f(x) = x$ for $x \ge 0$. \[ f(y) + 1 = y + 1 \]", "f(x) = x, and x ≥ 0 wherever it is used (line 1)"),
    (
        r"For $x \ge 0$ define \[ f(x) := x. \] Then \[ f(y) + 1 = y + 1 \]",
        "f(x) = x, and x ≥ 0 wherever it is used (line 1)",
    ),
    *(
        (words + FOLLOWS, "f(a) ≤ g(a) (line 1)")
        for words in (
            r"Taking expectations, $f(a) \le g(a)$. Hence",
            r"We end up with $f(a) \le g(a)$. Hence",
            r"For $a > 0$, $f(a) \le g(a)$, and",
            r"It is small, where $f(a) \le g(a)$ follows from Lemma 2. Hence",
        )
    ),
]
TRUE = [
    r"Suppose that $|X| \le B$. \[ \E[X] \le B \]",
    r"Suppose that $f(a) \le g(a)$. Then" + FOLLOWS,
    r"\[ \mathrm{Var}(aY + c) = a^2 \mathrm{Var}(Y) \]",
    r"Let $0 < r < 1$. \[ \sum_{k=0}^{T-1} r^k \le \frac{1}{1 - r} \]",
    r"\[ \prod_{t=1}^T e^{-c} = e^{-cT} \]",
    r"Let $x_i \le R$ for all $i$. \[ \exp(\sum_{i=1}^n x_i) \le \exp(nR) \]",
    r"With $m = T^{2/3}$, \[ m + \frac{T}{\sqrt m} = 2 T^{2/3} \]",
    r"\[ O(1/n) + O(1/\sqrt n) = O(1/\sqrt n) \]",
    r"Let $\|u\|_2 = 1$ and $\|v\|_2 = 1$. \[ \|u - v\|_2^2 = 2 - 2 \langle u, v \rangle \]",
    MATRICES + r"\[ u^\top A v \le \|A\|_{op} \|u\|_2 \|v\|_2 \]",
    r"Suppose that $a_{k+1} \le a_k/2$ for all $k$. Then \[ a_{k+2} \le a_k/4 \]",
    r"Let $u, v \in \mathbb{R}^d$ and $D = u - v$. \[ \|u + D\|_2^2 = \|u\|_2^2 + 2 u^\top D + \|D\|_2^2 \]",
]
SLIPS = [
    r"\[ \frac{\log T}{T} = O(1/T) \]",
    r"\[ \sum_{t=1}^T \frac{1}{\sqrt t} = O(\log T) \]",
    r"Let $b = \frac1m \sum_{j=1}^m a_j$. \[ \sum_{j=1}^m (a_j - b)^2 = \sum_{j=1}^m a_j^2 + m b^2 \]",
    r"Let $n \ge d$. \[ \sqrt{d/n} \lesssim d/n \]",
    r"\[ \sup_{g \in G} (-L(g)) + a = a - \sup_{g \in G} L(g) \]",
    r"\[ \frac{1}{2\eta} ((x + \eta y)^2 - x^2) - \eta y^2 = x y \]",
    r"\[ \frac{1}{\epsilon^2} = O(1/\epsilon) \]",
    r"For $s > 0$, \[ \Pr(|Y| \ge s) \le \frac{\E[Y^2]}{s} \]",
    r"\[ \frac1n \sum_{i=1}^n (X_i - \mu) = \frac1n \sum_{i=1}^n X_i - n \mu \]",
    r"\[ \langle x, y \rangle \le \|x\|_\infty \|y\|_\infty \]",
    MATRICES + r"\[ (A + B)^{-1} = A^{-1} + B^{-1} \]",
    MATRICES + r"\[ \mathrm{tr}(AB) = \mathrm{tr}(A) \mathrm{tr}(B) \]",
]
NO_SLIPS = [
    r"\[ \|f\|_1 \le \|f\|_2 \]",
    r"As $t \to 0$, \[ t^2 + t^3 = O(t^2) \]",
    r"Here $O$ hides logarithmic factors. \[ \frac{\log T}{T} = O(1/T) \]",
    r"\[ 1 + O(\epsilon) - (1 - O(\epsilon)) \le O(\epsilon) \]",
    r"\[ (1 + 1/n)^n - e = O(1/n) \]",
    r"\[ e^{\eta} - 1 - \eta - \eta^2/2 = O(\eta^3) \]",
    r"\[ \|\Pi(x) - \Pi(y)\|_2 \le \|x - y\|_2 \]",
    MATRICES + r"They commute, so \[ (A + B)(A - B) = A^2 - B^2 \]",
]


@pytest.mark.parametrize("name", FALSE)
def test_a_false_step_is_not_proved(last, name):
    assert last(FALSE[name]).status not in PROOFS


@pytest.mark.parametrize(("source", "condition"), CONDITIONAL)
def test_what_was_supposed_is_listed(last, source, condition):
    assert condition in last(source).conditions


@pytest.mark.parametrize("source", TRUE)
def test_a_true_step_is_proved(last, source):
    assert last(source).status in PROOFS


@pytest.mark.parametrize("source", SLIPS)
def test_a_slip_is_flagged(last, source):
    assert last(source).status == "suspect"


@pytest.mark.parametrize("source", NO_SLIPS)
def test_a_step_that_may_be_true_is_not_flagged(last, source):
    assert last(source).status != "suspect"


def test_a_proof_does_not_take_the_conclusion_of_its_lemma(last):
    lemma = r"\begin{lemma} If $a > 0$, $f(a) \le g(a)$. \end{lemma} \begin{proof}"
    assert last(lemma + FOLLOWS + r"\end{proof}").status == "open"
