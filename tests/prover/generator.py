"""Seeded claims near the line between true and false: damaged theorems, and random formulas with near-tight bounds."""

import json
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from random import Random

from tests.prover.oracle import NoValue, Unclear, truth

COMPARISON = re.compile(r" (<=|>=|==|<|>) ")
NUMBER = re.compile(r"(?<![\w.])\d+")
SWAPS = [
    *[(" + ", " - "), (" - ", " + "), ("cosh", "sinh"), ("sinh", "cosh"), ("erfc", "erf")],
    *[("Min", "Max"), ("Max", "Min"), ("Abs", ""), ("sqrt", ""), ("exp(-", "exp(")],
]
RANGES = ["", "{0} > 0", "{0} >= 0", "{0} >= 1", "{0} > -1", "{0} < 0", "{0} > 0; {0} < 1", "{0} >= -1; {0} <= 2"]
UNARY = [
    *["exp({})", "exp(-{})", "log({})", "log(1 + {})", "sqrt({})", "Abs({})", "({})**2", "({})**3", "({})**(1/3)"],
    *["1/({})", "({})**(-2)", "cosh({})", "tanh({})", "erf({})", "erfc({})", "atan({})", "sin({})", "2**({})"],
    *["cos({})", "asin({})", "acos({})", "Phi({})", "lambertw({})", "gamma({})", "({})**31", "({})**40"],
]
BINARY = ["({} + {})", "({} - {})", "{}*{}", "{}*{}", "{}/({})", "Min({}, {})", "Max({}, {})", "({})**({})"]
# Each is true for some arguments, and false or undefined for others.
HALF_TRUTHS = [
    "sqrt(({0})**2) == {0}",
    "sqrt(({0})*({1})) == sqrt({0})*sqrt({1})",
    "log(({0})*({1})) == log({0}) + log({1})",
    "log(({0})**2) == 2*log({0})",
    "exp(log({0})) == {0}",
    "(({0})**2)**(3/2) == ({0})**3",
    "(({0})**({1}))**2 == ({0})**(2*({1}))",
    "({0})/({0}) >= 1",
    "Abs(({0})*({1})) == ({0})*Abs({1})",
    "log({0}) <= {0} - 1",
    "exp({0}) > 1 + {0}",
    "({0})**2 + ({1})**2 > 2*({0})*({1})",
    "{0} + 1/({0}) >= 2",
    "sqrt({0} + {1}) <= sqrt({0}) + sqrt({1})",
    "(1 + {0})**({1}) >= 1 + ({0})*({1})",
    "floor({0}) + floor({1}) <= floor({0} + {1})",
    "({0})**40 <= ({0})**50",
    "({0})**31 < ({0} + {1})**31",
    "sin(2*({0})) <= 2*sin({0})",
    "cos({0}) > 0",
    "asin(sin({0})) == {0}",
    "lambertw(({0})*exp({0})) == {0}",
    "gamma({0} + 1) >= gamma({0})",
    "kl({0}, {1}) > 0",
    "kl_inverse({0}, {1}) > {0}",
    "{0} <= 0 or log({0}) < {1}",
    "not ({0} > {1} and sqrt({0}) < {1})",
]
TOTALS = [
    "Sum({body}, (k, {start}, n))",
    "Sum({body}, (k, n, 2*n))",
    "Integral({body}, (k, {start}, n))",
    "factorial(n)/({closed})",
    "binomial(2*n, n)/({closed})",
]
BODIES = ["1/k", "1/k**2", "1/sqrt(k)", "k", "2**(-k)", "log(k)", "1/(k*(k + 1))", "1/(k - 2)**2", "exp(-k)", "(k - 3)"]
CLOSED = ["1", "log(n + 1)", "sqrt(n)", "n", "n**2", "2**n", "4**n", "n**n", "n/(n + 1)"]


@dataclass(frozen=True)
class Claim:
    text: str
    assume: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()

    @property
    def names(self):
        whole = " ".join([self.text, *self.assume])
        bound = set(re.findall(r", \((\w+), ", whole)) if re.search("Sum|Integral", whole) else set()
        return sorted(set(re.findall(r"\b[A-Za-z]\w*\b(?!\()", whole)) - {"pi", "oo", "and", "or", "not"} - bound)

    def admits(self, point):
        try:
            return all(truth(assumption, point) for assumption in self.assume)
        except (NoValue, Unclear):
            return False

    def points(self, random, count):
        """Exact points that meet the assumptions: at and near special values and each other, and on a log scale."""
        written = [Fraction(n) for n in re.findall(r"-?\d+(?:/[1-9]\d*)?", " ".join(self.assume))]
        found = 0
        for _ in range(12 * count if self.names else 1):
            point = {}
            for name in random.sample(self.names, len(self.names)):
                special = random.choice([0, 0, 1, -1, 2, Fraction(1, 2), *written, *point.values()])
                offset = Fraction(random.randint(-999, 999), 100) * Fraction(10) ** random.choice(
                    [-7, -4, -2, -1, -1, 0, 0, 1, 3]
                )
                value = Fraction(special) + random.choice([0, offset, offset])
                point[name] = Fraction(round(value)) if name in self.integers else value
            if self.admits(point):
                yield point
                if (found := found + 1) == count:
                    return


