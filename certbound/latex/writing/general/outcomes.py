"""Random variables. A textbook writes E[X] and not E[X(z)], and may wherever z can be put back in only one way."""

from collections.abc import Iterator, Sequence

from certbound.kernel.reasoning.matching import subterms
from certbound.latex.writing.general.names import opened
from certbound.logic import Coin, Fn, Nat, Real, Sort, Term
from certbound.logic.text import spine
from certbound.trusted.logic.terms import abstract, body_of, make

SAMPLES = ("iid", "independent", "Run")
_RANGING = ("All", "Exists", "Sup", "Inf", "Total")


class Outcomes:
    """Which functions of a statement are random variables: those on its only law, or one on each law of a sequence."""

    def __init__(self, formulas: Sequence[Term]) -> None:
        free = sorted(frozenset().union(*(formula.free for formula in formulas)), key=lambda each: each.label)
        laws = [each for each in free if _outcome(each) is not None]
        parts = [part for formula in formulas for part in reversed(subterms(formula))]
        samples = (simplest(part) for part in parts if part.op in SAMPLES and not part.loose)
        self.sample = next((law for law in samples if Coin not in law.args), None)
        self.law_of: dict[Term, Term] = {}
        shown = {arg for part in parts if part.op == "named" for arg in part.args[1:]}
        for law in (each for each in laws if each not in shown):
            outcome = _outcome(law)
            assert outcome is not None
            if law.sort.kind == "Law":
                sorts = (Fn(outcome, Real), Fn(Nat, outcome, Real))
                found = [each for each in free if each.sort in sorts and len(laws) == 1 and self.sample is None]
            else:
                found = [each for each in free if each.sort == Fn(Nat, outcome, Real)]
                found *= len(found) == 1 and [_outcome(each) for each in laws].count(outcome) == 1
            self.law_of |= dict.fromkeys(found, law)

    def can_omit(self, outcome: Term, law: Term | None, body: Term) -> bool:
        """Whether `outcome`, drawn from `law` or else arbitrary, is only ever given to that law's random variables."""
        others = [part for part in subterms(body) if part.op in _RANGING and part.args[0].sort.args[0] == outcome.sort]
        if (law is None and others) or any(each.sort == outcome.sort for each in body.free - {outcome}):
            return False
        laws = set(self._laws(body, outcome))
        if law is not None and law.op == "independent":
            return laws == {law.args[0]}
        return len(laws) == 1 and None not in laws and law in (None, *laws)

    def _laws(self, term: Term, outcome: Term) -> Iterator[Term | None]:
        """For each use of `outcome`, the law that a reader would take it to have."""
        if outcome not in term.free:
            return
        head, args = spine(term)
        if head in self.law_of and term.sort == Real and not any(outcome in arg.free for arg in args[:-1]):
            law, last = self.law_of[head], args[-1]
            if last is outcome and (law.sort.kind == "Law" or not args[0].loose):
                yield law if law.sort.kind == "Law" else law(args[0])
                return
            if law.sort.kind == "Fn" and last.op == "apply" and last.args[0] is outcome and last.args[1] is args[0]:
                yield law
                return
        if term is outcome or (term.op in ("E", "Pr", "Var") and term.args[0].sort.args[0] == outcome.sort):
            yield None
        for arg in [body_of(term)] if term.op == "lambda" else term.args:
            yield from self._laws(arg, outcome)


def simplest(law: Term) -> Term:
    """Draws that ignore the past are independent, and if they ignore the time too, identically distributed."""
    if law.op not in ("Run", "independent"):
        return law
    time, each = opened(law.args[0])
    if law.op == "independent":
        return law if time in each.free else make("iid", each, law.args[1])
    past, given = opened(each)
    return law if past in given.free else simplest(make("independent", abstract(time, given), law.args[1]))


def _outcome(law: Term) -> Sort | None:
    """The set that a law, or each law of a sequence, lies on."""
    sort = law.sort.args[1] if law.sort.kind == "Fn" and law.sort.args[0] == Nat else law.sort
    return sort.args[0] if sort.kind == "Law" and sort.args[0].kind == "Set" else None
