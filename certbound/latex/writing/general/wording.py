"""A formula of the logic as a clause, and a statement as a theorem's sentences."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import groupby

from certbound.formula import ONE, Expr, Relation, var
from certbound.kernel import Step
from certbound.kernel.reasoning.matching import subterms
from certbound.kernel.reasoning.scope import EXISTENCE
from certbound.latex.writing.general.formulas import SAMPLE, Formulas, is_set, limited, sort_symbol
from certbound.latex.writing.general.names import Names, opened
from certbound.latex.writing.general.recurring import Recurring
from certbound.latex.writing.layout import below, fence, row, separated, symbol
from certbound.latex.writing.page import Page
from certbound.latex.writing.wording import Words, listed
from certbound.logic import TRUE, And, Bool, Nat, Real, Sort, Term, lift
from certbound.logic.text import is_adaptedness, name_of, unchanged
from certbound.trusted.logic.definitions import plain
from certbound.trusted.logic.meaning import conditions
from certbound.trusted.logic.terms import rebuild

_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_MOST_IN_A_SENTENCE = 2  # hypotheses that need words


class GeneralWording:
    def __init__(self, premises: Sequence[Term], conclusion: Term, page: Page, steps: Sequence[Step] = ()) -> None:
        self._premises, self._conclusion, self._page = premises, conclusion, page
        self._names, whole = Names(), (conclusion, *premises)
        self._variables = list(dict.fromkeys(part for each in whole for part in subterms(each) if part.op == "var"))
        for variable in self._variables:
            self._names.name(variable)
        self._formulas = Formulas(whole, self._names)
        self._names.renumbered |= {v for v in self._variables if self._formulas.indices.runs_over_places(v, *whole)}
        self._labels: dict[Term, str] = {}
        self._induction_hypotheses: set[Term] = set()
        self._declared: set[Term] = set()
        self._has_sample, self._steps = False, steps

    def statement(self) -> str:
        page, claim = self._page, self._words(self._conclusion)
        parts = [part for premise in self._premises for part in _conjuncts(premise)]
        clauses = {part: self._words(part) for part in parts if part not in map(self._positivity, self._variables)}
        notation = self._formulas.unexplained[:]
        self._formulas.unexplained.clear()
        setting = self._setting()
        notation += self._formulas.unexplained
        self._formulas.unexplained.clear()
        lead = ["Then " if isinstance(claim[0], Relation | Expr) else "Then, "] if setting or parts else ["We have "]
        self._formulas.recurring = Recurring((self._conclusion, *self._premises), [*_claims(self._steps)])
        then = page.words([*lead, *claim], display=True)
        return page.joined([*setting, self._suppose(clauses), then, *page.where(notation, ", where "), ". "])

    def _positivity(self, variable: Term) -> Term | None:
        """The hypothesis that a whole number is not 0, which its declaration can say."""
        forms = (variable > 0, variable >= 1) if variable.sort == Nat and variable in self._conclusion.free else ()
        return next((form for form in forms if form in self._premises and variable not in self._names.renumbered), None)

    def _is_positive(self, variable: Term) -> bool:
        return variable in self._names.renumbered or self._positivity(variable) is not None

    def _suppose(self, clauses: dict[Term, Words]) -> str:
        page = self._page
        is_short = {part: len(words) == 1 and page.fits_inline(words[0], 0.2) for part, words in clauses.items()}
        short = page.conditions([clauses[part][0] for part in clauses if is_short[part]])
        long = [part for part in clauses if not is_short[part]]
        if not (page.has_lists and _MOST_IN_A_SENTENCE < len(long) <= len(_NUMERALS)):
            groups = [*[listed(short)] * bool(short), *(clauses[part] for part in long)]
            words = listed([["that ", *group] for group in groups], ", and ")
            return page.words(["Suppose ", *words, ". "]) if groups else ""
        self._labels = {part: f"({numeral})" for part, numeral in zip(long, _NUMERALS, strict=False)}
        ends = [";"] * (len(long) - 1) + ["."]
        items = [
            rf"\item[\textup{{{self._labels[part]}}}] "
            + page.narrower(30).words([*clauses[part], end], inline=_fits(clauses[part], page)).strip()
            for part, end in zip(long, ends, strict=True)
        ]
        lead = page.words(["Suppose that ", *listed(short), ", and that"]) if short else "Suppose that"
        return "\n".join([lead, r"\begin{itemize}", *items, r"\end{itemize}", ""])

    def _setting(self) -> list[str]:
        """Declares what has been shown so far and is no real number."""
        sample = self._sample()
        new = [each for each in self._variables if each in self._names.used and each not in self._declared]
        new = [each for each in new if each.sort != Real]
        self._declared.update(new)
        random = [each for each in new if each in self._formulas.outcomes.law_of]
        laws = [each for each in new if _last(each.sort).kind == "Law"]
        others = sorted(
            (each for each in new if each not in (*random, *laws)),
            key=lambda v: (v.sort == Nat, v.sort, self._is_positive(v)),
        )
        groups = [self._random_variables(random)] if random else []
        groups += [
            self._declaration([*same]) for _, same in groupby(laws, lambda v: v.sort if v.sort.kind == "Law" else v)
        ]
        alike = groupby(others, lambda each: (each.sort, self._is_positive(each)))
        clauses = [*groups, *([listed([self._declaration([*group]) for _, group in alike])] if others else [])]
        sentences = [listed([["let ", *clause] if place else clause for place, clause in enumerate(clauses)], ", and ")]
        return [self._page.words(["Let ", *words, ". "]) for words in (*sentences, sample) if words]

    def _random_variables(self, variables: list[Term]) -> Words:
        law_of = self._formulas.outcomes.law_of
        shown = [[self._terms_of(each) if each.sort.args[0] == Nat else self._names.of(each)] for each in variables]
        if law_of[variables[0]].sort.kind == "Fn":
            return [*listed(shown), " be independent random variables"]
        is_one = len(variables) == 1 and variables[0].sort.args[0] != Nat
        return [*listed(shown), " be a random variable" if is_one else " be random variables"]

    def _terms_of(self, sequence: Term) -> Expr:
        first = int(self._formulas.indices.is_place((name_of(sequence), 0)))
        terms = [below(self._names.of(sequence), symbol(str(first + step))) for step in range(2)]
        return separated([*terms, symbol(r"\dotsc")])

    def _declaration(self, variables: list[Term]) -> Words:
        sort, arguments, indices = variables[0].sort, list[Sort](), 0
        while sort.kind == "Fn":
            indices += sort.args[0] == Nat
            arguments += [sort.args[0]] * (sort.args[0] != Nat)
            sort = sort.args[1]
        name = separated(map(self._names.of, variables))
        if indices:
            is_process = any(each.args[:1] == (Nat,) for each in arguments)
            letters = "ijkl"[:indices] if not is_process else "t" if indices == 1 else "jkl"[: indices - 1] + "t"
            name = separated(below(self._names.of(each), *map(var, letters)) for each in variables)
            name = self._terms_of(variables[0]) if indices == 1 and sort.kind == "Law" else name
        if self._is_positive(variables[0]):
            return [row(name, r" \in \mathbb{N}")]
        domain = separated(map(sort_symbol, arguments), r" \times ")
        if is_set(variables[0].sort):
            return [row(name, r" \subseteq ", domain)]
        if sort.kind == "Law":
            noun = "laws" if indices or arguments or len(variables) > 1 else "a law"
            given: Words = [" that depend on a member of ", domain] if arguments else []
            if [each.args[:1] for each in arguments] == [(Nat,)]:
                given = [" that may depend on the earlier draws"]
            return [name, f" be {noun} on ", sort_symbol(sort.args[0]), *given]
        return [
            row(name, r" \colon ", domain, r" \to ", sort_symbol(sort))
            if arguments
            else row(name, r" \in ", sort_symbol(sort))
        ]

    def _sample(self) -> Words:
        formulas, law = self._formulas, self._formulas.outcomes.sample
        if law is None or not formulas.uses_sample or self._has_sample:
            return []
        self._has_sample, (source, count), draw = True, law.args, var(formulas.draw)
        draws = fence("(", ")", below(draw, ONE), symbol(r"\dots"), below(draw, formulas.count(count)))
        sample: Words = [row(var(SAMPLE), " = ", draws)]
        if law.op == "iid":
            return [*sample, " be drawn independently from ", formulas(source)]
        with formulas.binding(source, "t" if law.op == "Run" else "i", is_index=True) as (index, each):
            self._names.renumbered.add(index)
            one = below(draw, self._names.of(index))
            if law.op == "independent":
                return [*sample, " have independent terms ", row(one, r" \sim ", formulas(each))]
            return [*sample, " be drawn in turn, ", one, " from ", formulas.at_the_sample(each)]

    def _words(self, formula: Term) -> Words:
        formulas = self._formulas
        match formula.op, formula.args:
            case "named", (body, *_):
                return self._words(body)
            case "Whp", (law, failure, event):
                with formulas.drawing(law, event) as (draws, body):
                    over: Words = [" over ", separated(draws)] if draws else []
                    chance: Words = ["with probability at least ", ONE - formulas(failure)]
                    return [*(["almost surely"] if failure is lift(0) else chance), *over, ", ", *self._words(body)]
            case "Summable", (function,) if function.op == "lambda" and function.args[0] is lift(1):
                return [sort_symbol(function.sort.args[0]), " is finite"]
            case "Whole", (value,):
                return [formulas(value), " is an integer"]
            case "All" | "Below" | "Exists", _:
                return self._adaptedness(formula) or self._quantified(formula)
            case "implies", _:
                premises, claim = split(formula)
                return ["if ", *self._all_of(premises), ", then ", *self._words(claim)]
            case "and", _ if formulas.between(formula) is None:
                return self._all_of(_conjuncts(formula))
        return [self._symbols(formula)]

    def _symbols(self, formula: Term) -> Expr | Relation:
        relation = self._formulas.comparison(formula)
        return self._formulas.event(formula) if relation is None else relation

    def _all_of(self, formulas: Sequence[Term]) -> Words:
        *first, last = (part for formula in formulas for part in _conjuncts(formula))
        clauses = [self._closed(part) for part in first] + [self._words(last)]
        return listed(clauses, " and " if all(len(clause) == 1 for clause in clauses[:-1]) else ", and ")

    def _closed(self, formula: Term) -> Words:
        """In symbols where a clause such as "if ..., then" or "with probability" would seem to govern what follows."""
        inside = formula
        while inside.op in ("named", "All", "Below") and not is_adaptedness(inside):
            inside = inside.args[0] if inside.op == "named" else opened(inside.args[-1])[1]
        if inside.op in ("Whp", "Exists") or (inside.op == "implies" and formula.op not in ("All", "Below")):
            event = self._formulas.event(formula)
            return [event if formula.op == "Whp" else fence("(", ")", event)]
        return self._words(formula)

    def _quantified(self, formula: Term) -> Words:
        formulas, is_universal, ranges = self._formulas, formula.op != "Exists", list[tuple[Term, Expr | None]]()
        with ExitStack() as scope:
            while formula.op in (("All", "Below") if is_universal else ("Exists",)) and not is_adaptedness(formula):
                variable, body = scope.enter_context(formulas.binding(formula.args[-1], is_index=formula.op == "Below"))
                limit, formula = limited(formula, variable, body)
                is_alone = is_universal and body.free.isdisjoint(self._names.omitted)
                if is_alone and formulas.outcomes.can_omit(variable, None, body):
                    self._names.omitted.add(variable)
                else:
                    ranges.append((variable, None if limit is None else formulas.event(limit)))
            scope_words = self._ranges(ranges)
            premises, claim = split(formula) if is_universal and ranges else ([], formula)
            guards = [" with ", *self._all_of(premises)] if premises else []
            words = self._words(claim)
        if not ranges:
            return words
        if not is_universal:
            return [
                "there are " if len(ranges) > 1 or isinstance(scope_words[0], str) else "there is ",
                *scope_words,
                " such that ",
                *words,
            ]
        if len(words) == 1 and len(premises) <= 1 and len(guards) <= 2:
            return [*words, " for all ", *scope_words, *guards]
        if premises and len(guards) > 2 * len(premises):
            return ["for all ", *scope_words, ": if ", *guards[1:], ", then ", *words]
        return ["for all ", *scope_words, *guards, ", " if isinstance(words[0], str) else " we have ", *words]

    def _ranges(self, ranges: Sequence[tuple[Term, Expr | None]]) -> Words:
        """Neighbours of one sort share it, as in x, y in R."""
        items: list[Words] = []
        renumbered = self._names.renumbered
        for _, group in groupby(ranges, lambda each: (each[0].sort, each[0] in renumbered, each[1])):
            *first, (last, limit) = group
            names = [self._names.of(variable) for variable, _ in first]
            items.append([separated([*names, self._formulas.member(last)]) if limit is None else limit])
            items[-1][:0] = ["integers "] * (limit is not None and last.sort == Nat and last not in renumbered)
        return listed(items)

    def _adaptedness(self, formula: Term) -> Words:
        if not is_adaptedness(formula):
            return []
        formulas = self._formulas
        with formulas.binding(formula.args[0]) as (time, rest):
            sequence, value = unchanged(time, rest) or (time, rest)
            if not formulas.indices.runs_over_places(time, value):
                self._names.renumbered.discard(time)
            with self._names.local([sequence]):
                name = self._names.of(sequence)
                draws = separated([below(name, ONE), symbol(r"\dots"), below(name, formulas.count(time))])
                return ["each ", formulas(value), " depends on ", name, " only through ", draws]

    def claim(self, step: Step) -> Words:
        claim = _without_conditions(step.statement.conclusion)
        self._formulas.indices.learn([claim])
        self._formulas.is_choosing = step.kind == "let"
        words, self._formulas.is_choosing = self._words(claim), False
        return words

    def link(self, step: Step) -> Relation:
        self._formulas.indices.learn([step.statement.conclusion])
        return self._formulas.relation(step.statement.conclusion)

    def is_routine(self, step: Step) -> bool:
        claim = step.statement.conclusion
        while claim.op in ("All", "Below"):
            claim = opened(claim.args[-1])[1]
        return all(part.op in EXISTENCE for part in _conjuncts(claim))

    def manner(self, step: Step) -> str:
        return ""

    def conditions(self, step: Step) -> list[Term]:
        """Those that mention a variable of the step belong to its proof."""
        given = [each for each in step.given if isinstance(each, Term) and each.free.isdisjoint(step.fixed)]
        own = {*subterms(step.statement.conclusion), *map(_without_conditions, self._premises), TRUE, plain(TRUE)}
        return [each for each in given if _without_conditions(each) not in own]

    def formula(self, formula: Term) -> Words:
        local = sorted((each for each in formula.free if not self._names.has(each)), key=name_of)
        self._names.renumbered |= {each for each in local if self._formulas.indices.runs_over_places(each, formula)}
        with self._names.local(local):
            return self.words(_without_conditions(formula))

    def words(self, term: Term) -> Words:
        return self._words(term) if term.sort == Bool else [self._formulas(term)]

    def hypothesis(self, formula: Term) -> str:
        if formula in self._induction_hypotheses:
            return "the induction hypothesis"
        return f"assumption~{self._labels[formula]}" if formula in self._labels else "the assumptions"

    @contextmanager
    def fixing(self, step: Step) -> Iterator[Words]:
        claims = [*_claims(step.steps)]
        if step.kind == "induct":
            self._induction_hypotheses |= {step.statement.conclusion.args[0](k) for k in step.fixed if k.sort == Nat}
        variables = [v for v in step.fixed if v not in self._variables and any(v in each.free for each in claims)]
        self._formulas.indices.learn(claims)
        self._names.renumbered |= {each for each in variables if self._formulas.indices.runs_over_places(each, *claims)}
        with ExitStack() as scope:
            names = _bound_names(step)
            for variable in variables:
                scope.enter_context(self._names.local([variable], names.get(variable, "")))
            given = [each for each in step.given if isinstance(each, Term) and not each.free.isdisjoint(variables)]
            limits = {
                v: each for each in given for v in variables if each.op in ("le", "lt") and each.args[0] is lift(v)
            }
            ranges = [(v, self._formulas.event(limits[v]) if v in limits else None) for v in variables]
            said = {*limits.values(), *map(_without_conditions, self._induction_hypotheses)}
            is_more = any(_without_conditions(each) not in said for each in given)
            is_step = step.kind == "induct" and variables[:1] == [*step.fixed[:1]] != []
            assumed: Words = [", and assume the claim for ", self._names.of(variables[0])] if is_step else []
            yield [*self._ranges(ranges), *[" as in the claim"] * is_more, *assumed]

    def new_notation(self) -> list[Relation | str]:
        setting = [sentence.strip() for sentence in self._late_setting()]
        found = [*self._formulas.unexplained, *setting]
        self._formulas.unexplained.clear()
        return found

    def _late_setting(self) -> Iterator[str]:
        """A proof may need the outcomes that its statement left out."""
        for variable, law in self._formulas.outcomes.law_of.items():
            if law in self._names.used and law not in self._declared:
                self._declared.add(law)
                names = [self._names.of(each) for each in (variable, law)]
                first, second = (below(name, var("i")) for name in names) if law.sort.kind == "Fn" else names
                yield self._page.words([first, " is a function of an outcome with the law ", second])
        if sample := self._sample():
            yield self._page.words(["we let ", *sample])


def split(formula: Term) -> tuple[list[Term], Term]:
    """The premises of an implication, and its claim."""
    if formula.op != "implies":
        return [], formula
    premises, claim = split(formula.args[1])
    return [formula.args[0], *premises], claim


def _bound_names(step: Step) -> dict[Term, str]:
    """What the claim calls each of the variables that its proof fixes."""
    names, formula = {}, step.statement.conclusion
    for variable in step.fixed:
        formula = split(formula)[1]
        if formula.op not in ("All", "Below") or formula.args[-1].sort.args[0] != variable.sort:
            break
        bound, formula = opened(formula.args[-1])
        names[variable] = name_of(bound)
    return names


def _claims(steps: Sequence[Step]) -> Iterator[Term]:
    for step in steps:
        yield from (_without_conditions(step.statement.conclusion), *_claims(step.steps))


def _fits(item: Words, page: Page) -> bool:
    """An item of a list starts a line, so a longer formula than usual can stand in it."""
    return all(page.fits_inline(part, 0.7) for part in item if not isinstance(part, str))


def _last(sort: Sort) -> Sort:
    return _last(sort.args[1]) if sort.kind == "Fn" else sort


def _conjuncts(formula: Term) -> list[Term]:
    """A term between two limits stays in one piece."""
    if formula.op != "and":
        return [formula]
    first, second = formula.args
    is_between = {first.op, second.op} <= {"le", "lt"} and first.args[1] is second.args[0]
    return [formula] if is_between else [*_conjuncts(first), *_conjuncts(second)]


def _without_conditions(formula: Term) -> Term:
    """A checked step also says that its terms have values, which a reader takes for granted."""
    if formula.op == "and":
        parts = [part if part.op == "and" else _without_conditions(part) for part in _conjuncts(formula)]
        needs = {need for part in parts for need in conditions(part)}
        return And(*(part for part in dict.fromkeys(parts) if part not in needs))
    is_compound = formula.op in ("implies", "or", "All", "Exists", "Below", "Whp", "lambda")
    return rebuild(formula, lambda arg, _: _without_conditions(arg)) if is_compound else formula
