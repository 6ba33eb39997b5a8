"""The level-0 member that every model has: a multitask SVM for donors, and one for acceptors."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from cladesite.evaluation.folds import CrossFitted, Fold
from cladesite.modelfile import Arrays, nested, stored_by_name
from cladesite.progress import Progress
from cladesite.splice.dna import KINDS
from cladesite.splice.stack.member import Member, Scorer, Scoring, SignalWeight
from cladesite.splice.stack.nodes import NodeModel
from cladesite.splice.surveys.examples import site_examples
from cladesite.splice.surveys.run import Fitting
from cladesite.splice.svm.defaults import default_kernel
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.models import SiteSvms
from cladesite.splice.svm.settings import SvmSettings

_LEAST_FLANK = 150
"""Other members read no further than this from a site."""


def flank_of(kernels: list[SiteKernel]) -> int:
    """The most bases that any member reads beside a site."""
    return max(_LEAST_FLANK, *(max(kernel.left, kernel.right) for kernel in kernels))


def site_kernels(settings: SvmSettings, base: dict[int, SiteSvms]) -> list[SiteKernel]:
    return [
        base[kind].kernel if kind in base else default_kernel(kind, settings) for kind in range(len(KINDS))
    ]


@dataclass(frozen=True)
class SiteModels(Member):
    svms: dict[int, SiteSvms]
    """By kind of site."""

    name = "site_models"
    needs_context = False
    # The far flanks count for less, as the gene pass sees much of them for itself.
    signals: ClassVar = {"svm_near": SignalWeight((1,), 1), "svm_far": SignalWeight((0.4,), 0.4)}

    @classmethod
    def cross_fit(cls, fitting: Fitting, progress: Progress) -> CrossFitted[Member]:
        kernels = site_kernels(
            fitting.run.settings.svm, fitting.run.base.level0.svms if fitting.run.base else {}
        )
        examples = [site_examples(fitting, kind, kernel) for kind, kernel in enumerate(kernels)]

        def base(fold: Fold, kind: int) -> SiteSvms | None:
            return found.svms[kind] if (found := fitting.base_member(cls, fold)) else None

        fits = fitting.cross_fit_svms(kernels, examples, base, progress, "Fitting the site SVMs")
        return CrossFitted.of(lambda fold: cls(dict(enumerate(fits[fold]))), len(fits.without))

    def scorer(self, node: NodeModel) -> Scorer:
        scorers = {kind: svms.scorer(node.name) for kind, svms in self.svms.items()}

        def score(scoring: Scoring) -> None:
            near, far = np.empty((2, len(scoring.candidates.kind)), np.float32)
            for kind, rows, codes, cuts in scoring.groups:
                near[rows], far[rows] = scorers[kind].score_parts(codes, cuts)
            scoring.margins = near + far
            scoring.signals |= {"svm_near": near, "svm_far": far}

        return score

    def to_stored(self, nodes: list[str]) -> tuple[dict[str, Any], Arrays]:
        return stored_by_name((KINDS[kind], svms) for kind, svms in self.svms.items())

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays, nodes: list[str]) -> Self:
        if not structure:
            raise ValueError("it has no site models")
        svms = {
            kind: SiteSvms.from_stored(own, nested(kind, arrays), nodes) for kind, own in structure.items()
        }
        return cls({KINDS.index(kind): own for kind, own in svms.items()})
