"""Where the organisms being trained stand in the model's tree."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from cladesite.errors import DataError, UsageError, listing
from cladesite.multitask.phylogeny import ROOT_NAME, Phylogeny, name_key
from cladesite.splice.model import SpliceModel
from cladesite.splice.naming import checked_guess, named_node, node_of_kin
from cladesite.taxonomy import identify_label, tree_of_names

BestFit = Callable[[SpliceModel, str], str]


def place_organisms(
    organisms: list[str],
    tree: Phylogeny | None,
    base: SpliceModel | None,
    parent: str | None,
    best_fit: BestFit,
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

    parent, reason, *_ = named_node(base, parent) if parent else (None, "")
    grown, notes = base.tree, [reason] if reason else []
    for organism in organisms:
        if organism in base.tree:
            _check_is_organism(organism, base.tree, base)
            node = base.tree.find(organism)
            if not parent or parent == base.tree.parent[node]:
                continue
            if base.tree.children(node) or parent == node:
                raise UsageError(f"{node} cannot move under {parent}: only a tip can, and not below itself.")
            grown, organism = grown.without_tip(node), node
        why = "."
        if parent:
            path = [parent, organism]
        elif tree:
            path = _path_from_base(tree.find(organism), tree, base.tree)
        else:
            above, why = _by_name_or_sequence(organism, base, best_fit)
            path = [above, organism]
        for above, node in pairwise(path):
            grown = grown if node in grown else grown.graft(node, above)
        notes.append(f"{grown.find(organism)} was placed under {path[0]}{why}")
    return grown, notes


def _new_tree(organisms: list[str], tree: Phylogeny | None) -> tuple[Phylogeny, list[str]]:
    if tree:
        for organism in organisms:
            _check_is_organism(organism, tree)
        given = set(map(tree.find, organisms))
        bare = [tip for tip in tree.tips if tip not in given]
        return tree, [f"In the tree, but with no data: {listing(bare)}."] if bare else []
    if len(organisms) == 1:
        return Phylogeny.single(organisms[0]), _objections(organisms)
    tree, identities = tree_of_names(organisms)
    if len(tree.parent) == len(organisms) + 1 and not identities:
        return tree, [
            "No tree was given, so all organisms count as equally related.",
            *_objections(organisms),
        ]
    notes = ["No tree was given, so one was built from the organisms' names."]
    notes += [
        f"{tip} was taken to be {identity.meaning}."
        for tip, identity in identities.items()
        if name_key(tip) != name_key(identity.taxon.name)
    ]
    if unplaced := [tip for tip in tree.tips if tip not in identities]:
        notes.append(f"Not eukaryotes that NCBI lists, so placed at the root, by genus: {listing(unplaced)}.")
    return tree, [*notes, *_objections(organisms)]


def _objections(organisms: list[str]) -> list[str]:
    identities = filter(None, map(identify_label, organisms))
    return [identity.objection for identity in identities if identity.objection]


def _by_name_or_sequence(organism: str, base: SpliceModel, best_fit: BestFit) -> tuple[str, str]:
    """The parent, and the end of the sentence that names it."""
    identity = identify_label(organism)
    if identity and identity.taxon.is_eukaryote:
        named = node_of_kin(base, identity)
        if named.has_kin:
            named = checked_guess(base, named, lambda: best_fit(base, organism))
            return named.node, f". {named.reason}"
    objection = f" {identity.objection}" if identity and identity.objection else ""
    return best_fit(base, organism), f", which fits its sequence best.{objection}"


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
        if relatives := [base.find(path[-1]) for path in known if lineage[depth] in path]:
            return [base.common_ancestor(relatives), *lineage[depth + 1 :]]
    raise DataError(
        f"The tree shares no organism or clade with the base model, so it cannot place {organism}. "
        f"The base model has {listing(base.tips, 20)}."
    )
