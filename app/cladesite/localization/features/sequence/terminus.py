"""A small convolutional network that reads a protein's N-terminus, where targeting peptides are."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cladesite.compiled import kernel
from cladesite.localization.features.sequence.residues import UNKNOWN, Residues
from cladesite.localization.prediction.factors import PEPTIDES
from cladesite.modelfile import Arrays, stacked, unstacked
from cladesite.stacking.storage import array_names, by_key, checked_arrays

REACH = 128
"""The residues that the network reads."""
WORD = 5
"""The residues that its first layer reads at once."""
SHORTEST_PEPTIDE = 6
POOLS = (0, 24), (24, 64), (64, REACH)
AVERAGES = np.array([[(a <= place < b) / (b - a) for place in range(REACH)] for a, b in POOLS], np.float32)
CUT_KINDS = len(PEPTIDES) - 1
NO_CUT = -1e4
"""The score of a cut that cannot be."""
_BATCH, _MOST_NETWORKS = 16, 100
_AXES = (
    "words[word,letters,channels] positions[reach,channels] filters[layers,channels,taps] "
    "filter_biases[layers,channels] cuts[channels,cut_scores] cut_biases[reach,kinds] "
    "hidden[summary,units] hidden_bias[units] output[units,outputs] output_bias[outputs]"
)


class Reading(NamedTuple):
    scores: np.ndarray
    """(proteins, outputs): the logits of each kind of peptide, of each location, and of a membrane."""
    cuts: np.ndarray
    """(proteins, kinds, residues): the log probability that a peptide of that kind ends there."""


@dataclass(frozen=True)
class TerminusNetwork:
    """Residual layers whose three taps lie 1, 2, 4 and so on residues apart."""

    words: np.ndarray
    positions: np.ndarray
    filters: np.ndarray
    filter_biases: np.ndarray
    cuts: np.ndarray
    """For each kind of peptide, how a residue looks as its last; then how it looks as any of them."""
    cut_biases: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def read(self, codes: np.ndarray, lengths: np.ndarray, plant: np.ndarray) -> Reading:
        """`codes` are `terminal_codes`, and `plant` is 1, -1 for an animal or fungus, or else 0."""
        summaries, cuts = [], []
        for start in range(0, len(codes), _BATCH):
            states = _first_layer(codes[start : start + _BATCH], self.words, self.positions)
            flat = states.reshape(-1, states.shape[2])
            for layer, (filters, biases) in enumerate(zip(self.filters, self.filter_biases, strict=True)):
                _add_layer(states, (flat @ filters).reshape(len(states), REACH, 3, -1), biases, 2**layer)
            summaries.append(np.hstack([_peaks(states), (AVERAGES @ states).reshape(len(states), -1)]))
            cuts.append((flat @ self.cuts).reshape(len(states), REACH, -1))
        scores = _cut_scores(np.concatenate(cuts), self.cut_biases, possible_cuts(lengths))
        peaks = scores.max(2)
        totals = peaks + np.log(np.exp(np.maximum(scores - peaks[..., None], -50)).sum(2))
        summary = np.hstack([np.concatenate(summaries), np.arcsinh(totals), plant[:, None]], dtype=np.float32)
        outputs = np.maximum(summary @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        outputs[:, 1 : len(PEPTIDES)] += totals
        return Reading(outputs, scores - totals[..., None])

    @staticmethod
    def stored_together(networks: list["TerminusNetwork"]) -> Arrays:
        return stacked(by_key(array_names(_AXES), network) for network in networks)

    @classmethod
    def each_in(cls, arrays: Arrays, count: int, classes: int) -> list["TerminusNetwork"]:
        if not 0 < count <= _MOST_NETWORKS:
            raise ValueError(f"there are {count} networks")
        return [
            cls._checked(own, classes) for own in unstacked(arrays, list(map(str, range(count)))).values()
        ]

    @classmethod
    def _checked(cls, arrays: Arrays, classes: int) -> "TerminusNetwork":
        channels = arrays["words"].shape[-1]
        sizes = {"word": WORD, "letters": UNKNOWN + 1, "reach": REACH, "kinds": CUT_KINDS}
        sizes |= {"taps": 3 * channels, "summary": (len(POOLS) + 1) * channels + CUT_KINDS + 1}
        sizes |= {"cut_scores": 2 * CUT_KINDS, "outputs": len(PEPTIDES) + classes + 1}
        network = cls(*(a.astype(np.float32) for a in checked_arrays("network", _AXES, arrays, sizes)))
        if 2 ** len(network.filters) > REACH:
            raise ValueError("a network has more layers than its reach allows")
        return network


def read_together(networks: list[TerminusNetwork], sequences: list[str], plant: np.ndarray) -> Reading:
    """The mean of the networks' readings."""
    proteins = termini_of(sequences)
    codes = terminal_codes(proteins)
    readings = [network.read(codes, proteins.lengths, plant) for network in networks]
    return Reading(*(np.mean(parts, axis=0) for parts in zip(*readings, strict=True)))


