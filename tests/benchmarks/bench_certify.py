"""Slack, speed and memory of held-out certificates beside the peers, and their error rates by simulation."""

import subprocess
import sys
import time
import tracemalloc
from contextlib import chdir
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from concentration_lib import empirical_hedged_capital_bound
from mapie.risk_control.methods import compute_hoeffding_bentkus_p_value
from scipy.optimize import brentq
from scipy.special import roots_legendre
from ville import BettingCS

import certbound as cb
from tests.certificates import simulations

DELTA = 0.05
MEASURE = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen([sys.executable, *sys.argv[1:]], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)
sys.exit(bool(status))
"""
SELECT = "import certbound, numpy; y, *p = numpy.load('wide.npy'); print(certbound.select(y, p, y_range=(0, 1)))"
LAWS = {
    "Beta(2,5)": lambda rng, n: rng.beta(2, 5, n),
    "Beta(1,30)": lambda rng, n: rng.beta(1, 30, n),
    "Bernoulli(0.05)": lambda rng, n: (rng.random(n) < 0.05).astype(float),
}


def certbound_bound(x):
    return cb.certify_losses(x, loss_range=(0, 1), delta=DELTA).bound


def ville_bound(x):
    # The sequence is two-sided, with half of alpha for each side.
    return BettingCS(alpha=2 * DELTA).fit(x).interval()[1]


@np.errstate(all="ignore")
def concentration_lib_bound(x):
    return x.mean() + empirical_hedged_capital_bound(x, 2 * DELTA, upper_bound=1, lower_bound=0, side="upper")


def mapie_bound(x):
    binary = bool(np.isin(x, (0, 1)).all())

    def excess(level):
        return compute_hoeffding_bentkus_p_value(np.array([x.mean()]), len(x), level, binary).item() - DELTA

    return brentq(excess, x.mean() + 1e-9, 1 - 1e-9)


METHODS = {
    "certbound": certbound_bound,
    "concentration-lib": concentration_lib_bound,
    "ville": ville_bound,
    "MAPIE": mapie_bound,
}


def exact_gaffke(x, near):
    """Gaffke's bound on the unrounded losses, by Gauss-Legendre quadrature of the Gil-Pelaez formula.

    The logarithm of the characteristic function is a series in the power sums, but for the few largest losses.
    """
    nodes, weights = roots_legendre(200)
    reach = 9 / (x.std() * len(x) ** 0.5)
    t, weights = reach * (nodes + 1) / 2, weights * reach / 2

    def excess(m):
        w = np.append(x, 1.0) - m
        large = np.abs(w) * reach > 0.1
        distinct, counts = np.unique(w[large], return_counts=True)
        log_cf = -np.log(1 - 1j * np.outer(t, distinct)) @ counts
        small, power = w[~large], 1.0
        for k in range(1, 11):
            power = power * small
            log_cf += (1j * t) ** k * power.sum() / k
        return 0.5 + weights @ (np.exp(log_cf).imag / t) / np.pi - DELTA

    first, second = near, near - (near - x.mean()) / 100
    errors = excess(first), excess(second)
    return first - errors[0] * (second - first) / (errors[1] - errors[0])


def seconds(function, x, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function(x)
        times.append(time.process_time() - start)
    return min(times)


def table(header, rows):
    print("\n" + "\n".join("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows]))


def slack_table(rng):
    samples = {(name, n): [law(rng, n) for _ in range(5)] for name, law in LAWS.items() for n in (1000, 10_000)}
    slack = {
        method: [
            np.median([(bound(x) - x.mean()) / (1.645 * x.std() / len(x) ** 0.5) for x in xs])
            for xs in samples.values()
        ]
        for method, bound in METHODS.items()
    }
    rows = [[name, *(f"{a:.2f}; {b:.2f}" for a, b in np.reshape(ratios, (-1, 2)))] for name, ratios in slack.items()]
    table(["Slack at n = 1,000; 10,000", *LAWS], rows)


def exactness_line(rng):
    def excess(x):
        bound = certbound_bound(x)
        return (bound - x.mean()) / (exact_gaffke(x, bound) - x.mean()) - 1

    worst = max(excess(law(rng, n)) for law in LAWS.values() for n in (1000, 65_536, 10**6, 10**7))
    skewed = excess(rng.beta(1, 10_000, 10**7))
    print(
        f"\nUp to 10⁷ rows, the slack is within {worst:.2%} of the exact Gaffke bound's "
        f"({skewed:.2%} for Beta(1,10000))."
    )


def outlier_line(rng):
    x = np.append(rng.random(65_535) * 1e-3, 0.6)
    elapsed = 1000 * seconds(certbound_bound, x, 3)
    print(f"\nA hard case for the integration, 65,535 distinct tiny losses and one large one, takes {elapsed:.0f} ms.")


def speed_table(rng):
    rows = []
    for name, n in (("Beta(2,5)", 1000), ("Beta(1,30)", 1000), ("Beta(2,5)", 10**6)):
        x = LAWS[name](rng, n)
        repeats = (50, 20, 3, 50) if n == 1000 else (7, 1, 3, 7)
        times = (seconds(bound, x, count) for bound, count in zip(METHODS.values(), repeats, strict=True))
        rows.append([f"{name}, {n:,}", *(f"{1000 * value:,.1f}" for value in times)])
    table(["CPU ms", *METHODS], rows)


def memory_line(rng):
    y = rng.random(10**7)
    predictions = rng.random(10**7)
    tracemalloc.start()
    bound = cb.certify_predictions(y, predictions, y_range=(0, 1)).bound
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert bound > 0
    print(f"\nCertifying 10,000,000 predictions takes {peak / 1e6:.0f} MB of working memory beyond the input.")


def process(*arguments):
    """The CPU seconds and the peak megabytes of Python with these arguments, started by a parent that holds little."""
    printed = subprocess.run([sys.executable, "-c", MEASURE, *map(str, arguments)], capture_output=True, check=True)
    return [float(word) for word in printed.stdout.split()]


def scale_line(rng):
    with TemporaryDirectory() as folder, chdir(folder):
        rows = "SELECT random() AS loss, hash(i) % 10000 AS many, 0 AS one, i // 2 AS pair FROM range({}) t(i)"
        duckdb.execute("SET enable_progress_bar = false")
        duckdb.sql(f"COPY ({rows.format(10**6)}) TO 'groups.csv'; COPY ({rows.format(10**7)}) TO 'pairs.parquet'")
        names, wide = [f"p{k}" for k in range(1000)], rng.random((1000, 1)) * rng.uniform(0.8, 1, (1000, 1001))
        np.savetxt("wide.csv", wide, "%.5f", ",", header=",".join(["y", *names]), comments="")
        np.save("wide.npy", wide.T.round(5))
        certify = ["-m", "certbound", "certify", "--losses", "loss", "--loss-range", 0, 1]
        one, many = (process(*certify, "groups.csv", "--by", by)[0] for by in ("one", "many"))
        memory = process(*certify, "pairs.parquet", "--cluster", "pair")[1]
        file, _ = process(
            "-m", "certbound", "select", "wide.csv", "--label", "y", "--range", 0, 1, "--prediction", *names
        )
        arrays, _ = process("-c", SELECT)
    print(
        f"\nAs whole processes: `--by` with 10,000 groups in 1,000,000 rows takes {many / one:.1f} times the CPU time "
        f"of one group; 5,000,000 clusters take {memory:.0f} MB; `select` on a CSV of 1,000 rows and 1,000 candidates "
        f"takes {file:.1f} s, {file / arrays:.1f} times the time from arrays."
    )


def simulation_line():
    trials = 400
    rates = [simulations.rate(fails, trials) for fails in simulations.FAILURES.values()]
    powers = [simulations.planned_power(*case, trials)[1] for case in simulations.PLANS.values()]
    print(
        f"\nIn {trials} trials at δ = {simulations.DELTA}, bounds, gates, comparisons, selections, groups and clusters "
        f"were wrong in {min(rates):.1%} to {max(rates):.1%}. Plans for 80% power had {min(powers):.0%} to "
        f"{max(powers):.0%}."
    )


def main():
    print("## Held-out certificates\n")
    print(
        "Losses lie in [0, 1] and δ = 0.05. Slack is the bound minus the sample mean, over normal theory's "
        "1.645·sd/√n (medians of 5); the rows needed grow as its square. The peers are concentration-lib's hedged "
        "capital bound, ville's anytime `BettingCS` and MAPIE's Hoeffding–Bentkus bound."
    )
    rng = np.random.default_rng(0)
    for section in (slack_table, exactness_line, speed_table, outlier_line, memory_line, scale_line):
        section(rng)
    simulation_line()


if __name__ == "__main__":
    main()
