"""The methods that fit one SVM after another: Hierarchical, and the baselines Plain and Union."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from cladesite.compiled import threaded_map
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.multitask.settings import Method, MultitaskSettings
from cladesite.multitask.tasks import Fit, Tasks, fit_svm
from cladesite.progress import Progress, silent


class Step(NamedTuple):
    nodes: list[str]
    """The nodes that share this fit, as a chain of single children does."""
    members: list[str]
    """The tasks that it learns from."""
    prior: str | None

    def prior_in(self, fits: Mapping[str, Fit]) -> Fit | None:
        return fits[self.prior] if self.prior else None


def plan(tree: Phylogeny, present: list[str], method: Method, base: Collection[str]) -> list[list[Step]]:
    """The fits for the `present` tasks, level by level; those of one level do not depend on each other.

    A node of `base` is kept as it is, unless it is itself a task: then it is its own prior.
    """
    if method == "plain":
        return [[Step([name], [name], None) for name in present]]
    if method == "union":
        return [[Step(present, present, None)]]

    levels: dict[int, list[Step]] = defaultdict(list)
    planned: dict[str | None, tuple[int, Step]] = {}
    for node, members in tree.below(present).items():
        if node in base and node not in present:
            continue
        parent = tree.parent[node]
        depth, above = planned.get(parent, (-1, None))
        if above and above.members == members and node not in base:
            above.nodes.append(node)
            planned[node] = depth, above
        else:
            prior = node if node in base else parent or next(iter(base), None)
            planned[node] = depth + 1, Step([node], members, prior)
            levels[depth + 1].append(planned[node][1])
    return list(levels.values())


def fit_top_down(
    tasks: Tasks,
    levels: list[list[Step]],
    costs: Mapping[str, float],
    settings: MultitaskSettings,
    seed: int,
    base: Mapping[str, Fit],
    warm: Mapping[str, Fit],
    threads: int | None = 1,
    progress: Progress = silent,
) -> dict[str, Fit]:
    """Carry out a plan, with a cost for the first node of each step."""
    fits = dict(base)

    def fit_step(step: Step) -> Fit:
        node = step.nodes[0]
        return fit_svm(
            tasks.only(step.members), costs[node], step.prior_in(fits), settings, seed, warm.get(node)
        )

    done, total = 0, sum(len(step.members) for level in levels for step in level)
    for level in levels:
        fitted: dict[str, Fit] = {}
        for step, fit in zip(level, threaded_map(fit_step, level, threads), strict=True):
            fitted |= dict.fromkeys(step.nodes, fit)
            done += len(step.members)
            progress(done / total, f"SVM for {step.nodes[-1]}")
        fits |= fitted
    return fits
