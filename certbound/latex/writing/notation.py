"""One meaning for each symbol in formulas about a sample, and which symbols need explaining."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from certbound.formula import Expr, Relation
from certbound.latex.writing.terms import GLOSSARY, term_to_latex
from certbound.statements import depends, f, named, rewrite, unfold
from certbound.statements.terms import MEMBERS

_STANDARD = {"Var"}  # abbreviations that need no definition


def polisher(formulas: Iterable[Relation]) -> Callable[[Relation], Relation]:
    """A function that primes a symbol that would stand for two things among `formulas`."""
    meanings: dict[str, list[Expr]] = {}
    for node in _shown(formulas):
        if node.op == "named" and len(node.args) == 1:
            meanings.setdefault(term_to_latex(node), []).append(node)
    primes = {node: count for nodes in meanings.values() for count, node in enumerate(nodes) if count}

    @cache
    def polished(node: Expr) -> Expr:
        if node in primes:
            return named(node.label[0], "{" + node.label[1] + "}" + "'" * primes[node], polished(node.args[0]))
        return node.with_args(*map(polished, node.args))

    return lambda relation: relation.map(polished)


def notation(formulas: Iterable[Relation]) -> list[Relation | str]:
    """What the reader must be told: each abbreviation's definition, and the meaning of unusual operators."""
    found: list[Relation | str] = []
    for node in _shown(formulas):
        if node.op in GLOSSARY:
            found.append(GLOSSARY[node.op])
        elif node.op == "member":
            found.append(rf"${term_to_latex(node)} \in \mathcal{{F}}$ is fixed in advance")
        elif node.op == "named" and node.label[0] not in _STANDARD:
            general = _for_any_member(node)
            found.append(general.eq(general.args[0]))
    return list(dict.fromkeys(found))


def _shown(formulas: Iterable[Relation]) -> Iterator[Expr]:
    """Each subterm that the formulas or their definitions print, outermost first."""
    waiting = [side for formula in formulas for side in (formula.left, formula.right)]
    seen: set[Expr] = set()
    for node in waiting:
        if node not in seen:
            seen.add(node)
            waiting += node.args[1:] if node.op == "named" and node.label[0] in _STANDARD else node.args
            yield node


def _for_any_member(abbreviation: Expr) -> Expr:
    """R(f) for R(f_hat), so that R is defined once."""
    body, *shown = abbreviation.args
    if len(shown) != 1 or unfold(shown[0]).op not in MEMBERS or "f" in depends(abbreviation):
        return abbreviation
    return named(*abbreviation.label, rewrite(body, lambda part: f if part is shown[0] else None), f)
