"""Complexity regularisation: the bounds of Nowak's lecture, corrected, and their sharper forms."""

from dataclasses import replace
from fractions import Fraction

from certbound.bounds.means import (
    BOUNDED_LOSS,
    CONFIDENCE,
    KRAFT,
    M,
    R,
    R_hat,
    between,
    delta,
    description_length,
    eps,
    log_confidence,
)
from certbound.formula import Expr, Relation, exp, factorial, log, sqrt, variables
from certbound.statements import (
    ES,
    E,
    Mean,
    Statement,
    Var,
    Y,
    argmin,
    code,
    empirical_excess,
    empirical_risk,
    excess,
    f_star,
    loss,
    member,
    n,
    named,
    predict,
    risk,
    squared_loss,
)

b, k, theta, C = variables("b k theta C")
SOURCE = "R. Nowak, ECE 901, Lecture 12: Complexity regularization and the squared loss (2009)"
BOUNDED = (b > 0, *between(-b / 2, Y, b / 2), *between(-b / 2, predict(), b / 2))

U = named("U", "U", (f_star - Y) ** 2 - squared_loss())
penalty = code() * log(2) / (n * eps)
f_hat = named("f_hat", r"\widehat{f}_n", argmin(empirical_risk(squared_loss()) + penalty))
root_penalty = M * sqrt((code() * log(2) + log(n) / 2) / (2 * n))
f_root = named("f_hat", r"\widehat{f}_n", argmin(R_hat + root_penalty))
f_zero = member("f_0")


def _from_lecture(name: str, title: str, claim: Relation, hypotheses: tuple[Relation, ...]) -> Statement:
    return Statement(f"complexity-regularization/{name}", claim, hypotheses, title=title, source=SOURCE)


HOEFFDING_ORACLE = _from_lecture(
    "hoeffding-oracle",
    "The oracle inequality for any bounded loss",
    ES(risk(loss(f_root), f_root)) <= R + root_penalty + M / sqrt(n),
    (M > 0, *BOUNDED_LOSS, *KRAFT),
)
MEAN_EXAMPLE = _from_lecture(
    "mean-example",
    "The parametric rate of the sample mean",
    ES((Mean(Y) - theta) ** 2).eq(1 / n),
    (E(Y).eq(theta), Var(Y).eq(1)),
)
EXCESS_RISK = _from_lecture("excess-risk", "The excess risk", excess().eq(E((predict() - f_star) ** 2)), BOUNDED)
PROPOSITION_2 = _from_lecture("proposition-2", "Proposition 2", Var(U) <= 5 * b**2 * excess(), BOUNDED)


def proposition_1(h: Expr) -> Statement:
    claim = E(abs(U - E(U)) ** k) <= Var(U) / 2 * factorial(k) * h ** (k - 2)
    return replace(_from_lecture("proposition-1", "Proposition 1", claim, (*BOUNDED, k >= 2)), integers=("k",))


def named_alpha(formula: Expr) -> Expr:
    return named("alpha", r"\alpha", formula)


def oracle_inequalities(alpha: Expr, largest_eps: Expr) -> dict[str, Statement]:
    """Steps (3) to (6), Theorems 1 and 2 and the fast rate, for the constants that a variance bound leads to."""
    setting = (*BOUNDED, eps > 0, eps < largest_eps)
    gap, best = excess() - empirical_excess(), (1 + alpha) / (1 - alpha) * excess()
    scale = (1 - alpha) * n * eps

    def likely(name: str, title: str, claim: Relation, *, uniform: bool, events: int = 1) -> Statement:
        sure = _from_lecture(name, title, claim, (*setting, *(KRAFT if uniform else ()), *CONFIDENCE))
        return replace(sure, failure=delta if events == 1 else events * delta, uniform=uniform)

    statements = [
        likely("step-3", "Step (3)", gap <= log_confidence / (n * eps) + alpha * excess(), uniform=False),
        likely("step-4", "Step (4)", gap <= description_length / (n * eps) + alpha * excess(), uniform=True),
        likely(
            "step-5",
            "Step (5)",
            (1 - alpha) * excess(f_hat) <= empirical_excess() + description_length / (n * eps),
            uniform=True,
        ),
        likely(
            "step-6",
            "Step (6)",
            empirical_excess() <= (1 + alpha) * excess() + log_confidence / (n * eps),
            uniform=False,
        ),
        likely(
            "theorem-1",
            "Theorem 1",
            excess(f_hat) <= best + (code() * log(2) + 2 * log_confidence) / scale,
            uniform=True,
            events=2,
        ),
        _from_lecture(
            "theorem-2",
            "Theorem 2",
            ES(excess(f_hat)) <= best + code() * log(2) / scale + 4 / scale,
            (*setting, *KRAFT),
        ),
        _from_lecture(
            "fast-rate",
            "The fast rate when the class holds the regression function",
            ES(excess(f_hat)) <= (C * log(n) * log(2) + 4) / scale,
            (*setting, *KRAFT, predict(f_zero).eq(f_star), code(f_zero) <= C * log(n)),
        ),
    ]
    return {statement.id.partition("/")[2]: statement for statement in statements}


