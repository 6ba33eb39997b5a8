"""The level-0 member that looks for a branch point before each acceptor."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from cladesite.evaluation.folds import CrossFitted, Fold
from cladesite.modelfile import Arrays, stacked, unstacked
from cladesite.progress import Progress
from cladesite.splice.dna import ACCEPTOR
from cladesite.splice.features.batch import strand_windows
from cladesite.splice.features.branch import REACH, BranchPoint
from cladesite.splice.stack.member import Member, Scorer, Scoring, SignalWeight
from cladesite.splice.stack.nodes import NodeModel
from cladesite.splice.surveys.run import Fitting
from cladesite.splice.surveys.survey import Survey

_MOST_SITES, _MOST_SITES_IN_A_CLADE = 1000, 100


@dataclass(frozen=True)
class BranchPoints(Member):
    by_node: dict[str, BranchPoint]

    name = "branch_point"
    # Fungi take the high weights; where the motif is faint, as in nematodes, it adds only noise.
    signals: ClassVar = {name: SignalWeight((0, 0.04, 0.08, 0.12, 0.16), 0.04)}

    @classmethod
    def cross_fit(cls, fitting: Fitting, progress: Progress) -> CrossFitted[Member]:
        acceptors = {own.organism: _acceptors(own, fitting.run.settings.seed) for own in fitting.surveys}

        def fit(fold: Fold) -> "BranchPoints":
            def adapted(prior: BranchPoint | None, members: list[str]) -> BranchPoint:
                most = _MOST_SITES if len(members) == 1 else _MOST_SITES_IN_A_CLADE
                seen = [
                    windows[folds != fold][:most] for windows, folds in map(acceptors.__getitem__, members)
                ]
                return (prior or BranchPoint.naive()).adapted(seen)

            base = fitting.base_member(cls, fold)
            return cls(fitting.down_the_tree(base.by_node if base else {}, adapted))

        return fitting.run.cross_fit(fit, progress, "Fitting branch points")

    def scorer(self, node: NodeModel) -> Scorer:
        def score(scoring: Scoring) -> None:
            if not node.signal_weights.get(self.name):
                return
            scoring.signals[self.name] = log_odds = np.zeros(len(scoring.candidates.kind), np.float32)
            for kind, rows, codes, cuts in scoring.groups:
                if kind == ACCEPTOR:
                    log_odds[rows] = self.by_node[node.name].log_odds(codes, cuts)

        return score

    def to_stored(self, nodes: list[str]) -> tuple[dict[str, Any], Arrays]:
        return {}, stacked(self.by_node[node].to_arrays() for node in nodes)

    @classmethod
    def from_stored(cls, structure: dict[str, Any], arrays: Arrays, nodes: list[str]) -> Self:
        return cls({node: BranchPoint.from_arrays(own) for node, own in unstacked(arrays, nodes).items()})


def _acceptors(survey: Survey, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Their windows and folds, in random order."""
    windows = [strand_windows(s.batch, s.real.of_kind(ACCEPTOR), REACH, 0) for s in survey.samples]
    folds = np.repeat([sample.fold for sample in survey.samples], list(map(len, windows)))
    order = np.random.default_rng(seed).permutation(len(folds))
    return np.vstack(windows)[order], folds[order]
