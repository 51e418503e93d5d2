"""Sums, integrals, suprema, expectations and events: what each binds, and how far it reaches."""

from __future__ import annotations

from abc import abstractmethod
from itertools import pairwise

from certbound.formula import Expr, Relation, call, num, oo, var
from certbound.papers.reading.cursor import CONSTANTS, Cursor, Unknown, stem_of, unbraced, variables_in
from certbound.papers.reading.groups import BRACKETS, Group, Item, Items, nested, parted, written
from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, variable_name
from certbound.papers.terms import (
    DEPENDS,
    INDEX_LETTERS,
    at_most,
    binder,
    conjunction,
    is_name,
    node,
    proposition,
    transformed,
)
from certbound.trusted.formulas.expr import COMPARISONS

BINDERS = {r"\sum": "total", r"\prod": "product", "sup": "sup", "inf": "inf", "Max": "sup", "Min": "inf"}
BINDERS |= {"argmin": "argmin", "argmax": "argmax"}
_JOINTS = {",": "and", r"\wedge": "and", r"\cap": "and", "and": "and", r"\vee": "or", r"\cup": "or", "or": "or"}

_COMPLEMENTS = ("c", "c_rm", "C_rm", r"\complement")
_COUNTS = tuple(map(var, "nNmKd"))
_BROWNIAN = ("W", "B")  # an integral against one obeys other rules
_TIMES = ("s", "t", "tau")
_NUMBER_SETS = {"0,1": (0, 1), "-1,1": (-1, 1), "1,-1": (-1, 1), r"\pm1": (-1, 1)}

Bound = tuple[str, Expr]  # a variable and its domain


