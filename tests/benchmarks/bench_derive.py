"""Sharp constants, optima and closed forms: how many are found and proved, beside SymPy."""

from collections import Counter
from statistics import median

import psutil
import sympy

from certbound import workers
from certbound.derive import Result
from certbound.formula import as_names, as_relations, parse
from certbound.formula.symbolic import from_sympy, to_sympy
from certbound.prover import prove
from certbound.trusted.constants.thresholds import Finding
from tests.derive.cases import NOTE, SECOND_BATCH, TEXTBOOK, THIRD_BATCH

TIMEOUT = 10
SYMPY_TIMEOUT = 2


def cpu_seconds():
    """With the worker's, which `os.times` leaves out for as long as that lives."""
    return sum(sum(process.cpu_times()[:4]) for process in (psutil.Process(), *psutil.Process().children(True)))


def sympy_answer(case):
    """What one call of the matching SymPy function gives, or an exception if it has none for the case."""
    assumptions = as_relations(case.assumptions)
    positive = {r.gap.label for r in assumptions if r.op[0] in "<>" and r.gap.op == "var"}
    symbols = {name: sympy.Symbol(name, positive=True) for name in positive}
    if case.job == "closed_form":
        answer = sympy.piecewise_fold(to_sympy(parse(case.formula), symbols).doit())
        return from_sympy(answer.args[0][0] if isinstance(answer, sympy.Piecewise) else answer)
    unknown, _, for_all = case.variables.rpartition("|") if case.job == "threshold" else ("", "", case.variables)
    if case.job == "threshold":
        unknown, for_all = (unknown.strip(), for_all) if unknown else (for_all, "")
        gap = to_sympy(as_relations(case.formula)[0].gap, symbols)
        formulas = sympy.solve(gap, symbols.get(unknown, sympy.Symbol(unknown)))
        if not for_all:
            return from_sympy(formulas[-1])
    else:
        formulas = [to_sympy(parse(case.formula), symbols)]
    (name,) = as_names(for_all)
    x, domain = symbols.get(name, sympy.Symbol(name)), sympy.Reals
    for relation in assumptions:
        if relation.free == {name}:
            domain &= sympy.Rel(to_sympy(relation.left), to_sympy(relation.right), relation.op).as_set()
    ends = sympy.calculus.util.function_range(formulas[-1], x, domain)
    # For a threshold SymPy is given the benefit of either end.
    wanted = {"minimum": [ends.inf], "maximum": [ends.sup]}.get(case.job, [ends.inf, ends.sup])
    return next(end for end in map(from_sympy, wanted) if matches(case, end))


def matches(case, value):
    conditions = tuple(r for r in as_relations(case.assumptions) if r.free <= parse(case.expected).free | value.free)
    return case.grade(Result("", case.job, prove("0 == 0"), Finding("==", value), conditions=conditions)) == "right"


def sympy_is_right(case):
    try:
        return workers.run(lambda: matches(case, sympy_answer(case)), seconds=SYMPY_TIMEOUT)
    except Exception:
        return False


def main():
    print("## Deriving constants\n")
    print(
        f"Textbook constants with known values (model-labelled), at `timeout={TIMEOUT}`. A case is right when the"
        " value is proved, with its sharpness: in closed form, or as an enclosure where no closed form is known."
        " All the batches were seen during development. SymPy gets `solve`, `function_range` or `doit` for"
        f" {SYMPY_TIMEOUT} s a case, and proves nothing. Times are CPU seconds after imports.\n"
    )
    print("| Cases | Right | Only enclosed | Unknown | Wrong | Median time | Total time | SymPy right |")
    print("|---|---|---|---|---|---|---|---|")
    missed = []
    for title, cases in (
        ("The first note's constants", NOTE),
        ("First batch", TEXTBOOK),
        ("Second batch", SECOND_BATCH),
        ("Third batch", THIRD_BATCH),
    ):
        grades, times = Counter(), []
        for case in cases:
            start = cpu_seconds()
            result = case.run(TIMEOUT)
            times.append(cpu_seconds() - start)
            grades[grade := case.grade(result)] += 1
            missed += [] if grade == "right" else [f"{case.name} ({grade})"]
        counts = " | ".join(str(grades[grade]) for grade in ("enclosed", "unknown", "wrong"))
        peer = sum(map(sympy_is_right, cases)) if cases in (NOTE, THIRD_BATCH) else "not run"
        print(
            f"| {title} | {grades['right']} of {len(cases)} | {counts} | {median(times):.2f} s | {sum(times):.1f} s"
            f" | {peer} |"
        )
    print(f"\nNot right: {', '.join(missed) or 'none'}.")


if __name__ == "__main__":
    main()
