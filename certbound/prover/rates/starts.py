"""Guesses at the constant of an order, and at where a claim begins to hold."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from flint import arb, fmpq

from certbound.formula import ONE, ZERO, Expr, Max, Relation, Undecided, Undefined, add, num, oo, to_decimal, var
from certbound.prover.rates.lemmas import Lemmas
from certbound.prover.search.goal_features import holds_on_samples
from certbound.prover.search.sampling import Numbers, allows, estimate, has_totals, samples, signs, value_at
from certbound.prover.search.solving import roots
from certbound.trusted.constants.problem import unused_name
from certbound.trusted.constants.rates import Argument, Claim, Growth, Rate
from certbound.trusted.constants.replay import Link
from certbound.trusted.constants.sign_at_infinity import Far, Primitive
from certbound.trusted.formulas.connectives import clauses_of
from certbound.trusted.formulas.domain import is_infinite
from certbound.trusted.formulas.propositions import Proposition, relations_in
from certbound.trusted.inequalities.goals import Region, region
from certbound.trusted.inequalities.ring import Unproved

EARLY_STARTS = (1, 2, 3, 16)
_GRID = sorted({*range(1, 17), *(round(1.5**k) for k in range(7, 36)), *(10**k for k in range(7, 40))})
_GRID += [10 ** round(40 * 1.2**k) for k in range(18)]
_GRID_FOR_TOTALS = [1, 2, 3, 4, 6, 10, 16, 40, 100, 300, 10**4, 10**6]
_LARGEST_EXACT = 10**6
_LARGEST_CONSTANT = 1e12


def past(rate: Rate, start: Expr) -> Region:
    return region((*rate.assumptions, *(var(name) >= start for name in rate.large)), rate.integers)


def any_constant(rate: Rate) -> Expr:
    """A new variable, for a claim about every constant."""
    return var(unused_name("C", rate.names | rate.integers))


def is_told_by_ratio(rate: Rate, claim: Growth, primitives: tuple[Primitive, ...]) -> bool:
    """False if the claim may hold although the ratio of its sides is not seen to be small: if it is negative, say."""
    (small, large), where = claim.relation.ascending, region(rate.standing, rate.integers)
    with suppress(Unproved):
        limit = Far(where, rate.large[0], primitives).limit(small / large)
        return limit is oo or (limit is not -oo and where.sign(limit) >= 0)
    return False


def limiting_constant(rate: Rate, claim: Growth, primitives: tuple[Primitive, ...]) -> Expr | None:
    """A constant that works from some point on, if the ratio of the sides has a limit."""
    with suppress(Unproved):
        far = Far(region(rate.standing, rate.integers), rate.large[0], primitives)
        ratio, is_upper = claim.relation.left / claim.relation.right, "<" in claim.relation.op
        limit = ZERO if is_upper and far.vanishes(ratio) else far.limit(far.tail.simplify(ratio))
        if is_infinite(limit) or limit is ZERO:
            return ONE
        if not limit.free:
            return _round(value_at(limit, {}), is_upper, Fraction(1, 1000))
        limit = far.where.simplify(abs(limit))
        return far.where.simplify(
            limit / 2 if not is_upper else 2 * limit if far.where.goal(limit > 0).is_evident() else limit + 1
        )
    return None


def explicit_arguments(rate: Rate, claim: Claim, limiting: Expr | None) -> Iterator[Argument]:
    """Arguments with a start, the most telling first."""
    if not isinstance(claim, Growth):
        yield from _from_a_start(rate, claim, None)
    elif claim.every:
        constant = any_constant(rate)
        wider = Rate(rate.claims, (*rate.assumptions, constant > 0), rate.integers, rate.large, rate.uniform)
        yield from _from_a_start(wider, claim.times(constant), constant)
    else:
        for constant, start in _early_constants(rate, claim, limiting):
            yield _direct(rate, claim.times(constant), constant, start)
        if limiting is not None:
            yield from _from_a_start(rate, claim.times(limiting), limiting)


def _round(value: fmpq | arb | None, upwards: bool, margin: Fraction) -> Expr:
    """A positive number of one digit on the given side."""
    if value is None or not value > 0:
        return ONE
    moved = arb(value) * (1 + float(margin if upwards else -margin))
    return num(Fraction(to_decimal(moved, 1, "up" if upwards else "down")))


def _early_constants(rate: Rate, claim: Growth, limiting: Expr | None) -> Iterator[tuple[Expr, Expr]]:
    """Constants that seem to work from a small start on: numbers, and then a formula in the fixed variables."""
    relation, is_upper = claim.relation, "<" in claim.relation.op
    for start in map(num, EARLY_STARTS if rate.large else EARLY_STARTS[:1]):
        where = past(rate, start)
        points = [point for point in samples(where, relation.gap) if value_at(relation.gap, point) is not None]
        far = [there for point in points[:4] if (there := _far_out(rate, relation, point))]
        ratios = [
            ratio for point in points + far if (ratio := value_at(relation.left / relation.right, point)) is not None
        ]
        if not ratios or len(points) < 0.8 * len(samples(where, relation.gap)):
            continue
        extreme = (max if is_upper else min)(arb(ratio).mid() for ratio in ratios)
        number = _round(extreme, is_upper, Fraction(-1, 10**9)) if abs(extreme) < _LARGEST_CONSTANT else ONE
        options = [number, num(number.label * 2 if is_upper else number.label / 2)]
        if relation.free & rate.fixed and is_upper:
            options = options[: limiting is None or not limiting.free] + _termwise(rate, relation, start)
        fitting = [option for option in options if _fits(rate, claim.times(option), where, start)]
        yield from ((option, start) for option in fitting)
        if fitting:
            return


def _far_out(rate: Rate, relation: Relation, point: Numbers) -> Numbers | None:
    """A total is sampled only near the start, where a ratio may still be far from its limit."""
    is_sum = any(node.op == "Sum" for node in relation.gap.subterms())
    there = {**point, **dict.fromkeys(rate.large, fmpq(300 if is_sum else 10**6))}
    return there if has_totals(relation.gap) and allows(rate.assumptions, there) else None


def _termwise(rate: Rate, relation: Relation, start: Expr) -> list[Expr]:
    """The sum of the terms' ratios at the start, which is enough if each of them falls."""
    size = relation.left.args[0] if relation.left.op == "Abs" else relation.left
    ratios = (abs(term) / relation.right for term in (size.args if size.op == "add" else [size]))
    with suppress(Unproved):
        where = region(rate.standing, rate.integers)
        total = where.simplify(add(*ratios).subs(dict.fromkeys(rate.large, start)))
        if total.free <= rate.fixed and not has_totals(total):
            return [total if where.goal(total > 0).is_evident() else total + 1]
    return []


