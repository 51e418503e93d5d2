"""What the inline formulas of a sentence say: ranges, definitions, sorts, and which symbols are random."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from certbound.errors import InputError
from certbound.formula import Expr, Relation, num, var
from certbound.papers.reading.conditions import Conditions, read_conditions, subjects
from certbound.papers.reading.context import NORM, Context, Fact, Standing, integer
from certbound.papers.reading.cursor import stem_of
from certbound.papers.reading.definitions import is_circular
from certbound.papers.reading.descriptions import kinds_in, kinds_of_members
from certbound.papers.reading.document import Display, Inline
from certbound.papers.reading.grammar import PLAIN_DESCRIPTION
from certbound.papers.reading.lexemes import (
    SYMBOLS,
    Lexeme,
    Lexemes,
    group_end,
    is_named,
    joined,
    kind_at,
    split,
    variable_name,
    with_depth,
)
from certbound.papers.reading.lexer import lex
from certbound.papers.reading.notation import Notation, Reading, applied_symbols, lone_letters
from certbound.papers.reading.parser import Parser
from certbound.papers.reading.properties import named_after
from certbound.papers.reading.prose import Role, Sentence
from certbound.papers.reading.reach import between_the_ends, confined, singles_out
from certbound.papers.reading.scope import Scope
from certbound.papers.reading.sorts import Shape, Sorts
from certbound.papers.reading.tokens import Place, Token
from certbound.papers.terms import (
    COUNTS,
    INDEX_LETTERS,
    is_name,
    key_of,
    named_parts,
    node,
    operators,
    proposition,
    symbol_of,
)
from certbound.trusted.formulas.expr import COMPARISONS

_SIGN = r"(?:non-?negative|(?<!non-)(?<!non)(?P<strict>positive)|(?<!non-)(?<!non)(?P<below>negative))"
_KIND = r"(?:random variables?|(?:real )?numbers?|constants?|integers?|reals?|scalars?)"
_SIGN_BEFORE = re.compile(rf"{_SIGN} {_KIND}\s*$")
_SIGN_AFTER = re.compile(rf"\s*(?:be|is|are) (?:an? |any )?{_SIGN}(?: {_KIND}|\s*(?:[,.]|$))")
_RANDOM = re.compile(
    r"\b(random|i\.?i\.?d|independent(?! of)|noise|drawn|sampled|depends? on the (data|sample))",
    re.IGNORECASE,
)
_ANY_BEFORE = re.compile(r"\b(all|any|every|each|arbitrary)( (real|positive|numbers?|integers?))*\s*$")
_ALL = re.compile(
    r"(?<!almost )\b(all|any|every|each)\b"
    r"(\s|and|two|fixed|real|(number|integer|vector|point|round|step|time|function)s?|ind(ex|ices)|hypothes[ie]s)*$"
)
_ANY_AFTER = re.compile(r"\s*(be (a real|real)|(be|is|are) (any|an arbitrary|arbitrary))\b")
_INTRODUCES = re.compile(r"\b([Ll]et|any|every|all)( functions?)?\s*$")
_OF_AN_INDEX = re.compile(r"\b(?:(?P<limit>[Ff]rom|to|until|through)|[Aa]t)(?: time| step| round| iteration)?\s*$")
_SPECIAL = re.compile(
    r"\b(diagonal|commuting|orthogonal|orthonormal|idempotent|unit|disjoint|uncorrelated) [a-z]+( variables)?\s*$"
)
_RESTRICTED = re.compile(r"\s*(in|as|of|that|satisfying|with)\b")
_REALS = re.compile(r"R_bb(\^\{[^+]*\})?")
_BARE_NORM = re.compile(r"\|\\cdot(\\\||\|\|)(?!_)")
_LOGIC = {"PROSE", "BAD", r"\forall", r"\exists", r"\implies", r"\Rightarrow", r"\iff", r"\vee", r"\neg"}
ASSIGNMENTS = frozenset({r"\leftarrow", r"\longleftarrow", r"\gets"})
_NEAR = 50  # characters
_SIZE = re.compile(r"\s*(?:be|is|are) (?:\w+ly )?(?:large|small|big|greater|less|at least|at most)")
_TITLE = re.compile(r"\s*(?:(?:be|is|are) the |denote|count)")
_VERB = re.compile(r"\s*(?:be|is|are|has|have|denotes?|counts?|depends?)\s")
_OF_MATRICES = r"(?:symmetric (?=(?:, |and )?positive|matri)|(?:semi-?)?definite |psd |PSD |invertible )"
_PREDICATE = re.compile(
    rf"\w+ (?!(?:{PLAIN_DESCRIPTION}|{_OF_MATRICES}|and |deterministic )+"
    r"(?:$|[,:;] |with |such |we |so |let |suppose |assume ))"
)
_OTHER_MEANINGS = {
    "pi": re.compile(r"\b(polic(y|ies)|prior|posterior|distribution|probability|permutation|proportion)\b"),
    "e": re.compile(r"\b(error|residual)s?\b"),
}
_ONE_OF_MANY = re.compile(r"\s*(?:be|denotes?) (?:an?|any) ")
_NOWHERE = Place("", 0)
_CLAIMING = (Role.CLAIM, Role.REASON)
_DRAWING = (r"\in", r"\sim")
_OPTIMA = ("argmin", "argmax", "Min", "Max")
_MATRIX_ORDERS = (r"\succ", r"\succeq", r"\prec", r"\preceq")


@dataclass
class Mention:
    """An inline formula, whatever part it plays."""

    letter: str  # as `grammar` spells it
    letters: frozenset[str]
    subjects: frozenset[str]  # the letters that stand alone in it, which it may be introducing
    is_named: bool  # its sign is :=
    facts: list[Fact] = field(default_factory=list)  # none if it has two readings


@dataclass
class Said:
    """What holds within one sentence alone."""

    facts: list[Fact] = field(default_factory=list)
    general: set[str] = field(default_factory=set)  # "for all x"
    claims: dict[int, list[Fact]] = field(default_factory=dict)  # by the `id` of their formula: true only after it
    lasting: list[Fact] = field(default_factory=list)  # for the sentences that follow
    hidden: set[Fact] = field(default_factory=set)  # about a letter that it uses for any value
    signless: set[str] = field(default_factory=set)  # "for any real t"
    mentions: dict[int, Mention] = field(default_factory=dict)  # by the `id` of their formula
    unread: set[str] = field(default_factory=set)  # the letters of which it says more than its facts do
    supposed: set[str] = field(default_factory=set)  # those of them that it does more than give a title
    sized: set[str] = field(default_factory=set)  # those that it calls large or small, which mends no equation
    particular: set[str] = field(default_factory=set)  # "for some i"
    pointwise: set[str] = field(default_factory=set)  # each of their values has its own event, or its own constant

    def confine(self, fact: Fact, context: Context, own: Sequence[Fact] = ()) -> Fact:
        """To the values that this sentence allows. A definition binds its own letters, so earlier ones do not count."""
        if fact.defines:
            return confined(fact, [*self.facts, *own], self.particular)
        renewed = self.general | fact.general
        earlier = [each for each in context.supposed if not each.claim.free & renewed]
        fact = replace(fact, general=fact.general - self.pointwise) if self.pointwise else fact
        return confined(fact, [*earlier, *self.facts, *own], context.particular - renewed | self.pointwise)


def read_sentence(sentence: Sentence, context: Context) -> Said:
    said, context.properties = Said(), named_after(sentence, context.properties)
    for item, role, lead in sentence.with_roles():
        if isinstance(item, Inline) and (formula := _lexed(tuple([(x.text, x.spaced) for x in item.tokens]))):
            said.mentions[id(item)] = replace(formula.mention, facts=[])
            context.functions |= formula.functions
            context.letters |= formula.letters
            context.observed.iterates |= formula.numbered
            context.observed.numbered |= formula.numbered
            _Formula(formula.lexemes, item.place, context).read(sentence, said, item, role, lead)
    context.particular = context.particular - said.general | said.particular
    said.lasting = [said.confine(fact, context) for fact in said.lasting]
    said.claims = {at: [said.confine(fact, context) for fact in facts] for at, facts in said.claims.items()}
    said.facts = [said.confine(fact, context) for fact in said.facts]
    context.unread |= said.unread
    if sentence.words.strip():  # what one sentence supposes is for the next
        said.unread |= context.just_unread
        context.just_unread = set() if any(isinstance(item, Display) for item in sentence.items) else said.supposed
    return said


def fact_from(relation: Relation, standing: Standing, place: Place, sorts: Sorts) -> Fact:
    left, right = relation.left, relation.right
    is_replaceable = is_name(left) or sorts.is_iterate(left) or sorts.shape(left) in (Shape.VECTOR, Shape.MATRIX)
    defines = relation.op == "==" and is_replaceable and bool(left.free) and not is_circular(left, right)
    return Fact(proposition(relation), standing, defines=defines, place=place)


def is_usable(relation: Relation) -> bool:
    """Two terms of the same order are not equal, and an argmin may be any of several points."""
    return "Order" not in operators(relation.gap) and not operators(relation.left) & {"argmin", "argmax"}


def observe(term: Expr, context: Context, known: Sorts) -> Sorts:
    """The sorts for `term`. The paper's declarations count most, then its own use of a symbol, then earlier uses."""
    own = Sorts(iterates=set(context.observed.iterates), numbered=set(context.observed.numbered)) | context.declared
    own |= known
    given = set(own.shapes)
    own.learn(term)
    # Its use shows only that a symbol is an array. That a capital is a matrix is a guess, which earlier uses overrule.
    guessed = [key for key, shape in own.shapes.items() if shape == Shape.MATRIX and key not in given]
    own.shapes |= {key: Shape.VECTOR for key in guessed if context.observed.shapes.get(key) == Shape.VECTOR}
    whole = context.observed | own
    whole.observe(term)
    return whole


