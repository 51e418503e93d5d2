"""One side of a relation as a formula. The syntax is in grammar.lark."""

from collections.abc import Iterator
from enum import Enum, auto
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, Protocol

from lark import Lark, Token, UnexpectedToken, v_args
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from certbound.formula import Expr, Max, Min, binomial, call, exp, factorial, log, num, oo, sqrt
from certbound.papers.reading.bars import pair_bars
from certbound.papers.reading.lexemes import (
    SYMBOLS,
    Lexeme,
    Lexemes,
    group_end,
    joined,
    kind_at,
    variable_name,
    with_depth,
)
from certbound.papers.reading.tokens import Unreadable
from certbound.trusted.formulas.limits import MOST_LITERAL_DIGITS


class Names(Protocol):
    """What the symbols mean."""

    def value(self, symbol: str) -> Expr: ...
    def is_function(self, symbol: str) -> bool: ...
    def apply(self, symbol: str, arguments: list[Expr]) -> Expr: ...
    def bind(self, op: str, symbol: str, body: Expr, lower: Expr, upper: Expr) -> Expr: ...


class Shape(Enum):
    """How a piece was written, which decides what may stand next to it."""

    NUMBER = auto()
    SYMBOL = auto()
    BRACKET = auto()
    FENCED = auto()  # |x|, a root, max{a, b}
    FRACTION = auto()
    NUMERIC_FRACTION = auto()
    POWER = auto()
    BRACKET_POWER = auto()
    CALL = auto()  # log(x)
    LOG_OF_SUM = auto()  # log(1 + x)
    OPEN_CALL = auto()  # log x
    SLASH = auto()
    BIG_OPERATOR = auto()
    PRODUCT = auto()
    SUM = auto()


_CALLS = (Shape.CALL, Shape.LOG_OF_SUM, Shape.OPEN_CALL)


class Node(NamedTuple):
    expr: Expr
    shape: Shape
    last: Shape | None = None  # of a product's last factor
    family: str = ""  # of the function that it ends with

    @property
    def ending(self) -> Shape:
        return self.last or self.shape


def parse_side(side: Lexemes, names: Names) -> Expr:
    if not side:
        raise Unreadable("one side of the relation is empty")
    parser, terminals = _parser()
    session, text = parser.parse_interactive(), ""
    try:
        for kind, text in _terminals(pair_bars(side), names):
            session.feed_token(Token(terminals.get(kind, kind), text))
        text = ""
        return _Builder(names).transform(session.feed_eof()).expr
    except UnexpectedToken:
        if not text:
            raise Unreadable("the formula ends too early: a term or a closing bracket is missing") from None
        advice = "If it is part of one quantity, declare that with '% certbound: term ...'"
        raise Unreadable(f"'{variable_name(text)}' is not supported here. {advice}") from None
    except VisitError as error:
        raise error.orig_exc from None


def with_differential_last(side: list[Lexeme]) -> list[Lexeme]:
    """An integral of dx over something, as the integral of 1 over it with dx behind."""
    places = [i for i, lexeme in enumerate(side) if lexeme.text == "d" and kind_at(side, i + 1) in SYMBOLS]
    at = places[0] if len(places) == 1 else 0
    if joined(side[max(at - 2, 0) : at]) != r"\frac{" or kind_at(side, at + 2) != "}":
        return side
    if all(lexeme.kind != r"\int" for lexeme in side[:at]):
        return side
    end, one = group_end(side, at + 3), side[at]._replace(kind="NUMBER", text="1")
    return [*side[:at], one, *side[at + 2 : end], *side[at : at + 2], *side[end:]]


@cache
def _parser() -> tuple[Lark, dict[str, str]]:
    parser = Lark.open("grammar.lark", rel_to=__file__, start="sum", parser="lalr", lexer="basic")
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


def _terminals(side: Lexemes, names: Names) -> Iterator[tuple[str, str]]:
    integrals: list[int] = []  # the depths of those that still lack their dx
    passed = 0
    for index, (lexeme, depth) in enumerate(with_depth(side)):
        kind, text, after = lexeme.kind, lexeme.text, side[index + 1 : index + 2]
        if index < passed:
            continue
        if kind in SYMBOLS:
            kind = "DEFINED" if names.is_function(text) else "NAME"
            if text == "d" and integrals[-1:] == [depth] and after and after[0].kind in SYMBOLS:
                kind = "DIFFERENTIAL"
                integrals.pop()
        elif kind == r"\int":
            integrals.append(depth)
        elif joined(side[index : index + 4]) in ("_{+}", "^{+}") and side[index - 1].kind in (")", "]"):
            kind, passed = "POSITIVE_PART", index + 4
        elif text in ("Min", "Max"):
            kind = "EXTREME"
        yield {"==": "EQUALS"}.get(text) or ("_" + kind if kind.endswith("_BAR") else kind), text


