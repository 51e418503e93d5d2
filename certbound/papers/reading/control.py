"""LaTeX's loops and tests, as far as their outcome shows in the source. Each returns the tokens that it comes to."""

from collections.abc import Callable
from functools import partial

from certbound.papers.reading.tokens import MOST_TOKENS, Token, Tokens, Unreadable, spell

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"  # what a missing argument and a star stand as


def _if_star(queue: Tokens) -> list[Token]:
    starred, plain = queue.argument(), queue.argument()
    return starred if queue.skip("*") else plain


def _if_next(queue: Tokens) -> list[Token]:
    wanted, found, otherwise = spell(queue.argument()), queue.argument(), queue.argument()
    return found if queue.peek() == wanted else otherwise


def _if_argument(mark: str, is_wanted: bool, branches: str, queue: Tokens) -> list[Token]:
    outcome = "T" if (spell(queue.argument()) == mark) == is_wanted else "F"
    return {branch: queue.argument() for branch in branches}.get(outcome, [])


def _repeated(name: str, values: list[list[Token]], body: list[Token]) -> list[Token]:
    if len(body) * sum(map(len, values)) > 10 * MOST_TOKENS:
        raise Unreadable("a loop is too long")
    return [part for value in values for token in body for part in (value if token.text == name else [token])]


def _listed(tokens: list[Token]) -> list[list[Token]]:
    """The entries of a list, where A, ..., Z stands for the letters."""
    queue, entries = Tokens([*tokens, *(token._replace(text=",") for token in tokens[:1])]), []
    while queue:
        entries.append(queue.until(","))
    if [len(entry) for entry in entries] == [1, 3, 1] and spell(entries[1]) == "...":
        (first,), _, (last,) = entries
        ends = first.text + last.text
        return [[first._replace(text=chr(code))] for code in range(ord(ends[0]), ord(ends[-1]) + 1)][:MOST_TOKENS]
    return entries


def _for_tokens(queue: Tokens) -> list[Token]:
    name, _ = queue.pop().text, queue.until("=")
    entries, values = Tokens(queue.until(r"\do")), []
    while entries:
        values.append(entries.argument())
    return _repeated(name, values, queue.argument())


def _for_each(queue: Tokens) -> list[Token]:
    """Only a loop that defines macros is run. The others draw."""
    name = queue.pop().text
    if not (queue.skip("i") and queue.skip("n")):
        return []
    values, body = _listed(queue.argument()), queue.argument()
    return _repeated(name, values, body) if any(token.text == r"\csname" for token in body) else body


def _for_list(queue: Tokens) -> list[Token]:
    handler, values = queue.argument(), _listed(queue.argument())
    call = [*handler, *(token._replace(text=text) for token in handler[:1] for text in ("{", "the entry", "}"))]
    return _repeated("the entry", values, call)


_TESTS = {"Boolean": (TRUE, True), "NoValue": (NO_VALUE, True), "Value": (NO_VALUE, False)}
LOOPS = {r"\@tfor": _for_tokens, r"\foreach": _for_each, r"\forcsvlist": _for_list}
CONTROLS: dict[str, Callable[[Tokens], list[Token]]] = {
    **LOOPS,
    r"\@ifstar": _if_star,
    r"\@ifnextchar": _if_next,
    r"\ifblank": partial(_if_argument, "", True, "TF"),
    **{
        rf"\If{test}{branches}": partial(_if_argument, *wanted, branches)
        for test, wanted in _TESTS.items()
        for branches in ("TF", "T", "F")
    },
}
