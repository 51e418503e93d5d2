"""What a paper seems to have said so far, each thing in the scope of its theorem, proof or section."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from certbound.formula import Expr, var
from certbound.papers.reading.definitions import definition
from certbound.papers.reading.notation import Notation
from certbound.papers.reading.properties import Property
from certbound.papers.reading.sorts import Shape, Sorts
from certbound.papers.reading.tokens import Place
from certbound.papers.terms import COUNTS, is_name, key_of, keys_in, named_parts, node

MOST_FACTS = 30  # for one step
_MOST_IN_A_SCOPE = 400  # the latest, as each step looks through them all
_VARIABLES = frozenset("UVXYZuvxyz")
_THEOREM = re.compile(r"theo|thm|lem|prop|cor|claim|fact", re.IGNORECASE)
_ASIDE = re.compile(r"proof|pf|example|remark|exercise|xca|solution|problem|figure|table|algorithm", re.IGNORECASE)
_FLOAT = re.compile(r"figure|algorithm", re.IGNORECASE)
_HYPOTHESIS = re.compile(r"assum|asm|hypoth|condition|def", re.IGNORECASE)


class Standing(StrEnum):
    """A guess, which decides how long a fact is kept at hand. Whether it is given, only `certainty` says."""

    ASSUMED = "assumed"
    CLAIMED = "claimed"


class Content(NamedTuple):
    """What a fact says, wherever and however it was said."""

    claim: Expr
    general: frozenset[str]
    defines: bool

    @property
    def parameters(self) -> frozenset[str]:
        """The letters of a definition that may take any value."""
        return definition(*self.claim.args).parameters if self.defines else frozenset()


@dataclass(frozen=True)
class Fact:
    claim: Expr  # as parsed
    standing: Standing
    general: frozenset[str] = frozenset()  # it is said to hold for all values of these
    defines: bool = False  # it is an equation whose left side may be replaced by its right side
    place: Place = field(default=Place("", 0), compare=False)
    guards: tuple[Expr, ...] = ()  # what was said of its indices and arguments, which other values must meet too
    pinned: frozenset[str] = frozenset()  # those of them that stand for one particular value
    is_on_an_event: bool = False  # so it says nothing of an expectation
    links: tuple[Expr, ...] = ()  # the steps of the chain whose ends it compares
    rank: int = 0  # at a step: 0 if it is certain there, and otherwise the larger the older it is

    @cached_property
    def keys(self) -> frozenset[str]:
        return keys_in(self.claim) - self.general

    @property
    def throughout(self) -> "Fact":
        """The same for every value of its indices and arguments."""
        places = (part.args[1:] for part in self.claim.subterms() if part.op in ("at", "pow"))
        return replace(self, general=frozenset(x.label for args in places for x in args if x.op == "var"))

    def on_an_event(self) -> "Fact":
        return replace(self, standing=Standing.CLAIMED, defines=False, is_on_an_event=True)

    @cached_property
    def content(self) -> Content:
        return Content(self.claim, self.general, self.defines)


NORM = "‖·‖"  # as a letter that a sentence may speak of
EUCLIDEAN = Fact(node("opaque", var(NORM), label="norms are Euclidean"), Standing.ASSUMED)

NATURAL_LOGS = Fact(node("opaque", label="log is the natural logarithm"), Standing.CLAIMED)
STANDARD_INNER = Fact(node("opaque", label="⟨·, ·⟩ is the standard inner product"), Standing.CLAIMED)


def integer(name: str, place: Place) -> Fact:
    return Fact(node("in", var(name), var("Z_bb")), Standing.ASSUMED, place=place)


def is_theorem(environment: str) -> bool:
    return bool(_THEOREM.match(environment))


@dataclass(frozen=True)
class Asymptotics:
    """What the paper says of its O(·) and ≲."""

    growing: frozenset[str] = frozenset()
    vanishing: frozenset[str] = frozenset()
    fixed: frozenset[str] = frozenset()  # said to be constants
    is_universal: bool = False  # the constant of ≲ depends on nothing
    hides_logs: bool = False


@dataclass
class _Scope:
    name: str
    facts: list[Fact] = field(default_factory=list)
    hidden: set[Fact] = field(default_factory=set)  # of the scopes around it, and no longer in force here
    case: list[Fact] = field(default_factory=list)  # what was supposed last, which "otherwise" ends


class Context:
    def __init__(self) -> None:
        self.is_euclidean: Place | None = None  # where the paper says that its norms are
        self.has_other_base = False  # its logarithms are not natural
        self.in_hypothesis = False  # within an assumption or a definition
        self.asymptotics = Asymptotics()
        self._labelled: dict[str, list[Fact]] = {}
        self._begin_chapter()

    def _begin_chapter(self) -> None:
        self._scopes = [_Scope("section")]
        self._hypotheses: list[Fact] = []  # of the theorem that ended last
        self.declared, self.observed = Sorts(), Sorts()
        self.random: set[str] = set()  # symbols
        self.integers: dict[str, Place] = {}
        self.seen: set[str] = set()  # by `key_of`
        self.unread: set[str] = set()  # the symbols of which something was said that is not among the facts
        self.just_unread: set[str] = set()  # those of the last sentence
        self.functions: set[str] = set()
        self.letters: set[str] = set()
        self.variables: set[str] = set()
        self.signless: set[str] = set()  # said to be any real number
        self.particular: set[str] = set()  # the letters that stand for one value, as after "there is an i"
        self.properties: tuple[Property, ...] = ()
        self.is_modular = False
        self.has_other_norm = False  # ‖·‖ is said to be one that need not be Euclidean

    @property
    def sorts(self) -> Sorts:
        return self.observed | self.declared

    @property
    def notation(self) -> Notation:
        shapes = self.sorts.shapes
        factors = {key for key, shape in shapes.items() if shape != Shape.VECTOR} - self.functions
        matrices = {key for key, shape in self.declared.shapes.items() if shape == Shape.MATRIX}
        return Notation(factors, self.functions, variables=self.variables, letters=self.letters, matrices=matrices)

    @property
    def states_a_theorem(self) -> bool:
        return is_theorem(self._scopes[-1].name)

    def heading(self, level: int, certain: Collection[Content]) -> None:
        """Definitions, the ranges of counts and what is certain are kept, and other assumptions for one section."""
        self.just_unread, self.particular = set(), set()
        if level == 0:
            kept = [fact for fact in self.facts if fact.content in certain]
            self._begin_chapter()
            self._scopes[0].facts = kept
            return
        kept = [fact for fact in self._scopes[0].facts if fact.content in certain or _outlasts_a_heading(fact)]
        if level == 1:
            kept = [fact for fact in kept if fact.content in certain or not _defines_a_variable(fact)]
            lasting = {fact for fact in kept if fact.claim.free <= COUNTS or fact.content in certain}
            kept = [fact if fact in lasting else replace(fact, standing=Standing.CLAIMED) for fact in kept]
            self.observed, self.declared, self.signless, self.has_other_norm = self.sorts, Sorts(), set(), False
            self.is_modular = False
            self.asymptotics = replace(self.asymptotics, growing=frozenset(), vanishing=frozenset(), fixed=frozenset())
        self._scopes, self._hypotheses, self.unread = [_Scope("section", kept)], [], set()

    def environment(self, name: str, begins: bool) -> None:
        if (is_theorem(name) and begins) or (_ASIDE.match(name) and not begins):
            self.particular = set()
        if _HYPOTHESIS.match(name) or not (_THEOREM.match(name) or _ASIDE.match(name)):
            self.in_hypothesis = begins if _HYPOTHESIS.match(name) else self.in_hypothesis
        elif begins:
            self._scopes.append(_Scope(name, self._hypotheses if name in ("proof", "pf") else []))
            self._hypotheses = []
        elif name in [scope.name for scope in self._scopes]:
            while (ended := self._scopes.pop()).name != name:
                pass
            if _FLOAT.match(name):  # it shows the method that the text goes on to analyse
                rules = (fact for fact in ended.facts if fact.content.parameters)
                self._scopes[-1].facts += [replace(fact, standing=Standing.CLAIMED) for fact in rules]
            # A proof may use the hypotheses of its theorem, but not the conclusion.
            if _THEOREM.match(name):
                self._hypotheses = [fact for fact in ended.facts if fact.standing == Standing.ASSUMED]

    def add(self, fact: Fact, labels: Iterable[str] = ()) -> None:
        facts = self._scopes[-1].facts
        facts[:] = [*(older for older in facts if older.claim is not fact.claim or older != fact), fact]
        if len(facts) > _MOST_IN_A_SCOPE:  # that a letter is complex forbids proofs, so it stays
            del facts[next((at for at, older in enumerate(facts) if "C_bb" not in older.claim.free), 0)]
        for label in labels if not self.states_a_theorem or fact.standing == Standing.ASSUMED else ():
            self._labelled.setdefault(label, []).append(fact)

    @property
    def facts(self) -> list[Fact]:
        found: list[Fact] = []
        for scope in self._scopes:
            found = ([fact for fact in found if fact not in scope.hidden] if scope.hidden else found) + scope.facts
        return found

    @property
    def supposed(self) -> list[Fact]:
        """In the innermost scope."""
        return [fact for fact in self._scopes[-1].facts if fact.standing == Standing.ASSUMED]

    def withdraw(self, facts: Collection[Fact]) -> None:
        """For the rest of this scope."""
        scope = self._scopes[-1]
        scope.facts[:] = [fact for fact in scope.facts if fact not in facts]
        scope.hidden.update(facts)

    def begin_case(self, facts: list[Fact]) -> None:
        self._scopes[-1].case = facts

    def end_case(self) -> None:
        """What was found under its assumptions goes with them."""
        scope = self._scopes[-1]
        places = [at for at, fact in enumerate(scope.facts) if fact in scope.case]
        found = scope.facts[places[0] :] if places else []
        self.withdraw([fact for fact in found if fact in scope.case or fact.standing == Standing.CLAIMED])
        scope.case = []

    def facts_about(
        self,
        claim: Expr,
        local: Iterable[Fact],
        references: Iterable[str],
        hidden: Collection[Fact],
        certain: Collection[Content],
    ) -> list[Fact]:
        """Those that bear on `claim`, the latest first. One replaces the older ones that it contradicts."""
        in_scope = [*((fact for fact in self.facts if fact not in hidden) if hidden else self.facts), *local]
        cited = [fact for label in references for fact in self._labelled.get(label, [])]
        cited = [fact if fact in in_scope else replace(fact, standing=Standing.CLAIMED) for fact in cited]
        current = _current(dict.fromkeys([*reversed(in_scope), *cited]), certain)
        keys = set(keys_in(claim))
        for fact in [*(fact for fact in current if fact.defines)] * 2:
            if key_of(_subject(fact.claim.args[0])) in keys:
                keys |= fact.keys
        chosen = [fact for fact in current if fact in cited or _bears_on(fact, keys)]
        aged = sorted(enumerate(chosen, 1), key=lambda x: not (x[1] in cited or x[1].defines or x[1].claim.size <= 5))
        return [fact if fact.content in certain else replace(fact, rank=age) for age, fact in aged[:MOST_FACTS]]


@lru_cache(maxsize=8192)
def _subject(side: Expr) -> Expr:
    return next(named_parts(side), side)


def _outlasts_a_heading(fact: Fact) -> bool:
    """An equation such as k = 1 or z = (s, a) only picks an example."""
    if fact.defines:
        return bool(fact.claim.args[1].args) and fact.claim.args[1].op != "opaque"
    return fact.standing == Standing.ASSUMED


def _defines_a_variable(fact: Fact) -> bool:
    """The X and Y of one section are seldom those of the next."""
    return fact.defines and fact.claim.args[0].op == "var" and fact.claim.args[0].label in _VARIABLES


def _bears_on(fact: Fact, keys: set[str]) -> bool:
    if fact.defines:
        return key_of(_subject(fact.claim.args[0])) in keys
    shared = fact.keys & keys
    return bool(shared) and (len(fact.keys - keys) <= len(shared) or fact.claim.op == "in")


def _current(latest_first: Iterable[Fact], certain: Collection[Content]) -> list[Fact]:
    """Of two certain facts that exclude each other, neither stands in for the other."""
    kept: list[Fact] = []
    defined: set[Expr] = set()
    supposed: set[tuple[Expr, ...]] = set()  # the sides of inequalities: a later a > b is the other case of a ≤ b
    limits: dict[Expr, list[Expr]] = {}
    for fact in latest_first:
        claim = fact.claim
        if fact.defines and fact.standing == Standing.ASSUMED and is_name(claim.args[0]):
            is_replaced = _head(claim) in defined or claim.args[0] in limits
            defined.add(_head(claim))
        elif (subject := _limited(claim)) is not None:
            is_replaced = any(_exclude_each_other(claim, later) for later in limits.get(subject, []))
            limits.setdefault(subject, []).extend([] if is_replaced else [claim])
        else:
            is_replaced = (fact.defines and _head(claim) in defined) or claim.args[::-1] in supposed
            supposed |= {claim.args} if claim.op in ("<", "<=") and fact.standing == Standing.ASSUMED else set()
        is_certain = is_replaced and fact.content in certain
        if not is_replaced or (is_certain and all(x.content in certain for x in kept if _share_a_side(fact, x))):
            kept.append(fact)
        elif letters := _letters_of(fact):
            ends = (at for at in range(len(kept), 0, -1) if letters & kept[at - 1].keys and _ends(kept[at - 1], fact))
            end = next(ends, len(kept))
            kept[end:] = [x for x in kept[end:] if x.content in certain or not _rests_on(x, fact, letters)]
    return kept


@lru_cache(maxsize=8192)
def _head(equation: Expr) -> Expr:
    """The same for f(x) = ... and f(y) = ..."""
    head, _, parameters = definition(*equation.args)
    names = dict.fromkeys(x.label for x in named_parts(head) if x.op == "var" and x.label in parameters)
    return head.subs({name: var(f"§{at}") for at, name in enumerate(names)})


def _share_a_side(first: Fact, second: Fact) -> bool:
    return any(side.free and side in second.claim.args for side in first.claim.args)


def _letters_of(fact: Fact) -> set[str]:
    """Those that it gives a value or puts in a case."""
    sides = fact.claim.args[: 1 if fact.defines else 2] if fact.standing == Standing.ASSUMED else ()
    return {key_of(side) for side in sides if side.op == "var" or fact.content.parameters}


def _ends(later: Fact, fact: Fact) -> bool:
    """Whether it gives the letter another value, or takes the other case."""
    if later.standing != Standing.ASSUMED or later.claim is fact.claim:
        return False
    if fact.defines:
        return later.defines and _head(later.claim) is _head(fact.claim)
    is_beyond = _limited(fact.claim) is _limited(later.claim) is not None and _exclude_each_other(
        fact.claim, later.claim
    )
    return is_beyond or later.claim.args[::-1] == fact.claim.args


def _rests_on(later: Fact, ended: Fact, letters: set[str]) -> bool:
    """What was found of a letter under one value, or in one case, need not hold in the next."""
    is_found = later.standing == Standing.CLAIMED or (later.defines and ended.defines)
    return is_found and not letters.isdisjoint(later.keys) and bool(letters & later.keys - later.content.parameters)


@lru_cache(maxsize=8192)
def _limited(claim: Expr) -> Expr | None:
    """The x of x ≤ 1, or the x^t of x^t ≤ 1."""
    others = [side for side in claim.args if side.op != "num"] if claim.op in ("<", "<=") else []
    if len(others) != 1:
        return None
    is_iterate = others[0].op == "pow" and is_name(others[0].args[0]) and bool(others[0].args[1].free)
    return others[0] if is_name(others[0]) or is_iterate else None


def _exclude_each_other(first: Expr, second: Expr) -> bool:
    lower, upper = (first, second) if first.args[0].op == "num" else (second, first)
    return lower.args[0].op == upper.args[1].op == "num" and lower.args[0].label >= upper.args[1].label