PROPOSITION_1 = proposition_1(named("h", "h", 2 * b**2 / 3))
NOTE_ALPHA = named_alpha(15 * b**2 * eps / (6 - 4 * b**2 * eps))
ORACLE_INEQUALITIES = oracle_inequalities(NOTE_ALPHA, 6 / (19 * b**2))
THEOREM_2 = ORACLE_INEQUALITIES["theorem-2"]

SHARP_VARIANCE = Statement(
    "sharp/variance",
    Var(U) <= Fraction(4, 3) * b**2 * excess() - excess() ** 2,
    BOUNDED,
    title="Proposition 2 with the best constant",
)
kappa = named("kappa", r"\kappa", 1 - exp(-eps * b**2 * (1 - eps * b**2 / 2)))
beta = named("beta", r"\beta", 2 * eps * b**2 / (3 - eps * b**2))
WIDE_RANGE = (*BOUNDED, eps > 0, eps < 2 / b**2)
EXPONENTIAL_MOMENT = Statement(
    "sharp/exponential-moment",
    E(exp(eps * U)) <= exp(-kappa * excess() / b**2),
    WIDE_RANGE,
    title="The exponential moment of U",
)
SHARP_THEOREM_1 = Statement(
    "sharp/theorem-1",
    excess(f_hat) <= eps * b**2 / kappa * ((1 + beta) * excess() + penalty + 2 * log_confidence / (n * eps)),
    (*WIDE_RANGE, *KRAFT, *CONFIDENCE),
    2 * delta,
    uniform=True,
    title="Theorem 1 on the widest range",
)
SHARP_THEOREM_2 = Statement(
    "sharp/theorem-2",
    ES(excess(f_hat)) <= eps * b**2 / kappa * (excess() + penalty),
    (*WIDE_RANGE, *KRAFT),
    title="Theorem 2 on the widest range, with no additive term",
)

kappa_by_variance = named("kappa", r"\kappa", eps * b**2 - Fraction(4, 3) * (exp(eps * b**2) - 1 - eps * b**2))
MOMENT_BY_VARIANCE = Statement(
    "sharp/moment-by-variance",
    E(exp(eps * U)) <= exp(-kappa_by_variance * excess() / b**2),
    (*BOUNDED, eps > 0),
    title="The exponential moment of U, from its variance",
)
BEST_KAPPA, AT_BEST_RATE = Fraction(23, 50), (*BOUNDED, eps.eq(1 / b**2))
MOMENT_AT_BEST_RATE = Statement(
    "sharp/moment-at-best-rate",
    E(exp(eps * U)) <= exp(-BEST_KAPPA * excess() / b**2),
    AT_BEST_RATE,
    title="The exponential moment of U near the best rate",
)
THEOREM_2_AT_BEST_RATE = Statement(
    "sharp/theorem-2-at-best-rate",
    ES(excess(f_hat)) <= 1 / BEST_KAPPA * (excess() + penalty),
    (*AT_BEST_RATE, *KRAFT),
    title="Theorem 2 with the constant 2.174",
)