def termini_of(sequences: Iterable[str]) -> Residues:
    return Residues([sequence[: REACH + WORD] for sequence in sequences])


def terminal_codes(proteins: Residues) -> np.ndarray:
    return proteins.around(proteins.starts, -(WORD // 2), REACH + WORD // 2)


def possible_cuts(lengths: np.ndarray) -> np.ndarray:
    """(proteins, residues): a peptide leaves at least one residue of its protein."""
    sizes = np.arange(1, REACH + 1)
    return (sizes >= SHORTEST_PEPTIDE) & (sizes < lengths[:, None])


@kernel
def _first_layer(codes: np.ndarray, words: np.ndarray, positions: np.ndarray) -> np.ndarray:
    states = np.empty((len(codes), REACH, words.shape[2]), np.float32)
    for row in range(len(codes)):
        for place in range(REACH):
            a, b, c = codes[row, place], codes[row, place + 1], codes[row, place + 2]
            d, e = codes[row, place + 3], codes[row, place + 4]
            for channel in range(words.shape[2]):
                total = words[0, a, channel] + words[1, b, channel] + words[2, c, channel]
                total += words[3, d, channel] + words[4, e, channel] + positions[place, channel]
                states[row, place, channel] = max(total, np.float32(0))
    return states


@kernel
def _add_layer(states: np.ndarray, taps: np.ndarray, biases: np.ndarray, apart: int) -> None:
    for row in range(len(states)):
        for place in range(REACH):
            before, after = max(place - apart, 0), min(place + apart, REACH - 1)
            has_before, has_after = np.float32(place >= apart), np.float32(place + apart < REACH)
            for channel in range(len(biases)):
                total = has_before * taps[row, before, 0, channel] + has_after * taps[row, after, 2, channel]
                total += taps[row, place, 1, channel] + biases[channel]
                states[row, place, channel] += max(total, np.float32(0))


@kernel
def _peaks(states: np.ndarray) -> np.ndarray:
    """No state is negative."""
    peaks = np.zeros((len(states), states.shape[2]), np.float32)
    for row in range(len(states)):
        for place in range(REACH):
            for channel in range(states.shape[2]):
                peaks[row, channel] = max(peaks[row, channel], states[row, place, channel])
    return peaks


@kernel
def _cut_scores(looks: np.ndarray, biases: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """A cut scores by its last residue, by every residue up to it, and by its distance from the start."""
    scores = np.full((len(looks), CUT_KINDS, REACH), NO_CUT, np.float32)
    for row in range(len(looks)):
        for kind in range(CUT_KINDS):
            inside = np.float32(0)
            for place in range(REACH):
                inside += looks[row, place, CUT_KINDS + kind]
                if possible[row, place]:
                    scores[row, kind, place] = looks[row, place, kind] + inside + biases[place, kind]
    return scores
