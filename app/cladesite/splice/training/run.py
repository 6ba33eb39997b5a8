"""What every step of one training shares."""

from dataclasses import dataclass

from cladesite.multitask.phylogeny import Phylogeny
from cladesite.splice.model import SpliceModel
from cladesite.splice.predictor import Level0
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.training.survey import FOLDS


@dataclass(frozen=True)
class Run:
    tree: Phylogeny
    settings: SpliceSettings
    base: SpliceModel | None
    threads: int | None

    @property
    def base_fits(self) -> list[Level0] | None:
        """The base model in the place of each fold's fit: it has seen none of them."""
        return [self.base.level0] * (FOLDS + 1) if self.base else None

    def serving(self, organism: str, fit: Level0) -> str:
        """The organism, or its nearest ancestor while it has no model."""
        return [node for node in self.tree.lineage(organism) if node in fit.nodes][-1]
