"""Textbook constants with known values (model-labelled). A decimal means that there is no closed form."""

from dataclasses import dataclass

from flint import arb

from certbound import derive
from certbound.formula import enclose, parse
from certbound.prover.search.sampling import samples, value_at
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.inequalities.goals import region


@dataclass(frozen=True)
class Case:
    name: str
    job: str
    formula: str
    variables: str  # "unknown | for_all" for a threshold
    assume: str
    expected: str
    integers: str = ""

    @property
    def assumptions(self):
        return [part for part in self.assume.split(";") if part]

    def run(self, timeout=60):
        options = {"assume": self.assumptions, "integers": self.integers, "timeout": timeout}
        if self.job == "closed_form":
            return derive.closed_form(self.formula, **options)
        if self.job == "threshold":
            unknown, _, for_all = self.variables.partition("|")
            return derive.threshold(self.formula, unknown, for_all=for_all, **options)
        return getattr(derive, self.job)(self.formula, self.variables, **options)

    def grade(self, result):
        """One of "right", "enclosed" (where a closed form exists), "unknown" and "wrong"."""
        if not result:
            return "unknown"
        if self.expected.endswith("oo") or (result.expr is not None and is_infinite(result.expr)):
            return "right" if str(result.expr) == self.expected else "wrong"
        expected, rounded = parse(self.expected), "." in self.expected
        if result.enclosure:
            low, high = (arb(str(end)) for end in result.enclosure)
            inside = low.union(high).overlaps(enclose(expected) * arb(1, 1e-9 if rounded else 0))
            return "wrong" if not inside else "right" if rounded else "enclosed"
        where = region(result.conditions, self.integers.split())
        for point in samples(where, expected - result.expr)[::7]:
            found, known = value_at(result.expr, point), value_at(expected, point)
            if found is not None and known is not None and not arb(found).overlaps(known * arb(1, 1e-9)):
                return "wrong"
        return "right"


def T(name, *rest):
    return Case(name, "threshold", *rest)


def Lo(name, *rest):
    return Case(name, "minimum", *rest)


def Hi(name, *rest):
    return Case(name, "maximum", *rest)


def C(name, formula, *rest):
    return Case(name, "closed_form", formula, "", *rest)


UNIT = "0 < p < 1; 0 < q < 1"
KL = "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))"
ENTROPY = "-p*log(p) - (1 - p)*log(1 - p)"
ALPHA = "eps*b**2/(2*(1 - 2*b**2*eps/3))"
SMALL = "b > 0; eps > 0; 2*b**2*eps < 3"

NOTE = [
    T(
        "moment condition",
        "(2*b**2)**(k - 2) <= factorial(k)*h**(k - 2)/2",
        "h | k",
        "b > 0; h > 0; k >= 2",
        "2*b**2/3",
        "k",
    ),
    C("alpha", f"5*{ALPHA}", SMALL, "15*b**2*eps/(6 - 4*b**2*eps)"),
    T("alpha below one", f"5*{ALPHA} < 1", "eps", SMALL, "6/(19*b**2)"),
    C(
        "tail to expectation",
        "Integral(2*exp(-(1 - a)*n*eps*t/2), (t, 0, oo))",
        "a < 1; n > 0; eps > 0",
        "4/((1 - a)*n*eps)",
    ),
]

