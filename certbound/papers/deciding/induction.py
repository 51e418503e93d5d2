"""Tactics for a claim about step n of a process, from what holds between one step and the next."""

from collections.abc import Iterator
from itertools import permutations

from certbound.formula import Expr, num, var
from certbound.papers.deciding import laws
from certbound.papers.deciding.search import Local, Search
from certbound.papers.deciding.shapes import factors, with_factor
from certbound.papers.reading.grounds import Known
from certbound.papers.terms import (
    OPENED,
    at_most,
    binder,
    body_at,
    domain_size,
    key_of,
    keys_in,
    named_parts,
    node,
    over,
)
from certbound.trusted.formulas.expr import add
from certbound.trusted.logic import rules
from certbound.trusted.logic.terms import var as kernel_variable


class Induction(Search):
    def _by_differences(
        self, _: Expr, parts: list[Expr], __: dict[Expr, bool], local: Local, depth: int
    ) -> Iterator[list[Known]]:
        """Each term of the sums up to n is set against what the rest of the goal gains in that step."""
        sums = {part: total for part in parts for total in factors(part) if _count(total) is not None}
        if len({total.args[1] for total in sums.values()}) != 1:
            return
        first = next(iter(sums.values()))
        n, (_, high) = _count(first), first.args[1].args
        rest = add(*(part for part in parts if part not in sums))
        if n is None or n.label not in rest.free or any(x.op == "range" and n.label in x.free for x in rest.subterms()):
            return
        k = var(f"{first.binds}{OPENED}bound {next(self._serial)}")
        inside = [with_factor(part, sums[part], body_at(sums[part], k)) for part in parts if part in sums]
        now, later = (k - 1, k) if high is n else (k - high.args[1] - 1, k - high.args[1])
        others = [part for part in parts if part not in sums]
        if moving := [part for part in others if _at_index(part, n, k) is not part]:  # n elsewhere is a constant
            families = {key_of(x) for part in moving for x in _indexed(part) if n.label in x.free}
            inside += [part / domain_size(first.args[1]) for part in others if not families & keys_in(part)]
            before, after = (_at_index(add(*moving), n, at) for at in (now, later))
        else:
            before, after = (rest.subs({n.label: at}) for at in (now, later))
        earlier = binder("total", k.label, before, first.args[1])
        whole = over(earlier, add(*inside, after, -before))
        if found := self._throughout(whole, at_most(num(0), whole.args[0]), local, min(depth, 1)):
            yield [*found, self.loans.law(laws.monotone, whole), self.loans.law(laws.shift, earlier)]

    def _by_unrolling(self, goal: Expr, local: Local) -> list[Known]:
        """Where the goal compares x_n with x_0 or x_1, and the paper relates each x to the next."""
        for n, family in _unrolled(goal):
            if not any(_is_a_recursion(*self._grounds.facts[at], family) for at in self._usable):
                continue
            for low in (num(0), num(1)):
                with self._in_reserve():
                    if start := self._known(laws.at_start(goal, n, low), local, 0):
                        step = self._step(goal, n, low, local)
                        is_whole = self._grounds.condition(laws.is_reached(n, low))
                        return step and [*start, *step, self.loans.law(laws.induction, goal, n, low), is_whole]
        return []

    def _step(self, goal: Expr, n: Expr, low: Expr, local: Local) -> list[Known]:
        claim, domain = laws.each_step(goal, n, low), laws.steps_before(n, low)
        k = self._grounds.opened(n.label, domain)
        now, later = (goal.subs({n.label: at}) for at in (k, k + 1))
        member, supposed = (Known(x, rules.assume(self._meaning.of(x))) for x in (node("in", k, domain), now))
        growth = [member._replace(claim=body_at(domain, k)), supposed]
        for part in (x for x in now.outer_subterms() if x.op in ("pow", "exp") and k.label in x.args[-1].free):
            if part.op == "exp":
                growth.append(self.loans.law(laws.exp_step, part, part.subs({k.label: k + 1})))
            elif k.label not in part.args[0].free:
                growth += [
                    self.loans.law(laws.power_step, part),
                    self._grounds.condition(node("<", num(0), part.args[0])),
                ]
        if (theorem := self.prove(later, (*local, *growth), 0)) is None:
            return []
        for premise in (supposed, member):
            theorem = rules.discharge(premise.theorem.formula, theorem)
        return [Known(claim, rules.generalise(kernel_variable(k.label), theorem))]


def _count(total: Expr) -> Expr | None:
    """The n of a sum up to n or n + c."""
    if total.op != "total" or total.args[1].op != "range":
        return None
    low, high = total.args[1].args
    n = high.args[0] if high.op == "add" and len(high.args) == 2 and not high.args[1].free else high
    return n if n.op == "var" and n.label not in low.free else None


def _at_index(term: Expr, n: Expr, value: Expr) -> Expr:
    """With `value` for n where that is an index."""
    if term.op == "at" and term.label in ("_", "^"):
        return term.subs({n.label: value})
    return term.with_args(*(_at_index(arg, n, value) for arg in term.args)) if term.args else term


def _indexed(claim: Expr) -> list[Expr]:
    return [part for part in dict.fromkeys(named_parts(claim)) if part.op == "at" and len(part.args) == 2]


def _unrolled(goal: Expr) -> list[tuple[Expr, str]]:
    """Each letter n and family x, by `key_of`, such that the goal has x at n and at a fixed index."""
    terms = _indexed(goal)
    started = {key_of(term) for term in terms if term.args[1].op == "num"}
    limits = frozenset[str]().union(*(x.free for x in goal.subterms() if x.op == "range"))
    running = [term for term in terms if key_of(term) in started and len(term.args[1].free) == 1]
    names = ((min(term.args[1].free), key_of(term)) for term in running)
    return [
        *dict.fromkeys((var(name), key) for name, key in names if name in goal.free - limits and OPENED not in name)
    ]


def _is_a_recursion(claim: Expr, general: frozenset[str], family: str) -> bool:
    indices = {term.args[1] for term in _indexed(claim) if key_of(term) == family}
    return any(a.op == "add" and a.args[0] is b and b.free <= general for a, b in permutations(indices, 2))
