"""Account for every argument of a user's function: give it a role, a fixed value or its default, or refuse."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter, signature
from numbers import Real
from typing import Any

from certbound.errors import InputError
from certbound.trusted.coverage.claims import Samples

Role = Callable[[Samples, float, float], Any]

ROLES: dict[str, Role] = {
    "x": lambda samples, delta, parameter: samples[0],
    "y": lambda samples, delta, parameter: samples[1],
    "count": lambda samples, delta, parameter: int(samples[0].sum()),
    "n": lambda samples, delta, parameter: len(samples[0]),
    "count2": lambda samples, delta, parameter: int(samples[1].sum()),
    "n2": lambda samples, delta, parameter: len(samples[1]),
    "sample_mean": lambda samples, delta, parameter: float(samples[0].mean()),
    "sample_var": lambda samples, delta, parameter: float(samples[0].var(ddof=1)),
    "sample_std": lambda samples, delta, parameter: float(samples[0].std(ddof=1)),
    "failures": lambda samples, delta, parameter: int((1 - samples[0]).sum()),
    "delta": lambda samples, delta, parameter: delta,
    "confidence": lambda samples, delta, parameter: 1 - delta,
    "q": lambda samples, delta, parameter: parameter,
    "mean": lambda samples, delta, parameter: parameter,
}
SHAPES = {
    "mean": ("x", "delta"),
    "proportion": ("count", "n", "delta"),
    "difference": ("x", "y", "delta"),
    "sequence": ("x", "delta"),
    "quantile": ("x", "q", "delta"),
    "prediction": ("x", "delta"),
    "p-value": ("x", "mean"),
    "e-value": ("x", "mean"),
}
_SPELLINGS = {
    "y": "y ys x2 sample2 data2",
    "count": "count k successes success nsuccesses numsuccesses count1 k1 successes1",
    "n": "n nobs trials ntrials numtrials total size samplesize nsamples n1 nobs1 trials1 nx ntotal numsamples",
    "count2": "count2 k2 successes2",
    "n2": "n2 nobs2 trials2 ny",
    "sample_mean": "samplemean empiricalmean empiricalrisk xbar rhat muhat meanhat phat",
    "sample_var": "samplevar samplevariance",
    "sample_std": "samplestd",
    "delta": "delta δ d alpha α significance significancelevel siglevel miscoverage failureprobability failureprob",
    "confidence": "confidence confidencelevel conf conflevel coverage cl",
    "q": "q quantile tau",
    "mean": "mean mu μ mu0 m m0 mean0 null nullmean popmean nullvalue p p0 prop theta theta0 risk value",
}
_ROLE_OF = {spelling: role for role, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_BY_KIND: dict[tuple[str | None, str], str] = {("quantile", "p"): "q", ("proportion", "m"): "n"}
_LEVELS = ("delta", "confidence")
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@dataclass(frozen=True)
class Signature:
    """How a function is called. The first `positional` of `roles` go by position, and the rest by name."""

    kind: str
    roles: dict[str, str]
    positional: int
    fixed: Mapping[str, Any]
    defaults: tuple[str, ...] = ()

    @property
    def takes_level(self) -> bool:
        return any(role in _LEVELS for role in self.roles.values())

    def call(self, function: Callable[..., Any], samples: Samples, delta: float, parameter: float) -> Any:
        values = [ROLES[role](samples, delta, parameter) for role in self.roles.values()]
        keywords = dict(zip(list(self.roles)[self.positional :], values[self.positional :], strict=True))
        return function(*values[: self.positional], **keywords, **self.fixed)

    def shown(self, name: str) -> str:
        words = {"delta": "δ", "confidence": "1 − δ"}
        given = [key if key == role else f"{key}={words.get(role, role)}" for key, role in self.roles.items()]
        call = f"{name}({', '.join([*given, *(f'{key}={value!r:.40}' for key, value in self.fixed.items())])})"
        return call + (f", with the default for {', '.join(self.defaults)}" if self.defaults else "")

    def fixed_value(self, role: str) -> float | None:
        """The value of a fixed argument that would have had this role. A fixed confidence gives a delta."""
        for name, value in self.fixed.items():
            if isinstance(value, Real) and _role(name) == role:
                return float(value)
            if isinstance(value, Real) and (role, _role(name)) == ("delta", "confidence"):
                return round(1 - float(value), 15)
        return None


def read_signature(
    function: Callable[..., Any], name: str, kind: str | None, fixed: Mapping[str, Any], named: Mapping[str, str]
) -> Signature:
    """`named` gives the roles of arguments whose names do not say them."""
    if kind is not None and kind not in SHAPES:
        raise InputError(f"kind={kind!r} is unknown. Choose from {', '.join(SHAPES)}.")
    declared = _parameters(function)
    if declared is None:
        shape = SHAPES[kind or "mean"]
        return Signature(kind or "mean", dict(zip(shape, shape, strict=True)), len(shape), fixed)
    parameters = [parameter for parameter in declared if parameter.kind not in _VARIADIC]
    names = [parameter.name for parameter in parameters]
    takes_any = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in declared)
    if strangers := [key for key in (*fixed, *named) if key not in names and not takes_any]:
        raise InputError(f"{name} has no argument {strangers[0]}. Its arguments are {', '.join(names)}.")
    if unknown := [role for role in named.values() if role not in ROLES]:
        raise InputError(f"{unknown[0]!r} is not a role for an argument. Choose from {', '.join(ROLES)}.")
    reader = _Reader(name, kind, [parameter for parameter in parameters if parameter.name not in fixed], dict(named))
    kind = reader.read()
    roles = {key: reader.roles[key] for key in (*names, *named) if key in reader.roles}
    by_position = [parameter.name in roles and parameter.kind is not Parameter.KEYWORD_ONLY for parameter in parameters]
    defaults = tuple(key for key in names if key not in roles and key not in fixed)
    return Signature(kind, roles, [*by_position, False].index(False), fixed, defaults)


def _parameters(function: Callable[..., Any]) -> list[Parameter] | None:
    """None if no argument has a name, as in some compiled functions."""
    for follow_wrapped in (False, True):
        try:
            parameters = list(signature(function, follow_wrapped=follow_wrapped).parameters.values())
        except ValueError:
            continue
        if not parameters or any(parameter.kind not in _VARIADIC for parameter in parameters):
            return parameters
    return None


def _role(name: str) -> str | None:
    return _ROLE_OF.get(name.lower().replace("_", ""))


class _Reader:
    def __init__(self, name: str, kind: str | None, parameters: list[Parameter], roles: dict[str, str]) -> None:
        self.name, self.kind, self.parameters, self.roles = name, kind, parameters, roles
        self.shape = SHAPES[kind] if kind else ()

    def read(self) -> str:
        """Fills `roles`, and returns the kind."""
        self._read_level()
        self._read_names()
        self._read_data()
        kind = self.kind or self._inferred()
        for parameter in self._open(required=True):
            raise self._refusal(f"it is not clear what to pass as {parameter.name}", parameter.name)
        self._check(kind)
        return kind

    def _open(self, *, required: bool = False) -> list[Parameter]:
        unread = [parameter for parameter in self.parameters if parameter.name not in self.roles]
        return [parameter for parameter in unread if parameter.default is Parameter.empty or not required]

    def _has(self, *roles: str) -> bool:
        return any(role in self.roles.values() for role in roles)

    def _read_level(self) -> None:
        """A level is never taken by position: mistaking δ for 1 - δ would refute a valid bound."""
        if self._has(*_LEVELS) or self.kind == "e-value":
            return
        found = {parameter.name: role for parameter in self._open() if (role := self._level_role(parameter))}
        if [parameter.name for parameter in self._open(required=True)[1:]] == ["delta"]:
            found = {"delta": "delta"}
        if len(found) > 1:
            raise self._refusal(f"either of {' and '.join(found)} could be the level", next(iter(found)))
        self.roles.update(found)

    def _level_role(self, parameter: Parameter) -> str | None:
        role, default = "delta" if parameter.name == "_" else _role(parameter.name), parameter.default
        if not isinstance(default, Real):
            return role if role in _LEVELS else None
        suggested = "delta" if 0 < float(default) <= 0.5 else "confidence" if 0.5 < float(default) < 1 else None
        if parameter.name == "level" and "q" not in self.shape:
            return suggested
        if role in _LEVELS and suggested and role != suggested:
            raise self._refusal(f"{parameter.name}={default} could be δ or 1 − δ", parameter.name)
        return role if role == suggested else None

    def _read_names(self) -> None:
        has_size = self._has("n", "failures") or "n" in map(self._data_role, self._open(required=True))
        # An argument without a default has the better claim to a role.
        for parameter in sorted(self._open(), key=lambda parameter: parameter.default is not Parameter.empty):
            role, is_first = self._data_role(parameter), parameter is self.parameters[0]
            if is_first and has_size and parameter.name == "mean":
                role = "sample_mean"
            is_wanted = parameter.default is Parameter.empty or (role in self.shape and role != "count")
            # The first argument of f(y, delta) or f(successes, delta) is the sample, whatever it is called.
            if role and role not in _LEVELS and is_wanted and not self._has(role) and (has_size or not is_first):
                self._check_default(parameter, role)
                self.roles[parameter.name] = role

    def _data_role(self, parameter: Parameter) -> str | None:
        return _BY_KIND.get((self.kind, parameter.name)) or _role(parameter.name)

    def _check_default(self, parameter: Parameter, role: str) -> None:
        name, default = parameter.name, parameter.default
        rivals = [other.name for other in self._open() if self._data_role(other) == role]
        if default is not Parameter.empty and len(rivals) > 1:
            raise self._refusal(f"either of {' and '.join(rivals)} could be the {role}", name)
        if role == "q" and isinstance(default, Real) and not 0 < float(default) < 1:
            raise InputError(f"{self.name} has {name}={default}, which is no probability. Wrap it to take one below 1.")

    def _read_data(self) -> None:
        """Arguments that no name explains follow the order of the kind's shape."""
        has_data = self._has("x", "count", "sample_mean")
        if not has_data and self._has("n") and not self._has("n2") and self.kind is None:
            raise InputError(f'{self.name} could take a count or a sample. Give kind="proportion" or kind="mean".')
        if not has_data and self._has("n2") and (unread := self._open(required=True)):
            raise self._refusal(f"{unread[0].name} could be a count or a sample", unread[0].name)
        wanted = [] if has_data else ["count" if self._has("n", "failures") and self.kind == "proportion" else "x"]
        wanted += [role for role in self.shape if role in ("y", "q", "mean") and not self._has(role, "count2")]
        self.roles.update(zip([parameter.name for parameter in self._open(required=True)], wanted, strict=False))

    def _inferred(self) -> str:
        if self._has("mean"):
            raise InputError(f'{self.name} could be a p-value or an e-value. Give kind="p-value" or kind="e-value".')
        if any(_role(parameter.name) == "q" for parameter in self._open()):
            raise InputError(f'{self.name} could bound a mean or a quantile. Give kind="mean" or kind="quantile".')
        if self._has("sample_mean") and "mean" not in self.roles:
            raise InputError(f'{self.name} could bound a mean or a proportion. Give kind="mean" or kind="proportion".')
        marks = {"difference": ("y", "count2"), "quantile": ("q",), "proportion": ("count",)}
        return next((kind for kind, roles in marks.items() if self._has(*roles)), "mean")

    def _check(self, kind: str) -> None:
        takes = {"x", "count", "n", "failures", "sample_mean", "sample_var", "sample_std", *SHAPES[kind]}
        takes |= set() if kind == "e-value" else set(_LEVELS)
        takes |= {"count2", "n2"} if kind == "difference" else set()
        for name, role in self.roles.items():
            if role not in takes:
                raise self._refusal(f"a function of kind {kind} has no use for {name}", name)
        if not self._has("x", "count", "sample_mean") or (kind == "difference" and not self._has("y", "count2")):
            shape = ", ".join(SHAPES[kind])
            raise InputError(f"{self.name} cannot be called as bound({shape}): it has no argument for the data.")

    def _refusal(self, problem: str, argument: str) -> InputError:
        return InputError(
            f"Cannot call {self.name}: {problem}. Give its role, as in arguments={{{argument!r}: ROLE}} "
            f"(--argument {argument}=ROLE), or its value, as in fixed={{{argument!r}: 1}} (--set {argument}=1).\n"
            f"The roles are {', '.join(ROLES)}; the kinds are {', '.join(SHAPES)}."
        )
