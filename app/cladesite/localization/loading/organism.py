"""Each record's organism: the one that the user names, or else the one that the record itself names."""

from functools import cache

from cladesite.errors import LimitError
from cladesite.formats.tables.cells import spelling_key
from cladesite.formats.tables.notes import counted
from cladesite.localization.organisms import ANY_EUKARYOTE, Organism
from cladesite.localization.records import Record

_ID_COLUMNS = "ox", "taxid", "organism id"
_NAME_COLUMNS = "os", "organism", "species", "kingdom"
"""OX and OS are the keys in UniProt's FASTA titles."""
_MOST_LOOKED_UP = 20_000


def assign_organisms(records: list[Record], name: str | None) -> list[str]:
    """Sets each record's organism, and returns notes on what was understood."""
    if name:
        from cladesite.taxonomy import identify

        identity = identify(name)
        organism = Organism.of(identity)
        for record in records:
            record.organism = organism
        lacking = "" if organism.may_have_plastids else ", which has no plastids"
        return [f"{name} was taken to be {identity.meaning}{lacking}."]
    present = {spelling_key(column): column for record in records for column in record.attributes}
    columns = [
        (present[key], each in _ID_COLUMNS)
        for each in _ID_COLUMNS + _NAME_COLUMNS
        if (key := spelling_key(each)) in present
    ]

    @cache
    def named(column: str, is_id: bool, cell: str) -> Organism | None:
        from cladesite.taxonomy import identify_label

        if named.cache_info().currsize > _MOST_LOOKED_UP:
            raise LimitError(
                f"The column {column} names over {_MOST_LOOKED_UP:,} organisms, which is the limit."
            )
        identity = identify_label(f"taxid:{cell}" if is_id else cell)
        return Organism.of(identity, column) if identity else None

    for record in records:
        found = (
            named(*column, cell) for column in columns for cell in record.attributes.get(column[0], ())[:1]
        )
        record.organism = next(filter(None, found), ANY_EUKARYOTE)
    placed = sum(record.organism != ANY_EUKARYOTE for record in records)
    return counted("Records whose organism was read from their own title or columns", placed)
