"""The axioms and the rules, against the evaluator, which shares no reasoning with them."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from flint import arb

import certbound as cb
from certbound import logic
from certbound.errors import InputError, ProofError
from certbound.falsification.worlds.attack import drafted, find_counterexample
from certbound.falsification.worlds.decide import verdict
from certbound.falsification.worlds.genes import Genes, at_random
from certbound.falsification.worlds.model_encoding import ModelEncoding
from certbound.falsification.worlds.problem import Problem
from certbound.logic import Bool, Fn, Law, Nat, Real, Term, Vec, var
from certbound.statements import Statement
from certbound.testing import Model, decide
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.logic import normal as normal_form
from certbound.trusted.logic import rules
from certbound.trusted.logic.axioms import AXIOMS
from certbound.trusted.logic.definitions import plain, unfold
from certbound.trusted.logic.terms import make
from tests.trusted.random_terms import VARIABLES, Terms, Z, random_models, value_in

MODELS = list(random_models(4))


def as_problem(axiom):
    """With a free variable for each bound one, so that the search fits tables to the premises."""
    premises, names = [], iter("abcdefg")
    while axiom.op == "All":
        axiom = axiom.args[0](var(next(names), axiom.args[0].sort.args[0]))
    while axiom.op == "implies":
        premises, axiom = [*premises, axiom.args[0]], axiom.args[1]
    return Problem(tuple(premises), axiom)


def findings(problem, count):
    encoding, source = ModelEncoding([problem]), at_random(Random(0))
    drafts = (drafted(encoding, Genes(source))[1] for _ in range(count))
    models = (next(iter(draft.exact(lambda _: True)), None) for draft in drafts if draft)
    return [verdict(problem, model) for model in models if model]


# These assert that a vector exists, or take an infimum over the reals: see below.
@pytest.mark.parametrize("name", sorted(AXIOMS.keys() - {"mean_vector", "kl_inverse"}))
def test_an_axiom_holds_in_random_models_of_its_premises(name):
    verdicts = {finding.violated for finding in findings(as_problem(AXIOMS[name]), 12)}
    assert False in verdicts
    assert True not in verdicts


def test_the_mean_vector_is_the_weighted_sum():
    problem = as_problem(AXIOMS["mean_vector"])
    law, points = sorted(problem.variables, key=lambda each: each.label)
    v, z = var("v", points.sort.args[1]), var("z", law.sort.args[0])
    other = logic.Choose(lambda y=z.sort: y.ne(z))
    mean = logic.mass(law, z) * points(z) + (1 - logic.mass(law, z)) * points(other)
    claim = Statement("mean", problem.conclusion.args[0](mean).args[0](v))
    model = Model({"a": [1, 3], "b": [[1, 2], [-5, 0.5]], "z": 0, "v": [0.25, 7]})
    assert decide(claim, model).violated is False


@pytest.mark.parametrize(("q", "t"), [(0.1, 0.3), (0.5, 0.01), (0.9, 1)])
def test_the_inverse_of_kl_is_the_infimum_that_its_axiom_says(q, t):
    inverse, infimum = as_problem(AXIOMS["kl_inverse"]).conclusion.args
    least = logic.Sup(lambda i=Nat: -infimum.args[0]((i + 1) ** 2 / 2000), lambda i: i < 300)
    gap = -least - inverse
    model = Model({"a": q, "b": t}, horizon=300)
    assert decide(Statement("kl", (gap >= 0) & (gap <= 1e-4)), model).violated is False


@pytest.mark.parametrize(("name", "premise"), [("monotonicity", 0), ("supremum", 0), ("induction", 0), ("choice", 0)])
def test_an_axiom_without_its_premise_is_refuted(name, premise):
    problem = as_problem(AXIOMS[name])
    kept = [each for place, each in enumerate(problem.premises) if place != premise]
    assert find_counterexample(kept, problem.conclusion, work=0.3) is not None


def disagreements(change, count):
    terms, compared, found = Terms(0), 0, []
    for term in (terms(terms.pick(Real, Real, Bool), 3) for _ in range(count)):
        for first, second in ((value_in(model, term), value_in(model, change(term))) for model in MODELS[:2]):
            compared += arb(first).is_finite() and arb(second).is_finite()
            found += [term] * bool(first * second < 0 if term.sort == Bool else first < second or first > second)
    assert compared > count
    return found


def test_the_normal_form_and_the_definitions_keep_the_value():
    assert disagreements(normal_form.normal, 150) == []
    assert disagreements(plain, 50) == []


def test_a_fault_in_the_normal_form_is_found():
    def factorised(term):
        parts = [factorised(arg) if arg.op != "lambda" else arg for arg in term.args]
        is_sum = term.op == "Sum"
        return make("Mean", *parts) if is_sum else make(term.op, *parts) if parts else term

    assert disagreements(factorised, 50)


def shortcuts(terms):
    f, g, row = terms(Fn(Z, Real), 2), terms(Fn(Z, Real), 2), terms(Fn(Nat, Real), 2)
    n = var("n", Nat)
    draws, squares = logic.iid(var("P", Law(Z)), n), lambda s: logic.Sum(n, lambda i: f(s(i))) ** 2
    formulas = logic.Below(n, lambda i: row(i) > 0), logic.HasSup(f, lambda z: g(z) > 0)
    for each in (logic.Sum(n, row), logic.Minimises(f, terms.leaf(Z)), *formulas):
        yield each.eq(unfold(each))
    yield logic.E(draws, squares).eq(logic.E(unfold(draws), squares))
    best = logic.Minimises(f, logic.Argmin(f, terms.leaf(Z)))
    rare = logic.Whp(draws, terms.pick(0, 0.25, 0.5), lambda s: squares(s) <= 1)
    for each in (best, rare, logic.Rademacher(n, lambda z=Z, i=Nat: f(z) * row(i))):
        yield each.eq(unfold(each))
    by_sample = lambda s: logic.Rademacher(n, lambda z=Z, i=Nat: f(z) * g(s(i)) + g(z))  # noqa: E731
    yield logic.E(draws, by_sample).eq(logic.E(draws, lambda s=Fn(Nat, Z): unfold(by_sample(s))))


def test_each_shortcut_of_the_evaluator_agrees_with_its_definition():
    terms, decided = Terms(1), Counter()
    for place, equation in (each for _ in range(8) for each in enumerate(shortcuts(terms))):
        truths = [value_in(model, equation) for model in MODELS]
        assert min(truths) >= 0, equation
        decided[place] += max(truths) > 0
    assert min(decided.values()) > 0


class Walk:
    """Random applications of every rule. Most are wrong, and must be refused."""

    def __init__(self):
        self.terms, self.theorems, self.accepted = Terms(2), [rules.assume(var("p", Bool))], Counter()

    def theorem(self, op=None):
        fitting = [each for each in self.theorems if op in (None, each.formula.op)] or self.theorems
        return self.terms.pick(*fitting[-12:])

    def variable(self):
        return self.terms.pick(*(each for each in VARIABLES if each.sort in (Z, Nat, Bool)))

    def specialised(self):
        theorem = self.theorem("All")
        return rules.specialise(theorem, self.terms(theorem.formula.args[0].sort.args[0], 1))

    def instantiated(self):
        variable = self.terms.pick(*VARIABLES)
        return rules.instantiate(self.theorem(), {variable: self.terms(variable.sort, 1)})

    def discharged(self):
        theorem = self.theorem()
        premises = sorted(theorem.assumptions, key=lambda each: each.key)
        return rules.discharge(self.terms.pick(*premises, self.terms(Bool, 1)), theorem)

    def applied(self):
        implication = self.theorem("implies")
        return rules.apply(implication, self.terms.pick(self.theorem(), rules.assume(implication.formula.args[0])))

    def moves(self):
        terms, pick = self.terms, self.terms.pick
        return {
            "assume": lambda: rules.assume(terms(Bool)),
            "definition": lambda: rules.definition(logic.Sum(terms(Nat, 1), terms(Fn(Nat, Real)))),
            "discharge": self.discharged,
            "convert": lambda: rules.convert(one := self.theorem(), pick(normal_form.normal(one.formula), terms(Bool))),
            "apply": self.applied,
            "generalise": lambda: rules.generalise(self.variable(), self.theorem()),
            "specialise": self.specialised,
            "instantiate": self.instantiated,
            "decide": lambda: rules.decide(terms(Bool), [self.theorem()], pick("linear", "general"), 10**4),
        }

    def false_theorems(self, length):
        for _ in range(length):
            name, move = self.terms.pick(*self.moves().items())
            with suppress(ProofError, InputError, IndexError, KeyError):
                self.theorems.append(move())
                self.accepted[name] += 1
        return [each.formula for each in self.theorems if any(fails(each, model) for model in MODELS)]


def fails(theorem, model):
    return value_in(model, theorem.formula) < 0 and all(value_in(model, each) > 0 for each in theorem.assumptions)


def test_random_sequences_of_rules_make_only_true_theorems():
    walk = Walk()
    assert walk.false_theorems(400) == []
    assert walk.accepted.keys() == walk.moves().keys()


def test_the_walk_finds_a_rule_without_its_side_condition(monkeypatch):
    require = rules._require
    monkeypatch.setattr(
        rules, "_require", lambda holds, objection: require(holds or "mentions" in objection, objection)
    )
    assert Walk().false_theorems(200)


def test_the_solver_accepts_no_false_goal():
    terms, accepted = Terms(3), []
    for _ in range(200):
        a, b = (terms(terms.pick(Real, Real, Nat), 1) for _ in range(2))
        goal = terms.pick(terms(Bool), logic.Implies(a < b, a + 1 <= b), (a / b * b).eq(a), a * b >= 0, a**2 >= a)
        with suppress(ProofError):
            accepted.append(rules.decide(goal, (), "general", 10**4))
    assert len(accepted) > 30
    assert not [each.formula for each in accepted if any(fails(each, model) for model in MODELS)]


@pytest.mark.parametrize(
    ("claim", "premise"), [("x > 0", "log(x) < 1"), ("x != 0", "1/x < 5"), ("x >= 0", "sqrt(x) < 3")]
)
def test_an_imported_claim_keeps_what_its_premises_take_for_granted(claim, premise):
    found = cb.prove(claim, premise, work=1000)
    formula = rules.import_judgement(Judgement(found.question, found.proof)).formula
    outside = Model({"x": 0 if "!=" in claim else -1})
    assert cb.testing.value(formula, outside) is True


def test_a_law_that_the_model_does_not_know_may_have_a_heavy_tail():
    def has_a_mean(law: Term):
        return logic.Integrable(law, lambda x: x)

    heavy = Statement("heavy", ~has_a_mean(logic.Choose(lambda law=Law(Real): ~has_a_mean(law))))
    assert decide(heavy, Model({})).violated is None
    y = var("y")
    everywhere = logic.All(lambda law=Law(Real), v=Vec(Z): logic.Integrable(law, lambda x: y * x))
    assert not decide(Statement("bounded", y.eq(0), (everywhere,)), Model({"y": 1})).hypotheses_hold
