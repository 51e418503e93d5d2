"""The classical theorems of the library, as rules about one sample and one class."""

from importlib import import_module

from certbound import logic
from certbound.errors import ProofError
from certbound.formula import ZERO, Expr, Operand, add, lift, log, mul, sqrt
from certbound.kernel.lemmas import differences, rademacher, sizes
from certbound.kernel.lemmas import hull as hulls
from certbound.kernel.reasoning.basics import conjuncts, generalised, given, together
from certbound.kernel.reasoning.bounding import bound_in
from certbound.kernel.reasoning.matching import replaced
from certbound.kernel.sample.context import Context, event_from
from certbound.kernel.sample.facts import SampleFact, require_free
from certbound.kernel.sample.syntax import ANYTHING, meaning, substitute
from certbound.logic import Nat, Real, Term
from certbound.statements import in_logic
from certbound.statements.in_logic import S, at_point, indices, of_indices, of_point, of_row, point_law
from certbound.statements.terms import (
    ES,
    INDICES,
    POINT,
    SAMPLE,
    Cond,
    E,
    Mean,
    Rad,
    Sup,
    depends,
    dimension,
    inner,
    member,
    n,
    norm,
    rewrite,
    unfold,
    vertex,
    weights,
)
from certbound.trusted.logic import rules
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.logic.terms import abstract, fresh

# Stands for a second predictor in a Lipschitz condition.
other = member("g")
_MCDIARMID, _HILBERT = "McDiarmid's inequality", "the mean deviation of Hilbert-space averages"


def _library(place: str, *values: object) -> Theorem:
    """A lemma of the bundled proofs, which are loaded only when a rule needs one."""
    module, _, name = place.rpartition(".")
    return getattr(import_module(f"certbound.proofs.{module}"), name)(*values).theorem


def _for_all(theorem: Theorem, over: list[Term], by_row: bool = False) -> Theorem:
    """`theorem` for every value of the indices `over`, if there are any, and every test point or row."""
    index, parts = in_logic.new_index(over) if over else (None, {})
    place = fresh(Nat if by_row else in_logic.Point)
    there = rules.instantiate(theorem, parts | at_point(S(place) if by_row else place))
    return generalised([place] if index is None else [index, place], there)


def _range(context: Context, term: Expr, low: Operand, high: Operand, needed_by: str) -> tuple[Expr, Theorem]:
    """The length of a range that is fixed in advance, and that it holds `term`."""
    low, high = lift(low), lift(high)
    require_free(term, SAMPLE, f"The function in {needed_by}")
    require_free(high - low, ANYTHING, f"The range in {needed_by}")
    within = together(*(context.check(each, f"The range in {needed_by}") for each in (low <= term, term <= high)))
    return high if low is ZERO else high - low, within


def _worst_gap(term: Expr) -> Expr:
    require_free(term, SAMPLE, "A function whose rows are independent")
    return ES(Sup(E(term) - Mean(term)))


def _table(term: Expr) -> Term:
    return of_indices(of_row(meaning(term)))


def _differences(context: Context, term: Expr, low: Expr, high: Expr) -> tuple[Expr, Theorem]:
    """n times the most that `term` can change when one row does, and the theorem that says so."""

    def of_sample(part: Expr) -> Term:
        return abstract(S, meaning(part))

    size = in_logic.n
    if "S" not in depends(term):
        return ZERO, context.meet(differences.of_constant(size, of_sample(term)))
    if term.op in ("Mean", "Rad"):
        width, within = _range(context, term.args[0], low, high, _MCDIARMID)
        row, limits = of_point(meaning(term.args[0])), (meaning(low), meaning(high))
        if term.op == "Mean":
            return width, context.meet(differences.of_mean(size, row, *limits), _for_all(within, []))
        lemma = _library("concentration.differences.of_rademacher", size, of_indices(row), *limits)
        moves = context.meet(lemma, _for_all(within, indices(row)))
        return width / 2, context.scope.prove(differences.moves(size, of_sample(term), meaning(width / 2)), moves)
    if term.op == "add":
        parts = add(*term.args[:-1]), term.args[-1]
        (a, first), (b, second) = (_differences(context, part, low, high) for part in parts)
        lemma = differences.of_sum(size, *map(of_sample, parts), meaning(a), meaning(b))
        return a if b is ZERO else b if a is ZERO else a + b, given(lemma, first, second)
    part, *more = (arg for arg in term.args if "S" in depends(arg))
    others = [arg for arg in term.args if arg is not part]
    is_scaled = term.op == "mul" or (term.op == "div" and part is term.args[0])
    if more or any(map(depends, others)) or not (is_scaled or term.op in ("neg", "Abs", "Sup")):
        raise ProofError(f"{_MCDIARMID} needs bounded differences, and no rule gives them for {term}.")
    reach, inside = _differences(context, part, low, high)
    if term.op == "Sup":
        index, values = in_logic.new_index(indices(meaning(part)))
        lemma = differences.of_supremum(size, of_indices(of_sample(part)), meaning(reach))
        return reach, context.meet(lemma, rules.generalise(index, rules.instantiate(inside, values)))
    if term.op == "Abs":
        return reach, given(differences.of_size(size, of_sample(part), meaning(reach)), inside)
    scale = lift(-1) if term.op == "neg" else 1 / others[0] if term.op == "div" else mul(*others)
    wider = reach if term.op == "neg" else abs(scale) * reach
    lemma = differences.of_multiple(size, of_sample(part), *map(meaning, (reach, scale, wider)))
    return wider, context.meet(given(lemma, inside))


