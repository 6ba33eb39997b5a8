"""Tables of introns that count from 1: STAR's SJ.out.tab, and our own from `scan` and `check`."""

import re

from cladesite.formats.annotation.records import (
    Annotation,
    Junction,
    RowError,
    parse_number,
    parse_reads,
    parse_span,
)

_STRANDS = {"0": ".", "1": "+", "2": "-"}
_MOTIF = re.compile("[ACGTN]{2}-[ACGTN]{2}", re.IGNORECASE)
_PROBABILITY = re.compile(r"[01](\.[0-9]+)?")


class StarReader:
    def __init__(self) -> None:
        self._annotation = Annotation(
            "STAR junctions", why_unsure="new junctions with no uniquely mapped read"
        )

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return 7 <= len(fields) <= 9 and fields[3] in _STRANDS and all(map(str.isdigit, fields[1:]))

    def add(self, fields: list[str]) -> None:
        if not self.recognises(fields):
            raise RowError("an SJ.out.tab row is a contig and 8 whole numbers, with strand 0, 1 or 2")
        span = parse_span(fields[1], fields[2], 1)
        annotated, unique_reads = parse_number(fields[5]), parse_number(fields[6])
        rows = self._annotation.junctions if annotated or unique_reads else self._annotation.unsure
        rows.append(Junction(fields[0], _STRANDS[fields[3]], *span, unique_reads))

    def finish(self) -> Annotation:
        return self._annotation


class PredictedIntronReader:
    def __init__(self) -> None:
        self._annotation = Annotation("predicted introns", why_unsure="introns with a probability under 0.5")

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return len(fields) == 5 and fields[3] in ("+", "-") and bool(_PROBABILITY.fullmatch(fields[4]))

    def add(self, fields: list[str]) -> None:
        if not self.recognises(fields):
            raise RowError("a row of introns is a sequence, start, end, strand and probability")
        span = parse_span(fields[1], fields[2], 1)
        rows = self._annotation.junctions if float(fields[4]) >= 0.5 else self._annotation.unsure
        rows.append(Junction(fields[0], fields[3], *span, 0))

    def finish(self) -> Annotation:
        return self._annotation


class CheckedIntronReader:
    def __init__(self) -> None:
        self._annotation = Annotation("checked introns", why_unsure="introns whose verdict is doubtful")

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return len(fields) >= 5 and fields[3] in ("+", "-") and bool(_MOTIF.fullmatch(fields[4]))

    def add(self, fields: list[str]) -> None:
        verdict = fields[9].lower() if len(fields) >= 10 else ""
        if verdict not in ("likely", "doubtful") or not self.recognises(fields):
            raise RowError("a row of checked introns has 10 columns, of which the last is likely or doubtful")
        rows = self._annotation.junctions if verdict == "likely" else self._annotation.unsure
        rows.append(
            Junction(fields[0], fields[3], *parse_span(fields[1], fields[2], 1), parse_reads(fields[5]))
        )

    def finish(self) -> Annotation:
        return self._annotation