class _Lexed(NamedTuple):
    lexemes: Lexemes
    mention: Mention
    functions: set[str]
    letters: set[str]
    numbered: set[str]


@lru_cache(maxsize=8192)
def _lexed(spelling: tuple[tuple[str, bool], ...]) -> _Lexed | None:
    """Most inline formulas come many times."""
    lexemes = _without_full_stop(lex([Token(text, _NOWHERE, spaced) for text, spaced in spelling]))
    if not lexemes:
        return None
    mention = _mention(lexemes)
    if ASSIGNMENTS.intersection(text for text, _ in spelling):
        mention = replace(mention, letter="?", subjects=mention.letters)
    return _Lexed(lexemes, mention, applied_symbols(lexemes), lone_letters(lexemes), _numbered(lexemes))


def _numbered(lexemes: Lexemes) -> set[str]:
    """The x of (x^1, x^2), even in a formula that is not read."""
    names = [(at, x) for at, x in enumerate(lexemes) if x.kind == "NAME" and not x.subscript]
    first, second = ({x.text for at, x in names if joined(lexemes[at + 1 : at + 5]) == f"^{{{k}}}"} for k in (1, 2))
    return set(map(variable_name, first & second))


def letters_in(display: Display) -> frozenset[str]:
    return _letters([lexeme for lexeme in lex(display.tokens) if lexeme.kind in SYMBOLS])


