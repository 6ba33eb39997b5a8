"""One strand's exons, joined by every plausible intron. A path through the graph is a set of genes.

Places run 5' to 3', so on the minus strand they are the negatives of forward-strand boundaries.
"""

from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import PLUS, N
from cladesite.splice.genes.exons import CODON, EDGE, SPLICE_SITE, Exons, Parts
from cladesite.splice.spans import summed_at

START_CODON, ACCEPTOR_SITE, FIRST_BASE = (CODON, SPLICE_SITE, EDGE)
STOP_CODON, DONOR_SITE, LAST_BASE = (3 + CODON, 3 + SPLICE_SITE, 3 + EDGE)
"""The roles of nodes. The first and last bases are those of a contig, or beside a gap in it."""
_SLOTS = 32
"""Node keys at each place: one for each role and phase."""
_SHORTEST_INTRON, _LONGEST_INTRON = 15, 1_000_000
_MOST_NODES_SPANNED = 600
_LEAST_PAIRING = -9.0
"""The log of both sites' posteriors, less the cost of the exons between them."""
_COST_OF_AN_EXON = 1.0


class Nodes(NamedTuple):
    place: np.ndarray
    role: np.ndarray
    phase: np.ndarray
    bases: np.ndarray
    posterior: np.ndarray
    contig: np.ndarray
    exon: np.ndarray
    """The likeliest exon that begins or ends there, or -1."""


class Edges(NamedTuple):
    """Exons and then introns, each from its `tail` node to its `head` node."""

    tail: np.ndarray
    head: np.ndarray
    by_head: np.ndarray
    """The edges' order."""
    opens: np.ndarray
    """By node: 1 where a gene may begin, -1 where one ends, and 0 inside."""


class Graph(NamedTuple):
    strand: int
    exons: Exons
    nodes: Nodes
    edges: Edges
    intron_posterior: np.ndarray
    """From the gene pass, and 0 for an intron that it did not list."""
    contigs: np.ndarray
    """A row of first and last place for each."""

    @property
    def is_exon(self) -> np.ndarray:
        return np.arange(len(self.edges.tail)) < len(self.exons.start)

    @property
    def spans(self) -> np.ndarray:
        """Each edge's two places."""
        return self.nodes.place[np.column_stack(self.edges[:2])]

    @property
    def roles(self) -> np.ndarray:
        return self.nodes.role[np.column_stack(self.edges[:2])]

    @property
    def introns(self) -> tuple[np.ndarray, np.ndarray]:
        """Their tails and heads."""
        return self.edges.tail[len(self.exons.start) :], self.edges.head[len(self.exons.start) :]


def oriented(strand: int, spans: np.ndarray) -> np.ndarray:
    """Rows of start and stop as 5' and 3' places, or back again."""
    return spans if strand == PLUS else -spans[:, ::-1]


