"""A paper's sentences, and a guess at the part that each formula plays in its sentence.

Lists of cue words are never complete, so they choose the facts that a proof may try, or take one away. None gives one.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile

from certbound.papers.reading.document import Display, Environment, Heading, Inline, Item
from certbound.papers.reading.tokens import spell


class Role(Enum):
    SET = auto()  # "let", "suppose": it holds from here on
    CASE = auto()  # "if", "when": it holds in this sentence
    EACH = auto()  # "for all": so does this, and the sentence holds for every value
    REASON = auto()  # "since": it is claimed, and is for the displays of this sentence too
    CLAIM = auto()  # it is claimed. No word makes a formula an assumption by its absence


_CUES = {
    Role.SET: r"(?:updated|defined|denoted) (?:by|as)|put|updates?|let(?:ting)?|suppos\w+|assum\w+|fix"
    r"|set(?:ting)?|defin\w+|write|denot\w+|tak(?:e|ing)|choos\w+|pick\w*"
    r"|consider|here|where|with|from now on|throughout|in what follows|there (?:is|exists?)|for some",
    Role.EACH: r"for(?: (?:all|any|every|each))?|every|(?:and )?(?:all|any)",
    Role.CASE: r"if|when(?:ever)?|provided|given|as long as|case",
    Role.REASON: r"since|because|us(?:e[sd]?|ing)|by|fact|recall\w*|from",
    Role.CLAIM: r"then|so|hence|thus|therefore|ha(?:ve|s)|gets?|obtain\w*|gives?|impl\w+|yields?|follows?|becomes?"
    r"|note|see|find|conclude|know|bound\w*|holds?|satisf\w+|means?|says?|equivalent\w*|which|leads?|i\.e"
    r"|(?:ends? up|left|together|combin\w+(?: \w+)?) with|(?:can|may) write",
}
_CUE = re.compile(r"(?i)\b(?=\w)(?:" + "|".join(f"(?P<{role.name}>{words})" for role, words in _CUES.items()) + r")\b")
# In such a sentence a formula may be true only on an event, or only roughly.
_CHANCE = re.compile(r"\b(probability|event|w\.h\.p|w\.p|condition(ed|al|ally|ing)? on)\b", re.IGNORECASE)
_QUALIFIED = re.compile(
    r"\b(roughly|approximately|informal\w*|heuristic\w*|ignor\w+|up to|wrong|false"
    r"|incorrect|contradict\w*|in distribution|in expectation)\b",
    re.IGNORECASE,
)
# An equation that only some values meet, that is an approximation, or that assigns.
_FORCED = re.compile(
    r"\b(must|equality|(fixed|critical|stationary) points?|roots? (of|is|are|satisf\w+)|equilibri\w+|meets?|intersects?"
    r"|(to|at) (the )?(first|second|leading)[ -]order|lineari[sz]\w+|drop\w*"
    r"|neglect\w*|discard\w*|(in|de)crement\w*)\b",
    re.IGNORECASE,
)
# After such a word a formula may be hoped for, denied, or an equation to solve.
_UNSETTLED = re.compile(
    r"\b(not|no|never|cannot|otherwise|want|goal|wish|aim|hope|need|would"
    r"|whether|either|or|unless|suffic(es|ient)|(to|will|now|first|next) (show|prove)|claim"
    r"|naive\w*|solv\w+|equat(e|ing)|balanc\w+)\b|n't",
    re.IGNORECASE,
)
# After such a word a formula may be meant to be false, or true only roughly.
_DENIED = re.compile(
    r"\b(otherwise|whether|either|unless|naive\w*|wrong|false|incorrect|contradict\w*|roughly"
    r"|approximately|informal\w*|heuristic\w*|ignor(e|ed|ing)|in distribution|mistake\w*|tempt\w+|hope\w*|absurd"
    r"|impossible|fallac\w+|(find|spot) the error|we (call|say)|absorb\w* (\w+ )?constants?"
    r"|up to (a |the )?(const|log|low|high|first|second|lead)\w*)\b",
    re.IGNORECASE,
)
_NOT = re.compile(r"\b(not|never|cannot)\b|n't", re.IGNORECASE)
# In a clause with a subject of its own, "not" denies the formula only with such words.
_NOT_SO = re.compile(
    rf"({_NOT.pattern})(\s*([,.:;)]|$)|( +[\w-]+){{0,3}}? +(true|hold|have|follow|valid|correct|right|equal|case"
    r"|general|satisf|possible|happen|allowed|legitimate|justified|guarantee|exact|so\b|work|appl))",
    re.IGNORECASE,
)
_NEXT_CLAUSE = re.compile(r"[:;]|,?\s(?:so|and|hence|thus|since|because|where)\b(?! +(?:this|that|it|we|one)\b)")
# These relate terms as no formula says.
_RELATES = re.compile(r"\b(commut\w+|orthogonal\w*|by symmetry|minimax theorem|Sion|strong duality)\b", re.IGNORECASE)
_ASSUMES = re.compile(r"(suppose|assume)\b([^,]*|.*\b(that|for (all|any|every|some))\b.*)$|let\s*$", re.IGNORECASE)
_APPLIES = re.compile(r"\b(tak|sett|choos)ing \w+|\b(can|may) write", re.IGNORECASE)  # a consequence follows
_SUPPOSES_A_LIST = re.compile(
    r"let|suppose|assume|fix|define|set|put|denote|write|where|here|with|throughout|in what follows|from now on",
    re.IGNORECASE,
)
_ONLY_DESCRIBES = re.compile(r"where|here|with|write|there \w+|for some", re.IGNORECASE)
_IS_DERIVED = re.compile(r"\s*\(?(follows|by|because|since|due to|thanks to|was shown|is shown)\b")
_DROPS = re.compile(
    r"\b(not (\w+ )?(assum|suppos|requir)\w+|without (assum|requir)\w+|drop\w*|even (if|when)|or|on the set)\b[^,;:]*$",
    re.IGNORECASE,
)
_LIMITS = re.compile(
    r"(, say,|,)?\s*(or|fails|on)\s*$|\s*fails\b"
    r"|\s*(holds )?(in (distribution|law|expectation)|on average|infinitely often|eventually)\b"
)
_BEGINS_A_CASE = re.compile(r"\b(suppos\w+|assum\w+|first|for now|for the moment|case)\b", re.IGNORECASE)
_ENDS_A_CASE = re.compile(
    r"\b(otherwise|if not|in general|conversely|instead|inducti\w+ step|case (2|3|ii+)"
    r"|(general|other|opposite|second|third|remaining|last) case)\b",
    re.IGNORECASE,
)
_REFUTES = re.compile(r"\b(contradict\w*|absurd|impossible)\b", re.IGNORECASE)
_BRANCHES = re.compile(r"\s*(?:if|when)\b(?!,? *(?:we )?(?:moreover|also|in addition|addition|further))", re.IGNORECASE)
# After such words a hypothesis, even a theorem's, may be gone.
_PREMISE = r"(assumption|hypothes[ie]s|condition|restriction|requirement)s?"
_GIVES_UP = r"(drop|lift|remov|relax|weaken|omit|violat|dispens|fail|(?<!loss of )without(?! loss)|no longer|necess)\w*"
_LIFTS = re.compile(
    rf"\b(converse(ly)?|general(ly)?|counterexample|inducti\w+|base case"
    rf"|{_GIVES_UP}\b.*\b{_PREMISE}|{_PREMISE}\b.*\b{_GIVES_UP})\b",
    re.IGNORECASE | re.DOTALL,
)
# With such words a parameter may leave its range, though they do not name it.
_TURNS = re.compile(
    r"\b((?<!non-)negative|non-?positive|signs?|zero|vanish\w*|opposite|other(wise)?|cases?|regimes?|symmetry|similarly"
    r"|analogous\w*|revers\w+|instead|tails?|arbitrary|reals?|complex|beyond|outside|remain(s|ing)|rest|exceed\w*"
    r"|(sub)?paragraph|not|no|now|ranges?|values|lower|mirror|different|situations?|concave"
    r"|below|flip\w*|negat\w+|without)\b",
    re.IGNORECASE,
)
_REDEFINES = re.compile(
    r"\b(re-?defin|replac|modif|overwrit|overload|reset|swap|rescal|renormali[sz]|rename|reus)\w*"
    r"|\b(instead|chang(e|es|ed|ing)(?! (of|in)\b)|(new|another|different) (definition|choice|meaning)|abus\w+)\b",
    re.IGNORECASE,
)
_GENERALISES = re.compile(
    r"\b(all|any|every|each|an? (general|arbitrary)) +\w", re.IGNORECASE
)  # and no formula says of what
_MOST_ITEMS = 200  # to read a sentence takes the square of its length
_JOINT = re.compile(r"\s*(,|,?\s*and)\s*")
_SINGULAR = re.compile(r"\s*(is|has|denotes|be an?)\b")
_BEGINS = re.compile(r"\s*[A-Z][a-z]")
# Another case, as in "; if x < 0", begins a sentence of its own.
_END = re.compile(
    r"(?=[.!,;])(?:(?<!\b[A-Za-z])(?<!\b(?:Eq|eq|cf|al|vs))[.!](?=\s|$|\\)"
    r"|(?:;\s*|[,;]\s*(?:and|but|while|whereas)\s+)(?=(?:if|when|otherwise)\b))|(?<=\?)"
)


@dataclass
class Sentence:
    items: list[Item] = field(default_factory=list)
    is_cut: bool = False  # it is a piece of a very long one, whose other pieces may qualify it

    @cached_property
    def words(self) -> str:
        return " ".join(item for item in self.items if isinstance(item, str))

    @property
    def may_begin_a_case(self) -> bool:
        return bool(_BEGINS_A_CASE.search(self.words))

    @property
    def ends_a_case(self) -> bool:
        return bool(_ENDS_A_CASE.search(Sentence(self.items[:1]).words))

    @property
    def refutes_a_case(self) -> bool:
        return bool(_REFUTES.search(self.words)) and not self.may_begin_a_case

    @property
    def branches(self) -> bool:
        """Whether it opens with a condition of its own."""
        return bool(_BRANCHES.match(self.words))

    @property
    def may_lift_a_hypothesis(self) -> bool:
        return bool(_LIFTS.search(self.words))

    @property
    def may_redefine(self) -> bool:
        return bool(_REDEFINES.search(self.words))

    @property
    def may_leave_a_range(self) -> bool:
        return bool(_TURNS.search(self.words)) or self.may_lift_a_hypothesis

    @property
    def may_generalise(self) -> bool:
        return any(_GENERALISES.search(item) for item in self.items if isinstance(item, str))

    def withholds(self, formula: Item) -> bool:
        """Whether the formula is denied, one of two alternatives, or said only of a part of the space."""
        at = self._place_of(formula)
        return bool(_DROPS.search(Sentence(self.items[:at]).words) or _LIMITS.match(self.words_after(formula)))

    def may_conclude(self, formula: Item, is_range: bool, is_definition: bool) -> bool:
        """Whether a formula after "if", "for", "taking" or "where" may be what follows, and no assumption."""
        at = self._place_of(formula)
        before = Sentence(self.items[:at]).words
        if not (cues := list(_CUE.finditer(before))) or _IS_DERIVED.match(self.words_after(formula)):
            return True
        cue, since = cues[-1][0], before[cues[-1].end() :]
        if "," in since and not _SUPPOSES_A_LIST.fullmatch(cue):
            return not (is_range and any(isinstance(item, Inline | Display) for item in self.items[at + 1 :]))
        return bool(_ONLY_DESCRIBES.fullmatch(cue)) and not (is_range or is_definition)

    def is_settled(self, formula: Item | None = None) -> bool:
        """Whether it states the formula outright, or, if none is given, all that it holds."""
        return self._asserts(formula) and not self._has_a_chance

    def is_on_an_event(self, formula: Item | None) -> bool:
        """Whether it states the formula, but perhaps only of some outcomes."""
        return self._has_a_chance and self._asserts(formula)

    def precedes_a_chance(self, formula: Item) -> bool:
        """As the h of "for each h, with probability 1 - δ" does. Each h then has an event of its own."""
        at = self._place_of(formula)
        return self._has_a_chance and bool(_CHANCE.search(Sentence(self.items[at:]).words))

    @cached_property
    def _has_a_chance(self) -> bool:
        return bool(_CHANCE.search(self.words))

    @cached_property
    def _is_qualified(self) -> bool:
        return self.is_cut or bool(_QUALIFIED.search(self.words))

    def _asserts(self, formula: Item | None) -> bool:
        at = self._place_of(formula)
        return not _UNSETTLED.search(Sentence(self.items[:at]).words) and not self._is_qualified

    def may_deny(self, formula: Item | None, is_equation: bool) -> bool:
        """Whether the formula may not be claimed at all. An equation may also be one to solve."""
        at = self._place_of(formula)
        start = max((index for index in range(at) if isinstance(self.items[index], Display)), default=0)
        before = Sentence(self.items[start:at]).words
        clause = re.split(
            r"[:;]|, (?:so|and|but|hence|thus|since|because|as|(?:al)?though|yet|while|whereas)\b", before.rstrip(": ")
        )[-1]
        after = Sentence(self.items[at:]).words
        if self.is_cut or _RELATES.search(before):
            return True
        return bool(
            _DENIED.search(f"{clause} {after}")
            or _NOT.search(f"{clause} {_NEXT_CLAUSE.split(after, maxsplit=1)[0]}")
            or _NOT_SO.search(after)
            or (is_equation and (_UNSETTLED.search(clause) or _FORCED.search(clause)))
        )

    def with_roles(self) -> Iterator[tuple[Item, Role, str]]:
        """Each formula, its role, and the words since the last formula that stated something."""
        role, lead = Role.CLAIM, ""
        formulas = [at for at, item in enumerate(self.items) if isinstance(item, Display | Inline)]
        for item in self.items[: formulas[-1] + 1] if formulas else ():
            if isinstance(item, str):
                lead += item
                role = next((Role[str(cue.lastgroup)] for cue in reversed(list(_CUE.finditer(item)))), role)
                continue
            yield item, role, lead
            if isinstance(item, Display):
                role, lead = Role.CLAIM, ""
            elif isinstance(item, Inline) and _states_something(item):
                lead = ""

    def description(self, formula: Item) -> tuple[str, str]:
        """The words before and after the list of names that it is in, as in "let A and B be n × n matrices"."""
        items, first = self.items, self._place_of(formula)
        last = at = first
        while first > 1 and _is_listed(items[first - 1], items[first - 2]):
            first -= 2
        while last + 2 < len(items) and _is_listed(items[last + 1], items[last + 2]):
            last += 2
        words = takewhile(lambda x: isinstance(x, str) or _is_a_size(x), items[last + 1 :])
        before, after = Sentence(items[max(first - 1, 0) : first]).words, Sentence([*words]).words
        before = before if first == at or before.rstrip(", ").endswith("s") else ""  # as "a variable X and t" is not
        return before, "" if last > at and _SINGULAR.match(after) else after

    def _place_of(self, formula: Item | None) -> int:
        return next((index for index, item in enumerate(self.items) if item is formula), len(self.items))

    def words_after(self, formula: Item, count: int = 1) -> str:
        """Among the next `count` items."""
        following = self.items[self._place_of(formula) + 1 :][:count]
        return "".join(item for item in following if isinstance(item, str))


def introduces(lead: str) -> bool:
    """Whether the words before a display offer it as a definition."""
    cues = [cue for cue in _CUE.finditer(lead) if cue.lastgroup != Role.EACH.name]
    is_set = bool(cues) and cues[-1].lastgroup == Role.SET.name and cues[-1][0].lower() != "with"
    return is_set and not _APPLIES.search(lead)


def assumes(lead: str) -> bool:
    """Whether they offer it as an assumption."""
    cues = [cue for cue in _CUE.finditer(lead) if cue.lastgroup != Role.EACH.name]
    if cues and cues[-1].lastgroup == Role.CASE.name:
        return not lead[cues[-1].end() :].strip() and cues[-1][0].lower() not in ("given", "case")
    return bool(cues) and bool(_ASSUMES.match(lead, cues[-1].start()))


def sentences(items: Iterable[Item]) -> Iterator[Sentence]:
    """A heading, and each end of an environment, is a sentence of its own."""
    current = Sentence()
    for item in items:
        if isinstance(item, Inline | Display) and len(current.items) >= _MOST_ITEMS:
            has_text = any(isinstance(x, Inline) or (isinstance(x, str) and x.strip()) for x in current.items)
            is_cut = current.is_cut or has_text  # bare displays qualify nothing
            yield Sentence(current.items, is_cut)
            current = Sentence(is_cut=is_cut)
        if isinstance(item, Heading | Environment):
            yield from (current, Sentence([item]))
            current = Sentence()
            continue
        if isinstance(item, str) and current.items and isinstance(current.items[-1], Display) and _BEGINS.match(item):
            yield current
            current = Sentence()
        *finished, last = _END.split(item) if isinstance(item, str) else [item]
        for words in finished:
            yield Sentence([*current.items, words], current.is_cut)
            current = Sentence()
        current.items.append(last)
        if isinstance(item, Display | Inline) and spell(item.tokens).rstrip("\\ ,").endswith("."):
            yield current
            current = Sentence()
    yield current


def _is_listed(joint: Item, name: Item) -> bool:
    is_joined = isinstance(joint, str) and bool(_JOINT.fullmatch(joint))
    return is_joined and isinstance(name, Inline) and not _states_something(name)


def _is_a_size(item: Item) -> bool:
    return isinstance(item, Inline) and any(token.text in (r"\times", r"\cdot") for token in item.tokens)


def _states_something(formula: Inline) -> bool:
    return any(token.text in ("=", "<", ">", r"\le", r"\ge", r"\in") for token in formula.tokens)
