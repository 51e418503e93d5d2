"""The instances of the standard facts that may bear on a goal."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import combinations, pairwise, permutations, product

from certbound.errors import ProofError
from certbound.formula import Expr, num, oo, var
from certbound.papers.deciding import laws
from certbound.papers.deciding.borrowing import Loans
from certbound.papers.deciding.shapes import factors, summands
from certbound.papers.reading import hypotheses
from certbound.papers.reading.grounds import Known
from certbound.papers.reading.hypotheses import Schema
from certbound.papers.reading.meaning import Meaning
from certbound.papers.terms import IDENTITY, atoms, domain_size, is_finite, node, over, spelling
from certbound.trusted.formulas.expr import mul

MOST_INSTANCES = 120
_MOST_NORMS, _MOST_WORDS = 5, 40
Instance = tuple[Schema, *tuple[Expr, ...]]


def standard_facts(claims: Sequence[Expr], loans: Loans, meaning: Meaning) -> list[Known]:
    """For the goal, which comes first, and for the facts that it may use."""
    parts = list(dict.fromkeys(part for claim in claims for part in _parts(claim)))
    instances = [
        *((laws.sign, part) for part in parts if part.op != "indicator"),
        *(each for total in parts if total.op == "total" for each in _about_a_total(total, parts)),
        *((law, x) for x in parts if x.op == "product" for law in (laws.product_as_sum, laws.constant_product)),
        *(
            (laws.total_of_one, x.args[1])
            for part in parts
            if not part.binds
            for x in part.outer_subterms()
            if x.op == "totals"
        ),
        *_about_norms(parts, meaning),
        *(each for part in parts for each in _about_inverses(part)),
    ]
    found = []
    for part in parts:
        with suppress(ProofError):
            found.append(loans.law(hypotheses.dual_norm, part))
            instances[:0] = _about_norms(list(_parts(found[-1].claim)), meaning)
    for law, *terms in list(dict.fromkeys(instances))[:MOST_INSTANCES]:
        with suppress(ProofError):
            found.append(loans.law(law, *terms))
    return found


def _parts(claim: Expr) -> Iterator[Expr]:
    for atom in atoms(claim):
        yield atom
        if atom.op == "indicator":
            yield from _parts(atom.args[0])


def pieces(total: Expr) -> list[Expr]:
    """The totals that are left when all that does not vary has been taken out of `total`."""
    varying = (
        [factor for factor in _with_inverses(part) if total.binds in factor.free] for part in summands(total.args[0])
    )
    return list(dict.fromkeys(over(total, mul(*inside)) for inside in varying))


def geometric_parts(total: Expr) -> Iterator[Expr]:
    """The sum of r^k, for that of r^k·a_k."""
    for part in summands(total.args[0]):
        for factor in _with_inverses(part):
            with suppress(ProofError):
                hypotheses.geometric_ratio(series := over(total, factor))
                yield series


def _with_inverses(part: Expr) -> list[Expr]:
    if part.op == "div":
        return [*_with_inverses(part.args[0]), 1 / part.args[1]]
    return [factor for arg in part.args for factor in _with_inverses(arg)] if part.op in ("mul", "neg") else [part]


def _about_a_total(total: Expr, parts: Sequence[Expr]) -> Iterator[Instance]:
    domain = total.args[1]
    ranges = {part.args[1] for part in parts if part.op == "total" and part.args[1].op == "range"}
    yield from ((laws.total_of_one, domain), (laws.sign, domain_size(domain)))
    for piece in pieces(total):
        body = piece.args[0]
        yield from (
            (law, piece)
            for law in (
                laws.sign,
                laws.probability,
                laws.jensen,
                laws.harmonic,
                hypotheses.triangle_total,
                hypotheses.tower,
            )
        )
        if inner := next(
            (factor for factor in factors(body) if factor.op == "total" and factor.binds != total.binds), None
        ):
            outside = mul(*(factor for factor in _with_inverses(body) if factor is not inner))
            if inner.binds not in outside.free:
                yield laws.exchange, over(total, over(inner, outside * inner.args[0]))
        if body.op == "pow" and body.args[0].op == "norm" and any(x.op == "norm" or x.op == "inner" for x in parts):
            whole = body.args[0].with_args(over(total, body.args[0].args[0], "totals"))
            yield from ((hypotheses.triangle_total, over(total, body.args[0])), (hypotheses.norm_squared, whole))
        if domain.op == "range":
            yield laws.geometric if is_finite(domain) else hypotheses.geometric_series, piece
            yield from _about_the_ends(total, body)
            index = var(str(total.binds))
            offsets = {
                arg for part in body.subterms() if part.op == "at" for arg in part.args[1:] if index.label in arg.free
            }
            if offsets - {index} or len(ranges) > 1 or (not offsets and total.binds in body.free):
                yield from ((laws.shift, over(total, body.subs({index.label: at}))) for at in (index - 1, index))
            if -index in body.subterms() and sum(part.op == "total" for part in parts) > 1:
                yield laws.mirrored, piece
            yield from [(laws.ends, piece)] * (len(ranges) > 1)
            for first, second in permutations(sorted(ranges - {domain}, key=spelling), 2):
                if (first.args[0], first.args[1] + 1, second.args[1]) == (
                    domain.args[0],
                    second.args[0],
                    domain.args[1],
                ):
                    yield laws.split, piece, first.args[1]
        for other in (each for part in parts if part.op == "total" and part is not total for each in pieces(part)):
            yield laws.cauchy_schwarz_total, piece, other


def _about_the_ends(total: Expr, body: Expr) -> Iterator[Instance]:
    """The terms that are left when a sum telescopes may be dropped for their sign."""
    low, high = total.args[1].args
    if high is not oo and any(part.op == "at" and part.args[-1].op == "add" for part in total.subterms()):
        for end in (low, high, high + 1):
            for atom in atoms(body.subs({str(total.binds): end})):
                yield from ((laws.sign, atom), (hypotheses.norm_squared, atom))


def _about_norms(parts: Sequence[Expr], meaning: Meaning) -> Iterator[Instance]:
    norms = [part for part in parts if part.op == "norm"][:_MOST_NORMS]
    squares = [x for x in parts if x.op == "inner" and x.args[0] is x.args[1]]
    norms = norms or [node("norm", square.args[0], label="2") for square in squares[:2]]
    present = {meaning.key(norm) for norm in norms}
    products = [part for part in parts if part.op in ("inner", "trace")]
    for norm in norms:
        inside = norm.args[0]
        yield hypotheses.norm_squared, norm
        if inside.op == "scale":
            yield from (
                (hypotheses.homogeneity, norm.with_args(inside.args[1]), inside.args[0]),
                (laws.sign, norm.with_args(inside.args[1])),
            )
        if inside.op == "matmul" and len(norms) > 1:
            yield hypotheses.operator_norm, inside.args[0], norm.with_args(inside.args[1])
        if inside.op == "plus" and len(norms) > 1:
            yield from _term_by_term(norm)
            yield from _differences(norm, norms)
    for first, second in permutations(norms, 2):
        if first.args[0] is second.args[0]:
            yield hypotheses.norm_order, first.args[0]
        if first.label in ("op", "F"):
            yield hypotheses.operator_norm, first.args[0], second
    for matrix, left, right in product(norms, repeat=3) if products else ():
        if matrix.label == "op" and left.label == right.label == "2":  # u^T A v
            image = right.with_args(node("matmul", matrix.args[0], right.args[0]))
            yield from ((hypotheses.holder, left, image), (laws.sign, image))
    for first, second in combinations(norms, 2):
        yield from [(hypotheses.holder, first, second)] * bool(products or first.label != second.label)
    for count in (2, 3):
        for first, *others in combinations(norms, count):
            for arrays in product(*((x.args[0], node("scale", num(-1), x.args[0])) for x in others)):
                sums = [
                    first.with_args(reduce(lambda a, b: node("plus", a, b), arrays[:n], first.args[0]))
                    for n in range(count)
                ]
                if meaning.key(sums[-1]) in present:
                    yield from ((hypotheses.triangle, norm, array) for norm, array in zip(sums, arrays, strict=False))


def _differences(norm: Expr, norms: Sequence[Expr]) -> Iterator[Instance]:
    """The square of a sum of three is bounded through those of their differences."""
    parts = [other.args[0] for other in norms if other is not norm and other.args[0] in norm.args[0].subterms()]
    for first, second in combinations(parts, 2) if len(parts) > 2 else ():
        yield hypotheses.norm_squared, norm.with_args(node("plus", first, node("scale", num(-1), second)))


def _term_by_term(norm: Expr) -> Iterator[Instance]:
    inside = norm.args[0]
    if inside.op == "plus":
        yield hypotheses.triangle, norm.with_args(inside.args[0]), inside.args[1]
        yield from (each for part in inside.args for each in _term_by_term(norm.with_args(part)))
    elif inside.op == "scale" and inside.args[0] is not num(-1):
        yield hypotheses.homogeneity, norm.with_args(inside.args[1]), inside.args[0]


def _words(array: Expr, transposed: bool = False) -> list[tuple[Expr, ...]]:
    """The products that it is a combination of."""
    match array.op, array.args:
        case "plus", _:
            return [word for part in array.args for word in _words(part, transposed)][:_MOST_WORDS]
        case "scale" | "transpose", (*_, inside):
            return _words(inside, transposed != (array.op == "transpose"))
        case "matmul", _:
            first, second = (_words(part, transposed) for part in (reversed(array.args) if transposed else array.args))
            return [a + b for a in first for b in second][:_MOST_WORDS]
    return [()] if array is IDENTITY else [(node("transpose", array) if transposed else array,)]


def _chain(array: Expr) -> list[Expr]:
    return [factor for part in array.args for factor in _chain(part)] if array.op == "matmul" else [array]


def _product(chain: Sequence[Expr]) -> Expr:
    return reduce(lambda a, b: node("matmul", a, b), chain, IDENTITY)


def _cancelling(chain: list[Expr]) -> Iterator[Instance]:
    """Each inverse that stands beside its whole matrix, one after another."""
    for place, pair in enumerate(pairwise(chain)):
        for inverse, matrix in (pair, pair[::-1]):
            if inverse.op == "inverse" and inverse.args[0] is matrix:
                yield hypotheses.cancellation, inverse, _product(chain[place + 2 :] + chain[:place])
                yield from _cancelling(chain[:place] + chain[place + 2 :])
                return


def _about_inverses(part: Expr) -> Iterator[Instance]:
    """Where an inverse stands beside a term of its matrix, the whole matrix could."""
    if part.op not in ("inner", "trace") or not any(each.op == "inverse" for each in part.subterms()):
        return
    whole = part.args[0] if part.op == "trace" else node("matmul", node("transpose", part.args[0]), part.args[1])
    yield from _cancelling(_chain(whole))
    for word in (*_words(whole), *_words(whole, transposed=True)):
        for place, inverse in enumerate(word):
            rest = word[place + 1 :] + word[:place]
            for term in filter(None, _words(inverse.args[0])) if inverse.op == "inverse" else ():
                beside = [rest[len(term) :]] * (rest[: len(term)] == term) + [rest[: -len(term)]] * (
                    rest[-len(term) :] == term
                )
                for others in beside:
                    yield hypotheses.cancellation, inverse, _product(others)
