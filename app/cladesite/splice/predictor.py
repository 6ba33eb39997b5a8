"""One node's whole stack, applied to a batch: site models, gene-structure pass and level 1."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cladesite.evaluation.calibration import sigmoid
from cladesite.splice.batch import Batch, Candidates
from cladesite.splice.branch import REACH, BranchPoint
from cladesite.splice.dna import ACCEPTOR, MINUS, PLUS, reverse_complement
from cladesite.splice.nodes import NodeModel
from cladesite.splice.structure.features import Likely, site_features
from cladesite.splice.structure.gene_pass import GenePass, Parse
from cladesite.splice.structure.generalizer import Generalizer
from cladesite.splice.structure.grammar import CUT_OFF, INTERGENIC, INTRON, LEADER_INTRON
from cladesite.splice.svm.kernel import SiteKernel
from cladesite.splice.svm.models import SiteSvms
from cladesite.splice.svm.scorer import SiteScorer

_SPECTRA_IN_SIGNAL = 0.4
"""The far flanks' spectra partly repeat what the pass sees for itself."""
_OUTSIDE_GENE_MODEL = 0.02
"""The share of real sites that no gene of the grammar explains."""
_LEAST_FOR_LEVEL_1 = -5.8
_LEAST_SEGMENT_PROBABILITY = 0.004
_KNOWN_SITE_EVIDENCE = 36.0


def site_margins(scorers: Mapping[int, SiteScorer], batch: Batch, candidates: Candidates) -> np.ndarray:
    """Each candidate's SVM margin, read along its own strand."""
    margins = np.empty(len(candidates.kind), np.float32)
    for kind, rows, codes, cuts in _along_strands(batch, candidates, scorers):
        margins[rows] = scorers[kind].score(codes, cuts)
    return margins


def site_signals(
    scorers: Mapping[int, SiteScorer], branch: BranchPoint | None, batch: Batch, candidates: Candidates
) -> np.ndarray:
    """Three rows: the margins, the margins that the pass reads, and the log-odds of a branch point."""
    margins, signals, branches = table = np.zeros((3, len(candidates.kind)), np.float32)
    for kind, rows, codes, cuts in _along_strands(batch, candidates, scorers):
        near, far = scorers[kind].score_parts(codes, cuts)
        margins[rows], signals[rows] = near + far, near + _SPECTRA_IN_SIGNAL * far
        if branch and kind == ACCEPTOR:
            branches[rows] = branch.log_odds(codes, cuts)
    return table


def _along_strands(
    batch: Batch, candidates: Candidates, kinds: Collection[int]
) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """For each strand and kind: the kind, its candidates' rows, that strand's bases, and the cuts in them."""
    group = 2 * candidates.strand + candidates.kind
    for strand, codes in ((PLUS, batch.codes), (MINUS, reverse_complement(batch.codes))):
        for kind in kinds:
            rows = np.flatnonzero(group == 2 * strand + kind)[:: 1 if strand == PLUS else -1]
            cuts = candidates.boundary[rows]
            yield kind, rows, codes, cuts if strand == PLUS else len(codes) - cuts


def on_line(lines: np.ndarray, kinds: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each value through its kind's slope and intercept."""
    slopes, intercepts = lines.astype(np.float32).T
    return slopes.take(kinds) * values + intercepts.take(kinds)


class Context(NamedTuple):
    """The level-0 outputs for a batch's candidates."""

    parse: Parse
    site_log_odds: np.ndarray
    log_odds: np.ndarray
    """For every candidate: the pass's posterior, with a little of the site model's own probability."""
    rows: np.ndarray
    """Those of the likely candidates."""
    likely: Likely
    features: np.ndarray


class Predictor:
    def __init__(
        self, scorers: Mapping[int, SiteScorer], node: NodeModel, generalizer: Generalizer | None = None
    ) -> None:
        self.scorers, self.node, self.generalizer = scorers, node, generalizer
        self.branch = node.branch if node.branch_weight else None

    def site_log_odds(self, batch: Batch, candidates: Candidates) -> np.ndarray:
        """What the site models alone say."""
        return on_line(self.node.site_line, candidates.kind, site_margins(self.scorers, batch, candidates))

    def context(self, batch: Batch, candidates: Candidates, known: np.ndarray | None = None) -> Context:
        """`known` marks candidates that genes are all but forced to use."""
        margins, signals, branches = site_signals(self.scorers, self.branch, batch, candidates)
        site_log_odds = on_line(self.node.site_line, candidates.kind, margins)
        evidence = on_line(
            self.node.signal_line, candidates.kind, signals + self.node.branch_weight * branches
        )
        if known is not None:
            evidence[known] = _KNOWN_SITE_EVIDENCE
        parse = self._gene_pass.parse(batch, candidates, evidence)
        posteriors = parse.site_posteriors()
        total = posteriors.sum(axis=1).clip(0, 1 - 1e-6)
        mixed = total + (1 - total) * _OUTSIDE_GENE_MODEL * sigmoid(site_log_odds[parse.entered])
        # The others are so unlikely that their odds equal their probability.
        log_odds = site_log_odds + np.float32(np.log(_OUTSIDE_GENE_MODEL))
        log_odds[parse.entered] = np.log(mixed / (1 - mixed))
        worth = log_odds[parse.entered] > _LEAST_FOR_LEVEL_1
        rows = parse.entered[worth]
        segments = parse.segments(_LEAST_SEGMENT_PROBABILITY, outer=False)
        whole = segments.take(segments.left_joint != CUT_OFF)
        likely = Likely(candidates.take(rows), site_log_odds[rows], evidence[rows], posteriors[worth], whole)
        features = site_features(parse, likely, self._traits)
        return Context(parse, site_log_odds, log_odds, rows, likely, features)

    def stacked_log_odds(self, context: Context) -> np.ndarray:
        log_odds, rows = context.log_odds.copy(), context.rows
        if self.generalizer:
            log_odds[rows] += self.generalizer.corrections(context.features)
        log_odds[rows] = on_line(self.node.context_line, context.likely.sites.kind, log_odds[rows])
        return log_odds

    @cached_property
    def _traits(self) -> np.ndarray:
        """For level 1: how common sites are, introns in a gene and leader introns, and the GC content."""
        assert self.node.genes is not None
        segments, _ = self.node.genes.densities()
        introns = segments[INTRON:LEADER_INTRON].sum()
        shares = [
            150 * self.node.base_rate.mean(),
            introns / segments[INTERGENIC],
            8 * segments[LEADER_INTRON] / introns,
        ]
        return np.append(np.log(shares) / 2, 6 * (self.node.gc - 0.42)).clip(-1.5, 1.5)

    @cached_property
    def _gene_pass(self) -> GenePass:
        assert self.node.genes is not None
        return GenePass(self.node.genes, self.node.gc)


class Level0(NamedTuple):
    svms: dict[int, SiteSvms]
    """By kind of site; a model trained on windows may lack one."""
    nodes: dict[str, NodeModel]

    @property
    def flank(self) -> int:
        """The most bases that any part reads beside a site."""
        return flank_of([svms.kernel for svms in self.svms.values()])

    def scorers(self, node: str) -> dict[int, SiteScorer]:
        return {kind: svms.scorer(node) for kind, svms in self.svms.items()}

    def predictor(self, node: str, generalizer: Generalizer | None = None) -> Predictor:
        return Predictor(self.scorers(node), self.nodes[node], generalizer)


def flank_of(kernels: list[SiteKernel]) -> int:
    return max(REACH, *(max(kernel.left, kernel.right) for kernel in kernels))
