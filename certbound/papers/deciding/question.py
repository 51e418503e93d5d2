"""One relation in one reading, with some definitions written out: its worlds, and the attempt to prove it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from functools import cache, cached_property, lru_cache

import z3

from certbound.errors import CertboundError, InputError
from certbound.formula import Expr, num, var
from certbound.papers.deciding.arithmetic import Work, by_solver, is_contradictory
from certbound.papers.deciding.conventions import (
    held_fixed,
    of_either_sign,
    randomness,
    strongest,
    usual_ranges,
    usually_positive,
    with_their_functions,
)
from certbound.papers.deciding.findings import Finding, Task
from certbound.papers.deciding.instances import relevant_instances, values_for
from certbound.papers.deciding.premises import UNSTATED, Premise, at_some_points, denied, leave_no_room
from certbound.papers.deciding.search import Customs, Search
from certbound.papers.deciding.shapes import is_nonnegative
from certbound.papers.deciding.tactics import Tactics
from certbound.papers.deciding.unfolding import Unfolding, hidden_letters, with_dependence_shown
from certbound.papers.deciding.worlds import NotFinite, NoValue, Plan, World, shared_out
from certbound.papers.printing import pretty
from certbound.papers.reading.context import Fact
from certbound.papers.reading.definitions import Application, Definition, unfolded
from certbound.papers.reading.elaboration import elaborated
from certbound.papers.reading.grounds import Ground, Grounds, Kind, needs_for_a_value, needs_of_limits
from certbound.papers.reading.meaning import meaning_for
from certbound.papers.terms import (
    COUNTS,
    INDEX_LETTERS,
    OPENED,
    OUTCOME,
    atoms,
    conjunction,
    equal,
    for_each,
    index_names,
    is_name,
    key_of,
    keys_in,
    named_parts,
    node,
    operators,
    over,
    spelling,
    transformed,
)
from certbound.trusted.formulas.domain import rational_constant
from certbound.trusted.formulas.expr import COMPARISONS
from certbound.trusted.status import Status

WORLDS = 10
_FOR_PRUNING = 6
_OPENING = re.compile(rf"({OPENED}(bound )?\d+)+")
_ANY_ARRAY, _AS_WRITTEN = var("any array"), Unfolding()


class Question:
    def __init__(
        self,
        claim: Expr,
        task: Task,
        unfolding: Unfolding = _AS_WRITTEN,
        euclidean: bool = False,
        more_random: Set[str] = frozenset(),
    ) -> None:
        """If `euclidean`, a norm without a subscript is Euclidean, unless the paper or a dual norm says otherwise."""
        self.claim, self.task, self.unfolding, depth = claim, task, unfolding, unfolding.depth
        has_dual = any(part.op == "norm" and part.label == "*" for part in claim.subterms())
        self.euclidean = euclidean and not (task.has_other_norm or has_dual)
        self._definitions = unfolding.definitions(task.facts)
        used: set[Definition] = set()
        self._applications: list[Application] = []
        self.written_out = unfolded(claim, list(self._definitions), used, depth, self._applications)
        self.definitions = {self._definitions[each] for each in used}
        self._facts = {
            at: unfolded(fact.claim, [each for each in self._definitions if each in used], set(), depth)
            for at, fact in enumerate(task.facts)
            if at not in self.definitions
        }
        facts = list(self._facts.values())
        variates = with_their_functions(task.random, task.facts, task.sorts)
        random, self.fixed = randomness(self.written_out, facts, task.sorts, variates, task.unread)
        self._random, self._held = random | more_random, held_fixed(self._applications, task.sorts, variates, random)
        self.goal = self.typed(with_dependence_shown(self.written_out, [x for x in task.facts if not x.rank]))
        self._world = cache(lambda seed, is_typical: self._new_world(self.plan, seed, is_typical))

    def unfolded(self, claim: Expr) -> Expr:
        return unfolded(claim, list(self._definitions), set(), self.unfolding.depth)

    def like(self, claim: Expr) -> "Question":
        return Question(claim, self.task, self.unfolding, self.euclidean)

    def typed(self, term: Expr, general: Set[str] = frozenset()) -> Expr:
        term = elaborated(term, self.task.sorts, self._random - general)
        return transformed(term, _as_euclidean) if self.euclidean else term

    @cached_property
    def facts(self) -> dict[int, tuple[Expr, frozenset[str]]]:
        return self._typed_facts(self._facts)

    @cached_property
    def _bound(self) -> set[str]:
        return {str(part.binds) for part in self.goal.subterms() if part.binds} - self.goal.free

    def _typed_facts(self, claims: dict[int, Expr]) -> dict[int, tuple[Expr, frozenset[str]]]:
        found, bound = {}, self._bound
        for at, claim in claims.items():
            fact = self.task.facts[at]
            general = fact.general | (set() if fact.is_on_an_event else _implied_general(fact, bound) - fact.pinned)
            general -= hidden_letters(claim, self.task.facts) if general else set()
            outcomes = set() if fact.is_on_an_event else {OUTCOME}
            with suppress(InputError):
                found[at] = _with_numbers(_with_fractions(self.typed(claim, general))), general | outcomes
        return found

    @cached_property
    def ranges(self) -> list[int]:
        """The places of the facts that only say where one quantity lies."""
        return [
            at
            for at, (claim, _) in self.facts.items()
            if claim.op == "in" or _limited(claim) is not None or _is_a_share(claim)
        ]

    @property
    def numbers(self) -> set[Expr]:
        """The quantities that the paper gives a range."""
        return {term for at in self.ranges if (term := _limited(self.facts[at][0])) is not None}

    @cached_property
    def conditions(self) -> list[Expr]:
        """The usual ranges, less those that the paper's own exclude."""
        stated = [claim for claim, _ in self.facts.values()]
        usual = usual_ranges(self.goal, self.task.sorts, self.task.signless | self._signless)
        # A range of the paper's own that is wider than the usual one is meant to be.
        wider = {node("<", x.args[0], num(1)) for x in stated if x.op in ("<", "<=") and _exceeds_one(x.args[1])}
        wider |= {node("<", *x.args) for x in stated if x.op == "<=" and self.goal.op == "<"}
        usual = [each for each in usual if each not in stated and each not in wider]
        usual = [x for x in usual if x.op == "!=" or key_of(x.args[1]) not in self._signless or x.args[1].op == "var"]
        letters = frozenset[str]().union(*(each.free for each in usual))
        ties = [x for x in stated if x.free and x.free <= letters and _is_plain(x)]
        if all(_limited(x) is not None and x.args[0] in (num(0), num(1)) for x in ties):
            return usual
        meaning = meaning_for(self.task.sorts)
        premises = [*(Premise(0, False, x) for x in ties), *(Premise(UNSTATED, True, x) for x in usual)]
        while premise := denied(premises, meaning):
            premises.remove(premise)
        return [each.claim for each in premises if each.is_used]

    @cached_property
    def _signless(self) -> set[str]:
        found = of_either_sign((claim for claim, _ in self.facts.values()), self.task.random)
        is_a_range = (term := _limited(_with_fractions(self.goal))) is not None  # it would be its own condition
        return found | {key_of(term)} if is_a_range and term is not None else found

    @cached_property
    def positive(self) -> frozenset[str]:
        """By `key_of`: the families that are positive by custom, and that the paper gives no lower end."""
        return usually_positive(self.goal, self.task.sorts, self.task.signless) - self._signless

    @cached_property
    def plan(self) -> Plan:
        plan = Plan(self.task.sorts, dict.fromkeys(self.positive, 0.0), integers=set(self.task.integers))
        for claim in (*(self.facts[at][0] for at in self.ranges), *self.conditions):
            plan.add(claim)
        for claim, _ in self.facts.values():
            plan.add_length(claim)
        plan.survey(self.goal)
        for term in self.goal.subterms():  # a named point may lie in a named set, and a proof then lists that it does
            if term.op in ("sup", "inf") and term.args[1].op in ("var", "every"):
                points = values_for(term.args[0], frozenset([str(term.binds)]), [self.goal]).get(str(term.binds), [])
                plan.members += [node("in", point, term.args[1]) for point in points if is_name(point)]
        return plan

    def worlds(self, count: int = WORLDS, is_typical: bool = False, plan: Plan | None = None) -> Iterator[World]:
        """Those in which the ranges are met and the goal has a value."""
        given = [
            *(claim for at in self.ranges if (claim := self.facts[at][0]).free <= self.goal.free),
            *self.conditions,
        ]
        for seed in range(count):
            world = self._new_world(plan, seed, is_typical) if plan else self._world(seed, is_typical)
            with suppress(NoValue):
                if all(map(world.holds, given)):
                    world.holds(self.goal)
                    yield world

    def _new_world(self, plan: Plan, seed: int, is_typical: bool) -> World:
        world = World(plan, seed, is_typical)
        if seed % 4 == 1 and (letter := _to_be_tuned(self.goal)):
            world.tighten(self.goal, letter)
        return world

    @cached_property
    def samples(self) -> list[World]:
        with suppress(NotFinite):
            return [*self.worlds(), *self.worlds(is_typical=True)]
        return []

    @cached_property
    def fails_somewhere(self) -> bool:
        with suppress(NotFinite):
            return any(not world.holds(self.goal) for kind in (False, True) for world in self.worlds(is_typical=kind))
        return False

    def grounds(self) -> Grounds:
        return Grounds(meaning_for(self.task.sorts), self.facts, {at: self.task.facts[at].guards for at in self.facts})

    @cached_property
    def instances(self) -> list[tuple[int, Expr]]:
        """Of the facts that bear on the goal as it stands, each with its place."""
        found = relevant_instances(self.facts, meaning_for(self.task.sorts), [_with_numbers(self.goal)])
        return [(at, claim) for claim, (at, _) in found.items()]

    def has_stray_symbol(self, usable: Iterable[int]) -> bool:
        """Whether the small side has a symbol that neither the other side nor these facts speak of."""
        spoken_of = index_names(self.goal).union(*(keys_in(self.facts[at][0]) for at in usable))
        left, right = map(keys_in, self.goal.args)
        return bool((left ^ right if self.goal.op in ("==", "same") else left - right) - spoken_of)

    @property
    def may_follow_from_facts(self) -> bool:
        """Not if a symbol of the small side is in no fact, or a world meets all that bears on it and is against it."""
        if self.fails_somewhere and self.has_stray_symbol(self.facts):
            return False
        claims = [claim for at, claim in self.instances if at not in self.ranges]
        if any(part.binds for part in self.goal.subterms()):
            keys = keys_in(self.goal) | {OUTCOME}
            near = [(claim, general) for claim, general in self.facts.values() if keys_in(claim) - general <= keys]
            claims += [
                for_each(part, claim)
                for part in self.goal.outer_subterms()
                if part.binds and len(part.args) == 2 and part.args[1].op == "var"
                for claim, general in near
                if part.binds in general & claim.free
            ]
            claims += [
                claim.subs(dict.fromkeys(general - kept, num(value)))
                for claim, general in near
                if claim.op != "in" and _limited(claim) is None
                for kept in (frozenset[str](), self.goal.free)
                for value in (1, 2, 3)
            ]
        if not self.fails_somewhere:
            return bool(claims)
        against = (world for world in self.samples if not world.holds(self.goal))
        return not any(all(map(world.meets, claims)) for world in against)

    def proof(self, usable: Sequence[int], work: Work) -> Finding | None:
        """With the facts at these places."""
        grounds, goal = self.grounds(), _with_numbers(self.goal)
        search = Tactics(
            grounds,
            Customs(self.conditions, self.positive),
            usable,
            work,
            self.samples[:_FOR_PRUNING] if usable is self.ranges else (),
        )
        try:
            if (theorem := search.prove(goal)) is None:
                return None
            used = grounds.of(search.loans.repaid(theorem), goal)
            laws = sorted(search.loans.names)
            used = self._with_fewer_conditions(used | self._for_a_value(search, grounds), grounds)
        except (CertboundError, z3.Z3Exception):  # the work is spent, or the clock has interrupted z3
            return None
        # Anything follows from sums whose limits cannot all be whole numbers.
        if theorem.assumptions and is_contradictory(sorted(theorem.assumptions, key=lambda x: x.key)):
            return None
        if (stated := _conditions(used)) and leave_no_room([*{*stated, *self.conditions}], grounds.meaning):
            return None
        if (premise := self._denied(used, grounds)) is None:
            return self._finding(used, laws)
        is_stale = premise.rank and premise.place in usable
        return self.proof([at for at in usable if at != premise.place], work) if is_stale else None

    def resting_on(self, places: Iterable[int], conditions: Iterable[Expr]) -> Finding | None:
        """The result of a proof by other means, from the facts at these places as they stand."""
        used = {Ground(Kind.FACT, at, instance=self.facts[at][0]) for at in places}
        used |= {Ground(Kind.CONDITION, each) for each in conditions}
        return None if self._denied(used, self.grounds()) else self._finding(used, [])

    def _denied(self, used: set[Ground], grounds: Grounds) -> Premise | None:
        """A premise of the proof that cannot hold with the others, or that gives way to something else in the paper."""
        facts = self.task.facts
        premises = [Premise(UNSTATED, True, claim) for claim in _conditions(used)]
        premises += [
            Premise(facts[each.about].rank, True, each.instance, each.about)
            for each in used
            if isinstance(each.about, int) and each.instance is not None
        ]
        premises += [premise for use in self._applications for premise in self._premises_of(use)]
        if not premises:
            return None
        premises = [each._replace(claim=at_some_points(each.claim, grounds.domains)) for each in premises]
        premises.sort(key=lambda each: spelling(each.claim))
        claims = [each.claim for each in premises]
        others = self._typed_facts({at: fact.claim for at, fact in enumerate(facts)})
        near = {claim: at for claim, (at, _) in relevant_instances(others, grounds.meaning, claims).items()}
        near |= {claim: at for at, (claim, _) in others.items() if _is_plain(claim) and not facts[at].general}
        near = {claim: at for claim, at in near.items() if not (facts[at].rank and claim.free & self._bound)}
        places = {each.place for each in premises}
        premises += [Premise(facts[at].rank, False, claim, at) for claim, at in near.items() if at not in places]
        signs = [node("<=", num(0), x) for each in premises for x in atoms(each.claim) if is_nonnegative(x)]
        return denied(premises, grounds.meaning, [*map(grounds.meaning.of, dict.fromkeys(signs))])

    def _premises_of(self, use: Application) -> Iterator[Premise]:
        """The equation that was used, and what it asks of the values that it was used at."""
        fact, head, body = self.task.facts[at := self._definitions[use.definition]], *use.definition[:2]
        for claim in (equal(head, body), *(guard for guard in fact.guards if guard.free & use.moved)):
            if not (claim := claim.subs(use.values)).free & use.bound:
                with suppress(InputError):
                    yield Premise(fact.rank, True, _with_numbers(self.typed(claim)), at)

    def _for_a_value(self, search: Search, grounds: Grounds) -> set[Ground]:
        if not (needs := [*needs_for_a_value(self.goal), *needs_of_limits(self.goal)]):
            return set()
        claim = conjunction(needs)
        known = [
            each
            for each in search.known_about(claim, ())
            if each.kind != Kind.CONDITION or each.claim not in needs or _limited(each.claim)
        ]
        if theorem := by_solver(grounds.meaning.of(claim), known, Work(100, 0)):
            return grounds.of(search.loans.repaid(theorem), claim)
        found: set[Ground] = set()
        for need in needs:
            theorem = by_solver(grounds.meaning.of(need), known, Work(100, 0)) or grounds.condition(need).theorem
            found |= grounds.of(search.loans.repaid(theorem), need)
        return found

    def _with_fewer_conditions(self, used: set[Ground], grounds: Grounds) -> set[Ground]:
        """A condition such as 1 - ρ ≠ 0 gives way to the simple ones and the ranges that it follows from."""
        conditions = sorted(_conditions(used), key=spelling)
        compound = [each for each in conditions if each.op in COMPARISONS and _limited(each) is None]
        simple = [each for each in (*conditions, *self.conditions) if _limited(each) is not None]
        for claim in compound:
            known = [grounds.fact(at, {}) for at in self.ranges if self.facts[at][0].free <= claim.free]
            known += [grounds.condition(each) for each in dict.fromkeys(simple) if each.free <= claim.free]
            is_closed = not any(OPENED in name for name in claim.free)
            if is_closed and known and (theorem := by_solver(grounds.meaning.of(claim), known, Work(100, 0))):
                used = used - {Ground(Kind.CONDITION, claim)} | grounds.of(theorem, claim)
        return used

    def _finding(self, used: set[Ground], laws: list[str]) -> Finding:
        facts = sorted({each.about for each in used if isinstance(each.about, int)} | self.definitions)
        assumed = {each.about for each in used if isinstance(each.about, str)}
        assumed |= {_value(each.about) for each in used if each.kind == Kind.VALUE and isinstance(each.about, Expr)}
        conditions = sorted({*map(_condition, strongest(_conditions(used)))})
        stated = [(each.about, each.widened - {OUTCOME}) for each in used if isinstance(each.about, int)]
        moved = {self._definitions[use.definition] for use in self._applications if use.moved}
        widened = sorted(
            {at for at, names in stated if names - self.task.facts[at].general}
            | {at for at in moved if self.task.facts[at].rank or self.task.facts[at].guards}
        )
        conditions += [f"{pretty(name)} is held fixed under E" for name in sorted(self._held)]
        status = Status.CONDITIONAL if conditions else Status.PROVED
        return Finding(
            status, facts=facts, widened=widened, laws=laws, hypotheses=sorted(assumed), conditions=conditions
        )


