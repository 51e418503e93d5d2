r"""Tokens grouped into what the eye sees: `\hat{f}_n` is one name, and every argument is in braces."""

import re
import string

from certbound.formula.latex_names import ACCENTS, GREEK
from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, Lexemes, joined, name_parts, names_in, split
from certbound.papers.reading.tokens import Token, Tokens, Unreadable, spell

MOST_NESTING = 50

_SIGNS, _DIGITS = frozenset("()[]+-,&/|"), frozenset(string.digits)
_NAMES = {letter: letter for letter in string.ascii_letters} | {f"\\{name}": name for name in GREEK}
_RELATIONS = {"<": "<", r"\le": "<=", ">": ">", r"\ge": ">=", "=": "==", r"\ne": "!="}
_RELATIONS |= {r"\coloneqq": ":=", r"\eqqcolon": "=:"}
FUNCTIONS = {name: name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "erfc")}
FUNCTIONS |= {f"{prefix}{name}": f"a{name}" for prefix in ("a", "ar", "arc") for name in ("sinh", "cosh", "tanh")}
FUNCTIONS |= {"ln": "log", "arctan": "atan", "atan": "atan", "abs": "Abs", "floor": "floor", "ceil": "ceiling"}
FUNCTIONS |= {"min": "Min", "max": "Max", "arcsin": "asin", "arccos": "acos"}
OPERATORS = {name: name for name in ("sup", "inf", "argmin", "argmax", "Var", "Cov", "tr")}
OPERATORS |= {"E_bb": "E", "E_rm": "E", "Pr": "P", "P_bb": "P", "Prob": "P", "var": "Var", "cov": "Cov", "V_bb": "Var"}
OPERATORS |= {"Tr": "tr", "trace": "tr", "I_bb": "indicator", "1_bb": "indicator", "1_bold": "indicator"}
_OTHER_RELATIONS = re.compile(
    r"\\(to|approx|simeq|sim|asymp|cong|equiv|propto|doteq|lesssim|gtrsim|lessapprox|ll|gg|in|notin|n[lg](eq|ess|tr)"
    r"|(prec|succ|subset|supset)(eq)?)"
)
_ACCENTS = {command: suffix for suffix, command in ACCENTS.items()} | {
    r"\mathscr": "scr",
    r"\ddot": "ddot",
    r"\mathfrak": "frak",
}
# Letters in these faces are usually vectors, sets or operators.
_NOT_REAL = {r"\boldsymbol": "bold", r"\vec": "vec", r"\mathbb": "bb"}
_WORD_FACES = {r"\mathrm", r"\operatorname", r"\mathsf", r"\mathtt", r"\mathit"}
_OLD_FACES = {r"\rm": r"\mathrm", r"\cal": r"\mathcal", r"\bf": r"\boldsymbol"}
_MARKS = {"*": "star", r"\star": "star", r"\prime": "prime", r"\dagger": "dagger"}
# Any other single word in \text{...} is a name.
_CONNECTIVE = re.compile(
    "and|or|iff?|for|so|as|by|with|when(ever)?|where|since|hence|thus|therefore|then|implies|because|using|provided"
    "|assuming|unless|otherwise|while|but|mod|at"
)
_IN_ANOTHER_SENSE = re.compile(r"[dDpP?]|law|dist\w*\.?|\\mathcal ?[DL]")
_TAKES_A_TEXT = re.compile(r"\\(text(?!style)|math|[hm]box|operatorname|boldsymbol|substack)")
_THIN = re.compile(r"-.*|[0-5](\.[0-9]+)? ?(pt|mm|mu)|0?\.[0-9]+ ?em")
_SIDED_BARS = {
    **dict.fromkeys((r"\lvert", r"\left|", r"\left\lvert"), ("OPEN_BAR", "|")),
    **dict.fromkeys((r"\rvert", r"\right|", r"\right\rvert"), ("CLOSE_BAR", "|")),
    **dict.fromkeys((r"\lVert", r"\left\|", r"\left\lVert"), ("OPEN_BAR", r"\|")),
    **dict.fromkeys((r"\rVert", r"\right\|", r"\right\rVert"), ("CLOSE_BAR", r"\|")),
    r"\left<": (r"\langle", r"\langle"),
    r"\right>": (r"\rangle", r"\rangle"),
}