def _operand(node: Node) -> Expr:
    if node.shape == Shape.SUM:
        raise Unreadable("braces group a sum, but print nothing. Use brackets")
    return node.expr


def _base(node: Node) -> Expr:
    if node.shape not in (Shape.NUMBER, Shape.SYMBOL, Shape.BRACKET, Shape.FENCED):
        raise Unreadable(f"it is unclear how much of {node.expr} the exponent or factorial applies to. Use brackets")
    return node.expr


def _may_swallow(left: Node, right: Node) -> bool:
    """Whether the function that ends `left` may also apply to `right`. In log x log y and sin x cos y it does not."""
    is_alike = right.shape in _CALLS and right.family == left.family
    return left.ending == Shape.OPEN_CALL and not is_alike


def _ambiguous(what: str) -> Unreadable:
    return Unreadable(f"{what} can be read in two ways. Use brackets or \\frac")


@v_args(inline=True)
class _Builder(Transformer_NonRecursive[Token, Any]):
    def __init__(self, names: Names) -> None:
        super().__init__()
        self._names = names

    def add(self, left: Node, right: Node) -> Node:
        return Node(left.expr + right.expr, Shape.SUM)

    def subtract(self, left: Node, right: Node) -> Node:
        return Node(left.expr - _operand(right), Shape.SUM)

    def negate(self, node: Node) -> Node:
        return Node(-_operand(node), Shape.SUM)

    def minimum(self, left: Node, right: Node) -> Node:
        return Node(Min(_operand(left), _operand(right)), Shape.BRACKET)

    def maximum(self, left: Node, right: Node) -> Node:
        return Node(Max(_operand(left), _operand(right)), Shape.BRACKET)

    def juxtapose(self, left: Node, right: Node) -> Node:
        if left.ending == Shape.SLASH:
            raise _ambiguous("a factor after a slash, as in 1/2n,")
        if _may_swallow(left, right):
            raise _ambiguous(r"a factor after a function without brackets, as in \log 2N,")
        if left.ending == Shape.LOG_OF_SUM and right.shape in (Shape.BRACKET, Shape.BRACKET_POWER):
            raise Unreadable(r"\log(a + b)(c + d) may be the logarithm of a product. Use brackets or \cdot")
        if left.ending == Shape.NUMBER and right.shape == Shape.NUMERIC_FRACTION:
            raise _ambiguous(r"a mixed number such as 2\frac{1}{2}")
        if right.shape == Shape.BRACKET and right.expr.op == "var" and left.ending != Shape.NUMBER:
            raise Unreadable(rf"({right.expr}) may be the argument of a function. If it is a factor, write \cdot")
        starts_with_digit = right.expr.op in ("pow", "factorial") and right.expr.args[0].op == "num"
        if (right.shape == Shape.NUMBER and left.ending != Shape.BRACKET) or (
            left.ending == Shape.NUMBER and right.shape == Shape.POWER and starts_with_digit
        ):
            raise Unreadable(rf"{right.expr} follows a factor directly, as in 2^10 or x2. Add braces or \cdot")
        return self.multiply(left, right)

    def multiply(self, left: Node, right: Node) -> Node:
        return Node(_operand(left) * _operand(right), Shape.PRODUCT, right.ending, right.family)

    def multiply_negative(self, left: Node, right: Node) -> Node:
        return Node(_operand(left) * -_operand(right), Shape.PRODUCT, right.ending)

    def divide(self, left: Node, right: Node) -> Node:
        if left.ending == Shape.SLASH or right.shape in (Shape.BIG_OPERATOR, Shape.SLASH):
            raise _ambiguous("a/b/c, or a slash before a sum sign,")
        if _may_swallow(left, right):
            raise _ambiguous(r"a slash after a function without brackets, as in \log 1/\delta,")
        return Node(_operand(left) / _operand(right), Shape.SLASH)

    def apply(self, name: Token, base: Node | None, exponent: Node | None, argument: Node) -> Node:
        if argument.shape == Shape.BRACKET_POWER:
            raise _ambiguous(f"an exponent or factorial after {name}(...)")
        value = call(str(name), argument.expr if argument.expr.op == "neg" else _operand(argument))
        if base is not None:
            if name != "log":
                raise Unreadable(f"{name} takes no subscript")
            common = base.expr in (num(2), num(10))
            value = call(f"log{base.expr}", argument.expr) if common else value / log(base.expr)
        if exponent is not None:
            if exponent.shape == Shape.BRACKET or any(part.op == "neg" for part in exponent.expr.subterms()):
                raise _ambiguous(f"the exponent of {name}, which may invert or repeat it,")
            value = self.raise_to(Node(value, Shape.BRACKET), exponent).expr
        shape = Shape.CALL if argument.shape in (Shape.BRACKET, Shape.CALL, Shape.LOG_OF_SUM) else Shape.OPEN_CALL
        if name == "log" and shape == Shape.CALL and argument.expr.op == "add":
            shape = Shape.LOG_OF_SUM
        return Node(value, shape, family=str(name) if name in ("log", "exp") else "trigonometric")

    def extreme(self, name: Token, arguments: list[Expr]) -> Node:
        return Node(call(str(name), *arguments), Shape.FENCED)

    def summation(self, index: Token, _: Token, lower: Node, upper: Node, body: Node) -> Node:
        return Node(self._names.bind("Sum", str(index), _operand(body), lower.expr, upper.expr), Shape.BIG_OPERATOR)

    def integral(self, lower: Node, upper: Node, body: Node, _: Token, variable: Token) -> Node:
        value = self._names.bind("Integral", str(variable), body.expr, lower.expr, upper.expr)
        return Node(value, Shape.BIG_OPERATOR)

    def raise_to(self, base: Node, exponent: Node) -> Node:
        if exponent.shape == Shape.BRACKET and base.shape == Shape.SYMBOL and base.expr is not exp(1):
            raise Unreadable(f"the exponent ({exponent.expr}) may be an index or a derivative. Drop its brackets")
        is_e = base.expr is exp(1) and base.shape == Shape.SYMBOL
        value = exp(exponent.expr) if is_e else _base(base) ** exponent.expr
        return Node(value, Shape.BRACKET_POWER if base.shape == Shape.BRACKET else Shape.POWER)

    def factorial(self, base: Node) -> Node:
        return Node(factorial(_base(base)), Shape.BRACKET_POWER if base.shape == Shape.BRACKET else Shape.POWER)

    def name(self, symbol: Token) -> Node:
        return Node(self._names.value(str(symbol)), Shape.SYMBOL)

    def number(self, digits: Token) -> Node:
        if len(digits) > MOST_LITERAL_DIGITS:
            raise Unreadable(f"a number has more than {MOST_LITERAL_DIGITS:,} digits")
        return Node(num(Fraction(str(digits))), Shape.NUMBER)

    def infinity(self) -> Node:
        return Node(oo, Shape.SYMBOL)

    def call(self, symbol: Token, arguments: list[Expr]) -> Node:
        return Node(self._names.apply(str(symbol), arguments), Shape.FENCED)

    def bracket(self, inside: Node) -> Node:
        return Node(inside.expr, Shape.BRACKET)

    def other_bracket(self, inside: Node) -> Node:
        if inside.shape == Shape.SYMBOL:
            raise Unreadable(f"[{inside.expr}] or {{{inside.expr}}} may be a set, or the whole or fractional part")
        return self.bracket(inside)

    def positive_part(self, inside: Node, _: Token) -> Node:
        return Node(Max(inside.expr, 0), Shape.FENCED)

    def absolute(self, inside: Node) -> Node:
        if inside.expr.op == "Abs" and inside.shape == Shape.FENCED:
            raise Unreadable("||...|| may be the norm of a vector. Declare it with '% certbound: term ...'")
        return Node(abs(inside.expr), Shape.FENCED)

    def floor(self, inside: Node) -> Node:
        return Node(call("floor", inside.expr), Shape.FENCED)

    def ceiling(self, inside: Node) -> Node:
        return Node(call("ceiling", inside.expr), Shape.FENCED)

    def fraction(self, top: Node, bottom: Node) -> Node:
        numeric = top.shape == bottom.shape == Shape.NUMBER
        return Node(top.expr / bottom.expr, Shape.NUMERIC_FRACTION if numeric else Shape.FRACTION)

    def binomial(self, top: Node, bottom: Node) -> Node:
        return Node(binomial(top.expr, bottom.expr), Shape.FENCED)

    def root(self, degree: Node | None, inside: Node) -> Node:
        return Node(sqrt(inside.expr) if degree is None else inside.expr ** (1 / degree.expr), Shape.FENCED)

    def arguments(self, *items: Node) -> list[Expr]:
        return [item.expr for item in items]
