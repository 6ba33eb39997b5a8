import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import toy_data
from cladesite.evaluation.ranking import auroc
from cladesite.multitask.methods import fit_tasks
from cladesite.multitask.settings import METHODS
from cladesite.multitask.tasks import Tasks
from cladesite.qp import solver
from cladesite.splice.dna import ACCEPTOR, C, T
from cladesite.splice.svm.defaults import default_kernel
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.features import SiteFeatures
from cladesite.splice.svm.fitting import fit_site_svms
from cladesite.splice.svm.kernel import Region
from cladesite.splice.svm.models import SiteSvms
from cladesite.splice.svm.settings import SvmSettings

TREE = toy_data.TREE
SETTINGS = SvmSettings(solver="coordinate", cost=0.4)
RANDOM = np.random.default_rng(0)
MATRICES = toy_data.mutated_matrices(RANDOM)
TRAINING, TEST = (toy_data.draw_examples(MATRICES, count, RANDOM) for count in (100, 500))
FEW = TRAINING.take(np.arange(len(TRAINING.labels)) % 100 < 12)

each_kernel = pytest.mark.parametrize(
    "kernel",
    [replace(toy_data.KERNEL, degree=degree, regions=(Region(5, 40, 2, 0.3),)) for degree in (0, 3, 20)],
    ids=["spectrum", "degree 3", "degree 20"],
)


def margins(svms, node, examples=FEW):
    return svms.scorer(node).score_windows(examples.windows)


def test_the_multitask_methods_beat_both_baselines_on_the_toy_data():
    def area(method):
        svms = fit_site_svms(toy_data.KERNEL, TRAINING, TREE, replace(SETTINGS, method=method))
        parts = {tip: TEST.take(TEST.organism == number) for number, tip in enumerate(TREE.tips)}
        return np.mean([auroc(own.labels, margins(svms, tip, own)) for tip, own in parts.items()])

    areas = {method: area(method) for method in METHODS}
    assert set(sorted(areas, key=areas.get)[:2]) == {"plain", "union"}


@each_kernel
def test_stored_svms_score_as_the_fitted_ones_did(kernel):
    svms = fit_site_svms(kernel, FEW, TREE, SETTINGS)
    structure, arrays = svms.to_stored()
    loaded = SiteSvms.from_stored(json.loads(json.dumps(structure)), arrays)
    rows = np.arange(len(FEW.labels))
    tasks = Tasks(SiteFeatures(kernel, FEW.windows), TREE, TREE.tips, rows, FEW.labels, FEW.organism, rows)
    assert loaded.nodes == list(svms.nodes) and set(loaded.nodes) == set(TREE.parent)
    for node, unrounded in fit_tasks(tasks, SETTINGS).items():
        assert np.array_equal(margins(loaded, node), margins(svms, node))
        assert margins(loaded, node) == pytest.approx(unrounded.margins(tasks), abs=0.03)


@each_kernel
def test_adding_to_a_base_leaves_its_nodes_exactly_as_they_were(kernel):
    base = fit_site_svms(kernel, FEW.take(FEW.organism < 6), TREE, SETTINGS)
    grown = fit_site_svms(kernel, FEW.take(FEW.organism >= 5), TREE, SETTINGS, base=base)
    changed = {node for node in base.nodes if not np.array_equal(margins(grown, node), margins(base, node))}
    assert changed == {"T6"}
    assert set(grown.nodes) - set(base.nodes) == {"R2", "T7", "T8"}


def test_a_solver_that_stops_short_is_named_in_the_notes(monkeypatch):
    assert not fit_site_svms(toy_data.KERNEL, FEW, TREE, SETTINGS).notes
    monkeypatch.setattr(solver, "_MOST_ROUNDS", 0)
    svms = fit_site_svms(toy_data.KERNEL, FEW, TREE, SETTINGS)
    assert "stopped short of its tolerance at root" in svms.notes[0]
    assert svms.details("root")["converged"] is False


def test_the_solver_converges_on_windows_that_are_nearly_all_a_and_t():
    random, count = np.random.default_rng(0), 6000
    kernel, labels = default_kernel(ACCEPTOR, SETTINGS), np.arange(count) % 8 == 0
    rich = random.random((count, kernel.left + kernel.right)) < random.uniform(0.6, 1, (count, 1))
    windows = np.where(rich, T * (np.arange(rich.shape[1]) % 2), random.integers(0, 4, rich.shape)).astype(
        np.uint8
    )
    windows[labels & (random.random(count) < 0.7), kernel.left - 3] = C
    examples = SiteExamples(windows, labels, np.zeros(count, int), TREE.tips[:1], np.arange(count))
    svms = fit_site_svms(kernel, examples, TREE, replace(SETTINGS, method="plain"))
    assert svms.details(TREE.tips[0])["converged"]
