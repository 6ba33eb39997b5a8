"""Scores for transit peptides, signal peptides and membrane segments."""

import numpy as np

from cladesite.localization.features.sequence import residues
from cladesite.localization.features.sequence.residues import CHARGE, INSERTION, Features, Residues, scale


def _sliding_mean(length: int, width: int, degrees: float = 0) -> np.ndarray:
    """The matrix that averages each window of a row, with each residue turned by `degrees` from the last."""
    offsets = np.arange(length)[:, None] - np.arange(length - width + 1)
    turns = np.exp(1j * np.radians(degrees) * offsets) if degrees else 1
    return ((offsets >= 0) & (offsets < width)) * turns / width


_TRANSIT_REACH, _HELIX_DEGREES = 45, 100
_HELICES = {
    width: (_sliding_mean(_TRANSIT_REACH, width, _HELIX_DEGREES), _sliding_mean(_TRANSIT_REACH, width))
    for width in (11, 18)
}

_CUTS = np.arange(14, 48)
_CORES = _sliding_mean(56, 9)
_JUST_BEFORE_CUT = scale(A=3, GS=2, C=1.5, T=1, P=0.5, Q=0.3)
_THREE_BEFORE_CUT = scale(A=2, V=1.8, STC=1.4, G=1, IL=0.6)
_JUST_AFTER_CUT = scale(P=-2)

_MEMBRANE = residues.Windows((INSERTION, 19))
_MEMBRANE_LEVELS = (-0.6, -0.28, 0)
_MEMBRANE_LETTERS = "ACFGILSVWY"
_MEMBRANE_RESIDUES = [residues.AMINO_ACIDS.index(letter) for letter in _MEMBRANE_LETTERS]
_PAST_SIGNAL, _NEAR_START = 35, 60


def transit_peptide(proteins: Residues) -> Features:
    """A mitochondrial presequence is a helix with one hydrophobic face and one positive."""
    head = proteins.head[:, :_TRANSIT_REACH]
    hydropathy, charge = residues.HYDROPATHY[head], 4 * CHARGE[head]
    features = {}
    for width, (moment, mean) in _HELICES.items():
        amphipathic = np.abs((hydropathy - charge) @ moment) + charge @ mean
        features[f"helix of {width}: hydrophobic moment"] = np.abs(hydropathy @ moment).max(1)
        features[f"helix of {width}: amphipathic score"] = amphipathic.max(1)
        features[f"helix of {width}: amphipathic score at the start"] = amphipathic[:, :6].max(1)
    return features


def signal_peptide(proteins: Residues) -> Features:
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
    mature = residues.PROPERTIES[proteins.around(proteins.starts + _CUTS[best], 0, 30)].mean(1)
    return {
        "signal peptide: score": scores.max(1),
        "signal peptide: cleavage site": best,
        "signal peptide: site score": site[np.arange(len(head)), best],
        "signal peptide: core position": cores[:, :42].argmax(1),
        f"after the cleavage site: {residues.EACH_PROPERTY}": mature,
    }


def membrane_segments(proteins: Residues) -> Features:
    """How many there are, and the strongest past any signal peptide and near the start."""
    level = np.where(proteins.within, _MEMBRANE.means(proteins.codes)[0], -np.inf)
    features = {}
    for threshold in _MEMBRANE_LEVELS:
        places = np.flatnonzero(level > threshold)
        entries = np.append(places[:1], places[1:][places[1:] - places[:-1] > 10])
        features[f"membrane above {threshold}: log segments"] = np.log1p(proteins.tally(entries))
        features[f"membrane above {threshold}: log residues"] = np.log1p(proteins.tally(places))
    later = np.minimum(proteins.starts + _PAST_SIGNAL, proteins.stops - 1), proteins.stops
    early = proteins.starts, np.minimum(proteins.starts + _NEAR_START, proteins.stops)
    for which, ends in (("later segment", later), ("early segment", early)):
        centres = np.array([start + level[start:stop].argmax() for start, stop in zip(*ends, strict=True)])
        certainty = np.minimum(np.maximum(2 * level[centres, None] + 1.4, 0), 1)
        features[f"{which}: certainty"] = certainty
        for name, block in _segment(which, proteins, centres).items():
            features[name] = certainty * block.reshape(len(centres), -1)
    return features


def in_membrane(sequence: str) -> np.ndarray:
    """For each residue, whether it is in a stretch of 19 that could cross a membrane."""
    protein = Residues([sequence])
    centres = _MEMBRANE.means(protein.codes)[0] > _MEMBRANE_LEVELS[0]
    return (np.convolve(centres & protein.within, np.ones(19), "same") > 0)[protein.within]


def _segment(which: str, proteins: Residues, centres: np.ndarray) -> Features:
    """A segment's place in its protein, its flanks and its residues."""
    codes = proteins.around(centres, -25, 25)
    before, after = centres - proteins.starts, proteins.stops - centres
    place = np.stack([np.log1p(before) - 4, np.log1p(after) - 4, before / proteins.lengths - 0.5], 1)
    shares = residues.composition(codes[:, 15:35])[:, _MEMBRANE_RESIDUES]
    return {
        f"{which}: {{log residues before|log residues after|relative position}}": place,
        **residues.bands(f"{which},", codes),
        f"{which}: share of {{{'|'.join(_MEMBRANE_LETTERS)}}}": shares,
    }
