"""A paper as the claims that it asks to have checked, each with its assumptions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from certbound.errors import InputError
from certbound.papers.reading.directives import Clause, Vocabulary, clauses
from certbound.papers.reading.document import BEGINNING, BOUNDARY, Directive, Display, MissingFile, scan
from certbound.papers.reading.lexemes import Lexemes, names_in, variable_name
from certbound.papers.reading.lexer import lex
from certbound.papers.reading.relations import Claim, display_claims
from certbound.papers.reading.scope import Scope

MOST_CLAUSES = 300


def read_paper(path: Path) -> tuple[list[Claim], int]:
    """The claims in source order, and the number of displays that no directive marks."""
    items = scan(path)
    displays = [item for item in items if isinstance(item, Display)]
    lexed = {id(display): lex(display.tokens) for display in displays}
    commands = frozenset(token.text for display in displays for token in display.tokens)
    reader = _Reader(Vocabulary(commands, frozenset().union(*map(names_in, lexed.values()))))
    for item in items:
        if isinstance(item, Directive):
            reader.add_directive(item)
        elif isinstance(item, Display):
            reader.add_display(item, lexed[id(item)])
        elif isinstance(item, MissingFile):
            reader.claims.append(Claim(item.place, None, doubt=f"{item.name} was not found, so it was not checked"))
        else:
            reader.add_text(item)
    reader.finish()
    return reader.claims, reader.unchecked


class _Reader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.claims: list[Claim] = []
        self.unchecked = 0
        self._vocabulary = vocabulary
        self._lasting: list[Clause] = []
        self._local: list[Clause] = []  # for the next display
        self._lost: list[Clause] = []  # unreadable or astray: they may have been meant to bear on what follows
        self._adjacent: list[Clause] = []  # those that no prose has followed yet
        self._validated: set[Clause] = set()

    def add_directive(self, directive: Directive) -> None:
        found = clauses(directive, self._vocabulary)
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

    def add_text(self, kind: str) -> None:
        self._adjacent = []
        if kind == BEGINNING:
            self._lasting += [replace(clause, lasting=True) for clause in self._local if clause.kind == "assume"]
            self._local = []
        elif kind == BOUNDARY:
            self._strand()

    def add_display(self, display: Display, lexemes: Lexemes) -> None:
        local, marked = self._local, self._local or self._adjacent
        self._local, self._adjacent = [], []
        if not marked or any(clause.kind == "skip" for clause in local):
            self.unchecked += 1
            return
        scope = self._scope(local, lexemes)
        broken = [clause for clause in local if clause in scope.problems]
        # A line without a known keyword may be a misspelt declaration.
        self._lost += [clause for clause in broken if clause.guessed]
        problem = _directive_problem(broken[0], scope) if broken else display.problem
        found = display_claims(display, scope, lexemes, problem)
        self.claims += [self._with_lost_clauses(claim, lexemes) for claim in found]

    def finish(self) -> None:
        self._scope([], [])
        self._strand()

    def _scope(self, local: Sequence[Clause], lexemes: Lexemes) -> Scope:
        """Lasting clauses that cannot be read are reported once, and then only cast doubt."""
        scope = Scope(self._bearing_on(local, lexemes), lexemes)
        while broken := [clause for clause in self._lasting if clause in scope.problems]:
            self.claims += [Claim(clause.place, None, doubt=_directive_problem(clause, scope)) for clause in broken]
            # An older definition must not stand in for the one that failed to replace it.
            heads = {clause.lexemes[0].text for clause in broken if clause.kind == "define" and clause.lexemes}
            stale = [c for c in self._lasting if c.kind == "define" and c.lexemes and c.lexemes[0].text in heads]
            self._lost += [*broken, *stale]
            self._lasting = [clause for clause in self._lasting if clause not in self._lost]
            scope = Scope(self._bearing_on(local, lexemes), lexemes)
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
            self.claims.append(Claim(place, None, doubt=f"no display follows this directive. {advice}"))
        self._lost += self._local
        self._local = []

    def _forget(self, names: frozenset[str]) -> None:
        self._scope([], [])
        self._lasting = [clause for clause in self._lasting if names and not names & clause.names]
        self._lost = [clause for clause in self._lost if names and not names & clause.names]

    def _with_lost_clauses(self, claim: Claim, lexemes: Lexemes) -> Claim:
        if claim.relation is None or claim.doubt:
            return claim
        used = claim.relation.free.union(*(r.free for r in claim.given.sure), map(variable_name, names_in(lexemes)))
        for clause in self._lost:
            if used & set(map(variable_name, clause.names)):
                return replace(claim, doubt=f"the unreadable directive at {clause.place} may bear on it")
        return claim


def _directive_problem(clause: Clause, scope: Scope) -> str:
    return f"in the directive on line {clause.place.line}, {scope.problems[clause]}"
