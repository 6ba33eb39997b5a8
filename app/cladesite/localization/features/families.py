"""Protein families as features: where the proteins are that have the conserved blocks of this one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from cladesite.localization.features.sequence.blocks import WIDTH, Blocks, Matches
from cladesite.localization.features.sequence.residues import UNKNOWN, Residues
from cladesite.localization.records import Record
from cladesite.modelfile import Arrays
from cladesite.modelfile.checks import indices
from cladesite.stacking.views import View

WHOLE = 50
"""Shares are stored as whole numbers out of this."""
CHANCE_SCORE = 52
"""In half bits. Of 25,000 blocks, about one reaches it in any protein."""
OVERLOOKED = "its families"
"""What a record overlooks, to see how much its blocks matter."""
_USUAL_MEMBERS, _UNSEEN_WEIGHT = 5, 0.5


@dataclass(frozen=True)
class Families:
    classes: list[str]
    blocks: Blocks
    shares: np.ndarray
    """(blocks, classes + 1): how many of a block's members are in each location, and in a membrane."""
    members: np.ndarray

    @property
    def names(self) -> list[str]:
        return [*(f"vote: {name}" for name in (*self.classes, "membrane")), "weight of the votes"]

    def view(self, records: list[Record]) -> View:
        sequences = [record.sequence for record in records]
        features = self.features(sequences)
        features[[record.overlooked == OVERLOOKED for record in records]] = 0
        return View(features, np.array(list(map(bool, sequences))))

    def features(self, sequences: list[str]) -> np.ndarray:
        matches = self.blocks.search(Residues(sequences), CHANCE_SCORE + 1)
        weights, votes = self._weights(matches), np.zeros((len(sequences), self.shares.shape[1]))
        np.add.at(votes, matches.proteins, weights[:, None] * self.shares[matches.blocks] / WHOLE)
        totals = np.bincount(matches.proteins, weights, len(sequences))[:, None]
        return np.hstack([4 * votes / (totals + _UNSEEN_WEIGHT), np.log1p(totals) / 2], dtype=np.float32)

    def strongest(self, sequence: str) -> range | None:
        """The residues, counted from 1, of the match with the weightiest vote."""
        protein = Residues([sequence])
        matches = self.blocks.search(protein, CHANCE_SCORE + 1)
        if not len(matches.starts):
            return None
        first = matches.starts[self._weights(matches).argmax()] - protein.starts[0] + 1
        return range(max(first, 1), min(first + WIDTH, len(sequence) + 1))

    def _weights(self, matches: Matches) -> np.ndarray:
        """A block with few members tells more than one that many families share."""
        return np.square((matches.scores - CHANCE_SCORE) / 10) * _USUAL_MEMBERS / self.members[matches.blocks]

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {"columns": self.blocks.columns, "scores": self.blocks.scores}
        return {"blocks": len(self.members)}, arrays | {"shares": self.shares, "members": self.members}

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays, classes: list[str]) -> "Families":
        count = structure["blocks"]
        scores = indices(arrays["scores"], "the blocks' scores", (None, UNKNOWN + 1), 64, lowest=-64)
        columns = indices(arrays["columns"], "the blocks' columns", (count, WIDTH), min(len(scores), 256))
        return cls(
            classes,
            Blocks(columns.astype(np.uint8), scores.astype(np.int8)),
            indices(arrays["shares"], "the blocks' shares", (count, len(classes) + 1), WHOLE + 1),
            indices(arrays["members"], "the blocks' members", (count,), 10**6, lowest=1),
        )
