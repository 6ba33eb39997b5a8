"""The string kernel on the window around a cut: weighted degree, plus the spectra of flanking regions.

    k(x, z) = Σₖ Σₚ βₖ uₚₖ [x and z have the same k-mer at p] + Σᵣ vᵣ (pairs of equal k-mers in region r)

βₖ falls linearly from k = 1 to the degree, and uₚₖ is the mean position weight of the k-mer's bases.
A k-mer that holds an N matches nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cladesite.modelfile.checks import indices, numbers
from cladesite.splice.dna import windows_at
from cladesite.splice.svm.settings import MAX_DEGREE

LONGEST_TABLED = 6
"""Words up to this length have a weight each; longer ones are matched against the support vectors."""
_FURTHEST = 10_000


class Region(NamedTuple):
    """A stretch whose k-mers count wherever in it they lie. Places are relative to the cut."""

    start: int
    stop: int
    order: int
    weight: float
    """Its part of k(x, x) on random sequence."""


class WordTable(NamedTuple):
    """The k-mers of one length at consecutive places in the window, and where their weights are."""

    order: int
    start: int
    squares: np.ndarray
    """What a match at each place adds to the kernel."""
    positional: bool
    """Whether each place has a table of weights to itself."""
    offset: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.squares) if self.positional else 1, 4**self.order

    @property
    def end(self) -> int:
        return self.offset + self.shape[0] * self.shape[1]

    def within(self, weights: np.ndarray) -> np.ndarray:
        """Its part of an SVM's weights."""
        return weights[self.offset : self.end].reshape(self.shape)


@dataclass(frozen=True)
class SiteKernel:
    degree: int
    start: int
    """Of the weighted-degree stretch, relative to the cut."""
    position_weights: tuple[float, ...]
    """One for each base of that stretch, which is scaled to give k(x, x) = 1."""
    regions: tuple[Region, ...] = ()

    @cached_property
    def left(self) -> int:
        return -min([0, self.start, *(region.start for region in self.regions)])

    @cached_property
    def right(self) -> int:
        return max([0, self.start + len(self.position_weights), *(region.stop for region in self.regions)])

    @cached_property
    def degree_squares(self) -> dict[int, np.ndarray]:
        """βₖ uₚₖ for each length k and place p."""
        squares = {
            order: (self.degree - order + 1) * sliding_window_view(self.position_weights, order).mean(axis=1)
            for order in range(1, min(self.degree, len(self.position_weights)) + 1)
        }
        total = sum(values.sum() for values in squares.values())
        return {order: values / total for order, values in squares.items()}

    @cached_property
    def word_tables(self) -> list[WordTable]:
        """The tabled part of the feature space. Feature 0 is left for k-mers that hold an N."""
        parts = [(k, self.start, u, True) for k, u in self.degree_squares.items() if k <= LONGEST_TABLED]
        for start, stop, order, weight in self.regions:
            count = stop - start - order + 1
            matches = count + count * (count - 1) / 4**order
            parts.append((order, start, np.full(count, weight / matches), False))
        tables: list[WordTable] = []
        for order, start, squares, positional in parts:
            tables.append(
                WordTable(order, start + self.left, squares, positional, tables[-1].end if tables else 1)
            )
        return tables

    @property
    def tabled(self) -> int:
        """The number of tabled weights."""
        return self.word_tables[-1].end

    @property
    def has_long_words(self) -> bool:
        return len(self.degree_squares) > LONGEST_TABLED

    def windows(self, codes: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        return windows_at(codes, cuts, self.left, self.right)

    def within(self, left: int, right: int) -> "SiteKernel":
        """This kernel, cut down to so many bases before and after the cut."""
        start = max(self.start, -left)
        weights = self.position_weights[start - self.start : max(right - self.start, 0)]
        regions = [r._replace(start=max(r.start, -left), stop=min(r.stop, right)) for r in self.regions]
        return SiteKernel(
            self.degree, start, weights, tuple(r for r in regions if r.stop - r.start >= r.order)
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "degree": self.degree,
            "start": self.start,
            "position_weights": list(self.position_weights),
            "regions": [list(region) for region in self.regions],
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "SiteKernel":
        regions = tuple(Region(*region) for region in fields["regions"])
        indices(np.array(fields["degree"]), "a kernel's degree", (), MAX_DEGREE + 1)
        numbers(np.array(fields["position_weights"]), "position_weights", (None,), low=1e-9)
        places = [
            fields["start"],
            len(fields["position_weights"]),
            *(at for own in regions for at in own[:2]),
        ]
        indices(np.array(places), "a kernel's places", (None,), _FURTHEST, -_FURTHEST)
        for start, stop, order, weight in regions:
            indices(np.array(order), "a region's order", (), min(LONGEST_TABLED, stop - start) + 1, lowest=1)
            numbers(np.array(weight), "a region's weight", (), low=1e-9)
        return cls(fields["degree"], fields["start"], tuple(fields["position_weights"]), regions)
