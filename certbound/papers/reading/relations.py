"""One display as claims: each relation with its assumptions, and with what would make a counterexample meaningless."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from certbound.errors import InputError
from certbound.formula import Expr, Relation
from certbound.papers.reading.chains import Chain, Condition, Step, lay_out
from certbound.papers.reading.conditions import Conditions, read_conditions
from certbound.papers.reading.document import Display
from certbound.papers.reading.lexemes import Lexemes
from certbound.papers.reading.scope import Scope
from certbound.papers.reading.tokens import Place, Unreadable
from certbound.trusted.formulas.expr import COMPARISONS

_DEFINING = {":=", "=:", r"\equiv", r"\doteq"}


@dataclass(frozen=True)
class Claim:
    place: Place
    relation: Relation | None  # None if it is unreadable
    given: Conditions = field(default_factory=Conditions)
    doubt: str = ""  # why it is unreadable, or else why a counterexample to it would mean nothing


def display_claims(display: Display, scope: Scope, lexemes: Lexemes, problem: str) -> list[Claim]:
    """With a `problem`, every relation is unreadable for that reason."""
    layout = lay_out(lexemes, display.environment, scope.definitions)
    if display.problem or not layout.chains:
        return [Claim(display.place, None, doubt=display.problem or layout.doubt or "the display states no relation")]
    reader = _ChainReader(scope, layout.chains, problem)
    claims = [claim for chain in layout.chains for claim in reader.claims(chain)]
    return [replace(claim, doubt=claim.doubt or layout.doubt or reader.doubt(claim)) for claim in claims]


class _ChainReader:
    def __init__(self, scope: Scope, chains: list[Chain], problem: str) -> None:
        self._scope, self._problem = scope, problem
        self._assumed = sum(scope.conditions.values(), Conditions()).sure
        self._constrained = frozenset().union(*(relation.free for relation in self._assumed))
        self._unread = ""  # a part of the display that may bear on all of it
        self._introduced: set[str] = set()
        # A definition claims nothing, and holds in all of its display.
        self._definitions = {id(step.relation) for chain in chains for step in chain.steps() if self._define(step)}
        self._side = {id(condition): self._read(condition) for chain in chains for condition in chain.conditions}
        self._anywhere = [relation for stated in self._side.values() for relation in stated.sure + stated.perhaps]

    def _define(self, step: Step) -> bool:
        op = step.relation.text
        head, body = (step.right, step.left) if op == "=:" else (step.left, step.right)
        if op not in _DEFINING or any(x.text in self._scope.definitions for x in self._scope.with_terms(head)[:1]):
            return False
        if op in (":=", "=:"):
            with suppress(InputError):
                self._scope.read(body)
                self._scope.define(head, body)
                return True
        self._unread = "the display has a definition that is unreadable"
        return False

    def _read(self, condition: Condition) -> Conditions:
        if all(lexeme.kind in ("NAME", ",") for lexeme in condition.lexemes):  # "for all x" adds nothing
            return Conditions()
        try:
            stated = read_conditions(self._scope.with_terms(condition.lexemes), self._scope.read)
        except InputError as error:
            self._unread = f"its side condition is unreadable: {str(error).rstrip('.')}"
            return Conditions()
        unsure = stated.sure if condition.form == "reason" else self._second_claims(condition, stated.sure)
        sure = [relation for relation in stated.sure if relation not in unsure]
        return Conditions(sure, stated.perhaps + unsure, stated.integers)

    def _second_claims(self, condition: Condition, relations: list[Relation]) -> list[Relation]:
        """What a bare list adds about variables that the directive covers already, as x < 1/2 does to 0 < x < 1."""
        if condition.form != "listed" or any(lexeme.text == r"\in" for lexeme in condition.lexemes):
            return []
        known = {(relation.gap, relation.strict) for relation in self._assumed}
        return [r for r in relations if r.free <= self._constrained and (r.gap, r.strict) not in known]

    def claims(self, chain: Chain) -> Iterator[Claim]:
        if not (steps := chain.steps()):
            yield Claim(chain.lexemes[0].place, None, doubt=self._problem or "no relation was found outside brackets")
        for position, step in enumerate(steps):
            # A condition covers the steps back to the last one. It may have been meant for the others too.
            later = [condition for condition in chain.conditions if condition.after > position]
            own = [condition for condition in later if condition.after == later[0].after]
            stated = sum((self._side[id(condition)] for condition in own), Conditions())
            try:
                yield from self._step(step, stated if own else Conditions(perhaps=self._anywhere), position == 0)
            except InputError as error:
                yield Claim(step.relation.place, None, doubt=str(error).rstrip("."))
            for condition in own if own and own[0].after == position + 1 else ():
                for relation in self._second_claims(condition, self._side[id(condition)].perhaps):
                    doubt = r"it may be a side condition. If so, write \text{for } before it"
                    yield Claim(
                        condition.lexemes[0].place, relation, _given(relation, self._scope, Conditions()), doubt
                    )

    def _step(self, step: Step, stated: Conditions, is_first: bool) -> Iterator[Claim]:
        if self._problem:
            raise Unreadable(self._problem)
        if id(step.relation) in self._definitions:
            return
        op = "==" if step.relation.text in (":=", "=:") else step.relation.text
        if op not in COMPARISONS:
            raise Unreadable(f"{op} is not one of <, ≤, =, ≠, ≥ and >")
        relation = Relation(self._scope.read(step.left), op, self._scope.read(step.right))
        given = _given(relation, self._scope, stated)
        if is_first and relation.op == "==" and len(step.left) == 1 and not self._scope.is_declared(step.left[0].text):
            self._introduced |= relation.left.free.difference(relation.right.free, *(r.free for r in given.sure))
        yield Claim(step.relation.place, relation, given)

    def doubt(self, claim: Claim) -> str:
        """Why a counterexample to `claim` would mean nothing, once the whole display has been read."""
        if claim.relation is None or self._unread:
            return self._unread
        if names := claim.relation.free & self._introduced:
            return f"the display may be defining {min(names)}. If so, write := or '% certbound: define ...'"
        for name in sorted(claim.relation.free - self._constrained):
            for other in sorted(self._constrained):
                if (general := re.fullmatch(r"(.+_)[i-nt]", other)) and re.match(rf"{re.escape(general[1])}.", name):
                    return f"what is assumed of {other} may be meant for {name} too. Say so in the directive"
        return ""


def _given(relation: Relation, scope: Scope, given: Conditions) -> Conditions:
    """`given`, the display's own assumptions, and the lasting ones that bear on the relation."""
    given = sum((stated for clause, stated in scope.conditions.items() if not clause.lasting), Conditions()) + given
    lasting = sum((stated for clause, stated in scope.conditions.items() if clause.lasting), Conditions())
    # The display may have defined a name since the assumptions were read.
    given, lasting = given.map(scope.expand), lasting.map(scope.expand)
    names = relation.free.union(*(other.free for other in given.sure))
    while more := {name for other in lasting.sure if other.free & names for name in other.free} - names:
        names |= more
    sure, perhaps = ([other for other in stated if other.free <= names] for stated in (lasting.sure, lasting.perhaps))
    counts = _counts(relation.left) | _counts(relation.right)
    found = Conditions(sure, perhaps, lasting.integers | counts) + given
    return replace(found, integers=found.integers & names)


def _counts(formula: Expr) -> set[str]:
    """The variables that can only be integers: n in a sum up to n - 1, or in n!."""
    places = {"Sum": slice(1, 3), "factorial": slice(0, 1), "binomial": slice(1, 2)}
    limits = [limit for part in formula.subterms() if part.op in places for limit in part.args[places[part.op]]]
    terms = [
        term for limit in limits for term in (limit.args if limit.op == "add" else [limit]) if len(limit.free) == 1
    ]
    return {term.label for term in terms if term.op == "var"} & formula.free
