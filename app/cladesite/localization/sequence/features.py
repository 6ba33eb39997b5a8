"""One row of numbers for a protein: composition, termini, local peaks, motifs and sorting signals."""

import re
from collections.abc import Sequence

import numpy as np

from cladesite.localization.sequence.residues import (
    CHARGE,
    HYDROPATHY,
    INSERTION,
    PROPERTIES,
    UNKNOWN,
    Residues,
    Windows,
    bands,
    composition,
    scale,
)
from cladesite.localization.sequence.signals import membrane_segments, signal_peptide, transit_peptide

_BATCH = 128
_KINDS = ("AG", "ST", "NQH", "DE", "KR", "ILVM", "FWY", "P", "C")
_KIND_OF = scale(**{letters: place for place, letters in enumerate(_KINDS, 1)}).astype(np.uint8)
_KIND_PAIRS = np.triu_indices(len(_KINDS))
_SECOND_RESIDUES = np.stack([scale(A=1), scale(G=1), scale(L=1), scale(S=1)], 1)
_LEADER_RESIDUES = np.stack([scale(R=1), scale(ST=1)], 1)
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
    (scale(PESQKG=1, WFYILVC=-1), 36),  # disorder
)
_RARE_MOTIFS = (
    rb"[KRHQSA][DENQ]EL-",  # ER retention; a dash is an end of the protein
    rb"[KH]DEL-",
    rb"K\w?K\w\w-",  # retrieval to the ER
    rb"-M\w{0,3}R.?R",
    rb"[SAC][KRH][LM]-",  # peroxisomal signal 1
    rb"[SACPTKN][KRHNSQ][LMIF]-",
    rb"-\w{1,35}?R[LIVQ]..[LIVQHA]..[HQ][LA]",  # peroxisomal signal 2
    rb"C[AVILMSTC][AVILMSTC]\w-",  # prenylation
    rb"C(?:C\w{0,3}|.C)-",
    rb"-MG[^EDRKHPFYW]..[STAGCN][^P]",  # myristoylation
    rb"KR\w{9,12}K(?:[KR].?[KR]|.[KR][KR])",  # bipartite nuclear signal
    rb"Y..[LIFMV]\w{0,8}-",  # sorting to endosomes and lysosomes
    rb"[DE]...L[LI]",
    rb"C..C\w{12}H...H",  # zinc finger
    rb"G....GK[ST]",  # P-loop
    rb"H[RC]D[LIV][KA]",  # protein kinase
    rb"[IVL]K.E",  # sumoylation
    rb"P.[DE]..[KR].[RK]",  # mitochondrial carrier
    rb"F..G.[RH].C.G",  # cytochrome P450
    rb"L..L.L..N.[LI]",  # leucine-rich repeat
)
_COMMON_MOTIFS = (rb"K[KR].[KR]", rb"N[^P][ST]", rb"C..C", rb"[ST]P")
"""A nuclear signal, glycosylation, metal binding and phosphorylation: their density counts too."""
_MOTIFS = [re.compile(pattern) for pattern in (*_COMMON_MOTIFS, *_RARE_MOTIFS)]


def sequence_features(sequences: Sequence[str]) -> np.ndarray:
    """No sequence may be empty."""
    parts = _whole, _pairs, _termini, _peaks, _motifs, transit_peptide, signal_peptide, membrane_segments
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
    kinds, size = _KIND_OF[proteins.codes], len(_KINDS) + 1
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


def _motifs(proteins: Residues) -> list[np.ndarray]:
    counts = np.zeros((len(proteins), len(_MOTIFS)))
    for column, motif in enumerate(_MOTIFS):
        if places := [match.start() for match in motif.finditer(proteins.letters)]:
            counts[:, column] = proteins.tally(places)
    return [np.log1p(counts), counts[:, : len(_COMMON_MOTIFS)] / proteins.lengths[:, None]]