def lex(tokens: list[Token], nesting: int = 0) -> list[Lexeme]:
    """Never raises: what cannot be read becomes a BAD lexeme, and spoils only its own side of a relation."""
    lexer, found = _Lexer(tokens, nesting), []
    while lexer:
        token = lexer.pop()
        try:
            found += lexer.read(token)
        except Unreadable as error:
            found.append(Lexeme("BAD", str(error), token.place))
    for at in _unpaired_bars(found) if lexer.has_sided_bars else ():
        found[at] = found[at]._replace(kind=found[at].text)
    return found


def _unpaired_bars(lexemes: Lexemes) -> list[int]:
    r"""As in \left. X \right| Y, where the bar encloses nothing."""
    opening, closing = list[int](), list[int]()
    for at, lexeme in enumerate(lexemes):
        if lexeme.kind == "OPEN_BAR":
            opening.append(at)
        elif lexeme.kind == "CLOSE_BAR" and opening:
            opening.pop()
        elif lexeme.kind == "CLOSE_BAR":
            closing.append(at)
    return opening + closing


def _make(token: Token, kind: str, text: str | None = None) -> Lexeme:
    return Lexeme(kind, kind if text is None else text, token.place, token.spaced)


def _words(tokens: list[Token]) -> str:
    return spell([token for token in tokens if token.text not in (r"\text", r"\mathrm", r"\rm", "{", "}", "$")])


def _braced(token: Token, inside: Lexemes) -> list[Lexeme]:
    return [_make(token, "{"), *inside, _make(token, "}")]


def _in_braces(token: Token, inside: list[Token]) -> list[Token]:
    return [token._replace(text="{"), *inside, token._replace(text="}")]


