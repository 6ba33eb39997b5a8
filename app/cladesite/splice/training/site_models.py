"""Fitting the site SVMs to surveyed genomes, once without each fold and last with all."""

from dataclasses import replace

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.multitask.settings import DEFAULT_COST
from cladesite.progress import Progress
from cladesite.splice.dna import KINDS
from cladesite.splice.predictor import Level0
from cladesite.splice.svm.defaults import default_kernel
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.fitting import fit_site_svms
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.models import SiteSvms
from cladesite.splice.training.examples import site_examples
from cladesite.splice.training.run import Run
from cladesite.splice.training.survey import FOLDS, Survey

Svms = dict[int, SiteSvms]
"""By kind of site."""


def site_kernels(run: Run) -> list[SiteKernel]:
    if run.base:
        return [run.base.level0.svms[kind].kernel for kind in range(len(KINDS))]
    return [default_kernel(kind, run.settings.svm) for kind in range(len(KINDS))]


def roughly(run: Run) -> Run:
    """For the quick fits that only pick decoys and find unannotated genes; none of them is stored."""
    svm = replace(run.settings.svm, solver="coordinate", cost=DEFAULT_COST, tolerance=0.05)
    return replace(run, settings=replace(run.settings, svm=svm))


def cross_fit_svms(
    run: Run,
    surveys: list[Survey],
    bases: list[Level0] | None,
    rough: list[Level0] | None,
    progress: Progress,
) -> list[Svms]:
    kernels = site_kernels(run)
    examples = [site_examples(run, surveys, kind, kernel, rough) for kind, kernel in enumerate(kernels)]
    jobs = [(fold, kind) for fold in reversed(range(FOLDS + 1)) for kind in range(len(KINDS))]

    def fit(job: tuple[int, int]) -> SiteSvms:
        fold, kind = job
        seen = examples[kind].take(_rows_without(fold, examples[kind]))
        base = bases[fold].svms[kind] if bases else None
        return fit_site_svms(kernels[kind], seen, run.tree, run.settings.svm, run.settings.seed, base, 1)

    fitted: list[Svms] = [{} for _ in range(FOLDS + 1)]
    progress(0, "Fitting the site SVMs")
    for done, ((fold, kind), svms) in enumerate(
        zip(jobs, threaded_map(fit, jobs, run.threads), strict=True), 1
    ):
        fitted[fold][kind] = svms
        progress(done / len(jobs), "Fitting the site SVMs")
    return fitted


def _rows_without(fold: int, examples: SiteExamples) -> np.ndarray:
    """An organism whose sites or decoys all lie in that fold keeps it, or it would have no model."""
    outside = examples.groups != fold
    sites, decoys = (
        np.bincount(examples.organism, outside & own) for own in (examples.labels, ~examples.labels)
    )
    return np.flatnonzero(outside | (sites * decoys == 0)[examples.organism])
