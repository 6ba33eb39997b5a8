from dataclasses import replace
from itertools import compress

import numpy as np
import pytest

from cladesite.evaluation.classes import hits
from cladesite.localization.model import LocalizationModel
from cladesite.localization.prediction.reasons import explain
from cladesite.localization.records import Dataset, Interaction, Record
from cladesite.localization.requests import to_record
from cladesite.localization.settings import LocalizationSettings
from cladesite.localization.training.assessment import cross_validate, evaluate
from cladesite.localization.training.classes import target_matrix
from cladesite.localization.training.train import groups_of
from cladesite.modelfile.archive import from_bytes, to_bytes


def likeliest(model, *records):
    return [model.classes[row.argmax()] for row in model.predict(list(records)).probabilities]


def test_the_views_together_beat_each_alone(model):
    alone = [
        member.metrics["accuracy"] for member in model.members if len(member.details.get("views", "..")) == 1
    ]
    assert len(alone) == 3
    assert model.metrics["accuracy"] > max(alone)


def test_a_stored_model_predicts_the_same_and_training_repeats_exactly(model, genes, train):
    model_file = to_bytes(model.to_stored())
    restored = LocalizationModel.from_stored(from_bytes(model_file, "model"))
    assert np.array_equal(
        restored.predict(genes.records).probabilities, model.predict(genes.records).probabilities
    )
    assert to_bytes(train(genes).to_stored()) == model_file


def test_each_kind_of_evidence_answers_alone(model):
    assert likeliest(
        model,
        Record("new", {"complex": ["tim"], "MOTIFS": ["carrier, Fe-S"]}),
        Record("new", interactions=[Interaction(f"P{n}", localization=["Cytoplasm"]) for n in range(3)]),
        Record("new", sequence="M" + "LLVAIF" * 3 + "ACDEFGHIKLMNPQRSTVWY" * 8),
    ) == ["mitochondrion", "cytoplasm", "secreted"]


def test_an_answer_depends_on_neither_the_batch_nor_the_label(model, genes):
    together = model.predict(genes.records[:9]).probabilities
    alone = [
        model.predict([replace(record, labels=["secreted"])]).probabilities[0] for record in genes.records[:9]
    ]
    assert together == pytest.approx(np.array(alone), abs=1e-5)


def test_unknown_values_are_reported_and_change_nothing(model):
    known = {"complex": "Ribosome"}
    odd = {"complex": ["Ribosome", "Vault"], "expression": "high", "colour": "red"}
    partner = {"partner": "P", "localization": "moon"}
    predictions = model.predict([to_record(1, attributes=known), to_record(2, "", odd, [partner])])
    assert predictions.unknown_values == {1: ["complex=Vault", "expression=high", "localization=moon"]}
    assert predictions.probabilities[1] == pytest.approx(predictions.probabilities[0])
    assert predictions.notes[0] == "The model does not use colour."


def test_thin_evidence_is_uncertain(model):
    records = [
        Record("none"),
        Record("weak", {"essential": ["no"]}),
        Record("peptide", sequence="MLLVAIFLLVAIF"),
    ]
    strong = Record("strong", {"complex": ["Spliceosome"], "motifs": ["homeobox"], "expression": ["2"]})
    assert model.predict([*records, strong]).uncertain.tolist() == [True, True, True, False]


def test_a_column_that_is_empty_in_every_record_costs_little_and_is_named(train):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=900)
    hints = {"function": 0.9, "complex": 0.7}
    cells = {
        name: np.where(random.random(900) < skill, labels, random.integers(3, size=900))
        for name, skill in hints.items()
    }
    records = [
        Record(str(n), {name: [f"v{cells[name][n]}"] for name in hints}, labels=[f"c{label}"])
        for n, label in enumerate(labels)
    ]
    blanked = [record.without("function") for record in records[600:]]
    relying, without = (train(Dataset(records[:600], names)) for names in (list(hints), ["complex"]))
    answers = relying.predict(blanked)
    assert answers.notes == ["Empty in every record, and so estimated from the other columns: function."]
    assert answers.probabilities == pytest.approx(without.predict(blanked).probabilities, abs=0.08)
    assert hits(target_matrix(blanked, relying.classes, False), answers.probabilities).mean() > 0.75


