"""What level 1 reads of each exon and intron of a graph. Values are of about unit size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import PLUS, A, C, G, N, T
from cladesite.splice.genes import exons as exon_table
from cladesite.splice.genes.exons import EDGE, Exons
from cladesite.splice.genes.graph import START_CODON, STOP_CODON, Graph, oriented
from cladesite.splice.structure.features import ORGANISM_FEATURES

_BIN = 64
_REACHES = 400, 2500, 15_000
_SIDES = "upstream", "downstream"
_BASES = "t_over_a", "g_over_c", "gc", "cpg"
"""Transcription leaves a strand richer in T and G, and many genes begin among CpGs."""
_ORGANISM = (*ORGANISM_FEATURES, "organism/intron_length")
_OF_A_SITE = "signal", "level1_log_odds", "level1_correction"
_OF_ITS_EXON = "coding_odds", "repeated", "flanks_repeated", "length"

EXON_FEATURES = (
    *exon_table.FEATURES,
    *(
        "five_prime/log_posterior",
        "three_prime/log_posterior",
        "covered_on_own_strand",
        "covered_on_other_strand",
    ),
    *(f"exons_{side}_within_{reach}" for side in _SIDES for reach in _REACHES),
    *(f"other_strand_exons_within_{reach}" for reach in _REACHES[1:]),
    *(
        f"{codon}_within_{reach}"
        for codon in ("stops_upstream", "starts_downstream")
        for reach in _REACHES[:2]
    ),
    *(f"{place}/{name}" for place in (*_SIDES, "five_prime") for name in _BASES),
    *_ORGANISM,
)
INTRON_FEATURES = (
    *("cut_off", "length", "long", "prior", "listed", "log_posterior", "phase_1", "phase_2", "whole_codons"),
    *("exons_inside", "other_strand_exons_inside", "starts_inside", "stops_inside", *_BASES),
    *(
        f"{end}/{name}"
        for end in ("donor", "acceptor")
        for name in ("log_posterior", *_OF_A_SITE, *_OF_ITS_EXON)
    ),
    "gc_difference",
    *_ORGANISM,
)


class BaseCounts(NamedTuple):
    """Running counts at every `_BIN` bases: T less A, G less C, G and C, CpG, and known bases."""

    sums: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray) -> "BaseCounts":
        return cls(_running_counts(codes))

    def features(self, strand: int, spans: np.ndarray, usual_gc: float) -> np.ndarray:
        first, last = np.rint(oriented(strand, spans) / _BIN).astype(int).T
        weak, strong, gc, cpg, known = (self.sums[last] - self.sums[first]).astype(np.float32).T
        skews = (1 if strand == PLUS else -1) * np.array([weak, strong]) / np.sqrt(known + _BIN)
        rich = 8 * (gc - usual_gc * known) / (known + _BIN)
        return np.column_stack(
            [*np.arcsinh(skews) / 2, rich, np.log((cpg + 2) / (gc**2 / (4 * known + 1) + 2))]
        )


def _mass(places: np.ndarray, weights: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Gives the weight of the places up to each of some others."""
    order = np.argsort(places, kind="stable")
    ascending, totals = places[order], np.append(0, np.cumsum(weights[order]))
    return lambda limits: totals[np.searchsorted(ascending, limits, side="right")]


