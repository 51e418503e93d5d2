"""A general statement must read as what it says: each name has one meaning, and each draw has been made."""

from collections.abc import Iterator
from typing import NoReturn

from certbound.errors import InputError
from certbound.logic import Nat, Term
from certbound.logic.text import name_of, opened, spine
from certbound.statements import Statement
from certbound.trusted.logic.normal import normal

_AVERAGES = ("E", "Pr", "Whp", "Var")
_SAMPLES = ("iid", "independent", "Run")


def require_clear(statement: Statement) -> None:
    def refuse(fault: str) -> NoReturn:
        raise InputError(f"{statement.id} {fault}")

    formulas = statement.claim, *statement.hypotheses
    meanings: dict[str, Term] = {}
    for part in _parts(*formulas):
        is_parameter = part.op == "var" and any(part in formula.free for formula in formulas)
        if (is_parameter or part.op == "named") and normal(meanings.setdefault(str(part), part)) is not normal(part):
            refuse(f"calls two different things {part}. Rename one.")
        if part.op in _AVERAGES and part.args[0].op in _SAMPLES and (late := _late_draw(part)):
            refuse(f"reads {late}, but the draws of {part.args[0]} are numbered from 0 to {part.args[0].args[1]} - 1.")
        if part.op in _AVERAGES and part.args[0].op == "Run" and (law := _peeking_law(part, formulas)):
            K = part.args[0].args[0]
            refuse(
                f"applies {K} to the whole sample, in {law}. That is the law of a draw given the earlier ones only if "
                f"{K} ignores the later ones. Add the hypothesis adapted({K}), from certbound.logic."
            )


def glossary(statement: Statement) -> list[str]:
    """What the text of a general statement leaves out: which variables are whole, and what its abbreviations mean."""
    formulas = statement.claim, *statement.hypotheses
    whole = sorted({name_of(each) for formula in formulas for each in formula.free if each.sort == Nat})
    first_uses: dict[str, Term] = {}
    for part in _parts(*formulas):
        if part.op == "named":
            first_uses.setdefault(part.label[0], part)
    return [*(f"{name} is in Nat" for name in whole), *(f"{part} = {part.args[0]}" for part in first_uses.values())]


def _parts(*terms: Term) -> Iterator[Term]:
    """Each part once, outermost first, with bound variables under the names that they print as."""
    waiting, seen = [*reversed(terms)], set()
    while waiting:
        if (term := waiting.pop()) not in seen:
            seen.add(term)
            yield term
            waiting += [opened(term)[1]] if term.op == "lambda" else reversed(term.args)


def _late_draw(average: Term) -> str:
    """A draw that is evidently past the last one. The logic puts a constant there, of which too much can be proved."""
    count, (sample, body) = average.args[0].args[1], opened(average.args[-1])

    def is_late(index: Term, least: int) -> bool:
        excess = normal(index - count)
        return excess.op == "num" and excess.label >= least

    for part in _parts(body):
        if part.op == "apply" and part.args[0] is sample and is_late(part.args[1], 0):
            return str(part)
        if part.op in ("Sum", "Mean", "Product") and is_late(part.args[0], 1):
            index, term = opened(part.args[1])
            inside = set(_parts(term))
            if sample(index) in inside and not any(each.op in ("If", "Indicator") for each in inside):
                return f"{sample(index)} for all {index} < {part.args[0]}"
    return ""


def _peeking_law(average: Term, formulas: tuple[Term, ...]) -> str:
    """K(t, s) at the finished sample of Run(K, n), where no equation says on which of its draws K depends."""
    laws, (sample, body) = average.args[0].args[0], opened(average.args[-1])
    equated = (side for part in _parts(*formulas) if part.op == "eq" for side in part.args)
    if laws.op != "var" or any(spine(side)[0] is laws for side in equated):
        return ""
    applied = (part for part in _parts(body) if part.op == "apply" and part.args[1] is sample)
    return next((str(part) for part in applied if spine(part)[0] is laws), "")
