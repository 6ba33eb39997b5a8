"""GFF3, GTF and their older relatives, which differ only in how column 9 names the transcript."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from cladesite.formats.annotation.ontology import row_type
from cladesite.formats.annotation.records import (
    Annotation,
    CodingExons,
    GeneModel,
    Junction,
    ProteinAlignment,
    RowError,
    Span,
    gaps,
    merged,
    parse_reads,
    parse_span,
    parse_strand,
)

_EXON, _CODING, _UNTRANSLATED, _INTRON, _START_CODON = range(5)
_ROLES = {
    **dict.fromkeys(["exon", "pseudogenic_exon", "noncoding_exon", "coding_exon"], _EXON),
    **dict.fromkeys(["cds", "stop_codon"], _CODING),
    **dict.fromkeys(["utr", "five_prime_utr", "three_prime_utr"], _UNTRANSLATED),
    **dict.fromkeys(["5utr", "3utr", "5'-utr", "3'-utr"], _UNTRANSLATED),
    "intron": _INTRON,
    "start_codon": _START_CODON,
}


def _attribute(key: str) -> re.Pattern[str]:
    """Matches `key=value` and `key "value"` in a column that has been given a leading semicolon."""
    return re.compile(rf'; *{key}[= ] *"*([^";]+)')


_ID, _PARENT, _SUPPORT, _GENE_ID, _EXON_NUMBER = map(
    _attribute, ["ID", "Parent", "mult", "gene_id", "exon_number"]
)
_TRANSCRIPT_KEYS = [_attribute(key) for key in ("transcript_id", "ID", "gene_id", "name")]
_GENE_KEYS = [_attribute(key) for key in ("gene_name", "gene", "gene_id")]
_NAME_KEYS = [*_GENE_KEYS[:2], _attribute("Name")]
_HINT_SOURCE = _attribute("(?:src|source)")
_PROTEIN_MATCH = re.compile(r";Identity=([01](?:\.[0-9]+)?);.*Target=\S+ ([0-9]{1,9}) ")
"""As on miniprot's mRNA rows."""
_TRANS_SPLICED = re.compile('exception[= "]+trans.splicing')
_PLACEHOLDERS = {".", "-", "?", "na", "n/a", "nan", "none", "null", "unknown", "undefined", "unassigned"}


def _first(patterns: list[re.Pattern[str]], attributes: str) -> str:
    """The first of these attributes that has a real value."""
    for pattern in patterns:
        if (found := pattern.search(attributes)) and (value := found[1].strip()).lower() not in _PLACEHOLDERS:
            return value
    return ""


def _own_name(attributes: str) -> str:
    """With no key to go by, as in GFF2, the whole column is the name."""
    if name := _first(_TRANSCRIPT_KEYS, attributes):
        return name
    column = attributes.strip('; "')
    keyed = re.search(r"\b(Parent|ID|transcript_id|gene_id)\b", column)
    return "" if keyed or column.lower() in _PLACEHOLDERS else column


def _owners(attributes: str) -> tuple[list[str], str]:
    """The transcripts that a row belongs to, and its GTF gene id."""
    if parents := _first([_PARENT], attributes):
        return [name.strip() for name in parents.split(",")], ""
    return [_own_name(attributes)], _first([_GENE_ID], attributes)


def row_ids(fields: list[str]) -> tuple[str, list[str]]:
    """A row's own ID, if it has one, and the features that it belongs to."""
    attributes = ";" + " ".join(fields[8:])
    return _first([_ID], attributes), _owners(attributes)[0]


@lru_cache(maxsize=2**12)
def _intron_row(attributes: str, score: str) -> tuple[list[str], str, float]:
    """Its owners and its reads. An AUGUSTUS hint with no `mult` and no score stands for one read."""
    support = _first([_SUPPORT], attributes)
    single = not support and score in ("0", ".") and _HINT_SOURCE.search(attributes)
    return *_owners(attributes), 1 if single else parse_reads(support or score)


@dataclass(slots=True)
class _Parts:
    """The rows that name one transcript."""

    exons: list[tuple[Span, str]] = field(default_factory=list)
    """With their exon numbers. UTR rows are among them."""
    coding: list[tuple[Span, str]] = field(default_factory=list)
    """With their phases."""
    codons: list[tuple[Span, str]] = field(default_factory=list)
    """The start and stop codons, with their row types."""
    gene: str = ""
    trans_spliced: bool = False


