"""Small genomes whose splice signals and codon usage drift along a tree."""

from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from cladesite.formats.annotation import GeneModel

_STOPS = ("TAA", "TAG", "TGA")
_CODONS = np.array([codon for codon in map("".join, product("ACGT", repeat=3)) if codon not in _STOPS])
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
# Capitals are invariant, and a small letter is that position's favourite base.
_DONOR = "cagGTaagt"
_BRANCH_POINT = "ctaac"
_ACCEPTOR = "ttttcttttgcAGg"
_GC_DONOR_SHARE = 0.02


class SimulatedGenome(NamedTuple):
    contigs: dict[str, str]
    genes: list[GeneModel]


@dataclass(frozen=True)
class Species:
    """Log-weights of the bases and codons, from which a genome is drawn."""

    background: np.ndarray
    codons: np.ndarray
    donor: np.ndarray
    branch_point: np.ndarray
    acceptor: np.ndarray

    @classmethod
    def ancestor(cls, rng: np.random.Generator) -> "Species":
        signals = map(_signal, (_DONOR, _BRANCH_POINT, _ACCEPTOR))
        return cls(np.log([0.31, 0.19, 0.19, 0.31]), rng.normal(0, 0.6, len(_CODONS)), *signals)

    def descendant(self, rng: np.random.Generator) -> "Species":
        drifted = {
            name: weights + rng.normal(0, 0.05 if name == "background" else 0.25, weights.shape)
            for name, weights in vars(self).items()
        }
        return replace(self, **drifted)


def _signal(consensus: str) -> np.ndarray:
    weights = np.zeros((len(consensus), 4))
    for row, letter in enumerate(consensus):
        weights[row, "ACGT".index(letter.upper())] = 50 if letter.isupper() else 1.8
    return weights


def reverse_complement(letters: str) -> str:
    return letters.translate(_COMPLEMENT)[::-1]


def simulate_genome(species: Species, genes: int, rng: np.random.Generator) -> SimulatedGenome:
    """Two contigs of coding genes on both strands, with untranslated regions and about four introns each."""
    draw = _Sampler(species, rng)
    contigs = {"chr1": draw.background(400), "chr2": draw.background(400)}
    models = []
    for number in range(genes):
        contig = "chr1" if number < 0.6 * genes else "chr2"
        letters, edges, coding = draw.gene()
        strand = "+-"[rng.integers(2)]
        if strand == "-":
            letters = reverse_complement(letters)
            edges, coding = len(letters) - edges[::-1], len(letters) - coding[::-1]
        offset = len(contigs[contig])
        exons = tuple(map(tuple, (edges + offset).reshape(-1, 2).tolist()))
        first, last = (coding + offset).tolist()
        models.append(GeneModel(contig, strand, exons, (first, last), 0, f"gene{number + 1}"))
        contigs[contig] += letters + draw.background(rng.integers(200, 900))
    return SimulatedGenome(contigs, models)


class _Sampler:
    def __init__(self, species: Species, rng: np.random.Generator) -> None:
        self._species, self._rng = species, rng

    def _letters(self, weights: np.ndarray) -> str:
        # The largest of log-weights plus Gumbel noise is a draw from the weights.
        chosen = (weights + self._rng.gumbel(size=weights.shape)).argmax(axis=1)
        return np.frombuffer(b"ACGT", np.uint8)[chosen].tobytes().decode()

    def background(self, length: int | np.integer) -> str:
        return self._letters(np.tile(self._species.background, (int(length), 1)))

    def _intron(self) -> str:
        """With the three exon bases before it and the one after it."""
        donor = self._letters(self._species.donor)
        if self._rng.random() < _GC_DONOR_SHARE:
            donor = "CAGGCAAGT"
        body = self.background(25 + int(self._rng.lognormal(3.6, 0.8)))
        branch = self._letters(self._species.branch_point) + self.background(self._rng.integers(5, 12))
        return donor + body + branch + self._letters(self._species.acceptor)

    def gene(self) -> tuple[str, np.ndarray, np.ndarray]:
        """Its letters, the edges of its exons, and the edges of its coding part."""
        rng = self._rng
        usage = np.exp(self._species.codons)
        body = "".join(rng.choice(_CODONS, rng.integers(120, 380), p=usage / usage.sum()))
        first = int(rng.integers(40, 130))
        last = first + len(body) + 6
        message = self.background(first) + f"ATG{body}{rng.choice(_STOPS)}"
        message += self.background(rng.integers(60, 200))
        introns: dict[int, str] = {}
        for cut in np.cumsum(rng.integers(30, 330, 12)).tolist():
            intron = self._intron()
            edited = message[: cut - 3] + intron[:3] + intron[-1] + message[cut + 1 :]
            clear_of_ends = abs(cut - first) > 8 and cut < last - 8
            if clear_of_ends and not any(edited[at : at + 3] in _STOPS for at in range(first, last - 3, 3)):
                message, introns[cut] = edited, intron[3:-1]
        letters, edges = "", []
        for start, stop in pairwise([0, *introns, len(message)]):
            edges += [len(letters), len(letters) + stop - start]
            letters += message[start:stop] + introns.get(stop, "")
        coding = [at + sum(len(text) for cut, text in introns.items() if cut < at) for at in (first, last)]
        return letters, np.array(edges), np.array(coding)
