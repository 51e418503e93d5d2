"""One side of a relation as a term. Sorts come later: here every product is just its factors, in order."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from operator import truediv

from certbound.formula import Expr, Max, Min, binomial, call, exp, factorial, log, num, oo, sqrt, var
from certbound.formula.limits import MOST_LITERAL_DIGITS
from certbound.papers.reading.cursor import SEPARATORS, Unknown, stem_of, unbraced
from certbound.papers.reading.dots import closed_form
from certbound.papers.reading.groups import (
    ABSOLUTE,
    ANGLES,
    BRACES,
    BRACKETS,
    NORM,
    Group,
    Item,
    Items,
    parted,
    written,
)
from certbound.papers.reading.lexemes import SYMBOLS, Lexeme, name_parts, variable_name
from certbound.papers.reading.notation import TRANSPOSES
from certbound.papers.reading.operators import BINDERS, Operators
from certbound.papers.reading.tokens import Unreadable
from certbound.papers.terms import node

# Any other sign between two terms may bind more loosely than +, as ± and mod do.
_WITHIN_A_TERM = {r"\circ", r"\otimes", r"\odot", r"\partial", r"\nabla", r"\dots", r"\cdot", r"\frac", r"\binom"}
_WITHIN_A_TERM |= {r"\sqrt", r"\sum", r"\prod", r"\infty", r"\det", r"\top", "+", "-", "/", "^", "_", "!", "'"}
_INFIXES: dict[str, Callable[..., Expr]] = {r"\over": truediv, r"\choose": binomial, r"\wedge": Min, r"\vee": Max}
_PLAIN_FACTORS = {*SYMBOLS, "NUMBER", r"\sqrt"}
_OPERATOR_LETTERS = ("E", "P", "I", "O", "o", "Theta")
_ARITHMETIC = {"+", "-", "/", "NUMBER", r"\frac", r"\sum"}
_TERM_ADVICE = "If it is one quantity, declare it with '% certbound: term ...'"


class Parser(Operators):
    def whole(self) -> Expr:
        items = self.items = unbraced(self.items)
        if not items:
            raise Unreadable("one side of the relation, or a bracket, is empty")
        if words := [item.text for item in items if item.kind == "PROSE"]:
            raise (Unreadable if len(items) > 1 else Unknown)(f"the words '{words[0]}' stand in the formula")
        for sign in [item.kind for item in items if item.kind in _INFIXES]:
            parts = parted(items, sign)[0]
            if len(parts) == 2 and (sign in (r"\over", r"\choose") or all(len(part) == 1 for part in parts)):
                return _INFIXES[sign](*map(self.read, parts))
        terms: list[Expr] = []
        while self.kind():
            terms.append(self._summand())
        return closed_form("total", terms)

    def _summand(self) -> Expr:
        if self.skip("+"):
            return self._summand()
        if self.skip("-"):
            return -self._summand()
        if self.kind() == r"\dots" and self.kind(1) in ("+", "-", ""):
            return node(self.take().kind)
        start, end = self.at, self.term_end(self.at)
        try:
            return self.product()
        except Unknown as error:
            if (start, end) == (0, len(self.items)) or not _is_self_contained(self.items[start:end]):
                raise
            self.at = max(self.at, end)
            return self.opaque(self.items[start : self.at], error)

    def product(self, stops_at: tuple[str, ...] = ()) -> Expr:
        factors = [self._factor()]
        while self.kind() not in ("", "+", "-") and self._operator_at(self.at) not in stops_at:
            if self.skip("/"):
                factors = [closed_form("product", factors) / self._denominator()]
            elif self.skip(r"\cdot"):
                factors.append(-self._factor() if self.skip("-") else self._factor())
            else:
                self._check_juxtaposition(factors[-1])
                factors.append(self._factor())
        return closed_form("product", factors)

    def _check_juxtaposition(self, last: Expr) -> None:
        following = self.items[self.at]
        if following.kind == "NUMBER" and self.kind(-1) not in BRACKETS and (self.kind(1) != "^" or last.op == "num"):
            raise Unknown(rf"{following.text} follows a factor directly, as in x2. Add braces or \cdot")
        parts = self.items[self.at + 1 : self.at + 3]
        if last.op == "num" and following.kind == r"\frac" and all(written([x])[1:-1].isdigit() for x in parts):
            raise Unreadable(r"a mixed number such as 2\frac{1}{2} can be read in two ways. Write one fraction")
        is_factor = last.op == "num" or (last.op == "pow" and self.kind(1) == "^")
        if following.kind == "()" and _is_lone_name(following) and not is_factor:
            raise Unknown(rf"{written([following])} may be the argument of a function. If it is a factor, write \cdot")

    def _denominator(self) -> Expr:
        start, factors = self.at, [self._factor()]
        end = self.term_end(start)
        place = "/" + written(self.items[start:end]).replace(" ", "")
        if self.kind() == "/":
            raise Unknown(r"a/b/c can be read in two ways. Use brackets or \frac")
        if self.kind() not in ("", "+", "-", r"\cdot") and self.reading.prefers(
            place, "divides by the whole product", "divides by the first factor alone"
        ):
            while self.kind() not in ("", "+", "-", r"\cdot", "/"):
                factors.append(self._factor())
        return closed_form("product", factors)

    def _operator_at(self, index: int) -> str | None:
        """Which operator the item is, if it is one. A plain E, P or O is one by what follows it."""
        item, after = self.items[index], self.items[index + 1] if index + 1 < len(self.items) else None
        if item.kind in ("OPERATOR", r"\sum", r"\prod") or item.text in ("Min", "Max"):
            return item.text
        if not item.text.startswith(_OPERATOR_LETTERS):
            return None
        if item.text.startswith(("E_bold", "E_rm")) and after is not None and _may_be_averaged(after):
            return None if item.text in self.notation.declared else "E"
        if item.text.startswith("E_{") and after is not None and after.text.partition("_")[0] == "E":
            return None if item.text in self.notation.declared else "E"
        if item.kind not in SYMBOLS or item.text in self.notation.declared or not isinstance(after, Group):
            return None
        letter = re.sub(r"_(bold|rm|cal|bb)|_\{.*", "", item.text)
        is_event = bool(parted(unbraced(after.items), "RELATION")[1]) and after.kind in BRACKETS
        if letter in ("P", "I") and is_event:
            return "P" if letter == "P" else "indicator"
        if letter == "E" and (after.kind == "[]" or (after.kind == "()" and item.text != "E_cal")):
            return "E"
        if letter in ("O", "O_tilde", "o", "Omega", "Omega_tilde", "Theta", "Theta_tilde") and after.kind == "()":
            return None if item.text in self.notation.factors else letter + "_p" * ("{" in item.text)
        return None

    def _factor(self) -> Expr:
        operator = self._operator_at(self.at) if self.kind() else None
        item = self.take()
        if isinstance(item, Group):
            return self._group(item)
        if operator is not None:
            return self._operator(item, operator)
        match item.kind:
            case "NAME" | "WORD":
                return self._symbol(item)
            case "NUMBER":
                if len(item.text) > MOST_LITERAL_DIGITS:
                    raise Unreadable(f"a number has more than {MOST_LITERAL_DIGITS:,} digits")
                return self.powered(num(Fraction(item.text)))
            case "FUNCTION":
                return self._function(item.text)
            case r"\frac":
                return self._fraction(self.inside(), self.inside())
            case r"\binom":
                return self.powered(binomial(self.read(self.inside()), self.read(self.inside())))
            case r"\sqrt":
                degree = self.read(self.inside()) if self.kind() == "[]" else None
                inside = self.read_or_opaque(self.inside())
                return self.powered(sqrt(inside) if degree is None else inside ** (1 / degree))
            case r"\int":
                return self.integral()
            case r"\nabla":
                return self._gradient()
            case r"\infty":
                return oo
            case r"\dots":
                return node(item.kind)
        is_command = item.text[1:].isalpha() and item.text not in _WITHIN_A_TERM
        missing = ", or is a macro whose definition was not found" * is_command
        raise Unknown(f"'{item.text}' is not supported here{missing}. {_TERM_ADVICE}")

    def _operator(self, item: Lexeme, operator: str) -> Expr:
        if operator in BINDERS:
            return self.bound(BINDERS[operator])
        if operator in ("E", "P", "Var", "Cov"):
            return self.random(item, operator)
        self.unwrap_bracket()
        if operator == "indicator":
            if (event := self.script("_")) is None and self.kind() not in BRACKETS:
                return var("1_bold")
            return self.powered(node("indicator", self.event(self.inside() if event is None else event)))
        if self.kind() not in BRACKETS and operator != "tr":
            raise Unknown(f"{operator} is not followed by a bracket")
        if operator == "tr":
            return self.powered(node("trace", self.read(self.inside()) if self.kind() in BRACKETS else self.product()))
        return node("Order", self.read(self.inside()), label=operator)

    def _fraction(self, top: Items, bottom: Items) -> Expr:
        sign = top[0].text if len(bottom) > 1 and top and top[0].text == bottom[0].text else ""
        if sign in ("d", r"\partial") and sign not in self.notation.declared and bottom[1].kind in SYMBOLS:
            raise Unknown(f"it looks like a derivative. {_TERM_ADVICE}")
        value = self.read_or_opaque(top) / self.read_or_opaque(bottom)
        if self.kind() in ("^", "!"):
            raise Unknown("it is unclear how much of a fraction an exponent applies to. Use brackets")
        return value

    def _gradient(self) -> Expr:
        lower, upper = self.scripts()
        function = self.take()
        if isinstance(function, Group) or function.kind not in SYMBOLS or written(upper) not in ("", "2"):
            raise Unknown(f"the gradient of a formula is not supported. {_TERM_ADVICE}")
        label = "²" * bool(upper) + (f"_{{{written(lower)}}}" if lower else "")
        value = node("gradient", self.name(function), label=label)
        return self.powered(
            node("at", value, *self.places(self.inside()), label="()") if self.kind() == "()" else value
        )

    def _symbol(self, symbol: Lexeme) -> Expr:
        if (
            symbol.text == "Gamma"
            and self.kind() == "()"
            and "Gamma" not in {*self.notation.factors, *self.notation.declared}
        ):
            return self._function("gamma")
        value = self.name(symbol)
        if not value.free and self.kind() == "()" and symbol.text in self.notation.functions:
            value = var(symbol.text)  # an error e(t), or a policy π(s)
        if symbol.text not in self.notation.declared:
            self._check_undeclared(symbol)
        start = self.at
        exponent = self.script("^")
        if value.free and not self._is_a_row(written(exponent or ())) and self._is_applied(symbol):
            if exponent is not None:  # f^2(x), f^{-1}(x) and f^t(x) are functions of their own
                self.reading.note(f"{symbol.text}^{{{written(exponent)}}} is read as a function", doubtful=True)
                value = node(
                    "at", value, *(self.indices(exponent) or [node("opaque", label=written(exponent))]), label="^"
                )
            first = self.at
            while self.kind() in ("()", "[]") and (self.at == first or _is_lone_name(self.items[self.at])):
                label = self.kind()
                value = node("at", value, *self.places(self.inside()), label=label)
            return self.powered(value)
        self.at = start
        return self.powered(value, is_symbol=True)

    def _is_a_row(self, exponent: str) -> bool:
        """As g is in g^T(x - y). In f^T(x), the T may count steps."""
        following = self.items[self.at] if self.kind() == "()" else None
        signs = {item.kind for item in following.items} if isinstance(following, Group) else set()
        return exponent in TRANSPOSES or (exponent == "T" and bool(signs & {"+", "-"}) and "," not in signs)

    def _check_undeclared(self, symbol: Lexeme) -> None:
        name = variable_name(symbol.text)
        is_matrix = name in self.notation.matrices
        if symbol.kind == "WORD":
            self.reading.note(f"{name} may not be a real number. {_TERM_ADVICE}", doubtful=True, is_usual=True)
        elif re.fullmatch(r"(E|P|d)(_.*)?", symbol.text) and self.kind() in SYMBOLS and not is_matrix:
            self.reading.note(f"{name} may be an operator. If it is a factor, declare it", doubtful=True)

    def _is_applied(self, symbol: Lexeme) -> bool:
        """As a function's value, a product loses nothing that a proof could misuse. So that is the default."""
        if self.kind() == BRACES and [item.kind for item in unbraced([self.items[self.at]])] == ["()"]:
            self.unwrap_bracket()
        if not isinstance(bracket := self.items[self.at] if self.kind() in ("()", "[]") else None, Group):
            return False
        is_function = symbol.text in self.notation.functions
        if is_function and symbol.text in self.notation.declared:
            return True
        plain = not _is_lone_name(bracket) and not parted(bracket.items, *SEPARATORS)[1]
        is_needed = self.kind(1) == "^" or any(x.kind in _ARITHMETIC for x in bracket.items)
        is_factor = is_needed or symbol.text in self.notation.declared or symbol.text.isupper()
        if plain and not is_function and is_factor and self._is_number(symbol):
            return False
        value = variable_name(symbol.text) + variable_name(written([bracket]).replace(" ", ""))
        remedy = rf"If it is a product, {f'declare {variable_name(symbol.text)} or ' * plain}write \cdot"
        if plain and not is_function:
            self.reading.note(f"{value} is read as a function's value. {remedy}", doubtful=True)
        return True

    def _is_number(self, symbol: Lexeme) -> bool:
        """σ_i is one if σ_j is, and no σ is a function."""
        stem, notation = stem_of(symbol), self.notation
        is_entry = bool(symbol.subscript) and f"{stem}_" in notation.factors
        return symbol.text in notation.factors or (
            is_entry and all(name_parts(x)[0] != stem for x in notation.functions)
        )

    def powered(self, base: Expr, is_symbol: bool = False) -> Expr:
        if self.skip("!"):
            if self.kind() == "!":
                raise Unknown("a double factorial is not supported")
            return factorial(base)
        if self.kind() not in ("^", "_", "'"):
            return base
        lower, upper = self.scripts()
        if written(lower) == "+" or (written(upper) == "+" and not is_symbol):
            base, upper = Max(base, 0), () if written(upper) == "+" else upper
        elif lower:
            base = node("at", base, *(self.indices(lower) or [node("opaque", label=written(lower))]), label="_")
            self.reading.note("a subscript on a formula is read as an entry of it", doubtful=True)
        value = self._raised(base, unbraced(upper), is_symbol) if upper else base
        if self.kind() in ("^", "_", "'", "!"):
            raise Unknown("a second exponent, a prime or a factorial here is not supported. Use brackets")
        return value

    def _raised(self, base: Expr, exponent: Items, is_symbol: bool) -> Expr:
        if exponent[-1].text in TRANSPOSES and written(exponent[:-1]) in ("", "-"):
            return node("transpose", base ** num(-1) if len(exponent) > 1 else base)
        if base is exp(1) and is_symbol:
            return exp(self.read(exponent))
        if is_symbol and isinstance(exponent[0], Group) and exponent[0].kind == "()" and len(exponent) == 1:
            self.reading.note(f"the exponent {written(exponent)} is read as an index", doubtful=True, is_usual=True)
            return node("at", base, *self.places(exponent[0].items), label="^")
        if is_symbol and all(item.kind in ("WORD", "+", "-", "FUNCTION") for item in exponent):
            self.reading.note(
                f"the exponent {written(exponent)} is read as part of a name", doubtful=True, is_usual=True
            )
            return node("at", base, node("opaque", label=written(exponent)), label="^")
        return base ** self.read(exponent)

    def _group(self, group: Group) -> Expr:
        if group.kind == NORM:
            lower, upper = self.scripts()
            kind = written(lower).replace(" ", "").replace(r"\infty", "inf").removesuffix("_rm")
            parameters = [] if re.fullmatch(r"\d*|inf|F|op|\*", kind) else self.indices(lower)
            if any(b.text == "*" and a.kind != "NUMBER" for a, b in pairwise(group.items)):
                inside = self.opaque(group.items, Unknown("* may be a convolution"))
            else:
                inside = self.read_or_opaque(group.items)
            value = node("norm", inside, *parameters, label=kind)
            return value ** self.read(upper) if upper else value
        if group.kind == ANGLES and len(parts := self.arguments(group.items)) == 2 and self.kind() != "_":
            return self.powered(node("inner", *parts))
        fences = {ABSOLUTE: "Abs", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceiling"}
        if group.kind in fences and self.kind() != "_":
            return self.powered(call(fences[group.kind], self.read_or_opaque(group.items)))
        if group.kind == BRACES:
            return self._braced(group)
        if group.kind in BRACKETS and not parted(group.items, *SEPARATORS, ":", "RELATION")[1]:
            if group.kind != "()" and _is_lone_name(group):
                return self.powered(self.opaque([group], Unknown(f"{written([group])} may be a set, or a part")))
            return self.powered(self.read_or_opaque(group.items))
        return self.powered(self.opaque([group], Unknown(f"{group.text or 'a list or a set'} is not supported")))

    def _braced(self, group: Group) -> Expr:
        value = self.read(group.items)
        is_alone = self.kind(-2) in ("", "+") and self.kind() in ("", "+", "-")
        if value.op in ("add", "neg") and not is_alone and len(unbraced(group.items)) > 1:
            raise Unreadable("braces group a sum, but print nothing. Use brackets")
        is_compound = value.op in ("mul", "div") or (value.op == "pow" and value.args[0].op != "var")
        if self.kind() == "^" and is_compound and len(unbraced(group.items)) > 1:
            raise Unknown("it is unclear how much an exponent applies to. Use brackets")
        return self.powered(value, is_symbol=value.op in ("var", "at"))

    def _function(self, name: str) -> Expr:
        lower, upper = self.scripts()
        if (lower and name != "log") or (upper and not written(upper).isdigit()):
            raise Unknown(f"the subscript or exponent of {name} may invert or repeat it")
        start, is_closed = self.at, unbraced(self.items[self.at : self.at + 1]) or [self.take()]
        place = name + written(self.items[start : self.term_end(start)]).replace(" ", "")
        if len(is_closed) == 1 and isinstance(is_closed[0], Group) and is_closed[0].kind in BRACKETS:
            self.take()
            arguments = self._bracketed_arguments(name, is_closed[0], place)
        else:
            arguments = [self._open_argument(name, place)]
        value = _applied(name, arguments, self.read(lower) if lower else None)
        return self.powered(value ** self.read(upper) if upper else value)

    def _bracketed_arguments(self, name: str, bracket: Group, place: str) -> list[Expr]:
        arguments = self.arguments(bracket.items)
        is_powered = len(arguments) == 1 and self.kind() in ("^", "_", "!")
        if is_powered and not self.reading.prefers(place, f"takes the {name} first", f"takes the {name} last"):
            return [self.powered(arguments[0])]
        may_go_on = name == "log" and len(arguments) == 1 and arguments[0].op == "add" and self.kind() == "()"
        if may_go_on and not self.reading.prefers(place, "is a product", "is the log of a product"):
            return [arguments[0] * self._factor()]
        return arguments

    def _open_argument(self, name: str, place: str) -> Expr:
        """Of a function without brackets. Its argument never runs over another function or a \\cdot."""
        if self.kind() == BRACES:
            argument = self.powered(self.read(self.inside()))
            if argument.op == "add":
                self.reading.note(f"the braces after {name} hold its argument", doubtful=True, is_usual=True)
        else:
            argument = self._factor()
        is_coefficient = argument.op == "num" and self.kind() == "FUNCTION" and self.items[self.at].text != name
        if is_coefficient and self.reading.prefers(place, f"is the {name} of all of it", "is a product"):
            return argument * self._factor()
        while self.kind() in (*_PLAIN_FACTORS, *BRACKETS, ABSOLUTE, NORM, r"\frac", "/"):
            if self.kind() == "/" and self.kind(1) == "FUNCTION":
                break
            is_numeric = argument.op == "num" and self.kind() in (*_PLAIN_FACTORS, "/", ABSOLUTE)
            whole, first = f"is the {name} of all of it", f"is the {name} of the first factor"
            if self.reading.prefers(place, *((whole, first) if is_numeric else (first, whole))) != is_numeric:
                break
            argument = argument / self._factor() if self.skip("/") else argument * self._factor()
        return argument


def _applied(name: str, arguments: list[Expr], base: Expr | None) -> Expr:
    if len(arguments) != 1:
        raise Unknown(f"{name} is given {len(arguments)} arguments")
    if base is None:
        return call(name, *arguments)
    return call(f"log{base}", *arguments) if base in (num(2), num(10)) else log(*arguments) / log(base)


def _may_be_averaged(item: Item) -> bool:
    """A bold E may also be a matrix, but then a bold letter follows it."""
    return item.kind in ("NAME", "OPERATOR", "FUNCTION", r"\sum", ABSOLUTE, NORM)


def _is_lone_name(bracket: Item) -> bool:
    items = unbraced(bracket.items) if isinstance(bracket, Group) else ()
    return len(items) == 1 and items[0].kind in SYMBOLS


def _is_self_contained(items: Items) -> bool:
    """Whether the summand ends where it seems to: it holds no sign that may take in the summands around it."""
    for index, item in enumerate(items):
        has_argument = index + 1 < len(items) and items[index + 1].kind == BRACES
        if (
            isinstance(item, Lexeme)
            and not item.kind.isupper()
            and item.kind not in _WITHIN_A_TERM
            and not has_argument
        ):
            return False
    return not any(item.text in BINDERS or item.kind in ("RELATION", "MID") for item in items)
