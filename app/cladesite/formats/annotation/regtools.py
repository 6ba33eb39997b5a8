"""The table of `regtools junctions annotate`. It is like BED, but its end is the next exon's first base."""

import re

from cladesite.formats.annotation.records import (
    Annotation,
    Junction,
    RowError,
    parse_reads,
    parse_span,
    parse_strand,
)

_MOTIF = re.compile(r"[A-Za-z]{2}-[A-Za-z]{2}")


class RegtoolsReader:
    def __init__(self) -> None:
        self._annotation = Annotation("regtools' annotated junctions")

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        """By its motif, and the counts of what it skips."""
        return len(fields) >= 11 and bool(_MOTIF.fullmatch(fields[6])) and "".join(fields[7:10]).isdigit()

    def add(self, fields: list[str]) -> None:
        if len(fields) < 11:
            raise RowError(
                f"a row of regtools' junctions has at least 11 columns, and this has {len(fields)}"
            )
        last_exon_base, next_exon_base = parse_span(fields[1], fields[2], 0)
        intron = last_exon_base, max(next_exon_base - 1, last_exon_base)
        junction = Junction(fields[0], parse_strand(fields[5]), *intron, parse_reads(fields[4]))
        self._annotation.junctions.append(junction)

    def finish(self) -> Annotation:
        return self._annotation
