"""The genes' level 1: networks that correct each exon's and intron's weight, and then judge whole genes."""

from typing import Any, NamedTuple

import numpy as np

from cladesite.modelfile import Arrays, nested, stored_by_name
from cladesite.splice.genes.features import EXON_FEATURES, INTRON_FEATURES
from cladesite.splice.genes.graph import FIRST_BASE, LAST_BASE
from cladesite.splice.genes.paths import Paths, edge_probabilities, path_probabilities, path_sums
from cladesite.splice.genes.weighing import WeighedGraph
from cladesite.splice.stack.generalizer import Generalizer

_AVERAGED = (
    *("log_posterior", "coding_odds_per_base", "repeated", "flanks_repeated", "covered_on_other_strand"),
    *("five_prime/level1_correction", "three_prime/level1_correction"),
)
_AT_THE_START = (
    "five_prime/codon_margin",
    "five_prime/cpg",
    "earlier_start_codon",
    "exons_upstream_within_2500",
)
_AT_THE_STOP = (
    *("three_prime/codon_margin", "exons_downstream_within_2500"),
    *(name for name in EXON_FEATURES if name.startswith("organism/")),
)
TRANSCRIPT_FEATURES = (
    *("path_log_odds", "mean_exon_log_odds", "weakest_exon", "strongest_exon", "exons", "single_exon"),
    *("coding_length", "short", "span", "weight", "weight_before_level1", "partial"),
    *(f"mean/{name}" for name in _AVERAGED),
    *(f"first_exon/{name}" for name in _AT_THE_START),
    *(f"last_exon/{name}" for name in _AT_THE_STOP),
)
_NETWORKS = {
    "exon": EXON_FEATURES,
    "intron": INTRON_FEATURES,
    "exact": TRANSCRIPT_FEATURES,
    "real": TRANSCRIPT_FEATURES,
}


class Described(NamedTuple):
    """A row for each transcript."""

    exact: np.ndarray
    """The graph's log-odds that it is exactly right."""
    real: np.ndarray
    """The log-odds of its mean exon."""
    features: np.ndarray


class GeneGeneralizers(NamedTuple):
    exon: Generalizer
    intron: Generalizer
    exact: Generalizer
    """Corrects the log-odds that a transcript is exactly right."""
    real: Generalizer
    """Corrects the log-odds that most of it belongs to a real gene."""

    @classmethod
    def untrained(cls) -> "GeneGeneralizers":
        return cls._make(Generalizer.untrained().reading(columns) for columns in _NETWORKS.values())

    def weights(self, weighed: WeighedGraph) -> np.ndarray:
        exons, introns = (
            self.exon.corrections(weighed.exon_features),
            self.intron.corrections(weighed.intron_features),
        )
        return weighed.weights + np.append(exons, introns)

    def log_odds(self, described: Described) -> tuple[np.ndarray, np.ndarray]:
        """That each transcript is exactly right, and that it is real."""
        exact, real, features = described
        return exact + self.exact.corrections(features), real + self.real.corrections(features)

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        return stored_by_name(zip(_NETWORKS, self, strict=True))

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays) -> "GeneGeneralizers":
        return cls._make(
            Generalizer.from_stored(structure[name], nested(name, arrays)).reading(columns)
            for name, columns in _NETWORKS.items()
        )


def describe(weighed: WeighedGraph, weights: np.ndarray, paths: Paths) -> Described:
    """`weights` are the corrected ones."""
    (_, exons, nodes, edges, *_), sums = weighed.graph, path_sums(weighed.graph.edges, weights)
    is_exon = weighed.graph.is_exon
    own = Paths(
        paths.edges[is_exon[paths.edges]], np.append(0, np.cumsum(paths.total(is_exon)))[:-1].astype(int)
    )
    count, length = own.last - own.first + 1, own.total(exons.stop - exons.start)
    chance = edge_probabilities(edges, weights, sums)
    exact, real = (
        _log_odds(path_probabilities(edges, weights, sums, paths)),
        _log_odds(own.total(chance) / count),
    )
    opening, closing = edges.tail[paths.edges[paths.first]], edges.head[paths.edges[paths.last]]

    def column(name: str) -> np.ndarray:
        return weighed.exon_features[:, EXON_FEATURES.index(name)]

    columns = [
        *(exact / 3, real / 3),
        *(
            _log_odds(extreme.reduceat(chance[own.edges], own.first)) / 3
            for extreme in (np.minimum, np.maximum)
        ),
        *(np.log(count) - 1, count == 1, np.log(length) - 7, np.log(np.maximum(400 / length, 1))),
        np.log(nodes.place[closing] - nodes.place[opening]) / 2 - 4,
        *(np.arcsinh(paths.total(own_weights) / 8) - 2 for own_weights in (weights, weighed.weights)),
        (nodes.role[opening] == FIRST_BASE) | (nodes.role[closing] == LAST_BASE),
        *(own.total(column(name)) / count for name in _AVERAGED),
        *(column(name)[own.edges[own.first]] for name in _AT_THE_START),
        *(column(name)[own.edges[own.last]] for name in _AT_THE_STOP),
    ]
    return Described(exact, real, np.column_stack(columns).astype(np.float32))


def _log_odds(probability: np.ndarray) -> np.ndarray:
    return np.log((probability + 1e-5) / (1.002 - probability.clip(0, 1)))
