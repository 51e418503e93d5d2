"""Put the outcome of a search on a function into words."""

from dataclasses import asdict
from typing import Any

from certbound.falsification.functions.search import Search
from certbound.falsification.functions.subject import Behaviour, Subject
from certbound.falsification.functions.witness import FALSE_ALARM, Witness
from certbound.falsification.report import Point, Report, distinct_from, listed, number

_BEHAVIOURS = {
    Behaviour.SYMMETRIC: "gave the same value whenever a sample was shuffled",
    Behaviour.ORDERED: "depends on the order of the rows",
    Behaviour.RANDOM: "is random",
}


def refuted(subject: Subject, witness: Witness, source: tuple[str, str]) -> Report:
    """`source` is the code that makes the bound available, and the expression for it."""
    limits = [distinct_from(end, witness.mean) for end in witness.interval]
    value = {"upper": limits[1], "lower": limits[0]}.get(str(subject.side), f"({', '.join(limits)})")
    rows = listed(
        f"{count} × {number(atom)}" for atom, count in zip(witness.support, witness.miss, strict=True) if count
    )
    qualifier = "about " if witness.method == "sampled" else "" if witness.complete else "at least "
    headline = (
        f"Refuted: {subject.name} misses the mean with probability {qualifier}"
        f"{distinct_from(witness.failure_probability, witness.delta)} at n = {witness.n:,}, δ = {witness.delta:g}."
    )
    details = (
        ("law", f"{_law(witness, 15)}; its mean is {witness.mean:.10g}"),
        ("a miss", f"the sample {rows} {'can give' if subject.behaviour else 'gives'} {value}"),
        *_evidence(subject, witness),
    )
    curve = (Point(witness.delta, witness.failure_probability),)
    return Report(subject.name, witness, headline, details, _snippet(subject, witness, source), curve, _effort(subject))


def survived(search: Search, widths: list[dict[str, Any]]) -> Report:
    subject, space = search.subject, search.subject.space
    values = f"{{{listed(map(number, space.support))}}}" if space.support else f"[{listed(map(number, space.range))}]"
    atoms = min(space.atoms, len(space.support)) if space.support else space.atoms
    details = [
        (
            "searched",
            f"{subject.side} bound; laws with up to {atoms} values in {values};\n"
            f"n from {min(subject.sizes):,} to {max(subject.sizes):,}, "
            f"δ from {space.delta[0]:g} to {space.delta[1]:g}",
        ),
        ("effort", f"{subject.calls:,} calls and {search.trials:,} laws in {subject.budget.elapsed:.1f} s"),
        ("function", _BEHAVIOURS[subject.behaviour]),
    ]
    closest = max(search.closest.values(), key=lambda near: near.ratio, default=None)
    if closest and closest.ratio > 0:
        details.append(
            (
                "closest",
                f"failure probability {'about ' * closest.estimated}{closest.ratio:.3g} × δ "
                f"at n = {closest.n:,}, δ = {closest.delta:g}, on {_law(closest, 4)}",
            )
        )
    else:
        details.append(("closest", "it missed the mean on no sample that was tried"))
    if doubt := None if subject.behaviour else search.judge.unconfirmed:
        failure = distinct_from(doubt.failure_probability, doubt.delta)
        details.append(
            (
                "beware",
                f"a sum gave {failure} at n = {doubt.n:,}, δ = {doubt.delta:g}, on {_law(doubt, 15)}.\n"
                f"That refutes it unless it is random, which takes {doubt.calls:,} calls to rule out: raise the budget",
            )
        )
    seconds, n = subject.interrupted
    if seconds > subject.budget.seconds / 10:
        details.append(("cut short", f"a call with n = {n:,} had not returned after {seconds:.1f} s"))
    if widths:
        details.append(("width", _width_table(widths)))
    curve = tuple(sorted(Point(near.delta, near.failure_probability) for near in search.closest.values()))
    figures = {"closest": closest and closest._asdict(), "unconfirmed": doubt and doubt.to_dict(), "widths": widths}
    return Report.survived(subject.name, details, curve, _effort(subject) | figures)


def _effort(subject: Subject) -> dict[str, Any]:
    return {
        "side": subject.side,
        "behaviour": subject.behaviour.name.lower(),
        "searched": {**asdict(subject.space), "n": (min(subject.sizes), max(subject.sizes))},
        "calls": subject.calls,
        "seconds": subject.budget.elapsed,
    }


def _law(case: Any, digits: int) -> str:
    pairs = zip(case.support, case.probs, strict=True)
    return listed(f"P({number(atom)}) = {prob:.{digits}g}" for atom, prob in pairs)


def _evidence(subject: Subject, witness: Witness) -> list[tuple[str, str]]:
    if witness.method == "counts":
        return [
            ("summed", "over the counts of each value, in interval arithmetic"),
            ("assumes", f"row order does not matter; {witness.calls:,} shuffled samples gave the same values"),
        ]
    if witness.method == "sequences":
        return [
            ("summed", "over every sequence in interval arithmetic, as the function depends on the order of the rows"),
            ("assumes", f"the function is not random; {witness.calls:,} repeated calls gave the same values"),
        ]
    reason = (
        f"the function {_BEHAVIOURS[subject.behaviour]}" if subject.behaviour else "the outcomes are too many to sum"
    )
    return [
        ("sampled", f"{witness.calls:,} samples, as {reason}"),
        (
            "at least",
            f"{witness.at_least:.3g}; the whole search raises a false alarm with probability below {FALSE_ALARM:g}",
        ),
    ]


def _snippet(subject: Subject, witness: Witness, source: tuple[str, str]) -> str:
    arguments = {"support": list(witness.support), "probs": list(witness.probs), "n": witness.n, "delta": witness.delta}
    options: dict[str, Any] = {"side": "lower"} if subject.side == "lower" else {}
    if subject.space.range != (0, 1):
        options["range"] = subject.space.range
    if not witness.complete and witness.delta < 0.01:
        options["near"] = list(witness.miss)
    call = ", ".join([source[1], *(f"{key}={value!r}" for key, value in {**arguments, **options}.items())])
    return f"from certbound.testing import failure_probability\n{source[0]}print(failure_probability({call}))"


def _width_table(widths: list[dict[str, Any]]) -> str:
    rows = [[f"at δ = {widths[0]['delta']:g}", *widths[0]["widths"]]]
    rows += [[f"{row['law']}, n = {row['n']:,}", *(f"{w:#.3g}" for w in row["widths"].values())] for row in widths]
    sizes = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, sizes)).rstrip() for row in rows)
