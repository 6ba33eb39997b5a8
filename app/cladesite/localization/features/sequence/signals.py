"""Scores for transit peptides, signal peptides and membrane segments."""

import numpy as np

from cladesite.localization.features.sequence.residues import (
    AMINO_ACIDS,
    CHARGE,
    HYDROPATHY,
    INSERTION,
    PROPERTIES,
    Residues,
    Windows,
    bands,
    composition,
    scale,
)


def _sliding_mean(length: int, width: int, degrees: float = 0) -> np.ndarray:
    """The matrix that averages each window of a row, with each residue turned by `degrees` from the last."""
    offsets = np.arange(length)[:, None] - np.arange(length - width + 1)
    turns = np.exp(1j * np.radians(degrees) * offsets) if degrees else 1
    return ((offsets >= 0) & (offsets < width)) * turns / width


_TRANSIT_REACH, _HELIX_DEGREES = 45, 100
_HELICES = [
    (_sliding_mean(_TRANSIT_REACH, width, _HELIX_DEGREES), _sliding_mean(_TRANSIT_REACH, width))
    for width in (11, 18)
]

_CUTS = np.arange(14, 48)
_CORES = _sliding_mean(56, 9)
_JUST_BEFORE_CUT = scale(A=3, GS=2, C=1.5, T=1, P=0.5, Q=0.3)
_THREE_BEFORE_CUT = scale(A=2, V=1.8, STC=1.4, G=1, IL=0.6)
_JUST_AFTER_CUT = scale(P=-2)

_MEMBRANE = Windows((INSERTION, 19))
_MEMBRANE_LEVELS = (-0.6, -0.28, 0)
_MEMBRANE_RESIDUES = [AMINO_ACIDS.index(letter) for letter in "ACFGILSVWY"]
_PAST_SIGNAL, _NEAR_START = 35, 60


def transit_peptide(proteins: Residues) -> list[np.ndarray]:
    """A mitochondrial presequence is a helix with one hydrophobic face and one positive."""
    head = proteins.head[:, :_TRANSIT_REACH]
    hydropathy, charge = HYDROPATHY[head], 4 * CHARGE[head]
    features = []
    for moment, mean in _HELICES:
        two_faced = np.abs((hydropathy - charge) @ moment) + charge @ mean
        features += [np.abs(hydropathy @ moment).max(1), two_faced.max(1), two_faced[:, :6].max(1)]
    return features


def signal_peptide(proteins: Residues) -> list[np.ndarray]:
    """The best cleavage site by von Heijne's rule: small residues at -1 and -3, after a hydrophobic core."""
    head = proteins.head[:, : len(_CORES)]
    # Rounded, so that equal cores tie exactly however the sums were ordered.
    cores = (INSERTION[head] @ _CORES).round(5)
    site = _JUST_BEFORE_CUT[head[:, _CUTS - 1]] + _THREE_BEFORE_CUT[head[:, _CUTS - 3]]
    site += _JUST_AFTER_CUT[head[:, _CUTS]]
    core_before = np.maximum(cores[:, _CUTS - 14], cores[:, np.maximum(_CUTS - 16, 0)])
    core_at_site = np.minimum(np.maximum(cores[:, _CUTS - 4] + 0.6, 0), 1)
    scores = site + 4 * core_before - 3 * core_at_site - 0.08 * np.abs(_CUTS - 22)
    best = scores.argmax(1)
    mature = PROPERTIES[proteins.around(proteins.starts + _CUTS[best], 0, 30)].mean(1)
    return [scores.max(1), best, site[np.arange(len(head)), best], cores[:, :42].argmax(1), mature]


def membrane_segments(proteins: Residues) -> list[np.ndarray]:
    """How many there are, and the strongest past any signal peptide and near the start."""
    level = np.where(proteins.within, _MEMBRANE.means(proteins.codes)[0], -np.inf)
    features = []
    for threshold in _MEMBRANE_LEVELS:
        places = np.flatnonzero(level > threshold)
        entries = np.append(places[:1], places[1:][places[1:] - places[:-1] > 10])
        features += [np.log1p(proteins.tally(entries)), np.log1p(proteins.tally(places))]
    later = np.minimum(proteins.starts + _PAST_SIGNAL, proteins.stops - 1), proteins.stops
    early = proteins.starts, np.minimum(proteins.starts + _NEAR_START, proteins.stops)
    for starts, stops in (later, early):
        centres = np.array(
            [start + level[start:stop].argmax() for start, stop in zip(starts, stops, strict=True)]
        )
        certainty = np.minimum(np.maximum(2 * level[centres, None] + 1.4, 0), 1)
        features += [certainty, *(certainty * block for block in _segment(proteins, centres))]
    return features


def _segment(proteins: Residues, centres: np.ndarray) -> list[np.ndarray]:
    """A segment's place in its protein, its flanks and its residues."""
    codes = proteins.around(centres, -25, 25)
    before, after = centres - proteins.starts, proteins.stops - centres
    place = np.stack([np.log1p(before) - 4, np.log1p(after) - 4, before / proteins.lengths - 0.5], 1)
    return [place, bands(codes), composition(codes[:, 15:35])[:, _MEMBRANE_RESIDUES]]
