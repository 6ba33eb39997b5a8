from dataclasses import replace

import numpy as np
import pytest

from cladesite.localization.features.sequence.residues import AMINO_ACIDS
from cladesite.localization.features.sequence.search import ProteinIndex, substitution_scores
from cladesite.localization.model import LocalizationModel
from cladesite.localization.prediction.reasons import explain
from cladesite.localization.records import Dataset, Record
from cladesite.modelfile.archive import from_bytes, to_bytes


def protein(random, length):
    return "".join(random.choice(list(AMINO_ACIDS), length))


def mutated(sequence, random, share):
    return "".join(protein(random, 1) if random.random() < share else letter for letter in sequence)


def search(library, queries):
    return ProteinIndex(library).search(queries, np.full(len(queries), -1), np.arange(len(library)))


def best_ungapped_score(first, second):
    scores, best = substitution_scores(), 0
    for shift in range(-len(second), len(first)):
        running = 0
        for a, b in zip(first[max(shift, 0) :], second[max(-shift, 0) :], strict=False):
            running = max(0, running + int(scores[AMINO_ACIDS.index(a), AMINO_ACIDS.index(b)]))
            best = max(best, running)
    return best


def test_hits_are_the_relatives_with_the_scores_of_an_exhaustive_search():
    random = np.random.default_rng(0)
    library = [protein(random, 110) for _ in range(30)]
    queries = [protein(random, 25) + mutated(each[20:], random, 0.3) for each in library[:6]]
    hits = search(library, queries)
    hits = hits.take(hits.evidence > 5)
    assert hits.queries.tolist() == hits.targets.tolist() == list(range(6))
    scores = np.array([best_ungapped_score(*pair) for pair in zip(queries, library, strict=False)])
    assert hits.evidence == pytest.approx(0.318 * scores - np.log(0.13 * 30 * 110 * 115), abs=0.02)


def test_repeats_unknown_residues_and_empty_sequences_find_nothing():
    sequences = ["Q" * 200, "GPP" * 70, "X" * 100, "MK"]
    assert not len(search(sequences, [*sequences, ""]).queries)


def families(shuffled=False):
    """80 families of five, whose class nothing but the family predicts."""
    random = np.random.default_rng(1)
    founders, labels = [protein(random, 100) for _ in range(80)], np.arange(400) % 80 % 2
    labels = random.permutation(labels) if shuffled else labels
    return [
        Record(f"P{n}", sequence=mutated(founders[n % 80], random, 0.3), labels=["ab"[label]])
        for n, label in enumerate(labels)
    ]


@pytest.mark.parametrize("shuffled", [False, True])
def test_homologues_tell_the_class_but_shuffled_labels_score_at_chance(train, shuffled):
    model = train(Dataset(families(shuffled)), folds=4)
    assert model.metrics["accuracy"] == pytest.approx(0.5 if shuffled else 0.98, abs=0.08)


def test_a_protein_is_not_its_own_homologue_and_a_group_does_not_inform_itself(train):
    records = families()
    homologues = train(Dataset(records)).evidence.homologues
    assert set(homologues.nearest(records[0], 9)) == {80, 160, 240, 320}
    assert homologues.nearest(replace(records[0], id="another"), 1) == [0]
    grouped = [replace(record, group=str(n % 80)) for n, record in enumerate(records)]
    assert train(Dataset(grouped)).evidence.homologues is None


def test_a_stored_model_names_the_homologue_and_a_shareable_one_keeps_none(train):
    records = families()[:160]
    model = LocalizationModel.from_stored(from_bytes(to_bytes(train(Dataset(records)).to_stored()), "m"))
    asked = [replace(records[1], labels=[]), Record("no sequence")]
    first, second = explain(model, asked, model.predict(asked))
    assert (first.factors[0].kind, first.factors[0].name, first.factors[0].value) == ("homologue", "P81", "b")
    assert not second.factors
    shareable = train(Dataset(records), parameters_only=True).to_stored()
    assert not any("homologues" in name for name in shareable.arrays)
