"""Tables of introns that count from 1: STAR's SJ.out.tab, and our own `--format introns`."""

import re

from cladesite.formats.annotation.records import Annotation, Junction, RowError, parse_number, parse_span

_STRANDS = {"0": ".", "1": "+", "2": "-"}
_PROBABILITY = re.compile(r"[01](\.[0-9]+)?")


class StarReader:
    def __init__(self) -> None:
        self._annotation = Annotation("STAR junctions")

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return 7 <= len(fields) <= 9 and fields[3] in _STRANDS and all(map(str.isdigit, fields[1:]))

    def add(self, fields: list[str]) -> None:
        if not self.recognises(fields):
            raise RowError("an SJ.out.tab row is a contig and 8 whole numbers, with strand 0, 1 or 2")
        span = parse_span(fields[1], fields[2], 1)
        annotated, unique_reads = parse_number(fields[5]), parse_number(fields[6])
        if annotated or unique_reads:
            self._annotation.junctions.append(Junction(fields[0], _STRANDS[fields[3]], *span, unique_reads))
        else:
            self._annotation.left_out["new junctions with no uniquely mapped read"] += 1

    def finish(self) -> Annotation:
        return self._annotation


class PredictedIntronReader:
    def __init__(self) -> None:
        self._annotation = Annotation("predicted introns")

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return len(fields) == 5 and fields[3] in ("+", "-") and bool(_PROBABILITY.fullmatch(fields[4]))

    def add(self, fields: list[str]) -> None:
        if not self.recognises(fields):
            raise RowError("a row of introns is a sequence, start, end, strand and probability")
        span = parse_span(fields[1], fields[2], 1)
        if float(fields[4]) >= 0.5:
            self._annotation.junctions.append(Junction(fields[0], fields[3], *span, 0))
        else:
            self._annotation.left_out["introns with a probability under 0.5"] += 1

    def finish(self) -> Annotation:
        return self._annotation
