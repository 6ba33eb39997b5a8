"""Level 0 of the splice stack: the list of its members, and a fitted set of them."""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from cladesite.modelfile import Arrays, nested, prefixed, stacked, unstacked
from cladesite.splice.stack.branch_points import BranchPoints
from cladesite.splice.stack.codon_models import CodonModels
from cladesite.splice.stack.gene_structure import GeneStructure
from cladesite.splice.stack.member import Member
from cladesite.splice.stack.nodes import NodeModel
from cladesite.splice.stack.site_models import SiteModels, flank_of
from cladesite.splice.svm.models import SiteSvms

MEMBERS: list[type[Member]] = [SiteModels, BranchPoints, GeneStructure, CodonModels]
"""In the order in which they score a batch."""

Found = TypeVar("Found")


@dataclass(frozen=True)
class Level0:
    members: list[Member]
    nodes: dict[str, NodeModel]

    def find(self, wanted: type[Found]) -> Found | None:
        return next((member for member in self.members if isinstance(member, wanted)), None)

    @property
    def svms(self) -> dict[int, SiteSvms]:
        """By kind of site; a model trained on windows may lack one."""
        return found.svms if (found := self.find(SiteModels)) else {}

    @property
    def flank(self) -> int:
        return flank_of([svms.kernel for svms in self.svms.values()])

    @property
    def features(self) -> list[str]:
        return [name for member in self.members for name in member.features]

    def without_context(self) -> Self:
        return replace(self, members=[member for member in self.members if not member.needs_context])

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        arrays = prefixed(
            "nodes", stacked(node.to_arrays(_signals(self.members)) for node in self.nodes.values())
        )
        described = {}
        for member in self.members:
            described[member.name], own = member.to_stored(list(self.nodes))
            arrays |= prefixed(member.name, own)
        return {"nodes": list(self.nodes), "level0": described}, arrays

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays) -> Self:
        names, described = structure["nodes"], structure["level0"]
        if unknown := described.keys() - {member.name for member in MEMBERS}:
            raise ValueError(f"this release has no level-0 member named {min(unknown)}")
        members = [
            member.from_stored(described[member.name], nested(member.name, arrays), names)
            for member in MEMBERS
            if member.name in described or not member.needs_context
        ]
        by_node = unstacked(nested("nodes", arrays), names)
        return cls(
            members,
            {name: NodeModel.from_arrays(name, own, _signals(members)) for name, own in by_node.items()},
        )


def _signals(members: list[Member]) -> list[str]:
    return [signal for member in members for signal in member.signals]
