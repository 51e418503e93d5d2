"""A term of the logic as the formula that a textbook would show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from certbound.formula import FUNCTIONS, ONE, Expr, Relation, add, num, var
from certbound.formula.latex_names import name_to_latex
from certbound.kernel.reasoning.matching import replaced
from certbound.latex.printer import RELATIONS, Binding
from certbound.latex.writing.general.indices import Indices, slots
from certbound.latex.writing.general.names import Names, opened
from certbound.latex.writing.general.outcomes import Outcomes, simplest
from certbound.latex.writing.general.recurring import Recurring
from certbound.latex.writing.layout import above, applied, below, big, fence, row, separated, symbol
from certbound.latex.writing.terms import GLOSSARY
from certbound.logic import TRUE, Bool, Coin, Fn, Nat, Sort, Term, lift, named, pair
from certbound.logic.text import spine
from certbound.trusted.logic.definitions import DEFINITIONS, plain, unfold
from certbound.trusted.logic.terms import COMPARISONS, abstract, fresh, make, substitute

SIGNS = {op: sign for sign, op in COMPARISONS.items()}
SAMPLE, _IN = "S", r" \in "
_CONNECTIVES = {"and": r" \text{ and } ", "or": r" \text{ or } ", "implies": r" \Rightarrow "}
_AVERAGES = {"E": (r"\mathbb{E}", "[]"), "Pr": (r"\mathbb{P}", "()"), "Var": (r"\operatorname{Var}", "()")}
_BIG = {"Sup": r"\sup", "Inf": r"\inf", "Argmin": r"\operatorname*{arg\,min}", "Total": r"\sum"}
_NORMS = {"norm": "", "norm_1": "1", "norm_oo": r"\infty"}
_GLOSSARY = {
    "put": r"$s^{i \gets z}$ is the sequence $s$ with its $i$th term replaced by $z$",
    "Run": r"$K_{1:n}$ is the law of $n$ draws of which the $t$th has the law $K_t(s)$, given the earlier draws $s$",
    "independent": r"$\mu_{1:n}$ is the product of the laws $\mu_1, \dots, \mu_n$",
    "Choose": r"$\operatorname{some}$ picks a member of a set, always the same one",
    "Iterate": r"$\operatorname{iterate}(a, F, n)$ is $a_n$, for $a_0 = a$ and $a_{i+1} = F(i, a_i)$",
    "gaffke": r"$G(x, M, \delta)$ is the $1 - \delta$ quantile of $D_0 M + \sum_{i=1}^n D_i x_i$, "
    r"for uniform Dirichlet weights $D$",
    "kl_inverse": GLOSSARY["kl_inverse"],
}


def sort_symbol(sort: Sort) -> Expr:
    match sort.kind, [sort_symbol(arg) for arg in sort.args]:
        case "Set", _:
            is_capital = len(sort.name) == 1 and sort.name.isupper()
            return symbol(name_to_latex(f"{sort.name}_cal" if is_capital else sort.name))
        case "Pair", (first, second):
            return row(first, r" \times ", second)
        case "Fn", (argument, result):
            return above(result, symbol(r"\mathbb{N}") if sort.args[0] == Nat else argument)
        case "Law" | "Vec", (points,):
            return applied(r"\mathcal{P}" if sort.kind == "Law" else r"\ell^2", points)
    return symbol({"R": r"\mathbb{R}", "N": r"\mathbb{N}_0", "B": r"\{\pm 1\}"}[sort.kind])


class Formulas:
    """`unexplained` gathers the definitions and the remarks on notation that the formulas so far call for."""

    def __init__(self, statement: Sequence[Term], names: Names) -> None:
        self.names, self.indices, self.outcomes = names, Indices(statement), Outcomes(statement)
        self.unexplained: list[Relation | str] = []
        self.uses_sample, self.recurring = False, Recurring()
        self.is_choosing = False  # the claim at hand says all that matters about the witness that it names
        self._being_defined: Term | None = None
        self._explained: set[str] = set()
        self._meanings: dict[str, tuple[list[Term], Term]] = {}
        self._bound: list[Term] = []
        self._samples: set[Term] = set()
        self.draw = ""
        if (sample := self.outcomes.sample) is not None and names.is_free(SAMPLE):
            letter = sample.sort.args[0].args[1].name
            self.draw = letter if len(letter) == 1 and letter.isupper() and names.is_free(letter) else SAMPLE
            names.reserved |= {SAMPLE, self.draw}

    def __call__(self, term: Term) -> Expr:
        """A truth value that stands where a value does is a sign."""
        if term.sort == Bool and (term.op not in ("var", "apply") or _is_membership(term)):
            if term.op == "not":
                return -self(term.args[0])
            return ONE if term is TRUE else 2 * self(make("If", term, lift(1), lift(0))) - 1
        if term.sort == Nat:
            return self.count(term)
        return self._value(term)

    def _value(self, term: Term) -> Expr:
        found = None if term is self._being_defined else self.recurring.name(term, self.names.taken())
        if found and (latex := self._abbreviation(named("", found[0], term, *found[1]))):
            return self._at(symbol(latex), named("", latex, term, *found[1]), found[1])
        term = simplest(term)
        if term.op in _GLOSSARY:
            self.explain(_GLOSSARY[term.op])
        for rule in (self._arithmetic, self._function, self._over_a_range, self._law, self._vector):
            if (shown := rule(term)) is not None:
                return shown
        if term.op in DEFINITIONS:
            return self(unfold(term))
        return applied(rf"\operatorname{{{term.op.lower()}}}", *map(self, term.args))

    def explain(self, remark: str) -> None:
        if remark not in self._explained:
            self._explained.add(remark)
            self.unexplained.append(remark)

    def count(self, term: Term, plus: int = 0) -> Expr:
        parts, constant = self._summands(term)
        constant += plus
        return (
            add(*parts, *([num(constant) if constant > 0 else -num(-constant)] if constant else []))
            if parts
            else num(constant)
        )

    def _summands(self, term: Term) -> tuple[list[Expr], int]:
        """A whole number as it is written, and what must be added to that."""
        match term.op, term.args:
            case "num", _:
                return [], int(term.label)
            case "real", (count,):
                return self._summands(count)
            case "add", (left, right):
                (first, one), (second, other) = self._summands(left), self._summands(right)
                return first + second, one + other
        return [self._value(term)], -(term in self.names.renumbered)

    def relation(self, term: Term) -> Relation:
        left, right = term.args
        if not (_is_whole(left) and _is_whole(right)):
            return Relation(self(left), SIGNS[term.op], self(right))
        (_, low), (_, high) = self._summands(left), self._summands(right)
        is_widened = term.op == "lt" and high > low and (low < 0 or right.op != "num")  # i < n + 1 is i <= n
        shift = -min(low, high - is_widened)
        sign = "<=" if is_widened else SIGNS[term.op]
        return Relation(self.count(left, shift), sign, self.count(right, shift - is_widened))

    def _arithmetic(self, term: Term) -> Expr | None:
        match term.op, term.args:
            case "var", _:
                return var(SAMPLE) if term in self._samples else self.names.of(term)
            case "num", _:
                return num(term.label)
            case "real", (count,):
                return self.count(count)
            case "add", _ if _is_whole(term):
                return self.count(term)
            case "mul" | "scaled", (left, right):
                return self(left) * self(right)
            case "If", (condition, if_so, if_not):
                return self._cases(condition, if_so, if_not)
            case "Sign", (sign,):
                return self(sign)
            case "kl_inverse", args:
                return applied(r"\operatorname{kl}^{-1}", *map(self, args))
            case op, args if op in ("add", "neg", "div", "pow", "pi", *FUNCTIONS):
                return Expr(op, tuple(map(self, args)))
        return None

    def _cases(self, condition: Term, if_so: Term, if_not: Term) -> Expr:
        if if_not is lift(0):
            return self(if_so) * row(r"\mathbf{1}", fence(r"\{", r"\}", self.event(condition)), binding=Binding.ATOM)
        lines = (self(if_so), r" & \text{if } ", self.event(condition), r", \\ ", self(if_not), r" & \text{otherwise}")
        return row(r"{\begin{cases} ", *lines, r" \end{cases}}", binding=Binding.OPEN)

    def _function(self, term: Term) -> Expr | None:
        match term.op, term.args:
            case "apply" | "named", _:
                return self._application(term)
            case "lambda", _ if is_set(term.sort) and term.sort.args[1] == Bool:
                with self.binding(term) as (variable, body):
                    return fence(r"\{", r"\}", row(self.member(variable), " : ", self.event(body)))
            case "lambda", _:
                with self.binding(term, is_value=term.sort.args[1].kind == "Fn") as (variable, body):
                    if variable in self.names.renumbered:
                        return below(fence("(", ")", self(body)), self.names.of(variable))
                    return row(self.names.of(variable), r" \mapsto ", self(body))
            case "put", (sequence, place, draw):
                base = sequence
                while base.op == "put":
                    base = base.args[0]
                shift = all(self.indices.is_place(slot) for slot, _ in slots(base(place)) if base.op == "var")
                return above(self(sequence), row(self.count(place, shift), r" \gets ", self(draw)))
            case "pair", parts:
                return fence("(", ")", *map(self, parts))
            case "first" | "second", (both,):
                return above(self(both), symbol("(1)" if term.op == "first" else "(2)"))
        return None

    def _application(self, term: Term) -> Expr:
        head, args = spine(term)
        if head.op == "named":
            if (latex := self._abbreviation(head)) is None:
                return self(head.args[0](*args))
            term = named(head.label[0], latex, *head.args)(*args)
            base, args = symbol(latex), [*head.args[1:], *args]
        else:
            base = var(self.draw) if head in self._samples else self(head)
        return self._at(base, term, args)

    def _at(self, base: Expr, term: Term, args: list[Term]) -> Expr:
        indices = [self.count(arg, self.indices.is_place(slot)) for slot, arg in slots(term)]
        rest = [self(arg) for arg in args if arg.sort != Nat and spine(arg)[0] not in self.names.omitted]
        base = base if base.op in ("var", "symbol") else fence("(", ")", base)
        base = below(base, *indices) if indices else base
        return applied(base, *rest) if rest else base

    def _abbreviation(self, term: Term) -> str | None:
        """Its symbol, primed if that means something else. None if it would hide what it depends on."""
        (body, *shown), latex = term.args, term.label[1]
        for primes in range(3):
            name = f"{{{latex}}}" + "'" * primes if primes else latex
            if name in self._meanings:
                variables, meaning = self._meanings[name]
                is_alike = [each.sort for each in variables] == [each.sort for each in shown]
                if is_alike and plain(substitute(meaning, dict(zip(variables, shown, strict=True)))) is plain(body):
                    return name
            elif self.names.is_free(name):
                return name if self._define(name, term) else None
        return None

    def _define(self, latex: str, term: Term) -> bool:
        body, *shown = term.args
        variables = [
            fresh(arg.sort, arg.label.partition("#")[0] if arg.op == "var" else _parameter(arg)) for arg in shown
        ]
        meaning = replaced(body, dict(zip(shown, variables, strict=True)))
        is_hiding = not meaning.free.isdisjoint(self._bound) or not meaning.free >= set(variables)
        if is_hiding or any(arg.op == "num" for arg in shown):
            return False
        self._meanings[latex] = variables, meaning
        self.names.reserved.add(latex)
        if self.is_choosing and meaning.op == "Choose" and not shown:
            self.explain(f"${latex}$ can be chosen so that the following holds")
            return True
        general = named(term.label[0], latex, meaning, *variables)
        with self.names.afresh(self._bound), self.names.local(variables):
            self.names.renumbered.update(self.indices.define(general))
            outer, self._being_defined = self._being_defined, meaning
            definition = self._at(symbol(latex), general, variables).eq(self(meaning))
            self._being_defined = outer
        self.unexplained.append(definition)
        return True

    @contextmanager
    def binding(
        self, function: Term, *preferred: str, is_index: bool = False, is_value: bool = False
    ) -> Iterator[tuple[Term, Term]]:
        """A variable for the function's argument, and its value there.

        `is_index` is for one with an upper limit. With `is_value` it is itself drawn or chosen, so it keeps its number.
        """
        variable, body = opened(function)
        picks = self.indices.picks(variable, body) or variable not in body.free
        if (
            variable.sort == Nat
            and not is_value
            and (picks if is_index else self.indices.runs_over_places(variable, body))
        ):
            self.names.renumbered.add(variable)
        self._bound.append(variable)
        try:
            with self.names.local([variable], *preferred):
                yield variable, body
        finally:
            self._bound.remove(variable)

    def limits(self, variable: Term, count: Term) -> tuple[Expr, Expr]:
        """The first and the last value of a variable that stays below `count`."""
        first = variable in self.names.renumbered
        return num(int(first)), self.count(count, first - 1)

    def member(self, variable: Term) -> Expr:
        if variable in self.names.renumbered:
            return row(self.names.of(variable), r" \ge 1")
        if is_set(variable.sort) and variable.sort.args[1] == Bool:
            return row(self.names.of(variable), r" \subseteq ", sort_symbol(variable.sort.args[0]))
        return row(self.names.of(variable), r" \in ", sort_symbol(variable.sort))

    def _over_a_range(self, term: Term) -> Expr | None:
        match term.op, term.args:
            case "Sum" | "Product" | "Mean", (count, function):
                with self.binding(function, is_index=True) as (index, body):
                    first, last = self.limits(index, count)
                    sign = below(r"\prod" if term.op == "Product" else r"\sum", row(self.names.of(index), "=", first))
                    total = big(above(sign, last), self(body))
                return ONE / self.count(count) * total if term.op == "Mean" else total
            case "Total", (function,) if function.op == "lambda" and function.args[0] is lift(1):
                return fence(r"\lvert ", r"\rvert", sort_symbol(function.sort.args[0]))
            case "Sup" | "Inf" | "Total" | "Argmin", (function, *rest):
                with self.binding(function, is_value=term.op == "Argmin") as (variable, body):
                    where = rest[0](variable) if term.op in ("Sup", "Inf") else TRUE
                    return big(below(_BIG[term.op], self._range(variable, where)), self(body))
            case "Choose", (wanted,):
                with self.binding(wanted, is_value=True) as (variable, body):
                    members = row(self.member(variable), " : ", self.event(body))
                return row(r"\operatorname{some}", fence(r"\{", r"\}", members), binding=Binding.POWER)
            case "E" | "Pr" | "Var", (law, function):
                operator, brackets = _AVERAGES[term.op]
                with self.drawing(law, function) as (draws, body):
                    inside = self.event(body) if term.op == "Pr" else self(body)
                return applied(below(operator, *draws) if draws else operator, inside, brackets=brackets)
            case "gaffke", (_, *args):
                return applied("G", *map(self, args))
        return None

    def _range(self, variable: Term, where: Term) -> Expr:
        if plain(where) is plain(TRUE):
            return self.member(variable)
        if where.op in SIGNS and (condition := self.relation(where)).left is self.names.of(variable):
            return inline(condition)
        return row(self.names.of(variable), " : ", self.event(where))

    @contextmanager
    def drawing(self, law: Term, function: Term) -> Iterator[tuple[list[Expr], Term]]:
        """What must be said of the draws from `law`, and the function's value at them."""
        with ExitStack() as scope:
            yield self._draws(scope, law, function, frozenset(self.names.omitted))

    def _draws(self, scope: ExitStack, law: Term, function: Term, outer: frozenset[Term]) -> tuple[list[Expr], Term]:
        if law.op == "Joint":
            x, kernel = opened(law.args[1])
            y = fresh(kernel.sort.args[0], "_")
            # The second law is carried along as a part of the function, since it may depend on the first draw.
            both = abstract(x, pair(kernel, abstract(y, function(pair(x, y)))))
            samples = len(self._samples)
            first, rest = self._draws(scope, law.args[0], both, outer)
            second, body = self._draws(scope, rest.args[0], rest.args[1], outer)
            # If only one draw were named, the other would seem to be held fixed.
            unnamed = [var(SAMPLE) if len(self._samples) > samples else symbol(r"\text{the random variables}")]
            return (first or unnamed) + (second or unnamed) if first or second else [], body
        if law.op == "Image":
            point, image = opened(law.args[1])
            return self._draws(scope, law.args[0], abstract(point, function(image)), outer)
        law = simplest(law)
        is_signs = Coin in (law, *law.args[:1])
        variable, body = scope.enter_context(self.binding(function, *["sigma", "xi"] * is_signs, is_value=True))
        if body.free.isdisjoint(outer) and self.outcomes.can_omit(variable, law, body):
            self.names.omitted.add(variable)
        elif law is self.outcomes.sample and self.draw and body.free.isdisjoint(self._samples):
            self._samples.add(variable)
            self.uses_sample = True
        elif is_signs:
            name = name_to_latex(self.names.name(variable))
            self.explain(f"${name}$ is a {'fair random sign' if law is Coin else 'sequence of independent fair signs'}")
            return [self.names.of(variable)], body
        else:
            return [row(self.names.of(variable), r" \sim ", self(law))], body
        return [], body

    def at_the_sample(self, function: Term) -> Expr:
        sample, value = opened(function)
        self._samples.add(sample)
        return self(value)

    def _law(self, term: Term) -> Expr | None:
        match term.op, term.args:
            case "iid", (law, count):
                return above(self(law), self.count(count))
            case "independent" | "Run", (laws, count):
                return below(self(laws), row("1:", self.count(count)))
            case "Dirac", (point,):
                return below(r"\delta", self(point))
            case "Uniform", (count,):
                return row(r"\operatorname{unif}\{0, \dots, ", self.count(count, -1), r"\}", binding=Binding.POWER)
            case "Coin", _:
                return symbol(r"\operatorname{unif}\{\pm 1\}")
            case "mass", (law, point):
                return applied(self(law), self(point))
            case "Joint" | "Image" | "Bind", _:
                event = fresh(Fn(term.sort.args[0], Bool), "A")
                with self.names.local([event]):
                    return row(self.names.of(event), r" \mapsto ", self._chance_of(term, event))
        return None

    def _chance_of(self, law: Term, event: Term) -> Expr:
        if law.op != "Bind":
            return self(make("Pr", law, event))
        point, inner = opened(law.args[1])
        return self(make("E", law.args[0], abstract(point, make("Pr", inner, event))))

    def _vector(self, term: Term) -> Expr | None:
        match term.op, term.args:
            case "inner", parts:
                return fence(r"\langle ", r"\rangle", *map(self, parts))
            case "norm" | "norm_1" | "norm_oo", (vector,):
                length = fence(r"\lVert ", r"\rVert", self(vector))
                return below(length, symbol(_NORMS[term.op])) if _NORMS[term.op] else length
            case "entry", (vector, axis):
                return below(self(vector), self(axis))
            case "unit", (axis,):
                return below(r"\mathbf{e}", self(axis))
            case "tensor", parts:
                return separated(
                    [self(part) if part.op != "add" else fence("(", ")", self(part)) for part in parts], r" \otimes "
                )
        return None

    def comparison(self, formula: Term) -> Relation | None:
        """`formula` as one relation, if it is one."""
        match formula.op, formula.args:
            case op, (left, _) if op in SIGNS and left.sort != Bool:
                return self.relation(formula)
            case "not", (inside,) if inside.op in _OPPOSITE and inside.args[0].sort != Bool:
                return self.relation(make(_OPPOSITE[inside.op], *inside.args))
            case "Whp", (law, failure, event):
                point, holds = opened(event)
                return self.relation(make("Pr", law, abstract(point, ~holds)) <= failure)
            case "Integrable" | "Summable" | "HasSup", _:
                return self(_size(formula)) < Expr("oo")
            case "Whole", (value,):
                return None if value.op == "num" else self(value).eq(self(make("floor", value)))
            case "var" | "apply", _ if spine(formula)[0].sort in (Bool, _SIGN_SEQUENCE):
                return self(formula).eq(1)
        return None

    def between(self, formula: Term) -> Expr | None:
        """a <= x <= b"""
        if formula.op == "and" and all(part.op in ("le", "lt") for part in formula.args):
            low, high = formula.args
            if low.args[1] is high.args[0] and not _is_whole(low.args[1]):
                return row(self(low.args[0]), f" {RELATIONS[SIGNS[low.op]]} ", inline(self.relation(high)))
        return None

    def event(self, formula: Term) -> Expr:
        """A formula within a formula, in symbols."""
        if (found := self.comparison(formula)) is not None:
            return inline(found)
        if (chain := self.between(formula)) is not None:
            return chain
        match formula.op, formula.args:
            case "apply", _ if _is_membership(formula):
                return self._membership(formula, _IN)
            case "not", (inside,) if _is_membership(inside):
                return self._membership(inside, r" \notin ")
            case "and" | "or" | "implies", parts:
                return separated([self._operand(part, formula.op) for part in parts], _CONNECTIVES[formula.op])
            case "eq", parts:
                return separated([self._operand(part, "eq") for part in parts], r" \Leftrightarrow ")
            case "not", (inside,) if inside.op in ("All", "Below"):
                variable, body = opened(inside.args[-1])
                failure = ~body if inside.op == "All" else (variable < inside.args[0]) & ~body
                return self.event(make("Exists", abstract(variable, failure)))
            case "not", (inside,) if inside.op in ("not", "named"):
                return self.event(inside.args[0] if inside.op == "not" else ~inside.args[0])
            case "not", (inside,):
                return row(r"\text{not } ", fence("(", ")", self.event(inside)))
            case "All" | "Exists" | "Below", _:
                return self._quantified(formula)
            case "named", (body, *_):
                return self.event(body)
            case "true", _:
                return symbol(r"\text{true}")
        return self.event(unfold(formula)) if formula.op in DEFINITIONS else self._value(formula)

    def _membership(self, formula: Term, sign: str) -> Expr:
        head, args = spine(formula)
        if head.op == "named" and (len(head.args) > 1 or len(args) > 1):
            inside = head.args[0](*args)
            return self.event(inside if sign == _IN else ~inside)
        *first, last = (self(arg) for arg in args if arg.sort != Nat)
        members = self._at(self(head), formula, [])
        return row(fence("(", ")", *first, last) if first else last, sign, members)

    def _operand(self, formula: Term, of: str) -> Expr:
        op = _leading(formula)
        is_open = op in (*_CONNECTIVES, "All", "Exists", "Below", "iff") and (op != of or of == "implies")
        return fence("(", ")", self.event(formula)) if is_open else self.event(formula)

    def _quantified(self, formula: Term) -> Expr:
        with self.binding(formula.args[-1], is_index=formula.op == "Below") as (variable, body):
            limit, body = limited(formula, variable, body)
            scope = self.member(variable) if limit is None else inline(self.relation(limit))
            return row(r"\exists " if formula.op == "Exists" else r"\forall ", scope, r" :\ ", self.event(body))


