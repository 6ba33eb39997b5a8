"""Cuts a genome into pieces between genes, deals them into folds, and samples a large genome."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cladesite.evaluation.folds import assign_folds
from cladesite.splice.batch import Batch, Candidates, pack
from cladesite.splice.composition import count_composition, gc_content
from cladesite.splice.genome import Genome
from cladesite.splice.structure.annotated import annotated_segments
from cladesite.splice.structure.grammar import Segments

FOLDS = 4
_PIECES_WANTED = 6 * FOLDS
_SHORTEST_PIECE, _LONGEST_PIECE = 300, 100_000
_BASES_PER_SAMPLE = 400_000
_MOST_BASES_WITH_INTRONS, _MOST_BASES_WITHOUT = 24_000_000, 8_000_000
_MOST_OUTLYING_SITES = 40_000


class Piece(NamedTuple):
    contig: int
    start: int
    stop: int


class Sample(NamedTuple):
    """Pieces of one organism and one fold, in the coordinates of their batch."""

    fold: int
    weight: float
    """How many of the genome's bases each of its bases stands for."""
    batch: Batch
    known: Candidates
    """The annotated sites."""
    genes: np.ndarray
    """Rows of start, stop and strand: where annotated transcripts or introns lie."""
    segments: Segments
    real: Candidates
    """The sites to learn from: the known ones and, in a partly annotated genome, those found since."""


@dataclass(frozen=True)
class Survey:
    organism: str
    stops: np.ndarray
    composition: np.ndarray
    samples: list[Sample]
    outlying: tuple[Batch, Candidates]
    """Known sites outside the samples, each with just its flanks."""
    known_introns: int

    @property
    def bases(self) -> float:
        return sum(sample.weight * sample.batch.bases for sample in self.samples)

    @property
    def least_weight(self) -> float:
        return min(sample.weight for sample in self.samples)

    @property
    def gc(self) -> float:
        return gc_content(self.composition)


