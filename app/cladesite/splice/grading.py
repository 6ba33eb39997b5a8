"""How well a scanner finds a genome's annotated sites."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from cladesite.evaluation.ranking import auroc, average_precision
from cladesite.progress import Progress, silent
from cladesite.splice import dna
from cladesite.splice.genome import Genome
from cladesite.splice.outputs.text import probabilities

if TYPE_CHECKING:
    from cladesite.splice.scanner import Scanner

_STEPS_PER_UNIT = 1024
_SCORES = np.arange(-40 * _STEPS_PER_UNIT, 40 * _STEPS_PER_UNIT) / _STEPS_PER_UNIT
"""Candidates are counted in bins of score, so that memory does not grow with the genome."""


def grade(
    scanner: "Scanner", genome: Genome, threads: int | None = None, progress: Progress = silent
) -> Iterator[dict[str, str | float]]:
    """A row of figures for each kind of site, over every candidate on both strands."""
    known = _known_keys(genome)
    counts = np.zeros((len(dna.KINDS), 2, len(_SCORES)))
    records = (
        (name, dna.decode(codes).encode()) for name, codes in zip(genome.names, genome.contigs, strict=True)
    )
    done, total = 0, sum(map(len, genome.contigs))
    for batch in scanner.scan(records, 0, threads=threads):
        record, position, strand, kind, score = batch.sites
        keys = _keys(record.astype(np.int64) + batch.first_record, position, strand, kind)
        real = known[np.searchsorted(known[:-1], keys)] == keys
        bins = np.floor((score - _SCORES[0]) * _STEPS_PER_UNIT).clip(0, len(_SCORES) - 1).astype(int)
        np.add.at(counts, (kind, real.astype(int), bins), 1)
        done += batch.bases
        progress(done / total, f"Scanning {genome.organism}")
    for name, (decoys, sites) in zip(dna.KINDS, counts, strict=True):
        yield {"kind": name, **_figures(decoys, sites)}


def _keys(record: np.ndarray, position: np.ndarray, strand: np.ndarray, kind: np.ndarray | int) -> np.ndarray:
    return record << 36 | position << 2 | strand << 1 | kind


def _known_keys(genome: Genome) -> np.ndarray:
    contig, strand, start, stop = np.array(genome.introns, np.int64).T
    donors, acceptors = np.where(strand == dna.PLUS, [start + 1, stop], [stop, start + 1])
    return np.union1d(
        _keys(contig, donors, strand, dna.DONOR), _keys(contig, acceptors, strand, dna.ACCEPTOR)
    )


def _figures(decoys: np.ndarray, sites: np.ndarray) -> dict[str, float]:
    ranking = np.repeat([False, True], len(_SCORES)), np.tile(_SCORES, 2), np.append(decoys, sites)
    real, called = sites.sum(), (decoys + sites)[_SCORES >= 0].sum()
    found = sites[_SCORES >= 0].sum()
    figures = {
        "auprc": average_precision(*ranking),
        "auroc": auroc(*ranking),
        "precision": found / max(called, 1),
        "recall": found / real,
        "f1": 2 * found / (real + called),
        "expected_over_true": (decoys + sites) @ probabilities(_SCORES) / real,
    }
    counted = {"sites": int(real), "candidates": int(real + decoys.sum())}
    return counted | {name: round(float(value), 4) for name, value in figures.items()}
