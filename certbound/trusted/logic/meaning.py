"""What a statement says. A relation holds only where its terms have values, so none is true by a convention."""

from functools import cache

from certbound.trusted.formulas import expr
from certbound.trusted.formulas.functions import FUNCTIONS
from certbound.trusted.logic import definitions as d
from certbound.trusted.logic.terms import Term, body_of, from_formula, function_of, lift, make, shift


@cache
def holds(formula: Term) -> Term:
    """`formula`, and that its terms have values. A premise inside it is read in the same way."""
    if not conditions(formula):
        return formula
    match formula.op, formula.args:
        case "named", (body, *_):
            return holds(body)
        case "and" | "or" | "implies", parts:
            return make(formula.op, *map(holds, parts))
        case "All" | "Exists" | "Below" | "Whp", (*limits, event):
            inside = function_of(event.sort.args[0], holds(body_of(event)), event.hint)
            return d.And(*(need for limit in limits for need in conditions(limit)), make(formula.op, *limits, inside))
    return d.And(*conditions(formula), formula)


@cache
def conditions(term: Term) -> tuple[Term, ...]:
    """Formulas that together give `term` a value, innermost first."""
    match term.op, term.args:
        case "named", (body, *_):
            return conditions(body)
        case "lambda", _:
            needs = _throughout(term)
        case "and" | "implies", (premise, rest):
            needs = [*conditions(premise), *_given(premise, rest)]
        case "If", (case, if_so, if_not):
            needs = [*conditions(case), *_given(case, if_so), *_given(~case, if_not)]
        case "Sum" | "Product" | "Mean" | "Below", (count, function):
            below = _throughout(function, lift(lambda i=count.sort: i < count))
            needs = [*conditions(count), *below, *([count > 0] if term.op == "Mean" else [])]
        case "Sup", (function, where):
            needs = [*conditions(where), *_throughout(function, where), d.HasSup(function, where)]
        case op, _ if op in d.DEFINITIONS and op not in d.OPAQUE and op not in ("Pr", "Whp", "norm"):
            return conditions(d.unfold(term))
        case _:
            needs = [*(need for arg in term.args for need in conditions(arg)), *_own(term)]
    return tuple(dict.fromkeys(needs))


def _given(case: Term, term: Term) -> list[Term]:
    return [d.Implies(case, need) for need in conditions(term)]


def _throughout(function: Term, where: Term | None = None) -> list[Term]:
    """The conditions for `function` to have a value at every point, or at each at which `where` holds."""
    body = body_of(function)
    needs = conditions(body) if where is None else _given(body_of(where), body)
    sort = function.sort.args[0]
    return [
        make("All", function_of(sort, need, function.hint)) if need.loose & 1 else shift(need, -1, 0) for need in needs
    ]


def _own(term: Term) -> list[Term]:
    match term.op, term.args:
        case "div", (_, bottom) if bottom.op != "num" or not bottom.label:
            return [bottom.ne(0)]
        case "pow", (base, power) if power.op != "num" or power.label < 0 or power.label % 1:
            return [(base >= 0) | d.Whole(power), (power >= 0) | base.ne(0)]
        case op, args if op in FUNCTIONS:
            stand_ins = dict(zip(expr.variables("a b"), args, strict=False))
            return [from_formula(need, stand_ins.get) for need in FUNCTIONS[op].domain(*stand_ins)]
        case "E" | "Total", args:
            return [make("Integrable" if term.op == "E" else "Summable", *args)]
        case "Choose", (wanted,):
            return [wanted(term)]
        case "Ridge" | "Uniform", (*_, penalty_or_count):
            return [penalty_or_count > 0]
        case "Argmin", (objective, _):
            return [d.Minimises(objective, term)]
        case "Rademacher", (n, g):
            return [n > 0, d.Below(n, lambda i: d.HasSup(lambda h=g.sort.args[0]: abs(g(h, i)), lambda h: d.TRUE))]
    return []