def mcdiarmid(context: Context, statistic: Expr, low: Operand, high: Operand, delta: Operand) -> SampleFact:
    """For sums and suprema of sample means and Rademacher complexities of functions with values in [low, high]."""
    delta = lift(delta)
    require_free(statistic, POINT, f"The statistic in {_MCDIARMID}")
    require_free(delta, POINT | SAMPLE, "A failure probability")
    context.require(statistic)
    reach, moves = _differences(context, unfold(statistic), lift(low), lift(high))
    claim = statistic <= ES(statistic) + reach * sqrt(log(1 / delta) / (2 * n))
    context.require(claim.right)
    values = point_law, in_logic.n, abstract(S, meaning(statistic)), meaning(reach), meaning(delta)
    likely = context.meet(_library("concentration.differences.deviation", *values), moves)
    event, there = event_from(conjuncts(likely)[-1], delta)
    return context.issue(claim, _MCDIARMID, there, events=[event])


def hoeffding_given_inputs(context: Context, term: Expr, low: Expr, high: Expr, delta: Operand) -> SampleFact:
    """Given the inputs the rows are independent, and `term` has a range [low, high] that may vary with its input."""
    name, delta = "Hoeffding's inequality for unequal ranges", lift(delta)
    require_free(term, SAMPLE, f"The function in {name}")
    require_free(high - low, SAMPLE | {"Y"}, f"The range in {name}")
    require_free(delta, POINT | SAMPLE, "A failure probability")
    within = together(*(context.check(each, f"The range in {name}") for each in (low <= term, term <= high)))
    x, u = in_logic.x, in_logic.u
    values = (
        abstract(x, abstract(u, meaning(term))),
        abstract(x, meaning(low)),
        abstract(x, meaning(high)),
        meaning(delta),
    )
    lemma = _library(
        "concentration.unequal_ranges.unequal_ranges", in_logic.inputs, in_logic.noise, in_logic.n, *values
    )
    event, there = event_from(conjuncts(context.meet(lemma, None, generalised([x, u], within)))[-1], delta)
    claim = Mean(Cond(term)) - Mean(term) <= sqrt(Mean((high - low) ** 2)) * sqrt(log(1 / delta) / (2 * n))
    return context.issue(claim, name, there, events=[event])


def symmetrise(context: Context, term: Expr) -> SampleFact:
    claim = _worst_gap(term) <= 2 * ES(Rad(term))
    context.require(claim.left, claim.right)
    row = meaning(term)
    try:
        size = context.scope.size(row, frozenset(in_logic.VARYING))
    except ProofError:
        raise ProofError(f"The symmetrisation inequality needs a bound on {term}.") from None
    values = point_law, in_logic.n, of_indices(of_point(row)), bound_in(size)
    proof = context.meet(
        _library("learning.bounded_classes.symmetrization", *values), None, _for_all(size, indices(row))
    )
    return context.issue(claim, "the symmetrisation inequality", proof)


