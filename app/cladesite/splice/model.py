"""A trained splice model: every node of a tree, ready to scan with, store or add to."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from cladesite.errors import DataError, listing
from cladesite.modelfile import Member, StoredModel, nested, prefixed
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.splice.features.composition import Signatures
from cladesite.splice.scanning.scanner import Scanner
from cladesite.splice.stack.generalizer import Generalizer
from cladesite.splice.stack.level0 import Level0
from cladesite.splice.stack.predictor import Predictor

_SCANNERS_KEPT = 64


@dataclass(eq=False)
class SpliceModel:
    tree: Phylogeny
    level0: Level0
    generalizer: Generalizer | None
    """None in a model of site SVMs alone."""
    parameters: dict[str, Any]
    members: list[Member]
    metrics: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._scanner = lru_cache(_SCANNERS_KEPT)(self._new_scanner)

    @property
    def method(self) -> str:
        return self.parameters["svm"]["method"]

    @property
    def has_clades(self) -> bool:
        return self.method == "hierarchical"

    def resolve(self, organism: str) -> str:
        """The node that serves a tip or clade: itself, or else its nearest trained ancestor."""
        named = self.tree.find(organism)
        trained = [node for node in self.tree.lineage(named) if node in self.level0.nodes]
        if not trained:
            raise DataError(
                f"This model was trained by the {self.method} method, which gives no model to a clade or to "
                f"an organism without data, such as {named}. It serves {listing(self.level0.nodes, 20)}."
            )
        return trained[-1]

    def has_seen(self, organism: str) -> bool:
        return organism in self.tree and self.tree.find(organism) in self.level0.nodes

    def forgetting(self, organisms: Iterable[str]) -> Self:
        """Without these organisms' own models, unless there is no clade above to stand in, or one below."""
        nodes = map(self.tree.find, filter(self.has_seen, organisms))
        tips = [node for node in nodes if self.tree.parent[node] and not self.tree.children(node)]
        kept = {name: node for name, node in self.level0.nodes.items() if name not in tips}
        return replace(self, level0=replace(self.level0, nodes=kept))

    @cached_property
    def signatures(self) -> Signatures:
        return Signatures(np.array([node.composition for node in self.level0.nodes.values()]))

    def scanner(self, node: str, context: bool = True) -> Scanner:
        """For a trained node. A model of site SVMs alone has no context to use."""
        return self._scanner(node, context and self.generalizer is not None)

    def _new_scanner(self, node: str, context: bool) -> Scanner:
        return Scanner(Predictor(self.level0, self.level0.nodes[node], self.generalizer), context)

    def to_stored(self) -> StoredModel:
        structure, arrays = self.level0.to_stored()
        structure["tree"] = self.tree.to_json()
        if self.generalizer:
            structure["level1"], own = self.generalizer.to_stored()
            arrays |= prefixed("level1", own)
        return StoredModel(
            "splice", self.parameters, structure, arrays, self.members, self.metrics, self.notes
        )

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        structure, arrays = stored.structure, stored.arrays
        tree, level0 = Phylogeny.from_json(structure["tree"]), Level0.from_stored(structure, arrays)
        if not level0.nodes or level0.nodes.keys() - tree.parent.keys():
            raise ValueError("its nodes are not those of its tree")
        generalizer = None
        if "level1" in structure or level0.features:
            generalizer = Generalizer.from_stored(structure["level1"], nested("level1", arrays))
            generalizer = generalizer.reading(level0.features)
        return cls(tree, level0, generalizer, stored.parameters, stored.members, stored.metrics, stored.notes)
