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


class Residues:
    """Many proteins end to end, so that one array operation serves them all."""

    def __init__(self, sequences: Sequence[str]) -> None:
        gap = "-" * GAP
        self.letters = (gap + gap.join(sequences) + gap).encode()
        self.codes = np.frombuffer(self.letters.translate(_CODES), np.uint8)
        self.lengths = np.array([len(sequence) for sequence in sequences])
        self.stops = np.cumsum(self.lengths + GAP)
        self.starts = self.stops - self.lengths
        self.owners = np.repeat(np.arange(len(sequences)), self.lengths + GAP)
        self.owners = np.append(self.owners, np.full(GAP, len(sequences) - 1))

    def __len__(self) -> int:
        return len(self.lengths)

    def around(self, anchors: np.ndarray, first: int, stop: int) -> np.ndarray:
        """(proteins, positions): the codes at offsets from each anchor, and unknown beyond its protein."""
        places = anchors[:, None] + np.arange(first, stop)
        return self.codes[places.clip(self.starts[:, None] - 1, self.stops[:, None])]

    def window_means(self, values: np.ndarray, width: int) -> np.ndarray:
        """The mean of a scale over the window centred on each position."""
        sums = np.cumsum((values * 100).round().astype(np.int64)[self.codes])
        means = np.zeros(len(sums), np.float32)
        np.divide(sums[width:] - sums[:-width], 100 * width, out=means[width // 2 + 1 :][: len(sums) - width])
        return means

    def counts(self, owners: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
        """(proteins, size): how often each protein has each value."""
        return np.bincount(owners * size + values, minlength=len(self) * size).reshape(-1, size)

    def composition(self, codes: np.ndarray) -> np.ndarray:
        """The share of each amino acid in rows of codes."""
        counts = self.counts(np.arange(len(self)).repeat(codes.shape[1]), codes.ravel(), UNKNOWN + 1)
        return counts[:, :UNKNOWN] / codes.shape[1]
