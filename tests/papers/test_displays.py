"""Rows, columns and remarks: where one relation ends and the next begins."""

import pytest


def marked(body, environment="align*"):
    return f"% certbound: check\n\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"a &= b \label{one} \\ &\le c \nonumber \\[2pt] &< d. \qedhere", ["a == b", "b <= c", "c < d"]),
        (r"a &= b \\ &\quad + c \\ &\quad - d \\ &\le y", ["a == b + c - d", "b + c - d <= y"]),
        (r"a &= b + {} \\ &\qquad c", ["a == b + c"]),
        (r"a &= b + \\ & + c = \\ &= d", ["a == b + c", "b + c == d"]),
        (r"a &= b \\ &\quad - c \le d", ["a == b - c", "b - c <= d"]),
        (r"a &= b \\ -c &\le d", ["a == b", "-c <= d"]),
        (r"a &= b, \\ c &= d \\ &= y", ["a == b", "c == d", "d == y"]),
        (r"&a + b \\ &\quad= c", ["a + b == c"]),
        (r"& a = b \\ & c = d", ["a == b", "c == d"]),
        (r"a &= b & c &= d", ["a == b", "c == d"]),
        (r"a &=& b \\ &\le& c", ["a == b", "b <= c"]),
        (r"a &= \Bigl(b \\ &\quad + c\Bigr) d", ["a == (b + c)*d"]),
        (r"a &= \left(b \right. \\ &\quad \left. + c\right) d", ["a == (b + c)*d"]),
        (r"a &= b && \text{by Jensen} \\ &\le c && \text{(since $x \ge 0$)}", ["a == b", "b <= c"]),
        (r"a &= b && \text{Jensen} \\ &\le c \tag{$*$} \\ &= d \quad (3)", ["a == b", "b <= c", "c == d"]),
        (r"a &\overset{(i)}{\le} b \stackrel{\eqref{x}}{=} c", ["a <= b", "b == c"]),
        (r"a &= b \intertext{and so} &= c", ["a == b", "b == c"]),
        (r"a = 2b \quad\text{and}\quad c = d, \qquad 2x \le y", ["a == 2*b", "c == d", "2*x <= y"]),
        (r"a \leqslant b \geq c \not= d <= y", ["a <= b", "b >= c", "c != d", "d <= y"]),
        (r"E[X] &\le a \\ &\le b \approx c", ["E[X] <= a", "a <= b", None]),
        (r"u := x^2 \le 2u", ["x**2 <= 2*x**2"]),
        (r"a &= b \\ &\quad (c + d)", [None]),
        (r"a &= b \\ &\quad c \le d", [None, None]),
        (r"& a = b \\ & -c = d", [None, None]),
        (r"a &= b & c &= d \\ &= x & &= y", ["a == b", None, None, None]),
        (r"a, b \ge 0", [None]),
        (r"0 < a, b < 1", [None, None]),
        (r"X \overset{d}{=} Y", [None]),
        (r"a + b", [None]),
        (r"a &= b \\ &= c & \text{AM-GM} \\ &\le d \quad \because x > 0", ["a == b", "b == c", "c <= d"]),
        (r"&a \\ &= b \\ &\quad - c", ["a == b - c"]),
        (r"\boxed{a \le b}", ["a <= b"]),
        (r"x^2 =: u \le 2u", ["x**2 <= 2*x**2"]),
        (r"a &= b \\ -c \\ &\le d", [None, None]),
        (r"2a &> a & x &\ge 0", ["2*a > a", "x >= 0"]),
        (r"2x > x \text{ for } x > 0, \qquad 2y < y \text{ for } y < 0", ["2*x > x", "2*y < y"]),
    ],
)
def test_align(read, body, expected):
    assert read(marked(body)) == expected


@pytest.mark.parametrize(
    ("environment", "body", "expected"),
    [
        ("equation*", r"\begin{aligned} a &= b \end{aligned} \quad (5)", ["a == b"]),
        ("equation", r"\begin{array}{rcl} a &=& b \\ &<& c \end{array} \eqno(2)", ["a == b", "b < c"]),
        ("gather", r"a = b \\ c \le d", ["a == b", "c <= d"]),
        ("multline", r"a + b \\ - c = d \\ - x \le y", ["a + b - c == d - x", "d - x <= y"]),
        ("multline", r"a = b \\ c \le d", [None, None]),
        ("eqnarray*", r"a &=& b \\ & & + c \\ &\le& d", ["a == b + c", "b + c <= d"]),
        ("alignat", r"{2} a &= b &&+ c \\ &\le d", ["a == b + c", "b + c <= d"]),
        ("equation", r"\begin{split} a &= b \\ &\le c \end{split}.", ["a == b", "b <= c"]),
        ("equation", r"\begin{aligned}[t] a &= b \\ &\le c \end{aligned}", ["a == b", "b <= c"]),
    ],
)
def test_other_environments(read, environment, body, expected):
    assert read(marked(body, environment)) == expected


@pytest.mark.parametrize(
    "remark",
    [
        r"\quad\text{for all } x > 0.",
        r"\text{ if $x > 0$}",
        r", \qquad x > 0",
        r"\qquad (x > 0)",
        r"\quad\text{(for $x > 0$)}",
        r"\quad\text{for}\quad x > 0",
        r"\quad \forall x \in (0, \infty)",
        r"&& \text{whenever } x > 0",
    ],
)
def test_a_side_condition_is_assumed_and_not_claimed(claims, remark):
    (claim,) = claims(marked(rf"\log x &\le x - 1 {remark}"))
    assert (str(claim.relation), list(map(str, claim.given.sure)), claim.doubt) == ("log(x) <= x - 1", ["x > 0"], "")


@pytest.mark.parametrize(
    "body",
    [
        r"x^2 \le 2x \quad\text{for small } x",
        r"x^2 \le 2x \quad\text{with high probability}",
        r"x^2 \le 2x \quad \forall x \in \mathcal{X}",
        r"x^2 \le 2x \iff 0 \le x \le 2",
        r"x^2 \le 2x \quad\text{or}\quad 2x > 4",
        r"x^2 = 2x \pmod{2}",
        r"x^2 \ge 2x \quad\text{eventually}",
        r"x \le 1,500 \le y",
        r"x = \left(\begin{array}{cc} a & b \end{array}\right)",
        r"x^2 = 2x \text{ when } x = 0 \text{ or } x = 2",
        r"x^2 = 2x \text{ as } x \to 0",
    ],
)
def test_a_qualified_relation_is_in_doubt(claims, body):
    found = claims(marked(body))
    assert found
    assert all(claim.doubt for claim in found)


def test_each_relation_has_the_line_of_its_sign(claims):
    found = claims(marked("a\n  &= b % = z\n  + c \\\\\n  &\\le d < y"))
    assert [claim.place.line for claim in found] == [4, 6, 6]
