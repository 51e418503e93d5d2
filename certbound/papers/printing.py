"""Terms as text: plain, as the prover writes formulas, or with the signs and letters of the printed page."""

import re
import unicodedata
from functools import lru_cache
from itertools import zip_longest

from certbound.formula import Expr, Relation, num, var
from certbound.formula.latex_names import GREEK
from certbound.papers.terms import CONNECTIVES, DEPENDS, OUTCOME, REAL_OPERATORS
from certbound.trusted.formulas.expr import COMPARISONS

_AS_REAL = {"plus": "add", "matmul": "mul", "scale": "mul"}
_BINDERS = {"total": "Sum", "totals": "Sum", "product": "Product"}
_SIGNS = {" <= ": " ≤ ", " >= ": " ≥ ", " == ": " = ", " != ": " ≠ ", "**": "^", "*": "·", "||": "‖", " in ": " ∈ "}
_SIGNS |= {
    "_{·}": "_*",
    r" \lesssim ": " ≲ ",
    r" \gtrsim ": " ≳ ",
    r" \asymp ": " ≍ ",
    r" \approx ": " ≈ ",
    r" \to": " →",
}
_ABSOLUTE = re.compile(r"(?<![|\w])Abs\(((?:[^()|]|\((?:[^()|]|\([^()|]*\))*\))+)\)(?!\|)")
_MARKS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "star": "*", "prime": "′"}
_MARKS |= {"cal": "", "bold": "", "bb": "", "rm": "", "vec": "\u20d7"}
_LETTERS = {"ell": "ℓ", "varepsilon": "ε", "epsilon": "ϵ", "lambda": "λ", "Lambda": "Λ"}
_WORD = re.compile(r"[A-Za-z]+(?:_(?:" + "|".join(_MARKS) + r")(?![A-Za-z]))*")


def plain(term: Expr | Relation) -> str:
    if isinstance(term, Relation):
        return f"{plain(term.left)} {term.op} {plain(term.right)}"
    if term.op == "same":
        return " == ".join(map(plain, term.args))
    if term.op in COMPARISONS or term.op in ("in", "and", "or", "implies"):
        parts = [f"({plain(arg)})" if arg.op in CONNECTIVES - {term.op} else plain(arg) for arg in term.args]
        if term.op in ("<", "<=") and not term.args[0].free and term.args[1].free:
            return f"{parts[1]} {term.op.replace('<', '>')} {parts[0]}"
        return f" {term.op} ".join(parts)
    return str(_as_formula(term))


def pretty(term: Expr | Relation | str) -> str:
    """L̂(ĥ) ≤ L̂(h*), for L_hat(h_hat) <= L_hat(h_star)."""
    text = term if isinstance(term, str) else plain(term)
    while (shorter := _ABSOLUTE.sub(r"|\1|", text)) != text:
        text = shorter
    for sign, printed in _SIGNS.items():
        text = text.replace(sign, printed)
    return unicodedata.normalize("NFC", _WORD.sub(lambda word: _letter(word[0]), text))


def _letter(name: str) -> str:
    stem, *marks = name.split("_")
    if stem in GREEK and stem not in _LETTERS:
        case = "CAPITAL" if stem[0].isupper() else "SMALL"
        stem = unicodedata.lookup(f"GREEK {case} LETTER {stem.removeprefix('var').upper()}")
    if "cal" in marks and len(stem) == 1 and stem.isascii() and stem.isupper():
        stem = unicodedata.lookup(f"MATHEMATICAL BOLD SCRIPT CAPITAL {stem}")
    return _LETTERS.get(stem, stem) + "".join(_MARKS[mark] for mark in marks)


@lru_cache(maxsize=65536)
def _as_formula(term: Expr) -> Expr:
    """A real formula that prints as `term` should: each other part is a variable with a long name."""
    if term.op == "scale" and term.args[0] is num(-1):
        return -_as_formula(term.args[1])
    if term.op == "scale" and term.args[0] is num(0):
        return num(0)
    if term.op == "inverse":
        return _as_formula(term.args[0]) ** -1
    if term.op in _AS_REAL:
        left, right = map(_as_formula, term.args)
        parts = [part for side in (left, right) for part in (side.args if side.op == _AS_REAL[term.op] else [side])]
        return Expr(_AS_REAL[term.op], tuple(parts))
    if term.op in REAL_OPERATORS:
        return term.with_args(*map(_as_formula, term.args))
    return var(_binder(term) if term.binds else _operator(term))


