"""VCF, streamed and kept as written to be passed on with more INFO; BCF; and tables of variants."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cladesite.errors import DataError, LimitError, listing
from cladesite.formats import bcf
from cladesite.formats.opening import LINE_LIMIT, as_text, name_of, open_binary, refuse_binary
from cladesite.formats.quoting import quoted
from cladesite.formats.saved_rows import SEPARATORS, split_as_saved
from cladesite.progress import Progress, silent

COLUMNS = ("#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO")
CHROM, POS, ID, REF, ALT, INFO, REST = 0, 1, 2, 3, 4, 7, 8
_SPELLINGS = (
    "chrom|chr|chromosome|contig|scaffold|sequence|seqid|seqnames?",
    "pos|position",
    "id|rsid|variantid",
    "(ref|reference)(allele)?",
    "(alt|alternate|alternative)(allele)?",
    "qual",
    "filter",
    "info",
)
_MOST_TITLE_LINES = 5
_INFO_ESCAPES = str.maketrans({character: f"%{ord(character):02X}" for character in "%,;=| \t\n\r"})

Line = tuple[int, str, str]
"""Its number, its text and its line end."""


class Vcf(NamedTuple):
    meta: list[str]
    """The lines above the header, the file format first, with their line ends."""
    header: str
    rows: Iterator[list[str]]
    """Eight columns, then as one all that comes before the next row: samples, line end and comments."""
    left_out: list[str]


def read_vcf(path: Path, progress: Progress = silent) -> Vcf:
    source, lines = name_of(path), _lines(path, progress)
    meta: list[str] = []
    below_header: list[str] = []
    titles: list[Line] = []
    split: Callable[[str], list[str]] = _split_vcf
    header, left_out = "\t".join(COLUMNS) + "\n", []
    for line in lines:
        _, text, end = line
        if named := None if text.startswith("##") else _named_columns(text):
            separator, names, places = named
            if _is_vcf_header(text, places):
                cells = text.split("\t") if "\t" in text else text.split()
                header = "\t".join([*COLUMNS, *cells[REST:]]) + end
            else:
                split = _table_splitter(separator, names, places, source)
                unused = [quoted(name) for at, name in enumerate(names) if name and at not in places]
                left_out += [f"columns that VCF has no place for: {listing(unused)}"] * bool(unused)
            break
        if text.startswith("#"):
            meta.append(text + end)
        elif text.startswith('"#'):  # A spreadsheet quotes a line that holds a comma.
            meta.append(split_as_saved("\t", text)[0] + end)
        elif _is_row(_split_vcf(text)) or len(titles) == _MOST_TITLE_LINES:
            lines, titles = chain(titles, [line], lines), []
            break
        else:
            titles.append(line)
    else:
        if not titles:
            raise DataError(f"{source} is not VCF: it has no #CHROM line and no rows.")
        raise _bad_row(source, titles[0])
    for line in lines:  # Comments between the header and the first row.
        if line[1][0] != "#":
            lines = chain([line], lines)
            break
        below_header.append(line[1] + line[2])
    left_out += [f"title lines above the header ({len(titles)})"] * bool(titles)
    meta.sort(key=lambda text: not text.startswith("##fileformat="))
    if not (meta and meta[0].startswith("##fileformat=")):
        meta.insert(0, "##fileformat=VCFv4.2\n")
    return Vcf(meta, header + "".join(below_header), _rows(lines, split, source), left_out)


def _lines(path: Path, progress: Progress) -> Iterator[Line]:
    """Those that hold anything. Unlike `read_lines`, it keeps white space, CRLF and stray bytes."""
    with open_binary(path, progress=progress) as stream:
        if stream.peek(4).startswith(bcf.SIGNATURE):
            lines = bcf.bcf_lines(stream, name_of(path))
        else:
            lines = iter(partial(as_text(stream, verbatim=True).readline, LINE_LIMIT), "")
        for number, line in enumerate(lines, 1):
            if number == 1:
                refuse_binary(line, path)
            if len(line) == LINE_LIMIT:
                raise LimitError(f"{name_of(path)}, line {number}: longer than {LINE_LIMIT >> 20} MiB.")
            if line.lstrip(' \t,;"\r\n'):
                yield number, line.rstrip("\r\n"), "\r\n" if line.endswith("\r\n") else "\n"


def _named_columns(text: str) -> tuple[str, list[str], list[int | None]] | None:
    """For a header: its separator, its names, and which of them is each of VCF's columns."""
    for separator in SEPARATORS:
        names = split_as_saved(separator, text)
        bare = [re.sub(r"[\W_]", "", name).lower() for name in names]
        places = [next((at for at, n in enumerate(bare) if re.fullmatch(s, n)), None) for s in _SPELLINGS]
        found = sum(places[column] is not None for column in (CHROM, POS, REF, ALT))
        # A comment in prose may use two of the words.
        if found > (1 if separator == "\t" else 3) and not any(map(str.isdecimal, names[:2])):
            return separator, names, places
    return None


def _is_vcf_header(text: str, places: list[int | None]) -> bool:
    """Otherwise the file is a table, which a spreadsheet may have saved."""
    cells = max(len(text.split()), ALT + 1)
    plain = not re.search('[",;]', text[: len("\t".join(COLUMNS))])
    return plain and (text[0] == "#" or cells > REST) and places[:cells] == list(range(len(COLUMNS)))[:cells]


def _table_splitter(
    separator: str, names: list[str], places: list[int | None], source: str
) -> Callable[[str], list[str]]:
    if missing := [
        COLUMNS[column].lstrip("#") for column in (CHROM, POS, REF, ALT) if places[column] is None
    ]:
        raise DataError(
            f"{source} has no {' or '.join(missing)} column: its header names {listing(map(quoted, names))}."
        )

    def split(text: str) -> list[str]:
        cells = [" ".join(cell.split()) for cell in split_as_saved(separator, text)]
        if separator != "\t" and any(cells[len(names) :]):
            return []  # An unquoted separator has shifted the cells.
        return [cells[at] or "." if at is not None and at < len(cells) else "." for at in places]

    return split


def _split_vcf(text: str) -> list[str]:
    return text.split("\t", REST) if "\t" in text else "\t".join(text.split()).split("\t", REST)


def _is_row(fields: list[str]) -> bool:
    return len(fields) > ALT and fields[POS].isdecimal() and len(fields[POS]) <= 15


def _bad_row(source: str, line: Line) -> DataError:
    return DataError(
        f"{source}, line {line[0]:,}: {quoted(line[1], 40)} is not a VCF row, which starts with CHROM, a "
        "whole-number POS, ID, REF and ALT, separated by tabs. Any other table needs a header that names "
        "CHROM, POS, REF and ALT, and a cell for each name."
    )


def _rows(lines: Iterator[Line], split: Callable[[str], list[str]], source: str) -> Iterator[list[str]]:
    row: list[str] = []
    rest: list[str] = []
    for line in lines:
        _, text, end = line
        if text[0] == "#":
            rest.append(text + end)
            continue
        if row:
            yield [*row, "".join(rest)]
        row = split(text)
        if not _is_row(row):
            raise _bad_row(source, line)
        rest = ["\t", row.pop(), end] if len(row) > REST else [end]
        row += "." * (REST - len(row))
    if row:
        yield [*row, "".join(rest)]


@lru_cache(4096)
def info_text(text: str) -> str:
    """Text that cannot break an INFO field or its `|`-separated entries."""
    return text.translate(_INFO_ESCAPES)
