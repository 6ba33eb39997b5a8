"""The proteins of DeepLoc 2 and TargetP 2 as one set, in which each protein has one partition."""

import csv
import gzip
import re
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from cladesite.localization.features.sequence.search import ProteinIndex
from cladesite.localization.prediction.factors import PEPTIDES

CLASSES = ["Cell.membrane", "Cytoplasm", "Endoplasmic.reticulum", "Extracellular", "Golgi.apparatus"]
CLASSES += ["Lysosome/Vacuole", "Mitochondrion", "Nucleus", "Peroxisome", "Plastid"]
PARTITIONS = range(5)
UNSTATED = -1
_TARGETP_KINDS = dict(zip(("noTP", "SP", "mTP", "cTP", "luTP"), range(len(PEPTIDES)), strict=True))
_SURE_HOMOLOGY = 5
"""Minus the logarithm of the E-value."""


@dataclass
class Corpus:
    """Each array has a row for each protein."""

    ids: np.ndarray
    sequences: np.ndarray
    """Only the first 200 residues, of a protein that DeepLoc lacks."""
    partitions: np.ndarray
    kingdoms: np.ndarray
    locations: np.ndarray
    """(proteins, classes) of truth values; none is true of a protein that DeepLoc lacks."""
    membrane: np.ndarray
    peptides: np.ndarray
    """A place in PEPTIDES, or UNSTATED."""
    cleavages: np.ndarray
    in_targetp: np.ndarray

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: np.ndarray) -> "Corpus":
        return Corpus(*(getattr(self, each.name)[rows] for each in fields(self)))

    @property
    def located(self) -> np.ndarray:
        return np.any(self.locations, axis=1)


def read_corpus(data: Path) -> Corpus:
    """`data` holds the folders deeploc2 and targetp2."""
    files = (data / "deeploc2" / f"swissprot_partition{number}.csv.gz" for number in PARTITIONS)
    deeploc = {row["accession"]: row for path in files for row in _rows(path, ",")}
    targetp = {row["accession"]: row for row in _rows(data / "targetp2" / "targetp.tsv.gz", "\t")}
    alone = [row for name, row in targetp.items() if name not in deeploc]
    for row, partition in zip(alone, _partitions_by_homology(alone, list(deeploc.values())), strict=True):
        # TargetP says only whether a protein is a plant's.
        kingdom = "Viridiplantae" if row["plant"] == "1" else "Metazoa"
        row |= {"partition": partition, "kingdom": kingdom, "label": "", "membrane": "0"}
    rows = [*deeploc.values(), *alone]
    stated = _sorting_signals(data / "deeploc2" / "sorting_signals.tsv.gz")
    stated |= {name: (_TARGETP_KINDS[row["type"]], int(row["cleavage"])) for name, row in targetp.items()}
    peptides, cleavages = np.array([stated.get(row["accession"], (UNSTATED, 0)) for row in rows]).T
    return Corpus(
        np.array([row["accession"] for row in rows], object),
        np.array([row["sequence"] for row in rows], object),
        np.array([int(row["partition"]) for row in rows]),
        np.array([row["kingdom"] for row in rows]),
        np.array([[name.replace(".", " ") in row["label"].split("|") for name in CLASSES] for row in rows]),
        np.array([float(row["membrane"]) > 0 for row in rows]),
        peptides,
        cleavages,
        np.array([row["accession"] in targetp for row in rows]),
    )


def _sorting_signals(path: Path) -> dict[str, tuple[int, int]]:
    """DeepLoc's signal peptides, and their last residues. TargetP has few of those of membrane proteins."""
    spans = ((row["accession"], re.match(r"SP:1-(\d+)", row["spans"])) for row in _rows(path, "\t"))
    return {name: (PEPTIDES.index("signal"), int(span[1])) for name, span in spans if span}


def _rows(path: Path, separator: str) -> list[dict[str, str]]:
    with gzip.open(path, "rt") as stream:
        return list(csv.DictReader(stream, delimiter=separator))


def _partitions_by_homology(targetp: list[dict[str, str]], deeploc: list[dict[str, str]]) -> list[str]:
    """That of each protein's nearest homologue in DeepLoc or, lacking one, its fold in TargetP."""
    index = ProteinIndex([row["sequence"] for row in deeploc])
    hits = index.search([row["sequence"] for row in targetp], np.zeros(len(targetp)), np.ones(len(deeploc)))
    hits = hits.take(hits.evidence > _SURE_HOMOLOGY)
    partitions = [row["fold"] for row in targetp]
    for query, first in zip(*np.unique(hits.queries, return_index=True), strict=True):
        partitions[query] = deeploc[hits.targets[first]]["partition"]
    return partitions
