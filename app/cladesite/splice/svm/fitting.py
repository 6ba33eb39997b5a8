"""Fitting the site SVMs of one kind along a tree."""

import numpy as np

from cladesite.multitask.methods import fit_tasks
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.multitask.selection import Fits
from cladesite.multitask.tasks import Fit, Tasks
from cladesite.progress import Progress, silent
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.features import SiteFeatures
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.models import NodeSvm, SiteSvms, feature_values
from cladesite.splice.svm.settings import SvmSettings

_STEPS_PER_WEIGHT = 16  # in a weight of typical size; rounding then moves a margin by about 0.01


def fit_site_svms(
    kernel: SiteKernel,
    examples: SiteExamples,
    tree: Phylogeny,
    settings: SvmSettings,
    seed: int = 0,
    base: SiteSvms | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> SiteSvms:
    """An SVM for each organism that has examples and, with the hierarchical method, each clade above one.

    The nodes of `base`, whose kernel this must be, are kept. Organisms and new clades are fitted with their
    nearest trained ancestor as prior, or with their own stored weights if `base` has them.
    """
    kept = len(base.support) if base else 0
    features = SiteFeatures(kernel, np.vstack([base.support, examples.windows]) if base else examples.windows)
    priors = {}
    if base:
        for node, svm in base.svms.items():
            weights = base.weights(node)
            priors[node] = Fit(np.pad(weights, (0, features.dimension - len(weights))), svm.bias, svm.details)
    names = [tree.find(organism) for organism in examples.organisms]
    rows = kept + np.arange(len(examples.labels))
    private = None if examples.private is None else np.pad(examples.private, (kept, 0))
    tasks = Tasks(features, tree, names, rows, examples.labels, examples.organism, examples.groups, private)
    fits = fit_tasks(tasks, settings, seed, priors, threads, progress)
    return _rounded(fits, features, tree, base.step if base else None)


def _rounded(fits: Fits, features: SiteFeatures, tree: Phylogeny, step: float | None) -> SiteSvms:
    kernel = features.kernel
    values = feature_values(kernel, features.dimension)
    if step is None:
        sizes = [np.sqrt(np.mean(np.square(fit.weights / values))) for fit in fits.values()]
        step = float(np.median(sizes) or max(sizes) or 1) / _STEPS_PER_WEIGHT
    steps = {node: np.rint(fit.weights / values / step) for node, fit in fits.items()}
    used = np.any([weights[kernel.tabled :] != 0 for weights in steps.values()], axis=0)
    stored = np.append(np.ones(kernel.tabled, bool), used)

    svms: dict[str, NodeSvm] = {}
    for node, fit in fits.items():
        above = tree.parent.get(node)
        above = above if above in svms else next(iter(svms), None)
        change = (steps[node] - (steps[above] if above else 0))[stored]
        narrowest = np.min_scalar_type(-int(np.abs(change).max()) - 1)
        svms[node] = NodeSvm(above, change.astype(narrowest), fit.bias, fit.details)
    return SiteSvms(kernel, step, svms, features.windows[np.flatnonzero(used)])
