"""What each sign of RNA-seq and protein evidence adds to a log-odds.

They belong to the kind of evidence, not to an organism. `python -m benchmarks.evidence_weights` fits them.
"""

from collections.abc import Mapping

import numpy as np

JUNCTION = {
    "any": -2.32,
    "log_reads": 0.27,
    "log_share": 0.64,
    "alone": 1.06,
    "weaker_site": 0.31,
    "stronger_site": 0.3,
    "at_ac": -1.85,
    "other_motif": -5.92,
}
JUNCTION_IN_CONTEXT = {
    "any": -2.68,
    "log_reads": 0.14,
    "log_share": 0.75,
    "alone": 0.55,
    "weaker_site": 0.04,
    "stronger_site": 0.07,
    "at_ac": -0.89,
    "other_motif": -4.61,
    "weaker_fit": 0.26,
    "stronger_fit": 0.25,
}
RNA_SEQ = {
    "intron_seen": -0.36,
    "intron_log_reads": 0.49,
    "intron_log_share": 1.12,
    "intron_log_odds": -0.71,
    "intron_unseen_beside_junctions": -0.36,
    "intron_unseen_beside_many_reads": -1.07,
    "intron_unseen_across_junctions": -2.65,
    "exon_across_junctions": 0.51,
    "exon_across_stronger_junctions": 0.89,
    "exon_holds_stronger_junction": 0.36,
    "exon_overruns_stronger_site": -1.86,
    "start_inside_junction": -1.06,
    "stop_inside_junction": -2.29,
}
PROTEINS = {
    "intron_aligned": 0.26,
    "intron_aligned_again": 0.32,
    "intron_across_exons": -0.82,
    "intron_across_introns": -1.97,
    "exon_in_frame": 0.69,
    "exon_unaligned": -0.14,
    "exon_across_introns": 0.2,
    "start_aligned": 0.04,
    "start_beside_aligned_start": -0.5,
    "intron_across_start": 1.05,
    "stop_aligned": 2.32,
    "start_inside_alignment": -2.46,
    "stop_inside_alignment": 1.27,
}


def weighed(weights: Mapping[str, float], features: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.sum([weight * features[name] for name, weight in weights.items()], axis=0)
