"""The one place that opens input: compression, the size limit and text decoding."""

import codecs
import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from xopen import xopen

from cladesite.errors import DataError, LimitError
from cladesite.progress import Progress, silent

STANDARD_INPUT = Path("-")
STREAM_LIMIT = 200 * 2**30
"""Decompressed bytes of a streamed file: the largest assembled genome is under half of this."""
WHOLE_FILE_LIMIT = 2 * 2**30
"""Decompressed bytes of a file that is read into memory."""
LINE_LIMIT = 64 * 2**20
KEEP_BYTES = "surrogateescape"
"""Text that is decoded and encoded with this error handler keeps the bytes that are not UTF-8."""
_BUFFER = 2**16
_WESTERN = "cladesite.western"
_BINARY_FORMATS = {
    "BAM\x01": "BAM",
    "CRAM": "CRAM",
    "BCF\x02": "BCF",
    "C'A\x1a": "2bit",
    "PK\x03\x04": "a zip archive or an Office document",
}


def _as_western(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_WESTERN, _as_western)


def name_of(path: Path) -> str:
    """What messages call the file."""
    return "standard input" if path == STANDARD_INPUT else path.name


class _Metered(io.RawIOBase):
    """Counts what is read. It hides the file's name, so xopen tells the compression from the content."""

    def __init__(self, stream: IO[bytes], source: str, report: Callable[[], None] = lambda: None) -> None:
        self._stream, self._source, self._report = stream, source, report
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._stream.readinto(buffer)  # type: ignore[attr-defined]
        except (DataError, MemoryError):
            raise
        except Exception as error:  # Each decompressor has exception types of its own.
            raise DataError(f"{self._source} is damaged or cut short: {error}.") from error
        self.count += size
        self._report()
        return size


@contextmanager
def open_binary(
    path: Path, limit: int = STREAM_LIMIT, progress: Progress = silent
) -> Iterator[io.BufferedReader]:
    """The bytes of a plain, gzip, bzip2, xz or zstd file, or of standard input for `-`."""
    source = name_of(path)

    def report() -> None:
        if unpacked.count > limit:
            raise LimitError(f"{source} holds more than {limit >> 20:,} MiB once decompressed.")
        progress(min(1, stored.count / size) if size else 0, f"Reading {source}")

    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        except OSError as error:
            raise DataError(f"Cannot read {source}: {error.strerror}.") from error
        size = 0 if path == STANDARD_INPUT else path.stat().st_size
        stored = _Metered(file, source)
        plain = stack.enter_context(xopen(io.BufferedReader(stored, _BUFFER), "rb", threads=0))
        unpacked = _Metered(plain, source, report)
        yield io.BufferedReader(unpacked, _BUFFER)


@contextmanager
def open_text(path: Path, progress: Progress = silent, limit: int = STREAM_LIMIT) -> Iterator[IO[str]]:
    with open_binary(path, limit, progress) as stream:
        yield as_text(stream)


def as_text(stream: io.BufferedReader, verbatim: bool = False) -> IO[str]:
    """Text is Unicode with any line ends, and a byte that is not valid in it is Windows-1252.

    `verbatim` keeps the line ends, and in UTF-8 those bytes, so that they can be written out again.
    """
    encoding = json.detect_encoding(stream.peek(4))
    errors = KEEP_BYTES if verbatim and "8" in encoding else _WESTERN
    return io.TextIOWrapper(stream, encoding, errors, "" if verbatim else None)


def refuse_binary(start: str, path: Path) -> None:
    """Given the start of a file's text, names its format if it is no text after all."""
    if "\0" in start[:1000]:
        named = "".join(
            f": it is {name}" for magic, name in _BINARY_FORMATS.items() if start.startswith(magic)
        )
        raise DataError(f"{name_of(path)} is not a text file{named}.")


def read_lines(path: Path, progress: Progress = silent) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number and without surrounding white space."""
    with open_text(path, progress) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(LINE_LIMIT), ""), 1):
            if number == 1:
                refuse_binary(line, path)
            if len(line) == LINE_LIMIT:
                raise LimitError(f"{name_of(path)}, line {number}: longer than {LINE_LIMIT >> 20} MiB.")
            if text := line.strip():
                yield number, text


def read_bytes(path: Path, limit: int = WHOLE_FILE_LIMIT) -> bytes:
    with open_binary(path, limit) as stream:
        return stream.read()


def read_text(path: Path, limit: int = WHOLE_FILE_LIMIT) -> str:
    with open_text(path, limit=limit) as stream:
        refuse_binary(start := stream.read(1000), path)
        return start + stream.read()
