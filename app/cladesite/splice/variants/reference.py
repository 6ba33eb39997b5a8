"""A genome with random access, whatever its size."""

from collections.abc import Iterable
from tempfile import SpooledTemporaryFile

import numpy as np

from cladesite.formats.contigs import ContigNames
from cladesite.splice import dna

_PIECE = 2**24
_IN_MEMORY = 2**26


class Reference:
    """The codes of all contigs, end to end; a large genome is mapped from a scratch file."""

    def __init__(self, records: Iterable[tuple[str, bytes | bytearray]]) -> None:
        names, lengths = [], []
        with SpooledTemporaryFile(_IN_MEMORY) as file:
            for name, letters in records:
                names.append(name)
                lengths.append(len(letters))
                for start in range(0, len(letters), _PIECE):
                    file.write(dna.encode(letters[start : start + _PIECE]).data)
            file.seek(0)
            large = sum(lengths) > _IN_MEMORY
            self.codes = np.frombuffer(np.memmap(file, np.uint8, "r") if large else file.read(), np.uint8)
        self.contig_names, self.names = names, ContigNames(names)
        self.edges = np.cumsum([0, *lengths])

    @property
    def contigs(self) -> list[np.ndarray]:
        return np.split(self.codes, self.edges[1:])[:-1]
