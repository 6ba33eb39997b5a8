"""Each allele's gains and losses of sites.

Only the reference is scanned in context. The change itself is judged by the site models alone, because
the gene-structure pass would take a new stop codon for a change of splicing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cladesite.splice import dna
from cladesite.splice.scanning.scanner import Scanner
from cladesite.splice.variants import EVENTS, MEASURES, windows
from cladesite.splice.variants.comparing import DP, DS, WindowSites, largest_changes, within_reach
from cladesite.splice.variants.genes import EITHER_STRAND, NO_GENE, Gene, GeneIndex
from cladesite.splice.variants.probabilities import NEAR, odds_factors
from cladesite.splice.variants.real_sites import RealSites, TileScans
from cladesite.splice.variants.reference import Reference

UNKNOWN_CONTIG, REF_MISMATCH = "contig_not_in_genome", "ref_mismatch"
_REASONS = {
    windows.REF_MISMATCH: REF_MISMATCH,
    windows.N_IN_GENOME: "n_in_genome",
    windows.NO_CHANGE: "no_change",
    windows.TOO_LONG: "too_long",
}
_BASES_IN_A_BATCH = 2**20


Allele = tuple[str, int, str, str]
"""Contig, position, reference and alternate letters."""


class Effects(NamedTuple):
    """There is an entry for each gene of each allele, in the alleles' order."""

    reasons: list[str]
    """By allele: why it has no score; empty when it has one."""
    genes: list[list[Gene]]
    """By allele."""
    allele: np.ndarray
    """By entry."""
    values: np.ndarray
    """By entry, measure and event. Outside genes, each event has the strand on which it is larger."""
    strands: np.ndarray
    """By entry and event."""

    def by_allele(self) -> tuple[np.ndarray, np.ndarray]:
        """Values and strands, each event from the gene in which it is largest."""
        firsts = np.searchsorted(self.allele, np.arange(len(self.reasons)))
        events = np.arange(len(EVENTS))
        best = np.column_stack([np.lexsort((-self.values[:, DS, e], self.allele))[firsts] for e in events])
        return self.values[best, :, events].transpose(0, 2, 1), self.strands[best, events]


class AlleleScorer:
    """Looks at the sites within `distance` bases of each change."""

    def __init__(
        self, scanner: Scanner, reference: Reference, distance: int, genes: GeneIndex | None = None
    ) -> None:
        self._scanner, self._reference, self._distance, self._genes = scanner, reference, distance, genes
        self._lengths = np.diff(reference.edges).tolist()
        self._tiles = TileScans(scanner, reference)
        self.batch_size = _BASES_IN_A_BATCH // (4 * (distance + scanner.flank)) + 1

    def score(self, alleles: Sequence[Allele], strands: Sequence[int] | None = None) -> Effects:
        """`strands` are those of the alleles' genes, for use with no annotation."""
        contigs = [self._reference.names.find(allele[0]) for allele in alleles]
        reasons = [
            UNKNOWN_CONTIG if contig is None else _flaw(allele, self._lengths[contig])
            for allele, contig in zip(alleles, contigs, strict=True)
        ]
        if self._genes:
            genes = [self._genes.at(c, a[1], len(a[2])) for c, a in zip(contigs, alleles, strict=True)]
        else:
            genes = [[Gene(".", strand)] for strand in strands] if strands else [[NO_GENE]] * len(alleles)
        allele = np.repeat(np.arange(len(alleles)), list(map(len, genes)))
        entries = [gene for found in genes for gene in found]
        both = np.zeros((len(entries), len(dna.STRANDS), len(MEASURES), len(EVENTS)))
        if rows := [row for row, reason in enumerate(reasons) if not reason]:
            sound, contig = np.array(rows), np.array([contigs[row] for row in rows])
            changes, alt_codes, starts = self._changes([alleles[row] for row in rows], contig)
            scored = changes.status == windows.SCORED
            for row, status in zip(sound[~scored], changes.status[~scored], strict=True):
                reasons[row] = _REASONS[status]
            if (wanted := np.isin(allele, sound[scored])).any():
                change = np.searchsorted(sound[scored], allele[wanted])
                pairs = np.column_stack([change, np.array([gene.number for gene in entries])[wanted]])
                kept = windows.Changes(*(field[scored] for field in changes))
                both[wanted] = self._compare(kept, contig[scored], alt_codes, pairs)
                both[wanted, :, DP] -= starts[scored][change, None, None]
        plus, minus = both[:, dna.PLUS], both[:, dna.MINUS]
        stated = np.array([gene.strand for gene in entries])[:, None]
        strand = np.where(stated == EITHER_STRAND, minus[:, DS] > plus[:, DS], stated)
        return Effects(reasons, genes, allele, np.where(strand[:, None] == dna.MINUS, minus, plus), strand)

    def _changes(
        self, alleles: list[Allele], contigs: np.ndarray
    ) -> tuple[windows.Changes, np.ndarray, np.ndarray]:
        """With the codes of all alternate letters, and each POS as an offset into the whole reference."""
        _, positions, refs, alts = zip(*alleles, strict=True)
        low, high = self._reference.edges[contigs], self._reference.edges[contigs + 1]
        starts, alt_codes = low + np.array(positions) - 1, _codes(alts)
        sizes = np.column_stack([list(map(len, refs)), list(map(len, alts))])
        places = np.column_stack([low, high, starts])
        return (
            windows.normalise(self._reference.codes, places, _codes(refs), alt_codes, sizes),
            alt_codes,
            starts,
        )

    def _compare(
        self, changes: windows.Changes, contigs: np.ndarray, alt_codes: np.ndarray, pairs: np.ndarray
    ) -> np.ndarray:
        margin = self._scanner.flank + self._distance + 1
        batch = windows.pack_windows(self._reference.codes, alt_codes, changes, margin)
        candidates = self._scanner.candidates(batch)
        rows, cuts, edges = within_reach(candidates, batch, margin, self._distance)
        nearby = candidates.take(rows)
        sites = WindowSites(
            cuts, nearby.strand, nearby.kind, self._scanner.site_log_odds(batch, nearby), edges
        )

        around = max(self._distance + 1, NEAR)
        first = np.maximum(changes.start - around, changes.low)
        last = np.minimum(changes.start + changes.removed + changes.slide + around, changes.high - 1)
        none = np.empty(0, np.int64)
        annotated = (self._genes.sites, self._genes.exon_edges) if self._genes else (none, none)
        real = RealSites(*self._tiles.sites(first, last, contigs), *annotated)
        factors = odds_factors(self._scanner.base_rate)
        return largest_changes(sites, changes, pairs, real, self._distance, factors)


def _flaw(allele: Allele, contig_length: int) -> str:
    _, position, ref, alt = allele
    if not 1 <= position <= contig_length - len(ref) + 1:
        return "outside_contig"
    if not ref or ref.strip("ACGTNacgtn"):
        return "ref_not_bases"
    if alt in ("", "."):
        return "no_alternate"
    if not alt.strip("ACGTacgt"):
        return ""
    if alt == "*":
        return "spanning_deletion"
    return "symbolic_allele" if set(alt) & set("<[].") else "alt_not_acgt"


def _codes(letters: Sequence[str]) -> np.ndarray:
    codes = dna.encode("".join(letters).encode())
    codes.flags.writeable = False  # As the genome is, so that a kernel can choose between the two.
    return codes
