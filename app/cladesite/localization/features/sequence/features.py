"""One row of numbers for a protein: composition, termini, local peaks, motifs and sorting signals."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from cladesite.localization.features.sequence import residues, signals
from cladesite.localization.features.sequence.motifs import COMMON, MOTIFS, NAMED
from cladesite.localization.features.sequence.residues import (
    CHARGE,
    EACH_ACID,
    EACH_PROPERTY,
    INSERTION,
    PROPERTIES,
    UNKNOWN,
    Features,
    Residues,
    Windows,
    scale,
)

_BATCH = 128
_KINDS = ("AG", "ST", "NQH", "DE", "KR", "ILVM", "FWY", "P", "C")
_KIND_OF = residues.groups(*_KINDS)
_KIND_PAIRS = np.triu_indices(len(_KINDS))
_EACH_PAIR = "|".join(f"{_KINDS[a]} and {_KINDS[b]}" for a, b in zip(*_KIND_PAIRS, strict=True))
_SECOND_RESIDUES = np.stack([scale(A=1), scale(G=1), scale(L=1), scale(S=1)], 1)
_LEADER_RESIDUES = np.stack([scale(R=1), scale(ST=1)], 1)
_DISORDER = scale(PESQKG=1, WFYILVC=-1)
_PEAK_WINDOWS = {
    **{f"insertion {width}": (INSERTION, width) for width in (7, 12, 25)},  # membrane segments
    "hydropathy 17": (residues.HYDROPATHY, 17),
    **{f"KR {width}": (scale(KR=1), width) for width in (6, 18)},  # nuclear signals
    "positive 30": (CHARGE, 30),
    "negative 20": (-CHARGE, 20),
    **{f"{each} 20": (scale(**{each: 1}), 20) for each in ("ST", "QN", "P", "G", "RS")},  # low complexity
    "C 30": (scale(C=1), 30),  # disulphides
    "CH 24": (scale(CH=1), 24),  # zinc fingers
    "coiled coil 28": (scale(EKQLR=1, GP=-2), 28),
    "disorder 36": (_DISORDER, 36),
}
_PEAKS = Windows(*_PEAK_WINDOWS.values())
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
    rows = []
    for start in range(0, len(sequences), _BATCH):
        proteins = Residues(sequences[start : start + _BATCH])
        blocks = [block.reshape(len(proteins), -1) for block in _blocks(proteins).values()]
        rows.append(np.concatenate(blocks, axis=1, dtype=np.float32))
    return np.concatenate(rows)


@cache
def sequence_feature_names() -> list[str]:
    patterns = ([part.split("|") for part in re.split("[{}]", name)] for name in _blocks(Residues(["M"])))
    return ["".join(parts) for pattern in patterns for parts in product(*pattern)]


def _blocks(proteins: Residues) -> Features:
    sorting = signals.transit_peptide, signals.signal_peptide, signals.membrane_segments
    parts = _whole, _regions, _pairs, _termini, _peaks, _motifs, *sorting
    return {name: block for part in parts for name, block in part(proteins).items()}


def _whole(proteins: Residues) -> Features:
    shares = proteins.counts(proteins.codes, UNKNOWN + 1)[:, :UNKNOWN] / proteins.lengths[:, None]
    return {
        "log length": np.log(proteins.lengths),
        f"share of {EACH_ACID}": shares,
        f"mean {EACH_PROPERTY}": shares @ PROPERTIES[:UNKNOWN],
        "absolute charge": np.abs(shares @ CHARGE[:UNKNOWN]),
    }


def _pairs(proteins: Residues) -> Features:
    """How much commoner than chance two kinds of residue are at 1, 2, and a helical turn of 3 or 4 apart."""
    kinds, size = _KIND_OF.take(proteins.codes), len(_KINDS) + 1
    single = proteins.counts(kinds, size)[:, None, 1:]
    expected = single[..., None] * single[:, :, None] / proteins.lengths[:, None, None, None]
    counts = [proteins.counts(kinds[:-apart] * size + kinds[apart:], size**2) for apart in (1, 2, 3, 4)]
    observed = np.stack([*counts[:2], (counts[2] + counts[3]) / 2], 1).reshape(-1, 3, size, size)[..., 1:, 1:]
    excess = (observed - expected) / np.sqrt(expected + 2)
    return {
        f"pairs {{1|2|3 or 4}} apart: {{{_EACH_PAIR}}}": (excess + excess.swapaxes(2, 3))[..., *_KIND_PAIRS]
    }


def _termini(proteins: Residues) -> Features:
    head, tail = proteins.head, proteins.around(proteins.stops, -50, 0)
    stretches = {f"residues {a}-{b}": head[:, a - 1 : b] for a, b in ((2, 12), (2, 30), (26, 60), (61, 100))}
    stretches |= {"last 12": tail[:, -12:], "last 50": tail}
    # Transit peptides are rich in arginine or serine, and run on until the first acidic residues.
    acids = np.cumsum(CHARGE[head] < 0, 1)[:, :, None]
    return {
        **{f"{name}: share of {EACH_ACID}": residues.composition(codes) for name, codes in stretches.items()},
        **residues.bands("N-terminal", head[:, 1:61]),
        **residues.bands("C-terminal", tail[:, -30:]),
        f"residue {{2|3|4|-4|-3|-2|-1}}: {EACH_PROPERTY}": PROPERTIES[
            np.hstack([head[:, 1:4], tail[:, -4:]])
        ],
        "residue 2 is {A|G|L|S}": _SECOND_RESIDUES[head[:, 1]],
        "residues before acid {1|2|4}": (acids < (1, 2, 4)).sum(1),
        "{R|ST} before acid 2": ((acids < 2) * _LEADER_RESIDUES[head]).sum(1),
    }


def _peaks(proteins: Residues) -> Features:
    """The highest window of each scale near the start, in the middle and near the end."""
    head_stop = proteins.starts + np.minimum(proteins.lengths // 2, 40)
    tail_start = np.maximum(head_stop, proteins.stops - 30)
    bounds = np.stack([proteins.starts, head_stop, tail_start, proteins.stops], 1).ravel()
    peaks = np.maximum.reduceat(_PEAKS.means(proteins.codes), bounds, axis=1)
    name = f"{{start|middle|end}} peak: {{{'|'.join(_PEAK_WINDOWS)}}}"
    return {name: peaks.T.reshape(len(proteins), 4, -1)[:, :3]}


def _regions(proteins: Residues) -> Features:
    """The size and composition of what is in a membrane, folded, loose and disordered."""
    insertion, disorder = _SURROUNDINGS.means(proteins.codes)
    regions = (insertion <= -0.75) * (np.uint8(1) + (disorder > 0.05) + (disorder > 0.3))
    counts = proteins.counts(regions * (UNKNOWN + 1) + proteins.codes, len(_USUAL_RESIDUES) * (UNKNOWN + 1))
    counts = counts.reshape(len(proteins), -1, UNKNOWN + 1)[..., :UNKNOWN]
    sizes = counts.sum(2)
    shares = (counts + _USUAL_RESIDUES) / (sizes[..., None] + _USUAL_RESIDUES.sum(1, keepdims=True))
    blocks = {f"share of {EACH_ACID}": shares, "log size": np.log1p(sizes)}
    blocks["share of the protein"] = sizes / proteins.lengths[:, None]
    return {f"{{membrane|folded|loose|disordered}} regions: {name}": block for name, block in blocks.items()}


def _motifs(proteins: Residues) -> Features:
    counts = MOTIFS.counts(proteins)
    return {
        f"motif count: {{{'|'.join(NAMED)}}}": np.log1p(counts),
        f"motif density: {{{'|'.join(COMMON)}}}": counts[:, : len(COMMON)] / proteins.lengths[:, None],
    }
