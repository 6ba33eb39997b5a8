"""Matching the contig names of two files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from cladesite.errors import listing
from cladesite.formats.quoting import readable


class ContigNames:
    """Finds a FASTA's contig by its name, or by another spelling (`chr1`, `Chr1`, `1`) that only it has."""

    def __init__(self, names: Sequence[str]) -> None:
        self._exact = {name: index for index, name in enumerate(names)}
        self._spellings: dict[str, list[int]] = defaultdict(list)
        for index, name in enumerate(names):
            self._spellings[_bare(name)].append(index)
        self._names = names
        self._renamed: dict[str, str] = {}
        self.missing: dict[str, None] = {}
        """The names that were not found, in order of appearance."""

    def find(self, name: str) -> int | None:
        if (index := self._exact.get(name)) is not None:
            return index
        # GFF3 escapes some characters, and some gene finders copy the whole FASTA title.
        word = unquote(name.partition(" ")[0])
        alike = [self._exact[word]] if word in self._exact else self._spellings.get(_bare(word), [])
        if len(alike) != 1:
            self.missing[name] = None
            return None
        self._renamed[name] = f"{name} as {self._names[alike[0]]}"
        self._exact[name] = alike[0]
        return alike[0]

    def mismatch(self, source: str, fasta_name: str) -> str:
        """The message for a file none of whose contigs was found."""
        return (
            f"The contig names do not match: {source} has {listing(map(readable, self.missing), 5)}, "
            f"but {fasta_name} has {listing(self._names, 5)}."
        )

    def notes(self, fasta_name: str) -> Iterator[str]:
        if self._renamed:
            yield f"Contig names were read as in {fasta_name}: {listing(self._renamed.values(), 3)}."
        if self.missing:
            yield f"Contigs that {fasta_name} lacks: {listing(map(readable, self.missing), 5)}."


def _bare(name: str) -> str:
    bare = name.casefold().removeprefix("chr")
    return "mt" if bare == "m" else bare