class GffReader:
    def __init__(self) -> None:
        self._annotation = Annotation("GFF3 or GTF")
        self._transcripts: dict[tuple[str, str, str, str], _Parts] = defaultdict(_Parts)
        """By id, contig, strand and GTF gene id. Rows that differ in any of them are never joined."""
        self._extents: dict[tuple[str, str, str], list[Span]] = defaultdict(list)
        """The spans of the transcripts' own rows, by id, contig and strand."""
        self._introns: dict[tuple[str, str, str, str], list[Junction]] = defaultdict(list)
        self._features: dict[str, tuple[str, str]] = {}
        """The parent and the name of each feature that has an ID."""
        self._matches: dict[tuple[str, str, str, int], tuple[float, int]] = {}
        """The identity and first residue of each aligned protein, by id, contig, strand and start."""

    @staticmethod
    def recognises(fields: list[str]) -> bool:
        return len(fields) >= 8 and (fields[3] + fields[4]).isdigit() and not fields[6].isdigit()

    def add(self, fields: list[str]) -> None:
        if len(fields) < 8:
            raise RowError(f"a GFF row has 9 columns, and this has {len(fields)}")
        attributes, kind = ";" + " ".join(fields[8:]), row_type(fields[2])
        role = _ROLES.get(kind)
        if role is None and (own := _ID.search(attributes)):
            self._features[own[1]] = _first([_PARENT], attributes), _first(_NAME_KEYS, attributes)
        if role is None and kind not in ("mrna", "transcript"):
            return
        contig, span, strand = fields[0], parse_span(fields[3], fields[4], 1), parse_strand(fields[6])
        if role is None:
            name = _first([_ID], attributes) or _own_name(attributes)
            self._extents[name, contig, strand].append(span)
            if match := _PROTEIN_MATCH.search(attributes):
                self._matches[name, contig, strand, span[0]] = float(match[1]), int(match[2])
            return
        if role == _INTRON:
            names, gene_id, reads = _intron_row(attributes, fields[5])
            for name in names:
                self._introns[name, contig, strand, gene_id].append(Junction(contig, strand, *span, reads))
            return
        names, gene_id = _owners(attributes)
        for name in names:
            if not name:
                self._annotation.left_out["rows whose transcript id is missing or a placeholder"] += 1
                continue
            parts = self._transcripts[name, contig, strand, gene_id]
            if not (parts.exons or parts.coding):
                parts.gene = _first(_GENE_KEYS, attributes)
                parts.trans_spliced = bool(_TRANS_SPLICED.search(attributes))
            if kind.endswith("_codon"):
                parts.codons.append((span, kind))
            if role == _CODING:
                parts.coding.append((span, fields[7]))
            elif role != _START_CODON:
                numbered = role == _EXON and len(names) == 1
                parts.exons.append((span, _first([_EXON_NUMBER], attributes) if numbered else ""))

    def finish(self) -> Annotation:
        annotation = self._annotation
        loci: Counter[str] = Counter()
        for (name, contig, strand, gene_id), parts in self._transcripts.items():
            own = _loci(parts, strand, self._extents.get((name, contig, strand), []))
            for number, locus in enumerate(own):
                if exons := merged(span for span, _ in locus.coding):
                    unique_id = f"{self._gene_id(name, gene_id)} {number}"
                    annotation.cds.append(CodingExons(contig, strand, exons, unique_id))
            if parts.trans_spliced:
                annotation.left_out["trans-spliced transcripts"] += 1
                continue
            gene = unquote(parts.gene or self._gene_name(name))
            for locus in own:
                annotation.transcripts.append(model := _gene_model(contig, strand, locus, gene))
                if match := self._matches.get((name, contig, strand, model.exons[0][0])):
                    annotation.proteins.append(ProteinAlignment(model, *match))
                loci[name] += 1
        annotation.reused_ids = [name for name, count in loci.items() if count > 1]
        for key, introns in self._introns.items():
            if key not in self._transcripts:
                annotation.junctions += introns
        return annotation

    def outlines(self) -> Iterator[tuple[str, str, str, str, tuple[Span, ...]]]:
        """Each transcript's contig, strand, id, gene id and exons."""
        for (name, contig, strand, gene_id), parts in self._transcripts.items():
            exons = merged(span for span, _ in parts.exons + parts.coding)
            yield contig, strand, name, self._gene_id(name, gene_id), exons

    def _gene_id(self, transcript: str, stated: str) -> str:
        return stated or self._features.get(transcript, ("", ""))[0] or transcript

    def _gene_name(self, transcript: str) -> str:
        gene, name = self._features.get(transcript, ("", ""))
        return self._features.get(gene, ("", ""))[1] or gene or name or transcript


def _loci(parts: _Parts, strand: str, extents: list[Span]) -> list[_Parts]:
    """The rows of each locus, where one id names several."""
    starts = sorted(_later_locus_starts(parts, strand, extents))
    if not starts:
        return [parts] if parts.exons or parts.coding else []
    loci = [_Parts() for _ in range(len(starts) + 1)]
    for row in parts.exons:
        loci[bisect_right(starts, row[0][0])].exons.append(row)
    for row in parts.coding:
        loci[bisect_right(starts, row[0][0])].coding.append(row)
    return [locus for locus in loci if locus.exons or locus.coding]


def _later_locus_starts(parts: _Parts, strand: str, extents: list[Span]) -> Iterator[int]:
    """A second locus shows in a second transcript row, a repeated exon number, or a start after a stop."""
    starts = [start for start, _ in merged(extents)[1:]]
    seen: dict[str, Span] = {}
    for span, number in sorted(row for row in parts.exons if row[1]):
        if seen.setdefault(number, span)[1] < span[0]:
            starts.append(span[0])
            seen = {number: span}
    yield from starts
    between_genes = ("start_codon", "stop_codon") if strand == "-" else ("stop_codon", "start_codon")
    for (left, left_kind), (right, right_kind) in pairwise(sorted(parts.codons) if not starts else ()):
        if (left_kind, right_kind) == between_genes:
            exons = merged(span for span, _ in parts.exons + parts.coding)
            if between := [(b - a, b) for a, b in gaps(exons) if left[1] <= a and b <= right[0]]:
                yield max(between)[1]


def _gene_model(contig: str, strand: str, parts: _Parts, gene: str) -> GeneModel:
    exons = merged(span for span, _ in parts.exons + parts.coding)
    if not parts.coding:
        return GeneModel(contig, strand, exons, None, 0, gene)
    _, phase = max(parts.coding) if strand == "-" else min(parts.coding)
    extent = min(parts.coding)[0][0], max(stop for (_, stop), _ in parts.coding)
    return GeneModel(contig, strand, exons, extent, int(phase) if phase in ("1", "2") else 0, gene)
