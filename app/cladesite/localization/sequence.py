"""What a protein's sequence says about where it goes: composition, termini, signals and membrane segments."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cladesite.localization.residues import CHARGE, HYDROPATHY, INSERTION, UNKNOWN, Residues, scale

_BATCH = 256
_GROUPS = ("AG", "ST", "NQH", "DE", "KR", "ILVM", "FWY", "P", "C")
_GROUP_OF = scale(**{letters: place + 1 for place, letters in enumerate(_GROUPS)}).astype(int)
_PROPERTIES = np.stack([HYDROPATHY / 3, CHARGE, scale(AGS=1), scale(P=1), scale(FWY=1)], 1)
_WINDOWS = (
    (INSERTION, 7), (INSERTION, 12), (INSERTION, 25), (HYDROPATHY, 17), (scale(KR=1), 6), (scale(KR=1), 18),
    (CHARGE, 30), (-CHARGE, 20), (scale(ST=1), 20), (scale(QN=1), 20), (scale(P=1), 20), (scale(G=1), 20),
    (scale(C=1), 30), (scale(CH=1), 24), (scale(EKQLR=1, GP=-2), 28), (scale(RS=1), 20),
    (scale(PESQKG=1, WFYILVC=-1), 36),
)  # fmt: skip
"""Scales and widths whose peaks mark membrane segments, nuclear signals, coiled coils and disorder."""
_MOTIFS = {
    "ER retention": rb"[KRHQSA][DENQ]EL-",
    "KDEL": rb"[KH]DEL-",
    "di-lysine retrieval": rb"K(?:K..|.K..)-",
    "peroxisomal signal 1": rb"[SAC][KRH][LM]-",
    "weak peroxisomal signal 1": rb"[SACPTKN][KRHNSQ][LMIF]-",
    "peroxisomal signal 2": rb"-\w{1,35}?R[LIVQ]..[LIVQHA]..[HQ][LA]",
    "prenylation": rb"C[AVILMSTC][AVILMSTC]\w-",
    "double prenylation": rb"C(?:C\w{0,3}|.C)-",
    "myristoylation": rb"-MG[^EDRKHPFYW]..[STAGCN][^P]",
    "di-arginine retrieval": rb"-M\w{0,3}R.?R",
    "nuclear signal": rb"K[KR].[KR]",
    "bipartite nuclear signal": rb"KR\w{9,12}K(?:[KR].?[KR]|.[KR][KR])",
    "glycosylation": rb"N[^P][ST]",
    "tyrosine sorting": rb"Y..[LIFMV]\w{0,8}-",
    "di-leucine sorting": rb"[DE]...L[LI]",
    "zinc finger": rb"C..C\w{12}H...H",
    "cysteine pair": rb"C..C",
    "P-loop": rb"G....GK[ST]",
    "kinase": rb"H[RC]D[LIV][KA]",
    "proline-directed phosphorylation": rb"[ST]P",
    "sumoylation": rb"[IVL]K.E",
    "carrier": rb"P.[DE]..[KR].[RK]",
    "cytochrome P450": rb"F..G.[RH].C.G",
    "leucine-rich repeat": rb"L..L.L..N.[LI]",
}
_MOTIF_PATTERNS = [re.compile(pattern) for pattern in _MOTIFS.values()]
_MEMBRANE_WIDTH, _MEMBRANE_LEVEL = 19, -0.28
_SIGNAL_REACH = 48


def sequence_features(sequences: Sequence[str]) -> np.ndarray:
    """A row for each protein. None may be empty."""
    batches = (Residues(sequences[start : start + _BATCH]) for start in range(0, len(sequences), _BATCH))
    return np.vstack(
        [np.column_stack([c for part in _PARTS for c in part(batch)]).astype(np.float32) for batch in batches]
    )


def _composition(proteins: Residues) -> list[np.ndarray]:
    lengths = proteins.lengths[:, None]
    shares = proteins.counts(proteins.owners, proteins.codes, UNKNOWN + 1)[:, :UNKNOWN] / lengths
    return [np.log(lengths), shares, shares @ _PROPERTIES[:UNKNOWN], np.abs(shares @ CHARGE[:UNKNOWN])]


def _pairs(proteins: Residues) -> list[np.ndarray]:
    """How much commoner than chance two kinds of residue are as neighbours, and a helical turn apart."""
    groups, size = _GROUP_OF[proteins.codes], len(_GROUPS) + 1
    single = proteins.counts(proteins.owners, groups, size)[:, 1:]
    expected = single[:, :, None] * single[:, None] / proteins.lengths[:, None, None]

    def observed(distance: int) -> np.ndarray:
        pairs = groups[:-distance] * size + groups[distance:]
        return proteins.counts(proteins.owners[:-distance], pairs, size**2).reshape(-1, size, size)[:, 1:, 1:]

    excess = [observed(1) - expected, observed(2) - expected, (observed(3) + observed(4)) / 2 - expected]
    rows, columns = np.triu_indices(size - 1)
    scores = [each / np.sqrt(expected + 2) for each in excess]
    return [(score + score.transpose(0, 2, 1))[:, rows, columns] for score in scores]


def _termini(proteins: Residues) -> list[np.ndarray]:
    head, tail = proteins.around(proteins.starts, 0, 100), proteins.around(proteins.stops, -50, 0)
    stretches = head[:, 1:12], head[:, 1:30], head[:, 25:60], head[:, 60:], tail[:, -12:], tail
    bands = _PROPERTIES[head[:, 1:61]].reshape(len(head), 12, 5, -1).mean(2)[:, :, :2]
    tail_bands = _PROPERTIES[tail[:, -30:]].reshape(len(head), 6, 5, -1).mean(2)[:, :, :2]
    ends = _PROPERTIES[np.c_[head[:, 1:4], tail[:, -4:]]]
    acidic = np.cumsum(CHARGE[head] < 0, 1)
    before_acid = [(acidic < count).sum(1) for count in (1, 2, 4)]
    arginines = ((acidic < 2) * scale(R=1)[head]).sum(1), ((acidic < 2) * scale(ST=1)[head]).sum(1)
    second = proteins.composition(head[:, 1:2])[:, [0, 5, 9, 15]]
    flat = [each.reshape(len(head), -1) for each in (bands, tail_bands, ends)]
    return [*map(proteins.composition, stretches), *flat, *before_acid, *arginines, second]


def _transit_peptide(proteins: Residues) -> list[np.ndarray]:
    """A mitochondrial presequence is a helix with a hydrophobic face and a positive one."""
    head = proteins.around(proteins.starts, 0, 45)
    features = []
    for width in (11, 18):
        turn = np.exp(1j * np.radians(100) * np.arange(width))
        oily = sliding_window_view(HYDROPATHY[head], width, 1) @ turn / width
        charges = sliding_window_view(CHARGE[head], width, 1)
        positive = np.abs(oily - 4 * charges @ turn / width) + 4 * charges.mean(2)
        features += [np.abs(oily).max(1), positive.max(1), positive[:, :6].max(1)]
    return features


def _signal_peptide(proteins: Residues) -> list[np.ndarray]:
    """The best cleavage site by von Heijne's rule: small residues at -1 and -3, after a hydrophobic core."""
    head = proteins.around(proteins.starts, 0, _SIGNAL_REACH + 2)
    cuts = np.arange(14, _SIGNAL_REACH)
    core = sliding_window_view(INSERTION[head], 9, 1).mean(2)
    small = scale(A=3, G=2, S=2, C=1.5, T=1, P=0.5, Q=0.3)[head[:, cuts - 1]]
    small += scale(A=2, V=1.8, STC=1.4, G=1, IL=0.6)[head[:, cuts - 3]] - scale(P=2)[head[:, cuts]]
    polar_after = -np.minimum(core[:, np.minimum(cuts - 4, core.shape[1] - 1)] + 0.6, 1).clip(0)
    scores = small + 4 * np.maximum(core[:, cuts - 14], core[:, np.maximum(cuts - 16, 0)]) + 3 * polar_after
    scores -= 0.08 * np.abs(cuts - 22)
    best = scores.argmax(1)
    cut = proteins.starts + cuts[best]
    mature = proteins.around(cut, 0, 30)
    rows = np.arange(len(head))
    return [scores.max(1), cuts[best], small[rows, best], core.argmax(1), _PROPERTIES[mature].mean(1)]


