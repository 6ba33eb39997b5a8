"""DNA as small integers, and the names of strands and kinds of site."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cladesite.compiled import kernel

A, C, G, T, N = range(5)
DONOR, ACCEPTOR = range(2)
KINDS = ("donor", "acceptor")
PLUS, MINUS = range(2)
STRANDS = ("+", "-")

_CODE_OF_LETTER = bytes("ACGT".find(chr(byte).upper().replace("U", "T")) % 5 for byte in range(128)).ljust(
    256, bytes([N])
)


def encode(letters: bytes | bytearray | memoryview) -> np.ndarray:
    """Codes for letters of either case; U reads as T, and any ambiguity code as N."""
    return np.frombuffer(bytearray(letters).translate(_CODE_OF_LETTER), np.uint8)


def decode(codes: np.ndarray) -> str:
    return np.frombuffer(b"ACGTN", np.uint8)[codes].tobytes().decode()


def windows_at(codes: np.ndarray, cuts: np.ndarray, left: int, right: int) -> np.ndarray:
    """The `left` bases before each cut and the `right` after it, with N beyond the ends."""
    if not len(cuts):
        return np.empty((0, left + right), np.uint8)
    first, last = int(cuts.min()) - left, int(cuts.max()) + right
    beyond = max(-first, 0), max(last - len(codes), 0)
    stretch = np.pad(codes[max(first, 0) : last], beyond, constant_values=N)
    return sliding_window_view(stretch, left + right)[cuts - cuts.min()]


@kernel
def reverse_complement(codes: np.ndarray) -> np.ndarray:
    other = np.empty(len(codes), np.uint8)
    for i in range(len(codes)):
        code = codes[len(codes) - 1 - i]
        other[i] = T - code if code < N else N
    return other
