"""An instance of hypotheses that no finite model can check, such as "for all t". It is proved, not evaluated."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product

from certbound.kernel.reasoning.standard import Standard
from certbound.logic import TRUE, Bool, Choose, Dirac, Nat, Real, Sort, Term, num, unit
from certbound.trusted.logic.meaning import holds
from certbound.trusted.logic.terms import function_of, substitute

_REALS, _LEVELS, _MOST_TRIES = (1, Fraction(1, 2), 0, 2), (0, 1, Fraction(1, 2)), 400


def _constant(sort: Sort, level: int | Fraction) -> Term:
    """The simplest thing of a sort, with `level` wherever it takes a number."""
    if sort.kind == "Fn":
        return function_of(sort.args[0], _constant(sort.args[1], level), "x")
    if sort.kind in ("Law", "Vec"):
        point = _constant(sort.args[0], 0)
        return Dirac(point) if sort.kind == "Law" else num(level) * unit(point)
    known = {Real: num(level), Nat: num(int(level), Nat), Bool: TRUE if level else ~TRUE}
    return known[sort] if sort in known else Choose(lambda x=sort: TRUE)


def _options(variable: Term) -> list[Term]:
    if variable.sort in (Real, Nat):
        return [num(value) for value in _REALS] if variable.sort == Real else [num(count, Nat) for count in (1, 0, 2)]
    return list(dict.fromkeys(_constant(variable.sort, level) for level in _LEVELS))


def has_constant_instance(premises: Sequence[Term]) -> bool:
    """Whether the premises can be proved of some small numbers and constant functions."""
    scope, tries = Standard(), iter(range(_MOST_TRIES))

    def extends(waiting: list[Term]) -> bool:
        if not waiting:
            return True
        first, *rest = sorted(waiting, key=lambda premise: len(premise.free))
        free = sorted(first.free, key=lambda variable: variable.key)
        for choice, _ in zip(product(*map(_options, free)), tries, strict=False):
            values = dict(zip(free, choice, strict=True))
            if scope.attempt(substitute(first, values)) and extends([substitute(each, values) for each in rest]):
                return True
        return False

    return extends([*map(holds, premises)])
