"""Localization accuracy on the public data: python -m benchmarks.localization_accuracy [PART]...

The part `esm` needs the esm extra and 100 core-minutes, the first time, so it runs only when named.
"""

import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.model_selection import PredefinedSplit

from benchmarks.common import print_table
from benchmarks.localization_data import (
    COMMONEST_CLASSES,
    DATA,
    KDD_GENES,
    KDD_LINKED,
    YEAST_PROTEOME,
    features_of,
    kdd_test,
    peer_stack,
)
from cladesite.evaluation.classes import share_interval
from cladesite.evaluation.intervals import Interval, mean_interval
from cladesite.evaluation.paired import contrast
from cladesite.localization.loading import Sources, load_dataset
from cladesite.localization.model import LocalizationModel
from cladesite.localization.records import Dataset
from cladesite.localization.settings import EsmSize, LocalizationSettings
from cladesite.localization.training.assessment import cross_validate, evaluate
from cladesite.localization.training.classes import labelled_records
from cladesite.localization.training.train import groups_of, train_localization
from cladesite.modelfile.archive import SUFFIX, from_bytes
from cladesite.stacking.sampling import folds_for
from cladesite.stacking.stack import STACK

STARTERS = Path(__file__).parents[1] / "models"
KDD_FOLDS, KDD_REPEATS = 10, 3
TABLES = {
    "UCI yeast": (Sources(DATA / "uci/yeast.data", ["last"]), 5),
    "hyperLOPIT": (
        Sources(DATA / "proteomics/hyperLOPIT2015.csv.gz", ["SVM marker set"], features=["8-27"]),
        5,
    ),
    "yeast GFP": (
        Sources(DATA / "yeastgfp/yeastgfp.csv.gz", ["7-28"], ignore=["ambiguous"], sequences=YEAST_PROTEOME),
        3,
    ),
}
HEADER = ("Data", "Measured on", "Accuracy, % (95% interval)", "Calibration error")


def percent(interval: Interval) -> str:
    return f"{Interval(*(100 * value for value in interval)):.1f}"


def tested(name: str, model: LocalizationModel, test: Dataset) -> tuple[object, ...]:
    assessment = evaluate(model, test)
    accuracy = percent(share_interval(assessment.right(STACK)))
    return name, f"test set, {len(assessment.targets):,}", accuracy, assessment.summary()["calibration_error"]


def kdd_test_rows() -> Iterator[tuple[object, ...]]:
    three = LocalizationSettings(classes=COMMONEST_CLASSES)
    yield tested(
        "KDD, 3 classes, no interactions", train_localization(load_dataset(KDD_GENES), three), kdd_test()
    )
    yield tested("KDD, 15 classes, interactions", train_localization(load_dataset(KDD_LINKED)), kdd_test())
    with_function = train_localization(load_dataset(replace(KDD_LINKED, ignore=[])))
    yield tested("The same, trained with Function, which the test set lacks", with_function, kdd_test())


def kdd_cross_validation_rows() -> Iterator[tuple[object, ...]]:
    dataset = load_dataset(KDD_LINKED)
    # Three inner folds, not five, halve the time; they only weigh the members.
    repeats = [
        cross_validate(dataset, {"auto": LocalizationSettings(folds=3, seed=seed)}, KDD_FOLDS)
        for seed in range(100, 100 + KDD_REPEATS)
    ]
    right = np.array([assessment.right(STACK) for assessment in repeats])
    each = ", ".join(f"{100 * repeat.mean():.1f}" for repeat in right)
    error = np.mean([assessment.summary()["calibration_error"] for assessment in repeats]).round(4)
    design = f"{KDD_REPEATS} x {KDD_FOLDS}-fold cross-validation ({each})"
    yield "KDD, 15 classes, interactions", design, percent(mean_interval(right.mean(0))), error


