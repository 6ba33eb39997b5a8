"""The table of taxa: a zip archive of xz files, each read only when a look-up needs it.

Taxa above species ("clades") take the first rows, each before its descendants. Named species follow, in
the order of their clades. A member is either lines of text or a column of integers:

    clade_names, depths, ranks, species_counts    one entry a clade
    epithets/N                                    one entry a species
    id_steps/N                                    one entry a row; running sums are NCBI's ids
    other_ids/N, other_id_holders/N               where each run of the remaining ids starts, and its holder
    holder_rows                                   one entry a holder, the commonest first
    synonyms, common_names, and each's _steps     further names; running sums are their rows
"""

import lzma
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import get_args
from zipfile import ZipFile

import numpy as np

from cladesite.taxonomy.taxon import Rank, Taxon

FILE = Path(__file__).with_name("ncbi.zip")
RANKS: tuple[Rank, ...] = get_args(Rank)
SPECIES_A_MEMBER, ROWS_A_MEMBER, IDS_A_MEMBER = 2**15, 2**16, 2**19
SAME_EPITHET = "*"
"""In a synonym, stands for the epithet of the present name."""
NO_ROW = -1


def pack(numbers: np.ndarray) -> bytes:
    """With the sign in the lowest bit; then all the lowest bytes, then all the next. That compresses best."""
    numbers = numbers.astype("<i4")
    return ((numbers << 1) ^ (numbers >> 31)).view("u1").reshape(-1, 4).T.tobytes()


def _unpack(packed: bytes) -> np.ndarray:
    numbers = np.frombuffer(packed, "u1").reshape(4, -1).T.copy().view("<i4").ravel()
    return (numbers >> 1) ^ -(numbers & 1)


class Names:
    """Lines that are searched as one text, which is quicker than building a dictionary for a few look-ups."""

    def __init__(self, text: bytes) -> None:
        self._text = b"\n" + text + b"\n"
        self._folded = self._text.lower()
        self._breaks = np.flatnonzero(np.frombuffer(self._text, "u1") == ord("\n"))

    def __getitem__(self, line: int) -> str:
        return self._text[self._breaks[line] + 1 : self._breaks[line + 1]].decode()

    def find(self, key: str) -> list[int]:
        """The lines that are `key`, which is in lower case."""
        line, places = f"\n{key}\n".encode(), [-1]
        while (place := self._folded.find(line, places[-1] + 1)) >= 0:
            places.append(place)
        return np.searchsorted(self._breaks, places[1:]).tolist()

    @cached_property
    def keys(self) -> list[str]:
        return self._folded.decode().split("\n")[1:-1]


class Table:
    """Every name that it is asked for is in lower case, with single spaces."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.taxon = lru_cache(2**14)(self._taxon)
        self.names = cache(lambda member: Names(self._read(member)))
        self._numbers = cache(lambda member: _unpack(self._read(member)))
        self._sums = cache(lambda member: np.cumsum(self._numbers(member)))
        self._depths, self._ranks = self._read("depths"), self._read("ranks")
        self._clade_count = len(self._depths)
        self._first_species = np.r_[0, self._sums("species_counts")]
        self._row_count = self._clade_count + int(self._first_species[-1])

    def clades(self, name: str) -> list[Taxon]:
        return [self.taxon(row) for row in self.names("clade_names").find(name)]

    def genera(self, name: str) -> list[Taxon]:
        return [taxon for taxon in self.clades(name) if taxon.rank == "genus"]

    def species(self, genus: str, epithet: str) -> list[Taxon]:
        found = (row for taxon in self.genera(genus) for row, its in self.epithets(taxon) if its == epithet)
        return list(map(self.taxon, found))

    def epithets(self, clade: Taxon) -> Iterator[tuple[int, str]]:
        """The row and epithet of each species in a clade."""
        return ((self._clade_count + species, self._epithet(species)) for species in self._species_in(clade))

    def species_count(self, taxon: Taxon) -> int:
        return 1 if taxon.rank == "species" else len(self._species_in(taxon))

    def synonyms(self, name: str) -> list[Taxon]:
        found = self._named_in("synonyms", name)
        genus, _, epithet = name.partition(" ")
        if epithet:
            rows = self._sums("synonyms_steps")[
                self.names("synonyms").find(f"{genus} {SAME_EPITHET}")
            ].tolist()
            found += [self.taxon(row) for row in rows if self._epithet(row - self._clade_count) == epithet]
        return found

    def common(self, name: str) -> list[Taxon]:
        return self._named_in("common_names", name)

    def by_id(self, ncbi_id: int) -> tuple[Taxon, bool] | None:
        """The taxon, and True; or for a strain or an unnamed species, a taxon that holds it, and False."""
        part = ncbi_id // IDS_A_MEMBER
        if f"other_ids/{part}" not in self._members:
            return None
        run = np.searchsorted(self._sums(f"other_ids/{part}"), ncbi_id, side="right") - 1
        for first in range(0, self._row_count, ROWS_A_MEMBER):
            if len(rows := np.flatnonzero(self._sums(f"id_steps/{first // ROWS_A_MEMBER}") == ncbi_id)):
                return self.taxon(first + int(rows[0])), True
        row = int(self._numbers("holder_rows")[self._numbers(f"other_id_holders/{part}")[run]])
        return None if row == NO_ROW else (self.taxon(row), False)

    def ncbi_id(self, taxon: Taxon) -> int:
        part, place = divmod(taxon.row, ROWS_A_MEMBER)
        return int(self._sums(f"id_steps/{part}")[place])

    def _taxon(self, row: int) -> Taxon:
        if row < self._clade_count:
            depth = self._depths[row]
            parent = self.taxon(self._depths.rfind(depth - 1, 0, row)) if depth else None
            return Taxon(self.names("clade_names")[row], RANKS[self._ranks[row]], parent, row)
        species = row - self._clade_count
        parent = self.taxon(int(np.searchsorted(self._first_species, species, side="right")) - 1)
        name = self._epithet(species)
        if (
            " " not in name
        ):  # Or else it is whole, because the species lies outside the genus it is named for.
            name = f"{next(taxon.name for taxon in parent.path if taxon.rank == 'genus')} {name}"
        return Taxon(name, "species", parent, row)

    def _species_in(self, clade: Taxon) -> range:
        later = (self._depths.find(depth, clade.row + 1) for depth in range(self._depths[clade.row] + 1))
        end = min((row for row in later if row >= 0), default=self._clade_count)
        return range(self._first_species[clade.row], self._first_species[end])

    def _epithet(self, species: int) -> str:
        part, place = divmod(species, SPECIES_A_MEMBER)
        return self.names(f"epithets/{part}")[place]

    def _named_in(self, member: str, name: str) -> list[Taxon]:
        return list(map(self.taxon, self._sums(f"{member}_steps")[self.names(member).find(name)].tolist()))

    @cached_property
    def _members(self) -> list[str]:
        with ZipFile(self._path) as archive:
            return archive.namelist()

    def _read(self, member: str) -> bytes:
        # Opened each time, so that threads and forked processes share no place in the file.
        with ZipFile(self._path) as archive:
            return lzma.decompress(archive.read(member))


@cache
def table() -> Table:
    return Table(FILE)
