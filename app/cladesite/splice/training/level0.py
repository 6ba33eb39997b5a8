"""Fitting and calibrating level 0 at every node: once without each fold, and last with all."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cladesite.compiled import threaded_map
from cladesite.evaluation.calibration import fit_platt
from cladesite.progress import Progress, portion
from cladesite.splice.batch import find_candidates
from cladesite.splice.dna import KINDS
from cladesite.splice.nodes import NodeModel
from cladesite.splice.predictor import Level0, site_margins
from cladesite.splice.structure.gene_model import GeneModel
from cladesite.splice.tally import Tally
from cladesite.splice.training.gene_models import fit_gene_models, fold_counts
from cladesite.splice.training.run import Run
from cladesite.splice.training.site_models import Svms, cross_fit_svms
from cladesite.splice.training.survey import FOLDS, Sample, Survey

_CLADE_BASES = 250_000
"""How much of each of its organisms a clade is calibrated on."""
_TYPICAL_SITE_LINES = np.array([[4.0, 6.0]] * len(KINDS))
_TYPICAL_SIGNAL_LINES = np.array([[4.5, 10.5]] * len(KINDS))
_LINE_PRIOR_STRENGTH = 0.1


def fit_level0(
    run: Run,
    surveys: list[Survey],
    bases: list[Level0] | None,
    rough: list[Level0] | None,
    progress: Progress,
) -> list[Level0]:
    """The nodes of `bases` are kept, unless they are among the organisms. `rough` picks hard decoys."""
    svms = cross_fit_svms(run, surveys, bases, rough, portion(progress, 0, 0.8))

    progress(0.8, "Calibrating the site models")
    kept = bases[-1].nodes if bases else {}
    nodes: dict[str, NodeModel] = {}
    for node, members in fitted_nodes(run, surveys, svms[-1][0].nodes, kept).items():
        above = [known for name in run.tree.lineage(node) if (known := nodes.get(name) or kept.get(name))]
        nodes[node] = _calibrated(node, members, svms, above[-1] if above else None, run.threads)

    progress(0.9, "Fitting gene models")
    counts = dict(
        zip((s.organism for s in surveys), threaded_map(fold_counts, surveys, run.threads), strict=True)
    )
    stops = {survey.organism: survey.stops for survey in surveys}

    def with_genes(fold: int) -> Level0:
        old = bases[fold].nodes if bases else {}
        priors: dict[str, GeneModel] = {name: node.genes for name, node in old.items() if node.genes}
        own = {organism: by_fold[fold] for organism, by_fold in counts.items()}
        genes = fit_gene_models(own, stops, run.tree, run.settings.svm.method, priors)
        return Level0(
            svms[fold], old | {name: replace(node, genes=genes[name]) for name, node in nodes.items()}
        )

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


def judged_samples(node: str, members: list[Survey]) -> list[Sample]:
    """All of an organism's samples; for a clade, a like amount from each of its organisms."""
    if members[0].organism == node:
        return members[0].samples
    chosen = []
    for survey in members:
        # Each clade starts at another sample, so that together they see more.
        start = len(members) % len(survey.samples)
        rotated = survey.samples[start:] + survey.samples[:start]
        before = np.cumsum([0, *(sample.batch.bases for sample in rotated[:-1])])
        chosen += [
            sample._replace(weight=1.0)
            for sample, bases in zip(rotated, before, strict=True)
            if bases < _CLADE_BASES
        ]
    return chosen


def _calibrated(
    node: str, members: list[Survey], svms: list[Svms], above: NodeModel | None, threads: int | None
) -> NodeModel:
    samples = judged_samples(node, members)
    scorers = {
        fold: {kind: own.scorer(node) for kind, own in svms[fold].items()}
        for fold in {s.fold for s in samples}
    }

    def tallied(sample: Sample) -> tuple[Tally, Tally, np.ndarray]:
        candidates = find_candidates(sample.batch)
        real, kind = candidates.among(sample.real), candidates.kind
        margins = site_margins(scorers[sample.fold], sample.batch, candidates, with_signal=True)
        whole, signal = (Tally.of(kind, real, own, sample.weight) for own in margins)
        canonical = np.bincount(kind[~candidates.is_gc_donor(sample.batch)], minlength=len(KINDS))
        return whole, signal, sample.weight * canonical

    wholes, signals, canonical = zip(*threaded_map(tallied, samples, threads), strict=True)
    whole, signal = Tally.total(wholes), Tally.total(signals)
    real = whole.real + 0.5
    base_rate = real / (np.sum(canonical, axis=0) + 1)
    log_density = np.log(real / (2 * sum(sample.weight * sample.batch.bases for sample in samples)))
    strength = _LINE_PRIOR_STRENGTH * min(sample.weight for sample in samples)
    # A relative's lines hold for the likelihood ratio; how common real sites are is this node's own.
    site_prior = _raised(above.site_line, -np.log(above.base_rate)) if above else _TYPICAL_SITE_LINES
    signal_prior = above.signal_line if above else _TYPICAL_SIGNAL_LINES
    site_line = _fitted_lines(whole, _raised(site_prior, np.log(base_rate)), strength)
    signal_line = _raised(_fitted_lines(signal, _raised(signal_prior, log_density), strength), -log_density)

    shares = np.mean([survey.composition / max(survey.composition.sum(), 1) for survey in members], axis=0)
    composition = (shares * sum(survey.composition.sum() for survey in members)).astype(np.float32)
    return NodeModel(composition, site_line, base_rate, signal_line)


def _raised(lines: np.ndarray, by: np.ndarray) -> np.ndarray:
    return lines + np.outer(by, [0, 1])


def _fitted_lines(tally: Tally, priors: np.ndarray, strength: float) -> np.ndarray:
    return np.array(
        [fit_platt(*tally.examples(kind), tuple(prior), strength) for kind, prior in enumerate(priors)]
    )
