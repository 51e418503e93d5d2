"""What coordinates, projections, eigenvalues and weighted norms say of the vectors in a step."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, islice, permutations

from certbound.formula import Expr, num, sqrt, var
from certbound.papers.deciding.findings import Task
from certbound.papers.deciding.properties.consequence import Consequence, for_all, is_guessed, length
from certbound.papers.printing import plain, pretty
from certbound.papers.reading.properties import Quality, said_of
from certbound.papers.reading.sorts import ARRAYS, Shape, is_projected
from certbound.papers.terms import (
    at_most,
    domain_size,
    equal,
    is_discrete,
    is_name,
    named_parts,
    node,
    over,
    symbol_of,
)

_DEGREES = {"1": 2, "2": 1, "inf": 0}  # the p-norm of (1, ..., 1) is √d to this power
_DIMENSIONS = frozenset("dpnmkKN")
_EIGENVALUES = {"lambda_max": "largest", "lambda_min": "least"}


def of_coordinates(parts: Sequence[Expr], task: Task) -> Iterator[Consequence]:
    for total in (x for x in parts if x.op in ("total", "product", "sup") and is_discrete(x.args[1])):
        size = domain_size(total.args[1]) if total.args[1].op == "range" else None
        entries = {
            vector: entry
            for entry in total.args[0].subterms()
            if (vector := _without_index(entry, str(total.binds))) in parts
            and _may_have(vector, size, task)
            and task.sorts.shape(entry) not in ARRAYS
            and not for_all(parts, total.args[1])
        }
        extent = pretty(node("in", var(str(total.binds)), total.args[1])) * (total.args[1].op != "every")
        said = {
            vector: f"{pretty(entry)}{extent and f' for {extent}'} are the coordinates of {pretty(vector)}"
            for vector, entry in entries.items()
        }
        for u, v in islice(combinations_with_replacement(entries, 2), 6):
            claim = equal(length(u) ** 2 if u is v else node("inner", u, v), over(total, entries[u] * entries[v]))
            yield Consequence(claim, tuple(dict.fromkeys([said[u], said[v]])))
        for norm in (x for x in parts if x.op == "norm" and x.label in ("1", "inf") and x.args[0] in entries):
            whole = over(total, abs(entries[norm.args[0]]), "total" if norm.label == "1" else "sup")
            yield Consequence(equal(norm, whole), (said[norm.args[0]],))


def _may_have(vector: Expr, size: Expr | None, task: Task) -> bool:
    """Whether it is a vector, and the paper gives it no other number of coordinates."""
    own = (said_of(x, task.properties) for x in named_parts(vector) if task.sorts.shape(x) == Shape.VECTOR)
    stated = {each.constant for said in own for each in said if each.quality == Quality.DIMENSION}
    is_mapped = any(task.sorts.shape(x) == Shape.MATRIX or x.label == "()" for x in named_parts(vector))
    return task.sorts.shape(vector) == Shape.VECTOR and (size is None or not stated or is_mapped or size in stated)


def _without_index(entry: Expr, index: str) -> Expr:
    """The x of x_j, and the x_i of x_{i,j}. Otherwise a term that no step has."""
    if entry.op == "at" and entry.label == "_" and is_name(entry) and entry.args[-1] is var(index):
        vector = entry.with_args(*entry.args[:-1]) if len(entry.args) > 2 else entry.args[0]
        if index not in vector.free:
            return vector
    return node("nothing")


def of_dimensions(parts: Sequence[Expr], task: Task) -> Iterator[Consequence]:
    norms = [x for x in parts if x.op == "norm" and x.label in _DEGREES]
    for large, small in permutations(norms, 2):
        power = _DEGREES[large.label] - _DEGREES[small.label]
        for size in (x for x in parts if x.op == "var" and x.label in _DIMENSIONS and power > 0):
            if large.args == small.args and size.label not in large.free and _may_have(large.args[0], size, task):
                said = f"{pretty(large.args[0])} has {size.label} coordinates{for_all(parts, large, size)}"
                yield Consequence(at_most(large, (size if power == 2 else sqrt(size)) * small), (said,))


def of_projections(parts: Sequence[Expr], task: Task) -> Iterator[Consequence]:
    gaps = [
        (x.args[0], x.args[1].args[0]) for x in parts if x.op == "add" and len(x.args) == 2 and x.args[1].op == "neg"
    ]
    for ends in gaps:
        first, second = (x.args[1] if is_projected(x) else x for x in ends)
        if len(maps := {x.args[0] for x in ends if is_projected(x)}) != 1 or first is second:
            continue
        members = [x for x in ends if not is_projected(x)]
        inside = "".join(f" that contains {pretty(x)}" for x in members) + for_all(parts, *maps, *members)
        said = (f"{pretty(maps.pop())} is the Euclidean projection onto a convex set{inside}",)
        kind = "F" if task.sorts.shape(ends[0] - ends[1]) == Shape.MATRIX else "2"
        yield Consequence(at_most(*(node("norm", x - y, label=kind) for x, y in (ends, (first, second)))), said)
        for image in filter(is_projected, ends) if members else ():
            if {image, point := image.args[1]} in map(set, gaps):  # the angle is obtuse, and so says Pythagoras
                yield Consequence(at_most(node("inner", point - image, members[0] - image), num(0)), said)
                a, b, c = (node("norm", x, label=kind) ** 2 for x in (point - image, ends[0] - ends[1], first - second))
                yield Consequence(at_most(a + b, c), said)


def of_matrices(parts: Sequence[Expr], task: Task) -> Iterator[Consequence]:
    def shaped(shape: Shape, terms: Iterable[Expr]) -> list[Expr]:
        return [x for x in dict.fromkeys(terms) if task.sorts.shape(x) == shape and not task.sorts.is_transpose(x)][:3]

    names = [*named_parts(parts[-1])]
    images = [x.args[-1] for x in parts if x.op == "mul" and task.sorts.shape(x.args[-2]) == Shape.MATRIX]
    vectors = shaped(Shape.VECTOR, images)
    for matrix in (x for x in shaped(Shape.MATRIX, names) if is_name(x) and symbol_of(x).label[0] != "I"):
        name, each = pretty(matrix), for_all(parts, matrix)
        qualities = {x.quality: is_guessed(x, matrix, task) for x in said_of(matrix, task.properties)}
        for u, v in combinations(shaped(Shape.VECTOR, names), 2) if vectors and Quality.SYMMETRIC in qualities else ():
            claim = equal(_form(u, matrix, v), _form(v, matrix, u))
            yield Consequence(claim, (f"{name} is symmetric{each}",), is_a_guess=qualities[Quality.SYMMETRIC])
        for v in vectors:
            if Quality.DEFINITE in qualities:
                claim, said = at_most(num(0), _form(v, matrix, v)), f"{name} is {Quality.DEFINITE}{each}"
                yield Consequence(claim, (said,), is_a_guess=qualities[Quality.DEFINITE])
            for value in (x for x in parts if x.op == "at" and x.args[1:] == (matrix,)):
                if end := _EIGENVALUES.get(plain(value.args[0]).lower()):
                    sides = (_form(v, matrix, v), value * length(v) ** 2)[:: 1 if end == "largest" else -1]
                    said = f"{name} is symmetric, with {end} eigenvalue {pretty(value)}{each}"
                    yield Consequence(at_most(*sides), (said,))


def _form(left: Expr, matrix: Expr, right: Expr) -> Expr:
    return node("inner", left, node("mul", matrix, right))


def of_weighted_norms(parts: Sequence[Expr], task: Task) -> Iterator[Consequence]:
    sorts = task.sorts
    norms = [x for x in parts if x.op == "norm" and len(x.args) == 2 and sorts.shape(x.args[0]) == Shape.VECTOR]
    for norm in (x for x in norms if sorts.shape(x.args[1]) == Shape.MATRIX):
        (vector, matrix), said = norm.args, f"‖·‖_{norm.label} is the norm that {pretty(norm.args[1])} induces"
        yield Consequence(equal(norm**2, _form(vector, matrix, vector)), (said,))
    for first, second in permutations(norms, 2):
        if second.args[1] in (first.args[1] ** -num(1), first.args[1] ** num(-1)):
            claim = at_most(abs(node("inner", first.args[0], second.args[0])), first * second)
            yield Consequence(claim, (f"{pretty(first.args[1])} is positive definite, and induces these norms",))
