"""Judging, from a sample of sequence, how well each node of a model fits it."""

import numpy as np

from cladesite.splice.features.batch import pack
from cladesite.splice.features.composition import count_composition
from cladesite.splice.loading.sampling import shortened
from cladesite.splice.model import SpliceModel

_FEWEST_BASES_TO_PARSE, _MOST_BASES_TO_PARSE = 2_000, 100_000
_FEWEST_BASES_TO_JUDGE = 20_000
"""Less can hint at a node, but cannot overrule a name or the root."""
_ROOT_HEAD_START = 20
"""The root serves any organism fairly well, and the wrong clade does not."""
_NEAR_TIE = 0.03
"""The root has seen the most sites, so a clade that comes this close to it is likely to be kin."""
_SHORTEST_LIST, _BASES_FOR_ONE_MORE = 3, 20_000
_WORST_FIT_PER_BASE = 0.02
"""Behind the best. Further off, a node's genes are illusions, as a plant's are in a mammal's repeats."""
_SITE_WEIGHT, _COMPOSITION_WEIGHT = 5, 0.25
"""Splice signals tell relatives best: an unrelated genome can have the same composition and codons."""
_LEAST_SITE_STRENGTH, _CLEARLY_CLOSER_PER_BASE = 0.98, 0.003
"""To displace the root, a node needs sites about as strong as its, and a clearly closer composition."""
_FAR_WEAKER_SITES = 0.7


def choose_node(model: SpliceModel, sample: list[np.ndarray], as_parent: bool = False) -> str:
    """The node to serve these stretches of sequence, or to graft them below."""
    nodes, bases = list(model.level0.nodes), sum(map(len, sample))
    if not bases:
        return nodes[0]
    fits = _composition_fits(model, sample)
    fits[0] += _ROOT_HEAD_START * model.has_clades
    if model.generalizer is None or bases < _FEWEST_BASES_TO_PARSE:
        return nodes[int(np.argmax(fits))]
    # The closest few in composition, and the root, look for genes.
    parsed = min(bases, _MOST_BASES_TO_PARSE)
    closest = np.argsort(-fits, kind="stable")[: _SHORTEST_LIST + parsed // _BASES_FOR_ONE_MORE]
    shortlist = np.union1d([0], closest[fits.max() - fits[closest] < _WORST_FIT_PER_BASE * bases])
    genes, sites = _gene_evidence(model, [nodes[row] for row in shortlist], sample)
    scores = genes + _SITE_WEIGHT * sites + _COMPOSITION_WEIGHT * parsed / bases * fits[shortlist]
    scores[0] -= as_parent * _NEAR_TIE * abs(genes[0] + _SITE_WEIGHT * sites[0])
    # Nothing can speak for a node that sees no genes, and even fewer than the root.
    ruled_out = genes < min(genes[0], 0)
    if model.has_clades and not as_parent and bases >= _FEWEST_BASES_TO_JUDGE:
        ruled_out[1:] |= ~_clearly_better(sites, fits[shortlist] / bases)
    return nodes[shortlist[np.argmax(np.where(ruled_out, -np.inf, scores))]]


def root_serves_as_well(model: SpliceModel, node: str, sample: list[np.ndarray]) -> bool:
    """False too where the sample cannot tell."""
    nodes, bases = list(model.level0.nodes), sum(map(len, sample))
    if (
        model.generalizer is None
        or bases < _FEWEST_BASES_TO_JUDGE
        or node == nodes[0]
        or not model.has_clades
    ):
        return False
    fits = _composition_fits(model, sample)[[0, nodes.index(node)]]
    return not _clearly_better(_gene_evidence(model, [nodes[0], node], sample)[1], fits / bases)[0]


def far_better_node(model: SpliceModel, node: str, sample: list[np.ndarray]) -> str | None:
    bases = sum(map(len, sample))
    if model.generalizer is None or bases < _FEWEST_BASES_TO_JUDGE:
        return None
    fits = _composition_fits(model, sample)
    if fits.max() - fits[list(model.level0.nodes).index(node)] < _WORST_FIT_PER_BASE * bases:
        return None
    best = choose_node(model, sample)
    own, other = _gene_evidence(model, [node, best], sample)[1]
    return best if own < _FAR_WEAKER_SITES * other else None


def _composition_fits(model: SpliceModel, sample: list[np.ndarray]) -> np.ndarray:
    return model.signatures.fits(count_composition(pack(sample, 1).codes))


def _gene_evidence(model: SpliceModel, nodes: list[str], sample: list[np.ndarray]) -> np.ndarray:
    """Two rows: each node's evidence of genes, and of their sites."""
    batch = pack(shortened(sample, _MOST_BASES_TO_PARSE), model.level0.flank)
    return np.transpose([model.scanner(node).gene_evidence(batch) for node in nodes])


def _clearly_better(sites: np.ndarray, fits_per_base: np.ndarray) -> np.ndarray:
    """Whether each later node is, than the first."""
    closer = fits_per_base[1:] - fits_per_base[0] > _CLEARLY_CLOSER_PER_BASE
    return closer & (sites[1:] > _LEAST_SITE_STRENGTH * sites[0])
