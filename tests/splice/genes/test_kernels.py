"""The kernels behind gene finding, against slow and obvious twins."""

import re
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cladesite.splice import dna, spans
from cladesite.splice.features.batch import SHORTEST_GAP, pack
from cladesite.splice.genes import exons, features, graph, paths
from cladesite.splice.genes.repeats import Repeats
from cladesite.splice.structure.codons import codon_mask
from cladesite.splice.training.path_networks import Lesson, weight_slopes

quick = settings(derandomize=True, deadline=None, max_examples=60)
some_spans = st.lists(st.tuples(st.integers(-20, 20), st.integers(1, 12)), max_size=8).map(
    lambda rows: np.cumsum(np.array(rows, np.int64).reshape(-1, 2), axis=1)
)


def random_graph(seed, count=13):
    rng = np.random.default_rng(seed)
    opens = np.array([1, *rng.choice([1, 0, 0, -1], count - 2), -1], np.int8)
    pairs = [
        (a, b) for a, b in combinations(range(count), 2) if opens[a] >= 0 >= opens[b] and rng.random() < 0.5
    ]
    tail, head = rng.permutation(pairs).T.copy()
    return graph.Edges(tail, head, np.argsort(head, kind="stable"), opens), rng.normal(0, 2, len(pairs))


def every_reading(edges, first_node=0):
    """Each set of genes that do not overlap, as lists of edges."""

    def genes_from(node):
        if edges.opens[node] < 0:
            yield []
        for edge in np.flatnonzero(edges.tail == node).tolist():
            yield from ([edge, *rest] for rest in genes_from(edges.head[edge]))

    yield []
    for node in range(first_node, len(edges.opens)):
        for gene in genes_from(node) if edges.opens[node] > 0 else []:
            yield from ([gene, *rest] for rest in every_reading(edges, edges.head[gene[-1]]))


@pytest.mark.parametrize("seed", range(6))
def test_sums_and_the_best_path_agree_with_listing_every_reading(seed):
    edges, weights = random_graph(seed)
    readings = list(every_reading(edges))
    odds = np.exp([sum(weights[gene].sum() for gene in reading) for reading in readings])
    sums, best = paths.path_sums(edges, weights), paths.path_sums(edges, weights, best=True)
    assert sums.total == pytest.approx(np.log(odds.sum()))
    has_edge = [
        [any(edge in gene for gene in reading) for reading in readings] for edge in range(len(weights))
    ]
    np.testing.assert_allclose(paths.edge_probabilities(edges, weights, sums), has_edge @ odds / odds.sum())

    found = paths.best_genes(edges, best)
    assert found.each() == readings[np.argmax(odds)] != []
    has_gene = [[gene in reading for reading in readings] for gene in found.each()]
    np.testing.assert_allclose(
        paths.path_probabilities(edges, weights, sums, found), has_gene @ odds / odds.sum()
    )
    for edge in np.flatnonzero(np.any(has_edge, axis=1)):
        assert paths.best_through(edges, best, edge) in readings[np.argmax(odds * has_edge[edge])]


def test_the_training_slopes_are_those_of_the_loss():
    edges, weights = random_graph(0)
    lesson = Lesson(edges, weights, [], np.random.default_rng(0).integers(-1, 2, len(weights)), 0.7)
    loss, slopes = weight_slopes(lesson, weights)
    nudged = [weight_slopes(lesson, weights + step)[0] for step in 1e-6 * np.eye(len(weights))]
    np.testing.assert_allclose((np.array(nudged) - loss) / 1e-6, slopes, atol=1e-4)
    assert np.abs(slopes).max() > 0.1


