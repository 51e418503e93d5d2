"""The record of a proof as sentences: definitions, claims with their reasons, and chains."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from certbound.formula import Relation
from certbound.kernel import Step
from certbound.kernel.steps import Reason
from certbound.latex.writing.page import Page
from certbound.latex.writing.prose import with_symbols
from certbound.latex.writing.tidying import tidied
from certbound.latex.writing.wording import Wording, Words, listed
from certbound.statements import Statement

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CONSEQUENCES = ("Hence", "So", "Therefore", "It follows that")
_LONGEST_ASIDE = 70  # characters of plain text
# How a rule of the kernel reads as a reason. A basic lemma without an entry is routine, and goes without saying.
_RULES = {
    "monotonicity": "monotonicity",
    "summation": "termwise comparison",
    "supremum": "the definition of the supremum",
    "induction": "induction",
    "definition": "definition",
    "last_draw": "the tower rule",
    "last_draw_at_most": "the tower rule",
}


@dataclass(eq=False)
class _Line:
    """A step, or the steps of one chain. It gets a number once a later sentence needs one."""

    steps: list[Step]
    label: str = ""


class _Content(NamedTuple):
    """What a line says on the page: the two ends of an inequality, or else its words."""

    sides: tuple[object, ...]
    manner: str
    conditions: tuple[object, ...]


@dataclass
class _Grounds:
    names: list[Words] = field(default_factory=list)
    asides: list[Words] = field(default_factory=list)
    follows: bool = False  # from the line just before

    def add(self, name: Words) -> None:
        self.names += [name] * (name not in self.names)


class Argument:
    """`cite` gives the words for a theorem or a lemma, and `prefix` starts the label of each numbered formula."""

    def __init__(self, wording: Wording, page: Page, cite: Callable[[Reason], str], prefix: str) -> None:
        self._wording, self._page, self._cite, self._prefix = wording, page, cite, prefix
        self._lines: dict[Step, _Line] = {}
        self._by_content: dict[_Content, _Line] = {}
        self._citations: Counter[Step] = Counter()
        self._previous: _Line | None = None
        self._numbered = self._consequences = 0
        self._case: list[object] = []
        # A sentence is set only at the end, when it is known whether its formula needs a number.
        self._sentences: list[Callable[[], str]] = []

    def text(self, steps: Sequence[Step]) -> str:
        self._citations.update(r.ref for step in _throughout(steps) for r in step.reasons if isinstance(r.ref, Step))
        self._write(steps)
        return self._page.joined(sentence() for sentence in self._sentences)

    def _say(self, *words: str) -> None:
        self._sentences.append(lambda: "".join(words))

    def _write(self, steps: Sequence[Step]) -> None:
        lines: list[_Line] = []
        for step in steps:
            if step.continues and lines:
                lines[-1].steps.append(step)
            elif not (self._is_aside(step) or self._is_routine(step)):
                lines.append(_Line([step]))
        for line, after in zip(lines, [*lines[1:], None], strict=False):
            content, is_single = self._content(line.steps), len(line.steps) == 1
            if is_single and after and len(after.steps) > 1 and content == self._content(after.steps[:1]):
                continue  # the chain starts with it, and takes over its reasons
            if is_single and (before := self._previous) and _is_repeated(before.steps, line.steps[0]):
                self._lines[line.steps[0]] = before
            elif is_single and content in self._by_content:
                self._lines[line.steps[0]] = self._by_content[content]
            elif not (is_single and len(content.sides) == 2 and content.sides[0] is content.sides[1]):
                self._line(line)
                self._lines |= dict.fromkeys(line.steps, line)
                self._by_content[content] = self._previous = line

    def _content(self, steps: Sequence[Step]) -> _Content:
        wording, last = self._wording, steps[-1]
        start, end = (self._claim(step) for step in (steps[0], last))
        manner, conditions = wording.manner(last), tuple(wording.conditions(last))
        match start, end:
            case [Relation() as first], [Relation() as second] if second.op in ("<=", "==") or len(steps) > 1:
                return _Content((first.left, second.right), manner, conditions)
        return _Content((tuple(end),), manner, conditions)

    def _is_routine(self, step: Step) -> bool:
        return self._wording.is_routine(step) and not (step.note or _needs_its_steps(step))

    def _claim(self, step: Step) -> Words:
        return [tidied(part, cancel=True) for part in self._wording.claim(step)]

    def _is_aside(self, step: Step) -> bool:
        """A small fact that one step needs is said with that step."""
        is_bare = step.kind == "have" and not (step.reasons or step.steps or step.note)
        return is_bare and self._citations[step] == 1 and len(str(step.claim)) < _LONGEST_ASIDE

    def _line(self, line: _Line) -> None:
        step, page = line.steps[-1], self._page
        opening = self._opening(step)
        if len(line.steps) > 1:
            self._chain(line, opening)
            return
        claim, has_proof = self._claim(step), _needs_its_steps(step)
        grounds = _Grounds() if has_proof else self._grounds(step)
        if self._introduce(step) and not (grounds.names or grounds.asides or opening):
            opening = ["then "]
        lead = [*opening, self._announcement(step)] if has_proof else self._lead(step, grounds, opening)
        start = page.words(_sentence([*lead, ""]))
        is_large = not self._citations[step] and len(claim) == 1 and not page.fits_inline(claim[0], 0.25)
        # The number belongs to the claim, however wide a formula among its reasons is.
        self._sentences.append(lambda: start + page.words([*claim, ". "], display=is_large, label=line.label))
        if has_proof:
            self._subproof(line)

    def _announcement(self, step: Step) -> str:
        return "we show by induction that " if step.kind == "induct" else "we claim that "

    def _subproof(self, line: _Line) -> None:
        step, known, case = line.steps[0], dict(self._by_content), self._case
        with self._wording.fixing(step) as variables:
            fix = ["fix ", *variables] if variables else []
            if step.kind == "induct":
                words = ["for the induction step, ", *(fix or ["assume the claim for one value"]), ". "]
            else:
                words = ["to see this, ", *fix, ". "] if fix else []
            self._say(self._page.words(_sentence(words)))
            self._previous = None
            self._write(step.steps)
        self._by_content, self._case = known, case
        others = self._grounds(step, beyond=step.steps)
        self._say(self._page.words(_sentence([*self._with(others), "this proves the claim. "])), "\\par\n")

    def _with(self, grounds: _Grounds) -> Words:
        reasons = [*grounds.names, *grounds.asides]
        return ["with ", *listed(reasons), ", "] if reasons else []

    def _opening(self, step: Step) -> Words:
        """Says which case a step belongs to, when that changes."""
        conditions, before = self._wording.conditions(step), self._case
        self._case = conditions
        if conditions == before or not conditions:
            return ["in any case, "] if before and not conditions and step.kind != "case" else []
        return ["if ", *listed([self._wording.formula(each) for each in conditions]), ", then "]

    def _introduce(self, step: Step) -> bool:
        """Says what must be known before a step. Returns whether that ends with a definition."""
        notation = self._wording.new_notation()
        definitions = [each for each in notation if isinstance(each, Relation)]
        remarks = [each for each in notation if isinstance(each, str)]
        for items, lead in ((definitions, "Let "), (remarks, "Here ")):
            self._say(*self._page.where(items, lead), ". " * bool(items))
        self._say(with_symbols(step.note.rstrip(". ") + ". ") if step.note else "")
        return bool(definitions) and not (remarks or step.note or _needs_its_steps(step))

    def _lead(self, step: Step, grounds: _Grounds, opening: Words) -> Words:
        manner = self._wording.manner(step)
        inherited = self._previous is not None and self._wording.manner(self._previous.steps[-1]) == manner
        how: Words = [] if not manner or (inherited and grounds.follows) else [manner, ", "]
        if step.kind == "case":
            return [*opening, "in both cases, ", *how]
        because: Words = ["by ", *listed(grounds.names), ", "] if grounds.names else []
        if grounds.asides:
            because += ["and " * bool(because) + "since ", *listed(grounds.asides), ", "]
        if grounds.follows and not opening:
            self._consequences += 1
            word = _CONSEQUENCES[self._consequences % (2 if because or how else len(_CONSEQUENCES))]
            return [word + (", " if because or how else " "), *because, *how]
        if not (opening or because or how):
            return ["also, " if self._previous else "we have "]
        return [*opening, *because, *how, *["we have "] * bool(grounds.asides)]

    def _grounds(self, step: Step, beyond: Sequence[Step] = (), may_follow: bool = True) -> _Grounds:
        found = _Grounds()
        for reason in _reasons(step, self._lines, self._is_aside):
            ref = reason.ref
            if not isinstance(ref, Step):
                if (name := self._name(reason, step.kind != "link")) and not (beyond and reason.kind == "rule"):
                    found.add(name)
            elif ref in beyond:
                continue
            elif ref not in self._lines:
                found.asides += [self._claim(ref)] * (not self._is_routine(ref))
            elif self._lines[ref] is self._previous and may_follow and not beyond:
                found.follows = True
            else:
                found.add([self._reference(self._lines[ref])])
        return found

    def _name(self, reason: Reason, may_display: bool) -> Words:
        if reason.kind == "hypothesis":
            return [self._wording.hypothesis(reason.ref)]
        if isinstance(reason.ref, Statement):
            return [self._cite(reason)]
        phrase = str(reason.ref)
        phrase = _RULES.get(phrase, "" if phrase.isidentifier() and phrase.islower() else phrase)
        quoted = [self._wording.formula(term) for term in reason.terms]
        if not all(self._page.fits_inline(part) for words in quoted for part in words):
            if phrase != Reason.QUOTATION:
                return []
            is_relation = len(quoted[0]) == 1 and isinstance(quoted[0][0], Relation)
            return [tidied(quoted[0][0])] if may_display and is_relation else ["an elementary fact"]
        terms = [self._page.words(words) for words in quoted]
        return [with_symbols(phrase, terms)] if phrase else []

    def _reference(self, line: _Line) -> str:
        if not line.label:
            self._numbered += 1
            line.label = f"{self._prefix}:{self._numbered}"
        return rf"\eqref{{{line.label}}}"

    def _chain(self, line: _Line, opening: Words) -> None:
        page, links = self._page, []
        for step in line.steps:
            relation, grounds = tidied(self._wording.link(step), cancel=True), self._grounds(step, may_follow=False)
            links.append((relation, page.words(listed([*grounds.names, *grounds.asides]), inline=True)))
        self._introduce(next((step for step in line.steps if step.note), line.steps[0]))
        manners = [manner for step in line.steps if (manner := self._wording.manner(step))]
        lead: Words = [*opening, *(f"{manner}, " for manner in dict.fromkeys(manners))]
        start = page.words(_sentence(lead or ["now" if self._previous else "we have"]))
        if page.fits_reasons(links):
            self._sentences.append(lambda: page.joined([start, page.chain(links, line.label), ". "]))
            return
        used = [
            [f"the {_step_name(place, len(links))} uses {reason}"] for place, (_, reason) in enumerate(links) if reason
        ]
        end = page.words([", where ", *listed(used, ", and "), ". "]) if used else ". "
        bare = [(relation, "") for relation, _ in links]
        self._sentences.append(lambda: page.joined([start, page.chain(bare, line.label), end]))


def _step_name(place: int, count: int) -> str:
    return "last step" if place == count - 1 else f"{_ORDINALS[place]} step" if place < len(_ORDINALS) else "next step"


def _sentence(words: Words) -> Words:
    first = words[0] if words else None
    return [first[:1].upper() + first[1:], *words[1:]] if isinstance(first, str) else words


def _throughout(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield from (step, *_throughout(step.steps))


def _reasons(step: Step, shown: dict[Step, _Line], is_aside: Callable[[Step], bool]) -> Iterator[Reason]:
    """A step that is not displayed hands up its own reasons."""
    for reason in step.reasons:
        ref = reason.ref
        if not isinstance(ref, Step) or ref in shown or (is_aside(ref) and ref not in step.steps):
            yield reason
        else:
            yield from _reasons(ref, shown, lambda _: False)


def _is_repeated(before: Sequence[Step], step: Step) -> bool:
    """Even with other names for its bound variables."""
    is_general = step.statement.kind == "general"
    return is_general and len(before) == 1 and before[0].claim is step.claim and before[0].given == step.given


def _needs_its_steps(step: Step) -> bool:
    """A single use of a theorem is only a reason."""
    return len([each for each in step.steps if each.reasons or each.kind == "link"]) > 1
