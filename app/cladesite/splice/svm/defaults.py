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
        Region(-150, -60, 3, 0.3),
        Region(-60, -3, 3, 0.3),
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
        Region(0, 60, 3, 0.3),
        Region(60, 150, 3, 0.3),
        Region(-110, -35, 5, 0.2),  # a short intron's donor
        Region(-40, -7, 5, 0.3),  # the branch point
        Region(-18, -2, 2, 0.2),  # an earlier AG would be used instead
    ),
)


def default_kernel(kind: int, settings: SvmSettings) -> SiteKernel:
    stretch, (first, last), regions = (_DONOR, _ACCEPTOR)[kind]
    places = np.arange(*stretch) + 0.5
    weights = 1 / (1 + np.abs(places - places.clip(first, last)) / _DECAY)
    if settings.spectrum_order is not None:
        order = settings.spectrum_order
        regions = tuple(region._replace(order=order) for region in regions if order)
    return SiteKernel(settings.degree, stretch[0], tuple(weights.round(4).tolist()), regions)
