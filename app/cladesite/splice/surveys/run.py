"""What every step of one training shares."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from cladesite.compiled import threaded_map
from cladesite.evaluation.folds import CrossFitted, Fold
from cladesite.multitask.phylogeny import Phylogeny
from cladesite.multitask.settings import DEFAULT_COST
from cladesite.progress import Progress
from cladesite.splice.settings import SpliceSettings
from cladesite.splice.surveys.survey import FOLDS, Survey
from cladesite.splice.svm.examples import SiteExamples
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.models import SiteSvms

if TYPE_CHECKING:
    from cladesite.splice.model import SpliceModel
    from cladesite.splice.stack.level0 import Level0

Part = TypeVar("Part")
Job = TypeVar("Job")
_ALL_FOLDS: list[Fold] = [None, *range(FOLDS)]
"""The final fit takes longest, so it starts first."""


@dataclass(frozen=True)
class Run:
    tree: Phylogeny
    settings: SpliceSettings
    base: "SpliceModel | None"
    threads: int | None

    @property
    def base_fits(self) -> "CrossFitted[Level0] | None":
        """The base model in the place of each fold's fit: it has seen none of them."""
        return CrossFitted([self.base.level0] * FOLDS, self.base.level0) if self.base else None

    def roughly(self) -> "Run":
        """For the quick fits that only pick decoys and find unannotated genes; none of them is stored."""
        svm = replace(self.settings.svm, solver="coordinate", cost=DEFAULT_COST, tolerance=0.05)
        return replace(self, settings=replace(self.settings, svm=svm))

    def cross_fit(self, fit: Callable[[Fold], Part], progress: Progress, step: str) -> CrossFitted[Part]:
        fits = self.on_threads(fit, _ALL_FOLDS, progress, step)
        return CrossFitted.of(fits.__getitem__, FOLDS)

    def on_threads(
        self, fit: Callable[[Job], Part], jobs: Sequence[Job], progress: Progress, step: str
    ) -> dict[Job, Part]:
        fits: dict[Job, Part] = {}
        progress(0, step)
        for job, fitted in zip(jobs, threaded_map(fit, jobs, self.threads), strict=True):
            fits[job] = fitted
            progress(len(fits) / len(jobs), step)
        return fits

    def serving(self, organism: str, fit: "Level0") -> str:
        """The organism, or its nearest ancestor while it has no model."""
        return [node for node in self.tree.lineage(organism) if node in fit.nodes][-1]


class Fitting(NamedTuple):
    """What a level-0 member learns from."""

    run: Run
    surveys: list[Survey]
    bases: "CrossFitted[Level0] | None"
    """Models whose nodes are kept, unless they are among the organisms, and are priors for new nodes."""
    rough: "CrossFitted[Level0] | None"
    """A quick earlier fit, which can pick hard decoys."""

    def base_member(self, member: type[Part], fold: Fold) -> Part | None:
        return self.bases[fold].find(member) if self.bases else None

    def cross_fit_svms(
        self,
        kernels: list[SiteKernel],
        examples: list[SiteExamples],
        base_svms: Callable[[Fold, int], SiteSvms | None],
        progress: Progress,
        step: str,
    ) -> CrossFitted[list[SiteSvms]]:
        """Multitask SVMs along the tree, for each kind of site."""
        from cladesite.splice.svm.fitting import fit_site_svms

        tree, settings, kinds = self.run.tree, self.run.settings, range(len(kernels))

        def fit(job: tuple[Fold, int]) -> SiteSvms:
            fold, kind = job
            base = base_svms(fold, kind)
            base = base.only(self.bases.final.nodes) if base and self.bases else None
            return fit_site_svms(
                kernels[kind], examples[kind].without(fold), tree, settings.svm, settings.seed, base, 1
            )

        fits = self.run.on_threads(fit, list(product(_ALL_FOLDS, kinds)), progress, step)
        return CrossFitted.of(lambda fold: [fits[fold, kind] for kind in kinds], FOLDS)

    def down_the_tree(
        self, base: Mapping[str, Part], adapted: Callable[[Part | None, list[str]], Part]
    ) -> dict[str, Part]:
        """The parts of `base`, and one for each organism and for each clade above one that `base` lacks.

        `adapted` takes the parent's part, if there is one, and the organisms to learn from.
        """
        from cladesite.multitask.top_down import plan

        kept = {node: part for node, part in base.items() if self.bases and node in self.bases.final.nodes}
        parts: dict[str, Part] = {}
        known, organisms = ChainMap(parts, kept), [survey.organism for survey in self.surveys]
        for level in plan(self.run.tree, organisms, self.run.settings.svm.method, kept):
            for step in level:
                prior = known[step.prior] if step.prior else None
                parts.update(dict.fromkeys(step.nodes, adapted(prior, step.members)))
        return kept | parts
