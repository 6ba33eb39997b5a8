"""What an annotation says of each exon and intron of a graph."""

import numpy as np

from cladesite.splice.dna import PLUS
from cladesite.splice.genes.graph import FIRST_BASE, LAST_BASE, START_CODON, STOP_CODON, Graph, oriented
from cladesite.splice.spans import covered, summed_at
from cladesite.splice.structure import grammar
from cladesite.splice.structure.grammar import IS_CODING, LANE_FRAME, LANE_STRAND, LANE_TYPE, Segments

_INTRON = 3
"""In place of a frame."""


def labels(graph: Graph, known: Segments) -> tuple[np.ndarray, np.ndarray]:
    """For each edge: its agreement, as in `Lesson`, and how many of its bases are annotated in its frame."""
    type_ = LANE_TYPE[known.lane]
    in_a_frame = (type_ != grammar.INTERGENIC) & (type_ < grammar.LEADER_INTRON)
    known = known.take(in_a_frame & (LANE_STRAND[known.lane] == graph.strand))
    known_spans = oriented(graph.strand, np.column_stack([known.start, known.stop]))
    known_frames = np.where(
        IS_CODING[known.lane], LANE_FRAME[known.lane] * (1 if graph.strand == PLUS else -1) % 3, _INTRON
    )
    known_codons = np.column_stack(
        [np.isin(LANE_TYPE[known.lane], (grammar.SINGLE, end)) for end in (grammar.INITIAL, grammar.TERMINAL)]
    )

    spans, codons, cut_off = (
        graph.spans,
        graph.roles == (START_CODON, STOP_CODON),
        graph.roles == (FIRST_BASE, LAST_BASE),
    )
    frames = np.full(len(spans), _INTRON)
    frames[graph.is_exon] = (spans[graph.is_exon, 0] - graph.exons.phase) % 3
    agreement, in_frame = np.empty(len(spans), np.int8), np.zeros(len(spans))
    for frame in range(_INTRON + 1):
        rows, theirs = np.flatnonzero(frames == frame), known_frames == frame
        # Doubled places, which are odd at a codon: an exon must also agree on what its ends are.
        ends, known_ends = 2 * spans[rows] + codons[rows], 2 * known_spans[theirs] + known_codons[theirs]
        agreement[rows] = np.where(summed_at(ends, known_ends, np.ones(len(known_ends))), 1, -1)
        for row in rows[cut_off[rows].any(axis=1)]:
            beyond = (known_spans[theirs] - spans[row]) * [-1, 1]
            is_part_of_one = np.where(cut_off[row], beyond >= 0, beyond == 0).all(axis=1).any()
            agreement[row] = 0 if is_part_of_one else -1
        if frame != _INTRON:
            in_frame[rows] = covered(spans[rows], known_spans[theirs])
    return agreement, in_frame
