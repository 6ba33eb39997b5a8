"""VCF, streamed, and kept as written so that it can be passed on with more INFO."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cladesite.errors import DataError
from cladesite.formats.opening import name_of, read_lines
from cladesite.progress import Progress, silent

COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO")
CHROM, POS, ID, REF, ALT, INFO = 0, 1, 2, 3, 4, 7
_INFO_ESCAPES = str.maketrans({character: f"%{ord(character):02X}" for character in "%,;=| \t\n\r"})


class Vcf(NamedTuple):
    meta: list[str]
    """The `##` lines, the file format first."""
    header: str
    rows: Iterator[list[str]]
    """Eight columns, then the samples' columns as one."""


def read_vcf(path: Path, progress: Progress = silent) -> Vcf:
    source = name_of(path)
    lines = read_lines(path, progress)
    meta, header, first_row = [], "", []
    for number, line in lines:
        if line.startswith("##"):
            meta.append(line)
        elif line.lstrip("#").upper().startswith("CHROM"):
            names = line.split("\t") if "\t" in line else line.split()
            header = "\t".join([*COLUMNS, *names[len(COLUMNS) :]])
        elif line.startswith("BCF"):
            raise DataError(f"{source} is BCF. Convert it to VCF, with `bcftools view`.")
        elif not line.startswith("#"):
            first_row.append((number, line))
            break
    if not (header or first_row):
        raise DataError(f"{source} is not VCF: it has no #CHROM line and no rows.")
    if not (meta and meta[0].startswith("##fileformat=")):
        meta.insert(0, "##fileformat=VCFv4.2")
    return Vcf(meta, header or "\t".join(COLUMNS), _rows(chain(first_row, lines), source))


def _rows(lines: Iterator[tuple[int, str]], source: str) -> Iterator[list[str]]:
    for number, line in lines:
        if line[0] == "#":
            continue
        fields = line.split("\t", len(COLUMNS)) if "\t" in line else line.split()
        if len(fields) <= ALT or not fields[POS].isdecimal() or len(fields[POS]) > 15:
            raise DataError(
                f"{source}, line {number:,}: {line[:40]!r} is not a VCF row, which starts with CHROM, "
                "a whole-number POS, ID, REF and ALT, separated by tabs."
            )
        if len(fields) < len(COLUMNS):
            fields += ["."] * (len(COLUMNS) - len(fields))
        yield fields


@lru_cache(4096)
def info_text(text: str) -> str:
    """Text that cannot break an INFO field or its `|`-separated entries."""
    return text.translate(_INFO_ESCAPES)