TEXTBOOK = [
    T("sign variable", "log(cosh(x)) <= c*x**2", "c | x", "", "1/2"),
    T("sign variable, exponentiated", "cosh(x) <= exp(c*x**2)", "c | x", "", "1/2"),
    T("uniform variable", "sinh(x)/x <= exp(c*x**2)", "c | x", "x > 0", "1/6"),
    T("Hoeffding's lemma", "log(1 - p + p*exp(t)) - p*t <= c*t**2", "c | p t", "0 < p < 1", "1/8"),
    T("Pinsker", f"{KL} >= c*(p - q)**2", "c | p q", UNIT, "2"),
    T("Bernstein's mgf", "(exp(x) - 1 - x)*(1 - c*x) <= x**2/2", "c | x", "x >= 0", "1/3"),
    T("Bennett to Bernstein", "(1 + u)*log(1 + u) - u >= u**2/(2 + c*u)", "c | u", "u >= 0; c >= 0", "2/3"),
    T("lower Chernoff", "d + (1 - d)*log(1 - d) >= c*d**2", "c | d", "0 <= d < 1", "1/2"),
    T("upper Chernoff", "(1 + d)*log(1 + d) - d >= c*d**2", "c | d", "0 <= d <= 1", "2*log(2) - 1"),
    T("exp below a parabola", "exp(x) <= 1 + x + c*x**2", "c | x", "x <= 1", "exp(1) - 2"),
    T("log above a parabola", "log(1 + x) >= x - c*x**2", "c | x", "x >= -1/2", "4*log(2) - 2"),
    T("Mills' ratio", "erfc(x/sqrt(2))/2 <= c*exp(-x**2/2)/x", "c | x", "x > 0", "1/sqrt(2*pi)"),
    T("Gaussian tail factor", "erfc(x/sqrt(2))/2 <= c*exp(-x**2/2)", "c | x", "x >= 0", "1/2"),
    T("Gaussian tail rate", "erfc(x) <= exp(-c*x**2)", "c | x", "x >= 0", "1"),
    T("small ball", "erf(x/(s*sqrt(2))) <= c*x", "c | x", "x >= 0; s > 0", "sqrt(2/pi)/s"),
    T("log below a root", "log(x) <= c*x**(1/20)", "c | x", "x >= 1", "20/exp(1)"),
    T("log below a power", "log(x) <= c*x**a", "c | x", "x > 0; a > 0", "1/(a*exp(1))"),
    T("power below exp", "x**3 <= c*exp(x)", "c | x", "x >= 0", "27/exp(3)"),
    T("elliptical potential", "Min(1, u) <= c*log(1 + u)", "c | u", "u >= 0", "1/log(2)"),
    T("bandit kl", "-log(1 - 4*eps**2)/2 <= c*eps**2", "c | eps", "0 <= eps <= 1/4", "8*log(4/3)"),
    T("entropy above a parabola", f"{ENTROPY} >= c*p*(1 - p)", "c | p", "0 < p < 1", "4*log(2)"),
    T("entropy below a root", f"{ENTROPY} <= c*sqrt(p*(1 - p))", "c | p", "0 < p < 1", "2*log(2)"),
    T(
        "two-point log-Sobolev",
        "(a**2*log(a**2) + b**2*log(b**2))/2 - (a**2 + b**2)/2*log((a**2 + b**2)/2) <= c*(a - b)**2",
        "c | a b",
        "a > 0; b > 0",
        "1/2",
    ),
    T("Hedge", "h/(1 - exp(-h)) <= 1 + h/2 + c*h**2", "c | h", "h > 0", "1/12"),
    T("AdaBoost", "sqrt(1 - 4*g**2) <= exp(-c*g**2)", "c | g", "0 <= g <= 1/2", "2"),
    T("Young", "a*b <= eps*a**2 + c*b**2", "c | a b", "eps > 0", "1/(4*eps)"),
    T("fast rate", "x <= a**2 + c*b", "c | x a b", "x >= 0; a >= 0; b >= 0; x <= a*sqrt(x) + b", "2"),
    T(
        "squared loss is Lipschitz",
        "Abs(a**2 - b**2) <= L*Abs(a - b)",
        "L | a b",
        "M > 0; Abs(a) <= M; Abs(b) <= M",
        "2*M",
    ),
    T("second moment", "4*q*(1 - q) + q**2 <= c", "c | q", "0 <= q <= 1", "4/3"),
    T(
        "Hoeffding's sample size",
        "2*exp(-2*n*eps**2) <= delta",
        "n",
        "n > 0; eps > 0; 0 < delta < 1",
        "log(2/delta)/(2*eps**2)",
    ),
    T(
        "Hoeffding's radius",
        "H*exp(-2*n*eps**2/M**2) <= delta",
        "eps",
        "n > 0; eps > 0; M > 0; H >= 1; 0 < delta < 1",
        "M*sqrt(log(H/delta)/(2*n))",
    ),
    T(
        "Bernstein's radius",
        "t**2/(2*(v + b*t/3)) >= L",
        "t",
        "t > 0; v > 0; b > 0; L > 0",
        "b*L/3 + sqrt(b**2*L**2/9 + 2*v*L)",
    ),
    T("whole sample size", "2*exp(-n/50) <= 1/20", "n", "n >= 1", "185", "n"),
    T("Stirling from below", "factorial(n) >= c*sqrt(n)*(n/exp(1))**n", "c | n", "n >= 1", "sqrt(2*pi)", "n"),
    T("Stirling from above", "factorial(n) <= c*sqrt(n)*(n/exp(1))**n", "c | n", "n >= 1", "exp(1)", "n"),
    T("central binomial", "binomial(2*n, n) <= c*4**n/sqrt(n)", "c | n", "n >= 1", "1/sqrt(pi)", "n"),
    T("sum of inverse roots", "Sum(1/sqrt(k), (k, 1, n)) <= c*sqrt(n)", "c | n", "n >= 1", "2", "n"),
    T("range of a quadratic bound", "exp(x) <= 1 + x + x**2", "c | x", "0 <= x <= c", "1.7932821329"),
    T("log of one plus a square", "log(1 + x**2) <= c*x", "c | x", "x >= 0", "0.8047423425"),
    T("no constant", "log(x) <= c", "c | x", "x > 0", "oo"),
    Lo("AM-GM", "a/t + b*t", "t", "a > 0; b > 0; t > 0", "2*sqrt(a*b)"),
    Lo("Massart", "log(N)/lam + lam*s**2/2", "lam", "N > 1; s > 0; lam > 0", "s*sqrt(2*log(N))"),
    Lo("Gaussian Chernoff", "exp(lam**2*v/2 - lam*t)", "lam", "v > 0; t > 0; lam > 0", "exp(-t**2/(2*v))"),
    Hi("Poisson rate", "lam*t - v*(exp(lam) - 1 - lam)", "lam", "v > 0; t > 0", "(v + t)*log(1 + t/v) - t"),
    Hi("Bernoulli rate", "lam*p - log(1 - q + q*exp(lam))", "lam", UNIT, KL),
    Hi("chi-square rate", "lam*t + log(1 - 2*lam)/2", "lam", "t > 0; lam < 1/2", "(t - 1 - log(t))/2"),
    Lo(
        "sub-gamma quantile",
        "L/lam + v*lam/(2*(1 - c*lam))",
        "lam",
        "L > 0; v > 0; c > 0; lam > 0; c*lam < 1",
        "sqrt(2*v*L) + c*L",
    ),
    Lo("bias and variance", "h**2 + 1/(n*h)", "h", "n > 0; h > 0", "3/(2*n)**(2/3)"),
    Hi("sub-exponential rate", "lam*t - lam**2/2", "lam", "t > 0; 0 <= lam <= 1", "t*Min(t, 1) - Min(t, 1)**2/2"),
    Lo("x log x", "x*log(x)", "x", "x > 0", "-exp(-1)"),
    Hi("compound interest", "(1 + 1/x)**x", "x", "x > 0", "exp(1)"),
    Lo("two steps", "a/s + s/t + t", "s t", "a > 0; s > 0; t > 0", "3*a**(1/3)"),
    Hi("square over a power of two", "n**2/2**n", "n", "n >= 0", "9/8", "n"),
    C("exponential tail", "Integral(exp(-a*t), (t, 0, oo))", "a > 0", "1/a"),
    C("Gaussian tail moment", "Integral(2*t*exp(-t**2/(2*s**2)), (t, 0, oo))", "s > 0", "2*s**2"),
    C("Gaussian integral", "Integral(exp(-n*t**2), (t, 0, oo))", "n > 0", "sqrt(pi/n)/2"),
    C("Dudley", "Integral(sqrt(log(a/t)), (t, 0, a))", "a > 0", "a*sqrt(pi)/2"),
    C("peeling", "Sum(k*r**k, (k, 1, oo))", "0 < r < 1", "r/(1 - r)**2"),
    C("union weights", "Sum(d/(k*(k + 1)), (k, 1, n))", "n >= 1", "d*n/(n + 1)", "n"),
    C("Basel", "Sum(6*d/(pi*k)**2, (k, 1, oo))", "", "d"),
    C("Poisson mgf", "Sum(exp(t*k)*m**k/factorial(k), (k, 0, oo))", "m > 0", "exp(m*exp(t))"),
    C("sophomore's dream", "Sum(1/k**k, (k, 1, oo))", "", "1.2912859971"),
]

