"""One node's stack, applied to a batch: each level-0 member in turn, and then level 1."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from cladesite.splice.features.batch import Batch, Candidates
from cladesite.splice.stack.generalizer import Generalizer
from cladesite.splice.stack.level0 import Level0
from cladesite.splice.stack.member import Scoring
from cladesite.splice.stack.nodes import NodeModel, on_line


class Predictor:
    def __init__(self, level0: Level0, node: NodeModel, generalizer: Generalizer | None = None) -> None:
        self.level0, self.node = level0, node
        self._generalizer = generalizer and generalizer.reading(level0.features)
        # A member's tables are built when it first scores.
        self._scorer = cache(lambda place: level0.members[place].scorer(node))

    def site_log_odds(self, batch: Batch, candidates: Candidates) -> np.ndarray:
        """What the site models alone say."""
        alone = (not member.needs_context for member in self.level0.members)
        return self._through(alone, Scoring(self.node, batch, candidates)).site_log_odds

    def signals(self, batch: Batch, candidates: Candidates) -> Scoring:
        """From the members that read only the bases around a candidate."""
        local = (bool(member.signals) for member in self.level0.members)
        return self._through(local, Scoring(self.node, batch, candidates))

    def in_context(self, batch: Batch, candidates: Candidates, support: np.ndarray | None = None) -> Scoring:
        """From all the members that a site's score needs."""
        needed = (not member.only_for_genes for member in self.level0.members)
        return self._through(needed, Scoring(self.node, batch, candidates, support))

    def for_genes(
        self, batch: Batch, candidates: Candidates, support: np.ndarray | None, least_segment: float
    ) -> Scoring:
        scoring = Scoring(self.node, batch, candidates, support, least_segment)
        return self._through([True] * len(self.level0.members), scoring)

    def stacked_log_odds(self, scoring: Scoring) -> np.ndarray:
        log_odds, rows, likely = scoring.context.log_odds.copy(), scoring.context.rows, scoring.context.likely
        if self._generalizer:
            log_odds[rows] += self._generalizer.corrections(np.hstack(scoring.features))
        log_odds[rows] = on_line(self.node.level1_line, likely.sites.kind, log_odds[rows])
        return log_odds

    def _through(self, members_chosen: Iterable[bool], scoring: Scoring) -> Scoring:
        for place, chosen in enumerate(members_chosen):
            if chosen:
                self._scorer(place)(scoring)
        return scoring
