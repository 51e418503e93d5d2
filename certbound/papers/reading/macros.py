"""A paper's macros, expanded as TeX would expand them. Nothing else in the paper is ever run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.resources import files
from typing import NamedTuple

from certbound.errors import InputError
from certbound.papers.reading.control import CONTROLS, FALSE, NO_VALUE, TRUE
from certbound.papers.reading.tokens import END_OF_FILE, MOST_TOKENS, Place, Token, Tokens, Unreadable, spell, tokenize

MOST_MACROS = 5_000
_MOST_NESTED_NAMES, _LONGEST_AT_ONCE = 3, 200
GUESSED = (r"\abs", r"\norm")  # LaTeX has neither, so \providecommand defines them
_COUNTERS = {r"\the", r"\number", r"\value", r"\arabic", r"\numexpr"}


class Parameter(NamedTuple):
    """`kind` is as in xparse: m is required, o in brackets, g in braces, s a star, and u runs up to `tokens`."""

    kind: str
    tokens: Sequence[Token] = ()  # of an optional one, its default


class Macro(NamedTuple):
    body: list[Token] | None  # None if we cannot tell what the paper defines it as
    parameters: Sequence[Parameter] = ()
    opening: str = ""  # what must come before the arguments


Macros = Mapping[str, Macro]


def _frozen(tokens: list[Token]) -> list[Token]:
    return [token._replace(frozen=True) for token in tokens]


class Expander(Tokens):
    """A queue of tokens with a table of macros. A definition makes a new table, so an old one can be kept."""

    def __init__(self, tokens: list[Token], macros: Macros, depth: int = 0) -> None:
        super().__init__(tokens)
        self.macros, self.allowance, self.depth = macros, MOST_TOKENS, depth
        if depth > _MOST_NESTED_NAMES:
            raise Unreadable(r"\csname nests too deeply")

    def expand(self, token: Token) -> bool:
        """If `token` is a macro, put its expansion on the queue."""
        if token.frozen:
            return False
        if (macro := self.macros.get(token.text)) is not None:
            expansion = self._substituted(token, macro)
        elif token.text in CONTROLS:
            expansion = CONTROLS[token.text](self)
        elif token.text == r"\csname":
            name = self.at_once(self.until(r"\endcsname"))
            expansion = [token._replace(text="\\" + "".join(part.text for part in name).lstrip("\\"))]
        elif token.text == r"\expandafter":
            expansion = self._after_expanding_the_next()
        elif token.text == r"\noexpand":
            expansion = _frozen([self.pop()])
        else:
            return False
        if len(expansion) > self.allowance:
            raise Unreadable(f"{token.text} expands to more than {MOST_TOKENS:,} tokens. Does it call itself?")
        self.allowance -= len(expansion) + 1
        if expansion:
            expansion[0] = expansion[0]._replace(spaced=token.spaced)
        self.push(expansion)
        return True

    def _substituted(self, call: Token, macro: Macro) -> list[Token]:
        if macro.body is None or not all(map(self.skip, macro.opening)):
            raise Unreadable(f"{call.text} has a definition that certbound cannot follow. Use a plain \\newcommand")
        arguments = [self._given(parameter, call) for parameter in macro.parameters]
        body, expansion = Tokens(macro.body), list[Token]()
        while body and len(expansion) <= self.allowance:
            part = body.pop()
            if part.text == "#" and body.peek().isdecimal() and 0 < int(body.peek()) <= len(arguments):
                expansion += arguments[int(body.pop().text) - 1]
            else:
                expansion.append(Token(part.text, call.place, part.spaced, part.frozen))
                if part.text == "#":
                    body.skip("#")
        return expansion

    def _given(self, parameter: Parameter, call: Token) -> Sequence[Token]:
        match parameter.kind:
            case "s":
                return [call._replace(text=TRUE if self.skip("*") else FALSE)]
            case "o" if self.peek() == "[":
                return self.option() or []
            case "u":
                return self.until(parameter.tokens[0].text)
        is_there = parameter.kind == "m" or (parameter.kind == "g" and self.peek() == "{")
        return self.argument() if is_there else [token._replace(place=call.place) for token in parameter.tokens]

    def _after_expanding_the_next(self) -> list[Token]:
        waiting = [self.pop()]
        while (following := self.pop()).text == r"\expandafter":
            waiting.append(self.pop())
        if not self.expand(following):
            self.push([following])
        return waiting

    def expanded(self) -> Iterator[Token]:
        while self:
            if not self.expand(token := self.pop()):
                yield token

    def at_once(self, tokens: list[Token]) -> list[Token]:
        """The expansion of a name, or of the body of an \\edef. Either is short."""
        inner = Expander(tokens, self.macros, self.depth + 1)
        inner.allowance = min(self.allowance, _LONGEST_AT_ONCE) if self.depth else _LONGEST_AT_ONCE
        allowed, expansion = inner.allowance, list(inner.expanded())
        self.allowance -= allowed - inner.allowance
        return expansion

    def define(self, command: Token, certain: bool = True) -> bool:
        """If `command` starts a definition, read it. Unless it is `certain` to be run, its macro becomes unreadable."""
        reader = DEFINERS.get(command.text)
        if reader is None:
            return False
        self.skip("*")
        name = "".join(token.text for token in self.argument())
        made = reader(self, name)
        if command.text != r"\providecommand" or name not in self.macros or name in GUESSED:
            self.macros = {**self.macros, **(made if certain else dict.fromkeys(made, Macro(None)))}
        if len(self.macros) > MOST_MACROS:
            raise InputError(f"{command.place}: the paper defines more than {MOST_MACROS:,} macros.")
        return True


def _newcommand(queue: Expander, name: str) -> Macros:
    arity, default = spell(queue.option() or []) or "0", queue.option()
    body, optional = queue.argument(), [] if default is None else [Parameter("o", default)]
    if not re.fullmatch("[0-9]", arity):
        return {name: Macro(None)}
    return {name: Macro(body, optional + [Parameter("m")] * (int(arity) - len(optional)))}


def _newenvironment(queue: Expander, name: str) -> Macros:
    return {**_newcommand(queue, rf"\begin{{{name}}}"), rf"\end{{{name}}}": Macro(queue.argument())}


def _def(queue: Expander, name: str) -> Macros:
    """An argument may end at one token, as in \\def\\pair(#1,#2)."""
    pattern = []
    while queue.peek() not in ("{", END_OF_FILE):
        pattern.append(queue.pop())
    body = queue.argument()
    opening, *ends = re.split("#[1-9]", "".join(token.text for token in pattern))
    if any(len(end) > 1 for end in ends) or "#" in "".join([opening, *ends]) or "\\" in opening:
        return {name: Macro(None)}
    return {name: Macro(body, [Parameter("u", _source(end)) if end else Parameter("m") for end in ends], opening)}


def _let(queue: Expander, name: str) -> Macros:
    queue.skip("=")
    target = queue.pop()
    return {name: queue.macros.get(target.text, Macro(_frozen([target])))}


def _source(text: str) -> list[Token]:
    return tokenize(text, Place("", 0))


def _operator(queue: Expander, name: str) -> Macros:
    return {name: Macro([*_source(r"\operatorname{"), *queue.argument(), *_source("}")])}


def _paired_delimiter(queue: Expander, name: str) -> Macros:
    body = [*_source(r"\left"), *queue.argument(), *_source(r"#3\right"), *queue.argument()]
    return {name: Macro(body, [Parameter(kind) for kind in "som"])}


def _paired_delimiter_with_body(queue: Expander, name: str, has_ends: bool) -> Macros:
    """A second macro takes the arguments, once the first has dropped the star and the size."""
    arity = spell(queue.option() or [])
    before, left, right, after = (queue.argument() if has_ends or at in (1, 2) else [] for at in range(4))
    inside = queue.argument()
    body = [*before, *_source(r"\left"), *left, *inside, *_source(r"\right"), *right, *after]
    inner = Macro(body, [Parameter("m")] * int(arity)) if re.fullmatch("[0-9]", arity) else Macro(None)
    return {name: Macro(_source(f"{name}@body"), [Parameter("s"), Parameter("o")]), f"{name}@body": inner}


def _document_command(queue: Expander, name: str) -> Macros:
    signature, body, parameters = Tokens(queue.argument()), queue.argument(), []
    while signature:
        if (kind := signature.pop().text) not in "smogOG+!":
            return {name: Macro(None)}
        if kind.isalpha():
            parameters.append(Parameter(kind.lower(), signature.argument() if kind.isupper() else _source(NO_VALUE)))
    return {name: Macro(body, parameters)}


def _expanded_def(queue: Expander, name: str) -> Macros:
    macro = _def(queue, name)[name]
    with suppress(Unreadable):
        if macro.body is not None and not macro.parameters:
            body = queue.at_once(macro.body)
            if not any(token.text in _COUNTERS or token.text.startswith(r"\if") for token in body):
                return {name: macro._replace(body=[token._replace(frozen=False) for token in body])}
    return {name: Macro(None)}


DEFINERS: dict[str, Callable[[Expander, str], Macros]] = {
    **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"), _newcommand),
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _newenvironment),
    **dict.fromkeys((rf"\{verb}DocumentCommand" for verb in ("New", "Renew", "Declare", "Provide")), _document_command),
    **dict.fromkeys((r"\def", r"\gdef"), _def),
    **dict.fromkeys((r"\edef", r"\xdef"), _expanded_def),
    r"\let": _let,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _paired_delimiter,
    r"\DeclarePairedDelimiterX": partial(_paired_delimiter_with_body, has_ends=False),
    r"\DeclarePairedDelimiterXPP": partial(_paired_delimiter_with_body, has_ends=True),
}


@cache
def standard_macros() -> Macros:
    queue = Expander(_source((files(__package__) / "standard.tex").read_text("utf-8")), {})
    while queue:
        queue.define(queue.pop())
    return {name: macro._replace(body=_frozen(macro.body or [])) for name, macro in queue.macros.items()}