def subjects_in(display: Display) -> frozenset[str]:
    """The c of c ∈ A or c ∼ P, which the display may be introducing."""
    if not any(token.text in _DRAWING for token in display.tokens):
        return frozenset()
    sides, signs = split([x for x in lex(display.tokens) if x.kind != "&"], "RELATION")
    is_introduced = joined(signs[:1]) in _DRAWING
    return _letters([x[0] for x in split(sides[0], ",")[0] if is_introduced and is_named(x)])


def _mention(lexemes: Lexemes) -> Mention:
    """Until its relations are read, they are of no particular kind."""
    alone, signs = list[Lexeme](), list[str]()
    for item in split([lexeme for lexeme in lexemes if lexeme.kind != r"\forall"], ",")[0]:
        sides, between = split(item, "RELATION", ":")
        signs += [sign.text for sign in between]
        is_ordered = all(sign.text in ("<", "<=", ">", ">=") for sign in between)
        alone += [side[0] for side in sides[: None if is_ordered else 1] if is_named(side)]
    alone += _in_tuples(split(lexemes, "RELATION")[0][0])
    is_real = signs == [r"\in"] and _REALS.fullmatch(joined(split(lexemes, "RELATION")[0][-1]))
    letter = "N" if not signs or is_real else "R" if set(signs) <= {*COMPARISONS, ":="} else "B"
    if any(lexeme.kind in _LOGIC for lexeme, depth in with_depth(lexemes) if not depth):
        letter = "?"
    norm = {NORM} if _BARE_NORM.search(joined(lexemes)) else set()
    symbols = [lexeme for lexeme in lexemes if lexeme.kind in SYMBOLS]
    return Mention(letter, _letters(symbols), _letters(alone) | norm, signs == [":="])


