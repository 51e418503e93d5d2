"""Expectations, sample means, predictors and vectors in LaTeX."""

from dataclasses import dataclass, replace

from certbound.formula import ONE, Expr, Relation
from certbound.formula.latex_names import name_to_latex
from certbound.latex.printer import Binding, Piece, fenced
from certbound.latex.writing.layout import LayoutPrinter
from certbound.latex.writing.tidying import tidied
from certbound.statements import depends, n
from certbound.statements.terms import POINT

_ROWS = "ijklm"

# What a reader must be told about an operator.
GLOSSARY = {
    "Rad": r"$\widehat{\mathfrak{R}}$ is the empirical Rademacher complexity of its argument over $f \in \mathcal{F}$",
    "kl_inverse": r"$\operatorname{kl}^{-1}(q, t)$ is the largest $p$ at which the relative entropy of Bernoulli laws, "
    r"$\operatorname{kl}(q, p)$, is at most $t$",
    "gaffke": r"$G(g, M, \delta)$ is the $1 - \delta$ quantile of $D_0 M + \sum_{i=1}^n D_i g_i$, for the rows' values "
    r"$g_i$ of $g$ and uniform Dirichlet weights $D$",
    "vertex": r"$\mathbf{v}(\rho)$ and $\mathbf{v}'(\rho)$ range over the signed coordinate vectors of length $\rho$",
    "dimension": r"$\dim\Phi$ is the number of features",
}


def term_to_latex(formula: Expr | Relation, flat: bool = False) -> str:
    return TermPrinter(formula.free, flat).formula(tidied(formula))


@dataclass(frozen=True)
class TermPrinter(LayoutPrinter):
    """`row` is the index that X and Y carry inside a sample mean."""

    row: str = ""

    def piece(self, node: Expr) -> Piece:
        return self._average(node) or self._vector(node) or self._value(node) or super().piece(node)

    def _indexed(self, letter: str) -> str:
        return f"{letter}_{self.row}" if self.row else letter

    def _applied(self, name: str, *args: Expr) -> Piece:
        return Piece(name + fenced(", ".join(map(self.text, args))), Binding.ATOM)

    def _total(self, body: Expr) -> str:
        row = _ROWS[(_ROWS.index(self.row) + 1) % len(_ROWS)] if self.row else _ROWS[0]
        return rf"\sum_{{{row}=1}}^n {replace(self, row=row).text(body, Binding.OPEN)}"

    def _average(self, node: Expr) -> Piece | None:
        outside = replace(self, row="")
        match node.op, node.args:
            case "E", (body,):
                return Piece(r"\mathbb{E}" + fenced(outside.text(body), "[", "]"), Binding.POWER)
            case "ES", (body,):
                return Piece(r"\mathbb{E}_S" + fenced(self.text(body), "[", "]"), Binding.POWER)
            case "Cond", (body,):
                given = rf"{self.text(body)} \mid {self._indexed('X')}"
                return Piece(r"\mathbb{E}" + fenced(given, "[", "]"), Binding.POWER)
            case "Mean", (body,):
                return Piece(r"\frac{1}{n}" + self._total(body), Binding.OPEN)
            case "mul", (count, mean) if count is n and mean.op == "Mean":
                return Piece(self._total(mean.args[0]), Binding.OPEN)
            case "ClassSum", (body,) if body is ONE:
                return Piece(r"\lvert\mathcal{F}\rvert", Binding.ATOM)
            case "ClassSum" | "Sup" | "argmin", (body,):
                sign = {"ClassSum": r"\sum", "Sup": r"\sup", "argmin": r"\operatorname*{arg\,min}"}[node.op]
                over = {"f": r"f \in \mathcal{F}", "v1": r"\mathbf{v}", "v2": r"\mathbf{v}'"}
                ranges = [text for name, text in over.items() if node.op == "Sup" and name in depends(body)]
                limits = ", ".join(ranges or [over["f"]])
                return Piece(f"{sign}_{{{limits}}} {self.text(body, Binding.OPEN)}", Binding.OPEN)
            case "Rad", args:
                return outside._applied(r"\widehat{\mathfrak{R}}", *args)
            case "gaffke", args:
                return outside._applied("G", *args)
        return None

    def _vector(self, node: Expr) -> Piece | None:
        match node.op, node.args:
            case "weights", (member,):
                return Piece(f"w_{{{self.text(member)}}}", Binding.ATOM)
            case "features", _:
                return Piece(rf"\Phi({self._indexed('X')})", Binding.ATOM)
            case "vertex", args:
                return self._applied(r"\mathbf{v}" + "'" * (node.label - 1), *args)
            case "scaled", args:
                return self.piece(Expr("mul", args))
            case "minus", (first, second):
                return self.piece(first - second)
            case "tensor", args:
                return Piece(r" \otimes ".join(self.text(arg, Binding.POWER) for arg in args), Binding.SUM)
            case "inner", args:
                return Piece(fenced(", ".join(map(self.text, args)), r"\langle ", r"\rangle"), Binding.ATOM)
            case "norm", (vector,):
                order = {1: "_1", 2: "", "oo": r"_{\infty}"}[node.label]
                return Piece(fenced(self.text(vector), r"\lVert ", r"\rVert") + order, Binding.ATOM)
            case "ridge", (penalty,):
                gram = rf"\sum_{{i=1}}^n \Phi(X_i)\Phi(X_i)^{{\top}} + {self.text(penalty, Binding.PRODUCT)} I"
                return Piece(rf"{fenced(gram)}^{{-1}}\sum_{{i=1}}^n Y_i\Phi(X_i)", Binding.OPEN)
        return None

    def _value(self, node: Expr) -> Piece | None:
        x, y = self._indexed("X"), self._indexed("Y")
        match node.op, node.args:
            case "named", (_, *shown):
                return self._abbreviation(node, shown)
            case "Y" | "f" | "dimension", _:
                return Piece({"Y": y, "f": "f", "dimension": r"\dim\Phi"}[node.op], Binding.ATOM)
            case "member", _:
                return Piece(name_to_latex(node.label), Binding.ATOM)
            case "of_input", _:
                return Piece(f"{name_to_latex(node.label)}({x})", Binding.ATOM)
            case "predict", (member,):
                return Piece(f"{self.text(member, Binding.ATOM)}({x})", Binding.ATOM)
            case "loss", (member,):
                return Piece(rf"\ell({self.text(member)}, {x}, {y})", Binding.ATOM)
            case "code", args:
                return self._applied("c", *args)
            case "intercept", (member,):
                return Piece(f"b_{{{self.text(member)}}}", Binding.ATOM)
            case "kl_inverse", args:
                return self._applied(r"\operatorname{kl}^{-1}", *args)
        return None

    def _abbreviation(self, node: Expr, shown: list[Expr]) -> Piece:
        symbol = node.label[1]
        if not depends(node) & POINT:
            return replace(self, row="")._applied(symbol, *shown) if shown else Piece(symbol, Binding.ATOM)
        if self.row:
            symbol = symbol.replace("(X)", f"(X_{self.row})") if "(X)" in symbol else f"{{{symbol}}}_{self.row}"
        return self._applied(symbol, *shown) if shown else Piece(symbol, Binding.ATOM)
