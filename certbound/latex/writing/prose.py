"""Anyone's text as LaTeX text: it can never become a command."""

import re
import unicodedata
from collections.abc import Sequence

from certbound.formula.latex_names import GREEK, name_to_latex

_ESCAPES = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "[]`*"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", '"': "''", "–": "--", "—": "---", "’": "'"},
    **{character: f"${character}$" for character in "<>|"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "−": "$-$", "×": r"$\times$", "·": r"$\cdot$", "±": r"$\pm$", "∞": r"$\infty$"},
    **{"²": "$^2$", "¹": "$^1$", "√": r"$\surd$", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_LONGEST_WORD = 24
_SYMBOL = re.compile(
    rf"\b([A-Za-z](?:_[A-Za-z0-9]+)+|f(?= = )|[B-HJ-Z]|L[12]|{'|'.join(sorted(filter(str.islower, GREEK)))})\b"
)


def escape(text: str) -> str:
    words = unicodedata.normalize("NFC", text).split()
    # A long word, such as a path, must be able to break.
    chunks = (re.findall(f".{{1,{1 if len(word) > _LONGEST_WORD else _LONGEST_WORD}}}", word) for word in words)
    body = " ".join(r"\allowbreak{}".join("".join(map(_character, chunk)) for chunk in word) for word in chunks)
    return " " * text[:1].isspace() + body + " " * (text[-1:].isspace() and bool(words))


def with_symbols(words: str, formulas: Sequence[str] = ()) -> str:
    """A title or a reason, with names such as f_hat and alpha set as symbols, and `formulas` for {0}, {1}, ..."""
    if formulas:
        parts = re.split(r"\{(\d)\}", words)
        return "".join(formulas[int(part)] if place % 2 else with_symbols(part) for place, part in enumerate(parts))
    parts = _SYMBOL.split(re.sub(r"\b([A-Z][a-z]+)-(?=[A-Z][a-z])", r"\1–", words))
    parts[1::2] = [f"${name_to_latex('eps' if name == 'epsilon' else name)}$" for name in parts[1::2]]
    parts[::2] = map(escape, parts[::2])
    return "".join(parts)


def _character(character: str) -> str:
    if character in _ESCAPES or (character.isascii() and character.isprintable()):
        return _ESCAPES.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{letter}}}"
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, "")):
        name = greek[2].lower().replace("lamda", "lambda").replace("epsilon", "varepsilon")
        if (name := name if greek[1] == "SMALL" else name.title()) in GREEK:
            return rf"$\{name}$"
    return f"{{[}}U+{ord(character):04X}{{]}}"


def comment(text: str) -> str:
    # TeX reads ^^M as the end of a line, even in a comment.
    return "% " + re.sub(r"[^ -~]|\^(?=\^)", " ", text)


def listing(items: list[str]) -> str:
    """a, b and c"""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def table_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def tabular(rows: list[list[str]], columns: str) -> str:
    """A centred table whose first row is its header."""
    header, *rest = map(table_row, rows)
    body = (f"  {line}" for line in (r"\hline", header, r"\hline", *rest, r"\hline"))
    return "\n".join([r"\begin{center}", rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}", r"\end{center}"])
