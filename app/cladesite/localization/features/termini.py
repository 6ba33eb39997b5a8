"""What a few networks make of a protein's N-terminus, as features."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cladesite.localization.features.sequence.terminus import TerminusNetwork, read_together
from cladesite.localization.organisms import plant_sign
from cladesite.localization.prediction.factors import PEPTIDES
from cladesite.localization.records import Record
from cladesite.modelfile import Arrays
from cladesite.stacking.examples import softmax
from cladesite.stacking.views import View


@dataclass(frozen=True)
class Termini:
    classes: list[str]
    networks: list[TerminusNetwork]

    @property
    def names(self) -> list[str]:
        return [*(f"peptide: {kind}" for kind in PEPTIDES), *self.classes, "membrane"]

    def view(self, records: list[Record]) -> View:
        sequences = [record.sequence for record in records]
        kingdoms = np.array([record.organism.kingdom for record in records])
        present = np.array(list(map(bool, sequences)))
        return View(self.features(sequences, kingdoms) * present[:, None], present)

    def features(self, sequences: list[str], kingdoms: np.ndarray) -> np.ndarray:
        """Logarithms of probabilities and of odds, brought near the scale of other features."""
        scores = read_together(self.networks, sequences, plant_sign(kingdoms)).scores
        scores[:, : len(PEPTIDES)] = np.log(softmax(scores[:, : len(PEPTIDES)]) + 1e-5)
        return (scores.clip(-12, 12) + 3) / 3

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        return {"networks": len(self.networks)}, TerminusNetwork.stored_together(self.networks)

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays, classes: list[str]) -> "Termini":
        return cls(classes, TerminusNetwork.each_in(arrays, structure["networks"], len(classes)))
