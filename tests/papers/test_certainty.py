"""A fact is given only if its whole sentence is understood and its scope is certain."""

import pytest

from certbound.papers.paper import check_paper
from certbound.papers.printing import plain
from certbound.papers.reading.claims import read_paper

SQUARE = r" \[ x^2 \ge x \]"
LEMMA = r"\begin{lemma} Let $x \ge 1$. Then it is small. \end{lemma}"

GIVEN = [
    r"Let $x \ge 1$. Summing over $t$, @",
    r"\section{Set-up} Let $y > 0$, with $x \ge 1$. Then @",
    r"The growth factor is defined as \[ x = 2 + y^2. \] Remarkably, @",
    r"Let $x \ge 1$. Then @",
    r"Fix an integer $x \ge 1$ and $y > 0$. By Jensen's inequality and \eqref{a}, we have @",
    r"Suppose first that $x \ge 1$. Since $y > 0$, we get \[ y \ge 0. \] Hence @",
    r"Let $x$ be a real number with $x \ge 1$. @",
    r"Let $x \ge 1$ be the sample size. Let $y > 0$. Then @",
    r"If $y > 0$ and $x \ge 1$, then @",
    r"For all $x \ge 1$, @",
    r"We have @ for every $x \ge 1$.",
    r"It follows that @ where $x \ge 1$ is a constant.",
    r"Suppose that \[ x \ge 1. \] Then @",
    r"Throughout, $x \ge 1$. Much prose follows. \subsection{Next} Clearly, @",
    r"Define $x := 2 + y^2$. Much prose follows. Remarkably, @",
    r"\begin{definition} Let $x = 2 + y^2$. \end{definition} Remarkably, @",
    r"\begin{lemma}[Growth] Let $f$ be a fine map. Fix $x \ge 1$. It grows. \end{lemma} \begin{proof} It is fun. So @",
    LEMMA + r"\begin{proof} \begin{enumerate} \item Easy. \item @",
    r"\begin{itemize} \item Suppose that $x \ge 1$. Then @",
]
NOT_GIVEN = [
    r"Let $x \ge 1$ and $y > 0$. Then $y > 0$. For $y < 0$, @",
    r"Fix $x = 1$. Then \[ a = b. \] Suppose that $k \ge 1$. Then @",
    r"Choose $y = 0$, $x \ge 1$ follows. Hence @",
    r"Consider \[ x \ge 1. \] Then @",
    r"It is $x$. We write \[ x = 2 + y^2. \] Then @",
    r"Define $x := 2 + y^2$. Replace $y$ by its double. Then @",
    r"Then \[ a \le b \] where $x \ge 1$. Then @",
    r"Then @ where $x \ge 1$, by Lemma 2.",
    r"Let $x \ge 1$? Then @",
    r"Let $x \ge 1$. Then \[ x \leftarrow x/2. \] Then @",
    LEMMA + r"\begin{proof} All real numbers obey @",
    r"Let $x \ge 1$. \paragraph{The rest.} Then @",
    r"Suppose that $x \ge 1$. We are done. What remains is harder. @",
    r"Suppose that $x \ge 1$. For negative arguments, @",
    r"Suppose that $x \ge 1$. Then \[ x > 0. \] Now suppose that $y < 0$. Then @",
    r"Suppose that $x \ge 1$ is violated. Then @",
    r"Suppose, absurdly, that somebody told us $x \ge 1$. Then @",
    r"Suppose that $x \ge 1$ infinitely often. Then @",
    r"Suppose that $x \ge 1$ if $y > 0$. Then @",
    r"Suppose that $x \ge 1$ if $y > 0$; then @",
    r"Suppose that $x \ge 1$ for $y > 0$. Then @",
    r"Let $x \ge 1$ be the event of interest. Then @",
    r"Let \emph{not} $x \ge 1$. Then @",
    r"Let $x \ge 1$. By symmetry, @",
    r"Let $x \ge 1$. Replacing $x$ by its inverse, @",
    r"Let $x \ge 1$. Then $x < 2$ implies @",
    r"Let $x \ge 1$. Then \[ x^2 \ge x \quad \text{for all } x < 2 \]",
    r"Except when $x \ge 1$, we have @",
    r"If $y > 0$, $x \ge 1$, and @",
    r"Since $\forall y > 0, x \ge 1$, we have @",
    r"We have @ and \[ y > 0 \] for $x \ge 1$.",
    r"If $y > 0$, let $x = 2$. Then @",
    r"Let $x = 1$. The base is clear. Going up by one, @",
    r"Define $x := 2 + y^2$. We now shrink $x$ at will. @",
    r"Throughout, $x \ge 1$. Here $x$ is the error instead. @",
    r"\begin{assumption} Let $x \ge 1$. \end{assumption} @",
    r"\begin{lemma} If $x \ge 1$ it grows. \end{lemma} \begin{proof} @",
    r"\begin{lemma} It is finite. Suppose further that $x \ge 1$. It grows. \end{lemma} \begin{proof} @",
    LEMMA + r"\begin{proof}[Proof of Theorem 2] @",
    LEMMA + r"\begin{proof} \textbf{of Theorem \ref{main}.} Then @",
    LEMMA + r"We return to the theorem. \begin{proof} @",
    r"\begin{itemize} \item Suppose that $x \ge 1$. \item @",
    r"\begin{itemize} \item Define $x := 2 + y^2$. \item @",
    r"\begin{itemize} \item Suppose that $x \ge 1$. \end{itemize} @",
]


