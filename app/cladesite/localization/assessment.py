"""Measuring models on records that they have not learnt from, member by member."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cladesite.errors import DataError, UsageError, listing, near_names
from cladesite.evaluation.classes import hits, summarise
from cladesite.evaluation.paired import contrast
from cladesite.localization.labels import labelled_records, target_matrix
from cladesite.localization.model import LocalizationModel
from cladesite.localization.records import Dataset
from cladesite.localization.settings import LocalizationSettings
from cladesite.localization.training import groups_of, train_localization
from cladesite.progress import Progress, portion, silent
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

    def right(self, member: str) -> np.ndarray:
        if member not in self.outputs:
            raise UsageError(f"There is no member {member!r}. {near_names(member, self.outputs)}")
        return hits(self.targets, self.outputs[member])

    def summary(self, member: str = STACK) -> dict[str, Any]:
        return summarise(self.targets, self.outputs[member], self.multi_label)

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
        tests = dict(
            zip(
                ("gain", "gain_low", "gain_high", *tested._fields[1:]),
                (*tested.gain, *tested[1:]),
                strict=True,
            )
        )
        return {
            "member": member,
            "records": len(self.targets),
            **_rounded(figures),
            "against": against,
            **_rounded(tests),
        }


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
    counts = {
        "Unlabelled records, left out": len(dataset.records) - len(records),
        "Records with conflicting labels, judged by the first": sum(len(r.labels) > 1 for r in records)
        * (not model.multi_label),
    }
    others = listing(
        dict.fromkeys(record.labels[0] for record, fits in zip(records, known, strict=True) if not fits)
    )
    limited = bool(model.parameters["classes"])
    counts[f"Records of other classes ({others}), {'left out' if limited else 'counted as wrong'}"] = (
        ~known
    ).sum()
    rows = np.flatnonzero(known | (not limited))
    predictions = model.predict([records[row] for row in rows], progress, every_member=True)
    notes = [
        *dataset.notes,
        *(f"{what}: {count:,}." for what, count in counts.items() if count),
        *predictions.notes,
    ]
    return Assessment(model.classes, targets[rows], predictions.outputs, model.multi_label, notes)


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
    records, classes, targets = labelled_records(dataset, first.classes, first.multi_label, notes)
    # Every fold must spell the classes alike, and may lack a rare one.
    records = [
        replace(r, labels=[classes[c] for c in np.flatnonzero(t)])
        for r, t in zip(records, targets, strict=True)
    ]
    assigned = folds_for(targets, folds, first.seed, groups_of(records))
    runs = [(method, assigned == fold) for method in methods for fold in np.unique(assigned)]
    outputs: Outputs = {}
    for done, (method, held) in enumerate(runs):
        training = replace(dataset, records=[records[row] for row in np.flatnonzero(~held)], notes=[])
        share = portion(progress, done / len(runs), (done + 1) / len(runs))
        model = train_localization(training, replace(methods[method], classes=()), threads, share)
        notes += [note for note in model.notes if note.startswith(("Left out", "Kept")) and note not in notes]
        tested = [records[row] for row in np.flatnonzero(held)]
        predictions = model.with_edges(dataset.edges).predict(tested, every_member=True)
        places = np.ix_(held, [classes.index(name) for name in model.classes])
        for member, output in predictions.outputs.items():
            name = f"{method}/{member}" if len(methods) > 1 else member
            outputs.setdefault(name, np.zeros(targets.shape))[places] = output
    return Assessment(classes, targets, outputs, first.multi_label, notes)


def _rounded(figures: dict[str, Any]) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in figures.items()}
