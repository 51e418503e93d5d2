"""Which vertical bars open an absolute value, and which close one."""

from certbound.papers.reading.lexemes import CLOSERS, OPENERS, SYMBOLS, Lexeme, Lexemes
from certbound.papers.reading.tokens import Unreadable

MOST_BARS = 200

_NEEDS_LEFT_OPERAND = {"^", "_", "!", r"\cdot", "/", ",", "CLOSE_BAR", "END", *CLOSERS}


def pair_bars(lexemes: Lexemes) -> list[Lexeme]:
    """`lexemes` with each plain bar made an OPEN_BAR or a CLOSE_BAR, if only one way is natural."""
    paired, open_groups = list(lexemes), [0]
    groups: list[list[int]] = [[]]  # the bars directly inside each pair of brackets
    for index, lexeme in enumerate(lexemes):
        if lexeme.kind in OPENERS or lexeme.kind == "OPEN_BAR":
            open_groups.append(len(groups))
            groups.append([])
        elif (lexeme.kind in CLOSERS or lexeme.kind == "CLOSE_BAR") and len(open_groups) > 1:
            open_groups.pop()
        elif lexeme.kind == "|":
            groups[open_groups[-1]].append(index)
    for bars in filter(None, groups):
        for index, opens in zip(bars, _orient(lexemes, bars), strict=True):
            paired[index] = paired[index]._replace(kind="OPEN_BAR" if opens else "CLOSE_BAR")
    return paired


def _orient(lexemes: Lexemes, bars: list[int]) -> tuple[bool, ...]:
    """Whether each bar opens. Of the readings of |x| - 2|y|, the one with the factor |-2| is the odd one."""
    if len(bars) > MOST_BARS:
        raise Unreadable(f"it has more than {MOST_BARS} vertical bars")
    # For each (depth, whether the last bar opened): the two least odd readings so far.
    readings: dict[tuple[int, bool], list[tuple[int, tuple[bool, ...]]]] = {(0, False): [(0, ())]}
    for index in bars:
        before = lexemes[index - 1].kind if index else "("
        after = lexemes[index + 1].kind if index + 1 < len(lexemes) else "END"
        earlier, readings = readings, {}
        for (depth, opened), options in earlier.items():
            after_operand = not opened if before == "|" else before in {*SYMBOLS, *CLOSERS, "NUMBER", "!", "CLOSE_BAR"}
            moves = [(False, 0)] if after_operand and depth else []
            if after not in _NEEDS_LEFT_OPERAND:
                moves.append((True, after_operand and after in ("+", "-", "|")))
            for opens, oddness in moves:
                state = (depth + (1 if opens else -1), opens)
                extended = [(total + oddness, (*choices, opens)) for total, choices in options]
                readings[state] = sorted(readings.get(state, []) + extended)[:2]
    best = readings.get((0, False), [])
    if not best or (len(best) == 2 and best[0][0] == best[1][0]):
        problem = "pair up in more than one way" if best else "do not pair up"
        raise Unreadable(rf"its vertical bars {problem}. Write an absolute value with \lvert and \rvert")
    return best[0][1]
