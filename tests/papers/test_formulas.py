"""One side of a relation is read as meant, or refused."""

import pytest

READABLE = [
    (r"\frac12 x + \tfrac{a}{b} - \dfrac1n", "1/2*x + a/b - 1/n"),
    (r"\frac{15b^2\epsilon}{6-4b^2\epsilon}", "15*b**2*epsilon/(6 - 4*b**2*epsilon)"),
    (r"\left(1+\frac{x}{n}\right)^{n}", "(1 + x/n)**n"),
    (r"\Bigl[a + b\Bigr]\bigl\{a - b\bigr\}", "(a + b)*(a - b)"),
    (r"n(1-\epsilon) + n", "n*(1 - epsilon) + n"),
    (r"b^2(x-y)^2 b", "b**2*(x - y)**2*b"),
    (r"e^{-2n\varepsilon^2} + \mathrm{e}^x + {\rm e}", "exp(-2*n*varepsilon**2) + exp(x) + exp(1)"),
    (r"e^{-t^2/2}", "exp(-t**2/2)"),
    (r"\exp\left\{-x\right\} y", "exp(-x)*y"),
    (r"\min\{a,b\} + \max\left(a, b, 0\right)", "Min(a, b) + Max(a, b, 0)"),
    (r"|x| - 2|y|", "Abs(x) - 2*Abs(y)"),
    (r"|2|x| - 1|", "Abs(2*Abs(x) - 1)"),
    (r"\bigl||x|-|y|\bigr|", "Abs(Abs(x) - Abs(y))"),
    (r"||x|-|y||", "Abs(Abs(x) - Abs(y))"),
    (r"|x||y||z|", "Abs(x)*Abs(y)*Abs(z)"),
    (r"\lvert x\rvert^p \left|y\right|", "Abs(x)**p*Abs(y)"),
    (r"\log|\mathcal{H}| + \log\frac1\delta", "log(Abs(H_cal)) + log(1/delta)"),
    (r"c\log 2 + 2\ln(1/\delta)", "c*log(2) + 2*log(1/delta)"),
    (r"\log x\log y + \log\log n", "log(x)*log(y) + log(log(n))"),
    (r"\log^2 n + \log n^2", "log(n)**2 + log(n**2)"),
    (r"\log_2 n + \log_b(n)", "log2(n) + log(n)/log(b)"),
    (r"\log(2/\delta)/(2n)", "log(2/delta)/(2*n)"),
    (r"\log x/\log 2", "log(x)/log(2)"),
    (r"\log 2 \cdot c", "log(2)*c"),
    (r"\sqrt2 n + \sqrt[4]{x}", "sqrt(2)*n + x**(1/4)"),
    (r"x^2y + x^\frac12 + 2^{-k}n2^n", "x**2*y + x**(1/2) + 2**(-k)*n*2**n"),
    (r"\frac{1}{n}(a + b) x^k(1 - x)", "1/n*(a + b)*x**k*(1 - x)"),
    (r"\sin x\cos x + \exp{-x} + \abs{a - b}^2 + x_{\rm max}", "sin(x)*cos(x) + exp(-x) + Abs(a - b)**2 + x_max"),
    (r"\Gamma(n + 1) + \frac{1}{\pi(1 + x^2)}", "gamma(n + 1) + 1/(pi*(1 + x**2))"),
    (r"\int_0^1\int_0^x y\,dy\,dx\ + a\ b", "Integral(Integral(y, (y, 0, x)), (x, 0, 1)) + a*b"),
    (r"\int_0^1 \frac{dx}{1+x}", "Integral(1/(1 + x), (x, 0, 1))"),
    (r"-x^2", "-x**2"),
    (r"a - b \times -c", "a - b*(-c)"),
    (r"0.5x + .25 + 10\,000 + 1{,}000", "1/2*x + 1/4 + 10000 + 1000"),
    (r"x_1^2 + x^2_1 + x_{12} + x_1x_2", "x_1**2 + x_1**2 + x_12 + x_1*x_2"),
    (r"\hat{f}_n + \widehat{f_n} + \hat f + f", "f_hat_n + f_hat_n + f_hat + f"),
    (r"R^* + R^{\star} + y' + y^\prime + x_i^* + x^*_i", "R_star + R_star + y_prime + y_prime + x_star_i + x_star_i"),
    (r"\lambda_{\max} + \lambda_\text{max} + r_\infty^2", "lambda_max + lambda_max + r_inf**2"),
    (r"\binom{n}{k} + {n \choose k} + {a \over b} + 2k!", "binomial(n, k) + binomial(n, k) + a/b + 2*factorial(k)"),
    (r"\lfloor x \rfloor + \left\lceil x/2 \right\rceil", "floor(x) + ceiling(x/2)"),
    (r"\sum_{k=1}^n k^2 + 1", "Sum(k**2, (k, 1, n)) + 1"),
    (r"\frac1n\sum\limits^{\infty}_{k=0} x^k/k!", "1/n*Sum(x**k/factorial(k), (k, 0, oo))"),
    (r"\int_0^\infty 2e^{-at}\,\mathrm{d}t + 1", "Integral(2*exp(-a*t), (t, 0, oo)) + 1"),
    (r"\int_{-1}^1 x + 1 \, dx", "Integral(x + 1, (x, -1, 1))"),
    (r"(x - 1)_+ + (a \wedge b)", "Max(x - 1, 0) + Min(a, b)"),
    (r"\underbrace{2x}_{T_1} - \underbrace{(a+b)^2}_{= T_2}", "2*x - (a + b)**2"),
    (r"\textcolor{red}{x}\,y\;\! \displaystyle + {} \operatorname{erf}(z)", "x*y + erf(z)"),
    (r"\max\{x, 1\}^2 + xye^x + y", "Max(x, 1)**2 + x*y*exp(x) + y"),
    (r"x \hspace{1mm} y \mkern-2mu z \negthinspace \mspace{3mu}", "x*y*z"),
    (r"\mathcal{R} - R_{\text{cal}}", "R_cal - R_{cal}"),
    (r"2\pi\sigma^2", "2*pi*sigma**2"),
    (r"E[X+Y] + \mathbb{E}X + \mathrm{Var}(X)", "E[X + Y] + E[X] + Var[X]"),
    (r"\mathbb{E}_{z \sim P}[\ell(h, z) \mid S]", r"E_{z\simP}|{S}[ell(h, z)]"),
    (r"\Pr(X > t, Y \le s) + \mathbb{1}\{x \ne y\}", "P[t < X and Y <= s] + 1[x != y]"),
    (r"||x|| + \|x\|_\infty + \langle x, \nabla f(x) \rangle", "||x|| + ||x||_inf + <x, ∇f(x)>"),
    (r"exp(1+x) + ln x + O(1/n)", "exp(1 + x) + log(x) + O(1/n)"),
    (r"a_1 + \dots + a_n + \sum_{i \in [n]} x_i", "Sum(a_k, (k, 1, n)) + Sum(x_i, (i, 1, n))"),
    (r"\min_u u^2 + \sup_{f \in F} f(x)(1 - y)", "inf(u**2, u) + sup(f(x)*(1 - y), f in F)"),
    ("α − β² · ε", "alpha - beta**2*varepsilon"),
]
UNCLEAR = [
    *(r"\log(x + 1)(x + 2)", r"\mathrm{}", "x . 0", r"\mathrm{a+b}"),
    *(r"\log 2\cosh x", r"\log^{(2)} n", r"x_10^2", r"\{x\}", r"a \star b", r"dy/dx", r"\floor{x}^2", r"\log_10 x"),
    *(r"c(f)", r"c(f) + c", r"n(1-x)", r"f'(x+1)", r"f(x) + f(x+1) + f", r"c\left(f\right)"),
    *(
        r"c{(f)}",
        r"(f+g)(x)",
        r"{c}(f) c",
        r"c\,(f) + c",
        r"f^{-1}(y) + f",
        r"\hat{c}_n(f^*)",
        r"\Phi(x - y)",
    ),
    *(r"1/2n", r"a/b/c", r"1/2(1-c)", r"1/n\sum_{k=1}^n k", r"\log 2N", r"\log 1/\delta", r"\log 2\,c", r"\log n/n"),
    *(r"\log(x)^2", r"\log{1+x}", r"\log{2}n", r"\sin^{-1}x", r"2\frac12", r"2^10", r"x2", r"2 3", r"1e-3", r"1,000"),
    *(r"{a+b}^2", r"2{a+b}", r"a-{b+c}", r"{ab}^2", r"\frac{a}{b}^2", r"x^a^b", r"x_a_b", r"n!!", r"f^{(2)}"),
    *(r"|a|b|c|", r"|x", r"\mathbf{w}^2", r"EX^2", r"\Delta x", r"\frac{df}{dx}"),
    *(r"MSE", r"e^{i\pi}", r"x_+", r"\overline{x+y}", r"a \pm b", r"50\%"),
    *(r"\int_0^1 x", r"(a+b]"),
    *(r"x \text{ times } y", r"\begin{cases} 1 & x \\ 0 & y \end{cases}", r"\unknown", r"\frac{1}", r"(x", r"x)", r""),
]


@pytest.mark.parametrize(("latex", "meaning"), READABLE)
def test_readable(read, latex, meaning):
    assert read(f"% certbound: check\n\\[ {latex} = 0. \\]") == [f"{meaning} == 0"]


@pytest.mark.parametrize("latex", UNCLEAR)
def test_what_is_unclear_is_refused_or_in_doubt_or_keeps_each_reading(claims, latex):
    (claim,) = claims(f"% certbound: check\n\\[ 0 \\le {latex} \\]")
    assert claim.doubt or len(claim.versions) > 1
