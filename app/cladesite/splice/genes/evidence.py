"""What junctions and aligned proteins say of each edge of a graph. Where there are none, they say nothing."""

from collections.abc import Sequence

import numpy as np

from cladesite.formats.annotation import gaps
from cladesite.splice.dna import PLUS
from cladesite.splice.genes.graph import ACCEPTOR_SITE, DONOR_SITE, START_CODON, STOP_CODON, Graph, oriented
from cladesite.splice.genes.junctions import LOG_ODDS, READS, SHARE
from cladesite.splice.genes.records import AlignedProtein
from cladesite.splice.scanning.support import SpanRows, Support
from cladesite.splice.spans import covered, strongest_overlap, summed_at, summed_by_key

_SAME_GENE = 500
"""A junction this near shows that a gene is expressed."""
_PIECE, _PHASE, _IDENTITY, _AT_START, _AT_END = range(5)
"""The columns of the values of aligned pieces."""
_EXON, _INTRON = range(2)
_PROTEIN_SUPPORT = 1.0


def junction_features(graph: Graph, junctions: SpanRows) -> dict[str, np.ndarray]:
    own = junctions.take(junctions.strand == graph.strand)
    known, (reads, share, log_odds) = (
        oriented(graph.strand, own.spans),
        own.values[:, [READS, SHARE, LOG_ODDS]].T,
    )
    spans, roles, is_exon = graph.spans, graph.roles, graph.is_exon
    is_intron = (roles == (DONOR_SITE, ACCEPTOR_SITE)).all(axis=1)
    seen, own_share, trust = (
        is_intron * summed_at(spans, known, values) for values in (reads, share, log_odds)
    )
    # A doubtful junction speaks against nothing.
    sure = reads / (1 + np.exp(-log_odds))
    rival, nearby = (
        np.log1p(strongest_overlap(spans + np.array([-by, by]), known, sure)) for by in (0, _SAME_GENE)
    )
    # The reads that join an exon to its neighbours.
    entering, leaving = (np.log1p(summed_by_key(spans[:, end], known[:, 1 - end], reads)) for end in range(2))
    joined = np.maximum(entering * (roles[:, 0] == ACCEPTOR_SITE), leaving * (roles[:, 1] == DONOR_SITE))
    before, after = (
        np.log1p(strongest_overlap(spans[:, [end, end]] + [-1, 1], known, sure)) for end in range(2)
    )
    donor_inside, acceptor_inside = (
        np.log1p(strongest_overlap(spans + np.array([1, -1]), known[:, [end, end]] + [-end, 1 - end], sure))
        for end in range(2)
    )
    holds, overruns = np.minimum(donor_inside, acceptor_inside), np.maximum(donor_inside, acceptor_inside)
    unseen, seen_at_all = is_intron & (seen == 0), seen > 0
    return {
        "intron_seen": seen_at_all,
        "intron_log_reads": np.log(seen.clip(1, 300)),
        "intron_log_share": np.log(np.where(seen_at_all, own_share, 1).clip(1e-3)),
        "intron_log_odds": trust.clip(-5, 5),
        "intron_unseen_beside_junctions": unseen * nearby.clip(0, 2.5),
        "intron_unseen_beside_many_reads": unseen * (nearby - 2.5).clip(0, 3),
        "intron_unseen_across_junctions": unseen * rival.clip(0, 3),
        "exon_across_junctions": is_exon * rival.clip(0, 3),
        "exon_across_stronger_junctions": is_exon * (rival - joined).clip(0, 4),
        "exon_holds_stronger_junction": is_exon * (holds - joined).clip(0, 4),
        "exon_overruns_stronger_site": is_exon * (overruns - joined).clip(0, 4),
        "start_inside_junction": (roles[:, 0] == START_CODON) * before.clip(0, 3),
        "stop_inside_junction": (roles[:, 1] == STOP_CODON) * after.clip(0, 3),
    }


