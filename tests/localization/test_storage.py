from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from cladesite.errors import DataError
from cladesite.localization.features import evidence, graph, homologues, table
from cladesite.localization.features.sequence import features
from cladesite.localization.loading import attributes
from cladesite.localization.model import LocalizationModel
from cladesite.modelfile.archive import from_bytes
from cladesite.stacking import generalizers
from cladesite.stacking.learners import perceptron, similarity, trees
from cladesite.stacking.plan import LearnerName
from cladesite.stacking.scaling import Scaler
from cladesite.stacking.storage import KINDS

RELEASED = Path(__file__).parents[1] / "registry/format_1"
STARTER = Path(__file__).parents[2] / "models/proteins.cladesite"


@pytest.fixture(scope="module")
def stored_models(genes, train):
    """Between them they hold every kind of array."""
    twins = [replace(each, id=f"{each.id}b", sequence=each.sequence + "K") for each in genes.records[:15]]
    few = replace(genes, records=genes.records[:60] + twins)
    annotated = replace(few, edges=[], records=[replace(record, sequence="") for record in few.records])
    random = np.random.default_rng(0)
    measured = [
        replace(each, attributes={name: [str(random.normal())] for name in "xyz"}) for each in few.records
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(perceptron, "LEAST_STEPS", 5)
        patch.setattr(trees, "TREES", 3)
        every_learner = train(
            annotated, learners=get_args(LearnerName), generalizers=[["vote", "convex", "perceptron"]]
        )
        profiles = train(replace(annotated, records=measured, attributes=[*"xyz"]), parameters_only=True)
    trained = [model.to_stored() for model in (every_learner, train(few, multi_label=True), profiles)]
    return [*trained, from_bytes(STARTER.read_bytes(), "proteins")]


def mutations(name, array):
    def with_first(value):
        changed = array.copy()
        changed.flat[0] = value
        return changed

    yield array[None]
    yield array.astype(complex)
    if array.ndim:
        yield from (array.take(np.arange(size // 2), axis) for axis, size in enumerate(array.shape))
    if array.dtype.kind == "f":
        yield from map(with_first, (np.nan, np.inf, -np.inf))
    if array.dtype.kind == "i" and array.itemsize > 1:
        yield from map(with_first, (-2, np.iinfo(array.dtype).max))
        yield array + 0.5
    if name.endswith("/steps"):
        yield with_first(0)  # A tree that never ends.


def test_every_array_is_checked_as_a_model_loads(stored_models):
    assert all(any(repr(kind) in str(each.structure) for each in stored_models) for kind in KINDS)
    assert {"homologues/sequences", "interactions/targets"} <= set(stored_models[1].arrays)
    assert "familiarity/limit" in stored_models[2].arrays
    accepted = []
    for stored in stored_models:
        LocalizationModel.from_stored(stored)
        is_starter = "thresholds" in stored.arrays  # It loads slowly, so only its own kinds are tried.
        for name, array in stored.arrays.items():
            if is_starter and name.startswith(("stack", "sequence", "peptides/cutters", "peptides/membrane")):
                continue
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


@pytest.fixture(params=["new", "localization", "sequences", "starters/proteins", "starters/yeast-genes"])
def answers(request, stored_models, genes):
    """Loads a model afresh, and predicts."""
    path = RELEASED / f"{request.param}.cladesite"
    stored = stored_models[1] if request.param == "new" else from_bytes(path.read_bytes(), "released")
    yeast = {"attributes": {"Essential": ["Essential"], "Chromosome": ["4"]}}
    records = [*genes.records[:20], replace(genes.records[0], **yeast)]
    return lambda: LocalizationModel.from_stored(stored).predict(records).probabilities


@pytest.fixture
def rearrange(monkeypatch):
    """Changes the blocks of sequence features, as a later release might."""
    blocks = features._blocks

    def run(change):
        monkeypatch.setattr(features, "_blocks", lambda proteins: change(blocks(proteins)))
        features.sequence_feature_names.cache_clear()

    yield run
    features.sequence_feature_names.cache_clear()


def reverse_and_add(monkeypatch, encoder, method, rename):
    """Reverses an encoder's columns, and adds one. Without `rename`, the added one takes another's name."""
    compute = getattr(encoder, method)

    def changed(self, *arguments):
        made = compute(self, *arguments)
        columns = np.insert(getattr(made, "features", made)[:, ::-1], 0, 7, axis=1)
        return columns if isinstance(made, np.ndarray) else made._replace(features=columns)

    def renamed(names):
        return ["added", *names[::-1]] if rename else [*names, "added"]

    monkeypatch.setattr(encoder, method, changed)
    usual = getattr(encoder, "names", property(lambda self: vars(self)["names"]))
    names = property(
        lambda self: renamed(usual.fget(self)), lambda self, names: vars(self).update(names=names)
    )
    monkeypatch.setattr(encoder, "names", names, raising=False)


@pytest.mark.parametrize("named", [True, False])
def test_moved_and_added_features_change_no_answer_so_long_as_their_names_go_with_them(
    answers, rearrange, monkeypatch, named
):
    before, names = answers(), features.sequence_feature_names()
    rearrange(lambda blocks: {"added": blocks["log length"] + 1} | dict(reversed(blocks.items())))
    if not named:
        monkeypatch.setattr(evidence, "sequence_feature_names", lambda: [*names, "added"])
    reverse_and_add(monkeypatch, table.AttributeEncoder, "view", named)
    reverse_and_add(monkeypatch, graph.Graph, "view", named)
    reverse_and_add(monkeypatch, homologues.Homologues, "features", named)
    assert np.array_equal(answers(), before) == named


def test_other_defaults_change_no_stored_models_answers(answers, monkeypatch):
    before = answers()
    monkeypatch.setattr(generalizers, "_FLOOR", 0.1)
    monkeypatch.setattr(similarity, "NEIGHBOURS", 2)
    monkeypatch.setattr(attributes, "_USUALLY_FILLED", 0.1)
    for settings in (graph.GraphSettings, homologues.Voting, Scaler):
        doubled = tuple(2 * value for value in settings.__init__.__defaults__)
        monkeypatch.setattr(settings.__init__, "__defaults__", doubled)
    assert np.array_equal(answers(), before)


def test_each_sequence_feature_has_one_name_and_a_lost_one_is_named(stored_models, rearrange):
    names, (row,) = features.sequence_feature_names(), features.sequence_features(["MAKKDEL"])
    assert len(set(names)) == len(names) == len(row)
    named = dict(zip(names, row, strict=True))
    assert [named["share of K"], named["residue 2 is A"], named["residue -2: charge"]] == pytest.approx(
        [2 / 7, 1, -1]
    )
    assert named["motif count: ER retention, strict"] == pytest.approx(np.log(2))
    rearrange(lambda blocks: {name: block for name, block in blocks.items() if name != "log length"})
    with pytest.raises(DataError, match="does not compute: log length"):
        LocalizationModel.from_stored(stored_models[1])
