"""Terms as text, in their author's names."""

from itertools import count

from certbound.results import as_mathematics
from certbound.trusted.logic.definitions import TRUE, put
from certbound.trusted.logic.sorts import Nat, Sort
from certbound.trusted.logic.terms import Term, abstract, make, substitute, var

_BINDER, _IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(11)
# The sign, how tightly it binds, and how tightly its left and right operands must.
_INFIX = {
    "implies": (" implies ", _IMPLIES, _OR, _IMPLIES),
    "or": (" or ", _OR, _OR, _OR),
    "and": (" and ", _AND, _AND, _AND),
    **{
        op: (f" {sign} ", _RELATION, _SUM, _SUM)
        for op, sign in {"le": "<=", "lt": "<", "ge": ">=", "gt": ">", "eq": "==", "ne": "!="}.items()
    },
    "add": (" + ", _SUM, _SUM, _SUM),
    **dict.fromkeys(("mul", "scaled"), ("*", _PRODUCT, _PRODUCT, _POWER)),
    "div": ("/", _PRODUCT, _PRODUCT, _POWER),
    "pow": ("**", _POWER, _ATOM, _ATOM),
}


def name_of(variable: Term) -> str:
    return variable.label.partition("#")[0]


def opened(function: Term, taken: frozenset[Term] = frozenset()) -> tuple[Term, Term]:
    """A variable with the author's name for it, primed if that is in use, and the function's value there."""
    sort = function.sort.args[0]
    used, stem = {name_of(each) for each in function.free | taken}, function.hint or _usual_name(sort)
    variable = var(next(name for primes in count() if (name := stem + "'" * primes) not in used), sort)
    return variable, make("apply", function, variable)


def _usual_name(sort: Sort) -> str:
    return "i" if sort == Nat else "s" if sort.kind == "Fn" else sort.name[:1].lower() or "x"


def spine(term: Term) -> tuple[Term, list[Term]]:
    """f and [a, b] for f(a, b)."""
    args: list[Term] = []
    while term.op == "apply":
        term, args = term.args[0], [term.args[1], *args]
    return term, args


def is_adaptedness(formula: Term) -> bool:
    return (
        formula.op == "All" and formula.args[0].sort.args[0] == Nat and unchanged(*opened(formula.args[0])) is not None
    )


def unchanged(time: Term, formula: Term) -> tuple[Term, Term] | None:
    """s and M, if `formula` says that M stays the same when a draw of s from `time` on is replaced."""
    variables = []
    while formula.op == "All":
        variable, formula = opened(formula.args[0])
        variables.append(variable)
    if len(variables) != 3 or formula.op != "implies" or formula.args[1].op != "eq":
        return None
    (place, sequence, draw), (later, (changed, value)) = variables, (formula.args[0], formula.args[1].args)
    is_typed = place.sort == Nat and sequence.sort.args == (Nat, draw.sort) and value.free.isdisjoint([place, draw])
    is_match = (
        is_typed and later is (time <= place) and changed is substitute(value, {sequence: put(sequence, place, draw)})
    )
    return (sequence, value) if is_match else None


def adapted_process(formula: Term) -> Term:
    """The M of adapted(M)."""
    time, rest = opened(formula.args[0])
    sequence, value = unchanged(time, rest) or (time, rest)
    return abstract(time, abstract(sequence, value))


def to_text(term: Term, least: int = _BINDER) -> str:
    text, binding = _text(term)
    return text if binding >= least else f"({text})"


def _call(name: str, args: list[Term] | tuple[Term, ...]) -> tuple[str, int]:
    return f"{name}({', '.join(map(to_text, args))})" if args else name, _ATOM


def _text(term: Term) -> tuple[str, int]:
    match term.op, term.args:
        case "var", _:
            return name_of(term), _ATOM
        case "num" | "bound", _:
            return str(term.label), _PRODUCT if term.label % 1 else _SIGN if term.label < 0 else _ATOM
        case "real", (count,):
            return _text(count)
        case "named", (_, *shown):
            return _call(term.label[0], shown)
        case "apply", _:
            head, args = spine(term)
            return _call(to_text(head, _ATOM), args)
        case "add", (left, right) if right.op == "neg":
            return f"{to_text(left, _SUM)} - {to_text(right.args[0], _PRODUCT)}", _SUM
        case op, (left, right) if op in _INFIX:
            sign, binding, on_left, on_right = _INFIX[op]
            return to_text(left, on_left) + sign + to_text(right, on_right), binding
        case "neg", (value,):
            return f"-{to_text(value, _PRODUCT)}", _PRODUCT
        case "not", (formula,):
            return f"not {to_text(formula, _ATOM)}", _NOT
        case "Sup" | "Inf", (values, where):
            ranged = _binder(values, with_sorts=True) if values.op == "lambda" else values
            limit = "" if where.op == "lambda" and where.args[0] is TRUE else f", {where}"
            return f"{term.op}({ranged}{limit})", _ATOM
        case "Sum" | "Mean" | "Product", (size, terms) if terms.op == "lambda":
            return f"{term.op}({size}, {_binder(terms, with_sorts=False, taken=size.free)})", _ATOM
        case "All", _ if is_adaptedness(term):
            return _call("adapted", [adapted_process(term)])
        case "lambda" | "All" | "Exists" | "Below", _:
            return _binder(term, with_sorts=term.op in ("All", "Exists")), _BINDER
    return _call({"Abs": "abs", "Min": "min", "Max": "max"}.get(term.op, term.op), term.args)


def _binder(term: Term, with_sorts: bool, taken: frozenset[Term] = frozenset()) -> str:
    """A natural number is marked as one, since it could be taken for a real."""
    bound: list[Term] = []
    body = term
    while body.op == term.op and not (bound and term.op == "Below"):
        variable, body = opened(body if term.op == "lambda" else body.args[-1], taken.union(bound))
        bound.append(variable)
    names = ", ".join(name_of(each) + " in Nat" * (with_sorts and each.sort == Nat) for each in bound)
    if term.op == "Below":
        names += f" < {to_text(term.args[0], _SUM)}"
    return {"lambda": "{} -> {}", "Exists": "for some {}: {}"}.get(term.op, "for all {}: {}").format(names, body)


Term.__repr__ = to_text  # type: ignore[method-assign, assignment]
Term._repr_latex_ = as_mathematics  # type: ignore[attr-defined]
