"""What a genome is made of: segments, and the joints between them.

Transcript ends leave no signal in the sequence, so the outermost untranslated exons count as
intergenic. A non-coding gene is a leader that never reaches a start codon.
"""

from typing import NamedTuple

import numpy as np

from cladesite.splice.dna import MINUS, PLUS

# Segment types. INTRON + phase is an intron that follows `phase` bases of a codon.
INTERGENIC, SINGLE, INITIAL, INTERNAL, TERMINAL, INTRON = range(6)
LEADER_INTRON, TRAILER_INTRON, LEADER_EXON, TRAILER_EXON = range(INTRON + 3, INTRON + 7)
TYPES = TRAILER_EXON + 1
CODING_TYPES = (SINGLE, INITIAL, INTERNAL, TERMINAL)
INTRON_TYPES = tuple(range(INTRON, LEADER_EXON))

# Joints. DONORS + n opens, and ACCEPTORS + n closes, the segment type INTRON + n.
START, STOP, DONORS = range(3)
ACCEPTORS = DONORS + len(INTRON_TYPES)
JOINTS = ACCEPTORS + len(INTRON_TYPES)
LEADER, TRAILER = LEADER_INTRON - INTRON, TRAILER_INTRON - INTRON
BARRIER = JOINTS
"""Not a joint: the point inside a stop codon that no coding exon of its frame may span."""
CUT_OFF = -1
"""In place of a joint, where a segment runs off its sequence."""

RULES: dict[int, tuple[tuple[int, ...], tuple[int, ...]]] = {
    START: ((INTERGENIC, LEADER_EXON), (SINGLE, INITIAL)),
    STOP: ((SINGLE, TERMINAL), (INTERGENIC, TRAILER_EXON)),
    **{DONORS + phase: ((INITIAL, INTERNAL), (INTRON + phase,)) for phase in range(3)},
    **{ACCEPTORS + phase: ((INTRON + phase,), (INTERNAL, TERMINAL)) for phase in range(3)},
    DONORS + LEADER: ((INTERGENIC, LEADER_EXON), (LEADER_INTRON,)),
    ACCEPTORS + LEADER: ((LEADER_INTRON,), (LEADER_EXON, INTERGENIC)),
    DONORS + TRAILER: ((TRAILER_EXON,), (TRAILER_INTRON,)),
    ACCEPTORS + TRAILER: ((TRAILER_INTRON,), (TRAILER_EXON, INTERGENIC)),
}
"""For each joint, the segment types that it may end and those that it may begin, 5' to 3'."""

ENDS = np.array([[type_ in RULES[joint][0] for joint in range(JOINTS)] for type_ in range(TYPES)])
BEGINS = np.array([[type_ in RULES[joint][1] for joint in range(JOINTS)] for type_ in range(TYPES)])

# A lane is a segment type on one strand and, if coding, in one frame: its codons lie between
# forward-strand boundaries that leave the remainder `frame` when divided by three.
LANES = [(INTERGENIC, PLUS, 0)] + [
    (type_, strand, frame)
    for strand in (PLUS, MINUS)
    for type_ in range(1, TYPES)
    for frame in range(3 if type_ in CODING_TYPES else 1)
]
LANE_TYPE, LANE_STRAND, LANE_FRAME = np.array(LANES).T.copy()
IS_CODING, IS_INTRON = np.isin(LANE_TYPE, CODING_TYPES), np.isin(LANE_TYPE, INTRON_TYPES)
_LANE_NUMBER = {description: number for number, description in enumerate(LANES)}


def lane(type_: int, strand: int, frame: int = 0) -> int:
    if type_ == INTERGENIC:
        return 0
    return _LANE_NUMBER[type_, strand, frame if type_ in CODING_TYPES else 0]


def _event_lanes(joint: int, strand: int, remainder: int) -> list[list[int]]:
    phase = (joint - DONORS) % len(INTRON_TYPES) if DONORS <= joint < BARRIER else 0
    frame = (remainder - phase if strand == PLUS else remainder + phase) % 3
    sides = ((SINGLE, INITIAL), (INTERNAL, TERMINAL)) if joint == BARRIER else RULES[joint]
    lanes = [([lane(type_, strand, frame) for type_ in side] + [-1])[:2] for side in sides]
    return lanes if strand == PLUS else lanes[::-1]


EVENT_LANES = np.array(
    [
        _event_lanes(joint, strand, remainder)
        for joint in range(JOINTS + 1)
        for strand in (PLUS, MINUS)
        for remainder in range(3)
    ]
)
"""For the event code `6 * joint + 3 * strand + boundary % 3`: the two lanes (or -1) that meet it
from the left, and the two from the right. For a barrier, the four lanes that it empties."""
FIRST_BARRIER_CODE = 6 * BARRIER


class Segments(NamedTuple):
    """Known or likely segments of a batch, in its forward coordinates."""

    lane: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    left_joint: np.ndarray
    right_joint: np.ndarray
    weight: np.ndarray

    @classmethod
    def from_rows(cls, rows: np.ndarray | list[tuple[float, ...]]) -> "Segments":
        columns = np.array(rows, np.float64).reshape(-1, 6).T.copy()
        return cls._make([*columns[:5].astype(np.int64), columns[5]])

    def take(self, rows: np.ndarray) -> "Segments":
        return Segments._make(column[rows] for column in self)

    @classmethod
    def joined(cls, parts: list["Segments"]) -> "Segments":
        return cls._make(np.concatenate(columns) for columns in zip(*parts, strict=True))

    def clipped(self, start: int, stop: int, shift: int) -> "Segments":
        """Cut back to a stretch that they all overlap, and moved along with it."""
        frame = LANE_FRAME[self.lane]
        return Segments(
            self.lane + IS_CODING[self.lane] * ((frame + shift) % 3 - frame),
            np.maximum(self.start, start) + shift,
            np.minimum(self.stop, stop) + shift,
            np.where(self.start < start, CUT_OFF, self.left_joint),
            np.where(self.stop > stop, CUT_OFF, self.right_joint),
            self.weight,
        )
