"""How many claims get their verdict within three CPU seconds, beside SymPy and z3.

PROVER_PROBLEMS names a folder of further problems, in the format of tests/prover/claims.jsonl.
"""

import json
import os
import time
from contextlib import suppress
from functools import reduce
from pathlib import Path
from statistics import median

import sympy
import z3

from certbound import workers
from certbound.formula import as_relations
from certbound.formula.symbolic import to_sympy
from certbound.prover import Verdict, read_question
from certbound.prover.schedule import search
from certbound.prover.search.budget import Budget
from certbound.trusted.formulas.expr import ARITHMETIC, COMPARISONS
from tests.prover.cases import load

TIMEOUT = 3


def by_certbound(case):
    """What `prove` does, all in one process, so that its CPU time can be limited and measured."""
    question = read_question(case["claim"], case["assume"], case["integers"])
    return Verdict(question, search(question, Budget()).proof).status


def by_sympy(case):
    """Evaluation, `simplify` and `ask`, then `reduce_inequalities` if there is one variable."""
    [claim], assumptions = as_relations(case["claim"]), as_relations(case["assume"])
    positive = {relation.gap.label for relation in assumptions if relation.strict and relation.gap.op == "var"}
    symbols = {
        name: sympy.Symbol(name, real=True, positive=name in positive or None, integer=name in case["integers"] or None)
        for name in claim.free.union(*(relation.free for relation in assumptions))
    }
    goal, *given = (
        sympy.Rel(to_sympy(r.left, symbols), to_sympy(r.right, symbols), r.op) for r in (claim, *assumptions)
    )
    goal = sympy.simplify(goal.doit())
    answer = goal if goal in (sympy.true, sympy.false) else None
    with suppress(Exception):
        answer = sympy.ask(goal, sympy.And(*given)) if answer is None else answer
    if answer is None and len(symbols) == 1:
        answer = sympy.simplify(sympy.reduce_inequalities([*given, ~goal], list(symbols.values()))) == sympy.false
    return "unknown" if answer is None else "proved" if answer else "refuted"


def by_z3(case):
    """The claim as it stands, if it has only arithmetic, powers, roots, Abs, Min and Max."""
    operations = ARITHMETIC | {
        "sqrt": z3.Sqrt,
        "Abs": z3.Abs,
        "Min": lambda *xs: reduce(lambda a, b: z3.If(a < b, a, b), xs),
        "Max": lambda *xs: reduce(lambda a, b: z3.If(a > b, a, b), xs),
    }

    def term(node):
        if node.op == "var":
            return z3.ToReal(z3.Int(node.label)) if node.label in case["integers"] else z3.Real(node.label)
        return z3.RealVal(node.label) if node.op == "num" else operations[node.op](*map(term, node.args))

    [claim] = as_relations(case["claim"])
    solver = z3.Solver()
    solver.add(
        *(COMPARISONS[r.op](term(r.left), term(r.right)) for r in (claim.negated(), *as_relations(case["assume"])))
    )
    return {"unsat": "proved", "sat": "refuted"}.get(str(solver.check()), "unknown")


def timed(tool, case):
    start = time.process_time()
    return tool(case), time.process_time() - start


def score(tool, cases):
    """The cell for these cases, and the time of each proof."""
    right, wrong, seconds = 0, 0, []
    for case in cases:
        with suppress(Exception):
            status, taken = workers.run(timed, tool, case, cpu_seconds=TIMEOUT)
            right += status == case["expect"]
            wrong += status not in (case["expect"], "unknown")
            seconds += [taken] if status == "proved" else []
    return f"{right}, {wrong} wrong", seconds


def main():
    files = sorted(Path(os.environ["PROVER_PROBLEMS"]).glob("*.jsonl")) if "PROVER_PROBLEMS" in os.environ else []
    outside = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    groups = [
        ("**From public formal libraries**", outside, (by_z3,)),
        ("Traps built on library faults", load("traps"), (by_sympy, by_z3)),
        ("Steps as papers state them, true and false", load("papers"), ()),
        ("Textbook claims, true and false", [*load("claims"), *load("textbook")], ()),
    ]
    print("## Proving\n")
    print(
        f"Each tool gets {TIMEOUT} CPU seconds a claim, checking included. The first row was stated and proved by the"
        " authors of mathlib, Polya, LML, lean-stat-learning-theory and formal-learning-theory-kernel; it is not in"
        " this repository, and is read from the folder `PROVER_PROBLEMS`. The rest are model-written and"
        " model-labelled. All were seen during development. SymPy gets `simplify`, `ask` and `reduce_inequalities`;"
        " z3 gets the claims that it can express. A cell is right verdicts, then wrong ones; the rest are unknown.\n"
    )
    print("| Claims | Count | certbound | Median proof | SymPy | z3 |\n|---|---|---|---|---|---|")
    by_certbound({"claim": "Sum(1/2**k, (k, 0, oo)) < 3", "assume": [], "integers": []})  # loads the libraries
    for title, cases, peers in groups:
        if cases:
            cell, seconds = score(by_certbound, cases)
            cells = [score(peer, cases)[0] if peer in peers else "" for peer in (by_sympy, by_z3)]
            print(f"| {title} | {len(cases)} | {cell} | {median(seconds):.2f} s | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
