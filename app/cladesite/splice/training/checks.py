"""Refusing, before any work, a training that cannot succeed."""

from dataclasses import replace

from cladesite.errors import DataError, UsageError, listing, near_names
from cladesite.multitask.phylogeny import name_key
from cladesite.splice.dna import KINDS
from cladesite.splice.loading.genome import Genome
from cladesite.splice.loading.reading_frames import stop_codons
from cladesite.splice.model import SpliceModel
from cladesite.splice.settings import SpliceSettings


def check_training(genomes: list[Genome], settings: SpliceSettings, base: SpliceModel | None) -> None:
    if not genomes:
        raise UsageError("Give at least one genome to train on.")
    if empty := [genome.organism for genome in genomes if not any(map(len, genome.contigs))]:
        raise DataError(f"There is no sequence for {listing(empty)}.")
    organisms = {name_key(genome.organism): genome.organism for genome in genomes}
    for name, code in settings.genetic_codes.items():
        if name_key(name) not in organisms:
            near = near_names(name, organisms.values())
            raise UsageError(f"A genetic code is set for {name}, which is not being trained. {near}")
        if stop_codons(code):
            continue
        annotated = any(
            genome.transcripts for genome in genomes if name_key(genome.organism) == name_key(name)
        )
        if settings.context or settings.coverage == "partial" or not annotated:
            raise UsageError(
                f"In genetic code {code} no codon always means stop, so genes cannot be found. "
                "Train the site models alone, with no context, from a complete annotation of genes."
            )
    unannotated = [genome.organism for genome in genomes if not genome.introns]
    if not settings.svm.has_clades and (base or unannotated):
        wanted = "add to a stored model" if base else "adapt to an unannotated genome"
        raise UsageError(f"The {settings.svm.method} method has no clades, so it cannot {wanted}.")
    if not base and len(unannotated) == len(genomes):
        raise UsageError("An unannotated genome needs a start: a base model, or an annotated relative.")
    if base and len(base.level0.svms) < len(KINDS):
        raise UsageError("The base model knows only one kind of site, so no genome can be added to it.")


def matched_to_base(settings: SpliceSettings, base: SpliceModel | None) -> tuple[SpliceSettings, list[str]]:
    """New nodes share a base model's kernel and level 1; the notes say what that overrules."""
    if not base:
        return settings, []
    kernel = {name: base.parameters["svm"][name] for name in ("degree", "spectrum_order")}
    svm, notes = replace(settings.svm, **kernel), []
    if svm != settings.svm:
        notes.append("The base model's kernel was kept, whatever degree and spectrum order were set.")
    if settings.context and not base.generalizer:
        notes.append("The base model has site models alone, and so has this one.")
    return replace(settings, svm=svm, context=settings.context and bool(base.generalizer)), notes