def _operand(term: Expr) -> str:
    return plain(term) if _as_formula(term).op == "var" else f"({plain(term)})"


def _operator(term: Expr) -> str:
    listed = ", ".join(map(plain, term.args))
    match term.op:
        case "at":
            return _applied(term)
        case "norm":
            kind = ",".join(map(plain, term.args[1:])) or term.label
            return f"||{plain(term.args[0])}||" + (f"_{kind}" if kind.isalnum() else kind and f"_{{{kind}}}")
        case "inner":
            return f"<{listed}>"
        case "transpose":
            return _operand(term.args[0]) + "^T"
        case "trace" if term.label:
            return f"({listed})"
        case "listed":
            return "{" + listed + "}"
        case "size":
            return f"|{listed}|"
        case "indicator":
            return f"1[{listed}]"
        case "gradient":
            return f"∇{term.label}{listed}"
        case "range" | "interval":
            return f"[{listed}]" if term.op == "interval" else "{" + listed.replace(", ", ", ..., ") + "}"
        case "opaque" | "Order" | "law" | "every":
            return f"{term.label}({listed})" if term.op == "Order" else str(term.label).replace("==", "=")
        case "E" | "Var" | "P":
            return f"{term.op}{term.args[1].label}[{plain(term.args[0])}]"
        case "mark":
            return str(term.label)
        case "holds" | "measure":
            return listed
    name = {"trace": "tr", "identity": "I"}.get(term.op, term.op)
    return f"{name}({listed})" if term.args else name


def _applied(term: Expr) -> str:
    base, values = _operand(term.args[0]), [plain(arg) for arg in term.args[1:]]
    if term.label in (OUTCOME, DEPENDS):
        return base
    if term.label in ("()", "[]"):
        listed = re.sub(r", (\|+), ", r" \1 ", ", ".join(values)).replace(", ;,", ";")
        return base + term.label[0] + listed + term.label[1]
    if term.label == "_" and len(values) == 1 and all(value.isalnum() for value in values):
        return "_".join([base, *values])
    if values and term.args[1].op == "mark" and len(kinds := values[0].split(",")) > 1:  # the brackets of each index
        values = [kind[:1] + value + kind[1:] for kind, value in zip_longest(kinds, values[1:], fillvalue="")]
    index = re.sub(r",(\|+|;),", r"\1", ",".join(values).replace(" ", ""))
    if index[:3] in ("(),", "[],"):
        index = index[0] + index[3:] + index[1]
    return f"{base}^({index})" if term.label == "^" else f"{base}_{{{index}}}"


def _binder(term: Expr) -> str:
    body, name = plain(term.args[0]), term.binds
    if len(term.args) == 1:
        return f"{{{name}: {body}}}" if term.op == "such" else f"for all {name}: {body}"
    domain, operator = term.args[1], _BINDERS.get(term.op, term.op)
    if term.label == "Var":
        return f"Var{domain.label}[{plain(term.args[0].args[0].args[0])}]"
    if domain.op == "law":
        is_event = term.args[0].op == "indicator"
        return f"P{domain.label}[{plain(term.args[0].args[0])}]" if is_event else f"E{domain.label}[{body}]"
    if domain.op in ("range", "interval"):
        operator = "Integral" if domain.op == "interval" and operator == "Sum" else operator
        return f"{operator}({body}, ({name}, {plain(domain.args[0])}, {plain(domain.args[1])}))"
    if domain.op == "such":
        return f"{operator}({body}, {plain(domain.args[0].subs({str(domain.binds): var(str(name))}))})"
    return f"{operator}({body}, {name})" if domain.op == "every" else f"{operator}({body}, {name} in {plain(domain)})"
