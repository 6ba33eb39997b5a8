"""UCSC's 2bit files, through Biopython."""

import shutil
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO, Literal

from cladesite.errors import DataError
from cladesite.progress import Progress

SIGNATURES = (b"C'A\x1a", b"\x1aA'C")
"""In either byte order."""
BASES_A_BYTE = 4
_SMALLEST_RECORD = 22
_LONG_VERSION = 1


def read_two_bit(stream: IO[bytes], source: str, progress: Progress) -> Iterator[tuple[str, bytearray]]:
    """Each name and sequence, with its gaps as N and its mask in lower case."""
    from Bio import SeqIO

    with TemporaryFile() as file:  # Biopython seeks, and the stream may be compressed or a pipe.
        shutil.copyfileobj(stream, file)
        size = file.tell()
        file.seek(0)
        try:
            version, stated = version_and_count(file.read(12))
            if version == _LONG_VERSION:
                raise DataError(f"{source} is 2bit's 64-bit form. Convert it to FASTA, with `twoBitToFa`.")
            if stated * _SMALLEST_RECORD > size:
                raise ValueError("it states more sequences than it holds")
            file.seek(0)
            records = list(SeqIO.parse(file, "twobit"))
            total, done = sum(map(len, records)), 0
            if len(records) < stated:
                raise ValueError("two of its sequences have the same name")
            if total > BASES_A_BYTE * size:
                raise ValueError("it states more bases than it holds")
            for record in records:
                done += len(record)
                progress(done / max(total, 1), f"Reading {source}")
                yield record.id, bytearray(bytes(record.seq))
        except (ValueError, RuntimeError, MemoryError) as error:
            raise DataError(f"{source} is a damaged or cut-short 2bit file: {error}.") from error


def version_and_count(start: bytes) -> tuple[int, int]:
    """From a file's first bytes. The count is of its sequences."""
    order: Literal["little", "big"] = "little" if start.startswith(SIGNATURES[0]) else "big"
    return int.from_bytes(start[4:8], order), int.from_bytes(start[8:12], order)