def _fits(rate: Rate, relation: Relation, where: Region, start: Expr) -> bool:
    points = samples(where, relation.gap)
    at_start = [{**point, **dict.fromkeys(rate.large, fmpq(int(start.label)))} for point in points[:8]]
    return holds_on_samples(where, relation) and all(
        holds_at(relation, p) for p in at_start if allows(where.assumptions, p)
    )


def holds_at(claim: Proposition, point: Numbers) -> bool:
    """False only if it is seen to be false or undefined."""

    def holds(relation: Relation) -> bool:
        try:
            gap = arb(estimate(relation.gap, point))
        except (Undefined, Undecided) as error:
            return isinstance(error, Undecided)
        wrong = {"==": abs(gap) > 0, "!=": gap == 0}.get(relation.op, gap <= 0 if relation.strict else gap < 0)
        return not wrong

    return all(any(map(holds, clause)) for clause in clauses_of([claim]))


def last_failure(
    claim: Proposition, name: str, point: Numbers, ranges: tuple[Relation, ...], most: int = 0
) -> int | None:
    """The last whole value, up to `most`, at which the claim is seen to fail; 0 if none is, None if the top one is."""

    def fails(value: int) -> bool:
        there = {**point, name: fmpq(value)}
        return allows(ranges, there) and not holds_at(claim, there)

    slow = any(has_totals(relation.gap) for relation in relations_in(claim))
    grid = [value for value in (_GRID_FOR_TOTALS if slow else _GRID) if not most or value < most] + [most] * bool(most)
    if fails(grid[-1]):
        return None
    low, high = next(((low, high) for high, low in pairwise(grid[::-1]) if fails(low)), (0, 1))
    while high - low > (1 if most else max(1, low // _LARGEST_EXACT)):
        middle = (
            (low + high) // 2 if high < 4 * low else max(low + 1, 1 << (low.bit_length() + high.bit_length()) // 2 - 1)
        )
        low, high = (middle, high) if fails(middle) else (low, middle)
    return low


def _short(value: int) -> Expr:
    """The number, or one of two digits above it."""
    if value <= _LARGEST_EXACT:
        return num(value)
    _, digits, exponent = to_decimal(Fraction(value + value // 1000), 2, "up").as_tuple()
    return num(int("".join(map(str, digits)))) * num(10) ** int(exponent)


def _direct(rate: Rate, claim: Proposition, constant: Expr | None, start: Expr) -> Argument:
    where = past(rate, start)
    if isinstance(claim, Relation) and claim.left.op == "Abs" and not where.sign(size := claim.left.args[0]):
        sign = sum(signs(size, samples(where, claim.gap)))
        return Argument(constant, start, tuple(Lemmas(where).by_size(claim, sign)))
    return Argument(constant, start, (Link((claim,), where.assumptions),))


def _from_a_start(rate: Rate, claim: Proposition, constant: Expr | None) -> Iterator[Argument]:
    if len(rate.large) != 1 or not claim.free <= rate.fixed | set(rate.large):
        for start in map(num, (*EARLY_STARTS, 1000) if rate.large else (1,)):
            if all(holds_at(claim, p) for p in samples(past(rate, start), add(*map(var, sorted(claim.free))))):
                yield _direct(rate, claim, constant, start)
        return
    [name] = rate.large
    standing, ranges = region(rate.standing, rate.integers), tuple(r for r in rate.assumptions if r.free == {name})
    points = samples(standing, add(*map(var, sorted(claim.free - {name}))))
    slow = any(has_totals(relation.gap) for relation in relations_in(claim))
    failures = {last_failure(claim, name, point, ranges) for point in points[:: 12 if slow else 4]}
    last = max(failure or 0 for failure in failures) if failures and None not in failures else None
    if last is not None and (len(failures) == 1 or last < EARLY_STARTS[-1]):
        yield _direct(rate, claim, constant, _short(last + 1))
    if isinstance(claim, Relation) and claim.free & rate.fixed and not slow:
        yield from _from_a_formula(rate, claim, constant)
    if last is not None and len(failures) == 1:
        yield _direct(rate, claim, constant, _short(2 * last + 3))


def _from_a_formula(rate: Rate, claim: Relation, constant: Expr | None) -> Iterator[Argument]:
    from certbound.prover.rates.sample_sizes import sufficient_starts  # it loads SymPy

    [name] = rate.large
    for start, links in sufficient_starts([claim], name, region(rate.assumptions, rate.integers)):
        yield Argument(constant, start, links)
    for root in roots(past(rate, ONE), claim.gap, name):
        start = Max(1, root + 1 if claim.strict else root)
        if start.free and start.free <= rate.fixed and holds_on_samples(past(rate, start), claim):
            yield _direct(rate, claim, constant, start)