def _conditions(used: set[Ground]) -> list[Expr]:
    return [each.about for each in used if each.kind == Kind.CONDITION and isinstance(each.about, Expr)]


def _value(term: Expr) -> str:
    return f"{_OPENING.sub('', pretty(term))} has a value"


def _implied_general(fact: Fact, bound: Set[str]) -> frozenset[str]:
    """A range for x_i may be for every i, and one for ℓ(h, z) for every h and z. A proof that needs it says so."""
    claim = fact.claim
    indices = {
        arg.label for part in claim.subterms() if part.op in ("at", "pow") for arg in part.args[1:] if arg.op == "var"
    }
    limited = _limited(claim)
    letters = (
        {arg.label for arg in limited.args[1:] if arg.op == "var" and "_" not in arg.label}
        if limited is not None and limited.label == "()"
        else set()
    )
    return frozenset((indices & (INDEX_LETTERS | bound) | letters) & claim.free)


def _limited(claim: Expr) -> Expr | None:
    ends = [side for side in claim.args if side.op != "num"] if claim.op in ("<", "<=", "!=") else []
    is_simple = len(ends) == 1 and (is_name(ends[0]) or (ends[0].op in ("size", "Abs") and is_name(ends[0].args[0])))
    return ends[0] if is_simple else None


