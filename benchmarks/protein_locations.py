"""The starter `proteins`, and novelty: python -m benchmarks.protein_locations [PART]... [--model FILE]

The part `held-out` trains the starter's recipe without partition 0, which needs torch and ten minutes.
Give such a model with --model to skip that.
"""

import argparse
import csv
import gzip
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import print_table
from benchmarks.localization_accuracy import STARTERS, TABLES, percent
from benchmarks.localization_data import DATA
from cladesite.evaluation.classes import f1_scores, hits, share_interval
from cladesite.localization.loading import load_dataset
from cladesite.localization.model import LocalizationModel, Predictions
from cladesite.localization.organisms import Organism
from cladesite.localization.prediction.factors import PEPTIDES
from cladesite.localization.records import Dataset, Record
from cladesite.localization.settings import LocalizationSettings
from cladesite.localization.starter.corpus import CLASSES, Corpus, read_corpus
from cladesite.localization.training import train_localization
from cladesite.modelfile.archive import from_bytes

HPA_CLASSES = (
    "Cell membrane",
    "Cytoplasm",
    "Endoplasmic reticulum",
    "Golgi apparatus",
    "Mitochondrion",
    "Nucleus",
)
FOLDS = 5
Rows = Iterator[Sequence[object]]


def load(path: Path) -> LocalizationModel:
    return LocalizationModel.from_stored(from_bytes(path.read_bytes(), path.name))


def predict(model: LocalizationModel, sequences: Sequence[str], kingdoms: Sequence[str]) -> Predictions:
    organisms = (Organism(kingdom, kingdom not in ("Metazoa", "Fungi")) for kingdom in kingdoms)
    pairs = zip(sequences, organisms, strict=True)
    return model.predict([Record("", sequence=sequence, organism=organism) for sequence, organism in pairs])


def location_rows(name: str, truth: np.ndarray, called: np.ndarray) -> Rows:
    micro, each = f1_scores(truth, called)
    yield f"{name}, {len(truth):,} proteins: micro and macro F1", f"{micro:.3f} and {each.mean():.3f}"


def calibration_rows(truth: np.ndarray, probabilities: np.ndarray) -> Rows:
    right, stated = hits(truth, probabilities), probabilities.max(1)
    for low, high in ((0.45, 0.55), (0.65, 0.75), (0.85, 0.95), (0.95, 1)):
        chosen = (stated > low) & (stated <= high)
        yield (
            f"Right, of {chosen.sum():,} answers at {low} to {high}, %",
            percent(share_interval(right[chosen])),
        )


def held_out(model: LocalizationModel) -> Rows:
    corpus = read_corpus(DATA)
    corpus = corpus.take(corpus.partitions == 0)
    located = corpus.take(corpus.located)
    sequences, truth = list(located.sequences), located.locations
    yield from location_rows("With no organism", truth, predict(model, sequences, [""] * len(truth)).called)
    answers = predict(model, sequences, list(located.kingdoms))
    yield from location_rows("DeepLoc 2's partition 0", truth, answers.called)
    recalls = (answers.called & truth).sum(0) / truth.sum(0)
    for name, f1, recall in zip(CLASSES, f1_scores(truth, answers.called)[1], recalls, strict=True):
        yield f"{name}: F1 and recall", f"{f1:.2f} and {recall:.2f}"
    yield from calibration_rows(truth, answers.probabilities)
    in_membrane = np.array([each.membrane for each in answers.sorting]) > 0.5
    yield "Membrane or soluble, % right", percent(share_interval(in_membrane == located.membrane))
    yield from peptide_rows(model, corpus.take(corpus.in_targetp))


def peptide_rows(model: LocalizationModel, corpus: Corpus) -> Rows:
    sorting = predict(model, [sequence[:200] for sequence in corpus.sequences], list(corpus.kingdoms)).sorting
    kinds, each_kind = np.array([PEPTIDES.index(each.peptide) for each in sorting]), np.arange(len(PEPTIDES))
    _, scores = f1_scores(corpus.peptides[:, None] == each_kind, kinds[:, None] == each_kind)
    exact = (kinds == corpus.peptides) & (np.array([each.cleavage for each in sorting]) == corpus.cleavages)
    for kind, name in list(enumerate(PEPTIDES))[1:]:
        true = corpus.peptides == kind
        yield f"TargetP 2, {true.sum()} {name} peptides: F1", f"{scores[kind]:.3f}"
        yield "Of them, found and cut exactly, %", percent(share_interval(exact[true]))


