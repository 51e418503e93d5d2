"""Walk through a paper and the files it inputs, and pick out its displays, directives, inline formulas and prose."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from certbound.errors import InputError
from certbound.papers.reading.control import LOOPS
from certbound.papers.reading.macros import DEFINERS, GUESSED, Expander, Macro, Macros, standard_macros
from certbound.papers.reading.markdown import markdown_to_tex
from certbound.papers.reading.tokens import END_OF_FILE, MOST_TOKENS, Place, Token, Unreadable, spell, tokenize
from certbound.textfiles import decode

MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd")
SUFFIXES = (".tex", ".ltx", *MARKDOWN_SUFFIXES)
MOST_BYTES = 4_000_000
MOST_FILES = 1_000
MOST_EXPANSION = 1_000_000  # tokens, in the whole paper

_DISPLAY = re.compile(r"(equation|displaymath|(fl|x)?align(at)?|gather|multline|(IEEE)?eqnarray|dmath|empheq)\*?")
_INNER = {"aligned", "alignedat", "split", "gathered", "multlined"}
_TAKES_ARGUMENT = ("alignat", "xalignat", "alignedat", "IEEEeqnarray", "empheq")
_INPUTS = dict.fromkeys((r"\input", r"\include", r"\subfile", r"\import", r"\subimport"), ".tex")
_INPUTS |= {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
_SIGNS = {r"\le", r"\ge", r"\sum", r"\int", r"\sqrt", r"\left", r"\right", r"\dots", r"\tag", r"\,", "\\\\"}
_STYLES = (".sty", ".cls")
_SOURCES = (".tex", ".ltx", ".def", ".tikz", ".pgf", ".bbl", *_STYLES)
_PACKAGES = Path(__file__).with_name("packages")
_BRANCHES_IN_BRACES = re.compile(r"\\(if(thenelse|toggle|bool|def|undef|csdef|strempty)|If[A-Za-z]+|AtBeginDocument)")
_COMES_WITH_TEX = {"glyphtounicode", "xy", "xypic", "epsf"}
_HEADINGS = {r"\part": 0, r"\chapter": 0, r"\section": 1, r"\subsection": 2, r"\subsubsection": 3}
_REFERENCES = {r"\eqref", r"\ref", r"\cref", r"\Cref", r"\autoref"}
_LONGEST_INLINE = 1_000  # tokens
_STRUCTURE = {r"\begin", r"\end", r"\[", r"\]", "$", *_INPUTS, *DEFINERS}
_MOST_CALLS = 3  # from a macro in prose to the structure that it stands for
_TOKENS_A_LOOK = 100  # looking through that many costs about as much as expanding one
_STATEMENT = re.compile("proof|theorem|lemma|proposition|corollary")


@dataclass(frozen=True)
class Directive:
    text: str
    place: Place
    macros: Macros


@dataclass
class Display:
    place: Place
    environment: str
    tokens: list[Token] = field(default_factory=list)  # macros expanded
    problem: str = ""
    labels: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class MissingFile:
    name: str
    place: Place
    problem: str = "was not found"


@dataclass(frozen=True)
class Inline:
    place: Place
    tokens: list[Token]  # macros expanded; none if they cannot be


@dataclass(frozen=True)
class Heading:
    level: int  # 0 for a chapter


@dataclass(frozen=True)
class Environment:
    name: str
    begins: bool
    is_titled: bool = False


@dataclass(frozen=True)
class Label:
    name: str
    is_reference: bool


Item = Directive | Display | MissingFile | Inline | Heading | Environment | Label | str  # a str is prose


def scan(path: Path, macros: Macros | None = None) -> list[Item]:
    """The paper's items in source order, except that a directive inside a display comes before it."""
    found: list[Item] = []
    for is_prose, items in groupby(_Scanner(path, macros).items(), lambda item: isinstance(item, str)):
        run = list(items)
        found += ["".join(map(str, run))] if is_prose else run
    return found


