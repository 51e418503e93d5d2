"""A symbol for each variable, and no symbol for two variables at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count

from certbound.formula import Expr, var
from certbound.formula.latex_names import name_to_latex
from certbound.logic import Nat, Real, Sort, Term
from certbound.logic.text import name_of
from certbound.trusted.logic.terms import fresh

_CUSTOMARY = {"loss": "ell", "prior": "pi", "rate": "lam", "laws": "mu", "law": "mu", "_": ""}


class Names:
    def __init__(self) -> None:
        self._names: dict[Term, str] = {}
        self.reserved: set[str] = set()  # in LaTeX
        self.renumbered: set[Term] = set()
        self.omitted: set[Term] = set()
        self.used: dict[Term, None] = {}

    def of(self, variable: Term) -> Expr:
        self.used[variable] = None
        return var(self.name(variable))

    def name(self, variable: Term, *preferred: str) -> str:
        if variable not in self._names:
            own = name_of(variable)
            usual = _usual(variable.sort) if "#" in variable.label else []
            wishes = [
                name for name in (*(_CUSTOMARY.get(each, each) for each in (*preferred, own)), *usual, own) if name
            ]
            marked = (f"{wishes[0]}_{mark}" for mark in chain(("prime", "tilde", "bar"), map(str, count(1))))
            self._names[variable] = next(name for name in chain(wishes, marked) if self.is_free(name_to_latex(name)))
        return self._names[variable]

    def has(self, variable: Term) -> bool:
        return variable in self._names

    def is_free(self, latex: str) -> bool:
        return latex not in self.taken()

    def taken(self) -> set[str]:
        return self.reserved | set(map(name_to_latex, self._names.values()))

    @contextmanager
    def local(self, variables: Sequence[Term], *preferred: str) -> Iterator[None]:
        new = [each for each in variables if each not in self._names]
        for variable in new:
            self.name(variable, *preferred)
        try:
            yield
        finally:
            for variable in new:
                del self._names[variable]

    @contextmanager
    def afresh(self, variables: Sequence[Term]) -> Iterator[None]:
        """For a formula that stands outside the scope of `variables`, and so may use their names."""
        hidden = {each: self._names.pop(each) for each in variables if each in self._names}
        try:
            yield
        finally:
            self._names |= hidden


def opened(function: Term) -> tuple[Term, Term]:
    """A new variable, and the function's value there."""
    sort = function.sort.args[0]
    # Equal functions are one term, so a hint such as x may come from a definition and not from the author.
    is_telling = function.hint and (function.hint not in ("xyz" if sort == Nat else "xy") or sort == Real)
    variable = fresh(sort, function.hint if is_telling else _usual(sort)[0])
    return variable, function(variable)


def _usual(sort: Sort) -> list[str]:
    if sort == Nat:
        return list("ijktuml")
    if sort.kind == "Set":
        letter = sort.name[0].lower() if sort.name[0].isascii() and sort.name[0].isalpha() else "x"
        return [letter, f"{letter}_prime", *("yxw" if letter == "z" else "")]
    if sort.kind == "Fn":
        if sort.args[1].kind == "B" and sort.args[0] != Nat:
            return list("AB")
        return ["s", "s_prime"] if sort.args[0] == Nat else list("fgh")
    return {"Law": ["rho", "nu"], "Vec": list("vwu"), "B": ["sigma", "xi"]}.get(sort.kind, list("xyuv"))
