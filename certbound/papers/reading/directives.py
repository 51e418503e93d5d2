"""The text of a `% certbound:` comment, in LaTeX or plain notation, as a list of clauses."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from certbound.errors import InputError
from certbound.formula.latex_names import GREEK, name_to_latex
from certbound.papers.reading.document import Directive
from certbound.papers.reading.lexemes import Lexeme, names_in, variable_name
from certbound.papers.reading.lexer import FUNCTIONS, lex
from certbound.papers.reading.macros import Expander
from certbound.papers.reading.tokens import Place, Unreadable, tokenize

LONGEST_TEXT = 2_000

Kind = Literal["assume", "define", "term", "check", "skip", "forget", "accept", "lemma", "split", "substitute"]
HINTS = ("lemma", "split", "substitute")

_LASTING = (
    r"always|global(?:ly)?|throughout|everywhere|henceforth|from (?:here|now)(?: on)?"
    r"|for the (?:rest|remainder)(?: of (?:the |this )?(?:file|paper|document))?"
)
_KEYWORDS: dict[Kind, str] = {
    "assume": r"assum(?:e|ing|ptions?)(?: that)?|suppose|given|for(?: ?all)?",
    "define": r"def(?:ine|initions?)?|let|where|set",
    "term": r"terms?|var(?:iable)?s?|symbols?|opaque|atoms?|declare",
    "check": r"check|verify",
    "skip": r"skip|ignore",
    "forget": r"forget|reset|clear",
    "lemma": "lemma",
    "split": "split",
    "substitute": "substitute",
}
_SETS = {
    "positive integer": r"\mathbb{Z}_{>0}",
    "nonnegative integer": r"\mathbb{Z}_{\ge0}",
    "integer": r"\mathbb{Z}",
    "int": r"\mathbb{Z}",
    "natural": r"\mathbb{N}",
    "positive real": r"\mathbb{R}_{>0}",
    "positive": r"\mathbb{R}_{>0}",
    "nonnegative": r"\mathbb{R}_{\ge0}",
    "real": r"\mathbb{R}",
}
_SET = rf"(?P<set>{'|'.join(_SETS)})s?(?: numbers?)?"
_WORDS = {"in": r"\in", "and": ",", "oo": r"\infty", "inf": r"\infty", "infty": r"\infty", "sqrt": r"\sqrt"}
_TWINS = [(rf"\{name}", rf"\var{name}") for name in ("epsilon", "phi", "theta", "rho")]
_COMPARES = re.compile(r"[<>≤≥≠∈]|!=|\\(?:[lgn]eq?|[lg]t|[lg]eqslant|in)(?![a-z])|\bin\b")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^][]*\]|\{[^{}]*\}")
_PLAIN = re.compile(
    r"""\\(?:math[a-z]+|text[a-z]*|operatorname)\s*\{[^{}]*\} | _\{[^{}]*\} | \\[A-Za-z]+ | \\.
      | (?P<scientific>[0-9.]+[eE][-+]?[0-9]{1,3}(?![0-9]))
      | (?P<word>[A-Za-z]{2,})""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Vocabulary:
    """What the paper's displays use: it decides which symbol a word in a directive stands for."""

    commands: frozenset[str]
    symbols: frozenset[str]


@dataclass(frozen=True, eq=False)
class Clause:
    kind: Kind
    lexemes: list[Lexeme]
    place: Place
    lasting: bool  # for the rest of the file, not for the next display alone
    guessed: bool  # its line has no keyword that we know
    words: str = ""  # of "accept", the reason

    @cached_property
    def names(self) -> frozenset[str]:
        return names_in(self.lexemes)

    @cached_property
    def is_indexed(self) -> bool:
        """Whether it defines a name such as a_n, which bears on a_2 too."""
        return self.kind == "define" and any(lexeme.inner for lexeme in self.lexemes)


