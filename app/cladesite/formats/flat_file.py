"""GenBank and EMBL flat files, a record at a time.

Biopython splits each record into its parts. Its readers of whole records are not used, as they refuse the
first lines that gene finders and annotation pipelines write.
"""

import re
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cladesite.errors import DataError
from cladesite.formats.quoting import quoted, readable

MOST_TITLE_LINES = 12
"""NCBI's release files have ten before their first record."""
_FIRST_LINE = re.compile(r"(LOCUS|ID) {3,}([^\s;]+)")
_LENGTH = re.compile(r"\s([0-9]{1,12}) (bp|aa)\b", re.IGNORECASE)
_GENBANK_VERSION = re.compile(r"^VERSION +(\S+\.[0-9]+)(?!\S)", re.MULTILINE)
_EMBL_VERSION = re.compile(r"; SV ([0-9]+);")
_EMBL_SUBMITTED_NAME = re.compile(r"^AC \* _?(\S+)", re.MULTILINE)


class Feature(NamedTuple):
    key: str
    location: str
    qualifiers: list[tuple[str, str | None]]
    """Their values keep their quotes."""


class FlatRecord(NamedTuple):
    dialect: str
    name: str
    """As the FASTA and GFF3 from the same database have it: with the version, if there is one."""
    length: int | None
    features: list[Feature]
    letters: str


class _Lines:
    """What Biopython reads from."""

    def __init__(self, lines: Iterable[str], first_number: int) -> None:
        self._lines, self.number, self.ended = iter(lines), first_number - 1, False

    def readline(self) -> str:
        for line in self._lines:
            self.number += 1
            if not line.isspace():
                return line
        self.ended = True
        return ""


def starts_record(line: str) -> bool:
    return bool(_FIRST_LINE.match(line) and _LENGTH.search(line)) or line.startswith("ID   XXX;")


def read_records(
    lines: Iterable[str], first_number: int, source: str, features: bool
) -> Iterator[FlatRecord]:
    """`lines` start at the first record."""
    from Bio import BiopythonParserWarning

    # They are about line wrapping and indents, which it then reads rightly.
    warnings.filterwarnings("ignore", category=BiopythonParserWarning)
    feed = _Lines(lines, first_number)
    while line := feed.readline():
        if not (start := _FIRST_LINE.match(line)):
            raise DataError(f"{source}, line {feed.number:,}: {quoted(line.strip())} starts no record.")
        place, fault = f"record {readable(start[2])}", None
        try:
            record = _read_record(start, feed, features)
        except (ValueError, AssertionError, IndexError) as error:
            fault = quoted(str(error) or "a feature is malformed", 80)
        if feed.ended:
            raise DataError(f"{source} is cut short: {place} does not end with '//'.")
        if fault:
            raise DataError(f"{source}, line {feed.number:,}: {place} cannot be read: {fault}.")
        if record.letters and record.length not in (None, len(record.letters)):
            raise DataError(
                f"{source}: {place} states {record.length:,} bases and has {len(record.letters):,}."
            )
        yield record


def _read_record(start: re.Match[str], feed: _Lines, with_features: bool) -> FlatRecord:
    from Bio.GenBank.Scanner import EmblScanner, GenBankScanner

    is_genbank = start[1] == "LOCUS"
    scanner = GenBankScanner() if is_genbank else EmblScanner()
    scanner.set_handle(feed)
    scanner.line = scanner.RECORD_START
    header = "\n".join(scanner.parse_header())
    features = [Feature(*feature) for feature in scanner.parse_features(skip=not with_features)]
    _, letters = scanner.parse_footer()
    name = start[2]
    if found := (_GENBANK_VERSION if is_genbank else _EMBL_SUBMITTED_NAME).search(header):
        name = found[1]
    elif version := _EMBL_VERSION.search(start.string):
        name = f"{name}.{version[1]}"
    length = int(stated[1]) if (stated := _LENGTH.search(start.string)) else None
    return FlatRecord("GenBank" if is_genbank else "EMBL", name, length, features, letters)
