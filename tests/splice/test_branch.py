"""The branch point: its scorer against a plain sum, and what fitting recovers."""

from dataclasses import replace

import numpy as np
import pytest

from cladesite.splice import dna
from cladesite.splice.features.branch import REACH, WIDTH, BranchPoint
from cladesite.splice.scanning.explanation import explain
from cladesite.splice.stack.branch_points import BranchPoints
from cladesite.splice.training import train_splice


def plain_log_odds(branch, codes, cut):
    total = 0
    for start, chance in enumerate(branch.places, cut - REACH):
        word = codes[start : start + WIDTH] if start >= 0 else [dna.N]
        total += chance * (1 if dna.N in word else np.prod(branch.odds[np.arange(WIDTH), word]))
    return np.log(branch.absent + (1 - branch.absent) * total)


@pytest.mark.parametrize("length", [0, 3, WIDTH, 300])
def test_the_scorer_sums_over_every_place(length):
    codes = np.random.default_rng(length).choice(5, length, p=[0.245] * 4 + [0.02]).astype(np.uint8)
    branch, cuts = BranchPoint.naive(), np.arange(length + 1, dtype=np.int32)
    expected = [plain_log_odds(branch, codes, cut) for cut in cuts]
    np.testing.assert_allclose(branch.log_odds(codes, cuts), expected, atol=1e-5)


def test_fitting_finds_a_planted_motif_and_its_distance():
    random = np.random.default_rng(0)
    windows = random.integers(0, 4, (300, REACH)).astype(np.uint8)
    for window, start in zip(windows, random.integers(20, 25, len(windows)), strict=True):
        window[start : start + WIDTH] = dna.encode(b"GGCTGAC")
    fitted = BranchPoint.naive().adapted([windows])
    assert dna.decode(fitted.odds.argmax(axis=1)) == "GGCTGAC"
    assert fitted.places[18:27].sum() > 0.6 > 0.2 > BranchPoint.naive().places[18:27].sum()


def test_with_no_sites_the_prior_stands():
    prior = BranchPoint.naive()
    fitted = prior.adapted([np.empty((0, REACH), np.uint8)])
    np.testing.assert_allclose(fitted.odds, prior.odds)
    np.testing.assert_allclose(fitted.places, prior.places)


def test_a_genome_with_branch_points_gives_them_weight(example_genomes, example_model):
    genome, random = example_genomes[0], np.random.default_rng(0)
    contigs, motif = [codes.copy() for codes in genome.contigs], dna.encode(b"TACTAAC")
    for contig, strand, start, stop in genome.introns:
        gap = random.integers(24, 34)
        first = stop - gap - WIDTH if strand == dna.PLUS else start + gap
        contigs[contig][first : first + WIDTH] = dna.reverse_complement(motif) if strand else motif
    planted = replace(genome, organism="Planted", contigs=contigs)
    model = train_splice([planted], base=example_model, parent="Alpha")
    assert dna.decode(model.level0.find(BranchPoints).by_node["Planted"].odds.argmax(axis=1)) == "TACTAAC"
    own, parent = (model.level0.nodes[name].signal_weights["branch_point"] for name in ("Planted", "Alpha"))
    assert own > parent

    intron = next(own for own in genome.introns if own.strand == dna.PLUS)
    with_motif, without = (
        explain(
            model.scanner("Planted"),
            dna.decode(own[intron.contig]).encode(),
            [(intron.stop, dna.PLUS, dna.ACCEPTOR)],
        )[0]
        for own in (contigs, genome.contigs)
    )
    assert with_motif["level0"]["branch_point"] > 0.9 > without["level0"]["branch_point"]
