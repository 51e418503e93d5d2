"""How long the bundled proofs take, and whether the kernel accepts anything false."""

import inspect
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from statistics import median

from certbound.errors import ProofError, UndecidedStep
from certbound.formula import Relation
from certbound.kernel import GeneralProof, load
from certbound.kernel.sample.logic import conclude
from certbound.logic import Whp
from certbound.prover import one_search_process
from certbound.trusted import logic

LESS = Fraction(19, 20)
THREE_THEOREMS = """
from certbound.kernel import bundled
for id in ("concentration/hoeffding-lemma", "martingales/azuma", "concentration/mcdiarmid"):
    bundled(id).general_fact()
"""


def stronger(statement):
    """The statement with its failure probability, or one term of its right side, 5% smaller."""
    claim = statement.claim
    if statement.kind == "general":
        if claim.op == "Whp":
            yield replace(statement, claim=Whp(claim.args[0], LESS * claim.args[1], claim.args[2]))
        elif claim.op == "le":
            yield replace(statement, claim=claim.args[0] <= claim.args[1] - (1 - LESS) * abs(claim.args[1]))
        return
    for term in claim.right.args if claim.right.op == "add" else (claim.right,):
        yield replace(statement, claim=Relation(claim.left, claim.op, claim.right - (1 - LESS) * abs(term)))
    if statement.failure is not None:
        yield replace(statement, failure=LESS * statement.failure)


def verdict(entry, mutant):
    try:
        if mutant.kind == "general":
            proof = GeneralProof(mutant.premises)
            proof.have(mutant.conclusion, by=proof.use(entry))
        else:
            conclude(entry.fact(), mutant)
    except ProofError as error:
        return "undecided" if isinstance(error, UndecidedStep) else "rejected"
    return "accepted"


def lines_in(path):
    return len(Path(path).read_text(encoding="utf-8").splitlines())


def seconds_for(code):
    timed = f"{code}\nimport time\nprint(time.process_time())"
    return float(subprocess.run([sys.executable, "-c", timed], capture_output=True, check=True).stdout)


@one_search_process()
def main():
    entries = load()
    results = [entry.check() for entry in entries]
    seconds = time.process_time()
    proved = [entry for entry in entries if entry.check().status == "proved" and entry.check().theorem]
    files = {entry.location.rpartition(":")[0] for entry in proved if entry.statement.kind == "general"}
    counts = Counter(verdict(entry, mutant) for entry in proved for mutant in stronger(entry.statement))
    fates = "; ".join(str(counts[fate]) for fate in ("rejected", "undecided", "accepted"))
    trusted = sum(map(lines_in, Path(inspect.getfile(logic)).parent.glob("*.py")))
    print(f"""## The proof kernel

A mutant is a proved theorem with its failure probability, or one term of its bound, 5% smaller. The kernel is asked to
derive it from the theorem. Times are CPU seconds of the main process. No peer checks such steps.

| Measure | Result |
|---|---|
| `certbound check`, {len(results)} results | {seconds:.0f} s |
| Using Hoeffding's lemma, Azuma's and McDiarmid's inequalities in a new process | {seconds_for(THREE_THEOREMS):.1f} s |
| Lines in `certbound/trusted/logic/` | {trusted:,} |
| Median lines in the file of a general proof | {median(map(lines_in, files)):.0f} |
| Mutants of {len(proved)} theorems: rejected; undecided; accepted | {fates} |""")


if __name__ == "__main__":
    main()
