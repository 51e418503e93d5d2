"""Text to formulas. The text is parsed and never executed."""

from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any
from unicodedata import decomposition

from flint import arb
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from certbound.errors import InputError
from certbound.trusted.formulas.balls import Undecided, Undefined, enclose
from certbound.trusted.formulas.expr import Expr, add, mul, num, oo, pi, var
from certbound.trusted.formulas.functions import FUNCTIONS, call, log
from certbound.trusted.formulas.limits import (
    LONGEST_TEXT,
    MOST_DEPTH,
    MOST_LITERAL_DIGITS,
    MOST_NUMBER_DIGITS,
    check_shape,
)

_GRAMMAR = r"""
    chain: sum (RELATION sum)*
    ?sum: product ((PLUS | MINUS) product)*
    ?product: signed ((TIMES | OVER) signed)*
    ?signed: power | (PLUS | MINUS) signed
    ?power: atom | atom POWER signed -> raise_to
    ?atom: NUMBER -> number
         | NAME -> name
         | "(" sum ")"
         | NAME "(" sum ("," sum)* ")" -> apply
         | NAME "(" sum "," "(" sum "," sum "," sum ")" ")" -> bind
    RELATION: /<=|>=|==|!=|[<>=≤≥≠]/
    POWER.2: "**" | "^"
    PLUS: "+"
    OVER: "/"
    MINUS: "-" | "−"
    TIMES: "*" | "·" | "×"
    NAME: /[^\W\d]\w*/
    NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
    %ignore /\s+/
"""
_RELATIONS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!="}
_CONSTANTS = {"pi": pi, "π": pi, "oo": oo}
_SPELLINGS = {name.lower(): name for name in FUNCTIONS} | {"ln": "log", "ceil": "ceiling", "arctan": "atan"}
_BINDERS = {"sum": "Sum", "integral": "Integral"}


class _Misfit(Exception):
    """(position, message), before the text is attached."""


@lru_cache(maxsize=4096)
def _estimate(constant: Expr) -> arb:
    """A ball for the constant, or nan. It is rounded at each node, so that no long number is ever computed."""
    if constant.binds or constant is oo:
        return arb.nan()
    balls = {f"x{place}": _estimate(arg) for place, arg in enumerate(constant.args)}
    try:
        return enclose(constant.with_args(*map(var, balls)), balls)
    except (Undefined, Undecided):
        return arb.nan()


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def chain(self, *parts: Any) -> tuple[Any, ...]:
        return parts

    def sum(self, first: Expr, *rest: Any) -> Expr:
        terms = first.args if first.op == "add" else [first]
        return add(*terms, *map(self.signed, rest[::2], rest[1::2]))

    def product(self, first: Expr, *rest: Any) -> Expr:
        factors = list(first.args) if first.op == "mul" else [first]
        for sign, factor in zip(rest[::2], rest[1::2], strict=True):
            factors = [mul(*factors) / factor] if sign == "/" else [*factors, factor]
        return mul(*factors)

    def signed(self, sign: Token, inner: Expr) -> Expr:
        return inner if sign == "+" else -inner

    def raise_to(self, base: Expr, sign: Token, exponent: Expr) -> Expr:
        power = base**exponent
        constant = not power.free and power.depth <= MOST_DEPTH
        if constant and abs(_estimate(exponent * log(abs(base)) / log(10))) > MOST_NUMBER_DIGITS:
            message = f"This power has more than {MOST_NUMBER_DIGITS:,} digits. Compare logarithms instead."
            raise _Misfit(sign.start_pos, message)
        return power

    def number(self, token: Token) -> Expr:
        digits, _, exponent = token.lower().partition("e")
        if len(exponent) > 6 or len(digits) + abs(int(exponent or 0)) > MOST_LITERAL_DIGITS:
            raise _Misfit(token.start_pos, f"This number has more than {MOST_LITERAL_DIGITS:,} digits. Use a power.")
        return num(Fraction(Decimal(str(token))))

    def name(self, token: Token) -> Expr:
        for place, letter in enumerate(token):
            # Unicode counts ², ⁿ and ½ as parts of names.
            if decomposition(letter).startswith(("<super>", "<fraction>")):
                message = f"{letter!r} has no meaning here. Write a power as x**2 and a fraction as 1/2."
                raise _Misfit((token.start_pos or 0) + place, message)
        return _CONSTANTS.get(token) or var(str(token))

    def apply(self, token: Token, *args: Expr) -> Expr:
        if token.lower() in _BINDERS:
            raise _Misfit(token.start_pos, f"Write {_BINDERS[token.lower()]}(term, (variable, lower, upper)).")
        name = _SPELLINGS.get(token.lower(), str(token))
        if name == "log" and len(args) == 2:
            return log(args[0]) / log(args[1])
        try:
            return call(name, *args)
        except InputError as error:
            raise _Misfit(token.start_pos, str(error)) from None

    def bind(self, token: Token, body: Expr, index: Expr, lower: Expr, upper: Expr) -> Expr:
        if token.lower() not in _BINDERS or index.op != "var":
            raise _Misfit(token.start_pos, "Only Sum and Integral take a range, written (variable, lower, upper).")
        return Expr(_BINDERS[token.lower()], (body, lower, upper), binds=index.label)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="chain", parser="lalr", lexer="basic", transformer=_Builder())


def _syntax_error(text: str, position: int, message: str) -> InputError:
    start = max(0, position - 60)
    excerpt = "".join(letter if letter.isprintable() else " " for letter in text[start : position + 40])
    return InputError(f"At character {position + 1}: {message}\n  {excerpt}\n  {' ' * (position - start)}^")


def _unexpected(text: str, token: Token) -> InputError:
    if token.type == "$END":
        advice = "Close the bracket." if text.count("(") > text.count(")") else "A term is missing."
        return _syntax_error(text, len(text.rstrip()), f"The formula ends too early. {advice}")
    if token in ("and", "or", ","):
        advice = "Give each relation separately, or as a chain such as 0 < p < 1."
    elif token.type in ("NAME", "NUMBER", "LPAR"):
        advice = "Write * for a product."
    else:
        advice = "Remove it, or add the term or bracket that is missing."
    return _syntax_error(text, token.start_pos or 0, f"{str(token)!r} is not expected here. {advice}")


def parse_chain(text: str) -> tuple[list[Expr], list[str]]:
    """The sides of a chain, and the relation signs between them."""
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The formula has {len(text):,} characters; the limit is {LONGEST_TEXT:,}. Split it up.")
    if max(accumulate((letter == "(") - (letter == ")") for letter in text), default=0) > MOST_DEPTH:
        raise InputError(f"The brackets nest more than {MOST_DEPTH} deep. Name a part with a variable.")
    try:
        parts: Any = _parser().parse(text)
    except UnexpectedCharacters as error:
        advice = {"|": "Write Abs(x) for |x|.", "!": "Write factorial(n) for n!.", "\\": "Use plain text, not LaTeX."}
        remedy = advice.get(error.char, "Use numbers, names, + - * / ** and round brackets.")
        raise _syntax_error(text, error.pos_in_stream or 0, f"{error.char!r} has no meaning here. {remedy}") from None
    except UnexpectedToken as error:
        raise _unexpected(text, error.token) from None
    except _Misfit as error:
        raise _syntax_error(text, *error.args) from None
    return [check_shape(side) for side in parts[::2]], [_RELATIONS.get(op, str(op)) for op in parts[1::2]]
