"""A display's rows as MathML, which a browser sets without a script, a font file or a network."""

import html
import re
from typing import NamedTuple
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from certbound.papers.reading.tokens import Token

# The paper chooses none of the others: they could link, style or load something.
_SAFE_ATTRIBUTES = {"mathvariant", "stretchy", "fence", "form", "accent", "movablelimits", "displaystyle", "largeop"}
_SAFE_ATTRIBUTES |= {"linethickness", "columnalign", "width"}
_SPELLINGS = {r"\coloneqq": "≔", r"\eqqcolon": "≕", r"\tag": r"\quad\text", "$": ""}
_NEGATIONS = {(before, "−") for before in "([{=≤≥,"}
_NARROW = re.compile(r"0?\.?[0-9]{1,5}em")
_LONGEST = 1_500  # tokens in a cell


class Row(NamedTuple):
    tokens: list[Token]
    left: Markup  # of the first &
    right: Markup


def rows_of(tokens: list[Token]) -> list[Row]:
    rows = []
    for row in filter(None, _cut(tokens, "\\\\")):
        is_spaced = row[0].text == "[" and re.fullmatch(r"\[[-0-9.]+[a-z]{2}\].*", "".join(x.text for x in row[:9]))
        row = row[[token.text for token in row].index("]") + 1 :] if is_spaced else row
        first, *others = _cut(row, "&")
        gap = [token._replace(text=r"\quad") for token in row[:1]]
        rest = [token for at, cell in enumerate(others) for token in [*gap * (at > 0), *cell]]
        rows.append(Row(row, *(map(_mathml, (first, rest)) if others else (Markup(), _mathml(first)))))
    return rows


def _cut(tokens: list[Token], mark: str) -> list[list[Token]]:
    """At each `mark` outside braces and environments."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{" or token.text.startswith(r"\begin{")) - token.text.startswith(("}", r"\end{"))
        if token.text == mark and depth <= 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _source(tokens: list[Token]) -> str:
    """Words keep their spaces, and a formula among words comes out of them."""
    found, depths, depth = list[str](), list[int](), 0
    for before, token in zip([None, *tokens], tokens, strict=False):
        depth += (token.text == "{") - (token.text == "}")
        if token.text == "{" and before is not None and before.text in (r"\text", r"\tag"):
            depths.append(depth)
        elif depths and depth < depths[-1]:
            depths.pop()
        text = _SPELLINGS.get(token.text, token.text)
        if token.text == "$" and depths:
            text = r"\text{" if found.count("} ") % 2 else "} "
        is_command = before is not None and before.text[1:].isalpha() and text[:1].isalpha()
        found += [" " * (token.spaced or is_command), text]
    return "".join(found).strip().replace(":=", "≔")


def _mathml(tokens: list[Token]) -> Markup:
    source = _source(tokens)
    unsized = re.sub(r"\\(left|right)(?![A-Za-z])\s*\.?", "", source)  # a bracket may close on another row
    for attempt in (source, unsized) if 0 < len(tokens) <= _LONGEST else ():
        try:
            root = convert_to_element(attempt, display="block")
        except Exception:  # the converter has no one kind of error
            continue
        before = ""
        for element in root.iter():
            kept = {
                k: v for k, v in element.items() if k in _SAFE_ATTRIBUTES and (k != "width" or _NARROW.fullmatch(v))
            }
            element.attrib, element.text = kept, element.text and html.unescape(element.text)
            if element.tag == "mo" and (element.text in ("|", "‖", "/") or (before, element.text) in _NEGATIONS):
                element.attrib |= {"lspace": "0", "rspace": "0"}
            before = element.text or before
        root.set("displaystyle", "true")
        return Markup(ElementTree.tostring(root, encoding="unicode", short_empty_elements=False))
    return Markup("<code>{}</code>").format(source)
