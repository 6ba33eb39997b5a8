"""Fitting the site SVMs to surveyed genomes, once without each fold and once with all."""

import numpy as np

from cladesite.multitask.phylogeny import Phylogeny
from cladesite.progress import Progress
from cladesite.splice.batch import Batch, Candidates, find_candidates
from cladesite.splice.dna import DONOR, KINDS, MINUS, PLUS, C, G, reverse_complement
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.svm.defaults import default_kernel
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.fitting import fit_site_svms
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.models import SiteSvms
from cladesite.splice.training.survey import FOLDS, Survey

Svms = dict[int, SiteSvms]
"""By kind of site."""

_DECOYS_PER_SITE = 20
_FEWEST_DECOYS = 2000
_GC_DECOY_ODDS = 0.15
"""GC donors are rare, so GC decoys would otherwise be half of all and teach little."""


def site_kernels(settings: SpliceSettings, base: Svms | None) -> list[SiteKernel]:
    return [base[kind].kernel if base else default_kernel(kind, settings.svm) for kind in range(len(KINDS))]


def cross_fit_svms(
    surveys: list[Survey],
    tree: Phylogeny,
    settings: SpliceSettings,
    bases: list[Svms] | None,
    threads: int | None,
    progress: Progress,
) -> list[Svms]:
    """The SVMs that never saw each fold, and last those that saw all; `bases` come in the same order."""
    fitted: list[Svms] = [{} for _ in range(FOLDS + 1)]
    for kind, kernel in enumerate(site_kernels(settings, bases[-1] if bases else None)):
        examples = _examples(surveys, kind, kernel, settings.seed)
        for fold, svms in enumerate(fitted):
            progress((kind * len(fitted) + fold) / (len(KINDS) * len(fitted)), f"Fitting {KINDS[kind]} SVMs")
            base = bases[fold][kind] if bases else None
            seen = examples.take(_rows_without(fold, examples))
            svms[kind] = fit_site_svms(kernel, seen, tree, settings.svm, settings.seed, base, threads)
    return fitted


def _rows_without(fold: int, examples: SiteExamples) -> np.ndarray:
    """An organism whose sites all lie in that fold keeps it, or it would have no model."""
    outside = examples.groups != fold
    counts = np.bincount(examples.organism, outside & examples.labels)
    return np.flatnonzero(outside | (counts == 0)[examples.organism])


def _examples(surveys: list[Survey], kind: int, kernel: SiteKernel, seed: int) -> SiteExamples:
    windows, labels, organisms, folds = [], [], [], []
    for organism, survey in enumerate(surveys):
        rng = np.random.default_rng([seed, kind])
        parts = [(*survey.outlying, True, FOLDS + 1)]
        parts += [(sample.batch, sample.real, True, sample.fold) for sample in survey.samples]
        real = sum(np.count_nonzero(sites.kind == kind) for _, sites, _, _ in parts)
        per_base = max(_DECOYS_PER_SITE * real, _FEWEST_DECOYS) / survey.bases
        for sample in survey.samples:
            wanted = round(per_base * sample.weight * sample.batch.bases)
            parts.append(
                (sample.batch, _decoys(sample.batch, sample.real, kind, wanted, rng), False, sample.fold)
            )
        for batch, sites, label, fold in parts:
            windows.append(_windows(kernel, batch, sites.take(sites.kind == kind)))
            for column, value in ((labels, label), (organisms, organism), (folds, fold)):
                column.append(np.full(len(windows[-1]), value))
    names = [survey.organism for survey in surveys]
    return SiteExamples(np.vstack(windows), np.hstack(labels), np.hstack(organisms), names, np.hstack(folds))


def _decoys(batch: Batch, real: Candidates, kind: int, count: int, rng: np.random.Generator) -> Candidates:
    candidates = find_candidates(batch)
    candidates = candidates.take(candidates.kind == kind)
    candidates = candidates.take(~candidates.among(real))
    waiting = rng.exponential(size=len(candidates.kind)) / np.where(
        is_gc_donor(batch, candidates), _GC_DECOY_ODDS, 1
    )
    drawn = np.argpartition(waiting, count)[:count] if count < len(waiting) else np.arange(len(waiting))
    return candidates.take(np.sort(drawn))


def is_gc_donor(batch: Batch, sites: Candidates) -> np.ndarray:
    motif = sites.boundary - 2 * (sites.strand == MINUS)
    return (sites.kind == DONOR) & (batch.codes[motif] == G) & (batch.codes[motif + 1] == C)


def _windows(kernel: SiteKernel, batch: Batch, sites: Candidates) -> np.ndarray:
    plus, minus = (sites.boundary[sites.strand == strand] for strand in (PLUS, MINUS))
    reverse = kernel.windows(reverse_complement(batch.codes), len(batch.codes) - minus)
    return np.vstack([kernel.windows(batch.codes, plus), reverse])
