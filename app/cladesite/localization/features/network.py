"""Genes and the links between them, held so that each gene's links are quick to find."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cladesite.formats.edges import Edges
from cladesite.localization.features.walk import Steps
from cladesite.modelfile import Arrays, lines_array, lines_of
from cladesite.modelfile.checks import indices, shaped
from cladesite.stacking.storage import floats

_KEYS = "sources", "targets", "types", "weights"


class Links(NamedTuple):
    sources: np.ndarray
    targets: np.ndarray
    types: np.ndarray
    """-1 for a type without features of its own."""
    weights: np.ndarray
    """From -1 to 1."""

    @classmethod
    def concatenated(cls, parts: Sequence["Links"]) -> "Links":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, chosen: np.ndarray) -> "Links":
        return Links(*(column[chosen] for column in self))

    def keys(self) -> np.ndarray:
        """One number for each pair of ends."""
        return (self.sources.astype(np.int64) << 32) + self.targets

    def strengths(self) -> np.ndarray:
        """How readily a walk takes each link; always positive."""
        return 1 + self.weights / 2


@dataclass(frozen=True)
class Network:
    names: list[str]
    links: Links
    """Sorted by source."""

    @classmethod
    def empty(cls) -> "Network":
        return cls([], Links(*(np.empty(0, kind) for kind in (np.int32, np.int32, np.int8, np.float32))))

    @cached_property
    def _nodes(self) -> dict[str, int]:
        return {name: node for node, name in enumerate(self.names)}

    @cached_property
    def _nodes_in_any_case(self) -> dict[str, int]:
        nodes: dict[str, int] = {}
        for node, key in enumerate(map(str.casefold, self.names)):
            nodes[key] = -1 if key in nodes else node
        return nodes

    def node(self, name: str) -> int:
        """A gene's number, by its name as written or else in any case; -1 unless that finds just one."""
        return self._nodes[name] if name in self._nodes else self._nodes_in_any_case.get(name.casefold(), -1)

    def joined(self, edge_lists: Sequence[Edges], most_links: int) -> "Network":
        """With more edges, typed and weighted as links are. Nodes keep their numbers."""
        listed = {name for names, *_ in edge_lists for name in names}
        taken = {-1, *(self._nodes[name] for name in listed & self._nodes.keys())}
        added = sorted(name for name in listed - self._nodes.keys() if self.node(name) in taken)
        grown = Network(self.names + added, self.links)
        parts = [self.links]
        for names, _, ends, types, weights, _ in edge_lists:
            first, second = np.array([grown.node(name) for name in names], np.int32)[ends].T
            parts += [Links(first, second, types, weights), Links(second, first, types, weights)]
        return Network(grown.names, _heaviest(Links.concatenated(parts), most_links))

    @cached_property
    def steps(self) -> Steps:
        """Each link's weight is the chance that a walk takes it."""
        sources, strengths = self.links.sources, self.links.strengths()
        starts = np.searchsorted(sources, np.arange(len(self.names) + 1))
        return starts, self.links.targets, strengths / np.bincount(sources, strengths)[sources]

    def links_from(self, nodes: np.ndarray) -> Links:
        """The links of each of these nodes, with its place in `nodes` as their source."""
        starts = self.steps[0]
        counts = np.where(nodes < 0, 0, starts[nodes + 1] - starts[nodes])
        chosen = np.arange(counts.sum()) + (starts[nodes] - counts.cumsum() + counts).repeat(counts)
        return self.links.take(chosen)._replace(sources=np.arange(len(nodes), dtype=np.int32).repeat(counts))

    def to_arrays(self) -> Arrays:
        return {"names": lines_array(self.names), **dict(zip(_KEYS, self.links, strict=True))}

    @classmethod
    def from_arrays(cls, arrays: Arrays, types: int) -> "Network":
        names = lines_of(shaped(arrays["names"], "the network's names", (None,), "u"))
        sources = indices(arrays["sources"], "the links' sources", (None,), len(names)).astype(np.int32)
        indices(np.diff(sources), "the order of the links", (None,), len(names))
        links = Links(
            sources,
            indices(arrays["targets"], "the links' targets", sources.shape, len(names)).astype(np.int32),
            indices(arrays["types"], "the links' types", sources.shape, types, -1).astype(np.int8),
            floats(arrays["weights"], "the links' weights", sources.shape, -1, 1),
        )
        return cls(names, links)


def _heaviest(links: Links, most: int) -> Links:
    """Each source's heaviest links, without self-edges and repeats."""
    links = links.take(links.sources != links.targets)
    links = links.take(np.lexsort((-links.weights, links.types, links.keys())))
    links = links.take((np.diff(links.keys(), prepend=-1) != 0) | (np.diff(links.types, prepend=-2) != 0))
    links = links.take(np.lexsort((-links.weights, links.sources)))
    return links.take(np.arange(len(links.sources)) - np.searchsorted(links.sources, links.sources) < most)
