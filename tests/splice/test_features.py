"""The kernels behind level 1's features, and the word counts, against plain loops."""

from collections import Counter

import numpy as np
import pytest

from cladesite.splice import dna
from cladesite.splice.batch import find_candidates, pack
from cladesite.splice.composition import count_composition
from cladesite.splice.structure import content, features
from cladesite.splice.structure.grammar import ACCEPTORS, DONORS, IS_CODING, IS_INTRON, LANE_STRAND


@pytest.fixture(scope="module")
def scene(example_model, example_genomes):
    """Two stretches, what level 0 makes of them, and the stretch of each likely site."""
    batch = pack(np.split(example_genomes[0].contigs[0][:9000], [6500]), example_model.level0.flank)
    context = example_model.level0.predictor("Alpha").context(batch, find_candidates(batch))
    assert len(context.rows) > 20
    return (
        batch,
        context.parse.content,
        context.likely,
        batch.bounds[batch.stretch_at(context.likely.sites.boundary)],
    )


def test_each_band_holds_its_best_neighbours(scene):
    _, sums, likely, stretch = scene
    (boundary, strand, kind), posterior = likely.sites, likely.posteriors.sum(axis=1)
    found = features._surroundings(likely.sites, stretch, posterior, likely.evidence, sums)
    for site, row in enumerate(found):
        into_intron = (boundary - boundary[site]) * (1 if strand[site] == kind[site] else -1)
        relation = np.where(strand != strand[site], 2, kind != kind[site])
        for distance, side in zip((into_intron, -into_intron), row.reshape(2, -1), strict=True):
            band = np.where(
                (distance > 0) & (stretch[:, 0] == stretch[site, 0]),
                np.searchsorted(features._BANDS, distance),
                -1,
            )
            expected = [
                [posterior[(band == b) & (relation == r)].max(initial=0) for r in range(3)] for b in range(5)
            ]
            np.testing.assert_allclose(side[7:].reshape(5, 5)[:, :3], expected, atol=1e-6)


def test_a_sites_segments_are_averaged_by_their_probability(scene):
    _, sums, likely, _ = scene
    lane, start, stop, left, right, weight = likely.segments
    found = features._own_segments(likely.sites, likely.evidence, likely.segments, sums)
    for row, (x, strand, kind) in zip(found, zip(*likely.sites, strict=True), strict=True):
        joint = np.select([start == x, stop == x], [left, right], -1)
        own = (joint >= DONORS) & ((joint >= ACCEPTORS) == kind) & (LANE_STRAND[lane] == strand)
        for side, means in zip((IS_CODING, IS_INTRON), row.reshape(2, -1), strict=True):
            shares = weight * (own & side[lane])
            expected = shares @ (np.log(stop - start) / 2 - 2) / (shares.sum() + 1e-9)
            assert means[0] == pytest.approx(expected)


def test_the_gc_class_follows_a_window_inside_the_stretch(scene):
    batch = scene[0]
    found = content.read_words(batch, 0.4).gc_class
    for start, stop in batch.bounds:
        for i in range(start, stop, 37):
            window = batch.codes[max(i - content._GC_REACH, start) : min(i + content._GC_REACH + 1, stop)]
            strong = np.isin(window, (dna.C, dna.G)).sum() + 0.4 * content._GC_PRIOR_BASES
            assert (
                abs(content.GC_CLASSES[found[i]] - strong / (len(window) + content._GC_PRIOR_BASES)) < 0.0201
            )


def test_composition_counts_the_words_of_both_strands():
    codes = np.random.default_rng(0).choice(5, 500, p=[0.24] * 4 + [0.04]).astype(np.uint8)
    words = (strand[i : i + 5] for strand in (codes, dna.reverse_complement(codes)) for i in range(496))
    expected = Counter(int("".join(map(str, word)), 4) for word in words if dna.N not in word)
    assert count_composition(codes).tolist() == [expected[word] for word in range(1024)]
