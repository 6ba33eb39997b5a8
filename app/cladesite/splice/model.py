"""A trained splice model: every node of a tree, ready to scan with, store or add to."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from cladesite.errors import DataError, listing
from cladesite.modelfile import Member, StoredModel, nested, prefixed
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.splice.batch import pack
from cladesite.splice.composition import Signatures, count_composition
from cladesite.splice.dna import KINDS
from cladesite.splice.nodes import NodeModel
from cladesite.splice.predictor import Level0
from cladesite.splice.scanner import Scanner
from cladesite.splice.structure.generalizer import Generalizer
from cladesite.splice.svm.models import SiteSvms

_SCANNERS_KEPT = 64
_FEWEST_BASES_TO_PARSE, _MOST_BASES_TO_PARSE = 2_000, 100_000
_ROOT_HEAD_START = 20
"""The root serves any organism fairly well, and the wrong clade does not."""
_NEAR_TIE = 0.03
"""The root has seen the most sites, so a clade that comes this close to it is likely to be kin."""
_SHORTEST_LIST, _BASES_FOR_ONE_MORE = 3, 20_000
_WORST_FIT_PER_BASE = 0.02
"""Behind the best. Further off, a node's genes are illusions, as a plant's are in a mammal's repeats."""
_SITE_WEIGHT, _COMPOSITION_WEIGHT = 5, 0.25
"""Splice signals tell relatives best: an unrelated genome can have the same composition and codons."""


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
        svms = {kind: own.without(tips) for kind, own in self.level0.svms.items()}
        kept = {name: node for name, node in self.level0.nodes.items() if name not in tips}
        return replace(self, level0=Level0(svms, kept))

    def choose_node(self, sample: list[np.ndarray], as_parent: bool = False) -> str:
        """The node that best fits these stretches of sequence, to serve them or to graft them below."""
        nodes = list(self.level0.nodes)
        fits = self._signatures.fits(count_composition(pack(sample, 1).codes))
        fits[0] += _ROOT_HEAD_START * self.has_clades
        bases = sum(map(len, sample))
        if self.generalizer is None or bases < _FEWEST_BASES_TO_PARSE:
            return nodes[int(np.argmax(fits))]
        # The closest few in composition, and the root, look for genes.
        share = min(_MOST_BASES_TO_PARSE / bases, 1)
        batch = pack([codes[: int(np.ceil(share * len(codes)))] for codes in sample], self.level0.flank)
        count = _SHORTEST_LIST + batch.bases // _BASES_FOR_ONE_MORE
        closest = np.argsort(-fits, kind="stable")[:count]
        shortlist = np.union1d([0], closest[fits.max() - fits[closest] < _WORST_FIT_PER_BASE * bases])
        genes, sites = np.transpose([self.scanner(nodes[row]).gene_evidence(batch) for row in shortlist])
        scores = genes + _SITE_WEIGHT * sites + _COMPOSITION_WEIGHT * share * fits[shortlist]
        scores[0] -= as_parent * _NEAR_TIE * abs(genes[0] + _SITE_WEIGHT * sites[0])
        # Nothing can speak for a node that sees no genes, and even fewer than the root.
        return nodes[shortlist[np.argmax(np.where(genes < min(genes[0], 0), -np.inf, scores))]]

    @cached_property
    def _signatures(self) -> Signatures:
        return Signatures(np.array([node.composition for node in self.level0.nodes.values()]))

    def scanner(self, node: str, context: bool = True) -> Scanner:
        """For a trained node. A model of site SVMs alone has no context to use."""
        return self._scanner(node, context and self.generalizer is not None)

    def _new_scanner(self, node: str, context: bool) -> Scanner:
        return Scanner(node, self.level0.predictor(node, self.generalizer), self.level0.flank, context)

    def to_stored(self) -> StoredModel:
        structure: dict[str, Any] = {
            "tree": self.tree.to_json(),
            "nodes": list(self.level0.nodes),
            "svms": {},
        }
        arrays = prefixed("level1", self.generalizer._asdict()) if self.generalizer else {}
        for kind, svms in self.level0.svms.items():
            structure["svms"][KINDS[kind]], own = svms.to_stored()
            arrays |= prefixed(KINDS[kind], own)
        # Stacked over the nodes: a few large arrays load much faster than hundreds of small ones.
        nodes = [node.to_arrays() for node in self.level0.nodes.values()]
        arrays |= prefixed("nodes", {name: np.stack([node[name] for node in nodes]) for name in nodes[0]})
        return StoredModel(
            "splice", self.parameters, structure, arrays, self.members, self.metrics, self.notes
        )

    @classmethod
    def from_stored(cls, stored: StoredModel) -> Self:
        svms = {
            KINDS.index(kind): SiteSvms.from_stored(structure, nested(kind, stored.arrays))
            for kind, structure in stored.structure["svms"].items()
        }
        stacked, level1 = nested("nodes", stored.arrays), nested("level1", stored.arrays)
        nodes = {
            node: NodeModel.from_arrays({name: array[row] for name, array in stacked.items()})
            for row, node in enumerate(stored.structure["nodes"])
        }
        tree = Phylogeny.from_json(stored.structure["tree"])
        generalizer = Generalizer(**level1) if level1 else None
        described = stored.parameters, stored.members, stored.metrics, stored.notes
        return cls(tree, Level0(svms, nodes), generalizer, *described)