class Operators(Cursor):
    @abstractmethod
    def product(self, stops_at: tuple[str, ...] = ()) -> Expr:
        """The factors from here to the end of the summand."""

    @abstractmethod
    def powered(self, base: Expr) -> Expr:
        """`base` with the exponents that follow it."""

    def bound(self, op: str) -> Expr:
        """After a sum sign, a sup or the like."""
        lower, upper = self.scripts()
        if op in ("sup", "inf") and not lower and self.kind() in BRACKETS:
            listed = self.arguments(self.inside())
            if len(listed) < 2 or any(part.op == "opaque" for part in listed):
                raise Unknown(f"the {op} does not say what it is taken over")
            return self.powered(call("Max" if op == "sup" else "Min", *listed))
        if op == "total" and upper and written(lower) in ("0", "1"):
            variables = [(self._implied_index(op)[0][0], node("range", self.read(lower), self.read(upper)))]
        else:
            variables = self._variables(lower, upper, op in ("total", "product")) if lower else self._implied_index(op)
        end = self._reach(op, [name for name, _ in variables], written(lower))
        body, self.at = self.read(self.items[self.at : end]), end
        for symbol in _symbols(lower):
            if symbol.subscript and variable_name(symbol.text) in dict(variables):  # the u_i of a sup over u_i
                body = _with_variable(body, self.name(symbol), var(variable_name(symbol.text)))
        for name, domain in reversed(variables):
            body = _with_variable(body, CONSTANTS[name], var(name)) if name in CONSTANTS else body
            if name not in body.free and (op not in ("total", "product") or "_" in name):
                self.reading.note(f"every symbol under the {op} may depend on {name}", doubtful=True)
                hidden = body.free - INDEX_LETTERS - {"n"}
                body = body.subs({each: node("at", var(each), var(name), label=DEPENDS) for each in hidden})
            body = binder(op, name, body, domain)
        return body

    def _implied_index(self, op: str) -> list[Bound]:
        indices = variables_in(self.items[self.at : self.term_end(self.at)]) & {"i", "j", "k", "t"}
        if op != "total" or len(indices) != 1:
            raise Unknown("an operator does not say what it is taken over")
        return [self._unrestricted(indices.pop())]

    def _unrestricted(self, name: str) -> Bound:
        if name in self.notation.ranges:
            self.reading.note(f"{name} has the same range throughout the display")
        return name, self.notation.ranges.get(name, node("every", label=name))

    def _reach(self, op: str, names: list[str], subscript: str) -> int:
        """It covers the product that follows, and the summands up to the last that has its variable free."""
        nearest = last = end = self.term_end(self.at)
        while end < len(self.items):
            start, end = end, self.term_end(end)
            if _free_in(self.items[start:end]).intersection(names):
                last = end
        if last == nearest:
            return last
        sign = f"the {'sum' if op == 'total' else op} over {subscript.replace(' ', '')}"
        if op == "total" and INDEX_LETTERS.issuperset(names):
            self.reading.note(f"{sign} covers the later terms that hold its index")
            return last
        return last if self.reading.prefers(sign, "covers the later terms", "covers one term") else nearest

    def _variables(self, lower: Items, upper: Items, is_summed: bool = False) -> list[Bound]:
        head, *conditions = parted(unbraced(lower), ":", "MID", r"\mid")[0]
        found: list[Bound] = []
        waiting: list[str] = []
        for item in parted(head, ",", "\\\\")[0]:
            sides, signs = parted(item, "RELATION")
            names = [*waiting, name] if (name := _lone_name(sides[0], may_have_index=True)) else []
            if not signs and names:
                waiting = names
            elif names and name not in dict(found) and (domain := self._domain(sides, signs, upper)) is not None:
                found, waiting = [*found, *((each, domain) for each in names)], []
            else:
                conditions.append(item)
        found += map(self._unrestricted, waiting) if not conditions else [(x, node("every", label=x)) for x in waiting]
        return self._restricted(found, conditions, is_summed) if conditions else found

    def _domain(self, sides: list[list[Item]], signs: list[Item], upper: Items) -> Expr | None:
        if [sign.text for sign in signs] == ["=="] and upper:
            return node("range", self.read(sides[1]), self.read(upper))
        if [sign.text for sign in signs] == ["=="] and written(sides[1]) in ("0", "1"):  # the upper limit was left out
            return node("every", label=written(sides[0]) + "≥" + written(sides[1]))
        if upper:
            raise Unknown("the limits of an operator are not understood")
        return self.set(sides[1]) if [sign.text for sign in signs] == [r"\in"] else None

    def _restricted(self, found: list[Bound], conditions: list[list[Item]], is_summed: bool) -> list[Bound]:
        """The last variable, or else the first symbol of the conditions that the body holds, meets them."""
        condition = conjunction(self.event(items) for items in conditions)
        if not found:
            in_body = variables_in(self.items[self.at :])
            symbols = [stem_of(x) for x in _candidates(conditions[0]) if stem_of(x) in in_body and not x.subscript]
            if not symbols or len(conditions) > 1:
                raise Unknown("it is unclear what an operator is taken over")
            found = [(symbols[0], node("every", label=symbols[0]))]
        name, domain = found[-1]
        if domain.op != "every":
            condition = conjunction([node("in", var(name), domain), condition])
        elif condition.op == "and" and all(part.op == "<=" for part in condition.args):
            (low, first), (second, high) = (part.args for part in condition.args)
            if first is second is var(name) and self._counts(name, low, high, is_summed):
                return [*found[:-1], (name, node("range", low, high))]
        elif (
            name in INDEX_LETTERS - {"s"}
            and condition.op == "<="
            and condition.args[0] is var(name)
            and condition.args[1] in _COUNTS
        ):
            self.reading.note(f"{name} counts from 1")
            return [*found[:-1], (name, node("range", num(1), condition.args[1]))]
        elif is_summed and name in INDEX_LETTERS and condition in (at_most(num(x), var(name)) for x in (0, 1, 2)):
            return [*found[:-1], (name, node("range", condition.args[0], oo))]
        return [*found[:-1], (name, binder("such", name, condition))]

    def _counts(self, name: str, low: Expr, high: Expr, is_summed: bool) -> bool:
        """Whether a variable between these limits takes only whole values. In a sup, time may be continuous."""
        if name not in INDEX_LETTERS:
            is_subscript = any(name in variables_in(nested(x.subscript)) for x in _symbols(self.items[self.at :]))
            return low is num(1) and (is_summed or (is_subscript and high in _COUNTS))
        if is_summed or name not in _TIMES or (low is num(1) and bool(high.free)):
            return True
        return bool(high.free) and self.reading.prefers(name, "takes whole values", "takes real values")

    def set(self, items: Items) -> Expr:
        items = unbraced(items)
        if len(items) == 1 and isinstance(group := items[0], Group):
            entries = parted(group.items, ",")[0]
            if group.kind == "[]" and len(entries) == 1:
                return node("range", num(1), self.read(entries[0]))
            if group.kind in ("()", "(]", "[)", "[]") and len(entries) == 2:
                ends = zip(entries, ("<" + "=" * (bracket in "[]") for bracket in group.kind), strict=True)
                (low, above), (high, below) = ((self.read(end), sign) for end, sign in ends)
                inside = [node(above, low, var("§"))] * (low is not -oo) + [node(below, var("§"), high)] * (
                    high is not oo
                )
                return binder("such", "§", conjunction(inside)) if inside else var("R_bb")
            if group.kind == r"\{\}" and (
                values := _NUMBER_SETS.get(written(group.items).replace(" ", "").replace("+", ""))
            ):
                return node("listed", *map(num, values))
            if group.kind == r"\{\}" and (counted := self.counted(entries)) is not None:
                return counted
        if len(items) == 1 and isinstance(items[0], Lexeme) and items[0].kind in SYMBOLS:
            return self.name(items[0])
        return node("opaque", *map(var, sorted(variables_in(items))), label=written(items).replace(" ", ""))

    def counted(self, entries: list[list[Item]]) -> Expr | None:
        """1, 2, ..., n as a range, if its entries go up by one."""
        dots = [index for index, entry in enumerate(entries) if [item.kind for item in entry] == [r"\dots"]]
        if len(dots) != 1 or not dots[0] or dots[0] < len(entries) - 2:
            return None
        start = [self.read(entry) for entry in entries[: dots[0]]]
        if any(a.op != "num" or b.op != "num" or b.label - a.label != 1 for a, b in pairwise(start)):
            return None
        return node("range", start[0], oo if dots[0] == len(entries) - 1 else self.read(entries[-1]))

    def integral(self) -> Expr:
        lower, upper = self.scripts()
        waiting = 1
        for index in range(self.at, len(self.items) - 1):
            item, variable = self.items[index : index + 2]
            waiting += (item.kind == r"\int") - (item.text == "d" and variable.kind in SYMBOLS)
            if not waiting and (name := _lone_name([variable])) and self.kind(index + 2 - self.at) not in BRACKETS:
                body = self.read(self.items[self.at : index]) if index > self.at else num(1)
                self.at = index + 2
                if name in _BROWNIAN:
                    break
                if lower and upper and name in body.free | {"t", "x", "s", "u"}:
                    return binder("total", name, body, node("interval", self.read(lower), self.read(upper)))
                if not upper and name in body.free:
                    over = self.set(lower) if lower else node("every", label=name)
                    return binder("total", name, body, node("measure", over))
                break
        self.at = len(self.items)
        raise Unknown("an integral is read only with its dx last, against a variable")

    def random(self, symbol: Lexeme, op: str) -> Expr:
        """After E, P, Var or Cov."""
        subscript, exponent = nested(symbol.subscript) if symbol.subscript else self.script("_") or (), self.script("^")
        self.unwrap_bracket()
        if exponent is not None:
            raise Unknown(f"{op} has an exponent")
        if op == "E" and not self._bracket_closes():
            return node("E", self.product(stops_at=("E",)), _law(subscript, ()))
        if self.kind() not in BRACKETS:
            raise Unknown(f"{op} is not followed by a bracket")
        inside, *given = parted(unbraced(self.inside()), "MID", r"\mid")[0]
        law = _law(subscript, [item for part in given for item in part])
        if op == "Cov":
            return self.powered(_covariance(self.arguments(inside), law))
        return self.powered(node(op, self.event(inside) if op == "P" else self.read(inside), law))

    def _bracket_closes(self) -> bool:
        """Whether the bracket after E holds all that is averaged, as it does not in E (X - Y)^2."""
        if self.kind() != "()" or self.kind(1) not in ("^", "()"):
            return self.kind() in BRACKETS
        place = "E" + written(self.items[self.at : self.at + 1]).replace(" ", "")
        return not self.reading.prefers(place, "averages what follows too", "ends at its bracket")

    def event(self, items: Items) -> Expr:
        """A proposition. One that is not understood is an opaque event."""
        items = unbraced(items)
        if len(items) == 1 and isinstance(items[0], Group) and items[0].kind in BRACKETS:
            return self.event(items[0].items)
        try:
            return self._event(items)
        except Unknown as error:
            return node("holds", self.opaque(items, error))

    def _event(self, items: Items) -> Expr:
        if items and items[0].kind in (r"\exists", r"\forall"):
            return self._quantified(items)
        if items and items[0].kind in (r"\bigcup", r"\bigcap"):
            return self.within(items)._union()
        if len(items) > 1 and (inside := _complemented(items)):
            return node("not", self.event(inside))
        items = [x._replace(kind=x.text) if x.kind == "PROSE" and x.text in _JOINTS else x for x in items]
        parts, joints = parted(items, *_JOINTS)
        if len(kinds := {_JOINTS[joint.kind] for joint in joints}) == 1:
            op = kinds.pop()
            if joints[0].kind == "," and not all(parted(part, "RELATION")[1] for part in parts):
                raise Unknown("a list of conditions is not understood")
            first, *rest = map(self.event, parts)
            for other in rest:
                first = node(op, first, other)
            return first
        sides, signs = parted(items, "RELATION")
        if not signs and is_name(event := self.read(items)):
            return node("holds", event)
        if [sign.text for sign in signs] == [r"\in"]:
            return node("in", self.read(sides[0]), self.set(sides[1]))
        if joints or not signs or any(sign.text not in COMPARISONS for sign in signs):
            raise Unknown("an event is not understood")
        terms = [self.read(side) for side in sides]
        return conjunction(map(proposition, map(Relation, terms, (sign.text for sign in signs), terms[1:])))

    def _quantified(self, items: Items) -> Expr:
        parts, marks = parted(items[1:], ",", ":", "PROSE")
        parts = [part for part in parts if part]
        if len(parts) != 2 or any(m.kind == "PROSE" and m.text not in ("such that", "s.t.", "with") for m in marks):
            raise Unknown("a quantifier in an event is not understood")
        return _for_some_or_every(self._variables(parts[0], ()), self.event(parts[1]), items[0].kind == r"\forall")

    def _union(self) -> Expr:
        """Or an intersection."""
        every, (lower, upper) = self.take().kind == r"\bigcap", self.scripts()
        if len(rest := self.items[self.at :]) != 1 and not _complemented(rest or [self.take()]):
            raise Unknown("it is unclear what a union or an intersection covers")
        variables = self._variables(lower, upper) if lower else self._implied_index("total")
        return _for_some_or_every(variables, self.event(rest), every)