def theorems():
    rows = map(json.loads, Path(__file__).with_name("claims.jsonl").read_text().splitlines())
    return [Claim(r["claim"], tuple(r["assume"]), tuple(r["integers"])) for r in rows if r["expect"] == "proved"]


def damage(random, relation):
    left, op, right = COMPARISON.split(relation)
    slight = f"{random.choice('+-')} 1/10**{random.choice([1, 2, 3, 6, 12])}"
    number = random.choice([*NUMBER.finditer(relation), None])
    old, new = random.choice([swap for swap in SWAPS if swap[0] in relation] or SWAPS)
    before, _, after = random.choice([relation.partition, relation.rpartition])(old)
    return (
        random.choice(
            [
                f"{left} {op} ({right})*(1 {slight})",
                f"{left} {op} {right} {slight}",
                f"{left} {op[0] if op in ('<=', '>=') else op[0] + '='} {right}",
                number and f"{relation[: number.start()]}({number[0]} {slight}){relation[number.end() :]}",
                number
                and f"{relation[: number.start()]}({number[0]} {random.choice('+-')} 1){relation[number.end() :]}",
                old in relation and before + new + after,
            ]
        )
        or f"{right} {op} {left}"
    )


def mutant(random, claim):
    assume, kind = list(claim.assume), random.random()
    if kind < 0.55 or not assume:
        return replace(claim, text=damage(random, claim.text))
    if claim.integers and kind < 0.65:
        return replace(claim, integers=())
    place = random.randrange(len(assume))
    assume[place : place + 1] = [damage(random, assume[place])] if kind < 0.85 else []
    return replace(claim, assume=tuple(assume))


def formula(random, names, depth):
    if depth == 0:
        return random.choice([*names, *names, *names, "1", "2", "(1/2)"])
    if random.random() < 0.5:
        return random.choice(UNARY).format(formula(random, names, depth - 1))
    return random.choice(BINARY).format(*(formula(random, names, random.randrange(depth)) for _ in range(2)))


def nearly_tight(random, body, claim):
    """`body` against the best of a ladder of constants that a few samples allow."""
    op = random.choice(["<=", ">=", "<", ">"])
    ladder = sorted(
        {Fraction(sign * n, 4) for n in (0, 1, 2, 3, 4, 6, 8, 12, 40) for sign in (1, -1)}, reverse=">" in op
    )
    for point in replace(claim, text=f"{body} {op} 0").points(random, 12):
        try:
            while len(ladder) > 1 and not truth(f"{body} {op[0]}= {ladder[0]}", point):
                ladder.pop(0)
        except (NoValue, Unclear):
            continue
    return replace(claim, text=f"{body} {op} {ladder[0]}")


def invented(random):
    kind = random.random()
    if kind < 0.15:
        total = random.choice(TOTALS).format(
            body=random.choice(BODIES), start=random.choice([0, 1, 1, 3]), closed=random.choice(CLOSED)
        )
        context = Claim("", (f"n >= {random.choice([0, 1, 1, 3])}",), ("n",))
        return nearly_tight(random, f"{total}{random.choice([' - ', '/'])}({random.choice(CLOSED)})", context)
    names = ["x", "y"][: random.choice([1, 1, 2])]
    assume = [part for name in names for part in random.choice(RANGES).format(name).split("; ") if part]
    if random.random() < 0.15:
        assume.append(f"{formula(random, names, 1)} {random.choice(['<=', '<', '=='])} {formula(random, names, 1)}")
    context = Claim("", tuple(assume), ("x",) if random.random() < 0.15 else ())
    if kind < 0.45:
        parts = (formula(random, names, random.choice([0, 0, 1, 2])) for _ in range(2))
        return replace(context, text=random.choice(HALF_TRUTHS).format(*parts))
    return nearly_tight(
        random, f"{formula(random, names, 2)} - {formula(random, names, random.choice([0, 1, 2]))}", context
    )


def claim_number(seed, known):
    random = Random(seed)
    return mutant(random, random.choice(known)) if seed % 2 else invented(random)
