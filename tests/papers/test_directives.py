import pytest

from certbound.papers.printing import plain

DISPLAY = r"\[ n\delta\epsilon + x_1 + \hat{R} + \lambda_{\max} \le a + b \]"


def given(claim):
    return "; ".join([*map(plain, claim.given.sure), *(f"int {name}" for name in sorted(claim.given.integers))])


@pytest.mark.parametrize(
    ("directive", "expected"),
    [
        (r"assume n \geq 1; 0 < \delta < 1", "n >= 1; 0 < delta; delta < 1"),
        (r"assume n >= 1, delta != 0 and eps > 0.", "n >= 1; delta != 0; epsilon > 0"),
        (r"Assume that $n \ge 1$; $\varepsilon > 0$ % as before", "n >= 1; epsilon > 0"),
        (r"n ≥ 1; δ > 0", "n >= 1; delta > 0"),
        (r"assume 2*b**2*eps < 3; delta <= 1e-3", "2*b**2*epsilon < 3; delta <= 1/1000"),
        (r"assume n^10 > sqrt(a + b); n^(1/2) > log(1/delta)", "n**10 > sqrt(a + b); n**(1/2) > log(1/delta)"),
        (r"assume abs(a) <= max(b, 1); ab < 1", "Abs(a) <= Max(b, 1); a*b < 1"),
        (r"assume x_1 > 0; x1 < 1; R_hat > 0; lambda_max > 0", "x_1 > 0; x_1 < 1; R_hat > 0; lambda_max > 0"),
        (r"assume a, b > 0", "a > 0; b > 0"),
        (r"assume 0 \le a, b \le 1", "0 <= a; 0 <= b; a <= 1; b <= 1"),
        (r"assume 0 < a, b", "0 < a; 0 < b"),
        (r"assume a > 0, b > 1", "a > 0; b > 1"),
        (r"assume 0 < a < \infty", "0 < a"),
        (r"assume a, b \in (0, 1]; \delta in [0, oo)", "a > 0; a <= 1; b > 0; b <= 1; delta >= 0"),
        (r"assume n \in \mathbb{Z}; a \in \mathbb R; b \in \R_{>0}", "b > 0; int n"),
        (r"assume n \in \{1, 2, \dots, b\}", "n >= 1; n <= b; int n"),
        (r"integer n; assume n \ge 1", "n >= 1; int n"),
        (r"integers n, a", "int a; int n"),
        (r"integer n \ge 2", "n >= 2; int n"),
        (r"assume n is a positive integer; a real", "n > 0; int n"),
        (r"let a > 0", "a > 0"),
        (r"assume a > b, n integer", "a > b; int n"),
        (r"assume a > 0, \quad b > 0 \text{ and } n > 0", "a > 0; b > 0; n > 0"),
        (r"assume", ""),
        ("assume a > 0;\n%   b > 0", "a > 0; b > 0"),
        ("assume a > 0\n% certbound: assume b > 0", "a > 0; b > 0"),
        (r"check", ""),
        (r"", ""),
    ],
)
def test_assumptions(claims, directive, expected):
    (claim,) = claims(f"% certbound: {directive}\n{DISPLAY}")
    assert (claim.doubt, given(claim)) == ("", expected)


@pytest.mark.parametrize(
    "directive",
    [
        "assume n >",
        "assume n is large",
        "assume n > 1,500, a > 0",
        "assume n > 0 an b > 0",
        "integer n; a",
        "integer n, a > 0",
        "asume n > 0",
        r"assume n \gg 1",
        "assume x_iy_i > 0",
        "assume n",
    ],
)
def test_an_unreadable_directive_makes_its_display_unreadable(claims, directive):
    (claim,) = claims(f"% certbound: {directive}\n{DISPLAY}")
    assert claim.relation is None
    assert "directive on line 1" in claim.doubt


@pytest.mark.parametrize(
    "directive",
    ["always assume a > 0", "assume-all a > 0", "global a > 0", "assume globally a > 0", "assume a > 0 from now on"],
)
def test_lasting_assumptions(claims, directive):
    source = (
        f"% certbound: {directive}\nText.\n% certbound: assume b > 0\n\\[a \\le b\\]\n% certbound: check\n\\[a = 1\\]"
    )
    assert list(map(given, claims(source))) == ["a > 0; b > 0", "a > 0"]


def test_only_lasting_assumptions_that_bear_on_a_step_are_used(claims):
    (claim,) = claims("% certbound: always assume x > y; y > 0; z > 0\n\\[x \\ge 0\\]")
    assert given(claim) == "x > y; y > 0"