@lru_cache(maxsize=256)
def _to_be_tuned(goal: Expr) -> str | None:
    """The λ of a/λ + bλ ≥ 2√(ab): a number that only the large side has, and has twice."""
    if goal.op not in ("<", "<=") or any(atom.binds for atom in atoms(goal)):
        return None
    counts = Counter(named_parts(goal.args[1]))
    letters = [x.label for x in atoms(goal.args[1]) if x.op == "var" and counts[x] > 1]
    letters = [name for name in letters if name not in goal.args[0].free | COUNTS]
    return letters[0] if len(letters) == 1 else None


def _with_fractions(claim: Expr) -> Expr:
    """The 1/2 of x < 1/2 as one number."""
    if claim.op not in ("<", "<="):
        return claim
    values = [rational_constant(x) if operators(x) <= {"num", "neg", "div"} else None for x in claim.args]
    return claim.with_args(*(x if value is None else num(value) for x, value in zip(claim.args, values, strict=True)))


def _is_plain(claim: Expr) -> bool:
    return claim.op in COMPARISONS and all(atom.op == "var" for atom in atoms(claim))


def _exceeds_one(term: Expr) -> bool:
    return term.op == "num" and term.label > 1


def _is_a_share(claim: Expr) -> bool:
    return shared_out(claim) is not None


