"""What `certbound check` makes of papers without directives, and how many planted slips it catches.

Give it the papers as arguments. With none, it measures the labelled paper of the tests.
"""

import os
import random
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from certbound import workers
from certbound.formula import Relation, num
from certbound.papers.cache import Cache
from certbound.papers.paper import check_paper, task_for
from certbound.papers.reading.claims import read_paper
from certbound.papers.running import decide_all

PROOFS = ("proved", "conditional")
MOST_PLANTED = 80


def mutations(term):
    """A wrong number, a wrong sign, or a lost root or square, anywhere in the term."""
    if term.op == "num":
        yield num(term.label + 1)
    if term.op in ("neg", "sqrt") or (term.op == "pow" and term.args[1] is num(2)):
        yield term.args[0]
    if term.op == "add" and term.args[-1].op != "neg":
        yield term.with_args(*term.args[:-1], -term.args[-1])
    for at, arg in enumerate(term.args):
        yield from (term.with_args(*term.args[:at], other, *term.args[at + 1 :]) for other in mutations(arg))


def with_a_slip(claim, rng):
    relation = claim.relation
    options = [Relation(relation.left, relation.op, right) for right in mutations(relation.right)]
    if relation.op in ("<=", ">="):
        options.append(Relation(relation.right, relation.op, relation.left))
    return options and replace(claim, versions=(claim.versions[0]._replace(relation=rng.choice(options)),))


def planted(claims):
    rng = random.Random(0)
    slips = [slip for claim in claims if (slip := with_a_slip(claim, rng))]
    tasks = [task_for(slip) for slip in rng.sample(slips, min(MOST_PLANTED, len(slips)))]
    found = Counter(str(finding.status) for finding in decide_all(tasks, Cache(None), "slips"))
    return len(tasks), found["suspect"], sum(found[status] for status in PROOFS)


def cpu_seconds():
    workers.stop_idle()
    return time.process_time() + os.times().children_user + os.times().children_system


def main(paths):
    started, proved = cpu_seconds(), []
    papers = [check_paper(path, cache=False) for path in paths]
    seconds = cpu_seconds() - started
    for path, paper in zip(paths, papers, strict=True):
        proved += [
            claim for claim, step in zip(read_paper(path)[0], paper.results, strict=True) if step.status in PROOFS
        ]
    counts = Counter(step.status for paper in papers for step in paper.results)
    total, (slips, caught, true) = counts.total(), planted(proved)
    print("## Papers without directives\n")
    print("| Relations | Read | Proved or conditional | Suspect | CPU seconds |\n|---:|---:|---:|---:|---:|")
    shares = f"{1 - counts['unreadable'] / total:.0%} | {len(proved) / total:.1%}"
    print(f"| {total} | {shares} | {counts['suspect']} | {seconds:.0f} |\n")
    print(f"Of {slips} changes planted in those proved steps, {true} left the step provable and {caught} were flagged.")


if __name__ == "__main__":
    main([*map(Path, sys.argv[1:])] or [Path(__file__).parents[1] / "papers" / "labelled.tex"])
