"""Why a site scored as it did."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from cladesite.errors import DataError
from cladesite.evaluation.calibration import sigmoid
from cladesite.splice.dna import ACCEPTOR, KINDS, STRANDS, decode
from cladesite.splice.geometry import BothStrands, site_key
from cladesite.splice.scanning.blocks import Block, Letters, blocks
from cladesite.splice.scanning.scanner import Scanner
from cladesite.splice.stack.branch_points import BranchPoints
from cladesite.splice.structure.grammar import LEADER, TRAILER

Site = tuple[int, int, int]
"""A position, and indices into `dna.STRANDS` and `dna.KINDS`."""


def explain(scanner: Scanner, letters: Letters, sites: Sequence[Site]) -> list[dict[str, Any]]:
    explained: dict[Site, dict[str, Any]] = {}
    for block in blocks([("", letters)], scanner.margin):
        low, high = block.core or (0, len(letters))
        if inside := [site for site in sites if low < site[0] <= high]:
            explained |= _explained(scanner, block, inside)
    for position, strand, kind in (site for site in sites if site not in explained):
        raise DataError(
            f"Position {position} is no candidate {KINDS[kind]} on the {STRANDS[strand]} strand. "
            "A position names the intron base at the cut: a donor's first G, or an acceptor's G."
        )
    return [explained[site] for site in sites]


def _explained(scanner: Scanner, block: Block, sites: list[Site]) -> Iterator[tuple[Site, dict[str, Any]]]:
    batch, candidates, scores, scoring = scanner.score_block(block)
    keys = site_key(candidates.positions() + block.offset - scanner.flank, candidates.strand, candidates.kind)
    level0, node = scanner.predictor.level0, scanner.predictor.node
    scorers = {kind: svms.scorer(node.name) for kind, svms in level0.svms.items()}
    strands = BothStrands(batch.codes)
    posteriors = scoring.context.parse.site_posteriors() if scoring else np.empty(0)
    for row in np.flatnonzero(np.isin(keys, site_key(*np.transpose(sites)))):
        site = candidates.take(slice(row, row + 1))
        strand, kind = int(site.strand[0]), int(site.kind[0])
        codes, cuts = strands.along(strand, site.boundary)
        scorer, (slope, intercept) = scorers[kind], node.site_line[kind]
        outputs = {"site_model": sigmoid(slope * scorer.score(codes, cuts)[0] + intercept)}
        if scoring:
            shares = posteriors[scoring.context.parse.entered == row].sum(axis=0)
            outputs |= {
                "gene_structure": min(shares.sum(), 1),
                "coding_intron": shares[:LEADER].sum(),
                "leader_or_noncoding_intron": shares[LEADER],
                "trailer_intron": shares[TRAILER],
            }
            if kind == ACCEPTOR and BranchPoints.name in scoring.signals:
                outputs["branch_point"] = sigmoid(scoring.signals[BranchPoints.name][row])
        reasons = {
            "score": float(scores[row]),
            "probability": float(sigmoid(scores[row])),
            "level0": {name: float(value) for name, value in outputs.items()},
            "bases": decode(scorer.kernel.windows(codes, cuts)[0]),
            "cut": scorer.kernel.left,
            "contributions": (slope * scorer.contributions(codes, int(cuts[0]))).round(4).tolist(),
            "baseline": float(slope * scorer.bias + intercept),
        }
        yield (int(site.positions()[0]) + block.offset - scanner.flank, strand, kind), reasons
