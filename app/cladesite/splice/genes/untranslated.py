"""Adding the introns of untranslated regions, which only junctions can show."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import numpy as np

from cladesite.splice.dna import PLUS
from cladesite.splice.genes.junctions import LOG_ODDS, READS, SHARE
from cladesite.splice.genes.records import Gene, PredictedTranscript
from cladesite.splice.scanning.support import SpanRows

_FEWEST_READS, _LEAST_SHARE, _LEAST_LOG_ODDS = 3, 0.3, 0.0
_LONGEST_LEADER_EXON, _LONGEST_TRAILER_EXON = 250, 120
_OUTERMOST = 30
"""Junctions do not show where a transcript ends, so its outermost exon gets only a read's anchor."""


def with_untranslated_introns(genes: list[Gene], junctions: SpanRows, bounds: np.ndarray) -> Iterator[Gene]:
    """For one strand's genes and junctions, in the coordinates of the contigs' `bounds`."""
    values = junctions.values
    strong = (values[:, READS] >= _FEWEST_READS) & (values[:, SHARE] >= _LEAST_SHARE)
    own = junctions.take(strong & (values[:, LOG_ODDS] >= _LEAST_LOG_ODDS))
    # Mirrored, an intron to the left is found as one to the right is.
    to_the_left, to_the_right = (
        sorted(zip(*spans.T.tolist(), own.values[:, READS].tolist(), strict=True))
        for spans in (-own.spans[:, ::-1], own.spans)
    )
    extents = np.array([gene[0].transcript.coding for gene in genes], np.int64).reshape(-1, 2)
    starts, stops = np.sort(extents, axis=0).T.tolist()

    def extended(predicted: PredictedTranscript) -> PredictedTranscript:
        contig, strand, exons, _ = transcript = predicted.transcript
        (first, _), (_, last), (low, high) = exons[0], exons[-1], bounds[contig].tolist()
        # Neither past the contig nor into the next gene.
        low = max([low, *stops[max((earlier := bisect_right(stops, first)) - 1, 0) : earlier]])
        high = min([high, *starts[(later := bisect_left(starts, last)) : later + 1]])
        reaches = (
            (not predicted.lacks_start) * _LONGEST_LEADER_EXON,
            (not predicted.lacks_stop) * _LONGEST_TRAILER_EXON,
        )
        left, right = reaches[:: 1 if strand == PLUS else -1]
        before = [-edge for edge in reversed(_onward(to_the_left, -first, -low, left))]
        inner = [edge for exon in exons for edge in exon][1:-1]
        edges = [*before, *inner, *_onward(to_the_right, last, high, right)]
        return predicted._replace(
            transcript=transcript._replace(exons=tuple(zip(edges[::2], edges[1::2], strict=True)))
        )

    return ([extended(transcript) for transcript in gene] for gene in genes)


def _onward(junctions: list[tuple[int, int, float]], end: int, limit: int, reach: int) -> list[int]:
    """The exon edges that replace a transcript's right `end`. Each intron is the strongest in reach."""
    edges: list[int] = []
    while near := [
        own
        for own in junctions[bisect_left(junctions, (end,)) : bisect_left(junctions, (end + reach,))]
        if own[1] < limit
    ]:
        start, stop, _ = max(near, key=lambda own: own[2])
        edges, end = [*edges, start, stop], stop + 1
    return [*edges, min(edges[-1] + _OUTERMOST, limit)] if edges else [end]
