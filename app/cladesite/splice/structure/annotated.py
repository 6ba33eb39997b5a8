"""Annotated transcripts as the segments of the grammar."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from cladesite.splice.dna import MINUS, PLUS, reverse_complement
from cladesite.splice.loading.genome import Genome, Transcript
from cladesite.splice.structure import grammar
from cladesite.splice.structure.codons import longest_orf
from cladesite.splice.structure.grammar import (
    ACCEPTORS,
    CUT_OFF,
    DONORS,
    LEADER,
    START,
    STOP,
    TRAILER,
    Segments,
)

Row = tuple[int, int, int, int, int]
"""Lane, start, stop, left joint, right joint."""
Joint = tuple[int, int]
"""A joint's boundary, counted along its own strand, and its kind."""

_SHORTEST_INFERRED_ORF = 300


def annotated_segments(genome: Genome, stops: np.ndarray) -> list[Segments]:
    """For each contig. Isoforms share their gene's weight."""
    if not genome.transcripts:
        return _junction_segments(genome)
    chains: list[list[list[Row]]] = [[] for _ in genome.contigs]
    for transcript in genome.transcripts:
        if chain := _chain(transcript, genome.contigs[transcript.contig], stops):
            chains[transcript.contig].append(chain)
    return [_contig_segments(own, len(codes)) for own, codes in zip(chains, genome.contigs, strict=True)]


def _junction_segments(genome: Genome) -> list[Segments]:
    """A junction's phase is unknown, so it counts a third toward each."""
    rows: list[list[tuple[float, ...]]] = [[] for _ in genome.contigs]
    for contig, strand, start, stop in genome.introns:
        for phase in range(3):
            joints = (DONORS + phase, ACCEPTORS + phase)[:: 1 if strand == PLUS else -1]
            rows[contig].append((grammar.lane(grammar.INTRON + phase, strand), start, stop, *joints, 1 / 3))
    return [Segments.from_rows(own) for own in rows]


def _contig_segments(chains: list[list[Row]], length: int) -> Segments:
    weights: dict[Row, float] = defaultdict(float)
    reached, last_joint = 0, CUT_OFF
    for gene in _overlapping(sorted(chains, key=lambda chain: chain[0][1])):
        coding = [chain for chain in gene if any(START in row[3:] or STOP in row[3:] for row in chain)]
        for chain in coding or gene:
            for row in chain:
                weights[row] += 1 / len(coding or gene)
        _, start, _, first_joint, _ = gene[0][0]
        if start > reached:
            weights[0, reached, start, last_joint, first_joint] = 1
        reached, last_joint = max((reached, last_joint), *((chain[-1][2], chain[-1][4]) for chain in gene))
    if length > reached:
        weights[0, reached, length, last_joint, CUT_OFF] = 1
    return Segments.from_rows([(*row, weight) for row, weight in weights.items()])


def _overlapping(chains: list[list[Row]]) -> list[list[list[Row]]]:
    """Sorted chains, grouped where they overlap on one strand."""
    genes: list[list[list[Row]]] = []
    latest, reached = [0, 0], [-1, -1]
    for chain in chains:
        strand = grammar.LANE_STRAND[chain[0][0]]
        if chain[0][1] >= reached[strand]:
            latest[strand] = len(genes)
            genes.append([])
        genes[latest[strand]].append(chain)
        reached[strand] = max(reached[strand], chain[-1][2])
    return genes


def _chain(transcript: Transcript, codes: np.ndarray, stops: np.ndarray) -> list[Row]:
    """The segments from a transcript's first joint to its last, left to right."""
    strand, sign = transcript.strand, 1 if transcript.strand == PLUS else -1
    exons = sorted((min(sign * a, sign * b), max(sign * a, sign * b)) for a, b in transcript.exons)
    if transcript.coding:
        low, high = sorted(sign * end for end in transcript.coding)
        orf = tuple(sum(max(min(stop, end) - start, 0) for start, stop in exons) for end in (low, high))
    else:
        spliced = np.concatenate([codes[start:stop] for start, stop in transcript.exons])
        orf = longest_orf(reverse_complement(spliced) if strand == MINUS else spliced, stops)
        orf = orf if orf[1] - orf[0] >= _SHORTEST_INFERRED_ORF else (0, 0)
    rows = []
    for (start, opener), (stop, closer) in pairwise(
        _joints(exons, orf[0], orf[1] - 3 - (orf[1] - orf[0]) % 3)
    ):
        type_ = int(np.argmax(grammar.BEGINS[1:, opener] & grammar.ENDS[1:, closer])) + 1
        phase = opener - ACCEPTORS if type_ in (grammar.INTERNAL, grammar.TERMINAL) else 0
        lane = grammar.lane(type_, strand, sign * (start - phase) % 3)
        rows.append(
            (lane, start, stop, opener, closer) if strand == PLUS else (lane, -stop, -start, closer, opener)
        )
    return rows[::sign]


def _joints(exons: list[tuple[int, int]], orf_start: int, orf_stop: int) -> Iterator[Joint]:
    """In order along the strand; `orf_stop` is where the stop codon begins, and negative with no ORF."""
    passed, intron = 0, LEADER
    for number, (start, stop) in enumerate(exons):
        if number:
            yield start, ACCEPTORS + intron
        if orf_stop > orf_start:
            for offset, joint in ((orf_start, START), (orf_stop, STOP)):
                if passed <= offset < passed + stop - start:
                    yield start + offset - passed, joint
        passed += stop - start
        if orf_stop > orf_start and passed > orf_start:
            intron = TRAILER if passed > orf_stop else (passed - orf_start) % 3
        if number < len(exons) - 1:
            yield stop, DONORS + intron