_OPPOSITE = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le", "eq": "ne", "ne": "eq"}
_SIGN_SEQUENCE = Fn(Nat, Bool)


def _leading(formula: Term) -> str:
    """The operator that `formula` is shown with, once abbreviations are spelt out and denials are moved inwards."""
    head, args = spine(formula)
    match formula.op, formula.args:
        case "named" | "apply", _ if head.op == "named":
            return _leading(head.args[0](*args))
        case "not", (inside,) if inside.op == "not":
            return _leading(inside.args[0])
        case "not", (inside,) if spine(inside)[0].op == "named":
            head, args = spine(inside)
            return _leading(~head.args[0](*args))
        case "not", (inside,) if inside.op in ("All", "Below"):
            return "Exists"
        case "eq", (left, _) if left.sort == Bool:
            return "iff"
    return "All" if formula.op in ("Minimises", "Solves") else formula.op


def inline(relation: Relation) -> Expr:
    return row(relation.left, f" {RELATIONS[relation.op]} ", relation.right)


def limited(formula: Term, variable: Term, body: Term) -> tuple[Term | None, Term]:
    """The limit that a quantifier puts on its variable, such as t <= n, and what it then says."""
    if formula.op == "Below":
        return variable < formula.args[0], body
    if body.op == ("and" if formula.op == "Exists" else "implies"):
        first, rest = body.args
        if first.op == "and" and formula.op == "Exists":
            return limited(formula, variable, first.args[0] & (first.args[1] & rest))
        if first.op in ("le", "lt", "ge", "gt") and first.args[0] in (variable, lift(variable)):
            return (None, body) if variable in first.args[1].free else (first, rest)
    return None, body


