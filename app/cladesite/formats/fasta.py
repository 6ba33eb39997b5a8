"""FASTA, and DNA in any format, streamed: one record is in memory at a time."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from cladesite.errors import DataError, LimitError
from cladesite.formats import flat_file, two_bit
from cladesite.formats.opening import LINE_LIMIT, as_text, name_of, open_binary, open_text, refuse_binary
from cladesite.formats.quoting import quoted, readable
from cladesite.progress import Progress, silent

RECORD_LIMIT = 4 * 2**30
"""Letters in one record: about the longest chromosome arm that assemblies hold."""
_CHUNK = 2**20
WHITE_SPACE = b" \t\n\r\v\f"
_TITLE = re.compile(r">[ \t]*(\S*)(.*)")
"""Matches in mid-line too, where `cat` has joined a file that lacked its last line end."""
_OTHER_FORMATS = " Nor is it GenBank, EMBL or 2bit."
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
    """The records of a FASTA or flat file, or of the FASTA section of a GFF3 file."""
    with open_text(path, progress) as stream:
        yield from _text_records(stream, path)


def _any_records(path: Path, progress: Progress) -> Iterator[FastaRecord]:
    is_text = False
    # A 2bit file is copied before it is read, so only a text's bytes tell how far reading has got.
    with open_binary(path, progress=lambda *report: progress(*report) if is_text else None) as stream:
        if stream.peek(4).startswith(two_bit.SIGNATURES):
            for name, letters in two_bit.read_two_bit(stream, name_of(path), progress):
                yield FastaRecord(name, "", letters)
        else:
            is_text = True
            progress(0, f"Reading {name_of(path)}")
            yield from _text_records(as_text(stream), path)


def _text_records(stream: IO[str], path: Path) -> Iterator[FastaRecord]:
    source, lines = name_of(path), iter(partial(stream.readline, LINE_LIMIT), "")
    number, first = _first_title(lines, path)
    if first.startswith(">"):
        yield from _parse(stream, first, source)
        return
    for record in flat_file.read_records(chain([first], lines), number, source, features=False):
        if not record.letters:
            raise DataError(
                f"{source}: record {readable(record.name)} has no sequence. Download it with its sequence, "
                "as NCBI's 'GenBank (full)' has it, or give a FASTA."
            )
        # Flat files are all in lower case, which is therefore no repeat mask.
        yield FastaRecord(record.name, "", bytearray(record.letters.encode().upper()))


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


def _first_title(lines: Iterator[str], path: Path) -> tuple[int, str]:
    """Or a flat file's first line, with its number. Reads past blank lines, comments and GFF rows."""
    source, cause = name_of(path), "is empty"
    for number, line in enumerate(lines, 1):
        refuse_binary(line, path)
        text = line.strip()
        if text.startswith(">"):
            return number, text
        if text.count("\t") >= 7:
            cause = "is an annotation with no FASTA section"
        elif text and text[0] not in "#;":
            for later, other in enumerate(chain([line], islice(lines, flat_file.MOST_TITLE_LINES)), number):
                if flat_file.starts_record(other):
                    return later, other
            seen = "a FASTQ title" if text[0] == "@" else quoted(text)
            raise DataError(
                f"{source} is not FASTA: line {number} is {seen}, not a '>' title.{_OTHER_FORMATS}"
            )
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
    """The records of a FASTA, GenBank, EMBL or 2bit file, checked to be DNA and to have distinct names."""
    source = name_of(path)
    names: set[str] = set()
    bases = 0
    for record in _any_records(path, progress):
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
