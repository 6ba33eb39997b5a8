from copy import deepcopy
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from cladesite.localization.model import LocalizationModel
from cladesite.stacking.learners import perceptron, trees
from cladesite.stacking.plan import LearnerName
from cladesite.stacking.storage import KINDS


@pytest.fixture(scope="module")
def stored_models(genes, train):
    """Between them they hold every kind of array."""
    twins = [replace(each, id=f"{each.id}b", sequence=each.sequence + "K") for each in genes.records[:15]]
    few = replace(genes, records=genes.records[:60] + twins)
    table = replace(few, edges=[], records=[replace(record, sequence="") for record in few.records])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(perceptron, "LEAST_STEPS", 5)
        patch.setattr(trees, "TREES", 3)
        every_learner = train(table, learners=get_args(LearnerName), generalizers=[["vote", "convex"]])
    return [model.to_stored() for model in (every_learner, train(few, multi_label=True))]


def mutations(name, array):
    def with_first(value):
        changed = array.copy()
        changed.flat[0] = value
        return changed

    yield array[None]
    yield array.astype(complex)
    # Nothing else says how many attributes there are, and fewer of them harm no kernel.
    if array.ndim and not name.endswith("attribute_starts"):
        yield from (array.take(np.arange(size // 2), axis) for axis, size in enumerate(array.shape))
    if array.dtype.kind == "f":
        yield from map(with_first, (np.nan, np.inf, -np.inf))
    if array.dtype.kind == "i":
        yield from map(with_first, (-2, np.iinfo(array.dtype).max))
        yield array + 0.5
    if name.endswith("/steps"):
        yield with_first(0)  # A tree that never ends.


def test_every_array_is_checked_as_a_model_loads(stored_models):
    assert all(any(repr(kind) in str(each.structure) for each in stored_models) for kind in KINDS)
    assert {"homologues/sequences", "interactions/targets"} <= set(stored_models[1].arrays)
    accepted = []
    for stored in stored_models:
        LocalizationModel.from_stored(stored)
        for name, array in stored.arrays.items():
            for number, mutated in enumerate(mutations(name, array)):
                try:
                    LocalizationModel.from_stored(replace(stored, arrays=stored.arrays | {name: mutated}))
                    accepted.append((name, number))
                except ValueError:
                    pass
    assert not accepted


def test_a_walk_of_endless_steps_is_refused(stored_models):
    stored = deepcopy(stored_models[1])
    stored.structure["interactions"]["further_steps"] = 10**6
    with pytest.raises(ValueError, match="walk"):
        LocalizationModel.from_stored(stored)