SECOND_BATCH = [
    T("tanh from below", "tanh(x) >= x - c*x**3", "c | x", "x >= 0", "1/3"),
    T("one minus exp", "1 - exp(-x) >= c*x", "c | x", "0 <= x <= 1", "1 - exp(-1)"),
    T("one minus exp, any range", "1 - exp(-x) >= c*x", "c | x", "0 <= x <= M; M > 0", "(1 - exp(-M))/M"),
    T(
        "Bennett's lemma",
        "exp(lam*x) <= 1 + lam*x + c*x**2",
        "c | x",
        "x <= b; b > 0; lam > 0",
        "(exp(lam*b) - 1 - lam*b)/b**2",
    ),
    T("log of one minus", "log(1 - x) >= -c*x", "c | x", "0 <= x <= 1/2", "2*log(2)"),
    T("Topsoe", "log(1 + x) >= c*x/(2 + x)", "c | x", "x >= 0", "2"),
    T("chi-square mgf", "-lam - log(1 - 2*lam)/2 <= c*lam**2", "c | lam", "-1/4 <= lam <= 1/4", "8*log(2) - 4"),
    T("Laurent-Massart", "-u - log(1 - 2*u)/2 <= c*u**2/(1 - 2*u)", "c | u", "0 <= u < 1/2", "1"),
    T(
        "kl above Hellinger",
        f"{KL} >= c*((sqrt(p) - sqrt(q))**2 + (sqrt(1 - p) - sqrt(1 - q))**2)",
        "c | p q",
        UNIT,
        "1",
    ),
    T("kl below chi-square", f"{KL} <= c*(p - q)**2/(q*(1 - q))", "c | p q", UNIT, "1"),
    T("kl of a lower tail", "p*log(p/q) - p + q >= c*(q - p)**2/q", "c | p q", "0 < p; p <= q", "1/2"),
    T("logistic smoothness", "log(1 + exp(x)) <= log(2) + x/2 + c*x**2", "c | x", "", "1/8"),
    T("logistic above zero-one", "c*log(1 + exp(-x)) >= 1", "c | x", "x <= 0", "1/log(2)"),
    T("Polya", "erf(x)**2 <= 1 - exp(-c*x**2)", "c | x", "", "4/pi"),
    T("Gordon", "erfc(x/sqrt(2))/2 >= c*x/(1 + x**2)*exp(-x**2/2)", "c | x", "x >= 0", "1/sqrt(2*pi)"),
    T("Jordan", "sin(x) >= c*x", "c | x", "0 <= x <= pi/2", "2/pi"),
    T("cosine", "1 - cos(x) <= c*x**2", "c | x", "", "1/2"),
    T("sum of roots", "sqrt(a) + sqrt(b) <= c*sqrt(a + b)", "c | a b", "a >= 0; b >= 0", "sqrt(2)"),
    T("fourth power of a sum", "(a + b)**4 <= c*(a**4 + b**4)", "c | a b", "", "8"),
    T("weighted square", "(a + b)**2 <= (1 + r)*a**2 + c*b**2", "c | a b", "r > 0", "1 + 1/r"),
    T("three squares", "(x + y + z)**2 <= c*(x**2 + y**2 + z**2)", "c | x y z", "", "3"),
    T("Gaussian bump", "x*exp(-x**2/(2*s**2)) <= c", "c | x", "s > 0", "s*exp(-1/2)"),
    T("moment by mgf", "x**p <= c*exp(x)", "c | x", "x > 0; p > 0", "(p/exp(1))**p"),
    T("log inversion", "x >= a*log(x)", "c | a x", "a > 0; x > 0; x >= c*a*log(a); c >= 1", "exp(1)/(exp(1) - 1)"),
    T("exp above a line", "exp(x) >= c*x", "c | x", "x >= 0", "exp(1)"),
    T("log below a power, which", "log(x) <= x**c", "c | x", "x > 1; c > 0", "exp(-1)"),
    T("factorial from below", "factorial(n) >= (n/c)**n", "c | n", "n >= 1; c > 0", "exp(1)", "n"),
    T("Bernstein's factorial", "factorial(k) >= 2*c**(k - 2)", "c | k", "k >= 2; c > 0", "3", "k"),
    T("harmonic sum", "Sum(1/k, (k, 1, n)) <= log(n) + c", "c | n", "n >= 1", "1", "n"),
    T("compound interest from below", "(1 - 1/n)**n >= c", "c | n", "n >= 2", "1/4", "n"),
    T(
        "realizable sample size",
        "H*(1 - eps)**n <= delta",
        "n",
        "n > 0; H >= 1; 0 < eps < 1; 0 < delta < 1",
        "log(delta/H)/log(1 - eps)",
    ),
    T(
        "whole sample size, in general",
        "exp(-2*n*eps**2) <= delta",
        "n",
        "eps > 0; 0 < delta < 1",
        "ceiling(log(1/delta)/(2*eps**2))",
        "n",
    ),
    T("self-bounding", "x <= a*sqrt(x) + b", "x", "x >= 0; a > 0; b > 0", "(a + sqrt(a**2 + 4*b))**2/4"),
    T("Gaussian quantile", "erfc(z/sqrt(2)) <= 1/20", "z", "", "1.9599639845"),
    T("kl inverse", "log(1/(10*q))/10 + 9*log(9/(10*(1 - q)))/10 <= 1/20", "q", "1/10 <= q < 1", "0.2200786011"),
    T("union weights", "Sum(c/k**2, (k, 1, oo)) <= 1", "c", "", "6/pi**2"),
    Lo("Hedge rate", "log(N)/eta + eta*T/8", "eta", "N >= 2; T > 0; eta > 0", "sqrt(T*log(N)/2)"),
    Lo(
        "Hoeffding's exponent",
        "-s*t + s**2*n*(b - a)**2/8",
        "s",
        "t > 0; n > 0; a < b; s > 0",
        "-2*t**2/(n*(b - a)**2)",
    ),
    Lo(
        "multiplicative Chernoff",
        "exp(m*(exp(t) - 1) - t*(1 + d)*m)",
        "t",
        "m > 0; d > 0; t > 0",
        "(exp(d)/(1 + d)**(1 + d))**m",
    ),
    Lo("Cantelli", "(v + u**2)/(t + u)**2", "u", "v > 0; t > 0; u >= 0", "v/(v + t**2)"),
    Lo("AdaBoost's step", "(1 - e)*exp(-a) + e*exp(a)", "a", "0 < e < 1", "2*sqrt(e*(1 - e))"),
    Lo("logistic Bayes risk", "p*log(1 + exp(-f)) + (1 - p)*log(1 + exp(f))", "f", "0 < p < 1", ENTROPY),
    Lo("kernel bandwidth", "A*h**4 + B/(n*h)", "h", "A > 0; B > 0; n > 0; h > 0", "5*A*(B/(4*A*n))**(4/5)"),
    Lo("soft threshold", "(x - y)**2/2 + Abs(x)", "x", "y >= 1", "y - 1/2"),
    Hi(
        "sub-gamma rate",
        "lam*t - v*lam**2/(2*(1 - c*lam))",
        "lam",
        "t > 0; v > 0; c > 0; lam > 0; c*lam < 1",
        "v/c**2*(1 + c*t/v - sqrt(1 + 2*c*t/v))",
    ),
    Hi("Bhatia-Davis", "(b - m)*(m - a)", "m", "a <= m <= b", "(b - a)**2/4"),
    Hi("missing mass", "p*(1 - p)**n", "p", "0 < p < 1; n >= 1", "(n/(n + 1))**n/(n + 1)"),
    Hi("conjugate of exp", "x*y - exp(x)", "x", "y > 0", "y*log(y) - y"),
    Hi("log over a root", "log(n)/sqrt(n)", "n", "n >= 1", "log(7)/sqrt(7)", "n"),
    Hi("Dawson-like bump", "x*erfc(x)", "x", "x >= 0", "0.2403755868"),
    C("truncated tail", "Integral(Min(1, N*exp(-t)), (t, 0, oo))", "N >= 1", "1 + log(N)"),
    C("Gaussian moment", "Integral(t**3*exp(-t**2/2), (t, 0, oo))", "", "2"),
    C("power entropy", "Integral(t**(-p/2), (t, 0, d))", "0 < p < 2; d > 0", "d**(1 - p/2)/(1 - p/2)"),
    C("geometric sum", "Sum(r**k, (k, 0, n))", "0 < r < 1; n >= 0", "(1 - r**(n + 1))/(1 - r)", "n"),
    C("sum of squares", "Sum(k**2, (k, 1, n))", "n >= 1", "n*(n + 1)*(2*n + 1)/6", "n"),
    C(
        "binomial mgf",
        "Sum(binomial(n, k)*p**k*(1 - p)**(n - k)*exp(t*k), (k, 0, n))",
        "0 < p < 1; n >= 1",
        "(1 - p + p*exp(t))**n",
        "n",
    ),
    C("normal mgf", "Integral(exp(lam*x - x**2/2), (x, -oo, oo))", "", "sqrt(2*pi)*exp(lam**2/2)"),
    C("chaining", "Sum(k/2**k, (k, 1, oo))", "", "2"),
]

