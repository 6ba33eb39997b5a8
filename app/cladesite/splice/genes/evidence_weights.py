"""What each sign of RNA-seq and protein evidence adds to a log-odds.

They belong to the kind of evidence, not to an organism. `python -m benchmarks.evidence_weights` fits them.
"""

from collections.abc import Mapping

import numpy as np

JUNCTION = {
    "any": -2.3,
    "log_reads": 0.27,
    "log_share": 0.65,
    "alone": 1.0,
    "weaker_site": 0.31,
    "stronger_site": 0.32,
    "at_ac": -1.8,
    "other_motif": -5.87,
}
JUNCTION_IN_CONTEXT = {
    "any": -2.63,
    "log_reads": 0.14,
    "log_share": 0.75,
    "alone": 0.54,
    "weaker_site": 0.04,
    "stronger_site": 0.09,
    "at_ac": -0.96,
    "other_motif": -4.72,
    "weaker_fit": 0.26,
    "stronger_fit": 0.23,
}
RNA_SEQ = {
    "intron_seen": -0.12,
    "intron_log_reads": 0.19,
    "intron_log_share": 0.84,
    "intron_log_odds": -0.52,
    "intron_unseen_beside_junctions": -0.13,
    "intron_unseen_beside_many_reads": -0.47,
    "intron_unseen_across_junctions": -1.37,
    "exon_across_junctions": 0.24,
    "exon_across_stronger_junctions": 0.47,
    "start_inside_junction": -0.61,
    "stop_inside_junction": -1.21,
}
PROTEINS = {
    "intron_aligned": 0.31,
    "intron_aligned_again": 0.01,
    "intron_across_exons": -0.53,
    "intron_across_introns": -1.79,
    "exon_in_frame": 0.65,
    "exon_unaligned": -0.02,
    "exon_across_introns": 0.32,
    "start_aligned": 0.24,
    "stop_aligned": 1.29,
    "start_inside_alignment": -1.94,
    "stop_inside_alignment": 0.29,
}


def weighed(weights: Mapping[str, float], features: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.sum([weight * features[name] for name, weight in weights.items()], axis=0)
