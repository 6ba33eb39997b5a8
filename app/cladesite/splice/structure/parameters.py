"""What genes look like at one node of the tree: the gene pass's parameters, and the counts that fit them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cladesite.modelfile import Arrays
from cladesite.modelfile.checks import numbers, shaped
from cladesite.splice.features.batch import Batch
from cladesite.splice.structure import grammar
from cladesite.splice.structure.codons import CONTEXT, adapted_contexts, count_contexts
from cladesite.splice.structure.content import Chains, count_words, read_words
from cladesite.splice.structure.grammar import BEGINS, CUT_OFF, ENDS, JOINTS, LANE_TYPE, TYPES, Segments
from cladesite.splice.structure.lengths import (
    EDGES,
    adapted_lengths,
    count_lengths,
    mean_lengths,
    typical_lengths,
)

_PRIOR_STEPS = 15.0
_RAREST_STEP = 0.001


class GeneCounts(NamedTuple):
    words: np.ndarray
    lengths: np.ndarray
    contexts: np.ndarray
    contacts: np.ndarray
    """How often each segment type meets each joint."""

    @classmethod
    def of(cls, batch: Batch, segments: Segments, usual_gc: float, gc_window: Sequence[int]) -> "GeneCounts":
        words = read_words(batch, usual_gc, gc_window)
        contacts = np.zeros((TYPES, JOINTS))
        for joints in (segments.left_joint, segments.right_joint):
            met = joints != CUT_OFF
            np.add.at(contacts, (LANE_TYPE[segments.lane[met]], joints[met]), segments.weight[met])
        contexts = count_contexts(batch, words.gc_class, segments)
        return cls(count_words(words, segments), count_lengths(segments), contexts, contacts)

    @classmethod
    def total(cls, parts: Sequence["GeneCounts"]) -> "GeneCounts":
        return cls._make(sum(arrays) for arrays in zip(*parts, strict=True))

    def weighted(self, weight: float) -> "GeneCounts":
        return GeneCounts._make(array * weight for array in self)

    def capped(self, coding_bases: float, introns: float) -> "GeneCounts":
        """Scaled down, so that one well-annotated organism does not speak for a whole clade."""
        by_bases = coding_bases / max(self.words[:, :3].sum(), coding_bases)
        by_introns = introns / max(self.lengths[list(grammar.INTRON_TYPES)].sum(), introns)
        return GeneCounts(self.words * by_bases, *(array * by_introns for array in self[1:]))


@dataclass(frozen=True)
class GeneParameters:
    chains: Chains
    lengths: np.ndarray
    contexts: np.ndarray
    steps: np.ndarray
    """The chance that a segment type ends at a joint, or that a joint begins it."""
    stops: np.ndarray

    @classmethod
    def naive(cls, stops: np.ndarray) -> "GeneParameters":
        """What holds of most eukaryotes: the prior at the root."""
        contacts = (ENDS | BEGINS).astype(float)
        contacts[grammar.INTERNAL] = 2
        contacts[grammar.INTERGENIC, grammar.DONORS + grammar.LEADER] = 0.1
        contacts[grammar.LEADER_EXON, grammar.DONORS + grammar.LEADER] = 0.2
        contacts[grammar.LEADER_EXON, grammar.ACCEPTORS + grammar.LEADER] = 4
        contacts[grammar.TRAILER_EXON, [grammar.STOP, grammar.ACCEPTORS + grammar.TRAILER]] = 0.02, 0.2
        contexts = np.zeros((2, len(CONTEXT), 4))
        return cls(Chains.neutral(), typical_lengths(), contexts, _as_chances(contacts), stops)

    def adapted(self, counts: GeneCounts, stops: np.ndarray) -> "GeneParameters":
        steps = _as_chances(counts.contacts + _PRIOR_STEPS * self.steps)
        model = GeneParameters(
            self.chains.adapted(counts.words, stops),
            adapted_lengths(self.lengths, counts.lengths),
            adapted_contexts(self.contexts, counts.contexts),
            _as_chances(np.maximum(steps, _RAREST_STEP)),
            stops,
        )
        # What is served must be what is stored, to the last bit.
        return GeneParameters.from_arrays(model.to_arrays())

    def densities(self) -> tuple[np.ndarray, np.ndarray]:
        """How many segments of each type and joints of each kind one strand holds per base."""
        ends, begins = self.steps * ENDS, (self.steps * BEGINS).T
        following = ends @ begins
        following[:, grammar.INTERGENIC] = 0
        per_gene = np.linalg.solve(np.eye(TYPES) - following.T, np.eye(TYPES)[grammar.INTERGENIC])
        segments = per_gene / (2 * per_gene @ mean_lengths(self.lengths))
        return segments, segments @ ends

    def to_arrays(self) -> Arrays:
        return {
            "logit": np.rint(self.chains.logit * 64).astype(np.int16),
            "slope": self.chains.slope.astype(np.float32),
            "log_lengths": np.rint(np.log(np.maximum(self.lengths, 1e-12)) * 64).astype(np.int16),
            "contexts": self.contexts.astype(np.float32),
            "steps": self.steps.astype(np.float32),
            "stops": self.stops,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "GeneParameters":
        chains, steps = (
            Chains.neutral(),
            numbers(arrays["steps"], "steps", (TYPES, JOINTS), 0, 1).astype(float),
        )
        numbers(steps[ENDS | BEGINS], "steps", (None,), low=1e-9)
        lengths = np.exp(
            numbers(arrays["log_lengths"], "log_lengths", (TYPES, len(EDGES) - 1), -(2**12), 0) / 64
        )
        return cls(
            Chains(
                numbers(arrays["logit"], "logit", chains.logit.shape, -(2**12), 2**12) / 64,
                numbers(arrays["slope"], "slope", chains.slope.shape, -100, 100).astype(float),
            ),
            lengths / lengths.sum(axis=1, keepdims=True),
            numbers(arrays["contexts"], "contexts", (2, len(CONTEXT), 4)).astype(float),
            steps,
            shaped(arrays["stops"], "stops", (64,), "b"),
        )


def _as_chances(contacts: np.ndarray) -> np.ndarray:
    ends, begins = contacts * ENDS, contacts * BEGINS
    return ends / ends.sum(axis=1, keepdims=True) + begins / begins.sum(axis=0)
