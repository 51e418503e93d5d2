"""The report: every display of a paper, typeset, with the verdict beside each row."""

import os
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from certbound.papers.reading.lexemes import split
from certbound.papers.reading.lexer import lex
from certbound.papers.results import FLAGS, PaperCheck, StepResult
from certbound.papers.typesetting import Row, rows_of
from certbound.textfiles import write_atomically

Numbered = tuple[int, StepResult]  # the number is its anchor on the page


class _Line(NamedTuple):
    row: Row | None
    steps: list[Numbered]


def page_of(papers: Sequence[PaperCheck]) -> str:
    """It needs no network and runs no script."""
    templates = Environment(
        loader=PackageLoader("certbound.papers", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    whole = PaperCheck(tuple(x for paper in papers for x in paper.results), sum(paper.unchecked for paper in papers))
    steps = list(enumerate(whole.results))
    displays = [_lines(list(each)) for _, each in groupby(steps, lambda step: id(step[1].display))]
    return templates.get_template("page.html").render(
        title=", ".join(os.path.basename(paper.path) for paper in papers),
        paper=whole,
        flagged=[(number, step) for number, step in steps if step.status in FLAGS],
        displays=displays,
        flags=FLAGS,
        labels=_labels(whole.results),
    )


def save_page(papers: Sequence[PaperCheck], path: str | os.PathLike[str]) -> None:
    write_atomically(path, page_of(papers))


def _labels(steps: Sequence[StepResult]) -> list[str]:
    """Its line, and which of that line's relations it is if there are several."""
    runs = [(place.line, len(list(run))) for place, run in groupby(step.place for step in steps)]
    return [f"{line} ({at})" if count > 1 else str(line) for line, count in runs for at in range(1, count + 1)]


def _lines(steps: list[Numbered]) -> list[_Line]:
    """Each step goes to the row that holds its sign, and any that is left over to the last."""
    display = steps[0][1].display
    lines = [_Line(row, []) for row in (rows_of(display.tokens) if display else [])] or [_Line(None, [])]
    for line in lines:
        for sign in split(lex(line.row.tokens), "RELATION")[1] if line.row else ():
            if steps and steps[0][1].place <= sign.place:
                line.steps.append(steps.pop(0))
    lines[-1].steps.extend(steps)
    return lines
