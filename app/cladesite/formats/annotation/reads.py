"""Junctions counted from aligned reads, short or long: SAM, BAM and CRAM."""

import os
import re
from collections import Counter
from functools import lru_cache
from pathlib import Path

from cladesite.errors import DataError
from cladesite.formats.annotation.records import Annotation, Junction, RowError, Span, parse_number
from cladesite.formats.opening import name_of
from cladesite.formats.quoting import quoted
from cladesite.progress import Progress

SHORTEST_ANCHOR = 8
"""With fewer aligned bases on one side of an intron, a read fits many other places as well."""
_UNUSABLE_FLAGS = {
    0x4: "unmapped reads",
    0x100: "secondary alignments",
    0x200: "reads that failed quality checks",
    0x400: "reads marked as duplicates",
}
_UNUSABLE = sum(_UNUSABLE_FLAGS)
_CIGAR = re.compile(r"\*|([0-9]{1,10}[MIDNSHP=X])+")
_INTRON, _ALIGNED, _DELETED = (re.compile(f"([0-9]+)[{letters}]") for letters in ("N", "M=X", "D"))
_CRAM_FIELDS = b"required_fields=0x2e"
"""FLAG, RNAME, POS and CIGAR. Without the reads' bases, htslib neither needs nor looks for a reference."""
_READS_PER_REPORT = 2**14


@lru_cache(maxsize=2**14)
def _introns(cigar: str) -> tuple[list[Span], int]:
    """The well-anchored introns, counted from the read's start on the genome, and how many others."""
    parts = _INTRON.split(cigar)
    aligned = [sum(map(int, _ALIGNED.findall(exon))) for exon in parts[::2]]
    position, before, total, introns = 0, 0, sum(aligned), []
    for exon, bases, length in zip(parts[::2], aligned, map(int, parts[1::2]), strict=False):
        position += bases + sum(map(int, _DELETED.findall(exon)))
        before += bases
        if min(before, total - before) >= SHORTEST_ANCHOR:
            introns.append((position, position + length))
        position += length
    return introns, len(aligned) - 1 - len(introns)


class _JunctionCounter:
    def __init__(self) -> None:
        self._reads: Counter[tuple[str, int, int]] = Counter()
        self._unusable: Counter[int] = Counter()
        self._unspliced = self._short_anchors = 0

    def add(self, flag: int, contig: str, position: int, cigar: str) -> None:
        if flag & _UNUSABLE:
            self._unusable[flag] += 1
        elif "N" not in cigar:
            self._unspliced += 1
        else:
            introns, short_anchors = _introns(cigar)
            self._short_anchors += short_anchors
            for start, stop in introns:
                self._reads[contig, position + start, position + stop] += 1

    def annotation(self, dialect: str) -> Annotation:
        """Strands are left to the splice motifs, since most libraries and aligners only guess them."""
        junctions = [Junction(name, ".", start, stop, n) for (name, start, stop), n in self._reads.items()]
        left_out: Counter[str] = Counter()
        for flag, count in self._unusable.items():
            left_out[next(what for bit, what in _UNUSABLE_FLAGS.items() if flag & bit)] += count
        left_out["reads that cross no intron"] = self._unspliced
        short = f"crossings of an intron with under {SHORTEST_ANCHOR} aligned bases on one side"
        left_out[short] = self._short_anchors
        return Annotation(dialect, junctions=junctions, left_out=+left_out, from_reads=True)


class SamReader:
    """SAM is read as any other text, so it may lack its header, be compressed or come down a pipe."""

    def __init__(self) -> None:
        self._counter = _JunctionCounter()

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return len(fields) >= 11 and (fields[1] + fields[3]).isdigit() and bool(_CIGAR.fullmatch(fields[5]))

    def add(self, fields: list[str]) -> None:
        if len(fields) < 11:
            raise RowError(f"a SAM row has at least 11 columns, and this has {len(fields)}")
        if not _CIGAR.fullmatch(fields[5]):
            raise RowError(f"{quoted(fields[5])} is not a CIGAR string")
        self._counter.add(parse_number(fields[1]), fields[2], parse_number(fields[3]) - 1, fields[5])

    def finish(self) -> Annotation:
        return self._counter.annotation("SAM")


def read_packed_reads(path: Path, dialect: str, progress: Progress) -> Annotation:
    """A BAM or CRAM file, in any order and with no index."""
    import pysam

    source, size, counter = name_of(path), path.stat().st_size, _JunctionCounter()
    options = [_CRAM_FIELDS] if dialect == "CRAM" else []
    verbosity = pysam.set_verbosity(0)
    try:
        # Given an open file, htslib cannot take its name for a URL.
        with (
            path.open("rb") as file,
            pysam.AlignmentFile(file, check_sq=False, format_options=options) as reads,  # type: ignore[arg-type]
        ):
            contigs = [*reads.references, "*"]
            for number, read in enumerate(reads.fetch(until_eof=True)):
                cigar = read.cigarstring or ""
                counter.add(read.flag, contigs[read.reference_id], read.reference_start, cigar)
                if not number % _READS_PER_REPORT:
                    progress(os.lseek(file.fileno(), 0, os.SEEK_CUR) / size, f"Reading {source}")
    except (OSError, ValueError) as error:
        raise DataError(f"{source} is a damaged or cut-short {dialect} file: {error}.") from error
    finally:
        pysam.set_verbosity(verbosity)
    return counter.annotation(dialect)
