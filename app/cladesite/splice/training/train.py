"""From genomes and a tree to a calibrated model."""

from dataclasses import asdict, replace

from cladesite.errors import DataError, UsageError, listing, near_names
from cladesite.multitask.phylogeny import Phylogeny, name_key
from cladesite.progress import Progress, portion, silent
from cladesite.splice.genome import Genome
from cladesite.splice.model import SpliceModel
from cladesite.splice.predictor import Level0, flank_of
from cladesite.splice.reading_frames import stop_codons
from cladesite.splice.sampling import spread_sample
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.structure.codons import codon_mask
from cladesite.splice.training.coverage import complete_annotations
from cladesite.splice.training.level0 import Run, fit_level0
from cladesite.splice.training.members import describe_members, overall_metrics
from cladesite.splice.training.placement import place_organisms
from cladesite.splice.training.site_models import site_kernels
from cladesite.splice.training.stack import fit_stack
from cladesite.splice.training.survey import FOLDS, Survey, survey_genome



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
    settings, notes = _checked(genomes, settings or SpliceSettings(), base)
    by_name = {genome.organism: genome for genome in genomes}

    def best_fit(organism: str) -> str:
        assert base is not None
        return base.choose_node(spread_sample(by_name[organism].contigs))

    tree, placed = place_organisms(list(by_name), tree, base, parent, best_fit)
    # In the tree's order, so that the order of the inputs leaves no trace.
    named = {tree.find(name): genome for name, genome in by_name.items()}
    genomes = [replace(named[node], organism=node) for node in tree.parent if node in named]
    run = Run(tree, settings, threads)

    progress(0, "Cutting the genomes into folds")
    surveys = _surveys(run, genomes, base)
    bases = [base.level0] * (FOLDS + 1) if base else None
    annotated = [survey for survey in surveys if survey.known_introns]
    fits = fit_level0(run, annotated, bases, portion(progress, 0.03, 0.55)) if annotated else bases
    assert fits is not None
    coverage = complete_annotations(run, genomes, surveys, fits, base, portion(progress, 0.55, 0.7))
    level0, generalizer, reports = fit_stack(run, coverage, base, portion(progress, 0.7, 1))

    for genome in genomes:
        reports[genome.organism].details.update(_described(genome, settings))
        notes += [f"{genome.organism}: {note}" for note in genome.notes]
    notes += [*placed, *coverage.notes, *(note for svms in level0.svms.values() for note in svms.notes)]
    organisms = [genome.organism for genome in genomes]
    members = describe_members(tree, level0, reports, organisms, base.members if base else [])
    if not settings.context:
        level0 = Level0(level0.svms, {name: replace(node, genes=None) for name, node in level0.nodes.items()})
    return SpliceModel(
        tree,
        level0,
        generalizer,
        asdict(settings),
        members,
        overall_metrics(members),
        list(dict.fromkeys(notes)),
    )


def _checked(
    genomes: list[Genome], settings: SpliceSettings, base: SpliceModel | None
) -> tuple[SpliceSettings, list[str]]:
    if not genomes:
        raise UsageError("Give at least one genome to train on.")
    if empty := [genome.organism for genome in genomes if not any(map(len, genome.contigs))]:
        raise DataError(f"There is no sequence for {listing(empty)}.")
    organisms = {name_key(genome.organism): genome.organism for genome in genomes}
    for name in settings.genetic_codes:
        if name_key(name) not in organisms:
            raise UsageError(
                f"A genetic code is set for {name}, which is not being trained. {near_names(name, organisms.values())}"
            )
    unannotated = [genome.organism for genome in genomes if not genome.introns]
    if not settings.svm.has_clades and (base or unannotated):
        wanted = "add to a stored model" if base else "adapt to an unannotated genome"
        raise UsageError(f"The {settings.svm.method} method has no clades, so it cannot {wanted}.")
    if not base and len(unannotated) == len(genomes):
        raise UsageError(
            "An unannotated genome needs something to start from: a base model, or an annotated relative."
        )
    if not base:
        return settings, []
    if len(base.level0.svms) < 2:
        raise UsageError("The base model knows only one kind of site, so no genome can be added to it.")
    kernel = {name: base.parameters["svm"][name] for name in ("degree", "spectrum_order")}
    adopted = replace(
        settings,
        svm=replace(settings.svm, **kernel),
        context=settings.context and base.generalizer is not None,
    )
    return adopted, [] if adopted == settings else [
        "The base model's kernel, and its use of context, were kept."
    ]


def _genetic_code(organism: str, settings: SpliceSettings) -> int:
    return {name_key(name): code for name, code in settings.genetic_codes.items()}.get(name_key(organism), 1)


def _surveys(run: Run, genomes: list[Genome], base: SpliceModel | None) -> list[Survey]:
    flank = flank_of(site_kernels(run.settings, base.level0.svms if base else None))

    def survey(genome: Genome) -> Survey:
        stops = codon_mask(stop_codons(code := _genetic_code(genome.organism, run.settings)))
        if not stops.any():
            raise UsageError(
                f"In genetic code {code} no codon always means stop, which the gene model needs."
            )
        return survey_genome(genome, stops, flank, run.settings.seed)

    return list(map(survey, genomes))


def _described(genome: Genome, settings: SpliceSettings) -> dict[str, object]:
    return {
        "bases": sum(map(len, genome.contigs)),
        "introns": len(genome.introns),
        "motifs": genome.motifs,
        "genetic_code": _genetic_code(genome.organism, settings),
    }
