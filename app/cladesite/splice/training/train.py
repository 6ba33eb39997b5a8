"""From genomes and a tree to a calibrated model."""

from dataclasses import asdict, replace
from typing import NamedTuple

from cladesite.multitask.phylogeny import Phylogeny
from cladesite.progress import Progress, portion, silent
from cladesite.splice.loading.genome import Genome
from cladesite.splice.loading.reading_frames import stop_codons
from cladesite.splice.loading.sampling import spread_sample
from cladesite.splice.model import SpliceModel
from cladesite.splice.scanning.node_choice import choose_node
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.stack.site_models import flank_of, site_kernels
from cladesite.splice.structure.codons import codon_mask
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


class Trained(NamedTuple):
    run: Run
    surveys: list[Survey]
    stack: CrossFittedStack
    notes: list[str]


def train_splice(
    genomes: list[Genome],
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
        contigs = {run.tree.find(genome.organism): genome.contigs for genome in genomes}
        teachers = [(contigs[own.organism], own) for own in surveys if stack.reports[own.organism].complete]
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
    genomes: list[Genome],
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
    check_training(genomes, settings, base)
    contigs = {genome.organism: genome.contigs for genome in genomes}

    def best_fit(model: SpliceModel, organism: str) -> str:
        return choose_node(model, spread_sample(contigs[organism]), as_parent=True)

    tree, placed = place_organisms([genome.organism for genome in genomes], tree, base, parent, best_fit)
    # In the tree's order, so that the order of the inputs leaves no trace.
    named = {tree.find(genome.organism): genome for genome in genomes}
    genomes = [replace(named[node], organism=node) for node in tree.parent if node in named]
    # An organism's old model would flatter its held-out scores, and so bend its calibration.
    run = Run(tree, settings, base and base.forgetting(named), threads)

    progress(0, "Cutting the genomes into folds")
    surveys = [_survey(run, genome) for genome in genomes]
    annotated = [survey for survey, genome in zip(surveys, genomes, strict=True) if genome.introns]
    rough = run.base_fits
    if annotated or not rough:
        rough = fit_level0(Fitting(run.roughly(), annotated, rough, None), portion(progress, 0.03, 0.2))

    progress(0.2, "Looking for unannotated genes")
    coverages = [judge_coverage(run, *pair, rough) for pair in zip(genomes, surveys, strict=True)]
    complete = [
        genome.organism for genome, own in zip(genomes, coverages, strict=True) if own.kind == "complete"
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

    for genome, coverage in zip(genomes, coverages, strict=True):
        notes += [f"{genome.organism}: {note}" for note in [*genome.notes, coverage.note] if note]
        stack.reports[genome.organism].details.update(
            coverage=coverage.kind,
            bases=sum(map(len, genome.contigs)),
            introns=len(genome.introns),
            motifs=genome.motifs,
            genetic_code=settings.genetic_code(genome.organism),
        )
    notes += [*placed, *dict.fromkeys(note for svms in fits.final.svms.values() for note in svms.notes)]
    return Trained(run, surveys, stack, notes)


def _survey(run: Run, genome: Genome) -> Survey:
    stops = codon_mask(stop_codons(run.settings.genetic_code(genome.organism)))
    return survey_genome(genome, stops, flank_of(site_kernels(run)), run.settings.seed)
