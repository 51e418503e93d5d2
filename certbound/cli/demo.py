"""`certbound demo`: the four jobs, on the first lecture note and scikit-learn's diabetes data."""

from argparse import ArgumentParser, Namespace
from textwrap import indent
from typing import Any, NamedTuple

from certbound import workers
from certbound.cli.output import FAILS, HOLDS, emit
from certbound.prover import one_search_process

_NOTE = "complexity-regularization/"
_DERIVATIONS = [_NOTE + name for name in ("proposition-1", "alpha", "epsilon-range", "expectation-integral")]
_PROPERTIES = [_NOTE + name for name in ("proposition-1", "proposition-2", "excess-risk")]
_LABEL_RANGE = (0, 400)


class Section(NamedTuple):
    text: str
    data: Any
    as_expected: bool = True


def _derive() -> Section:
    from certbound.kernel import check

    results = check(ids=[*_DERIVATIONS, _NOTE + "alpha-as-printed"])
    lines = [
        f"{result.status:8}{constant.name} = {constant.value}  ({constant.description})"
        for result in results
        for constant in result.constants
    ]
    slips = [result for result in results if result.status == "refuted"]
    lines += [f"refuted the alpha that Theorem 1 prints. {slip.reason}" for slip in slips]
    agree = all(result.status == result.expected for result in results)
    return Section("\n".join(lines), [result.to_dict() for result in results], agree)


def _typeset() -> Section:
    from certbound.latex import typeset

    macros = [line for line in typeset(_DERIVATIONS, ["macros"]).splitlines() if line.startswith("\\")]
    return Section("\n".join(macros), macros)


def _property_test() -> Section:
    from certbound import bounds
    from certbound.testing import check_examples

    reports = check_examples([bounds.get(name) for name in _PROPERTIES], count=100, exactly=True)
    lines = [
        f"{report.status} {name}, by exact expectations on {report.figures['worlds']} random laws and predictors"
        for name, report in zip(_PROPERTIES, reports, strict=True)
    ]
    survived = all(report.status == "survived" for report in reports)
    return Section("\n".join(lines), [report.to_dict() for report in reports], survived)


def _certify() -> Section:
    from sklearn.datasets import load_diabetes
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from certbound.estimators import CertifiedRegressor

    X, y = load_diabetes(return_X_y=True, scaled=False)
    model = CertifiedRegressor(make_pipeline(StandardScaler(), Ridge()), y_range=_LABEL_RANGE, random_state=0).fit(X, y)
    low, high = _LABEL_RANGE
    context = (
        f"The label range {low} to {high} is an assumption: the score has no documented limits.\n"
        f"Always predicting the mean has a mean squared error of about {y.var():.0f}."
    )
    summary = {key: value for key, value in model.certificate_.to_dict().items() if key != "inputs"}
    return Section(f"{model.certificate_}\n{context}", summary)


_JOBS = {
    "derive": ("Derive the constants of Nowak's lecture on complexity regularization", _derive),
    "latex": ("Typeset them", _typeset),
    "property_tests": ("Property-test the lecture's propositions", _property_test),
    "certificate": ("Certify ridge regression on scikit-learn's diabetes data", _certify),
}


def configure(parser: ArgumentParser) -> None:
    """The demo takes no options."""


@one_search_process()
def run(args: Namespace) -> int:
    with workers.beside(_property_test) as tested, workers.beside(_certify) as certified:
        done = {_derive: _derive(), _typeset: _typeset(), _property_test: tested(), _certify: certified()}
    sections = {key: done[job] for key, (_, job) in _JOBS.items()}
    for number, (title, job) in enumerate(() if args.json else _JOBS.values(), 1):
        print(f"{number}. {title}\n{indent(done[job].text, '   ')}\n")
    emit(args, "Next: certbound --help", {key: section.data for key, section in sections.items()})
    return HOLDS if all(section.as_expected for section in sections.values()) else FAILS
