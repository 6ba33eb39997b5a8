"""What every level-0 member does: learn from surveyed genomes, score a batch, and be stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from cladesite.evaluation.folds import CrossFitted
from cladesite.modelfile import Arrays
from cladesite.progress import Progress
from cladesite.splice.features.batch import Batch, Candidates, StrandGroup, strand_groups
from cladesite.splice.stack.nodes import NodeModel, on_line
from cladesite.splice.structure.features import Likely
from cladesite.splice.structure.gene_pass import Parse
from cladesite.splice.structure.grammar import Segments
from cladesite.splice.surveys.run import Fitting
from cladesite.splice.svm.scorer import SiteScorer


class Context(NamedTuple):
    """What the gene pass made of a batch."""

    parse: Parse
    log_odds: np.ndarray
    """For every candidate: its posterior, plus a little of the site model's own probability."""
    rows: np.ndarray
    """Those of the likely candidates, which level 1 looks at."""
    likely: Likely
    posteriors: np.ndarray
    """Of each site that entered the pass, by type of intron."""
    segments: Segments
    """The likely coding exons and introns."""
    segment_events: np.ndarray


@dataclass
class Scoring:
    """A batch on its way through level 0. Each member reads what those before it left, and adds its own."""

    node: NodeModel
    batch: Batch
    candidates: Candidates
    support: np.ndarray | None = None
    """What junctions, proteins or an annotation add to each candidate's evidence."""
    least_segment: float = 1.0
    """Asks for less likely segments than the sites' level 1 reads."""
    margins: np.ndarray = field(init=False)
    """Each candidate's SVM margin."""
    signals: dict[str, np.ndarray] = field(default_factory=dict)
    """What members see in the bases around each candidate. The gene pass reads their weighted sum."""
    context: Context = field(init=False)
    features: list[np.ndarray] = field(default_factory=list)
    """Each member's columns for level 1, with a row for each likely candidate."""
    codon_scorers: dict[int, SiteScorer] = field(default_factory=dict)
    """For start and stop codons. They are asked only about those of likely exons."""

    @cached_property
    def groups(self) -> list[StrandGroup]:
        return strand_groups(self.batch, self.candidates)

    @cached_property
    def site_log_odds(self) -> np.ndarray:
        """What the site models alone say."""
        return on_line(self.node.site_line, self.candidates.kind, self.margins)

    def summed_signal(self, weights: dict[str, float]) -> np.ndarray:
        first, *rest = (np.float32(weights.get(name, 0)) * own for name, own in self.signals.items())
        return sum(rest, first)


class SignalWeight(NamedTuple):
    """Each node chooses one of `choices` on held-out sequence, and is drawn toward its parent's choice."""

    choices: tuple[float, ...]
    typical: float


Scorer = Callable[[Scoring], None]


class Member(ABC):
    """One part of level 0, with its parameters for every node of the tree."""

    name: ClassVar[str]
    """Its key in a model file."""
    needs_context: ClassVar[bool] = True
    """Whether it serves only together with the gene pass."""
    only_for_genes: ClassVar[bool] = False
    """Whether gene models alone need it, and no site's score."""
    signals: ClassVar[dict[str, SignalWeight]] = {}
    """Those that it adds to `Scoring.signals`."""
    features: ClassVar[tuple[str, ...]] = ()
    """The names of the columns that it adds to `Scoring.features`. A new definition needs a new name."""

    @classmethod
    @abstractmethod
    def cross_fit(cls, fitting: Fitting, progress: Progress) -> CrossFitted["Member"]: ...

    @abstractmethod
    def scorer(self, node: NodeModel) -> Scorer: ...

    @abstractmethod
    def to_stored(self, nodes: list[str]) -> tuple[dict[str, Any], Arrays]: ...

    @classmethod
    @abstractmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays, nodes: list[str]) -> Self:
        """Raises a ValueError for an array that a kernel could not trust."""