def _peaks(proteins: Residues) -> list[np.ndarray]:
    """The highest window of each scale near the start, in the middle and near the end."""
    head_stop = proteins.starts + np.minimum(proteins.lengths // 2, 40)
    tail_start = np.maximum(head_stop, proteins.stops - 30)
    bounds = np.c_[proteins.starts, head_stop, tail_start, proteins.stops].ravel()
    return [
        np.maximum.reduceat(proteins.window_means(*window), bounds).reshape(-1, 4)[:, :3]
        for window in _WINDOWS
    ]


def _membrane_segments(proteins: Residues) -> list[np.ndarray]:
    level = proteins.window_means(INSERTION, _MEMBRANE_WIDTH)
    features = []
    for threshold in (-0.6, _MEMBRANE_LEVEL, 0):
        inside = level > threshold
        inside[:_MEMBRANE_WIDTH] = inside[-_MEMBRANE_WIDTH:] = False
        places = np.flatnonzero(inside)
        entries = places[np.diff(places, prepend=-_MEMBRANE_WIDTH) > 10]
        features += [
            np.log1p(np.bincount(proteins.owners[each], minlength=len(proteins)))
            for each in (entries, places)
        ]
    # The strongest segment past any signal peptide, and the strongest near the start, with their flanks.
    for first, stop in ((35, None), (0, 60)):
        spans = zip(proteins.starts + np.minimum(first, proteins.lengths - 1), proteins.stops, strict=True)
        centres = np.array([start + level[start:end][:stop].argmax() for start, end in spans])
        features += _segment(proteins, centres, (level[centres] + 0.7).clip(0, 0.5)[:, None] * 2)
    return features


def _segment(proteins: Residues, centres: np.ndarray, certainty: np.ndarray) -> list[np.ndarray]:
    """A segment's place, residues and flanks, which fade as it becomes unlikely to span a membrane."""
    codes = proteins.around(centres, -25, 25)
    before, after = centres - proteins.starts, proteins.stops - centres
    place = np.c_[np.log1p(before) - 4, np.log1p(after) - 4, before / proteins.lengths - 0.5]
    flanks = _PROPERTIES[codes].reshape(len(codes), 10, 5, -1).mean(2)[:, :, :2].reshape(len(codes), -1)
    core = proteins.composition(codes[:, 15:35])[:, [0, 1, 4, 5, 7, 9, 15, 17, 18, 19]]
    return [certainty, certainty * place, certainty * flanks, certainty * core]


def _motifs(proteins: Residues) -> list[np.ndarray]:
    places = (
        [match.start() + 1 for match in pattern.finditer(proteins.letters)] for pattern in _MOTIF_PATTERNS
    )
    counts = np.column_stack(
        [np.bincount(proteins.owners[found], minlength=len(proteins)) for found in places]
    )
    return [np.log1p(counts), counts[:, [10, 12, 16, 19]] / proteins.lengths[:, None]]


_PARTS = (
    _composition,
    _pairs,
    _termini,
    _transit_peptide,
    _signal_peptide,
    _peaks,
    _membrane_segments,
    _motifs,
)
