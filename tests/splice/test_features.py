"""The kernels behind level 1's features, and the word counts, against plain loops."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from cladesite.splice import dna
from cladesite.splice.features.batch import find_candidates, pack
from cladesite.splice.features.composition import count_composition
from cladesite.splice.structure import content, features
from cladesite.splice.structure.grammar import (
    ACCEPTORS,
    DONORS,
    IS_CODING,
    IS_INTRON,
    LANE_STRAND,
    START,
    STOP,
)


@pytest.fixture(scope="module")
def scene(example_model, example_genomes):
    """Two stretches, what level 0 makes of them, and each likely site's features by name."""
    batch = pack(np.split(example_genomes[0].contigs[0][:9000], [6500]), example_model.level0.flank)
    scoring = example_model.scanner("Alpha").predictor.in_context(batch, find_candidates(batch))
    assert len(scoring.context.rows) > 20
    rows = [dict(zip(features.FEATURES, row, strict=True)) for row in scoring.features[0]]
    return batch, scoring.context.parse.content, scoring.context.likely, rows


def under(prefix, row):
    return {name.removeprefix(prefix): value for name, value in row.items() if name.startswith(prefix)}


def plain_side(batch, sums, likely, site, direction):
    (boundary, strand, kind), posterior = likely.sites, likely.posteriors.sum(axis=1)
    x, stretch = boundary[site], batch.stretch_at(boundary)
    room = abs(batch.bounds[stretch[site], int(direction > 0)] - x)
    side = {"near_sequence_end": np.log(3000 / min(room + 10, 3000)) / 2}
    for reach in (30, 100, 300):
        start, stop = sorted([x, x + direction * min(reach, room)])
        by_strand = (sums[stop] - sums[start]).reshape(2, 3).max(axis=1) / content.UNIT / np.sqrt(reach)
        for name, best in zip(("own", "other"), by_strand[[strand[site], 1 - strand[site]]], strict=True):
            side[f"coding_odds_{reach}_{name}_strand"] = best / (1 + abs(best))
    distance, strength = direction * (boundary - x), likely.evidence / 8 * np.sqrt(posterior)
    relations = {
        "same_kind": (strand == strand[site]) & (kind == kind[site]),
        "other_kind": (strand == strand[site]) & (kind != kind[site]),
        "other_strand": strand != strand[site],
    }
    for low, high in pairwise([0, 12, 60, 200, 700, 2500]):
        for name, related in relations.items():
            near = related & (stretch == stretch[site]) & (low < distance) & (distance <= high)
            side[f"{name}_within_{high}"] = posterior[near].max(initial=0)
            if name != "other_strand":
                side[f"{name}_strength_within_{high}"] = strength[near].max(initial=0)
    return side


def test_every_feature_of_a_sites_two_sides(scene):
    batch, sums, likely, rows = scene
    for site, (row, strand, kind) in enumerate(
        zip(rows, likely.sites.strand, likely.sites.kind, strict=True)
    ):
        into_intron = 1 if (strand, kind) in [(dna.PLUS, dna.DONOR), (dna.MINUS, dna.ACCEPTOR)] else -1
        for side, direction in (("intron_side/", into_intron), ("exon_side/", -into_intron)):
            assert under(side, row) == pytest.approx(
                plain_side(batch, sums, likely, site, direction), abs=1e-5
            )


def test_every_feature_of_a_sites_segments_is_averaged_by_their_probability(scene):
    _, sums, likely, rows = scene
    lane, start, stop, left, right, weight = likely.segments
    length, track = stop - start, content.LANE_TRACK[lane]
    coding = IS_CODING[lane] * (sums[stop, track] - sums[start, track]) / content.UNIT
    strengths = dict(zip(zip(*likely.sites, strict=True), likely.evidence / 4 - 1, strict=True))
    for row, (x, strand, kind) in zip(rows, zip(*likely.sites, strict=True), strict=True):
        joint = np.select([start == x, stop == x], [left, right], -1)
        own = (joint >= DONORS) & ((joint >= ACCEPTORS) == kind) & (LANE_STRAND[lane] == strand)
        far, far_joint = np.where(start == x, [stop, right], [start, left])
        values = {
            "length": np.log(length) / 2 - 2,
            "excess_length": np.maximum(np.log(length) - 6, 0),
            "other_site": (far_joint >= DONORS)
            * np.array([strengths.get((y, strand, 1 - kind), 0) for y in far]),
            "at_start_codon": far_joint == START,
            "at_stop_codon": far_joint == STOP,
            "coding_odds": np.arcsinh(coding / 4) / 2,
            "coding_odds_per_base": 5 * coding / (length + 20),
        }
        for segment, chosen in (("exon/", IS_CODING), ("intron/", IS_INTRON)):
            shares = weight * (own & chosen[lane])
            means = {name: shares @ column / (shares.sum() + 1e-9) for name, column in values.items()}
            assert under(segment, row) == pytest.approx(means, abs=1e-5)


def test_the_gc_class_follows_a_window_inside_the_stretch(scene):
    batch = scene[0]
    found = content.read_words(batch, 0.4, [700, 300]).gc_class
    for start, stop in batch.bounds:
        for i in range(start, stop, 37):
            window = batch.codes[max(i - 700, start) : min(i + 700 + 1, stop)]
            strong = np.isin(window, (dna.C, dna.G)).sum() + 0.4 * 300
            assert abs(content.GC_CLASSES[found[i]] - strong / (len(window) + 300)) < 0.0201


def test_composition_counts_the_words_of_both_strands():
    codes = np.random.default_rng(0).choice(5, 500, p=[0.24] * 4 + [0.04]).astype(np.uint8)
    words = (strand[i : i + 5] for strand in (codes, dna.reverse_complement(codes)) for i in range(496))
    expected = Counter(int("".join(map(str, word)), 4) for word in words if dna.N not in word)
    assert count_composition(codes).tolist() == [expected[word] for word in range(1024)]
