"""A splice model of format 1, in format 2."""

from dataclasses import replace

import numpy as np

from cladesite.modelfile.stored import StoredModel

_PASS_SETTINGS = {
    "coding_weight": 0.62,
    "gc_window": [700, 300],
    "site_weight_curve": [[0, 6, 48], [-0.8, 6.4, 33]],
    "weakest_site": 0.0,
    "weakest_untranslated_site": 2.5,
    "exact_lengths": [100, *[1000] * 9, 200, 200],
    "sites_outside_genes": 0.02,
    "least_likely_log_odds": -5.8,
    "least_segment_probability": 0.004,
}
_SIDE = [
    "near_sequence_end",
    *(f"coding_odds_{reach}_{strand}_strand" for reach in (30, 100, 300) for strand in ("own", "other")),
    *(
        f"{neighbour}_within_{band}"
        for band in (12, 60, 200, 700, 2500)
        for neighbour in (
            "same_kind",
            "other_kind",
            "other_strand",
            "same_kind_strength",
            "other_kind_strength",
        )
    ),
]
_SEGMENT = "length excess_length other_site at_start_codon at_stop_codon coding_odds coding_odds_per_base"
_FEATURES = [
    *("is_donor", "site_log_odds", "evidence", "posterior", "log_posterior", "log_no_site"),
    *("log_coding_intron", "log_leader_intron", "log_trailer_intron"),
    *("organism/site_rate", "organism/introns_per_gene", "organism/leader_introns", "organism/gc"),
    *(f"{side}_side/{name}" for side in ("intron", "exon") for name in _SIDE),
    *(f"{segment}/{name}" for segment in ("exon", "intron") for name in _SEGMENT.split()),
]
_RENAMED = {
    "donor/": "site_models/donor/",
    "acceptor/": "site_models/acceptor/",
    "nodes/branch/": "branch_point/",
    "nodes/genes/": "gene_structure/",
    "nodes/branch_weight": "nodes/signal_weights/branch_point",
    "nodes/context_line": "nodes/level1_line",
}


def upgraded(stored: StoredModel) -> StoredModel:
    arrays = {_renamed(name): array for name, array in stored.arrays.items()}
    structure = dict(stored.structure)
    structure["level0"] = {"site_models": structure.pop("svms")}
    nodes = len(structure["nodes"])
    arrays["nodes/signal_weights/svm_near"] = np.full(nodes, 1, np.float32)
    arrays["nodes/signal_weights/svm_far"] = np.full(nodes, 0.4, np.float32)
    if any(name.startswith(("level1/", "gene_structure/")) for name in arrays):
        structure["level0"] |= {"branch_point": {}, "gene_structure": dict(_PASS_SETTINGS)}
        arrays["branch_point/absent"] = np.full(nodes, 0.1)
        structure["level1"] = {"features": list(_FEATURES)}
        if not arrays["level1/output"].size:
            arrays["level1/hidden"] = np.empty((0, len(_FEATURES) + 1), np.float32)
    return replace(stored, structure=structure, arrays=arrays)


def _renamed(name: str) -> str:
    return next((new + name.removeprefix(old) for old, new in _RENAMED.items() if name.startswith(old)), name)
