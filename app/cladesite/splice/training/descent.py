"""Fitting a part of the model down the tree, each node starting from its parent's."""

from collections import ChainMap
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from cladesite.multitask.top_down import plan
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
    parts: dict[str, Part] = {}
    known = ChainMap(parts, dict(base))
    for level in plan(run.tree, list(organisms), run.settings.svm.method, base):
        for step in level:
            prior = known[step.prior] if step.prior else None
            parts.update(dict.fromkeys(step.nodes, adapted(prior, step.members)))
    return parts
