"""Finding the displays: macros, inputs, comments, Markdown and limits."""

import itertools

import pytest

from certbound import InputError
from certbound.cli.main import main
from certbound.papers.reading.claims import read_paper

WALK = r"\def\walk#1{\ifx\walk#1\else\mk{#1}\expandafter\walk\fi}"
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
        (r"\def\pair(#1,#2){#1 - #2}", r"\pair(x,y)", "x - y"),
        (r"\def\pair(#1){#1}", r"\pair[x]", None),
        (
            r"\DeclarePairedDelimiterX{\ip}[2]{\langle}{\rangle}{#1, #2}",
            r"\ip*{u}{v} - \ip[\big]{v}{u}",
            "<u, v> - <v, u>",
        ),
        (r"\DeclarePairedDelimiterXPP\ex[1]{\exp}(){}{#1}", r"\ex{x}", "exp(x)"),
        (r"\let\old\abs \def\abs{\@ifstar{\old}{\old*}}", r"\abs{x} + \abs*{y}", "Abs(x) + Abs(y)"),
        (r"\NewDocumentCommand\p{s o m}{#3\IfValueT{#2}{^#2}}", r"\p*{x} + \p[3]{y}", "x + y**3"),
        (r"\providecommand\norm[1]{2 #1}", r"\norm{x}", "2*x"),
        (r"\foreach \x in {a,...,c} {\expandafter\xdef\csname h\x\endcsname{\noexpand\hat{\x}}}", r"\hb", "b_hat"),
        (r"\def\mk#1{\expandafter\def\csname h#1\endcsname{\hat #1}} \@tfor\x:=ab\do{\mk\x}", r"\hb", "b_hat"),
        (r"\def\mk#1{\expandafter\def\csname h#1\endcsname{\hat #1}} \forcsvlist\mk{a, b}", r"\hb", "b_hat"),
        (WALK + r"\def\mk#1{\expandafter\def\csname h#1\endcsname{\hat #1}} \walk ab\walk", r"\hb", "b_hat"),
        (r"\usepackage{physics}", r"\pqty{x + 1}^2 + \abs*{y}", "(x + 1)**2 + Abs(y)"),
        (r"\usepackage{amsmath,commath}", r"\del[2]{x + 1}^2", "(x + 1)**2"),
        (r"\def\name{\csname\name\endcsname}", r"\name", None),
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
    ids=itertools.count(),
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


def test_a_macro_may_open_a_display_through_another(read):
    preamble = r"\def\be{\begin{equation}} \def\ee{\end{equation}} \newcommand\eq[1]{\be #1 \ee}"
    assert read(preamble + r"\eq{a = b}") == ["a == b"]


def test_a_part_takes_the_macros_of_its_main_file_and_is_checked_once(tmp_path, capsys):
    (tmp_path / "parts").mkdir()
    part, root = tmp_path / "parts" / "a.tex", tmp_path / "main.tex"
    part.write_text(r"\[ \two = 1 + 1 \]")
    root.write_text(r"\documentclass{article} \def\two{2} \input{parts/a}")
    assert main(["check", "--no-cache", str(part)]) == main(["check", "--no-cache", str(part), str(root)]) == 0
    assert capsys.readouterr().out.count("1 proved") == 2


def test_an_empty_paper_says_so_in_an_editor(write, capsys):
    assert main(["check", "--format", "lines", str(write(""))]) == 3
    assert ":1: note: No displayed relation" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\[ a \le \dots \le b \]", ["a <= b"]),
        (r"\begin{align} a &= b \\ &\vdots \\ c &= d \end{align}", ["a == b", "c == d"]),
        (r"\begin{align} \text{First:} \quad a &= b \\ \text{Last:} \quad c &= d \end{align}", ["a == b", "c == d"]),
        (r"\[ \mathbb{E}\left[\left. X \right| Y\right] = 1 \]", ["E|{Y}[X] == 1"]),
        (r"\[ \sum_1^n a_i = 8KL \]", ["Sum(a_i, (i, 1, n)) == 8*K*L"]),
    ],
)
def test_layouts_of_lecture_notes(read, source, expected):
    assert read(source) == expected


def test_a_constraint_is_no_claim(steps):
    assert [step.status for step in steps(r"\[ \min_x f(x) \text{ subject to } x^2 = x \]")] == ["definition"]


def test_jekyll_sets_double_dollars_inline(write):
    source = "---\nlayout: post\n---\nLet $$x > 1$$ be fixed.\n\n$$x > 0$$\n"
    assert len(read_paper(write(source, "post.md"))[0]) == 1


def test_only_the_definitions_of_a_style_file_count(tmp_path):
    (tmp_path / "odd.cls").write_text(r"\def\two{2} \def\label{\@odd} \ifodd \[ $ \input{gone} \begin{lemma} {")
    (tmp_path / "main.tex").write_text(r"\documentclass{odd} \def\one{1} \[ \two > \one \label{a} \]")
    assert [str(claim.relation) for claim in read_paper(tmp_path / "main.tex")[0]] == ["2 > 1"]


def test_e_and_pi_may_be_functions_or_indices(read):
    assert read(r"\[ e(t + 1) = e(t) + \sum_{\pi \in S} \pi^2 \]") == ["e(t + 1) == e(t) + Sum(pi**2, pi in S)"]


def test_endless_conditionals_are_refused(write):
    with pytest.raises(InputError, match="macros expand to over"):
        read_paper(write(r"\iffalse\else " * 1500))
