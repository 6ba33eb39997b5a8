"""The gene pass's constants. Each model stores those that it was trained with."""

from typing import Any, TypedDict, cast

import numpy as np

from cladesite.modelfile.checks import indices, numbers
from cladesite.splice.structure.grammar import TYPES
from cladesite.splice.structure.sweep import RING


class PassSettings(TypedDict):
    coding_weight: float
    """Scales down the coding log-odds: bases are less independent than a Markov chain assumes."""
    gc_window: list[int]
    """How many bases on each side give the local GC content, and how many the genome's own counts for."""
    site_weight_curve: list[list[float]]
    """Log-likelihood ratios, and the weights that they get: an SVM overstates the strongest sites."""
    weakest_site: float
    """The log-likelihood ratio below which a candidate stays out of the pass, as most do."""
    weakest_untranslated_site: float
    """With no reading frame to support it, a site of less weight would never be likely."""
    exact_lengths: list[int]
    """By segment type, the length from which a geometric law takes over. The pass's cost grows with it."""
    sites_outside_genes: float
    """The share of real sites that no gene of the grammar explains."""
    least_likely_log_odds: float
    """Level 1 looks only at the candidates above this."""
    least_segment_probability: float


PASS_SETTINGS = PassSettings(
    coding_weight=0.62,
    gc_window=[700, 300],
    site_weight_curve=[[0, 6, 48], [-0.8, 6.4, 33]],
    weakest_site=0.5,
    weakest_untranslated_site=2.5,
    exact_lengths=[100, *[1000] * (TYPES - 3), 200, 200],
    sites_outside_genes=0.02,
    least_likely_log_odds=-5.8,
    least_segment_probability=0.004,
)


def checked_settings(stored: dict[str, Any]) -> PassSettings:
    for name, usual in PASS_SETTINGS.items():
        numbers(np.array(stored[name]), name, np.shape(cast(Any, usual)))
    indices(np.array(stored["exact_lengths"]), "exact_lengths", (TYPES,), RING, lowest=2)
    indices(np.array(stored["gc_window"]), "gc_window", (2,), 2**20, lowest=1)
    for name in ("sites_outside_genes", "least_segment_probability"):
        numbers(np.array(stored[name]), name, (), 1e-9, 1)
    return cast(PassSettings, stored)
