"""Large terms that a proof keeps repeating, with other times, samples or members put in. An author would name them."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

from certbound.kernel.reasoning.matching import subterms
from certbound.latex.writing.general.indices import is_sample
from certbound.latex.writing.general.names import opened
from certbound.logic import Nat, Real, Term, var
from certbound.trusted.logic.terms import rebuild

_NAMEABLE = ("If", "Sup", "Inf", "Argmin", "Choose", "Iterate", "exp", "sqrt", "Sum", "Product")
_HARD_TO_READ = ("If", "Sup", "Inf", "Argmin", "Choose", "Iterate", "Sum", "Product", "Mean", "E", "log")
_LETTERS = ("A", "B", "C", "U", "V", "W", r"\Delta", r"\Gamma", r"\Psi", r"\Lambda", "Q", "T")
_LEAST_USES, _LEAST_SIZE, _MOST_NAMES = 3, 14, 4


class Recurring:
    def __init__(self, statement: Sequence[Term] = (), claims: Sequence[Term] = ()) -> None:
        self._constants = frozenset().union(*(formula.free for formula in statement))
        self._varying: dict[Term, list[int]] = {}
        stated = self._uses(statement)
        for _ in range(_MOST_NAMES):
            uses = {
                p: found
                for p, found in self._uses(claims).items()
                if len(found) >= _LEAST_USES and (p not in stated or p.op == "div")
            }
            if (best := max(uses, key=lambda p: (len(uses[p]) - 1) * _size(p), default=None)) is None:
                break
            self._varying[best] = [
                place
                for place, values in enumerate(zip(*uses[best], strict=True))
                if len(set(values)) > 1 or not values[0].free <= self._constants
            ]
        self._letters: dict[Term, str] = {}

    def name(self, term: Term, taken: Container[str]) -> tuple[str, list[Term]] | None:
        """A symbol for `term` and its arguments, if it is one of those terms."""
        if not self._varying or not _is_candidate(term):
            return None
        pattern, values = _pattern(term, self._constants)
        free = (letter for letter in _LETTERS if letter not in taken and letter not in self._letters.values())
        if pattern not in self._varying or not (letter := self._letters.get(pattern) or next(free, "")):
            return None
        self._letters[pattern] = letter
        return letter, [values[place] for place in self._varying[pattern]]

    def _uses(self, formulas: Sequence[Term]) -> dict[Term, list[tuple[Term, ...]]]:
        uses = defaultdict(list)
        for formula in formulas:
            for pattern, values in self._candidates(formula):
                uses[pattern].append(values)
        return uses

    def _candidates(self, term: Term) -> Iterator[tuple[Term, tuple[Term, ...]]]:
        if _is_candidate(term):
            found = _pattern(term, self._constants)
            if found[0] in self._varying:
                return
            yield found
        for part in [opened(term)[1]] if term.op == "lambda" else term.args[term.op == "named" :]:
            yield from self._candidates(part)


@lru_cache(maxsize=2**12)
def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args[term.op == "named" :]))


def _is_candidate(term: Term) -> bool:
    least = _LEAST_SIZE * (2 if term.op in ("exp", "Sum", "Product") else 1)
    if term.op == "div":  # only one that would stack up in another fraction
        return any(part.op in _HARD_TO_READ and part.op != "log" for part in subterms(term.args[1]))
    return term.op in _NAMEABLE and _size(term) >= least and any(part.op in _HARD_TO_READ for part in subterms(term))


def _pattern(term: Term, constants: frozenset[Term]) -> tuple[Term, tuple[Term, ...]]:
    """`term` with a hole for each whole number, member, sequence or local variable in it, and what fills the holes."""
    holes: dict[Term, Term] = {}

    def opening(part: Term) -> Term:
        is_sequence = is_sample(part.sort) and part.op != "lambda"
        is_value = is_sequence or part.sort == Nat or part.sort.kind == "Set"
        is_local = part.op == "var" and part not in constants and part.sort == Real
        if part is not term and not part.loose and part.free and (is_value or is_local):
            return holes.setdefault(part, var(f"#{len(holes)}", part.sort))
        return rebuild(part, lambda arg, _: opening(arg))

    return opening(term), tuple(holes)
