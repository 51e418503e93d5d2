"""Attack a function or a formula: compare it, search, shrink what is found, and have it confirmed."""

from dataclasses import replace
from typing import Any

from certbound.errors import InputError
from certbound.falsification.budget import Budget
from certbound.falsification.functions import describe
from certbound.falsification.functions.confirming import Finding
from certbound.falsification.functions.introducing import introduce, rule_out_misreading
from certbound.falsification.functions.reading import Options, read_subject
from certbound.falsification.functions.reference import Comparison
from certbound.falsification.functions.replay import snippet
from certbound.falsification.functions.search import Search
from certbound.falsification.functions.shrink import Shrinker
from certbound.falsification.functions.width import widths
from certbound.falsification.functions.witness import Witness
from certbound.falsification.report import Report


class _Attack:
    def __init__(self, bound: Any, reference: Any, options: Options, budget: Budget, seed: int) -> None:
        self.options, self.budget = options, budget
        self.subject = read_subject(bound, options, budget, seed)
        self.reference = None
        if reference is not None:
            own = replace(options, kind=self.subject.claim.kind, fixed=None, arguments=None)
            self.reference = read_subject(reference, own, budget, seed)
        self.search: Search | None = None
        self.comparison: Comparison | None = None
        self.finding: Finding | None = None
        self.widths: list[dict[str, Any]] = []

    def run(self) -> None:
        subject, budget = self.subject, self.budget
        introduce(subject, self.options)
        search = self.search = Search(subject)
        budget.extend(subject.allowance(7) - budget.seconds)
        if self.reference:
            introduce(self.reference, self.options)
            self.comparison = Comparison(search, self.reference)
            with budget.portion(0.3 * budget.remaining):
                self.comparison.run()
            with budget.portion(0.1 * budget.remaining):
                self.comparison.simplify()
        with budget.portion(0.9 * budget.remaining):
            self.finding = search.find()
        if self.finding is None:
            self.widths = widths(subject)
            with budget.portion(0.5 * budget.remaining):
                self.finding = search.survey()
            with budget.portion(0 if self.finding else 0.8 * budget.remaining):
                search.attempts.measure_again()
        if self.finding:
            rule_out_misreading(subject, self.options)
            shrinker = Shrinker(search, self.finding)
            with budget.portion(min(0.5 * budget.remaining, max(2, budget.seconds / 10))):
                shrinker.run()
            drafts = map(search.attempts.confirmer.completed, reversed(shrinker.drafts))
            self.finding = next(filter(None, drafts), self.finding)


def falsify_function(bound: Any, reference: Any, options: Options, budget: Budget, seed: int) -> Report:
    attack = _Attack(bound, reference, options, budget, seed)
    budget.run(attack.run)
    subject, finding = attack.subject, attack.finding
    if attack.search is None or (reference is not None and attack.comparison is None):
        raise InputError(f"{subject.bound.name} did not return within {budget.seconds:g} s. Give a larger budget.")
    if subject.space.assumptions and attack.search.attempts.out_of_scope > 5 and not attack.search.attempts.count:
        raise InputError(f"No law was found that meets {'; '.join(subject.space.reading)}. Check that one can.")
    if finding is None or finding.refutation is None:
        report = describe.survived(attack.search, attack.widths)
    else:
        witness = Witness.of(finding.refutation, finding, subject.claim.kind)
        report = describe.refuted(subject, witness, snippet(bound, options, subject, witness))
    return describe.compared(report, attack.comparison) if attack.comparison else report
