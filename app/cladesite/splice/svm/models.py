"""The SVMs of all nodes for one kind of site, at the precision at which they are stored."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from cladesite.errors import listing
from cladesite.modelfile import Arrays
from cladesite.modelfile.checks import indices, shaped
from cladesite.splice.dna import N
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.scorer import SiteScorer


class NodeSvm(NamedTuple):
    above: str | None
    """An earlier node with similar weights."""
    change: np.ndarray
    """The weights minus that node's, in whole steps. Small integers compress well."""
    bias: float
    details: dict[str, Any]


@dataclass(frozen=True)
class SiteSvms:
    kernel: SiteKernel
    step: float
    """What weights are rounded to, in the kernel's feature space."""
    svms: Mapping[str, NodeSvm]
    support: np.ndarray
    """The support vectors' windows, kept only for a kernel with long words."""

    @property
    def nodes(self) -> list[str]:
        return list(self.svms)

    def details(self, node: str) -> dict[str, Any]:
        return self.svms[node].details

    @property
    def notes(self) -> list[str]:
        """What the user should know about the fit."""
        short = [node for node in self.svms if not self.details(node)["converged"]]
        if not short:
            return []
        return [f"The solver stopped short of its tolerance at {listing(short)}; a lower cost is easier."]

    def weights(self, node: str) -> np.ndarray:
        steps = np.zeros(len(self.svms[node].change), np.int64)
        above: str | None = node
        while above is not None:
            steps += self.svms[above].change
            above = self.svms[above].above
        return (steps * self.step * feature_values(self.kernel, len(steps))).astype(np.float32)

    def scorer(self, node: str) -> SiteScorer:
        return SiteScorer(self.kernel, self.weights(node), self.svms[node].bias, self.support)

    def with_copy(self, node: str, source: str) -> "SiteSvms":
        """These SVMs, and `source`'s for `node` too if it has none."""
        if node in self.svms:
            return self
        copy = self.svms[source]._replace(above=source, change=np.zeros_like(self.svms[source].change))
        return replace(self, svms={**self.svms, node: copy})

    def only(self, nodes: Collection[str]) -> "SiteSvms":
        """Any that are left out must be tips, as other nodes are stored as changes from those above."""
        return replace(self, svms={node: svm for node, svm in self.svms.items() if node in nodes})

    def with_base_weight(self, place: int, base: int, weight: float) -> "SiteSvms":
        """These SVMs with `weight` added to every margin that has this base at this place after the cut."""
        first = self.nodes[0]  # all others are stored as changes from it
        added = np.zeros(len(self.svms[first].change))
        self.kernel.word_tables[0].within(added)[place - self.kernel.start, base] = weight
        steps = np.rint(added / feature_values(self.kernel, len(added)) / self.step).astype(np.int32)
        changed = self.svms[first]._replace(change=self.svms[first].change + steps)
        return replace(self, svms={**self.svms, first: changed})

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        nodes = [
            {"name": node, "above": svm.above, "bias": svm.bias, "details": svm.details}
            for node, svm in self.svms.items()
        ]
        arrays = {f"change{i}": svm.change for i, svm in enumerate(self.svms.values())}
        structure = {"kernel": self.kernel.to_json(), "step": self.step, "nodes": nodes}
        return structure, arrays | {"support": self.support}

    @classmethod
    def from_stored(
        cls, structure: dict[str, Any], arrays: Arrays, needed: Collection[str] = ()
    ) -> "SiteSvms":
        kernel = SiteKernel.from_json(structure["kernel"])
        shape = None if kernel.has_long_words else 0, kernel.left + kernel.right
        support = indices(arrays["support"], "support", shape, N + 1).astype(np.uint8)
        svms: dict[str, NodeSvm] = {}
        for i, node in enumerate(structure["nodes"]):
            if node["name"] in svms or node["above"] not in (None, *svms):
                raise ValueError(f"the SVM of {node['name']} is repeated, or builds on a later one")
            change = shaped(arrays[f"change{i}"], f"change{i}", (kernel.tabled + len(support),), "i")
            svms[node["name"]] = NodeSvm(node["above"], change, float(node["bias"]), node["details"])
        for node in (node for node in needed if node not in svms):
            raise ValueError(f"it has no SVM for {node}")
        return cls(kernel, float(structure["step"]), svms, support)


def feature_values(kernel: SiteKernel, dimension: int) -> np.ndarray:
    """What a feature-space weight is multiplied by to give its part of a margin."""
    values = np.ones(dimension)
    for table in kernel.word_tables:
        table.within(values)[:] = np.sqrt(table.squares[: table.shape[0], None])
    return values
