"""A step of a marked display: under the stated assumptions alone, it is proved or refuted."""

from collections.abc import Sequence
from dataclasses import replace

from certbound.errors import InputError
from certbound.formula import Expr, Relation, num
from certbound.papers.deciding.explicit import RealFormulas, is_explicit_total
from certbound.papers.deciding.findings import Finding, Task
from certbound.papers.deciding.steps import decide_in_context
from certbound.papers.printing import plain
from certbound.papers.reading.conditions import is_odd_root
from certbound.papers.reading.elaboration import elaborated
from certbound.papers.reading.meaning import meaning_for
from certbound.papers.reading.relations import Version
from certbound.papers.terms import as_relation, at_most, atoms, is_name, key_of, named_parts, operators, proposition
from certbound.prover import CaseSplit, Lemma, Question, Substitution, Verdict
from certbound.prover.hints import check_hints
from certbound.prover.schedule import search
from certbound.prover.search.budget import Budget
from certbound.trusted.formulas.expr import COMPARISONS
from certbound.trusted.status import Status

_HINTS = {"lemma": Lemma, "split": CaseSplit, "substitute": Substitution}
_FAILS = (Status.REFUTED, Status.UNDEFINED)


def decide_marked(task: Task) -> Finding:
    try:
        findings = [_decide_version(version, task) for version in task.versions]
    except InputError as error:
        return Finding(Status.UNREADABLE, f"{str(error).rstrip('.')}.")
    if len({found.status for found in findings}) == 1:
        return findings[0]
    readings = " or that ".join(", ".join(version.choices) for version in task.versions[:2])
    return Finding(Status.UNREADABLE, f"it turns on whether it is meant that {readings}. Use brackets.")


def _decide_version(version: Version, task: Task) -> Finding:
    relation = version.relation
    in_context = replace(task, versions=(version,))
    if relation.op not in COMPARISONS or "Order" in operators(relation.gap):
        return decide_in_context(in_context)
    goal = elaborated(Expr(relation.op, (relation.left, relation.right)), task.sorts)
    given = [elaborated(fact.claim, task.sorts) for fact in task.facts]
    if goal.op in COMPARISONS and _are_unrelated([goal, *(claim for claim in given if claim.op in COMPARISONS)], task):
        return _with_doubts(goal, [claim for claim in given if claim.op in COMPARISONS], task)
    if task.hints and (found := _verdict(goal, [x for x in given if x.op in COMPARISONS], task)).is_proof:
        return found
    return decide_in_context(in_context)


def _parts(term: Expr) -> list[Expr]:
    """The atoms, looking inside the totals that the prover has."""
    inside = (
        _parts(atom.args[0] + atom.args[1].args[0] + atom.args[1].args[1]) if is_explicit_total(atom) else [atom]
        for atom in atoms(term)
    )
    return [part for parts in inside for part in parts]


def _are_unrelated(claims: Sequence[Expr], task: Task) -> bool:
    """Whether the atoms can take any values, each on its own. E[X] and E[X^2] cannot, nor ‖u‖ and ‖u + v‖."""
    parts = list(dict.fromkeys(part for claim in claims for part in _parts(claim)))
    compound = [part for part in parts if not is_name(part) and part.op != "opaque"]
    if any(part.op not in ("norm", "total", "size") or not is_name(part.args[0]) for part in compound):
        return False
    if any(part.op == "total" and part.args[1].op != "law" for part in compound):
        return False
    inside = [key_of(part.args[0]) if part.op == "total" else part.args[0] for part in compound]
    outside = {key_of(name) for part in parts if part not in compound for name in named_parts(part)}
    meaning = meaning_for(task.sorts)
    is_distinct = len({meaning.key(part) for part in parts if part not in compound}) == len(parts) - len(compound)
    return is_distinct and len(set(inside)) == len(inside) and outside.isdisjoint(inside)


def _with_doubts(goal: Expr, given: list[Expr], task: Task) -> Finding:
    found, doubt = _verdict(goal, given, task), task.doubt
    if found.status == Status.PROVED:
        return found
    if found.status == Status.UNDEFINED and any(map(is_odd_root, goal.subterms())):
        doubt = "certbound takes no odd roots of negative numbers. Assume that the radicand is not negative"
    if iterates := [part for part in _parts(goal) if part.op == "at" and part.label == "^"]:
        doubt = doubt or f"{plain(iterates[0])} is read as an iterate, which may depend on the others"
    perhaps = [elaborated(proposition(each), task.sorts) for each in task.perhaps if each.op in COMPARISONS]
    if perhaps and found.status != Status.VACUOUS:
        # A verdict must not turn on a convention, such as whether 0 is a natural number.
        narrower = _verdict(goal, given + perhaps, task)
        only_drops_zero = all(each.op == "<" and at_most(*each.args) in given for each in perhaps)
        if narrower.status in _FAILS or (found.status == Status.UNDEFINED and only_drops_zero):
            found = replace(narrower, laws=[plain(each) for each in task.perhaps])
        else:
            doubt = f"it turns on whether {'; '.join(map(plain, task.perhaps))} is meant. Say so in the directive"
    if doubt and found.status not in (Status.PROVED, Status.UNKNOWN):
        return Finding(Status.UNREADABLE, f"it does not hold as read, but {doubt}.", found.facts)
    return found


def _verdict(goal: Expr, given: list[Expr], task: Task) -> Finding:
    formulas = RealFormulas()
    signs = [at_most(num(0), part) for claim in (goal, *given) for part in _parts(claim) if part.op in ("norm", "size")]
    assumptions = tuple(dict.fromkeys(_as_written(formulas.relation(claim)) for claim in (*given, *signs)))
    question = Question((formulas.relation(goal),), assumptions, task.integers)
    hints = [
        _HINTS[kind](as_relation(formulas.of(elaborated(Expr(x.op, (x.left, x.right)), task.sorts))))
        for kind, x in task.hints
    ]
    check_hints(hints, question.names)
    found = search(question, Budget(task.work), hints)
    verdict = Verdict(question, found.proof, found.note, found.stuck)
    witness = {name: str(value) for name, value in sorted(verdict.point.items())} if verdict.status in _FAILS else {}
    return Finding(verdict.status, verdict.reason, list(range(len(task.facts))), witness=witness)


def _as_written(relation: Relation) -> Relation:
    """With the variable first, as in x > 0."""
    if relation.left.free or relation.op not in ("<", "<="):
        return relation
    return Relation(relation.right, relation.op.replace("<", ">"), relation.left)
