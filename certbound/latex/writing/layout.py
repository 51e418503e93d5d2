"""Formula nodes that only say how something looks. They are bracketed and broken into lines like any other."""

from collections.abc import Iterable
from dataclasses import dataclass

from certbound.formula import Expr
from certbound.formula.display import without_sign
from certbound.formula.latex_names import script
from certbound.latex.printer import Binding, Piece, Printer, fenced


def symbol(latex: str) -> Expr:
    return Expr("symbol", label=latex)


def row(*parts: Expr | str, binding: Binding = Binding.SUM) -> Expr:
    """Formulas and LaTeX, side by side."""
    return Expr("row", tuple(symbol(part) if isinstance(part, str) else part for part in parts), binding)


def separated(parts: Iterable[Expr], by: str = ", ") -> Expr:
    return row(*[each for part in parts for each in (by, part)][1:])


def fence(opening: str, closing: str, *inside: Expr) -> Expr:
    return Expr("fence", (separated(inside),), (opening, closing))


def applied(head: Expr | str, *args: Expr, brackets: str = "()") -> Expr:
    """f(x) may stand under an exponent as it is, and E[x] may not."""
    return row(head, fence(*brackets, *args), binding=Binding.ATOM if brackets == "()" else Binding.POWER)


def below(base: Expr | str, *indices: Expr) -> Expr:
    return Expr("script", (row(base, binding=Binding.ATOM) if isinstance(base, str) else base, separated(indices)), "_")


def above(base: Expr, index: Expr) -> Expr:
    return Expr("script", (base, index), "^")


def big(sign: Expr, body: Expr) -> Expr:
    """A sum or a supremum, which reaches as far as the next plus sign."""
    return Expr("big", (sign, body))


@dataclass(frozen=True)
class LayoutPrinter(Printer):
    def piece(self, node: Expr) -> Piece:
        match node.op, node.args:
            case "symbol", _:
                return Piece(node.label, Binding.ATOM)
            case "row", parts:
                return Piece("".join(map(self.text, parts)), node.label)
            case "fence", (inside,):
                return Piece(fenced(self.text(inside), *node.label), Binding.ATOM)
            case "script", (base, index):
                return self._with_script(base, node.label, index)
            case "big", (sign, body):
                is_signed = self.text(body).startswith("-")
                return Piece(
                    f"{self.text(sign)} {self.text(body, Binding.ATOM if is_signed else Binding.OPEN)}", Binding.OPEN
                )
        return super().piece(node)

    def _fraction(self, top: Expr, bottom: Expr) -> Piece:
        """A fraction inside it takes a slash."""
        if self.flat or without_sign(top) is not None:
            return super()._fraction(top, bottom)
        inside = self._flattened()
        return Piece(rf"\frac{{{inside.text(top)}}}{{{inside.text(bottom)}}}", Binding.POWER)

    def _with_script(self, base: Expr, mark: str, index: Expr) -> Piece:
        text = self.text(base, Binding.ATOM)
        if (mark in text or (mark == "^" and "'" in text)) and not (base.op == "script" and base.label != mark):
            text = f"{{{text}}}"
        return Piece(
            text + mark + script(self._flattened().text(index)), Binding.ATOM if mark == "_" else Binding.POWER
        )
