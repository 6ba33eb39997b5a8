"""A taxon, and what follows from its lineage."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Rank = Literal["clade", "family", "genus", "species"]
"""Every other rank above species is a clade."""

EUKARYOTA = "Eukaryota"
DOMAINS = {EUKARYOTA: "eukaryote", "Bacteria": "bacterium", "Archaea": "archaeon", "Viruses": "virus"}
_KINGDOMS = ("Metazoa", "Viridiplantae", "Fungi")
_ABOVE_KINGDOMS = (EUKARYOTA, "Opisthokonta")

_WITH_PLASTIDS = frozenset(
    {
        *("Viridiplantae", "Rhodophyta", "Rhodelphea", "Glaucocystophyceae", "Paulinella"),
        *("Cryptophyceae", "Haptophyta", "Ochrophyta", "Chlorarachniophyceae", "Euglenida"),
        *("Apicomplexa", "Colpodellida", "Dinophyceae", "Perkinsozoa"),
    }
)
_LOST_PLASTIDS = "Cryptosporidiidae"
_PARTLY_WITH_PLASTIDS = frozenset(
    {
        EUKARYOTA,
        "Sar",
        "Alveolata",
        "Stramenopiles",
        "Rhizaria",
        "Cercozoa",
        "Haptista",
        "Discoba",
        "Euglenozoa",
    }
)


@dataclass(frozen=True)
class Taxon:
    name: str
    rank: Rank
    parent: "Taxon | None"
    """None for a domain."""
    row: int
    """Its place in the table, which tells homonyms apart."""

    @cached_property
    def path(self) -> tuple["Taxon", ...]:
        """From its domain down to itself."""
        return (*self.parent.path, self) if self.parent else (self,)

    @property
    def lineage(self) -> tuple[str, ...]:
        return tuple(taxon.name for taxon in self.path)

    @property
    def domain(self) -> str:
        """One of eukaryote, bacterium, archaeon and virus."""
        return DOMAINS[self.path[0].name]

    @property
    def is_eukaryote(self) -> bool:
        return self.path[0].name == EUKARYOTA

    @property
    def kingdom(self) -> str | None:
        """As in DeepLoc 2: Metazoa, Viridiplantae, Fungi or Other. None above or outside these."""
        if not self.is_eukaryote or self.name in _ABOVE_KINGDOMS:
            return None
        return next((name for name in _KINGDOMS if name in self.lineage), "Other")

    @property
    def may_have_plastids(self) -> bool:
        """Relics such as the apicoplast count. So does a taxon of which only some members have them."""
        if self.kingdom in ("Metazoa", "Fungi") or not self.is_eukaryote or _LOST_PLASTIDS in self.lineage:
            return False
        return self.name in _PARTLY_WITH_PLASTIDS or not _WITH_PLASTIDS.isdisjoint(self.lineage)

    @property
    def is_within_a_family(self) -> bool:
        return any(taxon.rank != "clade" for taxon in self.path)

    def is_within(self, other: "Taxon") -> bool:
        return any(taxon.row == other.row for taxon in self.path)

    def shared_with(self, other: "Taxon") -> "Taxon | None":
        """The deepest taxon that holds both."""
        shared = [mine for mine, its in zip(self.path, other.path, strict=False) if mine.row == its.row]
        return shared[-1] if shared else None
