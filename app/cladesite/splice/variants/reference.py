"""A genome with random access, whatever its size."""

from collections.abc import Iterable
from tempfile import TemporaryFile

import numpy as np

from cladesite.formats.contigs import ContigNames
from cladesite.splice import dna

_PIECE = 2**24


class Reference:
    """The codes of all contigs, end to end, mapped from a scratch file so that memory stays flat."""

    def __init__(self, records: Iterable[tuple[str, bytes | bytearray]]) -> None:
        names, lengths = [], []
        with TemporaryFile() as file:
            for name, letters in records:
                names.append(name)
                lengths.append(len(letters))
                for start in range(0, len(letters), _PIECE):
                    file.write(dna.encode(letters[start : start + _PIECE]).data)
            file.write(bytes([dna.N]))  # An empty file cannot be mapped.
            file.flush()
            self.codes = np.asarray(np.memmap(file, np.uint8, "r"))
        self.names = ContigNames(names)
        self.edges = np.cumsum([0, *lengths])

    @property
    def contigs(self) -> list[np.ndarray]:
        return np.split(self.codes, self.edges[1:])[:-1]
