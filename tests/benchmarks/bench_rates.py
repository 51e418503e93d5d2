"""How many rates, sample sizes, sums and integrals are settled within about three CPU seconds."""

import sys
from collections import Counter, defaultdict
from statistics import median

from certbound import derive, prove
from tests.prover.cases import load

WORK, TIMEOUT_FOR_SIZES = 3000, 10


def main():
    counts, factors = defaultdict(Counter), []
    for case in load("rates"):
        if "at" in case:
            result = derive.sufficient(case["claim"], "n", assume=case["assume"], timeout=TIMEOUT_FOR_SIZES)
            factors += [result.closeness(**case["at"]).factor] if result else []
        else:
            options = {name: case[name] for name in ("assume", "integers", "large", "uniform")}
            result = prove(case["claim"], work=WORK, **options)
        outcome = "right" if result.status == case["expect"] else "unknown" if result.status == "unknown" else "wrong"
        counts[case["kind"]][outcome] += 1
        if outcome != "right":
            print(outcome, case["claim"], file=sys.stderr)
    print("## Rates, sample sizes, sums and integrals\n")
    print(
        f"Model-labelled claims (`tests/prover/rates.jsonl`), seen during development, at `work={WORK}`; sample sizes"
        f" at `timeout={TIMEOUT_FOR_SIZES}`.\n"
    )
    print("| Claims | Right | Unknown | Wrong |\n|---|---|---|---|")
    for kind, count in counts.items():
        print(f"| {kind} | {count['right']} | {count['unknown']} | {count['wrong']} |")
    print(f"\nA sample size over the least n: median {median(factors):.2f}, largest {max(factors):.1f}.")


if __name__ == "__main__":
    main()
