"""BCF, turned into the lines of the same VCF by pysam."""

import struct
from collections.abc import Iterator
from itertools import chain
from tempfile import TemporaryFile
from typing import IO

from cladesite.errors import DataError, LimitError
from cladesite.formats.opening import LINE_LIMIT

SIGNATURE = b"BCF\x02"
_BATCH = 2**24


def bcf_lines(stream: IO[bytes], source: str) -> Iterator[str]:
    """`stream` is decompressed. htslib reads only real files, so it gets the records a batch at a time."""
    try:
        start = stream.read(9)
        header = start + _read(stream, struct.unpack("<5xI", start)[0], source)
        for number, batch in enumerate(_batches(stream, source)):
            meta, rows = _as_text(header + batch)
            yield from rows if number else chain(meta, rows)
    except (OSError, ValueError, struct.error) as error:
        raise DataError(f"{source} is a damaged or cut-short BCF file: {error}.") from error


def _batches(stream: IO[bytes], source: str) -> Iterator[bytes]:
    """A record starts with the lengths of its two parts."""
    batch = bytearray()
    while lengths := stream.read(8):
        batch += lengths + _read(stream, sum(struct.unpack("<II", lengths)), source)
        if len(batch) >= _BATCH:
            yield bytes(batch)
            batch.clear()
    yield bytes(batch)


def _read(stream: IO[bytes], size: int, source: str) -> bytes:
    if size > LINE_LIMIT:
        raise LimitError(f"{source} has a header or record of more than {LINE_LIMIT >> 20} MiB.")
    if len(content := stream.read(size)) < size:
        raise ValueError("it ends within a record")
    return content


def _as_text(content: bytes) -> tuple[list[str], list[str]]:
    import pysam

    verbosity = pysam.set_verbosity(0)
    try:
        with TemporaryFile() as file:
            file.write(content)
            file.seek(0)
            with pysam.VariantFile(file) as variants:
                meta = [f"{line}\n" for line in str(variants.header).split("\n")]
                return meta, list(map(str, variants))
    finally:
        pysam.set_verbosity(verbosity)
