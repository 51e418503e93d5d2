import pytest

from certbound.falsification import budget
from certbound.testing import falsify

SECONDS_PER_CALL = 0.125


@pytest.fixture
def falsify_in(monkeypatch):
    """`falsify` with a budget in calls, on a clock that only calls advance, so that machine speed plays no part."""
    now, call = [0.0], budget.Budget.call

    def counted(self, function, *args, **options):
        result = call(self, function, *args, **options)
        now[0] += SECONDS_PER_CALL
        return result

    monkeypatch.setattr(budget.Budget, "call", counted)
    monkeypatch.setattr(budget, "monotonic", lambda: now[0])
    return lambda calls, bound, **options: falsify(bound, budget=calls * SECONDS_PER_CALL, **options)
