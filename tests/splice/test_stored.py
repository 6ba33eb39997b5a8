"""A stored splice model describes itself, and a damaged one is refused before any kernel reads it."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest

from cladesite.errors import DataError
from cladesite.modelfile.archive import from_bytes, to_bytes
from cladesite.registry.bundled import STARTER_FILES
from cladesite.splice import dna
from cladesite.splice.model import SpliceModel
from cladesite.splice.structure.settings import PASS_SETTINGS


@pytest.fixture
def stored(example_model_file):
    return from_bytes(example_model_file, "example")


def damaged_copies(array):
    yield array[None]
    yield array.astype(str)
    for axis, size in enumerate(array.shape):
        yield np.take(array, range(size // 2), axis) if size else np.zeros((1, *array.shape[1:]), array.dtype)
    for value in (np.nan, np.inf) if array.size else ():
        spoilt = array.astype(float)
        spoilt.flat[-1] = value
        yield spoilt


def starter():
    return from_bytes((STARTER_FILES / "eukaryotes.cladesite").read_bytes(), "starter")


def test_every_damaged_array_is_refused(stored):
    for_genes = starter()
    stored.structure["gene_level1"] = for_genes.structure["gene_level1"]
    stored.arrays |= {
        name: array for name, array in for_genes.arrays.items() if name.startswith("gene_level1")
    }
    assert SpliceModel.from_stored(stored).gene_generalizers and len(stored.arrays) > 50
    for name, array in stored.arrays.items():
        lacking = {other: own for other, own in stored.arrays.items() if other != name}
        for arrays in (lacking, *(lacking | {name: copy} for copy in damaged_copies(array))):
            with pytest.raises((ValueError, KeyError)):
                SpliceModel.from_stored(replace(stored, arrays=arrays))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["tree", 0, "parent"], "Alpha"),
        (["nodes", 1], "Stranger"),
        (["level0", "site_models", "donor", "nodes", 0, "above"], "Alpha"),
        (["level0", "site_models", "donor", "nodes", 0, "bias"], None),
        (["level0", "site_models", "donor", "kernel", "regions", 0], [-60, -150, 4, 0.3]),
        (["level0", "site_models", "donor", "kernel", "start"], -(10**9)),
        (["level0", "gene_structure", "exact_lengths", 2], 5000),
        (["level0", "from_the_future"], {}),
        (["level1", "features", 3], "from_the_future"),
    ],
)
def test_a_damaged_description_is_refused(stored, workspace, path, value):
    place = stored.structure
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    with pytest.raises(DataError, match=r"bad\.cladesite"):
        workspace.models.import_file("bad", to_bytes(stored), "bad.cladesite")


@pytest.mark.parametrize("name", PASS_SETTINGS)
def test_scores_follow_the_stored_constants_and_not_the_codes(example_genomes, name):
    stored = starter()
    records = [("a", dna.decode(example_genomes[0].contigs[0][:20_000]).encode())]
    changed = deepcopy(stored)
    settings = changed.structure["level0"]["gene_structure"]
    value = np.array(settings[name])
    settings[name] = (value // 2 if value.dtype.kind == "i" else value / 2 + 0.5).tolist()
    (before,), (after,) = (
        SpliceModel.from_stored(own).scanner("Eukaryota").scan(records, 0) for own in (stored, changed)
    )
    assert np.abs(before.sites.score - after.sites.score).max() > 1e-4
