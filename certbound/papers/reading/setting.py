"""A display's claims set in the paper around them, and what they add to it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from certbound.errors import InputError
from certbound.formula import Expr, Relation
from certbound.papers.reading.certainty import Certainty
from certbound.papers.reading.context import NATURAL_LOGS, STANDARD_INNER, Context, Fact, Standing, integer
from certbound.papers.reading.elaboration import elaborated
from certbound.papers.reading.inline import Said, fact_from, is_usable, observe
from certbound.papers.reading.prose import Sentence, assumes, introduces
from certbound.papers.reading.relations import Claim, Setting
from certbound.papers.reading.sorts import Shape, Sorts
from certbound.papers.terms import (
    COUNTS,
    atoms,
    conjunction,
    implies,
    is_name,
    key_of,
    keys_in,
    node,
    operators,
    proposition,
    symbol_of,
)
from certbound.trusted.formulas.expr import COMPARISONS

DESCRIBED = "the text says more of its letters than was understood"


@dataclass
class Surroundings:
    context: Context
    certainty: Certainty
    sentence: Sentence
    said: Said
    lead: str  # the words just before the display
    references: list[str]
    labels: list[str]

    def placed(self, claims: list[Claim]) -> list[Claim]:
        context = self.context
        read = [(claim, _comparable(claim.relation)) for claim in claims if claim.relation is not None]
        if not read:
            return claims
        shapes = {key_of(name): shape for claim, _ in read for name, shape in claim.given.shapes.items()}
        sorts = context.observed = observe(_all_of([each for _, each in read]), context, Sorts(shapes))
        context.random |= {name for _, each in read for name in _averaged(each)}
        context.particular -= {part.binds for _, each in read for part in each.subterms()}
        placed = [claim if claim.relation is None else self._place(claim, claim.relation, sorts) for claim in claims]
        self._record_ends(placed, sorts)
        return placed

    def _record_ends(self, claims: list[Claim], sorts: Sorts) -> None:
        """What a chain is for: its first side compared with its last."""
        links = [claim.relation for claim in claims if claim.relation is not None and claim.fact is not None]
        signs = {link.op for link in links} - {"=="} or {"=="}
        is_chain = len(links) == len(claims) > 1 and all(a.right is b.left for a, b in pairwise(links))
        if is_chain and len(signs) == 1 and "!=" not in signs and not any(claim.given.sure for claim in claims):
            ends = Relation(links[0].left, signs.pop(), links[-1].right)
            whole = replace(claims[-1], is_definition=False, is_first=False)
            if not (ends.op == "==" and claims[0].is_definition):
                self._record(whole, ends, [], sorts, tuple(x.fact.claim for x in claims if x.fact))

    def _place(self, claim: Claim, relation: Relation, sorts: Sorts) -> Claim:
        context, whole = self.context, _comparable(relation)
        if not claim.is_marked:
            sorts = next((each for each in _other_sorts(whole, sorts, context.declared) if _fits(whole, each)), sorts)
        own = [fact_from(each, Standing.ASSUMED, claim.place, sorts) for each in claim.given.sure]
        facts, certain = own, self.certainty.at(claim, own)
        if not claim.is_marked:
            unsure = [fact_from(each, Standing.CLAIMED, claim.place, sorts) for each in claim.given.perhaps]
            local = [*self.said.facts, *unsure, *own]
            valued = (x for x in context.facts if x.defines and x.claim.args[0].op == "var") if claim.general else ()
            hidden = self.said.hidden | {x for x in valued if x.claim.args[0].label in claim.general}
            facts = context.facts_about(whole, local, self.references, hidden, certain)
            is_definition = self._defines(claim, relation, sorts)
            claim = replace(claim, is_definition=is_definition, doubt=claim.doubt or self._doubt(claim, relation))
        keys = keys_in(whole).union(*(keys_in(fact.claim) for fact in facts))
        names = whole.free.union(*(fact.claim.free for fact in facts))
        integers = claim.given.integers | (set() if claim.is_marked else context.integers.keys() & names)
        known = Setting(_among(sorts, keys), tuple(facts), frozenset(context.random & names), frozenset(integers))
        known = replace(known, unread=frozenset(context.unread & whole.free), certain=certain)
        if elsewhere := integers - claim.given.integers:
            known = replace(known, whole={name: integer(name, context.integers[name]) for name in elsewhere})
        is_exact = relation.op in COMPARISONS and "Order" not in operators(whole)
        if (
            context.has_other_base
            and is_exact
            and any("log" in operators(x) for x in (whole, *(x.claim for x in facts)))
        ):
            known = replace(known, tacit=(*known.tacit, replace(NATURAL_LOGS, place=claim.place)))
        if _mixes_inner_products(whole, context):
            known = replace(known, tacit=(*known.tacit, replace(STANDARD_INNER, place=claim.place)))
        if not is_exact:
            known = replace(known, asymptotics=context.asymptotics)
        fact = self._record(claim, relation, own, sorts)
        context.seen |= keys_in(whole)
        known = replace(known, signless=frozenset((context.signless | self.said.signless) & whole.free))
        has_other_norm = context.has_other_norm or _has_other_norm(whole, facts, context.declared)
        known = replace(known, euclidean=context.is_euclidean, has_other_norm=has_other_norm)
        known = replace(known, properties=frozenset(x for x in context.properties if x.bears_on(names)))
        return replace(claim, fact=fact, setting=known)

    @property
    def _is_offered(self) -> bool:
        return assumes(self.lead) or self.context.in_hypothesis

    def _defines(self, claim: Claim, relation: Relation, sorts: Sorts) -> bool:
        """A plain = defines a name that is new, or that the words before it introduce."""
        if not fact_from(relation, Standing.CLAIMED, claim.place, sorts).defines:
            return claim.is_definition and is_name(relation.left)
        name = relation.left.args[0] if relation.left.op == "pow" else relation.left
        is_new = key_of(name) not in self.context.seen or relation.right.op in ("argmin", "argmax")
        if name.op == "at" and name.label == "()" and any(x.op == "add" and len(x.free) > 1 for x in name.args[1:]):
            return claim.is_definition  # f(a + b) = ... says something of f
        return is_name(name) and (
            claim.is_definition or (claim.is_first and (is_new or self._is_offered or introduces(self.lead)))
        )

    def _doubt(self, claim: Claim, relation: Relation) -> str:
        if claim.is_first and self._is_offered:
            return "the text offers it as an assumption"
        if self.context.is_modular or (self.context.has_other_base and "log" in operators(relation.gap)):
            return "the text has its own arithmetic"
        if self.sentence.may_deny(claim.display, claim.is_first and relation.op == "=="):
            return "its sentence may qualify it"
        if relation.op == "==" and not claim.is_first and all(atom.op == "var" for atom in atoms(relation.gap)):
            return ""  # within a chain, this only simplifies
        if self.said.unread & relation.free or (relation.op != "==" and self.said.sized & relation.free):
            return DESCRIBED
        return ""

    def _record(
        self, claim: Claim, relation: Relation, own: list[Fact], sorts: Sorts, links: tuple[Expr, ...] = ()
    ) -> Fact | None:
        """Later steps may use it, under the conditions that it was stated with."""
        is_clear = relation.op in COMPARISONS and is_usable(relation)
        is_settled = self.sentence.is_settled(claim.display) or claim.is_definition
        if not is_clear or not is_settled or claim.is_qualified:
            self.context.unread |= relation.left.free if claim.is_first and relation.op == "==" else set()
            if not is_clear or claim.is_qualified or not self.sentence.is_on_an_event(claim.display):
                return None
        is_given = claim.is_definition or (claim.is_first and self._is_offered and not claim.is_marked)
        is_sure = is_given and len(claim.versions) == 1
        fact = fact_from(relation, Standing.ASSUMED if is_sure else Standing.CLAIMED, claim.place, sorts)
        fact = replace(fact if is_settled else fact.on_an_event(), links=links)
        general = (claim.general | self.said.general) & fact.claim.free
        passing = [each for each in self.said.facts if each not in self.said.lasting or each.claim.free & general]
        premises = [each.claim for each in (*passing, *own) if each.claim.free & fact.claim.free]
        if premises and not (fact.defines and all(premise.op == "in" or is_given for premise in premises)):
            fact = replace(fact, claim=implies(conjunction(premises), fact.claim), defines=False)
        fact = self.said.confine(replace(fact, general=frozenset(general)), self.context, own)
        self.context.add(fact, self.labels)
        return fact


def _comparable(relation: Relation) -> Expr:
    """For its sorts and symbols, a relation of any kind can stand as a comparison."""
    if relation.op in COMPARISONS:
        return proposition(relation)
    return node("==" if relation.op in (r"\approx", r"\equiv") else "in", relation.left, relation.right)


def _mixes_inner_products(claim: Expr, context: Context) -> bool:
    """Whether it has ⟨x, y⟩ beside x^T y or ‖x‖_2, where the paper sets ⟨x, y⟩ = x^T A y or the like."""
    if "inner" not in operators(claim):
        return False
    given = (fact.claim.args for fact in context.facts if fact.standing == Standing.ASSUMED and fact.claim.op == "==")
    is_weighted = any(x.op == "inner" and x.free <= y.free and y.free - x.free - COUNTS for x, y in given)
    return is_weighted and any(x.op == "transpose" or (x.op, x.label) == ("norm", "2") for x in claim.subterms())


def _has_other_norm(claim: Expr, facts: list[Fact], declared: Sorts) -> bool:
    """A bare norm that has a dual is any norm, and that of a matrix is as a rule the spectral one."""
    if "norm" not in operators(claim):
        return False
    bare = [x.args[0] for x in claim.subterms() if x.op == "norm" and not x.label]
    claims = (each for each in (claim, *(fact.claim for fact in facts)) if bare and "norm" in operators(each))
    norms = [part for each in claims for part in each.subterms() if part.op == "norm"]
    is_of_matrices = any(all(declared.shapes.get(key) == Shape.MATRIX for key in keys_in(x)) for x in bare)
    return is_of_matrices or any(x.label == "*" and x.args[0] in bare for x in norms)


def _other_sorts(claim: Expr, sorts: Sorts, declared: Sorts) -> Iterator[Sorts]:
    """The likeliest first. A letter may have another meaning by now, and an undeclared capital may be a vector."""
    yield sorts
    matrices: dict[str, Shape] = {key: shape for key, shape in declared.shapes.items() if shape == Shape.MATRIX}
    fresh = replace(sorts, shapes=dict(matrices))
    fresh.learn(claim)
    yield fresh
    for key in sorted(keys_in(claim) - matrices.keys()):
        if fresh.shapes.get(key) == Shape.MATRIX:
            other = replace(sorts, shapes=matrices | {key: Shape.VECTOR})
            other.learn(claim)
            yield other


def _fits(claim: Expr, sorts: Sorts) -> bool:
    if all(sorts.shapes.get(key) == Shape.NUMBER for key in keys_in(claim)) and "transpose" not in operators(claim):
        return True
    try:
        return bool(elaborated(claim, sorts))
    except InputError:
        return False


def _all_of(claims: list[Expr]) -> Expr:
    half = len(claims) // 2
    return node("and", _all_of(claims[:half]), _all_of(claims[half:])) if half else claims[0]


def _averaged(claim: Expr) -> set[str]:
    """The symbols that an expectation is taken over, or that stand alone in one."""
    found: set[str] = set()
    for part in claim.subterms():
        if part.op in ("E", "Var") and part.args[0].op in ("var", "at") and part.args[0].label != "()":
            found |= symbol_of(part.args[0]).free
        if part.op == "law" and part.label.startswith("_"):
            found |= {arg.label for arg in part.args if part.label[2:].lstrip("\\{(").startswith(arg.label)}
    return found


def _among(sorts: Sorts, keys: frozenset[str]) -> Sorts:
    shapes = {key: sorts.shapes[key] for each in keys for key in (each, each + "^") if key in sorts.shapes}
    return Sorts(shapes, sorts.iterates & keys, sorts.sets & keys, sorts.functions & keys, sorts.numbered & keys)
