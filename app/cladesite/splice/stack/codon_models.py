"""The level-0 member that tells real start and stop codons from others, with a multitask SVM for each."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cladesite.evaluation.folds import CrossFitted, Fold
from cladesite.modelfile import Arrays, nested, stored_by_name
from cladesite.progress import Progress
from cladesite.splice.dna import MINUS, PLUS, N
from cladesite.splice.geometry import BothStrands
from cladesite.splice.stack.member import Member, Scorer, Scoring
from cladesite.splice.stack.nodes import NodeModel
from cladesite.splice.structure.codons import ATG
from cladesite.splice.structure.grammar import IS_CODING, LANE_STRAND, START, STOP
from cladesite.splice.surveys.run import Fitting
from cladesite.splice.surveys.survey import Sample, Survey
from cladesite.splice.svm.defaults import codon_kernel
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.models import SiteSvms

_CODONS = {START: "start", STOP: "stop"}
_MOST_GENES = 3000
_LEAST_WEIGHT = 0.3
"""Of a codon among its gene's isoforms, or in self-training."""
_DECOYS = 4
"""For each real codon, from nearby and again from anywhere."""
_NEARBY = 600


@dataclass(frozen=True)
class CodonModels(Member):
    svms: list[SiteSvms]
    """For starts and for stops. A node whose organisms have no known genes has neither."""

    name = "codon_models"
    only_for_genes = True

    @classmethod
    def cross_fit(cls, fitting: Fitting, progress: Progress) -> CrossFitted[Member]:
        def base(fold: Fold, joint: int) -> SiteSvms | None:
            return found.svms[joint] if (found := fitting.base_member(cls, fold)) and found.svms else None

        settings = fitting.run.settings
        kernels = [
            own.kernel if (own := base(None, joint)) else codon_kernel(joint == START) for joint in _CODONS
        ]
        examples = [_examples(fitting.surveys, *pair, settings.seed) for pair in enumerate(kernels)]
        if not all(len(own.labels) for own in examples):
            return fitting.run.cross_fit(lambda fold: fitting.base_member(cls, fold) or cls([]), progress, "")
        fitting = fitting._replace(run=fitting.run.roughly())
        fits = fitting.cross_fit_svms(kernels, examples, base, progress, "Fitting start and stop codons")
        return CrossFitted.of(lambda fold: cls(fits[fold]), len(fits.without))

    def scorer(self, node: NodeModel) -> Scorer:
        scorers = {
            joint: own.scorer(node.name) for joint, own in enumerate(self.svms) if node.name in own.svms
        }

        def score(scoring: Scoring) -> None:
            scoring.codon_scorers = scorers

        return score

    def to_stored(self, nodes: list[str]) -> tuple[dict[str, Any], Arrays]:
        return stored_by_name(zip(_CODONS.values(), self.svms, strict=False))

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays, nodes: list[str]) -> Self:
        codons = _CODONS.values() if structure else []
        return cls([SiteSvms.from_stored(structure[codon], nested(codon, arrays)) for codon in codons])


def _examples(surveys: list[Survey], joint: int, kernel: SiteKernel, seed: int) -> SiteExamples:
    """Their groups are the folds."""
    parts = [(np.empty((0, kernel.left + kernel.right), np.uint8), np.empty(0, bool), 0, 0)]
    for number, survey in enumerate(surveys):
        rng = np.random.default_rng([seed, joint])
        own: list[tuple[np.ndarray, np.ndarray, int, int]] = []
        wanted = np.arange(64) == ATG if joint == START else survey.stops
        for row in rng.permutation(len(survey.samples)):
            sample = survey.samples[row]
            if sum(labels.sum() for _, labels, *_ in own) < survey.allowance * _MOST_GENES:
                own += [
                    (*_windows(sample, joint, strand, wanted, kernel, rng), number, sample.fold)
                    for strand in (PLUS, MINUS)
                ]
        parts += own if len(np.unique(np.concatenate([labels for _, labels, *_ in own]))) == 2 else []
    windows, labels, *columns = zip(*parts, strict=True)
    organisms, folds = (np.repeat(column, list(map(len, labels))) for column in columns)
    return SiteExamples(
        np.vstack(windows), np.concatenate(labels), organisms, [own.organism for own in surveys], folds
    )


def _windows(
    sample: Sample, joint: int, strand: int, wanted: np.ndarray, kernel: SiteKernel, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Around real codons and decoys, with their labels."""
    exons = sample.segments.take(
        IS_CODING[sample.segments.lane] & (LANE_STRAND[sample.segments.lane] == strand)
    )
    at_joint = np.append(exons.left_joint, exons.right_joint) == joint
    places, row = np.unique(np.append(exons.start, exons.stop)[at_joint], return_inverse=True)
    codes, known = BothStrands(sample.batch.codes).along(strand, places)
    is_wanted = np.pad(wanted.reshape(4, 4, 4), (0, 1)).ravel()
    cuts = np.flatnonzero(is_wanted[(N + 1) * ((N + 1) * codes[:-2] + codes[1:-1]) + codes[2:]])
    real = np.intersect1d(known[np.bincount(row, np.tile(exons.weight, 2)[at_joint]) >= _LEAST_WEIGHT], cuts)
    cuts = np.setdiff1d(cuts, known, assume_unique=True)
    near = np.searchsorted(real, cuts + _NEARBY) > np.searchsorted(real, cuts - _NEARBY)
    decoys = [rng.permutation(pool)[: _DECOYS * len(real)] for pool in (cuts[near], cuts[~near])]
    chosen = np.concatenate([real, *decoys])
    return kernel.windows(codes, chosen), np.arange(len(chosen)) < len(real)
