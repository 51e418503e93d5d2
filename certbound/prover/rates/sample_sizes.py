"""A short formula in the parameters, past which a claim holds, with the lemmas that show it.

The claim is reduced to one that is linear in a power of n and in logarithms: by taking logarithms, by raising each
term to the power that removes its root, or by giving each term a share.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from certbound.formula import (
    ONE,
    Expr,
    NotDifferentiable,
    Relation,
    add,
    derivative,
    domain_conditions,
    log,
    mul,
    num,
    var,
)
from certbound.formula.display import factors, quotient, without_leftovers
from certbound.prover.rates.lemmas import Lemmas, past_each
from certbound.prover.rates.linear_in_logs import Masked, Reduction, reduce_linear
from certbound.prover.search.goal_features import holds_on_samples
from certbound.prover.search.sampling import samples, value_at
from certbound.trusted.constants.replay import Link
from certbound.trusted.constants.sign_at_infinity import Far
from certbound.trusted.inequalities.goals import Region
from certbound.trusted.inequalities.ring import Unproved, require

_DEEPEST = 4
_SHARE_OF_A_POWER = 9
_X, _Y, _Z = var("x"), var("y"), var("z")


def sufficient_starts(claims: Sequence[Relation], name: str, where: Region) -> Iterator[tuple[Expr, tuple[Link, ...]]]:
    """Starts, the shortest first, with links from the assumptions and `name >= start` to the claims."""
    n, parameters = var(name), where.without(name)
    for floors in _floors(claims, name, where):
        inside = where.given(*floors)
        try:
            parts = [_Reducer(Lemmas(inside), name).reduce(claim, _DEEPEST) for claim in claims]
        except Unproved:
            continue
        starts, links = [start for part in parts for start in part.starts], [k for part in parts for k in part.links]
        if not starts or not all(_is_plausible(link, inside) for link in links):
            continue
        passed = [floor for floor in floors if holds_on_samples(parameters, floor.subs({name: starts[0]}))]
        for dropped in [passed, []] if passed else [passed]:
            if not any(floor.strict and floor not in dropped for floor in floors):
                start, first = past_each(name, [*(floor.right for floor in floors if floor not in dropped), *starts])
                for floor in dropped:
                    claim, values = Relation(_X, floor.op, _Z), {"x": n, "y": starts[0], "z": floor.right}
                    first += Lemmas(parameters).instance(claim, [_X >= _Y], [claim.subs({"x": _Y})], values)
                yield start, (*first, *links)
        if not any(floor.strict for floor in floors):
            return


def _floors(claims: Sequence[Relation], name: str, where: Region) -> Iterator[list[Relation]]:
    """Lower limits for the unknown, the mildest first, from which the claims seem to be defined."""
    n, needs = var(name), [need.relation for claim in claims for need in domain_conditions(claim.gap) if not need.given]
    parameters = sorted(frozenset().union(*(need.free for need in needs if name in need.free)) - {name})
    options = [[], [n > 0], *([n >= least] for least in (1, 2, 3)), *([n >= var(one)] for one in parameters)]
    for floors in options + [[n >= least, n >= var(one)] for least in (1, 3) for one in parameters]:
        if all(holds_on_samples(where.given(*floors), need) for need in (n > 0, *needs)):
            yield floors


def _is_plausible(link: Link, where: Region) -> bool:
    def seems_true(claim: Relation) -> bool:
        defined = all(value_at(claim.gap, point) is not None for point in samples(inside, claim.gap)[::5])
        return defined and holds_on_samples(inside, claim)

    if link.values:
        return True
    inside = where.given(*link.given)
    return all(seems_true(claim) for claim in link.claims if isinstance(claim, Relation) and claim.op != "==")


def _terms(expr: Expr, name: str) -> Iterator[tuple[int, Expr]]:
    """The terms with their signs, where a factor that does not move is spread over a sum."""
    moving = [part for part in factors(expr) if name in part[0].free]
    if expr.op == "add":
        yield from (term for arg in expr.args for term in _terms(arg, name))
    elif expr.op == "neg":
        yield from ((-sign, term) for sign, term in _terms(expr.args[0], name))
    elif len(moving) == 1 and moving[0][0].op == "add" and moving[0][1]:
        fixed = [part for part in factors(expr) if part not in moving]
        yield from ((sign, quotient([*fixed, (term, True)])) for sign, term in _terms(moving[0][0], name))
    else:
        yield 1, expr


def _logarithm(expr: Expr, name: str) -> Expr:
    """The logarithm of a product, taken apart wherever the unknown occurs."""
    fixed = [part for part in factors(expr) if name not in part[0].free]
    terms = [log(quotient(fixed))] if fixed else []
    for factor, above in (part for part in factors(expr) if part not in fixed):
        term = factor.args[1] * log(factor.args[0]) if factor.op == "pow" else log(factor)
        term = factor.args[0] if factor.op == "exp" else term
        terms.append(term if above else -term)
    return add(*terms)


class _Reducer:
    def __init__(self, lemmas: Lemmas, name: str) -> None:
        self.lemmas, self.where, self.name = lemmas, lemmas.where, name

    def reduce(self, target: Relation, depth: int) -> Reduction:
        if self.name not in target.free:
            return Reduction([], self.lemmas.plain(target))
        with suppress(Unproved, NotDifferentiable):
            return reduce_linear(self.lemmas, target, self.name)
        signed = list(_terms(target.gap, self.name))
        moving = [(sign, term) for sign, term in signed if self.name in term.free]
        room = add(*(term if sign > 0 else -term for sign, term in signed if self.name not in term.free))
        terms = [term if sign < 0 else -term for sign, term in moving]
        if len(signed) == 2 and sorted(sign for sign, _ in moving) == [-1, 1]:
            (_, small), (_, room) = sorted(moving, key=lambda term: term[0])
            terms = [small]
        ways: list[Callable[[list[Expr], str, Expr, int], tuple[Relation, Expr, Reduction]]]
        ways = [self._by_logarithms, self._by_each_option, self._by_powers, self._by_a_root]
        ways += [self._by_slowest_power, self._by_shares, self._by_solving]
        for way in ways if depth and target.op[0] in "<>" else ():
            with suppress(Unproved, NotDifferentiable):
                fact, weight, reduction = way(terms, "<" if target.strict else "<=", room, depth - 1)
                return reduction.then(self.lemmas.weighted_sum(target, [(weight, fact)]))
        raise Unproved(f"{target} could not be solved for {self.name}")

    def _is_exponential(self, term: Expr) -> bool:
        return any(node.op in ("exp", "pow") and self.name in node.args[-1].free for node in term.outer_subterms())

    def _by_logarithms(self, terms: list[Expr], op: str, room: Expr, depth: int) -> tuple[Relation, Expr, Reduction]:
        require(len(terms) == 1 and self._is_exponential(terms[0] / room), "nothing is exponential")
        simpler, values = Relation(_logarithm(terms[0] / room, self.name), op, num(0)), {"x": terms[0], "y": room}
        logs, claim = Relation(log(_X), op, log(_Y)), Relation(_X, op, _Y)
        links = self.lemmas.weighted_sum(logs.subs(values), [(ONE, simpler)])
        links += self.lemmas.instance(claim, [logs], [_X > 0, _Y > 0], values)
        return claim.subs(values), ONE, self.reduce(simpler, depth).then(links)

    def _by_each_option(self, terms: list[Expr], op: str, room: Expr, depth: int) -> tuple[Relation, Expr, Reduction]:
        largest = [factor for factor, above in factors(terms[0]) if above and factor.op == "Max"]
        require(len(terms) == len(largest) == 1, "it is no maximum")
        scale, options = quotient(p for p in factors(terms[0]) if p[0] is not largest[0]), largest[0].args
        values = {"y": room / scale} | {f"x{place}": option for place, option in enumerate(options)}
        facts = [Relation(var(f"x{place}"), op, _Y) for place in range(len(options))]
        claim = Relation(largest[0].with_args(*(fact.left for fact in facts)), op, _Y)
        each = self._all([fact.subs(values) for fact in facts], depth)
        return claim.subs(values), scale, each.then(self.lemmas.instance(claim, facts, [], values))

    def _by_powers(self, terms: list[Expr], op: str, room: Expr, depth: int) -> tuple[Relation, Expr, Reduction]:
        """For shares x of square roots and y of the rest, 2*y + m*(x1**2 + ... + xm**2) <= 1 keeps their sum to 1."""
        powers = [self._root_index(term) for term in terms]
        roots = [(term, power) for term, power in zip(terms, powers, strict=True) if power > 1]
        plain = [term for term, power in zip(terms, powers, strict=True) if power == 1]
        require(len(terms) == 1 or max(powers) <= 2, "the roots are of several kinds")
        values = {f"x{place}": term / room for place, (term, _) in enumerate(roots)}
        pieces = [len(roots) * var(f"x{place}") ** power for place, (_, power) in enumerate(roots)]
        values |= {f"y{place}": term / room for place, term in enumerate(plain)}
        pieces += [(2 if roots else 1) * var(f"y{place}") for place in range(len(plain))]
        fact, claim = Relation(add(*pieces), op, ONE), Relation(add(*map(var, values)), op, ONE)
        reduction = self._over_one_denominator([piece.subs(values) for piece in pieces], op)
        return claim.subs(values), room, reduction.then(self.lemmas.instance(claim, [fact], [], values))

    def _root_index(self, term: Expr) -> int:
        masked = Masked(self.where, term, self.name)
        moving = [part for part in masked.where.factors(masked.expr)[1] if part.base.free & {self.name, *masked.moving}]
        return max((part.power.denominator for part in moving), default=1)

    def _over_one_denominator(self, pieces: list[Expr], op: str) -> Reduction:
        """Terms over n and over n - 1 are all put over the smallest."""
        target, n = Relation(add(*pieces), op, ONE), var(self.name)
        with suppress(Unproved):
            return reduce_linear(self.lemmas, target, self.name)
        parts = [self._falling_part(piece) for piece in pieces]
        for shift in (0, 1, 2):
            facts = [falling <= scale / (n - shift) for _, falling, scale in parts]
            if all(holds_on_samples(self.where, fact) for fact in (n > shift, *facts)):
                weighted = [(rest, fact) for (rest, _, _), fact in zip(parts, facts, strict=True)]
                simpler = Relation(add(*(rest * fact.right for rest, fact in weighted)), op, ONE)
                links = self.lemmas.plain(*facts) + self.lemmas.weighted_sum(target, [(ONE, simpler), *weighted])
                return reduce_linear(self.lemmas, simpler, self.name).then(links)
        raise Unproved("the terms have no common denominator")

    def _falling_part(self, piece: Expr) -> tuple[Expr, Expr, Expr]:
        """The piece as a rest times a function of n that is about c/n, and that c."""
        masked = Masked(self.where, piece, self.name)
        parts = masked.where.factors(masked.expr)[1]
        falling = mul(*(p.base ** num(p.power) for p in parts if self.name in p.base.free))
        scale = Far(self.where.without(self.name), self.name).limit(var(self.name) * falling)
        require(
            falling.free.isdisjoint(masked.logs) and scale.op != "oo" and scale is not num(0), "it is not about 1/n"
        )
        return masked.restored(masked.where.simplify(masked.expr / falling)), falling, scale

    def _by_a_root(self, terms: list[Expr], op: str, room: Expr, depth: int) -> tuple[Relation, Expr, Reduction]:
        """For a power of a logarithm."""
        masked = Masked(self.where, terms[0] / room, self.name)
        powers = [part.power for part in masked.where.factors(masked.expr)[1] if part.base.free & set(masked.moving)]
        require(len(terms) == len(powers) == 1 and powers[0] > 0 and powers[0] != 1, "no logarithm has a power")
        root = masked.restored(masked.where.simplify(masked.expr ** num(1 / Fraction(powers[0]))))
        values, claim = {"x": root, "y": terms[0] / room}, Relation(_Y, op, ONE)
        links = self.lemmas.instance(claim, [Relation(_X, op, ONE)], [_X >= 0, _Y.eq(_X ** num(powers[0]))], values)
        return claim.subs(values), room, self.reduce(Relation(root, op, ONE), depth).then(links)

    def _by_slowest_power(self, terms: list[Expr], op: str, room: Expr, depth: int) -> tuple[Relation, Expr, Reduction]:
        """A share is at most 1, so it only grows under the root that makes it fall as slowly as the slowest."""
        decays = [self.where.simplify(-var(self.name) * derivative(term, self.name) / term) for term in terms]
        require(len(terms) > 1 and all(decay.op == "num" and decay.label > 0 for decay in decays), "no plain powers")
        powers = [min(decay.label for decay in decays) / decay.label for decay in decays]
        roots = [(term / room) ** num(power) for term, power in zip(terms, powers, strict=True)]
        fact, links, drops = Relation(add(*roots), op, ONE), list[Link](), list[Relation]()
        for root, power in zip(roots, powers, strict=True):
            if power != 1:  # one small lemma for each term, since one for all of them is hard where there are many
                lemma = _X ** num(1 / power) <= _X
                links += self.lemmas.weighted_sum(root <= 1, [(ONE, fact)])
                links += self.lemmas.instance(lemma, [_X <= 1], [_X >= 0], {"x": root})
                drops.append(lemma.subs({"x": root}))
        total = Relation(add(*(term / room for term in terms)), op, ONE)
        links += self.lemmas.weighted_sum(total, [(ONE, known) for known in (fact, *drops)])
        return total, room, reduce_linear(self.lemmas, fact, self.name).then(links)

    def _by_shares(self, terms: list[Expr], op: str, room: Expr, depth: int) -> tuple[Relation, Expr, Reduction]:
        require(len(terms) > 1, "there is one term")
        # A small share costs an exponential term only a logarithm.
        weights = [1 if self._is_exponential(term) else _SHARE_OF_A_POWER for term in terms]
        shares = [Fraction(weight, sum(weights)) for weight in weights]
        rooms = [without_leftovers(share.numerator * room) / share.denominator for share in shares]
        facts, total = [Relation(t, op, r) for t, r in zip(terms, rooms, strict=True)], Relation(add(*terms), op, room)
        return total, ONE, self._all(facts, depth).then(self.lemmas.weighted_sum(total, [(ONE, f) for f in facts]))

    def _by_solving(self, terms: list[Expr], op: str, room: Expr, depth: int) -> tuple[Relation, Expr, Reduction]:
        """For one power of n whose exponent is a formula."""
        fact, n = Relation(terms[0], op, room), var(self.name)
        powers = [part for part, _ in factors(terms[0]) if self.name in part.free]
        require(len(terms) == len(powers) == 1 and powers[0].op == "pow" and powers[0].args[0] is n, "it is no power")
        power, scale = powers[0].args[1], quotient(p for p in factors(terms[0]) if p[0] is not powers[0])
        decay = self.where.simplify(-power if (powers[0], True) in factors(terms[0]) else power)
        start = self.where.simplify(scale / room) ** self.where.simplify(1 / decay)
        start = start + 1 if fact.strict else start
        return fact, ONE, Reduction([start], [Link((fact,), (*self.where.assumptions, n >= start))])

    def _all(self, facts: list[Relation], depth: int) -> Reduction:
        parts = [self.reduce(fact, depth) for fact in facts]
        return Reduction([start for part in parts for start in part.starts], [k for part in parts for k in part.links])
