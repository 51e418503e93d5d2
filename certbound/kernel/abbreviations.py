"""One meaning for each name in a displayed proof.

A theorem used at another loss still calls its terms R(f) and Rhat(f), though the proof has its own.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from certbound.formula import Expr
from certbound.kernel.steps import Step
from certbound.statements import Statement, f, rewrite, unfold
from certbound.statements.terms import MEMBERS


def without_clashes(statement: Statement, steps: Sequence[Step]) -> tuple[Step, ...]:
    """`steps`, with an abbreviation spelt out wherever its name already means something else."""
    meanings: dict[str, Expr] = {}

    def spelt_out(term: Expr) -> Expr | None:
        if term.op != "named":
            return None
        body, *shown = map(unfold, term.args)
        # A name that shows more than its predictor, such as Var(g), is the same function throughout.
        if any(part.op not in MEMBERS for part in shown):
            return None
        meaning = rewrite(body, dict.fromkeys(shown, f).get)
        return None if meanings.setdefault(term.label[0], meaning) is meaning else rewrite(term.args[0], spelt_out)

    def clear(each: Statement) -> Statement:
        return replace(each, claim=each.claim.map(lambda side: rewrite(side, spelt_out)))

    @cache
    def changed(step: Step) -> Step:
        """Later steps must cite the new one."""
        reasons = (
            replace(each, ref=changed(each.ref)) if isinstance(each.ref, Step) else each for each in step.reasons
        )
        return replace(
            step, reasons=tuple(reasons), statement=clear(step.statement) if step in steps else step.statement
        )

    clear(statement)  # its names come first
    return tuple(map(changed, steps))
