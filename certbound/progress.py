"""The package's progress bar: on standard error, only if that is a terminal, and only once the work takes a while."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm

_QUIET_SECONDS = 1


def progress(items: Iterable[Any] | None = None, label: str = "", **options: Any) -> "tqdm":
    """Iterate over it, or give `total` and call `update` inside a `with` block. `options` are tqdm's."""
    from tqdm import tqdm

    is_watched = sys.stderr is not None and sys.stderr.isatty()
    return tqdm(items, label, **{"delay": _QUIET_SECONDS, **options}, leave=False, disable=not is_watched)
