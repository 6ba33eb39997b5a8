"""Proteins as one array of small integers, and the properties of amino acids."""

from collections.abc import Sequence

import numpy as np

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
CHARGE = scale(KR=1, DE=-1)
PROPERTIES = np.stack([HYDROPATHY / 3, CHARGE, scale(AGS=1), scale(P=1), scale(FWY=1)], 1)
_HEAD = 100
_BAND = 5


class Residues:
    """Many proteins end to end, so that one array operation serves them all."""

    def __init__(self, sequences: Sequence[str]) -> None:
        gap = "-" * GAP
        self.letters = (gap + gap.join(sequences) + gap).encode()
        self.codes = np.frombuffer(self.letters.translate(_CODES), np.uint8)
        self.within = np.frombuffer(self.letters, np.uint8) != ord("-")
        self.lengths = np.array([len(sequence) for sequence in sequences])
        self.stops = np.cumsum(self.lengths + GAP)
        self.starts = self.stops - self.lengths
        # Each protein owns the half of a gap that is next to it.
        spans = self.lengths + GAP
        spans[0] += GAP // 2
        spans[-1] += GAP // 2
        self.owners = np.arange(len(sequences)).repeat(spans)
        self.head = self.around(self.starts, 0, _HEAD)

    def __len__(self) -> int:
        return len(self.lengths)

    def around(self, anchors: np.ndarray, first: int, stop: int) -> np.ndarray:
        """(proteins, positions): the codes at offsets from each anchor, and unknown beyond its protein."""
        places = anchors[:, None] + np.arange(first, stop)
        return self.codes[np.minimum(np.maximum(places, self.starts[:, None] - 1), self.stops[:, None])]

    def counts(self, values: np.ndarray, size: int) -> np.ndarray:
        """(proteins, size): how often each protein has each value, given one for each position."""
        cells = self.owners[: len(values)] * size + values
        return np.bincount(cells, minlength=len(self) * size).reshape(-1, size)

    def tally(self, places: np.ndarray | list[int]) -> np.ndarray:
        """How many of these positions each protein has."""
        return np.bincount(self.owners[places], minlength=len(self))


class Windows:
    """Scales, each with the width of a sliding window."""

    def __init__(self, *windows: tuple[np.ndarray, int]) -> None:
        # Whole numbers sum exactly, so a protein's neighbours in the batch leave no trace.
        self._hundredths = np.array([100 * values for values, _ in windows]).round().astype(np.int32)
        self._widths = [width for _, width in windows]
        self._divisors = 100 * np.array(self._widths, np.float32)[:, None]

    def means(self, codes: np.ndarray) -> np.ndarray:
        """(windows, positions): each scale's mean over the window centred on each position."""
        sums = self._hundredths.take(codes, axis=1).cumsum(1, dtype=np.int32)
        means = np.zeros(sums.shape, np.float32)
        for row, width in enumerate(self._widths):
            means[row, width // 2 + 1 : width // 2 + 1 - width] = sums[row, width:] - sums[row, :-width]
        return np.divide(means, self._divisors, out=means)


def composition(codes: np.ndarray) -> np.ndarray:
    """The share of each amino acid in each row of codes."""
    cells = codes + (UNKNOWN + 1) * np.arange(len(codes))[:, None]
    counts = np.bincount(cells.ravel(), minlength=(UNKNOWN + 1) * len(codes))
    return counts.reshape(len(codes), -1)[:, :UNKNOWN] / codes.shape[1]


def bands(codes: np.ndarray) -> np.ndarray:
    """The mean hydropathy and charge of each run of five codes in each row."""
    return (PROPERTIES[codes.reshape(len(codes), -1, _BAND), :2].sum(2) / _BAND).reshape(len(codes), -1)
