"""Trees and the taxonomy: a tree for a list of names, and the node of a tree that is closest to a taxon."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from cladesite.multitask.phylogeny import JOINER, ROOT_NAME, Phylogeny, name_key, tidy_name
from cladesite.taxonomy.names import Identity, identify_label
from cladesite.taxonomy.spelling import key_of
from cladesite.taxonomy.table import table
from cladesite.taxonomy.taxon import Taxon

_BINOMIAL = re.compile(r"([A-Z][a-z]+)_[a-z]{2,}(_.*)?")


class Kin(NamedTuple):
    node: str
    shared: Taxon | None
    """The deepest taxon shared with the node's organisms. None if NCBI knows none of them."""


class NamedTree(NamedTuple):
    tree: Phylogeny
    identities: dict[str, Identity]
    """Of the tips that the taxonomy placed. The others hang from the root, alone or by genus."""


def tree_of_names(names: Iterable[str]) -> NamedTree:
    """NCBI's tree for these organisms, which must differ. It has forks only, and no branch lengths."""
    tips = sorted(map(tidy_name, names))
    identities = _eukaryotes(tips)
    if all(identity.is_guess for identity in identities.values()):
        identities = {}  # Made-up names, of which some start with a genus by chance.
    paths = {tip: identities[tip].taxon.lineage if tip in identities else _own_genus(tip) for tip in tips}
    parents: dict[str, str | None] = {}
    taken = set(map(name_key, tips))

    def add(group: list[str], depth: int, parent: str | None) -> None:
        if len(group) == 1:
            parents[group[0]] = parent
            return
        branches: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for tip in group:
            ends = len(paths[tip]) <= depth
            branches[tip if ends else paths[tip][depth], ends].append(tip)
        first, *others = branches.values()
        if not others:
            add(group, depth + 1, parent)
            return
        name = tidy_name(paths[group[0]][depth - 1]) if depth else ROOT_NAME
        if name_key(name) in taken:
            name = first[0] + JOINER + others[-1][0]
        taken.add(name_key(name))
        parents[name] = parent
        for branch in branches.values():
            add(branch, depth + 1, name)

    add(tips, 0, None)
    return NamedTree(Phylogeny(parents), identities)


def closest_node(tree: Phylogeny, organisms: list[str], taxon: Taxon) -> Kin:
    """The last common ancestor, in `tree`, of the organisms that share the deepest taxon with `taxon`."""
    remote = {node: genus for node in organisms if (genus := _remote_genus(node, taxon))}
    identities = remote | _eukaryotes(node for node in organisms if node not in remote)
    below = tree.below(organisms)
    silent = [node for node in below if node not in organisms and identities.keys().isdisjoint(below[node])]
    identities |= {node: its for node, its in _eukaryotes(silent).items() if _names_a_clade(its)}
    known = {node: its.taxon for node, its in identities.items() if not its.is_guess}
    guesses = {node: its.taxon for node, its in identities.items() if its.is_guess}
    known |= {
        node: guess for node, guess in guesses.items() if _is_borne_out(tree, known, node, guess, taxon)
    }
    kin = _closest(tree, known, taxon)
    if kin.shared and kin.shared.kingdom is None:
        # Kinship so remote does not set the known organisms before those that may be anything.
        unknown = any(known.keys().isdisjoint(tree.lineage(organism)) for organism in organisms)
        if unknown or not kin.shared.parent:
            return Kin(tree.root, kin.shared)
    return kin


def _eukaryotes(names: Iterable[str]) -> dict[str, Identity]:
    found = ((name, identify_label(name)) for name in names if JOINER not in name)
    return {name: identity for name, identity in found if identity and identity.taxon.is_eukaryote}


def _remote_genus(name: str, wanted: Taxon) -> Identity | None:
    """In another kingdom the species makes no difference, and its part of the table need not be read."""
    genera = table().genera(key_of(name).partition(" ")[0])
    shared = genera[0].shared_with(wanted) if len(genera) == 1 else None
    return Identity(name, genera[0], is_member=True) if shared and shared.kingdom is None else None


def _own_genus(tip: str) -> tuple[str, ...]:
    return (binomial[1],) if (binomial := _BINOMIAL.fullmatch(tip)) else ()


def _names_a_clade(identity: Identity) -> bool:
    """Such as Fungi. Too many plain words are genera to take one of those on trust."""
    return not identity.is_member and identity.taxon.rank in ("clade", "family")


def _is_borne_out(tree: Phylogeny, known: dict[str, Taxon], node: str, guess: Taxon, wanted: Taxon) -> bool:
    """A guessed genus counts if the tree has it among its kin. With none to go by, only for its family."""
    if not known:
        shared = guess.shared_with(wanted)
        return shared is not None and shared.is_within_a_family
    expected, parent = _closest(tree, known, guess).node, tree.parent[node] or node
    return expected in tree.lineage(parent) or parent in tree.lineage(expected)


def _closest(tree: Phylogeny, known: dict[str, Taxon], taxon: Taxon) -> Kin:
    shared = {node: common for node, its in known.items() if (common := its.shared_with(taxon))}
    if not shared:
        return Kin(tree.root, None)
    deepest = max(shared.values(), key=lambda common: len(common.path))
    return Kin(tree.common_ancestor(node for node in shared if shared[node].row == deepest.row), deepest)
