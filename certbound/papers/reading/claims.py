"""A paper as the claims that it asks to have checked, each with its assumptions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from certbound.errors import InputError
from certbound.formula import Relation
from certbound.papers.reading.certainty import Certainty
from certbound.papers.reading.conditions import read_conditions
from certbound.papers.reading.context import Context, Fact
from certbound.papers.reading.customs import read_arithmetic, read_conventions
from certbound.papers.reading.directives import HINTS, Clause, Vocabulary, clauses
from certbound.papers.reading.document import Directive, Display, Environment, Heading, Item, Label, MissingFile, scan
from certbound.papers.reading.inline import read_sentence
from certbound.papers.reading.lexemes import Lexeme, Lexemes, names_in, variable_name
from certbound.papers.reading.lexer import lex
from certbound.papers.reading.notation import Notation, applied_symbols, lone_letters
from certbound.papers.reading.parts import root_of
from certbound.papers.reading.prose import Sentence, sentences
from certbound.papers.reading.relations import Claim, display_claims
from certbound.papers.reading.scope import Scope
from certbound.papers.reading.setting import Surroundings
from certbound.papers.reading.tokens import Place

MOST_CLAUSES = 300


def read_paper(path: Path, every_display: bool = False) -> tuple[list[Claim], int]:
    """The claims in source order, and the number of displays that were passed over.

    Displays that no directive marks are read if `every_display` is set, or if no directive asks for a check.
    """
    root = root_of(path)
    items = scan(path, root.macros if root else None)
    displays = [item for item in items if isinstance(item, Display)]
    lexed = {id(display): lex(display.tokens) for display in displays}
    commands = frozenset(token.text for display in displays for token in display.tokens)
    vocabulary = Vocabulary(commands, frozenset().union(*map(names_in, lexed.values())))
    directives = {id(item): clauses(item, vocabulary) for item in items if isinstance(item, Directive)}
    is_bare = all(clause.kind in ("accept", "skip") for found in directives.values() for clause in found)
    reader = _Reader(directives, lexed, every_display or is_bare)
    for sentence in sentences(items):
        reader.add_sentence(sentence)
    reader.finish()
    return reader.claims, reader.unchecked


class _Reader:
    def __init__(self, directives: dict[int, list[Clause]], lexed: dict[int, list[Lexeme]], reads_all: bool) -> None:
        self.claims: list[Claim] = []
        self.unchecked = 0
        self._directives, self._lexed, self._reads_all = directives, lexed, reads_all
        self._context, self._certainty = Context(), Certainty()
        self._lasting: list[Clause] = []
        self._local: list[Clause] = []  # for the next display
        self._lost: list[Clause] = []  # unreadable or astray: they may have been meant to bear on what follows
        self._adjacent: list[Clause] = []  # those that no prose has followed yet
        self._in_branch: list[Fact] = []  # what was found under the last "if", and does not show that
        self._validated: set[Clause] = set()
        self._place = Place("", 0)  # of the last formula

    def add_sentence(self, sentence: Sentence) -> None:
        context = self._context
        if sentence.ends_a_case:
            context.end_case()
        if sentence.ends_a_case or sentence.branches:
            context.withdraw(self._in_branch)
            self._in_branch = []
        said, start = read_sentence(sentence, context), len(self.claims)
        read_arithmetic(sentence, context)
        self._certainty.read(sentence, said.mentions)
        references = [item.name for item in sentence.items if isinstance(item, Label) and item.is_reference]
        for item in sentence.items:
            self._place = getattr(item, "place", self._place)
            if isinstance(item, Directive):
                self._add_directive(item)
            elif isinstance(item, Display):
                lead = next(lead for each, _, lead in sentence.with_roles() if each is item)
                cited = references + item.references
                self._add_display(
                    item, Surroundings(context, self._certainty, sentence, said, lead, cited, item.labels)
                )
            elif isinstance(item, MissingFile):
                self.claims.append(Claim(item.place, doubt=f"{item.name} {item.problem}, so it was not checked"))
            else:
                self._add_text(item)
            for fact in said.claims.get(id(item), []):
                if not said.facts or said.facts == said.lasting or fact.content.parameters:
                    context.add(replace(fact, general=frozenset(said.general - said.pointwise)))
        for fact in said.lasting:
            context.add(fact)
        if said.lasting and sentence.may_begin_a_case and not (context.states_a_theorem or context.in_hypothesis):
            context.begin_case(said.lasting)
        if sentence.refutes_a_case:
            context.end_case()
        if sentence.branches and not context.states_a_theorem:
            facts = (x.fact for x in self.claims[start:] if not x.is_definition)
            self._in_branch = [fact for fact in facts if fact and fact.claim.op != "implies"]
        read_conventions(sentence, self._place, context)

    def _add_directive(self, directive: Directive) -> None:
        found = self._directives[id(directive)]
        if self._local and self._local[-1] not in self._adjacent and not all(clause.lasting for clause in found):
            self._strand()
        for clause in found:
            if clause.kind == "forget":
                self._forget(clause.names)
            else:
                (self._lasting if clause.lasting else self._local).append(clause)
                self._adjacent.append(clause)
        if len(self._lasting) + len(self._local) > MOST_CLAUSES:
            raise InputError(f"{directive.place}: over {MOST_CLAUSES} clauses are in force. Drop some with 'forget'.")

    def _add_text(self, item: Item) -> None:
        if not isinstance(item, str) or item.strip():
            self._adjacent = []
        if item == Environment("document", begins=True):
            self._lasting += [replace(clause, lasting=True) for clause in self._local if clause.kind == "assume"]
            self._local = []
        elif isinstance(item, Heading):
            self._strand()
            self._context.heading(item.level, self._certainty.held)
        elif isinstance(item, Environment):
            self._context.environment(item.name, item.begins)
            if not item.begins and item.name != "item":
                self._strand()

    def _add_display(self, display: Display, around: Surroundings) -> None:
        local, lexemes, context = self._local, self._lexed[id(display)], self._context
        is_marked = any(clause.kind != "accept" for clause in (*local, *self._adjacent))
        self._local, self._adjacent = [], []
        if not (is_marked or self._reads_all) or any(clause.kind == "skip" for clause in local):
            self.unchecked += 1
            return
        scope = self._scope(local, lexemes, Notation() if is_marked else context.notation)
        context.functions |= applied_symbols(lexemes)
        context.letters |= lone_letters(lexemes)
        hints = tuple(hint for clause in local if clause.kind in HINTS for hint in _hints(clause, scope))
        broken = [clause for clause in local if clause in scope.problems]
        # A line without a known keyword may be a misspelt declaration.
        self._lost += [clause for clause in broken if clause.guessed]
        problem = _directive_problem(broken[0], scope) if broken else display.problem
        found = [
            replace(self._with_lost_clauses(claim, lexemes), is_marked=is_marked, hints=hints, display=display)
            for claim in display_claims(display, scope, lexemes, problem, is_marked)
        ]
        if found and found[0].relation is None and [x.text for x in lexemes[1:2]] in (["=="], [":="]):
            context.unread.add(variable_name(lexemes[0].text))
        placed = around.placed(found)
        self._certainty.add_display(display, placed)
        self.claims += [replace(claim, accepted=_acceptance(claim, local, found)) for claim in placed]

    def finish(self) -> None:
        self._scope([], [], Notation())
        self._strand()

    def _scope(self, local: Sequence[Clause], lexemes: Lexemes, around: Notation) -> Scope:
        """Lasting clauses that cannot be read are reported once, and then only cast doubt."""
        scope = Scope(self._bearing_on(local, lexemes), lexemes, around)
        while broken := [clause for clause in self._lasting if clause in scope.problems]:
            self.claims += [Claim(clause.place, doubt=_directive_problem(clause, scope)) for clause in broken]
            # An older definition must not stand in for the one that failed to replace it.
            heads = {clause.lexemes[0].text for clause in broken if clause.kind == "define" and clause.lexemes}
            stale = [c for c in self._lasting if c.kind == "define" and c.lexemes and c.lexemes[0].text in heads]
            self._lost += [*broken, *stale]
            self._lasting = [clause for clause in self._lasting if clause not in self._lost]
            scope = Scope(self._bearing_on(local, lexemes), lexemes, around)
        self._validated.update(self._lasting)
        return scope

    def _bearing_on(self, local: Sequence[Clause], lexemes: Lexemes) -> list[Clause]:
        """The clauses in force, less those already read that cannot matter here: a long paper has many."""
        chosen = {*local, *(clause for clause in self._lasting if clause not in self._validated)}
        names = names_in(lexemes).union(*(clause.names for clause in chosen))
        while more := [
            c for c in self._lasting if c not in chosen and (c.names & names or c.is_indexed or not c.names)
        ]:
            chosen.update(more)
            names = names.union(*(clause.names for clause in more))
        return [clause for clause in (*self._lasting, *local) if clause in chosen]

    def _strand(self) -> None:
        for place in dict.fromkeys(clause.place for clause in self._local if clause.kind != "skip"):
            advice = "Put it just before one (inline $...$ is not read), or write 'always assume' for all that follow"
            self.claims.append(Claim(place, doubt=f"no display follows this directive. {advice}"))
        self._lost += self._local
        self._local = []

    def _forget(self, names: frozenset[str]) -> None:
        self._scope([], [], Notation())
        self._lasting = [clause for clause in self._lasting if names and not names & clause.names]
        self._lost = [clause for clause in self._lost if names and not names & clause.names]

    def _with_lost_clauses(self, claim: Claim, lexemes: Lexemes) -> Claim:
        if claim.relation is None or claim.doubt:
            return claim
        used = claim.relation.free.union(*(r.free for r in claim.given.sure), names_in(lexemes))
        for clause in self._lost:
            if used & clause.names:
                return replace(claim, doubt=f"the unreadable directive at {clause.place} may bear on it")
        return claim


def _directive_problem(clause: Clause, scope: Scope) -> str:
    return f"in the directive on line {clause.place.line}, {scope.problems[clause]}"


def _hints(clause: Clause, scope: Scope) -> list[tuple[str, Relation]]:
    try:
        return [(clause.kind, each) for each in read_conditions(scope.with_terms(clause.lexemes), scope.read).sure]
    except InputError as error:
        scope.problems[clause] = str(error).rstrip(".")
        return []


def _acceptance(claim: Claim, clauses: Sequence[Clause], display: Sequence[Claim]) -> str:
    """A directive at the end of a row accepts the steps of that row, and any other the whole display."""
    rows = {each.place for each in display}
    reasons = [x.words for x in clauses if x.kind == "accept" and (x.place == claim.place or x.place not in rows)]
    return "; ".join(reasons)
