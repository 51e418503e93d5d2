"""A statement is reduced to questions for the inequality checker, and holds once their proofs are replayed."""

from collections.abc import Iterable
from dataclasses import dataclass

from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.formulas.expr import Expr, Relation
from certbound.trusted.formulas.propositions import Proposition
from certbound.trusted.inequalities.checker import Proof
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.question import Question
from certbound.trusted.inequalities.ring import Unproved, require

Plan = list[Question]  # which together show a statement
Proofs = tuple[tuple[Question, Proof], ...]


def plan(claims: Iterable[Proposition], given: Iterable[Relation], integers: frozenset[str]) -> Plan:
    wanted = tuple(dict.fromkeys(claims))
    return [Question(wanted, tuple(given), integers, needs_example=False)] if wanted else []


def defined(*formulas: Expr) -> list[Relation]:
    """The checker shows that a claim is defined, even one that says nothing else."""
    return [formula.eq(formula) for formula in formulas if formula.op not in ("num", "var")]


class Replay:
    """Replays the proofs that it is offered, and keeps those that it needed."""

    def __init__(self, proofs: Proofs) -> None:
        self._proofs = dict(proofs)
        self.used: dict[Question, Proof] = {}

    def one_of(self, plans: Iterable[Plan]) -> None:
        """Raises Unproved unless every question of some plan is proved."""
        for questions in plans:
            new = [question for question in questions if question not in self.used]
            if self._proofs.keys() >= set(new) and all(judged := [Judgement(one, self._proofs[one]) for one in new]):
                self.used |= {one.question: one.proof for one in judged if one.proof}
                return
        raise Unproved("a part of the statement has no proof")


@dataclass(frozen=True)
class Link:
    """A lemma, used with `values` for its variables. What it is given must be known by then."""

    claims: tuple[Proposition, ...]
    given: tuple[Relation, ...]
    values: tuple[tuple[str, Expr], ...] = ()


def chain(
    links: Iterable[Link], claims: Iterable[Proposition], given: Iterable[Relation], whole: frozenset[str]
) -> Plan:
    """The claims follow from what is given, by the links in turn."""
    known, questions = list[Proposition](given), Plan()
    for link in links:
        values = dict(link.values)
        sides = (side for fact in known if isinstance(fact, Relation) for side in (fact.left, fact.right))
        real = {part for side in sides for part in side.outer_subterms() if not is_infinite(part)}
        require(all(part.left in real for part in defined(*values.values())), "a value may be undefined")
        require(_are_among((relation.subs(values) for relation in link.given), known), "a lemma assumes too much")
        questions += plan(link.claims, link.given, whole.difference(values))
        known += [claim.subs(values) for claim in link.claims]
    require(_are_among(claims, known), "the lemmas do not reach the claim")
    return questions


def _are_among(wanted: Iterable[Proposition], known: Iterable[Proposition]) -> bool:
    """It makes no difference on which side a term is written."""

    def meaning(fact: Proposition) -> object:
        return (fact.gap, fact.op.replace("<", ">")) if isinstance(fact, Relation) else fact

    return set(map(meaning, wanted)) <= set(map(meaning, known))
