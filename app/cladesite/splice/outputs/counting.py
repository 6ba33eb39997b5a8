"""Choosing and counting a scan's results as they stream past."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from cladesite.formats.fasta import FastaRecord
from cladesite.progress import Progress, silent
from cladesite.splice.dna import KINDS, STRANDS
from cladesite.splice.loading.genome import Genome
from cladesite.splice.scanning.sites import Introns, ScanBatch, Sites


class ScanCounter:
    """Keeps one strand or one kind, if asked, and reports progress."""

    def __init__(self, strand: str | None, kind: str | None, progress: Progress = silent) -> None:
        self._strand, self._kind, self._progress = strand, kind, progress
        self._share_read, self._bases_read = 0.0, 0
        self.counts: Counter[str] = Counter()

    @property
    def rows(self) -> int:
        return self.counts["donors"] + self.counts["acceptors"] + self.counts["introns"]

    def reading(self, done: float, step: str) -> None:
        """The listener for the reader of the file."""
        self._share_read = done

    def records(self, records: Iterable[FastaRecord]) -> Iterator[tuple[str, bytearray]]:
        for name, _, letters in records:
            self.counts["sequences" if letters else "empty_sequences"] += 1
            self._bases_read += len(letters)
            yield name, letters

    def contigs(self, genome: Genome) -> Iterator[tuple[str, np.ndarray]]:
        """In place of `records`, for a file that has been read whole."""
        self.counts.update("sequences" if len(codes) else "empty_sequences" for codes in genome.contigs)
        self._share_read, self._bases_read = 1, sum(map(len, genome.contigs))
        return zip(genome.names, genome.contigs, strict=True)

    def batches(self, batches: Iterable[ScanBatch]) -> Iterator[ScanBatch]:
        done = 0.0
        for batch in map(self._chosen, batches):
            acceptors = int(np.count_nonzero(batch.sites.kind))
            self.counts.update(
                bases=batch.bases, donors=len(batch.sites.kind) - acceptors, acceptors=acceptors
            )
            if batch.introns is not None:
                self.counts["introns"] += len(batch.introns.start)
            yield batch
            if self._bases_read:
                done = max(done, self._share_read * self.counts["bases"] / self._bases_read)
                self._progress(done, f"Scanning {batch.names[-1]}")

    def _chosen(self, batch: ScanBatch) -> ScanBatch:
        sites, introns = batch.sites, batch.introns
        if self._kind:
            sites = Sites(*_where(sites, sites.kind == KINDS.index(self._kind)))
        if self._strand:
            strand = STRANDS.index(self._strand)
            sites = Sites(*_where(sites, sites.strand == strand))
            if introns is not None:
                introns = Introns(*_where(introns, introns.strand == strand))
        return batch._replace(sites=sites, introns=introns)

    def notes(self, threshold: float) -> Iterator[str]:
        counts = self.counts
        found = f"donors {counts['donors']:,}, acceptors {counts['acceptors']:,}"
        if "introns" in counts:
            found += f", introns {counts['introns']:,}"
        yield (
            f"Scanned: sequences {counts['sequences']:,}, bases {counts['bases']:,}. "
            f"With probability {threshold:.6g} or more: {found}."
        )
        if counts["empty_sequences"]:
            yield f"Left out: FASTA titles with no sequence ({counts['empty_sequences']:,})."


def _where(columns: tuple[np.ndarray, ...], chosen: np.ndarray) -> Iterator[np.ndarray]:
    return (column[chosen] for column in columns)


def likeliest_sites(batches: Iterable[ScanBatch], count: int) -> list[tuple[str, int, str, str]]:
    """Each one's sequence, position, strand and kind, the likeliest first."""
    ranked = []
    for batch in batches:
        best = np.argsort(-batch.sites.score)[:count]
        for record, position, strand, kind, score in zip(*_where(batch.sites, best), strict=True):
            ranked.append((-score, batch.names[record], int(position), STRANDS[strand], KINDS[kind]))
    return [site[1:] for site in sorted(ranked)[:count]]
