"""Whether and how a model learns a genome before finding its genes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cladesite.errors import DataError
from cladesite.multitask.phylogeny import tidy_name
from cladesite.progress import Progress
from cladesite.splice.dna import N
from cladesite.splice.loading.annotation import trusted_introns
from cladesite.splice.loading.genome import Genome, Intron
from cladesite.splice.model import SpliceModel
from cladesite.splice.settings import SpliceSettings

FEWEST_BASES = 100_000
"""On less, adapting does more harm than good."""
UNNAMED = "New_genome"


def reason_not_to_adapt(model: SpliceModel, node: str, genome: Genome) -> str:
    """Empty if there is none."""
    trained = [member.name for member in model.members if member.role == "organism"]
    if node in trained and _is_same_organism(model, genome.organism, node):
        return f"it was trained on {node}"
    if not model.has_clades or model.generalizer is None:
        return "only a hierarchical model with gene structure can be"
    bases = 0
    for contig in genome.contigs:
        for start in range(0, len(contig), FEWEST_BASES):
            bases += int(np.count_nonzero(contig[start : start + FEWEST_BASES] != N))
            if bases >= FEWEST_BASES:
                return ""
    return f"that takes {FEWEST_BASES:,} bases and it has {bases:,}"


def _is_same_organism(model: SpliceModel, name: str, node: str) -> bool:
    """By the model's own names, or else by the taxonomy's, in which `human` is Homo_sapiens."""
    if not name or name in model.tree:
        return bool(name) and model.tree.find(name) == node
    from cladesite.taxonomy import identify, identify_label

    try:
        given, own = identify(name), identify_label(node)
    except DataError:
        return False
    return own is not None and own.taxon.rank == "species" and own.taxon in given.taxon.path


def adapt_to(
    model: SpliceModel,
    node: str,
    genome: Genome,
    reads: Mapping[Intron, float],
    genetic_code: int | None,
    threads: int | None,
    progress: Progress,
) -> tuple[SpliceModel, str, list[str]]:
    """The model with a new node below `node`, that node, and notes; or the old ones, if nothing is learnt."""
    from cladesite.splice.training import train_splice

    name = _new_name(model, genome.organism)
    introns = trusted_introns(genome, reads)
    labelled = replace(genome, organism=name, introns=introns, transcripts=[], notes=[])
    settings = SpliceSettings(genetic_codes={name: genetic_code or model.genetic_code(node)})
    parent = None if name in model.tree else node
    try:
        adapted = train_splice([labelled], None, settings, model, parent, threads, progress)
    except DataError as error:
        return model, node, [f"The model could not be adapted, so {node} served as it is. {error}"]
    new = adapted.resolve(name)
    labels = (
        f"{len(introns):,} of the junctions and its own predictions" if introns else "its own predictions"
    )
    return adapted, new, [f"The model was adapted to this genome, as node {new}, from {labels}."]


def _new_name(model: SpliceModel, organism: str) -> str:
    """The organism's own, unless that is a clade's or a trained node's."""
    name = tidy_name(organism) or UNNAMED
    while name in model.tree and (model.has_seen(name) or model.tree.children(model.tree.find(name))):
        name += "_new"
    return name
