"""What z3 is told about exp, log, sqrt, powers and inner products, which are unknown functions to it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import combinations, permutations, product

from certbound import prover
from certbound.errors import ProofError, UndecidedStep
from certbound.formula import Relation, as_relations
from certbound.kernel.reasoning.basics import axiom, by_form, generalised, instance, normalised
from certbound.kernel.reasoning.matching import STRUCTURE, subterms
from certbound.kernel.reasoning.unknowns import is_power
from certbound.logic import Implies, Real, Set, Term, Vec, exp, inner, num, var, variables
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.logic import rules
from certbound.trusted.logic.normal import normal, polynomial
from certbound.trusted.logic.rules import Theorem
from certbound.trusted.status import Status

# Counted steps of the prover, of about a millisecond each.
WORK_A_GLANCE, WORK_A_STEP = 1000, 20_000
_MOST_COMPARED, _MOST_STEPS = 8, 4


@cache
def settled(claim: Relation, premises: tuple[Relation, ...], integers: frozenset[str], work: int) -> Judgement:
    question = prover.Question((claim,), premises, integers, needs_example=False)
    return Judgement(question, prover.find_proof(question, work))


def proved_of_reals(claim: Relation, premises: Iterable[Relation], integers: Iterable[str] = ()) -> Theorem:
    judgement = settled(claim, tuple(premises), frozenset(integers), WORK_A_STEP)
    if judgement.status is Status.UNKNOWN:
        raise UndecidedStep(f"The step {claim} could not be decided. Split it, or give the facts it follows from.")
    if not judgement:
        values = ", ".join(f"{name} = {value}" for name, value in judgement.point.items())
        fault = "fails" if judgement.status is Status.REFUTED else "has no value"
        raise ProofError(
            f"The step {claim} does not follow. Its premises hold and it {fault}{values and ' at '}{values}."
        )
    return rules.import_judgement(judgement)


def real_fact(names: str, claim: str, *premises: str) -> Callable[..., Theorem]:
    """A claim about the real numbers `names`, to be called with terms for them."""

    @cache
    def theorem() -> Theorem:
        proved = proved_of_reals(as_relations(claim)[0], as_relations(list(premises)))
        return generalised([var(name) for name in names.split()], proved)

    return cache(lambda *values: instance(theorem(), *values))


exp_positive, exp_tangent = real_fact("x", "exp(x) > 0"), real_fact("x", "1 + x <= exp(x)")
exp_rises = real_fact("x y", "exp(x) < exp(y)", "x < y")
exp_of_log = real_fact("x", "exp(log(x)) == x", "x > 0")
log_below = real_fact("x", "log(x) <= x - 1", "x > 0")
root_sign, root_squared = real_fact("x", "sqrt(x) >= 0", "x >= 0"), real_fact("x", "sqrt(x)**2 == x", "x >= 0")
power_positive = real_fact("x y", "x**y > 0", "x > 0")
power_nonnegative = real_fact("x y", "x**y >= 0", "x >= 0", "y >= 0")
power_step, power_zero = real_fact("x y", "x**(y + 1) == x*x**y", "x >= 0", "y >= 0"), real_fact("x", "x**0 == 1")
factorial_step = real_fact("x", "factorial(x + 1) == (x + 1)*factorial(x)", "x >= 0")
factorial_zero = real_fact("", "factorial(0) == 1")
factorial_positive = real_fact("x", "factorial(x) > 0", "x >= 0")


@cache
def atoms(term: Term) -> tuple[Term, ...]:
    """The parts of a normal form that are not arithmetic or logic, without those under binders."""
    inside = () if term.op == "lambda" else (atom for arg in term.args for atom in atoms(arg))
    return tuple(dict.fromkeys([*inside, *([] if term.op in STRUCTURE or term.op == "num" else [term])]))


@cache
def defining_facts(atom: Term) -> tuple[Theorem, ...]:
    """Signs and defining equations, which are cheap."""
    match atom.op, atom.args:
        case "exp", (x,):
            return (exp_positive(x),)
        case "sqrt", (x,):
            return root_sign(x), root_squared(x)
        case "pow", (x, y) if not is_power(atom):
            steps = [power_zero(x)] if y is num(0) else [power_step(x, each) for each in _predecessors(y)]
            return power_positive(x, y), power_nonnegative(x, y), *steps
        case "factorial", (x,):
            steps = [factorial_step(each) for each in _predecessors(x)] + [factorial_zero()] * (x.op == "num")
            return factorial_positive(x), *steps
        case "inner", (u, v) if u is v:
            return (axiom("square", u),)
    return ()


@cache
def first_facts(atom: Term) -> tuple[Theorem, ...]:
    """Those facts, for an atom of a normal form."""
    return tuple(fact if atom.op in ("exp", "inner") else normalised(fact) for fact in defining_facts(atom))


@cache
def squares_in(formula: Term) -> tuple[Theorem, ...]:
    """That each squared norm in a plain formula is not negative, which its normal form hides."""
    products = (part.args for part in subterms(formula) if part.op == "inner" and not part.loose)
    return tuple(normalised(axiom("square", u)) for u, v in products if u is v and u.op in ("add", "neg", "scaled"))


def equal_vectors(formulas: list[Term]) -> list[Theorem]:
    """Where normal forms equate two vectors, each can stand for the other in the inner products there."""
    equations = dict.fromkeys(part.args for formula in formulas for part in _vector_equations(formula))
    found: list[Theorem] = []
    for _ in range(2 if equations else 0):
        known = (*formulas, *(fact.formula for fact in found))
        products = dict.fromkeys(atom.args for formula in known for atom in atoms(formula) if atom.op == "inner")
        for sides, factors in product(equations, products):
            replacements = (
                (u, v, other) for u, v in permutations(sides) for one, other in permutations(factors) if one is u
            )
            found += (normalised(instance(_same_product(), *each)) for each in replacements)
    return list(dict.fromkeys(found))


@cache
def _vector_equations(formula: Term) -> tuple[Term, ...]:
    return tuple(p for p in subterms(formula) if p.op == "eq" and p.args[0].sort.kind == "Vec" and not p.loose)


@cache
def _same_product() -> Theorem:
    u, v, w = variables("u v w", Vec(Set("X")))
    return generalised([u, v, w], rules.decide(Implies(u.eq(v), inner(u, w).eq(inner(v, w)))))


def _predecessors(count: Term) -> list[Term]:
    """k + 1 and k, for k + 2."""
    excess = polynomial(count).get((), 0)
    return [normal(count - step) for step in range(1, int(excess) + 1)] if excess in range(_MOST_STEPS + 1) else []


def further_facts(formulas: list[Term]) -> list[Theorem]:
    """Monotonicity, tangents and inverses for the exponentials and logarithms in some normal forms."""
    logs = list(dict.fromkeys(atom for formula in formulas for atom in atoms(formula) if atom.op == "log"))
    exponents = list(dict.fromkeys([*(each for formula in formulas for each in _exponents(formula)), *logs]))
    if not exponents:
        return []
    exponents = [num(0), *exponents[:_MOST_COMPARED]]
    facts = [each(atom.args[0]) for atom in logs for each in (exp_of_log, log_below)]
    facts += [exp_tangent(each) for each in exponents]
    facts += [
        rise for a, b in combinations(exponents, 2) for rise in (exp_rises(a, b), exp_rises(b, a), exp_equal(a, b))
    ]
    facts = [normalised(fact) for fact in facts]
    present = dict.fromkeys(atom for f in (*formulas, *(f.formula for f in facts)) for atom in atoms(f))
    powers = [atom for atom in present if atom.op == "exp"]
    links = [link for first, second in combinations(powers, 2) if (link := _link(first, second))]
    return [*facts, *links, *map(exp_positive, (atom.args[0] for atom in powers))]


@cache
def exp_equal(first: Term, second: Term) -> Theorem:
    return instance(_congruence(), first, second)


@cache
def _congruence() -> Theorem:
    x, y = var("x"), var("y")
    return generalised([x, y], rules.decide(~x.eq(y) | exp(x).eq(exp(y))))


def _exponents(term: Term) -> Iterator[Term]:
    """For each product of exponentials, the sum of their exponents."""
    if term.sort == Real:
        for monomial in polynomial(term):
            if parts := [power * atom.args[0] for atom, power in monomial if atom.op == "exp"]:
                yield normal(sum(parts[1:], parts[0]))
            yield from (
                each for atom, _ in monomial if atom.op in STRUCTURE for arg in atom.args for each in _exponents(arg)
            )
    elif term.op in STRUCTURE:
        yield from (each for arg in term.args for each in _exponents(arg))


@cache
def _link(first: Term, second: Term) -> Theorem | None:
    """How exp(a x) and exp(b x) are related, which their normal form hides."""
    ((base, a),), ((other, b),) = (next(iter(polynomial(each))) for each in (first, second))
    p, q = (a / b).as_integer_ratio()
    if base is not other or abs(p) + q > 6:
        return None
    return by_form((first**q).eq(second**p) if p > 0 else (first**q * second**-p).eq(1))
