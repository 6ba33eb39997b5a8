"""GFF3, GTF and their older relatives, which differ only in how column 9 names the transcript."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import unquote

from cladesite.formats.annotation.records import (
    Annotation,
    GeneModel,
    Junction,
    RowError,
    Span,
    merged,
    parse_reads,
    parse_span,
    parse_strand,
)

_EXON, _CODING, _UNTRANSLATED, _INTRON = range(4)
_ROLES = {
    **dict.fromkeys(["exon", "pseudogenic_exon", "noncoding_exon", "coding_exon"], _EXON),
    **dict.fromkeys(["cds", "stop_codon"], _CODING),
    **dict.fromkeys(["utr", "five_prime_utr", "three_prime_utr"], _UNTRANSLATED),
    **dict.fromkeys(["5utr", "3utr", "5'-utr", "3'-utr"], _UNTRANSLATED),
    "intron": _INTRON,
}


def _attribute(key: str) -> re.Pattern[str]:
    """Matches `key=value` and `key "value"` in a column that has been given a leading semicolon."""
    return re.compile(rf'; *{key}[= ] *"*([^";]+)')


_ID, _PARENT, _SUPPORT = map(_attribute, ["ID", "Parent", "mult"])
_TRANSCRIPT_KEYS = [_attribute(key) for key in ("transcript_id", "ID", "gene_id", "name")]
_GENE_KEYS = [_attribute(key) for key in ("gene_name", "gene", "gene_id")]
_NAME_KEYS = [*_GENE_KEYS[:2], _attribute("Name")]
_TRANS_SPLICED = re.compile('exception[= "]+trans.splicing')


def _first(patterns: list[re.Pattern[str]], attributes: str) -> str:
    for pattern in patterns:
        if found := pattern.search(attributes):
            return found[1].strip()
    return ""


def _transcript_names(attributes: str) -> list[str]:
    if parents := _PARENT.search(attributes):
        return parents[1].split(",")
    return [_first(_TRANSCRIPT_KEYS, attributes) or attributes]


@dataclass(slots=True)
class _Parts:
    """The rows of one transcript."""

    exons: list[Span] = field(default_factory=list)
    coding: list[tuple[Span, str]] = field(default_factory=list)
    untranslated: list[Span] = field(default_factory=list)
    introns: list[Junction] = field(default_factory=list)
    gene: str = ""
    trans_spliced: bool = False


class GffReader:
    def __init__(self) -> None:
        # The strand and contig are in the key, so a trans-spliced gene gets no intron between its parts.
        self._transcripts: dict[tuple[str, str, str], _Parts] = defaultdict(_Parts)
        self._features: dict[str, tuple[str, str]] = {}

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return len(fields) >= 8 and (fields[3] + fields[4]).isdigit() and not fields[6].isdigit()

    def add(self, fields: list[str]) -> None:
        if len(fields) < 8:
            raise RowError(f"a GFF row has 9 columns, and this has {len(fields)}")
        attributes = ";" + " ".join(fields[8:])
        role = _ROLES.get(fields[2].lower())
        if role is None:
            if own := _ID.search(attributes):
                self._features[own[1]] = _first([_PARENT], attributes), _first(_NAME_KEYS, attributes)
            return
        contig, span, strand = fields[0], parse_span(fields[3], fields[4], 1), parse_strand(fields[6])
        for name in _transcript_names(attributes):
            parts = self._transcripts[name.strip(), contig, strand]
            if role == _INTRON:
                reads = parse_reads(_first([_SUPPORT], attributes) or fields[5])
                parts.introns.append(Junction(contig, strand, *span, reads))
                continue
            if not (parts.exons or parts.coding):
                if not attributes.strip(";. "):
                    raise RowError(f"this {fields[2]} names no transcript in column 9")
                parts.gene = _first(_GENE_KEYS, attributes)
                parts.trans_spliced = bool(_TRANS_SPLICED.search(attributes))
            if role == _CODING:
                parts.coding.append((span, fields[7]))
            else:
                (parts.exons if role == _EXON else parts.untranslated).append(span)

    def finish(self) -> Annotation:
        annotation = Annotation("GFF3 or GTF")
        for (name, contig, strand), parts in self._transcripts.items():
            if parts.trans_spliced:
                annotation.left_out["trans-spliced transcripts"] += 1
            elif parts.exons or parts.coding:
                annotation.transcripts.append(self._gene_model(name, contig, strand, parts))
            else:
                annotation.junctions += parts.introns
        return annotation

    def _gene_model(self, name: str, contig: str, strand: str, parts: _Parts) -> GeneModel:
        coding = [span for span, _ in parts.coding]
        exons = merged(parts.exons + coding + parts.untranslated)
        gene = unquote(parts.gene or self._gene_name(name))
        if not coding:
            return GeneModel(contig, strand, exons, None, 0, gene)
        _, phase = max(parts.coding) if strand == "-" else min(parts.coding)
        extent = min(coding)[0], max(stop for _, stop in coding)
        return GeneModel(contig, strand, exons, extent, int(phase) if phase in ("1", "2") else 0, gene)

    def _gene_name(self, transcript: str) -> str:
        gene, name = self._features.get(transcript, ("", ""))
        return self._features.get(gene, ("", ""))[1] or gene or name or transcript.lstrip(";")
