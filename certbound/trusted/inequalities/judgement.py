"""The one place where a claim gets a status. To make a Judgement is to check a proof."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import NoReturn

from certbound.trusted.formulas.balls import Undefined, holds, precision
from certbound.trusted.formulas.expr import Expr, Relation
from certbound.trusted.formulas.propositions import Group
from certbound.trusted.inequalities.checker import Checker, Proof
from certbound.trusted.inequalities.goals import region
from certbound.trusted.inequalities.question import FALSE, Question, one_holds
from certbound.trusted.inequalities.ring import require
from certbound.trusted.inequalities.witness import Point, truth
from certbound.trusted.status import Status

BITS = 192


def _check_claims(question: Question, proof: Proof, checker: Checker) -> None:
    require(not question.needs_example or question.admits(dict(proof.point)), "the example misses the assumptions")
    parts = [(case, clause) for case in question.cases for clause in question.clauses]
    require(len(proof.relations) == len(parts), "the proof is of a claim with other parts")
    offered = {inference.goal for inference in proof.inferences}
    for (case, clause), chosen in zip(parts, proof.relations, strict=True):
        require(chosen and set(chosen) <= set(clause), "the proof is of another claim")
        where, first = question.region(case), chosen[0]
        is_constant = len(chosen) == 1 and not first.free and where.goal(first).sequent not in offered
        if not (is_constant and holds(first)):
            checker.check(one_holds(where, chosen), proof.inferences)


def _fault(relation: Relation, point: Point, proof: Proof, checker: Checker) -> Undefined | None:
    """Why the relation has no value at the point, or None if it is false there. Raises Unproved otherwise."""
    try:
        answer = truth(relation, point)
    except Undefined as error:
        return error
    require(not answer, f"{relation} holds at the point")
    if answer is None:  # balls cannot show that a sum or an integral equals its bound
        checker.check(region(()).establishes(relation.subs(point).negated()), proof.inferences)
    return None


def _check_failure(question: Question, proof: Proof, checker: Checker) -> str:
    """What has no value at the point, if anything."""
    point, [clause] = dict(proof.point), proof.relations
    require(question.admits(point), "the point misses the assumptions")
    require(clause in question.clauses, "the point is against another claim")
    faults = [fault for relation in clause if (fault := _fault(relation, point, proof, checker))]
    require(proof.status == (Status.UNDEFINED if faults else Status.REFUTED), "the claim fails in another way")
    return str(faults[0]) if faults else ""


def _replay(question: Question, proof: Proof) -> tuple[Proof, str]:
    """The proof without the parts that were not checked, and what it shows to have no value. Raises if it is wrong."""
    require(type(question) is Question and type(proof) is Proof and type(proof.status) is Status, "not a proof")
    checker, undefined = Checker(proof.signs), ""
    with precision(BITS), checker.in_use():
        if proof.status is Status.PROVED:
            _check_claims(question, proof, checker)
        elif proof.status is Status.VACUOUS:
            require(question.needs_example, "an entailment is never vacuous")
            checker.check([question.region(case).goal(FALSE) for case in question.cases], proof.inferences)
        else:
            undefined = _check_failure(question, proof, checker)
    has_point = question.needs_example if proof.status is Status.PROVED else proof.status is not Status.VACUOUS
    inferences, signs = tuple(checker.inferences_used), tuple(checker.signs_used)
    return replace(proof, inferences=inferences, signs=signs, point=proof.point if has_point else ()), undefined


class Judgement:
    """What `proof` shows of `question`. With no proof or a wrong one, that is "unknown". True only if "proved"."""

    question: Question
    proof: Proof | None  # None unless it was accepted
    remark: str  # why the proof was rejected, or which term has no value
    _replay = staticmethod(_replay)

    def __init__(self, question: Question, proof: Proof | None) -> None:
        try:
            accepted, remark = (None, "") if proof is None else self._replay(question, proof)
        except Exception as error:  # a proof is anyone's data, and may break a rule in any way
            accepted, remark = None, str(error) or type(error).__name__
        vars(self).update(question=question, proof=accepted, remark=remark)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a judgement is immutable")

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.question, self.proof)

    @property
    def status(self) -> Status:
        return Status.UNKNOWN if self.proof is None else self.proof.status

    @property
    def point(self) -> Mapping[str, Expr]:
        """Where the claim fails; for a claim that is proved, where the assumptions hold."""
        return MappingProxyType({} if self.proof is None else dict(self.proof.point))

    @property
    def failed(self) -> Group:
        """For a claim that fails at the point: relations of which one should hold there, and none does."""
        return self.proof.relations[0] if self.proof and self.status in (Status.REFUTED, Status.UNDEFINED) else ()

    def __bool__(self) -> bool:
        return self.status is Status.PROVED
