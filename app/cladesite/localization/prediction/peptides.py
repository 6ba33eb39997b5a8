"""A protein's targeting peptide, where it is cut, and whether the protein is in a membrane."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cladesite.localization.features.sequence.terminus import SHORTEST_PEPTIDE, TerminusNetwork, read_together
from cladesite.localization.prediction.factors import PEPTIDES
from cladesite.localization.records import Record
from cladesite.localization.settings import FAMILIES, SEQUENCE, TERMINUS
from cladesite.modelfile import Arrays, nested, prefixed
from cladesite.stacking.examples import Predictor
from cladesite.stacking.storage import load_predictor, store_predictor
from cladesite.stacking.views import Views, side_by_side

MEMBRANE_VIEWS = SEQUENCE, TERMINUS, FAMILIES
_OF_PLASTIDS = np.isin(PEPTIDES, ("plastid", "thylakoid"))


class Sorting(NamedTuple):
    peptide: str | None = None
    cleavage: int | None = None
    """The peptide's last residue, counted from 1."""
    membrane: float | None = None


@dataclass(frozen=True)
class PeptideCaller:
    kinds: Predictor
    """Reads the N-terminus alone, so a protein of the mitochondrion need not be given a presequence."""
    membrane: Predictor
    cutters: list[TerminusNetwork]

    def call(self, records: list[Record], views: Views) -> list[Sorting]:
        """A record that has no sequence, or is no eukaryote's, gets nothing."""
        chances = self.kinds.predict(views[TERMINUS].features)
        chances[np.outer([not each.organism.may_have_plastids for each in records], _OF_PLASTIDS)] = 0
        kinds = chances.argmax(1) * [len(record.sequence) > SHORTEST_PEPTIDE for record in records]
        cleavages = np.zeros(len(records), int)
        if len(rows := np.flatnonzero(kinds)):
            cuts = read_together(
                self.cutters, [records[row].sequence for row in rows], np.zeros(len(rows))
            ).cuts
            cleavages[rows] = cuts[np.arange(len(rows)), kinds[rows] - 1].argmax(1) + 1
        membrane = self.membrane.predict(side_by_side(views, MEMBRANE_VIEWS, slice(None)))[:, 1]
        return [
            Sorting(PEPTIDES[kind], cut or None, round(chance, 4))
            if record.sequence and not record.organism.objection
            else Sorting()
            for record, kind, cut, chance in zip(
                records, kinds, cleavages.tolist(), membrane.tolist(), strict=True
            )
        ]

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        structure: dict[str, Any] = {"cutters": len(self.cutters)}
        arrays = prefixed("cutters", TerminusNetwork.stored_together(self.cutters))
        for name, predictor in (("kinds", self.kinds), ("membrane", self.membrane)):
            structure[name], own = store_predictor(predictor)
            arrays |= prefixed(name, own)
        return structure, arrays

    @classmethod
    def from_stored(
        cls, structure: dict[str, Any], arrays: Arrays, widths: dict[str, int], classes: int
    ) -> "PeptideCaller":
        width = sum(widths[view] for view in MEMBRANE_VIEWS)
        return cls(
            load_predictor(structure["kinds"], nested("kinds", arrays), widths[TERMINUS], len(PEPTIDES)),
            load_predictor(structure["membrane"], nested("membrane", arrays), width, 2),
            TerminusNetwork.each_in(nested("cutters", arrays), structure["cutters"], classes),
        )
