"""A paper's macros, expanded as TeX would expand them. Nothing else in the paper is ever run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from certbound.errors import InputError
from certbound.papers.reading.tokens import END_OF_FILE, MOST_TOKENS, Place, Token, Tokens, Unreadable, spell, tokenize

MOST_MACROS = 5_000


class Macro(NamedTuple):
    body: list[Token] | None  # None if we cannot tell what the paper defines it as
    arity: int = 0
    default: list[Token] | None = None  # of the first argument, if that is optional
    starred: bool = False  # may be followed by a star that changes only its size


Macros = Mapping[str, Macro]


def _frozen(tokens: list[Token]) -> list[Token]:
    return [token._replace(frozen=True) for token in tokens]


class Expander(Tokens):
    """A queue of tokens with a table of macros. A definition makes a new table, so an old one can be kept."""

    def __init__(self, tokens: list[Token], macros: Macros) -> None:
        super().__init__(tokens)
        self.macros, self.allowance = macros, MOST_TOKENS

    def expand(self, token: Token) -> bool:
        """If `token` is a macro, put its expansion on the queue."""
        macro = None if token.frozen else self.macros.get(token.text)
        if macro is None:
            return False
        if macro.body is None:
            raise Unreadable(f"{token.text} has a definition that certbound cannot follow. Use a plain \\newcommand")
        if macro.starred:
            self.skip("*")
        arguments = [] if macro.default is None else [macro.default if (given := self.option()) is None else given]
        arguments += [self.argument() for _ in range(macro.arity - len(arguments))]
        body, expansion = Tokens(macro.body), []
        while body:
            part = body.pop()
            if part.text == "#" and body.peek().isdecimal() and 0 < int(body.peek()) <= len(arguments):
                expansion += arguments[int(body.pop().text) - 1]
            elif part.text != "#" or body.peek() != "#":
                expansion.append(part._replace(place=token.place))
            if len(expansion) > self.allowance:
                raise Unreadable(f"{token.text} expands to more than {MOST_TOKENS:,} tokens. Does it call itself?")
        self.allowance -= len(expansion)
        if expansion:
            expansion[0] = expansion[0]._replace(spaced=token.spaced)
        self.push(expansion)
        return True

    def expanded(self) -> Iterator[Token]:
        while self:
            if not self.expand(token := self.pop()):
                yield token

    def define(self, command: Token, certain: bool = True) -> bool:
        """If `command` starts a definition, read it. Unless it is `certain` to be run, its macro becomes unreadable."""
        reader = DEFINERS.get(command.text)
        if reader is None:
            return False
        self.skip("*")
        name = "".join(token.text for token in self.argument())
        made = reader(self, name)
        if command.text != r"\providecommand" or name not in self.macros:
            self.macros = {**self.macros, **(made if certain else dict.fromkeys(made, Macro(None)))}
        if len(self.macros) > MOST_MACROS:
            raise InputError(f"{command.place}: the paper defines more than {MOST_MACROS:,} macros.")
        return True


def _newcommand(queue: Expander, name: str) -> Macros:
    arity, default = spell(queue.option() or []) or "0", queue.option()
    body = queue.argument()
    return {name: Macro(body, int(arity), default) if re.fullmatch("[0-9]", arity) else Macro(None)}


def _newenvironment(queue: Expander, name: str) -> Macros:
    return {**_newcommand(queue, rf"\begin{{{name}}}"), rf"\end{{{name}}}": Macro(queue.argument())}


def _def(queue: Expander, name: str) -> Macros:
    parameters = ""
    while queue.peek() not in ("{", END_OF_FILE):
        parameters += queue.pop().text
    body = queue.argument()
    plain = "#1#2#3#4#5#6#7#8#9".startswith(parameters)
    return {name: Macro(body, len(parameters) // 2) if plain else Macro(None)}


def _let(queue: Expander, name: str) -> Macros:
    queue.skip("=")
    target = queue.pop()
    return {name: queue.macros.get(target.text, Macro(_frozen([target])))}


def _source(text: str) -> list[Token]:
    return tokenize(text, Place("", 0))


def _operator(queue: Expander, name: str) -> Macros:
    return {name: Macro([*_source(r"\operatorname{"), *queue.argument(), *_source("}")])}


def _paired_delimiter(queue: Expander, name: str) -> Macros:
    body = [*_source(r"\left"), *queue.argument(), *_source(r"#2\right"), *queue.argument()]
    return {name: Macro(body, 2, [], starred=True)}


def _paired_with_body(queue: Expander, name: str, has_ends: bool = False) -> Macros:
    """The size is the first argument, so the author's are numbered one higher."""
    arity = spell(queue.option() or []) or "0"
    parts = [queue.argument() for _ in range(5 if has_ends else 3)]
    before, left, right, after, inside = parts if has_ends else [[], *parts[:2], [], parts[2]]
    inside = [token for token in inside if token.text != r"\delimsize"]
    body = [*before, *_source(r"\left"), *left, *inside, *_source(r"\right"), *right, *after]
    for at, (sign, number) in enumerate(pairwise(body[:]), 1):
        if sign.text == "#" and number.text.isdecimal():
            body[at] = number._replace(text=str(int(number.text) + 1))
    return {name: Macro(body, int(arity) + 1, [], starred=True) if re.fullmatch("[0-9]", arity) else Macro(None)}


def _document_command(queue: Expander, name: str) -> Macros:
    signature, body = spell(queue.argument()).replace(" ", ""), queue.argument()
    return {name: Macro(None) if signature.strip("m") else Macro(body, len(signature))}


def _expanded_def(queue: Expander, name: str) -> Macros:
    return dict.fromkeys(_def(queue, name), Macro(None))


DEFINERS: dict[str, Callable[[Expander, str], Macros]] = {
    **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"), _newcommand),
    **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), _newenvironment),
    **dict.fromkeys((r"\NewDocumentCommand", r"\RenewDocumentCommand", r"\DeclareDocumentCommand"), _document_command),
    **dict.fromkeys((r"\def", r"\gdef"), _def),
    **dict.fromkeys((r"\edef", r"\xdef"), _expanded_def),
    r"\let": _let,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _paired_delimiter,
    r"\DeclarePairedDelimiterX": _paired_with_body,
    r"\DeclarePairedDelimiterXPP": partial(_paired_with_body, has_ends=True),
}


@cache
def standard_macros() -> Macros:
    queue = Expander(_source((files(__package__) / "standard.tex").read_text("utf-8")), {})
    while queue:
        queue.define(queue.pop())
    return {name: macro._replace(body=_frozen(macro.body or [])) for name, macro in queue.macros.items()}
