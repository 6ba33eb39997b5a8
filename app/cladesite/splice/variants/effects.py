"""Gains and losses of sites, from the site models alone: a new stop codon is no change of splicing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice import dna
from cladesite.splice.batch import Batch, Candidates, find_candidates
from cladesite.splice.outputs.text import probabilities
from cladesite.splice.variants import EVENTS, MEASURES, windows
from cladesite.splice.variants.reference import Reference

if TYPE_CHECKING:
    from cladesite.splice.scanner import Scanner

DS, DP, BEFORE, AFTER = range(4)
UNKNOWN_CONTIG, REF_MISMATCH = "contig_not_in_genome", "ref_mismatch"
_REASONS = {windows.REF_MISMATCH: REF_MISMATCH, windows.NO_CHANGE: "no_change", windows.TOO_LONG: "too_long"}
_MOTIF = 2


class Allele(NamedTuple):
    contig: str
    position: int
    ref: str
    alt: str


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


def score_alleles(
    scanner: "Scanner", reference: Reference, alleles: Sequence[Allele], distance: int
) -> Effects:
    """Look at the sites within `distance` bases of each change."""
    contigs = [reference.names.find(allele.contig) for allele in alleles]
    lengths = np.diff(reference.edges)
    reasons = [
        UNKNOWN_CONTIG if contig is None else _flaw(allele, lengths[contig])
        for allele, contig in zip(alleles, contigs, strict=True)
    ]
    values = np.zeros((len(alleles), len(dna.STRANDS), len(MEASURES), len(EVENTS)))
    rows = np.array([row for row, reason in enumerate(reasons) if not reason], np.int64)
    if not len(rows):
        return Effects(reasons, values)
    _, positions, refs, alts = zip(*(alleles[row] for row in rows.tolist()), strict=True)
    contig = np.array([contigs[row] for row in rows.tolist()])
    low, high = reference.edges[contig], reference.edges[contig + 1]
    places = np.column_stack([low, high, low + np.array(positions) - 1])
    sizes = np.column_stack([list(map(len, refs)), list(map(len, alts))])
    alt_codes = _codes(alts)
    changes = windows.normalise(reference.codes, places, _codes(refs), alt_codes, sizes)
    scored = changes.status == windows.SCORED
    for row, status in zip(rows[~scored], changes.status[~scored], strict=True):
        reasons[row] = _REASONS[status]
    if scored.any():
        changes = windows.Changes(*(field[scored] for field in changes))
        margin = distance + scanner.flank + _MOTIF + 1
        batch = windows.pack_windows(reference.codes, alt_codes, changes, margin)
        values[rows[scored]] = _compare(scanner, batch, changes, margin, distance, places[scored, 2])
    return Effects(reasons, values)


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


def _compare(
    scanner: "Scanner",
    batch: Batch,
    changes: windows.Changes,
    margin: int,
    distance: int,
    origins: np.ndarray,
) -> np.ndarray:
    candidates = find_candidates(batch)
    reach = np.searchsorted(
        candidates.boundary, batch.bounds + np.array([1, -1]) * (margin - distance - 1) + [0, 1]
    )
    counts = reach[:, 1] - reach[:, 0]
    edges = np.cumsum(np.append(0, counts))
    nearby = candidates.take(np.arange(edges[-1]) + np.repeat(reach[:, 0] - edges[:-1], counts))
    probability = probabilities(scanner.site_log_odds(batch, nearby).astype(np.float64))
    return _largest_changes(nearby, probability, edges, batch.bounds, changes, margin, distance, origins)


@kernel
def _largest_changes(
    sites: Candidates,
    probability: np.ndarray,
    edges: np.ndarray,
    bounds: np.ndarray,
    changes: windows.Changes,
    margin: int,
    distance: int,
    origins: np.ndarray,
) -> np.ndarray:
    """Each site is compared with the same cut in the other window, counted from either end.

    Both counts apply inside a repeat, and the better match is taken: so no spelling of an indel, and
    neither strand, is favoured, and a site that merely moves with its neighbours is no loss.
    """
    values = np.zeros((len(origins), 2, len(MEASURES), len(EVENTS)))
    by_cut = np.zeros(((bounds[:, 1] - bounds[:, 0]).max() + 1, 2, 2, 2))
    for row in range(len(origins)):
        removed, added, slide = changes.removed[row], changes.added[row], changes.slide[row]
        for side in range(2):
            for i in range(edges[2 * row + side], edges[2 * row + side + 1]):
                cut = sites.boundary[i] - bounds[2 * row + side, 0]
                by_cut[cut, side, sites.strand[i], sites.kind[i]] = probability[i]
        shared = min(removed, added)
        for side in range(2):
            size, other_size = (removed, added) if side == 0 else (added, removed)
            for i in range(edges[2 * row + side], edges[2 * row + side + 1]):
                strand, kind = sites.strand[i], sites.kind[i]
                cut = sites.boundary[i] - bounds[2 * row + side, 0]
                exon_base = cut - margin - (strand == kind)
                if not -distance <= exon_base < size + slide + distance:
                    continue
                other = 0.0
                if cut - margin <= shared + slide:
                    other = by_cut[cut, 1 - side, strand, kind]
                if cut - margin >= size - shared:
                    other = max(other, by_cut[cut + other_size - size, 1 - side, strand, kind])
                event = 2 * (kind == dna.DONOR) + (side == 0)
                if probability[i] - other > values[row, strand, DS, event]:
                    # Inserted bases have no place of their own, and fold onto the base before them.
                    offset = exon_base + removed - size if exon_base >= size else min(exon_base, removed - 1)
                    values[row, strand, DS, event] = probability[i] - other
                    values[row, strand, DP, event] = changes.start[row] + offset - origins[row]
                    values[row, strand, BEFORE + side, event] = probability[i]
                    values[row, strand, AFTER - side, event] = other
        for side in range(2):
            for i in range(edges[2 * row + side], edges[2 * row + side + 1]):
                by_cut[
                    sites.boundary[i] - bounds[2 * row + side, 0], side, sites.strand[i], sites.kind[i]
                ] = 0
    return values
