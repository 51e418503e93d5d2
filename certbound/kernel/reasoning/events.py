"""Proving that something holds with high probability. The failure probabilities of the events used are added up."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import reduce
from typing import Any

from certbound.errors import ProofError
from certbound.kernel.lemmas.events import both_events, certain, weaker_event
from certbound.kernel.reasoning.averaging import Averaging
from certbound.kernel.reasoning.basics import (
    EVENTS,
    assumed,
    discharged,
    event_in,
    event_of,
    given,
    halves,
    new_variable,
    on_event,
)
from certbound.logic import TRUE, Term, Whp, num
from certbound.trusted.logic import rules
from certbound.trusted.logic.normal import normal
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract


class Events(Averaging):
    def atomic(self, goal: Term, scripts: list[Any], bound: tuple[Term, ...], quickly: bool) -> Theorem:
        if (wanted := event_of(goal)) is None:
            return super().atomic(goal, scripts, bound, quickly)
        law, allowed, good = wanted
        candidates = (
            fact for fact in self.knowledge.reasons if not fact.variables and _law_of(fact.conclusion) is normal(law)
        )
        events = [theorem for fact in candidates if (theorem := self.met(fact))]
        for fact in (each for each in self.knowledge.reasons if not each.variables and not each.premises):
            events += self.in_stages(law, fact.theorem) if event_of(fact.conclusion) else []
        if not scripts:
            # Where a reason gives an event, comparing the two at one outcome is far cheaper than a search here.
            with suppress(ProofError), self.digging() if events else nullcontext():
                return self.arithmetic(goal, quickly=True)
        try:
            return rules.convert(self._likely(law, allowed, good, events, scripts, bound, quickly), goal)
        except ProofError:
            if scripts or quickly:
                raise
            if not events:
                return self.arithmetic(goal, quickly)
            with suppress(ProofError):
                return self.arithmetic(goal, quickly)
            raise

    def _likely(
        self,
        law: Term,
        allowed: Term,
        good: Term,
        events: list[Theorem],
        scripts: list[Any],
        bound: tuple[Term, ...],
        quickly: bool,
    ) -> Theorem:
        outcome, frugal = new_variable(good), self.frugal
        with self.local():
            self.know(*(on_event(event, outcome) for event in events), as_reasons=True)
            self.frugal = frugal or len(events) != 1 or bool(scripts)
            try:
                there = self._prove(good(outcome), scripts, (*bound, outcome), quickly)
            finally:
                self.frugal = frugal
        used = sorted(
            (each for each in there.assumptions if outcome in each.free and each in EVENTS), key=lambda each: each.key
        )
        # One event can have been assumed in two spellings, and is paid for once.
        spelt = {normal(each): each for each in used}
        for each in used:
            if each is not spelt[normal(each)]:
                there = given(rules.discharge(each, there), assumed(spelt[normal(each)]))
        paid = [
            (each, self._under_law(law, abstract(outcome, each), self._cut(EVENTS[each]))) for each in spelt.values()
        ]
        return self.paid_for(law, allowed, outcome, there, paid)

    def in_stages(self, law: Term, likely: Theorem) -> list[Theorem]:
        """If `law` draws two things, and `likely` is about one of them, the same event under `law`."""
        return []

    def _under_law(self, law: Term, good: Term, likely: Theorem) -> Theorem:
        wanted = normal(Whp(law, event_in(likely)[1], good))
        return next((each for each in self.in_stages(law, likely) if normal(each.formula) is wanted), likely)

    def _cut(self, theorem: Theorem) -> Theorem:
        """`theorem`, with the premises that were assumed in order to reach its event now proved."""
        owed = sorted(theorem.assumptions - self.knowledge.assumed, key=lambda each: each.key)
        return self.meet(discharged(owed, theorem), count=len(owed))

    def paid_for(
        self, law: Term, allowed: Term, outcome: Term, there: Theorem, events: Sequence[tuple[Term, Theorem]]
    ) -> Theorem:
        """That `there` holds except with probability `allowed`. It assumes each event, which a theorem makes likely."""
        good, spent, likely = self.joined(law, outcome, events)
        rest, parts = assumed(good), list[Theorem]()
        for _ in events[1:]:
            rest, last = halves(rest)
            parts.insert(0, last)
        there = given(discharged([event for event, _ in events], there), *([rest, *parts] if events else []))
        everywhere = rules.generalise(outcome, rules.discharge(good, there))
        try:
            affordable = self.attempt(spent <= allowed) or self.prove(spent <= allowed)
        except ProofError as error:
            raise type(error)(
                f"The proof spends the failure probability {spent}, where {allowed} is allowed. {error}"
            ) from None
        rule = weaker_event(law, spent, allowed, abstract(outcome, good), abstract(outcome, there.formula))
        return given(rule, everywhere, likely, affordable)

    @staticmethod
    def joined(law: Term, outcome: Term, events: Sequence[tuple[Term, Theorem]]) -> tuple[Term, Term, Theorem]:
        """That all the events happen, the sum of their failure probabilities, and the union bound."""

        def join(first: tuple[Term, Term, Theorem], second: tuple[Term, Term, Theorem]) -> tuple[Term, Term, Theorem]:
            (p, a, one), (q, b, other) = first, second
            return p & q, a + b, given(both_events(law, a, b, abstract(outcome, p), abstract(outcome, q)), one, other)

        parts = []
        for good, theorem in events:
            _, cost, _ = event_in(theorem)
            if normal(theorem.formula) is not normal(Whp(law, cost, abstract(outcome, good))):
                raise ProofError(f"{theorem.formula} is not about an outcome of {law}, or it depends on that outcome.")
            parts.append((good, cost, theorem))
        return reduce(join, parts) if parts else (TRUE, num(0), certain(law))


def _law_of(formula: Term) -> Term | None:
    found = event_of(formula)
    return found and normal(found[0])