def macros_on_reaching(part: Path, root: Path) -> Macros | None:
    """None if `root` does not input `part`."""
    with suppress(InputError):
        scanner, wanted = _Scanner(root), part.resolve()
        for _ in scanner.items():
            if wanted in scanner.loaded:
                break
        return scanner.loaded.get(wanted)
    return None


class _Scanner:
    def __init__(self, path: Path, macros: Macros | None = None) -> None:
        self.loaded: dict[Path, Macros] = {}  # each file, and the macros at its start
        self._folder, self._markdown = path.parent, path.suffix.lower() in MARKDOWN_SUFFIXES
        self._queue = Expander([], macros or standard_macros())
        self._open: list[Path] = []
        self._outer: list[Macros] = []  # the macros to go back to at the end of each open group
        self._conditionals = self._bytes = self._files = self._expansion = 0
        self._expanding: Place | None = None
        self._place = Place(str(path), 1)
        self._load(path)

    def items(self) -> Iterator[Item]:
        while self._queue:
            token = self._queue.pop()
            self._place = token.place
            if token.place.file.endswith(_STYLES):
                self._read_style(token)
                continue
            try:
                yield from self._visit(token)
            except Unreadable as error:
                raise InputError(f"{token.place}: after {token.text}, {error}.") from None

    def _read_style(self, first: Token) -> None:
        """Only its definitions count. One of LaTeX's commands that it rebuilds from internals keeps its meaning."""
        queue, depth = self._queue, len(self._open)
        before = queue.macros, self._outer[:], self._conditionals, self._expansion
        queue.push([first])
        try:
            while len(self._open) >= depth:
                self._visit_style(queue.pop())
        except InputError:  # it is beyond us, and a display that needs it will say so
            queue.macros = before[0]
            while queue and len(self._open) >= depth:
                self._end_file()
                self._visit_style(queue.pop())
        _, self._outer, self._conditionals, self._expansion = before
        own = {name: macro for name, macro in queue.macros.items() if not _is_restyled(name, macro)}
        queue.macros = {**before[0], **own}

    def _visit_style(self, token: Token) -> None:
        if token.text == END_OF_FILE:
            self._open.pop()
            return
        with suppress(Unreadable):
            if token.text in _INPUTS:
                list(self._input(token))
            elif token.text in ("{", "}"):
                self._group(opens=token.text == "{")
            elif token.text == r"\endinput" and not self._conditionals:
                self._end_file()
            elif not self._follow(token):
                self._conditional(token)

    def _visit(self, token: Token) -> Iterator[Item]:
        queue, text = self._queue, token.text
        if text.isalnum() and text not in queue.macros:
            yield " " * token.spaced + text + queue.words()
        elif text == END_OF_FILE:
            self._open.pop()
        elif text[0] == "%":
            yield Directive(text[1:], token.place, queue.macros)
        elif self._follow(token):
            pass
        elif text in _INPUTS:
            yield from self._input(token)
        elif text in (r"\begin", r"\end"):
            yield from self._environment(token)
        elif text == r"\[":
            yield from self._display(Display(token.place, ""), r"\]")
        elif text == "$" and not queue.next_is_spaced() and queue.skip("$"):
            yield from self._display(Display(token.place, ""), "$")
        elif text in ("$", r"\("):
            yield self._inline(token.place, "$" if text == "$" else r"\)")
        elif text in _HEADINGS:
            yield Heading(_HEADINGS[text])
            self._skip_heading()
        elif text in (r"\paragraph", r"\subparagraph"):
            yield f"{text} . "  # a sentence that is not understood
            self._skip_heading()
        elif (text == r"\label" or text in _REFERENCES) and queue.peek() == "{":
            yield Label(spell(queue.argument()), text != r"\label")
        elif text == r"\item":
            yield Environment("item", begins=True)
        elif text in (r"\proof", r"\qed"):
            yield Environment("proof", begins=text == r"\proof")
        elif text in ("{", r"\begingroup", "}", r"\endgroup"):
            self._group(opens=text in ("{", r"\begingroup"))
        elif text == r"\endinput":
            self._end_file()
        elif not self._conditional(token):
            yield " " * token.spaced + text + " " * (text[0] == "\\") + queue.words()

    def _inline(self, place: Place, closing: str) -> Inline:
        """A stray $ must not hide the directive or the display that follows it."""
        queue, tokens, depth = self._queue, list[Token](), 0
        while queue.peek() != closing or depth > 0:
            is_stray = queue.peek() in ("", END_OF_FILE, r"\[") or queue.peek()[0] == "%"
            if is_stray or len(tokens) > _LONGEST_INLINE or self._display_begins():
                queue.push(tokens)
                return Inline(place, [])
            tokens.append(queue.pop())
            depth += (tokens[-1].text == "{") - (tokens[-1].text == "}")
        queue.pop()
        try:
            return Inline(place, list(Expander(tokens, queue.macros).expanded()))
        except Unreadable:
            return Inline(place, [])

    def _display_begins(self) -> bool:
        return self._queue.peek() == r"\begin" and bool(_DISPLAY.match(self._queue.peek(16), len(r"\begin{")))

    def _follow(self, token: Token) -> bool:
        """Style files hold TeX that is beyond us. It matters only if a checked display uses it, and then it says so."""
        try:
            return self._define(token) or self._expand_structure(token)
        except Unreadable:
            return True

    def _define(self, token: Token) -> bool:
        everywhere = token.text in (r"\gdef", r"\xdef") or (token.text == r"\global" and self._queue.peek() in DEFINERS)
        before = self._queue.macros
        if not self._queue.define(
            self._queue.pop() if everywhere and token.text == r"\global" else token, not self._conditionals
        ):
            return False
        if everywhere:
            made = {name: macro for name, macro in self._queue.macros.items() if before.get(name) is not macro}
            self._outer = [{**macros, **made} for macros in self._outer]
        return True

    def _group(self, opens: bool) -> None:
        if opens:
            self._outer.append(self._queue.macros)
        elif self._outer:
            self._queue.macros = self._outer.pop()

    def _conditional(self, token: Token) -> bool:
        """Few tests are decided. Under the others both branches are read, but no macro is trusted."""
        text = token.text
        if text == r"\newif":
            self._queue.pop()
        elif _BRANCHES_IN_BRACES.fullmatch(text):
            branches = []
            while self._queue.peek() == "{":
                branches += self._queue.argument()
            self._conditionals += 1
            self._queue.push([*branches, token._replace(text=r"\fi")])
        elif text == r"\ifx" and (are_same := self._are_same()) is not None:
            self._choose_branch(are_same)
        elif text == r"\iffalse" or (text == r"\if" and self._queue.peek() == "0" and self._queue.peek(2) != "00"):
            self._choose_branch(False)
        elif _is_conditional(text) or text == r"\fi":
            self._conditionals = max(0, self._conditionals + (-1 if text == r"\fi" else 1))
        else:
            return False
        return True

    def _are_same(self) -> bool | None:
        """Only for a macro that is looking for its own name, at the end of a list that it walks."""
        first = self._queue.pop()
        macro = self._queue.macros.get(first.text)
        if macro and macro.parameters and any(part.text == first.text for part in macro.body or []):
            return self._queue.pop().text == first.text
        self._queue.push([first])
        return None

    def _choose_branch(self, is_true: bool) -> None:
        branches, depth = [list[Token]()], 1
        while self._queue.peek() != END_OF_FILE:
            token = self._queue.pop()
            if not (depth := depth + _is_conditional(token.text) - (token.text == r"\fi")):
                break
            if token.text == r"\else" and depth == 1:
                branches.append([])
            else:
                branches[-1].append(token)
        chosen = [*branches, []][not is_true]
        if len(chosen) > 1 and chosen[-2].text == r"\expandafter":  # it only reaches over the \fi
            del chosen[-2]
        self._spend(len(chosen))
        self._queue.push(chosen)

    def _expand_structure(self, token: Token) -> bool:
        """In prose, expand only the macros that could open a display, define a macro, input a file or hide text."""
        macro = self._queue.macros.get(token.text)
        hides = macro is not None and macro.body == [] and macro.parameters and token.text not in standard_macros()
        if not (hides or token.text in (r"\expandafter", *LOOPS) or self._is_structural(token.text)):
            return False
        if token.place != self._expanding:  # an expansion keeps the line of its call, and so its allowance
            self._expanding, self._queue.allowance = token.place, MOST_TOKENS
        return self._expand(token)

    def _is_structural(self, name: str) -> bool:
        """LaTeX's insides, as in a class's \\maketitle, are never followed."""
        names = {name}
        for _ in range(_MOST_CALLS):
            bodies = [macro.body or [] for each in names if (macro := self._queue.macros.get(each))]
            self._spend(sum(map(len, bodies)) // _TOKENS_A_LOOK)
            called = ({part.text for part in body if not part.frozen} for body in bodies)
            names = set().union(*(each for each in called if "@" not in "".join(each)))
            if not names or names & _STRUCTURE:
                return bool(names)
        return False

    def _expand(self, token: Token) -> bool:
        before = self._queue.allowance
        expanded = self._queue.expand(token)
        self._spend(before - self._queue.allowance)
        return expanded

    def _spend(self, tokens: int) -> None:
        self._expansion += tokens
        if self._expansion > MOST_EXPANSION:
            raise InputError(f"{self._place}: macros expand to over {MOST_EXPANSION:,} tokens. Does one call itself?")

    def _environment(self, token: Token) -> Iterator[Item]:
        name, begins = spell(self._queue.argument()), token.text == r"\begin"
        if name == "document":
            yield Environment(name, begins)
            if not begins:
                self._end_file()
        elif begins and _DISPLAY.fullmatch(name):
            self._skip_layout(name)
            yield from self._display(Display(token.place, name.rstrip("*")), rf"\end{{{name}}}")
        else:
            self._group(begins)
            if _STATEMENT.match(name) or not self._expand_structure(token._replace(text=f"{token.text}{{{name}}}")):
                yield Environment(name.rstrip("*"), begins, begins and self._skip_title())

    def _skip_heading(self) -> None:
        """Its words are no part of the sentence that follows."""
        self._queue.skip("*")
        self._skip_title()
        with suppress(Unreadable):
            if self._queue.peek() == "{":
                self._queue.push([token for token in self._queue.argument() if token.text[0] == "%"])

    def _skip_title(self) -> bool:
        with suppress(Unreadable):
            return self._queue.option() is not None
        return True

    def _skip_layout(self, name: str) -> None:
        if name in ("empheq", "dmath") or (name in _INNER and self._queue.peek(3) in ("[t]", "[b]", "[c]")):
            self._queue.option()
        if name.startswith(_TAKES_ARGUMENT):
            self._queue.argument()

    def _display(self, display: Display, closing: str) -> Iterator[Item]:
        queue, outside = self._queue, self._queue.macros
        queue.allowance = MOST_TOKENS
        while queue.peek() not in ("", END_OF_FILE):
            token = queue.pop()
            if token.text in (r"\begin", r"\end"):
                name = spell(queue.argument())
                token = token._replace(text=f"{token.text}{{{name}}}")
                begins = token.text.startswith(r"\begin")
                # An array that fills its display lays out a chain. Any other is a matrix or a list of cases.
                if name == "array" and (not display.tokens if begins else display.environment == "eqnarray"):
                    display.environment, name = "eqnarray", "alignedat"
                if begins:
                    self._skip_layout(name)
                if name in _INNER or (_DISPLAY.fullmatch(name) and closing == "$"):
                    display.environment, token = display.environment or name.rstrip("*"), token._replace(text="\\\\")
            if token.text == closing and (closing != "$" or queue.skip("$")):
                break
            if token.text[0] == "%":
                yield Directive(token.text[1:], token.place, queue.macros)
                continue
            if len(token.text) == 1 and token.text not in queue.macros and len(display.tokens) < MOST_TOKENS:
                display.tokens += [] if display.problem else [token]
                continue
            try:
                if token.text == r"\label" or token.text in _REFERENCES:
                    self._note_label(display, token)
                if display.problem:
                    self._expand_structure(token)
                elif not self._define(token) and not self._expand(token):
                    display.tokens.append(token)
                if len(display.tokens) > MOST_TOKENS:
                    display.tokens.clear()
                    raise Unreadable(f"the display has more than {MOST_TOKENS:,} tokens. Split it up")
            except Unreadable as error:
                display.problem = str(error)
        else:
            raise InputError(f"{display.place}: this display is never closed. Add its closing delimiter.")
        if queue.peek().startswith("%"):
            trailing = queue.pop()
            if trailing.place == token.place:
                yield Directive(trailing.text[1:], trailing.place, queue.macros)
            else:
                queue.push([trailing])
        if not self._markdown:
            queue.macros = outside
        if display.tokens or display.problem:
            yield display

    def _note_label(self, display: Display, command: Token) -> None:
        name = self._queue.argument()
        (display.labels if command.text == r"\label" else display.references).append(spell(name))
        self._queue.push([command._replace(text="{"), command._replace(text="}")])

    def _input(self, command: Token) -> Iterator[Item]:
        queue, suffix = self._queue, _INPUTS[command.text]
        queue.option()
        braced, written = queue.peek() == "{", queue.argument()
        written += queue.argument() if command.text.endswith("import") else []
        while not braced and re.fullmatch(r"[\w./-]", queue.peek()) and not queue.next_is_spaced():
            written.append(queue.pop())
        with suppress(Unreadable):
            written = list(Expander(written, queue.macros).expanded())
        names = spell(written).split(",") if suffix != ".tex" else [spell(written)]
        for name in (name.strip(' "') for name in reversed(names)):
            spellings = [name + suffix] if suffix != ".tex" else [name + suffix, name]
            folders = (self._folder, Path(command.place.file).parent, *[_PACKAGES] * (suffix == ".sty"))
            found = [folder / file for folder in folders for file in spellings if os.path.isfile(folder / file)]
            if found and not self._may_read(found[0].resolve()):
                yield MissingFile(name, command.place, "is outside the paper's folder and is no TeX source")
            elif found and found[0].resolve() not in self._open:
                self._load(found[0])
            elif found and suffix == ".tex":
                raise InputError(f"{command.place}: {name} inputs itself, directly or not. Remove one {command.text}.")
            elif suffix == ".tex" and name.removesuffix(suffix) not in _COMES_WITH_TEX:
                yield MissingFile(name, command.place)

    def _may_read(self, path: Path) -> bool:
        """A result may quote what was read, so a paper from elsewhere must not name just any file."""
        return path.suffix.lower() in _SOURCES or path.is_relative_to(self._folder.resolve())

    def _load(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                data = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        self._bytes, self._files = self._bytes + len(data), self._files + 1
        if self._bytes > MOST_BYTES or self._files > MOST_FILES:
            limits = f"{MOST_BYTES:,} bytes or {MOST_FILES:,} files"
            raise InputError(f"With {path}, the paper is over {limits}. Check its parts one at a time.")
        source = re.sub(r"\r\n?", "\n", decode(data, str(path))).removeprefix("\ufeff")
        start = Place(str(path), 1)
        self._open.append(path.resolve())
        self.loaded[self._open[-1]] = self._queue.macros
        self._queue.push([Token(END_OF_FILE, start)])
        self._queue.push(tokenize(markdown_to_tex(source) if self._markdown else source, start))

    def _end_file(self) -> None:
        while self._queue.peek() not in ("", END_OF_FILE):
            self._queue.pop()


def _is_restyled(name: str, macro: Macro) -> bool:
    if name in _STRUCTURE or name in _HEADINGS or name in (r"\(", r"\)", r"\item", r"\proof", r"\paragraph"):
        return True
    if name.isascii() and not name.startswith("\\"):  # a character that it makes active for a while
        return name not in standard_macros() or macro is not standard_macros()[name]
    is_known = (name in standard_macros() and name not in GUESSED) or name in _SIGNS
    return is_known and (macro.body is None or any("@" in token.text for token in macro.body))


def _is_conditional(command: str) -> bool:
    return command.startswith(r"\if") and command != r"\iff" and not _BRANCHES_IN_BRACES.fullmatch(command)