def test_introns_pair_sites_of_one_phase_until_likely_exons_intervene():
    rng, count = np.random.default_rng(0), 300
    role = np.array([graph.FIRST_BASE, *rng.choice([0, 1, 1, 3, 4, 4], count - 2), graph.LAST_BASE])
    place, phase = np.cumsum(rng.integers(1, 30, count)), rng.integers(0, 3, count)
    posterior = np.where(role % 3 == exons.EDGE, 1, np.exp(-rng.uniform(0, 6, count)))
    unused = np.zeros(count, np.int64)
    expected = set()
    for a, b in combinations(range(count), 2):
        ends = role[a], role[b]
        inner = (
            ends == (graph.DONOR_SITE, graph.ACCEPTOR_SITE)
            and phase[a] == phase[b]
            and place[b] - place[a] >= 15
        )
        cut_off = ends in [(graph.FIRST_BASE, graph.ACCEPTOR_SITE), (graph.DONOR_SITE, graph.LAST_BASE)]
        skipped = posterior[a + 1 : b] @ (role[a + 1 : b] >= graph.STOP_CODON)
        if (inner or cut_off) and np.log(posterior[a] * posterior[b]) - skipped >= -9:
            expected.add((a, b))
    found = graph._paired(graph.Nodes(place, role, phase, unused.astype(np.uint8), posterior, unused, unused))
    assert set(zip(*found, strict=True)) == expected
    assert len(expected) > 200


@quick
@given(some_spans, some_spans)
def test_spans_compare_as_sets_of_bases_do(wanted, others):
    values = np.arange(1.0, len(others) + 1)
    own, bases = ([set(range(*span)) for span in rows] for rows in (wanted, others))
    pairs = list(zip(bases, values, strict=True))
    assert spans.covered(wanted, others).tolist() == [len(each & set().union(*bases)) for each in own]
    assert spans.summed_at(wanted, others, values).tolist() == [
        sum(v for b, v in pairs if b == each) for each in own
    ]
    strongest = [max((v for b, v in pairs if b & each), default=0) for each in own]
    assert spans.strongest_overlap(wanted, others, values).tolist() == strongest


@quick
@given(st.lists(st.lists(st.sampled_from([0, 1, 7, 49, 50, 51, 120]), max_size=7), min_size=1, max_size=3))
def test_gaps_divide_stretches(runs):
    texts = ["".join("AN"[number % 2] * size for number, size in enumerate(own)) for own in runs]
    batch, expected = pack([dna.encode(text.encode()) for text in texts], 3), []
    for text, (start, stop) in zip(texts, batch.bounds, strict=True):
        gaps = [start + edge for gap in re.finditer(f"N{{{SHORTEST_GAP},}}", text) for edge in gap.span()]
        expected += [[a, b] for a, b in list(pairwise([start, *gaps, stop]))[::2] if a < b]
    assert batch.divided_at_gaps().bounds.tolist() == expected


def test_repeats_are_counted_on_both_strands_and_against_the_ploidy():
    rng = np.random.default_rng(0)
    unique, repeat = (rng.integers(0, 4, size).astype(np.uint8) for size in (200_000, 1500))
    contigs = [unique, *[repeat, dna.reverse_complement(repeat)] * 10]
    for copies in (1, 3):
        repeats = Repeats.of(contigs * copies)
        alone, repeated = (
            repeats.along(own).excess(np.array([0]), np.array([1500]))[0] for own in (unique, repeat)
        )
        assert alone < 0.05
        assert repeated == pytest.approx(np.log(20 / 2), abs=0.1)


def test_base_counts_run_along_the_sequence():
    codes = np.random.default_rng(0).integers(0, 5, 1000).astype(np.uint8)
    text = dna.decode(codes)
    for row, found in enumerate(features.BaseCounts.of(codes).sums):
        n = Counter(text[: 64 * row])
        cpg, known = text[: 64 * row + 1].count("CG"), n.total() - n["N"]
        assert found.tolist() == [n["T"] - n["A"], n["G"] - n["C"], n["G"] + n["C"], cpg, known]


def test_the_open_frame_around_an_exon():
    text = "CCTAAGGGATGCCCCATGC" + "CCCCCC" + "CGGGGGGTGACC"
    (found,) = exons._open_frames(
        dna.encode(text.encode()), np.array([[19, 25]]), np.array([2]), codon_mask(["TAA", "TGA"])
    )
    # The frame is open for four codons upstream, one of them an ATG, and for two downstream.
    np.testing.assert_allclose(found, [1, np.log(22 / 60), np.log(9 / 50), np.log(16 / 60)], atol=1e-6)
