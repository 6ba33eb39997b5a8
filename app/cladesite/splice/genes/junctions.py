"""How far to trust an RNA-seq junction, by its reads and by both of its splice sites."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cladesite.evaluation.calibration import sigmoid
from cladesite.splice.dna import encode
from cladesite.splice.features.batch import Batch, Candidates
from cladesite.splice.genes.evidence_weights import JUNCTION, JUNCTION_IN_CONTEXT, weighed
from cladesite.splice.geometry import genome_key
from cladesite.splice.loading.genome import Intron
from cladesite.splice.scanning.scanner import Scanner
from cladesite.splice.scanning.support import SpanRows, Support
from cladesite.splice.spans import strongest_overlap, summed_by_key

READS, SHARE, LOG_ODDS = range(3)
"""The columns of a junction's values. Its share is of the strongest overlapping junction's reads."""
_UNCOUNTED = 20
"""The reads that an intron stands for when its file gives no count."""
_LIKELY_FROM = 0.1
_LEAST_FIT = 0.01
"""The probability in context from which a site gains."""
_WEAKEST_SITE = -12.0
_SUPPORT_OFFSET, _MOST_SUPPORT = 2.0, 2.0
"""Few false candidates have any junction, so even a doubtful one speaks for its sites."""
_MOTIF_PLACES = np.array([125, 25, 5, 1])
_MOTIFS = [["GTAG", "GCAG", "ATAC"], ["CTAC", "CTGC", "GTAT"]]
"""By strand, as the forward strand spells them. The site models score the first two."""


class Judged(NamedTuple):
    donor: np.ndarray
    acceptor: np.ndarray
    """NaN where the motif is not one that the model scores."""
    probability: np.ndarray
    likely: np.ndarray


class DescribedJunctions(NamedTuple):
    junctions: SpanRows
    order: np.ndarray
    """Where each stood in the input."""
    sites: np.ndarray
    """The site models' log-odds of each one's donor and acceptor."""
    features: dict[str, np.ndarray]


def describe_junctions(
    scanner: Scanner, contigs: Sequence[np.ndarray], reads: Mapping[Intron, float]
) -> DescribedJunctions:
    table = np.array(list(reads), np.int64).reshape(-1, 4)
    order = np.lexsort(table.T[[3, 2, 0]])
    contig, strand, start, stop = table[order].T
    spans, counts = np.column_stack([start, stop]), np.array(list(reads.values()), float)[order]
    counts[counts == 0] = _UNCOUNTED
    motif, sites = np.full(len(order), -1), np.full((len(order), 2), np.nan, np.float32)
    known = np.array([[encode(own.encode()) @ _MOTIF_PLACES for own in spelled] for spelled in _MOTIFS])
    for first, last in pairwise(np.flatnonzero(np.diff(contig, prepend=-1, append=-1))):
        codes, rows = contigs[contig[first]], np.arange(first, last)
        letters = codes.take(spans[rows][:, [0, 0, 1, 1]] + [0, 1, -2, -1], mode="clip") @ _MOTIF_PLACES
        matches = known[strand[rows]] == letters[:, None]
        motif[rows] = np.where(matches.any(axis=1), matches.argmax(axis=1), -1)
        rows = rows[matches[:, :2].any(axis=1)]
        ends = Candidates.at_ends(start[rows], stop[rows], strand[rows])
        ascending = np.argsort(ends.boundary, kind="stable")
        log_odds = scanner.site_log_odds(Batch(codes, np.array([[0, len(codes)]])), ends.take(ascending))
        sites[np.tile(rows, 2)[ascending], ends.kind[ascending]] = log_odds

    # Each strand of each contig has a range of its own.
    apart = spans + ((2 * contig + strand) * (stop.max(initial=0) + 1))[:, None]
    share = counts / strongest_overlap(apart, apart, counts)
    strength = np.nan_to_num(sites - np.log(scanner.base_rate), nan=0).clip(_WEAKEST_SITE, 6)
    features = {
        "any": np.ones(len(order)),
        "log_reads": np.log(np.minimum(counts, 300)),
        "log_share": np.log(np.maximum(share, 1e-4)),
        "alone": share == 1,
        "weaker_site": strength.min(axis=1),
        "stronger_site": strength.max(axis=1),
        "at_ac": motif == 2,
        "other_motif": motif < 0,
    }
    values = np.column_stack([counts, share, weighed(JUNCTION, features)])
    return DescribedJunctions(SpanRows(contig, strand, spans, values), order, sites, features)


def support_of(junctions: SpanRows) -> Support:
    log_odds = junctions.values[:, LOG_ODDS]
    values = np.column_stack([(log_odds + _SUPPORT_OFFSET).clip(0, _MOST_SUPPORT), log_odds])
    return Support(junctions._replace(values=values))


def junction_support(
    scanner: Scanner, contigs: Sequence[np.ndarray], reads: Mapping[Intron, float]
) -> Support:
    return support_of(describe_junctions(scanner, contigs, reads).junctions)


def context_features(
    scanner: Scanner, contigs: Sequence[np.ndarray], described: DescribedJunctions, threads: int | None
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The sites' log-odds, and the junctions' features, once a fit into a gene may speak for them.

    It never speaks against them, as many real introns lie outside reading frames.
    """
    (contig, strand, spans, _), sites = described.junctions, described.sites
    above_least = np.zeros(sites.shape)
    if scanner.context:
        ends = Candidates.at_ends(spans[:, 0], spans[:, 1], strand)
        wanted = genome_key(np.tile(contig, 2), ends.positions(), ends.strand, ends.kind)
        used = np.isin(np.arange(len(contigs)), contig)
        records = (("", codes if own else codes[:0]) for codes, own in zip(contigs, used, strict=True))
        listed = [
            (batch.site_keys(), batch.sites.score)
            for batch in scanner.scan(records, _LEAST_FIT, threads=threads)
        ]
        keys, scores = map(np.concatenate, zip(*listed, strict=True))
        above_least[np.tile(np.arange(len(contig)), 2), ends.kind] = summed_by_key(
            wanted, keys, scores - np.log(_LEAST_FIT)
        )
    sites = np.where(above_least > 0, np.maximum(sites, above_least + np.log(_LEAST_FIT)), sites)
    fit = above_least.clip(0, 9)
    return sites, described.features | {"weaker_fit": fit.min(axis=1), "stronger_fit": fit.max(axis=1)}


def judge_introns(
    scanner: Scanner, contigs: Sequence[np.ndarray], reads: Mapping[Intron, float], threads: int | None = None
) -> Judged:
    """In the order of `reads`."""
    described = describe_junctions(scanner, contigs, reads)
    sites, features = context_features(scanner, contigs, described, threads)
    log_odds = weighed(JUNCTION, features)
    if scanner.context:
        log_odds = np.maximum(log_odds, weighed(JUNCTION_IN_CONTEXT, features))
    back = np.argsort(described.order)
    with np.errstate(invalid="ignore"):
        donor, acceptor = sigmoid(sites[back]).T
    probability = sigmoid(log_odds[back])
    return Judged(donor, acceptor, probability, probability >= _LIKELY_FROM)
