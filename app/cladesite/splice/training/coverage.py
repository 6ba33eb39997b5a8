"""Telling complete annotations from partial ones, and self-training on the organisms that lack one."""

from typing import NamedTuple

from cladesite.progress import Progress, portion
from cladesite.splice.genome import Genome
from cladesite.splice.model import SpliceModel
from cladesite.splice.predictor import Level0
from cladesite.splice.training.level0 import Run, fit_level0
from cladesite.splice.training.self_training import annotated_share, held_out_predictors, relabelled
from cladesite.splice.training.survey import FOLDS, Survey

_ROUNDS = 4
_LEAST_COMPLETE_SHARE = 0.7


class Covered(NamedTuple):
    """Level 0, fitted to annotations that are complete or have been filled in."""

    surveys: list[Survey]
    coverage: dict[str, str]
    """By organism: complete, partial or unannotated."""
    fits: list[Level0]
    notes: list[str]


def complete_annotations(
    run: Run,
    genomes: list[Genome],
    surveys: list[Survey],
    first_fits: list[Level0],
    base: SpliceModel | None,
    progress: Progress,
) -> Covered:
    """`first_fits` took every annotation as complete, which leaves them good enough to find what it lacks."""
    generalizer = base.generalizer if base else None
    coverage, notes = {}, []
    for done, (genome, survey) in enumerate(zip(genomes, surveys, strict=True)):
        progress(0.2 * done / len(genomes), f"Checking the annotation of {genome.organism}")
        coverage[genome.organism], reason = _coverage(run, genome, survey, first_fits)
        if reason:
            notes.append(f"{genome.organism}: {reason}, so its other genes were found by self-training.")

    current, fits = {survey.organism: survey for survey in surveys}, first_fits
    lacking = [organism for organism, kind in coverage.items() if kind != "complete"]
    for round_ in range(_ROUNDS if lacking else 0):
        for organism in lacking:
            predictors = held_out_predictors(run, current[organism], fits, generalizer)
            current[organism] = relabelled(run, current[organism], predictors)
        step = portion(progress, 0.2 + 0.8 * round_ / _ROUNDS, 0.2 + 0.8 * (round_ + 1) / _ROUNDS)
        if round_ < _ROUNDS - 1 and run.settings.svm.has_clades:
            fits = fit_level0(run, [current[organism] for organism in lacking], first_fits, step)
        else:
            # The clades above them have so far learnt their unannotated genes as decoys.
            fits = fit_level0(
                run, list(current.values()), [base.level0] * (FOLDS + 1) if base else None, step
            )
    return Covered(list(current.values()), coverage, fits, notes)


def _coverage(run: Run, genome: Genome, survey: Survey, fits: list[Level0]) -> tuple[str, str]:
    if not genome.introns:
        return "unannotated", "it has no annotation"
    if not genome.transcripts:
        return "partial", "junctions are a partial annotation"
    if run.settings.coverage != "auto":
        return run.settings.coverage, "its annotation was declared partial" * (
            run.settings.coverage == "partial"
        )
    share = annotated_share(run, survey, held_out_predictors(run, survey, fits, None))
    if share >= _LEAST_COMPLETE_SHARE:
        return "complete", ""
    return "partial", f"its annotation looks partial (it holds {share:.0%} of the confident sites)"