def contract(context: Context, outer: Expr, inside: Expr, constant: Operand) -> SampleFact:
    """Rad(outer) <= constant * Rad(inside), if between f and `other` they change in that ratio."""
    name, constant = "Talagrand's contraction lemma", lift(constant)
    require_free(outer + inside, ANYTHING - POINT - {"f"}, f"The functions in {name}")
    require_free(constant, ANYTHING, "A Lipschitz constant")
    for term in (outer, inside, constant, *(hypothesis.gap for hypothesis in context.hypotheses)):
        if meaning(other) in meaning(term).free:
            raise ProofError(f"{other} must stand for any member of the class here, so {term} cannot mention it.")
    outer_change, inside_change = (term - substitute(term, f=other) for term in (outer, inside))
    sign, steep = (context.check(each, name) for each in (constant >= 0, outer_change <= constant * abs(inside_change)))
    context.require(Rad(outer), Rad(inside))
    everywhere = generalised([in_logic.f, meaning(other)], _for_all(steep, [], by_row=True))
    values = in_logic.n, _table(outer), _table(inside), meaning(constant)
    proof = context.meet(_library("learning.bounded_classes.contraction", *values), None, sign, None, None, everywhere)
    return context.issue(Rad(outer) <= constant * Rad(inside), name, proof)


def split_rademacher(context: Context, first: Expr, second: Expr) -> SampleFact:
    """The supremum of a sum is at most the sum of the suprema."""
    claim = Rad(first + second) <= Rad(first) + Rad(second)
    context.require(claim.left, claim.right)
    over = indices(meaning(first + second))
    proofs = [
        context.meet(
            rademacher.rademacher_of_sum(
                in_logic.n, *(of_indices(of_row(meaning(each)), over) for each in (first, second))
            )
        )
    ]
    for part in (first, second):
        if (own := indices(meaning(part))) != over:
            chosen = of_indices(in_logic.index_of(own), over)
            proofs.append(context.meet(rademacher.of_subclass(in_logic.n, _table(part), chosen)))
    return context.issue(claim, "splitting the supremum", *proofs)


def _pairing(context: Context, weight: Expr, feature: Expr, radius: Expr) -> tuple[Expr, Expr, Theorem]:
    """The inner product, the feature's norm, and that the weights are small, in a Hilbert space or on the real line."""
    require_free(weight, POINT | SAMPLE, "The weight vector")
    require_free(feature, INDICES | SAMPLE, "The feature vector")
    require_free(radius, ANYTHING, "The radius of the weights")
    on_the_line = meaning(weight).sort == Real
    size = abs if on_the_line else norm
    small = context.check(size(weight) <= radius, f"The radius in {_HILBERT}")
    index, parts = in_logic.new_index(indices(meaning(weight)))
    product = weight * feature if on_the_line else inner(weight, feature)
    return product, size(feature), rules.generalise(index, rules.instantiate(small, parts))


def _on_a_ball(name: str, weight: Expr, *values: Term) -> Theorem:
    return _library(f"concentration.{'intervals' if meaning(weight).sort == Real else 'hilbert'}.{name}", *values)


def hilbert_rademacher(context: Context, weight: Expr, feature: Operand, radius: Operand) -> SampleFact:
    product, size, small = _pairing(context, weight, lift(feature), lift(radius))
    claim = Rad(product) <= radius * sqrt(Mean(size**2) / n)
    context.require(claim.left, claim.right)
    values = in_logic.n, of_indices(meaning(weight)), of_row(meaning(feature)), meaning(radius)
    return context.issue(claim, _HILBERT, context.meet(_on_a_ball("ball_rademacher", weight, *values), None, small))


def hilbert_deviation(
    context: Context, weight: Expr, feature: Expr, radius: Operand, feature_radius: Operand
) -> SampleFact:
    product, size, small = _pairing(context, weight, feature, lift(radius))
    require_free(lift(feature_radius), ANYTHING, f"The range in {_HILBERT}")
    short = _for_all(context.check(size <= feature_radius, f"The range in {_HILBERT}"), [])
    vectors, radii = (of_indices(meaning(weight)), of_point(meaning(feature))), map(meaning, (radius, feature_radius))
    lemma = _on_a_ball("ball_deviation", weight, point_law, in_logic.n, *vectors, *radii)
    claim = _worst_gap(product) <= radius * lift(feature_radius) / sqrt(n)
    return context.issue(claim, _HILBERT, context.meet(lemma, None, small, short))


