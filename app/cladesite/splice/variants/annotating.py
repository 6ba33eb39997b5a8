"""A VCF's alleles, scored in batches, as VCF, as a table or as JSON values."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.formats.rows import RowFormat
from cladesite.formats.tables.cells import inert
from cladesite.formats.vcf import ALT, CHROM, ID, INFO, POS, REF, REST, Vcf, info_text
from cladesite.splice.dna import ACCEPTOR, DONOR, STRANDS
from cladesite.splice.geometry import intron_to_the_right
from cladesite.splice.variants import EVENTS, FIELDS
from cladesite.splice.variants.comparing import DP, DS
from cladesite.splice.variants.effects import Allele, AlleleScorer, Effects
from cladesite.splice.variants.genes import strand_index

_ALLELE_COLUMNS = ("sequence", "position", "ref", "alt")
_LARGEST_COLUMNS = ("event", "strand", "site")
_LEAST_SHOWN = 0.00005
_KEYS = _CHANGES_KEY, _PROBABILITIES_KEY, _REASON_KEY = (
    "cladesite",
    "cladesite_probabilities",
    "cladesite_reason",
)
_OUR_META = ("##cladesite=", *(f"##INFO=<ID={key}," for key in _KEYS))
_DESCRIPTIONS = (
    "Largest gain and loss of an acceptor and a donor (DS), and each site's exon base minus POS (DP). "
    f"Format: ALLELE|SYMBOL|{'|'.join(FIELDS[:8])}",
    f"Those sites' probabilities with each allele. Format: ALLELE|SYMBOL|{'|'.join(FIELDS[8:])}",
    "Why an allele has no score. Format: ALLELE|REASON",
)
_CHANGES = RowFormat(["|{}" * 8 + "\n"], [2] * 4 + [0] * 4)
_PROBABILITIES = RowFormat(["|{}" * 8 + "\n"], [2] * 8)
_CELLS = RowFormat(["\t{}" * 16 + "\n"], [4] * 4 + [0] * 4 + [4] * 8)
_NO_CHANGES, _NO_CELLS = "|." * 8, "\t" * len(FIELDS)


class _Scored(NamedTuple):
    """A batch of rows; the other fields have an item for each allele."""

    rows: list[list[str]]
    owners: list[int]
    alleles: list[Allele]
    effects: Effects


class VcfAnnotator:
    def __init__(self, scorer: AlleleScorer, threads: int | None = None) -> None:
        self._scorer, self._threads = scorer, threads
        self.reasons: Counter[str] = Counter()
        """The alleles so far, by the reason that they have no score; the scored are under ''."""

    def _batches(self, vcf: Vcf) -> Iterator[_Scored]:
        batches = iter(lambda: list(islice(vcf.rows, self._scorer.batch_size)), [])
        for batch in threaded_map(self._score, batches, self._threads):
            self.reasons.update(batch.effects.reasons)
            yield batch

    def _score(self, rows: list[list[str]]) -> _Scored:
        owners, alleles = [], []
        for owner, row in enumerate(rows):
            for alt in row[ALT].split(","):
                owners.append(owner)
                alleles.append((row[CHROM], int(row[POS]), row[REF], alt))
        return _Scored(rows, owners, alleles, self._scorer.score(alleles))

    def as_vcf(self, vcf: Vcf, source: str) -> Iterator[str]:
        """The same VCF with our INFO keys, in place of any from an earlier run; `source` names the model."""
        meta = [line for line in vcf.meta if not line.startswith(_OUR_META)]
        end = "\r\n" if vcf.header.endswith("\r\n") else "\n"
        for key, description in zip(_KEYS, _DESCRIPTIONS, strict=True):
            meta.append(f'##INFO=<ID={key},Number=.,Type=String,Description="{description}">{end}')
        yield "".join([*meta, f"##cladesite={source}{end}", vcf.header])
        for batch in self._batches(vcf):
            for row, ours in zip(batch.rows, _infos(batch), strict=True):
                theirs = row[INFO]
                if _CHANGES_KEY in theirs:
                    theirs = ";".join(
                        item for item in theirs.split(";") if item.partition("=")[0] not in _KEYS
                    )
                row[INFO] = (ours if theirs in (".", "") else f"{theirs};{ours}") + row.pop(REST)
            yield "".join(map("\t".join, batch.rows))

    def as_table(self, vcf: Vcf) -> Iterator[str]:
        """One row for each allele, over all its genes."""
        yield "\t".join(["id", *_ALLELE_COLUMNS, "gene", *FIELDS, "reason", *_LARGEST_COLUMNS]) + "\n"
        for rows, owners, alleles, effects in self._batches(vcf):
            values, strands = effects.by_allele()
            numbers = _CELLS.lines(*values.reshape(len(alleles), -1).T)
            largest = _largest(alleles, values, strands)
            lines = []
            for owner, (contig, position, ref, alt), genes, reason, cells, site in zip(
                owners, alleles, effects.genes, effects.reasons, numbers, largest, strict=True
            ):
                if reason:
                    ref, alt, cells = inert(ref), inert(alt), _NO_CELLS
                name, symbols = inert(rows[owner][ID]), inert(",".join([gene.symbol for gene in genes]))
                where = f"{site[0]}\t{site[1]}\t{site[2]}" if site else "\t\t"
                lines.append(
                    f"{name}\t{inert(contig)}\t{position}\t{ref}\t{alt}\t{symbols}{cells}\t{reason}\t{where}\n"
                )
            yield "".join(lines)


def _largest(
    alleles: list[Allele], values: np.ndarray, strands: np.ndarray
) -> list[tuple[str, str, int] | None]:
    """Each allele's largest event, with its strand and its site's position as `scan` gives it."""
    rows, event = np.arange(len(alleles)), values[:, DS].argmax(axis=1)
    strand, kind = strands[rows, event], np.where(event < EVENTS.index("DG"), ACCEPTOR, DONOR)
    offset = values[rows, DP, event].astype(int) + np.where(intron_to_the_right(strand, kind), 1, -1)
    shown = values[rows, DS, event] >= _LEAST_SHOWN
    return [
        (EVENTS[e], STRANDS[s], allele[1] + o) if show else None
        for allele, e, s, o, show in zip(
            alleles, *(a.tolist() for a in (event, strand, offset, shown)), strict=True
        )
    ]


def _infos(batch: _Scored) -> Iterator[str]:
    """What each row's INFO gains: an entry for each allele and gene."""
    alleles, genes = batch.effects.allele, [gene for found in batch.effects.genes for gene in found]
    values = batch.effects.values.reshape(len(genes), -1).T
    changes, probabilities = _CHANGES.lines(*values[:8]), _PROBABILITIES.lines(*values[8:])
    unscored: dict[int, dict[str, None]] = {}
    for entry, allele in enumerate(alleles.tolist()):
        alt = info_text(batch.alleles[allele][-1])
        label = f"{alt}|{info_text(genes[entry].symbol)}"
        if reason := batch.effects.reasons[allele]:
            changes[entry] = probabilities[entry] = label + _NO_CHANGES
            unscored.setdefault(batch.owners[allele], {})[f"{alt}|{reason}"] = None
        else:
            changes[entry], probabilities[entry] = label + changes[entry], label + probabilities[entry]
    edges = accumulate(np.bincount(np.take(batch.owners, alleles)).tolist(), initial=0)
    for row, (first, last) in enumerate(pairwise(edges)):
        info = f"{_CHANGES_KEY}={','.join(changes[first:last])}"
        info += f";{_PROBABILITIES_KEY}={','.join(probabilities[first:last])}"
        yield f"{info};{_REASON_KEY}={','.join(unscored[row])}" if row in unscored else info


def describe_alleles(
    scorer: AlleleScorer, alleles: list[Allele], strands: Sequence[str | None]
) -> Iterator[dict[str, Any]]:
    """Each allele with the table's columns, as JSON values."""
    for start in range(0, len(alleles), scorer.batch_size):
        rows = slice(start, start + scorer.batch_size)
        effects = scorer.score(alleles[rows], list(map(strand_index, strands[rows])))
        values = effects.values.reshape(len(effects.reasons), -1).round(4).tolist()
        largest = _largest(alleles[rows], effects.values, effects.strands)
        for allele, reason, numbers, site in zip(
            alleles[rows], effects.reasons, values, largest, strict=True
        ):
            numbers[4:8] = map(int, numbers[4:8])
            cells = [
                *allele,
                *([None] * len(FIELDS) if reason else numbers),
                reason or None,
                *(site or [None] * 3),
            ]
            yield dict(zip([*_ALLELE_COLUMNS, *FIELDS, "reason", *_LARGEST_COLUMNS], cells, strict=True))