def test_a_declaration_lasts_unless_it_shares_a_line_with_assume(claims):
    source = "% certbound: integer n\n% certbound: assume k > 0; integer k\n\\[n = k\\]\n% certbound\n\\[n = k\\]"
    assert list(map(given, claims(source))) == ["k > 0; int k; int n", "int n"]


def test_forget(claims):
    source = "% certbound: always a > 0; b > 0\n% certbound: forget a\n\\[a=b\\]\n"
    source += "% certbound: forget\n% certbound\n\\[a=b\\]"
    assert list(map(given, claims(source))) == ["b > 0", ""]


@pytest.mark.parametrize(
    ("directive", "display", "expected"),
    [
        (r"define \alpha = 2c; c := x + 1", r"\alpha(1 - \alpha) = 0", "2*(x + 1)*(1 - 2*(x + 1)) == 0"),
        (r"let h(u) = u\log u", r"h(2x)^2 = h(u)", "(2*x*log(2*x))**2 == u*log(u)"),
        (r"define kl(p, q) = p - q", r"\mathrm{kl}(q\|p) = 0", "q - p == 0"),
        (r"define a_k = 1/k", r"\sum_{k=1}^2 a_k = 0", "Sum(1/k, (k, 1, 2)) == 0"),
        (r"term \widehat{R}(f), c(f)", r"2\hat R\left(f\right)^2 \le c(f)(1-c)", "2*R_hat(f)**2 <= c(f)*(1 - c)"),
        (r"terms \mathbb{E}[X]; \|w\|_2", r"\mathbb{E}[X]^2 \le \lVert w\rVert_2^2", "E[X]**2 <= ||w||_2**2"),
        (r"term R(f), R(g); define \mathcal{E}(f) = R(f) - 1", r"\mathcal{E}(f) = R(g)", "R(f) - 1 == R(g)"),
        (r"variables n m", r"n(1 - x) = m(1 + x)", "n*(1 - x) == m*(1 + x)"),
        (r"assume n > 0", r"n(1 - x) = 0", "n*(1 - x) == 0"),
        (r"assume \mathrm{err} \ge 0", r"2\,\text{err} \ge 0", "2*err >= 0"),
        (r"assume e > 0", r"e^2 = 0", "e**2 == 0"),
        (r"assume x > e", r"e^2 = x", "exp(2) == x"),
        (r"term c(f)", r"c(g) = 0", "c(g) == 0"),
        (r"term c(f); assume c > 0", r"c(f + g) = 0", "c(f + g) == 0"),
        (r"term \mathbb{E}X", r"\mathbb{E}X^2 = 0", "E[X**2] == 0"),
        (r"term f(x_i)", r"\sum_{i=1}^n f(x_i) = 0", "Sum(f(x_i), (i, 1, n)) == 0"),
        (r"define u = x_k", r"\sum_{k=1}^n u = 0", None),
        (r"define u = k^2", r"\sum_{k=1}^n u = 0", None),
        (r"define a_n = 2^n", r"a_{n+1} = 2a_n", "2**(n + 1) == 2*2**n"),
        (r"term R(f); define G(f) = R(f)", r"G(g) = 0", "R(g) == 0"),
    ],
)
def test_terms_and_definitions(read, directive, display, expected):
    assert read(f"% certbound: {directive}\n\\[{display}\\]") == [expected]


@pytest.mark.parametrize("directive", ["term a + b", "define x = x + 1", "define 2x = 1", "define x", "always x >"])
def test_an_unreadable_declaration_is_reported_and_casts_doubt_where_it_could_matter(claims, directive):
    check = "Text\n% certbound: check\n"
    own, related, unrelated = claims(f"% certbound: {directive}\n{check}\\[x < a\\]{check}\\[y < z\\]")
    assert (own.place.line, own.relation) == (1, None)
    assert "paper.tex:1" in related.doubt
    assert (str(unrelated.relation), unrelated.doubt) == ("y < z", "")


def test_an_old_definition_does_not_stand_in_for_an_unreadable_new_one(read):
    assert read("% certbound: define a = 1\nText\n% certbound: define a = 1/2b\n\\[a = 1\\]") == [None, "a == 1"]


def test_an_assumption_without_a_display_does_not_leak(claims):
    stray, later = claims("% certbound: assume x > 0\n$x \\ge 0$\n% certbound: check\n\\[x \\ge 0\\]")
    assert "no display follows" in stray.doubt
    assert given(later) == ""
