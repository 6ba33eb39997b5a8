"""Fitting a part of the model down the tree, each node starting from its parent's."""

from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from cladesite.splice.training.run import Run

Part = TypeVar("Part")


def fit_down_the_tree(
    run: Run,
    organisms: Collection[str],
    base: Mapping[str, Part],
    adapted: Callable[[Part | None, list[str]], Part],
) -> dict[str, Part]:
    """A part for each organism, and for each clade above one that `base` lacks.

    `adapted` takes the prior, if there is one, and the organisms to learn from.
    """
    if run.settings.svm.method == "plain":
        return {organism: adapted(None, [organism]) for organism in organisms}
    if run.settings.svm.method == "union":
        return dict.fromkeys(organisms, adapted(None, list(organisms)))
    below = run.tree.below(organisms)
    parts: dict[str, Part] = {}
    for node, members in below.items():
        parent = run.tree.parent[node] or ""
        if node in base and node not in organisms:
            continue
        if parent in parts and below[parent] == members and node not in base:
            parts[node] = parts[parent]
        else:
            prior = base.get(node) or parts.get(parent) or base.get(parent) or next(iter(base.values()), None)
            parts[node] = adapted(prior, members)
    return parts
