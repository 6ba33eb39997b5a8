"""Matrix products that pass over zeros: a gene has a dozen of a table's hundreds of annotations."""

import numpy as np

from cladesite.compiled import kernel

_MOST_FILLED = 0.15
"""Of the cells. Past this share, the dense routine is faster."""


def product(features: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    if features.dtype != np.float32 or np.count_nonzero(features != 0) > _MOST_FILLED * features.size:
        return features @ matrix
    return _sparse_product(*(np.require(each, np.float32, ["C", "W"]) for each in (features, matrix)))


@kernel
def _sparse_product(features: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(features), matrix.shape[1]), np.float32)
    for row in range(len(features)):
        own = sums[row]
        for column, value in enumerate(features[row]):
            if value != 0:
                weights = matrix[column]
                for output in range(len(own)):
                    own[output] += value * weights[output]
    return sums
