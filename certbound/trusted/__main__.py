"""`python -m certbound.trusted FILE`: check a saved proof or certificate with the trusted package alone."""

import json
import multiprocessing
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from certbound.errors import CertboundError, InputError
from certbound.trusted.certificates import saved as certificates
from certbound.trusted.documents import without_repeats
from certbound.trusted.inequalities.saved import SECONDS_TO_CHECK, is_proof, shown_by


def _check(path: Path, seconds: float) -> str:
    """What the file shows, in words."""
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}.") from None
    if not is_proof(document):
        try:
            return json.dumps(certificates.stated(document), indent=2)
        except CertboundError as error:
            raise type(error)(f"{path.name} does not verify: {error}.") from None
    with multiprocessing.Pool(1) as pool:  # only a process can be stopped inside FLINT or z3
        try:
            return pool.apply_async(shown_by, [document]).get(seconds)
        except multiprocessing.TimeoutError:
            raise InputError(f"The check did not end within {seconds} s. To wait longer, raise --timeout.") from None


def main(argv: Sequence[str] | None = None) -> int:
    parser = ArgumentParser("python -m certbound.trusted", description="Check a saved proof or certificate.")
    parser.epilog = "Exit status: 0 if the file shows what it says, 1 if it does not, 2 if it cannot be read."
    parser.add_argument("file", type=Path)
    parser.add_argument("--timeout", type=int, default=SECONDS_TO_CHECK, metavar="SECONDS", help="for a proof")
    args = parser.parse_args(argv)
    try:
        print(f"Verified. {_check(args.file, args.timeout)}")
    except CertboundError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
