"""What a model holds for each organism and clade, beside its SVMs."""

from dataclasses import asdict, dataclass, field, fields
from functools import cached_property

import numpy as np

from cladesite.modelfile import Arrays, nested, prefixed
from cladesite.splice.branch import BranchPoint
from cladesite.splice.composition import gc_content
from cladesite.splice.structure.gene_model import GeneModel


def _identity() -> np.ndarray:
    return np.array([[1.0, 0.0], [1.0, 0.0]])


@dataclass(frozen=True)
class NodeModel:
    """Each line and rate has a row for donors and one for acceptors."""

    composition: np.ndarray
    site_line: np.ndarray
    """The slope and intercept that turn an SVM's margin into log-odds."""
    base_rate: np.ndarray
    """The share of real sites among all GT, or all AG."""
    signal_line: np.ndarray = field(default_factory=_identity)
    """The same for the margin that the pass reads, giving a log-likelihood ratio against any other place."""
    context_line: np.ndarray = field(default_factory=_identity)
    """The slope and intercept that calibrate level 1."""
    branch_weight: np.ndarray = field(default_factory=lambda: np.zeros((), np.float32))
    """What the log-odds of a branch point add to the margin that the pass reads."""
    branch: BranchPoint | None = None
    genes: GeneModel | None = None

    @cached_property
    def gc(self) -> float:
        return gc_content(self.composition)

    def to_arrays(self) -> Arrays:
        names = [own.name for own in fields(self) if own.name not in ("branch", "genes")]
        arrays = {name: getattr(self, name) for name in names}
        arrays |= prefixed("branch", asdict(self.branch)) if self.branch else {}
        return arrays | (prefixed("genes", self.genes.to_arrays()) if self.genes else {})

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "NodeModel":
        branch, genes = nested("branch", arrays), nested("genes", arrays)
        own = {name: array for name, array in arrays.items() if "/" not in name}
        return cls(
            **own,
            branch=BranchPoint(**branch) if branch else None,
            genes=GeneModel.from_arrays(genes) if genes else None,
        )
