"""Reading and writing users' text files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, TextIO

from certbound.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_BYTES = 1 << 16


def decode(data: bytes, name: str) -> str:
    """The text in `data`, as `open_text` would give it; `name` identifies it in the error."""
    with _as_text(BytesIO(data), name) as text:
        return text.read()


def open_text(path: Path, name: str) -> AbstractContextManager[TextIO]:
    """A stream of a file saved as UTF-8, UTF-16 or Windows-1252, with "\\n" for every kind of line end."""
    return _as_text(path.open("rb"), name)


@contextmanager
def _as_text(stream: BinaryIO, name: str) -> Iterator[TextIO]:
    with stream:
        sample = _sample(stream)
        stream.seek(0)
        try:
            yield TextIOWrapper(stream, _encoding(sample) if sample else "ascii")
        except UnicodeError:
            raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text.") from None


def _encoding(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    # Without chunk_size=0 the library judges how natural the text looks, and misreads mathematical signs.
    match = from_bytes(sample, chunk_size=0, steps=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    return match.encoding.replace("utf_8", "utf_8_sig") if match else "utf_8"


def _sample(stream: BinaryIO) -> bytes:
    """The first run of lines that is not ASCII, which reads the same in UTF-8 and Windows-1252."""
    while block := stream.read(_SAMPLE_BYTES):
        rest = stream.readline()
        if not (block.isascii() and rest.isascii()):
            return block + rest + b"\0" * (-len(rest) % 4)  # to complete a line end of several bytes
    return b""


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace `path` in one step, so that an interruption leaves the old file or the new one, never half of one."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".certbound-") as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose a folder that you can write to.") from None
