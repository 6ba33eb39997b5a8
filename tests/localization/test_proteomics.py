import numpy as np
import pytest

from cladesite.localization.model import LocalizationModel
from cladesite.localization.requests import to_record

SHAPES = np.array([[6, 3, 1, 1], [3, 6, 1, 1], [1, 2, 4, 4]])
FRACTIONS = [f"LFQ intensity {name}" for name in ("F1", "F2", "F3", "pellet")]


def table_of(**columns):
    return "\n".join("\t".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])


def experiment(rows=90, raw=False, **more):
    random = np.random.default_rng(0)
    profiles = SHAPES[np.arange(rows) % 3] * random.lognormal(0, 0.25, (rows, 4))
    profiles *= (random.lognormal(14, 2, (rows, 1)) if raw else 1) / profiles.sum(1, keepdims=True)
    columns = {"Protein IDs": [f"P{n};P{n}-2" for n in range(rows)]}
    columns |= dict(zip(FRACTIONS, profiles.T.round(4), strict=True))
    return table_of(**columns | {"place": ["abc"[n % 3] for n in range(rows)]} | more)


def profile(*values):
    return to_record(1, attributes=dict(zip(FRACTIONS, values, strict=False)))


def test_raw_intensities_are_read_as_shares_so_abundance_changes_no_answer(load, train):
    raw, shares = (train(load(experiment(raw=raw), "place")) for raw in (True, False))
    assert [any("Raw intensities" in note for note in model.notes) for model in (raw, shares)] == [
        True,
        False,
    ]
    assert raw.metrics["accuracy"] == pytest.approx(shares.metrics["accuracy"], abs=0.02)
    answers = raw.predict([profile(6, 3, 1, 1), profile(6e9, 3e9, 1e9, 1e9), profile(0, 0, 0, 0), profile(9)])
    assert answers.probabilities[0] == pytest.approx(answers.probabilities[1], abs=1e-5)
    assert answers.probabilities[0, 0] > 0.9
    assert answers.uncertain.tolist() == [False, False, True, True]


def test_a_value_far_outside_training_is_passed_over_and_the_answer_is_uncertain(load, train):
    model = train(load(experiment(), "place"))
    answers = model.predict([profile(0.55, 0.27, 0.09, 900), profile(0.55, 0.27, 0.09)])
    assert answers.probabilities[0] == pytest.approx(answers.probabilities[1], abs=1e-5)
    assert answers.uncertain.tolist() == [True, False]
    assert answers.unknown_values == {0: ["LFQ intensity pellet=far outside training"]}


@pytest.mark.parametrize(("exceptions", "unlabelled", "kept"), [(3, 0, False), (6, 30, False), (6, 0, True)])
def test_a_nearly_constant_column_is_left_out(load, train, exceptions, unlabelled, kept):
    scores = [0.3 + n / 999 if n < exceptions or n >= 90 else 1 for n in range(90 + unlabelled)]
    places = ["abc"[n % 3] for n in range(90)] + ["unknown"] * unlabelled
    model = train(load(experiment(90 + unlabelled, score=scores, place=places), "place"))
    assert ("score" in model.evidence.measurements) == kept
    assert any("nearly the same" in note for note in model.notes) != kept


def test_decoys_and_contaminants_are_left_out_and_rows_go_by_their_accessions(load):
    columns = {"id": range(5), "Protein IDs": ["P1;P1-2", "P2", "P3", "REV__P4", "P9;P5"]}
    marks = {"Reverse": ["", "+", "", "", ""], "Potential contaminant": ["", "", "+", "", ""]}
    fasta = ">sp|P1|A\nMK\n>sp|P1-2|A\nMA\n>sp|P5|B\nMV\n"
    dataset = load(table_of(**columns, **marks, place="ababa"), "place", sequences=fasta)
    assert [(record.id, record.sequence) for record in dataset.records] == [
        ("P1;P1-2", "MK"),
        ("P9;P5", "MV"),
    ]
    assert "decoys and contaminants, left out: 3 (P2, P3, REV__P4)" in dataset.notes[0]


def test_rows_with_one_id_stay_apart_only_when_their_measurements_differ(load):
    genes, levels = ["2-Mar", "Actb", "2-Mar", "Actb", "Actb"], [0.1, 0.5, 0.9, "0.50", ""]
    dataset = load(table_of(gene=genes, row=range(5), level=levels, motif="vwxyz", place="abcbb"), "place")
    assert [(record.id, record.attributes["motif"]) for record in dataset.records] == [
        ("2-Mar", ["v"]), ("Actb", ["w", "y", "z"]), ("2-Mar", ["x"]),
    ]  # fmt: skip
    assert "separate records: 1 (2-Mar)" in dataset.notes[-1]
    assert [record.sequence for record in load(">A a\nMK\n>A a\nMV\n", "header").records] == ["MK", "MV"]


def test_a_profile_like_no_compartments_is_uncertain_however_sure_the_classifier(load, train):
    model = train(load(experiment(), "place"), parameters_only=True)
    reloaded = LocalizationModel.from_stored(model.to_stored())
    answers = reloaded.predict([profile(0.55, 0.27, 0.09, 0.09), profile(0.8, 0.02, 0.16, 0.02)])
    assert answers.probabilities[:, 0].min() > 0.9
    assert answers.doubts == ["", "unlike the training records"]
    assert answers.unknown_values == {}
    assert model.predict(load(experiment(300), "place").records[90:]).uncertain.mean() < 0.15


def test_training_says_which_columns_carry_the_model(load, train):
    noise = np.random.default_rng(1).normal(size=90).round(3)
    model = train(load(experiment(noise=noise), "place"))
    *carrying, last = model.metrics["column_weights"]
    assert (len(carrying) >= 3, set(carrying) <= set(FRACTIONS), last) == (True, True, "noise")
    assert any("carry the model" in note and carrying[0] in note for note in model.notes)


@pytest.mark.parametrize("ids", [[f"P{n}" for n in range(90)], range(90)])
def test_rows_that_training_saw_get_their_known_label(load, train, ids):
    places = ["abc"[n % 3] for n in range(87)] + ["unknown"] * 3
    dataset = load(experiment(**{"Protein IDs": ids}, place=places), "place", id="Protein IDs")
    model = LocalizationModel.from_stored(train(dataset).to_stored())
    stranger = to_record(2, "1", dict.fromkeys(FRACTIONS, 0.25))
    answers = model.predict([*dataset.records[85:89], stranger])
    assert answers.training_labels == [["b"], ["c"], [], [], []]
    assert train(dataset, parameters_only=True).predict([stranger]).training_labels is None