def hpa(model: LocalizationModel) -> Rows:
    with gzip.open(DATA / "deeploc2/hpa_testset.csv.gz", "rt") as stream:
        rows = [row for row in csv.DictReader(stream) if any(float(row[name]) for name in HPA_CLASSES)]
    truth = np.array([[float(row[name]) > 0 for name in HPA_CLASSES] for row in rows])
    answers = predict(model, [row["fasta"] for row in rows], ["Metazoa"] * len(rows))
    columns = [CLASSES.index(name.replace(" ", ".")) for name in HPA_CLASSES]
    yield from location_rows("HPA", truth, answers.called[:, columns])
    yield from calibration_rows(truth, answers.probabilities[:, columns])


def withheld(dataset: Dataset) -> Rows:
    """Each turn also holds out a fifth of the other markers, another fifth each time."""
    markers = [record for record in dataset.records if record.labels]
    labels = np.array([record.labels[0] for record in markers])
    folds = np.random.default_rng(0).permutation(len(markers)) % FOLDS
    absent_marks, other_marks = [], []
    for turn, name in enumerate(np.unique(labels)):
        absent, others = labels == name, (labels != name) & (folds == turn % FOLDS)
        training = replace(dataset, records=list(compress(markers, ~absent & ~others)))
        uncertain = train_localization(training, threads=1).predict(markers).uncertain
        absent_marks += list(uncertain[absent])
        other_marks += list(uncertain[others])
        yield name, absent.sum(), f"{uncertain[absent].mean():.0%}", f"{uncertain[others].mean():.0%}"
    yield "All", len(markers), f"{np.mean(absent_marks):.1%}", f"{np.mean(other_marks):.1%}"


def profiles(dataset: Dataset) -> Rows:
    """Raw intensities are simulated: each profile is multiplied by a log-normal abundance."""
    model = train_localization(dataset, threads=1)
    unlabelled = model.predict([record for record in dataset.records if not record.labels]).uncertain
    yield f"Uncertain, of the {len(unlabelled):,} proteins that are no markers", f"{unlabelled.mean():.0%}"
    abundances = np.random.default_rng(0).lognormal(14, 2, len(dataset.records))
    raw = [
        replace(
            record,
            attributes={name: [str(float(cells[0]) * factor)] for name, cells in record.attributes.items()},
        )
        for record, factor in zip(dataset.records, abundances, strict=True)
    ]
    unscaled = train_localization(replace(dataset, records=raw), LocalizationSettings(), threads=1)
    for name, each in (("as published", model), ("as raw intensities", unscaled)):
        yield f"Held-out accuracy, {name}", f"{each.metrics['accuracy']:.1%}"


def held_out_model(given: Path | None) -> LocalizationModel:
    with TemporaryDirectory() as folder:
        path = given or Path(folder, "held-out.cladesite")
        if not given:
            command = sys.executable, "-m", "cladesite.localization.starter", DATA, path, "--hold-out", "0"
            subprocess.run(command, check=True)
        return load(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["held-out", "hpa", "withheld", "profiles"])
    parser.add_argument("--model", type=Path)
    options, figures = parser.parse_args(), ("What", "Figure")
    lopit = load_dataset(TABLES["hyperLOPIT"][0])
    parts = {
        "held-out": lambda: print_table(figures, held_out(held_out_model(options.model))),
        "hpa": lambda: print_table(figures, hpa(load(STARTERS / "proteins.cladesite"))),
        "withheld": lambda: print_table(
            ("Withheld", "Markers", "Uncertain", "Other markers uncertain"), withheld(lopit)
        ),
        "profiles": lambda: print_table(figures, profiles(lopit)),
    }
    for part in options.parts:
        parts[part]()
