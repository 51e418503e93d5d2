"""Random well-sorted terms, with binders, and random finite models of their variables."""

from fractions import Fraction
from random import Random

import numpy as np
from flint import arb

from certbound import logic
from certbound.falsification.worlds.numbering import layout
from certbound.logic import Bool, Fn, Law, Nat, Real, Set, Vec, lift, num, var
from certbound.trusted.formulas.balls import Undecided, precision
from certbound.trusted.logic.terms import abstract, fresh, make
from certbound.trusted.models.evaluator import Evaluator, expanded
from certbound.trusted.models.members import Members
from certbound.trusted.models.model import Interpretation

Z = Set("Z")
NAMES = {Real: "xy", Nat: "mn", Z: "zw", Bool: "p", Law(Z): "PQ", Vec(Z): "uv", Fn(Z, Real): "fg", Fn(Nat, Real): "c"}
VARIABLES = [var(name, sort) for sort, names in NAMES.items() for name in names]


class Terms:
    def __init__(self, seed):
        self.random, self.scope = Random(seed), list(VARIABLES)

    def pick(self, *options):
        return self.random.choice(options)

    def function(self, sort, result, depth):
        self.scope += [variable := fresh(sort)] * 3
        body = self(result, depth)
        del self.scope[-3:]
        return abstract(variable, body)

    def __call__(self, sort, depth=2):
        if sort.kind == "Fn" and depth:
            return self.function(*sort.args, depth - 1)
        if depth <= 0 or self.random.random() < 0.1:
            return self.leaf(sort)
        return self.pick(*self.forms(sort, lambda of: self(of, depth - 1), depth - 1))()

    def leaf(self, sort):
        variable = self.pick(*(each for each in self.scope if each.sort == sort))
        if sort == Real:
            applied = [self.leaf(Fn(of, Real))(self.leaf(of)) for of in (Z, Z, Nat)]
            return self.pick(variable, *applied, lift(self.leaf(Nat)), num(self.pick(0, 1, 2, -1, Fraction(1, 2))))
        return self.pick(variable, variable, num(self.pick(0, 1, 2), Nat)) if sort == Nat else variable

    def forms(self, sort, t, depth):
        def of(argument, result):
            return self.function(argument, result, depth)

        def op(name, *sorts):
            return lambda: make(name, *map(t, sorts))

        by_sort = {
            Real: [
                *(op(name, Real, Real) for name in ("add", "add", "mul", "mul", "div", "Min", "Max")),
                *(op(name, Real) for name in ("neg", "Abs", "floor", "exp")),
                lambda: t(Real) ** self.pick(0, 1, 2, 3, -1),
                op("inner", Vec(Z), Vec(Z)),
                lambda: logic.E(t(Law(Z)), of(Z, Real)),
                lambda: logic.E(t(Law(Z)), of(Z, Real)),
                lambda: make(self.pick("Sum", "Sum", "Product", "Mean"), t(Nat), of(Nat, Real)),
                lambda: self.pick(logic.Sup, logic.Total)(of(Z, Real)),
                lambda: logic.Pr(t(Law(Z)), of(Z, Bool)),
            ],
            Bool: [
                *(op(name, Real, Real) for name in ("le", "le", "lt", "eq")),
                *(op(name, Bool, Bool) for name in ("and", "or", "implies", "eq")),
                *(op("eq", each, each) for each in (Nat, Z)),
                op("not", Bool),
                lambda: t(Nat) < t(Nat),
                lambda: make(self.pick("All", "Exists"), of(Z, Bool)),
                lambda: logic.Below(t(Nat), of(Nat, Bool)),
            ],
            Nat: [op("add", Nat, Nat), op("mul", Nat, Nat), lambda: self.leaf(Nat)],
            Z: [lambda: logic.Choose(of(Z, Bool)), lambda: logic.Argmin(of(Z, Real), t(Z)), lambda: self.leaf(Z)],
            Law(Z): [op("Dirac", Z), lambda: logic.Bind(t(Law(Z)), of(Z, Law(Z))), lambda: self.leaf(Law(Z))],
            Vec(Z): [op("add", Vec(Z), Vec(Z)), op("neg", Vec(Z)), op("scaled", Real, Vec(Z)), op("unit", Z)],
        }
        return [*by_sort[sort], op("If", Bool, sort, sort)]


def random_models(count, seed=0):
    random = np.random.default_rng(seed)
    for _ in range(count):
        members = Members({Z: int(random.integers(2, 4))}, 3)
        tables = {}
        for variable in VARIABLES:
            shape, entries = layout(variable.sort, members)
            ends = (-2, 3) if entries == Real else (1, 4) if entries.kind == "Law" else (0, 3 if entries == Nat else 2)
            table = random.integers(*ends, shape).astype(object)
            tables[variable] = np.asarray(table * Fraction(1, 2) if entries == Real else table).tolist()
        yield Evaluator(Interpretation(members, tables))


def value_in(model, term):
    try:
        with precision(128):
            return model(expanded(term))
    except Undecided:
        return arb.nan()
