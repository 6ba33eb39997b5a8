"""Proteins as one array of small integers, and the properties of amino acids."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cladesite.compiled import kernel

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
UNKNOWN = len(AMINO_ACIDS)
GAP = 40
"""Unknown residues around each protein, so that no window reaches the next."""
_ALIKE = {"B": "D", "Z": "E", "J": "L", "U": "C", "O": "K"}
_CODES = bytes(AMINO_ACIDS.find(_ALIKE.get(chr(byte), chr(byte))) % (UNKNOWN + 1) for byte in range(256))


def scale(**values: float) -> np.ndarray:
    """A value for each code: `scale(KR=1, DE=-1)` is charge."""
    table = np.zeros(UNKNOWN + 1, np.float32)
    for letters, value in values.items():
        table[[AMINO_ACIDS.index(letter) for letter in letters]] = value
    return table


def groups(*members: str) -> np.ndarray:
    """Each code's group, counted from 1; 0 for an unknown residue."""
    return scale(**{letters: place for place, letters in enumerate(members, 1)}).astype(np.uint8)


HYDROPATHY = scale(
    I=4.5, V=4.2, L=3.8, F=2.8, C=2.5, M=1.9, A=1.8, G=-0.4, T=-0.7, S=-0.8, W=-0.9, Y=-1.3, P=-1.6, H=-3.2,
    DENQ=-3.5, K=-3.9, R=-4.5,
)  # fmt: skip
"""Kyte and Doolittle's."""
INSERTION = scale(
    I=0.6, L=0.55, F=0.32, V=0.31, C=0.13, M=0.1, A=-0.11, W=-0.3, T=-0.52, Y=-0.68, G=-0.74, S=-0.84,
    N=-2.05, H=-2.06, P=-2.23, Q=-2.36, R=-2.58, E=-2.68, K=-2.71, D=-3.49,
)  # fmt: skip
"""The free energy gained by putting a residue in the membrane, after Hessa and others."""
INSERTION[UNKNOWN] = -1.5
BACKGROUND = scale(
    L=95, S=82, A=71, E=68, G=65, V=62, K=61, T=54, P=54, R=53, D=52, I=50, Q=44, N=43, F=39, Y=29, H=24,
    M=23, C=19, W=12,
)[:UNKNOWN] / 1000  # fmt: skip
"""Roughly the share of each amino acid in eukaryotes' proteins."""
CHARGE = scale(KR=1, DE=-1)
PROPERTIES = np.stack([HYDROPATHY / 3, CHARGE, scale(AGS=1), scale(P=1), scale(FWY=1)], 1)
Features = dict[str, np.ndarray]
"""Blocks of columns by name. In a name, `{a|b}` stands for a further axis of the block."""
EACH_ACID = "{" + "|".join(AMINO_ACIDS) + "}"
EACH_PROPERTY = "{hydropathy|charge|smallness|proline|aromaticity}"
_HEAD = 100
_BAND = 5
_BANDED = PROPERTIES[:, :2] / _BAND


class Residues:
    """Many proteins end to end, so that one array operation serves them all."""

    def __init__(self, sequences: Sequence[str]) -> None:
        gap = "-" * GAP
        letters = bytearray(gap + gap.join(sequences) + gap, "ascii")
        self.codes = np.frombuffer(letters.translate(_CODES), np.uint8)
        self.within = np.frombuffer(letters, np.uint8) != ord("-")
        self.lengths = np.array([len(sequence) for sequence in sequences])
        self.stops = np.cumsum(self.lengths + GAP)
        self.starts = self.stops - self.lengths

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def head(self) -> np.ndarray:
        return self.around(self.starts, 0, _HEAD)

    def around(self, anchors: np.ndarray, first: int, stop: int) -> np.ndarray:
        """(proteins, positions): the codes at offsets from each anchor, and unknown beyond its protein."""
        places = anchors[:, None] + np.arange(first, stop)
        return self.codes.take(np.minimum(np.maximum(places, self.starts[:, None] - 1), self.stops[:, None]))

    def counts(self, values: np.ndarray, size: int) -> np.ndarray:
        """(proteins, size): how often each protein has each value, given one for each position."""
        return _count(values, self.starts, self.stops, size)

    def tally(self, places: np.ndarray) -> np.ndarray:
        """How many of these sorted positions each protein has."""
        return places.searchsorted(self.stops) - places.searchsorted(self.starts)


class Windows:
    """Scales, each with the width of a sliding window."""

    def __init__(self, *windows: tuple[np.ndarray, int]) -> None:
        # Whole numbers sum exactly, so a protein's neighbours in the batch leave no trace.
        self._hundredths = np.array([100 * values for values, _ in windows]).round().astype(np.int32)
        self._widths = np.array([width for _, width in windows])

    def means(self, codes: np.ndarray) -> np.ndarray:
        """(windows, positions): each scale's mean over the window centred on each position."""
        means = np.zeros((len(self._widths), len(codes)), np.float32)
        _slide(codes, self._hundredths, self._widths, means)
        return means


def composition(codes: np.ndarray) -> np.ndarray:
    """The share of each amino acid in each row of codes."""
    bounds = np.arange(len(codes) + 1) * codes.shape[1]
    return _count(codes.ravel(), bounds[:-1], bounds[1:], UNKNOWN + 1)[:, :UNKNOWN] / codes.shape[1]


def bands(name: str, codes: np.ndarray) -> Features:
    """The mean hydropathy and charge of each run of five codes in each row."""
    runs = codes.reshape(len(codes), -1, _BAND)
    numbers = "|".join(map(str, range(1, runs.shape[1] + 1)))
    return {
        f"{name} band {{{numbers}}}: {{hydropathy|charge}}": _BANDED.take(
            runs.transpose(2, 0, 1), axis=0
        ).sum(0)
    }


@kernel
def _count(values: np.ndarray, starts: np.ndarray, stops: np.ndarray, size: int) -> np.ndarray:
    counts = np.zeros((len(starts), size), np.float32)
    for row in range(len(starts)):
        for value in values[starts[row] : stops[row]]:
            counts[row, value] += 1
    return counts


@kernel
def _slide(codes: np.ndarray, hundredths: np.ndarray, widths: np.ndarray, means: np.ndarray) -> None:
    for row in range(len(widths)):
        values, width = hundredths[row], widths[row]
        entering, centred, factor = codes[width:], means[row, width // 2 + 1 :], np.float32(0.01 / width)
        total = 0
        for code in codes[:width]:
            total += values[code]
        for place in range(len(entering)):
            total += values[entering[place]] - values[codes[place]]
            centred[place] = np.float32(total) * factor
