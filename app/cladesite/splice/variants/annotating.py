"""A VCF's alleles, scored in batches, as VCF or as a table."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cladesite.formats.tables.cells import inert
from cladesite.formats.vcf import ALT, CHROM, ID, INFO, POS, REF, Vcf, info_text
from cladesite.splice.variants import FIELDS
from cladesite.splice.variants.effects import Allele, Effects, score_alleles
from cladesite.splice.variants.genes import EITHER_STRAND, NO_GENE, Gene, GeneIndex, strand_index
from cladesite.splice.variants.reference import Reference

if TYPE_CHECKING:
    from cladesite.splice.scanner import Scanner

_ALLELE_COLUMNS = ("sequence", "position", "ref", "alt")
_BASES_IN_A_BATCH = 2**20
_KEYS = {
    "cladesite": "Largest gain and loss of an acceptor and a donor (DS), and each site's exon base minus POS "
    f"(DP). Format: ALLELE|SYMBOL|{'|'.join(FIELDS[:8])}",
    "cladesite_probabilities": "Those sites' probabilities with the reference and the alternate allele. "
    f"Format: ALLELE|SYMBOL|{'|'.join(FIELDS[8:])}",
    "cladesite_reason": "Why an allele has no score. Format: ALLELE|REASON",
}
_CHANGES = "|%.2f" * 4 + "|%d" * 4
_PROBABILITIES = "|%.2f" * 8
_TABLE_VALUES = "\t%.4f" * 4 + "\t%d" * 4 + "\t%.4f" * 8


class _Scored(NamedTuple):
    """A batch of rows; the other fields have an item for each allele."""

    rows: list[list[str]]
    owners: list[int]
    alleles: list[Allele]
    genes: list[list[Gene]]
    effects: Effects


class VcfAnnotator:
    def __init__(
        self, scanner: "Scanner", reference: Reference, genes: GeneIndex | None, distance: int
    ) -> None:
        self._scanner, self._reference, self._genes, self._distance = scanner, reference, genes, distance
        self.reasons: Counter[str] = Counter()
        """The alleles so far, by the reason that they have no score; the scored are under ''."""

    def _batches(self, vcf: Vcf) -> Iterator[_Scored]:
        while rows := list(islice(vcf.rows, _batch_size(self._scanner, self._distance))):
            owners, alleles = [], []
            for owner, row in enumerate(rows):
                for alt in row[ALT].split(","):
                    owners.append(owner)
                    alleles.append(Allele(row[CHROM], int(row[POS]), row[REF], alt))
            effects = score_alleles(self._scanner, self._reference, alleles, self._distance)
            self.reasons.update(effects.reasons)
            genes = [self._genes.at(a.contig, a.position) if self._genes else [NO_GENE] for a in alleles]
            yield _Scored(rows, owners, alleles, genes, effects)

    def as_vcf(self, vcf: Vcf, source: str) -> Iterator[str]:
        """The same VCF with our INFO keys, in place of any from an earlier run; `source` names the model."""
        meta = [line for line in vcf.meta if not line.startswith(("##INFO=<ID=cladesite", "##cladesite="))]
        meta += [
            f'##INFO=<ID={key},Number=.,Type=String,Description="{text}">' for key, text in _KEYS.items()
        ]
        yield "\n".join([*meta, f"##cladesite={source}", vcf.header, ""])
        for batch in self._batches(vcf):
            for row, entries in zip(batch.rows, _info_entries(batch), strict=True):
                row[INFO] = _with_entries(row[INFO], entries)
            yield "".join(["\t".join(row) + "\n" for row in batch.rows])

    def as_table(self, vcf: Vcf) -> Iterator[str]:
        """One row for each allele, over the strands of all its genes."""
        yield "\t".join(["id", *_ALLELE_COLUMNS, "gene", *FIELDS, "reason"]) + "\n"
        for rows, owners, alleles, genes, effects in self._batches(vcf):
            strands = np.array([_common_strand(found) for found in genes])
            values = effects.on_strands(np.arange(len(alleles)), strands).tolist()
            lines = []
            for owner, allele, found, reason, numbers in zip(
                owners, alleles, genes, effects.reasons, values, strict=True
            ):
                symbols = ",".join([gene.symbol for gene in found])
                cells = "\t".join(map(inert, (rows[owner][ID], *map(str, allele), symbols)))
                scores = "\t" * len(FIELDS) if reason else _TABLE_VALUES % tuple(numbers)
                lines.append(f"{cells}{scores}\t{reason}\n")
            yield "".join(lines)


def describe_alleles(
    scanner: "Scanner", reference: Reference, alleles: list[Allele], strands: list[str | None], distance: int
) -> Iterator[dict[str, object]]:
    """Each allele with the table's columns, as JSON values."""
    size = _batch_size(scanner, distance)
    for start in range(0, len(alleles), size):
        batch = alleles[start : start + size]
        effects = score_alleles(scanner, reference, batch, distance)
        chosen = np.array([strand_index(strand) for strand in strands[start : start + size]])
        values = effects.on_strands(np.arange(len(batch)), chosen).round(4).tolist()
        for allele, reason, numbers in zip(batch, effects.reasons, values, strict=True):
            numbers[4:8] = map(int, numbers[4:8])
            scores = dict.fromkeys(FIELDS) if reason else dict(zip(FIELDS, numbers, strict=True))
            yield {**dict(zip(_ALLELE_COLUMNS, allele, strict=True)), **scores, "reason": reason or None}


def _batch_size(scanner: "Scanner", distance: int) -> int:
    return _BASES_IN_A_BATCH // (4 * (distance + scanner.flank)) + 1


def _common_strand(genes: list[Gene]) -> int:
    strands = {gene.strand for gene in genes}
    return strands.pop() if len(strands) == 1 else EITHER_STRAND


def _info_entries(batch: _Scored) -> list[tuple[list[str], list[str], list[str]]]:
    """For each row, the entries under each of the keys."""
    pairs = [(allele, gene) for allele, genes in enumerate(batch.genes) for gene in genes]
    values = batch.effects.on_strands(*np.array([(allele, gene.strand) for allele, gene in pairs]).T)
    entries: list[tuple[list[str], list[str], list[str]]] = [([], [], []) for _ in batch.rows]
    for (allele, gene), numbers in zip(pairs, map(tuple, values.tolist()), strict=True):
        changes, probabilities, reasons = entries[batch.owners[allele]]
        alt = info_text(batch.alleles[allele].alt)
        label = f"{alt}|{info_text(gene.symbol)}"
        if reason := batch.effects.reasons[allele]:
            changes.append(label + "|." * 8)
            if gene is batch.genes[allele][0]:
                reasons.append(f"{alt}|{reason}")
        else:
            changes.append(label + _CHANGES % numbers[:8])
            probabilities.append(label + _PROBABILITIES % numbers[8:])
    return entries


def _with_entries(info: str, entries: tuple[list[str], ...]) -> str:
    kept = [] if info in (".", "") else [info]
    if "cladesite" in info:
        kept = [item for item in info.split(";") if item.partition("=")[0] not in _KEYS]
    ours = [f"{key}={','.join(items)}" for key, items in zip(_KEYS, entries, strict=True) if items]
    return ";".join(kept + ours)