def graph_features(
    graph: Graph,
    everywhere: Exons,
    counts: BaseCounts,
    priors: np.ndarray,
    traits: np.ndarray,
    usual_gc: float,
) -> tuple[np.ndarray, np.ndarray]:
    """A row for each exon, and a row for each intron. `priors` are the introns' weights."""
    exons, nodes, strand = graph.exons, graph.nodes, graph.strand
    place, (low, high) = nodes.place, graph.contigs[nodes.contig].T
    spans = oriented(strand, np.column_stack([everywhere.start, everywhere.stop]))
    own = everywhere.strand == strand
    (begun, ended), (others_begun, others_ended) = (
        [_mass(edges, everywhere.posterior[rows]) for edges in spans[rows].T] for rows in (own, ~own)
    )
    starts, stops = (
        _mass(place, nodes.posterior * (nodes.role == role)) for role in (START_CODON, STOP_CODON)
    )

    def moved(rows: np.ndarray, by: int) -> np.ndarray:
        return (place[rows] + by).clip(low[rows], high[rows])

    def bases(first: np.ndarray, last: np.ndarray) -> np.ndarray:
        return counts.features(strand, np.column_stack([first, last]), usual_gc)

    log_posterior = np.log(nodes.posterior) / 3 + 1
    tail, head = graph.edges.tail[: len(exons.start)], graph.edges.head[: len(exons.start)]
    middle = (place[tail] + place[head]) // 2
    nearby = [
        *(ended(place[tail]) - ended(moved(tail, -reach)) for reach in _REACHES),
        *(begun(moved(head, reach)) - begun(place[head]) for reach in _REACHES),
        *(others_begun(moved(head, reach)) - others_ended(moved(tail, -reach)) for reach in _REACHES[1:]),
        *(stops(place[tail]) - stops(moved(tail, -reach)) for reach in _REACHES[:2]),
        *(starts(moved(head, reach)) - starts(place[head]) for reach in _REACHES[:2]),
    ]
    around = bases(moved(tail, -3000), place[tail]), bases(place[head], moved(head, 3000))
    of_exons = [
        *(exons.features, log_posterior[tail], log_posterior[head]),
        *(begun(middle) - ended(middle), others_begun(middle) - others_ended(middle)),
        np.log(np.array(nearby, np.float32).T.clip(0) + 0.1) / 2,
        *(*around, bases(moved(tail, -300), moved(tail, 200))),
    ]

    tail, head = graph.introns
    length, listed = place[head] - place[tail], graph.intron_posterior
    phase = np.maximum(nodes.phase[tail], nodes.phase[head])
    inside = [(total := mass(place))[head] - total[tail] for mass in (ended, others_ended, starts, stops)]
    padded = np.vstack([exons.features, np.zeros(exons.features.shape[1], np.float32)])
    at_edge = nodes.role % 3 == EDGE
    exon = np.where(at_edge, -1, nodes.exon)
    of_introns = [
        *(
            at_edge[tail] | at_edge[head],
            np.log(length) / 2 - 3,
            np.log(np.maximum(length / 2000, 1)),
            priors / 4 + 2,
        ),
        *(listed > 0, np.log(listed + 1e-3) / 3 + 1, phase == 1, phase == 2, length % 3 == 0),
        *(np.log(np.array(inside, np.float32).T.clip(0) + 0.1) / 2 + 1, bases(place[tail], place[head])),
    ]
    for rows, end in ((tail, "three_prime"), (head, "five_prime")):
        names = [*(f"{end}/{name}" for name in _OF_A_SITE), *_OF_ITS_EXON]
        of_introns += [
            log_posterior[rows],
            padded[:, list(map(exon_table.FEATURES.index, names))][exon[rows]],
        ]
    everyone = np.arange(len(place))
    gc = bases(moved(everyone, -1000), moved(everyone, 1000))[:, _BASES.index("gc")]
    of_introns.append(np.abs(gc[head] - gc[tail]))
    return _table(of_exons, traits), _table(of_introns, traits)


def _table(columns: list[np.ndarray], traits: np.ndarray) -> np.ndarray:
    columns = [*columns, np.broadcast_to(traits, (len(columns[0]), len(traits)))]
    return np.column_stack([column.astype(np.float32, copy=False) for column in columns])


@kernel
def _running_counts(codes: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(codes) // _BIN + 2, 5), np.int32)
    for row in range(len(sums) - 1):
        part, following = codes[row * _BIN : (row + 1) * _BIN], codes[row * _BIN + 1 : (row + 1) * _BIN + 1]
        a = c = g = t = n = cpg = np.uint8(0)
        for i in range(len(part)):
            a, c, g = np.uint8(a + (part[i] == A)), np.uint8(c + (part[i] == C)), np.uint8(g + (part[i] == G))
            t, n = np.uint8(t + (part[i] == T)), np.uint8(n + (part[i] == N))
        for i in range(len(following)):
            cpg = np.uint8(cpg + ((part[i] == C) & (following[i] == G)))
        for column, count in enumerate(
            (np.int64(t) - a, np.int64(g) - c, np.int64(g) + c, np.int64(cpg), len(part) - np.int64(n))
        ):
            sums[row + 1, column] = sums[row, column] + count
    return sums
