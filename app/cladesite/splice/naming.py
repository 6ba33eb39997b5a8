"""Which node of a model a name means. The taxonomy is imported only for a name that the model lacks."""

from __future__ import annotations

from collections.abc import Callable
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from cladesite.errors import DataError, listing
from cladesite.multitask.phylogeny import JOINER, ROOT_NAME, name_key, tidy_name

if TYPE_CHECKING:
    from cladesite.splice.model import SpliceModel
    from cladesite.taxonomy import Identity

_REMOTE_DEPTH = 4
"""Below Eukaryota, as of Eumetazoa or Apicomplexa."""


class Named(NamedTuple):
    node: str
    reason: str = ""
    """A sentence on what the name was taken to be. Empty for a name of the model's own."""
    is_guess: bool = False
    """Only the name's first word is known, so the sequence should have the last word."""
    has_kin: bool = True
    """If not, the node is the root, for want of a better."""
    is_remote: bool = False
    """Its kin share little more than a kingdom with it."""


def serving_node(model: SpliceModel, name: str) -> Named:
    """The node that a name means, or else its nearest trained ancestor."""
    named = named_node(model, name)
    trained = [node for node in model.tree.lineage(named.node) if node in model.level0.nodes]
    if not trained:
        raise DataError(
            f"{named.reason} This model was trained by the {model.method} method, which gives no model to a "
            f"clade or to an organism without data, such as {named.node}. "
            f"It serves {listing(model.level0.nodes, 20)}.".lstrip()
        )
    return named._replace(node=trained[-1])


def is_placeable(model: SpliceModel, label: str) -> bool:
    """Whether a name that may mean nothing, such as a file's, is the model's own or a listed eukaryote's."""
    if label in model.tree:
        return True
    from cladesite.taxonomy import identify_label

    identity = identify_label(label) if model.has_clades else None
    return identity is not None and identity.taxon.is_eukaryote and not identity.is_guess


def named_node(model: SpliceModel, name: str) -> Named:
    """Refuses a misspelling, and anything but a eukaryote."""
    if name in model.tree:
        return Named(model.tree.find(name))
    if name_key(name) == ROOT_NAME:
        return Named(model.tree.root)
    from cladesite.taxonomy import UnknownName, identify

    try:
        identity = identify(name)
    except UnknownName as unknown:
        if by_genus := _in_own_genus(model, name):
            return by_genus
        raise _refusal(model, name, unknown.near, unknown.advice) from None
    if identity.objection:
        raise DataError(f"{identity.objection} Only eukaryotes have spliceosomal introns.")
    if identity.is_guess and _misspelt_nodes(model, name):
        raise _refusal(model, name, [])
    return (identity.is_guess and _in_own_genus(model, name)) or node_of_kin(model, identity)


def node_of_kin(model: SpliceModel, identity: Identity) -> Named:
    from cladesite.taxonomy.trees import closest_node

    tree, taxon = model.tree, identity.taxon
    organisms = {member.name for member in model.members if member.role == "organism"}.union(tree.tips)
    # A tree may have thousands of tips without data. Only those of the same genus are looked up.
    genus = _genus(taxon.name)
    asked = [
        node
        for node in tree.parent
        if node in organisms and (node in model.level0.nodes or _genus(node) == genus)
    ]
    node, shared = closest_node(tree, asked, taxon)
    taken = f"{identity.given} was taken to be {identity.meaning}"
    if shared is None:
        kinship = ", but the taxonomy knows none of the model's organisms"
    elif not shared.parent:
        kinship = ", which has no kin in the model"
    else:
        kinship = "" if shared.rank == "species" else f"; the model's nearest kin are in {shared.name}"
    is_remote = shared is not None and shared != taxon and len(shared.lineage) <= _REMOTE_DEPTH
    return Named(node, f"{taken}{kinship}.", identity.is_guess, bool(shared and shared.parent), is_remote)


def checked_guess(model: SpliceModel, named: Named, best_fit: Callable[[], str]) -> Named:
    """A guessed node stands only if the best fit to the sequence is a clade around it, or lies within it."""
    if not named.is_guess:
        return named
    best, tree = best_fit(), model.tree
    if named.node in tree.lineage(best) or best in tree.lineage(named.node)[1:]:
        return named
    return Named(best, f"{named.reason} That is not borne out, as {best} fits its sequence best.")


def _genus(name: str) -> str:
    return name_key(name).partition("_")[0]


def _in_own_genus(model: SpliceModel, name: str) -> Named | None:
    """For a name that NCBI does not list, but which starts with a clade of the model's."""
    genus = _genus(name)
    if genus not in model.tree or _misspelt_nodes(model, name):
        return None
    from cladesite.taxonomy.near import misspelt_species

    node = model.tree.find(genus)
    if misspelt_species(name_key(name).replace("_", " ")):
        return None
    return Named(node, f"{name} was taken to be a member of the model's {node}.", is_guess=True)


def _misspelt_nodes(model: SpliceModel, name: str) -> list[str]:
    from cladesite.taxonomy.spelling import one_slip_from

    slips = one_slip_from(name_key(name)[:100])
    return [node for node in model.tree.parent if name_key(node) in slips]


def _refusal(model: SpliceModel, name: str, near_taxa: list[str], advice: str = "") -> DataError:
    own = _misspelt_nodes(model, name)
    near = [*own, *(taxon for taxon in near_taxa if name_key(taxon) not in map(name_key, own))]
    nodes = [node for node in model.tree.parent if JOINER not in node]
    near = near or get_close_matches(tidy_name(name)[:200], nodes, cutoff=0.75)
    offer = f"Near names: {listing(near)}." if near else f"The model has {listing(nodes, 20)}."
    return DataError(f"Neither the model nor NCBI's taxonomy has the name {name[:200]!r}. {offer}{advice}")