def _complemented(items: Items) -> Items:
    """The A of A^c and of ¬A."""
    if items[0].kind in (r"\neg", r"\lnot") and len(items) == 2:
        return items[1:]
    is_raised = len(items) == 3 and items[1].kind == "^"
    return items[:1] if is_raised and written(unbraced(items[2:])) in _COMPLEMENTS else ()


def _for_some_or_every(variables: list[Bound], claim: Expr, every: bool) -> Expr:
    for name, domain in reversed(variables):
        if name not in claim.free:
            raise Unknown(f"an event does not show how it depends on {name}")
        some = binder("exists", name, node("not", claim) if every else claim, domain)
        claim = node("not", some) if every else some
    return claim


def _covariance(variables: list[Expr], law: Expr) -> Expr:
    if len(variables) != 2:
        raise Unknown("Cov is read only with two arguments")
    first, second = (each - node("E", each, law) for each in variables)
    return node("E", first * second, law)


def _law(subscript: Items, given: Items) -> Expr:
    """Expectations that are written differently are taken under different laws."""
    tag = "".join(f"{sign}{{{written(items)}}}" for sign, items in (("_", subscript), ("|", given)) if items)
    return node("law", *map(var, sorted(variables_in([*subscript, *given]))), label=tag.replace(" ", ""))


