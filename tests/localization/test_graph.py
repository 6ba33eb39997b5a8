from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest

from cladesite.formats.edges import Edges
from cladesite.localization.features.graph import MOST_LINKS, Graph
from cladesite.localization.records import Dataset, Interaction, Record

CLASSES = ["a", "b", "c"]


def random_edges(genes, count, seed=0):
    """With self-edges and repeats among them."""
    random = np.random.default_rng(seed)
    ends, types = random.integers(genes, size=(count, 2)), random.integers(2, size=count)
    return Edges(
        [f"G{n}" for n in range(genes)], ["Physical", "Genetic"], ends, types, random.random(count), {}
    )


def features(edges, labels, records=None):
    """(records, channels, classes), with the network's genes as the records by default."""
    genes = [Record(name) for name in edges.names]
    graph = Graph.fit([edges], genes, CLASSES, stores_labels=True)
    graph = graph.knowing(graph.contacts(genes, defaultdict(list)).nodes, np.eye(3)[labels])
    records = records or genes
    return graph.view(graph.contacts(records, defaultdict(list))).features.reshape(len(records), -1, 3)


def test_the_walk_matches_powers_of_the_transition_matrix():
    edges, labels = random_edges(25, 60), np.arange(25) % 3
    by_type = np.zeros((2, 25, 25))
    for (first, second), kind, weight in zip(edges.ends, edges.types, edges.weights, strict=True):
        if first != second:
            by_type[kind, first, second] = by_type[kind, second, first] = max(
                by_type[kind, first, second], 1 + weight / 2
            )
    steps = by_type.sum(0) / by_type.sum((0, 2)).clip(1e-9)[:, None]
    found = features(edges, labels)
    for gene in range(25):
        avoiding = steps * (np.arange(25) != gene)
        further = 5 * steps[gene] @ (avoiding + avoiding @ avoiding) @ np.eye(3)[labels]
        partners = (by_type[:, gene] > 0).sum(0) @ np.eye(3)[labels]
        assert found[gene, 0] == pytest.approx(partners / (partners.sum() + 0.5), abs=1e-5)
        assert found[gene, 2] == pytest.approx(further / (further.sum() + 0.5), abs=1e-5)


def test_a_genes_own_label_never_changes_its_features():
    edges, labels = random_edges(12, 50), np.arange(12) % 3
    before = features(edges, labels)
    for gene in range(12):
        after = features(edges, np.where(np.arange(12) == gene, (labels + 1) % 3, labels))
        assert np.array_equal(after[gene], before[gene])
        assert not np.array_equal(after, before)


def test_a_record_cannot_be_its_own_partner():
    record = Record("new", interactions=[Interaction("NEW", localization=["a"])])
    assert not features(random_edges(6, 9), np.arange(6) % 3, [record]).any()


def test_a_stated_location_replaces_the_stored_one_for_that_record_alone():
    pair = Edges(["G0", "G1"], [""], np.array([[0, 1]]), np.array([0]), np.array([np.nan]), {})
    records = [Record("G0", interactions=[Interaction("g1", localization=["C"])]), Record("G0")]
    assert features(pair, [0, 1], records)[:, 0] == pytest.approx(np.array([[0, 0, 2], [0, 2, 0]]) / 3)


def test_a_hub_keeps_its_heaviest_links():
    ends = np.c_[np.zeros(50, int), np.arange(1, 51)]
    hub = Edges([f"G{n}" for n in range(51)], [""], ends, np.zeros(50, int), np.arange(50) / 50, {})
    graph = Graph.fit([hub], [], CLASSES, stores_labels=True)
    assert set(graph.partners(Record("G0"))) == {f"G{n}" for n in range(51 - MOST_LINKS, 51)}


@pytest.mark.parametrize("shuffled", [False, True])
def test_shuffled_labels_score_at_chance(train, shuffled):
    edges, labels = random_edges(600, 4000), np.arange(600) % 3
    together = labels[edges.ends[:, 0]] == labels[edges.ends[:, 1]]
    ends = np.r_[edges.ends[together], np.c_[np.arange(600), np.arange(600)]]
    edges = edges._replace(ends=ends, types=np.zeros(len(ends), int), weights=np.ones(len(ends)))
    if shuffled:
        labels = np.random.default_rng(1).permutation(labels)
    records = [Record(name, labels=[CLASSES[label]]) for name, label in zip(edges.names, labels, strict=True)]
    model = train(Dataset(records, edges=[edges]), learners=["logistic", "tree"], folds=3)
    asked_again = model.predict([replace(record, labels=[]) for record in records]).probabilities.argmax(1)
    for accuracy in (model.metrics["accuracy"], np.mean(asked_again == labels)):
        assert accuracy == pytest.approx(1 / 3 if shuffled else 0.95, abs=0.09)


def test_a_record_does_not_take_the_edges_of_another_that_differs_only_in_case():
    pair = Edges(["Dl", "N"], [""], np.array([[0, 1]]), np.array([0]), np.array([np.nan]), {})
    graph = Graph.fit([pair], [Record("Dl"), Record("dl")], CLASSES, stores_labels=True)
    assert [list(graph.partners(Record(name))) for name in ("Dl", "dl", "DL", "n")] == [["N"], [], [], ["Dl"]]
