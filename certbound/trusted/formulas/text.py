"""Formulas as plain text that the parser reads back."""

from collections.abc import Callable
from typing import Any

from flint import fmpq

Tree = Any  # an Expr, which is defined on top of this file so that it can print itself

# Higher layers add a printer for each operator that they define.
TERM_PRINTERS: dict[str, Callable[[Tree], str]] = {}

_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5)
_BINDING = {"add": _SUM, "mul": _PRODUCT, "div": _PRODUCT, "neg": _SIGN, "pow": _POWER}


def _binding(node: Tree) -> int:
    if node.op == "num":
        return _PRODUCT if node.label.denominator != 1 else _SIGN if node.label < 0 else _ATOM
    if node.op == "neg":
        return min(_SIGN, max(_PRODUCT, _binding(node.args[0])))
    return _BINDING.get(node.op, _ATOM)


def _operand(node: Tree, least: int) -> str:
    return to_text(node) if _binding(node) >= least else f"({to_text(node)})"


def to_text(node: Tree) -> str:
    if node.op in TERM_PRINTERS:
        return TERM_PRINTERS[node.op](node)
    match node.op, node.args:
        case "num", _:
            return str(fmpq(node.label.numerator, node.label.denominator))
        case "var", _:
            return str(node.label)
        case "add", (first, *rest):
            signed = [("-", term.args[0]) if term.op == "neg" else ("+", term) for term in rest]
            return to_text(first) + "".join(f" {sign} {_operand(term, _PRODUCT)}" for sign, term in signed)
        case "mul", (first, *rest):
            return "*".join([_operand(first, _PRODUCT), *(_operand(factor, _POWER) for factor in rest)])
        case "div", (top, bottom):
            return f"{_operand(top, _PRODUCT)}/{_operand(bottom, _POWER)}"
        case "neg", (inner,):
            return f"-{_operand(inner, _PRODUCT)}"
        case "pow", (base, exponent):
            return f"{_operand(base, _ATOM)}**{_operand(exponent, _ATOM)}"
        case "Sum" | "Integral" | "Root", (body, lower, upper):
            return f"{node.op}({body}, ({node.binds}, {lower}, {upper}))"
    name = node.op if node.label is None else str(node.label)
    return f"{name}({', '.join(map(to_text, node.args))})" if node.args else name
