"""Genes whose annotations, partners and sequences each hint at where their proteins live."""

from typing import NamedTuple

import numpy as np

_AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")


class _Compartment(NamedTuple):
    share: float
    complexes: tuple[str, ...]
    motifs: tuple[str, ...]
    leader: str
    """The amino acids that its targeting peptide is made of."""
    expression: float


_COMPARTMENTS = {
    "nucleus": _Compartment(0.4, ("Spliceosome", "Polymerase"), ("zinc finger", "homeobox"), "KRPS", 3.0),
    "cytoplasm": _Compartment(0.3, ("Ribosome", "Proteasome"), ("kinase", "WD40"), "DEGSTV", 5.0),
    "mitochondrion": _Compartment(0.2, ("ATP synthase", "TIM"), ("carrier", "Fe-S"), "RSLA", 4.2),
    "secreted": _Compartment(0.1, ("Cell wall",), ("glycosidase", "GPI anchor"), "LLVAIF", 3.6),
}


class SimulatedGene(NamedTuple):
    id: str
    complex: str
    motifs: str
    essential: str
    expression: float
    localization: str


class SimulatedProteome(NamedTuple):
    genes: list[SimulatedGene]
    interactions: list[tuple[str, str, str]]
    sequences: dict[str, str]


def simulate_proteome(count: int, rng: np.random.Generator) -> SimulatedProteome:
    places = rng.choice(list(_COMPARTMENTS), count, p=[place.share for place in _COMPARTMENTS.values()])
    genes = [_gene(f"G{number + 1:04}", str(place), rng) for number, place in enumerate(places)]
    interactions = []
    for row, gene in enumerate(genes):
        affinity = np.where(places == gene.localization, 6.0, 1.0)
        affinity[row] = 0
        for partner in rng.choice(count, rng.poisson(1.2), replace=False, p=affinity / affinity.sum()):
            interactions.append((gene.id, genes[partner].id, str(rng.choice(["Physical", "Genetic"]))))
    return SimulatedProteome(genes, interactions, {gene.id: _sequence(gene, rng) for gene in genes})


def _hint(place: str, rng: np.random.Generator) -> _Compartment:
    """Usually the true compartment; each kind of evidence is sometimes wrong, by itself."""
    return _COMPARTMENTS[place if rng.random() < 0.7 else rng.choice(list(_COMPARTMENTS))]


def _gene(name: str, place: str, rng: np.random.Generator) -> SimulatedGene:
    motifs = {str(rng.choice(_hint(place, rng).motifs)) for _ in range(rng.integers(3))}
    return SimulatedGene(
        name,
        str(rng.choice(_hint(place, rng).complexes)) if rng.random() < 0.6 else "",
        ";".join(sorted(motifs)),
        "yes" if rng.random() < (0.4 if place == "nucleus" else 0.15) else "no",
        round(rng.normal(_COMPARTMENTS[place].expression, 1), 2),
        place,
    )


def _sequence(gene: SimulatedGene, rng: np.random.Generator) -> str:
    leader = rng.choice(list(_hint(gene.localization, rng).leader), 18)
    return "".join(["M", *leader, *rng.choice(_AMINO_ACIDS, rng.integers(80, 300))])