def deeploc_test() -> Dataset:
    test = load_dataset(Sources(DATA / "deeploc/test.fasta.gz", ["header"]))
    for record in test.records:  # Its labels end in -M, -S or -U, for membrane, soluble or unknown.
        record.labels = [label.rpartition("-")[0] for label in record.labels]
    return test


def deeploc_rows(esm: EsmSize | None, folds: int) -> Iterator[tuple[object, ...]]:
    training = load_dataset(Sources(DATA / "deeploc/train.fasta.gz", ["header"], group="fold"))
    model = train_localization(training, LocalizationSettings(folds=folds, esm=esm))
    name = f"DeepLoc, ESM-2 {esm}" if esm else "DeepLoc, no language model"
    held_out = Interval(model.metrics["accuracy"], *model.metrics["accuracy_interval"])
    yield name, f"{folds} training folds", percent(held_out), model.metrics["calibration_error"]
    yield tested(name, model, deeploc_test())


def starter_rows() -> Iterator[tuple[object, ...]]:
    """`proteins` has seen DeepLoc's test set, and is measured by `protein_locations`."""
    stored = from_bytes((STARTERS / f"yeast-genes{SUFFIX}").read_bytes(), "yeast-genes")
    yield tested("The starter `yeast-genes`", LocalizationModel.from_stored(stored), kdd_test())


def against_peer(name: str, sources: Sources, folds: int) -> tuple[object, ...]:
    """With several locations, the likeliest counts as right when it is one of them."""
    dataset = load_dataset(sources)
    settings = LocalizationSettings(multi_label=len(dataset.layout.labels) > 1, folds=folds)
    ours = cross_validate(dataset, {"auto": settings}, folds)
    best = ours.best_level0()
    rivals = ours.right(best), peer_right(dataset, settings, list(ours.outputs))
    gains = [percent(contrast(rival, ours.right(STACK)).gain) for rival in rivals]
    stack = percent(share_interval(ours.right(STACK)))
    return (
        name,
        stack,
        f"{100 * rivals[0].mean():.1f} {best}",
        gains[0],
        f"{100 * rivals[1].mean():.1f}",
        gains[1],
    )


def peer_right(dataset: Dataset, settings: LocalizationSettings, members: list[str]) -> np.ndarray:
    """StackingClassifier on the same folds and features, with a row for each location of a protein."""
    records, _, targets, _ = labelled_records(dataset, (), settings.multi_label, [])
    model = train_localization(dataset, replace(settings, learners=["logistic"], folds=2))
    features, groups = features_of(model, records), groups_of(records)
    folds = folds_for(targets, settings.folds, settings.seed, groups)
    right = np.zeros(len(records), bool)
    for held in (folds == fold for fold in range(settings.folds)):
        rows, labels = np.nonzero(targets & ~held[:, None])
        inner = PredefinedSplit(folds_for(targets[rows], settings.folds, settings.seed, groups[rows]))
        predicted = peer_stack(members, features, inner).fit(features[rows], labels).predict(features[held])
        right[held] = targets[held, predicted]
    return right


def print_against_peer(*names: str) -> None:
    header = ("Data", "Stack, %", "Best member, %", "Gain over it", "StackingClassifier, %", "Gain over it")
    print_table(header, (against_peer(name, *TABLES[name]) for name in names))


PARTS = {
    "kdd": lambda: print_table(HEADER, kdd_test_rows()),
    "kdd-folds": lambda: print_table(HEADER, kdd_cross_validation_rows()),
    "deeploc": lambda: print_table(HEADER, deeploc_rows(None, 4)),
    "starters": lambda: print_table(HEADER, starter_rows()),
    "tables": lambda: print_against_peer("UCI yeast", "hyperLOPIT"),
    "gfp": lambda: print_against_peer("yeast GFP"),
    "esm": lambda: print_table(HEADER, deeploc_rows("35M", 4)),
}

if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    for part in sys.argv[1:] or [part for part in PARTS if part != "esm"]:
        PARTS[part]()
