"""An organism's training data as batches in folds."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cladesite.evaluation.folds import assign_folds
from cladesite.splice.features.batch import Batch, Candidates, pack
from cladesite.splice.features.composition import count_composition, gc_content
from cladesite.splice.genes.repeats import Repeats, RepeatTrack
from cladesite.splice.loading.genome import Genome
from cladesite.splice.loading.reading_frames import stop_codons
from cladesite.splice.loading.sampling import spread_sample
from cladesite.splice.structure.codons import codon_mask
from cladesite.splice.structure.grammar import Segments
from cladesite.splice.surveys.pieces import Labels, Piece, contig_labels, cut_genome, sampling_weights

FOLDS = 4
_BASES_PER_SAMPLE = _EXCERPT_BASES = 400_000
_MOST_OUTLYING_SITES = 20_000
_FULLY_SAMPLED = 24
"""More organisms share this many's allowance of sequence and sites, so that memory has a bound."""


class Sample(NamedTuple):
    """Pieces of one organism and one fold, in the coordinates of their batch."""

    fold: int
    weight: float
    """How many of the genome's bases each of its bases stands for."""
    batch: Batch
    known: Candidates
    """The annotated sites."""
    genes: np.ndarray
    """As in `Labels`."""
    segments: Segments
    real: Candidates
    """The sites to learn from: the known ones and, in a partly annotated genome, those found since."""
    repeats: RepeatTrack | None
    """Only if the genes' level 1 is to be fitted."""


class Source(NamedTuple):
    """What training keeps of a genome beside its samples, so that the genome itself can go."""

    bases: int
    introns: int
    has_transcripts: bool
    motifs: dict[str, int]
    notes: list[str]
    genetic_code: int
    excerpts: list[np.ndarray]
    """A few pieces, which can place it in a tree."""


@dataclass(frozen=True)
class Survey:
    organism: str
    stops: np.ndarray
    composition: np.ndarray
    samples: list[Sample]
    outlying: tuple[Batch, Candidates]
    """Known sites outside the samples, each with just its flanks."""
    source: Source
    allowance: float
    """Its part of the usual bounds on sequence and sites."""

    @property
    def bases(self) -> float:
        return sum(sample.weight * sample.batch.bases for sample in self.samples)

    @property
    def least_weight(self) -> float:
        return min(sample.weight for sample in self.samples)

    @property
    def gc(self) -> float:
        return gc_content(self.composition)


def survey_genome(
    genome: Genome, genetic_code: int, flank: int, seed: int, organisms: int, with_repeats: bool
) -> Survey:
    """`organisms` is how many are trained together."""
    rng, allowance = np.random.default_rng(seed), min(_FULLY_SAMPLED / organisms, 1)
    stops = codon_mask(stop_codons(genetic_code))
    repeats = Repeats.of(genome.contigs) if with_repeats else None
    labels = contig_labels(genome, stops)
    pieces = cut_genome(genome, labels, FOLDS)
    weights = sampling_weights(pieces, allowance, rng)
    drawn = [piece for piece, weight in zip(pieces, weights, strict=True) if weight]
    left_out = [piece for piece, weight in zip(pieces, weights, strict=True) if piece.sites and not weight]

    samples = []
    for (fold, weight, _), members in sorted(_dealt(drawn, weights[weights > 0], seed).items()):
        batch = pack([genome.contigs[piece.contig][piece.start : piece.stop] for piece in members], flank)
        placed = zip(members, batch.bounds[:, 0], strict=True)
        sites, genes, segments = Labels.joined(
            [labels[p.contig].excerpt(p.start, p.stop, at) for p, at in placed]
        )
        track = repeats.along(batch.codes) if repeats else None
        samples.append(Sample(fold, weight, batch, sites, genes, segments, sites, track))
    composition = np.sum(
        [sample.weight * count_composition(sample.batch.codes) for sample in samples], axis=0
    )
    outlying = _outlying(genome, labels, left_out, flank, int(allowance * _MOST_OUTLYING_SITES), rng)
    known = len(genome.introns), bool(genome.transcripts), genome.motifs, genome.notes
    excerpts = spread_sample(genome.contigs, _EXCERPT_BASES)
    source = Source(sum(map(len, genome.contigs)), *known, genetic_code, excerpts)
    return Survey(genome.organism, stops, composition, samples, outlying, source, allowance)


def _dealt(pieces: list[Piece], weights: np.ndarray, seed: int) -> dict[tuple[int, float, int], list[Piece]]:
    """By fold, weight and a running number. Dealing by rank spreads both sites and bases evenly."""
    ranks = np.lexsort(np.transpose([(piece.bases, piece.sites) for piece in pieces])).argsort()
    folds = assign_folds((len(ranks) - 1 - ranks) // FOLDS, FOLDS, seed)
    groups: dict[tuple[int, float, int], list[Piece]] = defaultdict(list)
    filled: dict[tuple[int, float], int] = defaultdict(int)
    for piece, fold, weight in zip(pieces, folds.tolist(), weights.tolist(), strict=True):
        groups[fold, weight, filled[fold, weight] // _BASES_PER_SAMPLE].append(piece)
        filled[fold, weight] += piece.bases
    return groups


def _outlying(
    genome: Genome, labels: list[Labels], pieces: list[Piece], flank: int, most: int, rng: np.random.Generator
) -> tuple[Batch, Candidates]:
    sites = Candidates.joined(
        [labels[piece.contig].sites_within(piece.start, piece.stop) for piece in pieces]
    )
    contigs = np.repeat([piece.contig for piece in pieces], [piece.sites for piece in pieces] or 0)
    rows = np.sort(rng.permutation(len(contigs))[:most])
    sites = sites.take(rows)
    starts = np.maximum(sites.boundary - flank, 0)
    places = zip(contigs[rows], starts, sites.boundary + flank, strict=True)
    batch = pack([genome.contigs[contig][start:stop] for contig, start, stop in places], flank)
    return batch, sites._replace(boundary=sites.boundary - starts + batch.bounds[:, 0])
