"""`python -m certbound.trusted FILE`: check a saved proof or certificate with the trusted package alone."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from certbound.errors import CertboundError, InputError
from certbound.trusted.certificates import saved as certificates
from certbound.trusted.constants.rates import RateJudgement
from certbound.trusted.inequalities.judgement import Judgement
from certbound.trusted.inequalities.saved import check_proof, is_proof, summary


def _check(path: Path) -> str:
    """What the file shows, in words."""
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=certificates.without_repeats)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}.") from None
    if not is_proof(document):
        return certificates.stated(document, path.name)
    return summary(check_proof(document, Judgement, RateJudgement))


def main(argv: Sequence[str] | None = None) -> int:
    parser = ArgumentParser("python -m certbound.trusted", description="Check a saved proof or certificate.")
    parser.epilog = "Exit status: 0 if the file shows what it says, 1 if it does not, 2 if it cannot be read."
    parser.add_argument("file", type=Path)
    try:
        print(f"Verified. {_check(parser.parse_args(argv).file)}")
    except CertboundError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
