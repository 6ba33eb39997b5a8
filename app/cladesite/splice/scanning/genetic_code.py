"""Telling a genome's genetic code from its sequence: under the right one, its genes are far likelier."""

import numpy as np

from cladesite.splice.features.batch import pack
from cladesite.splice.loading.reading_frames import CILIATE_CODES
from cladesite.splice.loading.sampling import shortened
from cladesite.splice.model import SpliceModel

_FEWEST_BASES, _MOST_BASES = 20_000, 150_000
_LEAST_GAIN, _LEAST_SHARE = 30.0, 0.1
"""In log-likelihood, and as a share of that under the node's own code."""


def detect_genetic_code(
    model: SpliceModel, node: str, sample: list[np.ndarray]
) -> tuple[int | None, list[str]]:
    """The code that the sample clearly shows in place of the node's, if any, and a note that says so."""
    if model.generalizer is None or sum(map(len, sample)) < _FEWEST_BASES:
        return None, []
    batch, own = pack(shortened(sample, _MOST_BASES), model.level0.flank), model.genetic_code(node)
    fits = {
        code: model.scanner(node, True, code).gene_evidence(batch)[0] for code in {own, 1, *CILIATE_CODES}
    }
    best = max(fits, key=fits.__getitem__)
    if fits[best] - fits[own] < _LEAST_GAIN + _LEAST_SHARE * abs(fits[own]):
        return None, []
    return best, [f"Its genes fit genetic code {best} far better than code {own}, so code {best} is used."]
