"""What a model holds for each organism and clade, beside its SVMs."""

from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from cladesite.modelfile import Arrays, nested, prefixed
from cladesite.splice.composition import gc_content
from cladesite.splice.structure.gene_model import GeneModel


def _identity() -> np.ndarray:
    return np.array([[1.0, 0.0], [1.0, 0.0]])


@dataclass(frozen=True)
class NodeModel:
    """Except for the composition, each array has a row for donors and one for acceptors."""

    composition: np.ndarray
    site_line: np.ndarray
    """The slope and intercept that turn an SVM's margin into log-odds."""
    base_rate: np.ndarray
    """The share of real sites among all GT, or all AG."""
    signal_line: np.ndarray = field(default_factory=_identity)
    """The same for the margin that the pass reads, giving a log-likelihood ratio against any other place."""
    context_line: np.ndarray = field(default_factory=_identity)
    """The slope and intercept that calibrate level 1."""
    genes: GeneModel | None = None

    @cached_property
    def gc(self) -> float:
        return gc_content(self.composition)

    def to_arrays(self) -> Arrays:
        arrays = {own.name: getattr(self, own.name) for own in fields(self) if own.name != "genes"}
        return arrays | (prefixed("genes", self.genes.to_arrays()) if self.genes else {})

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "NodeModel":
        genes = nested("genes", arrays)
        own = {name: array for name, array in arrays.items() if "/" not in name}
        return cls(**own, genes=GeneModel.from_arrays(genes) if genes else None)
