"""Check the displayed steps of a LaTeX or Markdown paper where they stand."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from certbound import workers
from certbound.errors import InputError
from certbound.formula import Expr, Relation, parse
from certbound.papers.cache import Cache
from certbound.papers.deciding.findings import Finding, Task
from certbound.papers.printing import plain, pretty
from certbound.papers.proved import Proved
from certbound.papers.reading.claims import read_paper
from certbound.papers.reading.context import EUCLIDEAN, Fact, Standing
from certbound.papers.reading.document import SUFFIXES
from certbound.papers.reading.elaboration import elaborated
from certbound.papers.reading.relations import Claim
from certbound.papers.reading.sorts import Sorts
from certbound.papers.results import FLAGS, SETTLED, PaperCheck, StepResult, Use
from certbound.papers.running import decide_all, get_ready
from certbound.papers.terms import proposition
from certbound.trusted.formulas.expr import COMPARISONS
from certbound.trusted.status import Status

_DEFAULT_SECONDS, _STEPS_A_SECOND = 10, 1_000
_SHARE_IF_UNMARKED = 0.15  # a paper has hundreds of steps, and most cannot be proved
_MOST_ROUNDS = 4
_ONLY_READ = " The lines cited say so, but not as a proved step or a plain assumption that is still in force."


def check_paper(
    path: str | os.PathLike[str], timeout: float = _DEFAULT_SECONDS, *, every_display: bool = False, cache: bool = True
) -> PaperCheck:
    """One result for each relation in each display: in every one, or, if the paper marks some, in those.

    `timeout` is the work for each relation, in seconds of a typical machine; load does not change a result. With
    `cache`, a step is decided again only if it, or something that it may use, has changed since the last run.
    """
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} is not a proof script (.py) or a paper ({', '.join(SUFFIXES)}). Give one of those.")
    work = _STEPS_A_SECOND * workers.check_timeout(timeout)
    get_ready()
    claims, unchecked = read_paper(Path(path), every_display)
    claims, findings = _settled(claims, work, Cache(Path(path) if cache else None), str(path))
    proved, results = Proved(), []
    for claim, finding in zip(claims, findings, strict=True):
        results.append(_result(claim, finding, proved))
        if results[-1].status == Status.PROVED and finding is not None:
            proved.add(claim, _used(claim, finding))
        elif results[-1].status == Status.ACCEPTED:
            proved.add(claim, claim.setting.facts)
    return PaperCheck(tuple(results), unchecked, str(path))


def task_for(claim: Claim, work: float = _DEFAULT_SECONDS * _STEPS_A_SECOND) -> Task | None:
    if claim.relation is None or claim.is_definition:
        return None
    setting = claim.setting
    task = Task(claim.versions, setting.facts, setting.sorts, work, setting.random, setting.integers)
    task = replace(
        task,
        is_euclidean=setting.euclidean is not None,
        has_other_norm=setting.has_other_norm,
        signless=setting.signless,
        doubt=claim.doubt,
        is_cited=claim.is_cited,
        unread=setting.unread,
        properties=setting.properties,
        asymptotics=setting.asymptotics,
    )
    if claim.is_marked:
        return replace(task, is_marked=True, perhaps=tuple(claim.given.perhaps), hints=claim.hints)
    return replace(task, work=_SHARE_IF_UNMARKED * work)


def _settled(claims: list[Claim], work: float, cache: Cache, label: str) -> tuple[list[Claim], list[Finding | None]]:
    """A step that turned on a flagged one is decided again without it."""
    is_complete = False
    try:
        findings = decide_all([task_for(claim, work) for claim in claims], cache, label)
        for _ in range(_MOST_ROUNDS):
            flagged = [x for x, found in zip(claims, findings, strict=True) if found and found.status in FLAGS]
            again = [at for at, found in enumerate(findings) if found and _turns_on(claims[at], found, flagged)]
            for at in again:
                facts = tuple(x for x in claims[at].setting.facts if not _is_flagged(x, flagged))
                claims[at] = replace(claims[at], setting=replace(claims[at].setting, facts=facts))
            for at, found in zip(
                again, decide_all([task_for(claims[at], work) for at in again], cache, label), strict=True
            ):
                findings[at] = found
        is_complete = True
    finally:
        cache.save(is_complete)
    return claims, findings


def _turns_on(claim: Claim, finding: Finding, flagged: list[Claim]) -> bool:
    return any(_is_flagged(claim.setting.facts[at], flagged) for at in finding.facts)


def _is_flagged(fact: Fact, flagged: list[Claim]) -> bool:
    """A flagged step gives two facts, both with its right side: itself, and its chain so far."""
    return any(
        x.place == fact.place
        and x.fact
        and x.relation is not None
        and (x.fact.claim is fact.claim or (not x.is_marked and x.relation.right in fact.claim.subterms()))
        for x in flagged
    )


def _result(claim: Claim, finding: Finding | None, proved: Proved) -> StepResult:
    result = StepResult(
        claim.place, Status.UNREADABLE, f"{claim.doubt}.", is_marked=claim.is_marked, display=claim.display
    )
    if claim.relation is not None:
        notes = [note.text for note in claim.versions[0].notes if not note.doubtful]
        read_as = plain(claim.relation.map(lambda side: _typed(side, claim.setting.sorts)))
        result = replace(result, read_as=read_as, conventions=(*notes, *claim.versions[0].choices))
    if claim.is_definition:
        result = replace(result, status=Status.DEFINITION, reason="It claims nothing.")
    elif finding is not None:
        result = _with_finding(result, claim, finding, proved)
    if claim.accepted and result.status not in SETTLED:
        return replace(
            result, status=Status.ACCEPTED, reason=f"{claim.accepted} (it was {result.status})", suggestion=None
        )
    return result


def _used(claim: Claim, finding: Finding) -> list[Fact]:
    setting = claim.setting
    if claim.is_marked or finding.status == Status.OPEN:
        return list(setting.facts) if claim.is_marked else []
    norms = [replace(EUCLIDEAN, place=setting.euclidean)] if finding.is_euclidean and setting.euclidean else []
    whole = [setting.whole[name] for name in finding.integers if name in setting.whole]
    return [*(setting.facts[at] for at in finding.facts), *norms, *whole, *(setting.tacit if finding.is_proof else ())]


def _with_finding(result: StepResult, claim: Claim, finding: Finding, proved: Proved) -> StepResult:
    widened = {claim.setting.facts[at] for at in finding.widened}
    used = [] if claim.is_marked else _used(claim, finding)
    uses = sorted({_use(fact, fact in widened, claim, proved) for fact in used})
    unsure = [use.said_from(claim.place) for use in uses if finding.is_proof and not use.is_given]
    status, reason, conditions = finding.status, finding.reason, (*finding.conditions, *unsure)
    wordings = [] if claim.relation is None else _wordings(claim.relation, claim.setting.sorts)
    if finding.is_proof and (source := _repeated(claim, used, proved)):
        reason = f"It repeats {source.place}, which is not proved."
        return replace(result, status=Status.OPEN, reason=reason, needs=wordings[0])
    if conditions:
        status, reason = Status.CONDITIONAL, f"It holds if {'; '.join(conditions)}." + _ONLY_READ * bool(unsure)
    elif finding.needs in wordings:
        reason = "It needs a fact from elsewhere."
    elif finding.is_proof and (steps := [fact.place for fact in used if proved.holds(fact, claim)]):
        reason = f"It follows from what was proved at {', '.join(dict.fromkeys(map(str, steps)))}."
    stated = _assumptions(claim) if claim.is_marked else [use.said_from(claim.place) for use in uses]
    derived = [law for law in finding.laws if law not in finding.hypotheses]
    return replace(
        result,
        status=status,
        reason=reason or "The claim is true wherever its terms have values.",
        rests_on=(*stated, *derived, *(f"{each} (assumed)" for each in finding.hypotheses)),
        witness={
            name: _number(value) if status != Status.SUSPECT else value for name, value in finding.witness.items()
        },
        conditions=conditions,
        needs=finding.needs or None,
        suggestion=finding.suggestion or None,
        uses=tuple(uses),
    )


def _repeated(claim: Claim, used: list[Fact], proved: Proved) -> Fact | None:
    """An earlier claim that is the step itself. To restate a formula for a name, or a chain's ends, is a step."""
    if claim.relation is None or claim.relation.op not in COMPARISONS:
        return None
    step = proposition(claim.relation)
    forms = (step, step.with_args(*step.args[::-1])) if step.op == "==" else (step,)
    claims = (x for x in used if x.standing == Standing.CLAIMED and x.rank and not (x.links or proved.holds(x, claim)))
    return next(
        (fact for fact in claims if fact.claim in forms and not (fact.defines and fact.claim.args[1].free)), None
    )


