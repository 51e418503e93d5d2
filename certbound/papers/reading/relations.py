"""One display as claims: each relation with its assumptions, and with what would make a counterexample meaningless."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from certbound.errors import InputError
from certbound.formula import Expr, Relation
from certbound.papers.printing import plain
from certbound.papers.reading.chains import OMISSION, Chain, Condition, Layout, Step, is_program, lay_out
from certbound.papers.reading.conditions import Conditions, read_conditions
from certbound.papers.reading.context import Asymptotics, Content, Fact
from certbound.papers.reading.document import Display
from certbound.papers.reading.lexemes import Lexemes, is_named, names_in, split
from certbound.papers.reading.notation import Note
from certbound.papers.reading.properties import Property
from certbound.papers.reading.scope import Scope
from certbound.papers.reading.sorts import Sorts
from certbound.papers.reading.tokens import Place, Unreadable
from certbound.papers.terms import INDEX_LETTERS, atoms, is_name, key_of, named_parts, operators
from certbound.trusted.formulas.expr import COMPARISONS

ORDERS = (r"\lesssim", r"\gtrsim", r"\asymp")  # up to a constant factor
_POINTS_ELSEWHERE = re.compile(r"reference|[0-9]|assum|defin|hypoth|indep|lemma|theorem", re.IGNORECASE)
_QUALIFIES = re.compile(
    r"\b(if|for|when|as|not|or|small|large|up to)\b|\b(w\.[hp]|approx|rough|heuris|ignor|taylor)|\?|\\to",
    re.IGNORECASE,
)
_DEFINING = {":=", "=:"}


class Version(NamedTuple):
    """One way to read a relation."""

    relation: Relation
    notes: tuple[Note, ...] = ()
    choices: tuple[str, ...] = ()  # how each place with two readings was taken


@dataclass(frozen=True)
class Setting:
    """What the paper around a step says."""

    sorts: Sorts = field(default_factory=Sorts)
    facts: tuple[Fact, ...] = ()
    random: frozenset[str] = frozenset()
    integers: frozenset[str] = frozenset()
    unread: frozenset[str] = frozenset()
    euclidean: Place | None = None  # where the paper says that its norms are
    has_other_norm: bool = False
    signless: frozenset[str] = frozenset()
    asymptotics: Asymptotics = field(default_factory=Asymptotics)
    certain: frozenset[Content] = frozenset()  # all that is given here
    tacit: tuple[Fact, ...] = ()  # what a proof may use without saying so
    whole: dict[str, Fact] = field(default_factory=dict)  # where the paper calls a letter an integer
    properties: frozenset[Property] = frozenset()


@dataclass(frozen=True)
class Claim:
    place: Place
    versions: tuple[Version, ...] = ()  # none if it is unreadable; the likeliest first
    given: Conditions = field(default_factory=Conditions)
    doubt: str = ""  # why it is unreadable, or else why a counterexample to it would mean nothing
    is_marked: bool = True
    is_first: bool = True  # in its chain
    is_definition: bool = False
    is_named: bool = False  # its sign is := or the like
    has_remark: bool = False  # words beside it do more than cite a source
    is_qualified: bool = False  # by words or an arrow in the display, so that it may not be claimed as it stands
    is_cited: bool = False  # it refers to another place for its reason
    fact: Fact | None = None  # what later steps may take from it
    general: frozenset[str] = frozenset()  # "for all x"
    setting: Setting = field(default_factory=Setting)
    hints: tuple[tuple[str, Relation], ...] = ()
    accepted: str = ""  # the author's reason, if a directive accepts it
    display: Display | None = None

    @property
    def relation(self) -> Relation | None:
        return self.versions[0].relation if self.versions else None


def display_claims(display: Display, scope: Scope, lexemes: Lexemes, problem: str, is_marked: bool) -> list[Claim]:
    """With a `problem`, every relation is unreadable for that reason."""
    heads = {lexeme.text for lexeme in lexemes if any(plain(head) == lexeme.text for head in scope.definitions)}
    if not is_marked and not display.problem and is_program(lexemes):
        return [Claim(display.place, is_definition=True)]
    layout = lay_out(lexemes, display.environment, heads)
    if display.problem or not layout.chains:
        return [Claim(display.place, doubt=display.problem or layout.doubt or "the display states no relation")]
    reader = _ChainReader(scope, layout, problem, is_marked)
    claims = [claim for chain in layout.chains for claim in reader.claims(chain)]
    qualified = bool(layout.doubt or reader.unread)
    return [replace(x, doubt=x.doubt or layout.doubt or reader.doubt(x), is_qualified=qualified) for x in claims]


class _ChainReader:
    def __init__(self, scope: Scope, layout: Layout, problem: str, is_marked: bool) -> None:
        self._scope, self._problem, self._is_marked = scope, problem, is_marked
        self._assumed = sum(scope.conditions.values(), Conditions()).sure
        self._constrained = {atom for relation in self._assumed for atom in atoms(relation.gap)}
        self.unread = ""  # a part of the display that may bear on all of it
        self._introduced: set[Expr] = set()
        conditions = [condition for chain in layout.chains for condition in chain.conditions]
        for condition in conditions:
            scope.declare_subjects(condition.lexemes)
        steps = [step for chain in layout.chains for step in chain.steps()]
        self._share_ranges(steps)
        # In a marked display a definition claims nothing, and holds throughout.
        self._definitions = {id(step.relation) for step in steps if is_marked and self._define(step)}
        self._side = {id(condition): self._read(condition) for condition in conditions}
        self._anywhere = [relation for stated in self._side.values() for relation in stated.sure + stated.perhaps]

    def _share_ranges(self, steps: list[Step]) -> None:
        """A sum over i has the range that the display gives to i elsewhere, if it gives just one."""
        found: dict[str, set[Expr]] = {}
        sides = [*(step.left for step in steps[:1]), *(step.right for step in steps)]
        for side in sides if any(map(_has_a_bare_sum, sides)) else ():
            if any(lexeme.kind == r"\sum" for lexeme in side) and any(lexeme.text == "==" for lexeme in side):
                with suppress(InputError):
                    for part in next(self._scope.readings(side))[0][0].subterms():
                        if part.binds and part.op == "total" and part.args[1].op == "range":
                            found.setdefault(part.binds, set()).add(part.args[1])
        ranges = {name: each.pop() for name, each in found.items() if len(each) == 1}
        self._scope.notation = replace(self._scope.notation, ranges=ranges)

    def _define(self, step: Step) -> bool:
        if step.relation.text not in _DEFINING:
            return False
        head, body = _named_and_meaning(step)
        with suppress(InputError):
            if self._scope.read(head) in self._scope.definitions or not is_name(self._scope.read(head)):
                self.unread = "a definition in the display has no new name on either side"
                return False
            self._scope.read(body)
            self._scope.define(head, body)
            return True
        self.unread = "the display has a definition that is unreadable"
        return False

    def _read(self, condition: Condition) -> Conditions:
        if all(lexeme.kind in ("NAME", ",") for lexeme in condition.lexemes):  # "for all x" adds nothing
            return Conditions()
        try:
            stated = read_conditions(self._scope.with_terms(condition.lexemes), self._scope.read)
        except InputError as error:
            self.unread = f"its side condition is unreadable: {str(error).rstrip('.')}"
            return Conditions()
        unsure = stated.sure if condition.form == "reason" else self._second_claims(condition, stated.sure)
        sure = [relation for relation in stated.sure if relation not in unsure]
        return replace(stated, sure=sure, perhaps=stated.perhaps + unsure)

    def _second_claims(self, condition: Condition, relations: list[Relation]) -> list[Relation]:
        """What a bare list adds about variables that the directive covers already, as x < 1/2 does to 0 < x < 1."""
        if condition.form != "listed" or any(lexeme.text == r"\in" for lexeme in condition.lexemes):
            return []
        known = {(relation.gap, relation.strict) for relation in self._assumed}
        return [r for r in relations if self._constrained >= set(atoms(r.gap)) and (r.gap, r.strict) not in known]

    def claims(self, chain: Chain) -> Iterator[Claim]:
        if not (steps := chain.steps()) and self._is_marked:
            yield Claim(chain.lexemes[0].place, doubt=self._problem or "no relation was found outside brackets")
        for position, step in enumerate(steps):
            # A condition covers the steps back to the last one. It may have been meant for the others too.
            later = [condition for condition in chain.conditions if condition.after > position]
            own = [x for x in later if x.after == later[0].after or x.after > len(steps)]
            stated = sum((self._side[id(condition)] for condition in own), Conditions())
            try:
                for claim in self._step(step, stated if own else Conditions(perhaps=self._anywhere), position == 0):
                    yield self._with_remarks(replace(claim, general=_quantified(own)), chain, position)
            except InputError as error:
                yield Claim(step.relation.place, doubt=str(error).rstrip("."))
            for condition in own if own and own[0].after == position + 1 else ():
                for relation in self._second_claims(condition, self._side[id(condition)].perhaps):
                    doubt = r"it may be a side condition. If so, write \text{for } before it"
                    given = _given(relation, self._scope, Conditions())
                    yield Claim(condition.lexemes[0].place, (Version(relation),), given, doubt)

    def _with_remarks(self, claim: Claim, chain: Chain, position: int) -> Claim:
        """A remark belongs to the steps of its row. In a marked display, one that is not understood spoils all."""
        ends = sorted({remark.after for remark in chain.remarks if remark.after > position})
        line = chain.steps()[ends[0] - 1].relation.place if ends else None
        own = [
            x for x in chain.remarks if ends and x.after == ends[0] and (x.after == position + 1 or line == claim.place)
        ]
        unknown = [remark.words for remark in (chain.remarks if self._is_marked else own) if not remark.is_citation]
        # A suspicion has signs of its own, so a plain reason such as "(union bound)" does not stand in its way.
        qualifying = [words for words in unknown if self._is_marked or words == OMISSION or _QUALIFIES.search(words)]
        doubt = claim.doubt or (f"the words '{qualifying[0]}' may qualify it" if qualifying else "")
        is_cited = bool(unknown) or any(_POINTS_ELSEWHERE.search(remark.words) for remark in own)
        return replace(claim, doubt=doubt, is_cited=is_cited, has_remark=bool(unknown))

    def _step(self, step: Step, stated: Conditions, is_first: bool) -> Iterator[Claim]:
        if self._problem:
            raise Unreadable(self._problem)
        if id(step.relation) in self._definitions:
            return
        is_naming = step.relation.text == r"\equiv" and is_first and not self._is_marked and is_named(step.left)
        defines = step.relation.text in _DEFINING or is_naming
        op = "==" if defines else step.relation.text
        if op not in (*COMPARISONS, *ORDERS) and self._is_marked:
            raise Unreadable(f"{op} is not one of <, ≤, =, ≠, ≥, >, ≲ and ≳")
        sides = _named_and_meaning(step) if defines else (step.left, step.right)
        versions = tuple(
            Version(Relation(left, op, right), tuple(reading.notes), tuple(reading.choices.values()))
            for (left, right), reading in self._scope.readings(*sides)
        )
        relation = versions[0].relation
        given = _given(relation, self._scope, stated)
        if is_first and op == "==" and len(step.left) == 1 and not self._scope.is_declared(step.left[0].text):
            known = [relation.right, *(other.gap for other in given.sure)]
            self._introduced |= set(atoms(relation.left)).difference(*map(atoms, known))
        is_definition = defines and not self._is_marked
        is_rounded = op == "==" and not self._is_marked and any(map(_may_be_rounded, sides))
        doubt = "a decimal in it may be rounded" * is_rounded
        yield Claim(
            step.relation.place,
            versions,
            given,
            doubt,
            is_first=is_first,
            is_definition=is_definition,
            is_named=defines,
        )

    def doubt(self, claim: Claim) -> str:
        """Why a counterexample to `claim` would mean nothing, once the whole display has been read."""
        if claim.relation is None or self.unread:
            return self.unread
        if doubtful := [note.text for note in claim.versions[0].notes if note.doubtful and self._is_marked]:
            return doubtful[0]
        if not self._is_marked:
            return ""
        parts = atoms(claim.relation.gap)
        if names := [part for part in parts if part in self._introduced]:
            return f"the display may be defining {plain(names[0])}. If so, write := or '% certbound: define ...'"
        return next(filter(None, (self._doubt_about(part, claim.given) for part in parts)), "")

    def _doubt_about(self, part: Expr, given: Conditions) -> str:
        if part.op in ("at", "opaque") and part.label != "_" and key_of(part) not in self._scope.free_terms:
            return f"{plain(part)} may be related to other terms. If it is not, declare it with '% certbound: term ...'"
        if any(other.op == "in" and other.left is part for other in given.sure):
            return f"{plain(part)} lies in a set that certbound does not know"
        for other in sorted(self._constrained | set(self._scope.definitions), key=plain):
            is_general = other.op == "at" and re.fullmatch("[i-nt]", plain(other.args[-1]))
            if is_general and part not in self._constrained and key_of(other) == key_of(part):
                return f"what is said of {plain(other)} may be meant for {plain(part)} too. Say so in the directive"
        return ""


def _may_be_rounded(side: Lexemes) -> bool:
    decimals = [lexeme.text.partition(".")[2] for lexeme in side if lexeme.kind == "NUMBER"]
    return any(len(digits) > bool(names_in(side)) for digits in decimals)


def _has_a_bare_sum(side: Lexemes) -> bool:
    """Any but those that start as Σ_{i=1}^n does."""
    starts = [side[at + 1 : at + 5] for at, lexeme in enumerate(side) if lexeme.kind == r"\sum"]
    return any(not start or start[0].kind != "_" or start[-1].text != "==" for start in starts)


def _named_and_meaning(step: Step) -> tuple[Lexemes, Lexemes]:
    """A name may also stand after := and its likes, as in b/n ≜ ε."""
    is_reversed = step.relation.text == "=:" or (is_named(step.right) and not is_named(step.left))
    return (step.right, step.left) if is_reversed else (step.left, step.right)


def _quantified(conditions: list[Condition]) -> frozenset[str]:
    items = [
        item for condition in conditions if condition.form != "reason" for item in split(condition.lexemes, ",")[0]
    ]
    names = [item[0] for item in items if item and item[0].kind == "NAME" and not item[0].subscript]
    valued = {item[0].text for item in items if len(item) > 1 and item[1].text in ("==", ":=")}
    return frozenset(name.text for name in names) - (valued - INDEX_LETTERS)


def _names(relation: Relation) -> set[str]:
    return {*map(plain, named_parts(relation.gap)), *map(plain, atoms(relation.gap))}


def _given(relation: Relation, scope: Scope, given: Conditions) -> Conditions:
    """`given`, the display's own assumptions, and the lasting ones that bear on the relation."""
    if not scope.conditions and not scope.definitions and not given.integers:
        return replace(given, integers=counts(relation.gap))
    given = sum((stated for clause, stated in scope.conditions.items() if not clause.lasting), Conditions()) + given
    lasting = sum((stated for clause, stated in scope.conditions.items() if clause.lasting), Conditions())
    # The display may have defined a name since the assumptions were read.
    given, lasting = given.map(scope.expand), lasting.map(scope.expand)
    names = _names(relation).union(*map(_names, given.sure))
    while more := {name for other in lasting.sure if _names(other) & names for name in _names(other)} - names:
        names |= more
    sure, perhaps = ([x for x in stated if _names(x) <= names] for stated in (lasting.sure, lasting.perhaps))
    found = Conditions(sure, perhaps, lasting.integers | counts(relation.gap), lasting.shapes) + given
    return replace(found, integers=found.integers & names)


def counts(formula: Expr) -> set[str]:
    """The variables that can only be integers: n in a sum up to n - 1, or in n!."""
    places = {"range": slice(0, 2), "factorial": slice(0, 1), "binomial": slice(1, 2)}
    if operators(formula).isdisjoint(places):
        return set()
    limits = [limit for part in formula.subterms() if part.op in places for limit in part.args[places[part.op]]]
    terms = [
        term for limit in limits for term in (limit.args if limit.op == "add" else [limit]) if len(limit.free) == 1
    ]
    return {term.label for term in terms if term.op == "var"} & formula.free