THIRD_BATCH = [
    T(
        "moment condition, wider",
        "(3*b**2)**(k - 2) <= factorial(k)*h**(k - 2)/2",
        "h | k",
        "b > 0; h > 0; k >= 3",
        "b**2",
        "k",
    ),
    T(
        "moment condition, any range",
        "v*M**(k - 2) <= v*factorial(k)*h**(k - 2)/2",
        "h | k",
        "M > 0; v > 0; h > 0; k >= 2",
        "M/3",
        "k",
    ),
    T("alpha below a half", f"7*{ALPHA} <= 1/2", "eps", SMALL, "3/(23*b**2)"),
    T(
        "alpha below a level",
        "K*eps/(2*(1 - h*eps)) < a",
        "eps",
        "K > 0; h > 0; 0 < a < 1; eps > 0; h*eps < 1",
        "2*a/(K + 2*a*h)",
    ),
    T(
        "variance by excess risk",
        "(f + g - 2*y)**2 <= c*b**2",
        "c | f g y",
        "b > 0; 0 <= f <= b; 0 <= g <= b; 0 <= y <= b",
        "4",
    ),
    T("exp of a negative", "exp(-x) <= 1 - x + c*x**2", "c | x", "x >= 0", "1/2"),
    T("exp-concavity", "1 - x >= exp(-x - c*x**2)", "c | x", "0 <= x <= 1/2", "4*log(2) - 2"),
    T("Chernoff for large deviations", "(1 + d)*log(1 + d) - d >= c*d", "c | d", "d >= 1", "2*log(2) - 1"),
    T("Bennett above a logarithm", "(1 + u)*log(1 + u) - u >= c*u*log(1 + u)", "c | u", "u >= 0", "1/2"),
    T("sub-gamma rate from below", "1 + u - sqrt(1 + 2*u) >= c*u**2/(1 + u)", "c | u", "u >= 0", "1/2"),
    T("fair coin", "log(2) + p*log(p) + (1 - p)*log(1 - p) <= c*(p - 1/2)**2", "c | p", "0 < p < 1", "4*log(2)"),
    T("Hoeffding's lemma, scaled", "cosh(lam*a) <= exp(c*lam**2)", "c | lam", "a > 0", "a**2/2"),
    T("sigmoid is Lipschitz", "Abs(1/(1 + exp(-x)) - 1/2) <= c*Abs(x)", "c | x", "", "1/4"),
    T("log cosh from below", "log(cosh(x)) >= Abs(x) - c", "c | x", "", "log(2)"),
    T("softmax", "log(exp(a) + exp(b)) <= Max(a, b) + c", "c | a b", "", "log(2)"),
    T("Komatsu", "erfc(x) <= c*exp(-x**2)/(x + sqrt(x**2 + 4/pi))", "c | x", "x >= 0", "2/sqrt(pi)"),
    T("Hellinger below variation", "(sqrt(p) - sqrt(q))**2 <= c*Abs(p - q)", "c | p q", "p >= 0; q >= 0", "1"),
    T("Young's cubic", "a*b <= a**3/3 + c*b**(3/2)", "c | a b", "a >= 0; b >= 0", "2/3"),
    T("Bernoulli's inequality", "(1 - p)**n >= 1 - c*p", "c | p", "0 < p < 1; n >= 1", "n"),
    T("sum of inverse squares", "Sum(1/k**2, (k, 1, n)) <= c - 1/n", "c | n", "n >= 1", "2", "n"),
    T("inverse square sum", "Sum(1/k**2, (k, 1, n)) <= c", "c | n", "n >= 1", "pi**2/6", "n"),
    T("two beats a square", "2**n >= n**2", "c | n", "n >= c; c >= 0", "4", "n c"),
    T("VC sample size", "8*(2*n)**3*exp(-n/800) <= 1/20", "n", "n >= 2400", "30506", "n"),
    T(
        "margin radius",
        "4*exp(-n*eps**2/(8*(v + eps))) <= delta",
        "eps",
        "n > 0; v > 0; eps > 0; 0 < delta < 1",
        "(4*log(4/delta) + sqrt(16*log(4/delta)**2 + 8*n*v*log(4/delta)))/n",
    ),
    T(
        "Chebyshev's sample size",
        "s**2/(n*eps**2) <= delta",
        "n",
        "n > 0; s > 0; eps > 0; delta > 0",
        "s**2/(delta*eps**2)",
    ),
    T("step size", "(1 - eta*L)**2 < 1", "eta", "eta > 0; L > 0", "2/L"),
    Lo("gradient descent", "D**2/(2*eta) + eta*G**2*T/2", "eta", "D > 0; G > 0; T > 0; eta > 0", "D*G*sqrt(T)"),
    Lo("explore then commit", "m*g + T*g*exp(-m*g**2/4)", "m", "g > 0; T > 0", "4/g*(1 + log(T*g**2/4))"),
    Lo(
        "Exp3", "log(K)/eta + (exp(1) - 2)*eta*K*T", "eta", "K >= 2; T >= 1; eta > 0", "2*sqrt((exp(1) - 2)*K*T*log(K))"
    ),
    Lo("nonparametric rate", "m**(-2*s) + m/n", "m", "m > 0; n > 0; s > 0", "(1 + 2*s)*(2*s*n)**(-2*s/(2*s + 1))"),
    Lo("exponential Chernoff", "exp(-lam*t)/(1 - lam)", "lam", "t > 1; 0 <= lam < 1", "t*exp(1 - t)"),
    Lo(
        "chi-square Chernoff",
        "exp(-lam*t)*(1 - 2*lam)**(-k/2)",
        "lam",
        "k > 0; t > k; 0 < lam < 1/2",
        "(t/k)**(k/2)*exp((k - t)/2)",
    ),
    Hi("Rademacher rate", "lam*t - log(cosh(lam))", "lam", "-1 < t < 1", "((1 + t)*log(1 + t) + (1 - t)*log(1 - t))/2"),
    Lo(
        "ridge shrinkage",
        "(lam**2*w**2 + s**2)/(1 + lam)**2",
        "lam",
        "lam >= 0; w > 0; s > 0",
        "s**2*w**2/(s**2 + w**2)",
    ),
    Lo("hinge Bayes risk", "p*Max(0, 1 - f) + (1 - p)*Max(0, 1 + f)", "f", "0 <= p <= 1", "2*Min(p, 1 - p)"),
    Lo(
        "Dudley's cut-off",
        "4*a + 12*B*log(1/a)/sqrt(n)",
        "a",
        "a > 0; B > 0; n > 0",
        "12*B/sqrt(n)*(1 + log(sqrt(n)/(3*B)))",
    ),
    Hi("Huber conjugate", "x*y - Abs(x)**3/3", "x", "y >= 0", "2*y**(3/2)/3"),
    Lo("moment method", "(p/t**2)**(p/2)", "p", "p > 0; t > 0", "exp(-t**2/(2*exp(1)))"),
    C("maximal inequality", "Integral(Min(1, 2*exp(-2*n*t)), (t, 0, oo))", "n > 0", "(1 + log(2))/(2*n)"),
    C("tail from a level", "u + Integral(N*t*exp(-n*t**2), (t, u, oo))", "n > 0; u > 0", "u + N*exp(-n*u**2)/(2*n)"),
    C("absolute normal", "Integral(Abs(x)*exp(-x**2/(2*s**2))/(s*sqrt(2*pi)), (x, -oo, oo))", "s > 0", "s*sqrt(2/pi)"),
    C(
        "binomial variance",
        "Sum((k - n*p)**2*binomial(n, k)*p**k*(1 - p)**(n - k), (k, 0, n))",
        "0 < p < 1; n >= 1",
        "n*p*(1 - p)",
        "n",
    ),
    C(
        "Bernstein's series",
        "Sum(v*lam**k*h**(k - 2)/2, (k, 2, oo))",
        "lam > 0; h > 0; lam*h < 1",
        "v*lam**2/(2*(1 - lam*h))",
    ),
    C("gamma moment", "Integral(t**k*exp(-t), (t, 0, oo))", "k >= 0", "factorial(k)", "k"),
    C("Maurer's sum", "Integral(1/sqrt(t*(1 - t)), (t, 0, 1))", "", "pi"),
]
