"""Writes derivations.zip, which `certbound.kernel.replay` reads. Run this file after changing a statement."""

import inspect
import json
import sys
import time
from collections.abc import Iterator
from functools import wraps
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.logic import rules
from certbound.trusted.logic.sorts import Sort
from certbound.trusted.logic.terms import Term

ORIGINS = {}


def noting(rule):
    @wraps(rule)
    def noted(*arguments, **options):
        given = inspect.signature(rule).bind(*arguments, **options).args if options else arguments
        given = [list(each) if isinstance(each, Iterator) else each for each in given]
        theorem = rule(*given)
        ORIGINS[theorem] = rule.__name__, [each.copy() if isinstance(each, list | dict) else each for each in given]
        return theorem

    return noted


def described(value, root, names):
    """The kind of a row, its label, and the values that it is made of."""
    from certbound.kernel.replay import RULES
    from certbound.prover.saving import dump_proof

    match value:
        case rules.Theorem() if value in names and value is not root:
            return "theorem", names[value], ()
        case rules.Theorem():
            return "rule", RULES.index(ORIGINS[value][0]), ORIGINS[value][1]
        case Term(op="var" | "bound" | "num"):
            return value.op, str(value.label) if value.op == "num" else value.label, [value.sort]
        case Term(op="lambda"):
            return "lambda", value.hint, [value.sort.args[0], *value.args]
        case Term():
            return ("named", value.label, value.args) if value.op == "named" else ("op", value.op, value.args)
        case Sort():
            return "sort", [value.kind, value.name], value.args
        case list() | tuple():
            return "list", None, value
        case dict():
            return "dict", None, [part for item in value.items() for part in item]
        case Judgement():
            return "judgement", json.loads(dump_proof(value)), ()
    return "plain", value, ()


def rows_of(root, names):
    rows, places = {}, {}

    def place(value):
        if id(value) not in places:
            kind, label, parts = described(value, root, names)
            row = json.dumps([kind, label, *map(place, parts)], separators=(",", ":"))
            places[id(value)] = rows.setdefault(row, len(rows)), value
        return places[id(value)][0]

    place(root)
    return f"[{','.join(rows)}]"


def main():
    # The kernel must see the rules that take notes, so it is imported after they are in place.
    for name, rule in inspect.getmembers(rules, inspect.isfunction):
        if rule.__module__ == rules.__name__ and not name.startswith("_") and name != "status_of":
            setattr(rules, name, noting(rule))
    from certbound.kernel import load, replay
    from certbound.kernel.helpers import LEMMAS
    from certbound.kernel.reasoning.lemma import LEMMAS as BASIC

    names, entries = {}, load()
    with replay.running(__file__):
        for entry in (each for each in entries if each.expected == "proved"):
            print(entry.check().describe(), f"{time.process_time():.0f} s", flush=True)
            names |= {entry.check().theorem: entry.id} if entry.check().theorem else {}
        names |= {lemma.proved.theorem: lemma.name for lemma in LEMMAS if not lemma.proved.theorem.assumptions}
    names |= {lemma.theorem: f"basic/{place}" for place, lemma in enumerate(BASIC) if "theorem" in vars(lemma)}
    sys.setrecursionlimit(100_000)
    with ZipFile(Path(__file__).with_name("derivations.zip"), "w") as archive:
        for theorem, name in names.items():
            archive.writestr(ZipInfo(name), rows_of(theorem, names), ZIP_DEFLATED, 9)


if __name__ == "__main__":
    main()
