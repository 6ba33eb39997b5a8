"""Protein sequences, and protein FASTA files as tables."""

import re
import string
from itertools import islice
from pathlib import Path

from cladesite.errors import DataError
from cladesite.formats.fasta import read_fasta
from cladesite.formats.opening import name_of, open_text
from cladesite.formats.tables import Table
from cladesite.formats.tables.cells import is_missing, spelling_key, tidy
from cladesite.formats.tables.limits import check_size
from cladesite.formats.tables.notes import counted

ID, HEADER, SEQUENCE = "id", "header", "sequence"
"""The columns that every FASTA has: the title's first word, its second, and the letters."""
MAX_RESIDUES = 200_000
"""The longest protein known has about 45,000."""
_MOST_KEYS = 200
_LONGEST_TITLE = 100_000
_LONGEST_READ = 2 * MAX_RESIDUES
_SHORTEST_DNA = 12
_SHORTEST_ORDINARY = 30
_FEWEST_KINDS = 8
_LETTERS = string.ascii_uppercase.encode()
_KEY = re.compile(r"(?:^|\s)([A-Za-z_]\w*)=")
_STRAY = re.compile("[^A-Z]")
_THREE_LETTER_CODES = re.compile(
    "(?:(?:ALA|ARG|ASN|ASP|CYS|GLN|GLU|GLY|HIS|ILE|LEU|LYS|MET|PHE|PRO|SER|THR|TRP|TYR|VAL"
    "|ASX|GLX|XLE|SEC|PYL|XAA|UNK|TER|END|STOP)[-,]?){4,}+"
)
_PLACEHOLDER_WORDS = re.compile("AVAILABLE|SEQUENCE|NOTFOUND|UNKNOWN|OBSOLETE")
"""Each has a letter that is no standard amino acid."""


def clean_protein(text: str) -> tuple[str, str]:
    """Capital letters without white space or a final stop; or nothing, and why the text is no protein."""
    sequence = "".join(text.split()).upper().rstrip("*.")
    # Gene finders write a stop inside a pseudogene, or one that is read through, as * or a full stop.
    sequence = sequence.replace("*", "X").replace(".", "X")
    return ("", fault) if (fault := _fault(sequence)) else (sequence, "")


def _fault(sequence: str) -> str:
    letters = sequence.encode(errors="replace")
    if _is_dna(letters):
        return "looks like DNA or RNA, which must be translated first"
    if len(sequence) > MAX_RESIDUES:
        return f"has more than {MAX_RESIDUES:,} letters, the limit for a protein"
    if _THREE_LETTER_CODES.fullmatch(sequence):
        return "is in three-letter codes, where one letter a residue is needed"
    if letters.translate(None, _LETTERS) and (stray := _STRAY.search(sequence)):
        advice = "; remove alignment gaps first" if stray[0] == "-" else ""
        return f"has {stray[0]!r} at position {stray.end():,}, which is no amino acid{advice}"
    # O is common in words. As pyrrolysine, it occurs once or twice in a few archaeal proteins.
    many_os = letters.count(b"O") > 2 + len(letters) / 25
    is_placeholder = len(letters) < 200 and _PLACEHOLDER_WORDS.search(sequence)
    return "looks like words, not a protein" if many_os or is_placeholder else ""


def _is_dna(letters: bytes) -> bool:
    return (
        len(letters) >= _SHORTEST_DNA
        and len(letters.translate(None, b"ACGTUN")) < len(letters) / 20
        and all(base in letters for base in b"ACG")
    )


def is_ordinary_protein(sequence: str) -> bool:
    """Not a short peptide, a run of a few residues, or rich in rare letters or in those of DNA."""
    known = sequence.encode().translate(None, b"X")
    return (
        len(known) >= _SHORTEST_ORDINARY
        and len(known.translate(None, b"BJOUZ")) > 0.95 * len(known)
        and len(known.translate(None, b"ACGTN")) > 0.2 * len(known)
        and (len(set(known[:40])) >= _FEWEST_KINDS or len(set(known)) >= _FEWEST_KINDS)
    )


def faults_notes(source: str, faults: list[tuple[str, str]], any_sound: bool) -> list[str]:
    """Names the sequences that cannot be used. Unless there is `any_sound` evidence, that is an error."""
    described = [f"{name[:80]} {fault}" for name, fault in faults]
    if faults and not any_sound:
        raise DataError(f"{source}: sequence {described[0]}.")
    return counted(f"{source}: sequences left out", described, 5)


def is_fasta(path: Path) -> bool:
    with open_text(path) as stream:
        lines = (line.lstrip() for line in stream.read(2**16).splitlines())
        return next((line for line in lines if line and line[0] not in "#;"), "").startswith(">")


def read_protein_table(path: Path, most_rows: int | None = None) -> Table:
    """A row for each record, with a further column for each key of the titles' `key=value` words.

    A record that is no protein is left out, and named in the notes.
    """
    source = name_of(path)
    rows: list[tuple[str, str, str, dict[str, str]]] = []
    faults = []
    keys: dict[str, None] = {}
    letters = 0
    for record in islice(read_fasta(path), most_rows):
        sequence, fault = clean_protein(record.letters[:_LONGEST_READ].decode(errors="replace"))
        if len(record.letters) > _LONGEST_READ:  # A genome is not read to its end.
            faults_notes(source, [(record.name, fault)], any_sound=bool(rows))
        if fault:
            faults.append((record.name, fault))
        else:
            words, *pairs = _KEY.split(tidy(record.description[:_LONGEST_TITLE]))
            values = {key: value.strip() for key, value in zip(pairs[::2], pairs[1::2], strict=True)}
            keys |= dict.fromkeys(values)
            rows.append((record.name, words.partition(" ")[0], sequence, values))
        letters += len(record.name) + len(record.description) + len(record.letters)
        check_size(source, bytes=letters, rows=len(rows) + len(faults), cells=len(rows) * (3 + len(keys)))
    any_sound = any(sequence for _, _, sequence, _ in rows)
    notes = faults_notes(source, faults, any_sound)
    if not any_sound:
        raise DataError(f"{source} has FASTA titles but no sequence.")
    ids, headers, sequences, values_by_row = map(list, zip(*rows, strict=True))
    names = [key for key in keys if spelling_key(key) not in (ID, HEADER, SEQUENCE)][:_MOST_KEYS]
    described = [headers, *([values.get(name, "") for values in values_by_row] for name in names)]
    columns = [ids, *(["" if is_missing(c) else c for c in column] for column in described), sequences]
    return Table(source, [ID, HEADER, *names, SEQUENCE], columns, list(range(1, len(ids) + 1)), notes)


def other_names(name: str) -> list[str]:
    """The two names in UniProt's `sp|P12345|ABC_YEAST`, or the gene in STRING's `4932.YAL001C`."""
    taxon, _, gene = name.partition(".")
    return [gene] if taxon.isdecimal() and gene[:1].isalpha() else list(filter(None, name.split("|")[1:]))
