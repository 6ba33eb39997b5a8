"""What a node's gene parameters alone make of an exon or an intron, as a log weight."""

import numpy as np

from cladesite.splice.structure import grammar
from cladesite.splice.structure.grammar import CUT_OFF, START
from cladesite.splice.structure.lengths import EDGES, mean_lengths
from cladesite.splice.structure.parameters import GeneParameters

_FLOOR = 1e-7
"""The least share of any bin of lengths."""


class Priors:
    """A gene may also begin inside an exon or intron at the edge of known sequence, at its natural rate."""

    def __init__(self, parameters: GeneParameters, coding_weight: float) -> None:
        self.stops, self._coding_weight = parameters.stops, coding_weight
        self._segment_rates, joint_rates = parameters.densities()
        self._gene_rate = joint_rates[START]
        with np.errstate(divide="ignore"):
            self._log_steps = np.log(parameters.steps)
        shares = parameters.lengths + _FLOOR
        self._log_density = np.log(shares / np.diff(EDGES))
        longer = np.cumsum(shares[:, ::-1], axis=1)[:, ::-1]
        self._log_longer = np.log(longer)
        self._log_spanning = np.log(np.cumsum((longer * np.diff(EDGES))[:, ::-1], axis=1)[:, ::-1])
        self.mean_lengths = mean_lengths(parameters.lengths)

    def exons(
        self, type_: np.ndarray, joints: np.ndarray, length: np.ndarray, coding: np.ndarray
    ) -> np.ndarray:
        """`joints` has a row for each exon, 5' end first."""
        opener, closer = joints.T
        opening = self._log_steps[type_, opener] + (opener == START) * np.log(self._gene_rate)
        opening = np.where(opener == CUT_OFF, np.log(self._segment_rates[type_]), opening)
        closing = np.where(closer == CUT_OFF, 0, self._log_steps[type_, closer])
        cut_ends = (joints == CUT_OFF).sum(axis=1)
        # Two joints fix an exon's length modulo three; with none, its frame is one of three.
        frames = np.log(3) * (1 - cut_ends)
        return (
            opening + closing + frames + self._lengths(type_, length, cut_ends) + self._coding_weight * coding
        )

    def introns(
        self, phase: np.ndarray, length: np.ndarray, from_edge: np.ndarray, to_edge: np.ndarray
    ) -> np.ndarray:
        type_ = grammar.INTRON + phase
        return from_edge * np.log(self._segment_rates[type_]) + self._lengths(
            type_, length, from_edge | to_edge
        )

    def _lengths(self, type_: np.ndarray, length: np.ndarray, cut_ends: np.ndarray) -> np.ndarray:
        bins = np.searchsorted(EDGES[1:-1], length)
        tables = np.stack([self._log_density, self._log_longer, self._log_spanning])
        return tables[cut_ends.astype(int), type_, bins]