def _as_euclidean(term: Expr) -> Expr:
    return node("norm", *term.args, label="2") if term.op == "norm" and not term.label else term


def _with_numbers(claim: Expr) -> Expr:
    """Two arrays are equal if they have the same inner product with any other."""
    return equal(*map(_tested, claim.args)) if claim.op == "same" else claim


def _tested(array: Expr) -> Expr:
    """With totals outside, where the laws find them."""
    return over(array, _tested(array.args[0])) if array.op == "totals" else node("inner", _ANY_ARRAY, array)


def _condition(claim: Expr) -> str:
    if opened := sorted(name for name in claim.free if OPENED in name):
        letters = {name: var(name.partition(OPENED)[0]) for name in opened}
        indices = sorted({pretty(letter) for letter in letters.values()} - {OUTCOME})
        return _condition(claim.subs(letters)) + f" for each {', '.join(indices)}" * bool(indices)
    if claim.op == "all":
        return f"{pretty(claim.args[0].args[1])} for each {pretty(str(claim.binds))}"
    if claim.op == "holds":
        return f"{pretty(claim.args[0].args[0])} is finite"
    if claim.op == "in" and claim.args[1].op == "range" and claim.args[1].args[1] is claim.args[0]:
        return f"{pretty(claim.args[0])} is a whole number, at least {pretty(claim.args[1].args[0])}"
    if claim.op == "in" and claim.args[1].op == "every":
        return f"{pretty(claim.args[0])} is in the range of {pretty(claim.args[1].label)}"
    return pretty(claim)
