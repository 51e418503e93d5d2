"""Derived constants as macros, exact and rounded the safe way, and as a table."""

import re
from collections.abc import Iterable
from fractions import Fraction

from certbound.errors import InputError
from certbound.formula import Expr, enclose, exact_value, num, to_decimal
from certbound.formula.display import factors, quotient
from certbound.kernel import Constant, Entry
from certbound.latex.writing.prose import comment, tabular
from certbound.latex.writing.terms import term_to_latex
from certbound.prover import entails
from certbound.statements import is_real, named, unfold

_DIGITS = ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"]


def proved_constants(entries: Iterable[Entry]) -> list[tuple[Constant, Entry]]:
    """Each constant once, with the result that backs it. The caller has checked that each is as declared."""
    found: dict[str, tuple[Constant, Entry]] = {}
    for entry in entries:
        for constant in entry.constants if entry.expected == "proved" else ():
            first, source = found.setdefault(macro_name(constant), (constant, entry))
            if first.value is not constant.value:
                raise InputError(f"{source.id} and {entry.id} both define {macro_name(constant)}. Rename one constant.")
    return list(found.values())


def macro_name(constant: Constant) -> str:
    r"""`\cbEpsilonMax` for epsilon_max. TeX allows only letters."""
    words = re.findall(r"[A-Za-z]+|[0-9]", constant.name)
    return r"\cb" + "".join(_DIGITS[int(word)] if word.isdigit() else word[0].upper() + word[1:] for word in words)


def macros(entries: Iterable[Entry], digits: int) -> str:
    lines = []
    for constant, entry in proved_constants(entries):
        note = ": ".join(filter(None, [constant.name, constant.description]))
        exact, decimal = term_to_latex(constant.value), term_to_latex(_rounded(constant, entry, digits))
        has_decimal = decimal != exact or not unfold(constant.value).free
        forms = {"": exact, "Decimal": decimal} if has_decimal else {"": exact}
        lines.append(comment(f"{note} ({entry.id})" + f"; the decimal is rounded {constant.rounding}" * has_decimal))
        for suffix, form in forms.items():
            lines.append(rf"\newcommand{{{macro_name(constant)}{suffix}}}{{\ensuremath{{{form}}}}}")
    return "\n".join(lines)


def _rounded(constant: Constant, entry: Entry, digits: int) -> Expr:
    """The constant with its numeric factor as a decimal. It stays exact where the safe direction cannot be shown."""
    parts = list(factors(unfold(constant.value)))
    symbolic = [(factor, above) for factor, above in parts if factor.free or not is_real(factor)]
    number, rest = quotient(pair for pair in parts if pair not in symbolic), quotient(symbolic)
    exact = exact_value(number)
    decimal = to_decimal(enclose(number, bits=64 + 4 * digits) if exact is None else exact, digits, constant.rounding)
    hypotheses = [h.map(unfold) for h in entry.statement.hypotheses if is_real(h.left) and is_real(h.right)]
    if exact == 1 or (Fraction(decimal) != exact and not (is_real(rest) and entails(rest >= 0, hypotheses))):
        return constant.value
    mantissa, _, exponent = f"{decimal.copy_abs():{'f' if -6 < decimal.adjusted() < 9 else 'e'}}".partition("e")
    shown = [named("decimal", mantissa, 0), *([num(10) ** int(exponent)] if exponent else [])]
    value = quotient([*((part, True) for part in shown), *symbolic])
    return -value if decimal < 0 else value


def table(entries: Iterable[Entry]) -> str:
    """The printed, the derived and the sharper value of each constant."""
    rows = [["Constant", "As printed", "Derived", "Sharper"]]
    for constant, _ in proved_constants(entries):
        values = (constant.printed, constant.value, constant.sharp)
        cells = ["---" if value is None else rf"$\displaystyle {term_to_latex(value)}$" for value in values]
        rows.append([rf"\rule[-3ex]{{0pt}}{{7.5ex}}${constant.symbol}$", *cells])
    columns = [column for column in zip(*rows, strict=True) if set(column[1:]) - {"---"}]
    return tabular(list(map(list, zip(*columns, strict=True))), "c" * len(columns)) if columns else ""
