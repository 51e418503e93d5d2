"""Names that stand for formulas, and terms with such names written out."""

from collections.abc import Sequence
from typing import NamedTuple

from certbound.formula import Expr, var
from certbound.papers.reading.tokens import Unreadable
from certbound.papers.terms import AVERAGES, INDEX_LETTERS, OUTCOME, Values, key_of, match, named_parts, symbol_of

MOST_DEPTH = 40
LARGEST_TERM = 5_000


class Definition(NamedTuple):
    head: Expr
    body: Expr
    parameters: frozenset[str] = frozenset()

    @property
    def is_recursive(self) -> bool:
        """As an update such as x_{t+1} = x_t - g is."""
        symbol = _symbol(self.head)
        return any(_symbol(part) == symbol and part.op == self.head.op for part in self.body.subterms() if part.args)

    def values_in(self, term: Expr, bound: frozenset[str]) -> Values | None:
        """Of its parameters, if it applies to the term."""
        values: Values = {}
        captured = ((self.head.free | self.body.free) - self.parameters) & bound
        if captured or not match(self.head, term, self.parameters, values):
            return None
        if any(value.op != "var" for value in values.values()) and self.is_recursive:
            return None
        return values


class Application(NamedTuple):
    definition: Definition
    values: Values
    bound: frozenset[str]  # around it. The outcome is among them if it stands under an expectation

    @property
    def moved(self) -> set[str]:
        """The parameters that it takes at other values than the definition was stated for."""
        return {name for name, value in self.values.items() if value is not var(name) or name in self.bound}


def definition(head: Expr, body: Expr) -> Definition:
    """Its parameters are the plain letters among the arguments and indices that the body uses too."""
    parameters: set[str] = set()
    part = head
    while part.op in ("at", "pow"):
        is_call = part.label == "()"
        letters = {name for arg in part.args[1:] if arg.op == "var" or not is_call for name in arg.free}
        parameters |= {name for name in letters if "_" not in name and (is_call or name in INDEX_LETTERS | {"n"})}
        part = part.args[0]
    return Definition(head, body, frozenset(parameters & body.free))


def is_circular(head: Expr, body: Expr) -> bool:
    return head in named_parts(body) or (head.op == "pow" and head in body.subterms())


def unfolded(
    term: Expr,
    definitions: Sequence[Definition],
    used: set[Definition],
    depth: int = MOST_DEPTH,
    applications: list[Application] | None = None,
) -> Expr:
    """`term` with each defined name written out, `depth` times over. The definitions that this takes join `used`."""

    def visit(part: Expr, bound: frozenset[str], active: tuple[Definition, ...]) -> Expr:
        if part.op == "at" and part.label == "()":  # its arguments first, since one may hold the same function
            part = part.with_args(part.args[0], *(visit(arg, bound, active) for arg in part.args[1:]))
        for each in definitions if len(active) < depth else ():
            if each not in active and part.op == each.head.op and (values := each.values_in(part, bound)) is not None:
                used.add(each)
                if applications is not None:
                    applications.append(Application(each, values, bound))
                return visit(each.body.subs(values), bound, (*active, each))
        if not part.args or part.op in ("opaque", "law"):
            return part
        first = part.args[0]
        # The f of f(x) and the x of x_i are not the symbols f and x.
        if not (part.op in ("at", "gradient") and symbol_of(first).op in ("var", "gradient")):
            name = OUTCOME if part.op in AVERAGES else part.binds
            first = visit(first, bound | {name} if name else bound, active)
        is_call = part.op == "at" and part.label == "()"
        whole = part.with_args(first, *(arg if is_call else visit(arg, bound, active) for arg in part.args[1:]))
        if whole.size > LARGEST_TERM:
            raise Unreadable(f"its definitions expand to more than {LARGEST_TERM:,} symbols")
        return whole

    return visit(term, frozenset(), ()) if definitions else term


def _symbol(term: Expr) -> str:
    return key_of(symbol_of(term.args[0] if term.op == "pow" else term))
