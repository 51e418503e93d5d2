"""What an author may write in passing, and what must come of it."""

import pytest

SQUARE, RATE = r" \[ x^2 \ge x \]", r" \[ \eta^3 > 0 \]"
WALD = r" \[ \E[\sum_{t=1}^T X_t] = \sum_{t=1}^T \E[X_t] \]"

PROVED = [
    r"Let $\eta > 0$ be the pace of the learner. The method is old. It obeys" + RATE,
    r"Fix a pace $\eta > 0$. \begin{lemma} Remarkably," + RATE + r"\end{lemma}",
    r"The method is old, since for every $\eta > 0$ the cube obeys" + RATE,
    r"Each user tells the truth with probability \[ q := 1 - p. \] Remarkably, \[ q + p = 1 \]",
    r"Assume that $a_i \ge 0$ for all $i$. Then \[ \sum_{i=1}^n a_i \ge 0 \]",
    r"\[ \sum_{1 \le a \le K} (u_a + v_a) = \sum_{a=1}^K u_a + \sum_{a=1}^K v_a \]",
]
NOT_PROVED = [
    r"\begin{lemma} Let $x \ge 1$. It grows. Conversely, it shrinks. We have" + SQUARE,
    r"\begin{lemma} Let $x \ge 1$. It grows. \end{lemma} \begin{proof} We start with a general fact. We have" + SQUARE,
    r"Throughout, $x \ge 1$. We drop the standing assumption. We have" + SQUARE,
    r"Let $\eta > 0$. It grows. A negative pace is odd. It obeys" + RATE,
    r"Let $\eta > 0$. It grows. We flip $\eta$. It obeys" + RATE,
    r"Let $\eta > 0$. It grows. A pace with $|\eta| \le 1$ obeys" + RATE,
    r"Let $\eta > 0$. It grows. Every number obeys" + RATE,
    r"Suppose that $x \ge 1$ is a rare thing. Then" + SQUARE,
    r"First let $\eta > 0$. It grows. It obeys" + RATE,
    r"The pace is $\eta$. Let $\eta > 0$. It grows. It obeys" + RATE,
    r"Let $\eta > 0$. \subsection{Next} It obeys" + RATE,
    r"Let $\eta > 0$ be the hypothesis to test. Then" + RATE,
    r"Oddly, for $\eta < -1$, and for $\eta > 0$," + RATE,
    r"On odd days we use \[ q := 1 - p. \] Then \[ q + p = 1 \]",
    r"Assume that $a_{i,j} \ge 0$ for all $i$. Then \[ \sum_{j=1}^n a_{1,j} \ge 0 \]",
    r"Define $y = x^2$. Now $y \leftarrow y - 1$. Then \[ y \ge 0 \]",
    r"Define $y = x^2$. Then \[ y \gets y - 1. \] Then \[ y \ge 0 \]",
    r"Let $T$ be the first time that the walk is home. Then" + WALD,
    r"Define $T := \min\{t : S_t > 0\}$. Then" + WALD,
    r"Define \[ T := \min\{t : S_t > 0\}. \] Then" + WALD,
    r"\[ \E[\E[X \mid Y = 1]] = \E[X] \]",
    r"\[ \E[\E[X \mid A]] = \E[X] \]",
    r"\[ \sup_{0 \le t \le T} f(t) \le \sum_{t=0}^T |f(t)| \]",
    r"Let $w > 0$. Here $k \ge 1$. Then \[ \theta^{k+1} = \theta \cdot \theta^k \]",
    r"All logarithms are to base 2. Let $x > 0$. Then \[ \log(1 + x) \le x \]",
    r"Let $\pi$ be the prior. Then \[ \pi \ge 3 \]",
    r"\[ \sigma(a + b) = \sigma(a) + \sigma(b) \]",
    r"\begin{lemma} Let $n \ge 2$. It grows. \end{lemma} \begin{proof} We use induction. We have \[ n^3 \ge 8 \]",
    r"Let $y = x^2$. We now replace the square by a cube. Then \[ y \ge 0 \]",
    r"Let $x = (x^1, x^2)$. Then \[ x^2 \ge 0 \]",
    r"\[ (x^1)^2 + x^2 \ge 0 \]",
]
NO_SLIPS = [
    r"\[ \inf_{0 \le t \le 1} (2t - 1)^2 = 0 \]",
    r"To first order, \[ (1 + x)^2 = 1 + 2x \]",
    r"A common mistake is to write \[ (a + b)^2 = a^2 + b^2 \]",
    r"This yields \[ n + 1 \le n, \] which is absurd.",
    r"Then \[ (a + b)^2 = a^2 + b^2, \] and the algebra does not work.",
    r"The diagonal matrices $D, L \in \mathbb{R}^{d \times d}$ satisfy \[ (D + L)^2 = D^2 + 2 D L + L^2 \]",
    r"In bits, \[ \log(2n) = 1 + \log n \]",
    r"We work modulo 2. Then \[ (a + b)^2 = a^2 + b^2 \]",
    r"The fixed point satisfies \[ x^2 + x = 2x + 1 \]",
]
SLIPS = [
    r"Then \[ (a + b)^2 = a^2 + b^2, \] and the two do not interact.",
    r"\[ \E[\max_{1 \le a \le K} X_a] \le \max_{1 \le a \le K} \E[X_a] \]",
    r"Let $P, M \in \mathbb{R}^{d \times d}$. Then \[ (P M w)^\top u = w^\top P^\top M^\top u \]",
]


@pytest.mark.parametrize("source", PROVED)
def test_what_is_plainly_assumed_is_no_condition(last, source):
    assert last(source).status == "proved"


@pytest.mark.parametrize("source", NOT_PROVED)
def test_a_step_that_may_be_false_is_not_settled(last, source):
    assert last(source).status in ("conditional", "open", "suspect")


@pytest.mark.parametrize("source", NO_SLIPS)
def test_a_true_step_is_not_flagged(last, source):
    assert last(source).status != "suspect"


@pytest.mark.parametrize("source", SLIPS)
def test_a_slip_is_flagged(last, source):
    assert last(source).status == "suspect"


def test_outside_its_folder_a_paper_inputs_only_tex(steps, tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    for name in ("macros.tex", "diary.txt"):
        (folder / name).write_text(r"\[ a = a \]")
    results = steps(rf"\input{{{folder.as_posix()}/macros}} \input{{{folder.as_posix()}/diary.txt}}")
    assert [result.status for result in results] == ["proved", "unreadable"]
