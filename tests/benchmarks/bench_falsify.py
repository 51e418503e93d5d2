"""How many false bounds `falsify` refutes and how fast, beside Hypothesis with Monte Carlo."""

import time
from statistics import median

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from scipy.special import bdtrc

import certbound as cb
from tests.falsification import further_bounds, known_bounds
from tests.testing.false_statements import FALSE_STATEMENTS, PROPOSITION_1_WITH_0_6, PROPOSITION_2_WITH_1_3
from tests.testing.general_statements import FALSE, TRUE

BUDGET = 5
TRIALS = 200


class Finished(BaseException):
    pass


def monte_carlo(bound, run):
    """Hypothesis draws a law, n and delta; simulation and a binomial test at 1e-9 judge each. No shrinking."""
    deadline, rng = time.perf_counter() + BUDGET, np.random.default_rng(run)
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
        if time.perf_counter() > deadline:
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


def certbound(bound, run, budget=BUDGET):
    return cb.falsify(bound, budget=budget, seed=run).status == "refuted"


def misses_8_percent(x, delta):
    """Random, wrong only at n = 100 and delta = 0.05, and half a millisecond a call."""
    end = time.perf_counter() + 5e-4
    value = further_bounds.eight_percent(x, delta)
    while time.perf_counter() < end:
        pass
    return value


def row(label, search, bounds, seeds, **options):
    refuted, seconds = 0, []
    for run in range(seeds):
        for bound in bounds:
            start = time.perf_counter()
            refuted += search(bound, run, **options)
            seconds.append(time.perf_counter() - start)
    tool = "certbound" if search is certbound else "Hypothesis with Monte Carlo"
    print(f"| {label} | {tool} | {seeds} | {refuted} of {len(seconds)} | {median(seconds):.2f} | {max(seconds):.2f} |")


def main():
    print("## Falsifying\n")
    print(
        f"Default settings and {BUDGET} s a search; times include certbound's shrinking. The peer draws, "
        f"with Hypothesis, a law, n and δ, and simulates {TRIALS} samples. The bounds, in `tests/testing/`, "
        "are model-written and model-labelled, and the search was developed against them.\n"
    )
    print("| Bounds | Search | Seeds | Refuted | Median seconds | Longest |\n|---|---|---|---|---|---|")
    false, valid = list(known_bounds.INVALID.values()), list(known_bounds.VALID.values())
    further = [bound for name, bound in further_bounds.INVALID.items() if not name.startswith("slow")]
    certbound(known_bounds.normal, 0)
    row(f"{len(false)} false", certbound, false, 5)
    row(f"{len(false)} false", monte_carlo, false, 1)
    row(f"{len(valid)} valid", certbound, valid, 1)
    row(f"{len(further)} false, of other kinds", certbound, further, 1)
    row(
        "Random, missing 8% at n = 100 and δ = 0.05 only, 0.5 ms a call; 40 s",
        certbound,
        [misses_8_percent],
        1,
        budget=40,
    )
    row("Proposition 2 with 1.3 for 5", certbound, [PROPOSITION_2_WITH_1_3], 3)
    row("Proposition 1 with h = 0.6b²", certbound, [PROPOSITION_1_WITH_0_6], 3)
    row(f"{len(FALSE_STATEMENTS)} false statements about a sample", certbound, FALSE_STATEMENTS.values(), 1)
    row(f"{len(FALSE)} false general statements", certbound, FALSE.values(), 1)
    row(f"{len(TRUE)} true general statements; 1 s", certbound, TRUE.values(), 1, budget=1)


if __name__ == "__main__":
    main()
