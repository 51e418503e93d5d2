"""Finding the displays: macros, inputs, comments, Markdown and limits."""

import pytest

from certbound import InputError
from certbound.papers.reading.claims import read_paper

CHECK = "% certbound: check\n"


@pytest.mark.parametrize(
    ("preamble", "display", "expected"),
    [
        (r"\newcommand{\eps}{\varepsilon}", r"\eps^2", "varepsilon**2"),
        (r"\newcommand\sq[1]{\left(#1\right)^2}", r"\sq{a+b} \sq x", "(a + b)**2*x**2"),
        (r"\newcommand*{\p}[2][2]{#2^{#1}}", r"\p{x} + \p[3]{y}", "x**2 + y**3"),
        (r"\def\s{a+b}", r"2\s + \frac\s2", "2*a + b + (a + b)/2"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"\abs*{x} + \abs[\big]{y}", "Abs(x) + Abs(y)"),
        (r"\DeclarePairedDelimiterX\d[2]{|}{|}{#2 - #1}", r"\d*{x}{y} + \d[\big]{1}{z}", "Abs(y - x) + Abs(z - 1)"),
        (r"\DeclarePairedDelimiterXPP\e[1]{\exp}{(}{)}{^2}{3#1}", r"\e{x}", "exp(3*x)**2"),
        (r"\DeclareMathOperator{\erfc}{erfc}", r"\erfc(x)", "erfc(x)"),
        (r"\let\a\phi \let\phi\varphi \let\varphi\a", r"\phi - \varphi", "varphi - phi"),
        (r"\def\c{1} {\def\c{2}} \begin{proof}\renewcommand\c{3}\end{proof}", r"\c", "1"),
        (r"\def\c{1} {\gdef\c{2}} \providecommand\c{3}", r"\c", "2"),
        (r"\def\c{1} \iffalse \def\c{2} \fi \newcommand\unused{\def\c{3}}", r"\c", "1"),
        (r"\def\c{1} \newcommand\set[1]{\def\c{#1}} \set{4}", r"\c", "4"),
        (r"\renewcommand{\log}{\log_2}\let\log\exp", r"\log(x)", "exp(x)"),
        (r"\newif\iflong \def\c{1} \iflong \def\c{2} \fi", r"\c", None),
        (r"\def\c{1} \ifthenelse{\boolean{long}}{\def\c{2}}{}", r"\c", None),
        (r"\def\c{1} \newcommand\hide[1]{} \hide{\gdef\c{2}} \if0 \def\c{3} \fi", r"\c", "1"),
        (r"\def\x{$\x}\x", "1", "1"),
        (r"\def\pair(#1){#1}", r"\pair(x)", None),
        (r"\def\loop{\loop}", r"\loop", None),
        (r"\def\fork{\fork\fork}", r"\fork", None),
        (r"\def\d#1{\d{#1#1}}", r"\d x", None),
        ("", r"\frac{1}{x", None),
        ("", "{" * 500 + "x" + "}" * 500, None),
        ("", "(" * 900 + "x" + "+1)" * 300 + ")" * 600, None),
        ("", "x+" * 5000 + "x", None),
        ("", "x," * 5000 + "x", None),
        ("", "x<" * 11000 + "x", None),
    ],
    ids=range(28),
)
def test_macros_and_what_follows_them(read, preamble, display, expected):
    found = read(f"{preamble}\n{CHECK}\\[ {display} = 0 \\]\n{CHECK}\\[ 1 < 2 \\]")
    assert found == [expected and f"{expected} == 0", "1 < 2"]


def test_macros_may_open_a_display(read):
    preamble = r"\def\be{\begin{equation}} \def\ee{\end{equation}} \newenvironment{eq}{\[}{\]}"
    assert read(f"{preamble}\n{CHECK}\\be a = b \\ee\n{CHECK}\\begin{{eq}} c = d \\end{{eq}}") == ["a == b", "c == d"]


def test_only_marked_displays_are_read_and_the_rest_are_counted(write):
    source = r"""
        \[ 1 = 1 \] costs 5\% and \$3, $a$$b$, \verb|\[|.
        % \[ 2 = 2 \]
        % certbound is the tool that checks this file
        % % certbound: check
        \begin{verbatim}
        % certbound: check
        \[ 3 = 3 \]
        \end{verbatim}
        \[ 4 = 4 \]
        %certbound: check
        It follows that
        $$ 5 = 5 $$
        \begin{equation} % certbound: check
          6 = 6
        \end{equation}
        \[ 7 = 7 \] % certbound: check
        \[ 8 = 8 \]
        \end{document}
        % certbound: check
        \[ 9 = 9 \]
    """
    claims, unchecked = read_paper(write(source))
    assert ([str(claim.relation) for claim in claims], unchecked) == (["5 == 5", "6 == 6", "7 == 7"], 3)


def test_inputs(write, claims):
    write(r"\newcommand{\half}{\frac12}", "style.sty")
    write(f"\n{CHECK}\\[ \\half = x \\]\\endinput {CHECK}\\[ 1 = 2 \\]", "parts/proof.tex")
    inner, missing, outer = claims(
        f"\\usepackage{{amsmath,style}}\\input parts/proof \\input{{gone}}\n{CHECK}\\[y=z\\]"
    )
    assert (str(inner.relation), str(inner.place).endswith("proof.tex:3")) == ("1/2 == x", True)
    assert "gone was not found" in missing.doubt
    assert str(outer.place).endswith("paper.tex:3")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"\input{paper}", "inputs itself"),
        (r"\[ a = b", "never closed"),
        ("x " * 2_100_000, "4,000,000 bytes"),
        (r"\[" + "{" * 3000 + r"\]", "braces or brackets"),
    ],
    ids=range(4),
)
def test_a_hopeless_file_is_refused(claims, source, message):
    with pytest.raises(InputError, match=message):
        claims(source)


def test_markdown(write):
    source = r"""# Notes
$\newcommand{\half}{\frac12}$ It costs $5, or 10% less: $$1 = 1$$

<!-- % certbound: assume x > 0 -->
$$
\begin{aligned} \half x &\le x \\
  &< 2x \end{aligned}
$$

```text
% certbound: check
$$ 2 = 2 $$
```
`$$ 3 = 3 $$` <!-- $$ 4 = 4 $$ -->

% certbound: check
```math
y = y
```
> <!-- certbound: check --> $$
> z > 0
> $$
"""
    claims, unchecked = read_paper(write(source, "notes.md"))
    found = [(claim.place.line, str(claim.relation)) for claim in claims]
    assert (found, unchecked) == ([(6, "1/2*x <= x"), (7, "x < 2*x"), (18, "y == y"), (21, "z > 0")], 1)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("cp1252", "\r")])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    path = tmp_path / "paper.tex"
    path.write_text(f"{CHECK}By Hölder's inequality,\n\\[ a \\le b \\]\n", encoding=encoding, newline=newline)
    assert [(claim.place.line, str(claim.relation)) for claim in read_paper(path)[0]] == [(3, "a <= b")]
