"""Real sites and decoys as windows for the site SVMs."""

from functools import partial

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.splice.features.batch import Candidates, find_candidates, strand_groups, strand_windows
from cladesite.splice.surveys.run import Fitting
from cladesite.splice.surveys.survey import FOLDS, Sample, Survey
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.scorer import SiteScorer

# Decoys for each real site. With a rough model at hand, most are the best-scoring of a large pool.
_UNSCREENED, _POOL, _HARDEST, _RANDOM = 8, 100, 12, 3
_MOST_SITES = 12_000
"""Of each kind. More teach an SVM of this size next to nothing."""
_MANY_SITES, _DECOYS_FOR_ONE_SHARED = 25_000, 4
"""With so many sites of unlike organisms, all their hard decoys would leave a clade's SVM with no weights."""
_FEWEST_SITES = 100
"""An organism with fewer gets decoys as if it had these: they cost nothing to label."""
_GC_DECOY_ODDS = 0.15
"""GC donors are rare, so GC decoys would otherwise be half of all and teach little."""
_ALWAYS_SEEN = FOLDS
"""In place of a fold."""


def site_examples(fitting: Fitting, kind: int, kernel: SiteKernel) -> SiteExamples:
    """Their groups are the folds."""
    run, surveys, _, rough = fitting
    cut_out = partial(strand_windows, left=kernel.left, right=kernel.right)

    def of_organism(survey: Survey) -> list[tuple[np.ndarray, bool, int]]:
        rng = np.random.default_rng([run.settings.seed, kind])
        real = [(*survey.outlying, _ALWAYS_SEEN), *((s.batch, s.real, s.fold) for s in survey.samples)]
        real = [(batch, sites.of_kind(kind), fold) for batch, sites, fold in real]
        if (share := survey.allowance * _MOST_SITES / (sum(len(own.kind) for _, own, _ in real) + 1)) < 1:
            real = [(batch, own.take(rng.random(len(own.kind)) < share), fold) for batch, own, fold in real]
        parts = [(cut_out(batch, sites), True, fold) for batch, sites, fold in real]
        per_base = max(sum(len(windows) for windows, _, _ in parts), _FEWEST_SITES) / survey.bases
        fits = rough.without if rough else []
        judges = [fit.svms[kind].scorer(run.serving(survey.organism, fit)) for fit in fits]
        for sample in survey.samples:
            judge = judges[sample.fold] if judges else None
            decoys = _decoys(sample, kind, per_base * sample.weight * sample.batch.bases, judge, rng)
            parts.append((cut_out(sample.batch, decoys), False, sample.fold))
        return parts

    by_organism = enumerate(threaded_map(of_organism, surveys, run.threads))
    windows, *columns = zip(
        *((*part, number) for number, parts in by_organism for part in parts), strict=True
    )
    labels, folds, organisms = (np.repeat(column, list(map(len, windows))) for column in columns)
    many = labels.sum() > _MANY_SITES
    private = ~labels & (np.arange(len(labels)) % _DECOYS_FOR_ONE_SHARED > 0) if many else None
    names = [survey.organism for survey in surveys]
    return SiteExamples(np.vstack(windows), labels, organisms, names, folds, private)


def _decoys(
    sample: Sample, kind: int, sites: float, judge: SiteScorer | None, rng: np.random.Generator
) -> Candidates:
    candidates = find_candidates(sample.batch).of_kind(kind)
    candidates = candidates.take(~candidates.among(sample.real))
    odds = np.where(candidates.is_gc_donor(sample.batch), _GC_DECOY_ODDS, 1)
    waiting = rng.exponential(size=len(odds)) / odds
    if judge is None:
        return candidates.take(_lowest(waiting, _UNSCREENED * sites))
    pool = _lowest(waiting, _POOL * sites)
    margins = np.empty(len(pool), np.float32)
    for _, rows, codes, cuts in strand_groups(sample.batch, candidates.take(pool)):
        margins[rows] = judge.score(codes, cuts)
    hardest, random = _lowest(-margins, _HARDEST * sites), _lowest(waiting[pool], _RANDOM * sites)
    return candidates.take(pool[np.union1d(hardest, random)])


def _lowest(values: np.ndarray, count: float) -> np.ndarray:
    rank = int(np.ceil(count))
    return np.flatnonzero(values < (np.partition(values, rank)[rank] if rank < len(values) else np.inf))