def test_reasons_name_each_views_vote_and_what_mattered(model):
    partners = [Interaction("P1", localization=["cytoplasm"])]
    records = [Record("new", {"complex": ["ATP synthase"], "essential": ["no"]}, interactions=partners)]
    (reasons,) = explain(model, records, model.predict(records))
    assert [(vote.view, vote.localization) for vote in reasons.votes] == [
        ("attributes", "mitochondrion"), ("interactions", "cytoplasm"),
    ]  # fmt: skip
    effects = {factor.name: factor.effect for factor in reasons.factors}
    assert effects["complex"] > 0.2 > 0 > effects["P1"]


def test_a_multi_label_model_gives_sets_with_a_probability_for_each_location(train):
    signals = np.random.default_rng(0).random((300, 3)) < 0.4
    levels = (signals + np.random.default_rng(1).normal(size=(300, 3)) / 4).tolist()
    records = [
        replace(
            to_record(n, attributes=dict(zip("xyz", levels[n], strict=True))), labels=[*compress("abc", row)]
        )
        for n, row in enumerate(signals)
    ]
    model = train(Dataset(records, [*"xyz"], trusted=True), multi_label=True)
    answers = model.predict([to_record(1, attributes={"x": 1, "y": 0, "z": 1})])
    assert answers.called.tolist() == [[True, False, True]]
    assert answers.probabilities.sum() > 1.6
    assert model.metrics["micro_f1"] > 0.9


def test_a_parameters_only_model_holds_no_gene_or_label(genes, train):
    model = train(genes, parameters_only=True)
    arrays = model.to_stored().arrays
    assert arrays["interactions/names"].size == arrays["interactions/labels"].size == 0
    assert not model.predict(genes.records).present["interactions"].any()
    plan = LocalizationSettings(parameters_only=True).plan(["sequence"], 10_000)
    assert {member.learner for member in plan.members} == {
        "logistic",
        "perceptron",
        "boosting",
    }


def test_groups_and_equal_sequences_stay_together():
    records = [
        Record("a", group="x"),
        Record("b", group="x"),
        Record("c", {}, "MK"),
        Record("d", {}, "MK"),
        Record("e"),
        Record("f"),
    ]
    assert groups_of(records).tolist() == [0, 0, 1, 1, 2, 3]


def test_recipes_are_compared_on_the_same_folds(genes):
    table = replace(genes, edges=[], records=[replace(record, sequence="") for record in genes.records])
    methods = {
        "paper": LocalizationSettings("carroll-cha"),
        "lone": LocalizationSettings(learners=["logistic"]),
    }
    rows = {row["member"]: row for row in cross_validate(table, methods, 2).rows("paper/tree:attributes")}
    assert len(rows) == (4 + 3 + 1) + (1 + 1 + 1)
    stack, tree = rows["lone/stack"], rows["paper/tree:attributes"]
    assert 0.5 < stack["low"] < stack["accuracy"] < stack["high"] < 0.85
    assert stack["gain"] == pytest.approx(stack["accuracy"] - tree["accuracy"], abs=1e-3)


def test_a_class_that_the_model_lacks_counts_as_wrong_unless_it_was_left_out_on_purpose(genes, train):
    kept = [record for record in genes.records if record.labels != ["secreted"]]
    limited = train(replace(genes, edges=[]), classes=["nucleus", "Cytoplasm", "mitochondrion"])
    unaware = replace(limited, parameters={"classes": []})
    right = [evaluate(model, genes).right("stack") for model in (limited, unaware)]
    assert (len(right[0]), len(right[1]), right[0].sum()) == (len(kept), 300, right[1].sum())
