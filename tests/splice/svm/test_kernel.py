"""The kernel's feature space and the fast scorer, against the kernel's definition."""

from collections import Counter

import numpy as np
import pytest

from cladesite.splice.dna import ACCEPTOR, DONOR, N, decode
from cladesite.splice.svm.defaults import default_kernel, table_kernel
from cladesite.splice.svm.features import SiteFeatures
from cladesite.splice.svm.kernel import Region, SiteKernel
from cladesite.splice.svm.scorer import SiteScorer
from cladesite.splice.svm.settings import SvmSettings

WEIGHTS = tuple(np.linspace(1, 0.2, 24))
REGIONS = (Region(-20, -2, 3, 0.5), Region(0, 17, 1, 0.2), Region(-5, 15, 6, 0.3))
KERNELS = {
    **{f"degree {degree}": SiteKernel(degree, -9, WEIGHTS) for degree in (1, 3, 6, 7, 20)},
    "spectrum": SiteKernel(0, -9, WEIGHTS, REGIONS),
    "sum": SiteKernel(12, -9, WEIGHTS, REGIONS),
    "degree above length": SiteKernel(20, -4, WEIGHTS[:9]),
    "donor": default_kernel(DONOR, SvmSettings()),
    "cut down": table_kernel(ACCEPTOR, SvmSettings()).within(30, 4),
}
each_kernel = pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)


def by_definition(kernel, first, second):
    x, z = decode(first), decode(second)
    matched = possible = 0.0
    for k in range(1, kernel.degree + 1):
        for place in range(len(kernel.position_weights) - k + 1):
            weight = (kernel.degree - k + 1) * sum(kernel.position_weights[place : place + k]) / k
            word = slice(kernel.left + kernel.start + place, kernel.left + kernel.start + place + k)
            matched += weight * (x[word] == z[word] and "N" not in x[word])
            possible += weight
    total = matched / possible if possible else 0.0
    for start, stop, k, weight in kernel.regions:
        places = range(kernel.left + start, kernel.left + stop - k + 1)
        in_x, in_z = (Counter(text[i : i + k] for i in places) for text in (x, z))
        pairs = sum(in_x[word] * in_z[word] for word in in_x if "N" not in word)
        total += weight * pairs / (len(places) + len(places) * (len(places) - 1) / 4**k)
    return total


def repetitive_dna(length):
    """Mutated copies of one stretch, with some N, so that long words match."""
    random = np.random.default_rng(0)
    codes = np.resize(random.integers(4, size=31), length)
    return np.where(random.random(length) < 0.04, random.integers(5, size=length), codes).astype(np.uint8)


CODES = repetitive_dna(6_000)
SUPPORT_CUTS = np.array([0, 3, 31, 62, 93, 100, 131, 400, 431, len(CODES)])
COEFFICIENTS = np.array([1, -2, 0.5, 0, 1, -1, 2, -0.5, -0.3, -0.7])


def scorer_of(kernel):
    features = SiteFeatures(kernel, kernel.windows(CODES, SUPPORT_CUTS))
    weights = features.combine(np.arange(len(SUPPORT_CUTS)), COEFFICIENTS)
    return SiteScorer(kernel, weights, 0.25, features.windows)


@each_kernel
def test_features_give_the_kernel(kernel):
    windows, rows = kernel.windows(CODES, SUPPORT_CUTS), np.arange(len(SUPPORT_CUTS))
    expected = np.array([[by_definition(kernel, x, z) for z in windows] for x in windows])
    features = SiteFeatures(kernel, windows)
    assert features.vectors(rows).gram() == pytest.approx(expected, abs=1e-4)
    margins = features.dot(rows, features.combine(rows, COEFFICIENTS))
    assert margins == pytest.approx(expected @ COEFFICIENTS, abs=1e-4)


@each_kernel
def test_the_scan_gives_the_kernel_expansion_even_at_the_ends(kernel):
    scorer, support = scorer_of(kernel), kernel.windows(CODES, SUPPORT_CUTS)
    cuts = np.array([0, 1, 31, 155, 2047, 2048, 4000, len(CODES) - 1, len(CODES)])
    expected = [
        0.25 + COEFFICIENTS @ [by_definition(kernel, x, z) for z in support]
        for x in kernel.windows(CODES, cuts)
    ]
    assert scorer.score(CODES, np.arange(len(CODES) + 1))[cuts] == pytest.approx(expected, abs=2e-4)
    assert [scorer.bias + scorer.contributions(CODES, cut).sum() for cut in cuts] == pytest.approx(
        expected, abs=2e-4
    )


@each_kernel
def test_a_score_does_not_depend_on_the_other_cuts(kernel):
    scorer, every = scorer_of(kernel), np.arange(len(CODES))
    some = np.random.default_rng(0).integers(len(CODES), size=200)
    expected = scorer.score(CODES, every)[some]
    assert np.array_equal(scorer.score(CODES, some), expected)
    assert np.array_equal(scorer.score_windows(kernel.windows(CODES, some)), expected)
    assert scorer.score(CODES, every[:0]).shape == (0,)


def test_windows_are_filled_with_n_past_the_ends():
    kernel = SiteKernel(1, -2, (1.0,) * 5)
    windows = kernel.windows(np.array([0, 1, 2, 3], np.uint8), np.array([4, 0, 2]))
    assert windows.tolist() == [[2, 3, N, N, N], [N, N, 0, 1, 2], [0, 1, 2, 3, N]]


def test_the_logo_is_each_bases_mean_effect():
    kernel = SiteKernel(3, -1, (1.0, 0.5, 2.0, 1.0))
    scorer, windows = scorer_of(kernel), np.array(list(np.ndindex(4, 4, 4, 4)), np.uint8)
    margins = scorer.score_windows(windows)
    expected = [
        [margins[column == base].mean() - margins.mean() for base in range(4)] for column in windows.T
    ]
    assert scorer.logo()["start"] == -1
    assert np.array(scorer.logo()["weights"]) == pytest.approx(np.array(expected), abs=1e-3)
