"""A trained splice model: every node of a tree, ready to scan with, store or add to."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from statistics import mode
from typing import Any, Self

import numpy as np

from cladesite.errors import UsageError
from cladesite.modelfile import Member, StoredModel, nested, prefixed
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.splice.features.composition import Signatures
from cladesite.splice.genes.level1 import GeneGeneralizers
from cladesite.splice.loading.reading_frames import stop_codons
from cladesite.splice.naming import serving_node
from cladesite.splice.scanning.scanner import Scanner
from cladesite.splice.stack.generalizer import Generalizer
from cladesite.splice.stack.level0 import Level0
from cladesite.splice.stack.predictor import Predictor
from cladesite.splice.structure.codons import codon_mask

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
    gene_generalizers: GeneGeneralizers | None = None
    """None in a model that had too few genes to learn from."""

    def __post_init__(self) -> None:
        self._scanner = lru_cache(_SCANNERS_KEPT)(self._new_scanner)

    @property
    def method(self) -> str:
        return self.parameters["svm"]["method"]

    @property
    def has_clades(self) -> bool:
        return self.method == "hierarchical"

    def resolve(self, organism: str) -> str:
        """The node that serves a name: one of the tree's, or any eukaryote's."""
        return serving_node(self, organism).node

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

    def scanner(self, node: str, context: bool = True, genetic_code: int | None = None) -> Scanner:
        """For a trained node. A model of site SVMs alone has no context to use."""
        return self._scanner(node, context and self.generalizer is not None, genetic_code)

    def _new_scanner(self, node: str, context: bool, genetic_code: int | None) -> Scanner:
        own = self.level0.nodes[node]
        if genetic_code not in (None, self.genetic_code(node)):
            if not (stops := stop_codons(genetic_code)):
                raise UsageError(
                    f"In genetic code {genetic_code} no codon always means stop, so genes cannot be found."
                )
            own = replace(own, stops=codon_mask(stops))
        return Scanner(Predictor(self.level0, own, self.generalizer), context)

    def genetic_code(self, node: str) -> int:
        """The NCBI table that an organism was trained with. A clade has the commonest among its organisms."""
        organisms = (member for member in self.members if member.role == "organism")
        below = [member for member in organisms if node in self.tree.lineage(member.name)]
        itself = [member for member in below if member.name == node]
        return mode(member.details.get("genetic_code", 1) for member in itself or below) if below else 1

    def to_stored(self) -> StoredModel:
        structure, arrays = self.level0.to_stored()
        structure["tree"] = self.tree.to_json()
        if self.generalizer:
            structure["level1"], own = self.generalizer.to_stored()
            arrays |= prefixed("level1", own)
        if self.gene_generalizers:
            structure["gene_level1"], own = self.gene_generalizers.to_stored()
            arrays |= prefixed("gene_level1", own)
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
        for_genes = None
        if "gene_level1" in structure:
            for_genes = GeneGeneralizers.from_stored(structure["gene_level1"], nested("gene_level1", arrays))
        return cls(
            tree,
            level0,
            generalizer,
            stored.parameters,
            stored.members,
            stored.metrics,
            stored.notes,
            for_genes,
        )
