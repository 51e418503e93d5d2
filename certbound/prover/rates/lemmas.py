"""Small general lemmas, and the links that use them at the formulas of a claim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from certbound.formula import ONE, ZERO, Expr, Max, Relation, add, mul, var
from certbound.trusted.constants.replay import Link, defined
from certbound.trusted.inequalities.goals import Region


@dataclass(frozen=True)
class Lemmas:
    """The side conditions of each lemma are proved in `where`."""

    where: Region

    def plain(self, *claims: Relation) -> list[Link]:
        return [Link(claims, self.where.assumptions)] if claims else []

    def instance(
        self, claim: Relation, facts: Sequence[Relation], conditions: Sequence[Relation], values: Mapping[str, Expr]
    ) -> list[Link]:
        """The claim at the values. The facts are known there already, and the conditions are proved first."""
        side = [condition.subs(values) for condition in conditions]
        return [
            *self.plain(*side, *defined(*values.values())),
            Link((claim,), (*facts, *conditions), (*values.items(),)),
        ]

    def weighted_sum(self, target: Relation, parts: Sequence[tuple[Expr, Relation]]) -> list[Link]:
        """The target's gap is a sum of known gaps with positive weights, and perhaps a rest that is not negative."""
        rest = self.where.simplify(target.gap - add(*(weight * fact.gap for weight, fact in parts)))
        parts = parts if rest is ZERO else [*parts, (ONE, rest >= 0)]
        values, facts, conditions, terms = {"g": target.gap}, [], [], []
        for place, (weight, fact) in enumerate(parts):
            gap, factor = var(f"x{place}"), var(f"w{place}") if weight.op != "num" else weight
            values |= {gap.label: fact.gap} | ({factor.label: weight} if factor is not weight else {})
            facts.append(gap > 0 if fact.strict else gap >= 0)
            conditions += [] if factor is weight else [factor > 0 if fact.strict else factor >= 0]
            terms.append(mul(factor, gap))
        claim = var("g") > 0 if target.strict else var("g") >= 0
        leftover = [] if rest is ZERO else self.plain(rest >= 0)
        return leftover + self.instance(claim, facts, [*conditions, var("g").eq(add(*terms))], values)

    def by_size(self, target: Relation, sign: int) -> list[Link]:
        """A bound on Abs(x) from bounds on x, which seems to have this sign, or 0 if it has both."""
        x, bound = var("x"), var("bound")
        values = {"x": target.left.args[0], "bound": target.right}
        signed = x if sign >= 0 else -x
        conditions = [Relation(signed, target.op, bound)]
        if "<" in target.op:
            conditions.append(signed >= 0 if sign else Relation(-x, target.op, bound))
        return self.instance(Relation(abs(x), target.op, bound), [], conditions, values)


def past_each(name: str, starts: Sequence[Expr]) -> tuple[Expr, list[Link]]:
    """The largest of the starts, and links from being past it to being past each. They must be known to be defined."""
    if len(starts) == 1:
        return starts[0], []
    n, parts = var("n"), [var(f"x{place}") for place in range(len(starts))]
    values = (("n", var(name)), *((part.label, start) for part, start in zip(parts, starts, strict=True)))
    return Max(*starts), [Link(tuple(n >= part for part in parts), (n >= Max(*parts),), values)]
