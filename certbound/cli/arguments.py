"""Two rules that every command's parser follows."""

import re
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

# argparse takes -1 for a value, but would take -1e3 or -x*log(x) for an option.
_SIGNED_VALUE = re.compile(r"(?!-\d*\.?\d+$|-o[./~=])-(\.?\d|inf|[^-].*[()<>=*/^+])")


class StoreOnce(Action):
    """Stores an option's value, and refuses a second one that differs: the later must not silently win."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None) -> None:
        given = vars(namespace).setdefault("given_options", {})
        if option is not None and repr(given.setdefault(self.dest, values)) != repr(values):
            parser.error(f"{option} is given twice, as {given[self.dest]} and as {values}. Keep one.")
        setattr(namespace, self.dest, values)


def with_signed_values(words: Sequence[str]) -> list[str]:
    """A leading space makes argparse read a word as a value, and changes no number or formula."""
    return [f" {word}" if _SIGNED_VALUE.match(word) else word for word in words]
