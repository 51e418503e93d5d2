"""Text to formulas. The text is parsed and never executed."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any
from unicodedata import decomposition

from flint import arb
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from certbound.errors import InputError
from certbound.formula.functions import NAMES, ORDERS, call, log
from certbound.formula.limits import (
    LONGEST_TEXT,
    MOST_DEPTH,
    MOST_LITERAL_DIGITS,
    MOST_NUMBER_DIGITS,
    check_shape,
)
from certbound.trusted.formulas.balls import Undecided, Undefined, enclose
from certbound.trusted.formulas.expr import Expr, Relation, add, mul, num, oo, pi, var
from certbound.trusted.formulas.propositions import Compound, Proposition

_GRAMMAR = r"""
    ?claim: implication (IFF implication)*
    ?implication: disjunction (IMPLIES disjunction)*
    ?disjunction: conjunction (OR conjunction)*
    ?conjunction: negation (AND negation)*
    ?negation: chain | NOT negation
    ?chain: sum (RELATION sum)*
    ?sum: product ((PLUS | MINUS) product)*
    ?product: signed ((TIMES | OVER) signed)*
    ?signed: power | (PLUS | MINUS) signed
    ?power: atom | atom POWER signed -> raise_to
    ?atom: NUMBER -> number
         | NAME -> name
         | "(" claim ")"
         | NAME "(" sum ("," sum)* ")" -> apply
         | NAME "(" sum "," "(" sum "," sum "," sum ")" ")" -> bind
    IFF.3: /iff\b|<==?>|<->|[⇔⟺↔]/
    IMPLIES.3: /implies\b|==>|->|[⇒⟹→]/
    OR.3: /or\b|∨/
    AND.3: /and\b|∧/
    NOT.3: /not\b|¬/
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
_SPELLINGS = {word.lower(): name for name, entry in NAMES.items() for word in (name, *entry.spellings)}
del _SPELLINGS["phi"]  # the density, to most writers
_ADVICE = {
    "|": "Write Abs(x) for |x|, and 'or' between relations.",
    "&": "Write 'and'.",
    "!": "Write factorial(n) for n!.",
    "\\": "Use plain text, not LaTeX.",
}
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


def _joined(*parts: Any) -> Compound:
    """Propositions with one connective among them."""
    signs = [part for part in parts if isinstance(part, Token)]
    op, joined = signs[0].type.lower(), [part for part in parts if not isinstance(part, Token)]
    if term := next((part for part in joined if isinstance(part, Expr)), None):
        raise _Misfit(signs[0].start_pos, f"{op!r} joins relations, and {term} is none. Compare it with something.")
    if op in ("implies", "iff") and len(signs) > 1:
        raise _Misfit(signs[1].start_pos, f"Two {op!r} in a row have two readings. Add brackets, or join two by 'and'.")
    spread = (part.parts if op in ("and", "or") and part.op == op else [part] for part in joined)
    return Compound(op, tuple(inner for group in spread for inner in group))


def _on_numbers(build: Callable[..., Any], _: str, parts: list[Any], __: Any) -> Any:
    """Brackets may hold a relation, which is no number."""
    if any(isinstance(part, Relation | Compound) for part in parts):
        place = next(part for part in parts if isinstance(part, Token)).start_pos
        raise _Misfit(place, "A relation cannot stand for a number. Join relations with and, or, implies or iff.")
    return build(*parts)


@v_args(wrapper=_on_numbers)
class _Numbers(Transformer[Token, Any]):
    def chain(self, *parts: Any) -> Proposition:
        signs = [_RELATIONS.get(sign, str(sign)) for sign in parts[1::2]]
        links = tuple(map(Relation, parts[::2], signs, parts[2::2]))
        return links[0] if len(links) == 1 else Compound("and", links)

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
        if token in ORDERS and len(args) == 1:
            return Expr(str(token), args)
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


class _Builder(_Numbers):
    def claim(self, parts: list[Any]) -> Compound:
        return _joined(*parts)

    implication = disjunction = conjunction = negation = claim


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="claim", parser="lalr", lexer="basic", transformer=_Builder())


def _syntax_error(text: str, position: int, message: str) -> InputError:
    start = max(0, position - 60)
    excerpt = "".join(letter if letter.isprintable() else " " for letter in text[start : position + 40])
    return InputError(f"At character {position + 1}: {message}\n  {excerpt}\n  {' ' * (position - start)}^")


def _unexpected(text: str, token: Token) -> InputError:
    if token.type == "$END":
        advice = "Close the bracket." if text.count("(") > text.count(")") else "A term is missing."
        return _syntax_error(text, len(text.rstrip()), f"The formula ends too early. {advice}")
    if token == ",":
        advice = "Join relations with 'and', or write a chain such as 0 < p < 1."
    elif token.type in ("NAME", "NUMBER", "LPAR"):
        advice = "Write * for a product."
    else:
        advice = "Remove it, or add the term or bracket that is missing."
    return _syntax_error(text, token.start_pos or 0, f"{str(token)!r} is not expected here. {advice}")


def _depth(proposition: Proposition) -> int:
    depth, level = 0, [proposition]
    while level := [part for one in level if isinstance(one, Compound) for part in one.parts]:
        depth += 1
    return depth


def parse_text(text: str) -> Expr | Proposition:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"The formula has {len(text):,} characters; the limit is {LONGEST_TEXT:,}. Split it up.")
    if max(accumulate((letter == "(") - (letter == ")") for letter in text), default=0) > MOST_DEPTH:
        raise InputError(f"The brackets nest more than {MOST_DEPTH} deep. Name a part with a variable.")
    try:
        read: Any = _parser().parse(text)
    except UnexpectedCharacters as error:
        remedy = _ADVICE.get(error.char, "Use numbers, names, + - * / ** and round brackets.")
        raise _syntax_error(text, error.pos_in_stream or 0, f"{error.char!r} has no meaning here. {remedy}") from None
    except UnexpectedToken as error:
        raise _unexpected(text, error.token) from None
    except _Misfit as error:
        raise _syntax_error(text, *error.args) from None
    if isinstance(read, Expr):
        return check_shape(read)
    if _depth(read) > MOST_DEPTH:
        raise InputError(f"The logic nests more than {MOST_DEPTH} deep. Prove the parts separately.")
    return read.map(check_shape)