def _in_tuples(side: Lexemes) -> list[Lexeme]:
    """The x and y of (x, y), or of {(x, y)}."""
    if kind_at(side, 0) not in ("(", r"\{"):
        return []
    entries = split(side[1 : group_end(side, 0) - 1], ",")[0]
    own = [entry[0] for entry in entries if len(entries) > 1 and is_named(entry)]
    return [*own, *(name for entry in entries for name in _in_tuples(entry))]


def _letters(symbols: Lexemes) -> frozenset[str]:
    return frozenset(name for symbol in symbols for name in (stem_of(symbol), variable_name(symbol.text)))


def _terms(names: Lexemes) -> list[Expr]:
    return [Parser((), Reading(Notation())).name(name) for name in names]


def _is_no_constant(name: Lexeme, before: str, after: str) -> bool:
    if name.text not in _OTHER_MEANINGS or name.subscript:
        return False
    return bool(_OTHER_MEANINGS[name.text].search(f"{before} {after}") or _ONE_OF_MANY.match(after))


def _is_for_all(lead: str, after: str) -> bool:
    """Not "for all even n", nor "for all x in the unit ball"."""
    return bool(_ALL.search(lead)) and not _RESTRICTED.match(after)


def _without_full_stop(lexemes: Lexemes) -> Lexemes:
    return lexemes[:-1] if kind_at(lexemes, len(lexemes) - 1) in (".", ",", ";") else lexemes


