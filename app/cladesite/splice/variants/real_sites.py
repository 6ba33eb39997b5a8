"""Which sites of the reference are real: by the annotation, and by a scan of the sequence around them."""

from collections.abc import Iterator
from concurrent.futures import Future
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np

from cladesite.compiled import count_below, kernel
from cladesite.evaluation.calibration import sigmoid
from cladesite.splice.geometry import intron_to_the_right, site_key
from cladesite.splice.scanning.scanner import Scanner
from cladesite.splice.variants.reference import Reference

ANNOTATED = 0.9
"""The least probability of an annotated site."""
TILE, TILE_MARGIN = 50_000, 5_000
"""Sequence further off than the margin hardly changes a site's probability."""
LEAST_PROBABILITY = 0.001
PER_GENE = 2**41
"""Above every site key. Adding a multiple of it for each gene keeps the genes apart in one sorted array."""

Tile = tuple[int, int]
"""A contig, and where in it the tile starts."""


class RealSites(NamedTuple):
    scanned: np.ndarray
    """Sorted site keys, of places counted over all contigs."""
    probability: np.ndarray
    """Of each scanned site."""
    annotated: np.ndarray
    """Sorted site keys, by gene."""
    exon_edges: np.ndarray
    """By gene: the first site key of each exon, and the first one past it."""


@kernel
def real_sites_between(sites: RealSites, gene: int, first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
    """Keys and probabilities for one gene, from cut to cut. In its exons, only the annotation counts."""
    low, high, shift = site_key(first, 0, 0), site_key(last + 1, 0, 0), gene * PER_GENE
    start, stop = count_below(sites.scanned, low), count_below(sites.scanned, high)
    own = sites.annotated[
        count_below(sites.annotated, shift + low) : count_below(sites.annotated, shift + high)
    ]
    count = stop - start
    keys, probability = np.empty(count + len(own), np.int64), np.empty(count + len(own))
    for i in range(count):
        keys[i] = sites.scanned[start + i]
        in_exon = count_below(sites.exon_edges, shift + keys[i] + 1) % 2
        probability[i] = 0 if in_exon else sites.probability[start + i]
    for i in range(len(own)):
        keys[count + i], probability[count + i] = own[i] - shift, ANNOTATED
    return keys, probability


class TileScans:
    """Scans only the tiles that hold a variant, once each.

    The tiles are fixed by the genome, so a variant's score does not depend on the other variants.
    """

    def __init__(self, scanner: Scanner, reference: Reference) -> None:
        self._scanner, self._reference = scanner, reference
        self._tiles: dict[Tile, Future[tuple[np.ndarray, np.ndarray]]] = {}
        self._lock = Lock()

    def sites(
        self, first: np.ndarray, last: np.ndarray, contigs: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sorted keys and probabilities, covering at least these ranges of cuts, each shorter than a tile."""
        if not self._scanner.context:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        starts = (np.array([first, last]) - self._reference.edges[contigs]) // TILE * TILE
        tiles = sorted(set(zip(contigs.tolist() * 2, starts.ravel().tolist(), strict=True)))
        with self._lock:
            new = [tile for tile in tiles if tile not in self._tiles]
            self._tiles.update((tile, Future()) for tile in new)
        try:
            for tile, found in zip(new, self._scan(new), strict=True):
                self._tiles[tile].set_result(found)
        except BaseException as error:  # Other threads may be waiting for these tiles.
            for tile in new:
                if not self._tiles[tile].done():
                    self._tiles[tile].set_exception(error)
            raise
        keys, probability = zip(*(self._tiles[tile].result() for tile in tiles), strict=True)
        return np.concatenate(keys), np.concatenate(probability)

    def _scan(self, tiles: list[Tile]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        edges = self._reference.edges
        spans = [
            (edges[c] + max(start - TILE_MARGIN, 0), min(edges[c] + start + TILE + TILE_MARGIN, edges[c + 1]))
            for c, start in tiles
        ]
        records = (("", self._reference.codes[start:stop]) for start, stop in spans)
        for batch in self._scanner.scan(records, LEAST_PROBABILITY, threads=1):
            record, position, strand, kind, score = batch.sites
            keys = site_key(position - intron_to_the_right(strand, kind), strand, kind)
            bounds = np.searchsorted(record, np.arange(len(batch.names) + 1))
            for number, (low, high) in enumerate(pairwise(bounds), batch.first_record):
                contig, start = tiles[number]
                order = low + np.argsort(keys[low:high])
                placed, first = (
                    keys[order] + site_key(spans[number][0], 0, 0),
                    site_key(edges[contig] + start, 0, 0),
                )
                inside = (first <= placed) & (placed < first + site_key(TILE, 0, 0))
                yield placed[inside], sigmoid(score[order][inside]).astype(np.float32)