def clauses(directive: Directive, vocabulary: Vocabulary) -> list[Clause]:
    if len(directive.text) > LONGEST_TEXT:
        raise InputError(f"{directive.place}: this directive has over {LONGEST_TEXT:,} characters. Split it up.")
    if accepted := re.match(r"\s*accept(?:ed)?\b[\s:]*(.*)", directive.text, re.IGNORECASE):
        if not accepted[1].strip():
            raise InputError(f"{directive.place}: 'accept' needs a reason, as in '% certbound: accept by Lemma 3'.")
        return [Clause("accept", [], directive.place, False, False, accepted[1].strip())]
    text = re.sub(r"(?<!\\)%.*", "", directive.text).replace("$", "").replace("non-neg", "nonneg").strip().rstrip(".")
    text = re.sub(r"^(assume)[-_ ]?(all\b|file\b|\*)", r"always \1 ", text, flags=re.IGNORECASE)
    text, lasting = re.subn(rf"(?<![A-Za-z\\])[-_]?(?:{_LASTING})(?![A-Za-z])[-_,:]?", " ", text, flags=re.IGNORECASE)
    found: list[tuple[Kind, str, bool]] = []  # with whether it makes its line local
    kind: Kind | None = None
    for part in _parts(text) or ["check"]:
        keyword, part = _keyword(part)
        membership = _membership(part)
        kind = keyword or kind
        if kind in HINTS:
            found.append((kind, part, True))
        elif membership:
            # "integer n" is a declaration, but "positive x" is an assumption.
            found.append(("assume", membership, kind == "assume" or not membership.endswith(("{Z}", "{R}"))))
        elif kind in ("define", "term") and not _COMPARES.search(_BRACKETED.sub("", part)):
            found.append((kind, part, False))
        elif kind in ("skip", "forget"):
            found.append((kind, part, kind == "skip"))
        elif part.lower() in ("", "true", "nothing", "none"):
            found.append(("check", "", True))
        else:
            found.append(("assume", part, True))
    local = not lasting and any(is_local for _, _, is_local in found)
    return [
        Clause(own, _lexemes(part, directive, vocabulary), directive.place, not local, kind is None)
        for own, part, _ in found
    ]


def _parts(text: str) -> list[str]:
    """Cut at semicolons, but not at the one in a term such as L(f; x), nor at the space `\\;`."""
    text = re.sub(r"\\text\{\s*and\s*\}|,\s*\\q?quad\b", ", ", text)
    parts = []
    for part in re.split(r"(?<!\\);(?![^()\[\];]*\))", text):
        # In "x > 0, n integer", only n is an integer.
        first, *rest = re.split(rf"(?:,|\band\b)(?=[^<>=≤≥,]*\s(?:{'|'.join(_SETS)})s?\s*$)", part, maxsplit=1)
        parts += [first, *rest] if _COMPARES.search(first) else [part]
    return [part.strip() for part in parts if part.strip()]


def _keyword(part: str) -> tuple[Kind | None, str]:
    for kind, words in _KEYWORDS.items():
        if match := re.match(rf"(?:{words})(?:\s*:(?!=)|\s+|$|(?=\\))", part, re.IGNORECASE):
            return kind, part[match.end() :].strip()
    return None, part


def _membership(part: str) -> str | None:
    """`integers n, k` or `n is a positive integer`, as membership of a set."""
    if match := re.fullmatch(rf"(?P<names>.+?)\s+(?:(?:is|are|be)\s+)?(?:an?\s+)?{_SET}", part) or re.fullmatch(
        rf"{_SET}(?:\s*:|\s)\s*(?P<names>.+)", part
    ):
        names = match["names"]
        if bounded := re.fullmatch(r"(.*?)\s*(?:[<>≤≥]|\\[lg]e).*", names):
            # In "integer n, x > 0", x may or may not be one.
            unclear = "," in names and not re.search(rf"{match['set']}s", part)
            return None if unclear else rf"{bounded[1]} \in {_SETS[match['set']]}, {names}"
        return re.sub(r"\s*,\s*|\s+(?:and\s+)?", ",", names) + rf" \in {_SETS[match['set']]}"
    return None


