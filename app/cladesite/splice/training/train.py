"""From genomes and a tree to a calibrated model."""

from dataclasses import asdict, replace
from typing import NamedTuple

from cladesite.errors import DataError
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.progress import Progress, portion, silent
from cladesite.splice.loading.genome import Genomes
from cladesite.splice.loading.sampling import spread_sample
from cladesite.splice.model import SpliceModel
from cladesite.splice.scanning.genetic_code import detect_genetic_code
from cladesite.splice.scanning.node_choice import choose_node
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.stack.site_models import flank_of, site_kernels
from cladesite.splice.surveys.run import Fitting, Run
from cladesite.splice.surveys.survey import Survey, survey_genome
from cladesite.splice.training.checks import check_training, matched_to_base
from cladesite.splice.training.coverage import judge_coverage
from cladesite.splice.training.genes import fit_gene_generalizers
from cladesite.splice.training.level0 import fit_level0
from cladesite.splice.training.placement import place_organisms
from cladesite.splice.training.report import describe_members, overall_metrics, seen_note
from cladesite.splice.training.self_training import self_train
from cladesite.splice.training.stack import CrossFittedStack, fit_stack

_READING = 0.1  # of the work


class Trained(NamedTuple):
    run: Run
    surveys: list[Survey]
    stack: CrossFittedStack
    notes: list[str]


def train_splice(
    genomes: Genomes,
    tree: Phylogeny | None = None,
    settings: SpliceSettings | None = None,
    base: SpliceModel | None = None,
    parent: str | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> SpliceModel:
    """A genome with no introns is taken as unannotated. With `base`, its nodes are kept and added to."""
    for_genes = (settings or SpliceSettings()).context and not (base and not base.generalizer)
    inherited = base.gene_generalizers if base and for_genes else None
    share = 0.85 if for_genes and not inherited else 1
    run, surveys, stack, notes = cross_fit(
        genomes, tree, settings, base, parent, threads, portion(progress, 0, share), for_genes
    )
    gene_generalizers = inherited
    if share < 1:
        teachers = [own for own in surveys if stack.reports[own.organism].complete]
        gene_generalizers = fit_gene_generalizers(run, teachers, stack, portion(progress, share, 1))
    generalizer = stack.generalizers.final if stack.generalizers else None
    level0 = stack.level0.final if generalizer else stack.level0.final.without_context()
    organisms = [survey.organism for survey in surveys]
    seen = [organism for organism in organisms if base and base.has_seen(organism)]
    members = describe_members(run.tree, level0, stack.reports, organisms, base.members if base else [], seen)
    notes += seen_note(seen)
    parameters, metrics = asdict(run.settings), overall_metrics(members)
    return SpliceModel(run.tree, level0, generalizer, parameters, members, metrics, notes, gene_generalizers)


def cross_fit(
    genomes: Genomes,
    tree: Phylogeny | None = None,
    settings: SpliceSettings | None = None,
    base: SpliceModel | None = None,
    parent: str | None = None,
    threads: int | None = None,
    progress: Progress = silent,
    for_genes: bool = False,
) -> Trained:
    """All of training, with the models of each fold kept. The folds depend on the seed, not the method."""
    settings, notes = matched_to_base(settings or SpliceSettings(), base)
    with_repeats = for_genes and not (base and base.gene_generalizers)
    surveys = _surveys(genomes, settings, base, with_repeats, portion(progress, 0, _READING))
    check_training(surveys, settings, base)
    excerpts = {survey.organism: survey.source.excerpts for survey in surveys}

    def best_fit(model: SpliceModel, organism: str) -> str:
        return choose_node(model, excerpts[organism], as_parent=True)

    tree, placed = place_organisms([survey.organism for survey in surveys], tree, base, parent, best_fit)
    # In the tree's order, so that the order of the inputs leaves no trace.
    named = {tree.find(survey.organism): survey for survey in surveys}
    surveys = [replace(named[node], organism=node) for node in tree.parent if node in named]
    # An organism's old model would flatter its held-out scores, and so bend its calibration.
    run = Run(tree, settings, base and base.forgetting(named), threads)

    annotated = [survey for survey in surveys if survey.source.introns]
    rough = run.base_fits
    if annotated or not rough:
        rough = fit_level0(Fitting(run.roughly(), annotated, rough, None), portion(progress, _READING, 0.2))

    progress(0.2, "Looking for unannotated genes")
    coverages = [judge_coverage(run, survey, rough) for survey in surveys]
    complete = [
        survey.organism for survey, own in zip(surveys, coverages, strict=True) if own.kind == "complete"
    ]
    lacking = [survey for survey in surveys if survey.organism not in complete]
    resumed = 0.25 + 0.4 * len(lacking) / len(surveys)
    filled = {
        survey.organism: survey
        for survey in self_train(run, lacking, rough, portion(progress, 0.25, resumed))
    }
    surveys = [filled.get(survey.organism, survey) for survey in surveys]

    fits = fit_level0(Fitting(run, surveys, run.base_fits, rough), portion(progress, resumed, 0.8), for_genes)
    stack = fit_stack(run, surveys, complete, fits, portion(progress, 0.8, 1))

    for survey, coverage in zip(surveys, coverages, strict=True):
        source = survey.source
        notes += [f"{survey.organism}: {note}" for note in [*source.notes, coverage.note] if note]
        stack.reports[survey.organism].details.update(
            coverage=coverage.kind,
            bases=source.bases,
            introns=source.introns,
            motifs=source.motifs,
            genetic_code=source.genetic_code,
        )
    notes += [*placed, *dict.fromkeys(note for svms in fits.final.svms.values() for note in svms.notes)]
    return Trained(run, surveys, stack, notes)


def _surveys(
    genomes: Genomes,
    settings: SpliceSettings,
    base: SpliceModel | None,
    with_repeats: bool,
    progress: Progress,
) -> list[Survey]:
    flank = flank_of(site_kernels(settings.svm, base.level0.svms if base else {}))
    surveys: list[Survey] = []
    for genome in genomes:
        progress(len(surveys) / len(genomes), f"Cutting {genome.organism} into folds")
        if not any(map(len, genome.contigs)):
            raise DataError(f"There is no sequence for {genome.organism}.")
        code = settings.genetic_code(genome.organism)
        if base and code is None and not genome.transcripts:
            code, notes = detect_genetic_code(
                base, next(iter(base.level0.nodes)), spread_sample(genome.contigs)
            )
            genome = replace(genome, notes=genome.notes + notes)
        surveys.append(survey_genome(genome, code or 1, flank, settings.seed, len(genomes), with_repeats))
        del genome  # Before the next is read.
    return surveys
