"""TeX source as tokens that remember their file and line."""

import re
import string
from typing import NamedTuple

from certbound.errors import InputError

MOST_TOKENS = 20_000  # in one argument or display
MOST_UNCLOSED = 1_000_000  # tokens passed in vain searches for a closing brace
END_OF_FILE = "end of file"
DIRECTIVE = r"[ \t]*(?i:certbound)(?:[ \t]*:|(?=[ \t]*$|[ \t]+(?:assume|check)\b))"
_PLAIN = frozenset(string.ascii_letters + string.digits + ".,;:()'-")
_LETTER = re.compile(" ?.")
_VERBATIM = r"[Vv]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?"
_TOKEN = re.compile(
    rf"""(?P<words>[A-Za-z][A-Za-z,.]*+(?:[ ][A-Za-z,.]++)*+)
      | (?P<skipped>\\begin\s*\{{(?P<name>{_VERBATIM})\}}(?s:.*?)(?:\\end\{{(?P=name)\}}|\Z)
          | \\(?:verb\*?|lstinline)(?P<mark>[^a-zA-Z\s\[{{]).*?(?:(?P=mark)|$)
          | \\(?:url|href)\{{[^{{}}\n]*\}})
      | %+{DIRECTIVE}(?P<directive>(?:[^\n\f]*[;,][ \t]*\n[ \t]*%(?!%*{DIRECTIVE}))*[^\n\f]*)
      | (?P<blank>\s+|%[^\n\f]*)
      | \\[A-Za-z@]+ | \\(?s:.) | .""",
    re.VERBOSE | re.MULTILINE,
)


class Unreadable(InputError):
    """A formula or a directive is ambiguous or unsupported. The message says why, and how to write it instead."""


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Token(NamedTuple):
    """A command, one character, or a directive: "%" and then its text."""

    text: str
    place: Place
    spaced: bool = False  # white space comes before it
    frozen: bool = False  # never expanded, whatever the paper redefines


class _OnOneLine(dict[str, Token]):
    """Its tokens by their spelling, so that prose need not make one for each letter."""

    def __init__(self, place: Place) -> None:
        self.place = place

    def __missing__(self, spelling: str) -> Token:
        return self.setdefault(spelling, Token(spelling[-1], self.place, len(spelling) > 1))


def tokenize(source: str, place: Place) -> list[Token]:
    tokens, spaced, line = [], False, _OnOneLine(place)
    for match in _TOKEN.finditer(source):
        text, kind = match[0], match.lastgroup
        if kind is None:
            tokens.append(Token("\\ " if text[1:].isspace() else text, line.place, spaced))
        elif kind == "words":
            tokens += map(line.__getitem__, _LETTER.findall(" " * spaced + text))
        elif kind == "directive":
            tokens.append(Token("%" + re.sub(r"\n[ \t]*%+", " ", match["directive"]), line.place))
        spaced = kind == "blank"
        if "\n" in text:
            line = _OnOneLine(Place(place.file, line.place.line + text.count("\n")))
    return tokens


def spell(tokens: list[Token]) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


class Tokens:
    """A queue of tokens, read with TeX's rules for arguments."""

    def __init__(self, tokens: list[Token]) -> None:
        self._stack, self._unclosed = tokens[::-1], 0

    def __len__(self) -> int:
        return len(self._stack)

    def peek(self, count: int = 1) -> str:
        """The text of the next `count` tokens."""
        if count == 1:
            return self._stack[-1].text if self._stack else ""
        return "".join([token.text for token in self._stack[: -count - 1 : -1]])

    def ahead(self, count: int) -> str:
        """The same, with the spaces before them."""
        return "".join([" " * token.spaced + token.text for token in self._stack[: -count - 1 : -1]])

    def next_is_spaced(self) -> bool:
        return bool(self._stack) and self._stack[-1].spaced

    def pop(self) -> Token:
        if not self._stack:
            raise Unreadable("the formula ends too early")
        return self._stack.pop()

    def push(self, tokens: list[Token]) -> None:
        self._stack += reversed(tokens)

    def words(self) -> str:
        """The letters and punctuation that come next. Most of a paper is such, so they are taken in one go."""
        stack, end = self._stack, len(self._stack)
        while end and stack[end - 1].text in _PLAIN:
            end -= 1
        taken = [" " + token.text if token.spaced else token.text for token in reversed(stack[end:])]
        del stack[end:]
        return "".join(taken)

    def skip(self, text: str) -> bool:
        return self.peek() == text and bool(self.pop())

    def until(self, closing: str) -> list[Token]:
        """The tokens before the next `closing` outside braces, which is dropped."""
        taken: list[Token] = []
        depth = 0
        while self._stack and len(taken) < MOST_TOKENS and self._stack[-1].text != END_OF_FILE:
            token = self._stack.pop()
            if token.text == closing and not depth:
                return taken
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        self.push(taken)
        self._unclosed += len(taken)
        if self._unclosed > MOST_UNCLOSED:
            self._unclosed = 0
            raise InputError(f"{taken[0].place}: too many braces or brackets here are never closed. Close them.")
        raise Unreadable(f"a closing {closing} is missing")

    def argument(self) -> list[Token]:
        if self.peek() in ("}", "$", r"\]", r"\end", END_OF_FILE):
            raise Unreadable("an argument is missing")
        return self.until("}") if self.skip("{") else [self.pop()]

    def option(self) -> list[Token] | None:
        return self.until("]") if self.skip("[") else None