class _Formula:
    def __init__(self, lexemes: Lexemes, place: Place, context: Context) -> None:
        self._lexemes = [lexeme for lexeme in lexemes if lexeme.kind not in ("TAG", r"\forall", r"\quad")]
        self._is_quantified, self._place, self._context = lexemes[0].kind == r"\forall", place, context

    def read(self, sentence: Sentence, said: Said, item: Inline, role: Role, lead: str) -> None:
        role = Role.EACH if self._is_quantified else role
        sides, signs = split(self._lexemes, "RELATION")
        role = Role.SET if joined(signs) == ":=" and role in _CLAIMING else role
        if (
            joined(signs) == "=="
            and joined(sides[0]) in INDEX_LETTERS
            and (value := _OF_AN_INDEX.search(lead[-_NEAR:]))
        ):
            if value["limit"]:
                return
            role = Role.CASE
        names = [part[0] for part in split(sides[0], ",", ":")[0] if part and part[0].kind in SYMBOLS]
        after = sentence.words_after(item)
        kinds = [*kinds_in(*sentence.description(item))] if names else []
        kinds += kinds_of_members(joined(sides[1])) if joined(signs) == r"\in" else []
        nearby = f"{re.split('[,;]', lead)[-1]} {sentence.words_after(item, count=3)}"
        is_listed = all(len(part) == 1 for part in split(sides[0], ",")[0])
        if is_listed and (joined(signs[:1]) == r"\sim" or (not signs and _RANDOM.search(nearby))):
            self._context.random |= {
                stem_of(name) for name in names if name.text[0].isupper() or name.subscript or signs
            }
        if names and kind_at(sides[0], 1) == "^" and "iterate" in kinds:
            self._context.declared.iterates.add(stem_of(names[0]))
        for kind in kinds if is_listed else ():
            self._name_sort(names, kind)
        for name in _terms(names) if is_listed and "complex" in kinds else ():
            self._context.add(Fact(node("in", name, var("C_bb")), Standing.ASSUMED, place=self._place))
        if is_listed and not signs and role != Role.CASE and sentence.is_settled(item):
            sign = _SIGN_BEFORE.search(lead[-_NEAR:]) or _SIGN_AFTER.match(after)
            said.mentions[id(item)].facts += self._name_sign(names, sign, said, role) if sign else []
        if _VERB.match(after) and _PREDICATE.match(" ".join(re.findall(r"[\w-]+|\S", after)) + " "):
            (said.sized if _SIZE.match(after) else said.unread).update(said.mentions[id(item)].subjects)
            said.supposed.update(() if _TITLE.match(after) or _SIZE.match(after) else said.mentions[id(item)].subjects)
        if _SPECIAL.search(lead[-_NEAR:]):
            said.unread |= said.mentions[id(item)].subjects
            said.supposed |= said.mentions[id(item)].subjects
        is_an_optimum = joined(signs[:1]) in ("==", ":=", r"\in") and sides[1] and sides[1][0].text in _OPTIMA
        letters = {name.text for name in names if is_listed and not name.subscript}
        if letters and (is_an_optimum or singles_out(lead[-_NEAR:], after)):
            said.particular |= letters
            said.pointwise |= said.general
        if role == Role.SET and "inducti" in sentence.words:
            said.particular |= {name for lexeme in self._lexemes for name in lexeme.inner}
        if role == Role.EACH and sentence.precedes_a_chance(item):
            said.pointwise |= letters
        if is_listed and joined(signs) == r"\in":  # nobody says where Euler's number lies
            self._context.variables |= {x.text for x in names if x.text in _OTHER_MEANINGS}
        if not signs:
            self._context.variables |= {x.text for x in names if _is_no_constant(x, lead[-_NEAR:], after)}
        if kind_at(sides[0], 1) == ":" and names:
            self._context.functions.add(names[0].text)
            self._context.declared.functions.add(stem_of(names[0]))
            if _INTRODUCES.search(lead):
                self._hide({var(names[0].text)}, said, role, only_values=True)
        elif role == Role.EACH and is_listed and (self._is_quantified or _is_for_all(lead, after)):
            said.general |= {name.text for name in names if not name.subscript}
        if kind_at(sides[0], 1) == ":":
            return
        if is_listed and role in (Role.SET, Role.EACH):
            self._renew(names, sides[1:], after, said, role, lead)
        if role in (Role.SET, Role.EACH) and joined(signs[:1]) in (*_DRAWING, "=="):
            drawn = [*_in_tuples(sides[0]), *(names if is_listed and signs[0].text == r"\sim" else ())]
            self._hide({var(name.text) for name in drawn if not name.subscript}, said, role, only_values=True)
        if joined(signs[:1]) == r"\to":
            self._name_limit(names, joined(sides[1]))
        elif joined(signs[:1]) in _MATRIX_ORDERS:
            self._name_sort([name for name in names if is_listed and name.text[0].isupper()], "MATRIX")
        elif signs:
            self._state(sentence, said, item, role, lead)

    def _renew(self, names: Lexemes, ends: Sequence[Lexemes], after: str, said: Said, role: Role, lead: str) -> None:
        """In "for all x" and "let x be arbitrary", x is not the x of before."""
        is_any = self._is_quantified or _ANY_BEFORE.search(lead) or (not ends and _ANY_AFTER.match(after))
        is_real = [joined(end) for end in ends] == ["R_bb"] or (not ends and re.search(r"\breal( numbers?)?\s*$", lead))
        if is_real:
            (self._context.signless if role == Role.SET else said.signless).update(name.text for name in names)
        if (is_any and not _RESTRICTED.match(after)) or is_real:
            self._hide({var(name.text) for name in names if not name.subscript}, said, role)

    def _hide(self, letters: set[Expr], said: Said, role: Role, only_values: bool = False) -> None:
        facts = (fact for fact in self._context.facts if fact.defines or not only_values) if letters else ()
        stale = {fact for fact in facts if letters & _spoken_of(fact)}
        if role == Role.SET or self._context.states_a_theorem:
            self._context.withdraw(stale)
        else:
            said.hidden |= stale

    def _name_limit(self, names: Lexemes, limit: str) -> None:
        known, letters = self._context.asymptotics, {name.text for name in names}
        if limit.lstrip("+") == r"\infty":
            known = replace(known, growing=known.growing | letters, vanishing=known.vanishing - letters)
        elif limit.startswith("0"):
            known = replace(known, growing=known.growing - letters, vanishing=known.vanishing | letters)
        self._context.asymptotics = known

    def _name_sign(self, names: Lexemes, words: re.Match[str], said: Said, role: Role) -> list[Fact]:
        """As in "a non-negative random variable X"."""
        op, standing = "<" if words["strict"] else "<=", Standing.CLAIMED if role in _CLAIMING else Standing.ASSUMED
        claims = [node("<", term, num(0)) if words["below"] else node(op, num(0), term) for term in _terms(names)]
        facts = [Fact(claim, standing, place=self._place) for claim in claims]
        said.facts += facts
        said.lasting += facts if role == Role.SET or self._context.states_a_theorem else []
        return facts

    def _name_sort(self, names: Lexemes, noun: str) -> None:
        for name in names:
            if noun in ("function", "variate"):  # ‖X‖_1 may then be E|X|
                self._context.declared.functions.add(stem_of(name) + "_" * bool(name.subscript))
            if noun == "fixed":
                known = self._context.asymptotics
                self._context.asymptotics = replace(known, fixed=known.fixed | {name.text})
            elif noun in ("random", "variate"):
                self._context.random.add(stem_of(name))
            elif noun == "set" and name.text[0].isupper():
                self._context.declared.sets.add(stem_of(name) + "_" * bool(name.subscript))
            elif noun in Shape.__members__:
                self._context.declared.shapes[stem_of(name) + "_" * bool(name.subscript)] = Shape[noun]

    def _state(self, sentence: Sentence, said: Said, item: Inline, role: Role, lead: str) -> None:
        context, mention = self._context, said.mentions[id(item)]
        context.variables |= {symbol.text for symbol, alone in subjects(self._lexemes) if alone and symbol.text == "pi"}
        scope, choices = Scope((), self._lexemes, context.notation), list[str]()

        def likeliest(side: Lexemes) -> Expr:
            (term,), reading = next(scope.readings(side))
            choices.extend(reading.choices)
            return term

        try:
            stated = read_conditions(self._lexemes, likeliest)
        except InputError:
            if any(sign.text in ("==", ":=") for sign in split(self._lexemes, "RELATION")[1]):
                said.unread |= mention.letters
            return
        self._learn_sorts(stated)
        is_given = role in (Role.SET, Role.CASE, Role.EACH)
        sorts = context.sorts
        facts = [fact_from(x, Standing.ASSUMED, self._place, sorts) for x in stated.sure if is_usable(x)]
        is_range, is_definition = all(map(_is_limit, facts)), all(fact.defines for fact in facts)
        derived = _later_links(stated.sure)
        if not choices:
            mention.facts += [
                *(x for x in facts if x.claim not in derived),
                *(integer(name, self._place) for name in stated.integers),
            ]
        if mention.letter == "R" and facts:
            mention.letter = "B" if is_range else "E" if is_definition else "R"
        is_explicit = self._is_quantified or any(lexeme.text == ":=" for lexeme in self._lexemes)
        is_offered = is_given and (is_explicit or not sentence.may_conclude(item, is_range, is_definition))
        is_assumed = (is_offered or context.in_hypothesis) and not choices
        facts = [x if is_assumed and x.claim not in derived else replace(x, standing=Standing.CLAIMED) for x in facts]
        if any(lexeme.kind == r"\dots" for lexeme in self._lexemes):
            facts += between_the_ends(facts)
        if is_offered and role != Role.CASE:
            self._hide(_widened(facts, context.facts), said, role)
        if (is_withheld := sentence.withholds(item)) or not sentence.is_settled(item):
            said.unread.update(*(fact.claim.free for fact in facts if fact.claim.op == "=="))
            if is_withheld:
                return
            kept = [x for x in facts if is_given and (_is_sign(x, context) or (x.defines and role == Role.SET))]
            others = [fact.on_an_event() for fact in facts if fact not in kept and sentence.is_on_an_event(item)]
            facts = [*kept, *others]
        if role == Role.CLAIM:
            said.claims[id(item)] = facts
            return
        said.facts += facts
        if role in (Role.SET, Role.REASON) or context.states_a_theorem:
            said.lasting += facts
        elif role == Role.EACH:
            said.lasting += [replace(fact, standing=Standing.CLAIMED) for fact in facts if not fact.defines]

    def _learn_sorts(self, stated: Conditions) -> None:
        context = self._context
        context.integers |= dict.fromkeys(stated.integers, self._place)
        for subject in stated.shapes:
            context.declared.observe(subject)
        context.declared.shapes |= {context.sorts.key(x) or "": shape for x, shape in stated.shapes.items()}
        for claim in map(proposition, stated.sure):
            if _is_range(claim):
                context.declared.shapes.pop(key_of(next(named_parts(claim))), None)
            context.observed = observe(claim, context, Sorts())
            context.seen |= set(map(key_of, named_parts(claim)))


