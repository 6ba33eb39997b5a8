"""FASTA, streamed: one record is in memory at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from cladesite.errors import DataError, LimitError
from cladesite.formats.opening import LINE_LIMIT, name_of, open_text, refuse_binary
from cladesite.formats.quoting import quoted, readable
from cladesite.progress import Progress, silent

RECORD_LIMIT = 4 * 2**30
"""Letters in one record: about the longest chromosome arm that assemblies hold."""
_CHUNK = 2**20
WHITE_SPACE = b" \t\n\r\v\f"
_TITLE = re.compile(r">[ \t]*(\S*)(.*)")
"""Matches in mid-line too, where `cat` has joined a file that lacked its last line end."""
_BASES = b"ACGTUNXacgtunx"
_AMBIGUITY_CODES = b"RYSWKMBDHVryswkmbdhv"
_NOT_DNA = re.compile(b"[^%s]" % (_BASES + _AMBIGUITY_CODES))


class FastaRecord(NamedTuple):
    name: str
    """The first word of the title."""
    description: str
    letters: bytearray
    """As written, without white space."""


def read_fasta(path: Path, progress: Progress = silent) -> Iterator[FastaRecord]:
    """The records of a FASTA file, or of the FASTA section of a GFF3 file."""
    with open_text(path, progress) as stream:
        yield from _parse(stream, _first_title(stream, path), name_of(path))


def _parse(stream: IO[str], first_title: str, source: str) -> Iterator[FastaRecord]:
    name, description, letters = "", "", bytearray()
    chunk = first_title + "\n"
    while chunk:
        if chunk.rfind(">") > chunk.rfind("\n"):
            chunk += stream.readline(LINE_LIMIT)
        parts = _TITLE.split(chunk) if ">" in chunk else [chunk]
        letters += parts[0].encode().translate(None, WHITE_SPACE)
        if len(letters) > RECORD_LIMIT:
            raise LimitError(f"{source}: sequence {readable(name)} has over {RECORD_LIMIT:,} letters.")
        for next_name, rest, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            if not next_name:
                place = f"after {readable(name)}" if name else "at the start"
                raise DataError(f"{source}: the FASTA record {place} has no name after its '>'.")
            if name:
                yield FastaRecord(name, description, letters)
            name, description = next_name, rest.strip()
            letters = bytearray(body.encode().translate(None, WHITE_SPACE))
        chunk = stream.read(_CHUNK)
    yield FastaRecord(name, description, letters)


def _first_title(stream: IO[str], path: Path) -> str:
    """Reads past blank lines, comments and GFF rows."""
    source, cause = name_of(path), "is empty"
    for number, line in enumerate(iter(lambda: stream.readline(LINE_LIMIT), ""), 1):
        refuse_binary(line, path)
        text = line.strip()
        if text.startswith(">"):
            return text
        if text.count("\t") >= 7:
            cause = "is an annotation with no FASTA section"
        elif text and text[0] not in "#;":
            seen = "a FASTQ title" if text[0] == "@" else quoted(text)
            raise DataError(f"{source} is not FASTA: line {number} is {seen}, not a '>' title.")
    raise DataError(f"{source} holds no FASTA record: it {cause}.")


def check_dna(letters: bytes | bytearray, place: str) -> None:
    """Refuse protein and stray characters; `place` names the sequence in the message."""
    unusual = letters.translate(None, _BASES)
    if not unusual:
        return
    stray = unusual.translate(None, _AMBIGUITY_CODES)
    amino_acids = len(unusual) - len(stray) + sum(map(stray.upper().count, b"EFILPQ"))
    if amino_acids > max(4, len(letters) // 4):
        raise DataError(f"{place} looks like protein, not DNA: it starts {_shown(letters[:20])}.")
    if stray and (found := _NOT_DNA.search(letters)):
        at = found.start()
        advice = " Remove alignment gaps first." if found[0] in b"-." else ""
        character = _shown(letters[at : at + 4], 1)
        raise DataError(f"{place} has {character} at position {at + 1:,}, which is no DNA letter.{advice}")


def _shown(letters: bytes | bytearray, most: int = 20) -> str:
    return quoted(letters.decode(errors="replace"), most)


def read_dna(path: Path, progress: Progress = silent) -> Iterator[FastaRecord]:
    """The records of a FASTA file, checked to be DNA and to have distinct names."""
    source = name_of(path)
    names: set[str] = set()
    bases = 0
    for record in read_fasta(path, progress):
        if record.name in names:
            raise DataError(
                f"{source}: two sequences are named {readable(record.name)}. "
                "A name is the first word of the title."
            )
        names.add(record.name)
        check_dna(record.letters, f"{source}: sequence {readable(record.name)}")
        bases += len(record.letters)
        yield record
    if not bases:
        raise DataError(f"{source} has FASTA titles but no sequence.")