class _Lexer(Tokens):
    def __init__(self, tokens: list[Token], nesting: int) -> None:
        super().__init__(tokens)
        self._nesting, self.has_sided_bars = nesting, False

    def read(self, token: Token) -> list[Lexeme]:
        if token.text in _SIGNS:
            return [_make(token, token.text)]
        if token.text in _DIGITS or (token.text == "." and self.ahead(1) in _DIGITS):
            return [self._number(token)]
        if token.text == "." and self.peek(2) == "..":
            self.pop(), self.pop()
            return [_make(token, r"\dots")]
        is_name = token.text in _NAMES
        found = [_make(token, "NAME", _NAMES[token.text])] if is_name else self._relation(token) or self._single(token)
        return self._scripts(token, found[0]) if len(found) == 1 and found[0].kind in SYMBOLS else found

    def _lex(self, tokens: list[Token]) -> list[Lexeme]:
        if self._nesting >= MOST_NESTING:
            raise Unreadable(f"braces nest more than {MOST_NESTING} deep")
        if tokens and (face := tokens[0]).text in _OLD_FACES:
            tokens = [face._replace(text=_OLD_FACES[face.text]), *_in_braces(face, tokens[1:])]
        return lex(tokens, self._nesting + 1)

    def _argument(self) -> list[Lexeme]:
        tokens = self.argument()
        if len(tokens) == 1 and tokens[0].text in (r"\frac", r"\sqrt", r"\text", *_ACCENTS, *_NOT_REAL, *_WORD_FACES):
            for _ in range(2 if tokens[0].text == r"\frac" else 1):
                tokens += _in_braces(tokens[0], self.argument())
        return self._lex(tokens)

    def _script(self) -> list[Lexeme]:
        if re.fullmatch(" ?[0-9]{2}", self.ahead(2)):
            raise Unreadable(
                f"TeX raises or lowers only the first digit of {self.peek(2)}. Put braces around the number"
            )
        return self._argument()

    def _number(self, token: Token) -> Lexeme:
        digits = token.text
        while not self.next_is_spaced():
            if re.match(r"[0-9]" if "." in digits else r"\.?[0-9]", self.ahead(2)):
                digits += self.pop().text
            elif re.fullmatch("[1-9][0-9]*", digits) and (
                gap := re.match(r"(\\,|\{,\})[0-9]{3}(?![0-9])", self.peek(7))
            ):
                for _ in range(1 if gap[1] == r"\," else 3):
                    self.pop()
            else:
                break
        if re.match("0[0-9]", digits):
            raise Unreadable(f"{digits} looks like part of a longer number. Write numbers without commas")
        if re.match(r"[eE]-?[0-9]", self.ahead(3)):
            raise Unreadable(f"{digits}e... may be scientific notation. Write {digits} \\cdot 10^{{...}}")
        return _make(token, "NUMBER", digits)

    def _relation(self, token: Token) -> list[Lexeme]:
        text = token.text
        if text in "<>=:" and text + self.ahead(1) in ("<=", ">=", "==", ":=", "=:"):
            return [_make(token, "RELATION", text + self.pop().text)]
        if text == r"\not" or (text == "!" and token.spaced and not self.next_is_spaced() and self.peek() == "="):
            negated = self.pop().text
            return [_make(token, "RELATION", "!=" if negated == "=" else rf"\not{negated}")]
        if text in (r"\overset", r"\underset"):
            return self._stacked(token, self.argument(), self._argument())
        if text in _RELATIONS or _OTHER_RELATIONS.fullmatch(text):
            return [_make(token, "RELATION", _RELATIONS.get(text, text))]
        return []

    def _stacked(self, token: Token, label: list[Token], below: Lexemes) -> list[Lexeme]:
        """A relation with a label, or an operator with its subscript under it."""
        if [lexeme.kind for lexeme in below] != ["RELATION"]:
            if token.text == r"\overset":
                raise Unreadable(r"\overset is read only over a relation")
            return [*below, _make(token, "_"), *_braced(token, self._lex(label))]
        words = _words(label)
        if below[0].text == "==" and re.fullmatch(r"\(?(def\.?|\\(big)?triangle(up)?|\\Delta)\)?", words):
            return [below[0]._replace(text=":=")]
        if _IN_ANOTHER_SENSE.fullmatch(words):
            return [below[0]._replace(text=f"{below[0].text.replace('==', '=')}({words})")]
        return [below[0], _make(token, "TAG", words)]

    def _single(self, token: Token) -> list[Lexeme]:
        text, word = token.text, token.text.removeprefix("\\")
        if word == "arg" and self.peek() in (r"\min", r"\max"):
            word += self.pop().text[1:]
        if word in OPERATORS:
            return [_make(token, "OPERATOR", OPERATORS[word])]
        if word in FUNCTIONS and word not in ("floor", "ceil"):
            return [_make(token, "FUNCTION", FUNCTIONS[word])]
        if text in _ACCENTS or text in _NOT_REAL:
            return self._accented(token)
        if text in _WORD_FACES:
            self.skip("*")
            return self._word(token, self.argument())
        if text in (r"\left", r"\right") or text in _SIDED_BARS:
            sided = text + self.pop().text if text + self.peek() in _SIDED_BARS else text
            if sided in _SIDED_BARS:
                self.has_sided_bars = True
                return [_make(token, *_SIDED_BARS[sided])]
            self.skip(".")
            return []
        match text:
            case "{":
                return self._group(token)
            case r"\text":
                return self._text(token, self.argument())
            case "^" | "_":
                return [_make(token, text), *_braced(token, self._script())]
            case r"\frac" | r"\binom":
                return [_make(token, text), *_braced(token, self._argument()), *_braced(token, self._argument())]
            case r"\sqrt":
                index = self.option()
                root = [] if index is None else [_make(token, "["), *self._lex(index), _make(token, "]")]
                return [_make(token, text), *root, *_braced(token, self._argument())]
            case r"\underbrace" | r"\overbrace":
                inside = self._argument()
                label = self.argument() if self.skip("_" if text == r"\underbrace" else "^") else []
                if len(label) == 1 and _TAKES_A_TEXT.match(label[0].text):  # as in _\text{bias}
                    label = self.argument()
                is_claim = any(lexeme.kind == "RELATION" for lexeme in self._lex(label))
                return [*inside, *[_make(token, "TAG", f"({spell(label)})")] * is_claim]
            case r"\tag":
                self.skip("*")
                return [_make(token, "TAG", f"({_words(self.argument())})")]
            case r"\hspace" | r"\kern":
                self.skip("*")
                is_thin = _THIN.fullmatch(self._length() if text == r"\kern" else spell(self.argument()))
                self.push([token._replace(text=r"\," if is_thin else r"\quad")])
                return []
            case "\\\\":
                self.skip("*")
                if not self.next_is_spaced():
                    self.option()
            case r"\,":
                self.push([self.pop()._replace(spaced=True)] if self else [])
                return []
            case "*":
                return [_make(token, r"\cdot", "*")]
        environment = re.match(r"\\(begin|end)\{", text)
        return [_make(token, environment[1].upper() if environment else text, text)]

    def _length(self) -> str:
        length = re.match(r"[-0-9.]+[a-z]{2}", self.peek(12))
        if length is None:
            raise Unreadable("a length such as 2pt is missing")
        return "".join(self.pop().text for _ in length[0])

    def _group(self, token: Token) -> list[Lexeme]:
        inside = self._lex(self.until("}"))
        if not inside and self.peek() not in ("^", "_"):
            return []
        alone = len(inside) == 1 and inside[0].kind not in ("NUMBER", ",")
        return inside if alone or split(inside, "RELATION")[1] else _braced(token, inside)

    def _accented(self, token: Token) -> list[Lexeme]:
        inside, suffix = self._argument(), {**_ACCENTS, **_NOT_REAL}[token.text]
        if (named := f"{joined(inside)}_{suffix}") in OPERATORS:
            return [_make(token, "OPERATOR", OPERATORS[named])]
        if suffix == "bold" and joined(inside) in ("0", r"\nabla"):
            return inside
        if (
            suffix == "bold"
            and re.fullmatch("[a-z]{3,}|[A-Z][a-z]+", word := joined(inside))
            and len(inside) == len(word)
        ):
            return self._word(token, [token._replace(text=letter) for letter in word])
        if len(inside) != 1 or inside[0].kind not in SYMBOLS:
            return [_make(token, token.text), *_braced(token, inside)]
        stem, subscript, marks = name_parts(inside[0].text)
        kind = "WORD" if token.text in _NOT_REAL else inside[0].kind
        return [inside[0]._replace(kind=kind, text=f"{stem}_{suffix}{subscript}{marks}", spaced=token.spaced)]

    def _word(self, token: Token, tokens: list[Token]) -> list[Lexeme]:
        word = "".join(part.text for part in tokens if part.text not in (r"\,", r"\text", "{", "}")).replace(r"\_", "_")
        if word == "arg" and self.peek() in (r"\min", r"\max"):
            word += self.pop().text
        named = word + "_rm" if len(word) == 1 else word.replace("\\m", "m")
        if named in OPERATORS:
            return [_make(token, "OPERATOR", OPERATORS[named])]
        if "\\" in word and len(inside := self._lex(tokens)) == 1:
            return inside
        if word in FUNCTIONS:
            return [_make(token, "FUNCTION", FUNCTIONS[word])]
        if not re.fullmatch(r"[A-Za-z0-9][\w-]*|\([IVX]+\)", word):
            raise Unreadable(f"{token.text}{{{word}}} is not a name")
        if word == "d" or (len(word) == 1 and token.text == r"\mathit"):
            return [_make(token, "NAME", word)]
        return [_make(token, "NAME" if word == "e" else "WORD", word + "_rm" * (len(word) == 1 or word in GREEK))]

    def _text(self, token: Token, tokens: list[Token]) -> list[Lexeme]:
        if (
            re.fullmatch("[A-Za-z]+", word := spell(tokens))
            and not _CONNECTIVE.fullmatch(word)
            and not tokens[0].spaced
        ):
            return self._word(token, tokens)
        queue, found, in_math = Tokens([*tokens, token._replace(text="$")]), [], False
        while queue:
            stretch = queue.until("$")
            if in_math:
                found += self._lex(stretch)
            elif words := spell([part for part in stretch if part.text not in (r"\,", r"\quad")]):
                found.append(_make(token, "PROSE", words))
            in_math = not in_math
        return found

    def _scripts(self, token: Token, symbol: Lexeme) -> list[Lexeme]:
        """The name with its subscript, stars and primes, and then its exponent."""
        if self.peek() not in ("_", "^", "'"):
            return [symbol]
        (stem, subscript, marks), exponent = name_parts(symbol.text), []
        while self.peek() in ("_", "^", "'"):
            if self.skip("'"):
                marks += "_prime"
            elif self.skip("_"):
                index = self._script()
                if subscript or any(lexeme.kind == "BAD" for lexeme in index):
                    raise Unreadable(f"the subscript of {stem} cannot be read")
                subscript = "_{" + "".join(map(_in_subscript, index)).strip() + "}"
                kind = "WORD" if joined(index) in ("+", "-") else symbol.kind
                symbol = symbol._replace(kind=kind, inner=names_in(index), subscript=tuple(index))
            else:
                self.pop()
                raised = self._script()
                while raised and raised[0].text in _MARKS:
                    marks += "_" + _MARKS[raised.pop(0).text]
                raised = raised[1:] if marks and raised and raised[0].kind == "," else raised
                exponent += [_make(token, "^"), *_braced(token, raised)] if raised else []
        return [symbol._replace(text=stem + subscript + marks), *exponent]


def _in_subscript(lexeme: Lexeme) -> str:
    if lexeme.kind == "FUNCTION":
        return lexeme.text.lower()
    return "inf" if lexeme.text == r"\infty" else lexeme.text + " " * (lexeme.text in GREEK)
