"""The logic counts from 0 and a textbook from 1. Here is what is renumbered, so that the two say the same.

A *place* is an argument that picks a draw or a term of a sequence: `c(i)` is written with the index i + 1. A *time* is
one that says how many draws have been made, as in `M(0)` and `M(n)`, and keeps its number. A variable that runs over
places is itself written one higher. Any choice is a renaming, so only the look depends on these guesses.
"""

from collections.abc import Iterable, Iterator

from certbound.kernel.reasoning.matching import subterms
from certbound.logic import Nat, Sort, Term
from certbound.logic.text import name_of, spine

_COUNTS = {"Sum": 0, "Product": 0, "Mean": 0, "Below": 0, "Rademacher": 0, "Run": 1, "iid": 1, "independent": 1}
Slot = tuple[str, int]


def is_sample(sort: Sort) -> bool:
    return sort.kind == "Fn" and sort.args[0] == Nat and sort.args[1].kind in ("Set", "B")


def slots(term: Term) -> Iterator[tuple[Slot, Term]]:
    """The whole numbers among the arguments of a function or an abbreviation, each with its name and position."""
    head, args = spine(term)
    if head.op == "named":
        name, args = head.label[1], [*head.args[1:], *args]
    else:
        is_draws = is_sample(head.sort)  # draws always count from 1
        name = name_of(head) if head.op == "var" and not is_draws else ""
    yield from (((name, position), arg) for position, arg in enumerate(args) if arg.sort == Nat)


class Indices:
    def __init__(self, formulas: Iterable[Term]) -> None:
        """`formulas` are those of a statement. Its proof keeps to what they suggest."""
        self.times: set[Slot] = set()
        self._seen: set[Slot] = set()
        self.learn(formulas)

    def learn(self, formulas: Iterable[Term]) -> None:
        uses = [use for formula in formulas for part in _applications(formula) for use in slots(part)]
        self.times |= {slot for slot, arg in uses if slot[0] and slot not in self._seen and _is_time(arg)}
        self._seen |= {slot for slot, _ in uses}

    def is_place(self, slot: Slot) -> bool:
        """The first answer is final."""
        self._seen.add(slot)
        return slot not in self.times

    def define(self, abbreviation: Term) -> list[Term]:
        """Settles how an abbreviation's arguments, which are variables, are numbered. Returns those that are places."""
        places = [arg for _, arg in slots(abbreviation) if self.runs_over_places(arg, abbreviation.args[0])]
        self.times |= {slot for slot, arg in slots(abbreviation) if arg not in places}
        self._seen |= {slot for slot, _ in slots(abbreviation)}
        return places

    def picks(self, variable: Term, *formulas: Term) -> bool:
        return any(
            (spine(part)[0].op != "named" and variable in [arg for slot, arg in slots(part) if slot not in self.times])
            or (part.op == "put" and part.args[1] is variable)
            for formula in formulas
            for part in subterms(formula)
        )

    def runs_over_places(self, variable: Term, *formulas: Term) -> bool:
        parts = [part for formula in formulas for part in subterms(formula)]
        counts = any(part.op in _COUNTS and part.args[_COUNTS[part.op]] is variable for part in parts)
        return variable.sort == Nat and not counts and self.picks(variable, *formulas)


def _applications(formula: Term) -> list[Term]:
    return [part for part in subterms(formula) if spine(part)[0].op != "named"]


def _is_time(arg: Term) -> bool:
    return arg.op in ("num", "add") or (arg.op == "var" and name_of(arg) in ("n", "m", "T"))
