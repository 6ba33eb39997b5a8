"""Which node, and which genetic code, serve a genome: by its name, and by a sample of its sequence."""

from typing import NamedTuple

import numpy as np

from cladesite.multitask.phylogeny import name_key
from cladesite.splice.model import SpliceModel
from cladesite.splice.naming import checked_guess, serving_node
from cladesite.splice.scanning.genetic_code import detect_genetic_code
from cladesite.splice.scanning.node_choice import choose_node, far_better_node, root_serves_as_well


class Choice(NamedTuple):
    node: str
    genetic_code: int | None
    """None for the node's own."""
    why: str
    """The rest of a sentence that names the node, and any further sentences."""


def choose_serving(
    model: SpliceModel, organism: str | None, sample: list[np.ndarray], genetic_code: int | None = None
) -> Choice:
    is_known = False
    if not organism:
        node = choose_node(model, sample)
        is_root = node == model.tree.root and model.has_clades and len(model.level0.nodes) > 1
        why = [
            ", as no clade fits the sequence clearly better."
            if is_root
            else ", which fits a sample of the sequence best."
        ]
    else:
        named = checked_guess(model, serving_node(model, organism), lambda: choose_node(model, sample))
        node, is_own = named.node, name_key(named.node) == name_key(organism)
        why = ["." if named.reason or is_own else f", which stands in for {organism}.", named.reason]
        is_known = is_own and not model.tree.children(node)
        if named.is_remote and root_serves_as_well(model, node, sample):
            why.append(f"Kin so remote as {node} fit the sequence no better than the root does.")
            node = model.tree.root
        elif better := far_better_node(model, node, sample):
            why.append(f"{better} fits the sequence far better than {node}: check the name.")
    if genetic_code is None and not is_known:
        genetic_code, notes = detect_genetic_code(model, node, sample)
        why += notes
    return Choice(node, genetic_code, " ".join(filter(None, why)))
