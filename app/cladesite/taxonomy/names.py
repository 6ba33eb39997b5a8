"""From a name as a user gives it to a taxon."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from cladesite.errors import DataError, listing
from cladesite.taxonomy.everyday import EVERYDAY_NAMES
from cladesite.taxonomy.near import misspelt_species, near_taxa
from cladesite.taxonomy.spelling import key_of
from cladesite.taxonomy.table import table
from cladesite.taxonomy.taxon import Taxon

_LONGEST_NAME = 300
_ID = re.compile(r"(?:ncbi)?[ :]?(?:taxon|taxid|txid)?[ :=]*(\d{1,9})")
_ABBREVIATED = re.compile(r"^([a-z])[. ]+")
_WORDS_OF_DOMAINS = {
    "viruses": re.compile(
        r"vir(us|uses|oid|idae|inae|ales)\b|\b(bacterio|pro)?phage\b|^(sars|mers|hiv|covid)\b"
    ),
    "bacteria": re.compile(r"(^| [a-z]*)(bacterium|phytoplasma)\b"),
    "archaea": re.compile(r"archae(on|ote)\b"),
}
"""Such names often start with their host's."""
_UNPLACED = re.compile(r"^(unclassified|uncultured|unidentified) ")
_NO_EPITHET = re.compile(r"(spp?|cf|aff|nr)\b|$")
_CLEARLY_LARGER = 10
"""Of homonyms, one with this many times the species of the next is the one meant."""


@dataclass(frozen=True)
class Identity:
    given: str
    taxon: Taxon
    is_guess: bool = False
    """Only the first word is known, and may be a genus by chance, as `Beta` is in `Beta_nova`."""
    is_member: bool = False
    """The name is of something within the taxon, such as a strain."""

    @property
    def meaning(self) -> str:
        """What the name was taken to be, such as 'Zea mays (Poaceae, Viridiplantae)'."""
        taxon = self.taxon
        above = [clade.name for clade in taxon.path[:-1] if clade.rank == "family"][-1:]
        kingdom = taxon.kingdom if taxon.kingdom in taxon.lineage else taxon.lineage[1 % len(taxon.path)]
        above.append((kingdom if taxon.is_eukaryote else None) or taxon.lineage[0])
        where = listing(name for name in above if name != taxon.name)
        name = f"{taxon.name} ({where})" if where else taxon.name
        if self.is_guess:
            return f"a species of {name} that NCBI does not list"
        return f"a member of {name}" if self.is_member and taxon.rank != "species" else name

    @property
    def objection(self) -> str | None:
        """The sentence that names a bacterium, archaeon or virus as such. None for a eukaryote."""
        if self.taxon.is_eukaryote:
            return None
        kind = "an archaeon" if self.taxon.domain == "archaeon" else f"a {self.taxon.domain}"
        which = f": it is taken to be {self.meaning}" if self.taxon.parent else ""
        return f"{self.given} is {kind}, not a eukaryote{which}."


class UnknownName(DataError):
    def __init__(self, given: str, near: list[str], advice: str = "") -> None:
        self.near, self.advice = near, advice
        offer = f" Near names: {listing(near)}." if near else ""
        super().__init__(f"NCBI's taxonomy has no organism named {given!r}.{offer}{advice}")


def identify(name: str) -> Identity:
    """A scientific name, synonym, strain, common name or id. Refuses what is misspelt or unclear."""
    name = name[:_LONGEST_NAME]
    key = key_of(name)
    identity = _look_up(name)
    if identity is None:
        raise UnknownName(name, near_taxa(key))
    if identity.is_guess and (meant := misspelt_species(key)):
        advice = f" For a species that NCBI does not list, give its genus, {identity.taxon.name}."
        raise UnknownName(name, meant, advice)
    return identity


def identify_label(name: str) -> Identity | None:
    """For a name that may mean nothing, as a file's or a tip's. Never refuses, and a number is no id."""
    with suppress(DataError):
        return None if name.isdigit() else _look_up(name[:_LONGEST_NAME])
    return None


@lru_cache(2**12)
def _look_up(name: str) -> Identity | None:
    key = key_of(name)
    if ncbi_id := _ID.fullmatch(key):
        taxon, is_own = table().by_id(int(ncbi_id[1])) or (None, False)
        return Identity(name, taxon, is_member=not is_own) if taxon else None
    if found := _scientific(key) or _common(key) or table().synonyms(key):
        return Identity(name, _one_of(name, found))
    for domain, words in _WORDS_OF_DOMAINS.items():
        if words.search(key):
            return Identity(name, table().clades(domain)[0], is_member=True)
    return _by_first_words(name, _UNPLACED.sub("", key))


def _scientific(key: str) -> list[Taxon]:
    first, _, rest = key.partition(" ")
    return table().clades(key) or (table().species(first, rest) if rest else [])


def _common(key: str) -> list[Taxon]:
    if key in EVERYDAY_NAMES:
        return _scientific(EVERYDAY_NAMES[key].lower())
    spellings = (_ABBREVIATED.sub(r"\1. ", key), f"{key}s", key.removesuffix("s"))
    return next(filter(None, map(table().common, spellings)), [])


def _by_first_words(name: str, key: str) -> Identity | None:
    """A species followed by a strain, an author or an assembly, or else a genus followed by anything."""
    genus, _, rest = key.replace(".", " ", 1).partition(" ")
    rest = rest.strip()
    for epithet in dict.fromkeys(re.split(pattern, rest)[0] for pattern in ("[^a-z-]", "[^a-z]")):
        binomial = f"{genus} {epithet}"
        if epithet and (found := _scientific(binomial) or table().synonyms(binomial)):
            return Identity(name, _one_of(name, found), is_member=True)
    if found := table().clades(genus) or table().synonyms(genus):
        taxon = _one_of(name, found)
        is_guess = taxon.is_eukaryote and not _NO_EPITHET.match(rest)
        return Identity(name, taxon, is_guess, is_member=True)
    return None


def _one_of(name: str, found: list[Taxon]) -> Taxon:
    """A genus stands for its subgenus of the same name."""
    distinct = list({taxon.row: taxon for taxon in found}.values())
    outer = [taxon for taxon in distinct if sum(map(taxon.is_within, distinct)) == 1]
    first, *others = sorted(outer, key=table().species_count, reverse=True)
    if not others or table().species_count(first) >= _CLEARLY_LARGER * max(
        table().species_count(others[0]), 1
    ):
        return first
    shared = first.shared_with(others[-1])
    if shared and all(taxon.is_within(shared) for taxon in others) and shared.is_within_a_family:
        return shared
    meanings = (f"{table().ncbi_id(taxon)} for {Identity(name, taxon).meaning}" for taxon in outer)
    raise DataError(
        f"{name!r} names more than one taxon. Give a species, or NCBI's id: {'; '.join(meanings)}."
    )
