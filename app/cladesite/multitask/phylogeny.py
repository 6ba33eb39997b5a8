"""A rooted tree of organisms and clades, in which every node has a name of its own."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from cladesite.errors import DataError, listing, near_names

ROOT_NAME = "root"
"""For a root that was given no name."""
JOINER = "+"
"""An unnamed clade is named after two tips whose last common ancestor it is, joined by this."""

_OPENTREE_SUFFIX = re.compile(r"(_\([^()]*\))?_ott\d+$")


def tidy_name(name: str) -> str:
    """A name with underscores for spaces, and without the identifier that OpenTree appends."""
    return _OPENTREE_SUFFIX.sub("", "_".join(name.replace("_", " ").split()))


def name_key(name: str) -> str:
    """What all spellings of a name share."""
    return tidy_name(name).casefold()


@dataclass(frozen=True)
class Phylogeny:
    parent: Mapping[str, str | None]
    """Parents come before their children, so the root is first."""
    length: Mapping[str, float] = field(default_factory=dict)
    """Of the branch above each node that has one."""

    @classmethod
    def single(cls, name: str) -> "Phylogeny":
        return cls({tidy_name(name): None})

    @property
    def root(self) -> str:
        return next(iter(self.parent))

    @cached_property
    def tips(self) -> list[str]:
        return [node for node in self.parent if not self._children[node]]

    def children(self, node: str) -> list[str]:
        return self._children[node]

    def lineage(self, node: str) -> list[str]:
        """The path from the root to the node, both included."""
        path = [node]
        while (above := self.parent[path[-1]]) is not None:
            path.append(above)
        return path[::-1]

    def common_ancestor(self, nodes: Iterable[str]) -> str:
        """The last that the nodes share, which may be one of them."""
        levels = zip(*map(self.lineage, nodes), strict=False)
        return [level[0] for level in levels if len(set(level)) == 1][-1]

    def below(self, organisms: Iterable[str]) -> dict[str, list[str]]:
        """The organisms at or under each node that has any, parents first."""
        found: dict[str, list[str]] = {}
        for organism in organisms:
            for node in self.lineage(organism):
                found.setdefault(node, []).append(organism)
        return {node: found[node] for node in self.parent if node in found}

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._by_key

    def find(self, name: str) -> str:
        """The node that a user's spelling of a name means."""
        if name in self:
            return self._by_key[name_key(name)]
        clades = [node for node in self.parent if self.children(node) and JOINER not in node]
        offer = f" Clades: {listing(clades, 20)}." if clades else ""
        near = near_names(tidy_name(name), (node for node in self.parent if JOINER not in node))
        raise DataError(f"The tree has no organism or clade named {name[:200]!r}. {near}{offer}")

    def graft(self, name: str, parent: str) -> "Phylogeny":
        """This tree with a new tip directly below `parent`."""
        if name in self:
            raise DataError(f"The tree already has {self.find(name)}.")
        return Phylogeny({**self.parent, tidy_name(name): self.find(parent)}, self.length)

    def without_tip(self, tip: str) -> "Phylogeny":
        return Phylogeny(
            {node: above for node, above in self.parent.items() if node != tip},
            {node: length for node, length in self.length.items() if node != tip},
        )

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"name": node, "parent": parent, "length": self.length.get(node)}
            for node, parent in self.parent.items()
        ]

    @classmethod
    def from_json(cls, nodes: list[dict[str, Any]]) -> "Phylogeny":
        parents: dict[str, str | None] = {}
        for node in nodes:
            if node["name"] in parents or node["parent"] not in (parents or [None]):
                raise ValueError(f"the tree's node {node['name']} is repeated, or comes before its parent")
            parents[node["name"]] = node["parent"]
        return cls(parents, {node["name"]: node["length"] for node in nodes if node["length"] is not None})

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {node: [] for node in self.parent}
        for node, parent in self.parent.items():
            if parent is not None:
                children[parent].append(node)
        return children

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {name_key(node): node for node in self.parent}