def build_graph(
    parts: Parts, strand: int, contigs: np.ndarray, stretches: np.ndarray, stops: np.ndarray
) -> Graph:
    """`stretches` are the bounds of the `contigs`, divided at their gaps."""
    exons = parts.exons.take(np.flatnonzero(parts.exons.strand == strand))
    contigs, stretches = (np.sort(oriented(strand, bounds), axis=0) for bounds in (contigs, stretches))
    places = oriented(strand, np.column_stack([exons.start, exons.stop]))
    phases = np.column_stack([exons.phase, (exons.phase + exons.stop - exons.start) % 3])
    keys = _keys(places, exons.ends + np.array([0, STOP_CODON]), phases * (exons.ends == SPLICE_SITE))
    keys, node_of = np.unique(
        np.append(keys, _keys(stretches, np.array([FIRST_BASE, LAST_BASE]), 0)), return_inverse=True
    )
    ends = node_of[: places.size].reshape(-1, 2)

    place, slot = np.divmod(keys, _SLOTS)
    role, phase = np.divmod(slot, 3)
    likeliest, bases = np.full(len(keys), -1), np.zeros(len(keys), np.uint8)
    order = np.argsort(exons.posterior, kind="stable")
    likeliest[ends[order]], bases[ends] = order[:, None], exons.bases
    posterior = np.bincount(ends.ravel(), exons.posterior.repeat(2), len(keys)).clip(0, 1)
    posterior = np.where(role % 3 == EDGE, 1.0, posterior)
    contig = np.searchsorted(contigs[:, 0], place, side="right") - 1
    nodes = Nodes(place, role, phase, bases, posterior, contig, likeliest)

    own = parts.introns[:, 0] == strand
    listed = oriented(strand, parts.introns[own, 1:])
    pairs = [_paired(nodes), *(_joining(keys, listed, phase) for phase in range(3))]
    tails, heads = np.divmod(
        np.unique(np.concatenate([tail * len(keys) + head for tail, head in pairs])), len(keys)
    )
    open_frame = ~_makes_stop(nodes, tails, heads, stops)
    tails, heads = tails[open_frame], heads[open_frame]
    found = summed_at(np.column_stack([place[tails], place[heads]]), listed, parts.intron_posterior[own])

    tail, head = np.append(ends[:, 0], tails), np.append(ends[:, 1], heads)
    opens = np.isin(role, (START_CODON, FIRST_BASE)).astype(np.int8) - np.isin(role, (STOP_CODON, LAST_BASE))
    return Graph(
        strand, exons, nodes, Edges(tail, head, np.argsort(head, kind="stable"), opens), found, contigs
    )


def _keys(place: np.ndarray, role: np.ndarray | int, phase: np.ndarray | int) -> np.ndarray:
    return place * _SLOTS + 3 * role + phase


def _joining(keys: np.ndarray, introns: np.ndarray, phase: int) -> tuple[np.ndarray, np.ndarray]:
    """The nodes of the introns that have one of this phase at both ends."""
    wanted = _keys(introns, np.array([DONOR_SITE, ACCEPTOR_SITE]), phase)
    rows = np.searchsorted(keys, wanted).clip(0, len(keys) - 1)
    tails, heads = rows[(keys[rows] == wanted).all(axis=1)].T
    return tails, heads


def _makes_stop(nodes: Nodes, tails: np.ndarray, heads: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Whether the codon that an intron splits is a stop codon."""
    is_stop = np.pad(stops.reshape(4, 4, 4), (0, 1)).ravel()
    four_bases, phase = (N + 1) ** 2 * nodes.bases[tails].astype(int) + nodes.bases[heads], nodes.phase[tails]
    codon = np.where(phase == 1, four_bases % (N + 1) ** 3, four_bases // (N + 1))
    return is_stop[codon] & (phase > 0) & (nodes.role[heads] == ACCEPTOR_SITE)


@kernel
def _paired(nodes: Nodes) -> tuple[np.ndarray, np.ndarray]:
    """Each donor with the acceptors of its phase that follow, however far, until likely exons intervene.

    An intron may also run off its contig or into a gap, or come from one.
    """
    place, role, phase, _, posterior, contig, _ = nodes
    logs, tails, heads = np.log(posterior), [], []
    for tail in range(len(place)):
        if role[tail] != DONOR_SITE and role[tail] != FIRST_BASE:
            continue
        credit, from_edge, to_edge = logs[tail] - _LEAST_PAIRING, role[tail] == FIRST_BASE, True
        for head in range(tail + 1, min(tail + _MOST_NODES_SPANNED, len(place))):
            length = place[head] - place[tail]
            if credit < 0 or length > _LONGEST_INTRON or contig[head] != contig[tail]:
                break
            if role[head] == ACCEPTOR_SITE:
                fits = from_edge or (phase[head] == phase[tail] and length >= _SHORTEST_INTRON)
                if fits and credit + logs[head] >= 0:
                    tails.append(tail)
                    heads.append(head)
            elif role[head] == LAST_BASE:
                if from_edge:
                    break
                if to_edge:
                    tails.append(tail)
                    heads.append(head)
                to_edge = False
            elif role[head] >= STOP_CODON:
                credit -= _COST_OF_AN_EXON * posterior[head]
    return np.array(tails), np.array(heads)