def _lone_name(items: Items, may_have_index: bool = False) -> str | None:
    items = unbraced(items)
    if len(items) != 1 or not isinstance(items[0], Lexeme) or items[0].kind not in SYMBOLS:
        return None
    return variable_name(items[0].text) if may_have_index or not items[0].subscript else None


def _with_variable(body: Expr, indexed: Expr, variable: Expr) -> Expr:
    return transformed(body, lambda part: variable if part is indexed else part)


def _symbols(items: Items) -> list[Lexeme]:
    found = (_symbols(item.items) if isinstance(item, Group) else [item] for item in items)
    return [lexeme for lexemes in found for lexeme in lexemes if lexeme.kind in SYMBOLS]


def _candidates(subscript: Items) -> list[Lexeme]:
    """For the variable that it binds, the likeliest first: j in τ ≤ j < T."""
    sides = parted(unbraced(subscript), "RELATION")[0]
    is_chain = len(sides) == 3 and _lone_name(sides[1]) is not None and not parted(subscript, ",", ":")[1]
    return [*(_symbols(sides[1]) if is_chain else ()), *_symbols(subscript)]


def _free_in(items: Items) -> set[str]:
    """The variables, less those that an operator among the items names first in its subscript."""
    free: set[str] = set()
    bound: set[str] = set()
    for index, item in enumerate(items):
        if isinstance(item, Group) and index > 1 and items[index - 1].kind == "_" and items[index - 2].text in BINDERS:
            bound |= {stem_of(symbol) for symbol in _candidates(item.items)[:1]}
        free |= (_free_in(item.items) if isinstance(item, Group) else variables_in([item])) - bound
    return free
