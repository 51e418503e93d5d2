"""Formulas as a careful author would set them, with terms in the author's order."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from decimal import Context
from enum import IntEnum
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from certbound.formula import FUNCTIONS, Expr, Relation, as_expr, as_relations, num
from certbound.formula.display import without_sign
from certbound.formula.functions import NAMES
from certbound.formula.latex_names import name_to_latex, script, spelled_out

RELATIONS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_ORDERS = {"O": "O", "o": "o", "Omega": r"\Omega", "Theta": r"\Theta"}
_FENCES = {"Abs": (r"\lvert ", r"\rvert"), "floor": (r"\lfloor ", r"\rfloor"), "ceiling": (r"\lceil ", r"\rceil")}
# Those that LaTeX has a command for, which may go without brackets.
_OPERATORS = {f for f, names in NAMES.items() if FUNCTIONS[f].arity == 1 and re.match(r"\\(?!op)[a-z]", names.latex)}
_TALL = re.compile(r"\\(frac|binom|sum|sup|int|left|begin|prod)(?![a-z])")


class Binding(IntEnum):
    """How tightly a piece of LaTeX holds together."""

    SUM = 0  # a + b, -a
    OPEN = 1  # log x, a sum sign, a/b: these would swallow a factor that followed
    PRODUCT = 2
    POWER = 3  # also fractions, roots and log(x): fine as a factor, but not under an exponent
    ATOM = 4


class Piece(NamedTuple):
    text: str
    binding: Binding


def to_latex(formula: Any) -> str:
    """A formula, relation or chain, given as for `prove`, in math-mode LaTeX that needs only amsmath and amssymb."""
    if isinstance(formula, Expr | Relation):
        return Printer(formula.free).formula(formula)
    is_claim = re.search("[<>=≤≥≠]", formula) if isinstance(formula, str) else getattr(formula, "is_Relational", False)
    if not is_claim:
        return to_latex(as_expr(formula))
    links = as_relations(formula)
    printer = Printer(frozenset().union(*(link.free for link in links)))
    if any(before.right is not after.left for before, after in pairwise(links)):
        return r" \text{ and } ".join(map(printer.formula, links))
    rest = (f"{RELATIONS[link.op]} {printer.text(link.right)}" for link in links[1:])
    return " ".join([printer.formula(links[0]), *rest])


def fenced(text: str, opening: str = "(", closing: str = ")") -> str:
    return rf"\left{opening}{text}\right{closing}" if _TALL.search(text) else f"{opening}{text}{closing}"


@dataclass(frozen=True)
class Printer:
    """Sets formulas over the variables `names`. With `flat`, as in an exponent, fractions take a slash."""

    names: frozenset[str]
    flat: bool = False

    def formula(self, formula: Expr | Relation) -> str:
        if isinstance(formula, Relation):
            return f"{self.text(formula.left)} {RELATIONS[formula.op]} {self.text(formula.right)}"
        return self.text(formula)

    def text(self, node: Expr, at_least: Binding = Binding.SUM) -> str:
        text, binding = self.piece(node)
        return text if binding >= at_least else fenced(text)

    def piece(self, node: Expr) -> Piece:
        match node.op, node.args:
            case "num", _:
                return self._number(node.label)
            case "var", _:
                return Piece(self.name(node.label), Binding.ATOM)
            case "pi" | "oo", _:
                return Piece(r"\pi" if node.op == "pi" else r"\infty", Binding.ATOM)
            case "add", terms:
                return self._sum(terms)
            case "neg", (operand,):
                return Piece("-" + self.text(operand, Binding.OPEN), Binding.SUM)
            case "mul", factors:
                return self._product(factors)
            case "div", (top, bottom):
                return self._fraction(top, bottom)
            case "pow", (base, exponent):
                return Piece(f"{self.text(base, Binding.ATOM)}^{self.script(exponent)}", Binding.POWER)
            case "Sum", (body, lower, upper):
                limits = f"_{{{self.name(str(node.binds))}={self._flattened().text(lower)}}}^{self.script(upper)}"
                return Piece(rf"\sum{limits} {self.text(body, Binding.OPEN)}", Binding.OPEN)
            case "Integral", (body, lower, upper):
                sign, variable = rf"\int_{self.script(lower)}^{self.script(upper)}", self.name(str(node.binds))
                return Piece(rf"{sign} {self.text(body, Binding.OPEN)}\,\mathrm{{d}}{variable}", Binding.OPEN)
        return self._call(node.op, node.args)

    def name(self, name: str) -> str:
        text = name_to_latex(name)
        # x1 and x_1 are different variables, and must not look the same.
        return spelled_out(name) if any(name_to_latex(other) == text for other in self.names - {name}) else text

    def script(self, node: Expr) -> str:
        return script(self._flattened().text(node))

    def _flattened(self) -> Printer:
        return replace(self, flat=True)

    def _number(self, value: Fraction) -> Piece:
        if value < 0:
            return Piece("-" + self._number(-value).text, Binding.SUM)
        if value.denominator == 1:
            return Piece(str(value.numerator), Binding.ATOM)
        if value.denominator % 5 == 0 and value.denominator > 5 and 10**20 % value.denominator == 0:
            digits = Context(prec=len(str(value.numerator)) + 20).divide(value.numerator, value.denominator)
            return Piece(f"{digits:f}", Binding.ATOM)
        return self._fraction(num(value.numerator), num(value.denominator))

    def _sum(self, terms: tuple[Expr, ...]) -> Piece:
        first, *rest = map(self.text, terms)
        signed = (f"- {text[1:]}" if text.startswith("-") else f"+ {text}" for text in rest)
        return Piece(" ".join([first, *signed]), Binding.SUM)

    def _product(self, factors: tuple[Expr, ...]) -> Piece:
        first, *rest = factors = _spread(factors)
        if (positive := without_sign(first)) is not None:
            return Piece("-" + self.text(Expr("mul", (positive, *rest)), Binding.OPEN), Binding.SUM)
        texts = [
            self._call(x.op, x.args, bracket=True).text if x.op in _OPERATORS else self.text(x, Binding.PRODUCT)
            for x in factors[:-1]
        ]
        last, binding = self.piece(factors[-1])
        if binding == Binding.SUM or (self.flat and binding == Binding.OPEN and factors[-1].op in ("num", "div")):
            last, binding = fenced(last), Binding.ATOM
        texts.append(last)
        text = texts[0] + "".join(_joint(left, right) + right for left, right in pairwise(texts))
        return Piece(text, min(binding, Binding.PRODUCT))

    def _fraction(self, top: Expr, bottom: Expr) -> Piece:
        if (positive := without_sign(top)) is not None:
            return Piece("-" + self.text(positive / bottom, Binding.OPEN), Binding.SUM)
        if self.flat:
            return Piece(f"{self.text(top, Binding.PRODUCT)}/{self.text(bottom, Binding.POWER)}", Binding.OPEN)
        return Piece(rf"\frac{{{self.text(top)}}}{{{self.text(bottom)}}}", Binding.POWER)

    def _call(self, name: str, args: tuple[Expr, ...], bracket: bool = False) -> Piece:
        if name == "exp" and "e" not in self.names and args[0].size <= 12 and args[0].depth <= 5:
            return Piece("e" if args[0] is num(1) else f"e^{self.script(args[0])}", Binding.POWER)
        if name == "factorial":
            return Piece(self.text(args[0], Binding.ATOM) + "!", Binding.POWER)
        pieces = [self.piece(arg) for arg in args]
        inside = ", ".join(piece.text for piece in pieces)
        if name == "sqrt":
            return Piece(rf"\sqrt{{{inside}}}", Binding.POWER)
        if name == "binomial":
            return Piece(rf"\binom{{{pieces[0].text}}}{{{pieces[1].text}}}", Binding.ATOM)
        if name in _FENCES:
            return Piece(fenced(inside, *_FENCES[name]), Binding.ATOM)
        if name in ("Min", "Max"):
            return Piece("\\" + name.lower() + fenced(inside, r"\{", r"\}"), Binding.POWER)
        operator = NAMES[name].latex if name in NAMES else _ORDERS.get(name, rf"\operatorname{{{name}}}")
        if name in _OPERATORS and name != "exp" and not bracket:
            if args[0].op in ("num", "div") and inside.startswith(r"\frac"):
                return Piece(operator + inside, Binding.OPEN)
            if not args[0].args and pieces[0].binding == Binding.ATOM:
                return Piece(f"{operator} {inside}", Binding.OPEN)
        return Piece(operator + fenced(inside), Binding.POWER)


def _spread(factors: tuple[Expr, ...]) -> tuple[Expr, ...]:
    return tuple(part for factor in factors for part in (_spread(factor.args) if factor.op == "mul" else [factor]))


def _joint(left: str, right: str) -> str:
    """What stands between two factors."""
    # 2\frac{1}{2} would be a mixed number, and \log(a + b)(c + d) has two readings.
    if (
        right[0].isdigit()
        or (left[-1].isdigit() and right.startswith(r"\mathbf{1}"))
        or (left.isdigit() and re.match(r"\\frac\{[\d.]+\}", right))
        or (re.fullmatch(r"[\d.]+|\\frac.*", left) and re.match(r"\\frac\{[\d.]+\}\{[\d.]+\}", right))
        or (left.startswith(r"\log") and right.startswith(("(", r"\left(")))
    ):
        return r" \cdot "
    two_fractions = left.startswith(r"\frac") and right.startswith(r"\frac")
    after_root = left.startswith(r"\sqrt") and not right.startswith(("(", r"\left", r"\sqrt"))
    if two_fractions or after_root or right.startswith(r"\mathit") or re.search(r"(\\mathit\{[^{}]*\}|!)$", left):
        return r"\,"
    return " " if right[0].isalpha() and (left[-1].isalpha() or left[-2:-1] in ("^", "_")) else ""
