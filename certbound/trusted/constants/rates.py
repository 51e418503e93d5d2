"""Claims for all large values, and orders of growth. To make a RateJudgement is to check a proof of one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from certbound.trusted.constants.problem import Locus, names_in, unused_name
from certbound.trusted.constants.replay import Link, Plan, Proofs, Replay, chain, defined, plan
from certbound.trusted.constants.sign_at_infinity import Far, Primitive
from certbound.trusted.formulas.connectives import clauses_of
from certbound.trusted.formulas.domain import necessities
from certbound.trusted.formulas.expr import ONE, ZERO, Expr, Relation, mul, oo, var
from certbound.trusted.formulas.propositions import Compound, Group, Proposition, relations_in
from certbound.trusted.inequalities.goals import Session, region
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.question import FALSE, Question
from certbound.trusted.inequalities.ring import Unproved, require
from certbound.trusted.status import Status


@dataclass(frozen=True)
class Growth:
    """`relation`, with its right side times some constant C > 0, or times `every` one."""

    relation: Relation
    every: bool = False

    @property
    def free(self) -> frozenset[str]:
        return self.relation.free

    def subs(self, values: Locus) -> Growth:
        return replace(self, relation=self.relation.subs(values))

    def times(self, constant: Expr) -> Relation:
        return replace(self.relation, right=mul(*(part for part in (constant, self.relation.right) if part is not ONE)))

    def __repr__(self) -> str:
        name = unused_name("C", self.free)
        return f"{self.times(var(name))} for {'every' if self.every else 'some'} {name} > 0"


Claim = Proposition | Growth


def relations_of(*claims: Claim) -> list[Relation]:
    return relations_in(*(claim.relation if isinstance(claim, Growth) else claim for claim in claims))


@dataclass(frozen=True)
class Rate:
    """Does each claim hold wherever the assumptions do, once the `large` variables are all past some start?

    The start, and the constant of a Growth, may depend on the fixed variables and on no others.
    """

    claims: tuple[Claim, ...]
    assumptions: tuple[Relation, ...]
    integers: frozenset[str]
    large: tuple[str, ...]
    uniform: frozenset[str] = frozenset()

    @property
    def names(self) -> frozenset[str]:
        return names_in(*self.assumptions).union(self.large, *(claim.free for claim in self.claims))

    @property
    def fixed(self) -> frozenset[str]:
        """All but the large and the uniform variables, and those that an assumption ties to them."""
        moving = self.uniform.union(self.large)
        return self.names - moving - names_in(*region(()).relevant(moving, self.assumptions))

    @property
    def standing(self) -> tuple[Relation, ...]:
        return tuple(relation for relation in self.assumptions if relation.free <= self.fixed)

    @property
    def far(self) -> str:
        return unused_name("u", self.names | self.integers)

    def along(self, path: Locus, claim: Claim) -> Rate:
        return Rate((claim.subs(path),), (), frozenset([self.far]), (self.far,))

    def objections(self) -> dict[Claim, Status]:
        """The claims that settle this one if they hold along a path."""
        plain = [claim.relation if isinstance(claim, Growth) else claim for claim in self.claims]
        needs = necessities(*(claim.gap for claim in plain if isinstance(claim, Relation)))
        gaps: dict[Claim, Status] = {need.negated(): Status.UNDEFINED for need in needs}
        return {**gaps, **dict.fromkeys(map(_opposite, self.claims), Status.REFUTED)}

    def __str__(self) -> str:
        given = [*map(str, self.assumptions), *(f"{name} an integer" for name in sorted(self.integers & self.names))]
        scope = [f"all large {name}" for name in self.large] + [f"each fixed {name}" for name in sorted(self.fixed)]
        return "; ".join(map(str, self.claims)) + f", for {'; '.join(scope + given) or 'all values'}"


def _opposite(claim: Claim) -> Claim:
    if isinstance(claim, Growth):
        return Growth(claim.relation.negated(), not claim.every)
    return claim.negated() if isinstance(claim, Relation) else Compound("not", (claim,))


@dataclass(frozen=True)
class Argument:
    """Why a claim holds: from `start` on by the `links`, or, with none, by its expansion at infinity."""

    constant: Expr | None = None
    start: Expr = ZERO  # with no links, only from where its sums and integrals are defined
    links: tuple[Link, ...] = ()
    primitives: tuple[Primitive, ...] = ()
    bound: Expr | None = None  # from the start on, it does for the left side of an inequality


def with_bound(claim: Claim, bound: Expr) -> tuple[Relation, Claim]:
    """How the left side must compare with the bound, and the claim about that."""
    relation = claim.relation if isinstance(claim, Growth) else claim
    if not isinstance(relation, Relation) or relation.op[0] not in "<>":
        raise ValueError("only an inequality is bounded")
    step, rest = Relation(relation.left, relation.op[0] + "=", bound), replace(relation, left=bound)
    return step, replace(claim, relation=rest) if isinstance(claim, Growth) else rest


@dataclass(frozen=True, eq=False)
class RateProof:
    status: Status
    point: tuple[tuple[str, Expr], ...]  # a path on which the assumptions hold and the large variables grow
    arguments: tuple[Argument, ...]
    proofs: Proofs
    objection: Claim | None = None  # what holds along the path, if that is against the claim


def allowing(rate: Rate, path: Locus) -> Plan:
    """The assumptions hold on the path, and the large variables grow on it."""
    far = Far(region((), [rate.far]), rate.far)
    require(path.keys() == rate.names and names_in(*path.values()) <= {rate.far}, "that is no path")
    require(not any(path[name].free for name in rate.fixed), "a fixed variable moves")
    require(all(far.limit(path[name]) is oo for name in rate.large), "a large variable does not grow")
    return plan(far.admits(path, rate.assumptions, rate.integers), (), frozenset())


def arguing(rate: Rate, claim: Claim, argument: Argument) -> Iterator[Iterable[Plan]]:
    """The requirements for the claim, each as its alternative plans."""
    constant, start, standing, fixed = argument.constant, argument.start, rate.standing, rate.fixed
    positive: list[Relation] = []
    if isinstance(claim, Growth) and constant is not None:
        if claim.every:
            require(constant.op == "var" and constant.label not in rate.names | rate.integers, "it is not arbitrary")
            standing, fixed = (*standing, constant > 0), fixed | constant.free
        require(constant.free <= fixed, "the constant moves")
        claim, positive = claim.times(constant), [] if constant.op == "num" and constant.label > 0 else [constant > 0]
    require(start.free <= fixed, "the start moves")
    yield [plan([*positive, *defined(start)], standing, rate.integers)]
    given = (*standing, *(var(name) >= start for name in rate.large))
    if argument.bound is not None:
        step, claim = with_bound(claim, argument.bound)
        yield [plan([step], (*given, *rate.assumptions), rate.integers)]
    if argument.links and not isinstance(claim, Growth):
        yield [chain(argument.links, [claim], (*given, *rate.assumptions), rate.integers)]
        return
    require(not argument.links and rate.large and claim.free <= fixed | {rate.large[0]}, "several variables move")
    far = Far(region(standing, rate.integers), rate.large[0], argument.primitives)
    for ways in _eventually(far, claim):
        yield (plan([*far.needs, *needs], standing, rate.integers) for needs in ways)
    totals = (node for relation in relations_of(claim) for node in relation.gap.outer_subterms() if node.binds)
    yield [plan(defined(*totals), given, rate.integers)]


def _eventually(far: Far, claim: Claim) -> Iterator[Iterable[list[Relation]]]:
    """For each part of the claim, alternative conditions under which it holds from some point on."""

    def one_holds(clause: Group) -> Iterator[list[Relation]]:
        for relation in clause:
            with suppress(Unproved):
                yield far.establishes(relation)

    if isinstance(claim, Growth):  # it holds strictly if its large side is positive, and the ratio to that is small
        small, large = claim.relation.ascending
        is_small = far.vanishes if claim.every else far.is_bounded
        require(claim.relation.op[0] in "<>" and is_small(small / large), "the ratio is not shown to be small")
        yield [far.defines(small) + far.establishes(large > 0)]
    else:
        yield from map(one_holds, clauses_of([claim]))


class RateJudgement(Judgement):
    """What `proof` shows of a Rate. Its `point` is a path."""

    question: Rate  # type: ignore[assignment]
    proof: RateProof | None  # type: ignore[assignment]

    @staticmethod
    def _replay(rate: Rate, proof: RateProof) -> tuple[RateProof, str]:  # type: ignore[override]
        require(type(rate) is Rate and type(proof) is RateProof and type(proof.status) is Status, "not a proof")
        Question(tuple(relations_of(*rate.claims)), rate.assumptions)  # refuses what is not a real formula
        replay, path = Replay(proof.proofs), dict(proof.point)
        with Session().in_use():
            if proof.status is Status.VACUOUS:
                rate = replace(rate, claims=(FALSE,), uniform=rate.names)
            else:
                replay.one_of([allowing(rate, path)])
            if proof.objection is None:
                require(proof.status in (Status.PROVED, Status.VACUOUS), "the objection is missing")
            else:
                require(rate.objections().get(proof.objection) is proof.status, "the objection is not one")
                rate = rate.along(path, proof.objection)
            for claim, argument in zip(rate.claims, proof.arguments, strict=True):
                for plans in arguing(rate, claim, argument):
                    replay.one_of(plans)
        return replace(proof, proofs=tuple(replay.used.items())), ""

    @property
    def failed(self) -> tuple[Claim, ...]:  # type: ignore[override]
        return (self.proof.objection,) if self.proof and self.proof.objection is not None else ()
