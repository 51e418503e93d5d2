from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certbound.formula import FUNCTIONS, Expr, Integral, Relation, Sum, add, call, mul, num, oo, parse, pi, var
from certbound.latex import to_latex
from certbound.papers.deciding.explicit import RealFormulas
from certbound.papers.reading.claims import read_paper


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("2*b**2/3", r"\frac{2b^2}{3}"),
        ("15*b**2*eps/(6 - 4*b**2*eps)", r"\frac{15b^2\varepsilon}{6 - 4b^2\varepsilon}"),
        ("c*log(2) + log(1/delta)", r"c\log 2 + \log\frac{1}{\delta}"),
        ("log(2)*c + log(2*N)", r"\log(2)c + \log(2N)"),
        ("log(x)**2", r"(\log x)^2"),
        ("z + a - (b - c)", "z + a - (b - c)"),
        ("exp(-n*eps**2/2)", r"e^{-n\varepsilon^2/2}"),
        ("exp(e)", r"\exp(e)"),
        ("(1 + x/n)**n", r"\left(1 + \frac{x}{n}\right)^n"),
        ("2*(1/2)*x*3", r"2 \cdot \frac{1}{2}x \cdot 3"),
        ("x*(2/3)*(4/9)", r"x\frac{2}{3} \cdot \frac{4}{9}"),
        ("log(1 + x)*(1 - x)", r"\log(1 + x) \cdot (1 - x)"),
        ("0.46*x**(1/3)", "0.46x^{1/3}"),
        ("R_hat - R_star + f_hat_n*r_inf**2", r"\widehat{R} - R^* + \widehat{f}_n r_{\infty}^2"),
        ("2*code_length*x", r"2\,\mathit{code}_{\mathrm{length}}x"),
        ("x1 + x_1", r"\mathit{x1} + \mathit{x\_1}"),
        ("Max(0, Abs(x) - 1)", r"\max\{0, \lvert x\rvert - 1\}"),
    ],
)
def test_conventions(text, latex):
    assert to_latex(parse(text)) == latex


NAMES = [
    "x",
    "n",
    "d",
    "e",
    "delta",
    "varepsilon",
    "Lambda_1",
    "f_hat_n",
    "R_star",
    "y_prime",
    "r_inf",
    "loss",
    "E",
    "l",
]
NUMBERS = st.one_of(st.integers(-3, 1200), st.sampled_from([Fraction(1, 2), Fraction(-2, 3), Fraction(23, 50)]))


def extend(inner):
    several = st.lists(inner, min_size=2, max_size=3)
    no_standard_notation = ("Phi", "lambertw", "digamma", "trigamma")
    unary = st.sampled_from([n for n, entry in FUNCTIONS.items() if entry.arity == 1 and n not in no_standard_notation])
    return st.one_of(
        several.map(lambda terms: add(*terms)),
        several.map(lambda factors: mul(*factors)),
        inner.map(lambda x: -x),
        st.builds(
            lambda op, a, b: Expr(op, (a, b)), st.sampled_from(["div", "pow", "Min", "Max", "binomial"]), inner, inner
        ),
        st.builds(call, unary, inner),
        st.builds(lambda body, upper: Sum(mul(body, var("k")), "k", 1, upper), inner, st.just(oo) | inner),
        st.builds(lambda body, lower: Integral(add(body, var("t")), "t", lower, oo), inner, inner),
    )


FORMULAS = st.recursive(
    st.one_of(st.sampled_from(NAMES).map(var), NUMBERS.map(num), st.just(pi)), extend, max_leaves=10
)


def as_written(node):
    """`node` without what print cannot show: how a + b + c or abc nests, and which factor carries a sign."""
    if node.op == "num":
        value = node.label
        magnitude = num(abs(value)) if value.denominator in (1, 50) else num(abs(value.numerator)) / value.denominator
        return -magnitude if value < 0 else magnitude
    if node.op == "mul" and any(arg.op == "mul" for arg in node.args):
        return as_written(mul(*(part for arg in node.args for part in (arg.args if arg.op == "mul" else [arg]))))
    args = [as_written(arg) for arg in node.args]
    if node.op in ("mul", "div") and args[0].op == "neg":
        return -as_written(node.with_args(args[0].args[0], *args[1:]))
    if node.op in ("add", "mul"):
        args = [part for arg in args for part in (arg.args if arg.op == node.op else [arg])]
    return node.with_args(*args)


@settings(max_examples=400)
@given(FORMULAS)
def test_reading_what_was_printed_gives_the_same_formula(tmp_path_factory, formula):
    path = tmp_path_factory.getbasetemp() / "printed.tex"
    names = ", ".join(to_latex(var(name)) for name in sorted(formula.free | {"z"}))
    path.write_text(f"% certbound: variables {names}\n\\[ {to_latex(Relation(formula, '<=', var('z')))} \\]")
    (claim,), _ = read_paper(path)
    assert claim.relation is not None, (to_latex(formula), claim.doubt)
    assert as_written(RealFormulas().of(claim.relation.left)) is as_written(formula)


def test_text_and_sympy_are_set_like_trees():
    import sympy

    x = sympy.Symbol("x")
    assert to_latex("x/2") == to_latex(x / 2) == r"\frac{x}{2}"
    assert to_latex("x ≤ 1") == to_latex(x <= 1) == r"x \le 1"
    assert to_latex("0 < delta <= 1") == r"0 < \delta \le 1"


def test_an_infinite_value_is_set_although_no_claim_may_hold_it():
    assert to_latex(oo) == r"\infty"
