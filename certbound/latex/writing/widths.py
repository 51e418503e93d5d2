"""How wide TeX will set a formula, estimated a little high, in points at a size of 10."""

import re
from functools import lru_cache

from certbound.papers.reading.tokens import Place, Tokens, tokenize

_WIDTHS = {
    **dict.fromkeys(("+", "-", r"\cdot", r"\otimes"), 12.3),
    **dict.fromkeys(("=", "<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\sim", r"\gets"), 13.4),
    **dict.fromkeys((*"()[]!'ijlt", r"\lvert", r"\rvert", r"\langle", r"\rangle", r"\,", r"\left", r"\right"), 4.2),
    **dict.fromkeys((*"0123456789,/abcer", r"\{", r"\}", r"\lVert", r"\rVert", r"\delta", r"\varepsilon"), 5.1),
    **dict.fromkeys((r"\log", r"\exp", r"\sin", r"\cos", r"\tan", r"\sup", r"\sum", r"\int", r"\dim"), 18.0),
    **dict.fromkeys((r"\max", r"\min", r"\cosh", r"\sinh", r"\tanh"), 23.0),
    **dict.fromkeys((r"\sqrt", r"\infty", r"\mid", *"mMNWX"), 11.0),
    r"\arctan": 32.0,
}
_NO_WIDTH = re.compile(r"\\(math[a-z]+|wide[a-z]+|(over|under)line|operatorname|boldsymbol|text)|[{}]")
_SCRIPT_SCALE = 0.82


@lru_cache(maxsize=4096)
def width(latex: str) -> float:
    return _width(Tokens(tokenize(latex, Place("", 0))))


def _scripts(tokens: Tokens) -> float:
    """A subscript and a superscript stand one above the other, and signs in them have no space around them."""
    scripts = [tokens.argument()]
    scripts += [tokens.argument()] if tokens.skip("^") or tokens.skip("_") else []
    spaces = [sum(_WIDTHS.get(token.text, 0) in (12.3, 13.4) for token in script) for script in scripts]
    return max(
        _SCRIPT_SCALE * (_width(Tokens(script)) - 5 * count) for script, count in zip(scripts, spaces, strict=True)
    )


def _width(tokens: Tokens) -> float:
    total = 0.0
    while tokens:
        text = tokens.pop().text
        if text in (r"\frac", r"\binom"):
            total += max(_width(Tokens(tokens.argument())) for _ in range(2)) + (4 if text == r"\frac" else 16)
        elif text in ("^", "_"):
            total += _scripts(tokens)
        elif text in (r"\sum", r"\prod") and tokens.skip("_"):
            total += _WIDTHS[r"\sum"] + _scripts(tokens) / 2
        elif text in (r"\begin", r"\end"):
            tokens.argument()
        elif not _NO_WIDTH.fullmatch(text):
            total += _WIDTHS.get(text, 8.2 if text.lstrip("\\")[:1].isupper() else 6.2)
    return total
