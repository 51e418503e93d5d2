"""How many false bounds `falsify` refutes, and the worst coverage that it finds for published intervals."""

import time
from importlib.metadata import version
from statistics import median

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from scipy.special import bdtrc
from statsmodels.stats.proportion import proportion_confint

import certbound as cb
from certbound.falsification.budget import Budget
from certbound.falsification.functions.reading import Options, read_subject
from certbound.trusted.coverage.proportions import exhaust
from tests.benchmarks.published_intervals import ROWS
from tests.falsification import further_bounds, further_kinds, kinds, known_bounds
from tests.testing.false_statements import FALSE_STATEMENTS
from tests.testing.general_statements import FALSE

BUDGET = 5
TRIALS = 200
SIZES = (20, 100)


class Finished(BaseException):
    pass


def monte_carlo(bound, run):
    """Hypothesis draws a law, n and delta; simulation and a binomial test at 1e-9 judge each. No shrinking."""
    deadline, rng = time.process_time() + BUDGET, np.random.default_rng(run)
    atoms = st.lists(st.tuples(st.floats(0, 1), st.floats(1e-3, 1)), min_size=2, max_size=4)

    @seed(run)
    @settings(
        max_examples=10**9,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(atoms, st.integers(2, 2000), st.floats(1e-12, 0.5))
    def covers(law, n, delta):
        if time.process_time() > deadline:
            raise Finished(False)
        support, masses = np.array(law).T
        probs = masses / masses.sum()
        misses = sum(bound(x, delta) < support @ probs - 1e-9 for x in rng.choice(support, (TRIALS, n), p=probs))
        if misses and bdtrc(misses - 1, TRIALS, delta) < 1e-9:
            raise Finished(True)

    try:
        covers()
    except Finished as finished:
        return finished.args[0]
    return False


def search(bound, budget=BUDGET, **options):
    """The report's data and its CPU seconds."""
    start = time.process_time()
    found = cb.falsify(bound, budget, **{"clock": "work", **options}).to_dict()
    return found | {"seconds": time.process_time() - start}


def refuted(reports):
    return f"{sum(report['status'] == 'refuted' for report in reports)} of {len(reports)}"


def coverage(function, options):
    """A witness is shrunk, so it is not the worst case. For a proportion the worst is computed at every n."""
    report = search(function, **{"n": SIZES, "delta": 0.05, **options})
    case = report["witness"] or report["closest"] or {"failure_probability": 0, "estimated": True}
    failure = case["failure_probability"]
    if report["witness"] and report["kind"] == "proportion":
        claim = read_subject(function, Options(**options), Budget.unlimited(), 0).claim
        failure = max(exhaust(claim, n, 0.05, lambda _: None).failure for n in range(SIZES[0], SIZES[1] + 1))
    is_estimate = case.get("estimated") or case.get("method") == "sampled"
    return f"{'≈' * bool(is_estimate)}{max(1 - failure, 0):.3f}"


def rates():
    means = list(known_bounds.INVALID.values())
    further = [bound for name, bound in further_bounds.INVALID.items() if not name.startswith("slow")]
    false = [search(bound) for bound in means + further]
    false += [search(case.function, **case.options) for case in kinds.FALSE + further_kinds.FALSE]
    valid = [search(bound, 1) for bound in known_bounds.VALID.values()]
    valid += [search(case.function, 1, **case.options) for case in kinds.VALID + further_kinds.VALID]
    caught = sum(report["status"] == "refuted" for report in false[: len(means)])
    return (
        f"In {BUDGET} s of counted work each, `falsify` refutes {refuted(false)} false functions of all kinds (median "
        f"{median(report['seconds'] for report in false):.1f} CPU seconds), and in 1 s {refuted(valid)} valid ones. "
        f"Of {len(means)} false bounds on a mean it refutes {caught}"
        f"; Hypothesis, with {TRIALS} simulated samples a law, refutes {sum(monte_carlo(bound, 0) for bound in means)}."
    )


def statements():
    false = [*FALSE_STATEMENTS.values(), *FALSE.values()]
    return f"It refutes {refuted([search(statement) for statement in false])} false statements."


def table():
    lines = ["| Library | Promise | Worst coverage found |", "|---|---|---|"]
    for (library, promise), functions in ROWS.items():
        found = ", ".join(f"{name} {coverage(*entry)}" for name, entry in functions.items())
        lines.append(f"| {library} | {promise} | {found} |")
    return "\n".join(lines)


def default_run():
    report = search(proportion_confint, None, clock="wall", fixed={"method": "binom_test"})
    if not (witness := report["witness"]):
        return "statsmodels' `binom_test` interval survives a default run."
    return (
        f"statsmodels' `binom_test` interval inverts an exact test numerically. A default run finds coverage "
        f"{1 - witness['failure_probability']:.4f} at n = {witness['n']} and δ = {witness['delta']}, in "
        f"{report['seconds']:.0f} CPU seconds."
    )


def main():
    print(
        f"## Falsifying\n\n{rates()} {statements()} All are model-written, model-labelled and seen in development.\n\n"
        f"The table searches n from {SIZES[0]} to {SIZES[1]} at δ = 0.05, with SciPy {version('scipy')} and "
        f"statsmodels {version('statsmodels')}; ≈ marks an estimate. An approximate method promises 95% only in the "
        f"limit or on average, so a lower figure is no fault.\n\n{table()}\n\n{default_run()}"
    )


if __name__ == "__main__":
    main()
