"""Refusing, before any fitting, a training that cannot succeed."""

from dataclasses import replace

from cladesite.errors import UsageError, near_names
from cladesite.multitask.phylogeny import name_key
from cladesite.splice.dna import KINDS
from cladesite.splice.loading.reading_frames import stop_codons
from cladesite.splice.model import SpliceModel
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.surveys.survey import Survey


def check_training(surveys: list[Survey], settings: SpliceSettings, base: SpliceModel | None) -> None:
    if not surveys:
        raise UsageError("Give at least one genome to train on.")
    organisms = {name_key(survey.organism): survey.organism for survey in surveys}
    for name, code in settings.genetic_codes.items():
        if name_key(name) not in organisms:
            near = near_names(name, organisms.values())
            raise UsageError(f"A genetic code is set for {name}, which is not being trained. {near}")
        if stop_codons(code):
            continue
        annotated = any(
            survey.source.has_transcripts for survey in surveys if name_key(survey.organism) == name_key(name)
        )
        if settings.context or settings.coverage == "partial" or not annotated:
            raise UsageError(
                f"In genetic code {code} no codon always means stop, so genes cannot be found. "
                "Train the site models alone, with no context, from a complete annotation of genes."
            )
    unannotated = [survey.organism for survey in surveys if not survey.source.introns]
    if not settings.svm.has_clades and (base or unannotated):
        wanted = "add to a stored model" if base else "adapt to an unannotated genome"
        raise UsageError(f"The {settings.svm.method} method has no clades, so it cannot {wanted}.")
    if not base and len(unannotated) == len(surveys):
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
