"""Verdicts on whole papers, through the command line."""

import json
import random
from pathlib import Path

import pytest

from certbound import InputError
from certbound.cli.main import main
from certbound.latex import check_paper
from certbound.papers.reading.claims import read_paper

EXAMPLE = Path(__file__).parents[2] / "docs/examples/paper.tex"


def test_the_example_papers_two_slips_are_caught_on_their_lines(capsys):
    assert main(["check", str(EXAMPLE), "--json"]) == 1
    report = json.loads(capsys.readouterr().out)
    lines = EXAMPLE.read_text().splitlines()
    refuted = [lines[int(r["id"].rpartition(":")[2]) - 1] for r in report["results"] if r["status"] == "refuted"]
    assert [r["status"] for r in report["results"]] == ["proved", "refuted", "proved", "proved", "refuted"]
    assert r"6 - 2b^2\eps" in refuted[0]
    assert r"\frac{8r^2\Lambda^2}{\sqrt{n}}" in refuted[1]
    assert set(report["results"][1]["witness"]) == {"b", "varepsilon"}
    assert report["unchecked_displays"] == 1


def test_the_example_paper_checks_once_corrected(write):
    source = EXAMPLE.read_text().replace("6 - 2b^2", "6 - 4b^2").replace(r"[\sqrt{\log", r"[\sqrt{2\log")
    assert main(["check", str(write(source))]) == 0


@pytest.mark.parametrize(
    ("directive", "display", "status"),
    [
        (r"check", r"\frac{x}{x} = 1", "undefined"),
        (r"assume x > 1; x < 0", r"x = 1", "vacuous"),
        (r"assume c > 0; f > 0", r"c(f) = cf", "unreadable"),
        (r"term c(f)", r"c(f) = cf", "refuted"),
        (r"integer n", r"n^2 \ge n", "proved"),
        (r"check", r"n^2 \ge n", "refuted"),
        (r"check", r"\sum_{k=1}^n k = \frac{n^2 + n}{2} \quad \text{for } n \ge 1", "proved"),
        (r"assume n \in \mathbb{N}", r"\frac1n \le 1", "proved"),
        (r"assume n \in \mathbb{N}", r"n^2 \ge 1", "unreadable"),
        (r"assume n \in \mathbb{N}", r"n^2 \ge 2", "refuted"),
        (r"assume 0 \le x, y \le M", r"xy \le M^2", "unreadable"),
        (r"check", r"\sqrt[3]{x^3} = x", "unreadable"),
        (r"check", r"x^2 \le 2x \quad\text{for small } x", "unreadable"),
        (r"check", r"x^2 \le 2x \quad\text{by convexity}", "refuted"),
        (r"assume u < 1", r"u := 2x < 1", "proved"),
        (r"assume x > 0", r"x < u := 2x", "proved"),
        (r"assume x > 0", r"u > x \quad\text{with } u = 2x", "proved"),
        (r"assume x > 0", r"x \le x^2 \qquad (x \le x^2)", "unreadable"),
        (r"assume x > 0", r"x \le x^2 \qquad (u \le u^2)", "refuted"),
        (r"assume x > 0", r"x \le x^2 \qquad (x \ge 1)", "proved"),
        (r"assume x > 0", r"\log x \le x, \qquad x > 0", "proved"),
        (r"assume x > 0", r"\alpha = 2x", "unreadable"),
        (r"assume x > 0; \alpha > 0", r"\alpha = 2x", "refuted"),
        (r"assume x_i \ge 0", r"x_1 + x_2 \ge 0", "unreadable"),
        (r"assume x_1 \ge 0", r"x_1 + x_2 \ge 0", "refuted"),
        (r"assume |e| < 1", r"e^2 < 1", "proved"),
        (r"assume np(1-p) > 1; 0 < p < 1", r"n > 4", "proved"),
    ],
)
def test_statuses(write, directive, display, status):
    (result,) = check_paper(write(f"% certbound: {directive}\n\\[ {display} \\]")).results
    assert result.status == status
    assert bool(result.witness) == (status in ("refuted", "undefined"))


@pytest.mark.parametrize(
    ("display", "statuses"),
    [
        (r"x^2 < x, \qquad x < 2", ["proved", "proved"]),
        (r"x^2 < x, \qquad x < \frac12", ["proved", "unreadable"]),
        (r"\frac{1}{2x - 1} > 0, \qquad 2x > 1 \text{ for } x > \frac12", ["unreadable", "proved"]),
    ],
)
def test_no_relation_is_assumed_for_another_unless_the_display_says_so(write, display, statuses):
    paper = check_paper(write(f"% certbound: assume 0 < x < 1\n\\[ {display} \\]"))
    assert [result.status for result in paper.results] == statuses


def test_verbose_shows_the_reading(write, capsys):
    assert main(["check", str(write("% certbound: assume n > 0\n$$n(1-x) < n(2-x)$$")), "--verbose"]) == 0
    assert "read as   n*(1 - x) < n*(2 - x)" in capsys.readouterr().out


@pytest.mark.parametrize("source", ["No display.", r"\[ f(x) \le g(x) \]", "% certbound: check\n\\[ c(f) = 1 \\]"])
def test_a_paper_in_which_nothing_was_settled_does_not_pass(write, source):
    assert main(["check", str(write(source))]) == 3


def test_damaged_papers_give_results_or_a_message(write):
    rng, source = random.Random(0), EXAMPLE.read_text()
    scraps = [
        *"{}()[]|&^_$%#,;.'!=<\n\\",
        "\\\\",
        r"\frac",
        r"\def",
        r"\let",
        r"\left",
        r"\text",
        r"\sum",
        r"\end",
        "é",
    ]
    read = 0
    for _ in range(150):
        text = source
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(scraps) + text[at + rng.randint(0, 4) :]
        try:
            claims, _ = read_paper(write(text))
        except InputError as error:
            assert "paper.tex" in str(error)
        else:
            assert all(claim.doubt for claim in claims if claim.relation is None)
            read += 1
    assert read > 100


def test_the_summary_omits_a_count_of_none(write):
    paper = check_paper(write("<!-- certbound: check -->\n$$x^2 \\ge 0$$", "notes.md"))
    assert repr(paper).endswith("notes.md:2: proved\n1 proved.")


def test_a_directive_before_an_inline_formula_says_that_it_is_not_read(write):
    (result,) = check_paper(write("% certbound: assume x > 0\nSo $x + 1 > 1$.")).results
    assert result.status == "unreadable" and "inline" in result.reason
