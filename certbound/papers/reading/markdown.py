"""A Markdown file as the TeX that its mathematics amounts to, line for line."""

import re

from certbound.papers.reading.tokens import DIRECTIVE

_PART = re.compile(
    rf"""(?P<item>^[ \t>]*(?:[-*+]|[0-9]+[.)])[ \t]+) | (?P<paragraph>(?<=\n\n)(?=\S))
      | ^[ \t>]*(?P<fence>```+|~~~+)[ \t]*(?P<language>.*)(?P<code>(?s:.*?))(?:^[ \t>]*(?P=fence)|\Z)
      | (?<!`)(?P<ticks>`+)[^`\n].*?(?P=ticks)
      | <!--\s*%*{DIRECTIVE}(?P<comment>(?s:.*?))(?:-->|\Z)
      | <!--(?:(?!<!--)(?s:.))*?-->
      | ^[ \t>]*(?P<directive>%+{DIRECTIVE}.*)
      | (?P<display>\$\$(?:(?!<!--|```)(?s:.))*?\$\$
          | \\\[(?:(?!\n\s*\n|\\\[)(?s:.))*?\\\]
          | \\begin\{{(?P<name>[a-z]+\*?)\}}(?s:.*?)(?:\\end\{{(?P=name)\}}|\Z))
      | (?:^[ \t]*|\$)(?P<definitions>\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^$\n]*)\$?
      | (?P<inline>\$(?![\s$])[^$\n%]+(?<![\s\\])\$(?![0-9$]) | \\\([^\n%]*?\\\))
      | ^(?P<heading>\#+[ ])(?:(?!<!--|\$\$).)*
      | (?P<layout>[*_] | ^[ \t]*>)
      | (?P<prose>[\w\s.,;:'?!()-])
      | \\. | .""",
    re.VERBOSE | re.MULTILINE,
)
_JEKYLL = re.compile(r"---\n(?:(?!---).*\n)*?layout:")


def markdown_to_tex(source: str) -> str:
    in_list, is_kramdown = False, bool(_JEKYLL.match(source))

    def convert(part: re.Match[str]) -> str:
        nonlocal in_list
        if is_kramdown and (inline := _within_a_line(part)):
            return f"${inline}$"
        if part["item"] is None and part["paragraph"] is None:
            return _convert(part)
        ending, in_list = r"\end{item}" * in_list, part["item"] is not None
        return r"\item " if in_list else ending

    return _PART.sub(convert, source)


def _within_a_line(part: re.Match[str]) -> str | None:
    """Jekyll sets $$x$$ inline if words share its line."""
    if not part[0].startswith("$$") or "\n" in part[0]:
        return None
    before, after = part.string[max(part.start() - 80, 0) : part.start()], part.string[part.end() : part.end() + 80]
    around = before.rpartition("\n")[2] + after.partition("\n")[0]
    return part[0][2:-2] if re.search("[A-Za-z]{2}", around) and "<!--" not in around and "%" not in part[0] else None


def _convert(part: re.Match[str]) -> str:
    # A form feed ends a comment or a directive without starting a new line.
    if part["display"]:
        return re.sub(r"\$\$\Z", "\f$$", _unquoted(part["display"]))
    if part["fence"] and part["language"].strip(" {}") == "math":
        return f"$${_unquoted(part['code'])}$$"
    breaks = "\n" * part[0].count("\n")
    if part["comment"] is not None:
        return "% certbound:" + "; ".join(part["comment"].split("\n")) + "\f" + breaks
    if part["heading"]:
        return r"\section " if len(part["heading"]) <= 3 else r"\subsection "
    if part["layout"] or part[0].startswith("<!--"):
        return " " + breaks
    return part["directive"] or part["definitions"] or part["inline"] or part["prose"] or r"\unread " + breaks


def _unquoted(text: str) -> str:
    """`text` without the marks of a block quote, which start every one of its lines."""
    lines = text.split("\n")
    quoted = all(line.lstrip().startswith(">") for line in lines[1:] if line) and lines[-1].strip(" >$") == ""
    return re.sub(r"\n[ \t]*>", "\n", text) if quoted else text
