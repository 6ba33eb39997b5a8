"""Rebuilds the table that `table.py` describes. docs/organisms.md has the command.

The taxa come from the package taxoniq. It has no synonyms, so those come from `specData.rda`, the copy of
NCBI's names in Bioconductor's GenomeInfoDbData, which pyreadr reads. Nothing else imports either package.
"""

import argparse
import lzma
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np

from cladesite.taxonomy import table
from cladesite.taxonomy.spelling import key_of, plain

_EUKARYOTA, _BACTERIA, _ARCHAEA, _VIRUSES = 2759, 2, 2157, 10239
_CLADE = re.compile(r"(?!.*(unclassified|environmental|incertae sedis| sp\.)).*", re.IGNORECASE)
_LATIN_NAME = re.compile(r"[A-Z][a-z]+( [a-z][a-z-]+)?")
_XZ = {"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME, "dict_size": 2**21, "lc": 4, "pb": 0}
_LARGE_CLADE = 25_000
"""To save room, little-studied strains and unnamed species are filed under a clade of this many taxa."""


@dataclass(eq=False)
class Entry:
    id: int
    name: str
    rank: str
    is_named: bool
    """A species with a binomial, or a taxon below one."""
    common_name: str | None
    has_genome: bool
    children: list["Entry"] = field(default_factory=list)
    size: int = 1

    @property
    def has_genome_within(self) -> bool:
        return self.has_genome or any(child.has_genome_within for child in self.children)

    @property
    def is_studied(self) -> bool:
        return self.has_genome or bool(self.common_name) or any(child.is_studied for child in self.children)


def read_taxa(ncbi_id: int) -> Entry:
    import taxoniq

    def optional(taxon: Any, attribute: str) -> Any:
        try:
            return getattr(taxon, attribute)
        except taxoniq.NoValue:
            return None

    def read(taxon: Any) -> Entry:
        children = sorted(map(read, optional(taxon, "child_nodes") or []), key=lambda child: child.name)
        return Entry(
            taxon.tax_id,
            plain(taxon.scientific_name),
            taxon.rank.name,
            bool(taxon.specified_species),
            optional(taxon, "common_name"),
            bool(optional(taxon, "refseq_representative_genome_accessions")),
            children,
            1 + sum(child.size for child in children),
        )

    return read(taxoniq.Taxon(ncbi_id))


def read_synonyms(path: Path) -> Iterator[tuple[int, str]]:
    import pyreadr

    for ncbi_id, first_word, rest in pyreadr.read_r(path, output_format="polars")["specData"].iter_rows():
        yield ncbi_id, plain(f"{first_word} {rest or ''}")


class Builder:
    def __init__(self, domains: Iterable[Entry]) -> None:
        self.clades: list[Entry] = []
        self.depths: list[int] = []
        self.species: dict[Entry, list[tuple[Entry, str]]] = defaultdict(list)
        self.holder: dict[int, Entry] = {}
        """For every id, the entry whose row answers for it."""
        self.common_names: list[tuple[int, str]] = []
        self.outside_genus: list[tuple[int, str]] = []
        self._eukaryotic_clades: set[str] = set()
        for domain in domains:  # Eukaryotes come first.
            self._add(domain, [], domain.id == _EUKARYOTA)
        for listed in self.species.values():
            listed.sort(key=lambda pair: pair[0].id)
        self.entries = [*self.clades, *(entry for clade in self.clades for entry, _ in self.species[clade])]
        self.rows = {entry: row for row, entry in enumerate(self.entries)}

    def _add(self, entry: Entry, above: list[Entry], is_eukaryote: bool) -> None:
        if above and above[0].id == _VIRUSES:
            self._file_under(entry, above[0])
        elif entry.rank == "species":
            self._add_species(entry, above, is_eukaryote)
        else:
            if _CLADE.fullmatch(entry.name) and (is_eukaryote or _LATIN_NAME.fullmatch(entry.name)):
                self.clades.append(entry)
                self.depths.append(len(above))
                above = [*above, entry]
                if is_eukaryote:
                    self._eukaryotic_clades.add(entry.name)
            self._file_under(entry, above[-1], descendants=False)
            for child in entry.children:
                self._add(child, above, is_eukaryote)

    def _add_species(self, entry: Entry, above: list[Entry], is_eukaryote: bool) -> None:
        # Its genus says enough of a prokaryote, unless a eukaryote's has the same name.
        is_wanted = is_eukaryote or entry.common_name or entry.name.split()[0] in self._eukaryotic_clades
        large = [clade for clade in above if clade.size >= _LARGE_CLADE][-1] if is_eukaryote else above[0]
        is_studied = is_eukaryote and entry.is_studied
        if not (is_wanted and entry.is_named and " " in entry.name and _LATIN_NAME.fullmatch(entry.name)):
            self._file_under(entry, above[-1] if is_studied else large)
            return
        genus, epithet = entry.name.split()
        in_genus = genus == next((clade.name for clade in above if clade.rank == "genus"), None)
        self.species[above[-1]].append((entry, epithet if in_genus else entry.name))
        if is_eukaryote and entry.has_genome_within:
            self.common_names.append((entry.id, f"{genus[0].lower()}. {epithet}"))
        if not in_genus:
            self.outside_genus.append((entry.id, entry.name))
        self._file_under(entry, entry, descendants=False)
        for child in entry.children:
            self._file_under(child, entry if is_studied else large)

    def _file_under(self, entry: Entry, holder: Entry, descendants: bool = True) -> None:
        self.holder[entry.id] = holder
        if entry.common_name and (entry is holder or holder.rank == "species"):
            self.common_names.append((entry.id, key_of(entry.common_name)))
        for child in entry.children if descendants else []:
            self._file_under(child, holder)

    def members(self, synonyms: Iterable[tuple[int, str]]) -> Iterator[tuple[str, bytes]]:
        ranks = [clade.rank if clade.rank in table.RANKS else "clade" for clade in self.clades]
        yield "clade_names", _lines(clade.name for clade in self.clades)
        yield "depths", bytes(self.depths)
        yield "ranks", bytes(map(table.RANKS.index, ranks))
        yield "species_counts", table.pack(np.array([len(self.species[clade]) for clade in self.clades]))
        epithets = [epithet for clade in self.clades for _, epithet in self.species[clade]]
        for part, first in enumerate(range(0, len(epithets), table.SPECIES_A_MEMBER)):
            yield f"epithets/{part}", _lines(epithets[first : first + table.SPECIES_A_MEMBER])
        ids = [entry.id for entry in self.entries]
        for part, first in enumerate(range(0, len(ids), table.ROWS_A_MEMBER)):
            yield f"id_steps/{part}", _steps(ids[first : first + table.ROWS_A_MEMBER])
        yield from self._other_ids()
        yield from self._further_names("common_names", self.common_names)
        yield from self._further_names("synonyms", [*self._synonyms(synonyms), *self.outside_genus])

    def _other_ids(self) -> Iterator[tuple[str, bytes]]:
        """An id that NCBI does not use must not pass for its neighbour, so gaps are runs too."""
        parts = max(self.holder) // table.IDS_A_MEMBER + 1
        rows = np.full(parts * table.IDS_A_MEMBER, table.NO_ROW)
        rows[list(self.holder)] = [self.rows[holder] for holder in self.holder.values()]
        has_own_row = np.zeros(len(rows), bool)
        has_own_row[[entry.id for entry in self.entries]] = True
        others = [ids[~has_own_row[ids]] for ids in np.split(np.arange(len(rows)), parts)]
        run_starts = [ids[np.r_[True, np.diff(rows[ids]) != 0]] for ids in others]
        runs = Counter(rows[np.concatenate(run_starts)].tolist())
        holders = {row: place for place, (row, _) in enumerate(runs.most_common())}
        yield "holder_rows", table.pack(np.array(list(holders)))
        for part, starts in enumerate(run_starts):
            yield f"other_ids/{part}", _steps(starts.tolist())
            yield f"other_id_holders/{part}", table.pack(np.array([holders[row] for row in rows[starts]]))

    def _synonyms(self, names: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        in_use = {entry.name for entry in self.entries}
        for ncbi_id, name in names:
            holder = self.holder.get(ncbi_id)
            if not holder or name in in_use or not _LATIN_NAME.fullmatch(name):
                continue
            if holder.id == ncbi_id or holder.rank == "species":
                genus, _, epithet = name.partition(" ")
                is_kept = epithet and holder.rank == "species" and holder.name.endswith(f" {epithet}")
                if is_kept:
                    yield ncbi_id, f"{genus} {table.SAME_EPITHET}"
                elif not epithet or holder.is_studied or genus not in in_use:
                    yield ncbi_id, name  # For the rest, the genus must do.

    def _further_names(self, member: str, names: list[tuple[int, str]]) -> Iterator[tuple[str, bytes]]:
        listed = sorted({(self.rows[self.holder[ncbi_id]], name) for ncbi_id, name in names})
        yield member, _lines(name for _, name in listed)
        yield f"{member}_steps", _steps([row for row, _ in listed])


def _lines(names: Iterable[str]) -> bytes:
    return "\n".join(names).encode()


def _steps(numbers: list[int]) -> bytes:
    return table.pack(np.diff([0, *numbers]))


def write(members: Iterable[tuple[str, bytes]], path: Path) -> None:
    with ZipFile(path, "w") as archive:
        for name, content in members:
            # With no date, so that a rebuild is identical.
            archive.writestr(ZipInfo(name), lzma.compress(content, filters=[_XZ]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("synonyms", type=Path, help="specData.rda")
    synonyms = read_synonyms(parser.parse_args().synonyms)
    write(Builder(map(read_taxa, (_EUKARYOTA, _BACTERIA, _ARCHAEA, _VIRUSES))).members(synonyms), table.FILE)
