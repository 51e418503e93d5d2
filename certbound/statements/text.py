"""How terms print as text."""

from certbound.formula import Expr
from certbound.statements.terms import SCOPES
from certbound.trusted.formulas.text import TERM_PRINTERS

_TEMPLATES = {
    "member": "{label}",
    "predict": "{0}(X)",
    "code": "c({0})",
    "of_input": "{label}(X)",
    "Cond": "E({0} | X)",
    "features": "Phi(X)",
    "vertex": "vertex{label}({0})",
    "norm": "norm_{label}({0})",
}


def _call(name: str, args: tuple[Expr, ...]) -> str:
    return f"{name}({', '.join(map(str, args))})" if args else name


def _text(term: Expr) -> str:
    if term.op == "named":
        return _call(term.label[0], term.args[1:])
    if term.op in _TEMPLATES:
        return _TEMPLATES[term.op].format(*term.args, label=term.label)
    return _call(term.op, term.args)


TERM_PRINTERS.update(dict.fromkeys([*SCOPES, "named"], _text))
