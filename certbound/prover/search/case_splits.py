"""Moves that cut a region into pieces which are easier: at touching points, near tight ends, and into boxes."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from flint import arb

from certbound.formula import Expr, enclose, num, oo, to_decimal, var
from certbound.prover.search.bisection import Bisect
from certbound.prover.search.goal_features import Move, difficulty, interval
from certbound.prover.search.monotonicity import Form, anchors, forms
from certbound.prover.search.sampling import Numbers, has_totals, samples, sign_of, signs, value_at
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.formulas.rounding import Direction
from certbound.trusted.inequalities.goals import Goal
from certbound.trusted.inequalities.rules import Cases

_MOST_ENUMERATED = 200
_MOST_BOX_SIDES = 3
_FEW_BOXES, _MANY_BOXES = 300, 6000


def _short_between(a: float, b: float, whole: bool) -> Expr:
    """A short number well between the two."""
    middle = Fraction((a + b) / 2)
    if whole:
        return num(math.ceil(middle))
    candidates = [Fraction(round(middle)), *(Fraction(to_decimal(middle, n, "nearest")) for n in range(1, 18))]
    return num(next((short for short in candidates if abs(short - middle) <= abs(b - a) / 3), middle))


def _is_clear(goal: Goal, name: str, at: Expr) -> bool:
    """Whether a formula in one variable is plainly positive at this end."""
    return not is_infinite(at) and not at.free and sign_of(value_at(goal.simple.subs({name: at}), {})) > 0


def _outward(end: Expr, direction: Direction) -> Fraction:
    return Fraction(end.label if end.op == "num" else to_decimal(enclose(end), 8, direction))


def boxes(goal: Goal) -> Iterator[Move]:
    if not 0 < len(goal.simple.free) <= _MOST_BOX_SIDES or has_totals(goal.simple):
        return
    spans = {name: interval(goal, name) for name in sorted(goal.simple.free)}
    if not all(span.is_fixed_and_bounded for span in spans.values()):
        return
    if len(spans) == 1 and not all(_is_clear(goal, n, end) for n, s in spans.items() for end in (s.lower, s.upper)):
        return
    if all(sign_of(value_at(goal.simple, point)) > 0 for point in samples(goal.region, goal.expr)):
        ranges = tuple((name, _outward(span.lower, "down"), _outward(span.upper, "up")) for name, span in spans.items())
        yield Move(Bisect(ranges, _FEW_BOXES))
        yield Move(Bisect(ranges, _MANY_BOXES), cost=2)


def touching_points(goal: Goal) -> Iterator[Move]:
    """Split at a value of one variable at which the formula, or its rate of change, vanishes whatever the others."""
    points, several = samples(goal.region, goal.expr), len(goal.simple.free) > 1
    for name, form in {form.name: form for form in reversed(forms(goal))}.items():
        for anchor in anchors(goal, form):
            vanishing = [goal.simple, *([form.rate] if several and anchor.size <= 3 else [])]
            inside = len(signs(var(name) - anchor, points)) == 2
            if inside and not all(signs(expr.subs({name: anchor}), points) for expr in vanishing):
                yield Move(Cases(var(name) >= anchor), cost=int(several))


def _last_before_a_turn(form: Form, points: list[Numbers]) -> float | None:
    """The last of the points up to which the form's rate and its divisor both keep their first signs."""
    run = [
        (float(arb(point[form.name])), (rate, sign_of(value_at(form.divisor, point))))
        for point in points
        if (rate := sign_of(value_at(form.rate, point)))
    ]
    return next((at for (at, before), (_, after) in pairwise(run) if before != after), None)


def cuts(goal: Goal) -> Iterator[Move]:
    """For one variable: cut off an end that is tight, singular or infinite, while the formula is still monotone."""
    if len(goal.free) != 1 or not goal.simple.free:
        return
    [name] = goal.free
    span, whole = interval(goal, name), name in goal.region.integers
    if whole and span.is_fixed_and_bounded and 0 < span.upper.label - span.lower.label <= _MOST_ENUMERATED:
        yield Move(Cases(var(name) >= _short_between(span.lower.label, span.upper.label, whole)))
        return
    awkward = [(end, way) for end, way in ((span.lower, 1), (span.upper, -1)) if not _is_clear(goal, name, end)]
    for end, way in awkward[:1]:
        points, tried = samples(goal.region, goal.expr)[::way], set[Expr]()
        for form in forms(goal):
            if (edge := _last_before_a_turn(form, points)) is None or math.isinf(edge):
                continue
            start = edge - way * max(abs(edge), 0.5) if is_infinite(end) else float(enclose(end))
            cut = _short_between(edge, (edge + start) / 2, whole)
            if cut not in tried and len(signs(var(name) - cut + Fraction(whole, 2), points)) == 2:
                no_easier = form.difficulty >= difficulty(goal.region, goal.simple)
                yield Move(Cases(var(name) >= cut), cost=no_easier + bool(tried))
                tried.add(cut)


def first_integers(goal: Goal) -> Iterator[Move]:
    """Take an integer's extreme value apart from the rest, which may then behave like a real number."""
    for name in sorted(goal.simple.free & goal.region.integers):
        span = interval(goal, name)
        for end, relation in ((span.lower, var(name) > span.lower), (span.upper, var(name) < span.upper)):
            if not is_infinite(end):
                yield Move(Cases(relation), cost=1)
        if span.lower is -oo and span.upper is oo:
            yield Move(Cases(var(name) >= 0), cost=1)


def rival_ends(goal: Goal) -> Iterator[Move]:
    """Split on which of two bounds on a variable is the tighter."""
    for name in sorted(goal.simple.free):
        if rivals := interval(goal, name).rivals:
            yield Move(Cases(rivals[0] >= rivals[1]), cost=1)
