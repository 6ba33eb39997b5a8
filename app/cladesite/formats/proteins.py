"""Protein sequences, and protein FASTA files as tables."""

import re
import string
from itertools import islice
from pathlib import Path

from cladesite.errors import DataError, LimitError
from cladesite.formats.fasta import read_fasta
from cladesite.formats.opening import name_of, open_text
from cladesite.formats.tables import Table
from cladesite.formats.tables.cells import is_missing, spelling_key, tidy
from cladesite.formats.tables.limits import check_size

ID, HEADER, SEQUENCE = "id", "header", "sequence"
"""The columns that every FASTA has: the title's first word, its second, and the letters."""
MAX_RESIDUES = 200_000
"""The longest protein known has about 45,000."""
_MOST_KEYS = 200
_LONGEST_TITLE = 100_000
_SHORTEST_DNA = 50
_LETTERS = string.ascii_uppercase.encode()
_KEY = re.compile(r"(?:^|\s)([A-Za-z_]\w*)=")
_STRAY = re.compile("[^A-Z]")


def clean_protein(text: str, place: str) -> str:
    """Capital letters, without white space or a final stop; `place` names the sequence in a message."""
    sequence = "".join(text.split()).upper().rstrip("*.")
    if len(sequence) > MAX_RESIDUES:
        raise LimitError(
            f"{place} has {len(sequence):,} letters; the limit for a protein is {MAX_RESIDUES:,}."
        )
    # Gene finders write a stop inside a pseudogene, or one that is read through, as * or a full stop.
    sequence = sequence.replace("*", "X").replace(".", "X")
    letters = sequence.encode(errors="replace")
    if letters.translate(None, _LETTERS) and (stray := _STRAY.search(sequence)):
        advice = " Remove alignment gaps first." if stray[0] == "-" else ""
        raise DataError(
            f"{place} has {stray[0]!r} at position {stray.end():,}, which is no amino acid.{advice}"
        )
    if _is_dna(letters):
        raise DataError(f"{place} looks like DNA or RNA, not protein. Translate it first.")
    return sequence


def _is_dna(letters: bytes) -> bool:
    return (
        len(letters) >= _SHORTEST_DNA
        and len(letters.translate(None, b"ACGTUN")) < len(letters) / 20
        and all(base in letters for base in b"ACG")
    )


def is_fasta(path: Path) -> bool:
    with open_text(path) as stream:
        lines = (line.lstrip() for line in stream.read(2**16).splitlines())
        return next((line for line in lines if line and line[0] not in "#;"), "").startswith(">")


def read_protein_table(path: Path, most_rows: int | None = None) -> Table:
    """A row for each record, with a further column for each key of the titles' `key=value` words."""
    source = name_of(path)
    rows = []
    keys: dict[str, None] = {}
    letters = 0
    for record in islice(read_fasta(path), most_rows):
        words, *pairs = _KEY.split(tidy(record.description[:_LONGEST_TITLE]))
        sequence = clean_protein(record.letters.decode(errors="replace"), f"{source}: sequence {record.name}")
        values = {key: value.strip() for key, value in zip(pairs[::2], pairs[1::2], strict=True)}
        keys |= dict.fromkeys(values)
        rows.append((record.name, words.partition(" ")[0], sequence, values))
        letters += len(record.name) + len(record.description) + len(sequence)
        check_size(source, bytes=letters, rows=len(rows), cells=len(rows) * (3 + len(keys)))
    ids, headers, sequences, values_by_row = map(list, zip(*rows, strict=True))
    if not any(sequences):
        raise DataError(f"{source} has FASTA titles but no sequence.")
    names = [key for key in keys if spelling_key(key) not in (ID, HEADER, SEQUENCE)][:_MOST_KEYS]
    described = [headers, *([values.get(name, "") for values in values_by_row] for name in names)]
    columns = [
        ids,
        *(["" if is_missing(cell) else cell for cell in column] for column in described),
        sequences,
    ]
    return Table(source, [ID, HEADER, *names, SEQUENCE], columns, list(range(1, len(ids) + 1)))


def other_names(name: str) -> list[str]:
    """The two names in UniProt's `sp|P12345|ABC_YEAST`, or the gene in STRING's `4932.YAL001C`."""
    taxon, _, gene = name.partition(".")
    return (
        [gene] if taxon.isdecimal() and gene[:1].isalpha() else [part for part in name.split("|")[1:] if part]
    )
