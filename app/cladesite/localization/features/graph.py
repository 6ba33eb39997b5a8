"""Interactions as features: where a gene's partners are, and where a short walk from it ends.

A walk never enters the gene that it starts from, so that gene's own label cannot reach its features.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from cladesite.formats.edges import Edges
from cladesite.formats.tables.cells import spelling_key
from cladesite.localization.features.network import Links, Network
from cladesite.localization.features.walk import walk
from cladesite.localization.loading.lists import items, usual_spellings
from cladesite.localization.records import Record, Remarks
from cladesite.modelfile import Arrays
from cladesite.stacking.storage import by_key, floats
from cladesite.stacking.views import View

MOST_TYPES = 3
"""The commonest types of interaction get features of their own."""
FURTHER_STEPS = 2
MOST_LINKS = 30
"""A gene keeps its heaviest links: STRING lists hundreds, mostly doubtful."""
_ALL, _WEIGHTED, _FURTHER, _FIRST_TYPE = range(4)
_KEYS = ["types", "weight_scale", "usual_weight", "further_steps"]
_KEYS += ["unseen_partners", "walk_weight", "minor_scale", "most_links"]


class Contacts(NamedTuple):
    """The first step of each record's walk."""

    nodes: np.ndarray
    """Each record's own node, or -1."""
    links: Links
    """Their sources are records. A target of -1 is a partner that only the record names."""
    stated: np.ndarray
    """(links, classes): the locations that a record gives for its partner."""


@dataclass(frozen=True)
class GraphSettings:
    types: list[str]
    weight_scale: float
    usual_weight: float
    further_steps: int
    """0 in a model that stores no labels, which therefore knows only the partners that it is told of."""
    unseen_partners: float = 0.5
    """Added to the count of partners, so that three which agree say more than one."""
    walk_weight: float = 5
    """What a whole walk counts for, in partners."""
    minor_scale: float = 0.4
    """For the shares by weight and by type, which mostly repeat the share among all partners."""
    most_links: int = MOST_LINKS


