"""The right sides of the bounds for a whole class. A test holds each equal to the one that the catalogue proves."""

from collections.abc import Mapping
from fractions import Fraction

from certbound.errors import InputError
from certbound.trusted.formulas.balls import enclose, holds
from certbound.trusted.formulas.expr import Expr, variables
from certbound.trusted.formulas.functions import Max, Min, call, log, sqrt
from certbound.trusted.formulas.rounding import upper_float

B, K, Lambda, M, N, b_0, delta, eps, n, p, r = variables("B K Lambda M N b_0 delta eps n p r")
code_length, empirical_risk, rademacher = variables("code_length empirical_risk rademacher")
_a, _deviation = Lambda * r, sqrt(log(1 / delta) / (2 * n))

CODED_CLASS = "concentration/binary-kl-kraft"
LP_LOSS = "regression/remark-3"
# What each theorem adds to the empirical risk.
SLACKS: dict[str, Expr] = {
    "concentration/hoeffding": M * _deviation,
    "concentration/hoeffding-kraft": M * sqrt((code_length * log(2) + log(1 / delta)) / (2 * n)),
    "regression/theorem-1.5": M * sqrt((log(K) + log(1 / delta)) / (2 * n)),
    LP_LOSS: 2 * p * M ** (p - 1) * rademacher + 2 * M**p * _deviation,
    "regression/theorem-2.1": 4 * M * r * Lambda / sqrt(n) + M**2 * _deviation,
    "regression/theorem-2.5": 2 * r * Lambda / sqrt(n) + M * _deviation,
    "regression/theorem-2.7": 8 * r**2 * Lambda**2 / sqrt(n) * (sqrt(log(2 * N)) + sqrt(log(1 / delta) / 2) / 2),
    "sharp/kernel-ridge": (_a**2 + 2 * _a * B) / sqrt(n) + (_a + B) ** 2 * _deviation,
    "sharp/lasso": 2 * _a * (B + Max(_a, B)) * sqrt(log(N * (2 * N + 1)) / (2 * n)) + (_a + B) ** 2 * _deviation,
    "sharp/svr": 2 * (_a + b_0) / sqrt(n) + Max(0, M - eps) * _deviation,
}
# For each theorem about a ball, the norm that the ball is in, and the power of the error that its loss grows as.
BALLS = {
    **dict.fromkeys(["regression/theorem-2.1", "sharp/kernel-ridge"], (2, 2)),
    **dict.fromkeys(["regression/theorem-2.5", "sharp/svr"], (2, 1)),
    **dict.fromkeys(["regression/theorem-2.7", "sharp/lasso"], (1, 2)),
}
_BOUNDS = {theorem: empirical_risk + slack for theorem, slack in SLACKS.items()}
_BOUNDS[CODED_CLASS] = M * call("kl_inverse", Min(empirical_risk / M, 1), (code_length * log(2) + log(1 / delta)) / n)
_CONDITIONS = (M > 0, K >= 1, N >= 1, n >= 1, p >= 1, delta > 0, delta < 1)


def risk_bound(theorem: str, values: Mapping[str, Fraction]) -> float:
    """The theorem's bound, rounded up. It fails with probability at most `values["delta"]`."""
    if theorem not in _BOUNDS:
        raise InputError(f"{theorem} does not bound a risk by an empirical risk, so it cannot certify.")
    needed = _BOUNDS[theorem].free
    if missing := needed - values.keys():
        raise InputError(f"{theorem} needs a value for {', '.join(sorted(missing))}.")
    for condition in (*_CONDITIONS, *(name >= 0 for name in variables(" ".join(needed)))):
        if condition.free <= needed and not holds(condition, values):
            raise InputError(f"{theorem} needs {condition}.")
    return upper_float(enclose(_BOUNDS[theorem], values))
