"""Where a splice site lies, and how to read it along its own strand.

A *boundary* counts the forward-strand bases left of an exon's edge. A *cut* is the same place counted along
the site's own strand, 5' to 3': a donor has GT or GC at `codes[cut:cut + 2]`, and an acceptor has AG at
`codes[cut - 2:cut]`. A *position* is what users see: the intron's base at that edge, from 1.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numba.extending import register_jitable

from cladesite.splice.dna import ACCEPTOR, DONOR, KINDS, PLUS, STRANDS, reverse_complement

_STRANDS, _KINDS = len(STRANDS), len(KINDS)
SITE_CLASSES = _STRANDS * _KINDS
_LONGEST_CONTIG = 2**34


@register_jitable
def intron_to_the_right(strand: Any, kind: Any) -> Any:
    """True of a donor on the plus strand, and of an acceptor on the minus strand."""
    return (strand == PLUS) == (kind == DONOR)


def kinds_at_ends(strand: Any) -> tuple[Any, Any]:
    """The kind of site at an intron's left end, and at its right end."""
    on_minus = strand != PLUS
    return DONOR + on_minus, ACCEPTOR - on_minus


@register_jitable
def site_class(strand: Any, kind: Any) -> Any:
    """Numbers the four combinations, with the plus strand's first."""
    return _KINDS * strand + kind


@register_jitable
def site_key(place: Any, strand: Any, kind: Any) -> Any:
    """One number for each site, which sorts by place."""
    return place * np.int64(SITE_CLASSES) + site_class(strand, kind)


def genome_key(contig: np.ndarray, position: np.ndarray, strand: np.ndarray, kind: np.ndarray) -> np.ndarray:
    """A `site_key` that tells contigs apart."""
    return site_key(contig * np.int64(_LONGEST_CONTIG) + position, strand, kind)


@register_jitable
def split_site_key(keys: Any) -> tuple[Any, Any, Any]:
    return keys // SITE_CLASSES, keys // _KINDS % _STRANDS, keys % _KINDS


class BothStrands:
    """A sequence, to be read 5' to 3' on either strand."""

    def __init__(self, codes: np.ndarray) -> None:
        self._forward = codes

    @cached_property
    def _reverse(self) -> np.ndarray:
        return reverse_complement(self._forward)

    def along(self, strand: int, boundaries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """That strand's bases, and the boundaries as cuts in them."""
        if strand == PLUS:
            return self._forward, boundaries
        return self._reverse, len(self._forward) - boundaries
