"""What is certain to be assumed where a step stands. A proof that uses any other fact is conditional on it.

The rest of the reader guesses which formulas may help. Only this file makes one an assumption, and only if `grammar`
understands its whole sentence. It stays one as follows:

- A supposition lasts while every sentence is understood, up to the next item, environment, heading or case.
- A definition, a hypothesis at the head of a theorem and what holds "throughout" last to the end of their
  environment or section. A theorem hands them to an untitled proof that follows it directly.
- The range that a parameter is introduced with, as in "let η > 0", is a part of what the letter means. It outlasts
  other prose, up to the end of its environment, a heading or a word such as "negative".
- Each ends where one of its letters is bound again, or stands alone in a sentence that is not understood. All but
  definitions end at words such as "conversely" or "induction", and definitions at words such as "replace".
- Words around a display that are not understood may bind its letters anew, so there only definitions, the ranges of
  parameters and a "for x > 0" just before the display are given.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from certbound.formula import Expr, num, var
from certbound.papers.reading.context import EUCLIDEAN, Content, Fact, is_theorem
from certbound.papers.reading.document import Display, Environment, Heading, Inline, Label
from certbound.papers.reading.grammar import Mood, Phrase, Understood, conditions_in, is_unrestricted, understand
from certbound.papers.reading.inline import ASSIGNMENTS, Mention, letters_in, subjects_in
from certbound.papers.reading.prose import Sentence
from certbound.papers.reading.relations import ORDERS, Claim
from certbound.papers.terms import COUNTS, INDEX_LETTERS, is_name, symbol_of
from certbound.trusted.formulas.expr import COMPARISONS

_SUPPOSING = (Mood.DEFINE, Mood.LET, Mood.SUPPOSE, Mood.WHERE)
_RESTRICTING = (Mood.IF, Mood.EACH)
_ONLY_LAYOUT = {"document", "subequations", "center", "small", "footnotesize", "sloppypar"}
_HYPOTHESES = ("Let", "Suppose", "Assume", "Fix", "Consider")

_RUNNING = frozenset({*"abfghstuvwxyzUVWXYZ", "theta"})  # cases are told apart by these, so they are no parameters


class _Hold(NamedTuple):
    letters: frozenset[str]  # it ends if one of them takes another meaning
    depth: int  # the number of environments around it; -1 if it outlasts sections
    is_lasting: bool
    is_definition: bool
    is_range: bool  # of a parameter


@dataclass
class _Reading:
    """Of the sentence at hand."""

    understood: Understood | None = None
    local: dict[int, set[Content]] = field(default_factory=dict)  # what it supposes for each display, by `id`
    suppositions: dict[int, Mood] = field(default_factory=dict)  # the displays that it supposes or defines
    general: frozenset[str] = frozenset()  # "for all x"
    keeps_ranges: bool = True
    generalises: bool = False  # in words, so that any letter may be free in it
    may_define: bool = False  # it is not understood, but nothing in it confines a := that it displays


class Certainty:
    def __init__(self) -> None:
        self._held: dict[Content, _Hold] = {}
        self._open: list[str] = []  # environments
        self._for_the_proof: dict[Content, _Hold] = {}
        self._is_at_head = False  # of a theorem: it has claimed nothing yet
        self._has_claimed = False  # since the last supposition
        self._mentioned: set[str] = set()
        self._in_section: set[str] = set()  # the letters that it has mentioned
        self._fixed: set[str] = set()  # "let x", in this section
        self._now = _Reading()

    def read(self, sentence: Sentence, mentions: Mapping[int, Mention]) -> None:
        """Before the displays of the sentence are."""
        first = next((x for x in sentence.items if not isinstance(x, str) or x.strip()), None)
        if isinstance(first, Heading):
            self._heading(first.level)
        elif isinstance(first, Environment):
            self._environment(first)
        else:
            understood = None if sentence.is_cut else understand(sentence, _spelling(mentions))
            self._now = _Reading(understood, keeps_ranges=not sentence.may_leave_a_range or understood is not None)
            if understood is None:
                self._pass_over(sentence, mentions)
            elif understood.phrases:
                self._follow(understood, mentions, introduces=not sentence.may_begin_a_case)
            else:
                return
            self._for_the_proof = {}
            self._mention(each.letters for each in mentions.values())

    @property
    def held(self) -> Collection[Content]:
        return self._held.keys()

    def at(self, claim: Claim, own: Iterable[Fact]) -> frozenset[Content]:
        """`own` are the conditions that the display itself states."""
        is_plain = self._now.understood is not None and not (claim.is_qualified or claim.has_remark)
        keeps_ranges = self._now.keeps_ranges and not (claim.is_qualified or (claim.has_remark and claim.doubt))
        held = (
            content
            for content, hold in self._held.items()
            if (is_plain or hold.is_definition or (hold.is_range and keeps_ranges))
            and not (self._now.generalises or hold.letters & claim.general)
        )
        local = (x for x in self._now.local.get(id(claim.display), ()) if not x.claim.free & claim.general)
        return frozenset([*held, *local, *(fact.content for fact in own)])

    def add_display(self, display: Display, claims: Sequence[Claim]) -> None:
        mood = self._now.suppositions.get(id(display))
        if self._now.may_define and len(claims) == 1 and claims[0].is_named:
            mood = Mood.DEFINE
        if not claims or any(claim.relation is None for claim in claims):
            self._end_suppositions()
        is_drawn = any(x.relation is None or x.relation.op not in (*COMPARISONS, *ORDERS) for x in claims)
        self._rebind(subjects_in(display) if is_drawn else ())
        if ASSIGNMENTS.intersection(token.text for token in display.tokens):
            self._rebind(letters_in(display))
        for claim in claims:
            may_define = claim.is_definition or (claim.is_first and (mood is not None or self._now.understood is None))
            if may_define and claim.relation is not None and claim.relation.op == "==":
                self._rebind(_name_of(claim.relation.left))
        for claim in claims if mood is not None else ():
            is_plain = len(claim.versions) == 1 and not (claim.is_qualified or claim.has_remark or claim.is_marked)
            is_plain &= not (claim.given.sure or claim.given.perhaps)
            fact = claim.fact
            if mood and fact and claim.is_first and is_plain and fact.general <= self._now.general | claim.general:
                self._hold(fact, mood, claim.is_named)
        self._mention(claim.relation.free for claim in claims if claim.relation is not None)

    def _mention(self, letters: Iterable[frozenset[str]]) -> None:
        self._in_section.update(*letters)
        self._mentioned |= self._in_section

    def _pass_over(self, sentence: Sentence, mentions: Mapping[int, Mention]) -> None:
        """It may have said anything of the letters that it names, and may have ended any case."""
        self._end_suppositions(but_ranges=self._now.keeps_ranges)
        named = frozenset().union(*(each.letters for each in mentions.values()))
        self._keep(x for x, hold in self._held.items() if hold.is_lasting or not hold.letters & named)
        if sentence.may_lift_a_hypothesis:
            self._keep(content for content, hold in self._held.items() if hold.is_definition)
        if sentence.may_redefine:
            self._keep(content for content, hold in self._held.items() if not hold.is_definition)
        self._now.may_define = not sentence.is_cut and is_unrestricted(sentence)
        for *formulas, display in conditions_in(sentence, _spelling(mentions)) if self._now.keeps_ranges else ():
            ranges = [mentions[id(formula)] for formula in formulas if isinstance(formula, Inline)]
            others = [each.letters for each in mentions.values() if each.letter != "N" and each not in ranges]
            facts = (fact for each in ranges if each.letter == "B" for fact in each.facts)
            self._now.local[id(display)] = {x.content for x in facts if all(map(x.claim.free.isdisjoint, others))}
        self._now.generalises = sentence.may_generalise
        self._rebind(frozenset().union(*(each.subjects for each in mentions.values())))
        words = sentence.words.split()
        may_claim = any(isinstance(item, Display) for item in sentence.items) or "then" in words
        self._is_at_head &= bool(words) and words[0] in _HYPOTHESES and not may_claim
        cites = any(isinstance(x, Label) and x.is_reference for x in sentence.items) or any(map(str.isdigit, words))
        if cites and self._open[-1:] == ["proof"]:  # it may be the "of Theorem 2" of a proof that was put off
            self._keep(content for content in self._held if content not in self._for_the_proof)

    def _follow(self, understood: Understood, mentions: Mapping[int, Mention], introduces: bool) -> None:
        """`introduces` unless it may be opening a case."""
        phrases, now = understood.phrases, self._now
        stated = [(phrase, mentions[id(x)]) for phrase in phrases for x in phrase.formulas if isinstance(x, Inline)]
        now.general = frozenset().union(*(each.subjects for phrase, each in stated if phrase.mood == Mood.EVERY))
        self._fixed.update(*(x.subjects for phrase, x in stated if phrase.mood in _SUPPOSING and x.letter != "E"))
        for phrase in phrases:
            self._begin(phrase, [each for of, each in stated if of is phrase])
        general = (now.general & INDEX_LETTERS) - self._fixed  # "for all x" may be for those in a range
        # A condition may be a part of what is supposed, as in "suppose that y < 1 if x > 0".
        is_restricted = any(phrase.mood in _RESTRICTING for phrase in phrases)
        for at, phrase in enumerate(phrases):
            facts = [(fact, each) for of, each in stated if of is phrase for fact in each.facts]
            if phrase.mood in _SUPPOSING and not is_restricted:
                now.suppositions |= {id(x): phrase.mood for x in phrase.formulas if isinstance(x, Display)}
                for fact, mention in facts:
                    self._hold(fact, phrase.mood, mention.is_named, introduces)
                    if (indices := fact.throughout.general) and not fact.defines and indices <= general:
                        self._hold(fact.throughout, phrase.mood, mention.is_named, introduces)
            if phrase.mood == Mood.NORMS:
                self._hold(EUCLIDEAN, Mood.DEFINE, is_named=True)
            elif phrase.mood != Mood.CLAIM:
                for display in _covered(phrases, at):
                    now.local.setdefault(id(display), set()).update(
                        x.content for x, _ in facts if not (x.defines and _may_be_claimed(x, phrase.mood))
                    )
        if any(phrase.mood == Mood.CLAIM for phrase in phrases):
            self._is_at_head, self._has_claimed = False, True

    def _begin(self, phrase: Phrase, mentions: list[Mention]) -> None:
        """A new case ends the last, and a letter that is introduced again is a new one."""
        subjects = frozenset().union(*(each.subjects for each in mentions))
        letters = frozenset().union(*(each.letters for each in mentions))
        supposed = frozenset().union(*(hold.letters for hold in self._held.values() if not hold.is_lasting))
        if self._has_claimed and (phrase.mood == Mood.SUPPOSE or (phrase.mood != Mood.CLAIM and letters & supposed)):
            self._end_suppositions(but_ranges=True)
            self._keep(x for x, hold in self._held.items() if hold.is_lasting or not hold.letters & subjects)
        if phrase.mood in (Mood.SUPPOSE, Mood.IF):
            self._rebind(frozenset().union(*(each.subjects for each in mentions if each.letter == "E")))
        elif phrase.mood != Mood.CLAIM:
            self._rebind(subjects)
        self._has_claimed &= phrase.mood not in (Mood.SUPPOSE, Mood.LET)

    def _hold(self, fact: Fact, mood: Mood, is_named: bool, introduces: bool = False) -> None:
        """`is_named` if its sign is := or the like."""
        extent, parameters = self._now.understood.extent if self._now.understood else "", fact.content.parameters
        name = _name_of(fact.claim.args[0]) if fact.defines else frozenset()
        is_new = bool(name) and not name & self._mentioned and bool(fact.claim.args[1].free) and mood != Mood.SUPPOSE
        is_definition = is_new or (bool(name) and (is_named or mood == Mood.DEFINE)) or fact is EUCLIDEAN
        if mood == Mood.WHERE and not is_definition:
            return  # "where x ≥ 1" may also be a claim
        is_general = is_definition or (mood == Mood.LET and fact.claim.args[0].label != "()")
        if parameters and (not is_general or parameters & (self._bounded() | self._fixed)):
            return  # f(x) = x may be said of one x, or only of those in a range
        depth = len(self._open) - (is_definition and bool(self._open) and self._open[-1].startswith("def"))
        depth = -1 if extent == "paper" and not self._open else depth
        is_lasting = is_definition or self._is_at_head or bool(extent)
        letters = fact.claim.free - fact.general - parameters
        is_no_case = not letters & self._in_section or (letters <= COUNTS and fact.claim.args[0] is num(1))
        is_range = _confines_a_parameter(fact) and (is_lasting or (introduces and is_no_case))
        self._held[fact.content] = _Hold(letters, depth, is_lasting, is_definition, is_range)

    def _bounded(self) -> frozenset[str]:
        """The letters that a supposition in force confines."""
        return frozenset().union(*(hold.letters for x, hold in self._held.items() if not x.defines))

    def _keep(self, contents: Iterable[Content]) -> None:
        self._held = {content: self._held[content] for content in contents}

    def _rebind(self, letters: Iterable[str]) -> None:
        if letters := frozenset(letters):
            self._keep(content for content, hold in self._held.items() if not hold.letters & letters)

    def _end_suppositions(self, but_ranges: bool = False) -> None:
        self._keep(x for x, hold in self._held.items() if hold.is_lasting or (but_ranges and hold.is_range))

    def _heading(self, level: int) -> None:
        self._end_suppositions()
        self._keep(x for x, hold in self._held.items() if hold.depth < 0 or (hold.depth == 0 and level > 1))
        self._open, self._for_the_proof, self._is_at_head, self._fixed = [], {}, False, set()
        self._in_section = set()

    def _environment(self, environment: Environment) -> None:
        name, handed = environment.name, self._for_the_proof
        if name in _ONLY_LAYOUT:
            return
        self._end_suppositions(but_ranges=name == "proof" or is_theorem(name))
        self._for_the_proof, self._is_at_head = {}, environment.begins and is_theorem(name)
        if name in self._open if not environment.begins else self._open[-1:] == [name] == ["item"]:
            depth = len(self._open) - 1 - self._open[::-1].index(name)
            if is_theorem(name):
                self._for_the_proof = {x: hold for x, hold in self._held.items() if hold.depth == depth + 1}
            del self._open[depth:]
            self._keep(content for content, hold in self._held.items() if hold.depth <= depth)
        if environment.begins:
            self._open.append(name)
            if name == "proof" and not environment.is_titled:
                self._for_the_proof = handed
                self._held |= handed


def _spelling(mentions: Mapping[int, Mention]) -> dict[int, str]:
    return {key: each.letter for key, each in mentions.items()}


def _confines_a_parameter(fact: Fact) -> bool:
    """As η > 0, δ < 1, n ≥ 1 and n ∈ ℤ do. Any other threshold, as in p ≥ 2, has a case on its other side."""
    claim = fact.claim
    letters = [side for side in claim.args if side.free and side is not var("Z_bb")]
    is_range = claim.op in ("<", "<=", "in") and len(letters) == 1 and letters[0].op == "var"
    if not is_range or letters[0].label in _RUNNING:
        return False
    low, high = claim.args
    is_floor = low is num(0) or (low is num(1) and claim.op == "<=" and high.label in COUNTS | INDEX_LETTERS)
    return claim.op == "in" or is_floor or high is num(1)


def _name_of(side: Expr) -> frozenset[str]:
    """The x of x, x_i, x^t or x(t), and none if the side is any other formula."""
    side = side.args[0] if side.op == "pow" and side.args[1].free else side
    return symbol_of(side).free if is_name(side) else frozenset()


def _may_be_claimed(equation: Fact, mood: Mood) -> bool:
    """Or be said of one value of its parameters alone."""
    return mood == Mood.WHERE or bool(equation.content.parameters)


def _covered(phrases: Sequence[Phrase], at: int) -> list[Display]:
    """A condition covers what the sentence goes on to claim, or else the display just before it."""
    before, after = (
        [x for phrase in part if phrase.mood == Mood.CLAIM for x in phrase.formulas if isinstance(x, Display)]
        for part in (phrases[:at], phrases[at:])
    )
    if before:
        return before[-1:]
    supposed = [index for index, phrase in enumerate(phrases) if phrase.mood in _SUPPOSING]
    restricts_one = supposed and any(phrase.mood in _RESTRICTING for phrase in phrases[supposed[0] :])
    return [] if restricts_one else after