def _later_links(chain: Sequence[Relation]) -> set[Expr]:
    """In "let η = 1/T ≤ 1", what follows the value is a claim."""
    return {proposition(link) for last, link in pairwise(chain) if last.op == "==" and last.right is link.left}


def _is_range(claim: Expr) -> bool:
    ends = [side for side in claim.args if side.free]
    return claim.op in ("<", "<=") and len(ends) == 1 and is_name(ends[0]) and symbol_of(ends[0]).label[0].islower()


def _spoken_of(fact: Fact) -> set[Expr]:
    """The letters that stand alone on a side of it or in an absolute value, and a function that it defines."""
    sides = [side.args[0] if side.op == "Abs" else side for side in fact.claim.args[: 1 if fact.defines else 2]]
    sides = [symbol_of(side) if fact.defines and side.label == "()" else side for side in sides]
    return {side for side in sides if side.op == "var" and side.label not in fact.general}


def _widened(facts: list[Fact], older: list[Fact]) -> set[Expr]:
    """Nobody says "let x > 0" of an x that is known to be over 1, or in (0, 1). So it is a new x."""

    def floors(stated: list[Fact]) -> dict[Expr, Expr]:
        claims = (fact.claim for fact in stated if fact.claim.op in ("<", "<="))
        return {x.args[1]: x.args[0] for x in claims if x.args[0].op == "num" and x.args[1].op == "var"}

    new = floors(facts)
    old = floors(older) if new else {}
    return {letter for letter, floor in new.items() if letter in old and floor.label <= old[letter].label}


def _is_limit(fact: Fact) -> bool:
    """Whether it only says where a quantity lies."""
    ends = [side for side in fact.claim.args if side.free]
    is_plain = len(ends) == 1 and (is_name(ends[0]) or (ends[0].op == "Abs" and is_name(ends[0].args[0])))
    return fact.claim.op == "in" or (fact.claim.op != "==" and (is_plain or all(x.op == "var" for x in ends)))


def _is_sign(fact: Fact, context: Context) -> bool:
    """Of a letter that is not random."""
    ends = [side for side in fact.claim.args if side.free]
    is_range = fact.claim.op in ("<", "<=") and len(ends) == 1 and ends[0].op == "var"
    return fact.claim.op == "in" or (is_range and ends[0].label not in {*"XYZ", *context.random} - COUNTS)
