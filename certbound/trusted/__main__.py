"""`python -m certbound.trusted FILE`: check a saved proof or certificate with the trusted package alone."""

import json
import multiprocessing
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from certbound.errors import CertboundError, InputError
from certbound.trusted.certificates import saved as certificates
from certbound.trusted.documents import read_document
from certbound.trusted.inequalities.saved import SECONDS_TO_CHECK, is_proof, shown_by

_MOST_MEGABYTES = 1000  # that a check may add
_MOST_SECONDS = 10**6  # a longer wait overflows the system's timer


def _check_proof(document: object, answers: Connection) -> None:
    if sys.platform == "linux":  # no other system holds a process to such a limit
        import resource

        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (used + (_MOST_MEGABYTES << 20),) * 2)
    with suppress(MemoryError):
        try:
            answers.send((shown_by(document), None))
        except CertboundError as error:
            answers.send(("", error))


def _shown_within(seconds: float, document: object) -> str:
    """Only a process can be stopped inside FLINT or z3."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=_check_proof, args=(document, theirs), daemon=True)
    process.start()
    theirs.close()
    limits = f"{seconds:g} s and {_MOST_MEGABYTES} MB"
    shown, error = "", InputError(f"The check did not end within {limits}. To wait longer, raise --timeout.")
    with suppress(EOFError):
        shown, error = ours.recv() if ours.poll(seconds) else (shown, error)
    process.kill()
    if error:
        raise error
    return shown


def _check(path: Path, seconds: float) -> str:
    """What the file shows, in words."""
    document = read_document(path)
    if not is_proof(document):
        try:
            return json.dumps(certificates.stated(document), indent=2)
        except CertboundError as error:
            raise type(error)(f"{path.name} does not verify: {error}.") from None
    return _shown_within(seconds, document)


def main(argv: Sequence[str] | None = None) -> int:
    parser = ArgumentParser("python -m certbound.trusted", description="Check a saved proof or certificate.")
    parser.epilog = "Exit status: 0 if the file shows what it says, 1 if it does not, 2 if it cannot be read."
    parser.add_argument("file", type=Path)
    parser.add_argument("--timeout", type=int, default=SECONDS_TO_CHECK, metavar="SECONDS", help="for a proof")
    args = parser.parse_args(argv)
    try:
        print(f"Verified. {_check(args.file, min(args.timeout, _MOST_SECONDS))}")
    except CertboundError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
