"""Where the organisms being trained stand in the model's tree."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from cladesite.errors import DataError, UsageError, listing
from cladesite.multitask.phylogeny import ROOT_NAME, Phylogeny, name_key
from cladesite.splice.model import SpliceModel


def place_organisms(
    organisms: list[str],
    tree: Phylogeny | None,
    base: SpliceModel | None,
    parent: str | None,
    best_fit: Callable[[SpliceModel, str], str],
) -> tuple[Phylogeny, list[str]]:
    """The model's tree, and notes. `best_fit` names a node of `base` for an organism placed no other way."""
    if repeated := [name for name, count in Counter(map(name_key, organisms)).items() if count > 1]:
        raise UsageError(f"An organism is given more than once: {listing(repeated)}.")
    if base is None:
        if parent:
            raise UsageError("A parent places an organism in a stored model, so it needs a base model too.")
        return _new_tree(organisms, tree)
    if not base.has_clades:
        raise UsageError(
            f"The base model was trained by the {base.method} method, which has no clades to add to."
        )

    grown, notes = base.tree, []
    for organism in organisms:
        if organism in base.tree:
            _check_is_organism(organism, base.tree, base)
            node = base.tree.find(organism)
            if not parent or base.tree.find(parent) == base.tree.parent[node]:
                continue
            if base.tree.children(node) or base.tree.find(parent) == node:
                raise UsageError(f"{node} cannot move under {parent}: only a tip can, and not below itself.")
            grown, organism = grown.without_tip(node), node
        if parent:
            path = [base.tree.find(parent), organism]
        elif tree:
            path = _path_from_base(tree.find(organism), tree, base.tree)
        else:
            path = [best_fit(base, organism), organism]
        for above, node in pairwise(path):
            grown = grown if node in grown else grown.graft(node, above)
        reason = "" if parent or tree else ", which fits its sequence best"
        notes.append(f"{grown.find(organism)} was placed under {path[0]}{reason}.")
    return grown, notes


def _new_tree(organisms: list[str], tree: Phylogeny | None) -> tuple[Phylogeny, list[str]]:
    if tree:
        for organism in organisms:
            _check_is_organism(organism, tree)
        given = set(map(tree.find, organisms))
        bare = [tip for tip in tree.tips if tip not in given]
        return tree, [f"In the tree, but with no data: {listing(bare)}."] if bare else []
    if len(organisms) == 1:
        return Phylogeny.single(organisms[0]), []
    return Phylogeny.star(sorted(organisms)), [
        "No tree was given, so all organisms count as equally related."
    ]


def _check_is_organism(name: str, tree: Phylogeny, base: SpliceModel | None = None) -> None:
    node = tree.find(name)
    trained_organisms = [member.name for member in base.members if member.role == "organism"] if base else []
    if tree.children(node) and node not in trained_organisms:
        raise DataError(f"{node} is a clade of the tree, not an organism. Name a tip.")


def _path_from_base(organism: str, tree: Phylogeny, base: Phylogeny) -> list[str]:
    """The base's node for the organism's closest known relatives, then the new nodes below it."""
    lineage = tree.lineage(organism)
    known = [tree.lineage(node) for node in tree.parent if node in base and node != ROOT_NAME]
    for depth in reversed(range(len(lineage) - 1)):
        relatives = [base.lineage(base.find(path[-1])) for path in known if lineage[depth] in path]
        if relatives:
            shared = [nodes[0] for nodes in zip(*relatives, strict=False) if len(set(nodes)) == 1]
            return [shared[-1], *lineage[depth + 1 :]]
    raise DataError(
        f"The tree shares no organism or clade with the base model, so it cannot place {organism}. "
        f"The base model has {listing(base.tips, 20)}."
    )