def survey_genome(genome: Genome, stops: np.ndarray, flank: int, seed: int) -> Survey:
    rng = np.random.default_rng(seed)
    introns = _by_contig([(i.contig, i.start, i.stop, i.strand) for i in genome.introns])
    spans = [(t.contig, t.exons[0][0], t.exons[-1][1], t.strand) for t in genome.transcripts]
    genes = _by_contig(spans) if spans else introns
    sites = {contig: _intron_ends(rows) for contig, rows in introns.items()}
    segments = annotated_segments(genome, stops)

    pieces, site_counts = _cut(genome, genes, sites)
    weights = _sampling_weights(pieces, site_counts > 0, rng)
    chosen = np.flatnonzero(weights)
    sizes = np.array([piece.stop - piece.start for piece in pieces])[chosen]
    # Dealing by rank spreads both the known sites and the bases evenly.
    folds = assign_folds(np.lexsort((sizes, site_counts[chosen])).argsort() // FOLDS, FOLDS, seed)
    groups: dict[tuple[int, float], list[Piece]] = defaultdict(list)
    for number, fold in zip(chosen, folds, strict=True):
        groups[int(fold), float(weights[number])].append(pieces[number])

    samples = []
    for (fold, weight), members in sorted(groups.items()):
        for part in _filled(members):
            batch = pack([genome.contigs[contig][start:stop] for contig, start, stop in part], flank)
            placed = [
                (piece, int(at) - piece.start) for piece, at in zip(part, batch.bounds[:, 0], strict=True)
            ]
            known = Candidates.joined([_sites_in(piece, sites, shift) for piece, shift in placed])
            moved = [_overlapping(genes, piece, 0) + np.array([shift, shift, 0]) for piece, shift in placed]
            clipped = [
                Segments.from_rows(_overlapping(segments, piece, 1)).clipped(piece.start, piece.stop, shift)
                for piece, shift in placed
            ]
            spans_inside = np.concatenate(
                [g.clip((a, a, 0), (b, b, 1)) for g, (a, b) in zip(moved, batch.bounds, strict=True)]
            )
            samples.append(Sample(fold, weight, batch, known, spans_inside, Segments.joined(clipped), known))
    composition = sum(sample.weight * count_composition(sample.batch.codes) for sample in samples)
    left_out = [piece for piece, weight in zip(pieces, weights, strict=True) if not weight]
    outlying = _outlying(genome, left_out, sites, flank, rng)
    return Survey(genome.organism, stops, np.asarray(composition), samples, outlying, len(genome.introns))


def _by_contig(rows: list[tuple[int, int, int, int]]) -> dict[int, np.ndarray]:
    table = defaultdict(list)
    for contig, *rest in sorted(rows):
        table[contig].append(rest)
    return {contig: np.array(rest) for contig, rest in table.items()}


def _intron_ends(introns: np.ndarray) -> Candidates:
    return Candidates.from_keys(np.unique(Candidates.at_ends(*introns.T).keys()))


def _sites_in(piece: Piece, sites: dict[int, Candidates], shift: int = 0) -> Candidates:
    """Those whose motif lies whole inside the piece."""
    on_contig = sites.get(piece.contig, Candidates.joined([]))
    inside = on_contig.take(slice(*np.searchsorted(on_contig.boundary, [piece.start, piece.stop + 1])))
    motif = inside.boundary - 2 * (inside.strand != inside.kind)
    inside = inside.take((motif >= piece.start) & (motif + 2 <= piece.stop))
    return inside._replace(boundary=inside.boundary + shift)


def _overlapping(tables: dict[int, np.ndarray], piece: Piece, start_column: int) -> np.ndarray:
    rows = tables.get(piece.contig, np.empty((0, 6 if start_column else 3), int))
    return rows[(rows[:, start_column] < piece.stop) & (rows[:, start_column + 1] > piece.start)]


def _cut(
    genome: Genome, genes: dict[int, np.ndarray], sites: dict[int, Candidates]
) -> tuple[list[Piece], np.ndarray]:
    """Pieces and their numbers of known sites. Genes stay whole, unless too few to fill the folds."""
    size = int(np.clip(sum(map(len, genome.contigs)) // _PIECES_WANTED, _SHORTEST_PIECE, _LONGEST_PIECE))
    for spared in (genes, {}):
        pieces = [
            Piece(contig, start, stop)
            for contig, codes in enumerate(genome.contigs)
            for start, stop in _between(spared.get(contig, np.empty((0, 3), int)), len(codes), size)
        ]
        counts = np.array([len(_sites_in(p, sites).kind) if p.contig in sites else 0 for p in pieces])
        if np.count_nonzero(counts) >= FOLDS:
            break
    return pieces, counts


def _between(genes: np.ndarray, length: int, size: int) -> Iterator[tuple[int, int]]:
    reached = np.maximum.accumulate(np.append(0, genes[:, 1]))
    following = np.append(genes[:, 0], length)
    gaps = np.column_stack([reached, following])[following > reached].tolist()
    start = 0
    while start < length:
        wanted = start + size
        gap = bisect_right(gaps, wanted, key=lambda gap: gap[1])
        if wanted + size // 2 > length or gap == len(gaps):
            stop = length
        else:
            low, high = gaps[gap]
            margin = min((high - low) // 2, 500)
            stop = min(max(wanted, low + margin), high - margin)
        stop = length if length - stop < _SHORTEST_PIECE else stop
        yield start, stop
        start = stop


def _sampling_weights(pieces: list[Piece], with_introns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Zero for a piece left out. Those with known introns are drawn apart, as they may be very few."""
    sizes, weights = np.array([piece.stop - piece.start for piece in pieces]), np.zeros(len(pieces))
    for stratum, budget in ((with_introns, _MOST_BASES_WITH_INTRONS), (~with_introns, _MOST_BASES_WITHOUT)):
        order = rng.permutation(np.flatnonzero(stratum))
        drawn = order[np.cumsum(sizes[order]) - sizes[order] < budget]
        weights[drawn] = sizes[order].sum() / max(sizes[drawn].sum(), 1)
    return weights


def _filled(pieces: list[Piece]) -> list[list[Piece]]:
    parts: dict[int, list[Piece]] = defaultdict(list)
    bases = 0
    for piece in pieces:
        parts[bases // _BASES_PER_SAMPLE].append(piece)
        bases += piece.stop - piece.start
    return list(parts.values())


def _outlying(
    genome: Genome, pieces: list[Piece], sites: dict[int, Candidates], flank: int, rng: np.random.Generator
) -> tuple[Batch, Candidates]:
    found = [(piece.contig, _sites_in(piece, sites)) for piece in pieces if piece.contig in sites]
    contigs = np.repeat([contig for contig, _ in found], [len(part.kind) for _, part in found]).astype(int)
    rows = np.sort(rng.permutation(len(contigs))[:_MOST_OUTLYING_SITES])
    kept = Candidates.joined([part for _, part in found]).take(rows)
    starts = np.maximum(kept.boundary - flank, 0)
    places = zip(contigs[rows], starts, kept.boundary + flank, strict=True)
    batch = pack([genome.contigs[contig][start:stop] for contig, start, stop in places], flank)
    return batch, kept._replace(boundary=kept.boundary - starts + batch.bounds[:, 0])