def gives_a_floor(path):
    (claim,) = [x for x in read_paper(path)[0] if str(x.relation) == "x**2 >= x"]
    given = [plain(fact.claim) for fact in claim.setting.facts if fact.content in claim.setting.certain]
    return any(text.startswith(("x >= 1", "x ==")) for text in given)


@pytest.mark.parametrize("source", GIVEN)
def test_a_plain_assumption_is_given(write, source):
    assert gives_a_floor(write(source.replace("@", SQUARE)))


@pytest.mark.parametrize("source", NOT_GIVEN)
def test_anything_else_is_not(write, source):
    assert not gives_a_floor(write(source.replace("@", SQUARE)))


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("- Suppose that $x \\ge 1$. Then\n  $$x^2 \\ge x$$", "proved"),
        ("- Suppose that $x \\ge 1$.\n- Then\n  $$x^2 \\ge x$$", "conditional"),
        ("1. Suppose that $x \\ge 1$.\n\nThen\n$$x^2 \\ge x$$", "conditional"),
        ("**Suppose** that $x \\ge 1$. Then\n$$x^2 \\ge x$$", "proved"),
        ("Suppose that `not` $x \\ge 1$. Then\n$$x^2 \\ge x$$", "conditional"),
    ],
)
def test_markdown(write, source, status):
    assert check_paper(write(source, "notes.md"), cache=False).results[-1].status == status


def test_a_proved_step_is_given_only_while_its_assumptions_are(steps):
    source = r"Suppose that $f(a) \le 1$. Then \[ g(a) + f(a) \le g(a) + 1. \] @ \[ g(a) + f(a) \le g(a) + 2. \]"
    assert [step.status for step in steps(source.replace("@", "Hence"))] == ["proved", "proved"]
    assert [step.status for step in steps(source.replace("@", "Elsewhere,"))] == ["proved", "conditional"]


@pytest.mark.parametrize(
    ("words", "status"), [("Norms are Euclidean.", "proved"), ("Few norms are Euclidean.", "conditional")]
)
def test_a_custom_is_an_assumption_too(last, words, status):
    assert last(words + r" \[ \|u\|^2 = \langle u, u \rangle \]").status == status


@pytest.mark.parametrize(
    ("words", "status"), [("perpendicular", "open"), ("real numbers", "suspect"), ("large", "suspect")]
)
def test_unread_words_about_its_letters_keep_a_step_from_suspicion(last, words, status):
    assert last(rf"As $a$ and $b$ are {words}, \[ (a + b)^2 = a^2 + b^2 \]").status == status


def test_so_do_those_of_the_sentence_before(last):
    assert last(r"Let $a$ and $b$ be perpendicular. Then \[ (a + b)^2 = a^2 + b^2 \]").status == "open"


def test_a_very_long_sentence_assumes_nothing(last):
    def status(count):
        return last("Let " + "$y > 0$, " * count + r"and $x > 2$. Then \[ x^2 > 4 \]").status

    assert status(3) == "proved" != status(150)
