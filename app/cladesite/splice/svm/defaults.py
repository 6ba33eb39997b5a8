"""The kernel for each kind of site."""

import numpy as np

from cladesite.splice.svm.kernel import Region, SiteKernel
from cladesite.splice.svm.settings import SvmSettings


def default_kernel(kind: int, settings: SvmSettings) -> SiteKernel:
    weights = tuple((1 / (1 + np.abs(np.arange(-40, 40) + 0.5) / 8)).round(4).tolist())
    bands = ((-100, -30), (-30, 0), (0, 30), (30, 100)) if settings.spectrum_order else ()
    regions = tuple(Region(start, stop, settings.spectrum_order, 0.25) for start, stop in bands)
    return SiteKernel(settings.degree, -40, weights, regions)