@dataclass(frozen=True)
class Graph:
    classes: list[str]
    settings: GraphSettings
    network: Network
    labels: np.ndarray
    """(nodes, classes)."""

    @classmethod
    def fit(
        cls, edges: Sequence[Edges], records: list[Record], classes: list[str], stores_labels: bool
    ) -> "Graph":
        own = [each for record in records for each in record.interactions]
        sampled = (e.type_names[kind] for e in edges for kind in e.types[:: len(e.types) // 10_000 + 1])
        types = list(usual_spellings(filter(None, [*sampled, *(each.type for each in own)])).values())
        weights = np.concatenate([*(e.weights for e in edges), np.array([e.weight for e in own], float)])
        weights = weights[~np.isnan(weights)] if not np.isnan(weights).all() else np.ones(1)
        scale, usual = max(1.0, float(np.quantile(np.abs(weights), 0.95))), float(np.median(weights))
        settings = GraphSettings(types[:MOST_TYPES], scale, usual, FURTHER_STEPS * stores_labels)
        graph = cls(classes, settings, Network.empty(), np.zeros((0, len(classes)), np.float32)).joined(edges)
        # A record `dl` with no edge needs a node, or it would take the edges of the record `Dl`.
        spellings = Counter(name.casefold() for name in {record.id for record in records})
        twins = [record.id for record in records if spellings[record.id.casefold()] > 1]
        return (
            graph.joined([Edges(twins, [], np.empty((0, 2), int), np.empty(0, int), np.empty(0), {})])
            if twins
            else graph
        )

    def joined(self, edges: Sequence[Edges]) -> "Graph":
        """With more edges, and the locations that their files state."""
        if not edges:
            return self
        coded = [
            e._replace(types=self._type_codes(e.type_names)[e.types], weights=self._scaled(e.weights))
            for e in edges
        ]
        network = self.network.joined(coded, self.settings.most_links)
        labels = np.pad(self.labels, ((0, len(network.names) - len(self.labels)), (0, 0)))
        for name, cell in (entry for each in edges for entry in each.locations.items()):
            labels[network.node(name), self._class_places(items(cell, commas=False))] = 1
        return replace(self, network=network, labels=labels)

    def knowing(self, nodes: np.ndarray, targets: np.ndarray) -> "Graph":
        """With these labels for these nodes; a node of -1 is not in the network."""
        labels = self.labels.copy()
        labels[nodes[nodes >= 0]] = targets[nodes >= 0]
        return replace(self, labels=labels)

    @property
    def names(self) -> list[str]:
        channels = "all", "weighted", "walk", *(f"{name} partners" for name in self.settings.types)
        return [f"{channel}: {name}" for channel in channels for name in self.classes]

    def emptied(self) -> "Graph":
        return replace(self, network=Network.empty(), labels=self.labels[:0])

    def contacts(self, records: list[Record], remarks: Remarks) -> Contacts:
        """A record's partners: those that it lists itself, and any others that the network has for it."""
        network = self.network
        nodes = np.array([network.node(record.id) for record in records], np.int32)
        own = [
            (row, each)
            for row, record in enumerate(records)
            for each in record.interactions
            if each.partner != record.overlooked
            and (each.partner.casefold() != record.id.casefold() or network.node(each.partner) != nodes[row])
        ]
        listed = Links(
            np.array([row for row, _ in own], np.int32),
            np.array([network.node(each.partner) for _, each in own], np.int32),
            self._type_codes([each.type for _, each in own]),
            self._scaled(np.array([each.weight for _, each in own], float)),
        )
        overlooked = np.array([network.node(record.overlooked) for record in records], np.int32)
        stored = network.links_from(nodes)
        replaced = np.isin(stored.keys(), listed.keys()) if own and len(stored.sources) else False
        stored = stored.take(~(replaced | (stored.targets == overlooked[stored.sources])))
        stated = np.zeros((len(own) + len(stored.sources), len(self.classes)), np.float32)
        for link, (row, each) in enumerate(own):
            stated[link, self._class_places(each.localization)] = 1
            strange = [name for name in each.localization if not self._class_places([name])]
            remarks[row] += [f"localization={name[:80]}" for name in strange]
            if each.type and listed.types[link] < 0:
                remarks[row].append(f"type={each.type[:80]}")
        links = Links.concatenated([listed, stored])
        order = np.argsort(links.sources, kind="stable")
        return Contacts(nodes, links.take(order), stated[order])

    def partners(self, record: Record) -> dict[str, Sequence[str]]:
        """The known locations of each of a record's partners."""
        stored = self.network.links_from(np.array([self.network.node(record.id)])).targets
        known = {self.network.names[node]: list(compress(self.classes, self.labels[node])) for node in stored}
        return known | {each.partner: each.localization for each in record.interactions}

    def view(self, contacts: Contacts) -> View:
        """The share of each class among the partners: all, by weight, along the walk, and of each type."""
        (nodes, links, stated), settings = contacts, self.settings
        labels = stated.copy()
        looked_up = ~stated.any(1) & (links.targets >= 0)
        labels[looked_up] = self.labels[links.targets[looked_up]]
        channels = _FIRST_TYPE + len(settings.types)
        reached = np.zeros((len(nodes), channels, len(self.classes)), np.float32)
        np.add.at(reached[:, _ALL], links.sources, labels)
        np.add.at(reached[:, _WEIGHTED], links.sources, labels * np.square(links.weights.clip(0))[:, None])
        typed = links.types >= 0
        np.add.at(reached, (links.sources[typed], _FIRST_TYPE + links.types[typed]), labels[typed])
        if settings.further_steps and len(links.sources):
            starts = np.searchsorted(links.sources, np.arange(len(nodes) + 1))
            first_steps = starts, links.targets, links.strengths()
            walked = walk(nodes, first_steps, self.network.steps, self.labels, settings.further_steps)
            reached[:, _FURTHER] = settings.walk_weight * walked
        shares = reached / (reached.sum(2, keepdims=True) + settings.unseen_partners)
        shares[:, [_WEIGHTED, *range(_FIRST_TYPE, channels)]] *= settings.minor_scale
        attributes = np.arange(channels).repeat(len(self.classes))
        return View(shares.reshape(len(nodes), -1), reached.sum((1, 2)) > 0, attributes)

    def _scaled(self, weights: np.ndarray) -> np.ndarray:
        known = np.where(np.isnan(weights), self.settings.usual_weight, weights)
        return (known / self.settings.weight_scale).clip(-1, 1).astype(np.float32)

    def _type_codes(self, names: list[str]) -> np.ndarray:
        codes = {spelling_key(name): code for code, name in enumerate(self.settings.types)}
        return np.array([codes.get(spelling_key(name), -1) for name in names], np.int8)

    @cached_property
    def _class_keys(self) -> dict[str, int]:
        return {spelling_key(name): place for place, name in enumerate(self.classes)}

    def _class_places(self, names: Sequence[str]) -> list[int]:
        return [self._class_keys[key] for key in map(spelling_key, names) if key in self._class_keys]

    def to_stored(self) -> tuple[dict[str, Any], Arrays]:
        return by_key(_KEYS, self.settings), {**self.network.to_arrays(), "labels": self.labels}

    @classmethod
    def from_stored(cls, described: dict[str, Any], arrays: Arrays, classes: list[str]) -> "Graph":
        settings = GraphSettings(*(described[key] for key in _KEYS))
        if (
            settings.further_steps not in range(10)
            or min(settings.weight_scale, settings.unseen_partners) <= 0
        ):
            raise ValueError("the settings of the walk are out of range")
        network = Network.from_arrays(arrays, len(settings.types))
        shape = len(network.names), len(classes)
        return cls(classes, settings, network, floats(arrays["labels"], "the network's labels", shape, 0, 1))
