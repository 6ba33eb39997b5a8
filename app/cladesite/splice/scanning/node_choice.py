"""Choosing, from a sample of sequence, the node of a model that fits it best."""

import numpy as np

from cladesite.splice.features.batch import pack
from cladesite.splice.features.composition import count_composition
from cladesite.splice.model import SpliceModel

_FEWEST_BASES_TO_PARSE, _MOST_BASES_TO_PARSE = 2_000, 100_000
_ROOT_HEAD_START = 20
"""The root serves any organism fairly well, and the wrong clade does not."""
_NEAR_TIE = 0.03
"""The root has seen the most sites, so a clade that comes this close to it is likely to be kin."""
_SHORTEST_LIST, _BASES_FOR_ONE_MORE = 3, 20_000
_WORST_FIT_PER_BASE = 0.02
"""Behind the best. Further off, a node's genes are illusions, as a plant's are in a mammal's repeats."""
_SITE_WEIGHT, _COMPOSITION_WEIGHT = 5, 0.25
"""Splice signals tell relatives best: an unrelated genome can have the same composition and codons."""


def choose_node(model: SpliceModel, sample: list[np.ndarray], as_parent: bool = False) -> str:
    """The node to serve these stretches of sequence, or to graft them below."""
    nodes = list(model.level0.nodes)
    fits = model.signatures.fits(count_composition(pack(sample, 1).codes))
    fits[0] += _ROOT_HEAD_START * model.has_clades
    bases = sum(map(len, sample))
    if model.generalizer is None or bases < _FEWEST_BASES_TO_PARSE:
        return nodes[int(np.argmax(fits))]
    # The closest few in composition, and the root, look for genes.
    share = min(_MOST_BASES_TO_PARSE / bases, 1)
    batch = pack([codes[: int(np.ceil(share * len(codes)))] for codes in sample], model.level0.flank)
    count = _SHORTEST_LIST + batch.bases // _BASES_FOR_ONE_MORE
    closest = np.argsort(-fits, kind="stable")[:count]
    shortlist = np.union1d([0], closest[fits.max() - fits[closest] < _WORST_FIT_PER_BASE * bases])
    genes, sites = np.transpose([model.scanner(nodes[row]).gene_evidence(batch) for row in shortlist])
    scores = genes + _SITE_WEIGHT * sites + _COMPOSITION_WEIGHT * share * fits[shortlist]
    scores[0] -= as_parent * _NEAR_TIE * abs(genes[0] + _SITE_WEIGHT * sites[0])
    # Nothing can speak for a node that sees no genes, and even fewer than the root.
    return nodes[shortlist[np.argmax(np.where(genes < min(genes[0], 0), -np.inf, scores))]]
