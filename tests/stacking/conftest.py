import numpy as np
import pytest

from cladesite.stacking.examples import Examples


@pytest.fixture(scope="session")
def blobs():
    """`blobs(rows, seed)`: three overlapping classes along a line, in four dimensions."""

    def make(rows, seed=0):
        random = np.random.default_rng(seed)
        labels = random.choice(3, rows, p=[0.3, 0.5, 0.2])
        features = random.normal(size=(rows, 4)) + np.array([0, 2, -2])[labels, None] * [1, 1, 0, 0]
        return Examples.of(features.astype(np.float32) / 2, np.eye(3)[labels])

    return make
