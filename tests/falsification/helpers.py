import itertools

import certbound as cb


def falsify_in(calls, bound, **options):
    """With the counted work of about this many quick calls."""
    return cb.falsify(bound, calls * 1e-4, clock="work", **options)


def compositions(n, parts):
    return [(*head, n - sum(head)) for head in itertools.product(range(n + 1), repeat=parts - 1) if sum(head) <= n]
