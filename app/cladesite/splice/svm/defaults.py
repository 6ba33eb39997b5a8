"""The kernel for each kind of site, as cross-validation on 18 eukaryotes chose it."""

from typing import NamedTuple

import numpy as np

from cladesite.splice.svm.kernel import Region, SiteKernel
from cladesite.splice.svm.settings import SvmSettings

_DECAY = 2  # bases from the consensus at which a position's weight has halved


class _Layout(NamedTuple):
    """Places are relative to the cut."""

    stretch: tuple[int, int]
    consensus: tuple[int, int]
    regions: tuple[Region, ...]


_DONOR = _Layout(
    stretch=(-10, 15),
    consensus=(-3, 6),
    regions=(
        Region(-150, -60, 4, 0.3),
        Region(-60, -3, 4, 0.3),
        Region(6, 30, 3, 0.2),
        Region(30, 70, 3, 0.2),
        Region(70, 150, 3, 0.2),
        Region(15, 70, 5, 0.3),  # a short intron's branch point and acceptor
    ),
)
_ACCEPTOR = _Layout(
    stretch=(-22, 5),
    consensus=(-6, 1),
    regions=(
        Region(-150, -70, 3, 0.2),
        Region(-70, -35, 3, 0.2),
        Region(-35, -3, 3, 0.2),
        Region(0, 60, 4, 0.3),
        Region(60, 150, 4, 0.3),
        Region(-110, -35, 5, 0.2),  # a short intron's donor
        Region(-40, -7, 5, 0.3),  # the branch point
        Region(-18, -2, 2, 0.2),  # an earlier AG would be used instead
    ),
)
_START_CODON = _Layout(
    stretch=(-15, 15),
    consensus=(-6, 6),
    regions=(
        Region(-150, -40, 4, 0.3),
        Region(-40, 0, 3, 0.3),
        Region(3, 45, 3, 0.2),
        Region(45, 150, 3, 0.2),
    ),
)
_STOP_CODON = _Layout(
    stretch=(-9, 12),
    consensus=(-3, 6),
    regions=(
        Region(-90, 0, 3, 0.2),
        Region(3, 45, 3, 0.3),
        Region(45, 150, 5, 0.3),
    ),  # the last holds poly(A) signals
)

_TABLE_FLANK = 200
_TABLE_WIDENING = 20


def default_kernel(kind: int, settings: SvmSettings) -> SiteKernel:
    return _kernel((_DONOR, _ACCEPTOR)[kind], settings)


def codon_kernel(start: bool) -> SiteKernel:
    """Its cut is just before the start or stop codon."""
    return _kernel(_START_CODON if start else _STOP_CODON, SvmSettings())


def table_kernel(kind: int, settings: SvmSettings) -> SiteKernel:
    """For a table of windows. No gene-structure pass follows, so it reads further and counts hexamers."""
    (start, stop), consensus, regions = (_DONOR, _ACCEPTOR)[kind]
    hexamers = Region(-_TABLE_FLANK, 0, 6, 0.7), Region(0, _TABLE_FLANK, 6, 0.7)
    stretch = start - _TABLE_WIDENING, stop + _TABLE_WIDENING
    return _kernel(_Layout(stretch, consensus, (*regions, *hexamers)), settings)


def _kernel(layout: _Layout, settings: SvmSettings) -> SiteKernel:
    places = np.arange(*layout.stretch) + 0.5
    weights = 1 / (1 + np.abs(places - places.clip(*layout.consensus)) / _DECAY)
    order, regions = settings.spectrum_order, layout.regions
    if order is not None:
        regions = tuple(region._replace(order=order) for region in regions if order)
    return SiteKernel(settings.degree, layout.stretch[0], tuple(weights.round(4).tolist()), regions)