def _lexemes(text: str, directive: Directive, vocabulary: Vocabulary) -> list[Lexeme]:
    try:
        source = _as_latex(text, directive, vocabulary)
        tokens = list(Expander(tokenize(source, directive.place), directive.macros).expanded())
    except Unreadable as error:
        mentioned = lex(tokenize(text, directive.place))
        return [Lexeme("BAD", str(error), directive.place, inner=names_in(mentioned)), *mentioned]
    used = vocabulary.commands
    twins = {a: b for pair in _TWINS for a, b in (pair, pair[::-1]) if a not in used and b in used}
    return lex([token._replace(text=twins.get(token.text, token.text)) for token in tokens])


def _as_latex(text: str, directive: Directive, vocabulary: Vocabulary) -> str:
    known = {variable_name(symbol) for symbol in vocabulary.symbols}

    def word(match: re.Match[str]) -> str:
        name = match["word"]
        if match["scientific"]:
            return f"{Decimal(match[0]):f}" if match[0].count(".") < 2 else match[0]
        if not name:
            return match[0]
        if name == "eps":
            if {r"\epsilon", r"\varepsilon"} <= vocabulary.commands and r"\eps" not in directive.macros:
                raise Unreadable(r"the paper uses both \epsilon and \varepsilon. Write the one that eps stands for")
            return r"\eps " if r"\eps" in directive.macros else r"\epsilon "
        if name in _WORDS or name.lower() in FUNCTIONS:
            return _WORDS.get(name, rf"\operatorname{{{name.lower()}}}") + " "
        if name in known or name_to_latex(name)[1:] in GREEK:
            return name_to_latex(name) + " "
        if "\\" + name in directive.macros and not directive.macros["\\" + name].parameters and not set(name) <= known:
            return f"\\{name} "
        # In "x > 0 if y > 0", the word is no product, even if i and f are variables.
        stands_apart = re.search(r"(?:^|[^\\A-Za-z])[\w)}\]]+\s+$", match.string[: match.start()])
        letters = {symbol[0] for symbol in known if symbol[1:2] in ("", "_")}
        if set(name) <= letters.union(re.findall(r"\b[A-Za-z]\b", directive.text)) and not stands_apart:
            return name
        raise Unreadable(f"'{name}' is neither a keyword nor a symbol of the paper")

    def identifier(match: re.Match[str]) -> str:
        stem, rest = match[1], match[2]
        if stem == "log":
            return rf"\log_{{{rest.lstrip('_')}}}"
        latex = name_to_latex("x" + rest).replace("x", "{" + stem + "}", 1)
        if re.search("_[A-Za-z0-9]{2}", rest) and not any(symbol.endswith(rest) for symbol in known):
            raise Unreadable(f"the paper has no symbol {match[0]}")
        return latex

    text = re.sub(r"\\([NZR])(?![A-Za-z])", lambda m: m[0] if m[0] in directive.macros else rf"\mathbb{{{m[1]}}}", text)
    text = re.sub(r"(?:\*\*\s*)(-?[A-Za-z]\w*)(?![\w(])", r"**(\1)", text)
    text = text.replace("**", "^").replace("!=", r"\ne ")
    if not re.search(r"[{}]|\\(?!in\b|ne |mathbb)", re.sub(r"\\in .*", "", text)):
        text = re.sub(
            r"(?<![\\\w])(?![eE][0-9])([A-Za-z]+)(\d+(?:_[A-Za-z0-9]+)*|(?:_[A-Za-z0-9]+)+)", identifier, text
        )
    text = re.sub(r"\^\s*(-?[0-9]+(?:\.[0-9]+)?|-[A-Za-z]+)", r"^{\1}", text)
    return _braced_arguments(_PLAIN.sub(word, text))


def _braced_arguments(text: str) -> str:
    """x^(a + b) and sqrt(x), with braces for their brackets."""
    closings, result = [], ""
    for part in re.split(r"(\^\s*\(|\\sqrt\s*\(|[()])", text):
        if part.endswith("("):
            closings.append(")" if part == "(" else "}")
            result += part if part == "(" else part[:-1] + "{"
        else:
            result += closings.pop() if part == ")" and closings else part
    return result
