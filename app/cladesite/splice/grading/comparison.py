"""Several methods on the same folds, side by side.

Intervals come from resampling whole pieces of genome, or groups of windows. Every method is graded on the
same resamples, so the interval of a gain is much narrower than those of the two figures behind it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cladesite.errors import DataError, listing
from cladesite.evaluation.intervals import percentile_interval
from cladesite.evaluation.ranking import average_precision
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.multitask.settings import METHODS, Method
from cladesite.progress import Progress, in_portions, silent
from cladesite.splice.features.batch import find_candidates
from cladesite.splice.grading.tally import Tally
from cladesite.splice.loading.genome import Genomes
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.surveys.survey import Survey
from cladesite.splice.training.stack import CrossFittedStack
from cladesite.splice.training.train import cross_fit
from cladesite.splice.training.windows.cross_fit import cross_fit_windows
from cladesite.splice.training.windows.table import read_windows
from cladesite.splice.training.windows.training import place_table

MEAN = "(mean)"
_BLOCKS = 48
_RESAMPLES = 200
_UNGRADED = "There is no auPRC for {}: the real sites that a partial annotation lacks would count as errors."


class Comparison(NamedTuple):
    rows: list[dict[str, Any]]
    notes: list[str]


class _Scored(NamedTuple):
    """Held-out scores for some of an organism's candidates."""

    kinds: np.ndarray
    labels: np.ndarray
    scores: np.ndarray
    groups: np.ndarray
    weight: float = 1.0


_Areas = dict[str, dict[str, np.ndarray]]
"""By organism and method: the auPRC, and then that of each resample."""


def compare_genomes(
    genomes: Genomes,
    tree: Phylogeny | None,
    settings: SpliceSettings,
    methods: Sequence[Method] = METHODS,
    threads: int | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Each method's site models on all held-out candidates; if `settings.context`, the first's stack too."""
    if len(genomes) and not any(genome.transcripts for genome in genomes):
        raise DataError(_UNGRADED.format(listing(genome.organism for genome in genomes)))
    areas: _Areas = defaultdict(dict)
    notes = []
    for number, (method, own, share) in enumerate(_trials(settings, methods, progress)):
        stacked = settings.context and number == 0
        _, surveys, stack, found = cross_fit(
            genomes, tree, replace(own, context=stacked), threads=threads, progress=share
        )
        notes += found
        partial = [survey.organism for survey in surveys if not stack.reports[survey.organism].complete]
        if len(partial) == len(surveys):
            raise DataError(_UNGRADED.format(listing(partial)))
        notes += [_UNGRADED.format(listing(partial))] if partial else []
        for survey in (survey for survey in surveys if survey.organism not in partial):
            for context in (True, False) if stacked else (False,):
                scored = _genome_scores(survey, stack, context)
                name = f"{method} with context" if context else method
                areas[survey.organism][name] = _resampled(scored, survey.organism, settings.seed)
    return _comparison(areas, methods, notes)


def compare_windows(
    path: Path,
    tree: Phylogeny | None,
    settings: SpliceSettings,
    methods: Sequence[Method] = METHODS,
    organism: str | None = None,
    kind: str | None = None,
    site_offset: int | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> Comparison:
    table = read_windows(path, organism, kind, site_offset)
    tree, notes = place_table(table, tree)
    areas: _Areas = defaultdict(dict)
    for method, own, share in _trials(settings, methods, progress):
        fits = cross_fit_windows(table, tree, own, {}, threads, share)
        notes += [note for fit in fits.values() for note in fit.svms.notes]
        for node in map(tree.find, table.organisms):
            scored = (
                _Scored(
                    np.full(len(held.rows), site), held.labels, held.log_odds, fit.examples.groups[held.rows]
                )
                for site, fit in fits.items()
                if (held := fit.held_out.get(node))
            )
            areas[node][method] = _resampled(scored, node, settings.seed)
    return _comparison(areas, methods, table.notes + notes)


def _trials(
    settings: SpliceSettings, methods: Sequence[Method], progress: Progress
) -> list[tuple[Method, SpliceSettings, Progress]]:
    """Made all at once, so that settings which one method refuses stop the run before any work."""

    def named(method: Method, share: Progress) -> Progress:
        return lambda done, step: share(done, f"{method}: {step}")

    return [
        (method, replace(settings, svm=replace(settings.svm, method=method)), named(method, share))
        for method, share in in_portions(dict.fromkeys(methods), progress)
    ]


def _genome_scores(survey: Survey, stack: CrossFittedStack, context: bool) -> Iterator[_Scored]:
    pieces = 0
    for sample in survey.samples:
        predictor, batch = stack.predictor(survey.organism, sample.fold), sample.batch
        candidates = find_candidates(batch)
        if context:
            scores = predictor.stacked_log_odds(predictor.in_context(batch, candidates))
        else:
            scores = predictor.site_log_odds(batch, candidates)
        groups = pieces + batch.stretch_at(candidates.boundary)
        yield _Scored(candidates.kind, candidates.among(sample.known), scores, groups, sample.weight)
        pieces += len(batch.bounds)


def _resampled(parts: Iterator[_Scored], organism: str, seed: int) -> np.ndarray:
    """The mean auPRC of the kinds that have real sites, and then that of each resample."""
    blocks = np.stack([Tally.total([]).counts] * _BLOCKS)
    for kind_of, labels, scores, groups, weight in parts:
        block = groups % _BLOCKS
        for number in np.unique(block):
            own = block == number
            blocks[number] += Tally.of(kind_of[own], labels[own], scores[own], weight).counts
    blocks = blocks[blocks.any(axis=(1, 2, 3))]
    graded = np.flatnonzero(Tally(blocks.sum(axis=0)).real).tolist()
    if not graded:
        return np.full(_RESAMPLES + 1, np.nan)
    random = np.random.default_rng([seed, *organism.encode()])
    draws = random.multinomial(len(blocks), np.full(len(blocks), 1 / len(blocks)), _RESAMPLES)
    areas = []
    for counts in np.tensordot(np.vstack([np.ones(len(blocks)), draws]), blocks, 1):
        examples = (Tally(counts).examples(kind) for kind in graded)
        areas.append(
            np.mean([average_precision(labels, scores, weights) for scores, labels, weights in examples])
        )
    return np.array(areas)


def _comparison(areas: _Areas, methods: Sequence[Method], notes: list[str]) -> Comparison:
    baseline = "plain" if "plain" in methods else methods[-1]
    # The methods may differ on whether an annotation is partial.
    names = max(map(list, areas.values()), key=len)
    graded = {
        organism: own
        for organism, own in areas.items()
        if list(own) == names and not np.isnan(own[baseline][0])
    }
    if ungraded := [organism for organism in areas if np.isnan(areas[organism].get(baseline, [0])[0])]:
        notes.append(f"No real site could be held out for {listing(ungraded)}.")
    if len(graded) > 1:
        graded[MEAN] = {name: np.nanmean([own[name] for own in graded.values()], axis=0) for name in names}
    rows = [
        {"organism": organism, "method": name}
        | _columns(("auprc", "low", "high"), values)
        | _columns(("gain", "gain_low", "gain_high"), values - own[baseline])
        for organism, own in graded.items()
        for name, values in own.items()
    ]
    notes.append(f"Figures are held-out auPRC with 95% intervals; a gain is over the {baseline} method.")
    return Comparison(rows, list(dict.fromkeys(notes)))


def _columns(names: tuple[str, str, str], values: np.ndarray) -> dict[str, float]:
    interval = percentile_interval(values[0], values[1:])
    return {name: round(value, 4) for name, value in zip(names, interval, strict=True)}