def aligned_pieces(proteins: Sequence[AlignedProtein]) -> SpanRows:
    """The exons and introns of the alignments."""
    rows: list[tuple[float, ...]] = []
    for (contig, strand, exons, _), phase, identity, from_first_residue in proteins:
        passed, along = -phase, exons[:: 1 if strand == PLUS else -1]
        for number, (start, stop) in enumerate(along):
            at_ends = number == 0 and from_first_residue, number == len(along) - 1
            rows.append((contig, strand, start, stop, _EXON, passed % 3, identity, *at_ends))
            passed += stop - start
        rows += [(contig, strand, *gap, _INTRON, 0, identity, 0, 0) for gap in gaps(exons)]
    table = np.array(rows, float).reshape(-1, 9)
    table = table[np.argsort(table[:, 0], kind="stable")]
    whole = table[:, :4].astype(np.int64)
    return SpanRows(whole[:, 0], whole[:, 1], whole[:, 2:], table[:, 4:])


def protein_support(pieces: SpanRows) -> Support:
    introns = pieces.take(pieces.values[:, _PIECE] == _INTRON)
    values = np.column_stack(
        [_PROTEIN_SUPPORT * introns.values[:, _IDENTITY], np.full(len(introns.contig), -np.inf)]
    )
    return Support(introns._replace(values=values))


def protein_features(graph: Graph, pieces: SpanRows) -> dict[str, np.ndarray]:
    own = pieces.take(pieces.strand == graph.strand)
    known, (piece, phase, identity, at_start, at_end) = oriented(graph.strand, own.spans), own.values.T
    spans, roles, is_exon, coding = graph.spans, graph.roles, graph.is_exon, piece == _EXON
    # Close relatives count for much more than distant ones.
    trust = identity**3
    frame, in_frame = (known[:, 0] - phase) % 3, np.zeros(len(spans))
    own_frame = (graph.spans[is_exon, 0] - graph.exons.phase) % 3
    for each in range(3):
        rows = np.flatnonzero(own_frame == each)
        in_frame[rows] = covered(spans[rows], known[coding & (frame == each)])
    aligned, spliced = (strongest_overlap(spans, known[rows], trust[rows]) for rows in (coding, ~coding))
    intron = ~is_exon * summed_at(spans, known[~coding], trust[~coding])
    at_codon = roles == (START_CODON, STOP_CODON)
    start = summed_by_key(spans[:, 0], known[:, 0], trust * at_start)
    stop = summed_by_key(spans[:, 1] + 3, known[:, 1], trust * at_end)
    first_bases = known[:, [0, 0]] + [0, 1]
    other_start = strongest_overlap(spans - np.array([300, 0]), first_bases, trust * at_start) * (start == 0)
    near = spans + np.array([-60, 60])
    across_start = ~is_exon * (intron == 0) * strongest_overlap(near, first_bases, trust * at_start)
    beyond = spans[:, [0, 0]] - [6, 0], spans[:, [1, 1]] + [3, 9]
    before, after = (strongest_overlap(places, known, trust) for places in beyond)
    return {
        "intron_aligned": intron.clip(0, 1),
        "intron_aligned_again": np.log(intron.clip(1)),
        "intron_across_exons": ~is_exon * (intron == 0) * aligned,
        "intron_across_introns": ~is_exon * (intron == 0) * spliced,
        "exon_in_frame": aligned * np.log1p(in_frame / 30),
        "exon_unaligned": is_exon
        * np.maximum(aligned, spliced)
        * np.log1p((spans[:, 1] - spans[:, 0] - in_frame) / 30),
        "exon_across_introns": is_exon * spliced,
        "start_aligned": at_codon[:, 0] * start.clip(0, 1),
        "start_beside_aligned_start": at_codon[:, 0] * other_start,
        "intron_across_start": across_start,
        "stop_aligned": at_codon[:, 1] * stop.clip(0, 1),
        "start_inside_alignment": at_codon[:, 0] * before,
        "stop_inside_alignment": at_codon[:, 1] * after,
    }
