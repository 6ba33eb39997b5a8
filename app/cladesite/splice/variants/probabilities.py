"""A site's probability with each allele, from its site model's odds and from how surely it is real."""

import numpy as np

from cladesite.compiled import kernel
from cladesite.splice.dna import ACCEPTOR, KINDS
from cladesite.splice.variants.real_sites import ANNOTATED

NEAR = 50
"""Within this many bases of a real site, another of its kind can take its place."""
RATE_NEAR_A_REAL_SITE = 0.02
"""The prior for such a site, in place of the share of real sites among all of the genome's candidates."""
BEFORE_AN_ACCEPTOR, RATE_BEFORE_AN_ACCEPTOR = 22, 0.3
"""The first AG after the branch point is usually used, so introns have few in their last bases."""
EARLIER_AG = len(KINDS)
"""The place of such an AG's factor, after those of the kinds."""
_ODDS_IN_USE = ANNOTATED / (1 - ANNOTATED)


def odds_factors(base_rates: tuple[float, float]) -> np.ndarray:
    """How many times the odds rise for a donor or acceptor near a real one, and for an AG just before one."""
    priors = np.array([RATE_NEAR_A_REAL_SITE, RATE_NEAR_A_REAL_SITE, RATE_BEFORE_AN_ACCEPTOR])
    rates = np.clip([*base_rates, base_rates[ACCEPTOR]], 1e-9, priors)
    return priors / (1 - priors) * (1 - rates) / rates


@kernel
def _probability(odds: float) -> float:
    return odds / (1 + odds)


@kernel
def weakened(before: float, after: float, real: float) -> tuple[float, float]:
    """A real site works however weak it looks, so it is taken to be used nine times in ten, or more."""
    start, in_use = max(real, _probability(before)), max(before, _ODDS_IN_USE)
    return start, start * _probability(in_use * after / before) / _probability(in_use)


@kernel
def strengthened(
    before: float, after: float, real: float, nearby: float, factor: float
) -> tuple[float, float]:
    """`nearby` is the probability of a real site of this kind close by, which multiplies the odds."""
    rise = nearby * (_probability(factor * after) - _probability(factor * before))
    rise += (1 - nearby) * (_probability(after) - _probability(before))
    start = max(real, _probability(before))
    return start, start + rise * (1 - start) * (1 + before)
