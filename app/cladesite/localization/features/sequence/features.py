"""One row of numbers for a protein: composition, termini, local peaks, motifs and sorting signals."""

from collections.abc import Sequence

import numpy as np

from cladesite.localization.features.sequence.motifs import COMMON, MOTIFS
from cladesite.localization.features.sequence.residues import (
    CHARGE,
    HYDROPATHY,
    INSERTION,
    PROPERTIES,
    UNKNOWN,
    Residues,
    Windows,
    bands,
    composition,
    groups,
    scale,
)
from cladesite.localization.features.sequence.signals import (
    membrane_segments,
    signal_peptide,
    transit_peptide,
)

_BATCH = 128
_KINDS = ("AG", "ST", "NQH", "DE", "KR", "ILVM", "FWY", "P", "C")
_KIND_OF = groups(*_KINDS)
_KIND_PAIRS = np.triu_indices(len(_KINDS))
_SECOND_RESIDUES = np.stack([scale(A=1), scale(G=1), scale(L=1), scale(S=1)], 1)
_LEADER_RESIDUES = np.stack([scale(R=1), scale(ST=1)], 1)
_DISORDER = scale(PESQKG=1, WFYILVC=-1)
_PEAKS = Windows(
    *((INSERTION, width) for width in (7, 12, 25)),  # membrane segments
    (HYDROPATHY, 17),
    *((scale(KR=1), width) for width in (6, 18)),  # nuclear signals
    (CHARGE, 30),
    (-CHARGE, 20),
    *((scale(**{letters: 1}), 20) for letters in ("ST", "QN", "P", "G", "RS")),  # low complexity
    (scale(C=1), 30),  # disulphides
    (scale(CH=1), 24),  # zinc fingers
    (scale(EKQLR=1, GP=-2), 28),  # coiled coils
    (_DISORDER, 36),
)
_SURROUNDINGS = Windows((INSERTION, 30), (_DISORDER, 30))
_USUAL_RESIDUES = np.stack(
    [
        scale(L=3, AIV=2, FGS=1.5, T=1, CMNPWY=0.5, DEHKQR=0.4),
        scale(L=2, ADEGIKSV=1.3, FNPRT=1, QY=0.7, CHMW=0.4),
        scale(ES=2, AGKLP=1.5, DQRT=1.1, INV=0.8, FHMY=0.45, CW=0.2),
        scale(EPS=2.5, GK=2, AQ=1.4, DLRT=1, NV=0.6, FHIMY=0.3, CW=0.1),
    ]
)[:, :UNKNOWN]
"""About twenty typical residues of each region, added so that a short one looks ordinary."""


def sequence_features(sequences: Sequence[str]) -> np.ndarray:
    """No sequence may be empty."""
    signals = transit_peptide, signal_peptide, membrane_segments
    parts = _whole, _regions, _pairs, _termini, _peaks, _motifs, *signals
    rows = []
    for start in range(0, len(sequences), _BATCH):
        proteins = Residues(sequences[start : start + _BATCH])
        blocks = [block.reshape(len(proteins), -1) for part in parts for block in part(proteins)]
        rows.append(np.concatenate(blocks, axis=1, dtype=np.float32))
    return np.concatenate(rows)


def _whole(proteins: Residues) -> list[np.ndarray]:
    shares = proteins.counts(proteins.codes, UNKNOWN + 1)[:, :UNKNOWN] / proteins.lengths[:, None]
    return [
        np.log(proteins.lengths),
        shares,
        shares @ PROPERTIES[:UNKNOWN],
        np.abs(shares @ CHARGE[:UNKNOWN]),
    ]


def _pairs(proteins: Residues) -> list[np.ndarray]:
    """How much commoner than chance two kinds of residue are at 1, 2, and a helical turn of 3 or 4 apart."""
    kinds, size = _KIND_OF.take(proteins.codes), len(_KINDS) + 1
    single = proteins.counts(kinds, size)[:, None, 1:]
    expected = single[..., None] * single[:, :, None] / proteins.lengths[:, None, None, None]
    counts = [proteins.counts(kinds[:-apart] * size + kinds[apart:], size**2) for apart in (1, 2, 3, 4)]
    observed = np.stack([*counts[:2], (counts[2] + counts[3]) / 2], 1).reshape(-1, 3, size, size)[..., 1:, 1:]
    excess = (observed - expected) / np.sqrt(expected + 2)
    return [(excess + excess.swapaxes(2, 3))[..., *_KIND_PAIRS]]


def _termini(proteins: Residues) -> list[np.ndarray]:
    head, tail = proteins.head, proteins.around(proteins.stops, -50, 0)
    stretches = head[:, 1:12], head[:, 1:30], head[:, 25:60], head[:, 60:], tail[:, -12:], tail
    # Transit peptides are rich in arginine or serine, and run on until the first acidic residues.
    acids = np.cumsum(CHARGE[head] < 0, 1)[:, :, None]
    return [
        *map(composition, stretches),
        bands(head[:, 1:61]),
        bands(tail[:, -30:]),
        PROPERTIES[head[:, 1:4]],
        PROPERTIES[tail[:, -4:]],
        _SECOND_RESIDUES[head[:, 1]],
        (acids < (1, 2, 4)).sum(1),
        ((acids < 2) * _LEADER_RESIDUES[head]).sum(1),
    ]


def _peaks(proteins: Residues) -> list[np.ndarray]:
    """The highest window of each scale near the start, in the middle and near the end."""
    head_stop = proteins.starts + np.minimum(proteins.lengths // 2, 40)
    tail_start = np.maximum(head_stop, proteins.stops - 30)
    bounds = np.stack([proteins.starts, head_stop, tail_start, proteins.stops], 1).ravel()
    peaks = np.maximum.reduceat(_PEAKS.means(proteins.codes), bounds, axis=1)
    return [peaks.T.reshape(len(proteins), 4, -1)[:, :3]]


def _regions(proteins: Residues) -> list[np.ndarray]:
    """The size and composition of what is in a membrane, folded, loose and disordered."""
    insertion, disorder = _SURROUNDINGS.means(proteins.codes)
    regions = (insertion <= -0.75) * (np.uint8(1) + (disorder > 0.05) + (disorder > 0.3))
    counts = proteins.counts(regions * (UNKNOWN + 1) + proteins.codes, len(_USUAL_RESIDUES) * (UNKNOWN + 1))
    counts = counts.reshape(len(proteins), -1, UNKNOWN + 1)[..., :UNKNOWN]
    sizes = counts.sum(2)
    shares = (counts + _USUAL_RESIDUES) / (sizes[..., None] + _USUAL_RESIDUES.sum(1, keepdims=True))
    return [shares, np.log1p(sizes), sizes / proteins.lengths[:, None]]


def _motifs(proteins: Residues) -> list[np.ndarray]:
    counts = MOTIFS.counts(proteins)
    return [np.log1p(counts), counts[:, : len(COMMON)] / proteins.lengths[:, None]]
