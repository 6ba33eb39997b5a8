"""Fitting and calibrating level 0 at every node: once without each fold, and last with all."""

from collections.abc import Collection
from dataclasses import replace

from cladesite.compiled import threaded_map
from cladesite.progress import Progress, portion
from cladesite.splice.nodes import NodeModel
from cladesite.splice.predictor import Level0
from cladesite.splice.structure.gene_model import GeneModel
from cladesite.splice.training.branches import cross_fit_branches
from cladesite.splice.training.calibration import calibrated_node
from cladesite.splice.training.gene_models import fit_gene_models, fold_counts
from cladesite.splice.training.run import Run
from cladesite.splice.training.site_models import cross_fit_svms
from cladesite.splice.training.survey import FOLDS, Survey


def fit_level0(
    run: Run,
    surveys: list[Survey],
    bases: list[Level0] | None,
    rough: list[Level0] | None,
    progress: Progress,
) -> list[Level0]:
    """The nodes of `bases` are kept, unless they are among the organisms. `rough` picks hard decoys."""
    svms = cross_fit_svms(run, surveys, bases, rough, portion(progress, 0, 0.8))
    branches = cross_fit_branches(run, surveys, bases)

    progress(0.8, "Calibrating the site models")
    kept = bases[-1].nodes if bases else {}
    nodes: dict[str, NodeModel] = {}
    for node, members in fitted_nodes(run, surveys, svms[-1][0].nodes, kept).items():
        above = [known for name in run.tree.lineage(node) if (known := nodes.get(name) or kept.get(name))]
        prior = above[-1] if above else None
        nodes[node] = calibrated_node(node, members, svms, branches, prior, run.threads)

    progress(0.9, "Fitting gene models")
    counts = dict(
        zip((s.organism for s in surveys), threaded_map(fold_counts, surveys, run.threads), strict=True)
    )
    stops = {survey.organism: survey.stops for survey in surveys}

    def with_genes(fold: int) -> Level0:
        old = bases[fold].nodes if bases else {}
        priors: dict[str, GeneModel] = {name: node.genes for name, node in old.items() if node.genes}
        own = {organism: by_fold[fold] for organism, by_fold in counts.items()}
        genes = fit_gene_models(run, own, stops, priors)
        new = {name: replace(nodes[name], branch=branches[fold][name], genes=genes[name]) for name in nodes}
        return Level0(svms[fold], old | new)

    return list(threaded_map(with_genes, range(FOLDS + 1), run.threads))


def fitted_nodes(
    run: Run, surveys: list[Survey], trained: Collection[str], kept: Collection[str]
) -> dict[str, list[Survey]]:
    """The nodes that these organisms give a model to, parents first, each with its organisms."""
    by_name = {survey.organism: survey for survey in surveys}
    return {
        node: [by_name[node]] if node in by_name else [by_name[member] for member in members]
        for node, members in run.tree.below(by_name).items()
        if node in trained and (node in by_name or node not in kept)
    }
