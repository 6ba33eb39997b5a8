"""Gains and losses of sites, from the site models alone: a new stop codon is no change of splicing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cladesite.splice import dna
from cladesite.splice.scanner import Scanner
from cladesite.splice.variants import EVENTS, MEASURES, windows
from cladesite.splice.variants.comparing import DP, DS, WindowSites, largest_changes, within_reach
from cladesite.splice.variants.genes import NO_GENE, Gene, GeneIndex
from cladesite.splice.variants.reference import Reference

UNKNOWN_CONTIG, REF_MISMATCH = "contig_not_in_genome", "ref_mismatch"
_REASONS = {windows.REF_MISMATCH: REF_MISMATCH, windows.NO_CHANGE: "no_change", windows.TOO_LONG: "too_long"}
_BASES_IN_A_BATCH = 2**20


Allele = tuple[str, int, str, str]
"""Contig, position, reference and alternate letters."""


class Effects(NamedTuple):
    reasons: list[str]
    """Why an allele has no score; empty when it has one."""
    values: np.ndarray
    """By allele, strand, measure and event."""

    def on_strands(self, alleles: np.ndarray, strands: np.ndarray) -> np.ndarray:
        """A row of values for each pair: on that strand, or for strand -1 each event's larger change."""
        plus, minus = self.values[alleles, dna.PLUS], self.values[alleles, dna.MINUS]
        use_minus = np.where(strands[:, None] < 0, minus[:, DS] > plus[:, DS], strands[:, None] == dna.MINUS)
        return np.where(use_minus[:, None], minus, plus).reshape(len(alleles), -1)


class AlleleScorer:
    """Looks at the sites within `distance` bases of each change."""

    def __init__(
        self, scanner: Scanner, reference: Reference, distance: int, genes: GeneIndex | None = None
    ) -> None:
        self._scanner, self._reference, self._distance = scanner, reference, distance
        self._lengths = np.diff(reference.edges).tolist()
        self._genes = genes
        self.batch_size = _BASES_IN_A_BATCH // (4 * (distance + scanner.flank)) + 1

    def genes_of(self, alleles: Sequence[Allele]) -> list[list[Gene]]:
        if not self._genes:
            return [[NO_GENE]] * len(alleles)
        return [self._genes.at(contig, position) for contig, position, _, _ in alleles]

    def score(self, alleles: Sequence[Allele]) -> Effects:
        contigs = [self._reference.names.find(allele[0]) for allele in alleles]
        reasons = [
            UNKNOWN_CONTIG if contig is None else _flaw(allele, self._lengths[contig])
            for allele, contig in zip(alleles, contigs, strict=True)
        ]
        values = np.zeros((len(alleles), len(dna.STRANDS), len(MEASURES), len(EVENTS)))
        sound = [row for row, reason in enumerate(reasons) if not reason]
        if not sound:
            return Effects(reasons, values)
        _, positions, refs, alts = zip(*(alleles[row] for row in sound), strict=True)
        rows, contig = np.array(sound), np.array([contigs[row] for row in sound])
        low, high = self._reference.edges[contig], self._reference.edges[contig + 1]
        starts = low + np.array(positions) - 1
        sizes = np.column_stack([list(map(len, refs)), list(map(len, alts))])
        alt_codes = _codes(alts)
        places = np.column_stack([low, high, starts])
        changes = windows.normalise(self._reference.codes, places, _codes(refs), alt_codes, sizes)
        scored = changes.status == windows.SCORED
        for row, status in zip(rows[~scored], changes.status[~scored], strict=True):
            reasons[row] = _REASONS[status]
        if scored.any():
            values[rows[scored]] = self._compare(windows.Changes(*(f[scored] for f in changes)), alt_codes)
            values[rows[scored], :, DP] -= starts[scored, None, None]
        return Effects(reasons, values)

    def _compare(self, changes: windows.Changes, alt_codes: np.ndarray) -> np.ndarray:
        margin = self._scanner.flank + self._distance + 1
        batch = windows.pack_windows(self._reference.codes, alt_codes, changes, margin)
        candidates = self._scanner.candidates(batch)
        rows, cuts, edges = within_reach(candidates, batch.bounds, margin, self._distance)
        nearby = candidates.take(rows)
        log_odds = self._scanner.site_log_odds(batch, nearby)
        known = self._genes.known_cuts if self._genes else np.empty(0, np.int64)
        sites = WindowSites(cuts, nearby.strand, nearby.kind, log_odds, edges)
        return largest_changes(sites, changes, self._distance, known)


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
