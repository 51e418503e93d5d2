"""What `certbound check` makes of papers without directives, and how many planted slips it catches.

PAPER_SOURCES names a folder with one folder for each set of notes. Every file there that begins a document is checked.
"""

import os
import random
import re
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
PROVABLE = ("algebra", "standard", "context", "asymptotic")
MOST_PLANTED = 40  # for each set of notes
LABELLED = sorted(Path(__file__).with_name("papers").glob("*.tex"))
# The flags that were read in their context and found to be slips. Any other flag counts as a false alarm.
REAL_SLIPS = {
    "04-03-uniform.tex:214",
    "07-03-ntk.tex:367",
    "09_26_final.tex:203",
    "10_03_final.tex:218",
    "11_12_final.tex:212",
}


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
    """How many changes were flagged, how many left the step provable, and how many there were."""
    rng = random.Random(0)
    slips = [slip for claim in claims if (slip := with_a_slip(claim, rng))]
    tasks = [task_for(slip) for slip in rng.sample(slips, min(MOST_PLANTED, len(slips)))]
    found = Counter(str(finding.status) for finding in decide_all(tasks, Cache(None), "slips"))
    return found["suspect"], sum(found[status] for status in PROOFS), len(tasks)


def cpu_seconds():
    workers.stop_idle()
    return time.process_time() + os.times().children_user + os.times().children_system


def notes_row(folder):
    paths = [path for path in sorted(folder.rglob("*.tex")) if rb"\begin{document}" in path.read_bytes()]
    started = cpu_seconds()
    steps = [step for path in paths for step in check_paper(path, cache=False).results]
    seconds = cpu_seconds() - started
    claims = [claim for path in paths for claim in read_paper(path)[0]]
    proved = [claim for claim, step in zip(claims, steps, strict=True) if step.status in PROOFS]
    read = sum(step.status != "unreadable" for step in steps)
    flags = [Path(step.id).name for step in steps if step.status == "suspect"]
    caught, provable, slips = planted(proved)
    cells = [folder.name, f"{len(steps):,}", f"{read / len(steps):.0%}", f"{len(proved) / len(steps):.1%}"]
    cells += [f"{len(flags)} ({len(REAL_SLIPS.intersection(flags))})", f"{caught}, {provable} of {slips}"]
    return f"| {' | '.join(cells)} | {seconds:.0f} |"


def labelled(path):
    """The counts of steps by label and outcome, and those that the first line recorded when the paper was new."""
    lines, found = path.read_text().splitlines(), Counter()
    for step in check_paper(path, cache=False).results:
        label = re.search(r"% (\w+)$", lines[step.place.line - 1])[1]
        kind = "provable" if label in PROVABLE else label
        found.update([kind, (kind, "proof" if step.status in PROOFS else str(step.status))])
    found["first proofs"], found["first flags"], found["first alarms"] = map(int, re.findall(r"\d+", lines[0]))
    return found


def main():
    print("## Papers without directives\n")
    if "PAPER_SOURCES" in os.environ:
        print(
            "The notes, in the folder `PAPER_SOURCES`, are Tengyu Ma's *Lecture Notes for Machine Learning Theory*"
            " (CS229M) and the 2018 scribe notes of CS229T, both seen in development. A planted change alters a number,"
            " a sign, a root, a square or the direction of a proved step, which may stay true.\n"
        )
        print(
            "| Notes | Relations | Read | Proved or conditional | Suspect (real, model-labelled)"
            " | Planted: flagged, provable | CPU seconds |\n|---|" + "---:|" * 6
        )
        for folder in sorted(path for path in Path(os.environ["PAPER_SOURCES"]).iterdir() if path.is_dir()):
            print(notes_row(folder), flush=True)
        print()
    found = sum(map(labelled, LABELLED), Counter())
    print(
        f"In {len(LABELLED)} model-written, model-labelled papers, {found['provable', 'proof']} of {found['provable']}"
        f" provable steps are proved or conditional. Of {found['slip']} slips, {found['slip', 'suspect']} are flagged"
        f" and {found['slip', 'proof']} proved. Of {found['prose']} steps that hold for reasons given in words,"
        f" {found['prose', 'suspect']} are flagged, and {found['provable', 'suspect']} of the provable. Before any fix"
        f" aimed at them, {found['first proofs']} steps were proved, with {found['first flags']} slips flagged and"
        f" {found['first alarms']} false alarms."
    )


if __name__ == "__main__":
    main()
