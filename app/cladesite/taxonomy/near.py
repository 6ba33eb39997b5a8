"""Real names that are close to a misspelt one."""

from difflib import SequenceMatcher, get_close_matches

from cladesite.taxonomy.everyday import EVERYDAY_NAMES
from cladesite.taxonomy.spelling import one_slip_from
from cladesite.taxonomy.table import table

_OFFERED = 5
_CLOSE = 0.8
_SAME_BUT_FOR_SLIPS = 0.88
"""Two slips in a long epithet. Short ones, such as nova and nana, must differ by one."""
_LONGEST_WORD = 40


def misspelt_species(key: str) -> list[str]:
    """Species that a binomial misses by so little that it is unlikely to be a new one."""
    genus, epithet = _first_words(key)
    slips = one_slip_from(epithet)
    meant = [
        name
        for its, name in _species_of(genus).items()
        if its in slips or SequenceMatcher(None, its, epithet).ratio() >= _SAME_BUT_FOR_SLIPS
    ]
    for other in sorted(one_slip_from(genus).intersection(table().names("clade_names").keys)):
        meant += [taxon.name for taxon in table().species(other, epithet)]
    return meant[:_OFFERED] if epithet.isalpha() else []


def near_taxa(key: str) -> list[str]:
    genus, epithet = _first_words(key)
    clades = _close(genus, table().names("clade_names").keys)
    species = {f"{clade} {its}": name for clade in clades for its, name in _species_of(clade).items()}
    if epithet and (near := get_close_matches(f"{genus} {epithet}", species, _OFFERED, _CLOSE)):
        return [species[name] for name in near]
    common = _close(key[:_LONGEST_WORD], [*table().names("common_names").keys, *EVERYDAY_NAMES])
    near = list(dict.fromkeys([*common, *clades]))
    slips = one_slip_from(key[:_LONGEST_WORD])
    ranked = [name for name in near if name in slips][:_OFFERED] or get_close_matches(
        key, near, _OFFERED, _CLOSE
    )
    return [table().clades(name)[0].name if name in clades else name for name in ranked]


def _first_words(key: str) -> tuple[str, str]:
    genus, epithet, *_ = *key.replace(".", " ").split(), "", ""
    return genus[:_LONGEST_WORD], epithet[:_LONGEST_WORD]


def _species_of(genus: str) -> dict[str, str]:
    """Each epithet, with the whole name."""
    found = ((taxon, epithet) for taxon in table().genera(genus) for _, epithet in table().epithets(taxon))
    return {epithet: f"{taxon.name} {epithet}" for taxon, epithet in found if " " not in epithet}


def _close(word: str, known: list[str]) -> list[str]:
    """Only names that keep the word's start or end are compared, as comparing all takes seconds."""
    start, end = word[:2], word[-3:]
    alike = {name for name in known if name.startswith(start) or name.endswith(end)}
    return get_close_matches(
        word, alike | one_slip_from(word).intersection(known), 4 * _OFFERED, _CLOSE - 0.05
    )
