"""How many claims get their verdict within three seconds, beside SymPy and z3."""

import time
from contextlib import suppress
from functools import partial, reduce
from statistics import median

import sympy
import z3

from certbound import prove, workers
from certbound.formula import as_relations
from certbound.formula.symbolic import to_sympy
from certbound.trusted.formulas.expr import ARITHMETIC, COMPARISONS
from tests.prover.cases import load

TIMEOUT = 3


def by_certbound(case):
    return prove(case["claim"], case["assume"], case["integers"], timeout=TIMEOUT).status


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


def guarded(peer, case):
    try:
        return workers.run(partial(peer, case), seconds=TIMEOUT)
    except Exception:
        return "unknown"


def main():
    claims, textbook = load("claims"), load("textbook")
    groups = {
        "True steps from learning theory": [case for case in claims if case["expect"] == "proved"],
        "False steps": [case for case in claims if case["expect"] == "refuted"],
        "Traps built on library faults": load("traps"),
        "More true claims": [case for case in textbook if case["expect"] == "proved"],
        "More false, undefined and vacuous claims": [case for case in textbook if case["expect"] != "proved"],
    }
    tools = {"certbound": by_certbound, "SymPy": partial(guarded, by_sympy), "z3": partial(guarded, by_z3)}
    print("## Proving\n")
    print(
        f"Each tool gets {TIMEOUT} s a claim. The claims are model-written and model-labelled (`tests/prover/*.jsonl`),"
        " and the search was developed with them in view. SymPy gets `simplify`, `ask` and `reduce_inequalities`;"
        " z3 gets the claims that it can express. The peers run on the first three groups."
        " A cell is right verdicts, then wrong ones; the rest are unknown.\n"
    )
    print(f"| Claims | Count | {' | '.join(tools)} |\n|---|---|{'---|' * len(tools)}")
    by_certbound(claims[-1])  # loads the libraries
    seconds = []
    for place, (title, cases) in enumerate(groups.items()):
        cells = []
        for tool in list(tools.values())[: 3 if place < 3 else 1]:
            right = wrong = 0
            for case in cases:
                start = time.perf_counter()
                status = tool(case)
                if tool is by_certbound and status == "proved":
                    seconds.append(time.perf_counter() - start)
                right += status == case["expect"]
                wrong += status not in (case["expect"], "unknown")
            cells.append(f"{right}, {wrong} wrong")
        print(f"| {title} | {len(cases)} | {' | '.join([*cells, '', ''][:3])} |", flush=True)
    print(f"\nThe median time of one of certbound's {len(seconds)} proofs is {median(seconds):.2f} s.")


if __name__ == "__main__":
    main()