def is_set(sort: Sort) -> bool:
    """A predicate is written as a set. One of a whole number is a sequence of signs."""
    return sort.kind == "Fn" and (sort.args[0] != Nat if sort.args[1] == Bool else is_set(sort.args[1]))


def _is_membership(formula: Term) -> bool:
    return formula.op == "apply" and spine(formula)[0].op in ("var", "named") and is_set(spine(formula)[0].sort)


def _parameter(value: Term) -> str:
    """A name for the argument of a definition that is first used at `value`."""
    names = sorted(each.label.partition("#")[0] for each in value.free if each.sort == value.sort)
    return names[0] if len(names) == 1 else "_"


def _size(existence: Term) -> Term:
    """What is finite if an average, a sum or a supremum exists."""
    if existence.op == "HasSup":
        return make("Sup", *existence.args)
    point, value = opened(existence.args[-1])
    is_positive = value.op in ("exp", "Abs", "num", "norm") or (value.op == "pow" and value.args[1] is lift(2))
    size = abstract(point, value if is_positive else abs(value))
    return make("E", existence.args[0], size) if existence.op == "Integrable" else make("Total", size)


def _is_whole(term: Term) -> bool:
    if term.op in ("add", "num"):
        return all(map(_is_whole, term.args)) and (term.op == "add" or term.label.denominator == 1)
    return term.op == "real" or term.sort == Nat