def _use(fact: Fact, is_widened: bool, claim: Claim, proved: Proved) -> Use:
    text = pretty(_typed(fact.claim, claim.setting.sorts)) + " on its event" * fact.is_on_an_event
    if is_widened:
        is_given = fact.throughout.content in claim.setting.certain or (fact.defines and proved.holds(fact, claim))
        limits = " and ".join(map(pretty, fact.guards))
        return Use(
            fact.place, f"{text}, and {limits} wherever it is used" if limits else f"{text} throughout", is_given
        )
    return Use(fact.place, text, fact.content in claim.setting.certain or proved.holds(fact, claim))


def _wordings(relation: Relation, sorts: Sorts) -> list[str]:
    typed = relation.map(lambda side: _typed(side, sorts))
    return [pretty(typed), pretty(proposition(typed))]


def _typed(term: Expr, sorts: Sorts) -> Expr:
    """With iterates and transposes told from powers."""
    with suppress(InputError):
        return elaborated(term, sorts)
    return term


def _assumptions(claim: Claim) -> Sequence[str]:
    integers = [f"{name} is an integer" for name in sorted(claim.given.integers)]
    return [*dict.fromkeys(map(plain, claim.given.sure)), *integers]


def _number(text: str) -> object:
    """A Fraction, or a SymPy number where the value has to be irrational."""
    with suppress(ValueError):
        return Fraction(text)
    from certbound.formula.symbolic import to_sympy

    return to_sympy(parse(text))
