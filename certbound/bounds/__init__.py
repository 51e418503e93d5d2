"""The catalogue. Each statement here is the conclusion of a bundled proof, or is in `CITED`."""

from functools import cache
from importlib import import_module

from certbound.bounds import means, regression, squared_loss
from certbound.bounds.general import MODULES
from certbound.errors import InputError
from certbound.statements import Statement

CATALOGUE: dict[str, Statement] = {
    statement.id: statement
    for values in (vars(means), vars(squared_loss), squared_loss.ORACLE_INEQUALITIES, vars(regression))
    for statement in values.values()
    if isinstance(statement, Statement)
}
CITED = (means.EMPIRICAL_BERNSTEIN, means.GAFFKE)


@cache
def library() -> dict[str, Statement]:
    """The statements in formulas of the logic, by id."""
    modules = (import_module(f"certbound.bounds.general.{name}") for name in MODULES)
    return {each.id: each for module in modules for each in vars(module).values() if isinstance(each, Statement)}


def get(id: str) -> Statement:
    """The statement with this id, such as "concentration/hoeffding"."""
    if (statement := CATALOGUE.get(id) or library().get(id)) is None:
        raise InputError(f"The catalogue has no statement {id!r}. It has {', '.join([*CATALOGUE, *library()])}.")
    return statement