def _at_weights(context: Context, body: Term, over: list[Term], radius: Term, small: Theorem) -> Theorem:
    """`body` with the weights of f for each vertex is at most its supremum over the indices `over`."""
    top, w = logic.Sup(of_indices(body, over)), meaning(weights())
    below = context.meet(sizes.below_sup(*top.args, in_logic.index_of(over)))
    for corner in (each for each in over if each is not in_logic.f):
        vector = fresh(w.sort)
        value = abstract(vector, replaced(below.formula.args[0], {in_logic.corner(corner, radius): vector}))
        try:
            affine = context.need(hulls.affine(value))
        except ProofError:
            raise ProofError("The hull of the vertices needs a term that is affine in each vertex.") from None
        lemma = hulls.largest_at_a_vertex(value, w, radius, top)
        below = context.meet(lemma, affine, rules.generalise(corner, below), None, small)
    return below


def hull(context: Context, extreme: Expr, radius: Operand) -> SampleFact:
    """A Sup or Rad of a term that is affine in each vertex does not grow when the weights replace the vertices."""
    extreme = unfold(extreme)
    if extreme.op not in ("Sup", "Rad"):
        raise ProofError(f"{extreme} must be the Sup or Rad of a term that is affine in each vertex.")
    context.require(extreme)
    corners = [unfold(vertex(1, radius)), unfold(vertex(2, radius))]
    within = rewrite(extreme.args[0], lambda t: weights() if t in corners else None if depends(t) & {"v1", "v2"} else t)
    require_free(within, INDICES - {"f"}, f"Apart from vertices of radius {radius}, the term")
    small = context.check(norm(weights(), 1) <= radius, "The hull of the vertices")
    body, signs = meaning(extreme.args[0]), fresh(logic.Fn(Nat, logic.Bool))
    over = indices(body)
    if extreme.op == "Rad":
        context.vouch(context.meet(rademacher.best_correlation(*meaning(extreme).args, signs)))
        body = rademacher.correlation(in_logic.n, meaning(extreme).args[1], signs)(in_logic.index_of(over))
    below = _at_weights(context, body, over, meaning(radius), small)
    proof = context.scope.carried(meaning(Sup(within)), in_logic.f, below)
    if extreme.op == "Rad":
        lemma = rademacher.by_correlations(in_logic.n, _table(within), meaning(extreme).args[1])
        proof = context.meet(lemma, rules.generalise(signs, conjuncts(proof)[-1]))
    return context.issue(extreme.with_args(within) <= extreme, "the L1 ball as the hull of its vertices", proof)


def _over_vertices(
    context: Context, term: Expr, low: Operand, high: Operand, size: Expr, name: str, by_row: bool
) -> tuple[Expr, Theorem]:
    require_free(term, frozenset("f"), f"The function in {name}")
    require_free(size, ANYTHING, "The dimension")
    body, few = meaning(term), context.check(dimension <= size, name)
    over, count, symmetric = [each for each in indices(body) if each is not in_logic.f], 2 * size, list[Theorem]()
    if not over:
        raise ProofError(f"The function in {name} must be of a vertex, and {term} is not.")
    if len(over) == 2:
        swapped = rewrite(unfold(term), lambda t: vertex(3 - t.label, t.args[0]) if t.op == "vertex" else None)
        same = context.check(term.eq(swapped), f"To count unordered pairs of vertices, {name}")
        count, symmetric = size * (2 * size + 1), [generalised(over, _for_all(same, [], by_row))]
    width, within = _range(context, term, low, high, name)
    place = f"learning.bounded_classes.{'massart' if by_row else 'deviation'}_corner{'_pairs' if symmetric else 's'}"
    start = (in_logic.n, _table(term)) if by_row else (point_law, in_logic.n, of_indices(of_point(body)))
    lemma = _library(place, *start, meaning(low), meaning(high), meaning(size))
    return width * sqrt(log(count) / (2 * n)), context.meet(
        lemma, None, few, _for_all(within, over, by_row), *symmetric
    )


def massart(context: Context, term: Expr, low: Operand, high: Operand, size: Operand) -> SampleFact:
    """For a term in one vertex, or symmetric in two, with values in [low, high], in at most `size` dimensions."""
    name = "Massart's lemma"
    bound, proof = _over_vertices(context, term, low, high, lift(size), name, by_row=True)
    return context.issue(Rad(term) <= bound, name, proof)


def maximal_deviation(context: Context, term: Expr, low: Operand, high: Operand, size: Operand) -> SampleFact:
    """As `massart`, for the expected largest gap between an expectation and its sample mean."""
    name = "the sub-Gaussian maximal inequality"
    bound, proof = _over_vertices(context, term, low, high, lift(size), name, by_row=False)
    return context.issue(_worst_gap(term) <= bound, name, proof)
