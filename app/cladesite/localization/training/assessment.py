"""Measuring models on records that they have not learnt from, member by member."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from cladesite.errors import DataError, UsageError, listing, near_names
from cladesite.evaluation.classes import CALL_THRESHOLD, Thresholds, hits, summarise
from cladesite.evaluation.paired import contrast
from cladesite.formats.tables.notes import counted
from cladesite.localization.model import LocalizationModel
from cladesite.localization.records import Dataset
from cladesite.localization.settings import LocalizationSettings
from cladesite.localization.training.classes import labelled_records, target_matrix
from cladesite.localization.training.screening import screened_attributes
from cladesite.localization.training.train import groups_of, train_localization
from cladesite.progress import Progress, in_portions, silent
from cladesite.stacking.sampling import folds_for
from cladesite.stacking.stack import STACK, Outputs


@dataclass
class Assessment:
    classes: list[str]
    targets: np.ndarray
    outputs: Outputs
    """By member; a member that lacks its evidence for a record answers with the prior."""
    multi_label: bool
    notes: list[str]
    thresholds: Thresholds = CALL_THRESHOLD

    def right(self, member: str) -> np.ndarray:
        if member not in self.outputs:
            raise UsageError(f"There is no member {member!r}. {near_names(member, self.outputs)}")
        return hits(self.targets, self.outputs[member])

    def summary(self, member: str = STACK) -> dict[str, Any]:
        return summarise(self.targets, self.outputs[member], self.multi_label, self.thresholds)

    def best_level0(self) -> str:
        level0 = (name for name in self.outputs if ":level" not in name and not name.endswith(STACK))
        return max(level0, key=lambda name: self.right(name).mean())

    def rows(self, against: str | None = None) -> list[dict[str, Any]]:
        """Each member's figures, and one-tailed tests that it beats `against` or the best of level 0."""
        against = against or self.best_level0()
        return [self._row(member, against) for member in self.outputs]

    def _row(self, member: str, against: str) -> dict[str, Any]:
        summary, tested = self.summary(member), contrast(self.right(against), self.right(member))
        figures: dict[str, Any] = {
            "accuracy": summary["accuracy"],
            **dict(zip(("low", "high"), summary["accuracy_interval"], strict=True)),
            "mean_mcc": np.mean(summary["mcc"], where=self.targets.any(0)),
            **{name: summary[name] for name in ("brier", "calibration_error", "micro_f1") if name in summary},
        }
        gain, z, p, mcnemar_p = tested
        tests = {"gain": gain.value, "gain_low": gain.low, "gain_high": gain.high, "z": z, "p": p}
        row = {"member": member, "records": len(self.targets), **_rounded(figures), "against": against}
        return row | _rounded(tests | {"mcnemar_p": mcnemar_p})


def evaluate(model: LocalizationModel, dataset: Dataset, progress: Progress = silent) -> Assessment:
    """A record of a class that the model lacks counts as wrong, unless the model was limited by `classes`."""
    records = [record for record in dataset.records if record.labels]
    targets = target_matrix(records, model.classes, model.multi_label)
    known = targets.sum(1) > 0
    if not known.any():
        seen = listing(dict.fromkeys(record.labels[0] for record in records), 5) or "no labels"
        raise DataError(
            f"{dataset.source} has {seen}, and the model's classes are {listing(model.classes)}. "
            "Give the answers with --label or --key, and other spellings with --label-map."
        )
    notes, limited = list(dataset.notes), bool(model.parameters["classes"])
    notes += counted("Unlabelled records, left out", len(dataset.records) - len(records))
    conflicts = 0 if model.multi_label else sum(len(record.labels) > 1 for record in records)
    notes += counted("Records with conflicting labels, judged by the first", conflicts)
    if others := [record.labels[0] for record in compress(records, ~known)]:
        fate = "left out" if limited else "counted as wrong"
        notes.append(f"Records of other classes, {fate}: {len(others):,} ({listing(dict.fromkeys(others))}).")
    judged = known | (not limited)
    answers = model.predict(list(compress(records, judged)), progress, every_member=True)
    notes += answers.notes
    return Assessment(
        model.classes, targets[judged], answers.outputs, model.multi_label, notes, model.thresholds
    )


def cross_validate(
    dataset: Dataset,
    methods: Mapping[str, LocalizationSettings],
    folds: int = 5,
    threads: int | None = None,
    progress: Progress = silent,
) -> Assessment:
    """Trains each method afresh without each fold. With several, members are named `method/member`."""
    first = next(iter(methods.values()))
    notes = list(dataset.notes)
    records, classes, targets, unlabelled = labelled = labelled_records(
        dataset, first.classes, first.multi_label, notes
    )
    # Only for its notes: each fold screens the columns anew.
    screened_attributes(dataset.attributes, labelled, dataset.trusted, notes)
    # Every fold must spell the classes alike, and may lack a rare one.
    records = [
        replace(each, labels=[*compress(classes, row)]) for each, row in zip(records, targets, strict=True)
    ]
    assigned = folds_for(targets, folds, first.seed, groups_of(records))
    runs = [(method, assigned == fold) for method in methods for fold in np.unique(assigned)]
    outputs: Outputs = {}
    for (method, held), share in in_portions(runs, progress):
        training = replace(dataset, records=[*compress(records, ~held), *unlabelled])
        model = train_localization(training, replace(methods[method], classes=()), threads, share)
        predictions = model.with_edges(dataset.edges).predict([*compress(records, held)], every_member=True)
        places = np.ix_(held, [classes.index(name) for name in model.classes])
        for member, output in predictions.outputs.items():
            name = f"{method}/{member}" if len(methods) > 1 else member
            outputs.setdefault(name, np.zeros(targets.shape))[places] = output
    return Assessment(classes, targets, outputs, first.multi_label, notes)


def _rounded(figures: dict[str, Any]) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in figures.items()}
