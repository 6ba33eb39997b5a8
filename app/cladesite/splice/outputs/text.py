"""The text formats: each turns a batch of results into rows."""

from collections.abc import Iterator, Sequence

import numpy as np

from cladesite.formats.rows import RowFormat
from cladesite.formats.tables.cells import inert
from cladesite.splice.dna import KINDS, STRANDS
from cladesite.splice.geometry import intron_to_the_right, site_class
from cladesite.splice.scanning.sites import ScanBatch

SCORE_DECIMALS = 4
PROBABILITY_DECIMALS = 6
SITES_HEADER = b"sequence\tposition\tstrand\tkind\tscore\tprobability\n"
INTRONS_HEADER = b"sequence\tstart\tend\tstrand\tprobability\n"
_LOWEST_SPSC, _HIGHEST_SPSC = -7, 13
"""The lowest is what aligners give a position that is not listed."""


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Exact to the decimals written, and far quicker than `sigmoid`, which keeps the smallest odds too."""
    return 0.5 + 0.5 * np.tanh(0.5 * scores)


def site_format(template: str, decimals: Sequence[int], kinds: Sequence[str] = KINDS) -> RowFormat:
    spelled = (
        template.replace("STRAND", strand).replace("KIND", kind) for strand in STRANDS for kind in kinds
    )
    return RowFormat(list(spelled), decimals)


_TSV = site_format("\t{}\tSTRAND\tKIND\t{}\t{}\n", [0, SCORE_DECIMALS, PROBABILITY_DECIMALS])
_BED = site_format("\t{}\t{}\tKIND\t{}\tSTRAND\n", [0, 0, 0])
_SPSC = site_format("\t{}\tSTRAND\tKIND\t{}\n", [0, 0], "DA")
_HINTS = site_format("\tcladesite\tKIND\t{}\t{}\t{}\tSTRAND\t.\tsrc=P\n", [0, 0, 4], ["dss", "ass"])
_INTRONS = RowFormat([f"\t{{}}\t{{}}\t{strand}\t{{}}\n" for strand in STRANDS], [0, 0, PROBABILITY_DECIMALS])


def _render(rows: RowFormat, batch: ScanBatch, *columns: np.ndarray) -> Iterator[bytes]:
    sites = batch.sites
    return rows.render(batch.names, sites.record, site_class(sites.strand, sites.kind), *columns)


def tsv_rows(batch: ScanBatch) -> Iterator[bytes]:
    sites, batch = batch.sites, batch._replace(names=list(map(inert, batch.names)))
    return _render(_TSV, batch, sites.position, sites.score, probabilities(sites.score))


def bed_rows(batch: ScanBatch) -> Iterator[bytes]:
    sites = batch.sites
    return _render(_BED, batch, sites.position - 1, sites.position, 1000 * probabilities(sites.score))


def hint_rows(batch: ScanBatch) -> Iterator[bytes]:
    sites = batch.sites
    return _render(_HINTS, batch, sites.position, sites.position, probabilities(sites.score))


def spsc_rows(batch: ScanBatch, base_rates: Sequence[float]) -> Iterator[bytes]:
    """The offset counts the bases left of the cut, and the score is 2 log2(p / base rate)."""
    sites = batch.sites
    ratio = (1 + np.exp(-sites.score.clip(-30, 30))) * np.array(base_rates, np.float32).take(sites.kind)
    score = (-2 * np.log2(ratio)).clip(_LOWEST_SPSC, _HIGHEST_SPSC)
    return _render(_SPSC, batch, sites.position - intron_to_the_right(sites.strand, sites.kind), score)


def lowest_useful_spsc(base_rates: Sequence[float]) -> float:
    """The probability under which a row tells an aligner no more than its absence does."""
    return min(base_rates) * 2 ** ((_LOWEST_SPSC + 0.5) / 2)


def intron_rows(batch: ScanBatch) -> Iterator[bytes]:
    assert batch.introns is not None
    record, start, end, strand, probability = batch.introns
    return _INTRONS.render(list(map(inert, batch.names)), record, strand, start, end, probability)
